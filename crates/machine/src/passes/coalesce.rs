//! Register coalescing: finds one register for values that are copied to each other, and tells
//! regalloc2 so by constraints. It does this for the ranges that regalloc2 handles badly.
//!
//! - **Fixed registers.** Selection puts a copy between every value and every fixed register. One is
//!   removed if the value can live in that register throughout.
//! - **Values that cross blocks.** regalloc2 merges a parameter with its arguments blindly, and
//!   without frequencies. If the result fits no register, it splits it twice at most, and then leaves
//!   all of it in memory, which for an interpreter's program counter is ruin. Here a web that fits no
//!   one register is parted where it is copied least often.
//! - **Crowded blocks.** With no register to spare, regalloc2 fragments the file and then evicts what
//!   `spill` had found room for. Packing the ranges in program order does not.
//!
//! regalloc2 assigns every other value, and makes all moves. A wrong choice here costs speed and
//! nothing more, since it honours any constraints.

use std::collections::BinaryHeap;

use faro_isa::{Reg, RegClass, RegSet, Width};
use smallvec::SmallVec;

use crate::analysis::live_ranges::{Segment, Segments, ValueRanges, early, late};
use crate::analysis::timeline::Timelines;
use crate::analysis::webs::Webs;
use crate::ids::{IdVec, InstId};
use crate::ir::inst::{Opcode, Role};
use crate::ir::ssa::{Aliases, Constrained, Draft, Function, Inst, RegOperandExt, VReg};

/// The general registers, in the order in which they are tried. regalloc2 starts from rax, and the
/// last six have to be saved.
#[rustfmt::skip]
const GPRS: [Reg; 15] = [
    Reg::RSI, Reg::RDI, Reg::RDX, Reg::RCX, Reg::R8, Reg::R9, Reg::R10, Reg::R11, Reg::RAX,
    Reg::RBX, Reg::R14, Reg::R15, Reg::RBP, Reg::R12, Reg::R13,
];
/// The size of a move, as a frequency.
const SIZE_COST: f32 = 1.0 / 32.0;
/// How many members are looked at to choose a register. It keeps a web of many parts linear.
const MAX_SURVEYED: usize = 256;
/// A larger web is left to regalloc2, which merges a constrained one in quadratic time.
const MAX_MEMBERS: usize = 2048;

/// A copy between a value and the short-lived one that an instruction fixes.
#[derive(Clone, Copy)]
struct FixedCopy {
    value: VReg,
    temporary: VReg,
    reg: Reg,
    inst: InstId,
    cost: f32,
}

/// A move that `from` and `to` save by sharing a register.
#[derive(Clone, Copy)]
struct Link {
    from: VReg,
    to: VReg,
    cost: f32,
}

struct Member {
    value: VReg,
    segments: Segments,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    reg: Option<Reg>,
    /// Whether an operand says so already.
    is_constrained: bool,
    /// The cost of all its links.
    affinity: f32,
    /// Where it is among the members of the web that is being placed.
    member: u32,
    /// The last survey that reached it.
    survey: u32,
    /// Its entries of `copies`.
    first_copy: u32,
    copy_count: u32,
}

struct Coalescer<'a> {
    function: &'a Function,
    ranges: ValueRanges,
    facts: IdVec<VReg, Facts>,
    /// Sorted by value.
    copies: Vec<FixedCopy>,
    /// In both directions, sorted by `from`.
    links: Vec<Link>,
    surveys: u32,
    timelines: Timelines,
    allocatable: RegSet,
    removed: Vec<FixedCopy>,
    chosen: Vec<VReg>,
}

pub fn run(function: &mut Function) {
    let mut coalescer = Coalescer {
        function,
        ranges: ValueRanges::new(function),
        facts: function.per_vreg(Facts::default()),
        copies: Vec::new(),
        links: Vec::new(),
        surveys: 0,
        timelines: Timelines::new(early(InstId::from(function.code.insts.len()))),
        allocatable: function.info.frame_kind.allocatable(),
        removed: Vec::new(),
        chosen: Vec::new(),
    };
    coalescer.note_constraints();
    let mut webs = coalescer.find_webs();
    coalescer.place_webs(&mut webs);

    let Coalescer { ranges, facts, removed, chosen, .. } = coalescer;
    let unconstrained = chosen.into_iter().filter(|&value| !facts[value].is_constrained);
    let constraints = constrain(function, &ranges, &facts, unconstrained);
    let mut aliases = Aliases::default();
    for FixedCopy { value, temporary, inst, .. } in removed {
        match function.code.insts[inst].opcode {
            Opcode::CopyToFixed => aliases.set(temporary, value),
            _ => aliases.set(value, temporary),
        }
        function.delete(inst);
    }
    function.rename(&mut aliases);
    function.code.insert(&constraints);
    function.code.sweep();
}

/// Tells regalloc2 the registers of these values, on their definitions where it can. Returns the
/// instructions to add for the others, in order.
fn constrain(
    function: &mut Function,
    ranges: &ValueRanges,
    facts: &IdVec<VReg, Facts>,
    values: impl Iterator<Item = VReg>,
) -> Vec<(InstId, Inst)> {
    let mut apart = Vec::new();
    for value in values {
        let (reg, first) = (facts[value].reg.expect("it was chosen one"), ranges.first_inst(value));
        let inst = function.code.insts[first];
        let operands = function.operands(&inst);
        let has_tie = operands.iter().any(|operand| operand.role() == Role::Tied);
        match operands.iter().position(|operand| operand.is_def() && operand.reg() == value) {
            None => apart.push((first, value, reg)),
            // Its registers may be too few for any more constraints.
            Some(_) if matches!(inst.opcode, Opcode::Asm(_)) => {}
            Some(at) if !has_tie => function.constrain(inst.operand_range().start + at, reg),
            // regalloc2 merges it with its source by itself.
            Some(at)
                if operands[at].role() == Role::Tied
                    && facts[operands[at - 1].reg()].reg == Some(reg) => {}
            Some(_) => apart.push((InstId(first.0 + 1), value, reg)),
        }
    }
    apart.sort_unstable();
    let mut added = Vec::new();
    for together in apart.chunk_by(|a, b| a.0 == b.0) {
        let mut inst = function.encode(&Draft::new(Opcode::Constrain, &[]));
        for &(_, value, reg) in together {
            function.extend(&mut inst, Constrained::use_in(value, Width::B8, reg));
        }
        added.push((together[0].0, inst));
    }
    added
}

impl Coalescer<'_> {
    fn segments(&mut self, value: VReg) -> Segments {
        self.ranges.segments(&self.function.code.cfg, value).unwrap_or_default()
    }

    /// Marks where each register is already taken, and finds the copies.
    fn note_constraints(&mut self) {
        let function = self.function;
        for block in function.code.cfg.blocks.iter() {
            for id in block.insts.iter() {
                let inst = &function.code.insts[id];
                match (inst.opcode, function.operands(inst)) {
                    (Opcode::CopyToFixed, &[temporary, value])
                    | (Opcode::CopyFromFixed, &[value, temporary]) => {
                        let (value, temporary) = (value.reg(), temporary.reg());
                        let cost = block.frequency + SIZE_COST;
                        self.copies.push(FixedCopy {
                            value,
                            temporary,
                            reg: Reg::RSP,
                            inst: id,
                            cost,
                        });
                    }
                    (_, operands) => {
                        for operand in operands {
                            if let Some(reg) = operand.fixed() {
                                self.facts[operand.reg()].is_constrained = true;
                                self.occupy(operand.reg(), reg);
                            }
                        }
                    }
                }
                if !inst.extra.clobbers.is_empty() {
                    let mut clobbers = function.crossed_clobbers(inst);
                    // What crosses such a call has its register from `spill`.
                    if function.is_ordinary_call(inst) {
                        clobbers -= RegSet::GPRS;
                    }
                    let point: Segment = late(id)..late(id) + 1;
                    clobbers
                        .iter()
                        .for_each(|reg| self.timelines.occupy(reg, std::slice::from_ref(&point)));
                }
            }
        }
        for &(value, reg) in &function.preserved {
            if self.facts[value].reg.is_none() {
                self.occupy(value, reg);
                self.chosen.push(value);
            }
        }
        // The constraint may be gone with an instruction that `machine-cse` dropped.
        self.copies.retain_mut(|copy| {
            let wanted = self.facts[copy.temporary];
            wanted.is_constrained && wanted.reg.map(|reg| copy.reg = reg).is_some()
        });
        self.copies.sort_unstable_by_key(|copy| (copy.value, copy.inst));
        for (index, copy) in (0..).zip(&self.copies) {
            let facts = &mut self.facts[copy.value];
            facts.first_copy = index - facts.copy_count;
            facts.copy_count += 1;
        }
    }

    fn occupy(&mut self, value: VReg, reg: Reg) {
        if self.facts[value].reg.replace(reg) != Some(reg) {
            let segments = self.segments(value);
            self.timelines.occupy(reg, &segments);
        }
    }

    fn copies_of(&self, value: VReg) -> &[FixedCopy] {
        let facts = &self.facts[value];
        &self.copies[facts.first_copy as usize..][..facts.copy_count as usize]
    }

    fn find_webs(&mut self) -> Webs {
        let function = self.function;
        let (cfg, mut webs) = (&function.code.cfg, Webs::apart(function));
        for block in cfg.blocks.ids() {
            let cost = cfg.frequency(block) + SIZE_COST;
            let mut join = |facts: &mut IdVec<VReg, Facts>, a: VReg, b: VReg| {
                webs.join(a, b);
                facts[a].affinity += cost;
                facts[b].affinity += cost;
                self.links.extend([Link { from: a, to: b, cost }, Link { from: b, to: a, cost }]);
            };
            for id in cfg.blocks[block].insts.iter() {
                for &[source, result] in function.operands(&function.code.insts[id]).array_windows()
                {
                    // A source that lives on has to be copied in any case.
                    if result.role() == Role::Tied
                        && !self.ranges.is_live_at(cfg, source.reg(), late(id))
                    {
                        join(&mut self.facts, source.reg(), result.reg());
                    }
                }
            }
            function.bindings(block).for_each(|(to, from)| join(&mut self.facts, to, from));
        }
        self.links.sort_unstable_by_key(|link| (link.from, link.to));
        self.links.dedup_by(|later, first| {
            let is_same = (later.from, later.to) == (first.from, first.to);
            first.cost += if is_same { later.cost } else { 0.0 };
            is_same
        });
        webs
    }

    fn links_of(&self, value: VReg) -> std::ops::Range<usize> {
        let start = self.links.partition_point(|link| link.from < value);
        start..start + self.links[start..].iter().take_while(|link| link.from == value).count()
    }

    /// None, if the web is to be left alone.
    fn members(&mut self, webs: &Webs, web: VReg) -> SmallVec<[Member; 2]> {
        if webs.members(web).nth(MAX_MEMBERS).is_some() {
            return SmallVec::new();
        }
        webs.members(web).map(|value| Member { value, segments: self.segments(value) }).collect()
    }

    fn place_webs(&mut self, webs: &mut Webs) {
        let function = self.function;
        let mut is_seen = function.per_vreg(false);
        let mut global = Vec::new();
        let far = self.ranges.far_values().to_vec();
        let parameters =
            function.code.cfg.blocks.ids().flat_map(|block| function.parameters(block));
        for value in far.into_iter().chain(parameters.copied()).chain(self.chosen.clone()) {
            let web = webs.find(value);
            if !std::mem::replace(&mut is_seen[web], true) {
                let members = self.members(webs, web);
                let length: usize =
                    members.iter().flat_map(|each| &each.segments).map(Segment::len).sum();
                global.push((length, members));
            }
        }
        // A short range in a register that it is copied to is seldom in the way of a long one.
        for index in 0..self.copies.len() {
            let web = webs.find(self.copies[index].value);
            if !std::mem::replace(&mut is_seen[web], true) {
                let members = self.members(webs, web);
                let fits_all = |coalescer: &mut Self, reg| {
                    members.iter().all(|each| coalescer.fits(each, reg))
                };
                let wanted = self.wanted_registers(&members);
                if let Some(reg) = wanted.into_iter().find(|&reg| fits_all(self, reg)) {
                    self.claim_all(&members, reg);
                }
            }
        }
        // The longest are the hardest to fit.
        global.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        for (_, mut members) in global {
            members.sort_by(|a, b| {
                self.facts[b.value].affinity.total_cmp(&self.facts[a.value].affinity)
            });
            self.place(&members);
        }
        for &block in &function.crowded {
            for value in function.code.body(block).iter().flat_map(|inst| function.results(inst)) {
                let web = webs.find(value);
                if self.facts[value].reg.is_none() && self.facts[web].reg.is_none() {
                    let members = self.members(webs, web);
                    self.place_tightly(&members);
                }
            }
        }
    }

    /// The registers that members have, or are copied to and from, most rewarding first.
    fn wanted_registers(&self, members: &[Member]) -> SmallVec<[Reg; 4]> {
        let mut wishes = SmallVec::<[(Reg, f32); 4]>::new();
        for Member { value, .. } in members {
            let facts = &self.facts[*value];
            let own = facts.reg.map(|reg| (reg, facts.affinity));
            let copies = self.copies_of(*value).iter().map(|copy| (copy.reg, copy.cost));
            for (reg, gain) in own.into_iter().chain(copies.take_while(|_| own.is_none())) {
                match wishes.iter_mut().find(|wish| wish.0 == reg) {
                    Some(wish) => wish.1 += gain,
                    None => wishes.push((reg, gain)),
                }
            }
        }
        wishes.sort_by(|a, b| b.1.total_cmp(&a.1));
        wishes.into_iter().map(|wish| wish.0).collect()
    }

    fn registers(&self, class: RegClass) -> impl Iterator<Item = Reg> + use<> {
        let allocatable = self.allocatable & RegSet::of_class(class);
        let others = (allocatable - RegSet::GPRS).iter();
        GPRS.into_iter().filter(move |&reg| allocatable.contains(reg)).chain(others)
    }

    /// Grows a part of the web from each member that has no register yet, in the register that saves
    /// the most moves there.
    fn place(&mut self, members: &[Member]) {
        for (index, member) in (0..).zip(members) {
            self.facts[member.value].member = index;
        }
        let wanted = self.wanted_registers(members);
        for seed in members {
            if self.facts[seed.value].reg.is_some() {
                continue;
            }
            let neighbours = self.links[self.links_of(seed.value)]
                .iter()
                .filter_map(|link| self.facts[link.to].reg);
            let wished: RegSet = neighbours.chain(wanted.iter().copied()).collect();
            let others = self.registers(seed.value.class()).filter(|&reg| !wished.contains(reg));
            let mut best: Option<(Reg, f32)> = None;
            for reg in wished.iter().chain(others) {
                let Some((gain, is_whole)) = self.survey(members, seed, reg) else { continue };
                if best.is_none_or(|best| gain > best.1) {
                    best = Some((reg, gain));
                }
                if is_whole && !wished.contains(reg) {
                    break;
                }
            }
            if let Some((reg, _)) = best {
                self.grow(members, seed, reg);
            }
        }
    }

    /// What growing a part from `seed` would save, and whether every member that it meets fits.
    fn survey(&mut self, members: &[Member], seed: &Member, reg: Reg) -> Option<(f32, bool)> {
        if !self.fits(seed, reg) {
            return None;
        }
        self.surveys += 1;
        self.facts[seed.value].survey = self.surveys;
        let mut reached = SmallVec::<[VReg; 8]>::from_slice(&[seed.value]);
        let (mut gain, mut is_whole, mut next) = (0.0, true, 0);
        while let Some(&value) = reached.get(next).filter(|_| next < MAX_SURVEYED) {
            next += 1;
            gain += self
                .copies_of(value)
                .iter()
                .filter(|copy| copy.reg == reg)
                .map(|copy| copy.cost)
                .sum::<f32>();
            for index in self.links_of(value) {
                let Link { to, cost, .. } = self.links[index];
                let facts = self.facts[to];
                match facts.reg {
                    Some(own) if own == reg => gain += cost,
                    Some(_) => {}
                    // The other half is counted from there.
                    None if facts.survey == self.surveys => gain += cost / 2.0,
                    None if self.fits(&members[facts.member as usize], reg) => {
                        gain += cost / 2.0;
                        self.facts[to].survey = self.surveys;
                        reached.push(to);
                    }
                    None => is_whole = false,
                }
            }
        }
        Some((gain, is_whole))
    }

    /// Spreads the register along the dearest links first: of two members that overlap, only one gets it.
    fn grow(&mut self, members: &[Member], seed: &Member, reg: Reg) {
        self.surveys += 1;
        // Floats that are not negative order as their bits do.
        let mut frontier = BinaryHeap::from([(f32::INFINITY.to_bits(), seed.value)]);
        while let Some((gain, value)) = frontier.pop() {
            let member = &members[self.facts[value].member as usize];
            // One that would only pass the move on to its neighbours waits for those that would not.
            if std::mem::replace(&mut self.facts[value].survey, self.surveys) != self.surveys
                && !frontier.is_empty()
            {
                let mut rest = f32::from_bits(gain);
                for index in self.links_of(value) {
                    let Link { to, cost, .. } = self.links[index];
                    if !self.fits(&members[self.facts[to].member as usize], reg) {
                        rest -= cost;
                    }
                }
                frontier.push((rest.max(0.0).to_bits(), value));
            } else if self.claim(member, reg) {
                let open = self.links[self.links_of(value)]
                    .iter()
                    .filter(|link| self.facts[link.to].reg.is_none());
                frontier.extend(open.map(|link| (link.cost.to_bits(), link.to)));
            }
        }
    }

    /// Takes the register that is next needed soonest after the web, which leaves the longer gaps.
    fn place_tightly(&mut self, members: &[Member]) {
        let end =
            members.iter().filter_map(|member| member.segments.last()).map(|last| last.end).max();
        let mut best = None;
        let Some(first) = members.first() else { return };
        for reg in self.registers(first.value.class()) {
            if members.iter().all(|member| self.fits(member, reg)) {
                let gap = self.timelines.gap(reg, end.unwrap_or(0));
                best = best.into_iter().chain([(reg, gap)]).min_by_key(|&(_, gap)| gap);
            }
        }
        if let Some((reg, _)) = best {
            self.claim_all(members, reg);
        }
    }

    /// Whether the member could have the register, if its own copies there went.
    fn fits(&mut self, member: &Member, reg: Reg) -> bool {
        if let Some(own) = self.facts[member.value].reg {
            return own == reg;
        }
        if self.timelines.is_free(reg, &member.segments) {
            return true;
        }
        if self.copies_of(member.value).iter().all(|copy| copy.reg != reg) {
            return false;
        }
        self.mark_temporaries(member.value, reg, Timelines::release);
        let is_free = self.timelines.is_free(reg, &member.segments);
        self.mark_temporaries(member.value, reg, Timelines::occupy);
        is_free
    }

    fn claim_all(&mut self, members: &[Member], reg: Reg) {
        for member in members {
            self.claim(member, reg);
        }
    }

    /// Gives the member the register, unless it has one or does not fit.
    fn claim(&mut self, member: &Member, reg: Reg) -> bool {
        let value = member.value;
        if self.facts[value].reg.is_some() || !self.fits(member, reg) {
            return false;
        }
        self.timelines.occupy(reg, &member.segments);
        self.chosen.push(value);
        let copies = self.copies_of(value).iter().filter(|copy| copy.reg == reg);
        let copies: SmallVec<[FixedCopy; 2]> = copies.copied().collect();
        self.facts[value].reg = Some(reg);
        self.facts[value].is_constrained = !copies.is_empty();
        self.removed.extend(copies);
        true
    }

    fn mark_temporaries(
        &mut self,
        value: VReg,
        reg: Reg,
        mark: impl Fn(&mut Timelines, Reg, &[Segment]),
    ) {
        for index in 0..self.copies_of(value).len() {
            let copy = self.copies_of(value)[index];
            if copy.reg == reg {
                let segments = self.segments(copy.temporary);
                mark(&mut self.timelines, reg, &segments);
            }
        }
    }
}
