//! Carries the DAG's notes on source variables over to the registers that selection gave out.

use faro_dag::{Op, Value};
use faro_machine::{BlockId, Note, NoteValue};

use crate::Selector;

impl Selector<'_> {
    /// A note asks for nothing, so a value that no instruction wanted in a register is gone.
    pub(crate) fn translate_notes(&mut self, numbers: &[BlockId]) {
        let dag = self.dag;
        for &block in dag.cfg.order() {
            for note in dag.notes(block) {
                let value = note.value.map_or(NoteValue::Gone, |value| self.note_value(value));
                let (block, before, record) = (numbers[block.index()], note.before.0, note.record);
                self.function.info.debug.notes.push(Note { block, before, record, value });
            }
        }
    }

    fn note_value(&self, value: Value) -> NoteValue {
        let (base, offset) = self.dag.base_and_offset(value);
        if let Op::Frame(place) = self.dag.op(base) {
            return NoteValue::Frame(place, offset);
        }
        match (self.dag.bits_of(value), self.regs[self.holder(value).index()]) {
            (Some(bits), _) => NoteValue::Integer(bits),
            (None, None) => NoteValue::Gone,
            (None, Some(_)) if self.dag.is_constant(value) => NoteValue::Gone,
            (None, Some(reg)) => NoteValue::Reg(reg),
        }
    }
}
