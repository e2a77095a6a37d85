//! Carries the DAG's notes on source variables over to the registers that selection gave out.

use super::*;
use crate::mir::Held;

impl Selector<'_> {
    /// A note asks for nothing, so a value that no instruction wanted in a register is gone.
    pub(super) fn translate_notes(&mut self) {
        let dag = self.dag;
        for block in (0..dag.block_count() as u32).map(Block) {
            if !dag.cfg.is_reachable(block) {
                continue;
            }
            for note in dag.notes(block) {
                let value = note.value.map_or(Held::Gone, |value| self.held(value));
                let (block, before, record) = (block.0, note.before.0, note.record);
                self.mir.notes.push(mir::Note { block, before, record, value });
            }
        }
    }

    fn held(&self, value: Value) -> Held {
        let (base, offset) = self.dag.base_and_offset(value);
        if let Op::Frame(place) = self.dag.op(base) {
            return Held::Frame(place, offset);
        }
        match (self.dag.bits_of(value), self.regs[self.holder(value).index()]) {
            (Some(bits), _) => Held::Integer(bits),
            (None, Reg::NONE) => Held::Gone,
            (None, reg) => Held::Reg(reg),
        }
    }
}
