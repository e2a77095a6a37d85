//! Call frame information: how to unwind from each instruction.

use crate::Reg;

/// A `.cfi_*` directive, which takes effect after the instruction before it.
/// The CFA is the stack pointer before the call, so it starts at `rsp + 8`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cfi {
    DefCfa(Reg, i64),
    DefCfaOffset(i64),
    DefCfaRegister(Reg),
    AdjustCfaOffset(i64),
    /// The register is saved at this offset from the CFA.
    Offset(Reg, i64),
    /// The register is saved at this offset from the CFA's register.
    RelOffset(Reg, i64),
    /// The first register is saved in the second.
    Register(Reg, Reg),
    Restore(Reg),
    Undefined(Reg),
    SameValue(Reg),
    RememberState,
    RestoreState,
    /// One byte of a DWARF call frame instruction.
    Escape(u8),
    SignalFrame,
}
