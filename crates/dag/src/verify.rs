//! Checks what every pass may assume of a graph: its types, its edges, and definitions before uses.

use crate::{Block, Dag, Expr, Kind, Lane, Op, Spread, Sweep, Type, Value};

impl Dag {
    /// Describes the first fault. Dominance is checked only where it is computed: when optimising.
    pub fn verify(&self) -> Result<(), String> {
        for &block in self.cfg.order() {
            self.verify_exits(block).map_err(|fault| format!("{block}: {fault}"))?;
        }
        let sweep = Sweep::new(self);
        for &block in self.cfg.order() {
            let end = self.terminator(block);
            for value in self.body(block).filter(|&value| sweep.is_live(self, value)) {
                self.verify_node(value, block).map_err(|fault| {
                    let types: Vec<Type> =
                        self.operands(value).iter().map(|&x| self.ty(x)).collect();
                    format!(
                        "{block}: {value}: {} = {:?} of {types:?}: {fault}",
                        self.ty(value),
                        self.op(value)
                    )
                })?;
            }
            for edge in self.edges(block) {
                for (&parameter, &argument) in
                    self.parameters(edge.target).iter().zip(self.arguments(edge))
                {
                    if sweep.uses(parameter) != 0 && !self.is_available(argument, block, end) {
                        return Err(format!(
                            "{block}: the argument {argument} is not defined here"
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    fn verify_exits(&self, block: Block) -> Result<(), String> {
        if self.body(block).next().is_none() {
            return Err("it is empty".into());
        }
        let (op, edges) = (self.op(self.terminator(block)), self.edges(block));
        let is_right = match op {
            Op::Jump => edges.len() == 1,
            Op::Branch | Op::Call(_) => edges.len() == 2,
            Op::JumpTable(id) => self.tables.jump_tables[id.index()]
                .iter()
                .all(|&edge| (edge as usize) < edges.len()),
            Op::Asm(_) => !edges.is_empty(),
            Op::IndirectJump => true,
            _ => op.kind() == Kind::Terminator && edges.is_empty(),
        };
        if !is_right {
            return Err(format!("it ends in {op:?} with {} edges", edges.len()));
        }
        for edge in edges {
            let types = |values: &[Value]| values.iter().map(|&x| self.ty(x)).collect::<Vec<_>>();
            let (given, wanted) =
                (types(self.arguments(edge)), types(self.parameters(edge.target)));
            if given != wanted {
                return Err(format!(
                    "it passes {given:?} to {}, which takes {wanted:?}",
                    edge.target
                ));
            }
            let is_shared = self.cfg.predecessors(edge.target).len() != 1;
            if edge.target == Block::ENTRY || (matches!(op, Op::Call(_)) && is_shared) {
                return Err(format!("{} has too many predecessors", edge.target));
            }
        }
        Ok(())
    }

    fn is_available(&self, value: Value, block: Block, user: Value) -> bool {
        let node = self.node(value);
        match node.op.kind() {
            Kind::Constant => node.op != Op::Parts,
            _ if node.block == block => value < user,
            _ => {
                self.cfg.is_reachable(node.block)
                    && (!self.optimizes() || self.cfg.dominates(node.block, block))
            }
        }
    }

    fn verify_node(&self, value: Value, block: Block) -> Result<(), &'static str> {
        let e = self.expr(value);
        if e.op.kind() == Kind::Terminator && value != self.terminator(block) {
            return Err("a terminator is inside its block");
        }
        if !e.operands.iter().all(|&operand| self.is_available(operand, block, value)) {
            return Err("an operand is not defined here");
        }
        if e.op == Op::Parameter && self.parameters(block).binary_search(&value).is_err() {
            return Err("its block does not list it");
        }
        if matches!(e.op, Op::Argument(_)) && block != Block::ENTRY {
            return Err("it is outside the entry block");
        }
        if self.function.is_strict && e.op.uses_environment() && self.kind(value) != Kind::Effect {
            return Err("a strict operation is not an effect");
        }
        if self.has_right_types(e) { Ok(()) } else { Err("the types do not fit") }
    }

    fn has_right_types(&self, e: Expr) -> bool {
        let ty = e.ty;
        let types: smallvec::SmallVec<[Type; 4]> = e.operands.iter().map(|&x| self.ty(x)).collect();
        let are_own = |count: usize| types.len() == count && types.iter().all(|&other| other == ty);
        let same_shape = |x: Type, y: Type| x.of(y) == y;
        // After legalisation a true lane is all ones, at any width.
        let is_truth = |truth: Type, of: Type| {
            truth.is_int() && same_shape(truth, of) && (truth.is_vector() || truth == Type::I1)
        };
        let is_masked = |spread, address: Type, mask, data: Type| {
            is_truth(mask, data)
                && if spread == Spread::Scattered {
                    address.is_vector()
                } else {
                    address == Type::I64
                }
        };
        match (e.op, &types[..]) {
            (Op::Undef | Op::Poison | Op::Parameter | Op::Argument(_), []) => ty != Type::VOID,
            (Op::Const(bits), []) => ty.bits() <= 64 && bits & !ty.ones() == 0,
            (Op::WideConst(id), []) => {
                self.tables.limbs.get(id.0).len() == ty.bits().div_ceil(64) as usize
            }
            (Op::Lanes(id), []) => self.tables.lanes.get(id.0).len() == ty.lanes(),
            (
                Op::Symbol(..)
                | Op::Frame(_)
                | Op::SegmentBase(_)
                | Op::ThreadLocal(_)
                | Op::StackSave,
                [],
            ) => ty == Type::I64,
            (Op::Freeze | Op::Opaque, _) => are_own(1),
            (
                Op::Abs | Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros | Op::BitReverse,
                _,
            ) => ty.is_int() && are_own(1),
            (Op::ByteSwap, _) => ty.is_int() && ty.bits().is_multiple_of(8) && are_own(1),
            (
                Op::Add
                | Op::Sub
                | Op::Mul
                | Op::MulHigh(_)
                | Op::Div(_)
                | Op::Rem(_)
                | Op::And
                | Op::Or
                | Op::Xor,
                _,
            )
            | (
                Op::Shl
                | Op::Shr(_)
                | Op::Min(_)
                | Op::Max(_)
                | Op::AddSat(_)
                | Op::SubSat(_)
                | Op::ShlSat(_),
                _,
            ) => ty.is_int() && are_own(2),
            (Op::FunnelLeft | Op::FunnelRight, _) => ty.is_int() && are_own(3),
            (Op::Overflows(..) | Op::Compare(_), &[x, y]) => {
                x == y && x.is_int() && is_truth(ty, x)
            }
            (Op::ThreeWay(_), &[x, y]) => x == y && x.is_int() && ty.is_int() && same_shape(ty, x),
            (Op::Select, &[condition, yes, no]) => {
                yes == ty && no == ty && (condition == Type::I1 || is_truth(condition, ty))
            }
            (Op::CarryChain(_), [Type::I1, limbs @ ..])
            | (Op::CarryChain(_) | Op::CompareLimbs(_), limbs) => {
                let are_all = |ty| limbs.iter().all(|&limb| limb == ty);
                limbs.len().is_multiple_of(2) && (are_all(Type::I32) || are_all(Type::I64))
            }
            (Op::FNeg | Op::FAbs | Op::Sqrt | Op::Round(_) | Op::Canonicalize, _) => {
                ty.is_float() && are_own(1)
            }
            (
                Op::FAdd
                | Op::FSub
                | Op::FMul
                | Op::FDiv
                | Op::CopySign
                | Op::FMin(_)
                | Op::FMax(_),
                _,
            ) => ty.is_float() && are_own(2),
            (Op::Fma, _) => ty.is_float() && are_own(3),
            (Op::FCompare(_), &[x, y]) => x == y && x.is_float() && is_truth(ty, x),
            (Op::IsClass(_), &[x]) => x.is_float() && is_truth(ty, x),
            (Op::Trunc | Op::Extend(_) | Op::FloatExtend | Op::FloatTrunc, &[x]) => {
                let (of_floats, grows) = (
                    matches!(e.op, Op::FloatExtend | Op::FloatTrunc),
                    matches!(e.op, Op::Extend(_) | Op::FloatExtend),
                );
                same_shape(x, ty)
                    && [x, ty].iter().all(|ty| ty.is_float() == of_floats)
                    && if grows { x.bits() < ty.bits() } else { x.bits() > ty.bits() }
            }
            (Op::FloatToInt(_) | Op::FloatToIntSat(_) | Op::RoundToInt, &[x]) => {
                x.is_float() && ty.is_int() && same_shape(x, ty)
            }
            (Op::IntToFloat(_), &[x]) => x.is_int() && ty.is_float() && same_shape(x, ty),
            (Op::Bitcast, &[x]) => x.total_bits() == ty.total_bits(),
            (Op::Shuffle(id), sources) => {
                let exists = |lane: &Lane| match *lane {
                    Lane::From { source, index } => sources
                        .get(usize::from(source))
                        .is_some_and(|x| usize::from(index) < x.lanes()),
                    _ => true,
                };
                ty == ty.by(self.mask(id).len())
                    && self.mask(id).iter().all(exists)
                    && sources.iter().all(|x| x.is_vector() && x.element() == ty.element())
            }
            (Op::Build, lanes) => {
                ty == ty.by(lanes.len().max(1)) && lanes.iter().all(|&x| x == ty.element())
            }
            (Op::FromScalar, &[x]) => ty.is_vector() && x == ty.element(),
            (Op::Extract(lane), &[x]) => {
                x.is_vector() && x.element() == ty && (lane as usize) < x.lanes()
            }
            (Op::ExtractAt, &[x, Type::I64]) | (Op::Reduce(_), &[x]) => {
                x.is_vector() && x.element() == ty
            }
            (Op::InsertAt, &[x, scalar, Type::I64]) => x == ty && scalar == ty.element(),
            (Op::Resize, &[_]) => true,
            (Op::Load | Op::OrderedLoad, [Type::I64]) => ty != Type::VOID,
            (Op::Store | Op::OrderedStore, &[Type::I64, x]) => x != Type::VOID,
            (Op::MaskedLoad(spread), &[address, mask, off]) => {
                off == ty && is_masked(spread, address, mask, ty)
            }
            (Op::MaskedStore(spread), &[address, mask, data]) => {
                is_masked(spread, address, mask, data)
            }
            (
                Op::Alloca(_) | Op::StackRestore | Op::JumpTable(_) | Op::IndirectJump,
                [Type::I64],
            ) => true,
            (Op::LifetimeStart(_) | Op::LifetimeEnd(_) | Op::Jump | Op::Unreachable, [])
            | (Op::Branch, [Type::I1]) => true,
            (Op::Call(id) | Op::TailCall(id), [Type::I64, rest @ ..]) | (Op::Return(id), rest) => {
                self.call(id).arguments.len() == rest.len()
            }
            (Op::Result(index), [_]) => match self.op(e.operands[0]) {
                Op::Call(id) => {
                    self.call(id).results.get(index as usize).is_some_and(|r| r.1 == ty)
                }
                op => matches!(op.kind(), Kind::Effect | Kind::Pinned),
            },
            (Op::Caught(_), [_]) => matches!(self.op(e.operands[0]), Op::Call(_) | Op::Asm(_)),
            (Op::Atomic(_), [] | [Type::I64, ..]) => true,
            (
                Op::KeepAlive
                | Op::Machine(_)
                | Op::MachineTest(..)
                | Op::MachineEffect(_)
                | Op::Asm(_),
                _,
            ) => true,
            _ => false,
        }
    }
}
