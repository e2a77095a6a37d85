//! Candidates in which shuffles of shuffles are merged.

use crate::Graph;
use crate::graph::{Candidate, Folds};
use crate::tuned::Tuned;

/// A merged map of more values than this is slow to search, and seldom gains.
const MOST_VALUES: usize = 4;

/// Outputs that read more values than this between them are not merged. Splitting them again
/// would take a node for each.
const MOST_READS: usize = 256;

/// Every output straight from the sources. Outputs that differ only in free bytes become one.
pub(crate) fn merge_all(written: &Graph) -> Option<Candidate> {
    let mut graph = written.flattened();
    if graph.outputs.iter().map(|&output| graph.map(output).values().len()).sum::<usize>()
        > MOST_READS
    {
        return None;
    }
    let mut folds = Folds::new();
    if graph.outputs.iter().any(|&output| graph.map(output) != written.map(output)) {
        folds.push("merged every chain");
    }
    for later in 1..graph.outputs.len() {
        let map = *graph.map(graph.outputs[later]);
        let same = graph.outputs[..later].iter().find_map(|&earlier| {
            if graph.is_half(earlier) || graph.is_half(graph.outputs[later]) {
                return None;
            }
            let both = map.union(graph.map(earlier))?;
            (map.values() == graph.map(earlier).values()).then_some((earlier, both))
        });
        if let Some((earlier, both)) = same {
            graph.set(earlier, both);
            graph.outputs[later] = earlier;
            folds.push("made one shuffle serve two");
        }
    }
    Some(Candidate { graph, folds })
}

/// Merges each node with its operands where that is cheaper. An operand that has other users has
/// to be made anyway, so skipping it saves only its latency.
pub(crate) fn merge_where_cheaper(tuned: &mut Tuned, written: &Graph) -> Option<Candidate> {
    let mut graph = written.clone();
    let mut users = vec![0; graph.node_values().end];
    let reads = graph.nodes.iter().flat_map(|map| map.values());
    reads.chain(graph.outputs.iter().copied()).for_each(|value| users[value] += 1);

    let mut is_changed = false;
    let is_mergeable = |value: &usize| written.is_node(*value) && !written.is_half(*value);
    for node in graph.node_values().filter(is_mergeable) {
        for inner in graph.map(node).values().into_iter().rev().filter(is_mergeable) {
            let (map, inner_map) = (*graph.map(node), *graph.map(inner));
            let merged = graph.see_through(&map, |value| value == inner);
            if [map, inner_map, merged].iter().any(|map| map.values().len() > MOST_VALUES) {
                continue;
            }
            let mut saved = tuned.cost(&graph, &inner_map);
            saved.work *= u32::from(users[inner] == 1);
            let apart = saved.then(tuned.cost(&graph, &map)).total();
            if tuned.estimate(&graph, &merged).total() <= apart
                && tuned.cost(&graph, &merged).total() <= apart
            {
                map.values().into_iter().for_each(|value| users[value] -= 1);
                merged.values().into_iter().for_each(|value| users[value] += 1);
                if users[inner] == 0 {
                    inner_map.values().into_iter().for_each(|value| users[value] -= 1);
                }
                graph.set(node, merged);
                is_changed = true;
            }
        }
    }
    graph.free_unread_bytes();
    is_changed.then(|| Candidate { graph, folds: Folds::from_slice(&["merged part of a chain"]) })
}
