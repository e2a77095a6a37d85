//! Inline assembly.

use faro_ir::{self as ir, Result, bail};

use crate::Lowering;

impl Lowering<'_> {
    /// A `call`, `invoke` or `callbr` of assembly. The last two end the block.
    pub(crate) fn inline_asm(
        &mut self,
        _inst: ir::Inst,
        _i: &ir::Instruction,
        _call: &ir::Call,
        _asm: ir::InlineAsm,
    ) -> Result<()> {
        bail!("inline assembly is not supported")
    }
}
