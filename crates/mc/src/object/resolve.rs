//! Gives aliases their values, and turns each fixup into bytes or a relocation.

use object::elf::RelocationType;

use super::fixup::{Base, Expr, Fixup, Usage};
use super::module::{Definition, Module};
use crate::{Binding, Error, Reloc, SectionFlags, Symbol, SymbolKind};

pub(super) struct Relocation {
    pub offset: u64,
    pub kind: RelocationType,
    pub base: Base,
    pub addend: i64,
}

fn symbol_index(base: Base) -> Option<u32> {
    if let Base::Symbol(Symbol::Global(index)) = base { Some(index) } else { None }
}

impl Module<'_> {
    fn definition(&self, base: Base) -> Definition {
        match base {
            Base::Section(section) => Definition::At { section, offset: 0 },
            _ => symbol_index(base)
                .map_or(Definition::None, |index| self.entries[index as usize].definition),
        }
    }

    fn error(&self, base: Base, problem: &str) -> Error {
        Error::about(symbol_index(base).map_or(b"(local label)", |index| self.name(index)), problem)
    }

    pub(super) fn resolve_aliases(&mut self) -> Result<(), Error> {
        let mut waiting = Vec::new();
        for first in 0..self.entries.len() as u32 {
            waiting.push(first);
            while let Some(&index) = waiting.last() {
                let Definition::Alias(expr) = self.entries[index as usize].definition else {
                    waiting.pop();
                    continue;
                };
                let mut bases = expr.minus.into_iter().chain([expr.plus]);
                match bases.find(|&base| matches!(self.definition(base), Definition::Alias(_))) {
                    Some(_) if waiting.len() > self.entries.len() => {
                        return Err(Error::about(self.name(index), "is defined by itself"));
                    }
                    Some(unresolved) => waiting.extend(symbol_index(unresolved)),
                    None => self.resolve_alias(index, expr)?,
                }
            }
        }
        Ok(())
    }

    fn resolve_alias(&mut self, index: u32, expr: Expr) -> Result<(), Error> {
        let unknown = || {
            Error::about(self.name(index), "is a difference of symbols that are not in one section")
        };
        let definition =
            match (self.definition(expr.plus), self.constant(expr), symbol_index(expr.plus)) {
                (_, Some(value), _) => Definition::Absolute(value),
                _ if expr.minus.is_some() => return Err(unknown()),
                (Definition::At { section, offset }, ..) => {
                    Definition::At { section, offset: offset.wrapping_add_signed(expr.addend) }
                }
                (Definition::Forward { to, addend }, ..) => {
                    Definition::Forward { to, addend: addend.wrapping_add(expr.addend) }
                }
                (.., to) => {
                    Definition::Forward { to: to.ok_or_else(unknown)?, addend: expr.addend }
                }
            };
        let target = symbol_index(expr.plus)
            .filter(|_| expr.minus.is_none())
            .map(|target| self.entries[target as usize]);
        let entry = &mut self.entries[index as usize];
        entry.definition = definition;
        if let Some(target) = target {
            if entry.size == 0 {
                entry.size = target.size;
            }
            if entry.attributes.kind == SymbolKind::Untyped
                || target.attributes.kind == SymbolKind::Ifunc
            {
                entry.attributes.kind = target.attributes.kind;
            }
        }
        Ok(())
    }

    /// The value of `expr`, if it does not depend on where the linker puts sections.
    fn constant(&self, expr: Expr) -> Option<i64> {
        let difference =
            match (self.definition(expr.plus), expr.minus.map(|minus| self.definition(minus))) {
                (Definition::Absolute(value), None) => value,
                (Definition::Absolute(plus), Some(Definition::Absolute(minus))) => {
                    plus.wrapping_sub(minus)
                }
                (
                    Definition::At { section, offset },
                    Some(Definition::At { section: same, offset: minus }),
                ) if section == same => offset.wrapping_sub(minus) as i64,
                _ => return None,
            };
        Some(difference.wrapping_add(expr.addend))
    }

    /// A defined symbol gains its versioned name. If it is undefined or renamed, references go to that.
    pub(super) fn resolve_versions(&mut self) {
        let mut forwards = Vec::new();
        for (index, versioned, mut renames) in std::mem::take(&mut self.versions) {
            let entry = self.entries[index as usize];
            let is_defined = entry.definition != Definition::None;
            let mut name = self.name(versioned).to_vec();
            // `@@@` is the default version if the symbol is defined here.
            if let Some(at) = name.windows(3).position(|window| window == b"@@@") {
                name.drain(at..at + if is_defined { 1 } else { 2 });
                renames = true;
            }
            let to = self.entry(&name);
            self.entries[to as usize] = entry;
            if (!is_defined || renames) && to != index {
                forwards.push((index, to));
            }
        }
        // Only now, since a symbol may have several versions.
        for (index, to) in forwards {
            self.entries[index as usize].definition = Definition::Forward { to, addend: 0 };
        }
    }

    pub(super) fn relocations(&mut self, section: u32) -> Result<Vec<Relocation>, Error> {
        let fixups = std::mem::take(&mut self.sections[section as usize].fixups);
        let mut relocations = Vec::with_capacity(fixups.len());
        for fixup in fixups {
            relocations.extend(self.relocation(section, fixup)?);
        }
        Ok(relocations)
    }

    fn relocation(&mut self, section: u32, mut fixup: Fixup) -> Result<Option<Relocation>, Error> {
        if let Definition::Forward { to, addend } = self.definition(fixup.value.plus) {
            fixup.value.plus = Base::Symbol(Symbol::Global(to));
            fixup.value.addend = fixup.value.addend.wrapping_add(addend);
        }
        if let Some(Definition::Forward { to, addend }) =
            fixup.value.minus.map(|minus| self.definition(minus))
        {
            fixup.value.minus = Some(Base::Symbol(Symbol::Global(to)));
            fixup.value.addend = fixup.value.addend.wrapping_sub(addend);
        }
        let is_plain = matches!(fixup.reloc, Reloc::None | Reloc::Plt);
        if let Some(value) = self
            .constant(fixup.value)
            .filter(|_| fixup.reloc == Reloc::None && !fixup.usage.is_relative())
        {
            return self.patch(section, &fixup, value);
        }
        match fixup.value.minus.take().map(|minus| (minus, self.definition(minus))) {
            None => {}
            Some((_, Definition::Absolute(value))) => {
                fixup.value.addend = fixup.value.addend.wrapping_sub(value)
            }
            Some((_, Definition::At { section: same, offset }))
                if same == section && !fixup.usage.is_relative() =>
            {
                fixup.value.addend =
                    fixup.value.addend.wrapping_add_unsigned(fixup.offset.wrapping_sub(offset));
                fixup.usage = Usage::Relative;
            }
            Some((minus, _)) => {
                return Err(self.error(minus, "is subtracted from a symbol in another section"));
            }
        }

        let Expr { plus: mut base, mut addend, .. } = fixup.value;
        let entry = symbol_index(base).map(|index| self.entries[index as usize]);
        let is_fixed = entry
            .is_none_or(|entry| entry.is_local() && entry.attributes.kind != SymbolKind::Ifunc);
        if let Definition::At { section: target, offset } = self.definition(base)
            && is_fixed
            && is_plain
        {
            if target == section && fixup.usage.is_relative() {
                return self.patch(
                    section,
                    &fixup,
                    addend.wrapping_add_unsigned(offset.wrapping_sub(fixup.offset)),
                );
            }
            // Where the linker merges entries, it takes a section's addend to say which entry is meant.
            if addend == 0
                || !self.sections[target as usize].section.flags.contains(SectionFlags::MERGE)
            {
                (base, addend) = (Base::Section(target), addend.wrapping_add_unsigned(offset));
                if fixup.usage.is_relative() {
                    (fixup.usage, fixup.reloc) = (Usage::Relative, Reloc::None);
                }
            }
        }
        let kind = fixup.relocation_type().filter(|_| is_plain || entry.is_some());
        let problem = || {
            format!(
                "cannot be used with `{}` in a field of {} bytes",
                fixup.reloc.suffix(),
                fixup.size
            )
        };
        let kind = kind.ok_or_else(|| self.error(fixup.value.plus, &problem()))?;
        if let Some(index) = symbol_index(base) {
            let entry = &mut self.entries[index as usize];
            entry.is_used = true;
            if fixup.is_thread_local() {
                entry.attributes.kind = SymbolKind::ThreadLocal;
            }
            if entry.definition == Definition::None && entry.attributes.binding == Binding::Private
            {
                return Err(self.error(base, "is not defined"));
            }
        }
        Ok(Some(Relocation { offset: fixup.offset, kind, base, addend }))
    }

    fn patch(
        &mut self,
        section: u32,
        fixup: &Fixup,
        value: i64,
    ) -> Result<Option<Relocation>, Error> {
        if !fixup.holds(value) {
            return Err(self.error(
                fixup.value.plus,
                &format!("gives {value}, which does not fit in {} bytes", fixup.size),
            ));
        }
        self.sections[section as usize]
            .data
            .patch(fixup.offset, &value.to_le_bytes()[..fixup.size.into()]);
        Ok(None)
    }
}
