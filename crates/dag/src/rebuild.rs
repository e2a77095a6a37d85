//! The forward half of a pass: copies the live graph through a builder.

use crate::*;
use std::mem;
use std::ops::Range;

/// What a pass does beside its [`Rules`], when it needs to know which old node is being rebuilt.
/// `old` is the graph that the pass swept; the operands of `e` are already new values.
pub trait Rewrite {
    const RULES: Rules = |_, _| None;
    /// Whether the old graph is legal, and the new one must be.
    const IS_LEGAL: bool = false;

    /// Appends the nodes that the new block is to have, in their new order.
    fn order(&self, old: &Graph, block: Block, nodes: &mut Vec<Value>) {
        nodes.extend(old.body(block));
    }

    fn node(&mut self, b: &mut Builder, _old: &Graph, _value: Value, e: Expr) -> Value {
        b.build(e)
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        b.parameter(old.ty(parameter))
    }

    /// Appends what an edge passes for the old `parameter`, given the new value of its argument.
    fn argument(
        &mut self,
        _b: &mut Builder,
        _parameter: Value,
        argument: Value,
        out: &mut Vec<Value>,
    ) {
        out.push(argument);
    }
}

const UNMAPPED: Value = Value(u32::MAX);

struct Rebuilder<'a, R> {
    b: Builder<'a>,
    old: &'a Graph,
    sweep: &'a Sweep,
    rewrite: &'a mut R,
    map: Vec<Value>,
    operands: Vec<Value>,
    edge_ranges: Vec<Range<usize>>,
    /// The records of notes whose value has moved to a later place.
    late_notes: rustc_hash::FxHashMap<Value, Vec<u32>>,
}

/// Replaces the graph by a copy of what `sweep` found live. Blocks keep their numbers.
pub fn rebuild<R: Rewrite>(dag: &mut Dag, target: Context, sweep: &Sweep, rewrite: &mut R) {
    let old = mem::replace(&mut dag.graph, mem::take(&mut dag.spare));
    let mut b = Builder::over(dag, target, R::RULES, old.block_count());
    b.is_legal = R::IS_LEGAL;
    let map = vec![UNMAPPED; old.node_count()];
    let mut rebuilder = Rebuilder {
        b,
        old: &old,
        sweep,
        rewrite,
        map,
        operands: Vec::new(),
        edge_ranges: Vec::new(),
        late_notes: Default::default(),
    };
    let mut nodes = Vec::new();
    for position in 0..rebuilder.b.cfg.order().len() {
        let block = rebuilder.b.cfg.order()[position];
        nodes.clear();
        rebuilder.rewrite.order(&old, block, &mut nodes);
        rebuilder.block(block, &nodes);
    }
    rebuilder.b.finish();
    dag.spare = old;
}

impl<R: Rewrite> Rebuilder<'_, R> {
    fn block(&mut self, block: Block, nodes: &[Value]) {
        let old = self.old;
        self.b.begin(block);
        self.b.scope = self.b.optimizes().then_some(block);
        if old.is_cold(block) {
            self.b.mark_cold();
        }
        let mut notes = old.notes(block).iter().peekable();
        let terminator = old.terminator(block);
        for &value in nodes {
            let node = old.node(value);
            while let Some(note) = notes.next_if(|note| node.block == block && note.before <= value)
            {
                self.note(note);
            }
            if node.op.kind() == Kind::Constant || !self.sweep.is_live(old, value) {
                continue;
            }
            self.b.location = node.location;
            self.map[value.index()] = if matches!(node.op, Op::Parameter) {
                self.rewrite.parameter(&mut self.b, old, value)
            } else {
                self.node(value, (value == terminator).then_some(block))
            };
            self.count_uses(value);
            if !self.late_notes.is_empty() && value != terminator {
                for record in self.late_notes.remove(&value).unwrap_or_default() {
                    self.b.note(record, Some(self.map[value.index()]));
                }
            }
        }
    }

    fn node(&mut self, value: Value, ends: Option<Block>) -> Value {
        let e = self.old.expr(value);
        self.operands.clear();
        for &operand in e.operands {
            let new = self.mapped(operand);
            self.operands.push(new);
        }
        if let Some(block) = ends {
            self.edges(block);
        }
        let operands = &self.operands[..e.operands.len()];
        self.rewrite.node(&mut self.b, self.old, value, Expr { operands, ..e })
    }

    /// All arguments are made before the first edge, since making one may begin a new block.
    fn edges(&mut self, block: Block) {
        let old = self.old;
        self.edge_ranges.clear();
        for edge in old.edges(block) {
            let start = self.operands.len();
            for (&parameter, &argument) in
                old.parameters(edge.target).iter().zip(old.arguments(edge))
            {
                if self.sweep.uses(parameter) != 0 {
                    let new = self.mapped(argument);
                    self.rewrite.argument(&mut self.b, parameter, new, &mut self.operands);
                }
            }
            self.edge_ranges.push(start..self.operands.len());
        }
        for (edge, range) in old.edges(block).iter().zip(&self.edge_ranges) {
            self.b.edge(edge.target, edge.weight, &self.operands[range.clone()]);
        }
    }

    #[inline]
    fn mapped(&mut self, value: Value) -> Value {
        if self.map[value.index()] != UNMAPPED {
            return self.map[value.index()];
        }
        debug_assert_eq!(
            self.old.op(value).kind(),
            Kind::Constant,
            "{value:?} is used before it is made"
        );
        let new = self.rewrite.node(&mut self.b, self.old, value, self.old.expr(value));
        if self.b.op(new).kind() == Kind::Constant {
            self.map[value.index()] = new;
        }
        new
    }

    fn count_uses(&mut self, value: Value) {
        let new = self.map[value.index()];
        if self.b.uses.len() <= new.index() {
            self.b.uses.resize(new.index() + 64, 0);
        }
        // A node that became its own operand no longer uses it.
        let vanished =
            self.old.operands(value).iter().any(|operand| self.map[operand.index()] == new);
        let uses = &mut self.b.uses[new.index()];
        *uses = (*uses + self.sweep.uses(value)).saturating_sub(vanished.into());
    }

    /// A constant is copied with no twin and no rule, so that a note cannot reorder anything.
    fn note(&mut self, note: &Note) {
        let value = note.value.and_then(|value| match self.old.op(value) {
            Op::Parts => None,
            op if op.kind() == Kind::Constant => Some(self.b.append(self.old.expr(value))),
            _ if self.map[value.index()] != UNMAPPED => Some(self.map[value.index()]),
            _ => {
                self.late_notes.entry(value).or_default().push(note.record);
                None
            }
        });
        self.b.note(note.record, value);
    }
}
