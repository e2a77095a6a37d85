//! Generic intrinsics. Most are one node; those that no rule here knows go to the target.

use faro_dag::Sign::{Signed, Unsigned};
use faro_dag::{
    Checked, Convention, Extremum, Flags, FramePlace, IntCond, Op, Reduction, Rounding, Segment,
    Sign, Spread, Type, Value, Values,
};
use faro_ir::{self as ir, Constant, Constrained, Intrinsic, Result, bail, ensure};
use smallvec::smallvec;

use crate::instruction::dag_flags;
use crate::values::part_types;
use crate::{Lowering, unsupported};

/// A call of an intrinsic, with its arguments lowered.
pub struct Use<'a> {
    pub intrinsic: Intrinsic,
    pub arguments: &'a [Value],
    pub results: &'a [Type],
    /// The first result's, or `VOID`.
    pub ty: Type,
    pub flags: Flags,
}

/// The node that takes the intrinsic's arguments as they are.
fn node_for(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic as I;
    Some(match intrinsic {
        I::SMin => Op::Min(Signed),
        I::SMax => Op::Max(Signed),
        I::UMin => Op::Min(Unsigned),
        I::UMax => Op::Max(Unsigned),
        I::SCmp => Op::ThreeWay(Signed),
        I::UCmp => Op::ThreeWay(Unsigned),
        I::Ctpop => Op::CountOnes,
        I::Bswap => Op::ByteSwap,
        I::BitReverse => Op::BitReverse,
        I::Fshl => Op::FunnelLeft,
        I::Fshr => Op::FunnelRight,
        I::SAddSat => Op::AddSat(Signed),
        I::UAddSat => Op::AddSat(Unsigned),
        I::SSubSat => Op::SubSat(Signed),
        I::USubSat => Op::SubSat(Unsigned),
        I::SShlSat => Op::ShlSat(Signed),
        I::UShlSat => Op::ShlSat(Unsigned),

        I::Fabs => Op::FAbs,
        I::CopySign => Op::CopySign,
        I::Sqrt => Op::Sqrt,
        I::Fma => Op::Fma,
        I::Floor => Op::Round(Rounding::Down),
        I::Ceil => Op::Round(Rounding::Up),
        I::Trunc => Op::Round(Rounding::TowardZero),
        I::Rint => Op::Round(Rounding::Current),
        I::NearbyInt => Op::Round(Rounding::CurrentQuiet),
        I::Round => Op::Round(Rounding::NearestAway),
        I::RoundEven => Op::Round(Rounding::NearestEven),
        I::Canonicalize => Op::Canonicalize,
        I::MinNum => Op::FMin(Extremum::SkipNan),
        I::MaxNum => Op::FMax(Extremum::SkipNan),
        I::Minimum => Op::FMin(Extremum::KeepNan),
        I::Maximum => Op::FMax(Extremum::KeepNan),
        I::MinimumNum => Op::FMin(Extremum::SkipNanOrderZeros),
        I::MaximumNum => Op::FMax(Extremum::SkipNanOrderZeros),
        I::Lrint | I::Llrint => Op::RoundToInt,
        I::FpToSiSat => Op::FloatToIntSat(Signed),
        I::FpToUiSat => Op::FloatToIntSat(Unsigned),
        I::ArithmeticFence => Op::Opaque,

        I::ReduceAdd => Op::Reduce(Reduction::Add),
        I::ReduceMul => Op::Reduce(Reduction::Mul),
        I::ReduceAnd => Op::Reduce(Reduction::And),
        I::ReduceOr => Op::Reduce(Reduction::Or),
        I::ReduceXor => Op::Reduce(Reduction::Xor),
        I::ReduceSMin => Op::Reduce(Reduction::Min(Signed)),
        I::ReduceSMax => Op::Reduce(Reduction::Max(Signed)),
        I::ReduceUMin => Op::Reduce(Reduction::Min(Unsigned)),
        I::ReduceUMax => Op::Reduce(Reduction::Max(Unsigned)),
        I::ReduceFMin => Op::Reduce(Reduction::FMin(Extremum::SkipNan)),
        I::ReduceFMax => Op::Reduce(Reduction::FMax(Extremum::SkipNan)),
        I::ReduceFMinimum => Op::Reduce(Reduction::FMin(Extremum::KeepNan)),
        I::ReduceFMaximum => Op::Reduce(Reduction::FMax(Extremum::KeepNan)),

        I::StackSave | I::StackAddress => Op::StackSave,
        I::StackRestore => Op::StackRestore,
        I::FakeUse => Op::KeepAlive,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(crate) fn intrinsic(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        intrinsic: Intrinsic,
        name: &[u8],
    ) -> Result<()> {
        if self.effect_intrinsic(inst, intrinsic, i.operands) {
            return Ok(());
        }
        let (results, flags) = (part_types(self.f.scope, i.ty), dag_flags(i.flags));
        let ty = results.first().copied().unwrap_or(Type::VOID);
        if let Some(parts) = self.operand_intrinsic(intrinsic, i.operands, ty)? {
            self.define(inst, &parts);
            return Ok(());
        }
        let arguments = self.parts(i.operands);
        let u = Use { intrinsic, arguments: &arguments, results: &results, ty, flags };
        let parts = match intrinsic {
            Intrinsic::Constrained => self.constrained(name, &u, i.operands)?,
            _ if self.delegate_to_libm(inst, &u) => return Ok(()),
            _ => self.value_intrinsic(name, &u)?,
        };
        self.define(inst, &parts);
        Ok(())
    }

    /// Lowers a hint or an intrinsic that only writes memory, and says whether this was one.
    fn effect_intrinsic(
        &mut self,
        inst: ir::Inst,
        intrinsic: Intrinsic,
        operands: &[ir::Value],
    ) -> bool {
        use Intrinsic as I;
        match intrinsic {
            I::Assume | I::DoNothing | I::SideEffect | I::InvariantEnd | I::NoAliasScopeDecl => {}
            I::PseudoProbe | I::VarAnnotation | I::Dbg | I::VaEnd | I::ClearCache => {}
            I::LifetimeStart => self.lifetime(Op::LifetimeStart, operands[0]),
            I::LifetimeEnd => self.lifetime(Op::LifetimeEnd, operands[0]),
            I::Memcpy | I::MemcpyInline | I::Memmove | I::Memset | I::MemsetInline => {
                self.bulk_memory(inst, intrinsic, operands);
            }
            I::MaskedStore => self.masked_store(Spread::InPlace, operands),
            I::MaskedScatter => self.masked_store(Spread::Scattered, operands),
            I::MaskedCompressStore => self.masked_store(Spread::Packed, operands),
            I::VaStart => {
                let list = self.value(operands[0]);
                { self.b.target }.start_variadic(&mut self.b, list);
            }
            I::VaCopy => {
                let is_pointer = self.b.function.signature.convention == Convention::Win64;
                let (to, from) = (self.value(operands[0]), self.value(operands[1]));
                self.copy(to, from, if is_pointer { 8 } else { 24 }, (Op::Load, Op::Store), false);
            }
            I::StackProtector => {
                let (guard, slot) = (self.value(operands[0]), self.value(operands[1]));
                self.b.effect(Op::OrderedStore, &[slot, guard]);
            }
            _ => return false,
        }
        true
    }

    fn masked_store(&mut self, spread: Spread, operands: &[ir::Value]) {
        let (value, address) = (self.value(operands[0]), self.address(operands[1]));
        let mask = self.value(operands[2]);
        self.b.effect(Op::MaskedStore(spread), &[address, mask, value]);
    }

    fn masked_load(&mut self, spread: Spread, operands: &[ir::Value]) -> Value {
        let (address, mask) = (self.address(operands[0]), self.value(operands[1]));
        let rest = self.value(operands[2]);
        self.b.make(Op::MaskedLoad(spread), self.b.ty(rest), &[address, mask, rest])
    }

    /// The intrinsics that look at their operands as the IR has them, or `None` for any other.
    fn operand_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[ir::Value],
        ty: Type,
    ) -> Result<Option<Values>> {
        use Intrinsic as I;
        let value = match intrinsic {
            I::Annotation
            | I::PtrAnnotation
            | I::Expect
            | I::ExpectWithProbability
            | I::SsaCopy
            | I::LaunderInvariantGroup
            | I::StripInvariantGroup
            | I::ThreadLocalAddress => {
                return Ok(Some(self.parts(&operands[..1])));
            }
            I::InvariantStart => self.b.make(Op::Undef, ty, &[]),
            I::AllowRuntimeCheck | I::AllowUbsanCheck => self.b.constant(ty, 1),
            I::IsConstant => {
                let constant = self.f.constant(operands[0]);
                let is_number = matches!(
                    constant,
                    Some(
                        Constant::Int(_)
                            | Constant::WideInt(_)
                            | Constant::Float(_)
                            | Constant::Zero
                    )
                );
                self.b.constant(ty, is_number.into())
            }
            I::ObjectSize => {
                let wants_least = self.f.unsigned(operands[1]) != Some(0);
                self.b.signed_constant(ty, if wants_least { 0 } else { -1 })
            }
            I::MaskedLoad => self.masked_load(Spread::InPlace, operands),
            I::MaskedGather => self.masked_load(Spread::Scattered, operands),
            I::MaskedExpandLoad => self.masked_load(Spread::Packed, operands),
            I::EhTypeIdFor => {
                let ir::Value::Const(type_info) = operands[0] else {
                    bail!("the operand of `llvm.eh.typeid.for` must be a constant");
                };
                let id = self.type_id(type_info)?;
                self.b.constant(ty, id.into())
            }
            I::ReadRegister | I::ReadVolatileRegister => {
                let register = match &*self.metadata_text(operands.first())? {
                    b"rsp" | b"esp" => self.b.make(Op::StackSave, Type::I64, &[]),
                    b"rbp" | b"ebp" => self.b.frame(FramePlace::FramePointer),
                    other => {
                        bail!("reading the register `{}` is not supported", other.escape_ascii())
                    }
                };
                self.b.convert(Unsigned, register, ty)
            }
            _ => return Ok(None),
        };
        Ok(Some(smallvec![value]))
    }

    fn metadata_text(&self, operand: Option<&ir::Value>) -> Result<Vec<u8>> {
        match operand.and_then(|&operand| self.f.constant(operand)) {
            Some(Constant::Metadata(node)) => self.f.module.metadata_string(node).map(Vec::from),
            _ => None,
        }
        .ok_or_else(|| ir::Error::unplaced("this intrinsic needs a metadata string"))
    }

    fn value_intrinsic(&mut self, name: &[u8], u: &Use) -> Result<Values> {
        use Intrinsic as I;
        let (ty, a) = (u.ty, u.arguments);
        if let Some(op) = node_for(u.intrinsic) {
            let value = self.flagged(op, ty, a, u.flags);
            return Ok(u.results.iter().map(|_| value).collect());
        }
        let value = match u.intrinsic {
            I::Abs => self.with_edge_case(Op::Abs, a),
            I::Ctlz => self.with_edge_case(Op::LeadingZeros, a),
            I::Cttz => self.with_edge_case(Op::TrailingZeros, a),
            I::SAddWithOverflow => return Ok(self.checked(Checked::Add, Signed, a)),
            I::UAddWithOverflow => return Ok(self.checked(Checked::Add, Unsigned, a)),
            I::SSubWithOverflow => return Ok(self.checked(Checked::Sub, Signed, a)),
            I::USubWithOverflow => return Ok(self.checked(Checked::Sub, Unsigned, a)),
            I::SMulWithOverflow => return Ok(self.checked(Checked::Mul, Signed, a)),
            I::UMulWithOverflow => return Ok(self.checked(Checked::Mul, Unsigned, a)),
            I::SMulFix => self.fixed_point(Op::Mul, Signed, false, a)?,
            I::UMulFix => self.fixed_point(Op::Mul, Unsigned, false, a)?,
            I::SMulFixSat => self.fixed_point(Op::Mul, Signed, true, a)?,
            I::UMulFixSat => self.fixed_point(Op::Mul, Unsigned, true, a)?,
            I::SDivFix => self.fixed_point(Op::Div(Signed), Signed, false, a)?,
            I::UDivFix => self.fixed_point(Op::Div(Unsigned), Unsigned, false, a)?,
            I::SDivFixSat => self.fixed_point(Op::Div(Signed), Signed, true, a)?,
            I::UDivFixSat => self.fixed_point(Op::Div(Unsigned), Unsigned, true, a)?,
            I::Clmul => self.carryless_product(a[0], a[1]),

            I::FMulAdd => self.multiply_add(a, u.flags),
            I::IsFpClass => {
                let classes = self.b.bits_of(a[1]).unwrap_or(0) as u16 & 0x3ff;
                self.b.make(Op::IsClass(classes), ty, &a[..1])
            }
            I::ConvertToFp16 if self.b.ty(a[0]).bits() > 16 && !self.b.ty(a[0]).is_vector() => {
                let half = self.b.make(Op::FloatTrunc, Type::F16, a);
                self.b.bitcast(half, ty)
            }
            I::ConvertFromFp16 if ty.bits() > 16 && !ty.is_vector() => {
                let half = self.b.bitcast(a[0], Type::F16);
                self.b.make(Op::FloatExtend, ty, &[half])
            }

            I::PtrMask => {
                let mask = self.b.convert(Unsigned, a[1], ty);
                self.b.binary(Op::And, a[0], mask)
            }
            I::LoadRelative => {
                let offset = self.b.convert(Signed, a[1], Type::I64);
                let entry = self.b.binary(Op::Add, a[0], offset);
                let distance = self.b.load(Type::I32, entry);
                let distance = self.b.convert(Signed, distance, Type::I64);
                self.b.binary(Op::Add, a[0], distance)
            }
            I::ThreadPointer => {
                let first_word = self.b.make(Op::SegmentBase(Segment::Fs), Type::I64, &[]);
                self.b.load(Type::I64, first_word)
            }
            I::StackGuard => self.stack_guard(),
            I::DynamicAreaOffset | I::ReadSteadyCounter => self.b.constant(ty, 0),
            I::ReturnAddress => self.return_address(a[0])?,
            I::AddressOfReturnAddress => self.return_address_slot(),
            I::FrameAddress => self.frame_address(a[0])?,
            I::EhDwarfCfa => {
                let (top, offset) =
                    (self.b.frame(FramePlace::Incoming), self.b.convert(Signed, a[0], ty));
                self.b.binary(Op::Add, top, offset)
            }
            _ => {
                return match self.vector_intrinsic(u)?.or_else(|| self.library_intrinsic(u)) {
                    Some(parts) => Ok(parts),
                    None => self.target_intrinsic(name, a, u.results),
                };
            }
        };
        Ok(smallvec![value])
    }

    /// The second argument says whether zero, or the least number, gives poison.
    fn with_edge_case(&mut self, op: Op, a: &[Value]) -> Value {
        let flags = if self.b.is_zero(a[1]) { Flags::empty() } else { Flags::EDGE_POISON };
        self.flagged(op, self.b.ty(a[0]), &a[..1], flags)
    }

    fn checked(&mut self, checked: Checked, sign: Sign, a: &[Value]) -> Values {
        let op = match checked {
            Checked::Add => Op::Add,
            Checked::Sub => Op::Sub,
            Checked::Mul => Op::Mul,
        };
        let ty = self.b.ty(a[0]);
        smallvec![
            self.b.make(op, ty, a),
            self.b.make(Op::Overflows(checked, sign), ty.of(Type::I1), a)
        ]
    }

    fn multiply_add(&mut self, a: &[Value], flags: Flags) -> Value {
        let ty = self.b.ty(a[0]);
        if self.options.fuses_multiply_add && matches!(ty.element(), Type::F32 | Type::F64) {
            return self.flagged(Op::Fma, ty, a, flags);
        }
        let flags = flags - Flags::CONTRACT;
        let product = self.flagged(Op::FMul, ty, &a[..2], flags);
        self.flagged(Op::FAdd, ty, &[product, a[2]], flags)
    }

    /// Computed exactly in a wider type, and rounded down.
    fn fixed_point(&mut self, op: Op, sign: Sign, saturates: bool, a: &[Value]) -> Result<Value> {
        let ty = self.b.ty(a[0]);
        let Some(scale) = self.b.bits_of(a[2]).filter(|&scale| scale <= ty.bits().into()) else {
            bail!("the scale is larger than the type");
        };
        ensure!(ty.bits() <= 128, "fixed-point numbers wider than 128 bits are not supported");
        let wide = ty.of(Type::int(2 * ty.bits().next_power_of_two()));
        let [x, y] = [a[0], a[1]].map(|x| self.b.convert(sign, x, wide));
        let mut result = if op == Op::Mul {
            let product = self.b.binary(op, x, y);
            self.b.binary_with(Op::Shr(sign), product, scale)
        } else {
            let x = self.b.binary_with(Op::Shl, x, scale);
            let quotient = self.b.binary(op, x, y);
            if sign == Signed { self.round_quotient_down(quotient, x, y) } else { quotient }
        };
        if saturates {
            let ones = self.b.signed_constant(wide, -1);
            let spare = wide.bits() - ty.bits() + u32::from(sign == Signed);
            let greatest = self.b.binary_with(Op::Shr(Unsigned), ones, spare.into());
            result = self.b.binary(Op::Min(sign), result, greatest);
            if sign == Signed {
                let least = self.b.not(greatest);
                result = self.b.binary(Op::Max(sign), result, least);
            }
        }
        Ok(self.b.convert(sign, result, ty))
    }

    fn round_quotient_down(&mut self, quotient: Value, x: Value, y: Value) -> Value {
        let (remainder, signs) =
            (self.b.binary(Op::Rem(Signed), x, y), self.b.binary(Op::Xor, x, y));
        let is_inexact = self.b.compare_with(IntCond::Ne, remainder, 0);
        let is_negative = self.b.compare_with(IntCond::Lt(Signed), signs, 0);
        let was_raised = self.b.binary(Op::And, is_inexact, is_negative);
        let step = self.b.convert(Unsigned, was_raised, self.b.ty(x));
        self.b.binary(Op::Sub, quotient, step)
    }

    fn carryless_product(&mut self, x: Value, y: Value) -> Value {
        let ty = self.b.ty(x);
        let (zero, one) = (self.b.constant(ty, 0), self.b.constant(ty, 1));
        (0..ty.bits()).fold(zero, |sum, position| {
            let bit = self.b.binary_with(Op::Shl, one, position.into());
            let bit = self.b.binary(Op::And, y, bit);
            let term = self.b.binary(Op::Mul, x, bit);
            self.b.binary(Op::Xor, sum, term)
        })
    }

    /// The ordinary operation, pinned between the effects around it: opaque operands keep it from
    /// being folded, shared or hoisted, and a use right after keeps it from sinking or being dropped.
    fn constrained(&mut self, name: &[u8], u: &Use, operands: &[ir::Value]) -> Result<Values> {
        let Some(operation) = Constrained::from_name(name) else { return unsupported(name) };
        let a: Values = u.arguments.iter().map(|&x| self.b.unary(Op::Opaque, x)).collect();
        let Some(&x) = a.first().filter(|_| u.results.len() == 1) else { return unsupported(name) };
        let (from, ty) = (self.b.ty(x), u.ty);
        let are_alike = from.is_float() && a.iter().all(|&y| self.b.ty(y) == from);
        let parts = match operation {
            Constrained::Binary(op) if op.is_float() && are_alike && a.len() == 2 && ty == from => {
                smallvec![self.binary(op, x, a[1], Flags::empty())]
            }
            Constrained::Cast(op) if converts(op, from, ty) => {
                smallvec![self.cast(op, x, ty, Flags::STRICT)]
            }
            Constrained::Compare { signaling }
                if are_alike && a.len() == 2 && ty == from.of(Type::I1) =>
            {
                let predicate = self.metadata_text(operands.get(2))?;
                let Some(predicate) = ir::FloatPredicate::from_keyword(&predicate) else {
                    return unsupported(&predicate);
                };
                if signaling && matches!(from.element(), Type::F32 | Type::F64) {
                    // Unlike a quiet compare, a minimum raises the invalid exception for any NaN.
                    let signal = self.b.make(Op::FMin(Extremum::Second), from, &a);
                    self.b.effect(Op::KeepAlive, &[signal]);
                }
                smallvec![self.compare_floats(predicate, x, a[1], Flags::empty())]
            }
            Constrained::Intrinsic(intrinsic) if self.fits_signature(intrinsic, &a, ty) => self
                .value_intrinsic(
                    name,
                    &Use { intrinsic, arguments: &a, flags: Flags::empty(), ..*u },
                )?,
            _ => return unsupported(name),
        };
        self.b.effect(Op::KeepAlive, &parts);
        Ok(parts)
    }

    /// Whether a constrained call has the types of the float intrinsic that it stands for.
    fn fits_signature(&self, intrinsic: Intrinsic, arguments: &[Value], ty: Type) -> bool {
        use ir::Slot;
        let types = || [ty].into_iter().chain(arguments.iter().map(|&x| self.b.ty(x)));
        let fits = |(slot, given): (&Slot, Type)| match *slot {
            Slot::Float => given.is_float(),
            Slot::Word => given.is_word(),
            Slot::Same(place) => types().nth(place) == Some(given),
            Slot::IntsOf(place) => {
                given.is_int() && types().nth(place).is_some_and(|like| like.of(given) == given)
            }
            _ => false,
        };
        let slots = intrinsic.signature();
        slots.len() == 1 + arguments.len() && slots.iter().zip(types()).all(fits)
    }
}

/// Whether a conversion to or from floats has fitting types.
fn converts(op: ir::CastOp, from: Type, to: Type) -> bool {
    use ir::CastOp::*;
    from.of(to) == to
        && match op {
            FpToUi | FpToSi => from.is_float() && to.is_int(),
            UiToFp | SiToFp => from.is_int() && to.is_float(),
            FpTrunc => from.is_float() && to.is_float() && from.bits() > to.bits(),
            FpExt => from.is_float() && to.is_float() && from.bits() < to.bits(),
            _ => false,
        }
}
