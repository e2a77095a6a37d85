//! The integer compares and multiplies that AVX2 lacks.

use super::products::product_of_halves;
use super::registers::{ASHR, LSHR};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Checked, Expr, Flags, IntCond, Lane, Op, Scalar, Sign, Type, Value};
use faro_isa as isa;

/// x86 has only `==` and signed `>`. An inverted result costs nothing once a blend, an `andn` or a
/// test absorbs it.
pub fn compare(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Value {
    use {
        IntCond::{Eq, Ge, Gt, Le, Lt, Ne},
        Sign::{Signed, Unsigned},
    };
    let ty = b.ty(x);
    let holds = |b: &mut Builder, cond, x, y| b.make(Op::Compare(cond), ty, &[x, y]);
    let wants_other_strictness = match cond {
        Le(sign) | Ge(sign) => sign == Signed || ty.bits() == 64,
        Lt(Unsigned) | Gt(Unsigned) => ty.bits() < 64,
        _ => false,
    };
    match cond {
        Lt(Unsigned) | Ge(Unsigned) if b.is_zero(y) => {
            return b.signed_constant(ty, -i64::from(cond == Ge(Unsigned)));
        }
        Le(Unsigned) if b.is_zero(y) => return holds(b, Eq, x, y),
        Gt(Unsigned) if b.is_zero(y) && ty.bits() == 64 => return holds(b, Ne, x, y),
        _ => {}
    }
    if cond.sign() == Some(Unsigned) && b.is_nonnegative(y) && b.is_nonnegative(x) {
        return holds(b, cond.with_sign(Signed), x, y);
    }
    if wants_other_strictness && let Some((cond, y)) = with_other_strictness(b, cond, y) {
        return holds(b, cond, x, y);
    }
    match cond {
        Le(Unsigned) | Ge(Unsigned) if ty.bits() < 64 => {
            let bound = b.binary(
                if cond == Le(Unsigned) { Op::Min(Unsigned) } else { Op::Max(Unsigned) },
                x,
                y,
            );
            holds(b, Eq, x, bound)
        }
        Lt(Unsigned) | Gt(Unsigned) if ty.bits() == 64 => {
            let [x, y] = [x, y].map(|side| b.binary_with(Op::Xor, side, ty.sign_bit()));
            holds(b, cond.with_sign(Signed), x, y)
        }
        _ => {
            let fails = holds(b, cond.invert(), x, y);
            b.not(fails)
        }
    }
}

/// `x <= c` as `x < c + 1`, and so on, if no lane of the constant wraps.
fn with_other_strictness(b: &mut Builder, cond: IntCond, bound: Value) -> Option<(IntCond, Value)> {
    use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
    let ty = b.ty(bound);
    let (other, step, sign) = match cond {
        Le(sign) => (Lt(sign), 1, sign),
        Lt(sign) => (Le(sign), -1, sign),
        Ge(sign) => (Gt(sign), -1, sign),
        Gt(sign) => (Ge(sign), 1, sign),
        Eq | Ne => return None,
    };
    let least = if sign == Sign::Signed { ty.sign_bit() } else { 0 };
    let edge = if step < 0 { least } else { least ^ ty.ones() };
    let lanes = b.lanes_of(bound)?;
    if lanes.iter().any(|&lane| lane == Scalar::Bits(edge) || (lane == Scalar::Undef && edge == 0))
    {
        return None;
    }
    let moved = b.constant_by(ty, |i| lanes[i].bits().unwrap_or(0).wrapping_add_signed(step));
    Some((other, moved))
}

/// For lanes of 8 and of 64 bits.
pub fn multiply(b: &mut Builder, x: Value, y: Value) -> Value {
    if b.ty(x).bits() == 64
        && let Some(op) = product_of_halves(b, x, y)
    {
        return b.machine(op, b.ty(x), &[x, y]);
    }
    if let Some(product) = by_shifts(b, x, y) {
        return product;
    }
    if b.ty(x).bits() == 8 { multiply_bytes(b, x, y) } else { multiply_quadwords(b, x, y) }
}

/// A multiply by a constant that is a power of two, its negation, or a sum or difference of two.
fn by_shifts(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let shifted = |b: &mut Builder, power: u64| b.binary_with(Op::Shl, x, power.ilog2().into());
    let factor = b.splat_of(y)?;
    let lowest = factor & factor.wrapping_neg();
    let (op, other) = match (factor - lowest, factor.wrapping_add(lowest) & ty.ones()) {
        (0, _) => return (factor != 0).then(|| shifted(b, factor)),
        (_, 0) => {
            let magnitude = shifted(b, lowest);
            return Some(b.negate(magnitude));
        }
        (below, _) if below.is_power_of_two() => (Op::Add, below),
        (_, above) if above.is_power_of_two() => (Op::Sub, above),
        _ => return None,
    };
    let (large, small) = (shifted(b, other), shifted(b, lowest));
    Some(b.binary(op, large, small))
}

/// The low byte of a product of words is that of their low bytes.
fn multiply_bytes(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let (x, y) = (b.reinterpret(x, Type::I16), b.reinterpret(y, Type::I16));
    let even = b.binary(Op::Mul, x, y);
    let even = b.binary_with(Op::And, even, 0xff);
    let (x_high, y_high) = (b.binary_with(Op::And, x, 0xff00), b.binary_with(LSHR, y, 8));
    let odd = b.binary(Op::Mul, x_high, y_high);
    let both = b.binary(Op::Or, even, odd);
    b.bitcast(both, ty)
}

fn multiply_quadwords(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let zero = b.constant(ty, 0);
    let halves = |b: &mut Builder, whole: Value| {
        let most = b.max_value(whole);
        let low = if most as u32 == 0 { zero } else { whole };
        (low, if most >> 32 == 0 { zero } else { b.binary_with(LSHR, whole, 32) })
    };
    let product = |b: &mut Builder, x, y| {
        if x == zero || y == zero { zero } else { b.machine(isa::VPMULUDQ, ty, &[x, y]) }
    };
    let ((x_low, x_high), (y_low, y_high)) = (halves(b, x), halves(b, y));
    let (first, second) = (product(b, x_high, y_low), product(b, x_low, y_high));
    let cross = if x == y { first } else { b.binary(Op::Add, first, second) };
    let cross = b.binary_with(Op::Shl, cross, if x == y { 33 } else { 32 });
    let low = product(b, x_low, y_low);
    b.binary(Op::Add, low, cross)
}

/// For lanes of 8, 32 and 64 bits.
pub fn multiply_high(b: &mut Builder, sign: Sign, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    Some(match ty.bits() {
        8 => {
            let (x, y) = (b.reinterpret(x, Type::I16), b.reinterpret(y, Type::I16));
            let [x_odd, y_odd] = [x, y].map(|side| b.binary_with(Op::Shr(sign), side, 8));
            let odd = b.binary(Op::Mul, x_odd, y_odd);
            let odd = b.binary_with(Op::And, odd, 0xff00);
            let even = if sign == Sign::Signed {
                let [x_even, y_even] = [x, y].map(|side| b.binary_with(Op::Shl, side, 8));
                let even = b.binary(Op::MulHigh(sign), x_even, y_even);
                b.binary_with(LSHR, even, 8)
            } else {
                let (x_even, y_even) =
                    (b.binary_with(Op::And, x, 0xff), b.binary_with(Op::Shl, y, 8));
                b.binary(Op::MulHigh(sign), x_even, y_even)
            };
            let both = b.binary(Op::Or, even, odd);
            b.bitcast(both, ty)
        }
        32 => {
            let op = if sign == Sign::Signed { isa::VPMULDQ } else { isa::VPMULUDQ };
            let product = |b: &mut Builder, sides: [Value; 2]| {
                let sources = sides.map(|side| b.reinterpret(side, Type::I64));
                let wide = b.machine(op, b.ty(sources[0]), &sources);
                b.bitcast(wide, ty)
            };
            let odd_lanes =
                [x, y].map(|side| b.shuffle_by(&[side], ty.lanes(), |i| Lane::of(0, i | 1)));
            let (even, odd) = (product(b, [x, y]), product(b, odd_lanes));
            b.shuffle_by(&[even, odd], ty.lanes(), |i| Lane::of(i % 2, i | 1))
        }
        // Two scalar multiplies are quicker.
        _ if ty.lanes() == 2 => return None,
        _ => multiply_high_quadwords(b, sign, x, y),
    })
}

fn multiply_high_quadwords(b: &mut Builder, sign: Sign, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let (x_high, y_high) = (b.binary_with(LSHR, x, 32), b.binary_with(LSHR, y, 32));
    let product_plus = |b: &mut Builder, x, y, carried| {
        let product = b.machine(isa::VPMULUDQ, ty, &[x, y]);
        b.binary(Op::Add, product, carried)
    };
    let lowest = b.machine(isa::VPMULUDQ, ty, &[x, y]);
    let carried = b.binary_with(LSHR, lowest, 32);
    let first = product_plus(b, x_high, y, carried);
    let (first_low, first_high) =
        (b.binary_with(Op::And, first, 0xffff_ffff), b.binary_with(LSHR, first, 32));
    let second = product_plus(b, x, y_high, first_low);
    let (top, second_high) =
        (product_plus(b, x_high, y_high, first_high), b.binary_with(LSHR, second, 32));
    let unsigned = b.binary(Op::Add, top, second_high);
    if sign == Sign::Unsigned {
        return unsigned;
    }
    [(x, y), (y, x)].into_iter().fold(unsigned, |high, (negative, other)| {
        let signs = b.binary_with(ASHR, negative, 63);
        let excess = b.binary(Op::And, signs, other);
        b.binary(Op::Sub, high, excess)
    })
}

/// -1, 0 or 1, from the two compares that need no inversion.
pub fn three_way(b: &mut Builder, sign: Sign, x: Value, y: Value, to: Type) -> Value {
    let ty = b.ty(x);
    let order = if sign == Sign::Unsigned && b.is_zero(y) && ty.bits() < 64 {
        b.binary_with(Op::Min(sign), x, 1)
    } else {
        let conds = match sign {
            Sign::Unsigned if ty.bits() < 64 => [IntCond::Le(sign), IntCond::Ge(sign)],
            _ => [IntCond::Lt(sign), IntCond::Gt(sign)],
        };
        let [less, greater] = conds.map(|cond| b.make(Op::Compare(cond), ty, &[x, y]));
        b.binary(Op::Sub, less, greater)
    };
    let op = if to.bits() < ty.bits() { Op::Trunc } else { Op::Extend(Sign::Signed) };
    b.build(Expr::new(op, to, &[order]).with_flags(Flags::NSW))
}

/// Where there is a saturating instruction, a signed sum overflows if that gives another result.
pub fn overflows(
    b: &mut Builder,
    checked: Checked,
    sign: Sign,
    x: Value,
    y: Value,
) -> Option<Value> {
    let saturating = match checked {
        _ if sign == Sign::Unsigned || b.ty(x).bits() > 16 => return None,
        Checked::Add => Op::AddSat(sign),
        Checked::Sub => Op::SubSat(sign),
        Checked::Mul => return None,
    };
    let (wrapped, clamped) = (b.binary(checked.op(), x, y), b.binary(saturating, x, y));
    Some(b.compare(IntCond::Ne, wrapped, clamped))
}

/// Of quadwords. The blend reads the signs itself.
pub fn absolute(b: &mut Builder, x: Value) -> Value {
    let negated = b.negate(x);
    b.machine(isa::VBLENDVPD, b.ty(x), &[x, negated, x])
}

/// An operation on a short vector, done on lanes of `element` and cut back.
pub fn widened(b: &mut Builder, e: Expr, element: Type, sign: Sign) -> Value {
    let ty = e.ty.of(element);
    let [x, y] = [e.operands[0], e.operands[1]].map(|side| b.convert(sign, side, ty));
    let wide = match e.op {
        Op::MulHigh(_) => {
            let product = b.binary(Op::Mul, x, y);
            b.binary_with(LSHR, product, e.ty.bits().into())
        }
        op => b.binary(op, x, y),
    };
    b.convert(sign, wide, e.ty)
}
