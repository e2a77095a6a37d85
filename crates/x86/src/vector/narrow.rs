//! Arithmetic that C promoted to `int`, done again in the narrow lanes that its values fit.

use super::registers::{ASHR, LSHR, operands_of, per_register};
use faro_dag::{Builder, Flags, Op, Scalar, Sign, Type, Value, Values, sign_extend};
use faro_isa as isa;

const MAX_DEPTH: u32 = 6;

/// Whether `x` is a constant or an extension, and every lane is in the range of `bits` and `sign`.
pub fn is_narrow(b: &Builder, x: Value, sign: Sign, bits: u32) -> bool {
    if let (Op::Extend(own), &[inner]) = b.view(x) {
        return match b.ty(inner).bits() {
            width if width == bits => own == sign || b.flags(x).contains(Flags::NONNEGATIVE),
            width => (8..bits).contains(&width) && (own == sign || own == Sign::Unsigned),
        };
    }
    let fits = |lane: &Scalar| match (sign, lane.bits().unwrap_or(0)) {
        (Sign::Signed, number) => sign_extend(number, bits) == sign_extend(number, b.ty(x).bits()),
        (Sign::Unsigned, number) => number >> bits == 0,
    };
    b.lanes_of(x).is_some_and(|lanes| lanes.iter().all(fits))
}

/// The sign with which both values are narrow.
pub fn common_sign(b: &Builder, [x, y]: [Value; 2], bits: u32) -> Option<Sign> {
    [Sign::Unsigned, Sign::Signed]
        .into_iter()
        .find(|&sign| is_narrow(b, x, sign, bits) && is_narrow(b, y, sign, bits))
}

/// Whether the value of every lane is in the range of `bits` and `sign`.
pub fn fits(b: &Builder, x: Value, sign: Sign, bits: u32) -> bool {
    let ([least, most], [low, high]) = (range(b, x, 0), range_of(sign, bits));
    low <= least && most <= high
}

fn range_of(sign: Sign, bits: u32) -> [i128; 2] {
    match sign {
        Sign::Unsigned => [0, (1 << bits) - 1],
        Sign::Signed => [-1 << (bits - 1), (1 << (bits - 1)) - 1],
    }
}

/// The least and the greatest lane as signed numbers. Known bits alone lose a bit at every sum.
fn range(b: &Builder, x: Value, depth: u32) -> [i128; 2] {
    let ty = b.ty(x);
    let of = |operand| range(b, operand, depth + 1);
    let count = || b.bits_of(b.operands(x)[1]).filter(|&count| count < ty.bits().into());
    let exact = match b.view(x) {
        (Op::Const(bits), _) => return [sign_extend(bits, ty.bits()).into(); 2],
        _ if depth == MAX_DEPTH => None,
        (Op::Add, &[x, y]) => Some([of(x), of(y)]).map(|[x, y]| [x[0] + y[0], x[1] + y[1]]),
        (Op::Sub, &[x, y]) => Some([of(x), of(y)]).map(|[x, y]| [x[0] - y[1], x[1] - y[0]]),
        (Op::Mul, &[x, y]) => {
            let (x, y) = (of(x), of(y));
            let mut corners = [x[0] * y[0], x[0] * y[1], x[1] * y[0], x[1] * y[1]];
            corners.sort_unstable();
            Some([corners[0], corners[3]])
        }
        (Op::Shl, &[x, _]) => count().map(|count| of(x).map(|bound| bound << count)),
        (op @ Op::Shr(_), &[x, _]) => {
            let bounds = Some(of(x)).filter(|bounds| op == ASHR || bounds[0] >= 0);
            bounds.zip(count()).map(|(bounds, count)| bounds.map(|bound| bound >> count))
        }
        _ => None,
    };
    let [low, high] = range_of(Sign::Signed, ty.bits());
    exact.filter(|&[least, most]| low <= least && most <= high).unwrap_or_else(|| {
        match b.max_value(x).into() {
            most if most <= high => [0, most],
            _ => range_of(Sign::Signed, ty.bits() + 1 - b.sign_bits(x)),
        }
    })
}

/// The operation that gives the node's low `bits` bits from those of its operands.
///
/// Sums, products, logic and left shifts carry only upward, so they always do. A right shift, a
/// minimum or an absolute value looks at the high bits, so its operands must fit the narrow lane.
fn narrow_op(b: &Builder, x: Value, bits: u32) -> Option<Op> {
    let (op, operands) = b.view(x);
    let all_fit = |sign| operands.iter().all(|&operand| fits(b, operand, sign, bits));
    let is_short_shift = || b.bits_of(operands[1]).is_some_and(|count| count < bits.into());
    match op {
        Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor => Some(op),
        Op::Mul if bits > 8 => Some(op),
        Op::Shl if is_short_shift() => Some(op),
        Op::Shr(_) if is_short_shift() && all_fit(Sign::Unsigned) => Some(LSHR),
        Op::Min(_) if all_fit(Sign::Unsigned) => Some(Op::Min(Sign::Unsigned)),
        Op::Max(_) if all_fit(Sign::Unsigned) => Some(Op::Max(Sign::Unsigned)),
        ASHR if !is_short_shift() => None,
        ASHR | Op::Min(_) | Op::Max(_) | Op::Abs if all_fit(Sign::Signed) => Some(op),
        _ => None,
    }
}

/// Whether the low `bits` bits of `x` can be had without any wider lanes.
pub fn can_narrow(b: &Builder, x: Value, bits: u32) -> bool {
    (b.has_one_use(x) || matches!(b.op(x), Op::Extend(_))) && has_narrow_operands(b, x, bits)
}

/// The same, even if `x` has other users.
pub fn has_narrow_operands(b: &Builder, x: Value, bits: u32) -> bool {
    fn search(b: &Builder, x: Value, bits: u32, depth: u32) -> bool {
        match b.view(x) {
            (Op::Extend(_), &[inner]) => b.ty(inner).bits() <= bits,
            (_, []) => b.lane_of(x, 0).is_some(),
            _ if depth == MAX_DEPTH || (depth > 0 && !b.has_one_use(x)) => false,
            _ if Average::of(b, x, bits).is_some() => true,
            (_, operands) => {
                narrow_op(b, x, bits).is_some()
                    && operands.iter().all(|&x| search(b, x, bits, depth + 1))
            }
        }
    }
    search(b, x, bits, 0)
}

/// The truncation of a value that [`can_narrow`].
pub fn narrowed(b: &mut Builder, x: Value, element: Type) -> Value {
    let ty = b.ty(x).of(element);
    if let (Op::Extend(sign), &[inner]) = b.view(x) {
        return b.convert(sign, inner, ty);
    }
    if let Some(average) = Average::of(b, x, ty.bits()) {
        return average.build(b, element);
    }
    let Some(op) = narrow_op(b, x, ty.bits()) else { return b.convert(Sign::Unsigned, x, ty) };
    let operands: Values =
        Values::from(b.operands(x)).into_iter().map(|x| narrowed(b, x, element)).collect();
    b.make(op, ty, &operands)
}

/// `x`, if the value is `x >> count` of either kind.
pub fn shifted_right(b: &Builder, value: Value, count: u64) -> Option<Value> {
    let (x, found) = b.with_constant(LSHR, value).or(b.with_constant(ASHR, value))?;
    (found == count).then_some(x)
}

/// `x`, if the value is `x + constant`.
pub fn plus(b: &Builder, value: Value, constant: u64) -> Option<Value> {
    b.with_constant(Op::Add, value).filter(|&(_, found)| found == constant).map(|(x, _)| x)
}

/// `(x + y + 1) >> 1` or `(x + y) >> 1`, whose sum needs one more bit than the result.
struct Average {
    terms: [Value; 2],
    sign: Sign,
    rounds_up: bool,
}

impl Average {
    fn of(b: &Builder, half: Value, bits: u32) -> Option<Average> {
        let sum = shifted_right(b, half, 1)?;
        let [x, y] = operands_of(b, Op::Add, plus(b, sum, 1).unwrap_or(sum))?;
        let (terms, rounds_up) = match (plus(b, sum, 1), plus(b, x, 1), plus(b, y, 1)) {
            (Some(_), ..) => ([x, y], true),
            (_, Some(x), _) => ([x, y], true),
            (_, _, Some(y)) => ([x, y], true),
            _ => ([x, y], false),
        };
        Some(Average { terms, sign: common_sign(b, terms, bits)?, rounds_up })
    }

    fn build(self, b: &mut Builder, element: Type) -> Value {
        let Average { terms, sign, rounds_up } = self;
        let [x, y] = terms.map(|term| narrowed(b, term, element));
        if rounds_up && (element == Type::I8 || (element == Type::I16 && sign == Sign::Unsigned)) {
            let bias = if sign == Sign::Signed { element.sign_bit() } else { 0 };
            let [x, y] = [x, y].map(|term| b.binary_with(Op::Xor, term, bias));
            let mean = per_register(
                b,
                if element == Type::I8 { isa::VPAVGB } else { isa::VPAVGW },
                element,
                x,
                y,
            );
            return b.binary_with(Op::Xor, mean, bias);
        }
        // x + y is 2 * (x & y) + (x ^ y), and also 2 * (x | y) - (x ^ y).
        let differing = b.binary(Op::Xor, x, y);
        let half = b.binary_with(Op::Shr(sign), differing, 1);
        let base = b.binary(if rounds_up { Op::Or } else { Op::And }, x, y);
        b.binary(if rounds_up { Op::Sub } else { Op::Add }, base, half)
    }
}
