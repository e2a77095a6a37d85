//! Each value has one definition, which comes before its uses on every path, and edges fit the
//! blocks that they lead to.

use crate::analysis::live_ranges::{ValueRanges, early};
use crate::ids::{BlockId, InstId};
use crate::ir::inst::{Opcode, Role};
use crate::ir::ssa::{Function, RegOperandExt, VReg};

pub fn check(function: &Function) -> Result<(), String> {
    let cfg = &function.code.cfg;
    let mut is_defined = function.per_vreg(false);
    let mut is_constant = is_defined.clone();
    function.constants.iter().for_each(|constant| is_constant[constant.reg] = true);
    let mut defined = Vec::new();
    for block in cfg.blocks.ids() {
        check_edges(function, block).map_err(|fault| format!("{block:?}: {fault}"))?;
        // The blocks are in reverse postorder, so a definition is met before its uses.
        let mut define = |is_defined: &mut crate::IdVec<VReg, bool>, reg: VReg| {
            defined.push(reg);
            match std::mem::replace(&mut is_defined[reg], true) || is_constant[reg] {
                true => Err(format!("{block:?}: {reg:?} is defined twice")),
                false => Ok(()),
            }
        };
        let undefined = |reg: VReg| Err(format!("{block:?}: {reg:?} is used before it is defined"));
        function.parameters(block).iter().try_for_each(|&reg| define(&mut is_defined, reg))?;
        for inst in function.code.body(block) {
            let operands = function.operands(inst);
            for (position, operand) in
                operands.iter().enumerate().filter(|(_, each)| !each.is_def())
            {
                let is_overwritten =
                    operands.get(position + 1).is_some_and(|next| next.role() == Role::Tied);
                if !is_defined[operand.reg()] && (!is_constant[operand.reg()] || is_overwritten) {
                    return undefined(operand.reg());
                }
            }
            function.results(inst).try_for_each(|reg| define(&mut is_defined, reg))?;
        }
        if let Some(&reg) = function.arguments(block).iter().find(|&&reg| !is_defined[reg]) {
            return undefined(reg);
        }
    }
    // A range that reaches the entry has found a way round its definition.
    let ranges = ValueRanges::new(function);
    for reg in defined {
        let first = ranges.segments(reg).first();
        if first.is_some_and(|first| first.start == early(InstId(0))) && ranges.definition(reg) > 0
        {
            return Err(format!("the definition of {reg:?} does not dominate its uses"));
        }
    }
    Ok(())
}

fn check_edges(function: &Function, block: BlockId) -> Result<(), &'static str> {
    let cfg = &function.code.cfg;
    let is_jump = function.code.terminator(block).opcode == Opcode::Jump;
    let classes = |regs: &[VReg]| regs.iter().map(|reg| reg.class()).collect::<Vec<_>>();
    for target in cfg.successors(block) {
        if cfg.predecessors(target).len() > 1 && !is_jump {
            return Err("an edge is critical");
        }
        if classes(function.arguments(block)) != classes(function.parameters(target)) {
            return Err("its arguments do not fit its successor's parameters");
        }
    }
    Ok(())
}
