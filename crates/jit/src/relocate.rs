//! Fills a module's memory: its sections with their relocations applied, the GOT and the stubs.

use object::elf;

use crate::error::{Error, Result, quoted};
use crate::image::Startup;
use crate::imports::{Import, Imports};
use crate::layout::{Extra, Layout, reads_got};
use crate::object::{Home, Object, Relocation, Section};
use crate::table::Definition;
use crate::thread_locals::TlsIndex;

/// `jmp *OFFSET(%rip)`, without the offset.
const JUMP_THROUGH: [u8; 2] = [0xff, 0x25];
/// `movabs $NUMBER, %rax`, without the number. Another register's number is added to the opcode.
const MOVE_NUMBER: [u8; 2] = [0x48, 0xb8];
/// The priority of an `.init_array` or `.fini_array` section without one, which comes last.
const NO_PRIORITY: u32 = u32::MAX;

/// An object with an address for everything.
pub struct Placed<'a> {
    pub object: &'a Object<'a>,
    pub imports: &'a Imports,
    pub layout: &'a Layout,
    /// Where the memory starts.
    pub base: u64,
    /// The value of `__dso_handle`.
    pub handle: u64,
    /// The start of the module's own thread-local variables.
    pub thread_block: TlsIndex,
}

/// What values a relocation's field can hold.
#[derive(Clone, Copy)]
enum Field {
    Word,
    Signed32,
    Unsigned32,
}

impl Placed<'_> {
    pub fn section(&self, index: usize) -> Option<u64> {
        self.layout.sections[index].map(|offset| self.base + offset)
    }

    fn extra(&self, symbol: usize, extra: Extra) -> u64 {
        self.base + self.layout.extras[&(symbol, extra)]
    }

    /// What a symbol means to the module. `None` if it lies in a section that is not loaded.
    pub fn definition(&self, index: usize) -> Option<Definition> {
        let symbol = &self.object.symbols[index];
        Some(Definition::Address(match (self.imports.get(index), symbol.home) {
            (Some(Import::Module(export)), _) => return Some(export.definition),
            (Some(&Import::Host(definition)), _) => return Some(definition),
            (Some(Import::Handle), _) => self.handle,
            (Some(Import::WithHandle { .. }), _) => self.extra(index, Extra::Stub),
            (Some(&Import::Bound { section, offset }), _) => self.section(section)? + offset,
            // The stub is the function's one address, known before its resolver can run.
            (None, Home::Section { .. }) if symbol.kind == elf::STT_GNU_IFUNC => {
                self.extra(index, Extra::Stub)
            }
            (None, Home::Section { index, offset })
                if self.object.sections[index].has(elf::SHF_TLS) =>
            {
                let block = self.layout.thread_block.as_ref()?;
                let offset = (self.layout.sections[index]? - block.start).wrapping_add(offset);
                return Some(Definition::ThreadLocal(TlsIndex { offset, ..self.thread_block }));
            }
            (None, Home::Section { index, offset }) => self.section(index)?.wrapping_add(offset),
            (None, Home::Absolute(value)) => value,
            (None, Home::Common { .. }) => self.extra(index, Extra::Common),
            (None, Home::Undefined) => return None,
        }))
    }

    fn address(&self, symbol: usize) -> Result<u64> {
        let problem = match self.definition(symbol) {
            Some(Definition::Address(address)) => return Ok(address),
            Some(Definition::ThreadLocal(_)) => "is thread-local, but is not used as such",
            None => "lies in a section that is not loaded",
        };
        Err(Error::about(self.object.name_of(symbol), problem))
    }

    fn tls_index(&self, symbol: usize) -> Result<TlsIndex> {
        match self.definition(symbol) {
            Some(Definition::ThreadLocal(index)) => Ok(index),
            _ => Err(Error::about(self.object.name_of(symbol), "is not a thread-local variable")),
        }
    }

    /// `memory` starts as zeros, and is the memory at `base`.
    pub fn fill(&self, memory: &mut [u8]) -> Result<()> {
        for (section, &start) in self.object.sections.iter().zip(&self.layout.sections) {
            let Some(start) = start else { continue };
            let bytes = &mut memory[start as usize..][..section.data.len()];
            bytes.copy_from_slice(section.data);
            for relocation in section.relocations() {
                self.apply(relocation, self.base + start, bytes)?;
            }
        }
        for (&(symbol, extra), &offset) in &self.layout.extras {
            let mut out = Writer(&mut memory[offset as usize..]);
            match extra {
                Extra::Got => out.word(self.address(symbol)?),
                Extra::TlsIndex | Extra::TlsBlock => {
                    let index = self.tls_index(symbol)?;
                    out.word(index.module);
                    out.word(if extra == Extra::TlsIndex { index.offset } else { 0 });
                }
                Extra::Stub => self.write_stub(symbol, out)?,
                Extra::IfuncTarget | Extra::Common => {}
            }
        }
        Ok(())
    }

    fn write_stub(&self, symbol: usize, mut out: Writer) -> Result<()> {
        let target = match self.imports.get(symbol) {
            Some(&Import::WithHandle { function, argument }) => {
                out.bytes(&[MOVE_NUMBER[0], MOVE_NUMBER[1] + argument as u8]);
                out.word(self.handle);
                function
            }
            Some(_) => self.address(symbol)?,
            None => {
                let end = self.extra(symbol, Extra::Stub) + 6;
                let distance = i32::try_from(self.extra(symbol, Extra::IfuncTarget) - end)
                    .map_err(|_| self.too_far(symbol, "its stub"))?;
                out.bytes(&JUMP_THROUGH);
                out.bytes(&distance.to_le_bytes());
                return Ok(());
            }
        };
        // The address follows the jump, so the stub changes no register.
        out.bytes(&JUMP_THROUGH);
        out.bytes(&[0; 4]);
        out.word(target);
        Ok(())
    }

    /// Applies a relocation to `bytes`, a section that lies at `start`.
    fn apply(&self, relocation: Relocation, start: u64, bytes: &mut [u8]) -> Result<()> {
        let Relocation { offset, kind, symbol, addend } = relocation;
        let absolute = |target: u64| target.wrapping_add_signed(addend) as i64;
        let relative = |target: u64| absolute(target.wrapping_sub(start + offset));
        let (value, field) = match kind {
            elf::R_X86_64_64 => (absolute(self.address(symbol)?), Field::Word),
            elf::R_X86_64_32 => (absolute(self.address(symbol)?), Field::Unsigned32),
            elf::R_X86_64_32S => (absolute(self.address(symbol)?), Field::Signed32),
            elf::R_X86_64_PC64 => (relative(self.address(symbol)?), Field::Word),
            elf::R_X86_64_PC32 => (relative(self.address(symbol)?), Field::Signed32),
            elf::R_X86_64_PLT32 => {
                let direct = relative(self.address(symbol)?);
                if i32::try_from(direct).is_err() && self.imports.get(symbol).is_some() {
                    (relative(self.extra(symbol, Extra::Stub)), Field::Signed32)
                } else {
                    (direct, Field::Signed32)
                }
            }
            elf::R_X86_64_GOTPCREL64 => (relative(self.extra(symbol, Extra::Got)), Field::Word),
            _ if reads_got(kind) => (relative(self.extra(symbol, Extra::Got)), Field::Signed32),
            elf::R_X86_64_TLSGD => (relative(self.extra(symbol, Extra::TlsIndex)), Field::Signed32),
            elf::R_X86_64_TLSLD => (relative(self.extra(symbol, Extra::TlsBlock)), Field::Signed32),
            elf::R_X86_64_DTPOFF32 => (absolute(self.tls_index(symbol)?.offset), Field::Signed32),
            elf::R_X86_64_DTPOFF64 => (absolute(self.tls_index(symbol)?.offset), Field::Word),
            _ => {
                let name = quoted(self.object.name_of(symbol));
                let kind = relocation_name(kind);
                return Err(Error::Link(format!("{kind} against {name} cannot be made in a JIT")));
            }
        };
        let (size, fits) = match field {
            Field::Word => (8, true),
            Field::Signed32 => (4, i32::try_from(value).is_ok()),
            Field::Unsigned32 => (4, u32::try_from(value).is_ok()),
        };
        if !fits {
            return Err(self.too_far(symbol, &relocation_name(kind)));
        }
        bytes[offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    fn too_far(&self, symbol: usize, user: &str) -> Error {
        Error::about(
            self.object.name_of(symbol),
            &format!("is too far away for the 32 bits of {user}"),
        )
    }

    /// What is to run, read from the filled `memory`.
    pub fn startup(&self, memory: &[u8]) -> Startup {
        let mut ifuncs = Vec::new();
        for (number, symbol) in self.object.symbols.iter().enumerate() {
            if symbol.kind == elf::STT_GNU_IFUNC
                && let (None, Home::Section { index, offset }) =
                    (self.imports.get(number), symbol.home)
                && let Some(start) = self.section(index)
            {
                ifuncs.push((start + offset, self.extra(number, Extra::IfuncTarget)));
            }
        }
        let mut constructors = self.functions_in(elf::SHT_PREINIT_ARRAY, memory);
        constructors.extend(self.functions_in(elf::SHT_INIT_ARRAY, memory));
        Startup {
            ifuncs,
            constructors,
            destructors: self.functions_in(elf::SHT_FINI_ARRAY, memory),
        }
    }

    /// The entries of one kind of array, by rising priority. A comdat that has yielded to an
    /// earlier module's leaves its constructors and destructors to that module.
    fn functions_in(&self, kind: elf::SectionType, memory: &[u8]) -> Vec<u64> {
        let has_yielded =
            |section: &Section| section.comdat.is_some_and(|key| self.imports.get(key).is_some());
        let mut arrays = Vec::new();
        for (section, &start) in self.object.sections.iter().zip(&self.layout.sections) {
            if let Some(start) = start
                && section.kind == kind
                && !has_yielded(section)
            {
                arrays.push((
                    priority(section.name),
                    &memory[start as usize..][..section.data.len()],
                ));
            }
        }
        arrays.sort_by_key(|&(priority, _)| priority);
        let words = arrays.iter().flat_map(|(_, bytes)| bytes.as_chunks().0);
        words.map(|&word| u64::from_le_bytes(word)).filter(|&function| function != 0).collect()
    }
}

/// The number in a name such as `.init_array.00101`.
fn priority(name: &[u8]) -> u32 {
    let suffix = str::from_utf8(name).ok().and_then(|name| name.rsplit('.').next());
    suffix.and_then(|digits| digits.parse().ok()).unwrap_or(NO_PRIORITY)
}

fn relocation_name(kind: elf::RelocationType) -> String {
    let name = match kind {
        elf::R_X86_64_32 => "32",
        elf::R_X86_64_32S => "32S",
        elf::R_X86_64_PC32 => "PC32",
        elf::R_X86_64_PLT32 => "PLT32",
        elf::R_X86_64_GOTTPOFF => "GOTTPOFF",
        elf::R_X86_64_TPOFF32 => "TPOFF32",
        _ => return format!("the relocation of type {}", kind.0),
    };
    format!("the relocation R_X86_64_{name}")
}

/// Writes from the start of a slice onward.
struct Writer<'a>(&'a mut [u8]);

impl Writer<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        self.0.split_off_mut(..bytes.len()).expect("the layout has room").copy_from_slice(bytes);
    }

    fn word(&mut self, word: u64) {
        self.bytes(&word.to_le_bytes());
    }
}
