//! The scopes of one function: its blocks, and each copy of a function that was inlined into it.

use faro_ir::metadata::DebugLoc;
use faro_ir::{Function, Md, Module, Result, limits};

use super::metadata::Cache;
use super::{FunctionInfo, MarkRange, ScopeInfo, empty};
use crate::Map;

/// The call that a function was inlined into.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub file: Option<Md>,
    pub line: u32,
    pub column: u32,
}

/// Where an instruction comes from.
#[derive(Clone, Copy)]
pub struct Source {
    pub scope: u32,
    pub file: Option<Md>,
    pub line: u32,
    pub column: u32,
}

/// One copy of a source scope. Its parent has a lower index, and index 0 is the function.
struct Scope {
    node: Md,
    parent: u32,
    call: Option<CallSite>,
    depth: u32,
    /// The mark at which the range that the code is now in began.
    opened: u32,
    range_count: usize,
    /// Whether [`Scopes::source`] has found an instruction in it.
    has_instructions: bool,
}

impl Scope {
    fn new(node: Md, parent: u32, call: Option<CallSite>, depth: u32) -> Scope {
        Scope { node, parent, call, depth, opened: 0, range_count: 0, has_instructions: false }
    }
}

#[derive(Default)]
pub struct Scopes {
    /// For a node and the call that it was inlined into: its scope, and the file of its lines.
    known: Map<(Md, Option<Md>), (u32, Option<Md>)>,
    list: Vec<Scope>,
    /// By instruction, once it has been asked for.
    sources: Vec<Option<Source>>,
    /// Each range that has ended, with its scope.
    ranges: Vec<(u32, MarkRange)>,
    pub current: u32,
}

impl Scopes {
    pub fn reset(&mut self, subprogram: Md, function: &Function) {
        empty(&mut self.known);
        self.ranges.clear();
        self.list.clear();
        self.list.push(Scope { has_instructions: true, ..Scope::new(subprogram, 0, None, 0) });
        self.sources.clear();
        self.sources.resize(function.locations.len(), None);
        self.current = 0;
    }

    /// `None` for an instruction without a location.
    #[inline]
    pub fn source(
        &mut self,
        function: &Function,
        cache: &mut Cache,
        instruction: u32,
    ) -> Result<Option<Source>> {
        let index = instruction as usize;
        let Some(&Some(location)) = function.locations.get(index) else { return Ok(None) };
        if self.sources[index].is_none() {
            self.sources[index] = match index.checked_sub(1) {
                Some(last)
                    if function.locations[last] == Some(location)
                        && self.sources[last].is_some() =>
                {
                    self.sources[last]
                }
                _ => Some(self.decode(function.module, cache, location)?),
            };
        }
        Ok(self.sources[index])
    }

    fn decode(&mut self, module: &Module, cache: &mut Cache, location: DebugLoc) -> Result<Source> {
        let location = module.location(location)?;
        let (scope, file) = self.resolve(module, cache, location.scope, location.inlined_at)?;
        let mut around = scope as usize;
        while !std::mem::replace(&mut self.list[around].has_instructions, true) {
            around = self.list[around].parent as usize;
        }
        Ok(Source { scope, file, line: location.line, column: location.column })
    }

    pub fn has_instructions(&self, scope: u32) -> bool {
        self.list[scope as usize].has_instructions
    }

    pub fn parents(&self) -> impl Iterator<Item = u32> {
        self.list.iter().map(|scope| scope.parent)
    }

    /// What is true of code that stands for two instructions. Line 0 says that it has no one line.
    pub fn merge(&self, first: Source, second: Source) -> Source {
        let (mut scope, mut other) = (first.scope, second.scope);
        while scope != other {
            let inner = if scope > other { &mut scope } else { &mut other };
            *inner = self.list[*inner as usize].parent;
        }
        // In the scope around two inlined calls, their common line would be taken for its own.
        let is_one_line =
            (first.scope, first.file, first.line) == (second.scope, second.file, second.line);
        let is_one_column = is_one_line && first.column == second.column;
        Source {
            scope,
            file: first.file,
            line: if is_one_line { first.line } else { 0 },
            column: if is_one_column { first.column } else { 0 },
        }
    }

    /// The scope for `node` as inlined at `call`, and the `DIFile` of its lines.
    #[inline]
    pub fn resolve(
        &mut self,
        module: &Module,
        cache: &mut Cache,
        node: Md,
        call: Option<Md>,
    ) -> Result<(u32, Option<Md>)> {
        self.resolve_within(module, cache, (node, call), limits::NESTING)
    }

    /// Code that nests deeper than `room`, or in a circle, counts as the function's own.
    fn resolve_within(
        &mut self,
        module: &Module,
        cache: &mut Cache,
        key @ (node, call): (Md, Option<Md>),
        room: u32,
    ) -> Result<(u32, Option<Md>)> {
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let source = cache.scope(module, node)?;
        let scope = match (source.parent, call) {
            _ if room == 0 => 0,
            (None, None) => 0,
            (Some(parent), _) => {
                let (parent, _) = self.resolve_within(module, cache, (parent, call), room - 1)?;
                if source.is_transparent { parent } else { self.add(node, parent, None) }
            }
            (None, Some(call)) => {
                let site = module.location(DebugLoc::Node(call))?;
                let caller = (site.scope, site.inlined_at);
                let (parent, file) = self.resolve_within(module, cache, caller, room - 1)?;
                self.add(
                    node,
                    parent,
                    Some(CallSite { file, line: site.line, column: site.column }),
                )
            }
        };
        self.known.insert(key, (scope, source.file));
        Ok((scope, source.file))
    }

    fn add(&mut self, node: Md, parent: u32, call: Option<CallSite>) -> u32 {
        let depth = self.list[parent as usize].depth + 1;
        if depth > limits::NESTING {
            return parent;
        }
        self.list.push(Scope::new(node, parent, call, depth));
        self.list.len() as u32 - 1
    }

    /// At `mark`, the code leaves the scopes that it is in for `scope` and those around it.
    pub fn switch(&mut self, scope: u32, mark: u32) {
        let mut left = std::mem::replace(&mut self.current, scope);
        let mut entered = scope;
        while left != entered {
            if self.list[left as usize].depth >= self.list[entered as usize].depth {
                self.leave(left, mark);
                left = self.list[left as usize].parent;
            } else {
                self.list[entered as usize].opened = mark;
                entered = self.list[entered as usize].parent;
            }
        }
    }

    fn leave(&mut self, index: u32, mark: u32) {
        let scope = &mut self.list[index as usize];
        scope.range_count += 1;
        self.ranges.push((index, scope.opened..mark));
    }

    /// Ends every range at `mark`, and gives `info` the scopes that have code. Returns the number
    /// there of each scope.
    pub fn finish(&mut self, mark: u32, info: &mut FunctionInfo) -> Vec<Option<u32>> {
        self.switch(0, mark);
        self.leave(0, mark);
        let mut numbers: Vec<Option<u32>> = vec![None; self.list.len()];
        let mut start = 0;
        for (index, scope) in
            self.list.iter().enumerate().filter(|(_, scope)| scope.range_count != 0)
        {
            numbers[index] = Some(info.scopes.len() as u32);
            let parent = numbers[scope.parent as usize].expect("code is in the parent's scope too");
            let Scope { node, call, .. } = *scope;
            info.scopes.push(ScopeInfo { node, parent, call, ranges: start..start });
            start += scope.range_count;
        }
        info.ranges.resize(start, 0..0);
        for (scope, range) in self.ranges.drain(..) {
            let number = numbers[scope as usize].expect("the scope has a range");
            let ranges = &mut info.scopes[number as usize].ranges;
            info.ranges[ranges.end] = range;
            ranges.end += 1;
        }
        numbers
    }
}
