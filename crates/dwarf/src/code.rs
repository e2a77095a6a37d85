//! What is kept of a function once it is written, and the entries that describe it.

use faro_ir::{Md, Result};
use faro_mc::{Fragment, Symbol};

use crate::constants::{at, op, tag};
use crate::entries::{Attributes, Entries};
use crate::scopes::CallSite;
use crate::tree::{Entry, Value};

/// The numbers of a function's first two symbols. The rest are those of its lists.
pub const START: u32 = 0;
pub const END: u32 = 1;

pub struct Code {
    pub fragment: u32,
    /// The first is the function, and each other comes after its parent.
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
}

pub struct Scope {
    pub node: Md,
    pub parent: u32,
    pub call: Option<CallSite>,
    /// The number of its list's symbol.
    pub ranges: u32,
}

pub struct Variable {
    pub node: Md,
    pub scope: u32,
    pub parameter: u32,
    pub whereabouts: Whereabouts,
}

pub enum Whereabouts {
    Unknown,
    Fixed(Vec<u8>),
    /// The number of its list's symbol.
    Listed(u32),
}

impl Code {
    pub fn bounds(&self, f: &mut Fragment) -> [Symbol; 2] {
        [START, END].map(|number| f.debug_symbol(self.fragment, number))
    }
}

impl Entries<'_, '_, '_> {
    /// A function that is inlined anywhere has one entry for its source, and one for each copy of
    /// its code that refers to it. Any other function's code is added to its source's entry.
    pub(crate) fn describe_code(&mut self, code: &Code) -> Result<()> {
        let mut variables: Vec<&Variable> = code.variables.iter().collect();
        variables.sort_by_key(|variable| (variable.scope, variable.parameter.wrapping_sub(1)));
        let mut variables = variables.into_iter().peekable();
        // For each scope: its entry, and whether that is a copy.
        let mut scopes: Vec<(Entry, bool)> = Vec::with_capacity(code.scopes.len());
        for (index, scope) in (0..).zip(&code.scopes) {
            let mut attributes = Attributes::new();
            let (parent, is_copy, tag) = if index == 0 {
                let [start, end] = code.bounds(self.fragment);
                let frame_base = self.tree.expression(vec![op::CALL_FRAME_CFA]);
                attributes.extend([
                    (at::LOW_PC, Value::Address(Some(start))),
                    (at::HIGH_PC, Value::Length(start, end)),
                    (at::FRAME_BASE, frame_base),
                ]);
                (Entry::UNIT, self.inlined.contains(&scope.node), tag::SUBPROGRAM)
            } else {
                attributes.push((
                    at::RANGES,
                    Value::Offset(self.fragment.debug_symbol(code.fragment, scope.ranges)),
                ));
                let (parent, is_copy) = scopes[scope.parent as usize];
                match scope.call {
                    Some(call) => {
                        self.call_site(call, &mut attributes)?;
                        (parent, true, tag::INLINED_SUBROUTINE)
                    }
                    None => (parent, is_copy, tag::LEXICAL_BLOCK),
                }
            };
            let entry = self.with_code(scope.node, is_copy.then_some((parent, tag)), attributes)?;
            scopes.push((entry, is_copy));
            while let Some(variable) = variables.next_if(|variable| variable.scope == index) {
                self.describe_variable(code, variable, is_copy.then_some(entry))?;
            }
        }
        Ok(())
    }

    fn call_site(&mut self, call: CallSite, attributes: &mut Attributes) -> Result<()> {
        if let Some(file) = call.file {
            attributes.push((at::CALL_FILE, self.file(file)?));
        }
        attributes.extend(
            [(at::CALL_LINE, call.line), (at::CALL_COLUMN, call.column)]
                .map(|(name, number)| (name, Value::Unsigned(number.into()))),
        );
        Ok(())
    }

    fn describe_variable(
        &mut self,
        code: &Code,
        variable: &Variable,
        copy_within: Option<Entry>,
    ) -> Result<()> {
        let location = match &variable.whereabouts {
            // A copy inherits what it leaves out.
            Whereabouts::Unknown => return self.complete_entry(variable.node).map(drop),
            Whereabouts::Fixed(location) => self.tree.expression(location.clone()),
            &Whereabouts::Listed(number) => {
                Value::Offset(self.fragment.debug_symbol(code.fragment, number))
            }
        };
        let tag = if variable.parameter == 0 { tag::VARIABLE } else { tag::FORMAL_PARAMETER };
        let attributes = Attributes::from_slice(&[(at::LOCATION, location)]);
        self.with_code(variable.node, copy_within.map(|parent| (parent, tag)), attributes).map(drop)
    }

    /// Adds `attributes` to the entry of `node`, or to a new copy with that parent and tag.
    fn with_code(
        &mut self,
        node: Md,
        copy: Option<(Entry, u16)>,
        mut attributes: Attributes,
    ) -> Result<Entry> {
        let mut entry = self.complete_entry(node)?;
        if let Some((parent, tag)) = copy {
            attributes.push((at::ABSTRACT_ORIGIN, Value::Entry(entry)));
            entry = self.tree.add(parent, tag);
        }
        if entry != Entry::UNIT {
            self.tree.set(entry, &attributes);
        }
        Ok(entry)
    }
}
