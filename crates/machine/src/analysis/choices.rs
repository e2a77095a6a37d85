//! Which values have which registers so far, and whether another fits.

use faro_isa::Reg;

use super::live_ranges::{ValueRanges, early};
use super::low_vectors::low_operands;
use super::timeline::Timelines;
use crate::ids::{IdVec, InstId};
use crate::ir::ssa::{Function, RegOperandExt, VReg};

/// A copy between a value and the short-lived one that an instruction fixes.
#[derive(Clone, Copy)]
pub struct FixedCopy {
    pub value: VReg,
    pub temporary: VReg,
    pub reg: Reg,
    pub inst: InstId,
    pub cost: f32,
}

/// They hold for the code as it was when they were begun.
pub struct Choices {
    pub ranges: ValueRanges,
    /// The ranges of the values that have a register, and the clobbers.
    pub timelines: Timelines,
    pub regs: IdVec<VReg, Option<Reg>>,
    /// The choices that no operand states.
    pub untold: Vec<(VReg, Reg)>,
    /// The copies whose value has their register.
    pub removed: Vec<FixedCopy>,
    /// Whether each value can stay in its register throughout: all ranges are known, and no two
    /// demands of the code have clashed.
    pub are_consistent: bool,
    /// In order, the values that must be in the first 16 vector registers.
    low: Vec<VReg>,
}

/// What [`Choices::roll_back`] needs to take later claims back.
pub struct Checkpoint {
    timelines: Timelines,
    regs: IdVec<VReg, Option<Reg>>,
    untold: usize,
    removed: usize,
}

impl Choices {
    pub fn new(function: &Function) -> Choices {
        let ranges = ValueRanges::new(function);
        let mut low: Vec<VReg> = low_operands(function)
            .into_iter()
            .map(|index| function.operands[index].reg())
            .collect();
        low.sort_unstable();
        Choices {
            low,
            timelines: Timelines::new(early(InstId::from(function.code.insts.len()))),
            regs: function.per_vreg(None),
            untold: Vec::new(),
            removed: Vec::new(),
            are_consistent: ranges.far_values().iter().all(|&far| !ranges.segments(far).is_empty()),
            ranges,
        }
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            timelines: self.timelines.clone(),
            regs: self.regs.clone(),
            untold: self.untold.len(),
            removed: self.removed.len(),
        }
    }

    pub fn roll_back(&mut self, to: &Checkpoint) {
        self.timelines.clone_from(&to.timelines);
        self.regs.clone_from(&to.regs);
        self.untold.truncate(to.untold);
        self.removed.truncate(to.removed);
    }

    #[inline]
    pub fn is_low(&self, value: VReg) -> bool {
        self.low.binary_search(&value).is_ok()
    }

    /// Gives the value a register that the code asks for, whether or not it fits.
    pub fn demand(&mut self, value: VReg, reg: Reg) {
        let (old, segments) = (self.regs[value].replace(reg), self.ranges.segments(value));
        if old != Some(reg) {
            self.are_consistent &= old.is_none() && self.timelines.is_free(reg, segments);
            self.timelines.occupy(reg, segments);
        }
    }

    /// Whether the value could have the register, if those of its `copies` that go there went.
    ///
    /// It may overlap their temporaries, and whatever else has been let overlap those, since all of
    /// them hold the same bits.
    #[inline]
    pub fn fits(&mut self, value: VReg, copies: &[FixedCopy], reg: Reg) -> bool {
        if let Some(own) = self.regs[value] {
            return own == reg;
        }
        if reg.needs_evex() && self.is_low(value) {
            return false;
        }
        let (ranges, timelines) = (&self.ranges, &mut self.timelines);
        let temporaries = copies
            .iter()
            .filter(|copy| copy.reg == reg)
            .map(|copy| ranges.segments(copy.temporary));
        temporaries.clone().for_each(|segments| timelines.release(reg, segments));
        let is_free = timelines.is_free(reg, ranges.segments(value));
        temporaries.for_each(|segments| timelines.occupy(reg, segments));
        is_free
    }

    /// Gives the register to a value that [fits](Choices::fits) it, unless that has it already.
    pub fn claim(&mut self, value: VReg, copies: &[FixedCopy], reg: Reg) {
        if self.regs[value].replace(reg).is_some() {
            return;
        }
        self.timelines.occupy(reg, self.ranges.segments(value));
        let before = self.removed.len();
        self.removed.extend(copies.iter().filter(|copy| copy.reg == reg));
        if self.removed.len() == before {
            self.untold.push((value, reg));
        }
    }
}
