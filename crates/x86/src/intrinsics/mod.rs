//! The `llvm.x86.*` intrinsics. Each is a row of `isa/tables/intrinsics.txt`, which names one of the
//! lowerings here. Where a generic node means the same it is used, so that the combiner sees through.

mod carry;
mod generic;
mod mmx;

use crate::Subtarget;
use crate::nodes::{MachineNodes, instruction};
use crate::scalar::compare_by_mask;
use crate::vector::native::CURRENT_ROUNDING;
use faro_dag::{Builder, Flags, FloatCond, IntCond, Op, Sign, Spread, Type, Value, Values};
use faro_isa::{self as isa, Cond, Feature, Intrinsic, Lowering, Passed};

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
        Passed::Immediate => {
            unreachable!("an immediate is no result, and is passed in no register")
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
            Passed::Immediate => ty.is_word(),
            Passed::Integer(_) => ty == type_of(passed),
            _ => ty.is_vector() && ty.total_bits() == type_of(passed).total_bits(),
        };
        let is_declared_right = arguments.len() == intrinsic.operands.len()
            && results.len() == intrinsic.results.len()
            && arguments.iter().zip(intrinsic.operands).all(|(&x, passed)| agrees(b.ty(x), passed))
            && results.iter().zip(intrinsic.results).all(|(&ty, passed)| agrees(ty, passed));
        if !is_declared_right {
            return Err("is declared with the wrong types".into());
        }
        let Intrinsic { op, lowering, .. } = intrinsic;
        let ty = intrinsic.results.first().map_or(Type::VOID, |&passed| type_of(passed));
        let mut call = Call { op, lowering, ty, sources: Values::new(), immediate: None };
        for (&argument, &passed) in arguments.iter().zip(intrinsic.operands) {
            if passed == Passed::Immediate {
                call.immediate =
                    Some(b.bits_of(argument).ok_or("needs a constant last operand")? as u8);
            } else {
                call.sources.push(b.bitcast(argument, type_of(passed)));
            }
        }
        match (lowering, call.immediate) {
            (Lowering::Rounded | Lowering::Masked, Some(CURRENT_ROUNDING)) => call.immediate = None,
            (Lowering::Rounded | Lowering::Masked, _) => {
                return Err("with a rounding mode of its own needs AVX-512".into());
            }
            (Lowering::Gather, Some(scale)) if !matches!(scale, 1 | 2 | 4 | 8) => {
                return Err("needs a scale of 1, 2, 4 or 8".into());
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
            Lowering::Masked => {
                let [x, others, bits] = [0, 1, 2].map(|i| self.sources[i]);
                let whole = Call { lowering: Lowering::Plain, sources: [x][..].into(), ..self }
                    .in_halves(b);
                let mask = b.reinterpret(bits, Type::I1);
                [b.select(mask, whole, others)][..].into()
            }
            Lowering::Store => {
                self.store(b);
                Values::new()
            }
            _ if self.uses_mmx(b) => [self.in_low_half(b)][..].into(),
            _ if self.ty.total_bits() == 512 => [self.in_halves(b)][..].into(),
            _ => [self.value(b)][..].into(),
        };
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

    fn in_halves(&self, b: &mut Builder) -> Value {
        let halves = [0, 1].map(|which| {
            let half = |&x: &Value| match b.ty(x) {
                ty if ty.total_bits() == 512 => {
                    b.subvector(x, which * ty.lanes() / 2, ty.lanes() / 2)
                }
                _ => x,
            };
            let sources = self.sources.iter().map(half).collect();
            Call { ty: self.ty.by(self.ty.lanes() / 2), sources, ..*self }.value(b)
        });
        b.concatenate(&halves)
    }

    fn value(&self, b: &mut Builder) -> Value {
        let machine = instruction(self.op, self.immediate);
        let pure =
            |b: &mut Builder, sources: &[Value]| b.make(Op::Machine(machine), self.ty, sources);
        match (self.lowering, &self.sources[..]) {
            (Lowering::LowLane, &[x]) => pure(b, &[x, x]),
            (Lowering::Generic | Lowering::Rounded, sources) => {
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
            (Lowering::Permute, &[x, control]) => {
                let takes_control_first = matches!(self.op, isa::VPERMD | isa::VPERMPS);
                let sources = if takes_control_first { [control, x] } else { [x, control] };
                generic::permute(b, self.op, x, control).unwrap_or_else(|| pure(b, &sources))
            }
            (Lowering::Insert, &[x, y]) => generic::insert(b, x, y, self.immediate.unwrap_or(0)),
            (Lowering::Blend, &[no, yes, signs]) => {
                let signs = b.bitcast(signs, self.ty.as_int());
                let is_set = b.compare_with(IntCond::Lt(Sign::Signed), signs, 0);
                b.select(is_set, yes, no)
            }
            (Lowering::Ternary, sources) => {
                generic::by_truth_table(b, self.ty, sources, self.immediate.unwrap_or(0))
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
