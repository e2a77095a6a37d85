//! A module's output: its fragments in order, then what they share.

use std::io::{self, BufWriter, Write};
use std::mem;
use std::sync::Arc;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::data::Data;
use crate::fragment::Content;
use crate::line_tables::LineTable;
use crate::symbol::Interner;
use crate::{
    Binding, CfiSection, Compression, Error, Finished, Fragment, Item, Section, SectionFlags,
    SectionKind, SourceFile, Symbol, SymbolKind, Symbols, Visibility, object, text,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Syntax {
    Att,
    Intel,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Assembly { syntax: Syntax, comments: bool },
    Object,
}

/// What the output says about itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header<'a> {
    pub source_name: &'a [u8],
    /// Goes in `.comment`, unless it is empty.
    pub producer: &'a str,
    /// The globals whose addresses the program may compare. An object lists them, which lets the
    /// linker fold all other equal functions. Assembly does not, as GNU as has no directive for it.
    pub significant_addresses: Option<&'a [u32]>,
    /// Whether the property note asks for x86-64-v4, in place of v3.
    pub needs_v4: bool,
    /// Whether every indirect branch lands on an `endbr64`.
    pub branch_tracking: bool,
    pub shadow_stack: bool,
    pub cfi_section: CfiSection,
}

enum Body<'a> {
    Text(text::Listing<'a>),
    Object(Box<object::Module<'a>>),
}

pub struct Output<'a> {
    symbols: &'a Symbols,
    format: Format,
    header: Header<'a>,
    body: Body<'a>,
    line_tables: Vec<LineTable>,
    /// By the number of the fragment.
    mark_offsets: HashMap<u32, Vec<u32>, FxBuildHasher>,
    compression: Option<Compression>,
    constants: Interner,
    /// For each constant that a fragment named: its size, its index in `constants`, the fragment, and its number there.
    constant_names: Vec<(usize, u32, u32, u32)>,
    pointers: Vec<u32>,
    needs_executable_stack: bool,
    error: Option<Error>,
}

/// A whole file, which can no longer fail but for writing it.
pub struct Image {
    pub(crate) chunks: Vec<Data>,
}

impl Image {
    /// An object with nothing but the sections of one fragment, such as a `.dwo` file.
    pub fn of_fragment(
        fragment: Finished,
        compression: Option<Compression>,
    ) -> Result<Image, Error> {
        let Content::Object(assembled) = fragment.content else {
            unreachable!("only an object has a second file")
        };
        let symbols = Symbols::default();
        let mut module = object::Module::without_sections(&symbols);
        module.append(assembled, 0, &[])?;
        module.finish(b"", &[], compression)
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes =
            Vec::with_capacity(self.chunks.iter().map(|chunk| chunk.len() as usize).sum());
        self.chunks.iter().for_each(|chunk| chunk.write_to(&mut bytes).expect("writing to memory"));
        bytes
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        self.chunks.iter().try_for_each(|chunk| chunk.write_to(&mut out))?;
        out.flush()
    }
}

impl<'a> Output<'a> {
    pub fn new(symbols: &'a Symbols, format: Format, header: &Header<'a>) -> Self {
        let body = match format {
            Format::Assembly { syntax, .. } => {
                Body::Text(text::Listing::new(symbols, syntax, header))
            }
            Format::Object => {
                Body::Object(Box::new(object::Module::new(symbols, header.cfi_section)))
            }
        };
        Output {
            symbols,
            format,
            header: *header,
            body,
            line_tables: Vec::new(),
            mark_offsets: HashMap::default(),
            compression: None,
            constants: Interner::default(),
            constant_names: Vec::new(),
            pointers: Vec::new(),
            needs_executable_stack: false,
            error: None,
        }
    }

    /// Asks for a line table for each compilation unit, given its main file. Call it before
    /// appending a fragment that has locations.
    ///
    /// An assembler makes only one table from `.loc`, so in assembly all units share the first.
    pub fn begin_line_tables(&mut self, version: u16, mut main_files: &[Arc<SourceFile>]) {
        if let (Body::Text(listing), [first, ..]) = (&mut self.body, main_files) {
            (u32::from(version < 5)..=1).for_each(|number| listing.source_file(number, first));
            main_files = &main_files[..1];
        }
        self.line_tables = main_files.iter().map(|file| LineTable::new(version, file)).collect();
    }

    fn line_table_of(&self, unit: u32) -> usize {
        if self.format == Format::Object { unit as usize } else { 0 }
    }

    /// The number of a file in a unit's line table, which gains it if it is new; 0 if there is no table.
    pub fn source_file(&mut self, unit: u32, file: &Arc<SourceFile>) -> u32 {
        let index = self.line_table_of(unit);
        let Some(table) = self.line_tables.get_mut(index) else { return 0 };
        let known = table.files.len();
        let number = table.number(file);
        if let Body::Text(listing) = &mut self.body
            && table.files.len() > known
        {
            listing.source_file(number, file);
        }
        number
    }

    /// The start of a unit's line table, as `fragment` refers to it.
    pub fn line_table_start(&mut self, unit: u32, fragment: &mut Fragment) -> Symbol {
        let index = self.line_table_of(unit);
        self.line_tables[index].is_used = true;
        fragment.named(LineTable::start(index))
    }

    /// How far each [mark](Fragment::mark) of an appended fragment is from the first. `None` in
    /// assembly, where only the assembler will know.
    pub fn take_mark_offsets(&mut self, fragment: u32) -> Option<Vec<u32>> {
        self.mark_offsets.remove(&fragment)
    }

    /// Has an object's sections of debug information compressed. Assembly stays as it is.
    pub fn compress_debug_sections(&mut self, compression: Option<Compression>) {
        self.compression = compression;
    }

    /// Adds the next fragment. An error, such as a symbol defined twice, waits for [`Output::finish`].
    pub fn append(&mut self, fragment: Finished) {
        for (number, bytes) in (0..).zip(fragment.shared.constants.iter()) {
            self.constant_names.push((
                bytes.len(),
                self.constants.intern(bytes),
                fragment.number,
                number,
            ));
        }
        self.needs_executable_stack |= fragment.shared.needs_executable_stack;
        self.pointers.extend(fragment.shared.pointers);
        let unit = fragment.shared.unit;
        let files: Vec<u32> =
            fragment.shared.files.iter().map(|file| self.source_file(unit, file)).collect();
        match (&mut self.body, fragment.content) {
            (Body::Text(listing), Content::Text(printed)) => listing.append(printed, &files),
            (Body::Object(module), Content::Object(mut assembled)) => {
                if !assembled.mark_offsets.is_empty() {
                    self.mark_offsets
                        .insert(fragment.number, mem::take(&mut assembled.mark_offsets));
                }
                if let Err(error) = module.append(assembled, unit, &files) {
                    self.error.get_or_insert(error);
                }
            }
            _ => unreachable!("a fragment has its output's format"),
        }
    }

    pub fn finish(mut self) -> Result<Image, Error> {
        let mut f = Fragment::new(self.symbols, self.format);
        f.begin(u32::MAX);
        self.write_constants(&mut f);
        self.write_pointers(&mut f);
        self.write_notes(&mut f);
        self.append(f.finish()?);
        if let Body::Object(module) = &mut self.body {
            module.significant_addresses = self.header.significant_addresses;
        }
        match (self.error, self.body) {
            (Some(error), _) => Err(error),
            (None, Body::Text(listing)) => listing.finish(),
            (None, Body::Object(module)) => {
                module.finish(self.header.source_name, &self.line_tables, self.compression)
            }
        }
    }

    fn write_constants(&mut self, f: &mut Fragment) {
        self.constant_names.sort_unstable();
        for same_size in self.constant_names.chunk_by(|a, b| a.0 == b.0) {
            let size = same_size[0].0 as u64;
            let is_mergeable = matches!(size, 4 | 8 | 16 | 32);
            f.section(&if is_mergeable {
                Section::constants(size as u32)
            } else {
                Section::RODATA
            });
            for names in same_size.chunk_by(|a, b| a.1 == b.1) {
                f.align(size.next_power_of_two().min(64));
                for &(_, _, fragment, number) in names {
                    let name = f.numbered("CPI", fragment, number);
                    f.define(name);
                }
                let bytes = self.constants.strings.get(names[0].1);
                let (words, rest) = bytes.as_chunks();
                words.iter().for_each(|&word| f.integer(4, u32::from_le_bytes(word).into()));
                f.bytes(rest);
            }
        }
    }

    /// The words through which unwind tables reach personalities and types. The linker keeps one
    /// for each symbol that modules share.
    fn write_pointers(&mut self, f: &mut Fragment) {
        self.pointers.sort_unstable();
        self.pointers.dedup();
        for &target in &self.pointers {
            let name = f.pointer_name(target);
            let pointer = f.named(&name);
            if name.starts_with(b".L") {
                f.section(&Section::RELRO);
            } else {
                f.section(&Section::DATA.suffixed(&name).in_group(name, true));
                f.emit(Item::Binding(pointer, Binding::Weak));
                f.emit(Item::Visibility(pointer, Visibility::Hidden));
                f.emit(Item::Kind(pointer, SymbolKind::Object));
                f.size(pointer, 8);
            }
            f.align(8);
            f.define(pointer);
            f.address(8, Symbol::Global(target));
        }
    }

    fn write_notes(&self, f: &mut Fragment) {
        const PROPERTY_NOTE: u32 = 5;
        const FEATURES_ALL_HAVE: u32 = 0xc000_0002;
        const ISA_NEEDED: u32 = 0xc000_8002;
        const X86_64_V3: u32 = 4;
        const X86_64_V4: u32 = 8;

        let header = &self.header;
        let features = u32::from(header.branch_tracking) | u32::from(header.shadow_stack) << 1;
        let level = if header.needs_v4 { X86_64_V4 } else { X86_64_V3 };
        let properties = [[FEATURES_ALL_HAVE, 4, features, 0], [ISA_NEEDED, 4, level, 0]];
        let properties = properties[usize::from(features == 0)..].as_flattened();
        let start = [4, 4 * properties.len() as u32, PROPERTY_NOTE, u32::from_le_bytes(*b"GNU\0")];
        f.section(&Section::fixed(".note.gnu.property", SectionKind::Note, SectionFlags::ALLOC));
        f.align(8);
        start.iter().chain(properties).for_each(|&word| f.integer(4, word.into()));

        if !header.producer.is_empty() {
            f.emit(Item::Ident(header.producer.as_bytes()));
        }

        let stack =
            if self.needs_executable_stack { SectionFlags::EXECUTE } else { SectionFlags::NONE };
        f.section(&Section::fixed(".note.GNU-stack", SectionKind::Progbits, stack));

        if self.format != Format::Object && !self.line_tables.is_empty() {
            let start = f.named(LineTable::start(0));
            f.section(&LineTable::SECTION);
            f.define(start);
        }
    }
}
