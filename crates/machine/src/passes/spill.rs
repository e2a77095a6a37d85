//! Decides which values are in registers at each point, and adds the spills and reloads. Afterwards
//! no more values are alive at once than there are registers, and regalloc2 has only to assign them.
//!
//! The method follows Braun and Hack, *Register Spilling and Live-Range Splitting for SSA-Form
//! Programs* (2009), with block frequencies in every choice:
//!
//! 1. [`across_calls`] gives the callee-saved registers to the values that gain most from them.
//! 2. [`next_use`] estimates how soon, and how surely, each value is needed after each block.
//! 3. [`walk`] goes through the code with a set of resident values. It evicts the one that is needed
//!    last, and reloads one that is missing, or folds it into its user. [`joins`] chooses the set at
//!    each join and loop header, and makes the edges there agree.
//! 4. [`rewrite`] carries out that plan, with each store where [`stores`] finds it cheapest.
//!
//! A constant is a value that starts out evicted and is reloaded by making it, so the same steps
//! share it, hoist it out of loops, or read it from the pool.
//!
//! Steps 1 and 2 are only advice. Any value may be evicted anywhere, because a store is placed for
//! each reload that results. So they may forget values, and that keeps them linear.

mod across_calls;
mod fold;
mod joins;
mod next_use;
mod plan;
mod rewrite;
mod stores;
mod values;
mod walk;

use faro_isa::{Reg, Width};

use crate::ir::inst::Opcode;
use crate::ir::ssa::Function;
use next_use::{NextUses, Released};
use values::Values;

/// How often the plan is made, each time with fewer values held round loops.
const MAX_ROUNDS: usize = 3;
/// The stack is realigned for ymm slots that are accessed this often for each call. One that
/// straddles a cache line takes twice as long, and stores to it are not forwarded.
const ALIGNED_ACCESSES: f32 = 16.0;
/// Unoptimised functions with more blocks are spilled here too: the quick allocator's work grows with
/// blocks times live values.
const MAX_QUICK_BLOCKS: usize = 512;

pub fn run(function: &mut Function) {
    if !function.info.optimizes() && !is_needed_unoptimised(function) {
        return;
    }
    let mut values = Values::new(function);
    across_calls::choose(function, &mut values);
    let mut next_uses = NextUses::new(function, &values, Released::default());
    let mut rounds_left = if function.info.optimizes() { MAX_ROUNDS } else { 1 };
    let plan = loop {
        let plan = walk::plan(function, &values, &next_uses);
        rounds_left -= 1;
        if rounds_left == 0 {
            break plan;
        }
        let hottest =
            function.code.cfg.blocks.iter().map(|block| block.frequency).fold(0.0, f32::max);
        let is_hot = plan.wide_accesses >= ALIGNED_ACCESSES.max(hottest / 4.0);
        if is_hot && realign(function) {
            across_calls::choose(function, &mut values);
            let mut released = next_uses.into_released();
            released.extend(plan.regrets);
            next_uses = NextUses::new(function, &values, released);
        } else if plan.regrets.is_empty() {
            break plan;
        } else {
            next_uses.release(function, &values, &plan.regrets);
        }
    };
    rewrite::apply(function, &values, plan);
}

/// Only this pass keeps values out of registers, and out of shared slots, across `setjmp`.
fn is_needed_unoptimised(function: &Function) -> bool {
    function.code.cfg.blocks.len() > MAX_QUICK_BLOCKS || function.info.calls_setjmp()
}

/// Aligns the frame for ymm slots, unless it is aligned already or cannot spare the registers.
fn realign(function: &mut Function) -> bool {
    let widest = function.info.vector_width.map_or(Width::B256, |width| width.max(Width::B256));
    let (kind, alignment) = (function.info.frame_kind, u64::from(widest.bytes()));
    let needs_rbp = |inst| function.named_registers(inst).contains(Reg::RBP);
    let insts = function.code.insts.iter();
    let is_possible = kind.realignment < Some(alignment)
        && !kind.is_dynamic
        && !function.info.options.is_naked
        && !insts.filter(|inst| matches!(inst.opcode, Opcode::Asm(_))).any(needs_rbp);
    if is_possible {
        let kind = &mut function.info.frame_kind;
        (kind.realignment, kind.has_frame_pointer) = (Some(alignment), true);
    }
    is_possible
}
