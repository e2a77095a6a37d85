//! Reads a boolean from the flags that it was saved from, while nothing has written them.
//!
//! A locked instruction or a carry chain cannot be repeated beside each reader, as a compare is. It
//! saves its condition with `setcc`, and the reader tests that register. Both can often go.

use faro_isa::{self as isa, Cond, Width};
use smallvec::SmallVec;

use crate::ids::{InstId, Span};
use crate::ir::inst::{Condition, Opcode, Operand, flags_reach};
use crate::ir::ssa::{Function, Inst, VReg};

/// A `setcc` since which nothing has written the flags.
#[derive(Clone, Copy)]
struct Saver {
    inst: InstId,
    reg: VReg,
    cond: Cond,
}

pub fn run(function: &mut Function) {
    let mut bypassed = Vec::new();
    for block in function.code.cfg.blocks.ids() {
        let body = function.code.cfg.blocks[block].insts;
        let mut savers = SmallVec::<[Saver; 2]>::new();
        for id in body.iter() {
            if !function.code.insts[id].writes_flags() {
                savers.extend(saver(function, id));
                continue;
            }
            let later = Span { start: InstId(id.0 + 1), end: body.end };
            match savers.iter().find(|&&saver| bypass(function, id, later, saver)) {
                Some(&saver) => {
                    function.delete(id);
                    bypassed.push(saver);
                }
                None => savers.clear(),
            }
        }
    }
    if !bypassed.is_empty() {
        let uses = function.use_counts();
        for saver in bypassed.into_iter().filter(|saver| uses[saver.reg] == 0) {
            function.delete(saver.inst);
        }
        function.code.sweep();
    }
}

#[inline]
fn saver(function: &Function, id: InstId) -> Option<Saver> {
    let inst = &function.code.insts[id];
    let (Opcode::Native(op), [Operand::Reg(_, Width::B8, _)]) = (inst.opcode, inst.operands())
    else {
        return None;
    };
    let cond = Cond::ALL.into_iter().find(|cond| cond.set() == op)?;
    Some(Saver { inst: id, reg: function.results(inst).next()?, cond })
}

/// If the instruction only tests the saved boolean, makes its readers do without it.
fn bypass(function: &mut Function, id: InstId, later: Span<InstId>, saver: Saver) -> bool {
    let (test, byte) =
        (function.decode(&function.code.insts[id]), Operand::read(saver.reg, Width::B8));
    match (test.opcode, test.operands()) {
        // The carry into a chain.
        (Opcode::Native(isa::BT), &[Operand::Reg(reg, ..), Operand::Imm]) => {
            reg == saver.reg && test.immediate == 0 && saver.cond == Cond::B
        }
        (Opcode::Native(isa::TEST), operands) if operands == [byte, byte] => {
            let later = &mut function.code.insts[later];
            let reach = flags_reach(later);
            let is_rewirable =
                |inst: &Inst| !inst.reads_flags() || rewired(inst, saver.cond).is_some();
            if !later[..reach].iter().all(is_rewirable) {
                return false;
            }
            for reader in &mut later[..reach] {
                reader.opcode = rewired(reader, saver.cond).unwrap_or(reader.opcode);
            }
            true
        }
        _ => false,
    }
}

/// The opcode that reads `cond` where the instruction reads "not zero".
fn rewired(reader: &Inst, cond: Cond) -> Option<Opcode> {
    let forms: [fn(Cond) -> Opcode; 4] = [
        |cond| Opcode::Branch(Condition::Simple(cond)),
        |cond| Opcode::CopyIf(Condition::Simple(cond)),
        |cond| Opcode::Native(cond.set()),
        |cond| Opcode::Native(cond.cmov()),
    ];
    forms.into_iter().find_map(|form| match reader.opcode {
        opcode if opcode == form(Cond::Ne) => Some(form(cond)),
        opcode if opcode == form(Cond::E) => Some(form(cond.invert())),
        _ => None,
    })
}
