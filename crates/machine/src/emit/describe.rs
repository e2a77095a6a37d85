//! Tells the sink of debug information where each instruction comes from, and where the variables
//! are before it.

use faro_dag::{FramePlace, Location};
use faro_isa::{Reg, RegClass, Width};
use faro_mc::{self as mc, DebugInfoSink, FrameAddress, VarBinding, VarLocation, VariableId};

use super::Emitter;
use crate::ids::BlockId;
use crate::ir::allocated::{Function, Inst};
use crate::ir::debug::Constant;
use crate::ir::inst::Opcode;
use crate::ir::locations::{Cursor, Holder};

pub(super) struct Description<'a> {
    sink: &'a mut dyn DebugInfoSink,
    cursor: Cursor,
    /// What was reported last.
    snapshot: u32,
    source: Location,
    /// The source of the next instruction, if that has none of its own.
    fallback: Location,
    instructions: Vec<u32>,
    changes: Vec<(VariableId, Option<VarBinding>)>,
}

impl<'a> Description<'a> {
    pub fn new(function: &Function, sink: &'a mut dyn DebugInfoSink) -> Self {
        let debug = &function.info.debug;
        for &(record, constant) in &debug.declared {
            let record = debug.tables.records[record as usize];
            if let Some(location) = locate(function, Holder::Constant(constant)) {
                sink.declare(record.variable, (record.expression, location));
            }
        }
        Description {
            sink,
            cursor: Cursor::new(if debug.locations.is_empty() {
                0
            } else {
                debug.tables.variables.len()
            }),
            snapshot: 0,
            source: Location::NONE,
            fallback: Location::NONE,
            instructions: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Leaves in `changes` what differs from the last snapshot.
    #[inline]
    fn move_to(&mut self, function: &Function, snapshot: u32) {
        let locations = &function.info.debug.locations;
        self.changes.clear();
        if !locations.is_empty() && std::mem::replace(&mut self.snapshot, snapshot) != snapshot {
            self.cursor.move_to(locations, snapshot, |(variable, held)| {
                let binding = held
                    .and_then(|(expression, holder)| Some((expression, locate(function, holder)?)));
                self.changes.push((variable, binding));
            });
        }
    }

    fn report(&mut self, function: &Function, out: &mut mc::Fragment, inst: &Inst) {
        let fallback = std::mem::replace(&mut self.fallback, Location::NONE);
        let source = if inst.location == Location::NONE { fallback } else { inst.location };
        self.instructions.clear();
        if source != Location::NONE && std::mem::replace(&mut self.source, source) != source {
            function.info.debug.expand_source(source, &mut self.instructions);
        }
        self.move_to(function, inst.debug_tag);
        if !self.instructions.is_empty() || !self.changes.is_empty() {
            self.sink.describe(out, &self.instructions, &self.changes);
        }
    }
}

fn locate(function: &Function, holder: Holder) -> Option<VarLocation> {
    Some(match holder {
        Holder::Reg(reg) => VarLocation::Register(name(reg)),
        Holder::Spill(slot) => {
            VarLocation::Memory(frame_address(function, function.frame.spill(slot)))
        }
        Holder::Constant(index) => match function.info.debug.constants[index as usize] {
            Constant::Integer(bits) => VarLocation::Integer(bits),
            // These move with the stack pointer.
            Constant::Frame(FramePlace::Outgoing, _) => return None,
            Constant::Frame(place, within) => {
                let (base, offset) = function.frame.place(place)?;
                VarLocation::Address(frame_address(function, (base, offset.wrapping_add(within))))
            }
        },
        Holder::Awaited(_) => return None,
    })
}

fn name(reg: Reg) -> mc::RegName {
    mc::RegName::of(reg, if reg.class() == RegClass::Vector { Width::B128 } else { Width::B64 })
}

/// The base register is right only between the prologue and an epilogue, so the CFA takes its place
/// wherever the distance between the two is fixed.
fn frame_address(function: &Function, (base, offset): (Reg, i64)) -> FrameAddress {
    let (frame, kind) = (&function.frame, function.frame.kind);
    let linkage = if kind.has_frame_pointer { 16 } else { 8 };
    let below_cfa = match base {
        Reg::RBP if kind.has_frame_pointer => linkage,
        Reg::RSP if kind.realignment.is_none() => {
            linkage + frame.pushed_bytes() + frame.adjustment as i64
        }
        _ => return FrameAddress { base: Some(name(base)), offset },
    };
    FrameAddress { base: None, offset: offset.wrapping_sub(below_cfa) }
}

impl Emitter<'_, '_> {
    /// Goes before the prologue, which leaves the arguments where they are unless it realigns the
    /// stack or probes it.
    pub(super) fn describe_entry(&mut self) {
        let Some(description) = &mut self.description else { return };
        let body = self.function.code.body(BlockId::ENTRY);
        if self.frame.kind.realignment.is_none()
            && self.frame.adjustment < crate::frame::PAGE
            && let Some(first) = body.iter().find(|inst| inst.opcode != Opcode::Nothing)
        {
            description.move_to(self.function, first.debug_tag);
            for &(variable, binding) in &description.changes {
                binding.into_iter().for_each(|binding| description.sink.declare(variable, binding));
            }
        }
    }

    /// The allocator's moves at the start of a block do not belong to the code laid out before it.
    pub(super) fn describe_block(&mut self, block: BlockId) {
        if let Some(description) = &mut self.description
            && block != BlockId::ENTRY
        {
            let mut sources = self.function.code.body(block).iter().map(|inst| inst.location);
            description.fallback =
                sources.find(|&source| source != Location::NONE).unwrap_or(Location::NONE);
        }
    }

    /// Goes just before the code of `inst`.
    #[inline]
    pub(super) fn describe(&mut self, inst: &Inst) {
        if let Some(description) = &mut self.description {
            description.report(self.function, self.out, inst);
        }
    }
}
