//! A function's nodes, blocks and edges, and the ways to look at them.

use crate::HashMap;
use crate::ids::slice;
use crate::{
    Block, Call, CallId, Cfg, Flags, Kind, LandingPad, Lane, MaskId, Op, Signature, SlotId, Symbol,
    SymbolId, Tables, Type, Value, VectorRegisters,
};
use faro_isa::Reg;
use std::ops::{Deref, Range};

/// One function. Its entry block has no parameters and no predecessors. It is reused for the next, to keep its memory.
#[derive(Default)]
pub struct Dag {
    pub graph: Graph,
    pub tables: Tables,
    pub function: Function,
    pub vectors: VectorRegisters,
    /// Current after each pass.
    pub cfg: Cfg,
    /// The first thing that could not be compiled. The graph means nothing once this is set.
    pub refusal: Option<Refusal>,
    /// The graph before the last rebuild.
    pub(crate) spare: Graph,
    /// The table for common subexpression elimination.
    pub(crate) shared: hashbrown::HashTable<Value>,
}

/// What holds for the function as a whole.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The index of its symbol in the module.
    pub symbol: u32,
    pub signature: Signature,
    pub goal: Goal,
    /// `strictfp`: the program sets the floating-point environment, and reads its exceptions.
    pub is_strict: bool,
    /// Whether any node, live or not, [is a float barrier](Op::is_float_barrier).
    pub has_float_barriers: bool,
    /// Some lifetime marker names no one slot, so the others do not tell when a slot is dead.
    pub has_unknown_lifetimes: bool,
    /// Set by the legaliser, whose expansions view narrow lanes as wide ones. From then on a poison
    /// lane is junk that must not spoil the lanes beside it.
    pub has_junk_lanes: bool,
    /// `noimplicitfloat`: scalar code must not come to use vector registers.
    pub avoids_vectors: bool,
    /// The IR index of every block whose address is taken, and where its label goes.
    pub labels: Vec<(u32, Option<Block>)>,
    /// Whether nothing has to happen between its last call and its return.
    pub allows_tail_calls: bool,
    /// Whether calls of runtime functions go through the GOT.
    pub runtime_skips_plt: bool,
    pub personality: Option<Symbol>,
    pub landing_pads: Vec<LandingPad>,
    /// `None` catches everything.
    pub exception_types: Vec<Option<Symbol>>,
    /// The address that a return writes its results to or hands back, if there is one.
    pub result_address: Option<Value>,
    /// The variable that a `swifterror` parameter points to.
    pub error_address: Option<Value>,
    /// The bytes of its stack arguments that the function pops.
    pub popped_bytes: u32,
    /// How many of its results come back on the x87's stack.
    pub x87_results: usize,
    /// Whether it writes a trampoline, which runs from the stack.
    pub needs_executable_stack: bool,
    /// Where `va_start` finds the variable arguments.
    pub variadic: Option<Variadic>,
    /// If a `musttail` call hands the variable arguments on: the registers that may hold them.
    pub forwarded: Option<Vec<(Reg, Value)>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variadic {
    /// `None` where the caller provides the room, just before its stack arguments.
    pub saved_registers: Option<SlotId>,
    pub integer_offset: u32,
    pub float_offset: u32,
    pub stack_offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Goal {
    /// `-O0` and `optnone`: nothing is shared across blocks, and the optional passes are off.
    #[default]
    QuickCompile,
    Speed,
    Size,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub location: Location,
    pub message: String,
}

/// The index of the IR instruction that a node came from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location(pub u32);

impl Location {
    pub const NONE: Location = Location(u32::MAX);
}

#[derive(Clone, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) parameters: Vec<Value>,
    pub(crate) notes: Vec<Note>,
    /// Long operand lists, and the arguments of edges.
    pub(crate) lists: Vec<Value>,
    pub(crate) parameter_facts: HashMap<Value, Facts>,
    /// From `place`, which changes no count.
    pub(crate) placed_uses: Option<crate::Sweep>,
    pub(crate) has_vectors: bool,
    /// Whether any node, live or not, has a type that fits no register.
    pub(crate) has_illegal_types: bool,
}

/// What is known of a block parameter, from the arguments on all its edges.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub bits: crate::KnownBits,
    pub sign_bits: u32,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub op: Op,
    /// Kept here, since every pass asks it of every node.
    pub kind: Kind,
    pub ty: Type,
    pub flags: Flags,
    pub block: Block,
    pub location: Location,
    /// Whether it has been through the combiner's rules as it stands, with the operands that it has.
    pub(crate) is_combined: bool,
    /// Past `INLINE`, the first two operands are the bounds of a range of `Graph::lists`.
    pub(crate) arity: u8,
    /// Spare ones are [`Value::NONE`]. The hottest loops take all alike, since the processor would
    /// often mispredict how many there are.
    pub(crate) operands: [Value; INLINE],
    /// The first shared node whose newest operand this is. Most have only one, and need no hashing.
    pub(crate) first_user: Value,
}

impl Node {
    /// Whether a plain load may not move across it.
    #[inline]
    pub fn starts_epoch(&self) -> bool {
        self.kind == Kind::Effect
            && !matches!(self.op, Op::LifetimeStart(_) | Op::KeepAlive)
            && !self.op.uses_environment()
    }
}

/// A node that is about to be made.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Expr<'a> {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub operands: &'a [Value],
}

impl<'a> Expr<'a> {
    pub fn new(op: Op, ty: Type, operands: &'a [Value]) -> Expr<'a> {
        Expr { op, ty, flags: Flags::empty(), operands }
    }

    pub fn with_flags(self, flags: Flags) -> Expr<'a> {
        Expr { flags, ..self }
    }

    pub fn view(self) -> (Op, &'a [Value]) {
        (self.op, self.operands)
    }
}

pub(crate) const INLINE: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    pub nodes: Range<u32>,
    pub parameters: Range<u32>,
    pub edges: Range<u32>,
    pub notes: Range<u32>,
    pub is_cold: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: Block,
    /// Relative to the block's other edges. All are 0 where the source gave none.
    pub weight: u32,
    pub(crate) arguments: Range<u32>,
}

/// Says that a source variable has a value from some point on.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// The note takes effect before this node.
    pub before: Value,
    /// `None` once the value is gone.
    pub value: Option<Value>,
    /// The source's number for the debug record.
    pub record: u32,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub fn node(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.node(value).op
    }

    #[inline]
    pub fn kind(&self, value: Value) -> Kind {
        self.node(value).kind
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.kind(value) == Kind::Constant
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.node(value).flags
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        self.operands_of(self.node(value))
    }

    #[inline]
    pub(crate) fn operands_of<'a>(&'a self, node: &'a Node) -> &'a [Value] {
        match node.operands.get(..node.arity as usize) {
            Some(inline) => inline,
            None => slice(&self.lists, &(node.operands[0].0..node.operands[1].0)),
        }
    }

    /// For matching: `if let (Op::Add, &[x, y]) = dag.view(value)`.
    #[inline]
    pub fn view(&self, value: Value) -> (Op, &[Value]) {
        (self.op(value), self.operands(value))
    }

    #[inline]
    pub fn expr(&self, value: Value) -> Expr<'_> {
        let node @ &Node { op, ty, flags, .. } = self.node(value);
        Expr { op, ty, flags, operands: self.operands_of(node) }
    }

    /// Whether any node, live or not, is a vector.
    pub fn has_vectors(&self) -> bool {
        self.has_vectors
    }

    /// Whether the node or one of its operands is a vector.
    #[inline]
    pub fn involves_vectors(&self, e: Expr) -> bool {
        e.ty.is_vector()
            || (self.has_vectors && e.operands.iter().any(|&operand| self.ty(operand).is_vector()))
    }

    /// Every node, live or not.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.nodes.len() as u32).map(Value)
    }

    /// The block's nodes in order, with whatever constants were first made there.
    #[inline]
    pub fn body(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> + use<> {
        self.blocks[block.index()].nodes.clone().map(Value)
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        Value(self.blocks[block.index()].nodes.end - 1)
    }

    #[inline]
    pub fn parameters(&self, block: Block) -> &[Value] {
        slice(&self.parameters, &self.blocks[block.index()].parameters)
    }

    #[inline]
    pub fn edges(&self, block: Block) -> &[Edge] {
        slice(&self.edges, &self.blocks[block.index()].edges)
    }

    #[inline]
    pub fn arguments(&self, edge: &Edge) -> &[Value] {
        slice(&self.lists, &edge.arguments)
    }

    #[inline]
    pub fn notes(&self, block: Block) -> &[Note] {
        slice(&self.notes, &self.blocks[block.index()].notes)
    }

    /// Whether the source marks the block as seldom run.
    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.blocks.clear();
        self.edges.clear();
        self.parameters.clear();
        self.notes.clear();
        self.lists.clear();
        self.parameter_facts.clear();
        self.placed_uses = None;
        (self.has_vectors, self.has_illegal_types) = (false, false);
    }
}

impl Deref for Dag {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

impl Dag {
    pub fn optimizes(&self) -> bool {
        self.function.goal != Goal::QuickCompile
    }

    /// Whether a value of the type fits one register.
    #[inline]
    pub fn is_legal_type(&self, ty: Type) -> bool {
        self.vectors.is_legal_type(ty)
    }

    pub fn mask(&self, id: MaskId) -> &[Lane] {
        self.tables.masks.get(id.0)
    }

    pub fn symbol(&self, id: SymbolId) -> Symbol {
        self.tables.symbols.get(id.0)[0]
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.tables.calls[id.index()]
    }
}
