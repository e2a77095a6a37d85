//! Which scalar nodes the selector takes, and x86's own way round some of the others.

mod float;
pub mod x87;

pub use float::compare_by_mask;

use crate::Subtarget;
use faro_dag::legalize::expand::widened;
use faro_dag::{Builder, Dag, Expr, Extremum, Goal, Op, Rounding, Sign, Type, Value};

pub fn selects(_: &Subtarget, dag: &Dag, e: Expr) -> bool {
    let Some(&first) = e.operands.first() else { return true };
    let source = dag.ty(first);
    let is_native_float = |ty| matches!(ty, Type::F32 | Type::F64);
    let is_full_word = |ty| matches!(ty, Type::I32 | Type::I64);
    match e.op {
        Op::Load | Op::OrderedLoad => e.ty != Type::I1,
        Op::Store | Op::OrderedStore => dag.ty(e.operands[1]) != Type::I1,
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Shr(_) | Op::Min(_) | Op::Max(_) => {
            source != Type::I1
        }
        Op::Abs | Op::Compare(_) | Op::Overflows(..) => source != Type::I1,
        Op::ByteSwap => source.bits() >= 16,
        Op::FunnelLeft | Op::FunnelRight => match source.bits() {
            1 => false,
            8 => first == e.operands[1],
            16 => first == e.operands[1] || dag.bits_of(e.operands[2]).is_some(),
            _ => true,
        },
        Op::Div(_) | Op::Rem(_) => is_full_word(source) && !avoids_divide(dag, e.operands[1]),
        Op::MulHigh(_) | Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => {
            is_full_word(source)
        }
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Sqrt | Op::Fma => is_native_float(source),
        Op::FNeg | Op::FAbs | Op::CopySign => is_native_float(source),
        Op::Round(how) => is_native_float(source) && how != Rounding::NearestAway,
        Op::FMin(kind) | Op::FMax(kind) => is_native_float(source) && kind == Extremum::Second,
        // The selector repeats a compare beside each reader of its flags.
        Op::FCompare(_) if dag.function.is_strict => false,
        Op::FCompare(cond) => is_native_float(source) && !cond.is_empty() && !cond.is_all(),
        Op::FloatExtend | Op::FloatTrunc => is_native_float(source) && is_native_float(e.ty),
        Op::FloatToInt(Sign::Signed) | Op::RoundToInt => {
            is_native_float(source) && is_full_word(e.ty)
        }
        Op::IntToFloat(Sign::Signed) => is_full_word(source) && is_native_float(e.ty),
        Op::Bitcast => source.is_float() != e.ty.is_float(),
        Op::AddSat(_) | Op::SubSat(_) | Op::ShlSat(_) | Op::BitReverse | Op::ThreeWay(_) => false,
        Op::Canonicalize | Op::IsClass(_) | Op::FloatToIntSat(_) => false,
        Op::FloatToInt(Sign::Unsigned) | Op::IntToFloat(Sign::Unsigned) => false,
        _ => true,
    }
}

/// Whether multiplying or shifting is better than dividing by this.
fn avoids_divide(dag: &Dag, divisor: Value) -> bool {
    dag.bits_of(divisor)
        .is_some_and(|bits| dag.function.goal != Goal::Size || bits.is_power_of_two())
}

pub fn expand(_: &Subtarget, b: &mut Builder, e: Expr) -> Option<Value> {
    let source = b.ty(*e.operands.first()?);
    if let (Op::Store, &[address, stored]) = e.view()
        && b.ty(stored) == Type::F80
    {
        return x87::store(b, address, stored);
    }
    if source == Type::F80 || e.ty == Type::F80 {
        return x87::expand(b, e);
    }
    if source.is_float() || e.ty.is_float() {
        return float::expand(b, e);
    }
    if !matches!(source, Type::I8 | Type::I16) {
        return None;
    }
    match e.view() {
        (Op::Div(_) | Op::Rem(_), &[_, divisor]) if avoids_divide(b, divisor) => None,
        (Op::Div(_) | Op::Rem(_) | Op::MulHigh(_), _) => widened(b, e, 32),
        (Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros, _) => widened(b, e, 32),
        (Op::FunnelLeft | Op::FunnelRight, &[high, low, amount]) if b.bits_of(amount).is_none() => {
            Some(narrow_funnel(b, e.op, high, low, amount))
        }
        _ => None,
    }
}

/// The address of a new slot for one value.
pub fn temporary(b: &mut Builder, ty: Type) -> Value {
    let bytes = u64::from(ty.bytes().next_power_of_two());
    b.temporary(bytes, bytes.min(32))
}

/// Both halves fit one register, and shift together.
fn narrow_funnel(b: &mut Builder, op: Op, high: Value, low: Value, amount: Value) -> Value {
    let ty = b.ty(high);
    let bits = u64::from(ty.bits());
    let [high, low, amount] = [high, low, amount].map(|x| b.convert(Sign::Unsigned, x, Type::I32));
    let high = b.binary_with(Op::Shl, high, bits);
    let both = b.binary(Op::Or, high, low);
    let amount = b.binary_with(Op::And, amount, bits - 1);
    let result = if op == Op::FunnelLeft {
        let shifted = b.binary(Op::Shl, both, amount);
        b.binary_with(Op::Shr(Sign::Unsigned), shifted, bits)
    } else {
        b.binary(Op::Shr(Sign::Unsigned), both, amount)
    };
    b.convert(Sign::Unsigned, result, ty)
}
