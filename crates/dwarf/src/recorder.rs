//! Follows one function as it is written: its lines, the ranges of its scopes, and its variables.

use faro_ir::metadata::{self, Attachment, DebugLoc};
use faro_ir::{Error, Function, Md, Result};
use faro_mc::{Claim, Describer, Fragment, Label, Location, Place};
use rustc_hash::FxHashMap;

use crate::code::{self, Code, Whereabouts};
use crate::lists::Kind;
use crate::scopes::Scopes;
use crate::variables::Variables;
use crate::{Unit, source_file};

/// The memory that one thread reuses.
#[derive(Default)]
pub struct Scratch {
    scopes: Scopes,
    /// The labels in the code, in order. Ranges refer to them by index.
    marks: Vec<Label>,
    /// The fragment's number for each `DIFile`.
    files: FxHashMap<Md, u32>,
}

/// Describes one function.
pub struct Recorder<'a> {
    unit: &'a Unit<'a>,
    function: &'a Function<'a>,
    scratch: &'a mut Scratch,
    variables: Variables,
    last_location: Option<DebugLoc>,
    last_row: Option<Location>,
    is_past_prologue: bool,
    /// The first, since a [`Describer`] cannot fail.
    error: Option<Error>,
}

impl<'a> Recorder<'a> {
    /// Begins at the function's first byte. `None` if the function has no debug information.
    pub fn begin(
        unit: &'a Unit<'a>,
        function: &'a Function<'a>,
        scratch: &'a mut Scratch,
        f: &mut Fragment,
    ) -> Result<Option<Recorder<'a>>> {
        let Some(subprogram) = function.own_attachment(Attachment::Dbg) else { return Ok(None) };
        let node = unit.module.node(subprogram)?;
        if node.kind != metadata::Kind::Subprogram
            || node.node("unit").is_none_or(|source| !unit.sources.contains(&source))
        {
            return Ok(None);
        }
        scratch.scopes.reset(subprogram);
        scratch.marks.clear();
        scratch.files = FxHashMap::default();
        let variables = Variables::new(function, &mut scratch.scopes)?;
        let mut recorder = Recorder {
            unit,
            function,
            scratch,
            variables,
            last_location: None,
            last_row: None,
            is_past_prologue: false,
            error: None,
        };
        recorder.mark(f);
        let start = f.debug_symbol(f.number(), code::START);
        f.define(start);
        let line = [node.int("scopeLine"), node.int("line")].into_iter().find(|&line| line != 0);
        recorder.row(f, node.node("file"), line.unwrap_or(0) as u32, 0, false)?;
        Ok(Some(recorder))
    }

    fn mark(&mut self, f: &mut Fragment) -> u32 {
        self.scratch.marks.push(f.here());
        self.scratch.marks.len() as u32 - 1
    }

    fn row(
        &mut self,
        f: &mut Fragment,
        file: Option<Md>,
        line: u32,
        column: u32,
        ends_prologue: bool,
    ) -> Result<()> {
        let Some(file) = file else { return Ok(()) };
        let file = match self.scratch.files.get(&file) {
            Some(&number) => number,
            None => {
                let number = f.source_file(source_file(&self.unit.module.node(file)?));
                *self.scratch.files.entry(file).or_insert(number)
            }
        };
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
        let module = self.unit.module;
        let location = module.location(location)?;
        let (scope, file) =
            self.scratch.scopes.resolve(module, location.scope, location.inlined_at)?;
        if scope != self.scratch.scopes.current {
            let mark = self.mark(f);
            self.scratch.scopes.switch(scope, mark);
        }
        let ends_prologue = !self.is_past_prologue && location.line != 0;
        self.is_past_prologue |= ends_prologue;
        self.row(f, file, location.line, location.column, ends_prologue)
    }

    /// Ends after the function's last byte, and writes its lists.
    pub fn finish(mut self, f: &mut Fragment) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let (last, end) = (self.mark(f), f.debug_symbol(f.number(), code::END));
        f.define(end);
        self.variables.update(&[], || last);
        self.scratch.scopes.close(last);

        let text = f.current_section();
        let mut code = Code { fragment: f.number(), scopes: Vec::new(), variables: Vec::new() };
        let mut symbols = code::END + 1..;
        let mut define = |f: &mut Fragment| {
            let number = symbols.next().unwrap_or_default();
            let symbol = f.debug_symbol(f.number(), number);
            f.define(symbol);
            number
        };
        let kept = self.write_scopes(f, &mut code, &mut define);
        self.write_variables(f, &mut code, &kept, &mut define);
        f.section(&text);
        self.unit.functions.lock().expect("pushing does not panic").push(code);
        Ok(())
    }

    /// Returns the index in `code` of each scope that is described. A block is only if it has variables.
    fn write_scopes(
        &self,
        f: &mut Fragment,
        code: &mut Code,
        define: &mut impl FnMut(&mut Fragment) -> u32,
    ) -> Vec<Option<u32>> {
        let (Scratch { scopes, marks, .. }, lists) = (&*self.scratch, self.unit.lists);
        let mut has_variables = vec![false; scopes.list.len()];
        self.variables
            .list
            .iter()
            .for_each(|variable| has_variables[variable.scope as usize] = true);
        // For each scope, the nearest one around it that is described, or itself.
        let (mut kept, mut nearest) = (vec![Some(0)], vec![0]);
        code.scopes.push(code::Scope {
            node: scopes.list[0].node,
            parent: 0,
            call: None,
            ranges: 0,
        });
        f.section(&lists.section(Kind::Ranges));
        for (index, scope) in (0..).zip(&scopes.list).skip(1) {
            let (ranges, parent) = (scopes.ranges_of(index), nearest[scope.parent as usize]);
            let is_kept =
                !ranges.is_empty() && (scope.call.is_some() || has_variables[index as usize]);
            kept.push(is_kept.then_some(code.scopes.len() as u32));
            nearest.push(if is_kept { code.scopes.len() as u32 } else { parent });
            if is_kept {
                code.scopes.push(code::Scope {
                    node: scope.node,
                    parent,
                    call: scope.call,
                    ranges: define(f),
                });
                let entries = ranges
                    .iter()
                    .map(|&(_, start, end)| (marks[start as usize], marks[end as usize], &[][..]));
                lists.write(f, Kind::Ranges, marks[0], entries);
            }
        }
        kept
    }

    fn write_variables(
        &mut self,
        f: &mut Fragment,
        code: &mut Code,
        kept: &[Option<u32>],
        define: &mut impl FnMut(&mut Fragment) -> u32,
    ) {
        let (Scratch { scopes, marks, .. }, lists) = (&*self.scratch, self.unit.lists);
        let mut history = std::mem::take(&mut self.variables.history);
        // A place is followed beyond its variable's scope, where nobody asks for it.
        history.retain(|stretch| {
            let ranges = scopes.ranges_of(self.variables.list[stretch.variable as usize].scope);
            let next = ranges.partition_point(|range| range.2 <= stretch.marks.start);
            ranges.get(next).is_some_and(|range| range.1 < stretch.marks.end)
        });
        history.sort_by_key(|stretch| stretch.variable);
        if !history.is_empty() {
            f.section(&lists.section(Kind::Locations));
        }
        let mut histories = history.chunk_by(|a, b| a.variable == b.variable).peekable();
        for index in 0..self.variables.list.len() {
            let stretches = histories.next_if(|stretches| stretches[0].variable as usize == index);
            let fixed = self.variables.fixed_location(index);
            let (variable, locations) = (&self.variables.list[index], &self.variables.locations);
            let Some(scope) = kept[variable.scope as usize] else { continue };
            let whereabouts = match stretches {
                Some(stretches) => {
                    let number = define(f);
                    let entries = stretches.iter().map(|stretch| {
                        (
                            marks[stretch.marks.start as usize],
                            marks[stretch.marks.end as usize],
                            &locations[stretch.location.clone()],
                        )
                    });
                    lists.write(f, Kind::Locations, marks[0], entries);
                    Whereabouts::Listed(number)
                }
                None if fixed.is_empty() => Whereabouts::Unknown,
                None => Whereabouts::Fixed(locations[fixed].to_vec()),
            };
            code.variables.push(code::Variable {
                node: variable.node,
                scope,
                parameter: variable.parameter,
                whereabouts,
            });
        }
    }
}

impl Describer for Recorder<'_> {
    fn claims(&self) -> &[Claim] {
        &self.variables.claims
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
        let marks = &mut self.scratch.marks;
        self.variables.update(places, || {
            marks.push(fragment.here());
            marks.len() as u32 - 1
        });
    }

    fn fix(&mut self, subject: u32, place: Place) {
        self.variables.fix(subject, place);
    }
}
