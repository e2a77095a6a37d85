//! The one way to make nodes: each is folded, offered to the pass's rules, then looked up
//! among the earlier nodes (common subexpression elimination, or CSE) or appended.

use crate::Expr;
use crate::graph::{BlockData, INLINE};
use crate::ids::append;
use crate::registers::is_legal_scalar;
use crate::{
    Block, Context, Dag, Edge, Flags, FramePlace, Function, Graph, Kind, Location, Node, Note, Op,
    Refusal, Type, Value, fold,
};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::ops::Deref;

pub type Values = SmallVec<[Value; 8]>;

/// Gives a value to stand in for a node, or `None` to let it be. What a rule builds goes through
/// the rules again. A rule that replaces an effect returns any value.
pub type Rules = fn(&mut Builder, Expr) -> Option<Value>;

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

#[inline]
fn may_wrap(e: Expr) -> Expr {
    e.with_flags(e.flags - NO_WRAP)
}

pub struct Builder<'a> {
    pub dag: &'a mut Dag,
    pub target: Context<'a>,
    /// Given to each new node.
    pub location: Location,
    pub(crate) rules: Rules,
    /// How many rules are running, one inside another.
    pub(crate) depth: u32,
    /// Whether the graph is legal, so that what a rule builds is legalised at once.
    pub(crate) is_legal: bool,
    /// Estimates for the rules, carried over from the old graph.
    pub(crate) uses: Vec<u32>,
    /// The block of the old graph that is being rebuilt, if values may be shared across blocks.
    pub(crate) scope: Option<Block>,
    pub(crate) cfg_changed: bool,
    /// Whether the rules are the combiner's.
    pub(crate) combines: bool,
    /// While an old node is rebuilt whose operands have all stayed as they were: whether that node
    /// [is combined](Node::is_combined). [`Builder::rebuild`] takes it, if it copies the node.
    pub(crate) untouched: Option<bool>,
    /// Some scalar constants, by a hash that is cheaper than the table's.
    pub(crate) recent_constants: [Value; 64],
    /// Whether CSE covers more than constants. The first combine does it for lowering.
    shares: bool,
    block: Block,
    /// The first node of the current memory epoch.
    epoch: u32,
    /// The first node of the block that follows its last float barrier.
    pub(crate) after_float_barrier: u32,
}

impl Deref for Builder<'_> {
    type Target = Dag;

    fn deref(&self) -> &Dag {
        self.dag
    }
}

impl<'a> Builder<'a> {
    /// Empties `dag` and begins the entry block of a new function. Blocks may be built in any
    /// order that puts each after its dominators.
    pub fn start(dag: &'a mut Dag, function: Function, target: Context<'a>) -> Builder<'a> {
        dag.tables.clear();
        dag.function = function;
        dag.vectors = target.vector_registers();
        dag.refusal = None;
        let mut b = Builder::over(dag, target, |_, _| None, 1);
        (b.cfg_changed, b.shares) = (true, false);
        b.begin(Block::ENTRY);
        b
    }

    pub(crate) fn over(dag: &'a mut Dag, target: Context<'a>, rules: Rules, blocks: usize) -> Self {
        dag.graph.clear();
        dag.graph.blocks.resize(blocks, BlockData::default());
        // Clearing costs as much as the table is large, however little it holds.
        if dag.shared.capacity() > 16 * dag.shared.len().max(256) {
            dag.shared = hashbrown::HashTable::new();
        }
        dag.shared.clear();
        Builder {
            dag,
            target,
            location: Location::NONE,
            rules,
            depth: 0,
            is_legal: false,
            uses: Vec::new(),
            scope: None,
            cfg_changed: false,
            combines: false,
            untouched: None,
            recent_constants: [Value::NONE; 64],
            shares: true,
            block: Block::ENTRY,
            epoch: 0,
            after_float_barrier: 0,
        }
    }

    /// Every block that can be reached must have been ended.
    pub fn finish(self) {
        if self.cfg_changed && self.refusal.is_none() {
            self.dag.analyse_control_flow();
        }
    }

    pub fn new_block(&mut self) -> Block {
        self.cfg_changed = true;
        self.dag.graph.blocks.push(BlockData::default());
        Block(self.block_count() as u32 - 1)
    }

    /// Starts a block, once the last has ended.
    pub fn begin(&mut self, block: Block) {
        let graph = &mut self.dag.graph;
        let empty = |len: usize| len as u32..len as u32;
        let data = &mut graph.blocks[block.index()];
        data.nodes = empty(graph.nodes.len());
        data.parameters = empty(graph.parameters.len());
        data.edges = empty(graph.edges.len());
        data.notes = empty(graph.notes.len());
        self.epoch = data.nodes.start;
        self.after_float_barrier = data.nodes.start;
        self.block = block;
    }

    pub fn block(&self) -> Block {
        self.block
    }

    /// Asks of the old block that is being rebuilt, since a rule may have begun one that `cfg` lacks.
    pub fn is_in_loop(&self) -> bool {
        self.scope.is_some_and(|block| self.cfg.loop_of(block).is_some())
    }

    fn current(&mut self) -> &mut BlockData {
        &mut self.dag.graph.blocks[self.block.index()]
    }

    pub fn mark_cold(&mut self) {
        self.current().is_cold = true;
    }

    /// Adds a parameter to the current block.
    pub fn parameter(&mut self, ty: Type) -> Value {
        let value = self.append(Expr::new(Op::Parameter, ty, &[]));
        self.dag.graph.parameters.push(value);
        self.current().parameters.end += 1;
        value
    }

    /// Adds an edge to the current block. Its terminator must be built next.
    pub fn edge(&mut self, target: Block, weight: u32, arguments: &[Value]) {
        let arguments = append(&mut self.dag.graph.lists, arguments);
        self.dag.graph.edges.push(Edge { target, weight, arguments });
        self.current().edges.end += 1;
    }

    /// Takes back the edges of the branch that is being built, with their arguments.
    pub(crate) fn take_branch_edges(&mut self) -> [(Edge, Values); 2] {
        self.current().edges.end -= 2;
        let [no, yes] =
            [(); 2].map(|()| self.dag.graph.edges.pop().expect("a branch has two edges"));
        [yes, no].map(|edge| (edge.clone(), self.arguments(&edge).into()))
    }

    /// Ends the block with a jump along one of its edges, and drops the others.
    pub(crate) fn take_edge(&mut self, index: usize) -> Value {
        let first = self.current().edges.start;
        self.dag.graph.edges.swap(first as usize, first as usize + index);
        self.dag.graph.edges.truncate(first as usize + 1);
        self.current().edges.end = first + 1;
        self.cfg_changed = true;
        self.effect(Op::Jump, &[])
    }

    /// Records that the variable of a debug record has this value from here on.
    pub fn note(&mut self, record: u32, value: Option<Value>) {
        self.push_note(record, value.filter(|&value| self.can_be_noted(value)));
    }

    /// Of the constants, a note can name only a place in the frame, and a scalar that fits a
    /// register. Keeping any other could make a pass run that the code alone does not need.
    pub(crate) fn can_be_noted(&self, value: Value) -> bool {
        let ty = self.ty(value);
        match self.op(value) {
            Op::Const(_) => !ty.is_vector() && ty.bits() <= 64 && self.vectors.is_legal_type(ty),
            Op::Frame(_) => true,
            _ => !self.is_constant(value),
        }
    }

    pub(crate) fn push_note(&mut self, record: u32, value: Option<Value>) {
        let before = Value(self.node_count() as u32);
        self.dag.graph.notes.push(Note { before, value, record });
        self.current().notes.end += 1;
    }

    /// Reports something that faro cannot compile, and gives a value to carry on with.
    pub fn refuse(&mut self, ty: Type, message: String) -> Value {
        self.dag.refusal.get_or_insert(Refusal { location: self.location, message });
        self.make(Op::Poison, ty, &[])
    }

    /// Whether a plain load could be made again here, and read the same bytes.
    pub fn is_in_epoch(&self, load: Value) -> bool {
        load.0 >= self.epoch
    }

    /// The effect that began the current epoch, unless the block did.
    pub(crate) fn last_effect(&self) -> Option<Value> {
        let effect = Value(self.epoch.checked_sub(1)?);
        (self.node(effect).block == self.block).then_some(effect)
    }

    /// Whether the node being built is likely the only user of `value`. Only for choosing between
    /// equally right results.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|&uses| uses <= 1)
    }

    /// Whether legalisation is past, so that only what the target selects is worth building.
    pub fn is_legal(&self) -> bool {
        self.is_legal
    }

    pub fn build(&mut self, e: Expr) -> Value {
        // A third of all nodes are scalar constants and jumps, which no rule changes.
        if e.operands.is_empty() && is_legal_scalar(e.ty) {
            return self.insert(e);
        }
        // One operand order: constants last, otherwise the older value first.
        if let &[x, y] = e.operands
            && let Some(op) = e.op.swapped()
            && self.rank(x) > self.rank(y)
        {
            return self.build(Expr { op, operands: &[y, x], ..e });
        }
        self.depth += 1;
        let replaced = fold::fold(self, e).or_else(|| (self.rules)(self, e));
        self.depth -= 1;
        replaced.unwrap_or_else(|| self.insert(e))
    }

    /// Builds the old node that a pass is at, and has no reason of its own to change. Unless an
    /// operand has changed, no rule has one either, and the node is only copied. So a pass costs
    /// little in the parts of a function that do not concern it.
    #[inline(always)]
    pub fn rebuild(&mut self, e: Expr) -> Value {
        let Some(is_combined) = self.untouched.take() else { return self.build(e) };
        let value = self.append(e);
        let nodes = &mut self.dag.graph.nodes;
        nodes[value.index()].is_combined = is_combined;
        // CSE finds the copy only where that takes no hashing.
        if matches!(nodes[value.index()].kind, Kind::Pure | Kind::Guarded)
            && let Some(newest) = e.operands.iter().max()
            && let first_user @ &mut Value::NONE = &mut nodes[newest.index()].first_user
        {
            *first_user = value;
        }
        value
    }

    #[inline]
    fn rank(&self, value: Value) -> (u8, Value) {
        let class = match self.op(value) {
            _ if !self.is_constant(value) => 0,
            Op::Undef | Op::Poison => 3,
            Op::Const(_) | Op::WideConst(_) | Op::Lanes(_) => 2,
            Op::Symbol(..) | Op::Frame(_) => 1,
            _ => 0,
        };
        (class, value)
    }

    /// Makes the node as it is, or finds a common subexpression.
    ///
    /// An equal node may stand in only if it dominates this place and would still give the same
    /// value here. So a load must be in this epoch, and a float operation after the last barrier.
    /// It keeps only the no-wrap flags that both have, which refines it for its earlier users.
    pub fn insert(&mut self, e: Expr) -> Value {
        let kind = self.kind_of(e.op);
        if kind != Kind::Constant && !(self.shares && matches!(kind, Kind::Pure | Kind::Guarded)) {
            return self.push(e, kind);
        }
        let (next, key) = (Value(self.node_count() as u32), may_wrap(e));
        let Dag { graph, shared, cfg, function, .. } = &mut *self.dag;
        let is_available = |graph: &Graph, earlier: Value| {
            let home = graph.node(earlier).block;
            match e.op {
                Op::Load => earlier.0 >= self.epoch,
                // The outgoing arguments move with the stack pointer.
                Op::Add if matches!(graph.op(e.operands[0]), Op::Frame(FramePlace::Outgoing)) => {
                    earlier.0 >= self.epoch
                }
                op if function.has_float_barriers && op.stays_between_barriers(e.ty) => {
                    earlier.0 >= self.after_float_barrier
                }
                _ if kind == Kind::Constant || home == self.block => true,
                _ => self.scope.is_some_and(|scope| cfg.dominates(home, scope)),
            }
        };
        if let Some(&newest) = e.operands.iter().max()
            && let earlier = graph.node(newest).first_user
            && (earlier == Value::NONE || may_wrap(graph.expr(earlier)) == key)
        {
            if earlier != Value::NONE && is_available(graph, earlier) {
                graph.nodes[earlier.index()].flags -= NO_WRAP - e.flags;
                return earlier;
            }
            graph.nodes[newest.index()].first_user = next;
        } else {
            let entry = shared.entry(
                FxBuildHasher.hash_one(key),
                |&earlier| may_wrap(graph.expr(earlier)) == key,
                |&earlier| FxBuildHasher.hash_one(may_wrap(graph.expr(earlier))),
            );
            let earlier = entry.or_insert(next).into_mut();
            if *earlier != next && is_available(graph, *earlier) {
                graph.nodes[earlier.index()].flags -= NO_WRAP - e.flags;
                return *earlier;
            }
            *earlier = next;
        }
        self.push(e, kind)
    }

    /// Makes the node as it is, without CSE.
    #[inline]
    pub fn append(&mut self, e: Expr) -> Value {
        self.push(e, self.kind_of(e.op))
    }

    #[inline]
    fn kind_of(&self, op: Op) -> Kind {
        if self.is_strict(op) { Kind::Effect } else { op.kind() }
    }

    #[inline(always)]
    fn push(&mut self, e: Expr, kind: Kind) -> Value {
        let graph = &mut self.dag.graph;
        let operands = if e.operands.len() <= INLINE {
            std::array::from_fn(|at| e.operands.get(at).copied().unwrap_or(Value::NONE))
        } else {
            let list = append(&mut graph.lists, e.operands);
            [Value(list.start), Value(list.end), Value::NONE]
        };
        let node = Node {
            op: e.op,
            kind,
            ty: e.ty,
            flags: e.flags,
            block: self.block,
            location: self.location,
            is_combined: self.combines,
            arity: e.operands.len().min(INLINE + 1) as u8,
            operands,
            first_user: Value::NONE,
        };
        let value = Value(graph.nodes.len() as u32);
        graph.has_vectors |= e.ty.is_vector();
        graph.has_illegal_types |= !self.dag.vectors.is_legal_type(e.ty);
        // A constant may be made between blocks, and must not displace the terminator.
        if kind != Kind::Constant {
            graph.blocks[self.block.index()].nodes.end = value.0 + 1;
        }
        if node.starts_epoch() {
            self.epoch = value.0 + 1;
            if e.op.is_float_barrier() {
                self.after_float_barrier = value.0 + 1;
                self.dag.function.has_float_barriers = true;
            }
        }
        graph.nodes.push(node);
        value
    }
}
