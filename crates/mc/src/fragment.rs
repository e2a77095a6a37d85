//! The stream that a function or a group of globals is written to.

use faro_isa::{self as isa, Op};

use crate::item::{Item, Scope};
use crate::symbol::{Interner, Strings};
use crate::{
    Alignment, Cfi, Error, ExceptionTable, Format, Inst, Label, Landing, Location, Mem, Operand,
    Reference, Reg, Reloc, Section, Symbol, Symbols, Syntax, object, text,
};

/// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`: a 32-bit offset from the field.
pub(crate) const RELATIVE_POINTER: u8 = 0x1b;
/// Likewise, to a word that holds the pointer, so that unwind tables need no load-time relocation.
const INDIRECT_POINTER: u8 = 0x9b;
const OMITTED: u8 = 0xff;
const ULEB128: u8 = 1;

enum Sink {
    Text(text::Printer),
    Object(Box<object::Assembler>),
}

/// Prints or encodes what it is given at once. One serves a thread for all its fragments.
///
/// No method fails: the first error is kept for [`Fragment::take_error`] or [`Fragment::finish`].
pub struct Fragment<'a> {
    symbols: &'a Symbols,
    number: u32,
    sink: Sink,
    names: Interner,
    temporaries: u32,
    section: Option<Section>,
    shared: Shared,
    constants: Interner,
    frame: Option<Frame>,
    /// Where each stretch of code with one landing starts.
    call_sites: Vec<(Label, Option<Landing>)>,
    error: Option<Error>,
}

/// A function with landing pads, between `begin_frame` and `end_frame`.
struct Frame {
    start: Label,
    table: Label,
}

/// What a fragment needs the module to define, once for all fragments.
#[derive(Default)]
pub(crate) struct Shared {
    /// The contents of each constant, in the order of their numbers.
    pub constants: Strings,
    /// The globals that unwind tables reach through a pointer.
    pub pointers: Vec<u32>,
    /// The files of its locations, which the module numbers in order of appearance.
    pub files: Vec<crate::SourceFile>,
}

/// A printed or encoded fragment, ready for [`crate::Output::append`].
pub struct Finished {
    pub(crate) number: u32,
    pub(crate) shared: Shared,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Text(text::Printed),
    Object(object::Assembled),
}

impl<'a> Fragment<'a> {
    pub fn new(symbols: &'a Symbols, format: Format) -> Self {
        let sink = match format {
            Format::Assembly { syntax, comments } => {
                Sink::Text(text::Printer::new(syntax, comments))
            }
            Format::Object => Sink::Object(Box::default()),
        };
        Fragment {
            symbols,
            number: 0,
            sink,
            names: Interner::default(),
            temporaries: 0,
            section: None,
            shared: Shared::default(),
            constants: Interner::default(),
            frame: None,
            call_sites: Vec::new(),
            error: None,
        }
    }

    /// Starts afresh, in `.text`. No two fragments of a module may have the same `number`, which is
    /// the first in label names such as `.LBB3_7`. `u32::MAX` is taken.
    pub fn begin(&mut self, number: u32) {
        self.number = number;
        self.temporaries = 0;
        (self.section, self.frame, self.error) = (None, None, None);
        self.names.take();
        self.constants.take();
        self.shared.pointers.clear();
        self.shared.files.clear();
        match &mut self.sink {
            Sink::Text(printer) => printer.clear(),
            Sink::Object(assembler) => assembler.clear(),
        }
    }

    /// Relaxes jumps and settles everything that does not depend on other fragments.
    pub fn finish(&mut self) -> Result<Finished, Error> {
        self.take_error()?;
        let content = match &mut self.sink {
            Sink::Text(printer) => Content::Text(printer.finish()),
            Sink::Object(assembler) => Content::Object(assembler.finish(self.names.take())?),
        };
        self.shared.constants = self.constants.take();
        Ok(Finished { number: self.number, shared: std::mem::take(&mut self.shared), content })
    }

    /// The first error since the last call.
    pub fn take_error(&mut self) -> Result<(), Error> {
        self.error.take().map_or(Ok(()), Err)
    }

    pub fn symbols(&self) -> &'a Symbols {
        self.symbols
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Writes anything; the other methods are shorthands for this.
    #[inline]
    pub fn emit(&mut self, item: Item) {
        match item {
            Item::Section(section) => self.section = Some(section.clone()),
            _ if self.section.is_none() => self.section(&Section::TEXT),
            _ => {}
        }
        let scope =
            Scope { symbols: self.symbols, names: &self.names.strings, fragment: self.number };
        let result = match &mut self.sink {
            Sink::Text(printer) => printer.emit(item, scope),
            Sink::Object(assembler) => assembler.emit(item, scope),
        };
        if let Err(error) = result {
            self.error.get_or_insert(error);
        }
    }
}

/// Symbols.
impl Fragment<'_> {
    /// A new label, to be placed with [`Fragment::define`].
    pub fn label(&mut self) -> Label {
        self.temporaries += 1;
        Label::temporary(self.temporaries - 1)
    }

    /// A new label, placed here.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.define(label);
        label
    }

    /// The symbol with this name in the output: a runtime function, or a name from inline assembly.
    pub fn named(&mut self, name: impl AsRef<[u8]>) -> Symbol {
        let name = name.as_ref();
        self.symbols
            .find(name)
            .map_or_else(|| Symbol::Named(self.names.intern(name)), Symbol::Global)
    }

    /// The private name that a library may give its global `index` besides the exported one.
    pub fn local_name(&mut self, index: u32) -> Symbol {
        self.named([b".L", self.symbols.name(index), b"$local"].concat())
    }

    /// The address-taken block `block` of the global `function`. Any fragment may refer to it,
    /// and the function's own defines it.
    pub fn block_address(&mut self, function: u32, block: u32) -> Symbol {
        self.numbered("block", function, block)
    }

    /// The symbol `number` of the debug information in the fragment `owner`. Any may refer to it.
    pub fn debug_symbol(&mut self, owner: u32, number: u32) -> Symbol {
        self.numbered("debug", owner, number)
    }

    /// Read-only `bytes`, stored once in the module and aligned to their size rounded up to a power of two.
    pub fn constant(&mut self, bytes: &[u8]) -> Symbol {
        let index = self.constants.intern(bytes);
        self.numbered("CPI", self.number, index)
    }

    /// A new name that nothing else has. Unlike a label, it can be an alias or reach the symbol table.
    pub fn anonymous(&mut self) -> Symbol {
        let label = self.label();
        self.numbered(label.stem(), self.number, label.number())
    }

    /// Appends `operand` as inline assembly sees it, but without a leading `%`, `$` or `offset`.
    pub fn write_operand(&self, text: &mut Vec<u8>, operand: &Operand, syntax: Syntax) {
        let scope =
            Scope { symbols: self.symbols, names: &self.names.strings, fragment: self.number };
        text::write_operand(text, operand, scope, syntax);
    }

    pub(crate) fn numbered(&mut self, stem: &str, first: u32, second: u32) -> Symbol {
        let mut name = smallvec::SmallVec::<[u8; 32]>::new();
        name.extend_from_slice(b".L");
        name.extend_from_slice(stem.as_bytes());
        // Debug information asks for several of these for each inlined call, and `write!` is slow.
        for (mut number, after) in [(first, &b"_"[..]), (second, b"")] {
            let start = name.len();
            while number != 0 || name.len() == start {
                name.push(b'0' + (number % 10) as u8);
                number /= 10;
            }
            name[start..].reverse();
            name.extend_from_slice(after);
        }
        Symbol::Named(self.names.intern(&name))
    }

    /// Places a label or a symbol here. A global gets its binding, visibility and type with it.
    pub fn define(&mut self, symbol: impl Into<Symbol>) {
        self.emit(Item::Define(symbol.into()));
    }

    pub fn size(&mut self, symbol: Symbol, bytes: u64) {
        self.emit(Item::Size(symbol, bytes));
    }

    /// Gives `symbol` the size from its definition to here.
    pub fn end_symbol(&mut self, symbol: Symbol) {
        self.emit(Item::SizeToHere(symbol));
    }

    /// Defines `symbol` as `target`, which another fragment may define. Also for ifuncs.
    pub fn alias(&mut self, symbol: Symbol, target: impl Into<Reference>) {
        self.emit(Item::Alias { symbol, plus: target.into(), minus: None });
    }

    /// Defines a common symbol; a local one goes in `.bss`.
    pub fn common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        self.emit(Item::Common { symbol, size, alignment });
    }

    /// The name of a word that holds the address of the global `index`.
    pub(crate) fn pointer_name(&self, index: u32) -> Vec<u8> {
        let name = self.symbols.name(index);
        match self.symbols.attributes(index).binding {
            crate::Binding::Global | crate::Binding::Weak => [b"DW.ref.", name].concat(),
            _ => [b".LDW.ref.", name].concat(),
        }
    }

    fn pointer_to(&mut self, index: u32) -> Symbol {
        self.shared.pointers.push(index);
        self.named(self.pointer_name(index))
    }
}

/// Sections and data.
impl Fragment<'_> {
    pub fn section(&mut self, section: &Section) {
        self.emit(Item::Section(section));
    }

    pub fn current_section(&self) -> Section {
        self.section.clone().unwrap_or(Section::TEXT)
    }

    /// Pads to a multiple of `bytes`, a power of two: with no-ops in code, and zeros elsewhere.
    pub fn align(&mut self, bytes: u64) {
        if bytes > 1 {
            self.emit(Item::Align(Alignment {
                log2: bytes.ilog2() as u8,
                max_skip: None,
                fill: None,
            }));
        }
    }

    /// Likewise, unless that takes more than `max_skip` bytes.
    pub fn align_within(&mut self, bytes: u64, max_skip: u32) {
        self.emit(Item::Align(Alignment {
            log2: bytes.ilog2() as u8,
            max_skip: Some(max_skip),
            fill: None,
        }));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.emit(Item::Bytes(bytes));
    }

    /// The low `size` bytes of `value`; `size` is 1, 2, 4 or 8, here and below.
    pub fn integer(&mut self, size: u8, value: u64) {
        self.emit(Item::Integer { size, value });
    }

    /// Zeros, which take no memory.
    pub fn zeros(&mut self, count: u64) {
        self.emit(Item::Fill { count, byte: 0 });
    }

    pub fn address(&mut self, size: u8, of: impl Into<Reference>) {
        self.emit(Item::Value { size, plus: of.into(), minus: None });
    }

    /// `plus - minus`, where `minus` is in the current section or in that of `plus`.
    pub fn difference(&mut self, size: u8, plus: impl Into<Reference>, minus: impl Into<Symbol>) {
        self.emit(Item::Value { size, plus: plus.into(), minus: Some(minus.into()) });
    }

    /// `plus - minus` as a ULEB128, where this fragment defines both in one section.
    pub fn uleb_difference(&mut self, plus: impl Into<Symbol>, minus: impl Into<Symbol>) {
        self.emit(Item::LebDifference { signed: false, plus: plus.into(), minus: minus.into() });
    }

    pub fn uleb(&mut self, value: u64) {
        self.emit(Item::Uleb(value));
    }

    pub fn sleb(&mut self, value: i64) {
        self.emit(Item::Sleb(value));
    }

    /// Whether comments reach the output, and so are worth building.
    pub fn wants_comments(&self) -> bool {
        matches!(&self.sink, Sink::Text(printer) if printer.wants_comments())
    }

    /// Puts `# text` at the end of the line just written.
    pub fn comment(&mut self, text: impl std::fmt::Display) {
        if let Sink::Text(printer) = &mut self.sink {
            printer.comment(&text);
        }
    }
}

/// Code.
impl Fragment<'_> {
    #[inline]
    pub fn inst(&mut self, inst: &Inst) {
        self.emit(Item::Inst(inst));
    }

    #[inline]
    pub fn op(&mut self, op: Op, operands: &[Operand]) {
        self.inst(&Inst::new(op, operands));
    }

    /// A direct jump or call.
    pub fn jump(&mut self, op: Op, to: impl Into<Reference>) {
        self.op(op, &[Operand::target(to)]);
    }

    /// `count` bytes of no-ops, in as few instructions as may be.
    pub fn nops(&mut self, count: u32) {
        let mut bytes = Vec::new();
        object::write_nops(&mut bytes, count as usize);
        self.bytes(&bytes);
    }

    /// This fragment's number for a file, to use in locations.
    pub fn source_file(&mut self, file: crate::SourceFile) -> u32 {
        self.shared.files.push(file);
        self.shared.files.len() as u32 - 1
    }

    /// The source of the instructions that follow.
    pub fn location(&mut self, location: Location) {
        self.emit(Item::Location(location));
    }

    /// Leaves the address of the thread-local `symbol` in rax, as a call that the linker can rewrite.
    /// `through_got` is for `-fno-plt`.
    pub fn tls_general_dynamic(&mut self, symbol: Symbol, through_got: bool) {
        self.bytes(&[0x66]);
        self.op(isa::LEA, &[Reg::RDI.into(), Mem::rip(symbol, Reloc::TlsGd).into()]);
        self.bytes(if through_got { &[0x66, 0x48] } else { &[0x66, 0x66, 0x48] });
        self.call_tls_get_addr(through_got);
    }

    /// Likewise for the start of this module's thread-local block, to which `symbol@DTPOFF` is added.
    pub fn tls_local_dynamic(&mut self, symbol: Symbol, through_got: bool) {
        self.op(isa::LEA, &[Reg::RDI.into(), Mem::rip(symbol, Reloc::TlsLd).into()]);
        self.call_tls_get_addr(through_got);
    }

    fn call_tls_get_addr(&mut self, through_got: bool) {
        let function = self.named("__tls_get_addr");
        if through_got {
            self.op(isa::CALL, &[Mem::rip(function, Reloc::GotPcRel).sized(8).into()]);
        } else {
            self.jump(isa::CALL, Reference::new(function, Reloc::Plt, 0));
        }
    }

    /// Writes a table of 32-bit offsets from `table` to each target, in read-only data that is kept
    /// or dropped with the current section.
    pub fn jump_table(&mut self, table: Label, targets: impl IntoIterator<Item = Label>) {
        self.beside_code(Section::RODATA, |f| {
            f.align(4);
            f.define(table);
            targets.into_iter().for_each(|target| f.difference(4, target, table));
        });
    }

    /// Likewise with 64-bit addresses, for code that is not position-independent.
    pub fn absolute_jump_table(&mut self, table: Label, targets: impl IntoIterator<Item = Label>) {
        self.beside_code(Section::RODATA, |f| {
            f.align(8);
            f.define(table);
            targets.into_iter().for_each(|target| f.address(8, target));
        });
    }

    fn beside_code(&mut self, like: Section, write: impl FnOnce(&mut Self)) {
        let code = self.current_section();
        self.section(&code.companion(like));
        write(self);
        self.section(&code);
    }
}

/// Unwinding.
impl Fragment<'_> {
    /// Starts a function's unwind table. `personality` is a global's index, given if the function has landing pads.
    pub fn begin_frame(&mut self, personality: Option<u32>) {
        self.emit(Item::StartProcedure);
        if let Some(personality) = personality {
            let (start, table, pointer) = (self.here(), self.label(), self.pointer_to(personality));
            self.emit(Item::Personality { encoding: INDIRECT_POINTER, symbol: pointer });
            self.emit(Item::Lsda { encoding: RELATIVE_POINTER, symbol: table.into() });
            self.call_sites.clear();
            self.call_sites.push((start, None));
            self.frame = Some(Frame { start, table });
        }
    }

    pub fn cfi(&mut self, directive: Cfi) {
        self.emit(Item::Cfi(directive));
    }

    /// Goes before every call that may throw, with `None` if the exception leaves the function.
    #[inline]
    pub fn call_site(&mut self, landing: Option<Landing>) {
        if self.frame.is_some() && self.call_sites.last().is_some_and(|&(_, last)| last != landing)
        {
            let start = self.here();
            self.call_sites.push((start, landing));
        }
    }

    /// Ends the unwind table after the last instruction, and writes `table` if there is a personality.
    pub fn end_frame(&mut self, table: &ExceptionTable) {
        self.emit(Item::EndProcedure);
        if let Some(frame) = self.frame.take() {
            let end = self.here();
            self.beside_code(Section::EXCEPTIONS, |f| f.exception_table(&frame, end, table));
        }
    }

    fn exception_table(&mut self, frame: &Frame, end: Label, table: &ExceptionTable) {
        let [after_header, sites_start, sites_end, types_end] = [(); 4].map(|()| self.label());
        self.define(frame.table);
        // Landing pads are relative to the function.
        self.integer(1, OMITTED.into());
        if table.types.is_empty() && table.filters.is_empty() {
            self.integer(1, OMITTED.into());
        } else {
            self.integer(1, INDIRECT_POINTER.into());
            self.uleb_difference(types_end, after_header);
            self.define(after_header);
        }
        self.integer(1, ULEB128.into());
        self.uleb_difference(sites_end, sites_start);
        self.define(sites_start);
        for index in 0..self.call_sites.len() {
            let (start, landing) = self.call_sites[index];
            let next = self.call_sites.get(index + 1).map_or(end, |&(next, _)| next);
            self.uleb_difference(start, frame.start);
            self.uleb_difference(next, start);
            self.uleb_difference(landing.map_or(frame.start, |landing| landing.pad), frame.start);
            self.uleb(landing.map_or(0, |landing| landing.action.0.into()));
        }
        self.define(sites_end);
        self.bytes(&table.actions);
        for type_info in table.types.iter().rev() {
            match type_info {
                Some(index) => {
                    let (pointer, field) = (self.pointer_to(*index), self.here());
                    self.difference(4, pointer, field);
                }
                None => self.integer(4, 0),
            }
        }
        self.define(types_end);
        self.bytes(&table.filters);
    }
}
