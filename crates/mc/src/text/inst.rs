//! Prints an instruction in AT&T or Intel syntax.

use faro_isa::form::{Field, Form};
use faro_isa::{self as isa, Decorations, FLOAT_PREDICATES};

use super::Line;
use crate::{Inst, Mem, Operand, Prefixes, RegKind, RegName, Syntax};

const PREFIXES: [(Prefixes, &str); 4] = [
    (Prefixes::LOCK, "lock\t\t"),
    (Prefixes::REP, "rep;"),
    (Prefixes::REPNE, "repne;"),
    (Prefixes::NOTRACK, "notrack\t\t"),
];

impl Line<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) {
        let form = match inst.form() {
            Ok(form) => form,
            Err(error) => return self.error = Some(error),
        };
        self.put("\t");
        for (prefix, text) in PREFIXES {
            if inst.prefixes.contains(prefix) {
                self.put(text);
            }
        }
        if form.marks_vex {
            self.put("{vex}\t");
        } else if inst.decorations.contains(Decorations::EVEX) && !inst.op.forms()[0].marks_vex {
            self.put("{evex}\t");
        }
        let operands = self.mnemonic(inst, form);
        for position in 0..operands.len() {
            // AT&T reverses the operands of everything but `enter`.
            let is_reversed = self.syntax == Syntax::Att && inst.op != isa::ENTER;
            let index = if is_reversed { operands.len() - 1 - position } else { position };
            self.put(if position == 0 { "\t" } else { ", " });
            if self.syntax == Syntax::Att
                && matches!(inst.op, isa::CALL | isa::JMP)
                && !matches!(operands[0], Operand::Target(_))
            {
                self.put("*");
            }
            if inst.decorations.is_empty() {
                self.operand(&operands[index], form, index, form.memory_bytes);
            } else {
                self.decorated_operand(inst, form, index);
            }
        }
        self.end();
    }

    fn decorated_operand(&mut self, inst: &Inst, form: &Form, index: usize) {
        let (operands, decorations) = (inst.operands(), inst.decorations);
        // In Intel order, a rounding mode follows the last vector register.
        let is_vector = |operand: &Operand| matches!(operand, Operand::Reg(reg) if reg.is_vector());
        let is_last_vector = operands.iter().rposition(is_vector) == Some(index);
        let rounding = if is_last_vector { decorations.rounding() } else { None };
        if let (Some(rounding), Syntax::Att) = (rounding, self.syntax) {
            self.put("{").put(rounding.name()).put("}, ");
        }
        match (&operands[index], form.evex) {
            (memory @ Operand::Mem(_), Some(evex))
                if decorations.contains(Decorations::BROADCAST) =>
            {
                self.operand(memory, form, index, evex.broadcast_bytes);
                self.put("{1to").number(form.memory_bytes / evex.broadcast_bytes).put("}");
            }
            (operand, _) => self.operand(operand, form, index, form.memory_bytes),
        }
        if index == 0 && decorations.is_masked() {
            self.put(" {").reg(RegName { kind: RegKind::Mask, number: inst.mask }).put("}");
            if decorations.contains(Decorations::ZEROING) {
                self.put(" {z}");
            }
        }
        if let (Some(rounding), Syntax::Intel) = (rounding, self.syntax) {
            self.put(", {").put(rounding.name()).put("}");
        }
    }

    /// Prints the mnemonic, and returns the operands that it does not already state.
    fn mnemonic<'i>(&mut self, inst: &'i Inst, form: &Form) -> &'i [Operand] {
        let name = match (self.syntax, inst.op) {
            (Syntax::Att, _) => form.att_name(inst.shows_memory_size()),
            (Syntax::Intel, _) if form.evex.is_some() => form.intel_name(),
            (Syntax::Intel, isa::MOVSL) => "movsd",
            (Syntax::Intel, isa::CMPSL) => "cmpsd",
            (Syntax::Intel, isa::MOV) if form.field(1) == Field::Imm64 => "movabs",
            (Syntax::Intel, op) => op.name(),
        };
        let (rest, last) = match inst.operands() {
            [rest @ .., Operand::Imm(last)] => (rest, *last),
            operands => (operands, -1),
        };
        let predicates = match inst.op {
            isa::VCMPPS | isa::VCMPPD | isa::VCMPSS | isa::VCMPSD => 32,
            isa::CMPPS | isa::CMPPD | isa::CMPSS | isa::CMPSD => 8,
            _ => 0,
        };
        if (0..predicates).contains(&last) {
            let (stem, ending) = name.split_at(name.len() - 2);
            self.put(stem).put(FLOAT_PREDICATES[last as usize]).put(ending);
            return rest;
        }
        self.put(name);
        let shifts_by_one = form.accepts[1] == isa::form::class::ONE;
        if shifts_by_one && self.syntax == Syntax::Att { rest } else { inst.operands() }
    }

    fn operand(&mut self, operand: &Operand, form: &Form, index: usize, memory_bytes: u8) {
        let is_att = self.syntax == Syntax::Att;
        match *operand {
            Operand::Reg(RegName::ST0) if form.accepts[index] == isa::form::class::ST0 => {
                self.put(if is_att { "%st" } else { "st" })
            }
            Operand::Reg(reg) => self.reg(reg),
            Operand::Mem(ref mem) if is_att => self.att_memory(mem),
            Operand::Mem(ref mem) => self.intel_memory(mem, memory_bytes),
            Operand::Imm(value) => {
                self.put(if is_att { "$" } else { "" }).number(spelt(value, form, index))
            }
            Operand::Symbol(reference) => {
                self.put(if is_att { "$" } else { "offset " }).reference(reference)
            }
            Operand::Target(reference) => self.reference(reference),
        };
    }

    fn reg(&mut self, reg: RegName) -> &mut Self {
        if self.syntax == Syntax::Att {
            self.text.push(b'%');
        }
        self.put(reg.name())
    }

    pub(super) fn att_memory(&mut self, mem: &Mem) -> &mut Self {
        if let Some(segment) = mem.segment {
            self.reg(segment).put(":");
        }
        let has_registers = mem.base.is_some() || mem.index.is_some();
        if let Some(reference) = mem.reference() {
            self.reference(reference);
        } else if mem.displacement != 0 || !has_registers {
            self.number(mem.displacement);
        }
        if !has_registers {
            return self;
        }
        self.put("(");
        if let Some(base) = mem.base {
            self.reg(base);
        }
        if let Some(index) = mem.index {
            self.put(",").reg(index);
            if mem.scale != 1 {
                self.put(",").number(mem.scale);
            }
        }
        self.put(")")
    }

    pub(super) fn intel_memory(&mut self, mem: &Mem, bytes: u8) -> &mut Self {
        self.put(match bytes {
            1 => "byte ptr ",
            2 => "word ptr ",
            4 => "dword ptr ",
            8 => "qword ptr ",
            10 => "tbyte ptr ",
            16 => "xmmword ptr ",
            32 => "ymmword ptr ",
            64 => "zmmword ptr ",
            _ => "",
        });
        if let Some(segment) = mem.segment {
            self.reg(segment).put(":");
        }
        self.put("[");
        let mut plus = "";
        if let Some(base) = mem.base {
            self.reg(base);
            plus = " + ";
        }
        if let Some(index) = mem.index {
            self.put(plus);
            if mem.scale != 1 || mem.base.is_none() {
                self.number(mem.scale).put("*");
            }
            self.reg(index);
            plus = " + ";
        }
        match (mem.reference(), mem.displacement) {
            (Some(reference), _) => self.put(plus).reference(reference),
            (None, displacement) if plus.is_empty() => self.number(displacement),
            (None, 0) => self,
            (None, displacement @ 1..) => self.put(plus).number(displacement),
            (None, displacement) => self.put(" - ").number(displacement.unsigned_abs()),
        }
        .put("]")
    }
}

/// An immediate as llc writes it: signed if it is arithmetic, unsigned if it is a count or a control byte.
fn spelt(value: i64, form: &Form, index: usize) -> i64 {
    match form.field(index) {
        Field::Imm8 if !form.signed => (value as u8).into(),
        Field::Imm8 | Field::Imm8To16 | Field::Imm8To32 => (value as i8).into(),
        Field::Imm16 if form.signed => (value as i16).into(),
        Field::Imm32 => (value as i32).into(),
        _ => value,
    }
}
