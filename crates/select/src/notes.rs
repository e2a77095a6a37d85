//! Carries the DAG's notes on source variables over to the registers that selection gave out.

use faro_dag::{Block, Op, Value};
use faro_machine::{BlockId, DebugConstant, Lifetime, Note, NoteEvent, NoteValue};

use crate::Selector;

impl Selector<'_> {
    pub(crate) fn translate_notes(&mut self, numbers: &[BlockId]) {
        let dag = self.dag;
        let mut notes = std::mem::take(&mut self.function.info.debug.notes);
        for &source in dag.cfg.order() {
            let (block, start) = (numbers[source.index()], notes.len());
            notes.extend(dag.notes(source).iter().map(|note| {
                let value = note.value.map_or(NoteValue::Gone, |value| self.note_value(value));
                Note { block, before: note.before.0, event: NoteEvent::Record(note.record, value) }
            }));
            if !self.function.info.lifetimes.is_empty() {
                let markers = self.lifetime_markers(source);
                let records = notes.len();
                notes.extend(markers.map(|(node, event)| Note { block, before: node.0, event }));
                if notes.len() > records {
                    notes[start..].sort_by_key(|note| note.before);
                }
            }
        }
        self.function.info.debug.notes = notes;
    }

    fn lifetime_markers(&self, block: Block) -> impl Iterator<Item = (Value, NoteEvent)> {
        self.dag.body(block).filter_map(|node| match self.dag.op(node) {
            Op::LifetimeStart(slot) => Some((node, NoteEvent::Lifetime(slot, Lifetime::Starts))),
            Op::LifetimeEnd(slot) => Some((node, NoteEvent::Lifetime(slot, Lifetime::Ends))),
            _ => None,
        })
    }

    /// A note asks for nothing, so a value that no instruction wanted in a register is gone.
    fn note_value(&self, value: Value) -> NoteValue {
        let (base, offset) = self.dag.base_and_offset(value);
        if let Op::Frame(place) = self.dag.op(base) {
            return NoteValue::Constant(DebugConstant::Frame(place, offset));
        }
        match (self.dag.bits_of(value), self.regs[self.holder(value).index()]) {
            (Some(bits), _) => NoteValue::Constant(DebugConstant::Integer(bits)),
            (None, Some(reg)) => NoteValue::Reg(reg),
            (None, None) => NoteValue::Gone,
        }
    }
}
