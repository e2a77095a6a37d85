//! The last instruction at which each variable is in scope, and at which a note may name each value.
//!
//! Constants and spill slots would otherwise keep their facts to the function's end. Forgetting is
//! always safe, so nothing here can make a location wrong.

use super::facts::Subject;
use crate::ids::{BlockId, IdVec, InstId, indices};
use crate::ir::allocated::Function;
use crate::ir::cfg::Cfg;
use crate::ir::debug::{NoteEvent, NoteValue, ValueId};

pub struct Expiry {
    /// `None` for one that nobody can ask for.
    variables: Vec<Option<InstId>>,
    values: Vec<Option<InstId>>,
}

impl Expiry {
    pub fn new(function: &Function) -> Expiry {
        let (debug, loops) = (&function.info.debug, Loops::new(&function.code.cfg));
        let scope_ends = scope_ends(function);
        let mut variables = vec![None; debug.tables.variables.len()];
        let mut values = Values::default();
        for note in debug.notes.iter().rev() {
            let NoteEvent::Record(record, value) = note.event else { continue };
            let variable = debug.tables.records[record as usize].variable.index();
            let end = scope_ends[debug.tables.variables[variable].scope as usize];
            // The first note comes last here, and decides.
            variables[variable] =
                end.map(|(block, inst)| loops.last_inst(note.block, block).unwrap_or(inst));
            if let (NoteValue::Recorded(value) | NoteValue::Awaited(value), Some(_)) = (value, end)
            {
                values.need(value, note.block);
            }
        }
        for origin in &debug.origins {
            let block = origin.position.map_or(BlockId::ENTRY, |position| position.0);
            debug.results[indices(&origin.results)]
                .iter()
                .for_each(|(_, value)| values.define(value.id, block));
            for &(parameter, argument) in &debug.bindings[indices(&origin.bindings)] {
                values.define(parameter.id, block);
                values.need(argument, block);
            }
        }
        let values = values.0.into_iter().map(|(first, last)| {
            let (first, last) = (first?, last?);
            Some(
                loops.last_inst(first, last).unwrap_or(function.code.cfg.blocks[last].insts.last()),
            )
        });
        Expiry { variables, values: values.collect() }
    }

    /// Whether it may be asked for at `inst` or a later one.
    #[inline]
    pub fn is_needed(&self, subject: Subject, inst: InstId) -> bool {
        let last = match subject.split() {
            Ok(variable) => self.variables[variable.index()],
            Err(value) => self.values[value.index()],
        };
        last >= Some(inst)
    }
}

/// For each value, the first block that defines it and the last that needs it.
#[derive(Default)]
struct Values(Vec<(Option<BlockId>, Option<BlockId>)>);

impl Values {
    fn entry(&mut self, value: ValueId) -> &mut (Option<BlockId>, Option<BlockId>) {
        if self.0.len() <= value.index() {
            self.0.resize(value.index() + 1, (None, None));
        }
        &mut self.0[value.index()]
    }

    fn define(&mut self, value: ValueId, block: BlockId) {
        self.entry(value).0.get_or_insert(block);
    }

    fn need(&mut self, value: ValueId, block: BlockId) {
        let (_, last) = self.entry(value);
        *last = (*last).max(Some(block));
    }
}

/// For each scope, the last instruction in it, with its block.
fn scope_ends(function: &Function) -> Vec<Option<(BlockId, InstId)>> {
    let (tables, code) = (&function.info.debug.tables, &function.code);
    let last =
        code.cfg.blocks.ids().next_back().map(|block| (block, code.cfg.blocks[block].insts.last()));
    if tables.scopes.is_empty() {
        return vec![last; tables.parents.len()];
    }
    let mut ends = vec![None; tables.parents.len()];
    for block in code.cfg.blocks.ids() {
        for (id, inst) in code.cfg.blocks[block].insts.iter().zip(code.body(block)) {
            if let Some(&scope) = tables.scopes.get(inst.location.0 as usize) {
                ends[scope as usize] = Some((block, id));
            }
        }
    }
    for (scope, &parent) in tables.parents.iter().enumerate().rev() {
        ends[parent as usize] = ends[parent as usize].max(ends[scope]);
    }
    ends[0] = last;
    ends
}

/// The blocks of a loop are consecutive, from its header to its last latch.
struct Loops<'a> {
    cfg: &'a Cfg,
    /// For a header, the loop's last block.
    ends: IdVec<BlockId, Option<BlockId>>,
    /// For each block, the header of the innermost loop that it is in and does not head.
    outer: IdVec<BlockId, Option<BlockId>>,
}

impl<'a> Loops<'a> {
    /// Deeper loops are taken to be none.
    const MAX_DEPTH: usize = 16;

    fn new(cfg: &'a Cfg) -> Self {
        let last_latch =
            |block| cfg.predecessors(block).last().copied().filter(|&last| last >= block);
        let ends: IdVec<BlockId, _> = cfg.blocks.ids().map(last_latch).collect();
        let mut open: Vec<BlockId> = Vec::new();
        let outer = cfg.blocks.ids().map(|block| {
            while open.pop_if(|&mut header| ends[header] < Some(block)).is_some() {}
            let outer = open.last().copied();
            if ends[block].is_some() && open.len() < Loops::MAX_DEPTH {
                open.push(block);
            }
            outer
        });
        Loops { cfg, outer: outer.collect(), ends }
    }

    /// The end of the outermost loop that is entered between `from` and `to`, if there is one. What
    /// is made in the first and needed in the second must last round it.
    fn last_inst(&self, from: BlockId, to: BlockId) -> Option<InstId> {
        let headers = std::iter::successors(Some(to), |&block| self.outer[block]);
        let last = headers
            .take_while(|&header| header > from)
            .filter_map(|header| self.ends[header])
            .max()?;
        Some(self.cfg.blocks[last].insts.last())
    }
}
