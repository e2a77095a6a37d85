//! Rewrites nodes as unpacks of simpler ones.

use crate::search::Pattern;
use crate::{Byte, Graph, Map};
use faro_isa::{Route, Side};

/// Makes a node with no sibling an unpack of two simpler ones, if it can be.
pub(crate) fn unpack_alone(graph: &mut Graph, node: usize) -> bool {
    [8, 4, 2, 1].into_iter().any(|size| unpack(graph, &[node], size).is_some())
}

/// Makes the nodes the low, then the high, unpack of two new nodes that each draw on fewer registers.
pub(crate) fn unpack(graph: &mut Graph, nodes: &[usize], size: u8) -> Option<[usize; 2]> {
    let first = graph.node_values().end;
    let mut operands = [Map::FREE; 2];
    let mut results = [Map::FREE; 2];
    for ((&node, side), result) in nodes.iter().zip([Side::Low, Side::High]).zip(&mut results) {
        let pattern = Pattern::of_unpack(size, side);
        for (at, &route) in pattern.routes.iter().enumerate() {
            let (byte, Route::Byte { operand, index }) = (graph.map(node).0[at], route) else {
                return None;
            };
            if byte != Byte::FREE {
                operands[usize::from(operand)].0[usize::from(index)] = byte;
                result.0[at] = Byte::of(first + usize::from(operand), index.into());
            }
        }
    }
    let ways = graph.map(nodes[0]).ways();
    if operands.iter().any(|operand| operand.ways() > ways.div_ceil(2)) || ways < 2 {
        return None;
    }
    nodes.iter().zip(results).for_each(|(&node, result)| graph.set(node, result));
    Some(operands.map(|operand| graph.push(operand)))
}
