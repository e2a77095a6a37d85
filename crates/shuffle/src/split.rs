//! Divides a map that reads too many values to be searched whole, such as a vector of scalars.

use crate::search::MAX_SOURCES;
use crate::unpack::unpack_alone;
use crate::{Byte, Graph, Map, Source};

/// A search of more values than this takes long to find what a plain split does.
const SEARCHED_WHOLE: usize = 3;

/// Leaves the node reading at most [`MAX_SOURCES`] values. The nodes that it adds read fewer than
/// the node did, or fill only half of its bytes.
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
    // Scalars that go into one half of a vector do so together, so that it is taken out once.
    let keeps_a_half = is_element && halves.iter().all(|half| !half.values().is_empty());
    if keeps_a_half && halves.iter().any(|half| half.values().len() == 1)
        || halves.iter().all(|half| half.values().len() < values.len())
    {
        let parts = halves.map(|half| gather_half(graph, half));
        graph
            .set(node, map.taken_from(|at| Byte::of(parts[at / 16].0, parts[at / 16].1 + at % 16)));
    } else if is_element {
        set_apart(graph, node, |value| value != Some(last));
    } else if values.len() > MAX_SOURCES && !unpack_alone(graph, node) {
        let middle = values[values.len() / 2];
        set_apart(graph, node, |value| value.is_none_or(|value| value < middle));
        let first = graph.node_values().end - 1;
        set_apart(graph, node, |value| value.is_some_and(|value| value != first));
    }
}

/// A new node for half a result, and the byte where that half starts in it. What comes only from the
/// high halves of registers is gathered there, so that it crosses once at most.
fn gather_half(graph: &mut Graph, half: Map) -> (usize, usize) {
    let is_high = |(value, index): (usize, usize)| {
        index >= 16 && matches!(graph.source(value), Source::Register { .. })
    };
    let start = if half.0.iter().filter_map(|byte| byte.origin()).all(is_high) { 16 } else { 0 };
    let placed = Map::from_fn(|at| at.checked_sub(start).map_or(Byte::FREE, |at| half.0[at]));
    (graph.push(placed), start)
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
