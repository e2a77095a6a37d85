//! Divides a map that reads too many values to be searched whole, such as a vector of scalars.

use crate::search::MAX_SOURCES;
use crate::unpack::unpack_alone;
use crate::{Byte, Graph, Map, Source};

/// A search of more values than this takes long to find what a plain split does.
const SEARCHED_WHOLE: usize = 3;

/// Leaves the node reading at most [`MAX_SOURCES`] values. The nodes that it adds read fewer than
/// the node did.
pub(crate) fn narrow_down(graph: &mut Graph, node: usize) {
    let map = *graph.map(node);
    let values = map.values();
    let Some(&last) = values.last() else { return };
    // Scalars in general registers are best inserted one by one, which a search rates no higher.
    let is_gpr = matches!(graph.source(last), Source::Gpr { .. });
    if values.len() <= SEARCHED_WHOLE - usize::from(is_gpr) {
        return;
    }
    let halves = [map.half(0), map.half(1)];
    let is_element =
        matches!(graph.source(last), Source::Gpr { .. } | Source::Memory { bytes: ..=8 });
    if halves.iter().all(|half| half.values().len() < values.len()) {
        let parts = halves.map(|half| graph.push(half));
        graph.set(node, map.taken_from(|at| Byte::of(parts[at / 16], at % 16)));
    } else if is_element {
        set_apart(graph, node, |value| value != Some(last));
    } else if values.len() > MAX_SOURCES && !unpack_alone(graph, node) {
        let middle = values[values.len() / 2];
        set_apart(graph, node, |value| value.is_none_or(|value| value < middle));
        let first = graph.node_values().end - 1;
        set_apart(graph, node, |value| value.is_some_and(|value| value != first));
    }
}

/// Gives the bytes of some values, or zeros for `None`, to a new node that has them in place.
fn set_apart(graph: &mut Graph, node: usize, is_taken: impl Fn(Option<usize>) -> bool) {
    let map = *graph.map(node);
    let taken = map.only(|_, byte| is_taken(byte.origin().map(|(value, _)| value)));
    let part = graph.push(taken);
    graph.set(
        node,
        Map::from_fn(|at| if taken.0[at] == Byte::FREE { map.0[at] } else { Byte::of(part, at) }),
    );
}
