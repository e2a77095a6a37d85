//! The entries that describe a function's code.
//!
//! A function that is inlined anywhere has one abstract entry for its source, and for each copy of
//! its code a concrete one that refers to it. Any other function's code is added to its source's entry.

use faro_ir::metadata::{Field, Kind};
use faro_ir::{Md, Result, limits};
use gimli::{self as dw, DwTag};

use super::{Attributes, Entries};
use crate::Set;
use crate::function::{CallSite, FunctionInfo, LocalInfo, Whereabouts};
use crate::sections::Code;
use crate::tree::{Entry, Value};

/// What has become of a scope.
#[derive(Clone, Copy)]
struct Described {
    /// That of the scope, or of the nearest one around it that has one.
    entry: Entry,
    /// Whether the entry is a concrete copy of another.
    is_copy: bool,
}

impl Entries<'_, '_, '_, '_> {
    pub fn describe_function(&mut self, function: FunctionInfo) -> Result<()> {
        let unit = function.unit;
        // In this order, a function's parameters come before its blocks.
        for scope in
            function.scopes.iter().filter(|scope| scope.call.is_some()).chain(&function.scopes[..1])
        {
            self.entry(unit, scope.node)?;
        }
        self.fill_all()?;
        self.place_retained(&function)?;
        let local_sources: Vec<Entry> = function
            .locals
            .iter()
            .map(|local| self.entry(unit, local.node))
            .collect::<Result<_>>()?;
        let sources: Vec<Entry> = function
            .scopes
            .iter()
            .map(|scope| self.entry(unit, scope.node))
            .collect::<Result<_>>()?;
        self.fill_all()?;

        let code = Code::new(function.fragment, self.output, self.fragment);
        self.lists.add_to_unit(unit, &code, function.ranges[0].clone(), self.fragment);
        let mut locals = function.locals.iter().zip(local_sources).peekable();
        let mut scopes: Vec<Described> = Vec::with_capacity(function.scopes.len());
        // A chain of inlined calls often has the same ranges all the way down.
        let (mut last_ranges, mut extent) = (&[][..], Attributes::new());
        for ((index, scope), &source) in (0..).zip(&function.scopes).zip(&sources) {
            let mut described = match (index, scope.call) {
                (0, _) => {
                    let is_copy =
                        self.inlined.contains(&scope.node) || self.tree.unit(source) != unit;
                    Described { entry: Entry(unit), is_copy }
                }
                (_, Some(_)) => Described { is_copy: true, ..scopes[scope.parent as usize] },
                (_, None) => scopes[scope.parent as usize],
            };
            let tag = match (index, scope.call) {
                (0, _) => dw::DW_TAG_subprogram,
                (_, Some(_)) => dw::DW_TAG_inlined_subroutine,
                (_, None) => dw::DW_TAG_lexical_block,
            };
            // A block with variables that are all gone still hides those of the same names outside.
            if !self.tree.is_hollow(source) && !self.is_root(source) {
                let ranges = &function.ranges[scope.ranges.clone()];
                if std::mem::replace(&mut last_ranges, ranges) != ranges {
                    extent.clear();
                    extent.extend(self.lists.extent(&code, ranges, &mut self.tree, self.fragment));
                }
                let mut attributes = Attributes::from_slice(&extent);
                if index == 0 {
                    let frame_base = self.tree.expression(&[dw::DW_OP_call_frame_cfa.0]);
                    attributes.push((dw::DW_AT_frame_base, frame_base));
                } else if let Some(call) = scope.call {
                    self.call_site(unit, call, &mut attributes)?;
                }
                described.entry = self.with_code(source, described, tag, &mut attributes);
            }
            scopes.push(described);
            while let Some((local, source)) = locals.next_if(|(local, _)| local.scope == index) {
                self.describe_local(&function, &code, local, source, described);
            }
        }
        self.finish_locals();
        Ok(())
    }

    /// Adds what has to wait until a function's variables are all described.
    fn finish_locals(&mut self) {
        for subprogram in self.variadic.drain(..) {
            self.tree.add(subprogram, dw::DW_TAG_unspecified_parameters);
        }
        // gdb takes a bound without a location for 1, but one with an empty location for unknown.
        for bound in self.bounds.drain(..) {
            if self.tree.attribute(bound, dw::DW_AT_location).is_none() {
                let nowhere = self.tree.expression(&[]);
                self.tree.set(bound, &[(dw::DW_AT_location, nowhere)]);
            }
        }
    }

    /// Places what a function that is never inlined declares, even if no code is left of it.
    ///
    /// The variables of a block without code are left out: gdb would move them to the scope around.
    fn place_retained(&mut self, function: &FunctionInfo) -> Result<()> {
        let Some(retained) = self.retained.remove(&function.scopes[0].node) else { return Ok(()) };
        let with_code: Set<Md> = function.scopes.iter().map(|scope| scope.node).collect();
        for md in self.list(Some(retained))? {
            let node = self.module.node(md)?;
            if let (Kind::LocalVariable, Some(scope)) = (node.kind, node.node(Field::Scope))
                && !with_code.contains(&scope)
                && self.module.node(scope)?.kind == Kind::LexicalBlock
            {
                continue;
            }
            if self.known_entry(function.unit, md).is_none() {
                self.new_entry(function.unit, md, node, limits::NESTING)?;
            }
        }
        Ok(())
    }

    fn call_site(&mut self, unit: u32, call: CallSite, attributes: &mut Attributes) -> Result<()> {
        if let Some(file) = call.file {
            attributes.push((dw::DW_AT_call_file, self.file(unit, file)?));
        }
        attributes.push((dw::DW_AT_call_line, Value::number(call.line)));
        attributes.push((dw::DW_AT_call_column, Value::number(call.column)));
        Ok(())
    }

    fn describe_local(
        &mut self,
        function: &FunctionInfo,
        code: &Code,
        local: &LocalInfo,
        source: Entry,
        scope: Described,
    ) {
        let tag = self.tree.tag(source);
        if !matches!(tag, dw::DW_TAG_variable | dw::DW_TAG_formal_parameter) {
            return;
        }
        let location = match &local.whereabouts {
            // A copy inherits what it leaves out, but gdb takes a function's type from its own parameters.
            Whereabouts::Unknown if scope.is_copy && local.scope == 0 && local.parameter != 0 => {
                None
            }
            Whereabouts::Unknown => return,
            Whereabouts::Fixed(bytes) => {
                let bytes = &function.descriptions[bytes.start as usize..bytes.end as usize];
                Some(self.tree.expression(bytes))
            }
            Whereabouts::Listed(entries) => {
                let entries =
                    &function.location_entries[entries.start as usize..entries.end as usize];
                let (tree, f) = (&mut self.tree, &mut *self.fragment);
                Some(self.lists.locations(code, entries, &function.descriptions, tree, f))
            }
        };
        let mut attributes = Attributes::new();
        attributes.extend(location.map(|location| (dw::DW_AT_location, location)));
        self.with_code(source, scope, tag, &mut attributes);
    }

    /// Adds `attributes` to `source`, or if `within` is a copy, to a new copy in it with that tag.
    fn with_code(
        &mut self,
        source: Entry,
        within: Described,
        tag: DwTag,
        attributes: &mut Attributes,
    ) -> Entry {
        let mut entry = source;
        if within.is_copy {
            attributes.push((dw::DW_AT_abstract_origin, Value::Entry(source)));
            entry = self.tree.add(within.entry, tag);
        }
        self.tree.set(entry, attributes);
        entry
    }
}
