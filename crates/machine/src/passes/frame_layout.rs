//! Finds the registers to save, and gives each slot its offset.

use std::cmp::Reverse;
use std::ops::Range;

use faro_dag::{FramePlace, Location, Refusal, SlotId, SlotRole};
use faro_isa::{Reg, RegSet};

use crate::frame::{Frame, MAX_FRAME_BYTES, PAGE, SAVED_VECTOR_BYTES, STACK_ALIGN, probe_register};
use crate::ids::{Id, IdVec};
use crate::ir::allocated::Function;
use crate::ir::inst::{Anchor, Opcode};

const RED_ZONE: u64 = 128;

pub fn run(function: &mut Function) -> Result<(), Refusal> {
    let (info, kind) = (&function.info, function.info.frame_kind);
    let (mut outgoing_bytes, mut written, mut results) = (0u64, kind.reserved(), RegSet::EMPTY);
    for inst in function.code.insts.iter() {
        match inst.opcode {
            Opcode::Call(id) => {
                outgoing_bytes = outgoing_bytes.max(info.call(id).stack_bytes.into())
            }
            Opcode::TailCall => {
                outgoing_bytes = outgoing_bytes.max(inst.moved_argument_bytes().into())
            }
            Opcode::Return => results |= inst.extra.reads,
            // It only names the registers that the arguments came in.
            Opcode::Nothing if !inst.extra.is_empty() => continue,
            _ => {}
        }
        written |= inst.writes();
    }
    let mut saved = (written & info.callee_saved) - results - Reg::RSP;
    if kind.has_frame_pointer {
        saved -= Reg::RBP;
    }
    if info.options.is_naked {
        saved = RegSet::EMPTY;
    }
    let alignment = kind.realignment.unwrap_or(STACK_ALIGN);
    let outgoing_bytes = outgoing_bytes.next_multiple_of(alignment);
    let saved_vectors = saved - RegSet::GPRS;
    let mut frame = Frame {
        kind,
        pushed: saved & RegSet::GPRS,
        saved_vectors,
        saved_vectors_offset: outgoing_bytes,
        outgoing_bytes,
        ..Frame::default()
    };
    let start = outgoing_bytes + SAVED_VECTOR_BYTES * saved_vectors.len() as u64;
    let end = place_slots(function, &mut frame, start, alignment);

    if info.options.probes_stack && end.max(alignment) > PAGE {
        frame.pushed |= info.callee_saved & probe_register(info.header.signature.convention);
    }
    let above = 8 * (1 + frame.pushed.len() as u64 + u64::from(kind.has_frame_pointer));
    frame.size = match kind.realignment {
        Some(alignment) => end.next_multiple_of(alignment),
        None if end == 0 && !kind.has_calls && !kind.is_dynamic => 0,
        None => (above + end).next_multiple_of(STACK_ALIGN) - above,
    };
    if frame.size.max(alignment) > MAX_FRAME_BYTES {
        let message =
            format!("a stack frame of more than {MAX_FRAME_BYTES} bytes is not supported");
        return Err(Refusal { location: Location::NONE, message });
    }
    let is_leaf = !kind.has_calls && !kind.is_dynamic && kind.realignment.is_none();
    let fits_red_zone = is_leaf && frame.size <= RED_ZONE && !info.options.avoids_red_zone;
    frame.adjustment = if fits_red_zone { 0 } else { frame.size };
    function.frame = frame;
    Ok(())
}

/// Bytes that one or more slots live in.
#[derive(Clone, Copy)]
struct Area {
    bytes: u64,
    align: u64,
    role: SlotRole,
    /// How many instructions name it.
    accesses: u32,
    offset: u64,
}

/// Sets the offsets, from `start` up, and returns the end of the last slot.
fn place_slots(function: &Function, frame: &mut Frame, start: u64, alignment: u64) -> u64 {
    let (slots, spill_slots) = (&function.info.slots, &function.info.spill_slots);
    if slots.is_empty() && spill_slots.is_empty() {
        return start;
    }
    let owner = |slot: usize| function.slot_owner(SlotId(slot as u32)).index();
    let unused = Area { bytes: 1, align: 1, role: SlotRole::Plain, accesses: 0, offset: 0 };
    // Those of the source's slots come first, and then those of the spill slots.
    let mut areas = vec![unused; slots.len() + spill_slots.len()];
    let mut is_used = vec![false; slots.len()];
    for anchor in function.anchors() {
        match anchor {
            Anchor::Frame(FramePlace::Slot(id)) => {
                let (slot, area) = (slots[id.index()], &mut areas[owner(id.index())]);
                area.bytes = area.bytes.max(slot.bytes);
                area.align = area.align.max(slot.align);
                area.role = slot.role.min(SlotRole::Plain);
                area.accesses += 1;
                is_used[id.index()] = true;
            }
            Anchor::Spill(slot) => {
                let area = &mut areas[slots.len() + slot.index()];
                area.bytes = spill_slots[slot].bytes().into();
                area.align = area.bytes.min(alignment);
                area.accesses += 1;
            }
            _ => {}
        }
    }
    // What is named most for its size lies lowest, where a displacement is one byte.
    let mut order: Vec<&mut Area> = areas.iter_mut().filter(|area| area.accesses > 0).collect();
    order.sort_by_key(|area| Reverse((area.role, (u64::from(area.accesses) << 32) / area.bytes)));
    let (mut end, mut gap): (u64, Range<u64>) = (start, 0..0);
    for area in order {
        area.offset = gap.start.next_multiple_of(area.align);
        // An overrun of a buffer must not meet other slots on its way to the guard.
        if area.role == SlotRole::Plain && area.offset.saturating_add(area.bytes) <= gap.end {
            gap.start = area.offset + area.bytes;
            continue;
        }
        area.offset = end.next_multiple_of(area.align);
        if area.offset - end > gap.end - gap.start {
            gap = end..area.offset;
        }
        end = area.offset.saturating_add(area.bytes).min(u64::MAX / 2);
    }
    let offset = |slot: usize| is_used[slot].then(|| areas[owner(slot)].offset);
    frame.slot_offsets = (0..slots.len()).map(offset).collect();
    frame.spill_offsets =
        areas[slots.len()..].iter().map(|area| area.offset).collect::<IdVec<_, _>>();
    end
}
