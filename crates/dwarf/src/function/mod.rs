//! Follows one function as it is compiled: its lines, the ranges of its scopes, and its variables.

mod assignments;
mod history;
mod metadata;
mod scopes;
mod variables;

use std::ops::Range;

use faro_ir::metadata::{Attachment, DebugUse, Field, Kind};
use faro_ir::{Error, Function, Md, Result};
use faro_mc::{DebugInfoSink, DebugTables, Fragment, Location, VarBinding, VariableId};

use crate::{DebugInfo, Map};
use history::History;
pub use history::{LocationEntry, Whereabouts};
use metadata::Cache;
pub use metadata::size_of;
pub use scopes::CallSite;
use scopes::{Scopes, Source};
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
    /// That of the prologue.
    opening: Source,
    last_row: Option<Location>,
    is_past_prologue: bool,
    /// The first, since the code generator expects none.
    error: Option<Error>,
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
        let Scratch { cache, scopes, variables, history, files } = scratch;
        cache.learn_scope(subprogram, &node);
        scopes.reset(subprogram, function);
        variables.read(function, cache, scopes)?;
        history.clear();
        empty(files);
        Ok(Some(Recorder {
            info,
            function,
            scratch,
            unit,
            opening: Source {
                scope: 0,
                file: node.node(Field::File),
                line: line as u32,
                column: 0,
            },
            last_row: None,
            is_past_prologue: false,
            error: None,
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
        self.row(f, self.opening, Row::Plain)
    }

    fn row(&mut self, f: &mut Fragment, source: Source, kind: Row) -> Result<()> {
        let Source { file: Some(file), line, column, .. } = source else { return Ok(()) };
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

    /// Returns the mark that it made, if the scope is another.
    fn move_to(&mut self, f: &mut Fragment, instructions: &[u32]) -> Result<Option<u32>> {
        let Scratch { cache, scopes, .. } = &mut *self.scratch;
        let mut common: Option<Source> = None;
        for &instruction in instructions {
            if let Some(source) = scopes.source(self.function, cache, instruction)? {
                common = Some(common.map_or(source, |other| scopes.merge(other, source)));
            }
        }
        let Some(source) = common else { return Ok(None) };
        let mark = (source.scope != scopes.current).then(|| f.mark());
        if let Some(mark) = mark {
            scopes.switch(source.scope, mark);
        }
        let ends_prologue = !self.is_past_prologue && source.line != 0;
        self.is_past_prologue |= ends_prologue;
        self.row(f, source, if ends_prologue { Row::EndsPrologue } else { Row::Plain })?;
        Ok(mark)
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

impl DebugInfoSink for Recorder<'_> {
    fn tables(&self) -> &DebugTables {
        &self.scratch.variables.tables
    }

    fn declare(&mut self, variable: VariableId, binding: VarBinding) {
        self.scratch.history.push(0, variable, Some(binding));
    }

    fn describe(
        &mut self,
        f: &mut Fragment,
        instructions: &[u32],
        changes: &[(VariableId, Option<VarBinding>)],
    ) {
        let mut mark = self.move_to(f, instructions).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            None
        });
        for &(variable, binding) in changes {
            self.scratch.history.push(*mark.get_or_insert_with(|| f.mark()), variable, binding);
        }
    }
}
