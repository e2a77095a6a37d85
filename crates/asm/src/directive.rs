//! Directives about sections, symbols and unwinding.

use faro_mc::{
    Binding, Cfi, Item, RegName, Section, SectionFlags, SectionKind, Symbol, SymbolKind, Syntax,
    Visibility,
};

use crate::cursor::{Cursor, lowercase};
use crate::data::{list, log2_alignment};
use crate::{Fault, Parser, operand};

/// The encoding of a pointer that is not there.
const OMITTED: u8 = 0xff;

impl Parser<'_, '_> {
    /// `name` has no dot.
    pub(crate) fn directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<(), Fault> {
        match name {
            "att_syntax" => {
                cursor.eat_word("prefix");
                self.syntax = Syntax::Att;
            }
            "intel_syntax" => {
                let _ = cursor.eat_word("noprefix") || cursor.eat_word("prefix");
                self.syntax = Syntax::Intel;
            }
            "altmacro" | "noaltmacro" => self.has_alternate_macros = name == "altmacro",
            // These cannot change what the program does.
            "code64" | "arch" | "file" | "loc" | "addrsig" | "addrsig_sym" | "cfi_sections"
            | "extern" | "warning" | "print" => {
                cursor.take_rest();
            }
            "err" | "error" => return Err("the assembly reports an error".into()),
            "ident" => self.out.emit(Item::Ident(&cursor.string()?)),

            "text" | "data" | "bss" | "rodata" => {
                self.switch_to(&Section::named(format!(".{name}")))
            }
            "section" | "pushsection" => {
                let section = self.section(cursor)?;
                if name == "pushsection" {
                    self.state
                        .section_stack
                        .push((self.out.current_section(), self.state.previous_section.take()));
                }
                self.switch_to(&section);
            }
            "popsection" => {
                let (current, previous) =
                    self.state.section_stack.pop().ok_or("no `.pushsection` comes before")?;
                self.out.section(&current);
                self.state.previous_section = previous;
            }
            "previous" => {
                let previous =
                    self.state.previous_section.take().ok_or("no `.section` comes before")?;
                self.switch_to(&previous);
            }

            "globl" | "global" => {
                self.for_each_symbol(cursor, |symbol| Item::Binding(symbol, Binding::Global))?
            }
            "weak" => {
                self.for_each_symbol(cursor, |symbol| Item::Binding(symbol, Binding::Weak))?
            }
            "local" => {
                self.for_each_symbol(cursor, |symbol| Item::Binding(symbol, Binding::Local))?
            }
            "hidden" | "internal" => {
                self.for_each_symbol(cursor, |symbol| Item::Visibility(symbol, Visibility::Hidden))?
            }
            "protected" => self.for_each_symbol(cursor, |symbol| {
                Item::Visibility(symbol, Visibility::Protected)
            })?,
            "set" | "equ" | "equiv" => {
                let name = cursor.name()?;
                self.assign(&name, comma(cursor)?)?;
            }
            "type" | "size" | "comm" | "lcomm" | "symver" => {
                let subject = cursor.name()?;
                let symbol = self.symbol(&subject);
                if name.ends_with("comm") {
                    self.state.own.defined.symbols.insert(subject.into_owned(), None);
                }
                if !cursor.eat(b',') && name != "type" {
                    return Err(cursor.expected("`,`"));
                }
                self.describe_symbol(name, symbol, cursor)?;
            }

            _ => match name.strip_prefix("cfi_") {
                Some(name) => self.unwind_directive(name, cursor)?,
                None => self.data_directive(name, cursor)?,
            },
        }
        Ok(())
    }

    fn switch_to(&mut self, section: &Section) {
        self.state.previous_section = Some(self.out.current_section());
        self.out.section(section);
    }

    /// `name, "flags", @type, entry size, linked symbol, group, comdat, unique, number`.
    fn section(&mut self, cursor: &mut Cursor) -> Result<Section, Fault> {
        let name = cursor.loose_name()?;
        let mut section = Section::named(&name);
        if !cursor.eat(b',') {
            return Ok(self.state.find(|all| &all.sections, &name).unwrap_or(section));
        }
        let letters = cursor.string()?;
        for letter in letters.iter().filter(|letter| !b"Go?".contains(letter)) {
            let flag = SectionFlags::LETTERS.iter().find(|(_, other)| other == letter);
            section.flags = section.flags
                | flag
                    .ok_or_else(|| format!("`{}` is not a section flag", letter.escape_ascii()))?
                    .0;
        }
        if cursor.eat(b',') {
            let kind = type_name(cursor)?;
            let known = SectionKind::NAMES.iter().find(|(_, name)| *name == kind);
            section.kind =
                known.ok_or_else(|| format!("the section type `{kind}` is not supported"))?.0;
        }
        if section.flags.contains(SectionFlags::MERGE) {
            let size = self.optional(cursor)?.and_then(|size| u32::try_from(size).ok());
            section.entry_size = size
                .filter(|&size| size > 0)
                .ok_or("a mergeable section needs the size of its entries")?;
        }
        let mut name_if = |letter| {
            letters
                .contains(&letter)
                .then(|| cursor.expect(b',').and_then(|()| cursor.loose_name()))
                .transpose()
        };
        section.linked_to = name_if(b'o')?.map(Vec::from);
        if let Some(signature) = name_if(b'G')? {
            section = section.in_group(signature, eat_keyword(cursor, "comdat"));
        } else if letters.contains(&b'?') {
            section.group = self.out.current_section().group;
        }
        if eat_keyword(cursor, "unique") {
            let number = self.optional(cursor)?.and_then(|number| u32::try_from(number).ok());
            section.unique = Some(number.ok_or("`unique` needs a number")?);
        }
        self.state.own.defined.sections.insert(
            name.into_owned(),
            Section { group: None, linked_to: None, unique: None, ..section.clone() },
        );
        Ok(section)
    }

    pub(crate) fn named_symbol(&mut self, cursor: &mut Cursor) -> Result<Symbol, Fault> {
        cursor.name().map(|name| self.symbol(&name))
    }

    fn for_each_symbol(
        &mut self,
        cursor: &mut Cursor,
        item: impl Fn(Symbol) -> Item<'static>,
    ) -> Result<(), Fault> {
        list(cursor, |cursor| self.named_symbol(cursor).map(|symbol| self.out.emit(item(symbol))))
    }

    fn describe_symbol(
        &mut self,
        directive: &str,
        symbol: Symbol,
        cursor: &mut Cursor,
    ) -> Result<(), Fault> {
        let item = match directive {
            "type" => Item::Kind(
                symbol,
                match &*type_name(cursor)? {
                    "function" | "stt_func" => SymbolKind::Function,
                    "object" | "stt_object" | "common" | "gnu_unique_object" => SymbolKind::Object,
                    "tls_object" | "stt_tls" => SymbolKind::ThreadLocal,
                    "gnu_indirect_function" | "stt_gnu_ifunc" => SymbolKind::Ifunc,
                    "notype" | "stt_notype" => SymbolKind::Untyped,
                    other => return Err(format!("`{other}` is not a type of symbol")),
                },
            ),
            "size" => {
                let value = self.expression(cursor)?;
                match (value.plus, value.number) {
                    (Some(end), 0) if value.minus == Some(symbol) => Item::SizeUpTo(symbol, end),
                    _ => Item::Size(symbol, value.constant()? as u64),
                }
            }
            "comm" | "lcomm" => {
                let size =
                    u64::try_from(self.constant(cursor)?).map_err(|_| "the size is negative")?;
                let natural = 1 << size.clamp(1, 16).ilog2();
                let alignment = 1 << log2_alignment(self.optional(cursor)?.unwrap_or(natural))?;
                if directive == "lcomm" {
                    self.out.emit(Item::Binding(symbol, Binding::Local));
                }
                Item::Common { symbol, size, alignment }
            }
            _ => {
                let name = cursor.loose_name()?;
                if !name.contains(&b'@') {
                    return Err("a versioned name needs an `@`".into());
                }
                let renames = eat_keyword(cursor, "remove");
                Item::Version { symbol, versioned: self.symbol(&name), renames }
            }
        };
        self.out.emit(item);
        Ok(())
    }

    /// `name = expression`.
    pub(crate) fn assign(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<(), Fault> {
        if name == b"." {
            return Err("`.` cannot be moved: use `.skip`".into());
        }
        let (symbol, value) = (self.symbol(name), self.expression(cursor)?);
        let number = value.constant().ok();
        let earlier = self.state.own.defined.symbols.insert(name.to_vec(), number);
        // That use needs the first value, and an object keeps only the last.
        if earlier.is_some_and(|earlier| earlier != number)
            && self.state.used_early.contains(&symbol)
        {
            return Err("a symbol that is used before it is set cannot be set again".into());
        }
        self.out.emit(match value.reference()? {
            Some(plus) => Item::Alias { symbol, plus, minus: value.minus },
            None => Item::Absolute(symbol, value.number),
        });
        Ok(())
    }

    fn unwind_directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<(), Fault> {
        let item = match name {
            "startproc" => Item::StartFde,
            "endproc" => Item::EndFde,
            "personality" | "lsda" => {
                let encoding = self.constant(cursor)? as u8;
                if encoding == OMITTED {
                    return Ok(());
                }
                let symbol = self.named_symbol(comma(cursor)?)?;
                if name == "lsda" {
                    Item::Lsda { encoding, symbol }
                } else {
                    Item::Personality { encoding, symbol }
                }
            }
            "escape" => {
                return list(cursor, |cursor| {
                    self.constant(cursor).map(|byte| self.out.cfi(Cfi::Escape(byte as u8)))
                });
            }
            _ => Item::Cfi(self.unwind_rule(name, cursor)?),
        };
        self.out.emit(item);
        Ok(())
    }

    fn unwind_rule(&mut self, name: &str, cursor: &mut Cursor) -> Result<Cfi, Fault> {
        Ok(match name {
            "def_cfa" => Cfi::DefCfa(self.unwind_register(cursor)?, self.constant(comma(cursor)?)?),
            "def_cfa_offset" => Cfi::DefCfaOffset(self.constant(cursor)?),
            "def_cfa_register" => Cfi::DefCfaRegister(self.unwind_register(cursor)?),
            "adjust_cfa_offset" => Cfi::AdjustCfaOffset(self.constant(cursor)?),
            "offset" => Cfi::Offset(self.unwind_register(cursor)?, self.constant(comma(cursor)?)?),
            "rel_offset" => {
                Cfi::RelOffset(self.unwind_register(cursor)?, self.constant(comma(cursor)?)?)
            }
            "register" => {
                Cfi::Register(self.unwind_register(cursor)?, self.unwind_register(comma(cursor)?)?)
            }
            "restore" => Cfi::Restore(self.unwind_register(cursor)?),
            "undefined" => Cfi::Undefined(self.unwind_register(cursor)?),
            "same_value" => Cfi::SameValue(self.unwind_register(cursor)?),
            "remember_state" => Cfi::RememberState,
            "restore_state" => Cfi::RestoreState,
            "signal_frame" => Cfi::SignalFrame,
            _ => return Err(format!("the directive `.cfi_{name}` is not supported")),
        })
    }

    /// A register by its name, with or without `%`, or by its DWARF number.
    fn unwind_register(&mut self, cursor: &mut Cursor) -> Result<RegName, Fault> {
        if let Some(reg) = operand::register(cursor, Syntax::Intel)? {
            return Ok(reg);
        }
        let number = self.constant(cursor)?;
        RegName::all()
            .find(|reg| i64::from(reg.dwarf_number()) == number)
            .ok_or_else(|| format!("no register has the number {number}"))
    }
}

fn comma<'c, 'a>(cursor: &'c mut Cursor<'a>) -> Result<&'c mut Cursor<'a>, Fault> {
    cursor.expect(b',').map(|()| cursor)
}

/// Takes `, word` if it comes next.
fn eat_keyword(cursor: &mut Cursor, word: &str) -> bool {
    let mut after = *cursor;
    let found = after.eat(b',') && after.eat_word(word);
    if found {
        *cursor = after;
    }
    found
}

/// `@name`, `%name`, `"name"` or `name`, in lower case.
fn type_name(cursor: &mut Cursor) -> Result<String, Fault> {
    let _ = cursor.eat(b'@') || cursor.eat(b'%');
    Ok(lowercase(&cursor.loose_name()?).into_owned())
}
