//! Tells the describer where each instruction comes from, and where the variables are before it.

use super::*;
use crate::variables::Tracker;
use faro_mc::{Describer, Place};

pub(super) struct Description<'a> {
    describer: &'a mut dyn Describer,
    /// `None` if the function has no variables.
    tracker: Option<Tracker<'a>>,
    places: Vec<(u32, Place)>,
}

impl<'a> Description<'a> {
    pub fn new(unit: &'a Unit, frame: &Frame, describer: &'a mut dyn Describer) -> Self {
        let tracker = (!unit.mir.notes.is_empty()).then(|| {
            let mut tracker = Tracker::new(unit.mir, &unit.variables, &unit.claims);
            let fixed = tracker.fixed_places(unit.dag, frame);
            fixed.into_iter().for_each(|(subject, place)| describer.fix(subject, place));
            tracker
        });
        Description { describer, tracker, places: Vec::new() }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn describe_block(&mut self, block: usize) {
        let Some(Description { describer, tracker, .. }) = &mut self.description else { return };
        // The allocator's moves at the start of a block do not belong to the code laid out before it.
        let mut locations = self.function.body(block).iter().map(|inst| inst.location);
        if block != 0
            && let Some(first) = locations.find(|&location| location != Location::NONE)
        {
            describer.locate(self.out, first.0);
        }
        if let Some(tracker) = tracker {
            tracker.enter(block);
        }
    }

    /// Goes just before the code of `inst`.
    #[inline]
    pub(super) fn describe(&mut self, inst: &Inst, is_last: bool, has_code: bool) {
        let Some(Description { describer, tracker, places }) = &mut self.description else {
            return;
        };
        if has_code && inst.location != Location::NONE {
            describer.locate(self.out, inst.location.0);
        }
        if let Some(tracker) = tracker {
            tracker.before(inst, is_last);
            if has_code && tracker.news(&self.frame, places) {
                describer.place(self.out, places);
            }
            tracker.after(inst);
        }
    }
}
