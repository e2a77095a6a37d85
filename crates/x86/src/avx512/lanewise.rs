//! The operations that take AVX2 several instructions, and AVX-512 one.

use faro_dag::{Builder, Expr, Op, Sign, Type, Value, Values};
use faro_isa::{self as isa, Feature};

use super::by_lane;
use crate::Subtarget;
use crate::nodes::MachineNodes;
use crate::vector::{is_uniform, product_of_halves, register_for};

pub fn expand(subtarget: &Subtarget, b: &mut Builder, e: Expr) -> Option<Value> {
    use Sign::{Signed, Unsigned};
    if let (Op::Trunc, &[x]) = e.view() {
        return truncate(b, x, e.ty);
    }
    if !b.is_legal_type(e.ty) {
        return None;
    }
    let bits = e.ty.bits();
    let op = match (e.op, bits, e.operands) {
        (Op::Min(Signed), 64, _) => isa::VPMINSQ,
        (Op::Min(Unsigned), 64, _) => isa::VPMINUQ,
        (Op::Max(Signed), 64, _) => isa::VPMAXSQ,
        (Op::Max(Unsigned), 64, _) => isa::VPMAXUQ,
        (Op::Abs, 64, _) => isa::VPABSQ,
        (Op::Mul, 64, &[x, y]) => {
            let is_shift = b.splat_of(y).is_some_and(|factor| factor.count_ones() <= 2);
            (!is_shift && product_of_halves(b, x, y).is_none()).then_some(isa::VPMULLQ)?
        }
        (Op::Shr(Signed), 64, &[x, amount]) => match b.splat_of(amount) {
            Some(count) => {
                return Some(b.machine_with(isa::VPSRAQ, e.ty, &[x], count.min(63) as u8));
            }
            None => isa::VPSRAVQ,
        },
        (Op::Shl | Op::Shr(_), 16, &[_, amount]) if is_uniform(b, amount) => return None,
        (Op::Shl, 16, _) => isa::VPSLLVW,
        (Op::Shr(Unsigned), 16, _) => isa::VPSRLVW,
        (Op::Shr(Signed), 16, _) => isa::VPSRAVW,
        (Op::FunnelLeft | Op::FunnelRight, 16.., &[high, low, amount]) => {
            return funnel(subtarget, b, e.op, [high, low, amount]);
        }
        (Op::LeadingZeros, 32, _) => isa::VPLZCNTD,
        (Op::LeadingZeros, 64, _) => isa::VPLZCNTQ,
        (Op::CountOnes, ..) => {
            let op = by_lane(e.ty, [isa::VPOPCNTB, isa::VPOPCNTW, isa::VPOPCNTD, isa::VPOPCNTQ]);
            subtarget.has(op.feature()?).then_some(op)?
        }
        _ => return None,
    };
    Some(b.machine(op, e.ty, e.operands))
}

/// Each instruction takes its amount modulo the lane's width, as the node does.
fn funnel(
    subtarget: &Subtarget,
    b: &mut Builder,
    op: Op,
    [high, low, amount]: [Value; 3],
) -> Option<Value> {
    let (ty, is_left) = (b.ty(high), op == Op::FunnelLeft);
    let count = b.splat_of(amount).map(|count| (count % u64::from(ty.bits())) as u8);
    let (ops, sources) = if high == low && ty.bits() >= 32 {
        let ops: &[isa::Op] = match (is_left, count) {
            (true, Some(_)) => &[isa::VPROLQ, isa::VPROLD],
            (true, None) => &[isa::VPROLVQ, isa::VPROLVD],
            (false, Some(_)) => &[isa::VPRORQ, isa::VPRORD],
            (false, None) => &[isa::VPRORVQ, isa::VPRORVD],
        };
        (ops, &[high, amount][..])
    } else if subtarget.has(Feature::AVX512VBMI2) {
        let ops: &[isa::Op] = match (is_left, count) {
            (true, Some(_)) => &[isa::VPSHLDQ, isa::VPSHLDD, isa::VPSHLDW],
            (true, None) => &[isa::VPSHLDVQ, isa::VPSHLDVD, isa::VPSHLDVW],
            (false, Some(_)) => &[isa::VPSHRDQ, isa::VPSHRDD, isa::VPSHRDW],
            (false, None) => &[isa::VPSHRDVQ, isa::VPSHRDVD, isa::VPSHRDVW],
        };
        (ops, &if is_left { [high, low, amount] } else { [low, high, amount] }[..])
    } else {
        return None;
    };
    let op = ops[(64 / ty.bits()).ilog2() as usize];
    Some(match count {
        Some(count) => b.machine_with(op, ty, &sources[..sources.len() - 1], count),
        None => b.machine(op, ty, sources),
    })
}

/// For whole registers of more than 128 bits. One shuffle does a narrower one.
fn truncate(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let from = b.ty(x);
    let step = b.vectors.most_lanes(from).min(from.lanes());
    let is_whole = b.is_legal_type(from.by(step)) && from.lanes().is_multiple_of(step);
    // The packs put several ymm registers into one.
    let is_packed_better = from.lanes() > step && b.vectors.widest < 512;
    if !is_whole || from.total_bits() <= 128 || is_packed_better {
        return None;
    }
    let op = match (from.bits(), ty.bits()) {
        (16, _) => isa::VPMOVWB,
        (32, 8) => isa::VPMOVDB,
        (32, _) => isa::VPMOVDW,
        (_, 8) => isa::VPMOVQB,
        (_, 16) => isa::VPMOVQW,
        _ => isa::VPMOVQD,
    };
    let piece = |start: usize| {
        let wide = b.subvector(x, start, step);
        let narrow = b.machine(op, register_for(ty.by(step)), &[wide]);
        b.subvector(narrow, 0, step)
    };
    let pieces: Values = (0..from.lanes()).step_by(step).map(piece).collect();
    Some(b.concatenate(&pieces))
}

/// The instruction that converts the low lanes of a register, where AVX2 has none.
pub fn conversion(op: Op, from: Type, to: Type) -> Option<isa::Op> {
    use Sign::{Signed, Unsigned};
    Some(match (op, from.element(), to.element()) {
        (Op::IntToFloat(Unsigned), Type::I32, Type::F32) => isa::VCVTUDQ2PS,
        (Op::IntToFloat(Unsigned), Type::I32, Type::F64) => isa::VCVTUDQ2PD,
        (Op::IntToFloat(Signed), Type::I64, Type::F32) => isa::VCVTQQ2PS,
        (Op::IntToFloat(Signed), Type::I64, Type::F64) => isa::VCVTQQ2PD,
        (Op::IntToFloat(Unsigned), Type::I64, Type::F32) => isa::VCVTUQQ2PS,
        (Op::IntToFloat(Unsigned), Type::I64, Type::F64) => isa::VCVTUQQ2PD,
        (Op::FloatToInt(Unsigned), Type::F32, Type::I32) => isa::VCVTTPS2UDQ,
        (Op::FloatToInt(Unsigned), Type::F64, Type::I32) => isa::VCVTTPD2UDQ,
        (Op::FloatToInt(Signed), Type::F32, Type::I64) => isa::VCVTTPS2QQ,
        (Op::FloatToInt(Signed), Type::F64, Type::I64) => isa::VCVTTPD2QQ,
        (Op::FloatToInt(Unsigned), Type::F32, Type::I64) => isa::VCVTTPS2UQQ,
        (Op::FloatToInt(Unsigned), Type::F64, Type::I64) => isa::VCVTTPD2UQQ,
        (Op::RoundToInt, Type::F32, Type::I64) => isa::VCVTPS2QQ,
        (Op::RoundToInt, Type::F64, Type::I64) => isa::VCVTPD2QQ,
        _ => return None,
    })
}
