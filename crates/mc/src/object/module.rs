//! Joins fragments into sections and one table of symbols.

use hashbrown::HashTable;

use super::fixup::{Base, Expr};
use super::frames::FrameTable;
use super::{Assembled, Compression, Fact, MAX_SIZE, Piece, find_or_add, lines, relax};
use crate::data::Data;
use crate::line_tables::LineTable;
use crate::symbol::Interner;
use crate::{Attributes, Binding, CfiSection, Error, Image, Section, Symbol, Symbols};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Definition {
    None,
    At {
        section: u32,
        offset: u64,
    },
    Absolute(i64),
    Common {
        alignment: u64,
    },
    /// Not yet resolved.
    Alias(Expr),
    /// An alias of an undefined or common symbol: references go to that instead.
    Forward {
        to: u32,
        addend: i64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub attributes: Attributes,
    pub definition: Definition,
    pub size: u64,
    /// Whether assembly has given it a binding.
    pub is_declared: bool,
    /// Whether a relocation or a group needs it in the symbol table.
    pub is_used: bool,
}

impl Entry {
    fn new(attributes: Attributes) -> Entry {
        Entry {
            attributes,
            definition: Definition::None,
            size: 0,
            is_declared: false,
            is_used: false,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(self.attributes.binding, Binding::Private | Binding::Local)
    }
}

pub(crate) struct Module<'a> {
    symbols: &'a Symbols,
    /// The names of the entries after those of `symbols`.
    extra_names: Interner,
    pub(super) entries: Vec<Entry>,
    pub(super) sections: Vec<Piece>,
    section_indices: HashTable<u32>,
    pub significant_addresses: Option<&'a [u32]>,
    /// Each `.symver`: a symbol, its versioned name, and whether that replaces its own.
    pub(super) versions: Vec<(u32, u32, bool)>,
    frames: FrameTable,
    /// For each compilation unit, up to the last that has rows.
    lines: Vec<lines::Program>,
    /// The index in `entries` of each name of the fragment being appended.
    named: Vec<u32>,
    /// The section and offset of each of its pieces.
    piece_starts: Vec<(u32, u64)>,
}

pub(super) fn too_large(section: &Section) -> Error {
    Error::new(format!(
        "section `{}` is larger than the address space",
        String::from_utf8_lossy(&section.name)
    ))
}

impl<'a> Module<'a> {
    pub fn new(symbols: &'a Symbols, cfi_section: CfiSection) -> Self {
        let mut module = Module::without_sections(symbols);
        module.section(&Section::TEXT);
        module.frames.section = cfi_section;
        module
    }

    pub fn without_sections(symbols: &'a Symbols) -> Self {
        Module {
            symbols,
            extra_names: Interner::default(),
            entries: (0..symbols.count())
                .map(|index| Entry::new(symbols.attributes(index)))
                .collect(),
            sections: Vec::new(),
            section_indices: HashTable::new(),
            significant_addresses: None,
            versions: Vec::new(),
            frames: FrameTable::default(),
            lines: Vec::new(),
            named: Vec::new(),
            piece_starts: Vec::new(),
        }
    }

    pub(super) fn name(&self, index: u32) -> &[u8] {
        match index.checked_sub(self.symbols.count()) {
            Some(extra) => self.extra_names.strings.get(extra),
            None => self.symbols.name(index),
        }
    }

    /// The entry for `name`, made if there is none.
    pub(super) fn entry(&mut self, name: &[u8]) -> u32 {
        let index = self
            .symbols
            .find(name)
            .unwrap_or_else(|| self.symbols.count() + self.extra_names.intern(name));
        if index as usize == self.entries.len() {
            let binding = if name.starts_with(b".L") { Binding::Private } else { Binding::Local };
            self.entries.push(Entry::new(Attributes { binding, ..Attributes::default() }));
        }
        index
    }

    fn section(&mut self, section: &Section) -> u32 {
        find_or_add(&mut self.sections, &mut self.section_indices, section)
    }

    /// `files` has the number of each of the fragment's files in the line table of `unit`.
    pub fn append(
        &mut self,
        mut fragment: Assembled,
        unit: u32,
        files: &[u32],
    ) -> Result<(), Error> {
        self.named.clear();
        for name in fragment.names.iter() {
            let index = self.entry(name);
            self.named.push(index);
        }
        self.piece_starts.clear();
        for piece in &mut fragment.pieces {
            let start = self.append_to(
                &piece.section,
                piece.log2_alignment,
                std::mem::take(&mut piece.data),
            )?;
            self.piece_starts.push(start);
        }
        for (index, piece) in fragment.pieces.into_iter().enumerate() {
            let (section, start) = self.piece_starts[index];
            for mut fixup in piece.fixups {
                fixup.offset += start;
                fixup.value.rebase(|base| self.moved(base))?;
                self.sections[section as usize].fixups.push(fixup);
            }
        }
        fragment
            .facts
            .into_iter()
            .try_for_each(|(symbol, fact)| self.learn(self.index(symbol), fact))?;

        if !fragment.frames.is_empty() {
            fragment.frames.rebase(|base| self.moved(base))?;
            let section = self.section(&self.frames.elf_section());
            self.frames.append(&fragment.frames, section, &mut self.sections[section as usize])?;
        }
        fragment
            .lines
            .fixups
            .iter_mut()
            .try_for_each(|fixup| fixup.value.rebase(|base| self.moved(base)))?;
        if self.lines.len() <= unit as usize {
            self.lines.resize_with(unit as usize + 1, Default::default);
        }
        self.lines[unit as usize].append(fragment.lines, files);
        Ok(())
    }

    /// Appends `data` to `section`, and returns where.
    fn append_to(
        &mut self,
        section: &Section,
        log2_alignment: u8,
        data: Data,
    ) -> Result<(u32, u64), Error> {
        // Zeros between two records would end the table.
        let log2_alignment =
            if *section.name == *b".eh_frame" { log2_alignment.min(2) } else { log2_alignment };
        let index = self.section(section);
        let whole = &mut self.sections[index as usize];
        let start = whole.data.len().next_multiple_of(1 << log2_alignment);
        if start.saturating_add(data.len()) > MAX_SIZE {
            return Err(too_large(section));
        }
        whole.log2_alignment = whole.log2_alignment.max(log2_alignment);
        let padding = start - whole.data.len();
        relax::pad(&mut whole.data, padding, whole.section.flags);
        whole.data.append(data);
        Ok((index, start))
    }

    fn index(&self, symbol: Symbol) -> u32 {
        match symbol {
            Symbol::Global(index) => index,
            Symbol::Named(index) => self.named[index as usize],
            Symbol::Label(_) => unreachable!("a finished fragment has no labels"),
        }
    }

    /// What a base in the fragment being appended is in the module.
    fn moved(&self, base: Base) -> Result<(Base, u64), Error> {
        Ok(match base {
            Base::Symbol(symbol) => (Base::Symbol(Symbol::Global(self.index(symbol))), 0),
            Base::Section(piece) => {
                let (section, start) = self.piece_starts[piece as usize];
                (Base::Section(section), start)
            }
        })
    }

    fn learn(&mut self, index: u32, fact: Fact) -> Result<(), Error> {
        let position = |expr: Expr| match self.moved(expr.plus)? {
            (Base::Section(section), start) => Ok((section, start + expr.addend as u64)),
            _ => unreachable!("a position is in a section"),
        };
        let mut entry = self.entries[index as usize];
        let mut definition = None;
        match fact {
            Fact::At(expr) => {
                definition = Some(
                    position(expr).map(|(section, offset)| Definition::At { section, offset })?,
                )
            }
            Fact::Alias(mut expr) => {
                expr.rebase(|base| self.moved(base))?;
                definition = Some(Definition::Alias(expr));
            }
            Fact::Absolute(value) => definition = Some(Definition::Absolute(value)),
            Fact::Common { size, alignment } => {
                entry.size = size;
                entry.attributes.kind = crate::SymbolKind::Object;
                definition = Some(
                    if entry.is_local() && (entry.is_declared || index < self.symbols.count()) {
                        let mut zeros = Data::default();
                        zeros.fill(size, 0);
                        let (section, offset) =
                            self.append_to(&Section::BSS, alignment.max(1).ilog2() as u8, zeros)?;
                        Definition::At { section, offset }
                    } else {
                        entry.attributes.binding = Binding::Global;
                        Definition::Common { alignment }
                    },
                );
            }
            Fact::Binding(Binding::Global) if entry.attributes.binding == Binding::Weak => {}
            Fact::Binding(binding) => {
                (entry.attributes.binding, entry.is_declared) = (binding, true)
            }
            Fact::Visibility(visibility) => entry.attributes.visibility = visibility,
            Fact::Kind(kind) => entry.attributes.kind = kind,
            Fact::Size(size) => entry.size = size,
            Fact::End(expr) => match (entry.definition, position(expr)?) {
                (Definition::At { section, offset }, (same, end))
                    if section == same && offset <= end =>
                {
                    entry.size = end - offset
                }
                _ => {
                    return Err(Error::about(
                        self.name(index),
                        "does not start in the section where it ends",
                    ));
                }
            },
            Fact::Version { versioned, renames } => {
                self.versions.push((index, self.index(versioned), renames))
            }
        }
        if let Some(definition) = definition {
            let is_reassigned = matches!(
                (entry.definition, definition),
                (Definition::Absolute(_), Definition::Absolute(_))
            );
            if entry.definition != Definition::None && !is_reassigned {
                return Err(Error::about(self.name(index), "is already defined"));
            }
            let is_common = matches!(definition, Definition::Common { .. });
            if entry.attributes.is_local_if_defined() && !entry.is_declared && !is_common {
                entry.attributes.binding = Binding::Local;
            }
            entry.definition = definition;
        }
        self.entries[index as usize] = entry;
        Ok(())
    }

    fn place_line_tables(&mut self, tables: &[LineTable]) -> Result<(), Error> {
        self.lines.resize_with(tables.len(), Default::default);
        for (index, table) in tables.iter().enumerate().filter(|(_, table)| table.is_used) {
            let mut program = lines::Program::header(table);
            program.append(std::mem::take(&mut self.lines[index]), &[]);
            let piece = program.into_piece();
            let (section, offset) = self.append_to(&piece.section, 0, piece.data)?;
            let moved = piece
                .fixups
                .into_iter()
                .map(|fixup| super::Fixup { offset: offset + fixup.offset, ..fixup });
            self.sections[section as usize].fixups.extend(moved);
            let start = self.entry(LineTable::start(index).as_bytes());
            self.entries[start as usize].definition = Definition::At { section, offset };
        }
        Ok(())
    }

    pub fn finish(
        mut self,
        source_name: &[u8],
        line_tables: &[LineTable],
        compression: Option<Compression>,
    ) -> Result<Image, Error> {
        self.place_line_tables(line_tables)?;
        self.resolve_aliases()?;
        self.resolve_versions();
        let relocations = (0..self.sections.len() as u32)
            .map(|section| self.relocations(section))
            .collect::<Result<_, _>>()?;
        if let Some(compression) = compression {
            self.sections.iter_mut().for_each(|piece| compression.apply(piece));
        }
        self.write_elf(source_name, relocations)
    }
}
