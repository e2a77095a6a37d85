//! Scalar float operations that libm and libgcc do.

use crate::{Builder, Expr, Extremum, FloatCond, IntCond, Op, Rounding, Sign, Type, Value, Values};

/// A function's names for `f32`, `f64`, `x86_fp80` and `fp128`.
pub type Names = [&'static str; 4];

/// The [`Names`] of a function of libm.
#[macro_export]
macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

/// The [`Names`] of a function of libgcc.
macro_rules! libgcc {
    ($before:literal, $after:literal) => {
        [
            concat!($before, "sf", $after),
            concat!($before, "df", $after),
            concat!($before, "xf", $after),
            concat!($before, "tf", $after),
        ]
    };
}

/// `None` for a vector or a 16-bit float.
pub fn name_for(names: Names, ty: Type) -> Option<&'static str> {
    let column = [Type::F32, Type::F64, Type::F80, Type::F128].iter().position(|&t| t == ty)?;
    Some(names[column])
}

pub(super) fn arithmetic(b: &mut Builder, e: Expr) -> Option<Value> {
    let names = match e.op {
        Op::FAdd => libgcc!("__add", "3"),
        Op::FSub => libgcc!("__sub", "3"),
        Op::FMul => libgcc!("__mul", "3"),
        Op::FDiv => libgcc!("__div", "3"),
        Op::Sqrt => libm!("sqrt"),
        Op::Fma => libm!("fma"),
        Op::FMin(Extremum::SkipNan) => libm!("fmin"),
        Op::FMax(Extremum::SkipNan) => libm!("fmax"),
        Op::Round(Rounding::Down) => libm!("floor"),
        Op::Round(Rounding::Up) => libm!("ceil"),
        Op::Round(Rounding::TowardZero) => libm!("trunc"),
        Op::Round(Rounding::NearestEven) => libm!("roundeven"),
        Op::Round(Rounding::NearestAway) => libm!("round"),
        Op::Round(Rounding::Current) => libm!("rint"),
        Op::Round(Rounding::CurrentQuiet) => libm!("nearbyint"),
        Op::FCompare(cond) if b.ty(e.operands[0]) == Type::F128 => {
            let signals = cond.contains(FloatCond::LESS) != cond.contains(FloatCond::GREATER);
            let is_inequality = cond.contains(FloatCond::LESS) != cond.contains(FloatCond::EQUAL);
            if b.function.is_strict && (signals || is_inequality) {
                return Some(compare_quietly(b, cond, e.operands));
            }
            return Some(compare(b, cond, e.operands));
        }
        _ => return None,
    };
    Some(b.call_arithmetic(name_for(names, e.ty)?, e.ty, e.operands))
}

/// libgcc's ordering compares signal a quiet NaN, so they are given none.
fn compare_quietly(b: &mut Builder, cond: FloatCond, operands: &[Value]) -> Value {
    let has_nan = compare(b, FloatCond::UNORDERED, operands);
    let zero = b.constant(Type::F128, 0);
    let numbers: Values = operands.iter().map(|&x| b.select(has_nan, zero, x)).collect();
    let holds = compare(b, cond, &numbers);
    let if_nan = b.constant(Type::I1, cond.contains(FloatCond::UNORDERED).into());
    b.select(has_nan, if_nan, holds)
}

/// Each function returns a number to compare with zero, which fails its own test for a NaN.
fn compare(b: &mut Builder, cond: FloatCond, operands: &[Value]) -> Value {
    const SIGNED: Sign = Sign::Signed;
    let inverts = cond.contains(FloatCond::UNORDERED);
    let ordered = if inverts { !cond } else { cond };
    let has = |outcome| ordered.contains(outcome);
    let (name, test) = match (has(FloatCond::LESS), has(FloatCond::EQUAL), has(FloatCond::GREATER))
    {
        (true, false, true) => {
            let less = compare(b, FloatCond::LESS, operands);
            let greater = compare(b, FloatCond::GREATER, operands);
            let differ = b.binary(Op::Or, less, greater);
            return if inverts { b.not(differ) } else { differ };
        }
        (true, true, true) => ("__unordtf2", IntCond::Eq),
        (true, false, _) => ("__lttf2", IntCond::Lt(SIGNED)),
        (true, true, _) => ("__letf2", IntCond::Le(SIGNED)),
        (_, false, true) => ("__gttf2", IntCond::Gt(SIGNED)),
        (_, true, true) => ("__getf2", IntCond::Ge(SIGNED)),
        _ => ("__eqtf2", IntCond::Eq),
    };
    let order = b.call_arithmetic(name, Type::I32, operands);
    b.compare_with(if inverts { test.invert() } else { test }, order, 0)
}

pub(super) fn conversion(b: &mut Builder, e: Expr) -> Option<Value> {
    use Sign::{Signed, Unsigned};
    let source = b.ty(e.operands[0]);
    let (names, float) = match (e.op, source, e.ty) {
        (Op::FloatExtend, _, Type::F128) => (libgcc!("__extend", "tf2"), source),
        (Op::FloatTrunc, Type::F128, Type::F32 | Type::F64 | Type::F80) => {
            (libgcc!("__trunctf", "2"), e.ty)
        }
        (Op::FloatTrunc, _, Type::F16) => (libgcc!("__trunc", "hf2"), source),
        (Op::FloatTrunc, _, Type::BF16) => (libgcc!("__trunc", "bf2"), source),
        (Op::FloatToInt(Signed), _, Type::I32) => (libgcc!("__fix", "si"), source),
        (Op::FloatToInt(Signed), _, Type::I64) => (libgcc!("__fix", "di"), source),
        (Op::FloatToInt(Signed), _, Type::I128) => (libgcc!("__fix", "ti"), source),
        (Op::FloatToInt(Unsigned), _, Type::I64) => (libgcc!("__fixuns", "di"), source),
        (Op::FloatToInt(Unsigned), _, Type::I128) => (libgcc!("__fixuns", "ti"), source),
        (Op::IntToFloat(Signed), Type::I32, _) => (libgcc!("__floatsi", ""), e.ty),
        (Op::IntToFloat(Signed), Type::I64, _) => (libgcc!("__floatdi", ""), e.ty),
        (Op::IntToFloat(Signed), Type::I128, _) => (libgcc!("__floatti", ""), e.ty),
        (Op::IntToFloat(Unsigned), Type::I64, _) => (libgcc!("__floatundi", ""), e.ty),
        (Op::IntToFloat(Unsigned), Type::I128, _) => (libgcc!("__floatunti", ""), e.ty),
        _ => return None,
    };
    Some(b.call_arithmetic(name_for(names, float)?, e.ty, e.operands))
}
