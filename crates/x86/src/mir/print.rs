//! Machine IR as text, for `-print-after`. Operands are in Intel order.

use super::*;
use std::fmt;

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.class() {
            _ if self.is_physical() => f.write_str(self.at(faro_isa::Width::B64).name()),
            Class::Gpr => write!(f, "%r{}", self.index()),
            Class::Vector => write!(f, "%x{}", self.index()),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("[")?;
        if let Some(segment) = self.segment {
            write!(f, "{segment:?}: ")?;
        }
        if self.anchor != Anchor::None {
            write!(f, "{:?} + ", self.anchor)?;
        }
        if self.base != Reg::NONE {
            write!(f, "{:?} + ", self.base)?;
        }
        if self.index != Reg::NONE {
            write!(f, "{:?}*{} + ", self.index, self.scale)?;
        }
        write!(f, "{}]", self.displacement)
    }
}

impl Function {
    fn print_inst(&self, f: &mut fmt::Formatter, inst: &Inst) -> fmt::Result {
        match inst.opcode {
            Opcode::Native(op) => write!(f, "  {op}")?,
            other => write!(f, "  {other:?}")?,
        }
        for (position, operand) in inst.operands().iter().enumerate() {
            f.write_str(if position == 0 { " " } else { ", " })?;
            match *operand {
                Operand::Reg(reg, width, _) => write!(f, "{reg:?}:{}", width.bits())?,
                Operand::Tied { result, source, width } => {
                    write!(f, "{result:?}={source:?}:{}", width.bits())?
                }
                Operand::Mem(_) | Operand::Symbol => write!(f, "{}", inst.address)?,
                Operand::Spill(word, bytes) => write!(f, "spill{word}:{}", 8 * u32::from(bytes))?,
                Operand::X87(depth) => write!(f, "st{depth}")?,
                Operand::Imm => write!(f, "{}", inst.immediate)?,
            }
        }
        for hidden in self.implicit(inst) {
            write!(f, " ({} {:?})", if hidden.role.is_def() { "def" } else { "use" }, hidden.reg)?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let unplaced = if self.layout.is_empty() { 0..self.blocks.len() } else { 0..0 };
        for block in unplaced.chain(self.layout.iter().map(|&block| block as usize)) {
            writeln!(
                f,
                "b{block}{:?}: frequency {:.3}",
                self.parameters(block),
                self.blocks[block].frequency
            )?;
            self.body(block).iter().try_for_each(|inst| self.print_inst(f, inst))?;
            for edge in self.edges(block) {
                writeln!(f, "    -> b{}{:?}", edge.target, self.arguments(edge))?;
            }
        }
        Ok(())
    }
}
