//! Machine IR as text, for `-print-after`. Operands are in Intel order, each with its width in bits.

use std::fmt::{self, Debug, Display, Formatter};

use faro_isa::RegClass;

use super::cfg::Cfg;
use super::inst::{Address, Anchor, Inst, Opcode, Operand};
use super::{allocated, ssa};
use crate::ids::{BlockId, Id};

impl Debug for ssa::VReg {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let letter = match self.class() {
            RegClass::Gpr => 'r',
            RegClass::Vector => 'x',
            RegClass::Mask => 'k',
        };
        write!(f, "%{letter}{}", self.index())
    }
}

impl<R: Debug> Display for Address<R> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("[")?;
        if let Some(segment) = self.segment {
            write!(f, "{segment:?}: ")?;
        }
        match self.anchor {
            Anchor::None => {}
            Anchor::Spill(slot) => return write!(f, "{slot:?}]"),
            Anchor::Pool(entry) => write!(f, "{entry:?} + ")?,
            other => write!(f, "{other:?} + ")?,
        }
        if let Some(base) = &self.base {
            write!(f, "{base:?} + ")?;
        }
        if let Some(index) = &self.index {
            write!(f, "{index:?}*{} + ", self.scale)?;
        }
        write!(f, "{}]", self.displacement)
    }
}

impl<R: Copy + Debug, X: Copy> Display for Inst<R, X> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.opcode {
            Opcode::Native(op) => write!(f, "{op}")?,
            other => write!(f, "{other:?}")?,
        }
        for (position, operand) in self.operands().iter().enumerate() {
            f.write_str(if position == 0 { " " } else { ", " })?;
            match *operand {
                Operand::Reg(reg, width, _) => write!(f, "{reg:?}:{}", width.bits())?,
                Operand::Tied { result, source, width } => {
                    write!(f, "{result:?}={source:?}:{}", width.bits())?
                }
                Operand::Mem(_) | Operand::Symbol => write!(f, "{}", self.address)?,
                Operand::X87(depth) => write!(f, "st{depth}")?,
                Operand::Imm => write!(f, "{}", self.immediate)?,
            }
        }
        Ok(())
    }
}

fn print_edges(f: &mut Formatter, cfg: &Cfg, block: BlockId) -> fmt::Result {
    cfg.successors(block).try_for_each(|target| write!(f, " -> {target:?}"))
}

impl Display for ssa::Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let cfg = &self.code.cfg;
        for constant in &self.constants {
            writeln!(f, "constant: {}", constant.maker)?;
        }
        for ssa::ConstantArgument { call, maker } in self.constant_arguments.iter().rev() {
            writeln!(f, "before {call:?}: {maker}")?;
        }
        for block in cfg.blocks.ids() {
            let (parameters, frequency) = (self.parameters(block), cfg.frequency(block));
            write!(f, "{block:?}{parameters:?}: frequency {frequency:.3}")?;
            for inst in self.code.body(block) {
                write!(f, "\n  {}", self.decode(inst))?;
                for operand in self.implicit(inst) {
                    let role = if operand.role.is_def() { "def" } else { "use" };
                    match operand.fixed {
                        Some(fixed) => write!(f, " ({role} {:?} in {fixed:?})", operand.reg)?,
                        None => write!(f, " ({role} {:?})", operand.reg)?,
                    }
                }
            }
            print_edges(f, cfg, block)?;
            match self.arguments(block) {
                [] => writeln!(f)?,
                arguments => writeln!(f, "{arguments:?}")?,
            }
        }
        Ok(())
    }
}

impl Display for allocated::Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let cfg = &self.code.cfg;
        let order: Vec<BlockId> =
            if self.layout.is_empty() { cfg.blocks.ids().collect() } else { self.layout.clone() };
        for block in order {
            write!(f, "{block:?}: frequency {:.3}", cfg.frequency(block))?;
            for inst in self.code.body(block) {
                write!(f, "\n  {inst}")?;
                if !inst.extra.reads.is_empty() {
                    write!(f, " (use {:?})", inst.extra.reads)?;
                }
            }
            print_edges(f, cfg, block)?;
            writeln!(f)?;
        }
        Ok(())
    }
}
