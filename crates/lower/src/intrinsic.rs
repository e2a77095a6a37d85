//! Generic intrinsics. Most are one node; those that no rule here knows go to the target.

use faro_dag::Sign::{Signed, Unsigned};
use faro_dag::{
    Checked, Extremum, Flags, FramePlace, Op, Overlap, Reduction, Rounding, Sign, Spread, Type,
    Value, Values, Volatility,
};
use faro_ir::{self as ir, Constant, Intrinsic, Result, bail};
use smallvec::smallvec;

use crate::Lowering;
use crate::fixed_point::Overflow;
use crate::instruction::dag_flags;
use crate::values::part_types;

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
            Intrinsic::Constrained => smallvec![self.constrained(name, &u, i.operands)?],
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
                let list = self.address(operands[0]);
                { self.b.target }.start_variadic(&mut self.b, list);
            }
            I::VaCopy => {
                let bytes = self.b.target.variadic_list_bytes(&self.b.function);
                let (to, from) = (self.address(operands[0]), self.address(operands[1]));
                self.b.copy_block(to, from, bytes, Volatility::Plain, Overlap::Never);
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
            | I::AdjustTrampoline
            | I::ThreadLocalAddress => {
                return Ok(Some(self.parts(&operands[..1])));
            }
            I::InvariantStart => self.b.make(Op::Undef, ty, &[]),
            I::AllowRuntimeCheck | I::AllowUbsanCheck => self.b.constant(ty, 1),
            I::IsConstant => {
                let is_constant =
                    matches!(operands[0], ir::Value::Const(own) if self.is_manifest(own));
                self.b.constant(ty, is_constant.into())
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

    pub(crate) fn metadata_text(&self, operand: Option<&ir::Value>) -> Result<Vec<u8>> {
        match operand.and_then(|&operand| self.f.constant(operand)) {
            Some(Constant::Metadata(node)) => self.f.module.metadata_string(node).map(Vec::from),
            _ => None,
        }
        .ok_or_else(|| ir::Error::unplaced("this intrinsic needs a metadata string"))
    }

    pub(crate) fn value_intrinsic(&mut self, name: &[u8], u: &Use) -> Result<Values> {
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
            I::SMulFix => self.fixed_point(Op::Mul, Signed, Overflow::Wraps, a)?,
            I::UMulFix => self.fixed_point(Op::Mul, Unsigned, Overflow::Wraps, a)?,
            I::SMulFixSat => self.fixed_point(Op::Mul, Signed, Overflow::Saturates, a)?,
            I::UMulFixSat => self.fixed_point(Op::Mul, Unsigned, Overflow::Saturates, a)?,
            I::SDivFix => self.fixed_point(Op::Div(Signed), Signed, Overflow::Wraps, a)?,
            I::UDivFix => self.fixed_point(Op::Div(Unsigned), Unsigned, Overflow::Wraps, a)?,
            I::SDivFixSat => self.fixed_point(Op::Div(Signed), Signed, Overflow::Saturates, a)?,
            I::UDivFixSat => {
                self.fixed_point(Op::Div(Unsigned), Unsigned, Overflow::Saturates, a)?
            }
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
                let start = self.b.constant(Type::I64, 0);
                let first_word = self.in_segment(self.b.target.thread_segment(), start);
                self.b.load(Type::I64, first_word)
            }
            I::StackGuard => self.stack_guard(),
            I::DynamicAreaOffset => self.dynamic_area_offset(ty),
            I::ReadSteadyCounter => self.b.constant(ty, 0),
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
                    None => self.target_intrinsic(name, u),
                };
            }
        };
        Ok(smallvec![value])
    }

    /// The target knows a generic intrinsic by its stem, and its own by the whole name.
    fn target_intrinsic(&mut self, name: &[u8], u: &Use) -> Result<Values> {
        let stem = match u.intrinsic {
            Intrinsic::X86 => str::from_utf8(&name["llvm.".len()..]).unwrap_or_default(),
            generic => generic.stem(),
        };
        match { self.b.target }.intrinsic(&mut self.b, stem, u.arguments, u.results) {
            Some(results) => Ok(results),
            None => bail!("the intrinsic `{}` is not supported", name.escape_ascii()),
        }
    }

    /// The second argument says whether zero, or the least number, gives poison.
    fn with_edge_case(&mut self, op: Op, a: &[Value]) -> Value {
        let flags = if self.b.is_zero(a[1]) { Flags::empty() } else { Flags::EDGE_POISON };
        self.flagged(op, self.b.ty(a[0]), &a[..1], flags)
    }

    fn checked(&mut self, checked: Checked, sign: Sign, a: &[Value]) -> Values {
        let ty = self.b.ty(a[0]);
        // Such a product takes its limbs from the sums that test it.
        if (checked, sign, ty) == (Checked::Mul, Sign::Signed, Type::I128) {
            let overflows = self.b.make(Op::Overflows(checked, sign), Type::I1, a);
            return smallvec![self.b.make(Op::Mul, ty, a), overflows];
        }
        smallvec![
            self.b.make(checked.op(), ty, a),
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
}
