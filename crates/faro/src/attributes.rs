//! Turns the attributes that change a function's code into options. Lowering reads the ones that
//! concern calls and the stack protector.

use faro_codegen as codegen;
use faro_dag::Goal;
use faro_ir::metadata::Attachment;
use faro_ir::{Attr, Function, Header, Result};
use faro_module::Entry;

use crate::session::Session;
use crate::{FramePointer, OptLevel, RelocationModel, refusals};

const PAGE_BYTES: u32 = 4096;
const MAX_PATCH_BYTES: u32 = 1 << 16;
const FUNCTION_ALIGNMENT: u64 = 16;
const ENDBR64_BYTES: i64 = 4;

/// What one function's attributes ask for.
pub struct Settings {
    pub goal: Goal,
    pub code: codegen::Options,
    pub entry: Entry,
}

pub fn goal(function: &Function, session: &Session) -> Goal {
    let attrs = function.header.attrs;
    if session.options.opt_level == OptLevel::None || attrs.has(Attr::OptNone) {
        Goal::QuickCompile
    } else if attrs.has(Attr::OptSize) || attrs.has(Attr::MinSize) {
        Goal::Size
    } else {
        Goal::Speed
    }
}

/// Whether the program's own unwinder may pass through the function.
pub fn is_unwound(header: &Header) -> bool {
    header.attrs.has(Attr::UwTable)
        || !header.attrs.has(Attr::NoUnwind)
        || header.personality.is_some()
}

pub fn settings(function: &Function, session: &Session) -> Result<Settings> {
    let attrs = function.header.attrs;
    let goal = goal(function, session);
    let mut code = codegen::Options {
        is_position_independent: session.options.relocation_model == RelocationModel::Pic,
        frame_pointer: match session.options.frame_pointer {
            FramePointer::None => codegen::FramePointer::None,
            FramePointer::NonLeaf => codegen::FramePointer::NonLeaf,
            FramePointer::All => codegen::FramePointer::All,
        },
        avoids_red_zone: attrs.has(Attr::NoRedZone),
        realigned_stack: attrs.stack_align.map(|align| align.bytes()),
        has_unwind_table: is_unwound(function.header)
            || function.own_attachment(Attachment::Dbg).is_some(),
        marks_branch_targets: session.linking.tracks_branches,
        marks_entry: session.linking.tracks_branches && !attrs.has(Attr::NoCfCheck),
        is_naked: attrs.has(Attr::Naked),
        uses_tls_descriptors: session.options.tls_descriptors,
        loop_alignment: session.options.loop_alignment.map(u64::from),
        verifies: cfg!(debug_assertions) || session.options.verify,
        ..codegen::Options::default()
    };
    let alignment = if goal == Goal::Size { 1 } else { FUNCTION_ALIGNMENT };
    let mut entry = Entry { alignment, ..Entry::default() };
    for (key, value) in function.scope.string_attrs(attrs) {
        if apply(key, value, &mut code, &mut entry).is_none() {
            return Err(faro_ir::Error::unplaced(refusals::unsupported_attribute(key, value)));
        }
    }
    entry.patch_offset = match (entry.prefix_nops, code.entry_nops) {
        (0, 0) => None,
        (0, _) => Some(if code.marks_entry { ENDBR64_BYTES } else { 0 }),
        (before, _) => Some(-i64::from(before)),
    };
    Ok(Settings { goal, code, entry })
}

/// Applies one string attribute, or gives `None` if it has a value that faro cannot serve.
fn apply(key: &[u8], value: &[u8], code: &mut codegen::Options, entry: &mut Entry) -> Option<()> {
    let number = || str::from_utf8(value).ok()?.parse::<u32>().ok();
    let patch_bytes = || number().filter(|&bytes| bytes <= MAX_PATCH_BYTES);
    match (key, value) {
        (b"frame-pointer", b"none") => code.frame_pointer = codegen::FramePointer::None,
        (b"frame-pointer", b"non-leaf-no-reserve" | b"non-leaf") => {
            code.frame_pointer = codegen::FramePointer::NonLeaf
        }
        (b"frame-pointer", b"all" | b"reserved") => code.frame_pointer = codegen::FramePointer::All,
        (b"probe-stack", _) => code.probes_stack = true,
        (b"stack-probe-size", _) => _ = number().filter(|&bytes| bytes >= PAGE_BYTES)?,
        (b"stackrealign", _) => _ = code.realigned_stack.get_or_insert(16),
        (b"fentry-call", b"true") => code.entry_call = Some("__fentry__"),
        (b"patchable-function-entry", _) => code.entry_nops = patch_bytes()?,
        (b"patchable-function-prefix", _) => entry.prefix_nops = patch_bytes()?,
        (b"zero-call-used-regs", b"skip") => {}
        (b"zero-call-used-regs", _) => code.zeroed_registers = Some(zeroed_registers(value)?),
        (b"frame-pointer", _) => return None,
        // Older IR has these in place of `frame-pointer`. The keys are sorted, so this comes first.
        (b"no-frame-pointer-elim", b"true") => code.frame_pointer = codegen::FramePointer::All,
        (b"no-frame-pointer-elim-non-leaf", _)
            if code.frame_pointer != codegen::FramePointer::All =>
        {
            code.frame_pointer = codegen::FramePointer::NonLeaf
        }
        _ => {}
    }
    Some(())
}

/// `used` or `all`, then perhaps `-gpr`, then perhaps `-arg`.
fn zeroed_registers(mode: &[u8]) -> Option<faro_codegen::ZeroedRegisters> {
    let mut words = mode.split(|&byte| byte == b'-').peekable();
    let mut eat = |word: &[u8]| words.next_if_eq(&word).is_some();
    let only_used = eat(b"used");
    if !only_used && !eat(b"all") {
        return None;
    }
    let (only_general, only_arguments) = (eat(b"gpr"), eat(b"arg"));
    let registers = faro_codegen::ZeroedRegisters { only_used, only_general, only_arguments };
    words.next().is_none().then_some(registers)
}
