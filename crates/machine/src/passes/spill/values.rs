//! What the spiller knows of each value before it starts.

use faro_isa::{Reg, RegClass, Width};

use crate::analysis::webs::Webs;
use crate::ids::{BlockId, IdVec, InstId};
use crate::ir::ssa::{Function, RegOperandExt, VReg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Unused,
    /// With its index in [`Function::constants`].
    Constant(u32),
    Parameter,
    Result(InstId),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub source: Source,
    pub block: BlockId,
    /// A parameter's, among those of its block.
    pub position: u32,
    /// As much as any member of its web is read at, so a spill keeps all that matters.
    pub width: Width,
    /// The callee-saved register that it may stay in across calls.
    pub preserved_in: Option<Reg>,
    /// How often it is read for each call of the function, and at how many places.
    pub use_frequency: f32,
    pub use_count: u32,
}

impl Value {
    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self.source, Source::Constant(_))
    }
}

pub struct Values {
    table: IdVec<VReg, Value>,
    /// Those that are not constants, in the order of their definitions.
    pub defined: Vec<VReg>,
    pub webs: Webs,
}

impl Values {
    pub fn new(function: &Function) -> Values {
        let mut table = function.per_vreg(Value {
            source: Source::Unused,
            block: BlockId::ENTRY,
            position: 0,
            width: Width::B32,
            preserved_in: None,
            use_frequency: 0.0,
            use_count: 0,
        });
        let mut defined = Vec::with_capacity(function.code.insts.len());
        for (index, constant) in (0..).zip(&function.constants) {
            table[constant.reg].source = Source::Constant(index);
        }
        for (id, block) in function.code.cfg.blocks.ids().zip(function.code.cfg.blocks.iter()) {
            for (position, &parameter) in (0..).zip(function.parameters(id)) {
                let value = &mut table[parameter];
                (value.source, value.block, value.position) = (Source::Parameter, id, position);
                defined.push(parameter);
            }
            for inst in block.insts.iter() {
                for index in function.code.insts[inst].operand_range() {
                    let operand = function.operands[index];
                    let value = &mut table[operand.reg()];
                    if operand.is_def() {
                        (value.source, value.block) = (Source::Result(inst), id);
                        defined.push(operand.reg());
                    } else {
                        value.width = value.width.max(function.widths[index]);
                        value.use_frequency += block.frequency;
                        value.use_count += 1;
                    }
                }
            }
        }
        let mut webs = Webs::new(function);
        for &value in &defined {
            let least = if value.class() == RegClass::Vector { Width::B64 } else { Width::B32 };
            let (web, width) = (webs.find(value), table[value].width.max(least));
            table[web].width = table[web].width.max(width);
        }
        for &value in &defined {
            table[value].width = table[webs.find(value)].width;
        }
        Values { table, defined, webs }
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }
}

impl std::ops::Index<VReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VReg) -> &Value {
        &self.table[reg]
    }
}

impl std::ops::IndexMut<VReg> for Values {
    fn index_mut(&mut self, reg: VReg) -> &mut Value {
        &mut self.table[reg]
    }
}
