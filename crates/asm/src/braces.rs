//! What AVX-512 writes in braces: masks, zeroing, broadcasts and rounding modes.

use faro_isa::{Decorations, StaticRounding};
use faro_mc::{Inst, Operand, RegKind, RegName, Syntax};

use crate::Fault;
use crate::cursor::{Cursor, lowercase};

/// All those of one instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Braces {
    pub decorations: Decorations,
    mask: u8,
    /// The N of `{1toN}`.
    copies: Option<u8>,
    /// `{vex}`
    pub wants_vex: bool,
}

impl Braces {
    /// Takes any that come next. `operand` is the one that they follow.
    pub fn read(&mut self, cursor: &mut Cursor, operand: Option<&Operand>) -> Result<(), Fault> {
        while cursor.eat(b'{') {
            cursor.eat(b'%');
            let mut word = lowercase(cursor.word()).to_string();
            if cursor.eat(b'-') {
                word = format!("{word}-{}", lowercase(cursor.word()));
            }
            cursor.expect(b'}')?;
            let added = self
                .meaning(&word, operand)
                .ok_or_else(|| format!("`{{{word}}}` cannot stand here"))?;
            self.decorations = self.decorations | added;
        }
        Ok(())
    }

    fn meaning(&mut self, word: &str, operand: Option<&Operand>) -> Option<Decorations> {
        if let Some(rounding) = StaticRounding::ALL.into_iter().find(|each| each.name() == word) {
            return self.decorations.rounding().is_none().then(|| rounding.into());
        }
        match (word, operand, RegName::from_name(word.as_bytes())) {
            ("vex", None, _) => {
                self.wants_vex = true;
                Some(Decorations::NONE)
            }
            ("evex", None, _) => Some(Decorations::EVEX),
            ("z", Some(_), _) => Some(Decorations::ZEROING),
            (_, Some(_), Some(RegName { kind: RegKind::Mask, number: number @ 1.. }))
                if self.mask == 0 =>
            {
                self.mask = number;
                Some(Decorations::MASKED)
            }
            (_, Some(Operand::Mem(_)), _) => {
                self.copies = Some(word.strip_prefix("1to")?.parse().ok()?);
                Some(Decorations::BROADCAST)
            }
            _ => None,
        }
    }

    /// `masked` is the position in the text of the operand that had the mask, among `count`.
    pub fn check_mask(
        &self,
        masked: Option<usize>,
        count: usize,
        syntax: Syntax,
    ) -> Result<(), Fault> {
        let destination = if syntax == Syntax::Att { count.saturating_sub(1) } else { 0 };
        match masked {
            Some(_) if self.mask == 0 => Err("`{z}` needs a mask".into()),
            Some(position) if position != destination => {
                Err("only the destination takes a mask".into())
            }
            _ => Ok(()),
        }
    }

    pub fn apply(&self, mut inst: Inst) -> Result<Inst, Fault> {
        (inst.decorations, inst.mask) = (self.decorations, self.mask);
        if inst.op.forms()[0].marks_vex && !self.wants_vex {
            inst.decorations = inst.decorations | Decorations::EVEX;
        }
        if let Some(copies) = self.copies {
            set_memory_size(&mut inst, 0);
            let fits = |form: &&faro_isa::form::Form| {
                form.evex.is_some_and(|evex| form.memory_bytes / evex.broadcast_bytes == copies)
            };
            let form = inst.forms().find(fits);
            let form = form
                .ok_or_else(|| format!("`{}` cannot broadcast to {copies} lanes here", inst.op))?;
            set_memory_size(&mut inst, form.memory_bytes);
        }
        if self.wants_vex && inst.form().is_ok_and(|form| form.evex.is_some()) {
            return Err(format!("`{}` has no VEX form with these operands", inst.op));
        }
        Ok(inst)
    }
}

fn set_memory_size(inst: &mut Inst, bytes: u8) {
    for operand in inst.operands_mut() {
        if let Operand::Mem(mem) = operand {
            mem.bytes = bytes;
        }
    }
}
