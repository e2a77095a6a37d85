//! Which physical registers are needed later, and how much of each.

use std::ops::BitOr;

use faro_isa::{self as isa, Reg, RegClass, RegSet, Width};

use super::dataflow::{self, Direction};
use crate::ids::{BlockId, IdVec};
use crate::ir::allocated::{Function, Inst, Move, Storage};
use crate::ir::inst::{Opcode, Operand};

const MAX_ROUNDS: usize = 24;
/// For each class, the widths that divide [`Live`]'s sets.
const GPR_STEPS: [Width; 2] = [Width::B32, Width::B64];
const VECTOR_STEPS: [Width; 2] = [Width::B64, Width::B128];

/// The registers of which anything is read; those of which more than the first step is; and those
/// of which more than the second is.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Live([RegSet; 3]);

impl BitOr for Live {
    type Output = Live;

    fn bitor(self, other: Live) -> Live {
        Live(std::array::from_fn(|step| self.0[step] | other.0[step]))
    }
}

fn steps(reg: Reg) -> [Width; 2] {
    if reg.class() == RegClass::Vector { VECTOR_STEPS } else { GPR_STEPS }
}

impl Live {
    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        self.0[0].contains(reg)
    }

    /// How much of `width` a live register needs.
    pub fn needed_of(&self, reg: Reg, width: Width) -> Width {
        match (self.0[1].contains(reg), self.0[2].contains(reg)) {
            (false, _) => width.min(steps(reg)[0]),
            (true, false) => width.min(steps(reg)[1]),
            (true, true) => width,
        }
    }

    #[inline]
    fn read(&mut self, reg: Reg, width: Width) {
        self.0[0] |= reg;
        for (set, step) in self.0[1..].iter_mut().zip(steps(reg)) {
            if width > step {
                *set |= reg;
            }
        }
    }

    #[inline]
    fn kill(&mut self, regs: RegSet) {
        self.0.iter_mut().for_each(|set| *set -= regs);
    }

    #[inline]
    fn step_back(&mut self, effect: Effect) {
        match effect {
            Effect::Copy { to, from, width } if self.contains(to) => {
                let width = self.needed_of(to, width);
                self.kill(to.into());
                self.read(from, width);
            }
            Effect::Copy { .. } => {}
            Effect::Other { killed, read } => {
                self.kill(killed);
                *self = *self | read;
            }
        }
    }
}

/// What an instruction does to the registers that are needed.
#[derive(Clone, Copy)]
enum Effect {
    /// It needs of its source only what is needed of its result.
    Copy {
        to: Reg,
        from: Reg,
        width: Width,
    },
    Other {
        killed: RegSet,
        read: Live,
    },
}

impl Effect {
    #[inline]
    fn of(inst: &Inst) -> Effect {
        if let Some(Move { to: Storage::Reg(to), from: Storage::Reg(from), width }) = inst.as_move()
        {
            return Effect::Copy { to, from, width };
        }
        if matches!(inst.opcode, Opcode::Deleted) {
            return Effect::Other { killed: RegSet::EMPTY, read: Live::default() };
        }
        let implicit = &inst.extra;
        let widest = if implicit.vector_read > Some(VECTOR_STEPS[1]) {
            implicit.reads - RegSet::GPRS
        } else {
            RegSet::EMPTY
        };
        let (mut killed, mut read) =
            (implicit.writes, Live([implicit.reads, implicit.wide_reads, widest]));
        // The low half of a sum needs only the low halves of its terms.
        let limit = match (inst.opcode, inst.operands()) {
            (Opcode::Native(isa::LEA), &[Operand::Reg(_, width, _), _]) => width,
            _ => Width::B512,
        };
        inst.for_each_explicit(|reg, width, role| {
            if role.is_def() {
                killed |= reg;
            } else {
                read.read(reg, width.min(limit));
            }
        });
        for operand in inst.operands() {
            // A byte or a word is merged into the rest, as by `setcc` into a cleared register.
            if let Operand::Tied { result, width: Width::B8 | Width::B16, .. } = *operand {
                killed -= result;
            }
        }
        Effect::Other { killed, read }
    }
}

pub struct Liveness {
    effects: Vec<Effect>,
    live_out: IdVec<BlockId, Live>,
}

impl Liveness {
    /// `None` if the loops nest too deep to tell in linear time.
    pub fn new(function: &Function) -> Option<Liveness> {
        let cfg = &function.code.cfg;
        let effects: Vec<Effect> = function.code.insts.iter().map(Effect::of).collect();
        let mut live_in = IdVec::filled(cfg.blocks.len(), Live::default());
        let mut live_out = live_in.clone();
        let is_settled = dataflow::solve(cfg, Direction::Backward, MAX_ROUNDS, |block| {
            let mut live = cfg.successors(block).fold(Live::default(), |all, to| all | live_in[to]);
            live_out[block] = live;
            let body = &effects[cfg.blocks[block].insts.range()];
            body.iter().rev().for_each(|&effect| live.step_back(effect));
            std::mem::replace(&mut live_in[block], live) != live
        });
        is_settled.then_some(Liveness { effects, live_out })
    }

    /// The registers of which anything is read after the block.
    pub fn live_out(&self, block: BlockId) -> RegSet {
        self.live_out[block].0[0]
    }

    /// Walks a block backward. At each copy, `visit` gets the block up to that copy, and what is
    /// live after it. It may change the copy and the instruction before it, but must not make
    /// anything more live on entry to the block.
    pub fn walk_copies(
        &mut self,
        function: &mut Function,
        block: BlockId,
        mut visit: impl FnMut(&mut [Inst], &Live),
    ) {
        let effects = &mut self.effects[function.code.cfg.blocks[block].insts.range()];
        let body = function.code.body_mut(block);
        let is_copy = |inst: &Inst| matches!(inst.opcode, Opcode::Copy);
        let Some(first) = body.iter().position(is_copy) else { return };
        let mut live = self.live_out[block];
        for index in (first..body.len()).rev() {
            if is_copy(&body[index]) {
                visit(&mut body[..=index], &live);
                for changed in [index.saturating_sub(1), index] {
                    effects[changed] = Effect::of(&body[changed]);
                }
            }
            live.step_back(effects[index]);
        }
    }
}
