//! Shrink-wrapping: a function's quick ways out run without its prologue.
//!
//! The blocks that go without form a tree from the entry. The allocator has already copied arguments
//! to saved registers and slots there; those copies are put off until after the prologue.

use super::{Frame, preserved};
use crate::mir::{self, Anchor, Inst, Opcode, Operand, Predecessors, Reg, Role, indices};
use crate::pipeline::Unit;
use faro_dag::Goal;

/// How many blocks are looked at, which also bounds the recursion.
const MAX_BLOCKS: u32 = 16;
const MAX_PROLOGUES: usize = 2;
/// A shared return block up to this long is copied to the quick way out.
const MAX_COPIED: usize = 6;
/// The share of calls that must take a quick way out.
const MIN_SHARE: f32 = 0.2;
/// A larger frame may be probed, with a register that is free only at the entry.
const MAX_ADJUSTMENT: u64 = super::PAGE;

/// A block's new code.
struct Change {
    block: usize,
    insts: Vec<Inst>,
}

struct Search<'a> {
    function: &'a mir::Function,
    predecessors: Predecessors,
    saved: u32,
    budget: u32,
    changes: Vec<Change>,
}

pub(crate) fn shrink_wrap(unit: &mut Unit) {
    let function = &*unit.mir;
    if unit.dag.function.goal != Goal::Speed
        || !matches!(function.terminator(0).opcode, Opcode::Branch(_))
    {
        return;
    }
    let saved = preserved(unit.dag) | Reg::RSP.bit();
    if without_frame(function, function.body(0), saved, &mut Vec::new()).is_none() {
        return;
    }
    let mut search = Search {
        function,
        predecessors: Predecessors::new(function),
        saved,
        budget: MAX_BLOCKS,
        changes: Vec::new(),
    };
    let share = search.visit(0, Vec::new());
    let mut changes = search.changes;
    let prologues =
        changes.iter().filter(|change| change.insts[0].opcode == Opcode::Prologue).count();
    if share.is_none_or(|share| share < MIN_SHARE) || !(1..=MAX_PROLOGUES).contains(&prologues) {
        return;
    }
    let frame = Frame::new(unit);
    let is_simple = !frame.needs.has_frame_pointer
        && frame.saved_vectors == 0
        && frame.adjustment < MAX_ADJUSTMENT;
    if is_simple && (frame.pushed != 0 || frame.adjustment != 0) {
        changes.sort_by_key(|change| change.block);
        apply(unit.mir, changes);
    }
}

impl Search<'_> {
    /// Takes the block into the tree if a quick way out lies below it, and gives how often one is taken.
    fn visit(&mut self, block: usize, mut deferred: Vec<Inst>) -> Option<f32> {
        self.budget = self.budget.checked_sub(1)?;
        let (function, before) = (self.function, self.changes.len());
        let mut insts = without_frame(function, function.body(block), self.saved, &mut deferred)?;
        let mut share = function.blocks[block].frequency;
        match (function.terminator(block).opcode, function.successors(block).next()) {
            (Opcode::Return | Opcode::TailCall, _) => {}
            (Opcode::Jump, Some(join)) if self.predecessors.of(join).len() > 1 => {
                if function.terminator(join).opcode != Opcode::Return
                    || function.body(join).len() > MAX_COPIED
                {
                    return None;
                }
                insts.pop();
                insts.extend(without_frame(
                    function,
                    function.body(join),
                    self.saved,
                    &mut deferred,
                )?);
            }
            (Opcode::Jump | Opcode::Branch(_), _) => {
                let (mut shares, mut is_possible) = (0.0, true);
                for next in function.successors(block) {
                    shares += self.visit(next, deferred.clone()).unwrap_or_else(|| {
                        // The prologue changes the flags.
                        is_possible &= !function.blocks[next].needs_flags;
                        let prologue = [Inst::new(Opcode::Prologue, &[])];
                        self.changes.push(Change {
                            block: next,
                            insts: [&prologue, &deferred[..], function.body(next)].concat(),
                        });
                        0.0
                    });
                }
                if shares == 0.0 || !is_possible {
                    self.changes.truncate(before);
                    return None;
                }
                share = shares;
            }
            _ => return None,
        }
        self.changes.push(Change { block, insts });
        Some(share)
    }
}

/// The code with no use of the frame or of saved registers, if putting off copies achieves that.
fn without_frame(
    function: &mir::Function,
    body: &[Inst],
    saved: u32,
    deferred: &mut Vec<Inst>,
) -> Option<Vec<Inst>> {
    let is_kept = |operand: Operand| {
        operand.reg().map_or(matches!(operand, Operand::Spill(..)), |reg| saved & reg.bit() != 0)
    };
    let mut insts = Vec::new();
    for mut inst in body.iter().copied() {
        let source_of = |reg: Reg| {
            deferred.iter().rev().find(|copy| copy.operands()[0].reg() == Some(reg))?.operands()[1]
                .reg()
        };
        if inst.implicit().is_empty() {
            inst.visit(|reg, _, role| {
                if role == Role::Use {
                    *reg = source_of(*reg).unwrap_or(*reg);
                }
            });
        }
        if let (Opcode::Copy, &[to, from]) = (inst.opcode, inst.operands())
            && is_kept(to)
            && !is_kept(from)
        {
            deferred.push(inst);
            continue;
        }
        let mut touched = inst.clobbers;
        function.accesses(&inst, |reg, _, _| touched |= reg.bit());
        let sources = deferred
            .iter()
            .filter_map(|copy| copy.operands()[1].reg())
            .fold(0, |set, reg| set | reg.bit());
        let uses_frame = matches!(inst.address.anchor, Anchor::Frame(_))
            || inst.operands().iter().any(|operand| matches!(operand, Operand::Spill(..)))
            || matches!(
                inst.opcode,
                Opcode::Call(_)
                    | Opcode::TlsCall(_)
                    | Opcode::Asm(_)
                    | Opcode::Native(faro_isa::VZEROUPPER)
            );
        if uses_frame || touched & saved != 0 || function.written(&inst) & sources != 0 {
            return None;
        }
        insts.push(inst);
    }
    Some(insts)
}

fn apply(function: &mut mir::Function, changes: Vec<Change>) {
    let old = std::mem::take(&mut function.insts);
    let mut changes = changes.into_iter().peekable();
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let start = function.insts.len() as u32;
        match changes.next_if(|change| change.block == number) {
            Some(change) => {
                block.is_frameless = true;
                if change.insts.last().is_some_and(|last| last.opcode == Opcode::Return) {
                    block.edges.end = block.edges.start;
                }
                function.insts.extend(change.insts);
            }
            None => function.insts.extend_from_slice(&old[indices(&block.insts)]),
        }
        block.insts = start..function.insts.len() as u32;
    }
}
