//! The entries of the unit itself, its global variables, and what it keeps although nothing uses it.

use faro_ir::metadata::{Attachment, MdValue};
use faro_ir::{Global, GlobalKind, Md, Result};
use faro_mc::{Reference, Reloc, SourceFiles, Symbol};
use rustc_hash::FxHashMap;

use crate::constants::{at, op};
use crate::entries::{Attributes, Entries, number};
use crate::expression::{Pieces, Recipe};
use crate::tree::{Entry, Expression, Value};

/// The part of a source variable that one global holds.
struct Part {
    recipe: Recipe,
    address: Reference,
}

impl Entries<'_, '_, '_> {
    pub(crate) fn describe_unit(&mut self, ranges: Symbol) -> Result<()> {
        let (source, file) = (self.module.node(self.unit.sources[0])?, &self.unit.main_file);
        let mut attributes = Attributes::new();
        let producer =
            [source.string("producer"), concat!(", faro ", env!("CARGO_PKG_VERSION")).as_bytes()]
                .concat();
        for (name, text) in [
            (at::PRODUCER, producer),
            (at::NAME, file.name.clone()),
            (at::COMP_DIR, file.directory.clone()),
        ] {
            attributes.push((name, self.tree.string(text.into())));
        }
        attributes.extend([
            (at::LANGUAGE, number(source.int("language"))),
            (at::STMT_LIST, Value::Offset(self.fragment.named(SourceFiles::TABLE_START))),
            (at::LOW_PC, Value::Address(None)),
            (at::RANGES, Value::Offset(ranges)),
        ]);
        self.tree.set(Entry::UNIT, &attributes);
        Ok(())
    }

    /// The nodes that every source unit lists in `field`.
    fn listed(&self, field: &str) -> Result<Vec<Md>> {
        let mut nodes = Vec::new();
        for &source in &self.unit.sources {
            if let Some(list) = self.module.node(source)?.node(field) {
                nodes.extend(self.module.node(list)?.operands().filter_map(MdValue::as_node));
            }
        }
        Ok(nodes)
    }

    pub(crate) fn describe_globals(&mut self, is_defined: fn(&Global) -> bool) -> Result<()> {
        let mut parts = self.parts_of_variables(is_defined)?;
        for pair in self.listed("globals")? {
            let pair = self.module.node(pair)?;
            let Some(variable) = pair.node("var") else { continue };
            let entry = self.complete_entry(variable)?;
            let expression =
                pair.node("expr").map(|expression| self.module.node(expression)).transpose()?;
            let attribute =
                match (parts.remove(&variable), expression.as_ref().and_then(Recipe::constant)) {
                    (Some(parts), _) => (at::LOCATION, self.tree.expression(location(parts))),
                    (None, Some(constant)) => (at::CONST_VALUE, number(constant)),
                    (None, None) => continue,
                };
            if entry != Entry::UNIT {
                self.tree.set(entry, &[attribute]);
            }
        }
        Ok(())
    }

    fn parts_of_variables(
        &self,
        is_defined: fn(&Global) -> bool,
    ) -> Result<FxHashMap<Md, Vec<Part>>> {
        let mut parts = FxHashMap::<Md, Vec<Part>>::default();
        for (id, global) in self.module.iter() {
            if !matches!(global.kind, GlobalKind::Variable(_))
                || global.is_declaration()
                || !is_defined(global)
            {
                continue;
            }
            for &(_, pair) in
                global.attachments.iter().filter(|attachment| attachment.0 == Attachment::Dbg)
            {
                let pair = self.module.node(pair)?;
                let (Some(variable), Some(expression)) = (pair.node("var"), pair.node("expr"))
                else {
                    continue;
                };
                let reloc = if global.thread_local.is_some() { Reloc::DtpOff } else { Reloc::None };
                let address = Reference::new(Symbol::Global(id.0), reloc, 0);
                parts.entry(variable).or_default().push(Part {
                    recipe: Recipe::new(&self.module.node(expression)?, true),
                    address,
                });
            }
        }
        Ok(parts)
    }

    pub(crate) fn describe_retained(&mut self) -> Result<()> {
        for field in ["enums", "retainedTypes", "imports"] {
            self.listed(field)?
                .into_iter()
                .try_for_each(|node| self.complete_entry(node).map(drop))?;
        }
        Ok(())
    }
}

fn location(mut parts: Vec<Part>) -> Expression {
    parts.sort_by_key(|part| part.recipe.bits.start);
    let (mut location, mut pieces) = (Expression::default(), Pieces::default());
    for Part { recipe, address } in parts {
        let (is_thread_local, mut at) = (address.reloc != Reloc::None, 0);
        let is_added = pieces.add(&mut location.bytes, &recipe.bits, |out| {
            out.push(if is_thread_local { op::CONST8U } else { op::ADDR });
            at = out.len();
            out.extend(is_thread_local.then_some(op::GNU_PUSH_TLS_ADDRESS));
            recipe.finish(out)
        });
        location.addresses.extend(is_added.then_some((at, address)));
    }
    location
}
