//! The `llvm.x86.*` intrinsics. Each is a row of `isa/tables/intrinsics.txt`, which names one of the
//! lowerings here. Where a generic node means the same it is used, so that the combiner sees through.

mod carry;
mod generic;
mod masked;
mod mmx;

use crate::Subtarget;
use crate::avx512::{self, is_zmm};
use crate::nodes::{MachineNodes, instruction};
use crate::scalar::compare_by_mask;
use faro_dag::{
    Builder, Flags, FloatCond, IntCond, Machine, Op, Sign, Spread, Type, Value, Values,
};
use faro_isa::{self as isa, Cond, Decorations, Feature, Intrinsic, Lowering, Passed};
use masked::WriteMask;

pub fn lower(
    subtarget: &Subtarget,
    b: &mut Builder,
    name: &str,
    arguments: &[Value],
    results: &[Type],
) -> Option<Values> {
    if let Some(values) = carry::lower(b, name, arguments, results) {
        return Some(values);
    }
    let intrinsic = Intrinsic::named(name.strip_prefix("x86.")?)?;
    let Intrinsic { features, .. } = intrinsic;
    let lowered = if features.is_empty() || features.intersects(subtarget.features()) {
        Call::new(b, intrinsic, arguments, results).map(|call| call.lower(b, results))
    } else {
        let feature = features.iter().map(Feature::name).collect::<Vec<_>>().join(" or ");
        Err(format!("needs the feature {feature}, which the function's target-features lack"))
    };
    Some(lowered.unwrap_or_else(|reason| {
        b.refuse(Type::I64, format!("`llvm.{name}` {reason}"));
        results.iter().map(|&ty| b.make(Op::Poison, ty, &[])).collect()
    }))
}

fn type_of(passed: Passed) -> Type {
    match passed {
        Passed::Integer(bits) => Type::int(bits.into()),
        Passed::Integers { bits, lanes } => Type::int(bits.into()).by(lanes.into()),
        Passed::Floats { bits, lanes } => Type::float(bits.into()).by(lanes.into()),
        Passed::Float(bits) => Type::float(bits.into()),
        Passed::Mask(_) | Passed::WriteMask(_) => Type::PREDICATE,
        Passed::Immediate | Passed::Rounding | Passed::Kept => {
            unreachable!("it has no type of its own")
        }
    }
}

/// A call whose operands have the types of its row.
#[derive(Clone)]
struct Call {
    op: isa::Op,
    lowering: Lowering,
    /// The first result's, or `VOID`.
    ty: Type,
    sources: Values,
    immediate: Option<u8>,
    rounding: Decorations,
    mask: Option<WriteMask>,
    /// What the lanes get that the mask leaves out.
    kept: Option<Value>,
    /// The lanes of the result, if that is a mask.
    result_lanes: Option<u8>,
}

impl Call {
    fn new(
        b: &mut Builder,
        intrinsic: Intrinsic,
        arguments: &[Value],
        results: &[Type],
    ) -> Result<Call, String> {
        // Versions of LLVM differ in the lanes that they give some vectors.
        let agrees = |ty: Type, &passed: &Passed| match passed {
            Passed::Immediate | Passed::Rounding => ty.is_word(),
            Passed::Mask(lanes) | Passed::WriteMask(lanes) => masked::holds_mask(ty, lanes),
            Passed::Kept => results.first() == Some(&ty),
            Passed::Integer(_) | Passed::Float(_) => ty == type_of(passed),
            _ => ty.is_vector() && ty.total_bits() == type_of(passed).total_bits(),
        };
        let is_declared_right = arguments.len() == intrinsic.operands.len()
            && results.len() == intrinsic.results.len()
            && arguments.iter().zip(intrinsic.operands).all(|(&x, passed)| agrees(b.ty(x), passed))
            && results.iter().zip(intrinsic.results).all(|(&ty, passed)| agrees(ty, passed));
        if !is_declared_right {
            return Err("is declared with the wrong types".into());
        }
        let mut types =
            arguments.iter().map(|&argument| b.ty(argument)).chain(results.iter().copied());
        if b.vectors.widest < 512 && types.any(is_zmm) {
            return Err(if avx512::is_enabled(b) {
                "needs zmm registers, which the function's min-legal-vector-width rules out"
            } else {
                "needs the feature avx512f, which the function's target-features lack"
            }
            .into());
        }
        let Intrinsic { op, lowering, .. } = intrinsic;
        let ty = intrinsic.results.first().map_or(Type::VOID, |&passed| type_of(passed));
        let result_lanes =
            if let [Passed::Mask(lanes)] = intrinsic.results { Some(*lanes) } else { None };
        let mut call = Call {
            op,
            lowering,
            ty,
            sources: Values::new(),
            immediate: None,
            rounding: Decorations::NONE,
            mask: None,
            kept: None,
            result_lanes,
        };
        for (&argument, &passed) in arguments.iter().zip(intrinsic.operands) {
            let constant =
                b.bits_of(argument).map(|bits| bits as u8).ok_or("needs a constant operand");
            match passed {
                Passed::Immediate => call.immediate = Some(constant?),
                Passed::Rounding => call.rounding = masked::rounding(op, constant?)?,
                Passed::WriteMask(lanes) => call.mask = Some(WriteMask::new(b, argument, lanes)),
                Passed::Mask(lanes) => {
                    call.sources.push(WriteMask::new(b, argument, lanes).register)
                }
                Passed::Kept => call.kept = Some(b.bitcast(argument, ty)),
                _ => call.sources.push(b.bitcast(argument, type_of(passed))),
            }
        }
        match (op, call.immediate) {
            (_, Some(scale))
                if matches!(lowering, Lowering::Gather | Lowering::Scatter)
                    && !matches!(scale, 1 | 2 | 4 | 8) =>
            {
                return Err("needs a scale of 1, 2, 4 or 8".into());
            }
            // Their EVEX forms give a meaning to the bits that these ignore.
            (isa::VROUNDPS | isa::VROUNDPD | isa::VROUNDSS | isa::VROUNDSD, Some(control))
                if avx512::is_enabled(b) =>
            {
                call.immediate = Some(control & 15);
            }
            // Only MMX's has an intrinsic, and that reads two bits.
            (isa::VPINSRW, Some(lane)) => call.immediate = Some(lane & 3),
            (isa::VCVTPS2PH, Some(control))
                if control & 8 != 0 && is_zmm(b.ty(call.sources[0])) =>
            {
                call.rounding = isa::StaticRounding::Unchanged.into();
            }
            _ => {}
        }
        Ok(call)
    }

    fn lower(self, b: &mut Builder, results: &[Type]) -> Values {
        let mut values = match self.lowering {
            Lowering::Counter => self.counter(b),
            Lowering::Random => {
                let value = b.machine_effect(self.op, self.ty, &[]);
                let carry = b.make(Op::Result(1), Type::I1, &[value]);
                [value, b.convert(Sign::Unsigned, carry, Type::I32)][..].into()
            }
            _ if let Some(mask) = self.mask => [self.masked(b, mask)][..].into(),
            Lowering::Store => {
                self.store(b);
                Values::new()
            }
            _ if self.uses_mmx(b) => [self.in_low_half(b)][..].into(),

            _ => [self.value(b)][..].into(),
        };
        if let Some(lanes) = self.result_lanes {
            values[0] = masked::result(b, values[0], lanes, results[0]);
        }
        values.truncate(results.len());
        values.iter().zip(results).map(|(&value, &ty)| b.bitcast(value, ty)).collect()
    }

    fn store(&self, b: &mut Builder) {
        match self.sources[..] {
            [address, value] => b.store(address, value),
            [value, signs, address] => {
                let mask = b.compare_with(IntCond::Lt(Sign::Signed), signs, 0);
                b.effect(Op::MaskedStore(Spread::InPlace), &[address, mask, value])
            }
            _ => unreachable!("no row has another signature"),
        };
    }

    fn value(&self, b: &mut Builder) -> Value {
        let machine =
            Machine { decorations: self.rounding, ..instruction(self.op, self.immediate) };
        let pure =
            |b: &mut Builder, sources: &[Value]| b.make(Op::Machine(machine), self.ty, sources);
        match (self.lowering, &self.sources[..]) {
            (Lowering::LowLane, &[x]) => pure(b, &[x, x]),
            (Lowering::Generic, sources) if self.rounding.is_empty() => {
                generic::same_as(b, self.op, sources).unwrap_or_else(|| pure(b, sources))
            }
            (Lowering::Test(cond), sources) => {
                let holds = b.make(Op::MachineTest(machine, cond as u8), Type::I1, sources);
                b.convert(Sign::Unsigned, holds, self.ty)
            }
            (Lowering::Order(cond), &[x, y]) => {
                let holds = self.order(b, cond, x, y);
                b.convert(Sign::Unsigned, holds, self.ty)
            }
            (Lowering::Shift, &[x, count]) => generic::shift(b, self.op, x, count),
            (Lowering::Permute, &[x, control]) => generic::permute(b, self.op, &[x], control),
            (Lowering::Permute, &[x, control, y]) => generic::permute(b, self.op, &[x, y], control),
            (Lowering::Insert, &[x, y]) => generic::insert(b, x, y, self.immediate.unwrap_or(0)),
            (Lowering::Blend, &[no, yes, signs]) => {
                let signs = b.bitcast(signs, self.ty.as_int());
                let is_set = b.compare_with(IntCond::Lt(Sign::Signed), signs, 0);
                b.select(is_set, yes, no)
            }

            (Lowering::Load, &[address]) => b.load(self.ty, address),
            (Lowering::Gather, &[others, base, indices, mask]) => {
                let others = if b.is_unspecified(others) || b.is_all_ones(mask) {
                    b.constant(self.ty, 0)
                } else {
                    others
                };
                b.make(Op::MachineEffect(machine), self.ty, &[base, indices, mask, others])
            }
            (Lowering::Effect, sources) => b.make(Op::MachineEffect(machine), self.ty, sources),
            (_, sources) => pure(b, sources),
        }
    }

    /// An unordered compare sets the zero, carry and parity flags, so only "above" is one test of
    /// them. And a test is repeated beside each reader, which a strict function could see. The other
    /// cases take a mask from `vcmpss` or `vcmpsd`.
    fn order(&self, b: &mut Builder, cond: Cond, x: Value, y: Value) -> Value {
        let outcomes = match cond {
            Cond::E => FloatCond::EQUAL,
            Cond::Ne => FloatCond::EQUAL.invert(),
            Cond::B | Cond::Be => return self.order(b, cond.swap(), y, x),
            _ if !b.function.is_strict => return b.machine_test(self.op, cond, &[x, y]),
            Cond::A => FloatCond::GREATER,
            _ => FloatCond::GREATER | FloatCond::EQUAL,
        };
        let signals = matches!(self.op, isa::VCOMISS | isa::VCOMISD);
        let flags = if signals { Flags::SIGNALING } else { Flags::empty() };
        let sides = [x, y].map(|side| b.extract(side, 0));
        compare_by_mask(b, outcomes, flags, &sides)
    }

    /// The effect gives `rax`, and its further results are `rdx` and `ecx`.
    fn counter(&self, b: &mut Builder) -> Values {
        let low = b.machine_effect(self.op, Type::I64, &self.sources);
        let high = b.make(Op::Result(1), Type::I64, &[low]);
        let processor = (self.op == isa::RDTSCP).then(|| b.make(Op::Result(2), Type::I32, &[low]));
        let high = b.binary_with(Op::Shl, high, 32);
        [b.binary(Op::Or, low, high)].into_iter().chain(processor).collect()
    }
}
