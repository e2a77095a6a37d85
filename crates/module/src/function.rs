//! What stands around a function's code: its section, its symbol, and the data before it.

use faro_ir::metadata::Attachment;
use faro_ir::{Function, Result};
use faro_mc::{Fragment, Reference, Reloc, Section, SectionFlags, Symbol};

use crate::Globals;
use crate::sections::{Content, Temperature};

/// How a function begins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// The alignment that suits the processor. The source may ask for more.
    pub alignment: u64,
    /// Bytes of no-ops to put before the symbol, for patching.
    pub prefix_nops: u32,
    /// Where the no-ops for patching start, from the symbol, if there are any.
    pub patch_offset: Option<i64>,
    /// What a profile says of it.
    pub temperature: Option<Temperature>,
}

impl Globals<'_> {
    /// Writes all that comes before the function's first instruction.
    pub fn begin_function(
        &self,
        f: &mut Fragment,
        function: &Function,
        entry: Entry,
    ) -> Result<()> {
        let global = function.symbol;
        let prefix = function.own_attachment(Attachment::SectionPrefix);
        let prefix = self.sections.prefix(global, entry.temperature, prefix);
        f.section(&self.sections.choose(&self.symbols, function.id, Content::Code, prefix)?);
        f.align(match global.align {
            // The source may count on there being no gaps in a section of its own.
            Some(align) if global.section.is_some() => align.bytes(),
            align => align.map_or(1, |align| align.bytes()).max(entry.alignment),
        });
        if let Some(prefix) = function.header.prefix {
            self.write_constant(f, prefix)?;
        }
        if entry.prefix_nops != 0 {
            f.bytes(&vec![0x90; entry.prefix_nops as usize]);
        }
        // `-fsanitize=function` reads a marker and a hash of the signature from before the callee.
        if let Some(node) = function.own_attachment(Attachment::FuncSanitize) {
            let node = self.module.node(node)?;
            node.operands()
                .filter_map(|word| word.as_int())
                .for_each(|word| f.integer(4, (word as u32).into()));
        }
        self.define(f, function.id);
        function.header.prologue.map_or(Ok(()), |prologue| self.write_constant(f, prologue))
    }

    /// Writes all that comes after its last.
    pub fn end_function(&self, f: &mut Fragment, function: &Function, entry: Entry) {
        let symbol = Symbol::Global(function.id.0);
        f.end_symbol(symbol);
        if let Some(offset) = entry.patch_offset {
            let attrs = function.header.attrs;
            let name = function.scope.string_attr(attrs, "patchable-function-entry-section");
            let mut entries = Section::named(name.unwrap_or(b"__patchable_function_entries"))
                .with_flags(SectionFlags::ALLOC | SectionFlags::WRITE);
            entries.linked_to = Some(self.symbols.name(function.id.0).to_vec());
            f.section(&self.sections.grouped(entries, function.symbol));
            f.align(8);
            f.address(8, Reference::new(symbol, Reloc::None, offset));
        }
    }

    /// Adds the function's address and the size of its frame to `.stack_sizes`.
    pub fn write_stack_size(&self, f: &mut Fragment, function: &Function, bytes: u64) {
        let mut sizes = Section::named(".stack_sizes");
        sizes.linked_to = Some(self.symbols.name(function.id.0).to_vec());
        f.section(&self.sections.grouped(sizes, function.symbol));
        f.address(8, Symbol::Global(function.id.0));
        f.uleb(bytes);
    }
}
