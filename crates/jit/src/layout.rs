//! Gives each section, GOT entry and stub its offset in one mapping.

use std::ops::Range;

use object::elf;

use crate::Map;
use crate::error::{Error, Result, quoted};
use crate::imports::{Import, Imports};
use crate::memory::{PAGE, Protection};
use crate::object::{Home, Object, Section};

/// Room for a `movabs`, an indirect jump, and the address that it reads.
pub const STUB_BYTES: u64 = 24;
const SHF_X86_64_LARGE: elf::SectionFlags = elf::SectionFlags(0x1000_0000);
/// The unwinder reads entries up to a length of zero.
const UNWIND_TERMINATOR_BYTES: u64 = 4;
/// More than a process can map. Staying below it keeps sums from overflowing.
const MAX_BYTES: u64 = 1 << 47;
const WRITABLE_CODE: &str = "is both writable and executable";

/// The parts of the mapping, in order. What code reaches by a 32-bit offset comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    /// Also the unwind table and the GOT, so that a small module takes one page.
    Code,
    Constants,
    Data,
    LargeData,
    LargeConstants,
    /// What each thread's variables start from.
    ThreadData,
    ThreadZeros,
}

impl Segment {
    fn of(section: &Section) -> Option<Segment> {
        if !section.has(elf::SHF_ALLOC) || section.name == b".note.gnu.property" {
            return None;
        }
        let is_writable = section.has(elf::SHF_WRITE) && !is_of_family(section, b".data.rel.ro");
        Some(if section.has(elf::SHF_TLS) {
            if section.kind == elf::SHT_NOBITS { Segment::ThreadZeros } else { Segment::ThreadData }
        } else if section.has(elf::SHF_EXECINSTR) || section.name == b".eh_frame" {
            Segment::Code
        } else if section.has(SHF_X86_64_LARGE) {
            if is_writable { Segment::LargeData } else { Segment::LargeConstants }
        } else if is_writable {
            Segment::Data
        } else {
            Segment::Constants
        })
    }

    fn protection(self) -> Protection {
        match self {
            Segment::Code => Protection::Execute,
            Segment::Data | Segment::LargeData => Protection::Write,
            _ => Protection::Read,
        }
    }
}

/// Something that the loader makes for a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extra {
    /// A word with its address.
    Got,
    /// The argument for `__tls_get_addr` that gives its address.
    TlsIndex,
    /// The same for the start of the block that holds it.
    TlsBlock,
    /// A jump to it, for a call that cannot reach so far.
    Stub,
    /// The word through which an ifunc's stub jumps.
    IfuncTarget,
    /// The memory of a common symbol.
    Common,
}

#[derive(Clone, Copy)]
enum Content {
    Section(usize),
    Extra(usize, Extra),
}

struct Part {
    segment: Segment,
    content: Content,
    size: u64,
    alignment: u64,
}

pub struct Layout {
    /// The offset of each section that is loaded.
    pub sections: Vec<Option<u64>>,
    /// The offset of what is made for each symbol.
    pub extras: Map<(usize, Extra), u64>,
    pub protections: Vec<(Range<u64>, Protection)>,
    pub size: u64,
    pub alignment: u64,
    /// Whether assembly has put an address in a 32-bit field, so that the mapping must lie low.
    pub has_short_addresses: bool,
    pub thread_block: Option<ThreadBlock>,
}

/// The module's thread-local variables.
pub struct ThreadBlock {
    pub start: u64,
    /// The bytes before those that start as zeros.
    pub initialised: u64,
    pub size: u64,
    pub alignment: u64,
}

impl Layout {
    pub fn new(object: &Object, imports: &Imports) -> Result<Layout> {
        let mut layout = Layout {
            sections: vec![None; object.sections.len()],
            extras: Map::default(),
            protections: Vec::new(),
            size: 0,
            alignment: PAGE,
            has_short_addresses: false,
            thread_block: None,
        };
        let mut parts = section_parts(object)?;
        layout.add_extras(object, imports, &mut parts);
        // Sections of one name lie together, between their `__start_` and `__stop_` symbols.
        parts.sort_by_key(|part| match part.content {
            Content::Section(index) if !object.sections[index].name.starts_with(b".") => {
                (part.segment, object.sections[index].name)
            }
            _ => (part.segment, &b""[..]),
        });
        let (shared, thread_local) =
            parts.split_at(parts.partition_point(|part| part.segment < Segment::ThreadData));
        shared.iter().try_for_each(|part| layout.append(part))?;
        layout.append_thread_block(thread_local)?;
        layout.size = layout.size.max(1).next_multiple_of(PAGE);
        Ok(layout)
    }

    fn add_extras(&mut self, object: &Object, imports: &Imports, parts: &mut Vec<Part>) {
        let mut add = |symbol: usize, extra, segment, size, alignment| {
            if self.extras.insert((symbol, extra), 0).is_none() {
                parts.push(Part {
                    segment,
                    content: Content::Extra(symbol, extra),
                    size,
                    alignment,
                });
            }
        };
        for (index, symbol) in object.symbols.iter().enumerate() {
            match (imports.get(index), symbol.home) {
                (Some(Import::WithHandle { .. }), _) => {
                    add(index, Extra::Stub, Segment::Code, STUB_BYTES, 8)
                }
                (None, Home::Common { alignment }) => {
                    add(index, Extra::Common, Segment::Data, symbol.size, alignment)
                }
                (None, Home::Section { .. }) if symbol.kind == elf::STT_GNU_IFUNC => {
                    add(index, Extra::Stub, Segment::Code, STUB_BYTES, 8);
                    add(index, Extra::IfuncTarget, Segment::Data, 8, 8);
                }
                _ => {}
            }
        }
        for relocation in object.sections.iter().flat_map(Section::relocations) {
            let (extra, size) = match relocation.kind {
                elf::R_X86_64_PLT32 if imports.get(relocation.symbol).is_some() => {
                    (Extra::Stub, STUB_BYTES)
                }
                kind if reads_got(kind) => (Extra::Got, 8),
                elf::R_X86_64_TLSGD => (Extra::TlsIndex, 16),
                elf::R_X86_64_TLSLD => (Extra::TlsBlock, 16),
                elf::R_X86_64_32 | elf::R_X86_64_32S => {
                    self.has_short_addresses = true;
                    continue;
                }
                _ => continue,
            };
            add(relocation.symbol, extra, Segment::Code, size, 8);
        }
    }

    fn append(&mut self, part: &Part) -> Result<()> {
        let protection = part.segment.protection();
        if self.protections.last().is_none_or(|last| last.1 != protection) {
            self.size = self.size.next_multiple_of(PAGE);
            self.protections.push((self.size..self.size, protection));
        }
        let start = self.size.checked_next_multiple_of(part.alignment).unwrap_or(MAX_BYTES);
        self.size = start.saturating_add(part.size);
        if self.size.max(part.alignment) >= MAX_BYTES {
            return Err(Error::System("the module is larger than the address space".into()));
        }
        self.alignment = self.alignment.max(part.alignment);
        self.protections.last_mut().expect("one was pushed").0.end = self.size;
        match part.content {
            Content::Section(index) => self.sections[index] = Some(start),
            Content::Extra(symbol, extra) => _ = self.extras.insert((symbol, extra), start),
        }
        Ok(())
    }

    fn append_thread_block(&mut self, parts: &[Part]) -> Result<()> {
        let Some(alignment) = parts.iter().map(|part| part.alignment).max() else { return Ok(()) };
        self.size = self.size.next_multiple_of(alignment.max(PAGE));
        let (start, mut initialised) = (self.size, 0);
        for part in parts {
            self.append(part)?;
            if part.segment == Segment::ThreadData {
                initialised = self.size - start;
            }
        }
        self.thread_block =
            Some(ThreadBlock { start, initialised, size: self.size - start, alignment });
        Ok(())
    }
}

pub fn reads_got(kind: elf::RelocationType) -> bool {
    matches!(
        kind,
        elf::R_X86_64_GOTPCREL
            | elf::R_X86_64_GOTPCRELX
            | elf::R_X86_64_REX_GOTPCRELX
            | elf::R_X86_64_GOTPCREL64
    )
}

/// The one segment of all the sections that lie between a `__start_` and a `__stop_` symbol. As
/// under a linker, they are writable or executable if any of them is.
fn segments_by_name<'a>(object: &Object<'a>) -> Result<Map<&'a [u8], Segment>> {
    let mut segments = Map::default();
    for section in object.sections.iter().filter(|section| !section.name.starts_with(b".")) {
        let Some(own) = Segment::of(section).filter(|&own| own < Segment::ThreadData) else {
            continue;
        };
        let shared = segments.entry(section.name).or_insert(own);
        match (shared.protection(), own.protection()) {
            (Protection::Execute, Protection::Write) | (Protection::Write, Protection::Execute) => {
                return Err(refusal(section, WRITABLE_CODE));
            }
            (Protection::Read, Protection::Write | Protection::Execute) => *shared = own,
            _ => {}
        }
    }
    Ok(segments)
}

fn refusal(section: &Section, problem: &str) -> Error {
    Error::Link(format!("section {} {problem}", quoted(section.name)))
}

/// Whether a linker would put the section in the one named `stem`.
fn is_of_family(section: &Section, stem: &[u8]) -> bool {
    matches!(section.name.strip_prefix(stem), Some([] | [b'.', ..]))
}

fn section_parts(object: &Object) -> Result<Vec<Part>> {
    let shared = segments_by_name(object)?;
    let mut parts = Vec::new();
    for (index, section) in object.sections.iter().enumerate() {
        let Some(own) = Segment::of(section) else { continue };
        let segment = shared.get(section.name).copied().unwrap_or(own);
        if section.has(elf::SHF_EXECINSTR) && section.has(elf::SHF_WRITE) {
            return Err(refusal(section, WRITABLE_CODE));
        }
        if matches!(section.name, b".init" | b".fini")
            || is_of_family(section, b".ctors")
            || is_of_family(section, b".dtors")
        {
            return Err(refusal(section, "would not be run: use `.init_array` or `.fini_array`"));
        }
        let padding = if section.name == b".eh_frame" { UNWIND_TERMINATOR_BYTES } else { 0 };
        let (size, alignment) = (section.size + padding, section.alignment);
        parts.push(Part { segment, content: Content::Section(index), size, alignment });
    }
    Ok(parts)
}
