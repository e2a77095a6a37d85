//! Short ways to build the commonest nodes.

use crate::{
    Block, Builder, Call, CallId, CallSite, Expr, FloatCond, FramePlace, IntCond, Lane, MaskId, Op,
    Passed, Reach, Sign, Signature, Slot, SlotId, SlotRole, Symbol, SymbolId, SymbolName, Tail,
    Type, Value,
};
use smallvec::SmallVec;

impl Builder<'_> {
    #[inline]
    pub fn make(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.build(Expr::new(op, ty, operands))
    }

    pub fn effect(&mut self, op: Op, operands: &[Value]) -> Value {
        self.make(op, Type::VOID, operands)
    }

    pub fn unary(&mut self, op: Op, x: Value) -> Value {
        self.make(op, self.ty(x), &[x])
    }

    pub fn binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        self.make(op, self.ty(x), &[x, y])
    }

    /// `x op constant`, with the constant cut or zero-extended to the type of `x`.
    pub fn binary_with(&mut self, op: Op, x: Value, constant: u64) -> Value {
        let y = self.constant(self.ty(x), constant);
        self.binary(op, x, y)
    }

    pub fn not(&mut self, x: Value) -> Value {
        let ones = self.signed_constant(self.ty(x), -1);
        self.binary(Op::Xor, x, ones)
    }

    pub fn negate(&mut self, x: Value) -> Value {
        let zero = self.constant(self.ty(x), 0);
        self.binary(Op::Sub, zero, x)
    }

    pub fn compare(&mut self, cond: IntCond, x: Value, y: Value) -> Value {
        self.make(Op::Compare(cond), self.ty(x).of(Type::I1), &[x, y])
    }

    pub fn compare_with(&mut self, cond: IntCond, x: Value, constant: u64) -> Value {
        let y = self.constant(self.ty(x), constant);
        self.compare(cond, x, y)
    }

    pub fn compare_floats(&mut self, cond: FloatCond, x: Value, y: Value) -> Value {
        self.make(Op::FCompare(cond), self.ty(x).of(Type::I1), &[x, y])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.make(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    /// A select as a branch with these weights, and the join at which building goes on.
    pub fn select_by_branch(
        &mut self,
        condition: Value,
        sides: [Value; 2],
        weights: [u32; 2],
    ) -> Value {
        // Unlike a select, a branch on poison is undefined.
        let condition = self.unary(Op::Freeze, condition);
        let [yes, no] = weights.map(|weight| Exit { weight, ..self.new_block().into() });
        let join = self.new_block();
        self.branch(condition, yes, no);
        for (exit, side) in [yes, no].into_iter().zip(sides) {
            self.begin(exit.target);
            self.jump(join, &[side]);
        }
        self.begin(join);
        self.parameter(self.ty(sides[0]))
    }

    pub fn bitcast(&mut self, x: Value, ty: Type) -> Value {
        self.make(Op::Bitcast, ty, &[x])
    }

    /// Truncates or extends an integer, or leaves it.
    pub fn convert(&mut self, sign: Sign, x: Value, ty: Type) -> Value {
        let op = if ty.bits() < self.ty(x).bits() { Op::Trunc } else { Op::Extend(sign) };
        self.make(op, ty, &[x])
    }

    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        self.binary_with(Op::Add, address, bytes as u64)
    }

    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.make(Op::Load, ty, &[address])
    }

    pub fn store(&mut self, address: Value, value: Value) -> Value {
        self.effect(Op::Store, &[address, value])
    }

    /// The result has the element type of the first source, and a lane for each of `mask`.
    pub fn shuffle(&mut self, sources: &[Value], mask: &[Lane]) -> Value {
        let id = MaskId(self.dag.tables.masks.intern(mask));
        self.make(Op::Shuffle(id), self.ty(sources[0]).by(mask.len()), sources)
    }

    pub fn splat(&mut self, scalar: Value, lanes: usize) -> Value {
        let vector = self.make(Op::FromScalar, self.ty(scalar).by(lanes), &[scalar]);
        self.shuffle(&[vector], &SmallVec::<[Lane; 32]>::from_elem(Lane::of(0, 0), lanes))
    }

    pub fn extract(&mut self, vector: Value, lane: usize) -> Value {
        self.make(Op::Extract(lane as u32), self.ty(vector).element(), &[vector])
    }

    pub fn insert_lane(&mut self, vector: Value, scalar: Value, lane: usize) -> Value {
        let ty = self.ty(vector);
        let single = self.make(Op::FromScalar, ty, &[scalar]);
        let pick = |i| if i == lane { Lane::of(1, 0) } else { Lane::of(0, i) };
        self.shuffle(
            &[vector, single],
            &(0..ty.lanes()).map(pick).collect::<SmallVec<[Lane; 32]>>(),
        )
    }

    pub fn symbol_id(&mut self, symbol: Symbol) -> SymbolId {
        SymbolId(self.dag.tables.symbols.intern(&[symbol]))
    }

    /// The address of a symbol; of a thread-local one, this thread's.
    pub fn address_of(&mut self, symbol: Symbol) -> Value {
        let id = self.symbol_id(symbol);
        let is_thread_local = matches!(symbol.reach, Reach::ThreadLocal(_));
        self.make(
            if is_thread_local { Op::ThreadLocal(id) } else { Op::Symbol(id, 0) },
            Type::I64,
            &[],
        )
    }

    pub fn new_slot(&mut self, bytes: u64, align: u64, role: SlotRole) -> SlotId {
        self.dag.tables.slots.push(Slot { bytes, align, role });
        SlotId(self.tables.slots.len() as u32 - 1)
    }

    pub fn frame(&mut self, place: FramePlace) -> Value {
        self.make(Op::Frame(place), Type::I64, &[])
    }

    /// The address of a new slot.
    pub fn temporary(&mut self, bytes: u64, align: u64) -> Value {
        let slot = self.new_slot(bytes, align, SlotRole::Plain);
        self.frame(FramePlace::Slot(slot))
    }

    pub fn new_call(&mut self, call: Call) -> CallId {
        self.dag.tables.calls.push(call);
        CallId(self.tables.calls.len() as u32 - 1)
    }

    /// The address of a symbol of libc, libm or libgcc.
    pub fn runtime_address(&mut self, name: &'static str) -> Value {
        let reach = if self.function.runtime_skips_plt { Reach::NoPlt } else { Reach::Preemptible };
        self.address_of(Symbol { name: SymbolName::Runtime(name), reach })
    }

    /// Calls a function of libc, libm or libgcc. `result` may be `VOID`.
    pub fn call_runtime(&mut self, name: &'static str, result: Type, arguments: &[Value]) -> Value {
        let signature = Signature {
            parameters: arguments.iter().map(|&value| Passed::plain(self.ty(value))).collect(),
            results: (result != Type::VOID).then(|| Passed::plain(result)).into_iter().collect(),
            ..Signature::default()
        };
        let callee = self.runtime_address(name);
        let site = CallSite {
            callee,
            signature: &signature,
            arguments,
            tail: Tail::No,
            unwind: None,
            returns_twice: false,
            no_merge: false,
        };
        let results = { self.target }.call(self, &site).expect("not a tail call");
        results.first().copied().unwrap_or(callee)
    }

    /// [`Builder::call_runtime`] for a function that is given no pointer. It may become a tail call.
    pub fn call_arithmetic(
        &mut self,
        name: &'static str,
        result: Type,
        arguments: &[Value],
    ) -> Value {
        let earlier = self.tables.calls.len();
        let value = self.call_runtime(name, result, arguments);
        if let [call] = &mut self.dag.tables.calls[earlier..] {
            call.is_arithmetic = true;
        }
        value
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.edge(target, 0, arguments);
        self.effect(Op::Jump, &[]);
    }

    pub fn branch(&mut self, condition: Value, yes: Exit, no: Exit) {
        self.edge(yes.target, yes.weight, yes.arguments);
        self.edge(no.target, no.weight, no.arguments);
        self.effect(Op::Branch, &[condition]);
    }
}

/// An edge that is about to be made.
#[derive(Clone, Copy, Debug)]
pub struct Exit<'a> {
    pub target: Block,
    pub weight: u32,
    pub arguments: &'a [Value],
}

impl From<Block> for Exit<'_> {
    fn from(target: Block) -> Self {
        Exit { target, weight: 0, arguments: &[] }
    }
}
