//! A sequence of instructions, in which equal steps and compatible constants are shared.

use crate::Cost;
use faro_isa::{LaneForm, Width};
use smallvec::SmallVec;
use wide::u8x32;

/// The position of a step in its plan.
pub type StepId = u16;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Step {
    Undefined,
    Zero,
    /// A source that is in a vector or a general register.
    Source(u16),
    /// Bytes of a source in memory, as the last operand of a form that takes memory.
    Memory {
        source: u16,
        offset: u8,
        bytes: u8,
    },
    Control(Control),
    /// The control of a zmm instruction: two others, the low one first.
    Controls([StepId; 2]),
    /// A constant in a mask register.
    Mask(u64),
    /// Operands are in Intel order. Those that the form lacks are 0.
    Apply {
        form: &'static LaneForm,
        immediate: u8,
        operands: [StepId; 3],
    },
}

/// A constant that steers an instruction.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Control {
    /// 0 where not needed.
    bytes: [u8; 32],
    needed: u32,
    /// Whether a ymm instruction reads it.
    pub is_wide: bool,
}

impl Control {
    pub(crate) fn new(width: Width) -> Control {
        Control { bytes: [0; 32], needed: 0, is_wide: width >= Width::B256 }
    }

    pub(crate) fn set(&mut self, at: usize, byte: u8) {
        self.bytes[at] = byte;
        self.needed |= 1 << at;
    }

    fn get(&self, at: usize) -> Option<u8> {
        (self.needed >> at & 1 != 0).then_some(self.bytes[at])
    }

    /// Its value. Spare bytes repeat the other half, so that more controls come out equal.
    fn bytes(&self) -> [u8; 32] {
        std::array::from_fn(|at| self.get(at).unwrap_or(self.bytes[at ^ 16]))
    }

    /// Makes it serve as `other` too, if the two agree wherever both are needed.
    fn absorb(&mut self, other: &Control) -> bool {
        let both = self.needed & other.needed;
        let agree =
            both & !u8x32::from(self.bytes).simd_eq(u8x32::from(other.bytes)).to_bitmask() == 0;
        if agree {
            self.bytes = std::array::from_fn(|at| self.bytes[at] | other.bytes[at]);
            self.needed |= other.needed;
            self.is_wide |= other.is_wide;
        }
        agree
    }
}

#[derive(Clone, Debug)]
struct Entry {
    step: Step,
    own: Cost,
    /// When its result is ready.
    ready: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    entries: Vec<Entry>,
    cost: Cost,
}

impl Step {
    pub fn operands(&self) -> &[StepId] {
        match self {
            Step::Apply { form, operands, .. } => &operands[..form.lanes.operand_count()],
            Step::Controls(halves) => halves,
            _ => &[],
        }
    }

    fn operands_mut(&mut self) -> &mut [StepId] {
        match self {
            Step::Apply { form, operands, .. } => &mut operands[..form.lanes.operand_count()],
            Step::Controls(halves) => halves,
            _ => &mut [],
        }
    }
}

impl Plan {
    /// With room for most plans of one value.
    pub(crate) fn with_room() -> Plan {
        Plan { entries: Vec::with_capacity(12), cost: Cost::NONE }
    }

    /// Each comes after its operands.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = &Step> {
        self.entries.iter().map(|entry| &entry.step)
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.entries[usize::from(id)].step
    }

    /// The value of a step that steers an instruction, with zeros after it.
    pub fn control(&self, id: StepId) -> [u8; 64] {
        let mut bytes = [0; 64];
        match *self.step(id) {
            Step::Control(control) => bytes[..32].copy_from_slice(&control.bytes()),
            Step::Controls(halves) => {
                for (bytes, half) in bytes.chunks_mut(32).zip(halves) {
                    bytes.copy_from_slice(&self.control(half)[..32]);
                }
            }
            Step::Mask(bits) => bytes[..8].copy_from_slice(&bits.to_le_bytes()),
            _ => {}
        }
        bytes
    }

    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// Adds a step, or finds one that does as well.
    pub(crate) fn add(&mut self, step: Step, own: Cost) -> StepId {
        // An equal step comes after its operands too.
        let start = step.operands().iter().max().map_or(0, |&last| usize::from(last) + 1);
        let same =
            self.entries[start..].iter_mut().position(|entry| match (&mut entry.step, &step) {
                (Step::Control(old), Step::Control(new)) => old.absorb(new),
                (old, new) => old == new,
            });
        same.map(|found| start + found).unwrap_or_else(|| {
            let waits = step.operands().iter().map(|&id| self.entries[usize::from(id)].ready);
            let ready = waits.max().unwrap_or(0) + own.latency;
            self.cost = self.cost.beside(Cost { work: own.work, latency: ready });
            self.entries.push(Entry { step, own, ready });
            self.entries.len() - 1
        }) as StepId
    }

    /// Adds the steps of a plan for one value, and gives that value. `bind` says what each of its
    /// sources is here.
    pub(crate) fn append(&mut self, part: &Part, bind: impl Fn(u16) -> Binding) -> StepId {
        let mut ids = SmallVec::<[StepId; 32]>::new();
        for entry in &part.plan.entries {
            let mut step = entry.step;
            match &mut step {
                Step::Source(source) | Step::Memory { source, .. } => match bind(*source) {
                    Binding::Source(number) => *source = number,
                    Binding::Step(id) => {
                        ids.push(id);
                        continue;
                    }
                },
                other => other.operands_mut().iter_mut().for_each(|id| *id = ids[usize::from(*id)]),
            }
            ids.push(self.add(step, entry.own));
        }
        ids[usize::from(part.result)]
    }
}

/// A plan for one value.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub plan: Plan,
    pub result: StepId,
}

impl Part {
    pub fn of(step: Step, cost: Cost) -> Part {
        let mut plan = Plan::default();
        let result = plan.add(step, cost);
        Part { plan, result }
    }
}

/// What a source of a [`Part`] is in a larger plan.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Source(u16),
    Step(StepId),
}
