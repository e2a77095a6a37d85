//! Weighs candidate graphs against each other, and checks the plan of the cheapest.

use crate::check::{Held, Mismatch, check, evaluate};
use crate::graph::{Candidate, Folds};
use crate::tuned::Tuned;
use crate::{Effort, Graph, Plan, StepId, Tuning, chains, network};
use hashbrown::hash_map::{EntryRef, HashMap};
use rustc_hash::FxBuildHasher;
use std::rc::Rc;

/// The planner forgets its solutions when they have this many steps between them.
const REMEMBERED_STEPS: usize = 1 << 14;

/// One for each thread, kept from function to function.
#[derive(Default)]
pub struct Planner {
    tuned: HashMap<Tuning, Tuned, FxBuildHasher>,
    /// Unrolled and inlined code asks the same again and again.
    solved: HashMap<Tuning, HashMap<Graph, Rc<Solution>, FxBuildHasher>, FxBuildHasher>,
    solved_steps: usize,
}

/// A checked plan for a request.
#[derive(Debug)]
pub struct Solution {
    pub plan: Plan,
    /// The step that gives each output, or all of its register if it is a half. It depends on no
    /// source that the output, as written, does not depend on.
    pub results: Vec<StepId>,
    /// Nothing depends on the bytes that are free.
    pub held: Held,
    /// How the request was rearranged.
    pub folds: Folds,
}

impl Planner {
    /// # Errors
    /// If the plan fails its check, which is a bug.
    pub fn plan(&mut self, request: &Graph, tuning: Tuning) -> Result<Rc<Solution>, Box<Mismatch>> {
        assert!(request.sources.len() <= Graph::LIMIT && request.nodes.len() <= Graph::LIMIT);
        if self.solved_steps >= REMEMBERED_STEPS {
            self.solved.clear();
            self.solved_steps = 0;
        }
        let solution = match self.solved.entry(tuning).or_default().entry_ref(request) {
            EntryRef::Occupied(known) => known.into_mut(),
            EntryRef::Vacant(new) => {
                let tuned = self.tuned.entry(tuning).or_insert_with(|| Tuned::new(tuning));
                let solution = solve(tuned, request)?;
                self.solved_steps += solution.plan.steps().len();
                new.insert(Rc::new(solution))
            }
        };
        Ok(Rc::clone(solution))
    }
}

fn solve(tuned: &mut Tuned, request: &Graph) -> Result<Solution, Box<Mismatch>> {
    let mut written = request.clone();
    for &(node, bytes) in &request.frozen {
        tuned.define_free_bytes(&mut written, node, bytes);
    }
    let wanted = written.flattened();
    written.free_unread_bytes();
    let (plan, results, folds) = best(tuned, written);
    let held = evaluate(request, &plan);
    check(&wanted, &held, &results)?;
    Ok(Solution { plan, results, held, folds })
}

/// The request as written is always a candidate, so no rearrangement makes it dearer.
fn best(tuned: &mut Tuned, written: Graph) -> (Plan, Vec<StepId>, Folds) {
    let mut candidates = Vec::new();
    if tuned.effort == Effort::Thorough && written.nodes.len() > 1 {
        let whole = chains::merge_all(&written);
        let is_new = |part: &Candidate| {
            whole.as_ref().is_none_or(|whole| !part.graph.has_outputs_of(&whole.graph))
        };
        let part = chains::merge_where_cheaper(tuned, &written).filter(is_new);
        candidates.extend(
            whole.into_iter().chain(part).map(|candidate| network::share_stages(tuned, candidate)),
        );
    }
    candidates.push(Candidate { graph: written, folds: Folds::new() });
    let realized = candidates.into_iter().rev().map(|Candidate { mut graph, folds }| {
        let (plan, results) = tuned.realize(&mut graph);
        (plan, results, folds)
    });
    realized.min_by_key(|(plan, ..)| plan.cost().total()).expect("there is a candidate")
}
