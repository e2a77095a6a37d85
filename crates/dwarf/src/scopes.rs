//! The scopes of one function: its blocks, and each copy of a function that was inlined into it.

use faro_ir::metadata::{DebugLoc, Kind};
use faro_ir::{Md, Module, Result, limits};
use rustc_hash::FxHashMap;

/// What a `DISubprogram`, `DILexicalBlock` or `DILexicalBlockFile` says.
#[derive(Clone, Copy)]
struct Source {
    /// `None` for a subprogram.
    parent: Option<Md>,
    /// A `DILexicalBlockFile` changes the file, but is no scope of its own.
    is_transparent: bool,
    file: Option<Md>,
}

/// The call that a function was inlined into.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub file: Option<Md>,
    pub line: u32,
    pub column: u32,
}

/// One copy of a source scope. Its parent has a lower index, and index 0 is the function.
pub struct Scope {
    pub node: Md,
    pub parent: u32,
    pub call: Option<CallSite>,
    depth: u32,
    /// The mark at which the range that the code is now in began.
    opened: u32,
}

#[derive(Default)]
pub struct Scopes {
    /// Kept from one function to the next, which often inline the same ones.
    sources: FxHashMap<Md, Source>,
    /// For a node and the call that it was inlined into: its scope, and the file of its lines.
    known: FxHashMap<(Md, Option<Md>), (u32, Option<Md>)>,
    pub list: Vec<Scope>,
    /// A scope, and the marks between which the code is in it.
    pub ranges: Vec<(u32, u32, u32)>,
    pub current: u32,
}

impl Scopes {
    pub fn reset(&mut self, subprogram: Md) {
        self.known.clear();
        // Clearing takes time in proportion to capacity, so one huge function must not slow the rest.
        self.known.shrink_to(1024);
        self.ranges.clear();
        self.list.clear();
        self.list.push(Scope { node: subprogram, parent: 0, call: None, depth: 0, opened: 0 });
        self.current = 0;
    }

    /// The scope for `node` as inlined at `call`, and the `DIFile` of its lines.
    pub fn resolve(
        &mut self,
        module: &Module,
        node: Md,
        call: Option<Md>,
    ) -> Result<(u32, Option<Md>)> {
        self.resolve_within(module, (node, call), limits::NESTING)
    }

    /// Code that nests deeper than `room`, or in a circle, counts as the function's own.
    fn resolve_within(
        &mut self,
        module: &Module,
        key: (Md, Option<Md>),
        room: u32,
    ) -> Result<(u32, Option<Md>)> {
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let ((node, call), source) = (key, self.source(module, key.0)?);
        let scope = match (source.parent, call) {
            _ if room == 0 => 0,
            (None, None) => 0,
            (Some(parent), _) => {
                let (parent, _) = self.resolve_within(module, (parent, call), room - 1)?;
                if source.is_transparent { parent } else { self.add(node, parent, None) }
            }
            (None, Some(call)) => {
                let site = module.location(DebugLoc::Node(call))?;
                let (parent, file) =
                    self.resolve_within(module, (site.scope, site.inlined_at), room - 1)?;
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

    fn source(&mut self, module: &Module, node: Md) -> Result<Source> {
        if let Some(&source) = self.sources.get(&node) {
            return Ok(source);
        }
        let decoded = module.partial_node(node, &["scope", "file"])?;
        let parent = decoded
            .node("scope")
            .filter(|_| matches!(decoded.kind, Kind::LexicalBlock | Kind::LexicalBlockFile));
        let source = Source {
            parent,
            is_transparent: decoded.kind == Kind::LexicalBlockFile,
            file: decoded.node("file"),
        };
        self.sources.insert(node, source);
        Ok(source)
    }

    fn add(&mut self, node: Md, parent: u32, call: Option<CallSite>) -> u32 {
        let depth = self.list[parent as usize].depth + 1;
        if depth > limits::NESTING {
            return parent;
        }
        self.list.push(Scope { node, parent, call, depth, opened: 0 });
        self.list.len() as u32 - 1
    }

    /// At `mark`, the code leaves the scopes that it is in for `scope` and those around it.
    pub fn switch(&mut self, scope: u32, mark: u32) {
        let (mut left, mut entered) = (std::mem::replace(&mut self.current, scope), scope);
        while left != entered {
            if self.list[left as usize].depth >= self.list[entered as usize].depth {
                self.ranges.push((left, self.list[left as usize].opened, mark));
                left = self.list[left as usize].parent;
            } else {
                self.list[entered as usize].opened = mark;
                entered = self.list[entered as usize].parent;
            }
        }
    }

    /// Ends every range at `mark`, and sorts them by scope.
    pub fn close(&mut self, mark: u32) {
        self.switch(0, mark);
        self.ranges.push((0, 0, mark));
        self.ranges.sort_unstable();
    }

    /// The ranges of one scope, once they are closed.
    pub fn ranges_of(&self, scope: u32) -> &[(u32, u32, u32)] {
        let first = self.ranges.partition_point(|range| range.0 < scope);
        &self.ranges[first..first + self.ranges[first..].partition_point(|range| range.0 == scope)]
    }
}
