//! Sends each instruction to its lowering, and lowers arithmetic, casts and compares.

use faro_dag::Sign::{Signed, Unsigned};
use faro_dag::{Expr, Flags, FloatCond, Goal, IntCond, Op, Type, Value, Values, libm};
use faro_ir::{self as ir, BinaryOp, CastOp, FloatPredicate, IntPredicate, Result};

use crate::Lowering;
use crate::values::each_part;

const FLAGS: [(ir::Flags, Flags); 13] = [
    (ir::Flags::NUW, Flags::NUW),
    (ir::Flags::NSW, Flags::NSW),
    (ir::Flags::EXACT, Flags::EXACT),
    (ir::Flags::DISJOINT, Flags::DISJOINT),
    (ir::Flags::NNEG, Flags::NONNEGATIVE),
    (ir::Flags::NNAN, Flags::NO_NAN),
    (ir::Flags::NINF, Flags::NO_INF),
    (ir::Flags::NSZ, Flags::NO_SIGNED_ZERO),
    (ir::Flags::ARCP, Flags::RECIPROCAL),
    (ir::Flags::CONTRACT, Flags::CONTRACT),
    (ir::Flags::AFN, Flags::APPROXIMATE),
    (ir::Flags::REASSOC, Flags::REASSOCIATE),
    (ir::Flags::UNPREDICTABLE, Flags::UNPREDICTABLE),
];

#[inline]
pub fn dag_flags(flags: ir::Flags) -> Flags {
    if flags == ir::Flags::NONE {
        return Flags::empty();
    }
    FLAGS.iter().filter(|row| flags.contains(row.0)).map(|row| row.1).collect()
}

fn int_cond(predicate: IntPredicate) -> IntCond {
    match predicate {
        IntPredicate::Eq => IntCond::Eq,
        IntPredicate::Ne => IntCond::Ne,
        IntPredicate::Ugt => IntCond::Gt(Unsigned),
        IntPredicate::Uge => IntCond::Ge(Unsigned),
        IntPredicate::Ult => IntCond::Lt(Unsigned),
        IntPredicate::Ule => IntCond::Le(Unsigned),
        IntPredicate::Sgt => IntCond::Gt(Signed),
        IntPredicate::Sge => IntCond::Ge(Signed),
        IntPredicate::Slt => IntCond::Lt(Signed),
        IntPredicate::Sle => IntCond::Le(Signed),
    }
}

impl Lowering<'_> {
    pub(crate) fn instruction(&mut self, inst: ir::Inst, i: &ir::Instruction) -> Result<()> {
        match i.op {
            ir::Op::Ret => self.ret(i.operands),
            ir::Op::Br => self.jump_to(i.blocks[0]),
            ir::Op::CondBr => self.branch(inst, i),
            ir::Op::Switch => self.switch(inst, i),
            ir::Op::IndirectBr => self.indirect_branch(i),
            ir::Op::Resume => self.resume(i.operands)?,
            ir::Op::Unreachable => _ = self.b.effect(Op::Unreachable, &[]),
            ir::Op::LandingPad { .. } => self.landing_pad(inst, i.ty)?,
            ir::Op::Call(call) | ir::Op::Invoke(call) | ir::Op::CallBr(call) => {
                self.call(inst, i, self.f.body.call(call))?;
            }

            ir::Op::Load(access) if access.ordering.is_none() => self.load(inst, i, access),
            ir::Op::Store(access) if access.ordering.is_none() => self.store(i, access),
            ir::Op::Load(_)
            | ir::Op::Store(_)
            | ir::Op::Fence { .. }
            | ir::Op::CmpXchg { .. }
            | ir::Op::AtomicRmw(..) => self.atomic(inst, i)?,
            ir::Op::Alloca { allocated, align } => self.alloca(inst, i, allocated, align)?,
            ir::Op::VaArg => {
                let list = self.address(i.operands[0]);
                self.define_each_part(inst, i.ty, |l, ty| {
                    { l.b.target }.next_variadic(&mut l.b, list, ty)
                });
            }

            ir::Op::Phi => self.define_each_part(inst, i.ty, |l, ty| l.b.parameter(ty)),
            ir::Op::ExtractValue => self.extract_value(inst, i.operands),
            ir::Op::InsertValue => self.insert_value(inst, i.operands),
            ir::Op::Freeze => {
                let mut parts = self.parts(i.operands);
                parts.iter_mut().for_each(|part| *part = self.b.unary(Op::Freeze, *part));
                self.define(inst, &parts);
            }
            ir::Op::Select => self.select(inst, i),
            _ => {
                let value = self.computation(i.op, self.ty(i.ty), i.operands, dag_flags(i.flags));
                self.define(inst, &[value]);
            }
        }
        Ok(())
    }

    fn define_each_part(
        &mut self,
        inst: ir::Inst,
        ty: ir::Type,
        mut make: impl FnMut(&mut Self, Type) -> Value,
    ) {
        let mut parts = Values::new();
        each_part(self.f.scope, ty, 0, &mut |part, _| parts.push(make(self, part)));
        self.define(inst, &parts);
    }

    /// The weights of a select that nearly always goes one way. As a branch, it makes nothing wait
    /// for its condition or for its rare side.
    fn lopsided_weights(&self, select: ir::Inst) -> Option<[u32; 2]> {
        const ODDS: u32 = 100;
        let &[yes, no] = &self.f.branch_weights(select)?[..] else { return None };
        (self.b.function.goal == Goal::Speed && yes.max(no) / ODDS > yes.min(no))
            .then_some([yes, no])
    }

    /// **Fast-math flags on aggregates.** A `select` of an array or struct is one select for each
    /// part, and each carries the flags: `select nnan %c, [2 x [3 x float]] %a, %b` is six
    /// `nnan` selects. They say nothing of the instructions that use the result.
    fn select(&mut self, inst: ir::Inst, i: &ir::Instruction) {
        let (condition, flags) = (self.value(i.operands[0]), dag_flags(i.flags));
        let (mut parts, others) = (self.parts(&i.operands[1..2]), self.parts(&i.operands[2..]));
        if let (&[yes], &[no]) = (&parts[..], &others[..])
            && self.b.ty(yes).is_word()
            && !(self.b.is_constant(yes) && self.b.is_constant(no))
            && !flags.contains(Flags::UNPREDICTABLE)
            && let Some(weights) = self.lopsided_weights(inst)
        {
            let chosen = self.b.select_by_branch(condition, [yes, no], weights);
            return self.define(inst, &[chosen]);
        }
        for (part, &other) in parts.iter_mut().zip(&others) {
            *part = self.flagged(Op::Select, self.b.ty(other), &[condition, *part, other], flags);
        }
        self.define(inst, &parts);
    }

    /// An instruction that makes one scalar or vector from others.
    pub(crate) fn computation(
        &mut self,
        op: ir::Op,
        ty: Type,
        operands: &[ir::Value],
        flags: Flags,
    ) -> Value {
        if let ir::Op::Gep { source } = op {
            return self.element_address(source, ty, operands);
        }
        let x = self.value(operands[0]);
        match op {
            ir::Op::FNeg => return self.flagged(Op::FNeg, ty, &[x], flags),
            ir::Op::Cast(op) => return self.cast(op, x, ty, flags),
            _ => {}
        }
        let y = self.value(operands[1]);
        match op {
            ir::Op::Binary(op) if self.options.contracts_everywhere && op.is_float() => {
                self.binary(op, x, y, flags | Flags::CONTRACT)
            }
            ir::Op::Binary(op) => self.binary(op, x, y, flags),
            ir::Op::ICmp(predicate) => self.b.make(Op::Compare(int_cond(predicate)), ty, &[x, y]),
            ir::Op::FCmp(predicate) => self.compare_floats(predicate, x, y, flags),
            ir::Op::Select => {
                let no = self.value(operands[2]);
                self.flagged(Op::Select, ty, &[x, y, no], flags)
            }
            ir::Op::ExtractElement => self.extract_element(x, y),
            ir::Op::InsertElement => {
                let index = self.value(operands[2]);
                self.insert_element(x, y, index)
            }
            ir::Op::ShuffleVector => self.shuffle_vector(x, y, operands[2]),
            op => unreachable!("`{}` has a lowering of its own", op.keyword()),
        }
    }

    #[inline]
    pub(crate) fn flagged(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        self.b.build(Expr { op, ty, flags, operands })
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, x: Value, y: Value, flags: Flags) -> Value {
        let op = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::UDiv => Op::Div(Unsigned),
            BinaryOp::SDiv => Op::Div(Signed),
            BinaryOp::URem => Op::Rem(Unsigned),
            BinaryOp::SRem => Op::Rem(Signed),
            BinaryOp::Shl => Op::Shl,
            BinaryOp::LShr => Op::Shr(Unsigned),
            BinaryOp::AShr => Op::Shr(Signed),
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::FAdd => Op::FAdd,
            BinaryOp::FSub => Op::FSub,
            BinaryOp::FMul => Op::FMul,
            BinaryOp::FDiv => Op::FDiv,
            BinaryOp::FRem => return self.call_libm(libm!("fmod"), &[x, y]),
        };
        self.flagged(op, self.b.ty(x), &[x, y], flags)
    }

    pub(crate) fn cast(&mut self, op: CastOp, x: Value, ty: Type, flags: Flags) -> Value {
        let op = match op {
            CastOp::Trunc => Op::Trunc,
            CastOp::ZExt => Op::Extend(Unsigned),
            CastOp::SExt => Op::Extend(Signed),
            CastOp::FpToUi => Op::FloatToInt(Unsigned),
            CastOp::FpToSi => Op::FloatToInt(Signed),
            CastOp::UiToFp => Op::IntToFloat(Unsigned),
            CastOp::SiToFp => Op::IntToFloat(Signed),
            CastOp::FpTrunc => Op::FloatTrunc,
            CastOp::FpExt => Op::FloatExtend,
            CastOp::Bitcast | CastOp::AddrSpaceCast => Op::Bitcast,
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => {
                return self.b.convert(Unsigned, x, ty);
            }
        };
        self.flagged(op, ty, &[x], flags)
    }

    pub(crate) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Value {
        let ty = self.b.ty(x).of(Type::I1);
        match predicate {
            FloatPredicate::False => self.b.constant(ty, 0),
            FloatPredicate::True => self.b.constant(ty, 1),
            _ => {
                let cond = FloatCond::from_bits_truncate(predicate as u8);
                self.flagged(Op::FCompare(cond), ty, &[x, y], flags)
            }
        }
    }
}
