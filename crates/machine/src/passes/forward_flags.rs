//! Reads a boolean from the flags that it was saved from, while nothing has written them.
//!
//! A locked instruction or a carry chain cannot be repeated beside each reader, as a compare is. It
//! saves its condition with `setcc`, and the reader tests that register. Both can often go.

use faro_isa::{self as isa, Cond, Width};
use smallvec::SmallVec;

use crate::ids::{InstId, Span};
use crate::ir::inst::{Condition, Opcode, Operand, flags_reach};
use crate::ir::ssa::{Draft, Function, Inst, VReg};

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
            if let Some(&saver) = savers.iter().find(|&&saver| save_opposite(function, id, saver)) {
                bypassed.push(saver);
                continue;
            }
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

/// Whether the instruction is a `setcc` into a new register.
pub(super) fn is_saver(function: &Function, id: InstId) -> bool {
    saver(function, id).is_some()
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

/// If the instruction only inverts the saved boolean, makes it save the opposite condition.
fn save_opposite(function: &mut Function, id: InstId, saver: Saver) -> bool {
    let inst = function.decode(&function.code.insts[id]);
    let (
        Opcode::Native(isa::XOR),
        &[Operand::Tied { result, source, width: Width::B8 }, Operand::Imm],
    ) = (inst.opcode, inst.operands())
    else {
        return false;
    };
    let inverts = source == saver.reg && inst.immediate == 1 && !inst.sets_live_flags;
    if inverts {
        let opposite = Draft::native(saver.cond.invert().set(), &[Operand::def(result, Width::B8)]);
        function.replace(id, &opposite.in_place_of(&inst));
    }
    inverts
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
            rewire(&mut function.code.insts[later], |cond| match cond {
                Cond::Ne => Some(saver.cond),
                Cond::E => Some(saver.cond.invert()),
                _ => None,
            })
        }
        _ => false,
    }
}

/// Makes the readers of the flags that stand before `later[0]` test other conditions. It changes
/// nothing, and says so, unless every one of them has a translation.
pub(super) fn rewire(later: &mut [Inst], translate: impl Fn(Cond) -> Option<Cond>) -> bool {
    let reach = flags_reach(later);
    let readers = &mut later[..reach];
    if readers.iter().any(|inst| inst.reads_flags() && rewired(inst, &translate).is_none()) {
        return false;
    }
    for reader in readers.iter_mut().filter(|inst| inst.reads_flags()) {
        reader.opcode = rewired(reader, &translate).expect("it was just checked");
    }
    true
}

fn rewired(reader: &Inst, translate: impl Fn(Cond) -> Option<Cond>) -> Option<Opcode> {
    Some(match reader.opcode {
        Opcode::Branch(Condition::Simple(cond)) => {
            Opcode::Branch(Condition::Simple(translate(cond)?))
        }
        Opcode::CopyIf(Condition::Simple(cond)) => {
            Opcode::CopyIf(Condition::Simple(translate(cond)?))
        }
        Opcode::Native(op) => {
            let cond = Cond::ALL.into_iter().find(|cond| cond.set() == op || cond.cmov() == op)?;
            let translated = translate(cond)?;
            Opcode::Native(if cond.set() == op { translated.set() } else { translated.cmov() })
        }
        _ => return None,
    })
}
