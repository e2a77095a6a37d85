//! `vzeroupper` before each call and return that follows 256-bit work, so that SSE code elsewhere
//! runs at full speed. One that passes a ymm register goes without.
//!
//! It destroys no value: in a function with ymm values, every call counts as clobbering all vector
//! registers.

use faro_dag::Convention;
use faro_isa::{self as isa, Reg, Width};

use crate::analysis::dataflow::{self, Direction};
use crate::ids::IdVec;
use crate::ir::allocated::{Function, Inst};
use crate::ir::inst::{Opcode, Operand};

/// Blocks only ever turn dirty, so what is unsettled after this lacks a `vzeroupper`, and no more.
const MAX_ROUNDS: usize = 64;

pub fn run(function: &mut Function) {
    if !is_wide(function.info.vector_width) {
        return;
    }
    let (code, cfg) = (&function.code, &function.code.cfg);
    let mut enters_dirty = IdVec::filled(cfg.blocks.len(), false);
    let mut leaves_dirty = enters_dirty.clone();
    _ = dataflow::solve(cfg, Direction::Forward, MAX_ROUNDS, |block| {
        enters_dirty[block] = cfg.predecessors(block).iter().any(|&source| leaves_dirty[source]);
        let is_dirty = code.body(block).iter().fold(enters_dirty[block], step);
        std::mem::replace(&mut leaves_dirty[block], is_dirty) != is_dirty
    });
    let keeps_halves = function.info.header.signature.convention == Convention::PreserveAll;
    let mut cleared = Vec::new();
    for block in cfg.blocks.ids() {
        let mut is_dirty = enters_dirty[block];
        for id in cfg.blocks[block].insts.iter() {
            let inst = &code.insts[id];
            // The frame saves every vector register only for a callee that may change them all.
            let is_forbidden = keeps_halves && !inst.extra.writes.contains(Reg::xmm(15));
            if is_dirty && is_transfer(inst) && !is_forbidden && !is_wide(inst.extra.vector_read) {
                cleared.push((id, Inst::native(isa::VZEROUPPER, &[])));
            }
            is_dirty = step(is_dirty, inst);
        }
    }
    function.code.insert(&cleared);
}

fn is_wide(width: Option<Width>) -> bool {
    width > Some(Width::B128)
}

fn is_transfer(inst: &Inst) -> bool {
    inst.opcode.is_call() || matches!(inst.opcode, Opcode::TailCall | Opcode::Return)
}

/// Whether the upper halves may be in use after the instruction.
#[inline]
fn step(is_dirty: bool, inst: &Inst) -> bool {
    if is_transfer(inst) {
        return is_wide(inst.extra.vector_written.max(inst.extra.vector_read));
    }
    if matches!(inst.opcode, Opcode::Native(isa::VZEROUPPER | isa::VZEROALL)) {
        return false;
    }
    let is_ymm = |operand: &Operand<Reg>| match *operand {
        Operand::Reg(_, width, _) | Operand::Tied { width, .. } => is_wide(Some(width)),
        _ => false,
    };
    is_dirty
        || is_wide(inst.extra.vector_written)
        || (!matches!(inst.opcode, Opcode::Nothing) && inst.operands().iter().any(is_ymm))
}
