//! The sections, symbols and relocations of an ELF object.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, Rela64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use crate::error::Result;

/// Sections and symbols have the indices that they have in the file.
pub struct Object<'a> {
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
}

pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub size: u64,
    pub alignment: u64,
    /// Empty if the section holds only zeros.
    pub data: &'a [u8],
    /// The symbol that names its comdat.
    pub comdat: Option<usize>,
    relocations: &'a [Rela64<LE>],
}

pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: elf::SymbolType,
    pub binding: Binding,
    pub home: Home,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Local,
    Strong,
    /// Also a common symbol.
    Weak,
}

/// Where the object defines a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Section { index: usize, offset: u64 },
    Absolute(u64),
    Common { alignment: u64 },
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub kind: elf::RelocationType,
    pub symbol: usize,
    pub addend: i64,
}

impl Section<'_> {
    pub fn has(&self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// None of a section that is not loaded: gdb relocates debug information by itself.
    pub fn relocations(&self) -> impl Iterator<Item = Relocation> {
        self.relocations.iter().map(|entry| Relocation {
            offset: entry.r_offset.get(LE),
            kind: entry.r_type(LE, false),
            symbol: entry.r_sym(LE, false) as usize,
            addend: entry.r_addend.get(LE),
        })
    }
}

impl<'a> Object<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Object<'a>> {
        let headers = FileHeader64::<LE>::parse(file)?.sections(LE, file)?;
        let mut sections = Vec::with_capacity(headers.len());
        for header in headers.iter() {
            sections.push(Section {
                name: headers.section_name(LE, header)?,
                kind: header.sh_type(LE),
                flags: header.sh_flags(LE),
                size: header.sh_size(LE),
                alignment: header.sh_addralign(LE).max(1),
                data: header.data(LE, file)?,
                comdat: None,
                relocations: &[],
            });
        }
        let runs_stack = |section: &Section| {
            section.name == b".note.GNU-stack" && section.has(elf::SHF_EXECINSTR)
        };
        if sections.iter().any(runs_stack) {
            return Err(crate::Error::Link("a trampoline needs an executable stack".to_owned()));
        }
        for header in headers.iter() {
            let subject = header.sh_info(LE) as usize;
            if let Some((relocations, _)) = header.rela(LE, file)?
                && sections[subject].has(elf::SHF_ALLOC)
            {
                sections[subject].relocations = relocations;
            } else if let Some((elf::GRP_COMDAT, members)) = header.group(LE, file)? {
                for member in members {
                    sections[member.get(LE) as usize].comdat = Some(subject);
                }
            }
        }

        let table = headers.symbols(LE, file, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate() {
            let (name, value) = (table.symbol_name(LE, symbol)?, symbol.st_value(LE));
            let home = match table.symbol_section(LE, symbol, index)? {
                Some(section) => Home::Section { index: section.0, offset: value },
                None if symbol.is_common(LE) => Home::Common { alignment: value.max(1) },
                None if symbol.is_absolute(LE) => Home::Absolute(value),
                None => Home::Undefined,
            };
            // Unwind tables reach a `DW.ref.` word by a 32-bit offset, so each module keeps its own.
            let binding = if symbol.is_local() || name.starts_with(b"DW.ref.") {
                Binding::Local
            } else if symbol.is_weak() || symbol.is_common(LE) {
                Binding::Weak
            } else {
                Binding::Strong
            };
            let (kind, size) = (symbol.st_type(), symbol.st_size(LE));
            symbols.push(Symbol { name, kind, binding, home, size });
        }
        name_default_versions(&mut symbols);
        Ok(Object { sections, symbols })
    }

    /// The definitions that other modules may use, with their indices.
    pub fn exports(&self) -> impl Iterator<Item = (usize, &Symbol<'a>)> {
        let symbols = self.symbols.iter().enumerate();
        symbols.filter(|(_, symbol)| {
            symbol.binding != Binding::Local && symbol.home != Home::Undefined
        })
    }

    /// What to call a symbol in a message. One that stands for a section has no name of its own.
    pub fn name_of(&self, symbol: usize) -> &'a [u8] {
        match self.symbols[symbol] {
            Symbol { name: [], home: Home::Section { index, .. }, .. } => self.sections[index].name,
            Symbol { name, .. } => name,
        }
    }

    /// Whether a symbol is a variable without an initial value, as a common one is.
    pub fn is_zeroed(&self, symbol: &Symbol) -> bool {
        match symbol.home {
            Home::Section { index, .. } => self.sections[index].kind == elf::SHT_NOBITS,
            home => matches!(home, Home::Common { .. }),
        }
    }
}

/// Writes into the file where each of its sections was loaded.
pub fn set_addresses(file: &mut [u8], addresses: impl Iterator<Item = u64>) -> Result<()> {
    let header = FileHeader64::<LE>::parse(&*file)?;
    let (start, count) = (header.e_shoff(LE) as usize, header.shnum(LE, &*file)? as usize);
    let (headers, _) =
        object::slice_from_bytes_mut::<SectionHeader64<LE>>(&mut file[start..], count)
            .expect("the headers were parsed");
    headers.iter_mut().zip(addresses).for_each(|(header, address)| header.sh_addr.set(LE, address));
    Ok(())
}

/// `name@@VERSION` answers to `name`, unless that has a symbol of its own.
fn name_default_versions(symbols: &mut [Symbol]) {
    let stem_length = |name: &[u8]| name.windows(2).position(|pair| pair == b"@@");
    if !symbols.iter().any(|symbol| symbol.name.contains(&b'@')) {
        return;
    }
    let names: std::collections::HashSet<&[u8]> =
        symbols.iter().map(|symbol| symbol.name).collect();
    for symbol in symbols {
        let stem = stem_length(symbol.name).map(|length| &symbol.name[..length]);
        symbol.name = stem.filter(|stem| !names.contains(stem)).unwrap_or(symbol.name);
    }
}
