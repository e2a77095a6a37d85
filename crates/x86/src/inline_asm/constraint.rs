//! What x86's constraint codes mean, and which of an operand's codes is best.

use faro_dag::{AsmOperand, Constrained, Dag, Direction, Op, Type};
use faro_isa::{Cond, Reg, RegSet};
use faro_mc::RegKind;
use smallvec::SmallVec;
use std::cmp::Reverse;

use super::pressure;
use crate::avx512;

const WITH_HIGH_BYTES: RegSet = RegSet::of(&[Reg::RAX, Reg::RCX, Reg::RDX, Reg::RBX]);

/// Where an operand goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum AsmLocation {
    /// One of this set. A wider integer takes more general registers, of which only the first is shown.
    Register(RegSet),
    /// rax, then rdx.
    Pair,
    /// So far from the top of the x87 stack, or anywhere in it.
    FloatStack(Option<u8>),
    /// The MMX register with this number, or any.
    Mmx(Option<u8>),
    StackPointer,
    Memory,
    /// The value is itself the address.
    Address,
    Constant(AsmOperand),
    Flag(Cond),
    /// Wherever this output goes.
    Tied(usize),
    Label,
}

/// A register that the allocator knows, by LLVM's name for any part of it.
pub(super) fn register_named(name: &str) -> Option<Reg> {
    faro_mc::RegName::from_name(name.as_bytes())?.whole()
}

/// The codes of one alternative: letters, `^` and two letters, numbers, and names in braces.
fn codes(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match rest.chars().next()? {
            '{' => rest.find('}').map_or(rest.len(), |end| end + 1),
            '^' => 3,
            '0'..='9' => rest.bytes().take_while(u8::is_ascii_digit).count(),
            other => other.len_utf8(),
        };
        let code;
        (code, rest) = rest.split_at_checked(length)?;
        Some(code)
    })
}

/// The place for each operand, from the alternative that suits them best.
pub(super) fn choose(
    dag: &Dag,
    operands: &[Constrained],
    clobbers: RegSet,
) -> Result<Vec<AsmLocation>, String> {
    let count = operands.iter().map(|operand| operand.codes.split('|').count()).max().unwrap_or(1);
    let tried = (0..count).map(|alternative| choose_in(dag, operands, clobbers, alternative));
    let best = tried.min_by_key(|result| Reverse(result.as_ref().ok().map(|(score, _)| *score)));
    best.expect("there is an alternative").map(|(_, places)| places)
}

/// How well an alternative suits: whether its registers are to be had, and then a score.
type Merit = (bool, u32);

fn choose_in<'a>(
    dag: &Dag,
    operands: &[Constrained<'a>],
    clobbers: RegSet,
    alternative: usize,
) -> Result<(Merit, Vec<AsmLocation>), String> {
    // An operand with fewer alternatives repeats its last.
    let text = |operand: &Constrained<'a>| {
        operand.codes.split('|').take(alternative + 1).last().unwrap_or_default()
    };
    let (mut total, mut places) = (0, Vec::with_capacity(operands.len()));
    let mut allows_memory = SmallVec::<[bool; 16]>::new();
    for (index, operand) in operands.iter().enumerate() {
        let is_tied_to = || operands.iter().any(|other| text(other).parse() == Ok(index));
        let prefers_memory = operand.is_indirect && !is_tied_to();
        let score = |place: &AsmLocation| match *place {
            // These may not fit the instruction, or need a relocation that the linker refuses.
            AsmLocation::Constant(AsmOperand::Symbol(..)) => 1,
            AsmLocation::Constant(AsmOperand::Number(number)) if i32::try_from(number).is_err() => {
                1
            }
            AsmLocation::Constant(_) => 6,
            AsmLocation::Memory if prefers_memory => 5,
            AsmLocation::Memory => 2,
            AsmLocation::Register(set) if set.intersects(RegSet::GPRS) != operand.ty.is_word() => 3,
            _ => 4,
        };
        let written = text(operand);
        let expanded = codes(written).flat_map(|code| match code {
            "g" => codes("imr"),
            "X" => codes("imrx"),
            _ => codes(code),
        });
        let choices: SmallVec<[AsmLocation; 4]> =
            expanded.filter_map(|code| place(dag, operand, code)).collect();
        allows_memory.push(choices.contains(&AsmLocation::Memory));
        let best = choices.into_iter().min_by_key(|place| Reverse(score(place)));
        let best = best.filter(|place| match *place {
            AsmLocation::Tied(output) => {
                output < index && operands[output].direction != Direction::In
            }
            _ => true,
        });
        let Some(best) = best else {
            return Err(format!(
                "operand {index}, of type {}, does not meet the constraint `{written}`",
                operand.ty
            ));
        };
        total += score(&best);
        places.push(best);
    }
    let fits = pressure::relieve(dag, operands, &allows_memory, clobbers, &mut places);
    Ok(((fits, total), places))
}

pub(super) fn fits(dag: &Dag, ty: Type, set: RegSet) -> bool {
    match ty.total_bits() {
        0 => false,
        _ if ty == Type::F80 => false,
        bits if set.intersects(RegSet::VECTORS) => {
            bits <= 64 || bits == 128 || bits == 256 || bits == dag.vectors.widest
        }
        bits if set.intersects(RegSet::MASKS) => bits <= 64 && avx512::is_enabled(dag),
        bits => bits <= 64 || (bits <= 256 && set.len() > 4),
    }
}

/// The place that `code` gives `operand`, if it suits it.
fn place(dag: &Dag, operand: &Constrained, code: &str) -> Option<AsmLocation> {
    let (ty, is_input) = (operand.ty, operand.direction == Direction::In);
    let register = |set: RegSet| fits(dag, ty, set).then_some(AsmLocation::Register(set));
    let float_stack = |position| {
        [Type::F32, Type::F64, Type::F80].contains(&ty).then_some(AsmLocation::FloatStack(position))
    };
    let mmx = |number| (1..=64).contains(&ty.total_bits()).then_some(AsmLocation::Mmx(number));
    let constant = if is_input && !operand.is_indirect { operand.value } else { None };
    let word = if ty.is_word() { constant } else { None };
    let address = if ty == Type::I64 { constant } else { None };
    let number = word.and_then(|value| {
        if ty == Type::I1 { dag.bits_of(value).map(|bit| bit as i64) } else { dag.signed_of(value) }
    });
    let signed = |low: i64, high: i64| {
        number
            .filter(|number| (low..=high).contains(number))
            .map(|number| AsmLocation::Constant(AsmOperand::Number(number)))
    };
    let unsigned = |accepts: &dyn Fn(u64) -> bool| {
        number
            .map(|number| number as u64 & ty.ones())
            .filter(|&bits| accepts(bits))
            .map(|bits| AsmLocation::Constant(AsmOperand::Number(bits as i64)))
    };
    let symbol = || {
        let (base, offset) = dag.base_and_offset(address?);
        match dag.op(base) {
            Op::Symbol(id, own) => {
                Some(AsmLocation::Constant(AsmOperand::Symbol(id, offset.wrapping_add(own.into()))))
            }
            Op::ThreadLocal(id) => Some(AsmLocation::Constant(AsmOperand::Symbol(id, offset))),
            _ => None,
        }
    };
    match code {
        _ if operand.direction == Direction::Label => Some(AsmLocation::Label),
        "r" | "q" | "l" => register(RegSet::GPRS - Reg::RSP),
        "R" => register(WITH_HIGH_BYTES | Reg::RBP | Reg::RSI | Reg::RDI),
        "Q" => register(WITH_HIGH_BYTES),
        "a" => register(Reg::RAX.into()),
        "b" => register(Reg::RBX.into()),
        "c" => register(Reg::RCX.into()),
        "d" => register(Reg::RDX.into()),
        "S" => register(Reg::RSI.into()),
        "D" => register(Reg::RDI.into()),
        "A" if ty == Type::I128 => Some(AsmLocation::Pair),
        "A" => register(Reg::RAX.into()),
        "x" | "v" | "^Yi" | "^Yt" | "^Y2" => register(RegSet::VECTORS),
        "k" | "^Yk" => register(RegSet::MASKS),
        "^Yz" => register(Reg::XMM0.into()),
        "y" | "^Ym" => mmx(None),
        "f" => float_stack(None),
        "t" | "{st}" => float_stack(Some(0)),
        "u" => float_stack(Some(1)),
        "m" | "o" | "V" => Some(AsmLocation::Memory),
        "p" => address.map(|_| AsmLocation::Address),
        "i" => signed(i64::MIN, i64::MAX).or_else(symbol),
        "n" => signed(i64::MIN, i64::MAX),
        "s" | "^Ws" => symbol(),
        "e" => signed(i32::MIN.into(), i32::MAX.into()),
        "K" => signed(-128, 127),
        "I" => unsigned(&|bits| bits < 32),
        "J" => unsigned(&|bits| bits < 64),
        "L" => unsigned(&|bits| [0xff, 0xffff, 0xffff_ffff].contains(&bits)),
        "M" => unsigned(&|bits| bits < 4),
        "N" => unsigned(&|bits| bits < 256),
        "O" => unsigned(&|bits| bits < 128),
        "Z" => unsigned(&|bits| bits < 1 << 32),
        _ => {
            let Some(name) = code.strip_prefix('{').and_then(|code| code.strip_suffix('}')) else {
                return if is_input { code.parse().ok().map(AsmLocation::Tied) } else { None };
            };
            if let Some(condition) = name.strip_prefix("@cc") {
                let is_fit = !is_input && ty.is_word();
                return if is_fit {
                    Cond::from_name(condition).map(AsmLocation::Flag)
                } else {
                    None
                };
            }
            match faro_mc::RegName::from_name(name.as_bytes()).map(|reg| (reg.kind, reg.number)) {
                Some((RegKind::St, position)) => float_stack(Some(position)),
                Some((RegKind::Mm, number)) => mmx(Some(number)),
                Some((RegKind::HighByte, _)) => None,
                _ if register_named(name)? == Reg::RSP => {
                    (ty == Type::I64).then_some(AsmLocation::StackPointer)
                }
                _ if !(RegSet::ALL | RegSet::MASKS).contains(register_named(name)?) => None,
                _ => register(register_named(name)?.into()),
            }
        }
    }
}
