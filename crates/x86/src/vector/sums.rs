//! The terms of a reduction, regrouped: `vpsadbw` and `vpmaddwd` add neighbours as they go.

use super::narrow::{common_sign, fits, has_narrow_operands, narrowed};
use super::registers::{is_packed, operands_of, per_register, split};
use faro_dag::{Builder, Expr, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

/// A vector whose lanes add up to the same as the node's.
pub fn same_sum(b: &mut Builder, e: Expr) -> Option<Value> {
    use Sign::{Signed, Unsigned};
    let (ty, lanes) = (e.ty, e.ty.lanes());
    if !is_packed(ty) || ty.bits() < 16 || !lanes.is_multiple_of(8) {
        return None;
    }
    let is_word = |x| fits(b, x, Signed, 16) && has_narrow_operands(b, x, 16);
    let sums = match e.view() {
        (Op::Abs, &[difference]) => {
            let sides = operands_of(b, Op::Sub, difference)?;
            let bias = if common_sign(b, sides, 8)? == Signed { 0x80 } else { 0 };
            let [x, y] = sides.map(|side| {
                let bytes = narrowed(b, side, Type::I8);
                b.binary_with(Op::Xor, bytes, bias)
            });
            distances(b, x, y)
        }
        (Op::Extend(Unsigned), &[bytes]) if b.ty(bytes).bits() == 8 => {
            let extreme = |op, x| operands_of(b, op, x);
            let sides = operands_of(b, Op::Sub, bytes).and_then(|[x, y]| {
                extreme(Op::Max(Unsigned), x)
                    .filter(|&sides| extreme(Op::Min(Unsigned), y) == Some(sides))
            });
            // In a loop, extending one register's worth costs less than clearing round its sum.
            if sides.is_none() && ty.total_bits() <= 256 && b.is_in_loop() {
                return None;
            }
            let [x, y] = sides.unwrap_or_else(|| [bytes, b.constant(b.ty(bytes), 0)]);
            distances(b, x, y)
        }
        (Op::Extend(_), &[size]) if b.op(size) == Op::Abs && b.has_one_use(size) => {
            let sides = operands_of(b, Op::Sub, b.operands(size)[0])
                .filter(|&sides| common_sign(b, sides, 8) == Some(Unsigned))?;
            let [x, y] = sides.map(|side| narrowed(b, side, Type::I8));
            distances(b, x, y)
        }
        (Op::Extend(Signed), &[words])
            if b.ty(words).bits() == 16 && ty.bits() == 32 && lanes > 8 =>
        {
            let ones = b.constant(b.ty(words), 1);
            per_register(b, isa::VPMADDWD, Type::I32, words, ones)
        }
        (Op::Mul, &[x, y]) if ty.bits() == 32 && is_word(x) && is_word(y) => {
            let [x, y] = [x, y].map(|factor| narrowed(b, factor, Type::I16));
            per_register(b, isa::VPMADDWD, Type::I32, x, y)
        }
        _ => return None,
    };
    // A quadword's sum must fit the lane that is its lowest part: the rest would count too.
    let may_carry = (lanes as u64 / 32) * 8 * 255 > ty.ones();
    let sums = if b.ty(sums).total_bits().is_multiple_of(256) && !may_carry {
        split(b, sums, 256).into_iter().reduce(|x, y| b.binary(Op::Add, x, y))?
    } else {
        sums
    };
    let sums = b.reinterpret(sums, ty.element());
    let count = b.ty(sums).lanes();
    Some(b.shuffle_by(&[sums], lanes, |i| if i < count { Lane::of(0, i) } else { Lane::Zero }))
}

fn distances(b: &mut Builder, x: Value, y: Value) -> Value {
    per_register(b, isa::VPSADBW, Type::I64, x, y)
}
