//! The order of the nodes in each block.
//!
//! The source's order is kept, since the processor reorders anyway. But a node that frees no more
//! registers than it takes waits until it is needed, which shortens lives and lets a loop's counter
//! be stepped in place. Where that order would spill vectors, as after a wide vector is split, the
//! block is tried depth first as well, and its chains are then interleaved as far as registers allow.

use super::interleave::interleaved;
use super::motion::is_lone_load;
use crate::ids::slice;
use crate::{Block, Dag, HashSet, Kind, Node, Op, Sweep, Type, Value};
use std::ops::Range;

/// With more vectors than this alive at once, another order is tried.
const CROWDED: usize = 13;

pub struct Schedule {
    nodes: Vec<Value>,
    ranges: Vec<Range<u32>>,
}

struct Scheduler<'a> {
    dag: &'a Dag,
    sweep: &'a Sweep,
    out: Vec<Value>,
    is_waiting: Vec<bool>,
    /// Whether a waiting node is a load, or waits with one.
    reads: Vec<bool>,
    /// The float operations that have waited since the last float barrier.
    floats: Vec<Value>,
    /// The nodes on the way down, each with the operands that are still to be looked at.
    stack: Vec<(Value, &'a [Value])>,
    /// Whether every vector operation waits.
    is_depth_first: bool,
}

impl Schedule {
    pub fn new(dag: &Dag, sweep: &Sweep, homes: &[Block]) -> Schedule {
        let is_placed = |value: Value| !dag.is_constant(value) && sweep.is_live(dag, value);
        let has_moved = |value: Value| homes[value.index()] != dag.node(value).block;
        let mut moved: Vec<Value> = dag.values().filter(|&value| has_moved(value)).collect();
        let position = |block| dag.cfg.position(block);
        moved.sort_by_key(|&value| {
            (position(homes[value.index()]), position(dag.node(value).block))
        });
        let mut moved = moved.into_iter().peekable();

        let out = Vec::with_capacity(dag.node_count());
        let mut scheduler = Scheduler {
            dag,
            sweep,
            out,
            is_waiting: vec![false; dag.node_count()],
            reads: vec![false; dag.node_count()],
            floats: Vec::new(),
            stack: Vec::new(),
            is_depth_first: false,
        };
        let mut ranges = vec![0..0; dag.block_count()];
        let (mut nodes, mut waiting) = (Vec::with_capacity(dag.node_count()), Vec::new());
        let mut epochs = vec![0; if dag.has_vectors() { dag.node_count() } else { 0 }];
        for block in dag.cfg.order() {
            // Sunk nodes come before the block's own, and hoisted ones after.
            let mut next_moved = |is_sunk: bool| {
                let comes_from_above =
                    |value| dag.cfg.position(dag.node(value).block) < dag.cfg.position(*block);
                moved.next_if(|&value| {
                    homes[value.index()] == *block && comes_from_above(value) == is_sunk
                })
            };
            nodes.clear();
            nodes.extend(std::iter::from_fn(|| next_moved(true)));
            for value in dag.body(*block) {
                if is_placed(value) && homes[value.index()] == *block {
                    nodes.push(value);
                }
            }
            let terminator = nodes.pop().expect("a block has a terminator");
            nodes.extend(std::iter::from_fn(|| next_moved(false)));

            if dag.has_vectors() {
                raise_users_of_loads(dag, sweep, &mut nodes, &mut epochs);
            }
            let start = scheduler.out.len() as u32;
            scheduler.best_order(sweep, *block, &nodes, &mut waiting);
            scheduler.out.push(terminator);
            ranges[block.index()] = start..scheduler.out.len() as u32;
        }
        Schedule { nodes: scheduler.out, ranges }
    }

    pub fn of(&self, block: Block) -> &[Value] {
        slice(&self.nodes, &self.ranges[block.index()])
    }
}

/// Moves a vector operation up past the stores that lie between it and a load that it could fold.
/// Its result then takes the register that the load would have.
///
/// It goes no further than the last epoch in which one of its operands is made, and past no float
/// barrier. `epochs` is all zeros before and after.
fn raise_users_of_loads(dag: &Dag, sweep: &Sweep, nodes: &mut [Value], epochs: &mut [u32]) {
    let (mut current, mut after_barrier, mut has_raised) = (0, 0, false);
    for &value in &*nodes {
        let node = dag.node(value);
        current += u32::from(node.starts_epoch());
        if node.op.is_float_barrier() {
            after_barrier = current;
        }
        epochs[value.index()] = current;
        if node.kind == Kind::Pure && node.ty.is_vector() {
            let operands = dag.operands_of(node);
            let earliest = operands.iter().map(|x| epochs[x.index()]).fold(after_barrier, u32::max);
            let folds = |&x: &Value| {
                epochs[x.index()] == earliest
                    && dag.node(x).block == node.block
                    && is_lone_load(dag, sweep, x)
            };
            if earliest < current && operands.iter().any(folds) {
                (epochs[value.index()], has_raised) = (earliest, true);
            }
        }
    }
    if has_raised {
        nodes.sort_by_key(|value| epochs[value.index()]);
    }
    nodes.iter().for_each(|value| epochs[value.index()] = 0);
}

/// The most vectors that are alive at once. One that has no user here is taken to live on.
fn crowding(dag: &Dag, order: &[Value]) -> usize {
    let is_vector = |value: &&Value| dag.ty(**value).is_vector() && !dag.is_constant(**value);
    let used: HashSet<Value> =
        order.iter().flat_map(|&value| dag.operands(value)).filter(is_vector).copied().collect();
    let mut alive: HashSet<Value> =
        order.iter().filter(is_vector).copied().filter(|value| !used.contains(value)).collect();
    let counts = order.iter().rev().map(|value| {
        alive.remove(value);
        alive.extend(dag.operands(*value).iter().filter(is_vector));
        alive.len()
    });
    counts.max().unwrap_or(0)
}

impl Scheduler<'_> {
    fn best_order(&mut self, sweep: &Sweep, block: Block, nodes: &[Value], loads: &mut Vec<Value>) {
        let (dag, start) = (self.dag, self.out.len());
        self.block(block, nodes, loads);
        if nodes.len() <= 2 * CROWDED
            || nodes.iter().filter(|&&value| dag.ty(value).is_vector()).count() <= 2 * CROWDED
        {
            return;
        }
        let (first, end) = (crowding(dag, &self.out[start..]), self.out.len());
        if first <= CROWDED {
            return;
        }
        self.is_depth_first = true;
        self.block(block, nodes, loads);
        self.is_depth_first = false;
        let deep = self.out.split_off(end);
        if crowding(dag, &deep) < first {
            let mixed = interleaved(dag, sweep, &deep, CROWDED + 1);
            self.out[start..].copy_from_slice(&mixed);
        }
    }

    fn block(&mut self, block: Block, nodes: &[Value], loads: &mut Vec<Value>) {
        let dag = self.dag;
        loads.clear();
        self.floats.clear();
        for &value in nodes {
            let node = dag.node(value);
            if self.can_wait(node) {
                self.is_waiting[value.index()] = true;
                // A load's only user stays in its epoch too, so that the load can fold.
                let reads = matches!(node.op, Op::Load)
                    || dag.operands_of(node).iter().any(|operand| {
                        self.is_waiting[operand.index()]
                            && self.reads[operand.index()]
                            && self.sweep.uses(*operand) == 1
                    });
                self.reads[value.index()] = reads;
                if reads {
                    loads.push(value);
                }
                if node.stays_between_barriers() {
                    self.floats.push(value);
                }
                continue;
            }
            self.emit_operands(value);
            if !loads.is_empty() && node.starts_epoch() {
                self.emit_all(loads.drain(..));
            }
            if !self.floats.is_empty() && node.op.is_float_barrier() {
                let floats = std::mem::take(&mut self.floats);
                self.emit_all(floats.into_iter());
            }
            self.out.push(value);
        }
        // A step toward the next iteration comes after the other users of the old value.
        let steps =
            |value: Value| dag.ty(value) == Type::I1 || dag.with_constant(Op::Add, value).is_some();
        if dag.cfg.loop_of(block).is_some() {
            self.emit_all(nodes.iter().copied().filter(|&value| !steps(value)));
        }
        self.emit_all(nodes.iter().copied());
    }

    /// Starting from the last makes each user pull in its own operands.
    fn emit_all(&mut self, values: impl DoubleEndedIterator<Item = Value>) {
        if self.is_depth_first {
            values.rev().for_each(|value| self.emit_waiting(value));
        } else {
            values.for_each(|value| self.emit_waiting(value));
        }
    }

    #[inline]
    fn can_wait(&self, node: &Node) -> bool {
        if node.kind != Kind::Pure {
            return matches!(node.op, Op::Load);
        }
        let operands = self.dag.operands_of(node);
        operands.iter().filter(|&&operand| !self.dag.is_constant(operand)).count() <= 1
            || node.ty == Type::I1
            || (self.is_depth_first && node.ty.is_vector())
    }

    #[inline]
    fn emit_waiting(&mut self, value: Value) {
        if std::mem::take(&mut self.is_waiting[value.index()]) {
            self.emit_operands(value);
            self.out.push(value);
        }
    }

    /// Emits what the node needs that is still waiting, depth first.
    fn emit_operands(&mut self, root: Value) {
        let (mut value, mut operands) = (root, self.dag.operands(root));
        loop {
            if let Some(&operand) = operands.split_off_first() {
                if std::mem::take(&mut self.is_waiting[operand.index()]) {
                    self.stack.push((value, operands));
                    (value, operands) = (operand, self.dag.operands(operand));
                }
            } else if let Some(user) = self.stack.pop() {
                self.out.push(value);
                (value, operands) = user;
            } else {
                return;
            }
        }
    }
}
