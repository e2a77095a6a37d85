//! An `x86_fp80` that crosses a join in a loop does so in a slot, and not as two integers. The x87
//! can push that as it is, and the machine pass `x87-stack` may keep it on the stack throughout.

use crate::{Builder, Dag, FramePlace, HashMap, Slot, SlotId, SlotRole, Type, Value};

const BYTES: u64 = 16;

/// The slot of each such parameter.
#[derive(Default)]
pub struct Carried(HashMap<Value, SlotId>);

impl Carried {
    pub fn new(dag: &mut Dag) -> Carried {
        let mut carried = Carried::default();
        if !dag.optimizes() || dag.function.avoids_vectors {
            return carried;
        }
        let Dag { graph, cfg, tables, .. } = dag;
        for &block in cfg.order().iter().filter(|&&block| cfg.loop_of(block).is_some()) {
            // A block writes the slots of all its edges before it takes one, so two of its edges
            // must not share them.
            let sources = cfg.predecessors(block);
            let is_join = || sources.len() > 1 && sources.array_windows().all(|[a, b]| a.0 != b.0);
            for &parameter in graph.parameters(block) {
                if graph.ty(parameter) == Type::F80 && is_join() {
                    carried.0.insert(parameter, SlotId(tables.slots.len() as u32));
                    tables.slots.push(Slot { bytes: BYTES, align: BYTES, role: SlotRole::Carried });
                }
            }
        }
        carried
    }

    /// Where an edge is to store its argument.
    pub fn address(&self, b: &mut Builder, parameter: Value) -> Option<Value> {
        Some(b.frame(FramePlace::Slot(*self.0.get(&parameter)?)))
    }

    /// The parameter's value. It is copied, since an edge may write the slot while it is still needed.
    pub fn receive(&self, b: &mut Builder, parameter: Value) -> Option<Value> {
        let address = self.address(b, parameter)?;
        let own = b.new_slot(BYTES, BYTES, SlotRole::WrittenOnce);
        let (own, value) = (b.frame(FramePlace::Slot(own)), b.load(Type::F80, address));
        b.store(own, value);
        Some(b.load(Type::F80, own))
    }
}
