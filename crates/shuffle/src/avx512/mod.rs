//! Finds instructions for a function that has AVX-512, on registers of any width.
//!
//! Like `search`, it works backward from the result, with the forms of `lanes-avx512.txt`. Whatever
//! fits a ymm register is also given to `search`, and the cheaper plan is taken.

mod moves;
mod want;

use crate::plan::{Binding, Part};
use crate::search::cost_of;
use crate::tuned::Tuned;
use crate::{Byte, Control, Cost, Graph, Map, Plan, Source, Step, StepId, Tuning};
use faro_isa::{AVX512_LANE_FORMS, Feature, LaneForm, Lanes, Width};
use hashbrown::HashMap;
use moves::{Move, Steering, is_at_hand};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::rc::Rc;
use want::{Want, Wanted};

/// Enough to break a tie toward an instruction that a select can fold into, and less than a domain counts.
const OTHER_LANES: u32 = 1;
/// No instruction costs less.
const CHEAPEST_STEP: u32 = 125;
/// Far more than any plan needs, where each step halves the values or the width.
const MAX_DEPTH: usize = 48;

pub(crate) struct Choice {
    form: &'static LaneForm,
    cost: Cost,
}

pub(crate) fn menu(tuning: Tuning) -> Option<Rc<[Choice]>> {
    let avx512 = tuning.avx512?;
    let choice = |form: &'static LaneForm| {
        let is_other = masked_lane_bytes(form) != Some(avx512.lane_bytes);
        let cost = cost_of(form, tuning).then(Cost::work(OTHER_LANES * u32::from(is_other)));
        Choice { form, cost }
    };
    let is_there =
        |form: &&LaneForm| avx512.has_vbmi || form.op.feature() != Some(Feature::AVX512VBMI);
    Some(AVX512_LANE_FORMS.iter().filter(is_there).map(choice).collect())
}

fn masked_lane_bytes(form: &LaneForm) -> Option<u8> {
    match form.lanes {
        Lanes::BlendMasked(size) => Some(size),
        _ => form.op.masked_lane_bytes().map(|bytes| bytes as u8),
    }
}

/// Plans the nodes that the outputs depend on.
pub(crate) fn realize(tuned: &mut Tuned, menu: &[Choice], graph: &Graph) -> (Plan, Vec<StepId>) {
    let mut search = Search { tuned, menu, graph, solved: HashMap::default(), open: Vec::new() };
    let (mut plan, mut made) = (Plan::default(), vec![None; graph.node_values().end]);
    let wholes = graph.outputs.iter().map(|&output| output - usize::from(graph.is_upper(output)));
    let results = wholes.map(|node| search.make(node, &mut plan, &mut made)).collect();
    (plan, results)
}

/// The sources of its parts are values of the graph.
struct Search<'a> {
    tuned: &'a mut Tuned,
    menu: &'a [Choice],
    graph: &'a Graph,
    solved: HashMap<Want, Rc<Part>, FxBuildHasher>,
    /// The wants that are being solved, each for an operand of the one before.
    open: Vec<Want>,
}

impl Search<'_> {
    /// The depth of this recursion is bounded by [`Graph::LIMIT`].
    fn make(&mut self, node: usize, plan: &mut Plan, made: &mut [Option<StepId>]) -> StepId {
        if let Some(step) = made[node] {
            return step;
        }
        let (graph, want) = (self.graph, Want::of(self.graph, node));
        for value in
            want.values().into_iter().map(usize::from).filter(|&value| graph.is_node(value))
        {
            self.make(value, plan, made);
        }
        let bind =
            |value: u16| made[usize::from(value)].map_or(Binding::Source(value), Binding::Step);
        let part = self.solve(&want);
        let part = part.expect("a zmm register is looked up in its blocks, or joined from halves");
        let step = plan.append(&part, bind);
        *made[node].insert(step)
    }

    /// `None` if every way leads back to a want that is open. Two moves can undo each other.
    fn solve(&mut self, want: &Want) -> Option<Rc<Part>> {
        if let Some(known) = self.solved.get(want) {
            return Some(known.clone());
        }
        if self.open.len() == MAX_DEPTH || self.open.contains(want) {
            return None;
        }
        self.open.push(*want);
        let part = self.ready_made(want).or_else(|| self.search(want)).map(Rc::new);
        self.open.pop();
        self.solved.extend(part.clone().map(|part| (*want, part)));
        part
    }

    /// A want that has no instruction to choose.
    fn ready_made(&self, want: &Want) -> Option<Part> {
        let (step, cost) = match want.reads().next() {
            None if want.zeros() == 0 => (Step::Undefined, Cost::NONE),
            None => (Step::Zero, self.tuned.menu.zero),
            Some(read) if self.is_register(read.value) && is_at_hand(self.graph, want) => {
                (Step::Source(read.value), Cost::NONE)
            }
            Some(_) => return None,
        };
        Some(Part::of(step, cost))
    }

    fn is_register(&self, value: u16) -> bool {
        matches!(self.graph.source(value.into()), Source::Register { .. })
    }

    fn search(&mut self, want: &Want) -> Option<Part> {
        let total =
            |best: &Option<Part>| best.as_ref().map_or(u32::MAX, |best| best.plan.cost().total());
        // A want that AVX2 could have had keeps AVX2's plan where the two tie.
        let is_plain = !want.is_zmm() && want.reads().all(|read| read.index < 32);
        let mut best = if is_plain { self.with_avx2(want, u32::MAX) } else { None };
        let mut moves: Vec<_> = moves::list(self.graph, self.menu, want)
            .into_iter()
            .map(|next| (self.floor(&next), next))
            .collect();
        moves.sort_by_key(|&(floor, _)| floor);
        for (floor, next) in &moves {
            if *floor >= total(&best) {
                break;
            }
            if let Some(part) = self.follow(next)
                && part.plan.cost().total() < total(&best)
            {
                best = Some(part);
            }
        }
        if !is_plain && !want.is_zmm() {
            best = self.with_avx2(want, total(&best)).or(best);
        }
        best
    }

    /// A move costs no less than this.
    fn floor(&self, next: &Move) -> u32 {
        let unmade = next.operands.iter().filter(|operand| !is_at_hand(self.graph, operand));
        let steps: usize = unmade.map(|operand| operand.values().len().max(2) - 1).sum();
        let own = match next.choice.form.lanes {
            Lanes::BlendMasked(_) if steps > 0 => Cost::NONE,
            _ => next.choice.cost,
        };
        own.then(self.steering_cost(next.choice.form)).total() + CHEAPEST_STEP * steps as u32
    }

    fn steering_cost(&self, form: &LaneForm) -> Cost {
        match form.lanes {
            Lanes::BlendMasked(_) => self.tuned.menu.mask,
            lanes if lanes.control_operand().is_some() => self.tuned.menu.control,
            _ => Cost::NONE,
        }
    }

    fn follow(&mut self, next: &Move) -> Option<Part> {
        let Choice { form, mut cost } = *next.choice;
        let (mut plan, mut operands) = (Plan::default(), [0; 3]);
        let count = form.lanes.operand_count();
        for (at, operand) in operands[..count].iter_mut().enumerate() {
            *operand = match next.given {
                Some(step) if at + 1 == count => plan.add(step, Cost::NONE),
                _ if form.lanes.control_operand() == Some(at) => {
                    self.add_control(&mut plan, form, &next.control)
                }
                // Any register will do, and the other operand's has to be waited for anyway.
                _ if next.operands[at] == Want::FREE && count == 2 && next.given.is_none() => {
                    plan.append(&*self.solve(&next.operands[1 - at])?, Binding::Source)
                }
                _ => plan.append(&*self.solve(&next.operands[at])?, Binding::Source),
            };
        }
        if let Lanes::BlendMasked(size) = form.lanes
            && let Step::Apply { form: inner, .. } = plan.step(operands[1])
            && (inner.width, inner.op.masked_lane_bytes()) == (form.width, Some(size.into()))
            && (inner.lanes.operand_count() < 3 || *plan.step(operands[0]) == Step::Zero)
        {
            // The blend will become the mask of that instruction, which then waits for the other side.
            let waits = matches!(plan.step(operands[0]), Step::Apply { .. });
            let waiting = self.menu.iter().find(|choice| choice.form == *inner && waits);
            cost = Cost {
                work: OTHER_LANES,
                latency: waiting.map_or(0, |choice| choice.cost.latency),
            };
        }
        let result = plan.add(Step::Apply { form, immediate: next.immediate, operands }, cost);
        Some(Part { plan, result })
    }

    fn add_control(&self, plan: &mut Plan, form: &LaneForm, steering: &Steering) -> StepId {
        let half = |start: usize| {
            let mut control = Control::new(form.width);
            for at in (0..32).filter(|at| steering.needed >> (start + at) & 1 != 0) {
                control.set(at, steering.bytes[start + at]);
            }
            Step::Control(control)
        };
        let step = match (form.lanes, form.width) {
            (Lanes::BlendMasked(_), _) => {
                Step::Mask(u64::from_le_bytes(steering.bytes.as_chunks().0[0]))
            }
            (_, Width::B512) => {
                Step::Controls([0, 32].map(|start| plan.add(half(start), Cost::NONE)))
            }
            _ => half(0),
        };
        plan.add(step, self.steering_cost(form))
    }

    /// The plan of `search` for a want with no data beyond a ymm register, if it costs less than
    /// `bound`. What it reads of an upper half is first taken out into a register of its own.
    fn with_avx2(&mut self, want: &Want, bound: u32) -> Option<Part> {
        let (mut plan, mut narrow) = (Plan::default(), Graph::default());
        let mut bindings = SmallVec::<[Binding; 8]>::new();
        let mut map =
            Map::from_fn(|at| if want.0[at] == Wanted::Zero { Byte::ZERO } else { Byte::FREE });
        for (value, half) in want.values().into_iter().flat_map(|value| [(value, 0), (value, 1)]) {
            let reads =
                || want.reads().filter(|read| read.value == value && read.index / 32 == half);
            let Some(first) = reads().next() else { continue };
            let own = value + u16::from(half);
            let (mut source, mut binding) = (self.graph.source(own.into()), Binding::Source(own));
            let mut bytes = 32;
            if half == 1 && self.is_register(value) {
                if reads().all(|read| read.index / 16 == first.index / 16) {
                    bytes = 16;
                }
                let operands = [plan.add(Step::Source(value), Cost::NONE), 0, 0];
                let Choice { form, cost } = *self.cheapest(Lanes::Extract(64), bytes);
                let extraction = Step::Apply { form, immediate: first.index / bytes, operands };
                source = Source::Register { bytes, zeros: 0 };
                binding = Binding::Step(plan.add(extraction, cost));
            }
            for read in reads() {
                map.0[usize::from(read.at)] = Byte::of(bindings.len(), (read.index % bytes).into());
            }
            narrow.sources.push(source);
            bindings.push(binding);
        }
        if bound != u32::MAX
            && plan.cost().then(self.tuned.estimate(&narrow, &map)).total() >= bound
        {
            return None;
        }
        narrow.outputs = vec![narrow.push(map)];
        let (inner, results) = self.tuned.realize_with_avx2(&mut narrow);
        let part = Part { plan: inner, result: results[0] };
        let mut result = plan.append(&part, |source| bindings[usize::from(source)]);
        // Any instruction on ymm registers clears the upper half, but a source may have one.
        if want.zeros() >> 32 != 0 && matches!(plan.step(result), Step::Source(_)) {
            let Choice { form, cost } = *self.cheapest(Lanes::Lowest(32), 32);
            result = plan.add(Step::Apply { form, immediate: 0, operands: [result, 0, 0] }, cost);
        }
        (plan.cost().total() < bound).then_some(Part { plan, result })
    }

    fn cheapest(&self, lanes: Lanes, bytes: u8) -> &Choice {
        let fits = |choice: &&Choice| {
            (choice.form.lanes, choice.form.width.bytes()) == (lanes, bytes.into())
        };
        let cheapest = self.menu.iter().filter(fits).min_by_key(|choice| choice.cost.total());
        cheapest.expect("lanes-avx512.txt has the forms that part and clear a zmm register")
    }
}
