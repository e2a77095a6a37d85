//! Follows one function as it is compiled: its lines, the ranges of its scopes, and its variables.

mod assignments;
mod history;
mod metadata;
mod scopes;
mod variables;

use std::ops::Range;

use faro_ir::metadata::{Attachment, DebugLoc, DebugUse, Field, Kind};
use faro_ir::{Error, Function, Md, Result};
use faro_mc::{Claim, Describer, Fragment, Location, Place};

use crate::{DebugInfo, Map};
use history::History;
pub use history::{LocationEntry, Whereabouts};
use metadata::Cache;
pub use metadata::size_of;
pub use scopes::CallSite;
use scopes::Scopes;
use variables::Variables;

/// From one [mark](Fragment::mark) up to another.
pub type MarkRange = Range<u32>;

/// What is kept of a function once it is written.
pub struct FunctionInfo {
    pub fragment: u32,
    pub unit: u32,
    /// Those that have code. The first is the function, and each other comes after its parent.
    pub scopes: Vec<ScopeInfo>,
    pub ranges: Vec<MarkRange>,
    /// Sorted by scope, with the parameters first and in order.
    pub locals: Vec<LocalInfo>,
    pub location_entries: Vec<LocationEntry>,
    /// The bytes of all location descriptions.
    pub descriptions: Vec<u8>,
}

/// One copy of a subprogram or a lexical block.
pub struct ScopeInfo {
    pub node: Md,
    pub parent: u32,
    pub call: Option<CallSite>,
    /// In [`FunctionInfo::ranges`].
    pub ranges: Range<usize>,
}

/// One copy of a `DILocalVariable`.
pub struct LocalInfo {
    pub node: Md,
    pub scope: u32,
    /// Its place among the parameters, from 1; 0 for any other variable.
    pub parameter: u32,
    pub whereabouts: Whereabouts,
}

/// The memory that one thread reuses.
#[derive(Default)]
pub struct Scratch {
    cache: Cache,
    scopes: Scopes,
    variables: Variables,
    history: History,
    /// The fragment's number for each `DIFile`.
    files: Map<Md, u32>,
}

/// Describes one function.
pub struct Recorder<'a> {
    info: &'a DebugInfo<'a>,
    function: &'a Function<'a>,
    scratch: &'a mut Scratch,
    unit: u32,
    /// The file and line of the prologue.
    opening: (Option<Md>, u32),
    last_location: Option<DebugLoc>,
    last_row: Option<Location>,
    is_past_prologue: bool,
    /// The first, since the code generator expects none.
    error: Option<Error>,
    claims: Vec<Claim>,
    subjects: Vec<(u32, u32)>,
    places: Vec<(u32, Place)>,
}

impl<'a> Recorder<'a> {
    /// Reads the function's debug records. `None` if it has no debug information.
    pub fn new(
        info: &'a DebugInfo<'a>,
        function: &'a Function<'a>,
        scratch: &'a mut Scratch,
    ) -> Result<Option<Recorder<'a>>> {
        let Some(subprogram) = function.own_attachment(Attachment::Dbg) else { return Ok(None) };
        let node = info.module.node(subprogram)?;
        let unit = node.node(Field::Unit).and_then(|unit| info.unit_numbers.get(&unit));
        let (Kind::Subprogram, Some(&unit)) = (node.kind, unit) else { return Ok(None) };
        let line = match node.int(Field::ScopeLine) {
            0 => node.int(Field::Line),
            line => line,
        };
        scratch.cache.learn_scope(subprogram, &node);
        scratch.scopes.reset(subprogram);
        scratch.variables.read(function, &mut scratch.cache, &mut scratch.scopes)?;
        scratch.history.clear();
        empty(&mut scratch.files);
        // ADAPTER
        let v = &scratch.variables;
        let mut subjects: Vec<(u32, u32)> =
            v.records.iter().map(|r| (r.variable, r.expression)).collect();
        subjects.sort_unstable();
        subjects.dedup();
        let claims = v
            .records
            .iter()
            .map(|r| {
                let from = |variable| subjects.partition_point(|s| s.0 < variable) as u32;
                let fragment = &v.fragments[r.variable as usize];
                Claim {
                    subject: subjects.partition_point(|&s| s < (r.variable, r.expression)) as u32,
                    siblings: from(fragment.neighbours.start)..from(fragment.neighbours.end),
                    bits: fragment.bits.clone(),
                    literal: r.is_constant.then_some(0),
                    is_declaration: r.is_fixed,
                }
            })
            .collect();
        Ok(Some(Recorder {
            info,
            function,
            scratch,
            unit,
            opening: (node.node(Field::File), line as u32),
            last_location: None,
            last_row: None,
            is_past_prologue: false,
            error: None,
            claims,
            subjects,
            places: Vec::new(),
        }))
    }

    /// The point and the operand of each record that the code generator is to follow.
    pub fn uses(&self) -> &[DebugUse] {
        &self.scratch.variables.uses
    }

    /// Goes before the function's first byte.
    pub fn begin(&mut self, f: &mut Fragment) -> Result<()> {
        f.set_unit(self.unit);
        f.mark();
        let (file, line) = self.opening;
        self.row(f, file, line, 0, Row::Plain)
    }

    fn row(
        &mut self,
        f: &mut Fragment,
        file: Option<Md>,
        line: u32,
        column: u32,
        kind: Row,
    ) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        let file = match self.scratch.files.get(&file) {
            Some(&number) => number,
            None => {
                let number = f.source_file(self.scratch.cache.file(self.info.module, file)?);
                *self.scratch.files.entry(file).or_insert(number)
            }
        };
        let ends_prologue = kind == Row::EndsPrologue;
        let is_new_line = self.last_row.is_none_or(|last| (last.file, last.line) != (file, line));
        if is_new_line || ends_prologue || self.last_row.is_some_and(|last| last.column != column) {
            let is_statement = line != 0 && (is_new_line || ends_prologue);
            let row = Location { file, line, column, is_statement, ends_prologue };
            f.location(row);
            self.last_row = Some(row);
        }
        Ok(())
    }

    fn move_to(&mut self, f: &mut Fragment, location: DebugLoc) -> Result<()> {
        let module = self.info.module;
        let location = module.location(location)?;
        let Scratch { cache, scopes, .. } = &mut *self.scratch;
        let (scope, file) = scopes.resolve(module, cache, location.scope, location.inlined_at)?;
        if scope != scopes.current {
            scopes.switch(scope, f.mark());
        }
        let ends_prologue = !self.is_past_prologue && location.line != 0;
        self.is_past_prologue |= ends_prologue;
        let kind = if ends_prologue { Row::EndsPrologue } else { Row::Plain };
        self.row(f, file, location.line, location.column, kind)
    }

    /// Goes after the function's last byte.
    pub fn finish(mut self, f: &mut Fragment) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let Scratch { scopes, variables, history, .. } = self.scratch;
        let mut info = FunctionInfo {
            fragment: f.number(),
            unit: self.unit,
            scopes: Vec::new(),
            ranges: Vec::new(),
            locals: Vec::new(),
            location_entries: Vec::new(),
            descriptions: Vec::new(),
        };
        let scope_numbers = scopes.finish(f.mark(), &mut info);
        history.finish(variables, &scope_numbers, &mut info);
        self.info.functions.lock().expect("pushing does not panic").push(info);
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Plain,
    EndsPrologue,
}

/// Clearing a map takes time in proportion to its capacity, so one huge function must not slow the rest.
fn empty<K: Eq + std::hash::Hash, V>(map: &mut Map<K, V>) {
    map.clear();
    map.shrink_to(1024);
}

impl Describer for Recorder<'_> {
    fn claims(&self) -> &[Claim] {
        &self.claims
    }

    fn locate(&mut self, fragment: &mut Fragment, instruction: u32) {
        let Some(&Some(location)) = self.function.locations.get(instruction as usize) else {
            return;
        };
        if self.last_location.replace(location) != Some(location)
            && let Err(error) = self.move_to(fragment, location)
        {
            self.error.get_or_insert(error);
        }
    }

    fn place(&mut self, fragment: &mut Fragment, places: &[(u32, Place)]) {
        if self.places == places {
            return;
        }
        let mark = fragment.mark();
        let lacks = |all: &[(u32, Place)], one: &(u32, Place)| {
            !all.binary_search_by_key(&one.0, |place| place.0).is_ok_and(|at| all[at] == *one)
        };
        for &(subject, _) in self.places.iter().filter(|old| lacks(places, old)) {
            self.scratch.history.push(mark, self.subjects[subject as usize].0, None);
        }
        for &(subject, place) in places.iter().filter(|new| lacks(&self.places, new)) {
            let (variable, expression) = self.subjects[subject as usize];
            self.scratch.history.push(mark, variable, Some((expression, place)));
        }
        places.clone_into(&mut self.places);
    }

    fn fix(&mut self, subject: u32, place: Place) {
        let (variable, expression) = self.subjects[subject as usize];
        self.scratch.history.push(0, variable, Some((expression, place)));
    }
}
