//! Float arithmetic on one lane, in software.

use super::{Cell, Environment, Step, integer, no_model, truth};
use crate::{Extremum, Flags, FloatCond, Op, Rounding, Sign, Type};
use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Category, Float, FloatConvert, Round, Status};
use std::cmp::Ordering;

/// Evaluates the body with `F` standing for the format of a type.
macro_rules! in_format {
    ($ty:expr, $F:ident => $body:expr) => {
        in_format!($ty, $F, $body, F16 Half, BF16 BFloat, F32 Single, F64 Double, F80 X87DoubleExtended)
    };
    ($ty:expr, $F:ident, $body:expr, $($name:ident $format:ident),*) => {
        match $ty.element() {
            $(Type::$name => { type $F = $format; $body })*
            _ => { type $F = Quad; $body }
        }
    };
}

fn decode<F: Float>(cell: &Cell) -> F {
    match cell {
        Cell::Bits(bits) => F::from_bits(bits.try_into().unwrap_or(0)),
        _ => F::NAN,
    }
}

/// For a result whose bits are fixed, even those of a NaN.
fn exactly<F: Float>(number: F) -> Cell {
    Cell::Bits(number.to_bits().into())
}

fn computed<F: Float>(number: F) -> Cell {
    if number.is_nan() { Cell::Nan } else { exactly(number) }
}

pub(super) fn quiet_nan(ty: Type) -> BigUint {
    in_format!(ty, F => F::NAN.to_bits().into())
}

pub(super) fn category(cell: &Cell, ty: Type) -> Option<Category> {
    matches!(cell, Cell::Bits(_) | Cell::Nan)
        .then(|| in_format!(ty, F => decode::<F>(cell).category()))
}

/// What the fast-math flags make of a result of the type `ty`, given the categories of the inputs.
pub(super) fn apply_flags(
    flags: Flags,
    ty: Type,
    inputs: &[Option<Category>],
    result: Cell,
) -> Cell {
    let own = if ty.is_float() { category(&result, ty) } else { Some(Category::Normal) };
    let may_be =
        |wanted| inputs.iter().chain([&own]).any(|found| found.is_none_or(|c| c == wanted));
    if (flags.contains(Flags::NO_NAN) && may_be(Category::NaN))
        || (flags.contains(Flags::NO_INF) && may_be(Category::Infinity))
    {
        return Cell::Poison;
    }
    let has_zero = own == Some(Category::Zero) || inputs.contains(&Some(Category::Zero));
    if flags.contains(Flags::NO_SIGNED_ZERO) && has_zero { Cell::Undef } else { result }
}

pub(super) fn lane(
    environment: &mut Environment,
    op: Op,
    flags: Flags,
    source: Type,
    ty: Type,
    inputs: &[Cell],
) -> Step<Cell> {
    if let (Op::IntToFloat(sign), [Cell::Bits(bits)]) = (op, inputs) {
        if flags.contains(Flags::NONNEGATIVE) && bits.bit((source.bits() - 1).into()) {
            return Ok(Cell::Poison);
        }
        let number = integer::number(bits, source.bits(), sign);
        return Ok(in_format!(ty, F => exactly(from_integer::<F>(environment, &number))));
    }
    let result = in_format!(source, F => operate::<F>(environment, op, flags, ty, inputs))?;
    let categories: Vec<_> = inputs.iter().map(|cell| category(cell, source)).collect();
    Ok(apply_flags(flags, ty, &categories, result))
}

fn from_integer<F: Float>(environment: &mut Environment, number: &BigInt) -> F {
    let dropped = number.bits().saturating_sub(128);
    let is_inexact = number.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let leading =
        u128::try_from(number.magnitude() >> dropped).unwrap_or(0) | u128::from(is_inexact);
    let is_negative = *number < BigInt::ZERO;
    let round = if is_negative { -environment.rounding } else { environment.rounding };
    let magnitude =
        environment.take(F::from_u128_r(leading, round)).scalbn_r(dropped as i32, round);
    if dropped != 0 {
        environment.forget_exceptions();
    }
    if is_negative { -magnitude } else { magnitude }
}

/// The nearest root is the right one or its neighbour, and its square is exact as a `Quad`.
fn square_root<F>(environment: &mut Environment, x: F) -> F
where
    F: FloatConvert<Quad> + FloatConvert<Double>,
    Double: FloatConvert<F>,
{
    let root = f64::from_bits(convert::<F, Double>(x).to_bits() as u64).sqrt();
    let nearest: F = convert(Double::from_bits(root.to_bits().into()));
    let wide: Quad = convert(nearest);
    match ((wide * wide).value.partial_cmp(&convert(x)), environment.rounding) {
        (None, _) if !x.is_nan() => environment.raise(Status::INVALID_OP),
        (None | Some(Ordering::Equal), _) => {}
        (Some(order), round) => {
            environment.raise(Status::INEXACT);
            match (order, round) {
                (Ordering::Less, Round::TowardPositive) => return nearest.next_up().value,
                (Ordering::Greater, Round::TowardNegative | Round::TowardZero) => {
                    return nearest.next_down().value;
                }
                _ => {}
            }
        }
    }
    nearest
}

/// A float that is not a NaN, rounded. Infinity gives a number beyond every type.
fn to_integer(x: Quad, round: Round) -> BigInt {
    let magnitude = if x.is_infinite() {
        BigInt::from(1) << Type::MAX_INT_BITS
    } else {
        let whole = x.round_to_integral(round).value.abs();
        let dropped = whole.ilogb().max(127) - 127;
        BigInt::from(whole.scalbn(-dropped).to_u128(128).value) << dropped
    };
    if x.is_negative() { -magnitude } else { magnitude }
}

fn convert<F: FloatConvert<T>, T: Float>(number: F) -> T {
    number.convert(&mut false).value
}

fn operate<F>(
    environment: &mut Environment,
    op: Op,
    flags: Flags,
    ty: Type,
    inputs: &[Cell],
) -> Step<Cell>
where
    F: FloatConvert<Quad> + FloatConvert<Double>,
    Double: FloatConvert<F>,
{
    let [x, y, z]: [F; 3] = [0, 1, 2].map(|i| inputs.get(i).map_or(F::ZERO, decode));
    let is_open = |i: usize| inputs[i] == Cell::Nan;
    let is_invalid = |x: &F| x.is_signaling() || (x.is_nan() && flags.contains(Flags::SIGNALING));
    if op.uses_environment() && [x, y, z].iter().any(is_invalid) {
        environment.raise(Status::INVALID_OP);
    }
    // IEEE 754 leaves open whether `0 * inf + NaN` is invalid, and says nothing of the others.
    if matches!(op, Op::FMin(_) | Op::FMax(_) | Op::FloatToIntSat(_)) || z.is_nan() {
        environment.forget_exceptions();
    }
    let round = environment.rounding;
    Ok(match op {
        Op::FAdd => computed(environment.take(x.add_r(y, round))),
        Op::FSub => computed(environment.take(x.sub_r(y, round))),
        Op::FMul => computed(environment.take(x.mul_r(y, round))),
        Op::FDiv => computed(environment.take(x.div_r(y, round))),
        Op::Fma => computed(environment.take(x.mul_add_r(y, z, round))),
        Op::Sqrt if F::BITS <= 64 => computed(square_root(environment, x)),
        Op::Canonicalize => computed(x),
        Op::FNeg | Op::FAbs | Op::CopySign if is_open(0) => Cell::Nan,
        Op::FNeg => exactly(-x),
        Op::FAbs => exactly(x.abs()),
        Op::CopySign if is_open(1) => Cell::Undef,
        Op::CopySign => exactly(x.copy_sign(y)),
        Op::Round(Rounding::Current) => computed(environment.take(x.round_to_integral(round))),
        Op::Round(how) => computed(x.round_to_integral(direction(how).unwrap_or(round)).value),
        Op::FMin(kind) | Op::FMax(kind) => {
            let wanted = if matches!(op, Op::FMin(_)) { Ordering::Less } else { Ordering::Greater };
            extreme(kind, wanted, [x, y], inputs)
        }
        Op::FCompare(cond) => {
            let outcome = match x.partial_cmp(&y) {
                Some(Ordering::Less) => FloatCond::LESS,
                Some(Ordering::Equal) => FloatCond::EQUAL,
                Some(Ordering::Greater) => FloatCond::GREATER,
                None => FloatCond::UNORDERED,
            };
            truth(cond.contains(outcome), ty)
        }
        Op::IsClass(classes) if is_open(0) && classes & 1 != classes >> 1 & 1 => Cell::Undef,
        Op::IsClass(classes) => truth(classes >> class_bit(x) & 1 != 0, ty),
        Op::FloatExtend | Op::FloatTrunc => {
            let exact: Quad = convert(x);
            in_format!(ty, T => computed::<T>(environment.take(exact.convert_r(round, &mut false))))
        }
        Op::FloatToIntSat(_) if x.is_nan() => super::word(0),
        Op::FloatToInt(_) | Op::RoundToInt if x.is_nan() => out_of_range(environment, op),
        Op::FloatToInt(_) | Op::FloatToIntSat(_) | Op::RoundToInt => {
            let (sign, round) = match op {
                Op::FloatToInt(sign) | Op::FloatToIntSat(sign) => (sign, Round::TowardZero),
                _ => (Sign::Signed, round),
            };
            let exact = to_integer(convert(x), round);
            let clamped = integer::clamp(&exact, ty.bits(), sign);
            if clamped != exact && !matches!(op, Op::FloatToIntSat(_)) {
                return Ok(out_of_range(environment, op));
            }
            environment.take(x.round_to_integral(round));
            integer::wrap(clamped, ty.bits())
        }
        _ => return Err(no_model(op)),
    })
}

/// A narrow conversion may be done by a wider instruction, for which the number is in range.
fn out_of_range(environment: &mut Environment, op: Op) -> Cell {
    environment.forget_exceptions();
    if op == Op::RoundToInt { Cell::Undef } else { Cell::Poison }
}

/// `None` for the current mode.
fn direction(how: Rounding) -> Option<Round> {
    match how {
        Rounding::Down => Some(Round::TowardNegative),
        Rounding::Up => Some(Round::TowardPositive),
        Rounding::TowardZero => Some(Round::TowardZero),
        Rounding::NearestAway => Some(Round::NearestTiesToAway),
        Rounding::NearestEven => Some(Round::NearestTiesToEven),
        Rounding::Current | Rounding::CurrentQuiet => None,
    }
}

/// The number of the bit that `llvm.is.fpclass` has for the value.
fn class_bit<F: Float>(x: F) -> u32 {
    let away_from_zero = match x.category() {
        Category::NaN => return u32::from(!x.is_signaling()),
        Category::Zero => 0,
        Category::Normal => 2 - u32::from(x.is_denormal()),
        Category::Infinity => 3,
    };
    if x.is_negative() { 5 - away_from_zero } else { 6 + away_from_zero }
}

fn extreme<F: Float>(kind: Extremum, wanted: Ordering, [x, y]: [F; 2], inputs: &[Cell]) -> Cell {
    // An operation may pass a signalling NaN on as it is, so a computed NaN may be one.
    let may_signal = x.is_signaling() || y.is_signaling() || inputs.contains(&Cell::Nan);
    let chosen = match (kind, x.partial_cmp(&y)) {
        (Extremum::Second, order) => usize::from(order != Some(wanted)),
        (Extremum::KeepNan, None) => return Cell::Nan,
        (_, None) if x.is_nan() && y.is_nan() => return Cell::Nan,
        (Extremum::SkipNan, None) if may_signal => return Cell::Undef,
        (_, None) => usize::from(x.is_nan()),
        (Extremum::SkipNan, Some(Ordering::Equal)) if !x.bitwise_eq(y) => return Cell::Undef,
        (_, Some(order)) => {
            usize::from(order.then(y.is_negative().cmp(&x.is_negative())) != wanted)
        }
    };
    inputs[chosen].clone()
}
