//! Puts the nodes in the order of a schedule. Only their numbers and blocks change, so this needs
//! none of a builder's work.

use super::schedule::Schedule;
use crate::graph::BlockData;
use crate::{Block, Dag, Edge, Graph, Node, Note, Op, Sweep, Value};
use std::mem;

pub fn apply(dag: &mut Dag, sweep: &Sweep, schedule: &Schedule) {
    let Dag { graph: new, spare: old, cfg, .. } = dag;
    mem::swap(new, old);
    new.clear();
    new.blocks.resize(old.block_count(), BlockData::default());
    (new.has_vectors, new.has_illegal_types) = (old.has_vectors, old.has_illegal_types);
    let map = vec![Value::NONE; old.node_count()];
    let uses = Vec::with_capacity(old.node_count());
    let mut mover = Mover { old, new, sweep, map, uses, block: Block::ENTRY };
    for &block in cfg.order() {
        mover.block(block, schedule.of(block));
    }
    mover.map_notes();
    mover.new.placed_uses = Some(Sweep { uses: mover.uses });
}

struct Mover<'a> {
    old: &'a Graph,
    new: &'a mut Graph,
    sweep: &'a Sweep,
    /// The new number of each old node that has been moved.
    map: Vec<Value>,
    /// The use count of each new node.
    uses: Vec<u32>,
    block: Block,
}

impl Mover<'_> {
    fn block(&mut self, block: Block, nodes: &[Value]) {
        let lengths = |graph: &Graph| {
            [graph.nodes.len(), graph.parameters.len(), graph.edges.len(), graph.notes.len()]
        };
        let (old, starts) = (self.old, lengths(self.new));
        let (mut notes, terminator) = (old.notes(block), old.terminator(block));
        self.block = block;
        for &value in nodes {
            let mut node = *old.node(value);
            while let [note, later @ ..] = notes
                && node.block == block
                && note.before <= value
            {
                self.new.notes.push(Note { before: self.next_value(), ..*note });
                notes = later;
            }
            self.map_operands(&mut node);
            if value == terminator {
                old.edges(block).iter().for_each(|edge| self.edge(edge));
            } else if matches!(node.op, Op::Parameter) {
                self.new.parameters.push(self.next_value());
            }
            self.push(value, node);
        }
        let ends = lengths(self.new);
        let [nodes, parameters, edges, notes] =
            std::array::from_fn(|at| starts[at] as u32..ends[at] as u32);
        self.new.blocks[block.index()] =
            BlockData { nodes, parameters, edges, notes, is_cold: old.is_cold(block) };
    }

    #[inline]
    fn map_operands(&mut self, node: &mut Node) {
        if let Some(inline) = node.operands.get_mut(..usize::from(node.arity)) {
            inline.iter_mut().for_each(|operand| *operand = self.mapped(*operand));
            return;
        }
        let (old, start) = (self.old, self.new.lists.len() as u32);
        old.operands_of(node).iter().for_each(|&operand| self.list(operand));
        node.operands = [Value(start), Value(self.new.lists.len() as u32), Value::NONE];
    }

    /// The schedule has left out the dead parameters, so their arguments go too.
    fn edge(&mut self, edge: &Edge) {
        let (old, start) = (self.old, self.new.lists.len() as u32);
        for (&parameter, &argument) in old.parameters(edge.target).iter().zip(old.arguments(edge)) {
            if self.sweep.uses(parameter) != 0 {
                self.list(argument);
            }
        }
        self.new.edges.push(Edge { arguments: start..self.new.lists.len() as u32, ..*edge });
    }

    fn list(&mut self, value: Value) {
        let new = self.mapped(value);
        self.new.lists.push(new);
    }

    /// A schedule has no constants. Each comes just before its first user.
    #[inline]
    fn mapped(&mut self, value: Value) -> Value {
        if self.map[value.index()] == Value::NONE {
            debug_assert!(self.old.is_constant(value), "{value:?} is used before it is made");
            self.push(value, *self.old.node(value));
        }
        self.map[value.index()]
    }

    fn next_value(&self) -> Value {
        Value(self.new.node_count() as u32)
    }

    #[inline]
    fn push(&mut self, value: Value, node: Node) {
        self.map[value.index()] = self.next_value();
        self.uses.push(self.sweep.uses(value));
        self.new.nodes.push(Node { block: self.block, first_user: Value::NONE, ..node });
    }

    /// This comes last, since a value may have moved past its note.
    fn map_notes(&mut self) {
        for index in 0..self.new.notes.len() {
            let survives =
                |old: Value| self.old.is_constant(old) || self.map[old.index()] != Value::NONE;
            let value = self.new.notes[index].value.filter(|&old| survives(old));
            self.new.notes[index].value = value.map(|old| self.mapped(old));
        }
    }
}
