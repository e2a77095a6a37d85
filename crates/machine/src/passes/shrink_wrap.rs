//! Shrink-wrapping: a function's quick ways out run without its prologue.
//!
//! The blocks that go without form a tree from the entry. The allocator has already copied arguments
//! to saved registers and slots there; those copies are put off until after the prologue.

use faro_dag::Goal;
use faro_isa::{self as isa, Reg, RegSet};

use crate::frame::PAGE;
use crate::ids::BlockId;
use crate::ir::allocated::{Function, Inst, Move, Storage};
use crate::ir::inst::{Anchor, Opcode, Role};

/// How many blocks are looked at, which also bounds the recursion.
const MAX_BLOCKS: u32 = 16;
const MAX_PROLOGUES: usize = 2;
/// A shared return block up to this long is copied to the quick way out.
const MAX_COPIED: usize = 6;
/// The share of calls that must take a quick way out.
const MIN_SHARE: f32 = 0.2;
/// A larger frame may be probed, with a register that is free only at the entry.
const MAX_ADJUSTMENT: u64 = PAGE;

struct Search<'a> {
    function: &'a Function,
    saved: RegSet,
    budget: u32,
    /// The new code of each block that is entered without the frame.
    changes: Vec<(BlockId, Vec<Inst>)>,
}

pub fn run(function: &mut Function) {
    let frame = &function.frame;
    let is_simple = !frame.kind.has_frame_pointer
        && frame.saved_vectors.is_empty()
        && frame.adjustment < MAX_ADJUSTMENT;
    if function.info.header.goal != Goal::Speed
        || !is_simple
        || (frame.pushed.is_empty() && frame.adjustment == 0)
        || !matches!(function.code.terminator(BlockId::ENTRY).opcode, Opcode::Branch(_))
    {
        return;
    }
    let saved = function.info.callee_saved | Reg::RSP;
    let mut search = Search { function, saved, budget: MAX_BLOCKS, changes: Vec::new() };
    let share = search.visit(BlockId::ENTRY, Vec::new());
    let mut changes = search.changes;
    let prologues = changes.iter().filter(|(_, body)| body[0].opcode == Opcode::Prologue).count();
    if share.is_none_or(|share| share < MIN_SHARE) || !(1..=MAX_PROLOGUES).contains(&prologues) {
        return;
    }
    changes.sort_by_key(|change| change.0);
    for (id, body) in &changes {
        let block = &mut function.code.cfg.blocks[*id];
        block.is_frameless = true;
        if body.last().is_some_and(|last| last.opcode == Opcode::Return) {
            block.edges.end = block.edges.start;
        }
    }
    function.replace_bodies(changes);
    function.code.cfg.find_predecessors();
}

impl Search<'_> {
    /// Takes the block into the tree if a quick way out lies below it, and gives how often one is taken.
    fn visit(&mut self, block: BlockId, mut deferred: Vec<Inst>) -> Option<f32> {
        self.budget = self.budget.checked_sub(1)?;
        let (code, cfg, before) =
            (&self.function.code, &self.function.code.cfg, self.changes.len());
        let mut insts = without_frame(code.body(block), self.saved, &mut deferred)?;
        let mut share = cfg.frequency(block);
        match (code.terminator(block).opcode, cfg.successors(block).next()) {
            // It moves arguments out of the frame.
            (Opcode::TailCall, _) if code.terminator(block).moved_argument_bytes() > 0 => {
                return None;
            }
            (Opcode::Return | Opcode::TailCall, _) => {}
            (Opcode::Jump, Some(join)) if cfg.predecessors(join).len() > 1 => {
                if code.terminator(join).opcode != Opcode::Return
                    || code.body(join).len() > MAX_COPIED
                {
                    return None;
                }
                insts.pop();
                insts.extend(without_frame(code.body(join), self.saved, &mut deferred)?);
            }
            (Opcode::Jump | Opcode::Branch(_), _) => {
                let (mut shares, mut is_possible) = (0.0, true);
                for next in cfg.successors(block) {
                    shares += self.visit(next, deferred.clone()).unwrap_or_else(|| {
                        // The prologue changes the flags.
                        is_possible &= !cfg.blocks[next].needs_flags;
                        let prologue = [Inst::new(Opcode::Prologue, &[])];
                        self.changes
                            .push((next, [&prologue, &deferred[..], code.body(next)].concat()));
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
        self.changes.push((block, insts));
        Some(share)
    }
}

/// The code with no use of the frame or of saved registers, if putting off copies achieves that.
///
/// Until a copy is made, its readers read its source, which therefore nothing may overwrite.
fn without_frame(body: &[Inst], saved: RegSet, deferred: &mut Vec<Inst>) -> Option<Vec<Inst>> {
    let is_kept = |side| match side {
        Storage::Reg(reg) => saved.contains(reg),
        Storage::Slot(_) => true,
    };
    let mut insts = Vec::new();
    for mut inst in body.iter().copied() {
        let moves = || deferred.iter().rev().filter_map(Inst::as_move);
        let source_of = |reg: Reg| match moves().find(|copy| copy.to == Storage::Reg(reg)) {
            Some(Move { from: Storage::Reg(source), .. }) => source,
            _ => reg,
        };
        if inst.extra.is_empty() {
            inst = inst.map(
                inst.extra,
                |reg, _, role| if role == Role::Use { source_of(reg) } else { reg },
            );
        }
        if inst.as_move().is_some_and(|Move { to, from, .. }| is_kept(to) && !is_kept(from)) {
            deferred.push(inst);
            continue;
        }
        let sources = deferred.iter().fold(RegSet::EMPTY, |set, copy| set | copy.reads());
        let uses_frame = matches!(inst.address.anchor, Anchor::Frame(_) | Anchor::Spill(_))
            || inst.opcode.is_call()
            || matches!(inst.opcode, Opcode::Asm(_) | Opcode::Native(isa::VZEROUPPER));
        if uses_frame
            || (inst.reads() | inst.writes()).intersects(saved)
            || inst.may_change().intersects(sources)
        {
            return None;
        }
        insts.push(inst);
    }
    Some(insts)
}
