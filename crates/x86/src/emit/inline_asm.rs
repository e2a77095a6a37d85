//! Assembles a statement of inline assembly, now that its operands have their registers.

use super::*;
use crate::mir::Shown;
use faro_dag::{AsmId, AsmOperand, Refusal};
use faro_mc::Syntax;
use smallvec::SmallVec;

impl Emitter<'_, '_> {
    /// `edges` are those of an `asm goto`.
    pub(super) fn inline_asm(&mut self, inst: &Inst, id: AsmId, edges: &[mir::Edge]) {
        let (asm, hidden) = (&self.dag.tables.asms[id.index()], self.function.implicit(inst));
        let saves_frame_pointer =
            inst.clobbers & self.frame.needs.reserved() != 0 && !self.options.is_naked;
        // Twice, to keep the stack aligned.
        let pushes = if saves_frame_pointer { 2 } else { 0 };
        let shown = &self.function.shown[inst.immediate as usize..][..asm.shown.len()];
        let mut operands: SmallVec<[mc::Operand; 8]> =
            shown.iter().map(|shown| self.shown(shown, hidden, edges)).collect();
        for operand in &mut operands {
            if let mc::Operand::Mem(mem @ Mem { base: Some(mc::Reg::RSP), .. }) = operand {
                mem.displacement += 8 * pushes;
            }
        }

        if asm.uses_stack {
            self.out.call_site(None);
        }
        (0..pushes).for_each(|_| self.out.op(isa::PUSH, &[mc::Reg::RBP.into()]));
        let syntax = if asm.is_intel { Syntax::Intel } else { Syntax::Att };
        if let Err(error) = self.assembler.statement(self.out, &asm.template, syntax, &operands) {
            self.refuse(inst.location, error.to_string());
        }
        (0..pushes).for_each(|_| self.out.op(isa::POP, &[mc::Reg::RBP.into()]));
    }

    fn shown(
        &mut self,
        shown: &Shown,
        hidden: &[mir::Implicit],
        edges: &[mir::Edge],
    ) -> mc::Operand {
        match *shown {
            Shown::Register(position, width) => hidden[position as usize].reg.at(width).into(),
            Shown::Memory(address, positions) => {
                let [base, index] = positions.map(|position| {
                    position.map_or(Reg::NONE, |position| hidden[position as usize].reg)
                });
                self.memory(&Address { base, index, ..address }, 0).into()
            }
            Shown::Other(AsmOperand::Number(number)) => number.into(),
            Shown::Other(AsmOperand::Symbol(id, offset)) => {
                mc::Operand::Symbol(Reference::new(self.symbol(id), Reloc::None, offset))
            }
            Shown::Other(AsmOperand::Edge(edge)) => {
                mc::Operand::target(Label::block(edges[edge].target))
            }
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
