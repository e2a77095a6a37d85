//! The other names that assemblers accept, and the operands that they let one leave out.

use std::borrow::Cow;

use faro_isa::{self as isa, Cond, FLOAT_PREDICATES, Op};
use faro_mc::{Operand, RegKind, RegName};

use crate::instruction::Operands;

const SYNONYMS: &[(&str, &str)] = &[
    ("fcmova", "fcmovnbe"),
    ("fcmovae", "fcmovnb"),
    ("fcmovna", "fcmovbe"),
    ("fcmovnae", "fcmovb"),
    ("fcompi", "fcomip"),
    ("fucompi", "fucomip"),
    ("fildq", "fildll"),
    ("fistpq", "fistpll"),
    ("fisttpq", "fisttpll"),
    ("fwait", "wait"),
    ("fxrstorq", "fxrstor64"),
    ("fxsaveq", "fxsave64"),
    ("loopnz", "loopne"),
    ("loopz", "loope"),
    ("movzb", "movzx"),
    ("movzw", "movzx"),
    ("popf", "popfq"),
    ("pushf", "pushfq"),
    ("ud2a", "ud2"),
    ("xrstorq", "xrstor64"),
    ("xsaveoptq", "xsaveopt64"),
    ("xsaveq", "xsave64"),
];

/// The name that the tables know, and the immediate that `name` stands for, as `vcmpltps` does.
pub(crate) fn canonical(name: &str) -> (Cow<'_, str>, Option<i64>) {
    if Op::from_att_name(name).next().is_some() || Op::from_name(name).is_some() {
        return (name.into(), None);
    }
    if let Some((_, known)) = SYNONYMS.iter().find(|(other, _)| *other == name) {
        return ((*known).into(), None);
    }
    if let Some(suffix) = name.strip_prefix("sal") {
        return (format!("shl{suffix}").into(), None);
    }
    for (stem, op) in
        [("j", Cond::jump as fn(Cond) -> Op), ("set", Cond::set), ("cmov", Cond::cmov)]
    {
        let Some(rest) = name.strip_prefix(stem) else { continue };
        let without_suffix = || Cond::from_name(rest.strip_suffix(['b', 'w', 'l', 'q'])?);
        if let Some(cond) = Cond::from_name(rest).or_else(without_suffix) {
            return (op(cond).name().into(), None);
        }
    }
    let (v, legacy) = name.split_at(usize::from(name.starts_with('v')));
    if let Some(rest) = legacy.strip_prefix("cmp")
        && let Some((predicate, ending)) = rest.split_at_checked(rest.len().saturating_sub(2))
        && let Some(number) =
            float_predicate(predicate).filter(|&number| number < 8 || !v.is_empty())
    {
        return (format!("{v}cmp{ending}").into(), Some(number as i64));
    }
    if let Some((number, ending)) = name.strip_prefix("vpcmp").and_then(integer_predicate) {
        return (format!("vpcmp{ending}").into(), Some(number));
    }
    let halves =
        [("pclmullqlqdq", 0), ("pclmulhqlqdq", 1), ("pclmullqhqdq", 16), ("pclmulhqhqdq", 17)];
    match halves.iter().find(|(other, _)| *other == legacy) {
        Some(&(_, halves)) => (format!("{v}pclmulqdq").into(), Some(halves)),
        None => (name.into(), None),
    }
}

/// The immediate that starts the rest of a name such as `vpcmpltub`, and what follows it.
fn integer_predicate(rest: &str) -> Option<(i64, &str)> {
    let names = [(0, "eq"), (1, "lt"), (2, "le"), (4, "neq"), (5, "nlt"), (6, "nle")];
    names.into_iter().find_map(|(number, name)| Some((number, rest.strip_prefix(name)?)))
}

fn float_predicate(name: &str) -> Option<usize> {
    /// The first sixteen predicates in full.
    const LONG_NAMES: &str = "eq_oq lt_os le_os unord_q neq_uq nlt_us nle_us ord_q \
                              eq_uq nge_us ngt_us false_oq neq_oq ge_os gt_os true_uq";
    FLOAT_PREDICATES
        .iter()
        .position(|other| *other == name)
        .or_else(|| LONG_NAMES.split(' ').position(|other| other == name))
}

/// The string instruction that `name` is with these operands, which only repeat what it implies.
pub(crate) fn string_instruction(name: &str, operands: &[Operand]) -> Option<Op> {
    const FAMILIES: [(&str, [Op; 4]); 5] = [
        ("movs", [isa::MOVSB, isa::MOVSW, isa::MOVSL, isa::MOVSQ]),
        ("cmps", [isa::CMPSB, isa::CMPSW, isa::CMPSL, isa::CMPSQ]),
        ("stos", [isa::STOSB, isa::STOSW, isa::STOSD, isa::STOSQ]),
        ("lods", [isa::LODSB, isa::LODSW, isa::LODSD, isa::LODSQ]),
        ("scas", [isa::SCASB, isa::SCASW, isa::SCASD, isa::SCASQ]),
    ];
    let (suffix, ops) =
        FAMILIES.iter().find_map(|(stem, ops)| Some((name.strip_prefix(stem)?, ops)))?;
    let is_implied = |operand: &Operand| match operand {
        Operand::Mem(mem) => {
            let has_usual_segment =
                mem.segment.is_none_or(|segment| segment.number < RegName::FS.number);
            matches!(mem.base, Some(RegName::RSI | RegName::RDI))
                && mem.index.is_none()
                && mem.displacement == 0
                && has_usual_segment
        }
        Operand::Reg(reg) => reg.is_gpr() && reg.number == 0 && !name.starts_with("movs"),
        _ => false,
    };
    let bytes = match suffix {
        "" => operands.iter().map(size).max()?,
        "d" => 4,
        _ => suffix_size(suffix)?,
    };
    ops.get(bytes.trailing_zeros() as usize).copied().filter(|_| operands.iter().all(is_implied))
}

pub(crate) fn suffix_size(suffix: &str) -> Option<u8> {
    ["b", "w", "l", "q"].iter().position(|other| *other == suffix).map(|log2| 1 << log2)
}

/// The bytes in a general register or sized memory, or zero.
pub(crate) fn size(operand: &Operand) -> u8 {
    match operand {
        Operand::Reg(RegName { kind: RegKind::HighByte, .. }) => 1,
        Operand::Reg(reg) if reg.is_gpr() => 1 << reg.kind as u8,
        Operand::Mem(mem) => mem.bytes,
        _ => 0,
    }
}

/// Adds the operands that `op` implies and removes those that its forms leave out.
/// Returns the mnemonic, which a few operands change.
pub(crate) fn complete(op: Op, operands: &mut Operands) -> Op {
    use Operand::Reg as R;
    let [st0, st1] = [RegName::ST0, RegName::ST1].map(R);
    let pops =
        matches!(op, isa::FADDP | isa::FMULP | isa::FSUBP | isa::FSUBRP | isa::FDIVP | isa::FDIVRP);
    let takes_two =
        matches!(op, isa::FADD | isa::FMUL | isa::FSUB | isa::FSUBR | isa::FDIV | isa::FDIVR);
    let sets_flags = matches!(op, isa::FCOMI | isa::FCOMIP | isa::FUCOMI | isa::FUCOMIP);
    let hides_top = matches!(op, isa::FXCH | isa::FCOM | isa::FCOMP | isa::FUCOM | isa::FUCOMP);
    match (op, operands.as_slice()) {
        (isa::SHL | isa::SHR | isa::SAR | isa::ROL | isa::ROR | isa::RCL | isa::RCR, [_]) => {
            operands.push(1.into())
        }
        (isa::SHLD | isa::SHRD, [_, _]) => operands.push(RegName::CL.into()),
        (isa::IMUL, &[to, Operand::Imm(_) | Operand::Symbol(_)]) => operands.insert(0, to),
        (
            isa::BLENDVPS | isa::BLENDVPD | isa::PBLENDVB | isa::SHA256RNDS2,
            [_, _, R(RegName { kind: RegKind::Xmm, number: 0 })],
        ) => operands.truncate(2),
        (isa::MONITOR | isa::MWAIT | isa::MONITORX | isa::MWAITX, _) => operands.clear(),
        (isa::FNSTSW | isa::FSTSW, []) => operands.push(RegName::AX.into()),
        // A debugger looks for the breakpoint of one byte.
        (isa::INT, [Operand::Imm(3)]) => {
            operands.clear();
            return isa::INT3;
        }
        (isa::FADD, []) => return complete(isa::FADDP, operands),
        (isa::FMUL, []) => return complete(isa::FMULP, operands),
        // A segment register has 16 bits, so the other's width changes nothing.
        (isa::MOV, &[R(to), R(from)]) if to.kind == RegKind::Segment && size(&R(from)) > 1 => {
            operands[1] = R(RegName { kind: RegKind::Gpr32, ..from })
        }
        (isa::MOV, &[R(to), R(from)]) if from.kind == RegKind::Segment && size(&R(to)) == 8 => {
            operands[0] = R(RegName { kind: RegKind::Gpr32, ..to })
        }
        (_, []) if pops => operands.extend([st1, st0]),
        (_, [_]) if pops => operands.push(st0),
        (_, []) if sets_flags => operands.extend([st0, st1]),
        (_, [R(_)]) if sets_flags || takes_two => operands.insert(0, st0),
        (_, []) if hides_top => operands.push(st1),
        (_, &([R(RegName::ST0), other] | [other, R(RegName::ST0)])) if hides_top => {
            *operands = smallvec::smallvec![other]
        }
        (isa::MOVSX, [_, from]) if size(from) == 4 => return isa::MOVSXD,
        (isa::MOVD, [a, b]) if size(a) == 8 || size(b) == 8 => return isa::MOVQ,
        (isa::VMOVD, [a, b]) if size(a) == 8 || size(b) == 8 => return isa::VMOVQ,
        _ => {}
    }
    op
}
