//! An instruction's operands, in either syntax.

use faro_mc::{Mem, Operand, RegKind, RegName, Syntax};

use crate::cursor::{Cursor, lowercase};
use crate::expr::Value;
use crate::{Fault, Parser};

const SIZES: [(&str, u8); 10] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("mmword", 8),
    ("tbyte", 10),
    ("oword", 16),
    ("xmmword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
];

/// Takes a register if one comes next. Only Intel syntax may leave out the `%`.
pub(crate) fn register(cursor: &mut Cursor, syntax: Syntax) -> Result<Option<RegName>, Fault> {
    let mut after = *cursor;
    let has_sigil = after.eat(b'%');
    if !has_sigil && syntax == Syntax::Att {
        return Ok(None);
    }
    let word = after.word();
    let reg = if word.eq_ignore_ascii_case(b"st") {
        let mut number = 0;
        if after.eat(b'(') {
            let [digit @ b'0'..=b'7'] = after.word() else {
                return Err("`st` takes a number from 0 to 7".into());
            };
            after.expect(b')')?;
            number = digit - b'0';
        }
        RegName::st(number)
    } else if let Some(reg) = RegName::from_name(word) {
        reg
    } else if has_sigil {
        return Err(format!("`%{}` is not a register", lowercase(word)));
    } else {
        return Ok(None);
    };
    *cursor = after;
    Ok(Some(reg))
}

/// Takes a segment override, such as `%fs:`, if one comes next.
fn segment(cursor: &mut Cursor, syntax: Syntax) -> Result<Option<RegName>, Fault> {
    let mut after = *cursor;
    let has_colon = cursor.rest().iter().take(8).any(|&byte| byte == b':');
    let reg = if has_colon { register(&mut after, syntax)? } else { None };
    let reg = reg.filter(|reg| reg.kind == RegKind::Segment && after.eat(b':'));
    if reg.is_some() {
        *cursor = after;
    }
    Ok(reg)
}

impl Parser<'_, '_> {
    /// `is_branch` says that a bare symbol is a place to go, and not memory.
    pub(crate) fn operand(
        &mut self,
        cursor: &mut Cursor,
        is_branch: bool,
    ) -> Result<Operand, Fault> {
        // A jump to a name for a number needs the name, for its relocation.
        let mut after = *cursor;
        if is_branch
            && let (Ok(name), None) = (after.name(), after.peek())
            && let Some(Some(_)) = self.state.find(|all| &all.symbols, &name)
        {
            *cursor = after;
            return Ok(Operand::target(self.symbol(&name)));
        }
        match self.syntax {
            Syntax::Att => self.att_operand(cursor, is_branch),
            Syntax::Intel => self.intel_operand(cursor, is_branch),
        }
    }

    fn att_operand(&mut self, cursor: &mut Cursor, is_branch: bool) -> Result<Operand, Fault> {
        if cursor.eat(b'$') {
            let value = self.expression(cursor)?;
            return self.immediate(&value);
        }
        let is_direct = !cursor.eat(b'*') && is_branch;
        let mut mem = Mem { segment: segment(cursor, Syntax::Att)?, ..Mem::ZERO };
        if mem.segment.is_none()
            && let Some(reg) = register(cursor, Syntax::Att)?
        {
            return Ok(reg.into());
        }
        let mut inside = *cursor;
        let has_only_registers = inside.eat(b'(') && matches!(inside.peek(), Some(b'%' | b','));
        let value = if has_only_registers { Value::default() } else { self.expression(cursor)? };
        let mut scale = 1;
        if cursor.eat(b'(') {
            mem.base = register(cursor, Syntax::Att)?;
            if cursor.eat(b',') {
                mem.index = register(cursor, Syntax::Att)?;
                if (cursor.eat(b',') || mem.index.is_none()) && cursor.peek() != Some(b')') {
                    scale = self.constant(cursor)?;
                }
            }
            cursor.expect(b')')?;
        } else if is_direct {
            return self.target(&value);
        }
        // The port of `in` and `out`.
        if mem == Mem::at(RegName::DX, 0) {
            return Ok(RegName::DX.into());
        }
        self.memory(mem, scale, &value)
    }

    fn intel_operand(&mut self, cursor: &mut Cursor, is_branch: bool) -> Result<Operand, Fault> {
        if cursor.eat_word("offset") {
            let _ = cursor.eat_word("flat") && cursor.eat(b':');
            let value = self.binary(cursor, Syntax::Intel, 0)?;
            return self.immediate(&value);
        }
        let mut mem = Mem { segment: segment(cursor, Syntax::Intel)?, ..Mem::ZERO };
        if let Some(&(_, bytes)) = SIZES.iter().find(|(name, _)| cursor.eat_word(name)) {
            cursor.eat_word("ptr");
            mem.bytes = bytes;
            mem.segment = mem.segment.or(segment(cursor, Syntax::Intel)?);
        } else if is_branch {
            cursor.eat_word("short");
        }
        let mut inside = *cursor;
        let value = if inside.eat(b'[')
            && let Some(segment) = segment(&mut inside, Syntax::Intel)?
        {
            mem.segment = Some(segment);
            let value = self.binary(&mut inside, Syntax::Intel, 0)?;
            *cursor = inside;
            cursor.expect(b']').map(|()| value)?
        } else {
            self.binary(cursor, Syntax::Intel, 0)?
        };

        if !value.is_bracketed && mem == Mem::ZERO {
            match (&*value.registers, value.plus, value.minus) {
                (&[(reg, None)], None, None) if value.number == 0 => return Ok(reg.into()),
                ([], ..) if is_branch => return self.target(&value),
                ([], Some(_), None) => {}
                ([], ..) => return self.immediate(&value),
                _ => return Err("an address needs brackets".into()),
            }
        }
        // Without brackets or a segment, a size makes no address of a number.
        if !value.is_bracketed && mem.segment.is_none() && value.constant().is_ok() {
            return self.immediate(&value);
        }
        let is_index = |&(reg, scale): &(RegName, Option<i64>)| scale.is_some() || reg.is_vector();
        let (base, index) = match *value.registers {
            [] => (None, None),
            [only] if is_index(&only) => (None, Some(only)),
            [only] => (Some(only), None),
            [first, second]
                if is_index(&first)
                    || !is_index(&second) && second.0.number == RegName::RSP.number =>
            {
                (Some(second), Some(first))
            }
            [first, second] => (Some(first), Some(second)),
            _ => return Err("an address has at most two registers".into()),
        };
        if base.is_some_and(|(_, scale)| scale.unwrap_or(1) != 1) {
            return Err("only one register of an address can be scaled".into());
        }
        (mem.base, mem.index) = (base.map(|(reg, _)| reg), index.map(|(reg, _)| reg));
        self.memory(mem, index.and_then(|(_, scale)| scale).unwrap_or(1), &value)
    }

    fn immediate(&mut self, value: &Value) -> Result<Operand, Fault> {
        match self.single_reference(value)? {
            Some(reference) if value.registers.is_empty() => Ok(Operand::Symbol(reference)),
            _ => value.constant().map(Operand::Imm),
        }
    }

    fn target(&mut self, value: &Value) -> Result<Operand, Fault> {
        let reference = value.reference()?.filter(|_| value.minus.is_none());
        reference.map(Operand::Target).ok_or_else(|| "a direct jump or call needs a symbol".into())
    }

    /// Completes `mem`, which has its registers.
    fn memory(&mut self, mut mem: Mem, scale: i64, value: &Value) -> Result<Operand, Fault> {
        use RegKind::{Gpr32, Gpr64, Rip, Xmm, Ymm, Zmm};
        let is_valid =
            match (mem.base.map(|reg| reg.kind), mem.index.map(|reg| (reg.kind, reg.number))) {
                (_, Some((Gpr32 | Gpr64, number))) if number == RegName::RSP.number => false,
                (None | Some(Gpr32 | Gpr64 | Rip), None) => true,
                (None | Some(Gpr32 | Gpr64), Some((Xmm | Ymm | Zmm, _))) => true,
                (base, Some((index @ (Gpr32 | Gpr64), _))) => base.is_none_or(|base| base == index),
                _ => false,
            };
        if !is_valid {
            return Err("these registers cannot form an address".into());
        }
        let (1 | 2 | 4 | 8) = scale else { return Err("the scale must be 1, 2, 4 or 8".into()) };
        let reference = self.single_reference(value)?;
        let number = reference.map_or(value.number, |reference| reference.addend);
        let wraps =
            mem.base.or(mem.index).is_some_and(|reg| reg.kind == Gpr32) || self.truncates_address;
        if i32::try_from(number).is_err() && !(wraps && u32::try_from(number).is_ok()) {
            return Err(format!("the displacement {number} does not fit in 32 bits"));
        }
        (mem.scale, mem.displacement) = (scale as u8, number as i32);
        (mem.symbol, mem.reloc) = (reference.map(|reference| reference.symbol), value.reloc);
        Ok(mem.into())
    }
}
