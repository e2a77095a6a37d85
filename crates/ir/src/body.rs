//! A function's body: flat arenas of instructions, operands and blocks, and the view onto them.

use std::ops::Range;

use crate::metadata::{Assignment, Attachment, DebugLoc, DebugRecord, Location};
use crate::pool::Span;
use crate::{
    Attr, Attrs, Bundle, Call, CallId, Callee, Const, Constant, Flags, Global, GlobalId, Header,
    Intrinsic, Md, Module, Op, Pool, Position, Result, Scope, Type,
};

id! {
    /// An instruction. They are numbered from 0 in source order, through all blocks.
    Inst
}

id! {
    /// A basic block. They are numbered in source order, and 0 is the entry.
    Block
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The function's parameter with this index.
    Argument(u32),
    Inst(Inst),
    Const(Const),
}

impl Value {
    /// The constant, if this is one.
    #[inline]
    pub fn as_const(self) -> Option<Const> {
        match self {
            Value::Const(constant) => Some(constant),
            _ => None,
        }
    }
}

/// An instruction with its lists resolved.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub op: Op,
    /// The type of the result, which may be `void`.
    pub ty: Type,
    pub flags: Flags,
    /// In the order that [`Op`] gives.
    pub operands: &'a [Value],
    /// A terminator's successors, or a phi's predecessors.
    pub blocks: &'a [Block],
    pub position: Position,
}

/// An instruction's lists begin where those of the one before it end.
#[derive(Clone, Copy, Debug)]
struct Stored {
    op: Op,
    ty: Type,
    flags: Flags,
    position: Position,
    operands: (u32, u32),
    blocks: (u32, u32),
}

/// The arenas of one body. A reader clears and refills them, so their memory is reused.
///
/// The public tables are the reader's to fill. To add an instruction it pushes the operands and
/// blocks, and then calls [`Body::push`].
#[derive(Debug, Default)]
pub struct Body {
    instructions: Vec<Stored>,
    block_ends: Vec<u32>,
    calls: Vec<Call>,
    argument_attrs: Vec<Attrs>,
    bundles: Vec<Bundle>,
    /// The operands of all instructions, in order.
    pub operands: Vec<Value>,
    /// The block lists of all instructions, in order.
    pub targets: Vec<Block>,
    /// Each `blockaddress` label of this function, wherever it is used, sorted by block.
    pub labels: Vec<(u32, Block)>,
    /// The function's own, which bitcode keeps with the body.
    pub own_attachments: Vec<(Attachment, Md)>,
    /// Sorted by instruction.
    pub attachments: Vec<(Inst, Attachment, Md)>,
    /// The `!dbg` of each instruction, as far as the last that has one.
    pub locations: Vec<Option<DebugLoc>>,
    /// Sorted by the instruction that they come before.
    pub debug_records: Vec<DebugRecord>,
    /// The operands of all debug records.
    pub debug_operands: Vec<Value>,
}

impl Body {
    /// Empties the body and its overlay, and keeps their memory.
    pub fn clear(&mut self, overlay: &mut Pool) {
        overlay.clear();
        self.instructions.clear();
        self.block_ends.clear();
        self.calls.clear();
        self.argument_attrs.clear();
        self.bundles.clear();
        self.operands.clear();
        self.targets.clear();
        self.labels.clear();
        self.own_attachments.clear();
        self.attachments.clear();
        self.locations.clear();
        self.debug_records.clear();
        self.debug_operands.clear();
    }

    /// Adds an instruction that owns the operands and blocks pushed since the last one.
    /// A terminator ends the block.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, flags: Flags, position: Position) -> Inst {
        let inst = Inst(self.instructions.len() as u32);
        let last = self.instructions.last();
        let operands = (last.map_or(0, |last| last.operands.1), self.operands.len() as u32);
        let blocks = (last.map_or(0, |last| last.blocks.1), self.targets.len() as u32);
        self.instructions.push(Stored { op, ty, flags, position, operands, blocks });
        if op.is_terminator() {
            self.block_ends.push(inst.0 + 1);
        }
        inst
    }

    /// Moves the instructions, with their lists and locations, to a body of their own, so that they
    /// can be pushed again. The other tables stay, with the old numbers.
    pub(crate) fn take_instructions(&mut self) -> Body {
        use std::mem::take;
        Body {
            instructions: take(&mut self.instructions),
            block_ends: take(&mut self.block_ends),
            operands: take(&mut self.operands),
            targets: take(&mut self.targets),
            locations: take(&mut self.locations),
            ..Body::default()
        }
    }

    /// Adds a call, with the attributes of each argument.
    pub fn push_call(&mut self, mut call: Call, arguments: &[Attrs], bundles: &[Bundle]) -> CallId {
        call.argument_attrs = Span::append(&mut self.argument_attrs, arguments);
        call.bundles = Span::append(&mut self.bundles, bundles);
        self.calls.push(call);
        CallId(self.calls.len() as u32 - 1)
    }

    /// Offers every operand, callee and debug operand for replacement, as forward references need.
    pub fn replace_values(&mut self, mut replace: impl FnMut(&mut Value)) {
        self.operands.iter_mut().for_each(&mut replace);
        self.debug_operands.iter_mut().for_each(&mut replace);
        for call in &mut self.calls {
            if let Callee::Value(callee) = &mut call.callee {
                replace(callee);
            }
        }
    }

    /// Whether the next instruction begins a block.
    #[inline]
    pub fn is_between_blocks(&self) -> bool {
        self.block_ends.last().map_or(0, |&end| end as usize) == self.instructions.len()
    }

    /// Sets more flags on an instruction.
    pub fn add_flags(&mut self, inst: Inst, flags: Flags) {
        self.instructions[inst.index()].flags |= flags;
    }

    /// Sets the `!dbg` of the last instruction.
    #[inline]
    pub fn set_location(&mut self, location: DebugLoc) {
        if let Some(before) = self.instructions.len().checked_sub(1) {
            self.locations.resize(before, None);
            self.locations.push(Some(location));
        }
    }

    /// The number of instructions.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.instructions.len()
    }

    /// The number of blocks.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.block_ends.len()
    }

    /// Every block, in source order. Some may be unreachable.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.block_ends.len() as u32).map(Block)
    }

    /// The instructions of a block: its phis first, its terminator last.
    #[inline]
    pub fn insts(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + Clone + use<> {
        let start = block.index().checked_sub(1).map_or(0, |before| self.block_ends[before]);
        (start..self.block_ends[block.index()]).map(Inst)
    }

    /// The last instruction of a block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        Inst(self.block_ends[block.index()] - 1)
    }

    /// The successors of a block, one for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        let (start, end) = self.instructions[self.terminator(block).index()].blocks;
        &self.targets[start as usize..end as usize]
    }

    /// The block that holds `inst`, by binary search.
    pub fn block_of(&self, inst: Inst) -> Block {
        Block(self.block_ends.partition_point(|&end| end <= inst.0) as u32)
    }

    /// An instruction.
    #[inline]
    pub fn inst(&self, inst: Inst) -> Instruction<'_> {
        let Stored { op, ty, flags, position, operands, blocks } = self.instructions[inst.index()];
        let range = |(start, end): (u32, u32)| start as usize..end as usize;
        let (operands, blocks) = (&self.operands[range(operands)], &self.targets[range(blocks)]);
        Instruction { op, ty, flags, operands, blocks, position }
    }

    /// The operation of each instruction, in order.
    pub(crate) fn ops(&self) -> impl DoubleEndedIterator<Item = &Op> + ExactSizeIterator {
        self.instructions.iter().map(|stored| &stored.op)
    }

    /// The type of an instruction's result.
    #[inline]
    pub fn inst_type(&self, inst: Inst) -> Type {
        self.instructions[inst.index()].ty
    }

    /// Every call, in source order.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// A call's callee, signature and attributes.
    #[inline]
    pub fn call(&self, call: CallId) -> &Call {
        &self.calls[call.index()]
    }

    /// The attributes at the call, one set for each argument.
    #[inline]
    pub fn argument_attrs(&self, call: &Call) -> &[Attrs] {
        &self.argument_attrs[call.argument_attrs.range()]
    }

    /// The operand bundles of a call.
    pub fn bundles(&self, call: &Call) -> &[Bundle] {
        &self.bundles[call.bundles.range()]
    }

    /// The node of one kind that is attached to `inst`.
    pub fn attachment(&self, inst: Inst, kind: Attachment) -> Option<Md> {
        let first = self.attachments.partition_point(|entry| entry.0 < inst);
        let mut attached = self.attachments[first..].iter().take_while(|entry| entry.0 == inst);
        attached.find(|entry| entry.1 == kind).map(|entry| entry.2)
    }

    /// The node of one kind that is attached to the function: its `DISubprogram`, for one.
    pub fn own_attachment(&self, kind: Attachment) -> Option<Md> {
        self.own_attachments.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// The values that a debug record describes.
    pub fn record_operands(&self, record: &DebugRecord) -> &[Value] {
        let Range { start, end } = record.operands;
        &self.debug_operands[start as usize..end as usize]
    }

    /// The address operand of a `#dbg_assign`.
    pub fn assigned_address(&self, assignment: Assignment) -> Option<Value> {
        assignment.address.map(|index| self.debug_operands[index as usize])
    }
}

/// A defined function with its body. It dereferences to the [`Body`].
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub module: &'a Module<'a>,
    pub id: GlobalId,
    /// The function's name, linkage and section.
    pub symbol: &'a Global<'a>,
    /// Its convention and attributes.
    pub header: &'a Header,
    pub result: Type,
    pub params: &'a [Type],
    pub variadic: bool,
    pub body: &'a Body,
    /// Resolves the types and constants of both the module and the body.
    pub scope: Scope<'a>,
}

impl std::ops::Deref for Function<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> Function<'a> {
    /// The view of `body`, whose new types and constants are in `overlay`.
    pub fn new(
        module: &'a Module<'a>,
        id: GlobalId,
        body: &'a Body,
        overlay: &'a Pool,
    ) -> Result<Function<'a>> {
        let symbol = module.global(id);
        let scope = Scope::new(&module.pool, overlay);
        let (Some(header), Some((result, params, variadic))) =
            (symbol.header(), scope.signature(symbol.value_type))
        else {
            bail!("only a function has a body");
        };

        Ok(Function { module, id, symbol, header, result, params, variadic, body, scope })
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Argument(index) => self.params[index as usize],
            Value::Inst(inst) => self.body.inst_type(inst),
            Value::Const(constant) => self.scope.const_type(constant),
        }
    }

    /// What `value` is, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Constant<'a>> {
        match value {
            Value::Const(constant) => Some(self.scope.constant(constant)),
            _ => None,
        }
    }

    /// The value zero-extended, if it is an integer constant that fits 64 bits.
    #[inline]
    pub fn unsigned(&self, value: Value) -> Option<u64> {
        match value {
            Value::Const(constant) => self.scope.unsigned(constant),
            _ => None,
        }
    }

    /// The global whose address `value` is.
    #[inline]
    pub fn global(&self, value: Value) -> Option<GlobalId> {
        match self.constant(value)? {
            Constant::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The lanes of a `shufflevector` mask; `None` is an undefined lane, which gives poison.
    pub fn mask(&self, mask: Value) -> impl ExactSizeIterator<Item = Option<u32>> + use<'a> {
        let (scope, constant) = (self.scope, self.constant(mask));
        (0..scope.lanes(self.type_of(mask)).unwrap_or(0)).map(move |lane| match constant? {
            Constant::Zero => Some(0),
            Constant::Aggregate(lanes) => scope.unsigned(lanes[lane as usize]).map(|i| i as u32),
            _ => None,
        })
    }

    /// The header of the function that `call` calls directly, with the same signature.
    pub fn callee_header(&self, call: &Call) -> Option<&'a Header> {
        let Callee::Value(callee) = call.callee else {
            return None;
        };
        let callee = self.module.global(self.global(callee)?);
        if callee.value_type == call.signature { callee.header() } else { None }
    }

    /// Whether the call or its callee has a function attribute.
    pub fn call_has(&self, call: &Call, attr: Attr) -> bool {
        call.attrs.has(attr) || self.callee_header(call).is_some_and(|f| f.attrs.has(attr))
    }

    /// Whether any call may return twice. `__builtin_setjmp` does so without the attribute.
    pub fn calls_setjmp(&self) -> bool {
        self.calls().iter().any(|call| {
            matches!(call.callee, Callee::Intrinsic(Intrinsic::EhSjLjSetjmp, _))
                || self.call_has(call, Attr::ReturnsTwice)
        })
    }

    /// The `!prof` branch weights of `inst`, one for each successor or arm of a `select`.
    /// Malformed weights count as none, since they are only a hint.
    pub fn branch_weights(&self, inst: Inst) -> Option<smallvec::SmallVec<[u32; 4]>> {
        let node = self.module.node(self.attachment(inst, Attachment::Prof)?).ok()?;
        let mut operands = node.operands();
        if operands.next()?.as_bytes()? != b"branch_weights" {
            return None;
        }
        let weights = operands.filter_map(|operand| operand.as_int()).map(|weight| weight as u32);
        let weights: smallvec::SmallVec<_> = weights.collect();
        let instruction = self.inst(inst);
        let expected = if instruction.op == Op::Select { 2 } else { instruction.blocks.len() };
        (weights.len() == expected).then_some(weights)
    }

    /// The `!dbg` of `inst`.
    pub fn location(&self, inst: Inst) -> Result<Option<Location>> {
        let location = self.locations.get(inst.index()).copied().flatten();
        location.map(|location| self.module.location(location)).transpose()
    }
}
