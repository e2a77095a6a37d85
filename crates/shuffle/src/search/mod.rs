//! Finds instructions for one map, backward from its result.
//!
//! A *move* is one instruction taken as the last, with what its operands must then hold. The search
//! lists the moves for a want, orders them by an estimate of what their operands will cost, and
//! solves the operands of the best few in the same way. Free bytes pass down to the operands, which
//! is what lets a later instruction serve two purposes.

mod estimate;
mod menu;
mod merges;
mod moves;
mod pattern;
mod permutes;
mod want;

pub(crate) use menu::{Menu, cost_of};
pub(crate) use pattern::Pattern;
pub(crate) use want::MAX_SOURCES;

use crate::plan::{Binding, Part};
use crate::{Cost, Effort, Graph, Map, Plan, Source, Step};
use hashbrown::HashMap;
use moves::{CHEAPEST_STEP, Input, Move};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::rc::Rc;
use want::{FREE, Profile, SOURCE, WantedBytes, ZERO};

/// How many moves are followed at each depth. Deeper than this, only one is.
const BEAM: [usize; 3] = [6, 3, 2];
/// From this depth on, a move must lower the rank of its want, so the search ends.
const FREE_DEPTH: usize = 5;
/// After this many wants, the search follows one move for each.
const STEPS: usize = 40;

/// A map with its sources numbered from 0: all that a search depends on beside its menu.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    want: WantedBytes,
    sources: [Source; MAX_SOURCES],
}

impl Problem {
    /// `values` are those that the map reads, at most [`MAX_SOURCES`].
    pub fn new(graph: &Graph, map: &Map, values: &[usize]) -> Problem {
        let mut sources = [Source::REGISTER; MAX_SOURCES];
        for (source, &value) in sources.iter_mut().zip(values) {
            // No search asks for a register's size, so more problems are equal without it.
            *source = match graph.source(value) {
                Source::Register { zeros, .. } => Source::Register { bytes: 32, zeros },
                other => other,
            };
        }
        Problem { want: WantedBytes(map.encoded(values, ZERO, FREE)), sources }
    }

    /// Roughly what [`Problem::solve`] would cost, at a small part of its effort.
    pub fn estimate(&self, menu: &Menu) -> Cost {
        estimate::estimate(&self.setting(menu), &self.want)
    }

    /// `costs` is only room to work in.
    pub fn solve(&self, menu: &Menu, effort: Effort, costs: &mut Costs) -> Rc<Part> {
        costs.0.clear();
        let mut search = Search {
            setting: &self.setting(menu),
            solved: HashMap::default(),
            costs,
            steps_left: if effort == Effort::Quick { 0 } else { STEPS },
        };
        search.solve(&self.want, 0)
    }

    fn setting<'a>(&'a self, menu: &'a Menu) -> Setting<'a> {
        Setting { menu, sources: &self.sources }
    }
}

#[derive(Default)]
pub(crate) struct Costs(HashMap<WantedBytes, Cost, FxBuildHasher>);

/// What holds for every want of one search.
struct Setting<'a> {
    menu: &'a Menu,
    sources: &'a [Source; MAX_SOURCES],
}

impl Setting<'_> {
    /// The source of a byte of data.
    fn source_of(&self, byte: u8) -> Source {
        self.sources[usize::from(byte / 32)]
    }

    /// The step that gives a want with no instruction to choose, and its cost.
    fn ready_made(&self, want: &WantedBytes) -> Option<(Step, Cost)> {
        let (data, zero) = (want.data(), want.places_of(ZERO));
        let first = match want::places(data).next() {
            Some(at) => want.0[at],
            None if zero == 0 => return Some((Step::Undefined, Cost::NONE)),
            None => return Some((Step::Zero, self.menu.zero)),
        };
        let Source::Register { zeros, .. } = self.source_of(first) else { return None };
        let is_held = zero & !zeros == 0
            && data & want.differs(&WantedBytes::run(first & SOURCE, 32), !0) == 0;
        is_held.then_some((Step::Source((first / 32).into()), Cost::NONE))
    }
}

struct Search<'a> {
    setting: &'a Setting<'a>,
    solved: HashMap<WantedBytes, Rc<Part>, FxBuildHasher>,
    /// The cost of each want that is solved, and otherwise its estimate.
    costs: &'a mut Costs,
    steps_left: usize,
}

impl Search<'_> {
    fn solve(&mut self, want: &WantedBytes, depth: usize) -> Rc<Part> {
        if let Some((step, cost)) = self.setting.ready_made(want) {
            return Rc::new(Part::of(step, cost));
        }
        if let Some(known) = self.solved.get(want) {
            return known.clone();
        }
        self.steps_left = self.steps_left.saturating_sub(1);
        let profile = Profile::of(want);
        let mut moves = moves::list(self.setting, &profile);
        if depth >= FREE_DEPTH {
            let rank = profile.rank();
            let is_simpler = |operand: &WantedBytes| Profile::of(operand).rank() < rank;
            moves.retain(|next| next.is_complete || next.wants().all(is_simpler));
        }
        let beam = BEAM.get(depth).copied().filter(|_| self.steps_left > 0).unwrap_or(1);
        let mut best: Option<Part> = None;
        for (estimate, next) in self.most_promising(&moves, beam) {
            let bound = best.as_ref().map_or(u32::MAX, |best| best.plan.cost().total());
            if best.is_some() && (self.steps_left == 0 || estimate >= bound) {
                break;
            }
            best = self.follow(next, depth, bound).or(best);
        }
        let best =
            Rc::new(best.unwrap_or_else(|| unreachable!("no move lowers the rank of {want:?}")));
        self.solved.insert(*want, best.clone());
        self.costs.0.insert(*want, best.plan.cost());
        best
    }

    /// At most `count` moves with their estimates: the lowest first, and otherwise in the table's order.
    fn most_promising<'m>(
        &mut self,
        moves: &'m [Move<'m>],
        count: usize,
    ) -> SmallVec<[(u32, &'m Move<'m>); 8]> {
        let mut ranked = SmallVec::<[(u32, &Move); 8]>::new();
        let mut bound = u32::MAX;
        for next in moves {
            if let Some(estimate) = self.estimate(next, bound) {
                ranked.insert(
                    ranked.partition_point(|&(other, _)| other <= estimate),
                    (estimate, next),
                );
                ranked.truncate(count);
                bound = ranked.get(count - 1).map_or(bound, |&(worst, _)| worst);
            }
        }
        ranked
    }

    /// What a move and its operands will cost, unless that is `bound` or more.
    fn estimate(&mut self, next: &Move, bound: u32) -> Option<u32> {
        let mut operands = SmallVec::<[(&WantedBytes, Cost); 2]>::new();
        let (menu, mut cost) = (self.setting.menu, Cost::NONE);
        let least = if next.is_complete { 0 } else { CHEAPEST_STEP };
        for want in next.wants() {
            if next.cost.total() + cost.total().max(least) >= bound {
                return None;
            }
            let guess = || estimate::estimate(self.setting, want);
            let own = *self.costs.0.entry(*want).or_insert_with(guess);
            cost = cost.beside(own);
            operands.push((want, own));
        }
        if let [(first, a), (second, b)] = operands[..]
            && a.work.min(b.work) >= menu.narrow.look_up.work
            && first.moves_like(second)
        {
            cost.work -= menu.control.work;
        }
        Some(cost.then(next.cost).total()).filter(|&total| total < bound)
    }

    /// Solves the operands of a move, unless that costs `bound` or more.
    fn follow(&mut self, next: &Move, depth: usize, bound: u32) -> Option<Part> {
        let mut plan = Plan::with_room();
        let mut operands = [0; 3];
        let rest = bound.saturating_sub(next.instruction.cost.total());
        for (at, input) in next.inputs.iter().enumerate() {
            operands[at] = match *input {
                Input::Wanted(ref want) => match self.setting.ready_made(want) {
                    Some((step, cost)) => plan.add(step, cost),
                    None => plan.append(&self.solve(want, depth + 1), Binding::Source),
                },
                Input::Repeat => operands[0],
                Input::Control(control) => {
                    plan.add(Step::Control(control), self.setting.menu.control)
                }
                Input::Given(step) => plan.add(step, Cost::NONE),
            };
            if plan.cost().total() >= rest {
                return None;
            }
        }
        let step = Step::Apply { form: next.instruction.form, immediate: next.immediate, operands };
        let result = plan.add(step, next.instruction.cost);
        (plan.cost().total() < bound).then_some(Part { plan, result })
    }
}
