//! Weighs rival graphs against each other, and remembers what each search found.

use crate::check::{Mismatch, check, evaluate};
use crate::plan::{Binding, Part};
use crate::search::{MAX_SOURCES, Menu, Problem};
use crate::{Byte, Cost, Graph, Map, Plan, StepId, chains, network, split};
use faro_isa::Cpu;
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::rc::Rc;

/// The planner forgets everything when it holds this many plans.
const REMEMBERED: usize = 1 << 14;

/// Everything beside the shuffles that a plan depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Tuning {
    pub cpu: Cpu,
    /// Whether float instructions win ties.
    pub is_float: bool,
    pub place: Place,
    /// Whether to take the shuffles as written, and the first plan for each.
    pub is_quick: bool,
}

/// Where the shuffles run. In either kind of loop, constants are made once for many runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Place {
    #[default]
    Straight,
    /// In a loop whose iterations overlap, which hides most of the latency.
    Overlapped,
    /// In a loop, perhaps waiting for its last iteration.
    Recurrent,
}

/// One for each thread, kept from function to function.
#[derive(Default)]
pub struct Planner {
    tuned: HashMap<Tuning, Tuned, FxBuildHasher>,
}

/// A checked plan for a request.
#[derive(Debug)]
pub struct Solution {
    pub plan: Plan,
    /// The step that gives each output. It depends on no source that the output, as written, does
    /// not depend on.
    pub results: Vec<StepId>,
    /// The bytes of each step. Nothing depends on those that are free.
    pub held: Vec<Map>,
    /// How the request was rearranged.
    pub folds: Folds,
}

/// Descriptions for a reader.
pub(crate) type Folds = SmallVec<[&'static str; 4]>;

/// A graph with the same outputs as the request.
#[derive(Clone)]
pub(crate) struct Rival {
    pub graph: Graph,
    pub folds: Folds,
}

impl Planner {
    /// # Errors
    /// If the plan fails its check, which is a bug.
    pub fn plan(&mut self, request: &Graph, tuning: Tuning) -> Result<Solution, Box<Mismatch>> {
        assert!(request.sources.len() <= Graph::LIMIT && request.nodes.len() <= Graph::LIMIT);
        let tuned = self.tuned.entry(tuning).or_insert_with(|| Tuned::new(tuning));
        let mut written = request.clone();
        request.frozen.iter().for_each(|&(node, bytes)| tuned.pin(&mut written, node, bytes));
        let wanted = written.flattened();
        written.free_unread_bytes();
        let (plan, results, folds) = tuned.best(written);
        let held = evaluate(&request.sources, &plan);
        check(&wanted, &held, &results)?;
        Ok(Solution { plan, results, held, folds })
    }
}

/// The planner for one tuning.
pub(crate) struct Tuned {
    menu: Menu,
    is_quick: bool,
    known: HashMap<Problem, Rc<Part>, FxBuildHasher>,
}

impl Tuned {
    fn new(tuning: Tuning) -> Tuned {
        Tuned { menu: Menu::new(tuning), is_quick: tuning.is_quick, known: HashMap::default() }
    }

    /// Defines the free bytes of a node as whatever its own best plan leaves there.
    fn pin(&mut self, graph: &mut Graph, node: usize, bytes: usize) {
        let mut alone = Graph { outputs: vec![node], ..graph.flattened() };
        let mut map = *alone.map(node);
        if !map.0[..bytes].contains(&Byte::FREE) {
            return;
        }
        let (plan, results) = self.realize(&mut alone);
        let held = evaluate(&graph.sources, &plan)[usize::from(results[0])];
        for (byte, held) in
            map.0[..bytes].iter_mut().zip(held.0).filter(|(byte, _)| **byte == Byte::FREE)
        {
            *byte = if held == Byte::FREE { Byte::ZERO } else { held };
        }
        graph.set(node, map);
    }

    /// The request as written is always a rival, so no rearrangement makes it dearer.
    fn best(&mut self, written: Graph) -> (Plan, Vec<StepId>, Folds) {
        let mut rivals = Vec::new();
        if !self.is_quick && written.nodes.len() > 1 {
            let whole = chains::merge_all(&written);
            let is_new = |part: &Rival| {
                whole.as_ref().is_none_or(|whole| !part.graph.has_outputs_of(&whole.graph))
            };
            let part = chains::merge_where_cheaper(self, &written).filter(is_new);
            rivals.extend(
                whole.into_iter().chain(part).map(|rival| network::share_stages(self, rival)),
            );
        }
        rivals.push(Rival { graph: written, folds: Folds::new() });
        let realized = rivals.into_iter().rev().map(|Rival { mut graph, folds }| {
            let (plan, results) = self.realize(&mut graph);
            (plan, results, folds)
        });
        realized.min_by_key(|(plan, ..)| plan.cost().total()).expect("there is a rival")
    }

    /// Plans the nodes that the outputs depend on.
    pub fn realize(&mut self, graph: &mut Graph) -> (Plan, Vec<StepId>) {
        let (mut plan, mut made) = (Plan::default(), Vec::new());
        let outputs = graph.outputs.clone();
        let results =
            outputs.iter().map(|&output| self.make(graph, output, &mut plan, &mut made)).collect();
        (plan, results)
    }

    /// The depth of this recursion is bounded by [`Graph::LIMIT`].
    fn make(
        &mut self,
        graph: &mut Graph,
        node: usize,
        plan: &mut Plan,
        made: &mut Vec<Option<StepId>>,
    ) -> StepId {
        if let Some(&Some(step)) = made.get(node) {
            return step;
        }
        split::narrow_down(graph, node);
        let values = graph.map(node).values();
        let mut bindings = SmallVec::<[Binding; MAX_SOURCES]>::new();
        for &value in &values {
            bindings.push(if graph.is_node(value) {
                Binding::Step(self.make(graph, value, plan, made))
            } else {
                Binding::Source(value as u16)
            });
        }
        let part = self.solve(Problem::new(graph, graph.map(node), &values));
        let step = plan.append(&part, |source| bindings[usize::from(source)]);
        made.resize(made.len().max(node + 1), None);
        made[node] = Some(step);
        step
    }

    fn solve(&mut self, problem: Problem) -> Rc<Part> {
        if self.known.len() >= REMEMBERED {
            self.known.clear();
        }
        let solve = |problem: &Problem| problem.solve(&self.menu, self.is_quick);
        self.known.entry(problem).or_insert_with_key(solve).clone()
    }

    /// What a map of at most [`MAX_SOURCES`] values costs on its own.
    pub fn cost(&mut self, graph: &Graph, map: &Map) -> Cost {
        self.solve(Problem::new(graph, map, &map.values())).plan.cost()
    }

    /// A quick guess at the cost of any map.
    pub fn estimate(&self, graph: &Graph, map: &Map) -> Cost {
        let values = map.values();
        if values.len() <= MAX_SOURCES {
            return Problem::new(graph, map, &values).estimate(&self.menu);
        }
        let each = self.menu.wide.look_up.then(self.menu.wide.or);
        (0..map.ways()).fold(self.menu.permute_halves, |cost, _| cost.beside(each))
    }
}
