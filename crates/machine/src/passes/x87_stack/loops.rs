//! Keeps slots at the bottom of the x87's stack for the whole of a loop that has no barrier. Each way
//! in pushes them, and each way out pops them. At their size neither raises an exception, even for a
//! slot that has yet to be written. Both are slow, so they touch memory only where that matters.

use std::ops::RangeInclusive;

use faro_dag::{FramePlace, HashSet, SlotId, SlotRole};
use faro_isa as isa;
use smallvec::SmallVec;

use super::{EXTENDED, Effect, effect};
use crate::ids::{BlockId, Id, IdVec, InstId};
use crate::ir::inst::{Address, Anchor, Opcode, Operand};
use crate::ir::ssa::{Draft, Function, Inst};

const REGISTERS: usize = 8;

type Blocks = RangeInclusive<usize>;

/// Takes the innermost loops. Each is the blocks from a header to the last that jumps back to it.
pub fn run(function: &mut Function) {
    let cfg = &function.code.cfg;
    let mut last_latch: IdVec<BlockId, Option<BlockId>> = IdVec::filled(cfg.blocks.len(), None);
    for block in cfg.blocks.ids() {
        for header in cfg.successors(block).filter(|&target| target <= block) {
            last_latch[header] = Some(block);
        }
    }
    let leas = function.code.insts.iter().filter(|inst| inst.opcode == Opcode::Native(isa::LEA));
    let constants = function.constants.iter().map(|constant| constant.maker.address.anchor);
    let pointed_to: HashSet<SlotId> = (leas.map(|inst| inst.address.anchor).chain(constants))
        .filter_map(|anchor| private_slot(function, anchor))
        .collect();
    let mut reads = vec![0; function.info.slots.len()];
    for inst in function.code.insts.iter().filter(|inst| inst.opcode != Opcode::Native(isa::FSTP)) {
        private_slot(function, inst.address.anchor).inspect(|slot| reads[slot.index()] += 1);
    }
    let (mut added, mut next_header) = (Vec::new(), usize::MAX);
    for header in function.code.cfg.blocks.ids().rev() {
        let Some(latch) = last_latch[header] else { continue };
        let blocks = header.index()..=latch.index();
        if latch.index() < next_header
            && let Some(slots) = residents(function, &blocks, &pointed_to)
        {
            keep_on_stack(function, &blocks, &slots, &reads, &mut added);
        }
        next_header = header.index();
    }
    // Where one loop leads straight into the next, the first pops before the second pushes.
    added.sort_by_key(|(before, inst)| (*before, effect(inst) == Effect::Push));
    function.code.insert(&added);
}

fn instructions(function: &Function, blocks: &Blocks) -> impl Iterator<Item = InstId> + use<> {
    let body = |index| function.code.cfg.blocks[BlockId::from(index)].insts;
    (body(*blocks.start()).start.0..body(*blocks.end()).end.0).map(InstId)
}

fn private_slot(function: &Function, anchor: Anchor) -> Option<SlotId> {
    let Anchor::Frame(FramePlace::Slot(slot)) = anchor else { return None };
    let role = function.info.slots[slot.index()].role;
    matches!(role, SlotRole::WrittenOnce | SlotRole::Carried).then_some(slot)
}

/// The slots that the loop only pushes and pops whole, as many as there is room for. `None` unless it
/// is entered only at its header, and nothing in it needs the stack empty.
fn residents(
    function: &Function,
    blocks: &Blocks,
    pointed_to: &HashSet<SlotId>,
) -> Option<SmallVec<[SlotId; REGISTERS]>> {
    let cfg = &function.code.cfg;
    let mut sources =
        blocks.clone().skip(1).flat_map(|index| cfg.predecessors(BlockId::from(index)));
    if !sources.all(|source| blocks.contains(&source.index())) {
        return None;
    }
    let (mut slots, mut excluded) = (SmallVec::<[SlotId; REGISTERS]>::new(), Vec::new());
    let (mut depth, mut deepest) = (0, 0);
    for id in instructions(function, blocks) {
        let inst = &function.code.insts[id];
        match effect(inst) {
            _ if matches!(
                inst.opcode,
                Opcode::Return | Opcode::TailCall | Opcode::IndirectJump(None)
            ) =>
            {
                return None;
            }
            Effect::Barrier => return None,
            Effect::Push => depth += 1,
            Effect::Pop => depth -= 1,
            Effect::None => {}
        }
        deepest = deepest.max(depth);
        let Some(slot) = private_slot(function, inst.address.anchor) else { continue };
        if !matches!(inst.opcode, Opcode::Native(isa::FLD | isa::FSTP))
            || inst.operands() != [EXTENDED]
        {
            excluded.push(slot);
        } else if slots.len() < REGISTERS && !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    slots.retain(|slot| !excluded.contains(slot) && !pointed_to.contains(slot));
    slots.truncate(REGISTERS - deepest);
    Some(slots)
}

/// The first of the slots lies highest. `reads` counts those of each slot in the whole function.
fn keep_on_stack(
    function: &mut Function,
    blocks: &Blocks,
    slots: &[SlotId],
    reads: &[u32],
    added: &mut Vec<(InstId, Inst)>,
) {
    let mut depth = 0;
    let (mut is_written, mut reads_inside) = ([false; REGISTERS], [0; REGISTERS]);
    for id in instructions(function, blocks) {
        let inst = function.code.insts[id];
        let slot = private_slot(function, inst.address.anchor);
        if let Some(position) = slots.iter().position(|&resident| Some(resident) == slot) {
            match effect(&inst) {
                Effect::Pop => is_written[position] = true,
                _ => reads_inside[position] += 1,
            }
            let register = Operand::X87((depth + position) as u8);
            function.replace(id, &Draft::new(inst.opcode, &[register]).in_place_of(&inst));
        }
        match effect(&inst) {
            Effect::Push => depth += 1,
            Effect::Pop => depth -= 1,
            _ => {}
        }
    }
    // No edge is critical: either its source only jumps, or its target has no other way in.
    let (cfg, header) = (&function.code.cfg, BlockId::from(*blocks.start()));
    let is_outside = |block: &BlockId| !blocks.contains(&block.index());
    let ways_in = cfg.predecessors(header).iter().filter(|source| is_outside(source));
    let ways_in: Vec<InstId> = ways_in.map(|&source| cfg.blocks[source].insts.last()).collect();
    let mut ways_out = Vec::new();
    for source in blocks.clone().map(BlockId::from) {
        let only_jumps = function.code.terminator(source).opcode == Opcode::Jump;
        ways_out.extend(cfg.successors(source).filter(is_outside).map(|target| {
            if only_jumps {
                cfg.blocks[source].insts.last()
            } else {
                cfg.blocks[target].insts.start
            }
        }));
    }
    let access = |op, slot| {
        let address = Address::anchored(Anchor::Frame(FramePlace::Slot(slot)));
        Draft::native(op, &[Operand::Mem(10)]).with_address(address)
    };
    let (mut pushes, mut pops) = (Vec::new(), Vec::new());
    for (position, &slot) in slots.iter().enumerate() {
        // The one write dominates every read, so no read sees what the loop was entered with.
        let is_fresh =
            is_written[position] && function.info.slots[slot.index()].role == SlotRole::WrittenOnce;
        pushes.push(if is_fresh { Draft::native(isa::FLDZ, &[]) } else { access(isa::FLD, slot) });
        // Coming back to this loop does not count: each way in gives its parameters anew.
        let is_needed = is_written[position] && reads[slot.index()] > reads_inside[position];
        let discard = Draft::native(isa::FSTP, &[Operand::X87(0)]);
        pops.push(if is_needed { access(isa::FSTP, slot) } else { discard });
    }
    let pushes = ways_in.iter().flat_map(|&at| pushes.iter().rev().map(move |push| (at, push)));
    let pops = ways_out.iter().flat_map(|&at| pops.iter().map(move |pop| (at, pop)));
    added.extend(pushes.chain(pops).map(|(before, draft)| (before, function.encode(draft))));
}
