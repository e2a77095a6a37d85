//! What flags and attributes ask of one function's code.

use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum FramePointer {
    /// Only where the frame needs one.
    #[default]
    None,
    NonLeaf,
    All,
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Options {
    pub is_position_independent: bool,
    pub frame_pointer: FramePointer,
    pub avoids_red_zone: bool,
    /// Every page that the frame grows by is touched, in order.
    pub probes_stack: bool,
    /// The stack may be misaligned on entry, and is aligned to at least this many bytes.
    pub realigned_stack: Option<u64>,
    pub has_unwind_table: bool,
    /// `endbr64` marks every target of an indirect jump or call.
    pub marks_branch_targets: bool,
    /// It marks the function's entry.
    pub marks_entry: bool,
    /// Bytes of no-ops at the entry, for patching.
    pub entry_nops: u32,
    /// A runtime function to call before the prologue, as `-mfentry` asks.
    pub entry_call: Option<&'static str>,
    /// There is no prologue.
    pub is_naked: bool,
    /// Where `.incbin` and `.include` look in inline assembly.
    pub include_folders: Arc<[PathBuf]>,
    /// The function is checked after every pass.
    pub verifies: bool,
}
