//! Vector operations on x86: which are one instruction, and what stands in for the rest.

mod bits;
mod combine;
mod convert;
mod divide;
mod estimate;
mod funnel;
mod integer;
mod known;
mod look_up;
mod low_lane;
mod mask;
mod masked;
mod narrow;
pub mod native;
mod neighbours;
mod pack;
mod products;
mod reduce;
mod registers;
mod shift;
mod signs;
mod sums;
mod truncation;

pub use combine::combine;

use crate::avx512::is_zmm;
use faro_dag::{Builder, Dag, Expr, Kind, Op, Sign, Type, Value};
pub use known::{known_bits, sign_bits};
pub use products::product_of_halves;
pub use registers::{REGISTERS, is_packed, padded, register_for, shift_count, uncast};
pub use shift::is_uniform;
pub use sums::same_sum;

pub fn selects(dag: &Dag, e: Expr) -> bool {
    match e.view() {
        (Op::Extract(lane), &[x]) => lane == 0 || dag.ty(x).total_bits() == 128,
        (Op::Select, &[condition, ..]) if !dag.ty(condition).is_vector() => true,
        (Op::MaskedLoad(_) | Op::MaskedStore(_), _) => false,
        (Op::Compare(_) | Op::FCompare(_) | Op::Select, _) if is_zmm(e.ty) => false,
        (
            Op::Shuffle(_)
            | Op::FromScalar
            | Op::Resize
            | Op::Bitcast
            | Op::Load
            | Op::Fma
            | Op::FNeg
            | Op::Machine(_)
            | Op::MachineTest(..),
            _,
        ) => true,
        (op, _) if !matches!(op.kind(), Kind::Pure | Kind::Guarded) => true,
        _ => native::instruction(dag, e).is_some(),
    }
}

pub fn expand(b: &mut Builder, e: Expr) -> Option<Value> {
    let source = b.ty(*e.operands.first()?);
    let is_mask = source.is_vector() && source.element() == Type::I1;
    match e.view() {
        (Op::MaskedLoad(spread) | Op::MaskedStore(spread), _) => masked::access(b, e, spread),
        (Op::Bitcast, &[x]) if is_mask && e.ty.is_int() && !e.ty.is_vector() => {
            mask::to_bits(b, x, e.ty)
        }
        (Op::Reduce(kind), &[x]) if is_mask => mask::reduce(b, kind, x),
        (Op::Reduce(kind), &[x]) => reduce::reduce(b, kind, x),
        (Op::Overflows(checked, sign), &[x, y]) if is_packed(source) => {
            integer::overflows(b, checked, sign, x, y)
        }
        _ if !is_packed(source) || !is_packed(e.ty) => None,
        (Op::Trunc, &[x]) => pack::truncate(b, x, e.ty, e.flags),
        (
            Op::Extend(_)
            | Op::FloatExtend
            | Op::FloatTrunc
            | Op::IntToFloat(_)
            | Op::FloatToInt(_)
            | Op::FloatToIntSat(_)
            | Op::RoundToInt,
            &[x],
        ) => convert::convert(b, e, x),
        (Op::Div(sign) | Op::Rem(sign), _) => divide::divide(b, e, sign),
        (Op::ThreeWay(sign), &[x, y]) => Some(integer::three_way(b, sign, x, y, e.ty)),
        _ if b.is_legal_type(e.ty) && b.is_legal_type(source) => in_one_register(b, e),
        _ => on_few_lanes(b, e),
    }
}

fn in_one_register(b: &mut Builder, e: Expr) -> Option<Value> {
    Some(match e.view() {
        (Op::Compare(cond), &[x, y]) => integer::compare(b, cond, x, y),
        (Op::Mul, &[x, y]) => integer::multiply(b, x, y),
        (Op::MulHigh(sign), &[x, y]) => integer::multiply_high(b, sign, x, y)?,
        (Op::Shl | Op::Shr(_), &[x, amount]) => shift::shift(b, e.op, x, amount),
        (Op::FunnelLeft | Op::FunnelRight, &[high, low, amount]) => {
            funnel::in_one_register(b, e.op, high, low, amount)?
        }
        (Op::Abs, &[x]) => integer::absolute(b, x),
        (Op::CountOnes, &[x]) => bits::count_ones(b, x),
        (Op::LeadingZeros, &[x]) => bits::leading_zeros(b, x),
        (Op::TrailingZeros, &[x]) => bits::trailing_zeros(b, x),
        (Op::ByteSwap, &[x]) => bits::swap_bytes(b, x),
        (Op::BitReverse, &[x]) => bits::reverse_bits(b, x),
        _ => return None,
    })
}

/// A vector that leaves room in its register can use the instructions for wider lanes.
fn on_few_lanes(b: &mut Builder, e: Expr) -> Option<Value> {
    let (bits, lanes) = (e.ty.bits(), e.ty.lanes());
    if let (Op::FunnelLeft | Op::FunnelRight, &[high, low, amount]) = e.view() {
        return funnel::on_few_lanes(b, e.op, high, low, amount);
    }
    let &[x, y] = e.operands else { return None };
    let (element, sign) = match e.op {
        Op::Mul if bits == 8 && lanes <= 8 && b.splat_of(y).is_none() => {
            (Type::I16, Sign::Unsigned)
        }
        Op::MulHigh(sign) if bits == 8 && lanes <= 8 => (Type::I16, sign),
        Op::MulHigh(sign) if bits == 32 && lanes == 2 => (Type::I64, sign),
        Op::Shl | Op::Shr(_) if e.ty.total_bits() < 128 && shift::is_uniform(b, y) => return None,
        Op::Shl if bits == 8 && lanes <= 8 && b.lane_of(y, 0).is_some() => {
            (Type::I16, Sign::Unsigned)
        }
        Op::Shr(sign) if bits == 8 && lanes <= 8 && b.lane_of(y, 0).is_some() => {
            return Some(shift::short_bytes_right(b, sign, x, y));
        }
        Op::Shl if bits == 8 && lanes <= 4 => (Type::I32, Sign::Unsigned),
        Op::Shr(sign) if bits == 8 && lanes <= 8 => (Type::I32, sign),
        Op::Shl | Op::Shr(_) if bits == 16 && lanes <= 4 && b.lane_of(y, 0).is_none() => {
            (Type::I32, if e.op == registers::ASHR { Sign::Signed } else { Sign::Unsigned })
        }
        _ => return None,
    };
    Some(integer::widened(b, e, element, sign))
}
