//! Atomic accesses and fences.

use faro_ir::{self as ir, Access, Ordering, Result, bail};

use crate::Lowering;

impl Lowering<'_> {
    /// Any atomic instruction.
    pub(crate) fn atomic(&mut self, inst: ir::Inst, i: &ir::Instruction) -> Result<()> {
        let is_one_move = |ty: ir::Type, access: Access| {
            self.f.scope.store_size(ty) <= access.align.bytes().min(8)
        };
        match i.op {
            ir::Op::Load(access) if is_one_move(i.ty, access) => self.load(inst, i, true),
            ir::Op::Store(access)
                if is_one_move(self.f.type_of(i.operands[0]), access)
                    && access.ordering != Some(Ordering::SeqCst) =>
            {
                self.store(i, true);
            }
            op => bail!("this atomic `{}` is not supported", op.keyword()),
        }
        Ok(())
    }
}
