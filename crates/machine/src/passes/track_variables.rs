//! For debug information: finds where each source variable is before each instruction. The code does
//! not change. LLVM's nearest pass is LiveDebugValues.
//!
//! A note says that a variable takes a value. A forward analysis finds the [`facts`] "these registers
//! and spill slots hold that value, or that variable", from the results that `record-values` put on
//! record and from the copies and clobbers of the final instructions. A fact holds at a join only if
//! it does on every way in. The analysis trusts no pass in between: an instruction whose record was
//! lost defines unknown values, which costs coverage and never shows a wrong one.
//!
//! Each visit to a block logs the variables' moves, and the log of the last visit stands.

mod expiry;
mod facts;

use std::ops::Range;

use faro_dag::{FramePlace, SlotId};
use faro_isa::{self as isa, Reg};
use faro_mc::VariableId;

use crate::HashMap;
use crate::analysis::dataflow::{self, Direction};
use crate::ids::{BlockId, IdVec, InstId, indices};
use crate::ir::allocated::{Function, Inst, Storage};
use crate::ir::debug::{Constant, DebugInfo, NoteEvent, NoteValue, Origin, ResultSite};
use crate::ir::info::Lifetime;
use crate::ir::inst::{Opcode, Operand};
use crate::ir::locations::{Holder, Locations};
use expiry::Expiry;
use facts::{Fact, Facts};

/// This keeps the analysis linear. Past it, each block starts with no facts.
const MAX_ROUNDS: usize = 12;
/// Facts that have expired are dropped at the end of each block, and after this many instructions.
const PRUNED_EVERY: u32 = 32;

/// For each slot that shares its bytes with another, the records that declare a variable in it, each
/// with its constant.
type SharedSlots = HashMap<SlotId, Vec<(u32, u32)>>;

pub fn run(function: &mut Function) {
    if function.info.debug.notes.is_empty() {
        return;
    }
    let shared_slots = sort_declarations(function);
    if function.info.debug.origins.is_empty() {
        return;
    }
    let locations = std::mem::take(&mut function.info.debug.locations);
    let mut tracker = Tracker::new(function, shared_slots, locations);
    tracker.solve();
    let Tracker { tags, facts, .. } = tracker;
    function.code.insts.iter_mut().zip(tags.iter()).for_each(|(inst, &tag)| inst.debug_tag = tag);
    function.info.debug.locations = facts.locations;
}

/// A declaration holds throughout the function, unless another slot takes the bytes at other times.
fn sort_declarations(function: &mut Function) -> SharedSlots {
    let mut shared = SharedSlots::default();
    for (slot, &owner) in (0..).map(SlotId).zip(&function.slot_owners) {
        if slot != owner {
            shared.extend([slot, owner].map(|slot| (slot, Vec::new())));
        }
    }
    let debug = &mut function.info.debug;
    for index in 0..debug.notes.len() {
        if let NoteEvent::Record(record, value @ NoteValue::Interned(constant)) =
            debug.notes[index].event
            && let Some(place) = debug.declared_place(record, value)
        {
            match place {
                FramePlace::Slot(slot) if let Some(declared) = shared.get_mut(&slot) => {
                    declared.push((record, constant))
                }
                _ => debug.declared.push((record, constant)),
            }
        }
    }
    shared
}

struct Tracker<'a> {
    function: &'a Function,
    debug: &'a DebugInfo,
    shared_slots: SharedSlots,
    expiry: Expiry,
    /// For each block and one more, where its notes start.
    first_notes: Vec<u32>,
    facts: Facts,
    /// The block whose notes are taking effect, and those that have yet to.
    notes_block: BlockId,
    pending: Range<u32>,
    current: InstId,
    /// The snapshot before each instruction.
    tags: IdVec<InstId, u32>,
}

impl<'a> Tracker<'a> {
    fn new(function: &'a Function, shared_slots: SharedSlots, locations: Locations) -> Self {
        let debug = &function.info.debug;
        let mut first_notes = vec![0; function.code.cfg.blocks.len() + 1];
        debug.notes.iter().for_each(|note| first_notes[note.block.0 as usize + 1] += 1);
        (1..first_notes.len()).for_each(|block| first_notes[block] += first_notes[block - 1]);
        Tracker {
            function,
            debug,
            shared_slots,
            expiry: Expiry::new(function),
            first_notes,
            facts: Facts::new(locations),
            notes_block: BlockId::ENTRY,
            pending: 0..0,
            current: InstId(0),
            tags: IdVec::filled(function.code.insts.len(), 0),
        }
    }

    fn solve(&mut self) {
        let cfg = &self.function.code.cfg;
        let mut exits: IdVec<BlockId, Option<Vec<Fact>>> = IdVec::filled(cfg.blocks.len(), None);
        let mut entries = exits.clone();
        // The block at whose end `facts` stands.
        let mut last = None;
        let is_settled = dataflow::solve(cfg, Direction::Forward, MAX_ROUNDS, |block| {
            let sources = cfg.predecessors(block);
            if last.is_none_or(|last| sources != [last]) {
                let mut known = sources.iter().filter_map(|&source| exits[source].as_deref());
                let mut common = known.next().unwrap_or_default().to_vec();
                known.for_each(|other| facts::keep_common(&mut common, other));
                if entries[block].as_deref().is_some_and(|old| facts::are_same(old, &common)) {
                    return false;
                }
                self.facts.restart(&common);
                entries[block] = (sources.len() > 1).then_some(common);
            }
            self.visit(block);
            last = Some(block);
            let exit = self.facts.all();
            let has_changed =
                !exits[block].as_deref().is_some_and(|old| facts::are_same(old, exit));
            if has_changed {
                exit.clone_into(exits[block].get_or_insert_default());
            }
            has_changed
        });
        if !is_settled {
            for block in cfg.blocks.ids() {
                self.facts.restart(&[]);
                self.visit(block);
            }
        }
    }

    fn visit(&mut self, block: BlockId) {
        let code = &self.function.code;
        let insts = code.cfg.blocks[block].insts;
        self.take_up_notes(block);
        // The next instruction that has a node, or the terminator.
        let mut ahead = insts.start;
        for id in insts.iter() {
            let inst = &code.insts[id];
            self.current = id;
            if id.0 % PRUNED_EVERY == 0 {
                self.facts.retain(|subject| self.expiry.is_needed(subject, id));
            }
            // It may define the arguments, which the first notes name.
            if inst.opcode != Opcode::Nothing && ahead <= id {
                ahead = (id.0..insts.last().0)
                    .map(InstId)
                    .find(|&later| self.position(&code.insts[later]).is_some())
                    .unwrap_or(insts.last());
                self.advance_to(ahead, insts.last());
            }
            self.before(inst);
            self.tags[id] = self.facts.snapshot();
            self.after(inst);
        }
        let next = code.cfg.successors(block).min().map(|next| code.cfg.blocks[next].insts.start);
        self.facts.retain(|subject| next.is_some_and(|next| self.expiry.is_needed(subject, next)));
    }

    fn origin(&self, inst: &Inst) -> Option<&'a Origin> {
        self.debug.origins.get((inst.debug_tag as usize).wrapping_sub(1))
    }

    fn position(&self, inst: &Inst) -> Option<(BlockId, u32)> {
        if inst.opcode == Opcode::Nothing { None } else { self.origin(inst)?.position }
    }

    fn take_up_notes(&mut self, block: BlockId) {
        self.notes_block = block;
        self.pending = self.first_notes[block.0 as usize]..self.first_notes[block.0 as usize + 1];
    }

    /// Applies the notes that come before the node of the instruction `id`.
    ///
    /// That happens before the moves that lead up to it. They are the first code of its line, so a
    /// breakpoint stops at them, and must find the last line's assignments done.
    fn advance_to(&mut self, id: InstId, terminator: InstId) {
        let position = self.position(&self.function.code.insts[id]);
        // Shrink-wrapping may have put a copy of a later block here.
        if let Some((block, _)) = position
            && block > self.notes_block
        {
            self.apply_notes(u32::MAX);
            self.take_up_notes(block);
        }
        match position {
            _ if id == terminator => self.apply_notes(u32::MAX),
            Some((block, node)) if block == self.notes_block => self.apply_notes(node),
            _ => {}
        }
    }

    fn apply_notes(&mut self, up_to: u32) {
        for note in
            self.debug.notes[indices(&self.pending)].iter().take_while(|note| note.before <= up_to)
        {
            self.pending.start += 1;
            match note.event {
                NoteEvent::Record(record, value)
                    if self.debug.declared_place(record, value).is_some() => {}
                NoteEvent::Record(record, value) => self.record(record, value),
                NoteEvent::Lifetime(slot, lifetime) => self.lifetime(slot, lifetime),
            }
        }
    }

    fn record(&mut self, record: u32, value: NoteValue) {
        let tables = &self.debug.tables;
        let record = &tables.records[record as usize];
        let variable = &tables.variables[record.variable.index()];
        if variable.neighbours.len() > 1 {
            for other in variable.neighbours.clone().map(VariableId) {
                let bits = &tables.variables[other.index()].bits;
                if other != record.variable
                    && bits.start < variable.bits.end
                    && variable.bits.start < bits.end
                {
                    self.facts.forget(other);
                }
            }
        }
        let is_needed = self.expiry.is_needed(record.variable.into(), self.current);
        let is_assigned = match value {
            _ if !is_needed => false,
            NoteValue::Interned(constant) => self.facts.assign(record, Holder::Constant(constant)),
            NoteValue::Recorded(value) => self.facts.assign_value(record, value),
            NoteValue::Awaited(value) => {
                self.facts.assign_value(record, value)
                    || self.facts.assign(record, Holder::Awaited(value))
            }
            NoteValue::Gone | NoteValue::Reg(_) | NoteValue::Constant(_) => false,
        };
        if !is_assigned {
            self.facts.forget(record.variable);
        }
    }

    fn lifetime(&mut self, slot: SlotId, lifetime: Lifetime) {
        let Some(declared) = self.shared_slots.get(&slot) else { return };
        match lifetime {
            Lifetime::Starts => {
                for &(record, constant) in declared {
                    self.facts.assign(&self.debug.tables.records[record as usize], Holder::Constant(constant));
                }
            }
            Lifetime::Ends => self.facts.forget_constants(|constant| {
                matches!(self.debug.constants[constant as usize], Constant::Frame(FramePlace::Slot(own), _) if own == slot)
            }),
        }
    }

    /// A debugger may stop within an instruction that stands for several, or in a callee. So what
    /// such an instruction destroys is gone before it.
    fn before(&mut self, inst: &Inst) {
        let frame = &self.function.frame;
        match inst.opcode {
            Opcode::Native(_)
            | Opcode::Idiom(_)
            | Opcode::Copy
            | Opcode::Nothing
            | Opcode::Jump
            | Opcode::Branch(_) => {}
            Opcode::Return | Opcode::TailCall if self.is_destructive_exit(inst) => {
                self.facts.restart(&[])
            }
            Opcode::Return | Opcode::TailCall => {
                let frame_pointer = frame.kind.has_frame_pointer.then_some(Reg::RBP);
                self.facts
                    .clobber(inst.writes() | frame.pushed | frame.saved_vectors | frame_pointer);
            }
            Opcode::Call(_) | Opcode::TlsCall(_) => {
                self.facts.clobber(inst.writes());
                self.facts.clobber_upper_halves();
            }
            _ => self.facts.clobber(inst.writes()),
        }
    }

    /// Whether leaving does more than restore the saved registers. It may lose the stack pointer
    /// that a realigned frame's slots are found from, clear registers, or overwrite the frame.
    fn is_destructive_exit(&self, exit: &Inst) -> bool {
        self.function.frame.kind.realignment.is_some()
            || self.function.info.options.zeroed_registers.is_some()
            || (exit.opcode == Opcode::TailCall && exit.moved_argument_bytes() > 0)
    }

    fn after(&mut self, inst: &Inst) {
        if let Some(copy) = inst.as_move() {
            self.facts.copy(copy);
        } else {
            let written = inst.writes();
            self.facts.clobber(written);
            if inst.opcode == Opcode::Native(isa::VZEROUPPER) {
                self.facts.clobber_upper_halves();
            }
            if let Some(slot) = written_slot(inst) {
                self.facts.overwrite(slot);
            }
        }
        let Some(origin) = self.origin(inst) else { return };
        for &(site, value) in &self.debug.results[indices(&origin.results)] {
            let storage = match site {
                ResultSite::Fixed(reg) => Some(Storage::Reg(reg)),
                ResultSite::Operand(index) => match inst.operands().get(usize::from(index)) {
                    Some(Operand::Mem(bytes)) if index == 0 && *bytes >= value.bytes => {
                        written_slot(inst)
                    }
                    operand => operand.and_then(|operand| operand.reg()).map(Storage::Reg),
                },
            };
            match storage {
                Some(Storage::Reg(reg)) if !inst.writes().contains(reg) => {}
                Some(storage) => self.facts.define(value, storage),
                None => {}
            }
        }
        self.facts.bind(&self.debug.bindings[indices(&origin.bindings)]);
    }
}

/// The spill slot that an instruction may write.
fn written_slot(inst: &Inst) -> Option<Storage> {
    let only_reads = matches!(
        inst.opcode,
        Opcode::Native(isa::CMP | isa::TEST)
            | Opcode::Call(_)
            | Opcode::Divide(_)
            | Opcode::IndirectJump(_)
    );
    let is_first = matches!(inst.operands(), [Operand::Mem(_), ..]);
    if is_first && !only_reads { inst.spill_slot().map(Storage::Slot) } else { None }
}
