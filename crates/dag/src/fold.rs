//! What every builder simplifies, at every level: constants, identities, and constant offsets.

use crate::{
    Builder, Checked, Expr, Op, Reach, Scalar, Sign, Type, Value, low_bits, sign_extend, subvector,
};
use smallvec::SmallVec;

#[inline]
pub(crate) fn fold(b: &mut Builder, e: Expr) -> Option<Value> {
    let &first = e.operands.first()?;
    if matches!(b.op(first), Op::Const(_) | Op::Lanes(_) | Op::Undef | Op::Poison)
        && let Some(value) = constants(b, e).or_else(|| subvector::fold_constants(b, e))
    {
        return Some(value);
    }
    match *e.operands {
        [x] => unary(b, e, x),
        [x, y] if e.ty.is_int() => binary(b, e, x, y),
        [condition, yes, no] if e.op == Op::Select => match b.splat_of(condition) {
            Some(0) => Some(no),
            Some(bits) if bits == b.ty(condition).ones() => Some(yes),
            _ if yes == no || b.op(no) == Op::Poison => Some(yes),
            _ => (b.op(yes) == Op::Poison).then_some(no),
        },
        _ => None,
    }
}

fn unary(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    match (e.op, b.view(x)) {
        (Op::Trunc | Op::Extend(_) | Op::Bitcast | Op::Resize, _) if b.ty(x) == e.ty => Some(x),
        // Through wider lanes poison would have spread, so this refines.
        (Op::Bitcast, (Op::Bitcast, &[inner])) => Some(b.bitcast(inner, e.ty)),
        (Op::Bitcast, (op @ (Op::Undef | Op::Poison), _)) => Some(b.make(op, e.ty, &[])),
        (Op::Bitcast, (Op::Const(0), _)) => Some(b.constant(e.ty, 0)),
        (Op::Freeze, (Op::Undef | Op::Poison, _)) => Some(b.constant(e.ty, 0)),
        (
            Op::Freeze,
            (Op::Const(_) | Op::WideConst(_) | Op::Symbol(..) | Op::Frame(_) | Op::Freeze, _),
        ) => Some(x),
        (Op::Branch, (Op::Const(taken), _)) => Some(b.take_edge(usize::from(taken == 0))),
        _ => None,
    }
}

fn binary(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    if x == y {
        return match e.op {
            Op::And | Op::Or | Op::Min(_) | Op::Max(_) => Some(x),
            Op::Xor | Op::Sub => Some(b.constant(e.ty, 0)),
            Op::Compare(cond) => {
                Some(b.signed_constant(e.ty, -i64::from(cond.holds(std::cmp::Ordering::Equal))))
            }
            _ => None,
        };
    }
    let (constant, ones) = (b.splat_of(y)?, e.ty.ones());
    match (e.op, constant) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr(_), 0) => Some(x),
        (Op::AddSat(_) | Op::SubSat(_), 0) => Some(x),
        (Op::Mul | Op::Div(Sign::Unsigned), 1) => Some(x),
        (Op::And | Op::Mul | Op::MulHigh(_) | Op::Overflows(..), 0) => Some(b.constant(e.ty, 0)),
        (Op::And, _) if constant == ones => Some(x),
        (Op::Or, _) if constant == ones => Some(b.constant(e.ty, ones)),
        (Op::Shl | Op::Shr(_), _)
            if constant >= u64::from(e.ty.bits()) && b.bits_of(y).is_some() =>
        {
            Some(b.make(Op::Poison, e.ty, &[]))
        }
        (Op::Add, _) if !e.ty.is_vector() => constant_offset(b, e, x, constant),
        _ => None,
    }
}

/// **Constant GEPs are byte offsets.** `(p + c) + d` => `p + (c + d)`, and `@g + c` is one node.
///
/// Lowering turns a GEP into a base, its scaled indices, and last a constant. With this rule
/// `gep {i64, [4 x i32]}, %p, 0, 1, 2`, `gep i8, %p, 16` and `gep i32, (gep i8, %p, 4), 3` are all
/// the one node `Add(%p, 16)`.
fn constant_offset(b: &mut Builder, e: Expr, base: Value, offset: u64) -> Option<Value> {
    /// The small code model promises room for this much beyond any symbol.
    const SYMBOL_REACH: i64 = 1 << 24;
    if let Op::Symbol(id, earlier) = b.op(base) {
        let total = (offset as i64).checked_add(earlier.into())?;
        let folds =
            b.symbol(id).reach == Reach::Local && (-SYMBOL_REACH..SYMBOL_REACH).contains(&total);
        return folds.then(|| b.make(Op::Symbol(id, total as i32), e.ty, &[]));
    }
    let (inner, earlier) = b.with_constant(Op::Add, base)?;
    Some(b.binary_with(Op::Add, inner, earlier.wrapping_add(offset)))
}

/// An integer operation on constants, lane by lane.
fn constants(b: &mut Builder, e: Expr) -> Option<Value> {
    let source = b.ty(e.operands[0]);
    if e.operands.len() > 3
        || e.ty.bits() > 64
        || source.lanes() != e.ty.lanes()
        || e.ty == Type::VOID
    {
        return None;
    }
    let mut lanes = SmallVec::<[Scalar; 32]>::new();
    for lane in 0..e.ty.lanes() {
        let (mut inputs, mut is_poison) = ([0; 3], false);
        for (input, &operand) in inputs.iter_mut().zip(e.operands) {
            if b.ty(operand).lanes() != e.ty.lanes() {
                return None;
            }
            let scalar = b.lane_of(operand, lane)?;
            is_poison |= scalar == Scalar::Poison;
            // Undef may be any value, so it may be 0.
            *input = scalar.bits().unwrap_or(0);
        }
        let bits = evaluate(e.op, source.bits(), inputs)?;
        lanes.push(if is_poison { Scalar::Poison } else { Scalar::Bits(bits) });
    }
    Some(b.lanes_constant(e.ty, &lanes))
}

/// One lane of an operation on `width`-bit inputs. The caller cuts the result to its type.
pub(crate) fn evaluate(op: Op, width: u32, [x, y, z]: [u64; 3]) -> Option<u64> {
    let number = |sign, bits: u64| match sign {
        Sign::Signed => i128::from(sign_extend(bits, width)),
        Sign::Unsigned => i128::from(bits),
    };
    let range = |sign| match sign {
        Sign::Signed => (-1i128 << (width - 1), (1 << (width - 1)) - 1),
        Sign::Unsigned => (0, low_bits(width).into()),
    };
    let clamp = |sign, value: i128| value.clamp(range(sign).0, range(sign).1) as u64;
    let joined = || (u128::from(x) << width) | u128::from(y);
    let truth = |holds: bool| u64::from(holds).wrapping_neg();
    Some(match op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::MulHigh(sign) => (number(sign, x).wrapping_mul(number(sign, y)) >> width) as u64,
        Op::Div(sign) => number(sign, x).checked_div(number(sign, y))? as u64,
        Op::Rem(sign) => number(sign, x).checked_rem(number(sign, y))? as u64,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Shl => x.wrapping_shl(y as u32),
        Op::Shr(sign) => (number(sign, x) >> (y % 64)) as u64,
        Op::FunnelLeft => ((joined() << (z % u64::from(width))) >> width) as u64,
        Op::FunnelRight => (joined() >> (z % u64::from(width))) as u64,
        Op::Min(sign) => number(sign, x).min(number(sign, y)) as u64,
        Op::Max(sign) => number(sign, x).max(number(sign, y)) as u64,
        Op::Abs => sign_extend(x, width).unsigned_abs(),
        Op::AddSat(sign) => clamp(sign, number(sign, x) + number(sign, y)),
        Op::SubSat(sign) => clamp(sign, number(sign, x) - number(sign, y)),
        Op::CountOnes => x.count_ones().into(),
        Op::LeadingZeros => (x.leading_zeros() - (64 - width)).into(),
        Op::TrailingZeros => x.trailing_zeros().min(width).into(),
        Op::ByteSwap => x.swap_bytes() >> (64 - width),
        Op::BitReverse => x.reverse_bits() >> (64 - width),
        Op::Overflows(checked, sign) => {
            let (x, y) = (number(sign, x), number(sign, y));
            let exact = match checked {
                Checked::Add => x + y,
                Checked::Sub => x - y,
                Checked::Mul => x.saturating_mul(y),
            };
            truth(exact < range(sign).0 || exact > range(sign).1)
        }
        Op::Compare(cond) => {
            let sign = cond.sign().unwrap_or(Sign::Unsigned);
            truth(cond.holds(number(sign, x).cmp(&number(sign, y))))
        }
        Op::ThreeWay(sign) => number(sign, x).cmp(&number(sign, y)) as i64 as u64,
        Op::Extend(sign) => number(sign, x) as u64,
        Op::Trunc => x,
        Op::FNeg => x ^ (1 << (width - 1)),
        Op::FAbs => x & low_bits(width - 1),
        _ => return None,
    })
}
