//! Turns a `DIExpression` and the place of its operand into a DWARF location.

use std::ops::Range;

use faro_ir::metadata::Node;
use faro_mc::{Place, leb};
use smallvec::SmallVec;

use crate::constants::op;

const LLVM_FRAGMENT: u64 = 0x1000;
const LLVM_CONVERT: u64 = 0x1001;
const LLVM_ARG: u64 = 0x1005;
/// A list of version 4 has 16 bits for the length of a whole location.
pub const MAX_LOCATION_BYTES: usize = u16::MAX as usize;

/// All of a variable, whatever its size.
pub const WHOLE: Range<u32> = 0..u32::MAX;

/// A `DIExpression`, as far as DWARF can say it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Recipe {
    /// The part of the variable that it describes.
    pub bits: Range<u32>,
    /// What to do with the operand on the stack; `None` if DWARF cannot do it.
    steps: Option<SmallVec<[u8; 16]>>,
    result: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Outcome {
    /// The variable is the operand itself.
    Operand,
    Value,
    Address,
}

impl Recipe {
    /// `is_address` says that the expression gives the variable's address, as `#dbg_declare`'s does.
    pub fn new(expression: &Node, is_address: bool) -> Recipe {
        let words: SmallVec<[u64; 8]> = expression
            .operands()
            .filter_map(|word| word.as_int())
            .map(|word| word as u64)
            .collect();
        let (mut words, mut bits) = (&words[..], WHOLE);
        if let [rest @ .., LLVM_FRAGMENT, offset, size] = words {
            (words, bits) = (rest, *offset as u32..(*offset as u32).saturating_add(*size as u32));
        }
        words = words.strip_prefix(&[LLVM_ARG, 0]).unwrap_or(words);
        let mut steps = Vec::new();
        let last = translate(words, &mut steps);
        let result = match last {
            Some(Some(op::STACK_VALUE)) => Outcome::Value,
            _ if is_address => Outcome::Address,
            Some(None) => Outcome::Operand,
            // As in LLVM, any other expression gives an address, and a last load is implied.
            _ => Outcome::Address,
        };
        if last == Some(Some(op::STACK_VALUE)) || last == Some(Some(op::DEREF)) && !is_address {
            steps.pop();
        }
        let result =
            if result == Outcome::Value && steps.is_empty() { Outcome::Operand } else { result };
        Recipe { bits, steps: last.map(|_| steps.into()), result }
    }

    /// The number that an expression without an operand stands for.
    pub fn constant(expression: &Node) -> Option<i128> {
        let words: SmallVec<[i128; 8]> =
            expression.operands().filter_map(|word| word.as_int()).collect();
        match words[..] {
            [0x10, value, 0x9f] => Some(value),
            [0x11, value, 0x9f] => Some((value as i64).into()),
            _ => None,
        }
    }

    /// Appends what follows the operand on the stack, if DWARF can say it.
    pub fn finish(&self, out: &mut Vec<u8>) -> Option<()> {
        out.extend(self.steps.as_ref()?);
        out.extend((self.result != Outcome::Address).then_some(op::STACK_VALUE));
        Some(())
    }

    /// Appends the location, for an operand of `width` bits. `literal` gives the bytes of one.
    pub fn locate<'a>(
        &self,
        place: Place,
        width: u32,
        literal: impl FnOnce(u32) -> &'a [u8],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        self.steps.as_ref()?;
        // The bits of a register above a value's width are junk, but a boolean is a clean byte.
        let is_whole = self.result == Outcome::Operand && (width.is_multiple_of(8) || width == 1);
        match place {
            Place::Register(reg) if is_whole => {
                register(out, reg.dwarf_number());
                return Some(());
            }
            Place::Memory(base, offset) if is_whole => {
                sum(out, base.dwarf_number(), offset);
                return Some(());
            }
            Place::Literal(index) => match literal(index) {
                bytes if bytes.len() <= 8 => {
                    let number =
                        bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
                    with_operand(out, op::CONSTU, number);
                }
                bytes => {
                    with_operand(out, op::IMPLICIT_VALUE, bytes.len() as u64);
                    out.extend(bytes);
                    return is_whole.then_some(());
                }
            },
            Place::Integer(number) => with_operand(out, op::CONSTU, number),
            Place::Sum(base, offset) => sum(out, base.dwarf_number(), offset),
            Place::Register(reg) if reg.is_gpr() => {
                sum(out, reg.dwarf_number(), 0);
                mask(out, width);
            }
            Place::Memory(base, offset) if width <= 64 => {
                sum(out, base.dwarf_number(), offset);
                out.push(op::DEREF);
                mask(out, width);
            }
            Place::Register(_) | Place::Memory(..) => return None,
        }
        self.finish(out)
    }
}

/// Returns the last operator, if any; `None` for one that has no translation.
fn translate(mut words: &[u64], out: &mut Vec<u8>) -> Option<Option<u8>> {
    const SIGNED: [u64; 2] = [5, 6];
    const UNSIGNED: [u64; 3] = [2, 7, 8];
    let mut last = None;
    while let [word, rest @ ..] = words {
        let (operator, operands) = match (u8::try_from(*word), rest) {
            (Ok(operator @ (op::CONSTU | op::PLUS_UCONST)), &[operand, ..]) => {
                with_operand(out, operator, operand);
                (operator, 1)
            }
            (Ok(op::CONSTS), &[operand, ..]) => {
                out.push(op::CONSTS);
                leb::signed(out, operand as i64);
                (op::CONSTS, 1)
            }
            (Ok(op::DEREF_SIZE), &[size @ 1..=8, ..]) => {
                out.extend([op::DEREF_SIZE, size as u8]);
                (op::DEREF_SIZE, 1)
            }
            // Stack moves, arithmetic, comparisons and small numbers have no operands.
            (
                Ok(
                    operator @ (op::DEREF
                    | 0x12..=0x14
                    | 0x16
                    | 0x19..=0x22
                    | 0x24..=0x27
                    | 0x29..=0x2e
                    | 0x30..=0x4f),
                ),
                _,
            )
            | (Ok(operator @ op::STACK_VALUE), []) => {
                out.push(operator);
                (operator, 0)
            }
            (_, &[width @ 1..=64, encoding, ..])
                if *word == LLVM_CONVERT
                    && (SIGNED.contains(&encoding) || UNSIGNED.contains(&encoding)) =>
            {
                let extend = if SIGNED.contains(&encoding) { op::SHRA } else { op::SHR };
                for shift in [op::SHL, extend].into_iter().filter(|_| width < 64) {
                    with_operand(out, op::CONSTU, 64 - width);
                    out.push(shift);
                }
                (extend, 2)
            }
            _ => return None,
        };
        (last, words) = (Some(operator), &rest[operands..]);
    }
    Some(last)
}

pub fn with_operand(out: &mut Vec<u8>, operator: u8, operand: u64) {
    out.push(operator);
    leb::unsigned(out, operand);
}

fn register(out: &mut Vec<u8>, number: u8) {
    if number < 32 {
        out.push(op::REG0 + number)
    } else {
        with_operand(out, op::REGX, number.into())
    }
}

fn sum(out: &mut Vec<u8>, base: u8, offset: i64) {
    out.push(op::BREG0 + base);
    leb::signed(out, offset);
}

fn mask(out: &mut Vec<u8>, width: u32) {
    if width < 64 {
        with_operand(out, op::CONSTU, (1 << width) - 1);
        out.push(op::AND);
    }
}

/// Joins the locations of a variable's parts, given in order of their first bit.
#[derive(Default)]
pub struct Pieces {
    end: u32,
}

impl Pieces {
    /// Adds the part `bits`, whose location `write` appends. A part that overlaps one before it,
    /// or whose location cannot be written, is left out.
    pub fn add(
        &mut self,
        out: &mut Vec<u8>,
        bits: &Range<u32>,
        write: impl FnOnce(&mut Vec<u8>) -> Option<()>,
    ) -> bool {
        let length = out.len();
        if bits.start < self.end || bits.is_empty() {
            return false;
        }
        if bits.start > self.end {
            piece(out, bits.start - self.end);
        }
        if write(out).is_none() {
            out.truncate(length);
            return false;
        }
        if *bits != WHOLE {
            piece(out, bits.end - bits.start);
        }
        self.end = bits.end;
        true
    }
}

fn piece(out: &mut Vec<u8>, bits: u32) {
    if bits.is_multiple_of(8) {
        with_operand(out, op::PIECE, (bits / 8).into());
    } else {
        with_operand(out, op::BIT_PIECE, bits.into());
        out.push(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use faro_ir::metadata::MdValue;
    use faro_mc::Reg;

    fn location(words: &[u64], is_address: bool, place: Place, width: u32) -> Option<Vec<u8>> {
        let fields = words.iter().map(|&word| (&b""[..], MdValue::Int(word.into()))).collect();
        let (recipe, mut out) =
            (Recipe::new(&Node { fields, ..Node::default() }, is_address), Vec::new());
        Pieces::default()
            .add(&mut out, &recipe.bits, |out| recipe.locate(place, width, |_| &[7], out))
            .then_some(out)
    }

    #[test]
    fn a_plain_value_is_where_its_operand_is() {
        assert_eq!(location(&[], false, Place::Register(Reg::RBX), 32).unwrap(), [0x53]);
        assert_eq!(location(&[], false, Place::Memory(Reg::RSP, 8), 64).unwrap(), [0x77, 8]);
        assert_eq!(location(&[], false, Place::Sum(Reg::RSP, 8), 64).unwrap(), [0x77, 8, 0x9f]);
        assert_eq!(location(&[], false, Place::Literal(0), 8).unwrap(), [0x10, 7, 0x9f]);
    }

    #[test]
    fn a_declaration_or_a_last_load_gives_an_address() {
        assert_eq!(location(&[], true, Place::Sum(Reg::RBP, -4), 64).unwrap(), [0x76, 0x7c]);
        assert_eq!(location(&[], true, Place::Memory(Reg::RSP, 0), 64).unwrap(), [0x77, 0, 0x06]);
        assert_eq!(location(&[0x06], false, Place::Register(Reg::RBX), 64).unwrap(), [0x73, 0]);
        // An operand that happens to be the number of `DW_OP_deref` is no load.
        assert_eq!(
            location(&[0x23, 0x06], false, Place::Register(Reg::RBX), 64).unwrap(),
            [0x73, 0, 0x23, 6]
        );
    }

    #[test]
    fn arithmetic_sees_no_junk_bits() {
        let found = location(&[0x23, 1, 0x9f], false, Place::Register(Reg::RBX), 8).unwrap();
        assert_eq!(found, [0x73, 0, 0x10, 0xff, 1, 0x1a, 0x23, 1, 0x9f]);
    }

    #[test]
    fn a_fragment_is_a_piece_after_a_gap() {
        let found =
            location(&[LLVM_FRAGMENT, 64, 32], false, Place::Register(Reg::RBX), 32).unwrap();
        assert_eq!(found, [0x93, 8, 0x53, 0x93, 4]);
    }

    #[test]
    fn an_unknown_operator_gives_no_location() {
        assert_eq!(location(&[0x1003, 1, 0x9f], false, Place::Register(Reg::RBX), 64), None);
    }
}
