//! What flags and attributes ask of one function's code.

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum FramePointer {
    /// Only where the frame needs one.
    #[default]
    None,
    NonLeaf,
    All,
}

/// Which of the registers that a callee may change are cleared on the way out.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ZeroedRegisters {
    pub only_used: bool,
    pub only_general: bool,
    pub only_arguments: bool,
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
    pub zeroed_registers: Option<ZeroedRegisters>,
    /// Dynamic thread-local variables are reached through descriptors, and not `__tls_get_addr`.
    pub uses_tls_descriptors: bool,
    /// In bytes, in place of faro's own choice.
    pub loop_alignment: Option<u64>,
    /// There is no prologue.
    pub is_naked: bool,
    /// The function is checked after every pass.
    pub verifies: bool,
}
