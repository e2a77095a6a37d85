//! Turns a `DIExpression` and the location of its operand into a DWARF location description.

use std::ops::Range;

use faro_mc::{FrameAddress, VarLocation, leb};
use gimli::{self as dw, DwAte, DwOp};
use smallvec::SmallVec;

const LLVM_FRAGMENT: u64 = 0x1000;
const LLVM_CONVERT: u64 = 0x1001;
const LLVM_TAG_OFFSET: u64 = 0x1002;
const LLVM_ENTRY_VALUE: u64 = 0x1003;
const LLVM_ARG: u64 = 0x1005;
const LLVM_SIGNED_BITS: u64 = 0x1006;
const LLVM_UNSIGNED_BITS: u64 = 0x1007;

/// All of a variable, whatever its size.
pub const WHOLE: Range<u32> = 0..u32::MAX;

/// Splits the words of a `DIExpression` into its operations and the bits that they describe.
pub fn split_fragment(words: &[u64]) -> (&[u64], Range<u32>) {
    let narrow = |bits: u64| u32::try_from(bits).unwrap_or(u32::MAX);
    // The same number may be an operand, so the operators are found from the start.
    let mut at = 0;
    while let Some(rest @ &[operator, ..]) = words.get(at..) {
        if let [LLVM_FRAGMENT, offset, size] = *rest {
            return (&words[..at], narrow(offset)..narrow(offset.saturating_add(size)));
        }
        at += 1 + operand_count(operator);
    }
    (words, WHOLE)
}

fn operand_count(operator: u64) -> usize {
    match (operator, u8::try_from(operator).map(DwOp)) {
        (LLVM_CONVERT | LLVM_SIGNED_BITS | LLVM_UNSIGNED_BITS, _) | (_, Ok(dw::DW_OP_bregx)) => 2,
        (LLVM_TAG_OFFSET | LLVM_ENTRY_VALUE | LLVM_ARG, _) => 1,
        (
            _,
            Ok(dw::DW_OP_constu | dw::DW_OP_consts | dw::DW_OP_plus_uconst | dw::DW_OP_deref_size),
        ) => 1,
        (_, Ok(DwOp(code))) => (dw::DW_OP_breg0.0..=dw::DW_OP_regx.0).contains(&code).into(),
        _ => 0,
    }
}

/// What an expression gives unless it ends with `DW_OP_stack_value`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    /// As for `#dbg_value`.
    Value,
    /// As for `#dbg_declare`.
    Address,
}

type Code = SmallVec<[u8; 16]>;

/// How some bits of a variable follow from one operand.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Expression {
    /// DWARF cannot say it.
    Unknown,
    /// They are the operand.
    Operand,
    /// They are these operations on the operand plus `offset`. The last is `DW_OP_stack_value`,
    /// unless the result is their address.
    Computed { offset: i64, operations: Code },
    /// They are in their place in a copy of the whole variable, at this offset from the operand.
    InMemory(i64),
    /// They need no operand, and have this location.
    Constant(Code),
}

impl Expression {
    /// `words` have no fragment, and the operand has `width` bits.
    pub fn new(words: &[u64], gives: Gives, width: u32) -> Expression {
        let mut words = words.strip_prefix(&[LLVM_ARG, 0]).unwrap_or(words);
        let is = |word: u64, operator: DwOp| word == u64::from(operator.0);
        // The bits of a register above a value's width are junk, but a boolean is a clean byte.
        let is_plain = match *words {
            [] => gives == Gives::Value,
            [only] => is(only, dw::DW_OP_stack_value),
            _ => false,
        };
        if is_plain && (width.is_multiple_of(8) || width == 1) {
            return Expression::Operand;
        }
        let mut offset = 0;
        if is_plain {
            words = &[];
        } else if let [first, bytes, ref rest @ ..] = *words
            && is(first, dw::DW_OP_plus_uconst)
        {
            (offset, words) = (bytes as i64, rest);
        }
        let mut translator = Translator::new(width);
        if width > 64 || translator.translate(words).is_none() {
            return Expression::Unknown;
        }
        // As in LLVM, a `#dbg_value` with any other operations gives an address, and a last load
        // is implied.
        if translator.last == Some(dw::DW_OP_deref) && gives == Gives::Value {
            translator.code.pop();
        } else if is_plain {
            translator.end_as_value();
        }
        Expression::Computed { offset, operations: translator.code.into() }
    }

    /// The same, for an operand that is a constant with these bytes.
    pub fn of_constant(&self, bytes: &[u8]) -> Expression {
        let mut code = Vec::new();
        if bytes.len() <= 8 {
            let number = bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
            if self.locate(VarLocation::Integer(number), 0, &mut code).is_none() {
                return Expression::Unknown;
            }
        } else if *self == Expression::Operand {
            with_operand(&mut code, dw::DW_OP_implicit_value, bytes.len() as u64);
            code.extend(bytes);
        } else {
            return Expression::Unknown;
        }
        Expression::Constant(code.into())
    }

    /// Appends the location of the bits from `first_bit` on, if DWARF can say it.
    pub fn locate(&self, operand: VarLocation, first_bit: u32, out: &mut Vec<u8>) -> Option<()> {
        match (self, operand) {
            (Expression::Unknown, _) => return None,
            (Expression::Constant(code), _) => out.extend_from_slice(code),
            (Expression::Operand, VarLocation::Register(reg)) => register(out, reg.dwarf_number()),
            (Expression::Operand, VarLocation::Memory(address)) => push_address(out, address, 0),
            (Expression::Operand, _) => {
                push_operand(out, operand, 0)?;
                out.push(dw::DW_OP_stack_value.0);
            }
            (Expression::Computed { offset, operations }, _) => {
                push_operand(out, operand, *offset)?;
                out.extend_from_slice(operations);
            }
            (Expression::InMemory(offset), _) => {
                push_operand(out, operand, offset.wrapping_add((first_bit / 8).into()))?
            }
        }
        Some(())
    }
}

/// The number that the words of an expression without an operand stand for.
pub fn constant(words: &[u64]) -> Option<i128> {
    match *words {
        [first, number, last] if last == dw::DW_OP_stack_value.0.into() => {
            match DwOp(first.try_into().ok()?) {
                dw::DW_OP_constu => Some(number.into()),
                dw::DW_OP_consts => Some((number as i64).into()),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The operations for the words of an expression that works on addresses.
pub fn operations(words: &[u64]) -> Option<Vec<u8>> {
    let mut translator = Translator::new(64);
    translator.translate(words)?;
    Some(translator.code)
}

/// Appends what pushes the operand plus `addend`.
fn push_operand(out: &mut Vec<u8>, operand: VarLocation, addend: i64) -> Option<()> {
    match operand {
        VarLocation::Integer(number) => push_number(out, number.wrapping_add_signed(addend)),
        VarLocation::Address(address) => push_address(out, address, addend),
        VarLocation::Register(reg) if reg.is_gpr() => sum(out, reg.dwarf_number(), addend),
        VarLocation::Memory(address) => {
            push_address(out, address, 0);
            out.push(dw::DW_OP_deref.0);
            if addend != 0 {
                with_operand(out, dw::DW_OP_plus_uconst, addend as u64);
            }
        }
        VarLocation::Register(_) => return None,
    }
    Some(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Signed,
    Unsigned,
}

/// LLVM writes the operations of a deleted instruction as if DWARF computed at that instruction's
/// width. DWARF computes at 64 bits, and a register has junk above its value. So the top of the
/// stack is taken to be right only in its low `width` bits, and is extended before any operation
/// through which the high bits could reach those.
struct Translator {
    code: Vec<u8>,
    width: u32,
    /// That of the last conversion, which the next one extends by.
    sign: Option<Sign>,
    last: Option<DwOp>,
}

impl Translator {
    fn new(width: u32) -> Translator {
        Translator { code: Vec::new(), width: width.clamp(1, 64), sign: None, last: None }
    }

    /// `None` for an operation that has no true translation.
    fn translate(&mut self, mut words: &[u64]) -> Option<()> {
        while let [word, rest @ ..] = words {
            words = if *word == LLVM_CONVERT {
                let (&[width, encoding], rest) = rest.split_first_chunk()?;
                self.convert(width, encoding)?;
                rest
            } else {
                self.operation(DwOp((*word).try_into().ok()?), rest)?
            };
        }
        Some(())
    }

    /// Returns the words that it leaves.
    fn operation<'w>(&mut self, operator: DwOp, mut rest: &'w [u64]) -> Option<&'w [u64]> {
        self.last = Some(operator);
        match operator {
            dw::DW_OP_constu | dw::DW_OP_consts => {
                let sign = if operator == dw::DW_OP_consts { Sign::Signed } else { Sign::Unsigned };
                return self.constant(*rest.split_off_first()?, sign, rest);
            }
            DwOp(code) if (dw::DW_OP_lit0.0..=dw::DW_OP_lit31.0).contains(&code) => {
                return self.constant((code - dw::DW_OP_lit0.0).into(), Sign::Signed, rest);
            }
            dw::DW_OP_plus_uconst => {
                with_operand(&mut self.code, operator, *rest.split_off_first()?)
            }
            dw::DW_OP_deref => {
                self.extend(Sign::Unsigned);
                self.code.push(operator.0);
            }
            dw::DW_OP_deref_size => {
                let bytes @ 1..=8 = *rest.split_off_first()? else { return None };
                self.extend(Sign::Unsigned);
                self.code.extend([operator.0, bytes as u8]);
            }
            dw::DW_OP_stack_value if rest.is_empty() => self.end_as_value(),
            dw::DW_OP_dup
            | dw::DW_OP_drop
            | dw::DW_OP_over
            | dw::DW_OP_swap
            | dw::DW_OP_and
            | dw::DW_OP_or
            | dw::DW_OP_xor
            | dw::DW_OP_not
            | dw::DW_OP_plus
            | dw::DW_OP_minus
            | dw::DW_OP_mul
            | dw::DW_OP_neg
            | dw::DW_OP_shl
            | dw::DW_OP_push_object_address => self.code.push(operator.0),
            _ if self.width == 64 && reads_high_bits(operator, Sign::Signed).is_some() => {
                self.code.push(operator.0)
            }
            // Among these is `DW_OP_mod`, which LLVM means as signed and gdb takes as unsigned.
            _ => return None,
        }
        Some(rest)
    }

    /// Pushes a number, and applies the next operator too if that reads high bits.
    fn constant<'w>(&mut self, number: u64, sign: Sign, rest: &'w [u64]) -> Option<&'w [u64]> {
        let next = rest.first().and_then(|&word| word.try_into().ok()).map(DwOp);
        let Some((operator, sign)) =
            next.and_then(|next| Some((next, reads_high_bits(next, sign)?)))
        else {
            push_number(&mut self.code, number);
            return Some(rest);
        };
        let is_ordering =
            matches!(operator, dw::DW_OP_lt | dw::DW_OP_le | dw::DW_OP_gt | dw::DW_OP_ge);
        // DWARF's comparisons are signed.
        if is_ordering && sign == Sign::Unsigned && self.width == 64 {
            return None;
        }
        let width = self.width;
        let high = number << (64 - width);
        self.extend(sign);
        push_number(
            &mut self.code,
            match sign {
                Sign::Signed => (high as i64 >> (64 - width)) as u64,
                Sign::Unsigned => high >> (64 - width),
            },
        );
        self.code.push(operator.0);
        (self.width, self.last) = (width, Some(operator));
        Some(&rest[1..])
    }

    fn convert(&mut self, width: u64, encoding: u64) -> Option<()> {
        let width @ 1..=64 = u32::try_from(width).ok()? else { return None };
        let sign = match DwAte(encoding.try_into().ok()?) {
            dw::DW_ATE_signed | dw::DW_ATE_signed_char => Sign::Signed,
            dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char | dw::DW_ATE_boolean => Sign::Unsigned,
            _ => return None,
        };
        if width > self.width {
            self.extend(self.sign.unwrap_or(sign));
        }
        (self.width, self.sign, self.last) = (width, Some(sign), None);
        Some(())
    }

    fn extend(&mut self, sign: Sign) {
        let spare = u64::from(64 - std::mem::replace(&mut self.width, 64));
        if spare != 0 {
            let back = if sign == Sign::Signed { dw::DW_OP_shra } else { dw::DW_OP_shr };
            for shift in [dw::DW_OP_shl, back] {
                push_number(&mut self.code, spare);
                self.code.push(shift.0);
            }
        }
    }

    /// A debugger reads as many whole bytes of the result as the variable has.
    fn end_as_value(&mut self) {
        if !self.width.is_multiple_of(8) {
            self.extend(Sign::Unsigned);
        }
        self.code.push(dw::DW_OP_stack_value.0);
    }
}

/// How the operands must be extended, for an operator whose result depends on their high bits.
/// LLVM tells a signed comparison by the way it pushes the constant.
fn reads_high_bits(operator: DwOp, constant: Sign) -> Option<Sign> {
    match operator {
        dw::DW_OP_shra | dw::DW_OP_div | dw::DW_OP_abs => Some(Sign::Signed),
        dw::DW_OP_shr | dw::DW_OP_eq | dw::DW_OP_ne => Some(Sign::Unsigned),
        dw::DW_OP_lt | dw::DW_OP_le | dw::DW_OP_gt | dw::DW_OP_ge => Some(constant),
        _ => None,
    }
}

pub fn with_operand(out: &mut Vec<u8>, operator: DwOp, operand: u64) {
    out.push(operator.0);
    leb::unsigned(out, operand);
}

fn push_number(out: &mut Vec<u8>, number: u64) {
    match number as i64 {
        small @ 0..32 => out.push(dw::DW_OP_lit0.0 + small as u8),
        32.. => with_operand(out, dw::DW_OP_constu, number),
        negative => {
            out.push(dw::DW_OP_consts.0);
            leb::signed(out, negative);
        }
    }
}

fn register(out: &mut Vec<u8>, number: u8) {
    if number < 32 {
        out.push(dw::DW_OP_reg0.0 + number)
    } else {
        with_operand(out, dw::DW_OP_regx, number.into())
    }
}

/// A function's frame base is its CFA.
fn push_address(out: &mut Vec<u8>, address: FrameAddress, addend: i64) {
    let offset = address.offset.wrapping_add(addend);
    match address.base {
        Some(base) => sum(out, base.dwarf_number(), offset),
        None => {
            out.push(dw::DW_OP_fbreg.0);
            leb::signed(out, offset);
        }
    }
}

fn sum(out: &mut Vec<u8>, base: u8, offset: i64) {
    out.push(dw::DW_OP_breg0.0 + base);
    leb::signed(out, offset);
}

/// Joins the locations of a variable's fragments, given in order of their first bit.
pub struct Pieces {
    /// Of the variable; 0 if that is not known.
    size: u32,
    end: u32,
}

impl Pieces {
    pub fn new(size: u32) -> Pieces {
        Pieces { size, end: 0 }
    }

    /// Adds the fragment `bits`, whose location `write` appends. One that overlaps an earlier one,
    /// or whose location cannot be written, is left out.
    pub fn add(
        &mut self,
        out: &mut Vec<u8>,
        bits: Range<u32>,
        write: impl FnOnce(&mut Vec<u8>) -> Option<()>,
    ) -> bool {
        let is_whole = bits == WHOLE || bits == (0..self.size);
        let limit = if self.size == 0 { WHOLE.end - 1 } else { self.size };
        if bits.start < self.end || bits.is_empty() || (!is_whole && bits.end > limit) {
            return false;
        }
        let length = out.len();
        piece(out, bits.start - self.end);
        if write(out).is_none() {
            out.truncate(length);
            return false;
        }
        if !is_whole {
            piece(out, bits.end - bits.start);
        }
        self.end = bits.end;
        true
    }

    /// gdb shows the bits after the last piece as zeros, unless an empty piece says that they are gone.
    pub fn finish(self, out: &mut Vec<u8>) {
        if self.end != 0 {
            piece(out, self.size.saturating_sub(self.end));
        }
    }
}

fn piece(out: &mut Vec<u8>, bits: u32) {
    if !bits.is_multiple_of(8) {
        with_operand(out, dw::DW_OP_bit_piece, bits.into());
        out.push(0);
    } else if bits != 0 {
        with_operand(out, dw::DW_OP_piece, (bits / 8).into());
    }
}

#[cfg(test)]
mod tests {
    use faro_mc::{FrameAddress, RegName, VarLocation};

    use super::{Expression, Gives, LLVM_FRAGMENT, Pieces, split_fragment};

    const RBX: VarLocation = VarLocation::Register(RegName::RBX);

    fn at(base: RegName, offset: i64) -> FrameAddress {
        FrameAddress { base: Some(base), offset }
    }

    fn location(words: &[u64], gives: Gives, operand: VarLocation) -> Option<Vec<u8>> {
        let (words, bits) = split_fragment(words);
        let expression = Expression::new(words, gives, 64);
        let (mut pieces, mut out) = (Pieces::new(128), Vec::new());
        pieces.add(&mut out, bits, |out| expression.locate(operand, 0, out)).then_some(())?;
        pieces.finish(&mut out);
        Some(out)
    }

    #[test]
    fn a_plain_value_is_where_its_operand_is() {
        let plain = |operand| location(&[], Gives::Value, operand).unwrap();
        assert_eq!(plain(RBX), [0x53]);
        assert_eq!(plain(VarLocation::Memory(at(RegName::RSP, 8))), [0x77, 8]);
        assert_eq!(plain(VarLocation::Address(at(RegName::RSP, 8))), [0x77, 8, 0x9f]);
        assert_eq!(plain(VarLocation::Integer(7)), [0x37, 0x9f]);
    }

    #[test]
    fn a_declaration_or_a_last_load_gives_an_address() {
        let declared = |operand| location(&[], Gives::Address, operand).unwrap();
        assert_eq!(
            declared(VarLocation::Address(FrameAddress { base: None, offset: -4 })),
            [0x91, 0x7c]
        );
        assert_eq!(declared(VarLocation::Memory(at(RegName::RSP, 0))), [0x77, 0, 0x06]);
        assert_eq!(location(&[0x06], Gives::Value, RBX).unwrap(), [0x73, 0]);
        // An operand that happens to be the number of `DW_OP_deref` is no load.
        assert_eq!(location(&[0x23, 0x06], Gives::Value, RBX).unwrap(), [0x73, 6]);
    }

    #[test]
    fn a_fragment_is_a_piece_between_empty_ones() {
        let found = location(&[LLVM_FRAGMENT, 64, 32], Gives::Value, RBX).unwrap();
        assert_eq!(found, [0x93, 8, 0x53, 0x93, 4, 0x93, 4]);
    }

    #[test]
    fn an_unknown_operator_gives_no_location() {
        assert_eq!(location(&[0x1003, 1, 0x9f], Gives::Value, RBX), None);
    }
}
