//! The entries of global variables, and of what a unit keeps although nothing uses it.

use std::ops::Range;

use faro_ir::metadata::{Attachment, Field};
use faro_ir::{Global, GlobalKind, Md, Result};
use faro_mc::{Reference, Reloc, Symbol};
use gimli as dw;

use super::Entries;
use crate::Map;
use crate::expression::{self, Pieces, WHOLE, split_fragment};
use crate::function::size_of;
use crate::tree::{Attribute, LinkedExpression};

/// What a `DIGlobalVariableExpression` says of some bits of a variable.
struct Part {
    bits: Range<u32>,
    /// That of the global that holds them. Without one, the words give a constant.
    address: Option<Reference>,
    words: Vec<u64>,
}

impl Entries<'_, '_, '_, '_> {
    pub fn describe_globals(&mut self, is_defined: fn(&Global) -> bool) -> Result<()> {
        let mut parts = self.parts_in_globals(is_defined)?;
        let mut variables = Vec::new();
        for (unit, source) in (0..).zip(&self.info.units) {
            for pair in self.list(source.node(Field::Globals))? {
                let Some((variable, part)) = self.part(pair, None)? else { continue };
                // All are placed before any is filled in, which could ask for one of another unit.
                variables.push((variable, self.entry(unit, variable)?));
                if expression::constant(&part.words).is_some() {
                    parts.entry(variable).or_default().push(part);
                }
            }
        }
        self.fill_all()?;
        for (variable, entry) in variables {
            if let Some(parts) = parts.remove(&variable)
                && self.tree.tag(entry) == dw::DW_TAG_variable
                && let Some(attribute) = self.whereabouts(variable, parts)?
            {
                self.tree.set(entry, &[attribute]);
            }
        }
        Ok(())
    }

    /// By variable, the parts that the module's globals hold.
    fn parts_in_globals(&self, is_defined: fn(&Global) -> bool) -> Result<Map<Md, Vec<Part>>> {
        let mut parts = Map::<Md, Vec<Part>>::default();
        for (id, global) in self.module.iter() {
            let is_variable = matches!(global.kind, GlobalKind::Variable(_));
            if !is_variable || global.is_declaration() || !is_defined(global) {
                continue;
            }
            let reloc = if global.thread_local.is_some() { Reloc::DtpOff } else { Reloc::None };
            let address = Reference::new(Symbol::Global(id.0), reloc, 0);
            for &(kind, pair) in &global.attachments {
                if kind == Attachment::Dbg
                    && let Some((variable, part)) = self.part(pair, Some(address))?
                {
                    parts.entry(variable).or_default().push(part);
                }
            }
        }
        Ok(parts)
    }

    fn part(&self, pair: Md, address: Option<Reference>) -> Result<Option<(Md, Part)>> {
        let pair = self.module.node(pair)?;
        let Some(variable) = pair.node(Field::Var) else { return Ok(None) };
        let mut words = Vec::new();
        if let Some(expression) = pair.node(Field::Expr) {
            self.module.expression(expression, &mut words)?;
        }
        let (operations, bits) = split_fragment(&words);
        words.truncate(operations.len());
        Ok(Some((variable, Part { bits, address, words })))
    }

    fn whereabouts(&mut self, variable: Md, mut parts: Vec<Part>) -> Result<Option<Attribute>> {
        if let [Part { bits: WHOLE, address: None, words }] = &parts[..] {
            let constant = expression::constant(words);
            return Ok(constant.map(|number| (dw::DW_AT_const_value, self.integer(number))));
        }
        let mut size = 0;
        if parts.iter().any(|part| part.bits != WHOLE)
            && let Some(ty) = self.module.node(variable)?.node(Field::Type)
        {
            size = size_of(self.module, ty)?;
        }
        parts.sort_by_key(|part| part.bits.start);
        let LinkedExpression { mut bytes, mut addresses } = LinkedExpression::default();
        let mut pieces = Pieces::new(size);
        for Part { bits, address, words } in parts {
            let Some(operations) = expression::operations(&words) else { continue };
            pieces.add(&mut bytes, bits, |out| {
                if let Some(address) = address {
                    addresses.extend(self.lists.push_address(address, out).map(|at| (at, address)));
                }
                out.extend(operations);
                Some(())
            });
        }
        pieces.finish(&mut bytes);
        let is_known = !bytes.is_empty();
        let location = self.tree.linked_expression(LinkedExpression { bytes, addresses });
        Ok(is_known.then_some((dw::DW_AT_location, location)))
    }

    pub fn describe_retained(&mut self) -> Result<()> {
        for (unit, source) in (0..).zip(&self.info.units) {
            for field in [Field::Enums, Field::RetainedTypes, Field::Imports] {
                for node in self.list(source.node(field))? {
                    self.entry(unit, node)?;
                    self.fill_all()?;
                }
            }
        }
        Ok(())
    }
}
