//! Call frame information: how to unwind from each instruction.

use crate::RegName;

/// A `.cfi_*` directive, which takes effect after the instruction before it.
/// The CFA is the stack pointer before the call, so it starts at `rsp + 8`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cfi {
    DefCfa(RegName, i64),
    DefCfaOffset(i64),
    DefCfaRegister(RegName),
    AdjustCfaOffset(i64),
    /// The register is saved at this offset from the CFA.
    Offset(RegName, i64),
    /// The register is saved at this offset from the CFA's register.
    RelOffset(RegName, i64),
    /// The first register is saved in the second.
    Register(RegName, RegName),
    Restore(RegName),
    Undefined(RegName),
    SameValue(RegName),
    RememberState,
    RestoreState,
    /// One byte of a DWARF call frame instruction.
    Escape(u8),
    SignalFrame,
}

/// Where a module's call frame information goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum CfiSection {
    /// Loaded with the program, for its unwinder.
    #[default]
    EhFrame,
    /// For debuggers alone.
    DebugFrame,
}
