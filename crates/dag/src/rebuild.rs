//! The forward half of a pass: copies the live graph through a builder.

use crate::graph::INLINE;
use crate::registers::is_legal_scalar;
use crate::{Block, Builder, Cfg, Context, Dag, Expr, Graph, Kind, Node, Op, Rules, Sweep, Value};
use std::mem;
use std::ops::Range;

/// What a pass does beside its [`Rules`], when it needs to know which old node is being rebuilt.
/// `old` is the graph that the pass swept; the operands of `e` are already new values.
pub trait Rewrite {
    const RULES: Rules = |_, _| None;
    /// Whether the old graph is legal, and the new one must be.
    const IS_LEGAL: bool = false;
    /// Whether the rules are the combiner's.
    const COMBINES: bool = false;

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

    /// The old values whose new ones are right only in what their users look at. A debugger looks
    /// at all of a value, so no note may keep one of these.
    fn approximated(&self, _old: &Graph, _cfg: &Cfg) -> Vec<Value> {
        Vec::new()
    }
}

struct Rebuilder<'a, R> {
    b: Builder<'a>,
    old: &'a Graph,
    sweep: &'a Sweep,
    rewrite: &'a mut R,
    map: Vec<Value>,
    /// For each old value, whether the new one is a plain copy, as is all that it is computed from.
    is_copied: Vec<bool>,
    operands: Vec<Value>,
    edge_ranges: Vec<Range<usize>>,
}

/// Replaces the graph by a copy of what `sweep` found live. Blocks keep their numbers.
pub fn rebuild<R: Rewrite>(dag: &mut Dag, target: Context, sweep: &Sweep, rewrite: &mut R) {
    let old = mem::replace(&mut dag.graph, mem::take(&mut dag.spare));
    let mut b = Builder::over(dag, target, R::RULES, old.block_count());
    (b.is_legal, b.combines) = (R::IS_LEGAL, R::COMBINES);
    b.uses = vec![0; old.node_count()];
    let mut map = vec![Value::NONE; old.node_count() + 1];
    // What spare operands map to.
    map[old.node_count()] = Value(0);
    let mut is_copied = vec![false; old.node_count() + 1];
    is_copied[old.node_count()] = true;
    let mut rebuilder = Rebuilder {
        b,
        old: &old,
        sweep,
        rewrite,
        map,
        is_copied,
        operands: Vec::with_capacity(32),
        edge_ranges: Vec::new(),
    };
    for position in 0..rebuilder.b.cfg.order().len() {
        rebuilder.block(rebuilder.b.cfg.order()[position]);
    }
    if !old.notes.is_empty() {
        rebuilder.map_notes();
    }
    rebuilder.b.finish();
    dag.spare = old;
}

impl<R: Rewrite> Rebuilder<'_, R> {
    fn block(&mut self, block: Block) {
        let old = self.old;
        self.b.begin(block);
        self.b.scope = self.b.optimizes().then_some(block);
        if old.is_cold(block) {
            self.b.mark_cold();
        }
        let mut notes = old.notes(block);
        let terminator = old.terminator(block);
        for value in old.body(block) {
            let node = old.node(value);
            while let [note, later @ ..] = notes
                && note.before <= value
            {
                self.b.push_note(note.record, note.value);
                notes = later;
            }
            let uses = self.sweep.uses(value);
            if node.kind == Kind::Constant || (uses == 0 && !node.kind.is_root()) {
                continue;
            }
            self.b.location = node.location;
            let new = match node.op {
                Op::Parameter => {
                    let new = self.rewrite.parameter(&mut self.b, old, value);
                    self.is_copied[value.index()] = self.b.op(new) == Op::Parameter;
                    new
                }
                _ => self.node(value, node, (value == terminator).then_some(block)),
            };
            self.map[value.index()] = new;
            self.count_uses(node, new, uses);
        }
    }

    #[inline(always)]
    fn node(&mut self, value: Value, node: &Node, ends: Option<Block>) -> Value {
        let (spare, count) = (self.old.node_count(), usize::from(node.arity));
        let (mut inline, mut is_untouched) = ([Value::NONE; INLINE], true);
        let operands = if count <= INLINE && ends.is_none() {
            for (new, operand) in inline.iter_mut().zip(node.operands) {
                let operand = Value(operand.0.min(spare as u32));
                *new = self.mapped(operand);
                is_untouched &= self.is_copied[operand.index()];
            }
            &inline[..count]
        } else {
            let sources = self.old.operands_of(node);
            self.operands.clear();
            for &operand in sources {
                let new = self.mapped(operand);
                self.operands.push(new);
                is_untouched &= self.is_copied[operand.index()];
            }
            if let Some(block) = ends {
                self.edges(block);
            }
            &self.operands[..sources.len()]
        };
        let e = Expr { op: node.op, ty: node.ty, flags: node.flags, operands };
        self.b.untouched = is_untouched.then_some(node.is_combined);
        let new = self.rewrite.node(&mut self.b, self.old, value, e);
        self.is_copied[value.index()] = self.b.untouched.take().is_none() & is_untouched;
        new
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

    #[inline(always)]
    fn mapped(&mut self, value: Value) -> Value {
        match self.map[value.index()] {
            Value::NONE => self.constant(value),
            new => new,
        }
    }

    fn constant(&mut self, value: Value) -> Value {
        debug_assert!(self.old.is_constant(value), "{value:?} is used before it is made");
        let new = self.rewrite.node(&mut self.b, self.old, value, self.old.expr(value));
        if self.b.is_constant(new) {
            self.map[value.index()] = new;
            self.is_copied[value.index()] =
                is_legal_scalar(self.old.ty(value)) && self.b.op(new) == self.old.op(value);
        }
        new
    }

    #[inline]
    fn count_uses(&mut self, old: &Node, new: Value, uses: u32) {
        if self.b.uses.len() <= new.index() {
            self.b.uses.resize(2 * new.index() + 1, 0);
        }
        // A node that became its own operand no longer uses it.
        let is_new = new.index() + 1 == self.b.node_count() && self.b.uses[new.index()] == 0;
        let is_operand = |operand: &Value| self.map[operand.index()] == new;
        let vanished = !is_new && self.old.operands_of(old).iter().any(is_operand);
        self.b.uses[new.index()] += uses.saturating_sub(vanished.into());
    }

    /// Gives each note, which still has its old value, the new one. This comes last, so that no
    /// note can change what the rules see.
    fn map_notes(&mut self) {
        for value in self.rewrite.approximated(self.old, &self.b.cfg) {
            self.map[value.index()] = Value::NONE;
        }
        for index in 0..self.b.notes.len() {
            let value = self.b.notes[index].value.and_then(|old| match self.map[old.index()] {
                _ if self.old.is_constant(old) => Some(self.b.append(self.old.expr(old))),
                Value::NONE => None,
                new => self.b.can_be_noted(new).then_some(new),
            });
            self.b.dag.graph.notes[index].value = value;
        }
    }
}
