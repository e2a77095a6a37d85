//! Reductions: the two halves of the vector are combined, until a few lanes are left.

use super::layout::Layout;
use super::{bitcast, layout};
use crate::{Builder, Expr, Flags, IntCond, Lane, Op, Reduction, Sign, Type, Value};

pub fn reduce(b: &mut Builder, kind: Reduction, flags: Flags, x: Value) -> Option<Value> {
    let (ty, lanes) = (b.ty(x), b.ty(x).lanes());
    let step = |b: &mut Builder, x: Value, y: Value| {
        b.build(Expr::new(kind.step(), b.ty(x), &[x, y]).with_flags(flags))
    };
    let is_packed = Layout::of(ty) == Layout::Registers && layout::carrier(ty) == ty;
    let is_quicker_on_scalars = ty.is_float()
        || (ty.bits() == 64
            && matches!(kind, Reduction::Mul | Reduction::Min(_) | Reduction::Max(_)))
        || (ty.bits() == 8 && kind == Reduction::Mul);
    if Layout::of(ty) == Layout::Mask {
        return of_mask(b, kind, x);
    }
    if !is_packed || (lanes <= 3 && is_quicker_on_scalars) {
        return Some((1..lanes).fold(b.extract(x, 0), |total, i| {
            let lane = b.extract(x, i);
            step(b, total, lane)
        }));
    }
    if lanes <= 3 {
        let front = |b: &mut Builder, lane| b.shuffle(&[x], &[Lane::of(0, lane), Lane::Poison]);
        let total = (1..lanes).fold(front(b, 0), |total, i| {
            let lane = front(b, i);
            step(b, total, lane)
        });
        return Some(b.extract(total, 0));
    }
    let half = lanes.next_power_of_two() / 2;
    let high = match identity(kind, ty) {
        // Counting a lane twice does no harm.
        None => b.subvector(x, lanes - half, half),
        Some(_) if lanes == 2 * half => b.subvector(x, half, half),
        Some(bits) => {
            let filler = b.constant(ty, bits);
            b.shuffle_by(&[x, filler], half, |i| match half + i {
                lane if lane < lanes => Lane::of(0, lane),
                _ if bits == 0 => Lane::Zero,
                _ => Lane::of(1, i),
            })
        }
    };
    let low = b.subvector(x, 0, half);
    let halved = step(b, low, high);
    Some(b.build(Expr::new(Op::Reduce(kind), ty.element(), &[halved]).with_flags(flags)))
}

/// The lane that changes nothing, for the reductions in which each lane must count once.
fn identity(kind: Reduction, ty: Type) -> Option<u64> {
    match kind {
        Reduction::Add | Reduction::Xor => Some(0),
        Reduction::Mul => Some(1),
        Reduction::FAdd => Some(ty.sign_bit()),
        Reduction::FMul if ty.bits() == 32 => Some(1f32.to_bits().into()),
        Reduction::FMul => Some(1f64.to_bits()),
        _ => None,
    }
}

fn of_mask(b: &mut Builder, kind: Reduction, mask: Value) -> Option<Value> {
    use {
        Reduction::{And, Max, Min, Mul, Or, Xor},
        Sign::{Signed, Unsigned},
    };
    let logical = match kind {
        Mul | And | Min(Unsigned) | Max(Signed) => And,
        Or | Max(Unsigned) | Min(Signed) => Or,
        _ => Xor,
    };
    if logical != kind {
        return Some(b.make(Op::Reduce(logical), Type::I1, &[mask]));
    }
    let ty = bitcast::integer_as_wide_as(b.ty(mask))?;
    let bits = b.bitcast(mask, ty);
    Some(match logical {
        And => {
            let all = b.signed_constant(ty, -1);
            b.compare(IntCond::Eq, bits, all)
        }
        Or => b.compare_with(IntCond::Ne, bits, 0),
        _ => {
            let count = b.unary(Op::CountOnes, bits);
            b.convert(Unsigned, count, Type::I1)
        }
    })
}
