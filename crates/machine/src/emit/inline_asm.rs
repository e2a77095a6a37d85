//! Assembles a statement of inline assembly, now that its operands have their registers.

use faro_dag::{AsmId, AsmOperand, Location, Refusal};
use faro_isa::{self as isa, Reg};
use faro_mc::{self as mc, Reference, Reloc, Syntax};
use smallvec::SmallVec;

use super::Emitter;
use super::control::label;
use crate::ir::allocated::Inst;
use crate::ir::cfg::Edge;
use crate::ir::info::AsmArgument;

impl Emitter<'_, '_> {
    /// `edges` are those of an `asm goto`.
    pub(super) fn inline_asm(
        &mut self,
        inst: &Inst,
        id: AsmId,
        edges: &[Edge],
    ) -> Result<(), Refusal> {
        let asm = &self.info.asms[id.index()];
        let saves_frame_pointer =
            inst.extra.writes.intersects(self.frame.kind.reserved()) && !self.info.options.is_naked;
        // Twice, to keep the stack aligned.
        let pushes = if saves_frame_pointer { 2 } else { 0 };
        let arguments =
            &self.function.asm_arguments[inst.immediate as usize..][..asm.arguments.len()];
        let mut operands: SmallVec<[mc::Operand; 8]> =
            arguments.iter().map(|argument| self.asm_argument(argument, edges)).collect();
        for operand in &mut operands {
            let mc::Operand::Mem(mem) = operand else { continue };
            if saves_frame_pointer && mem.base == Some(mc::RegName::RBP) {
                let Some(distance) = self.frame.frame_pointer_offset() else {
                    let message =
                        "inline assembly clobbers rbp, which a memory operand needs".into();
                    return Err(Refusal { location: inst.location, message });
                };
                mem.base = Some(mc::RegName::RSP);
                mem.displacement += distance as i32;
            }
            if mem.base == Some(mc::RegName::RSP) {
                mem.displacement += 8 * pushes;
            }
        }

        if asm.uses_stack {
            self.out.call_site(None);
        }
        (0..pushes).for_each(|_| self.out.op(isa::PUSH, &[mc::RegName::RBP.into()]));
        let syntax = if asm.is_intel { Syntax::Intel } else { Syntax::Att };
        (self.assembler.statement(self.out, &asm.template, syntax, &operands))
            .map_err(|error| Refusal { location: inst.location, message: error.to_string() })?;
        (0..pushes).for_each(|_| self.out.op(isa::POP, &[mc::RegName::RBP.into()]));
        Ok(())
    }

    fn asm_argument(&mut self, argument: &AsmArgument<Reg>, edges: &[Edge]) -> mc::Operand {
        match *argument {
            AsmArgument::Register(reg, width) => mc::RegName::of(reg, width).into(),
            AsmArgument::Memory(ref address) => self.memory(address, 0).into(),
            AsmArgument::Other(AsmOperand::Number(number)) => number.into(),
            AsmArgument::Other(AsmOperand::Symbol(id, offset)) => {
                mc::Operand::Symbol(Reference::new(self.symbol(id), Reloc::None, offset))
            }
            AsmArgument::Other(AsmOperand::Edge(edge)) => {
                mc::Operand::target(label(edges[edge].target))
            }
            AsmArgument::Other(AsmOperand::StackPointer) => mc::RegName::RSP.into(),
            AsmArgument::Other(AsmOperand::FloatStack(position)) => {
                mc::RegName::st(position).into()
            }
            AsmArgument::Other(AsmOperand::Mmx(number)) => {
                mc::RegName { kind: mc::RegKind::Mm, number }.into()
            }
            AsmArgument::Other(other) => unreachable!("selection has placed {other:?}"),
        }
    }

    pub(super) fn end_inline_asm(&mut self) -> Result<(), Refusal> {
        let finished = self.assembler.finish();
        finished.map_err(|error| Refusal { location: Location::NONE, message: error.to_string() })
    }
}
