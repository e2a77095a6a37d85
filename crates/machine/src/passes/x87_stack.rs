//! Keeps `long double` values on the x87's stack from one operation to the next.
//!
//! Selection makes each operation push its operands from memory and pop its result to a slot of its
//! own. Where that slot is only ever pushed again, in the same block and before any call, the value
//! stays on the stack instead, under the operands of the operations between. The slots that are left
//! within a block share their bytes, and those of a loop are left to [`loops`].

mod loops;

use faro_dag::{FramePlace, SlotId, SlotRole};
use faro_isa as isa;
use smallvec::SmallVec;

use crate::ids::{BlockId, InstId};
use crate::ir::inst::{Anchor, Opcode, Operand};
use crate::ir::ssa::{Draft, Function, Inst, Position};

/// An operation needs at most three of the eight registers.
const MAX_KEPT: usize = 5;
/// The size at which a pop and a push give back the same value.
const EXTENDED: Operand<Position> = Operand::Mem(10);

/// How a slot that is written once is used.
#[derive(Clone, Copy)]
struct Usage {
    block: BlockId,
    /// The number of barriers before its first access.
    stretch: u32,
    last: InstId,
    /// All its accesses are in one block, and none takes its address.
    is_local: bool,
    /// Also, they are whole pops and pushes with no barrier between.
    may_stay: bool,
}

pub fn run(function: &mut Function) {
    if !function.info.slots.iter().any(|slot| slot.role == SlotRole::WrittenOnce) {
        return;
    }
    if function.info.optimizes() {
        let usages = usages(function);
        let mut stack = Stack::default();
        for id in function.code.insts.ids() {
            stack.step(function, &usages, id);
        }
        let exchanges: Vec<(InstId, Inst)> = (stack.exchanges.iter())
            .map(|&(before, depth)| {
                let exchange = Draft::native(isa::FXCH, &[Operand::X87(depth)]);
                let location = function.code.insts[before].location;
                (before, Inst { location, ..function.encode(&exchange) })
            })
            .collect();
        function.code.insert(&exchanges);
        function.code.sweep();
        shorten(function);
        loops::run(function);
    }
    // `longjmp` may come back between a slot's write and its last read, from beyond that read.
    if !function.info.calls_setjmp() {
        share_slots(function);
    }
}

fn private_slot(function: &Function, anchor: Anchor) -> Option<SlotId> {
    let Anchor::Frame(FramePlace::Slot(slot)) = anchor else { return None };
    (function.info.slots[slot.index()].role == SlotRole::WrittenOnce).then_some(slot)
}

/// What an instruction does to the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    None,
    Push,
    Pop,
    /// It needs the stack empty but for its own operands, or may look at all of it.
    Barrier,
}

fn effect(inst: &Inst) -> Effect {
    match inst.opcode {
        Opcode::Native(isa::FLD | isa::FILD | isa::FLDZ) => Effect::Push,
        Opcode::Native(isa::FSTP | isa::FISTP | isa::FISTTP | isa::FUCOMIP) => Effect::Pop,
        Opcode::Native(isa::FADDP | isa::FSUBP | isa::FMULP | isa::FDIVP) => Effect::Pop,
        Opcode::Native(isa::FSUBRP | isa::FDIVRP) => Effect::Pop,
        Opcode::Native(isa::FADD | isa::FSUB | isa::FMUL | isa::FDIV) => Effect::None,
        Opcode::Native(isa::FSQRT | isa::FCHS | isa::FABS | isa::FXCH) => Effect::None,
        Opcode::Native(op) if op.name().starts_with('f') || op.accesses_mxcsr() => Effect::Barrier,
        Opcode::Native(isa::EMMS) | Opcode::Call(_) | Opcode::TlsCall(_) | Opcode::Asm(_) => {
            Effect::Barrier
        }
        _ => Effect::None,
    }
}

/// For each slot, if it is written once and has any access.
fn usages(function: &Function) -> Vec<Option<Usage>> {
    let mut usages = vec![None; function.info.slots.len()];
    let mut stretch = 0;
    for block in function.code.cfg.blocks.ids() {
        for id in function.code.cfg.blocks[block].insts.iter() {
            let inst = &function.code.insts[id];
            stretch += u32::from(effect(inst) == Effect::Barrier);
            let Some(slot) = private_slot(function, inst.address.anchor) else { continue };
            let expected = if usages[slot.index()].is_none() { isa::FSTP } else { isa::FLD };
            let fresh = Usage { block, stretch, last: id, is_local: true, may_stay: true };
            let usage = usages[slot.index()].get_or_insert(fresh);
            usage.last = id;
            usage.is_local &= usage.block == block && inst.opcode != Opcode::Native(isa::LEA);
            usage.may_stay &= usage.is_local
                && usage.stretch == stretch
                && (inst.opcode, inst.operands()) == (Opcode::Native(expected), &[EXTENDED][..]);
        }
    }
    for constant in &function.constants {
        if let Some(slot) = private_slot(function, constant.maker.address.anchor) {
            usages[slot.index()] = None;
        }
    }
    usages
}

#[derive(Default)]
struct Stack {
    /// The slots whose values are on the stack, from the bottom.
    kept: SmallVec<[SlotId; MAX_KEPT]>,
    /// How many values the current operation has above them. The results of a call or of assembly
    /// are not counted, but nothing is kept under those.
    operands: usize,
    /// Each `fxch` to insert: before which instruction, and with which register.
    exchanges: Vec<(InstId, u8)>,
}

impl Stack {
    fn step(&mut self, function: &mut Function, usages: &[Option<Usage>], id: InstId) {
        let inst = function.code.insts[id];
        let slot = private_slot(function, inst.address.anchor);
        let staying = slot.and_then(|slot| Some((slot, usages[slot.index()]?)));
        let staying = staying.filter(|(_, usage)| usage.may_stay);
        match effect(&inst) {
            Effect::None if matches!(inst.opcode, Opcode::Return) => self.operands = 0,
            Effect::None => {}
            Effect::Barrier => self.operands = 0,
            Effect::Pop => {
                self.operands = self.operands.saturating_sub(1);
                if let Some((slot, usage)) = staying
                    && self.operands == 0
                    && usage.last != id
                    && self.kept.len() < MAX_KEPT
                    && is_last_pop(function, id, usage.last)
                {
                    self.kept.push(slot);
                    function.delete(id);
                }
            }
            Effect::Push => {
                if let Some((slot, usage)) = staying
                    && let Some(position) = self.kept.iter().position(|&kept| kept == slot)
                {
                    if usage.last == id {
                        self.raise(id, position);
                        function.delete(id);
                    } else {
                        let copy = Draft::native(isa::FLD, &[Operand::X87(self.depth(position))]);
                        function.replace(id, &copy.in_place_of(&inst));
                    }
                }
                self.operands += 1;
            }
        }
    }

    fn depth(&self, position: usize) -> u8 {
        (self.operands + self.kept.len() - 1 - position) as u8
    }

    /// Makes a kept value the next operand. It changes places with the highest kept value, and then
    /// passes the other operands, whose order stays.
    fn raise(&mut self, before: InstId, position: usize) {
        let (depth, highest) = (self.depth(position), self.operands as u8);
        if depth != highest {
            [highest, depth, highest].into_iter().for_each(|other| self.exchange(before, other));
        }
        (1..=highest).for_each(|other| self.exchange(before, other));
        self.kept.swap_remove(position);
    }

    fn exchange(&mut self, before: InstId, depth: u8) {
        if depth > 0 && self.exchanges.pop_if(|last| *last == (before, depth)).is_none() {
            self.exchanges.push((before, depth));
        }
    }
}

/// Whether no other result of the same call or assembly lies under the one that is popped here.
fn is_last_pop(function: &Function, pop: InstId, limit: InstId) -> bool {
    let mut later = (pop.0 + 1..=limit.0).map(|id| effect(&function.code.insts[InstId(id)]));
    later.find(|&effect| effect != Effect::None) == Some(Effect::Push)
}

/// Each operation that pops, with its operands exchanged, and with the second in memory.
const FORMS: [(isa::Op, isa::Op, isa::Op); 4] = [
    (isa::FADDP, isa::FADDP, isa::FADD),
    (isa::FMULP, isa::FMULP, isa::FMUL),
    (isa::FSUBP, isa::FSUBRP, isa::FSUB),
    (isa::FDIVP, isa::FDIVRP, isa::FDIV),
];

/// Drops two equal `fxch`, and folds an `fxch` or a short `fld` into the operation after it.
fn shorten(function: &mut Function) {
    for index in 1..function.code.insts.len() {
        let ids = [index - 1, index].map(InstId::from);
        let [first, second] = ids.map(|id| function.code.insts[id]);
        let forms = FORMS.iter().find(|row| second.opcode == Opcode::Native(row.0));
        match (first.opcode, first.operands(), forms) {
            (Opcode::Native(isa::FXCH), operands, _)
                if (second.opcode, second.operands()) == (first.opcode, operands) =>
            {
                ids.into_iter().for_each(|id| function.delete(id));
            }
            (Opcode::Native(isa::FXCH), [Operand::X87(1)], Some(&(_, reversed, _))) => {
                function.code.insts[ids[1]].opcode = Opcode::Native(reversed);
                function.delete(ids[0]);
            }
            (Opcode::Native(isa::FLD), [Operand::Mem(4 | 8)], Some(&(_, _, with_memory))) => {
                function.code.insts[ids[0]].opcode = Opcode::Native(with_memory);
                function.delete(ids[1]);
            }
            _ => {}
        }
    }
    function.code.sweep();
}

/// A slot within one block is written before it is read, so it may take the bytes of one that has
/// had its last access.
fn share_slots(function: &mut Function) {
    let usages = usages(function);
    let (mut owners, mut idle) = (vec![None; usages.len()], Vec::<SlotId>::new());
    for id in function.code.insts.ids() {
        let anchor = function.code.insts[id].address.anchor;
        let Some(slot) = private_slot(function, anchor) else { continue };
        let Some(Usage { is_local: true, last, .. }) = usages[slot.index()] else { continue };
        let owner = *owners[slot.index()].get_or_insert_with(|| idle.pop().unwrap_or(slot));
        let own = function.info.slots[slot.index()];
        let shared = &mut function.info.slots[owner.index()];
        (shared.bytes, shared.align) = (shared.bytes.max(own.bytes), shared.align.max(own.align));
        function.code.insts[id].address.anchor = Anchor::Frame(FramePlace::Slot(owner));
        if id == last {
            idle.push(owner);
        }
    }
}
