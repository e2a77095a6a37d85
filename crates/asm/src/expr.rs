//! Expressions: sums of a number, symbols and, in Intel's addresses, registers.

use faro_mc::{Item, Reference, RegName, Reloc, Symbol, Syntax};
use smallvec::SmallVec;

use crate::cursor::{Cursor, lowercase};
use crate::{Fault, Parser};

/// `plus@reloc - minus + number`, and each register times its factor.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub plus: Option<Symbol>,
    pub reloc: Reloc,
    pub minus: Option<Symbol>,
    pub number: i64,
    /// A register that is not multiplied has no factor.
    pub registers: SmallVec<[(RegName, Option<i64>); 2]>,
    pub is_bracketed: bool,
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Value { number, ..Value::default() }
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Value { plus: Some(symbol), ..Value::default() }
    }
}

impl Value {
    pub fn constant(&self) -> Result<i64, Fault> {
        if self.plus.is_some() || self.minus.is_some() || !self.registers.is_empty() {
            return Err("the expression must be a number that is known here".into());
        }
        Ok(self.number)
    }

    /// The part that is not subtracted, if there are symbols.
    pub fn reference(&self) -> Result<Option<Reference>, Fault> {
        match (self.plus, self.minus) {
            (None, Some(_)) => Err("a symbol can be subtracted only from another".into()),
            (plus, _) => Ok(plus.map(|symbol| Reference::new(symbol, self.reloc, self.number))),
        }
    }

    fn negated(self) -> Result<Value, Fault> {
        if self.reloc != Reloc::None || !self.registers.is_empty() {
            return Err("only numbers and plain symbols can be subtracted".into());
        }
        Ok(Value { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg(), ..self })
    }

    fn add(mut self, mut other: Value) -> Result<Value, Fault> {
        if self.plus.is_some() && self.plus == other.minus && self.reloc == Reloc::None {
            (self.plus, other.minus) = (None, None);
        }
        if self.plus.and(other.plus).or(self.minus.and(other.minus)).is_some() {
            return Err("no relocation can express this sum of symbols".into());
        }
        if other.plus.is_some() {
            (self.plus, self.reloc) = (other.plus, other.reloc);
        }
        self.minus = self.minus.or(other.minus);
        self.number = self.number.wrapping_add(other.number);
        self.registers.extend(other.registers);
        self.is_bracketed |= other.is_bracketed;
        Ok(self)
    }

    fn multiply(self, other: Value) -> Result<Value, Fault> {
        let (mut value, factor) =
            if other.registers.is_empty() { (self, other) } else { (other, self) };
        let factor = factor.constant()?;
        value
            .registers
            .iter_mut()
            .for_each(|(_, scale)| *scale = Some(scale.unwrap_or(1).wrapping_mul(factor)));
        value.number =
            Value { registers: SmallVec::new(), ..value }.constant()?.wrapping_mul(factor);
        Ok(value)
    }
}

/// Each binary operator, its name in Intel syntax, and how tightly it binds in AT&T and in Intel syntax.
/// A longer spelling comes before its prefix.
const OPERATORS: [(&str, &str, [u8; 2]); 20] = [
    ("||", "", [1, 1]),
    ("&&", "", [2, 2]),
    ("<<", "shl", [6, 7]),
    (">>", "shr", [6, 7]),
    ("==", "eq", [3, 6]),
    ("!=", "ne", [3, 6]),
    ("<>", "", [3, 6]),
    ("<=", "le", [3, 6]),
    (">=", "ge", [3, 6]),
    ("<", "lt", [3, 6]),
    (">", "gt", [3, 6]),
    ("+", "", [4, 8]),
    ("-", "", [4, 8]),
    ("|", "or", [5, 3]),
    ("^", "xor", [5, 4]),
    ("&", "and", [5, 5]),
    ("!", "", [5, 5]),
    ("*", "", [6, 9]),
    ("/", "", [6, 9]),
    ("%", "mod", [6, 9]),
];

fn apply(operator: &str, left: Value, right: Value) -> Result<Value, Fault> {
    match operator {
        "+" => return left.add(right),
        "-" => return left.add(right.negated()?),
        "*" => return left.multiply(right),
        _ => {}
    }
    let (a, b) = (left.constant()?, right.constant()?);
    let count = u32::try_from(b).unwrap_or(u32::MAX);
    let all_ones_if = |holds: bool| -i64::from(holds);
    Ok(Value::from(match operator {
        "/" | "%" if b == 0 => return Err("division by zero".into()),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "<<" => a.unbounded_shl(count),
        ">>" => (a as u64).unbounded_shr(count) as i64,
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "!" => a | !b,
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "==" => all_ones_if(a == b),
        "<" => all_ones_if(a < b),
        ">" => all_ones_if(a > b),
        "<=" => all_ones_if(a <= b),
        ">=" => all_ones_if(a >= b),
        _ => all_ones_if(a != b),
    }))
}

/// The value of a literal such as `0x1f`, `017`, `0b1` or `1fh`.
pub(crate) fn integer(word: &str) -> Result<u128, Fault> {
    let digits = word.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.as_bytes() {
        [.., b'h'] => (&digits[..digits.len() - 1], 16),
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    u128::from_str_radix(digits, radix).map_err(|_| format!("`{word}` is not a number"))
}

impl Parser<'_, '_> {
    /// An expression in a directive, or in an operand of AT&T syntax.
    pub(crate) fn expression(&mut self, cursor: &mut Cursor) -> Result<Value, Fault> {
        self.binary(cursor, Syntax::Att, 0)
    }

    pub(crate) fn constant(&mut self, cursor: &mut Cursor) -> Result<i64, Fault> {
        self.expression(cursor)?.constant()
    }

    /// An expression whose operators all bind more tightly than `floor`.
    pub(crate) fn binary(
        &mut self,
        cursor: &mut Cursor,
        syntax: Syntax,
        floor: u8,
    ) -> Result<Value, Fault> {
        let is_intel = syntax == Syntax::Intel;
        let mut left = self.unary(cursor, syntax)?;
        while !matches!(cursor.peek(), None | Some(b',' | b'(' | b')' | b']')) {
            // `table[rax]` is a sum.
            if is_intel && cursor.peek() == Some(b'[') && floor == 0 {
                left = left.add(self.unary(cursor, syntax)?)?;
                continue;
            }
            let mut after = *cursor;
            let found = OPERATORS.iter().find(|(sign, word, _)| {
                after.rest().starts_with(sign.as_bytes()) && !after.take(sign.len()).is_empty()
                    || is_intel && !word.is_empty() && after.eat_word(word)
            });
            let Some(&(operator, _, levels)) =
                found.filter(|(.., levels)| levels[usize::from(is_intel)] > floor)
            else {
                break;
            };
            *cursor = after;
            let right = self.binary(cursor, syntax, levels[usize::from(is_intel)])?;
            left = apply(operator, left, right)?;
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor, syntax: Syntax) -> Result<Value, Fault> {
        self.nested(Fault::from, |parser| {
            let is_intel = syntax == Syntax::Intel;
            if cursor.eat(b'-') {
                parser.unary(cursor, syntax)?.negated()
            } else if cursor.eat(b'+') {
                parser.unary(cursor, syntax)
            } else if cursor.eat(b'~') || is_intel && cursor.eat_word("not") {
                Ok((!parser.unary(cursor, syntax)?.constant()?).into())
            } else if cursor.eat(b'!') {
                Ok(i64::from(parser.unary(cursor, syntax)?.constant()? == 0).into())
            } else if cursor.eat(b'(') {
                let value = parser.binary(cursor, syntax, 0)?;
                cursor.expect(b')').map(|()| value)
            } else if is_intel && cursor.eat(b'[') {
                let value = parser.binary(cursor, syntax, 0)?;
                cursor.expect(b']').map(|()| Value { is_bracketed: true, ..value })
            } else if is_intel && let Some(reg) = crate::operand::register(cursor, syntax)? {
                Ok(Value { registers: smallvec::smallvec![(reg, None)], ..Value::default() })
            } else {
                parser.primary(cursor)
            }
        })
    }

    fn primary(&mut self, cursor: &mut Cursor) -> Result<Value, Fault> {
        let symbol = match cursor.peek() {
            Some(b'\'') => return Ok(i64::from(cursor.character()?).into()),
            Some(b'0'..=b'9') => {
                let word = lowercase(cursor.word());
                match word.strip_suffix(['b', 'f']).and_then(|digits| digits.parse().ok()) {
                    Some(number) => self.numeric_label(number, word.ends_with('f'))?,
                    None => {
                        let number = u64::try_from(integer(&word)?)
                            .map_err(|_| format!("`{word}` has more than 64 bits"))?;
                        return Ok((number as i64).into());
                    }
                }
            }
            _ if cursor.eat_word(".") => {
                let here = self.out.anonymous();
                self.out.define(here);
                here
            }
            _ => {
                let name = cursor.name().map_err(|_| cursor.expected("an expression"))?;
                let definition = self.state.find(|all| &all.symbols, &name);
                if let Some(Some(number)) = definition
                    && cursor.peek() != Some(b'@')
                {
                    return Ok(number.into());
                }
                let symbol = self.symbol(&name);
                self.state.used_early.extend(definition.is_none().then_some(symbol));
                symbol
            }
        };
        let mut value = Value::from(symbol);
        if cursor.eat(b'@') {
            let word = cursor.word();
            let reloc = Reloc::MODIFIERS
                .into_iter()
                .find(|reloc| reloc.suffix().as_bytes()[1..].eq_ignore_ascii_case(word));
            value.reloc = reloc.ok_or_else(|| {
                format!("the modifier `@{}` is not supported", word.escape_ascii())
            })?;
        }
        Ok(value)
    }

    /// The symbolic part of `value` as one reference, for an instruction's field. A difference gets a name.
    pub(crate) fn single_reference(&mut self, value: &Value) -> Result<Option<Reference>, Fault> {
        let Some(plus) = value.reference()? else { return Ok(None) };
        if value.minus.is_none() {
            return Ok(Some(plus));
        }
        let symbol = self.out.anonymous();
        self.out.emit(Item::Alias { symbol, plus, minus: value.minus });
        Ok(Some(symbol.into()))
    }
}
