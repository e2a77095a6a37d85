//! Plans graphs as they are, for one tuning, and remembers what each search found.

use crate::check::evaluate;
use crate::plan::{Binding, Part};
use crate::search::{Costs, MAX_SOURCES, Menu, Problem};
use crate::{Byte, Cost, Effort, Graph, Map, Plan, StepId, Tuning, avx512, split};
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::rc::Rc;

/// The planner forgets everything when it holds this many plans.
const REMEMBERED: usize = 1 << 14;

/// The planner for one tuning.
pub(crate) struct Tuned {
    pub menu: Menu,
    avx512_menu: Option<Rc<[avx512::Choice]>>,
    pub effort: Effort,
    known: HashMap<Problem, Rc<Part>, FxBuildHasher>,
    costs: Costs,
}

impl Tuned {
    pub fn new(tuning: Tuning) -> Tuned {
        Tuned {
            menu: Menu::new(tuning),
            avx512_menu: avx512::menu(tuning),
            effort: tuning.effort,
            known: HashMap::default(),
            costs: Costs::default(),
        }
    }

    /// Defines the free bytes of a node as whatever its own best plan leaves there.
    pub fn define_free_bytes(&mut self, graph: &mut Graph, node: usize, bytes: usize) {
        let mut alone = Graph { outputs: vec![node], ..graph.flattened() };
        let mut map = *alone.map(node);
        if !map.0[..bytes].contains(&Byte::FREE) {
            return;
        }
        let (plan, results) = self.realize(&mut alone);
        let held = evaluate(graph, &plan);
        for (byte, &held) in map.0[..bytes]
            .iter_mut()
            .zip(held.of(results[0]))
            .filter(|(byte, _)| **byte == Byte::FREE)
        {
            *byte = if held == Byte::FREE { Byte::ZERO } else { held };
        }
        graph.set(node, map);
    }

    /// Plans the nodes that the outputs depend on.
    pub fn realize(&mut self, graph: &mut Graph) -> (Plan, Vec<StepId>) {
        match self.avx512_menu.clone() {
            Some(menu) => avx512::realize(self, &menu, graph),
            None => self.realize_with_avx2(graph),
        }
    }

    pub fn realize_with_avx2(&mut self, graph: &mut Graph) -> (Plan, Vec<StepId>) {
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
        let solve = |problem: &Problem| problem.solve(&self.menu, self.effort, &mut self.costs);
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
