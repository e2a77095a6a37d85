//! Lays out and writes the ELF file.

use hashbrown::HashMap;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use rustc_hash::FxBuildHasher;

use super::fixup::Base;
use super::module::{Definition, Entry, Module};
use super::resolve::Relocation;
use crate::data::Data;
use crate::{Binding, Error, Image, SectionFlags, SectionKind, Symbol, SymbolKind, Visibility};

/// The one string table holds the names of symbols and of sections.
const STRINGS_INDEX: u32 = 1;
const SYMBOLS_INDEX: u32 = 2;
const FIRST_GROUP_INDEX: u32 = 3;

/// Room for the strings, or the symbols, of a small module.
const USUAL_BYTES: usize = 256;

const NULL_SYMBOL: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: elf::SymbolInfo(0),
    st_other: elf::SymbolOther(0),
    st_shndx: elf::SHN_UNDEF,
    st_value: 0,
    st_size: 0,
};

struct Group {
    signature: u32,
    /// Its flags, then the indices of its sections.
    words: Vec<u32>,
}

/// The file so far.
struct File {
    encoder: Encoder<LittleEndian>,
    chunks: Vec<Data>,
    size: u64,
    strings: Vec<u8>,
    headers: Vec<SectionHeader>,
}

#[derive(Default)]
struct SymbolTable {
    bytes: Vec<u8>,
    /// For each symbol, a section index too large for its own field, or zero.
    large_indices: Vec<u32>,
    locals: u32,
    of_entry: Vec<u32>,
    of_section: Vec<u32>,
}

impl File {
    fn string(&mut self, parts: &[&[u8]]) -> u32 {
        let start = self.strings.len() as u32;
        parts.iter().for_each(|part| self.strings.extend_from_slice(part));
        self.strings.push(0);
        start
    }

    /// Adds `data` to the file, and returns its offset. No reader needs more alignment than this gives.
    fn chunk(&mut self, mut data: Data) -> u64 {
        let start = self.size;
        data.fill(data.len().wrapping_neg() % 8, 0);
        self.size += data.len();
        self.chunks.push(data);
        start
    }

    fn section(&mut self, header: SectionHeader, data: Data) -> SectionHeader {
        let sh_size = data.len();
        let sh_offset =
            if header.sh_type == elf::SHT_NOBITS { self.size } else { self.chunk(data) };
        SectionHeader { sh_size, sh_offset, ..header }
    }

    fn push(&mut self, header: SectionHeader, data: Data) {
        let header = self.section(header, data);
        self.headers.push(header);
    }

    /// `.llvm_addrsig`, which lists the symbols of `entries` by their index.
    fn push_address_significance(&mut self, entries: &[u32], symbol_of_entry: &[u32]) {
        const SHT_LLVM_ADDRSIG: u32 = 0x6fff_4c03;
        let mut bytes = Vec::new();
        let symbols = entries.iter().map(|&entry| symbol_of_entry[entry as usize]);
        for symbol in symbols.filter(|&symbol| symbol != 0) {
            crate::leb::unsigned(&mut bytes, symbol.into());
        }
        let header = SectionHeader {
            sh_name: self.string(&[b".llvm_addrsig"]),
            sh_type: elf::SectionType(SHT_LLVM_ADDRSIG),
            sh_flags: elf::SectionFlags(SectionFlags::EXCLUDE.0.into()),
            sh_link: SYMBOLS_INDEX,
            sh_addralign: 1,
            ..SectionHeader::default()
        };
        self.push(header, bytes.into());
    }

    fn symbol(&mut self, table: &mut SymbolTable, symbol: &Sym) -> u32 {
        table.large_indices.push(self.encoder.symbol(&mut table.bytes, symbol).unwrap_or(0));
        table.large_indices.len() as u32 - 1
    }
}

fn words(words: &[u32]) -> Data {
    words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>().into()
}

impl Module<'_> {
    pub(super) fn write_elf(
        mut self,
        source_name: &[u8],
        relocations: Vec<Vec<Relocation>>,
    ) -> Result<Image, Error> {
        let significant = self.significant_addresses.map(|globals| self.keep_symbols(globals));
        let encoder = Encoder::new(LittleEndian, true, elf::EM_X86_64);
        let mut file = File {
            encoder,
            chunks: vec![Data::default()],
            size: encoder.file_header_size(),
            strings: Vec::with_capacity(USUAL_BYTES),
            headers: Vec::new(),
        };
        file.strings.push(0);
        let (groups, indices) = self.number_sections(&relocations);
        let links = (0..self.sections.len())
            .map(|section| self.link(section, &indices))
            .collect::<Vec<_>>();
        let symbols = self.symbol_table(&mut file, source_name, &relocations, &indices, &groups)?;
        let needs_gnu_abi = self
            .entries
            .iter()
            .any(|entry| entry.attributes.kind == SymbolKind::Ifunc)
            || self.sections.iter().any(|piece| piece.section.flags.contains(SectionFlags::RETAIN));

        let sh_name = file.string(&[b".symtab"]);
        file.push(
            SectionHeader {
                sh_name,
                ..encoder.symtab_section_header(STRINGS_INDEX, symbols.locals)
            },
            symbols.bytes.into(),
        );
        let sh_name = file.string(&[b".group"]);
        for group in &groups {
            let sh_info = symbols.of_entry[group.signature as usize];
            file.push(
                SectionHeader {
                    sh_name,
                    sh_link: SYMBOLS_INDEX,
                    sh_info,
                    ..encoder.comdat_section_header()
                },
                words(&group.words),
            );
        }
        for (number, (piece, relocations)) in self.sections.into_iter().zip(relocations).enumerate()
        {
            let section = &piece.section;
            if section.kind == SectionKind::Nobits
                && !(piece.data.is_zero() && relocations.is_empty())
            {
                return Err(Error::new(format!(
                    "section `{}` may hold only zeros",
                    String::from_utf8_lossy(&section.name)
                )));
            }
            let prefix: &[u8] = if relocations.is_empty() { b"" } else { b".rela" };
            let long_name = file.string(&[prefix, &section.name]);
            let flag_if =
                |condition: bool, flag: elf::SectionFlags| if condition { flag.0 } else { 0 };
            let in_group = flag_if(section.group.is_some(), elf::SHF_GROUP);
            let is_array = matches!(
                section.kind,
                SectionKind::InitArray | SectionKind::FiniArray | SectionKind::PreinitArray
            );
            let header = SectionHeader {
                sh_name: long_name + prefix.len() as u32,
                sh_type: elf::SectionType(section.kind as u32),
                sh_flags: elf::SectionFlags(
                    u64::from(section.flags.0)
                        | in_group
                        | flag_if(section.linked_to.is_some(), elf::SHF_LINK_ORDER),
                ),
                sh_link: links[number],
                sh_addralign: 1 << piece.log2_alignment,
                sh_entsize: if is_array { 8 } else { section.entry_size.into() },
                ..SectionHeader::default()
            };
            file.push(header, piece.data);
            if relocations.is_empty() {
                continue;
            }
            let mut bytes = Vec::with_capacity(relocations.len() * encoder.rel_size(true) as usize);
            for Relocation { offset, kind, base, addend } in relocations {
                let r_sym = match base {
                    Base::Symbol(Symbol::Global(index)) => symbols.of_entry[index as usize],
                    Base::Section(section) => symbols.of_section[section as usize],
                    Base::Symbol(_) => unreachable!("a module has only its own symbols"),
                };
                encoder.relocation(
                    &mut bytes,
                    true,
                    &Rel { r_offset: offset, r_sym, r_type: kind, r_addend: addend },
                );
            }
            let header = encoder.relocation_section_header(true);
            let sh_flags = elf::SectionFlags(header.sh_flags.0 | in_group);
            file.push(
                SectionHeader {
                    sh_name: long_name,
                    sh_flags,
                    sh_link: SYMBOLS_INDEX,
                    sh_info: indices[number],
                    ..header
                },
                bytes.into(),
            );
        }
        if let Some(entries) = significant {
            file.push_address_significance(&entries, &symbols.of_entry);
        }
        if symbols.large_indices.iter().any(|&index| index != 0) {
            let sh_name = file.string(&[b".symtab_shndx"]);
            file.push(
                SectionHeader { sh_name, ..encoder.symtab_shndx_section_header(SYMBOLS_INDEX) },
                words(&symbols.large_indices),
            );
        }
        finish(file, needs_gnu_abi)
    }

    /// The entries that stand for `globals`. A private one is given a symbol, so that it can be listed.
    fn keep_symbols(&mut self, globals: &[u32]) -> Vec<u32> {
        let mut keep = |index: u32| {
            let entry = &mut self.entries[index as usize];
            entry.is_used |= matches!(entry.definition, Definition::At { .. });
            if let Definition::Forward { to, .. } = entry.definition { to } else { index }
        };
        globals.iter().map(|&index| keep(index)).collect()
    }

    /// The groups, and each section's index in the file. Groups come first, and relocations after their section.
    fn number_sections(&mut self, relocations: &[Vec<Relocation>]) -> (Vec<Group>, Vec<u32>) {
        let (mut groups, mut indices) = (Vec::new(), Vec::new());
        let mut by_signature = HashMap::<u32, usize, FxBuildHasher>::default();
        let mut next = 0;
        for (section, relocations) in relocations.iter().enumerate() {
            let count = 1 + u32::from(!relocations.is_empty());
            if let Some(group) = self.sections[section].section.group.clone() {
                let signature = self.entry(&group.signature);
                let number = *by_signature.entry(signature).or_insert(groups.len());
                if number == groups.len() {
                    groups.push(Group { signature, words: vec![group.comdat.into()] });
                }
                groups[number].words.extend(next..next + count);
            }
            indices.push(next);
            next += count;
        }
        let first = FIRST_GROUP_INDEX + groups.len() as u32;
        let members = groups.iter_mut().flat_map(|group| &mut group.words[1..]);
        members.chain(&mut indices).for_each(|index| *index += first);
        (groups, indices)
    }

    /// The index of the section that `section` is kept or dropped with, or zero.
    fn link(&mut self, section: usize, indices: &[u32]) -> u32 {
        let Some(name) = self.sections[section].section.linked_to.clone() else {
            return 0;
        };
        let index = self.entry(&name);
        match self.entries[index as usize].definition {
            Definition::At { section, .. } => indices[section as usize],
            _ => 0,
        }
    }

    fn symbol_table(
        &self,
        file: &mut File,
        source_name: &[u8],
        relocations: &[Vec<Relocation>],
        indices: &[u32],
        groups: &[Group],
    ) -> Result<SymbolTable, Error> {
        let mut table = SymbolTable {
            bytes: Vec::with_capacity(USUAL_BYTES),
            of_entry: vec![0; self.entries.len()],
            of_section: vec![0; indices.len()],
            ..SymbolTable::default()
        };
        let local = |kind, st_name, section| Sym {
            section,
            st_name,
            st_info: elf::SymbolInfo::new(elf::STB_LOCAL, kind),
            ..NULL_SYMBOL
        };
        file.symbol(&mut table, &NULL_SYMBOL);
        let name = file.string(&[source_name]);
        file.symbol(
            &mut table,
            &Sym { st_shndx: elf::SHN_ABS, ..local(elf::STT_FILE, name, None) },
        );
        for relocation in relocations.iter().flatten() {
            if let Base::Section(section) = relocation.base
                && table.of_section[section as usize] == 0
            {
                table.of_section[section as usize] = file.symbol(
                    &mut table,
                    &local(elf::STT_SECTION, 0, Some(indices[section as usize])),
                );
            }
        }
        // A signature that is no symbol otherwise becomes a local one, in its group's own section.
        for (index, group) in (FIRST_GROUP_INDEX..).zip(groups) {
            if binding(&self.entries[group.signature as usize]).is_none() {
                let name = file.string(&[self.name(group.signature)]);
                table.of_entry[group.signature as usize] =
                    file.symbol(&mut table, &local(elf::STT_NOTYPE, name, Some(index)));
            }
        }
        for wants_local in [true, false] {
            table.locals = table.large_indices.len() as u32;
            for (index, entry) in self.entries.iter().enumerate() {
                let Some(binding) =
                    binding(entry).filter(|&binding| (binding == elf::STB_LOCAL) == wants_local)
                else {
                    continue;
                };
                let name = self.name(index as u32);
                if name.contains(&0) {
                    return Err(Error::about(name, "has a zero byte in its name"));
                }
                let symbol =
                    Sym { st_name: file.string(&[name]), ..self.symbol(entry, binding, indices) };
                table.of_entry[index] = file.symbol(&mut table, &symbol);
            }
        }
        Ok(table)
    }

    fn symbol(&self, entry: &Entry, binding: elf::SymbolBind, indices: &[u32]) -> Sym {
        let (section, st_shndx, st_value) = match entry.definition {
            Definition::At { section, offset } => (Some(section as usize), elf::SHN_UNDEF, offset),
            Definition::Absolute(value) => (None, elf::SHN_ABS, value as u64),
            Definition::Common { alignment } => (None, elf::SHN_COMMON, alignment),
            _ => (None, elf::SHN_UNDEF, 0),
        };
        let kind = match entry.attributes.kind {
            _ if section.is_some_and(|section| {
                self.sections[section].section.flags.contains(SectionFlags::TLS)
            }) =>
            {
                elf::STT_TLS
            }
            SymbolKind::ThreadLocal => elf::STT_TLS,
            _ if entry.definition == Definition::None => elf::STT_NOTYPE,
            SymbolKind::Untyped => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Ifunc => elf::STT_GNU_IFUNC,
        };
        let visibility = match entry.attributes.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        Sym {
            section: section.map(|section| indices[section]),
            st_name: 0,
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: elf::SymbolOther(visibility.0),
            st_shndx,
            st_value,
            st_size: entry.size,
        }
    }
}

/// The entry's binding in the symbol table; `None` leaves it out.
fn binding(entry: &Entry) -> Option<elf::SymbolBind> {
    let is_defined = entry.definition != Definition::None;
    match entry.attributes.binding {
        _ if matches!(entry.definition, Definition::Forward { .. }) => None,
        _ if !(is_defined || entry.is_used || entry.is_declared) => None,
        Binding::Private if !entry.is_used => None,
        Binding::Private | Binding::Local if is_defined => Some(elf::STB_LOCAL),
        Binding::Weak => Some(elf::STB_WEAK),
        _ => Some(elf::STB_GLOBAL),
    }
}

/// Adds the string table, the section headers and the file header.
fn finish(mut file: File, needs_gnu_abi: bool) -> Result<Image, Error> {
    let encoder = file.encoder;
    let sh_name = file.string(&[b".strtab"]);
    let strings = std::mem::take(&mut file.strings);
    let strings =
        file.section(SectionHeader { sh_name, ..encoder.strtab_section_header() }, strings.into());
    let layout = FileHeaderLayout {
        e_shoff: file.size,
        section_num: file.headers.len() as u32 + 2,
        shstrtab_index: STRINGS_INDEX,
        ..FileHeaderLayout::default()
    };
    let mut headers = Vec::with_capacity(
        layout.section_num as usize * size_of::<elf::SectionHeader64<LittleEndian>>(),
    );
    encoder.null_section_header(&mut headers, &layout);
    [&strings]
        .into_iter()
        .chain(&file.headers)
        .for_each(|header| encoder.section_header(&mut headers, header));
    file.chunk(headers.into());

    let os_abi = if needs_gnu_abi { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    let header = FileHeader {
        os_abi,
        e_type: elf::ET_REL,
        e_machine: elf::EM_X86_64,
        ..FileHeader::default()
    };
    encoder
        .file_header(&mut file.chunks[0].bytes, &header, &layout)
        .map_err(|error| Error::new(error.to_string()))?;
    Ok(Image { chunks: file.chunks })
}
