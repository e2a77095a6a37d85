//! Gives the same bytes of the frame to slots that are never alive together: spill slots by their
//! accesses, and the source's own by their lifetime markers. Stores that nothing reads go too.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use faro_dag::{FramePlace, SlotId, SlotRole};

use crate::analysis::live_ranges::{Segment, early, late};
use crate::analysis::tracer::{self, Access, Event, Flow};
use crate::ids::{BlockId, Id, IdVec, InstId, SpillSlot};
use crate::ir::allocated::{Function, Inst};
use crate::ir::cfg::Cfg;
use crate::ir::info::Lifetime;
use crate::ir::inst::{Anchor, Opcode, Operand, Role};

/// How many slots that are free at its start are tried for a range, before it gets a new one.
const MAX_TRIES: usize = 16;

pub fn run(function: &mut Function) {
    if function.info.spill_slots.len() > usize::from(!function.info.optimizes()) {
        share_spill_slots(function);
    }
    // After `longjmp`, a slot may be read whose lifetime has ended on the way there.
    if function.info.lifetimes.len() > 2 && !function.info.calls_setjmp() {
        share_source_slots(function);
    }
}

/// The points at which some bytes are in use: the end of each segment, by its start.
#[derive(Default)]
struct Occupancy(BTreeMap<u32, u32>);

impl Occupancy {
    /// Until when the bytes are in use, if they are at any of these points.
    fn overlap(&self, segment: Segment) -> Option<u32> {
        let (_, &end) = self.0.range(..segment.end).next_back()?;
        (end > segment.start).then_some(end)
    }

    fn is_apart_from(&self, other: &Occupancy) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().all(|(&start, &end)| many.overlap(start..end).is_none())
    }

    fn absorb(&mut self, mut other: Occupancy) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.extend(other.0);
    }
}

impl<'a> FromIterator<&'a Segment> for Occupancy {
    fn from_iter<I: IntoIterator<Item = &'a Segment>>(segments: I) -> Occupancy {
        // Most have one or two, which `collect` would first put in a vector and sort.
        let mut ends = BTreeMap::new();
        ends.extend(segments.into_iter().map(|segment| (segment.start, segment.end)));
        Occupancy(ends)
    }
}

struct Tenant {
    slot: usize,
    bytes: u64,
    occupancy: Occupancy,
}

/// Each tenant's slot, and the slot whose bytes it is to have. This is a linear scan, with holes.
fn assign(mut tenants: Vec<Tenant>) -> Vec<(usize, usize)> {
    let first_segment = |tenant: &Tenant| tenant.occupancy.0.first_key_value().map(|(&a, &b)| a..b);
    tenants.retain(|tenant| first_segment(tenant).is_some());
    tenants.sort_by_cached_key(|tenant| first_segment(tenant).map(|first| first.start));
    let mut owners = Vec::with_capacity(tenants.len());
    let (mut groups, mut idle) = (Vec::<Tenant>::new(), Vec::<usize>::new());
    let mut busy = BinaryHeap::<Reverse<(u32, usize)>>::new();
    for tenant in tenants {
        let first = first_segment(&tenant).expect("it is alive somewhere");
        while let Some(&Reverse((until, group))) = busy.peek()
            && until <= first.start
        {
            busy.pop();
            idle.push(group);
        }
        // The least growth, and then the least waste.
        let misfit = |group: &Tenant| (tenant.bytes.saturating_sub(group.bytes), group.bytes);
        let (mut best, mut tries) = (None::<usize>, 0);
        for position in (0..idle.len()).rev() {
            let group = &groups[idle[position]];
            if let Some(until) = group.occupancy.overlap(first.start..first.start + 1) {
                busy.push(Reverse((until, idle.swap_remove(position))));
                continue;
            }
            if best.is_none_or(|best| misfit(group) < misfit(&groups[best]))
                && group.occupancy.is_apart_from(&tenant.occupancy)
            {
                best = Some(idle[position]);
            }
            tries += 1;
            if tries == MAX_TRIES {
                break;
            }
        }
        let group = best.unwrap_or_else(|| {
            groups.push(Tenant { slot: tenant.slot, bytes: 0, occupancy: Occupancy::default() });
            groups.len() - 1
        });
        if let Some(position) = best.and_then(|best| idle.iter().rposition(|&each| each == best)) {
            idle.swap_remove(position);
        }
        busy.push(Reverse((first.end, group)));
        let group = &mut groups[group];
        owners.push((tenant.slot, group.slot));
        group.bytes = group.bytes.max(tenant.bytes);
        group.occupancy.absorb(tenant.occupancy);
    }
    owners
}

/// The slot that the instruction overwrites whole.
fn written_slot(inst: &Inst) -> Option<SpillSlot> {
    match (inst.opcode, inst.operands()) {
        (Opcode::Copy | Opcode::CopySlot(_), [Operand::Mem(_), _]) => inst.spill_slot(),
        _ => None,
    }
}

fn share_spill_slots(function: &mut Function) {
    let (mut events, mut copies, mut setjmps) = (Vec::new(), Vec::new(), Vec::new());
    let cfg = &function.code.cfg;
    for block in cfg.blocks.ids() {
        for id in cfg.blocks[block].insts.iter() {
            let inst = &function.code.insts[id];
            if matches!(inst.opcode, Opcode::Call(call) if function.info.call(call).returns_twice) {
                setjmps.push(late(id));
            }
            let Some(slot) = inst.spill_slot() else { continue };
            let read = Event { subject: slot.0, point: early(id), access: Access::Read, block };
            if let Opcode::CopySlot(from) = inst.opcode {
                events.push(Event { subject: from.0, ..read });
                copies.push((cfg.frequency(block), slot, from));
            }
            let write = Event { point: late(id), access: Access::Write, ..read };
            events.push(if written_slot(inst).is_some() { write } else { read });
        }
    }
    let ranges = tracer::trace(cfg, function.info.spill_slots.len(), &events);

    // `longjmp` comes back from anywhere, and must find the slot as `setjmp` left it.
    let spans_setjmp = |segment: &Segment| {
        let next = setjmps.partition_point(|&point| point < segment.start);
        setjmps.get(next).is_some_and(|point| segment.contains(point))
    };
    // Only a write starts at a late point.
    let is_dead = |segment: &&Segment| segment.len() == 1 && segment.start % 2 == 1;
    let mut dead_stores = Vec::new();
    // A slot without an occupancy keeps its bytes to itself.
    let occupancy = |slot: SpillSlot| {
        let segments = ranges.of(slot.index());
        (!segments.is_empty() && !segments.iter().any(spans_setjmp)).then(|| {
            dead_stores.extend(segments.iter().filter(is_dead).map(|dead| InstId(dead.start / 2)));
            segments.iter().filter(|segment| !is_dead(segment)).collect()
        })
    };
    let mut occupancies: IdVec<SpillSlot, Option<Occupancy>> =
        function.info.spill_slots.ids().map(occupancy).collect();
    dead_stores.into_iter().for_each(|id| function.code.insts[id].opcode = Opcode::Deleted);

    let mut owners = Owners(function.info.spill_slots.ids().collect());
    copies.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, to, from) in copies {
        let (to, from) = (owners.find(to), owners.find(from));
        if let (Some(a), Some(b)) = (&occupancies[to], &occupancies[from])
            && to != from
            && a.is_apart_from(b)
        {
            let merged = occupancies[from].take().expect("it was just seen");
            occupancies[to].as_mut().expect("it was just seen").absorb(merged);
            owners.0[from] = to;
        }
    }
    let widths = &mut function.info.spill_slots;
    let tenants = widths.ids().filter_map(|slot| {
        let occupancy = occupancies[slot].take()?;
        Some(Tenant { slot: slot.index(), bytes: widths[slot].bytes().into(), occupancy })
    });
    for (slot, owner) in assign(tenants.collect()) {
        owners.0[SpillSlot::from(slot)] = owner.into();
    }
    for slot in widths.ids() {
        let owner = owners.find(slot);
        widths[owner] = widths[owner].max(widths[slot]);
    }
    rename_spill_slots(function, &mut owners);
}

/// For each spill slot, one that takes its place, or itself.
struct Owners(IdVec<SpillSlot, SpillSlot>);

impl Owners {
    fn find(&mut self, mut slot: SpillSlot) -> SpillSlot {
        while self.0[slot] != slot {
            self.0[slot] = self.0[self.0[slot]];
            slot = self.0[slot];
        }
        slot
    }
}

/// Also turns each copy between slots into plain copies, or into nothing.
fn rename_spill_slots(function: &mut Function, owners: &mut Owners) {
    let mut loads = Vec::new();
    for id in function.code.insts.ids() {
        let inst = &mut function.code.insts[id];
        let Some(slot) = inst.spill_slot().map(|slot| owners.find(slot)) else { continue };
        inst.address.anchor = Anchor::Spill(slot);
        if let (Opcode::CopySlot(from), &[_, Operand::Reg(reg, width, role)]) =
            (inst.opcode, inst.operands())
        {
            let from = owners.find(from);
            if from == slot {
                inst.opcode = Opcode::Deleted;
                continue;
            }
            *inst = Inst::spill(slot, reg, width).in_place_of(inst);
            if role == Role::Def {
                loads.push((id, Inst::reload(reg, from, width)));
            }
        }
    }
    function.code.insert(&loads);
    function.code.sweep();
}

/// The lifetime markers, last first. A lifetime runs forward from a start until an end, so seen
/// backward, a start is a read and an end is the write that it reaches.
struct ReversedMarkers<'a> {
    cfg: &'a Cfg,
    /// Each block has a point of its own, and then one for each marker.
    blocks: IdVec<BlockId, Segment>,
}

impl ReversedMarkers<'_> {
    /// Turns a block's number in the function into its number here, and back.
    fn mirrored(&self, block: BlockId) -> BlockId {
        BlockId::from(self.blocks.len() - 1 - block.index())
    }
}

impl Flow for ReversedMarkers<'_> {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn points(&self, block: BlockId) -> Segment {
        self.blocks[self.mirrored(block)].clone()
    }

    fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.cfg.successors(self.mirrored(block)).map(|next| self.mirrored(next))
    }
}

fn share_source_slots(function: &mut Function) {
    let (cfg, slots) = (&function.code.cfg, &function.info.slots);
    let mut flow = ReversedMarkers { cfg, blocks: IdVec::filled(cfg.blocks.len(), 0..0) };
    let mut is_used = vec![false; slots.len()];
    for anchor in function.anchors() {
        if let Anchor::Frame(FramePlace::Slot(slot)) = anchor {
            is_used[slot.index()] = true;
        }
    }
    // A slot that has only ends is alive from the function's entry.
    let mut has_start = vec![false; slots.len()];
    let mut markers = function.info.lifetimes.iter().rev().peekable();
    let (mut events, mut point) = (Vec::new(), 0);
    for block in cfg.blocks.ids().rev() {
        let start = point;
        point += 1;
        while let Some(marker) = markers.next_if(|marker| marker.block == block) {
            let access =
                if marker.lifetime == Lifetime::Starts { Access::Read } else { Access::Write };
            if is_used[marker.slot.index()] {
                let (subject, block) = (marker.slot.0, flow.mirrored(block));
                events.push(Event { subject, point, access, block });
                has_start[marker.slot.index()] |= access == Access::Read;
            }
            point += 1;
        }
        flow.blocks[block] = start..point;
    }
    let ranges = tracer::trace(&flow, slots.len(), &events);

    let mut by_role = BTreeMap::<SlotRole, Vec<Tenant>>::new();
    for slot in (0..slots.len()).filter(|&slot| has_start[slot]) {
        if let segments @ [_, ..] = ranges.of(slot) {
            let occupancy = segments.iter().collect();
            let tenant = Tenant { slot, bytes: slots[slot].bytes, occupancy };
            by_role.entry(slots[slot].role).or_default().push(tenant);
        }
    }
    let mut owners: Vec<SlotId> = (0..slots.len() as u32).map(SlotId).collect();
    for (slot, owner) in by_role.into_values().flat_map(assign) {
        owners[slot] = SlotId(owner as u32);
    }
    function.slot_owners = owners;
}
