//! Prints everything but instructions.

use super::{Line, Use, name};
use crate::{
    Alignment, Attributes, Binding, Cfi, Item, Location, RegName, Section, SectionFlags,
    SectionKind, Symbol, SymbolKind, Syntax, Visibility,
};

impl Line<'_> {
    pub(super) fn item(&mut self, item: Item, in_code: bool) {
        match item {
            Item::Inst(inst) => self.inst(inst),
            Item::Section(section) => self.section(section),
            Item::Align(alignment) => self.align(alignment),

            Item::Bytes([]) | Item::Fill { count: 0, .. } => {}
            Item::Bytes(bytes) => self.bytes(bytes, in_code),
            Item::Integer { size, value } => {
                self.data(size).number(value & u64::MAX >> (64 - 8 * size)).end()
            }
            Item::Fill { count, byte: 0 } => self.put("\t.zero\t").number(count).end(),
            Item::Fill { count, byte } => {
                self.put("\t.zero\t").number(count).put(",").number(byte).end()
            }
            Item::Value { size, plus, minus } => self.data(size).reference(plus).minus(minus).end(),
            Item::Uleb(value) => self.put("\t.uleb128\t").number(value).end(),
            Item::Sleb(value) => self.put("\t.sleb128\t").number(value).end(),
            Item::LebDifference { signed, plus, minus } => {
                self.put(if signed { "\t.sleb128\t" } else { "\t.uleb128\t" })
                    .symbol(plus)
                    .minus(Some(minus))
                    .end();
            }

            Item::Define(symbol) => self.introduce(symbol).symbol(symbol).put(":").end(),
            Item::Alias { symbol, plus, minus } => {
                self.introduce(symbol)
                    .about(".set", symbol)
                    .put(", ")
                    .reference(plus)
                    .minus(minus)
                    .end();
            }
            Item::Absolute(symbol, value) => {
                self.introduce(symbol).about(".set", symbol).put(", ").number(value).end()
            }
            Item::Common { symbol, size, alignment } => self.common(symbol, size, alignment),
            Item::Binding(symbol, binding) => self.binding(symbol, binding),
            Item::Visibility(symbol, visibility) => self.visibility(symbol, visibility),
            Item::Kind(symbol, kind) => self.kind(symbol, kind),
            Item::Size(symbol, _) | Item::SizeToHere(symbol) if self.is_private(symbol) => {}
            Item::Size(symbol, bytes) => self.about(".size", symbol).put(", ").number(bytes).end(),
            Item::SizeToHere(symbol) => {
                self.about(".size", symbol).put(", .-").symbol(symbol).end()
            }
            Item::SizeUpTo(symbol, end) => {
                self.about(".size", symbol).put(", ").symbol(end).minus(Some(symbol)).end()
            }
            Item::Version { symbol, versioned, renames } => {
                let name = self.scope.name(versioned);
                self.about(".symver", symbol).put(", ").name(name);
                self.put(if renames { ", remove" } else { "" }).end();
            }

            Item::StartFde => self.put("\t.cfi_startproc").end(),
            Item::Cfi(directive) => self.cfi(directive),
            Item::Personality { encoding, symbol } => {
                self.put("\t.cfi_personality ").number(encoding).put(", ").symbol(symbol).end()
            }
            Item::Lsda { encoding, symbol } => {
                self.put("\t.cfi_lsda ").number(encoding).put(", ").symbol(symbol).end()
            }
            Item::EndFde => self.put("\t.cfi_endproc").end(),

            Item::Location(location) => self.location(location),
            Item::Ident(text) => {
                name::write_string(self.put("\t.ident\t").text, text);
                self.end();
            }
        }
    }

    fn section(&mut self, section: &Section) {
        if [Section::TEXT, Section::DATA, Section::BSS].contains(section) {
            return self.put("\t").name(&section.name).end();
        }
        self.put("\t.section\t");
        name::write_section_name(self.text, &section.name);
        self.put(",\"");
        let letters =
            SectionFlags::LETTERS.iter().filter(|(flag, _)| section.flags.contains(*flag));
        self.text.extend(letters.map(|(_, letter)| letter));
        self.text.extend(section.linked_to.as_ref().map(|_| b'o'));
        self.text.extend(section.group.as_ref().map(|_| b'G'));
        let kind = SectionKind::NAMES.iter().find(|(kind, _)| *kind == section.kind);
        self.put("\",@").put(kind.expect("every kind has a name").1);
        if section.flags.contains(SectionFlags::MERGE) {
            self.put(",").number(section.entry_size);
        }
        if let Some(symbol) = &section.linked_to {
            self.put(",").name(symbol);
        }
        if let Some(group) = &section.group {
            self.put(",");
            name::write_section_name(self.text, &group.signature);
            self.put(if group.comdat { ",comdat" } else { "" });
        }
        if let Some(number) = section.unique {
            self.put(",unique,").number(number);
        }
        self.end();
    }

    fn align(&mut self, Alignment { log2, max_skip, fill }: Alignment) {
        self.put("\t.p2align\t").number(log2);
        if fill.is_some() || max_skip.is_some() {
            self.put(",");
        }
        if let Some(fill) = fill {
            self.number(fill);
        }
        if let Some(max_skip) = max_skip {
            self.put(",").number(max_skip);
        }
        self.end();
    }

    fn bytes(&mut self, bytes: &[u8], in_code: bool) {
        if in_code {
            for (index, &byte) in bytes.iter().enumerate() {
                self.put(if index == 0 { "\t.byte\t" } else { ", " }).number(byte);
            }
        } else {
            let terminated = bytes.strip_suffix(&[0]);
            self.put(if terminated.is_some() { "\t.asciz\t" } else { "\t.ascii\t" });
            name::write_string(self.text, terminated.unwrap_or(bytes));
        }
        self.end();
    }

    fn data(&mut self, size: u8) -> &mut Self {
        self.put(match size {
            1 => "\t.byte\t",
            2 => "\t.short\t",
            4 => "\t.long\t",
            _ => "\t.quad\t",
        })
    }

    fn minus(&mut self, symbol: Option<Symbol>) -> &mut Self {
        match symbol {
            Some(symbol) => self.put("-").symbol(symbol),
            None => self,
        }
    }

    fn about(&mut self, directive: &str, symbol: Symbol) -> &mut Self {
        self.put("\t").put(directive).put("\t").symbol(symbol)
    }

    fn is_private(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Global(index) if self.scope.symbols.attributes(index).binding == Binding::Private)
    }

    /// States a global's attributes ahead of its definition.
    fn introduce(&mut self, symbol: Symbol) -> &mut Self {
        if let Symbol::Global(index) = symbol {
            let attributes @ Attributes { kind, .. } = self.scope.symbols.attributes(index);
            self.note_use(symbol, Use::Defines);
            if attributes.is_local_if_defined() {
                self.visibility(symbol, attributes.visibility);
            } else {
                self.linkage(index);
            }
            if !self.is_private(symbol) || kind == SymbolKind::Ifunc {
                self.kind(symbol, kind);
            }
        }
        self
    }

    pub(super) fn linkage(&mut self, index: u32) {
        let attributes = self.scope.symbols.attributes(index);
        if matches!(attributes.binding, Binding::Global | Binding::Weak) {
            self.binding(Symbol::Global(index), attributes.binding);
        }
        self.visibility(Symbol::Global(index), attributes.visibility);
    }

    fn common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        if let Symbol::Global(index) = symbol {
            let attributes = self.scope.symbols.attributes(index);
            self.note_use(symbol, Use::Defines);
            self.kind(symbol, attributes.kind);
            self.visibility(symbol, attributes.visibility);
            if matches!(attributes.binding, Binding::Private | Binding::Local) {
                self.binding(symbol, Binding::Local);
            }
        }
        self.about(".comm", symbol).put(",").number(size).put(",").number(alignment).end();
    }

    fn binding(&mut self, symbol: Symbol, binding: Binding) {
        let directive = match binding {
            Binding::Private | Binding::Local => ".local",
            Binding::Global => ".globl",
            Binding::Weak => ".weak",
        };
        self.about(directive, symbol).end();
    }

    fn visibility(&mut self, symbol: Symbol, visibility: Visibility) {
        match visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.about(".hidden", symbol).end(),
            Visibility::Protected => self.about(".protected", symbol).end(),
        }
    }

    fn kind(&mut self, symbol: Symbol, kind: SymbolKind) {
        let name = match kind {
            SymbolKind::Untyped => return,
            SymbolKind::Function => ",@function",
            SymbolKind::Object => ",@object",
            SymbolKind::ThreadLocal => ",@tls_object",
            SymbolKind::Ifunc => ",@gnu_indirect_function",
        };
        self.about(".type", symbol).put(name).end();
    }

    fn cfi(&mut self, directive: Cfi) {
        self.put("\t.cfi_");
        match directive {
            Cfi::DefCfa(reg, offset) => self.put("def_cfa ").cfi_reg(reg).put(", ").number(offset),
            Cfi::DefCfaOffset(offset) => self.put("def_cfa_offset ").number(offset),
            Cfi::DefCfaRegister(reg) => self.put("def_cfa_register ").cfi_reg(reg),
            Cfi::AdjustCfaOffset(change) => self.put("adjust_cfa_offset ").number(change),
            Cfi::Offset(reg, offset) => self.put("offset ").cfi_reg(reg).put(", ").number(offset),
            Cfi::RelOffset(reg, offset) => {
                self.put("rel_offset ").cfi_reg(reg).put(", ").number(offset)
            }
            Cfi::Register(saved, holder) => {
                self.put("register ").cfi_reg(saved).put(", ").cfi_reg(holder)
            }
            Cfi::Restore(reg) => self.put("restore ").cfi_reg(reg),
            Cfi::Undefined(reg) => self.put("undefined ").cfi_reg(reg),
            Cfi::SameValue(reg) => self.put("same_value ").cfi_reg(reg),
            Cfi::RememberState => self.put("remember_state"),
            Cfi::RestoreState => self.put("restore_state"),
            Cfi::Escape(byte) => self.put("escape ").number(byte),
            Cfi::SignalFrame => self.put("signal_frame"),
        }
        .end();
    }

    fn cfi_reg(&mut self, reg: RegName) -> &mut Self {
        if !reg.is_gpr() {
            return self.number(reg.dwarf_number());
        }
        let sigil = if self.syntax == Syntax::Att { "%" } else { "" };
        self.put(sigil).put(reg.resized(faro_isa::Width::B64).name())
    }

    /// What follows the number of the file.
    fn location(&mut self, location: Location) {
        self.put(" ").number(location.line).put(" ").number(location.column);
        self.put(if location.ends_prologue { " prologue_end" } else { "" });
        self.put(" is_stmt ").number(u8::from(location.is_statement)).end();
    }
}
