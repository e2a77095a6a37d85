//! Which bits of each integer its users look at.

use crate::{Builder, Dag, Expr, Flags, Graph, Op, Sign, Sweep, Type, Value, low_bits};

/// For each node, the bits that matter in every lane. Elements wider than 64 bits are not tracked.
pub struct DemandedBits {
    bits: Vec<u64>,
}

impl DemandedBits {
    pub fn new(dag: &Dag, sweep: &Sweep) -> DemandedBits {
        let mut bits = vec![0u64; dag.node_count()];
        for &block in dag.cfg.order().iter().rev() {
            for edge in dag.edges(block) {
                // The users of a loop's parameters are not all swept yet.
                let is_forward = dag.cfg.position(edge.target) > dag.cfg.position(block);
                for (parameter, argument) in
                    dag.parameters(edge.target).iter().zip(dag.arguments(edge))
                {
                    // What is known of a vector parameter is learnt from its arguments as they are now.
                    let is_tracked = is_forward && !dag.ty(*parameter).is_vector();
                    bits[argument.index()] |= if is_tracked { bits[parameter.index()] } else { !0 };
                }
            }
            for value in dag.body(block).rev().filter(|&value| sweep.is_live(dag, value)) {
                let e = dag.expr(value);
                let of_data = of_data_operands(dag, e, bits[value.index()]);
                for (position, operand) in e.operands.iter().enumerate() {
                    bits[operand.index()] |= match (e.op, position) {
                        (Op::Shl | Op::Shr(_), 1) | (Op::Select, 0) => !0,
                        (Op::Return(id), _) => low_bits(dag.call(id).significant_bits(position)),
                        _ => of_data,
                    };
                }
            }
        }
        DemandedBits { bits }
    }

    /// Only for elements of at most 64 bits.
    pub fn of(&self, graph: &Graph, value: Value) -> u64 {
        self.bits[value.index()] & graph.ty(value).ones()
    }
}

/// Poison-generating flags speak of whole operands, whose undemanded bits may change. So a node either
/// keeps its flags and demands everything, or loses them when it is rebuilt.
///
/// A disjoint `or` is worth more as part of an address, and an exact shift may cancel its user.
/// A division or a count demands everything in any case.
pub fn keeps_poison_flags(e: Expr, demanded: u64) -> bool {
    e.flags.intersects(Flags::POISON)
        && (demanded == e.ty.ones()
            || matches!(e.op, Op::Or | Op::Shr(_) | Op::Div(_) | Op::TrailingZeros))
}

/// The bits of its operands that a node needs to give the `demanded` bits of its result.
fn of_data_operands(dag: &Dag, e: Expr, demanded: u64) -> u64 {
    let demanded = demanded & e.ty.ones();
    if !e.ty.is_int() || e.ty.bits() > 64 || keeps_poison_flags(e, demanded) {
        return !0;
    }
    let constant = || e.operands.get(1).and_then(|&y| dag.bits_of(y));
    let up_to_highest = low_bits(64 - demanded.leading_zeros());
    match e.op {
        Op::Add | Op::Sub | Op::Mul => up_to_highest,
        Op::And => demanded & constant().unwrap_or(!0),
        Op::Or => demanded & !constant().unwrap_or(0),
        Op::Xor | Op::Select | Op::Trunc | Op::Extend(Sign::Unsigned) => demanded,
        Op::Extend(Sign::Signed) => {
            let source = dag.ty(e.operands[0]);
            demanded | if demanded > source.ones() { source.sign_bit() } else { 0 }
        }
        Op::Shl => constant().map_or(up_to_highest, |n| demanded.wrapping_shr(n as u32)),
        Op::Shr(sign) => constant().map_or(!0, |n| {
            let needs_sign = sign == Sign::Signed && demanded > e.ty.ones().wrapping_shr(n as u32);
            demanded.wrapping_shl(n as u32) | if needs_sign { e.ty.sign_bit() } else { 0 }
        }),
        _ => !0,
    }
}

/// A simpler value with the same `demanded` bits.
pub fn simplify(b: &mut Builder, e: Expr, demanded: u64) -> Option<Value> {
    without_needless_work(b, e, demanded).or_else(|| in_low_half(b, e, demanded))
}

/// An `i64` of which only the low half is seen is computed as an `i32`. Its constants then fit an
/// immediate, its extended operands need no extension, and its own extension is free.
fn in_low_half(b: &mut Builder, e: Expr, demanded: u64) -> Option<Value> {
    let (Type::I64, 0, &[x, y]) = (e.ty, demanded >> 32, e.operands) else { return None };
    let pays = match (e.op, b.signed_of(y)) {
        (Op::Add | Op::Sub | Op::Mul, _) => true,
        // Under a mask, the shift may yet become the scale of an address.
        (Op::Shl, Some(count)) => {
            (0..32).contains(&count) && (demanded & 1 == 1 || matches!(b.op(x), Op::Extend(_)))
        }
        (Op::Or | Op::Xor, Some(number)) => i32::try_from(number).is_err(),
        (Op::And, Some(number)) => number >> 32 != 0 && i32::try_from(number).is_err(),
        _ => false,
    };
    pays.then(|| {
        let halves = [x, y].map(|side| b.make(Op::Trunc, Type::I32, &[side]));
        let low = b.make(e.op, Type::I32, &halves);
        b.convert(Sign::Unsigned, low, Type::I64)
    })
}

fn without_needless_work(b: &mut Builder, e: Expr, demanded: u64) -> Option<Value> {
    match e.view() {
        (Op::And, &[x, y]) => {
            let cleared = demanded & !b.bits_of(y)?;
            if cleared == 0 {
                return Some(x);
            }
            (cleared == demanded).then(|| b.constant(e.ty, 0))
        }
        (Op::Or | Op::Xor, &[x, y]) => (demanded & b.max_value(y) == 0).then_some(x),
        // Vector units multiply halves of quadwords, and build a whole product from three of those.
        (Op::Mul, &[x, y]) if e.ty.is_vector() && e.ty.bits() == 64 && demanded >> 32 == 0 => {
            let is_extended = |side| matches!(b.op(side), Op::Extend(_)) || b.is_constant(side);
            if b.is_legal()
                || (is_extended(x) && is_extended(y))
                || b.splat_of(y).is_some_and(u64::is_power_of_two)
            {
                return None;
            }
            let [x, y] = [x, y].map(|side| b.binary_with(Op::And, side, low_bits(32)));
            Some(b.binary(Op::Mul, x, y))
        }
        (Op::Shr(Sign::Signed), &[_, y]) => {
            let unsigned_bits = e.ty.ones().checked_shr(b.bits_of(y)?.try_into().ok()?)?;
            (demanded & !unsigned_bits == 0)
                .then(|| b.build(Expr { op: Op::Shr(Sign::Unsigned), ..e }))
        }
        (Op::Extend(sign), &[x]) if demanded <= b.ty(x).ones() => match b.view(x) {
            (Op::Trunc, &[whole])
                if b.ty(whole) == e.ty && !b.flags(x).intersects(Flags::POISON) =>
            {
                Some(whole)
            }
            _ => (sign == Sign::Signed && b.ty(x).bits() > 1)
                .then(|| b.convert(Sign::Unsigned, x, e.ty)),
        },
        _ => None,
    }
}
