//! Removes the copies into and out of fixed registers, where the value can live there throughout.
//!
//! regalloc2 splits a value at each clash of fixed registers, and after two splits leaves it in
//! memory between uses. So selection puts a copy between every value and every fixed register, and
//! this pass takes away those that make no clash. A wrong choice here costs moves and nothing more,
//! since the constraints stay on the instructions.

use faro_isa::{Reg, RegSet};

use crate::analysis::live_ranges::{Segments, ValueRanges, early, late};
use crate::analysis::timeline::Timelines;
use crate::analysis::webs::Webs;
use crate::ids::{IdVec, InstId};
use crate::ir::inst::Opcode;
use crate::ir::ssa::{Aliases, Function, RegOperandExt, VReg};

/// regalloc2 takes quadratic time over a web that has a fixed register.
const MAX_MEMBERS: usize = 64;

/// A copy between a value and the short-lived one that an instruction fixes.
#[derive(Clone, Copy)]
struct Candidate {
    web: VReg,
    reg: Reg,
    value: VReg,
    temporary: VReg,
    inst: InstId,
    frequency: f32,
}

struct Coalescer<'a> {
    function: &'a Function,
    ranges: ValueRanges,
    webs: Webs,
    /// The register that some operand wants each value in.
    fixed: IdVec<VReg, Option<Reg>>,
    timelines: Timelines,
}

pub fn run(function: &mut Function) {
    let is_candidate = |opcode| matches!(opcode, Opcode::CopyToFixed | Opcode::CopyFromFixed);
    if !function.code.insts.iter().any(|inst| is_candidate(inst.opcode)) {
        return;
    }
    let mut coalescer = Coalescer {
        function,
        ranges: ValueRanges::new(function),
        webs: Webs::new(function),
        fixed: function.per_vreg(None),
        timelines: Timelines::new(early(InstId::from(function.code.insts.len()))),
    };
    let mut candidates = coalescer.candidates();
    candidates.sort_unstable_by_key(|each| (each.web, each.reg, each.value, each.inst));
    let mut removed = Vec::new();
    for web in candidates.chunk_by(|a, b| a.web == b.web) {
        let weight = |copies: &[Candidate]| copies.iter().map(|copy| copy.frequency).sum::<f32>();
        let mut by_register: smallvec::SmallVec<[_; 4]> =
            web.chunk_by(|a, b| a.reg == b.reg).collect();
        by_register.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        by_register.into_iter().any(|copies| coalescer.coalesce(copies, &mut removed));
    }
    let mut aliases = Aliases::default();
    for Candidate { value, temporary, inst, .. } in removed {
        match function.code.insts[inst].opcode {
            Opcode::CopyToFixed => aliases.set(temporary, value),
            _ => aliases.set(value, temporary),
        }
        function.delete(inst);
    }
    function.rename(&mut aliases);
    function.code.sweep();
}

impl Coalescer<'_> {
    fn segments(&mut self, value: VReg) -> Option<Segments> {
        self.ranges.segments(&self.function.code.cfg, value)
    }

    /// Also marks where each register that they want is already taken.
    fn candidates(&mut self) -> Vec<Candidate> {
        let function = self.function;
        let (mut candidates, mut fixed_values) = (Vec::new(), Vec::new());
        for operand in function.code.insts.iter().flat_map(|inst| function.operands(inst)) {
            if let Some(reg) = operand.fixed()
                && self.fixed[operand.reg()].replace(reg) != Some(reg)
            {
                fixed_values.push((operand.reg(), reg));
            }
        }
        let mut wanted = RegSet::EMPTY;
        let mut clobbering = Vec::new();
        for block in function.code.cfg.blocks.iter() {
            for id in block.insts.iter() {
                let inst = &function.code.insts[id];
                let (value, temporary) = match (inst.opcode, function.operands(inst)) {
                    (Opcode::CopyToFixed, [to, from]) => (from.reg(), to.reg()),
                    (Opcode::CopyFromFixed, [to, from]) => (to.reg(), from.reg()),
                    _ if inst.extra.clobbers.is_empty() => continue,
                    _ => {
                        clobbering.push(id);
                        continue;
                    }
                };
                let Some(reg) = self.fixed[temporary] else { continue };
                let (web, frequency) = (self.webs.find(value), block.frequency);
                candidates.push(Candidate { web, reg, value, temporary, inst: id, frequency });
                wanted |= reg;
            }
        }
        for (value, reg) in fixed_values.into_iter().filter(|&(_, reg)| wanted.contains(reg)) {
            let segments = self.segments(value).unwrap_or_default();
            self.timelines.occupy(reg, &segments);
        }
        for id in clobbering {
            for reg in (function.crossed_clobbers(&function.code.insts[id]) & wanted).iter() {
                self.timelines.occupy(reg, std::slice::from_ref(&(late(id)..late(id) + 1)));
            }
        }
        candidates
    }

    /// Gives a web the register that these copies want, if it is free wherever the web is alive:
    /// regalloc2 will put the other members there too.
    fn coalesce(&mut self, copies: &[Candidate], removed: &mut Vec<Candidate>) -> bool {
        let reg = copies[0].reg;
        let members: smallvec::SmallVec<[VReg; 4]> =
            self.webs.members(copies[0].web).take(MAX_MEMBERS + 1).collect();
        if members.len() > MAX_MEMBERS || members.iter().any(|&each| self.fixed[each].is_some()) {
            return false;
        }
        let ranges = members.iter().map(|&member| self.segments(member));
        let Some(ranges) = ranges.collect::<Option<smallvec::SmallVec<[Segments; 2]>>>() else {
            return false;
        };
        self.mark_temporaries(copies, Timelines::release);
        let is_free = ranges.iter().all(|segments| self.timelines.is_free(reg, segments));
        if is_free {
            // Members that are alive together cannot both have it. Those with copies go first.
            for own in copies.chunk_by(|a, b| a.value == b.value) {
                let position = members.iter().position(|&member| member == own[0].value);
                if self.timelines.claim(reg, &ranges[position.expect("it is in its web")]) {
                    removed.extend(own);
                }
            }
            ranges.iter().for_each(|segments| self.timelines.occupy(reg, segments));
        }
        self.mark_temporaries(copies, Timelines::occupy);
        is_free
    }

    fn mark_temporaries(
        &mut self,
        copies: &[Candidate],
        mark: impl Fn(&mut Timelines, Reg, &[std::ops::Range<u32>]),
    ) {
        for copy in copies {
            let segments = self.segments(copy.temporary).unwrap_or_default();
            mark(&mut self.timelines, copy.reg, &segments);
        }
    }
}
