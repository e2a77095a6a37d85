//! An instruction statement: its prefixes, and which mnemonic and memory size it means.

use faro_isa::form::class;
use faro_isa::{self as isa, Op};
use faro_mc::{Inst, Operand, Prefixes, Syntax};

use crate::braces::Braces;
use crate::cursor::{Cursor, lowercase};
use crate::mnemonic::{self, size, suffix_size};
use crate::{Fault, Parser};

/// In Intel order.
pub(crate) type Operands = smallvec::SmallVec<[Operand; 4]>;

const REX_W: u8 = 0x48;

/// A prefix's byte, and its flag if instructions have one.
fn prefix(word: &str) -> Option<(u8, Option<Prefixes>)> {
    Some(match word {
        "lock" => (0xf0, Some(Prefixes::LOCK)),
        "rep" | "repe" | "repz" => (0xf3, Some(Prefixes::REP)),
        "repne" | "repnz" => (0xf2, Some(Prefixes::REPNE)),
        "notrack" => (0x3e, Some(Prefixes::NOTRACK)),
        "xacquire" | "bnd" => (0xf2, None),
        "xrelease" => (0xf3, None),
        "data16" => (0x66, None),
        "addr32" => (0x67, None),
        "rex64" => (REX_W, None),
        "cs" => (0x2e, None),
        "ds" => (0x3e, None),
        "es" => (0x26, None),
        "fs" => (0x64, None),
        "gs" => (0x65, None),
        "ss" => (0x36, None),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(crate) fn instruction(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let (mut prefixes, mut held) = (Prefixes::NONE, smallvec::SmallVec::<[u8; 4]>::new());
        let (text, mut braces) = (cursor.rest(), Braces::default());
        let written = loop {
            braces.read(cursor, None)?;
            let word = lowercase(cursor.word());
            match (prefix(&word), cursor.peek()) {
                (None, _) => break word,
                (Some((byte, Some(flag))), Some(_)) => {
                    prefixes = prefixes | flag;
                    held.push(byte);
                }
                // It counts only if it is the last.
                (Some((REX_W, _)), Some(_)) => {
                    held.drain(..).chain([REX_W]).for_each(|byte| self.out.bytes(&[byte]));
                    prefixes = Prefixes::NONE;
                }
                (Some((byte, _)), Some(_)) => self.out.bytes(&[byte]),
                (Some((_, _)), None) if prefixes != Prefixes::NONE => {
                    return Err(cursor.expected("an instruction"));
                }
                (Some((byte, _)), None) => {
                    self.out.bytes(&[byte]);
                    return Ok(());
                }
            }
        };
        let (name, implied) = mnemonic::canonical(&written);
        let unsuffixed = name
            .split_at_checked(name.len().saturating_sub(1))
            .and_then(|(stem, suffix)| Some((Op::from_name(stem)?, suffix_size(suffix)?)));
        let plain = Op::from_name(&name);
        let is_branch = plain
            .or(unsuffixed.map(|(op, _)| op))
            .is_some_and(|op| op.forms().iter().any(|form| form.accepts[0] == class::TARGET));

        self.truncates_address = name == "leal";
        let mut operands = Operands::new();
        let (mut is_first, mut masked) = (true, None);
        while cursor.peek().is_some() && (std::mem::take(&mut is_first) || cursor.eat(b',')) {
            // A rounding mode stands in the list as if it were an operand.
            if cursor.peek() == Some(b'{') {
                braces.read(cursor, None)?;
                continue;
            }
            let operand = self.operand(cursor, is_branch)?;
            braces.read(cursor, Some(&operand))?;
            if braces.decorations.is_masked() {
                masked.get_or_insert(operands.len());
            }
            operands.push(operand);
            self.truncates_address |= name == "lea" && size(&operands[0]) == 4;
        }
        cursor.end()?;
        // As an immediate, other assemblers take it to mean the table's distance from here.
        if operands.iter().any(|operand| matches!(operand, Operand::Symbol(_)))
            && String::from_utf8_lossy(text).contains("_GLOBAL_OFFSET_TABLE_")
        {
            return Err("`_GLOBAL_OFFSET_TABLE_` can be used only relative to `%rip`".into());
        }
        braces.check_mask(masked, operands.len(), self.syntax)?;
        if self.syntax == Syntax::Att && !name.starts_with("enter") {
            operands.reverse();
        }
        operands.extend(implied.map(Operand::Imm));
        let meanings = Meanings { name: &name, plain, unsuffixed, braces };
        if let (Some(bytes), [_, Operand::Mem(source)]) =
            (written.strip_prefix("movz").and_then(suffix_size), &mut *operands)
        {
            source.bytes = bytes;
        }
        let inst = meanings.choose(&operands, self.syntax).or_else(|fault| {
            let wrapped = meanings.with_wrapped_immediate(&operands);
            wrapped.and_then(|operands| meanings.choose(&operands, self.syntax).ok()).ok_or(fault)
        })?;
        self.out.inst(&inst.prefixed(prefixes));
        Ok(())
    }
}

/// What a name could be.
struct Meanings<'a> {
    name: &'a str,
    /// The mnemonic with this Intel name.
    plain: Option<Op>,
    /// The mnemonic that is left without a size suffix, and that size.
    unsuffixed: Option<(Op, u8)>,
    braces: Braces,
}

impl Meanings<'_> {
    fn choose(&self, operands: &Operands, syntax: Syntax) -> Result<Inst, Fault> {
        if let Some(op) = mnemonic::string_instruction(self.name, operands) {
            return Ok(Inst::new(op, &[]));
        }
        let build = |op, operands| self.braces.apply(build(op, operands)?);
        let by_att_name =
            || Op::from_att_name(self.name).find_map(|op| self.spelt_as(build(op, operands).ok()?));
        if syntax == Syntax::Att
            && let Some(inst) = by_att_name()
        {
            return Ok(inst);
        }
        let plain =
            self.plain.map(|op| build(op, operands).map(with_default_size).and_then(checked));
        if let Some(Ok(inst)) = plain {
            return Ok(inst);
        }
        let unsuffixed = self.unsuffixed.map(|(op, bytes)| {
            let inst = build(op, operands)?;
            let inst = checked(inst).or_else(|_| checked(with_memory_size(inst, bytes)))?;
            let mut sizes = inst.operands().iter().map(size).filter(|&size| size != 0).peekable();
            let agrees = match sizes.peek() {
                // Their suffix would widen the implied lengths.
                None if op.name().contains("pcmpestr") => false,
                None => bytes == 8 || inst.memory().is_some(),
                Some(_) => sizes.chain(operands.iter().map(size)).any(|size| size == bytes),
            };
            if agrees { Ok(inst) } else { Err("the suffix does not fit the operands".into()) }
        });
        match (unsuffixed, plain) {
            (Some(result), _) | (None, Some(result)) => result,
            (None, None) if Op::from_att_name(self.name).next().is_none() => {
                Err(format!("faro does not know the instruction `{}`", self.name))
            }
            (None, None) => by_att_name()
                .ok_or_else(|| format!("`{}` has no form with these operands", self.name)),
        }
    }

    /// Drops the ones above the operand's width, as those of `~0x80` for a byte.
    fn with_wrapped_immediate(&self, operands: &Operands) -> Option<Operands> {
        let suffix = self.unsuffixed.map_or(0, |(_, bytes)| bytes);
        let bits @ 8..=32 = 8 * u32::from(size(operands.first()?).max(suffix)) else { return None };
        let mut operands = operands.clone();
        let Operand::Imm(number) = operands.last_mut()? else { return None };
        (*number >> bits == -1).then(|| *number += 1 << bits)?;
        Some(operands)
    }

    /// `inst`, with its memory sized so that AT&T syntax spells it with this name.
    fn spelt_as(&self, inst: Inst) -> Option<Inst> {
        let is_named =
            |form: &isa::form::Form| form.att_name(inst.shows_memory_size()) == self.name;
        let inst = with_memory_size(inst, inst.forms().find(|form| is_named(form))?.memory_bytes);
        inst.form().is_ok_and(is_named).then_some(inst)
    }
}

fn build(op: Op, operands: &Operands) -> Result<Inst, Fault> {
    let mut operands = operands.clone();
    let op = mnemonic::complete(op, &mut operands);
    if operands.len() > Inst::MAX_OPERANDS {
        return Err("too many operands".into());
    }
    Ok(Inst::new(op, &operands))
}

fn checked(inst: Inst) -> Result<Inst, Fault> {
    inst.form().map(|_| inst).map_err(|error| error.to_string())
}

/// Gives a size to memory that has none.
fn with_memory_size(mut inst: Inst, bytes: u8) -> Inst {
    for operand in inst.operands_mut() {
        if let Operand::Mem(mem @ faro_mc::Mem { bytes: 0, .. }) = operand {
            mem.bytes = bytes;
        }
    }
    inst
}

/// Sizes the memory of the few instructions for which assemblers do not insist on it.
fn with_default_size(inst: Inst) -> Inst {
    match inst.op {
        isa::PUSH | isa::POP => with_memory_size(inst, 8),
        isa::BT | isa::BTC | isa::BTR | isa::BTS
            if matches!(inst.operands(), [_, Operand::Imm(_)]) =>
        {
            with_memory_size(inst, 4)
        }
        isa::NOP | isa::CVTSI2SS | isa::CVTSI2SD | isa::VCVTSI2SS | isa::VCVTSI2SD => {
            with_memory_size(inst, 4)
        }
        _ => inst,
    }
}
