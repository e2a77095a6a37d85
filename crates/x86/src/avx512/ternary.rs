//! Any function of three vectors' bits is one `vpternlog`.

use faro_dag::{Builder, Expr, Op, Value};
use faro_isa as isa;
use smallvec::SmallVec;

use super::fold::is_private;
use crate::nodes::op_of;
use crate::vector::uncast;

/// The truth tables of the first, second and third source.
const SOURCES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// Logic, and the values that it is computed from.
pub struct Tree {
    op: Op,
    operands: SmallVec<[Value; 3]>,
    /// Without their bitcasts. Any other operand is itself logic, on leaves.
    leaves: SmallVec<[Value; 3]>,
    /// How many instructions it would be without `vpternlog`.
    pub instructions: usize,
}

fn is_logic(op: Op) -> bool {
    match op {
        Op::And | Op::Or | Op::Xor => true,
        Op::Machine(machine) => {
            matches!(op_of(machine), isa::VPTERNLOGD | isa::VPTERNLOGQ)
                && machine.decorations.is_empty()
        }
        _ => false,
    }
}

/// The distinct values, but for constants that a truth table can stand for.
fn leaves(b: &Builder, values: impl Iterator<Item = Value>) -> SmallVec<[Value; 3]> {
    let mut leaves = SmallVec::new();
    for value in values.map(|value| uncast(b, value)) {
        if !leaves.contains(&value) && !b.is_all_ones(value) {
            leaves.push(value);
        }
    }
    leaves
}

impl Tree {
    /// The node with as many of its operands as three leaves allow. Those were rebuilt before it,
    /// and have absorbed theirs.
    pub fn of(b: &Builder, e: Expr) -> Option<Tree> {
        if !e.ty.is_vector() || !is_logic(e.op) {
            return None;
        }
        let own = leaves(b, e.operands.iter().copied());
        let mut tree = Tree { op: e.op, operands: e.operands.into(), leaves: own, instructions: 1 };
        for &operand in e.operands {
            let inner = uncast(b, operand);
            if !is_logic(b.op(inner)) || !is_private(b, operand) || !tree.leaves.contains(&inner) {
                continue;
            }
            let others = tree.leaves.iter().copied().filter(|&leaf| leaf != inner);
            let more = leaves(b, others.chain(b.operands(inner).iter().copied()));
            // Each operand of what is absorbed must stay a leaf.
            let is_nested = e.operands.iter().any(|&other| {
                let other = uncast(b, other);
                let feeds = |user, value| b.operands(user).iter().any(|&x| uncast(b, x) == value);
                feeds(other, inner) || (feeds(inner, other) && !tree.leaves.contains(&other))
            });
            if more.len() <= SOURCES.len() && !is_nested {
                let is_and_not = e.op == Op::And && b.not_of(inner).is_some();
                tree.instructions += usize::from(!is_and_not || tree.instructions > 1);
                tree.leaves = more;
            }
        }
        (!tree.leaves.is_empty()).then_some(tree)
    }

    /// The sources and the immediate. The first source is overwritten, and is `kept` if that is a leaf.
    pub fn instruction(&self, b: &Builder, kept: Option<Value>) -> ([Value; 3], u8) {
        let mut leaves = self.leaves.clone();
        leaves.sort_by_key(|&leaf| match b.op(leaf) {
            _ if kept.is_some_and(|kept| uncast(b, kept) == leaf) => 0,
            Op::Load if b.has_one_use(leaf) => 4,
            _ if b.is_constant(leaf) => 3,
            _ if is_private(b, leaf) => 1,
            Op::Parameter | Op::Argument(_) if b.has_one_use(leaf) => 1,
            _ => 2,
        });
        // Only the last source can be memory.
        let sources = match *leaves {
            [first, second, third] => [first, second, third],
            [first, .., last] => [first, first, last],
            _ => [leaves[0]; 3],
        };
        let of_leaf = |value| match sources.iter().position(|&leaf| leaf == uncast(b, value)) {
            Some(position) => Some(SOURCES[position]),
            None => b.is_all_ones(uncast(b, value)).then_some(u8::MAX),
        };
        let of_operand = |&operand: &Value| {
            of_leaf(operand).unwrap_or_else(|| {
                let (op, operands) = b.view(uncast(b, operand));
                apply(op, operands.iter().map(|&leaf| of_leaf(leaf).expect("it is a leaf")))
            })
        };
        (sources, apply(self.op, self.operands.iter().map(of_operand)))
    }
}

/// The truth table of logic, from those of its operands.
fn apply(op: Op, operands: impl Iterator<Item = u8>) -> u8 {
    match (op, &operands.collect::<SmallVec<[u8; 3]>>()[..]) {
        (Op::And, &[x, y]) => x & y,
        (Op::Or, &[x, y]) => x | y,
        (Op::Xor, &[x, y]) => x ^ y,
        (Op::Machine(machine), &[x, y, z]) => {
            let table = machine.immediate.expect("it has a truth table");
            let row = |bit: u8| (x >> bit & 1) << 2 | (y >> bit & 1) << 1 | z >> bit & 1;
            (0..8).map(|bit| (table >> row(bit) & 1) << bit).sum()
        }
        _ => unreachable!("it is logic"),
    }
}
