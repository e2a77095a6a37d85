//! The generic vector operations that are one x86 instruction.

use faro_dag::{Dag, Expr, Extremum, Flags, FloatCond, IntCond, Op, Rounding, Sign, Type, Value};
use faro_isa as isa;
use smallvec::SmallVec;

/// The immediate that asks to round as MXCSR says.
pub const CURRENT_ROUNDING: u8 = 4;

/// The immediate of `vround*`.
pub fn rounding_control(rounding: Rounding) -> Option<u8> {
    /// Does not raise the inexact exception.
    const QUIET: u8 = 8;
    Some(match rounding {
        Rounding::NearestEven => QUIET,
        Rounding::Down => QUIET | 1,
        Rounding::Up => QUIET | 2,
        Rounding::TowardZero => QUIET | 3,
        Rounding::Current => CURRENT_ROUNDING,
        Rounding::CurrentQuiet => QUIET | CURRENT_ROUNDING,
        Rounding::NearestAway => return None,
    })
}

/// The immediate of `vcmp*`.
pub fn float_predicate(cond: FloatCond) -> u8 {
    // By the condition's bits, which are LLVM's: false, oeq, ogt, oge, olt, ole, one, ord, then
    // uno, ueq, ugt, uge, ult, ule, une, true.
    const NAMES: [&str; 16] = [
        "false", "eq", "gt", "ge", "lt", "le", "neq_oq", "ord", //
        "unord", "eq_uq", "nle", "nlt", "nge", "ngt", "neq", "true",
    ];
    let name = NAMES[usize::from(cond.bits())];
    isa::FLOAT_PREDICATES.iter().position(|&other| other == name).expect("x86 has all 16") as u8
}

/// The immediate of `vcmp*` that signals a quiet NaN exactly if the node's flags say so. Among the
/// first 16 the orderings signal and the rest are quiet; the other 16 are the reverse.
pub fn strict_predicate(cond: FloatCond, flags: Flags) -> u8 {
    let is_ordering = cond.swap() != cond;
    float_predicate(cond) | u8::from(is_ordering != flags.contains(Flags::SIGNALING)) << 4
}

/// An instruction with its sources in Intel order.
pub struct Native {
    pub op: isa::Op,
    pub sources: SmallVec<[Value; 3]>,
    pub immediate: Option<u8>,
}

/// The entry for the type's lane width, in a row that starts at `least` bits.
fn by_width(ty: Type, least: u32, row: &[isa::Op]) -> Option<isa::Op> {
    row.get(ty.bits().ilog2().checked_sub(least.ilog2())? as usize).copied()
}

/// The instruction for a node of legal types, if there is one.
pub fn instruction(dag: &Dag, e: Expr) -> Option<Native> {
    use Sign::{Signed, Unsigned};
    let ty = dag.ty(*e.operands.last()?);
    let mut sources: SmallVec<[Value; 3]> = e.operands.get(..3).unwrap_or(e.operands).into();
    let mut immediate = None;
    let (least, row): (u32, &[isa::Op]) = match e.op {
        Op::Add => (8, &[isa::VPADDB, isa::VPADDW, isa::VPADDD, isa::VPADDQ]),
        Op::Sub => (8, &[isa::VPSUBB, isa::VPSUBW, isa::VPSUBD, isa::VPSUBQ]),
        Op::And => (8, &[isa::VPAND; 4]),
        Op::Or => (8, &[isa::VPOR; 4]),
        Op::Xor => (8, &[isa::VPXOR; 4]),
        Op::Mul => (16, &[isa::VPMULLW, isa::VPMULLD]),
        Op::MulHigh(Signed) => (16, &[isa::VPMULHW]),
        Op::MulHigh(Unsigned) => (16, &[isa::VPMULHUW]),
        Op::Min(Signed) => (8, &[isa::VPMINSB, isa::VPMINSW, isa::VPMINSD]),
        Op::Min(Unsigned) => (8, &[isa::VPMINUB, isa::VPMINUW, isa::VPMINUD]),
        Op::Max(Signed) => (8, &[isa::VPMAXSB, isa::VPMAXSW, isa::VPMAXSD]),
        Op::Max(Unsigned) => (8, &[isa::VPMAXUB, isa::VPMAXUW, isa::VPMAXUD]),
        Op::Abs => (8, &[isa::VPABSB, isa::VPABSW, isa::VPABSD]),
        Op::AddSat(Signed) => (8, &[isa::VPADDSB, isa::VPADDSW]),
        Op::AddSat(Unsigned) => (8, &[isa::VPADDUSB, isa::VPADDUSW]),
        Op::SubSat(Signed) => (8, &[isa::VPSUBSB, isa::VPSUBSW]),
        Op::SubSat(Unsigned) => (8, &[isa::VPSUBUSB, isa::VPSUBUSW]),
        Op::Shl | Op::Shr(_) => match dag.splat_of(sources[1]) {
            Some(1) if e.op == Op::Shl => {
                sources[1] = sources[0];
                (8, &[isa::VPADDB, isa::VPADDW, isa::VPADDD, isa::VPADDQ])
            }
            Some(count) => {
                sources.pop();
                immediate = Some(count.min(255) as u8);
                (16, uniform_shifts(e.op))
            }
            None => (32, lanewise_shifts(e.op)),
        },
        Op::Compare(IntCond::Eq) => {
            (8, &[isa::VPCMPEQB, isa::VPCMPEQW, isa::VPCMPEQD, isa::VPCMPEQQ])
        }
        // A shift needs no register of zeros.
        Op::Compare(IntCond::Lt(Signed))
            if dag.is_zero(sources[1]) && matches!(ty.bits(), 16 | 32) =>
        {
            sources.pop();
            immediate = Some(ty.bits() as u8 - 1);
            (16, &[isa::VPSRAW, isa::VPSRAD])
        }
        Op::Compare(cond @ (IntCond::Gt(Signed) | IntCond::Lt(Signed))) => {
            if cond == IntCond::Lt(Signed) {
                sources.reverse();
            }
            (8, &[isa::VPCMPGTB, isa::VPCMPGTW, isa::VPCMPGTD, isa::VPCMPGTQ])
        }
        Op::Select if dag.ty(sources[0]).is_vector() => {
            sources.reverse();
            (8, &[isa::VPBLENDVB, isa::VPBLENDVB, isa::VBLENDVPS, isa::VBLENDVPD])
        }
        Op::FAdd => (32, &[isa::VADDPS, isa::VADDPD]),
        Op::FSub => (32, &[isa::VSUBPS, isa::VSUBPD]),
        Op::FMul => (32, &[isa::VMULPS, isa::VMULPD]),
        Op::FDiv => (32, &[isa::VDIVPS, isa::VDIVPD]),
        Op::Sqrt => (32, &[isa::VSQRTPS, isa::VSQRTPD]),
        Op::FMin(Extremum::Second) => (32, &[isa::VMINPS, isa::VMINPD]),
        Op::FMax(Extremum::Second) => (32, &[isa::VMAXPS, isa::VMAXPD]),
        Op::Round(mode) => {
            immediate = Some(rounding_control(mode)?);
            (32, &[isa::VROUNDPS, isa::VROUNDPD])
        }
        Op::FCompare(cond) => {
            immediate = Some(match dag.function.is_strict {
                true => strict_predicate(cond, e.flags),
                false => float_predicate(cond),
            });
            (32, &[isa::VCMPPS, isa::VCMPPD])
        }
        _ => return Some(Native { op: conversion(e.op, ty, e.ty)?, sources, immediate }),
    };
    Some(Native { op: by_width(ty, least, row)?, sources, immediate })
}

/// From 16 bits up: by an immediate, or by the low 64 bits of a register.
fn uniform_shifts(op: Op) -> &'static [isa::Op] {
    match op {
        Op::Shl => &[isa::VPSLLW, isa::VPSLLD, isa::VPSLLQ],
        Op::Shr(Sign::Unsigned) => &[isa::VPSRLW, isa::VPSRLD, isa::VPSRLQ],
        _ => &[isa::VPSRAW, isa::VPSRAD],
    }
}

/// From 32 bits up.
fn lanewise_shifts(op: Op) -> &'static [isa::Op] {
    match op {
        Op::Shl => &[isa::VPSLLVD, isa::VPSLLVQ],
        Op::Shr(Sign::Unsigned) => &[isa::VPSRLVD, isa::VPSRLVQ],
        _ => &[isa::VPSRAVD],
    }
}

pub fn uniform_shift(op: Op, ty: Type) -> Option<isa::Op> {
    by_width(ty, 16, uniform_shifts(op))
}

pub fn lanewise_shift(op: Op, ty: Type) -> Option<isa::Op> {
    by_width(ty, 32, lanewise_shifts(op))
}

/// The blend that reads the top bit of each lane, or of each byte if the lanes are narrow.
pub fn blend(ty: Type) -> isa::Op {
    by_width(ty, 32, &[isa::VBLENDVPS, isa::VBLENDVPD]).unwrap_or(isa::VPBLENDVB)
}

/// The instruction that converts the low lanes of a register.
pub fn conversion(op: Op, from: Type, to: Type) -> Option<isa::Op> {
    use Sign::Signed;
    Some(match (op, from.element(), to.element()) {
        (Op::Extend(Signed), Type::I8, _) => {
            by_width(to, 16, &[isa::VPMOVSXBW, isa::VPMOVSXBD, isa::VPMOVSXBQ])?
        }
        (Op::Extend(Signed), Type::I16, _) => by_width(to, 32, &[isa::VPMOVSXWD, isa::VPMOVSXWQ])?,
        (Op::Extend(Signed), Type::I32, Type::I64) => isa::VPMOVSXDQ,
        (Op::FloatExtend, Type::F16, Type::F32) => isa::VCVTPH2PS,
        (Op::FloatExtend, Type::F32, Type::F64) => isa::VCVTPS2PD,
        (Op::FloatTrunc, Type::F64, Type::F32) => isa::VCVTPD2PS,
        (Op::FloatTrunc, Type::F32, Type::F16) => isa::VCVTPS2PH,
        (Op::IntToFloat(Signed), Type::I32, Type::F32) => isa::VCVTDQ2PS,
        (Op::IntToFloat(Signed), Type::I32, Type::F64) => isa::VCVTDQ2PD,
        (Op::FloatToInt(Signed), Type::F32, Type::I32) => isa::VCVTTPS2DQ,
        (Op::FloatToInt(Signed), Type::F64, Type::I32) => isa::VCVTTPD2DQ,
        (Op::RoundToInt, Type::F32, Type::I32) => isa::VCVTPS2DQ,
        (Op::RoundToInt, Type::F64, Type::I32) => isa::VCVTPD2DQ,
        _ => return None,
    })
}
