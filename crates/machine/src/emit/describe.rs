//! Tells the describer where each instruction comes from, and where the variables are before it.

use faro_dag::Location;
use faro_isa::{Reg, RegClass, Width};
use faro_mc::{self as mc, Describer, Place};

use super::Emitter;
use crate::ids::{BlockId, indices};
use crate::ir::allocated::{Function, Inst};
use crate::ir::debug::{Holder, NoteValue};

pub(super) struct Description<'a> {
    describer: &'a mut dyn Describer,
    /// The tag of the snapshot that was reported last.
    reported: u32,
    places: Vec<(u32, Place)>,
}

impl<'a> Description<'a> {
    pub fn new(function: &Function, describer: &'a mut dyn Describer) -> Self {
        let debug = &function.info.debug;
        for (index, note) in (0..).zip(&debug.notes).filter(|(_, note)| debug.is_declaration(note))
        {
            if let Some(place) = place(function, Holder::Noted(index)) {
                describer.fix(debug.records[note.record as usize].subject, place);
            }
        }
        Description { describer, reported: 0, places: Vec::new() }
    }
}

fn place(function: &Function, holder: Holder) -> Option<Place> {
    let name = |reg: Reg| {
        mc::Reg::of(reg, if reg.class() == RegClass::Gpr { Width::B64 } else { Width::B128 })
    };
    Some(match holder {
        Holder::Literal(literal) => Place::Literal(literal),
        Holder::Reg(reg) => Place::Register(name(reg)),
        Holder::Spill(slot) => {
            let (base, offset) = function.frame.spill(slot);
            Place::Memory(name(base), offset)
        }
        Holder::Noted(index) => match function.info.debug.notes[index as usize].value {
            NoteValue::Integer(bits) => Place::Integer(bits),
            NoteValue::Frame(place, within) => {
                let (base, offset) = function.frame.place(place)?;
                Place::Sum(name(base), offset.wrapping_add(within))
            }
            NoteValue::Gone | NoteValue::Reg(_) | NoteValue::Recorded(_) => return None,
        },
    })
}

impl Emitter<'_, '_> {
    pub(super) fn describe_block(&mut self, block: BlockId) {
        let Some(Description { describer, .. }) = &mut self.description else { return };
        // The allocator's moves at the start of a block do not belong to the code laid out before it.
        let mut locations = self.function.code.body(block).iter().map(|inst| inst.location);
        if block != BlockId::ENTRY
            && let Some(first) = locations.find(|&location| location != Location::NONE)
        {
            describer.locate(self.out, first.0);
        }
    }

    /// Goes just before the code of `inst`.
    #[inline]
    pub(super) fn describe(&mut self, inst: &Inst) {
        let Some(Description { describer, reported, places }) = &mut self.description else {
            return;
        };
        if inst.location != Location::NONE {
            describer.locate(self.out, inst.location.0);
        }
        let debug = &self.info.debug;
        if !debug.snapshots.is_empty()
            && std::mem::replace(reported, inst.debug_tag) != inst.debug_tag
        {
            let snapshot =
                inst.debug_tag.checked_sub(1).map(|index| &debug.snapshots[index as usize]);
            let holders = snapshot.map_or(&[][..], |range| &debug.locations[indices(range)]);
            places.clear();
            places.extend(
                holders.iter().filter_map(|&(variable, holder)| {
                    Some((variable, place(self.function, holder)?))
                }),
            );
            describer.place(self.out, places);
        }
    }
}
