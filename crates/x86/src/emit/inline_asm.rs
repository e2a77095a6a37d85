//! Assembles a statement of inline assembly, now that its operands have their registers.

use super::*;
use crate::mir::{Shown, members};
use faro_dag::{AsmId, AsmOperand, Refusal};
use faro_mc::Syntax;
use smallvec::SmallVec;

impl Emitter<'_, '_> {
    /// `edges` are those of an `asm goto`.
    pub(super) fn inline_asm(&mut self, inst: &Inst, id: AsmId, edges: &[mir::Edge]) {
        let (asm, hidden) = (&self.dag.tables.asms[id.index()], self.function.implicit(inst));
        let reserved = if self.options.is_naked { 0 } else { self.frame.needs.reserved() };
        let in_use = hidden.iter().fold(if edges.is_empty() { 0 } else { inst.clobbers }, |set, operand| set | operand.reg.bit());
        if let Some(reg) = members(in_use & reserved).next() {
            let name = reg.at(Width::B64).name();
            return self.refuse(inst.location, format!("inline assembly needs {name}, which this function's frame uses"));
        }
        // The frame's own registers are pushed around a statement that clobbers them. Two keep the stack aligned.
        let saved: &[Reg] = if inst.clobbers & reserved != 0 { &[Reg::RBP, Reg::RBX] } else { &[] };
        let shown = &self.function.shown[inst.immediate as usize..][..asm.shown.len()];
        let mut operands: SmallVec<[mc::Operand; 8]> = shown.iter().map(|shown| self.shown(shown, hidden, edges)).collect();
        for operand in &mut operands {
            if let mc::Operand::Mem(mem @ Mem { base: Some(mc::Reg::RSP), .. }) = operand {
                mem.displacement += 8 * saved.len() as i32;
            }
        }

        if asm.uses_stack {
            self.out.call_site(None);
        }
        saved.iter().for_each(|reg| self.out.op(isa::PUSH, &[reg.at(Width::B64).into()]));
        let syntax = if asm.is_intel { Syntax::Intel } else { Syntax::Att };
        if let Err(error) = self.assembler.statement(self.out, &asm.template, syntax, &operands) {
            self.refuse(inst.location, error.to_string());
        }
        for reg in saved.iter().rev() {
            // One that the frame does not use may hold an output.
            match reg.bit() & reserved {
                0 => self.out.op(isa::LEA, &[mc::Reg::RSP.into(), Mem::at(mc::Reg::RSP, 8).into()]),
                _ => self.out.op(isa::POP, &[reg.at(Width::B64).into()]),
            }
        }
    }

    fn shown(&mut self, shown: &Shown, hidden: &[mir::Implicit], edges: &[mir::Edge]) -> mc::Operand {
        match *shown {
            Shown::Register(position, width) => hidden[position as usize].reg.at(width).into(),
            Shown::Memory(address, positions) => {
                let [base, index] = positions.map(|position| position.map_or(Reg::NONE, |position| hidden[position as usize].reg));
                self.memory(&Address { base, index, ..address }, 0).into()
            }
            Shown::Other(AsmOperand::Number(number)) => number.into(),
            Shown::Other(AsmOperand::Symbol(id, offset)) => mc::Operand::Symbol(Reference::new(self.symbol(id), Reloc::None, offset)),
            Shown::Other(AsmOperand::Edge(edge)) => mc::Operand::target(Label::block(edges[edge].target)),
            Shown::Other(AsmOperand::StackPointer) => mc::Reg::RSP.into(),
            Shown::Other(AsmOperand::FloatStack(position)) => mc::Reg::st(position).into(),
            Shown::Other(other) => unreachable!("selection has placed {other:?}"),
        }
    }

    pub(super) fn end_inline_asm(&mut self) {
        if let Err(error) = self.assembler.finish() {
            self.refuse(Location::NONE, error.to_string());
        }
    }

    fn refuse(&mut self, location: Location, message: String) {
        self.refusal.get_or_insert(Refusal { location, message });
    }
}
