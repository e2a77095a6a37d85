//! Chooses the values that stay in callee-saved registers across calls. All others are spilled
//! around each call that they live across.
//!
//! Keeping the best six at each call on its own would not do. Two values that cross different calls
//! may be alive together in between, and then need different registers all the same. So each web is
//! given one register for its whole range, best first, for as long as one is free.

use faro_isa::{Reg, RegClass};
use smallvec::SmallVec;

use super::values::Values;
use crate::analysis::live_ranges::{Segment, ValueRanges, early};
use crate::analysis::timeline::Timelines;
use crate::ids::{Id, InstId};
use crate::ir::inst::Opcode;
use crate::ir::ssa::{CALLEE_SAVED, Function, Inst, VReg};

/// The size of a spill or a reload, as a frequency.
const SIZE_COST: f32 = 1.0 / 64.0;
/// A value must gain this much to be the first in a register, which is then pushed and popped.
const FIRST_USE_COST: f32 = 1.0 / 32.0;

pub fn returns_twice(function: &Function, inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::Call(id) if function.info.call(id).returns_twice)
}

/// The ordinary calls that return.
struct Calls {
    /// For each instruction and one more, how many come before it.
    earlier: Vec<u32>,
    /// For each and one more, the frequencies of those before it, summed.
    frequencies: Vec<f64>,
}

impl Calls {
    fn new(function: &Function, values: &Values) -> Calls {
        let (cfg, length) = (&function.code.cfg, function.code.insts.len() + 1);
        let (mut earlier, mut frequencies) = (Vec::with_capacity(length), vec![0.0]);
        for (id, block) in cfg.blocks.ids().zip(cfg.blocks.iter()) {
            for &position in values.calls(id) {
                let (call, count) = (InstId(block.insts.start.0 + position), frequencies.len() - 1);
                let is_final = call.0 + 2 == block.insts.end.0
                    && function.code.terminator(id).opcode == Opcode::Unreachable;
                if !is_final && function.is_ordinary_call(&function.code.insts[call]) {
                    earlier.resize(call.index() + 1, count as u32);
                    frequencies.push(frequencies[count] + f64::from(block.frequency));
                }
            }
        }
        earlier.resize(length, frequencies.len() as u32 - 1);
        Calls { earlier, frequencies }
    }

    /// How many a range crosses, and how often. One that starts at a call's late point is its result.
    #[inline]
    fn crossed_by(&self, segments: &[Segment]) -> (usize, f32) {
        let (mut count, mut frequency) = (0, 0.0);
        for segment in segments {
            let [first, end] =
                [segment.start + 1, segment.end].map(|point| self.earlier[point as usize / 2]);
            if first < end {
                count += (end - first) as usize;
                frequency += self.frequencies[end as usize] - self.frequencies[first as usize];
            }
        }
        (count, frequency as f32)
    }
}

/// A value that is alive across some call.
struct Crosser {
    web: VReg,
    value: VReg,
    /// The stores and reloads that a register would save.
    gain: f32,
    calls: usize,
}

pub fn choose(function: &Function, values: &mut Values) {
    if !function.info.frame_kind.has_calls || !function.info.optimizes() {
        return;
    }
    let (cfg, calls) = (&function.code.cfg, Calls::new(function, values));
    if calls.earlier.last() == Some(&0) {
        return;
    }
    let ranges = ValueRanges::new(function);
    let mut crossers = Vec::new();
    for index in 0..values.defined.len() {
        let value = values.defined[index];
        values[value].preserved_in = None;
        if value.class() != RegClass::Gpr {
            continue;
        }
        let (count, frequency) = calls.crossed_by(ranges.segments(value));
        if count > 0 {
            let facts = values[value];
            let stores = frequency.min(cfg.frequency(facts.block));
            let size = 1 + count.min(facts.use_count as usize);
            let gain = stores + frequency.min(facts.use_frequency) + SIZE_COST * size as f32;
            let web = values.webs.find(value);
            crossers.push(Crosser { web, value, gain, calls: count });
        }
    }
    crossers.sort_by(|a, b| a.web.cmp(&b.web).then(b.gain.total_cmp(&a.gain)));
    let mut webs: Vec<(f32, &[Crosser])> =
        crossers.chunk_by(|a, b| a.web == b.web).map(|web| (priority(web), web)).collect();
    webs.sort_by(|a, b| b.0.total_cmp(&a.0));

    let reserved = function.info.frame_kind.reserved();
    let mut assigner = Assigner {
        registers: CALLEE_SAVED.into_iter().filter(|&reg| !reserved.contains(reg)).collect(),
        timelines: Timelines::new(early(InstId::from(function.code.insts.len()))),
        ranges: &ranges,
    };
    let mut whole = Vec::new();
    for (_, crossers) in webs {
        whole.clear();
        let members = values.webs.members(crossers[0].web);
        members.for_each(|member| whole.extend_from_slice(ranges.segments(member)));
        assigner.assign(crossers, &whole, values);
    }
}

/// A web that crosses many calls keeps many others out.
fn priority(web: &[Crosser]) -> f32 {
    let gain: f32 = web.iter().map(|crosser| crosser.gain).sum();
    let calls: usize = web.iter().map(|crosser| crosser.calls).sum();
    gain / (calls as f32).sqrt()
}

struct Assigner<'a> {
    ranges: &'a ValueRanges,
    registers: SmallVec<[Reg; 6]>,
    timelines: Timelines,
}

impl Assigner<'_> {
    fn free_register(&self, segments: &[Segment], gain: f32) -> Option<Reg> {
        self.registers.iter().copied().find(|&reg| match self.timelines.is_untouched(reg) {
            true => gain >= FIRST_USE_COST,
            false => self.timelines.is_free(reg, segments),
        })
    }

    /// `whole` has the ranges of the web's other members too. regalloc2 will put those in the same
    /// register, so one that is free for them all is best.
    fn assign(&mut self, crossers: &[Crosser], whole: &[Segment], values: &mut Values) {
        let gain = crossers.iter().map(|crosser| crosser.gain).sum();
        let for_all = self.free_register(whole, gain);
        let mut preferred = for_all;
        for crosser in crossers {
            let segments = self.ranges.segments(crosser.value);
            let reg = preferred.filter(|&reg| self.timelines.is_free(reg, segments));
            let Some(reg) = reg.or_else(|| self.free_register(segments, crosser.gain)) else {
                continue;
            };
            self.timelines.occupy(reg, segments);
            values[crosser.value].preserved_in = Some(reg);
            preferred.get_or_insert(reg);
        }
        if let Some(reg) = for_all {
            self.timelines.occupy(reg, whole);
        }
    }
}
