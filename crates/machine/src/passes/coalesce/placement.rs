//! Chooses the register of each web, or of each of its parts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use faro_isa::{Reg, RegClass, RegSet};
use smallvec::SmallVec;

use super::affinities::{Affinities, Link};
use crate::analysis::choices::Choices;
use crate::analysis::live_ranges::Segment;
use crate::analysis::webs::Webs;
use crate::ids::IdVec;
use crate::ir::ssa::{Function, VReg};

/// The general registers, in the order in which they are tried. regalloc2 starts from rax, and the
/// last six have to be saved.
#[rustfmt::skip]
const GPRS: [Reg; 15] = [
    Reg::RSI, Reg::RDI, Reg::RDX, Reg::RCX, Reg::R8, Reg::R9, Reg::R10, Reg::R11, Reg::RAX,
    Reg::RBX, Reg::R14, Reg::R15, Reg::RBP, Reg::R12, Reg::R13,
];
/// How many members are looked at to choose a register. It keeps a web of many parts linear.
const MAX_SURVEYED: usize = 256;
/// A larger web is left to regalloc2, which merges a constrained one in quadratic time.
const MAX_MEMBERS: usize = 2048;
/// How often the webs that cross blocks are placed, in search of an order in which all fit.
const MAX_ROUNDS: usize = 4;
/// With more webs than this left over, no other order is likely to do.
const MAX_HOMELESS: usize = 8;

struct Placer<'a> {
    affinities: &'a Affinities,
    choices: &'a mut Choices,
    allocatable: RegSet,
    /// For each value, the number of the last search through a web that reached it.
    visits: IdVec<VReg, u32>,
    search: u32,
    reached: Vec<VReg>,
    /// Gains, as their bits: floats that are not negative order as those do.
    frontier: BinaryHeap<(u32, VReg)>,
}

/// Fills `members`. It stays empty if the web is to be left alone.
fn list(webs: &Webs, web: VReg, members: &mut Vec<VReg>) {
    members.clear();
    members.extend(webs.members(web).take(MAX_MEMBERS + 1));
    if members.len() > MAX_MEMBERS {
        members.clear();
    }
}

pub fn place(function: &Function, affinities: &Affinities, mut webs: Webs, choices: &mut Choices) {
    let (ranges, mut members) = (&choices.ranges, Vec::new());
    let mut is_seen = function.per_vreg(false);
    let mut unseen_web = |webs: &mut Webs, value| {
        let web = webs.find(value);
        (!std::mem::replace(&mut is_seen[web], true)).then_some(web)
    };
    let parameters = function.code.cfg.blocks.ids().flat_map(|block| function.parameters(block));
    let preserved = choices.untold.iter().map(|(value, _)| value);
    let mut global = Vec::new();
    ranges.far_values().iter().chain(parameters).chain(preserved).for_each(|&value| {
        let Some(web) = unseen_web(&mut webs, value) else { return };
        if webs.members(web).any(|member| choices.regs[member].is_none()) {
            let segments = webs.members(web).flat_map(|member| ranges.segments(member));
            let length = segments.map(Segment::len).sum::<usize>();
            global.push((Reverse(length), web));
        }
    });
    let mut placer = Placer {
        affinities,
        choices,
        allocatable: function.info.frame_kind.allocatable(),
        visits: function.per_vreg(0),
        search: 0,
        reached: Vec::new(),
        frontier: BinaryHeap::new(),
    };
    // A short range in a register that it is copied to is seldom in the way of a long one.
    for copy in affinities.copies.all() {
        let Some(web) = unseen_web(&mut webs, copy.value) else { continue };
        list(&webs, web, &mut members);
        let mut wanted = placer.wanted_registers(&members).into_iter();
        if let Some((reg, _)) = wanted.find(|&(reg, _)| placer.all_fit(&members, reg)) {
            placer.claim_all(&members, reg);
        }
    }
    // The longest are the hardest to fit.
    global.sort_by_key(|&(length, _)| length);
    let global = global.into_iter().map(|(_, web)| web).collect();
    placer.place_global(&webs, global, if function.crowded.is_empty() { 1 } else { MAX_ROUNDS });
    for &block in &function.crowded {
        for value in function.code.body(block).iter().flat_map(|inst| function.results(inst)) {
            let web = webs.find(value);
            if placer.choices.regs[value].is_none() && placer.choices.regs[web].is_none() {
                list(&webs, web, &mut members);
                placer.place_tightly(&members);
            }
        }
    }
}

impl Placer<'_> {
    #[inline]
    fn fits(&mut self, value: VReg, reg: Reg) -> bool {
        self.choices.fits(value, self.affinities.copies(value), reg)
    }

    fn all_fit(&mut self, members: &[VReg], reg: Reg) -> bool {
        members.iter().all(|&member| self.fits(member, reg))
    }

    /// Members that overlap cannot all have it, though each fits by itself.
    fn claim_all(&mut self, members: &[VReg], reg: Reg) {
        for (index, &member) in members.iter().enumerate() {
            if index == 0 || self.fits(member, reg) {
                self.choices.claim(member, self.affinities.copies(member), reg);
            }
        }
    }

    /// Whether the value is new to this search.
    #[inline]
    fn visit(&mut self, value: VReg) -> bool {
        std::mem::replace(&mut self.visits[value], self.search) != self.search
    }

    /// The registers that members have, or are copied to and from, most rewarding first.
    fn wanted_registers(&self, members: &[VReg]) -> SmallVec<[(Reg, f32); 4]> {
        let mut wishes = SmallVec::<[(Reg, f32); 4]>::new();
        let mut add = |reg, gain| match wishes.iter_mut().find(|wish| wish.0 == reg) {
            Some(wish) => wish.1 += gain,
            None => wishes.push((reg, gain)),
        };
        for &member in members {
            match self.choices.regs[member] {
                Some(own) => add(own, self.affinities.total(member)),
                None => {
                    self.affinities.copies(member).iter().for_each(|copy| add(copy.reg, copy.cost))
                }
            }
        }
        wishes.sort_by(|a, b| b.1.total_cmp(&a.1));
        wishes
    }

    fn registers(&self, class: RegClass) -> impl Iterator<Item = Reg> + use<> {
        let allocatable = self.allocatable & RegSet::of_class(class);
        let general = if class == RegClass::Gpr { &GPRS[..] } else { &[] };
        let general = general.iter().copied().filter(move |&reg| allocatable.contains(reg));
        general.chain((allocatable - RegSet::GPRS).iter())
    }

    /// Places the webs in order. If some find no register, it starts again with those first: for even
    /// one, regalloc2 would have to take the whole function, which costs several rounds.
    fn place_global(&mut self, webs: &Webs, mut order: Vec<VReg>, rounds: usize) {
        let start = (rounds > 1 && self.choices.are_consistent).then(|| self.choices.checkpoint());
        let mut members = Vec::new();
        for rounds_left in (0..rounds).rev() {
            let mut homeless = 0;
            for index in 0..order.len() {
                list(webs, order[index], &mut members);
                let total = |&member: &VReg| Reverse(self.affinities.total(member).to_bits());
                members.sort_by_cached_key(total);
                self.place_in_parts(&members);
                if members.iter().any(|&member| self.choices.regs[member].is_none()) {
                    homeless += 1;
                    if homeless <= MAX_HOMELESS {
                        order[homeless - 1..=index].rotate_right(1);
                    }
                }
            }
            match &start {
                Some(start) if rounds_left > 0 && (1..=MAX_HOMELESS).contains(&homeless) => {
                    self.choices.roll_back(start)
                }
                _ => return,
            }
        }
    }

    /// Grows a part of the web from each member that has no register yet, in the register that saves
    /// the most moves there.
    fn place_in_parts(&mut self, members: &[VReg]) {
        let wanted: RegSet = self.wanted_registers(members).iter().map(|wish| wish.0).collect();
        for &seed in members {
            if self.choices.regs[seed].is_some() {
                continue;
            }
            let links = self.affinities.links(seed).iter();
            let wished = links.fold(wanted, |wished, link| wished | self.choices.regs[link.to]);
            let others = self.registers(seed.class()).filter(|&reg| !wished.contains(reg));
            let mut best: Option<(Reg, f32)> = None;
            for reg in wished.iter().chain(others) {
                if !self.fits(seed, reg) {
                    continue;
                }
                let (gain, is_whole) = self.survey(seed, reg);
                if best.is_none_or(|best| gain > best.1) {
                    best = Some((reg, gain));
                }
                // No register that nothing wishes for can do better than one that all fit.
                if is_whole && (!wished.contains(reg) || wished == reg.into()) {
                    break;
                }
            }
            if let Some((reg, _)) = best {
                self.grow(seed, reg);
            }
        }
    }

    /// What growing a part from `seed` would save, and whether every member that it meets fits.
    fn survey(&mut self, seed: VReg, reg: Reg) -> (f32, bool) {
        self.search += 1;
        self.visit(seed);
        self.reached.clear();
        self.reached.push(seed);
        let (affinities, mut gain, mut is_whole) = (self.affinities, 0.0, true);
        for next in 0..MAX_SURVEYED {
            let Some(&value) = self.reached.get(next) else { break };
            let copies = affinities.copies(value).iter().filter(|copy| copy.reg == reg);
            gain += copies.map(|copy| copy.cost).sum::<f32>();
            for &Link { to, cost } in affinities.links(value) {
                let own = self.choices.regs[to];
                match own {
                    Some(own) if own == reg => gain += cost,
                    Some(_) => {}
                    // The other half is counted from there.
                    None if self.visits[to] == self.search => gain += cost / 2.0,
                    None if self.fits(to, reg) => {
                        gain += cost / 2.0;
                        self.visit(to);
                        self.reached.push(to);
                    }
                    None => is_whole = false,
                }
            }
        }
        (gain, is_whole)
    }

    /// Spreads the register from a seed that fits it, along the dearest links first: of two members
    /// that overlap, only one gets it.
    fn grow(&mut self, seed: VReg, reg: Reg) {
        self.search += 1;
        self.spread_to(seed, reg);
        while let Some((gain, value)) = self.frontier.pop() {
            if self.choices.regs[value].is_some() || !self.fits(value, reg) {
                continue;
            }
            // One that would only pass the move on to its neighbours waits for those that would not.
            if self.visit(value) && !self.frontier.is_empty() {
                let links = self.affinities.links(value).iter();
                let lost: f32 =
                    links.filter(|link| !self.fits(link.to, reg)).map(|link| link.cost).sum();
                if lost > 0.0 {
                    self.frontier.push(((f32::from_bits(gain) - lost).max(0.0).to_bits(), value));
                    continue;
                }
            }
            self.spread_to(value, reg);
        }
    }

    fn spread_to(&mut self, value: VReg, reg: Reg) {
        self.choices.claim(value, self.affinities.copies(value), reg);
        for link in self.affinities.links(value) {
            if self.choices.regs[link.to].is_none() {
                self.frontier.push((link.cost.to_bits(), link.to));
            }
        }
    }

    /// Takes the register that is next needed soonest after the web, which leaves the longer gaps.
    fn place_tightly(&mut self, members: &[VReg]) {
        let Some(first) = members.first() else { return };
        let ranges = &self.choices.ranges;
        let ends = members.iter().filter_map(|&member| Some(ranges.segments(member).last()?.end));
        let (end, mut best) = (ends.max().unwrap_or(0), None::<(Reg, u32)>);
        for reg in self.registers(first.class()) {
            if self.all_fit(members, reg) {
                let gap = self.choices.timelines.gap(reg, end);
                if best.is_none_or(|best| gap < best.1) {
                    best = Some((reg, gap));
                }
            }
        }
        if let Some((reg, _)) = best {
            self.claim_all(members, reg);
        }
    }
}
