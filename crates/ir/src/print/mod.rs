//! The printer. It writes LLVM 22's textual IR, which reads back to the same module.
//!
//! Values, blocks, structs and nodes are numbered in order of appearance, so a module prints the
//! same whichever format it was read from. Debug metadata is spelt with plain numbers for all its
//! fields, which faro reads but LLVM does not.

mod constants;
mod instructions;
mod metadata;

use std::cell::RefCell;
use std::fmt::{self, Display, Write};

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::{
    Attr, Attrs, CallingConvention, Function, Global, GlobalId, GlobalKind, Header, Linkage, Md,
    Module, Result, Scope, TlsModel, Type, TypeKind, Visibility,
};

/// Prints a module one function at a time, as the bodies are read.
pub struct Printer<'a> {
    module: &'a Module<'a>,
    text: String,
    /// The first global that has not been printed.
    next: u32,
    numbers: RefCell<Numbers>,
}

/// What has been given a number. Each is defined once, at the end.
#[derive(Default)]
struct Numbers {
    /// Keyed by the text of the body, as the ids of two functions' types may be the same.
    structs: HashMap<String, usize, FxBuildHasher>,
    struct_ids: HashMap<Type, usize, FxBuildHasher>,
    nodes: HashMap<Md, usize, FxBuildHasher>,
    node_order: Vec<Md>,
    labels: HashMap<(GlobalId, u32), usize, FxBuildHasher>,
}

/// Spells the types, constants and attributes of one scope.
#[derive(Clone, Copy)]
struct Speller<'a> {
    module: &'a Module<'a>,
    scope: Scope<'a>,
    numbers: &'a RefCell<Numbers>,
}

impl<'a> Printer<'a> {
    /// Starts to print `module`.
    pub fn new(module: &'a Module<'a>) -> Printer<'a> {
        Printer { module, text: String::new(), next: 0, numbers: RefCell::default() }
    }

    /// Prints a definition and the globals before it. Each of the module's must be given, in order.
    pub fn function(&mut self, function: &Function) {
        self.globals_before(function.id.0);
        let speller =
            Speller { module: self.module, scope: function.scope, numbers: &self.numbers };
        let definition = fmt::from_fn(|f| {
            speller.header(f, function.id, function.header, &function.own_attachments)?;
            instructions::body(f, speller, function)
        });
        self.text += &definition.to_string();
        self.numbers.get_mut().struct_ids.clear();
        self.next = function.id.0 + 1;
    }

    /// Prints the rest and returns the whole. It fails only if a node of metadata is malformed.
    pub fn finish(mut self) -> Result<String> {
        self.globals_before(self.module.globals.len() as u32);
        let speller =
            Speller { module: self.module, scope: self.module.scope(), numbers: &self.numbers };
        let metadata = speller.all_metadata()?;
        Ok(format!("{}{}{metadata}", fmt::from_fn(|f| speller.preamble(f)), self.text))
    }

    fn globals_before(&mut self, end: u32) {
        let speller =
            Speller { module: self.module, scope: self.module.scope(), numbers: &self.numbers };
        for id in (self.next..end).map(GlobalId) {
            self.text += &format!("{}\n", fmt::from_fn(|f| speller.global(f, id)));
        }
    }
}

/// A string in quotes.
fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// `items` with commas between them.
fn list<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

/// A blank and `word`, or nothing.
fn word<T: Display>(word: Option<T>) -> impl Display {
    fmt::from_fn(move |f| word.as_ref().map_or(Ok(()), |word| write!(f, " {word}")))
}

fn convention(convention: CallingConvention) -> impl Display {
    word(Some(convention).filter(|&convention| convention != CallingConvention::C))
}

impl<'a> Speller<'a> {
    fn ty(self, ty: Type) -> impl Display + 'a {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    /// Structs are named, since written in place one could be exponentially long.
    fn write_type(self, f: &mut fmt::Formatter, ty: Type) -> fmt::Result {
        let kind = self.scope.kind(ty);
        let in_place = fmt::from_fn(|f| kind.write(f, &|f, inner| self.write_type(f, inner)));
        if !matches!(kind, TypeKind::Struct { .. } | TypeKind::Opaque) {
            return in_place.fmt(f);
        }
        // Intrinsics and `cmpxchg` give literal structs, which LLVM tells from named ones.
        if let TypeKind::Struct { fields, .. } = kind
            && fields.iter().all(|&field| self.scope.bits(field) != 0)
        {
            return in_place.fmt(f);
        }
        let known = self.numbers.borrow().struct_ids.get(&ty).copied();
        let number = known.unwrap_or_else(|| {
            let (body, numbers) = (in_place.to_string(), &mut *self.numbers.borrow_mut());
            let next = numbers.structs.len();
            let number = *numbers.structs.entry(body).or_insert(next);
            numbers.struct_ids.insert(ty, number);
            number
        });
        write!(f, "%struct.{number}")
    }

    fn name(self, id: GlobalId) -> impl Display + 'a {
        fmt::from_fn(move |f| match &self.module.global(id).name[..] {
            [] => write!(f, "@{}", id.0),
            name => write!(f, "@{}", quoted(name)),
        })
    }

    /// Each attribute after a blank.
    fn attrs(self, attrs: Attrs, is_function: bool) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            for &attr in Attr::ALL.iter().filter(|&&attr| attrs.has(attr)) {
                match (attr, attrs.ty) {
                    (Attr::ReadNone, _) if is_function => f.write_str(" memory(none)")?,
                    (Attr::ReadOnly, _) if is_function => f.write_str(" memory(read)")?,
                    (_, Some(ty)) if attr.takes_type() => {
                        write!(f, " {}({})", attr.keyword(), self.ty(ty))?
                    }
                    _ => write!(f, " {}", attr.keyword())?,
                }
            }
            if let Some(align) = attrs.align {
                write!(f, " align {}", align.bytes())?;
            }
            if let Some(align) = attrs.stack_align {
                write!(f, " alignstack({})", align.bytes())?;
            }
            let mut strings = self.scope.string_attrs(attrs);
            strings.try_for_each(|(key, value)| write!(f, " {}={}", quoted(key), quoted(value)))
        })
    }

    fn preamble(self, f: &mut fmt::Formatter) -> fmt::Result {
        let module = self.module;
        if let Some(name) = &module.source_filename {
            writeln!(f, "source_filename = {}", quoted(name))?;
        }
        for (property, value) in [("datalayout", &module.data_layout), ("triple", &module.triple)] {
            if let Some((text, _)) = value {
                writeln!(f, "target {property} = {}", quoted(text.as_bytes()))?;
            }
        }
        for line in module.asm.split_inclusive(|&byte| byte == b'\n') {
            writeln!(f, "module asm {}", quoted(&line[..line.len() - 1]))?;
        }
        let numbers = self.numbers.borrow();
        let mut structs: Vec<_> =
            numbers.structs.iter().map(|(body, number)| (number, body)).collect();
        structs.sort_unstable();
        structs
            .iter()
            .try_for_each(|(number, body)| writeln!(f, "%struct.{number} = type {body}"))?;
        let mut comdats = module.comdats.iter();
        comdats.try_for_each(|comdat| {
            writeln!(f, "${} = comdat {}", quoted(&comdat.name), comdat.kind.keyword())
        })
    }

    /// The words that begin every kind of global, each after a blank.
    fn linking(global: &Global) -> impl Display {
        let is_variable = matches!(global.kind, GlobalKind::Variable(_));
        let is_implied =
            global.linkage == Linkage::External && !(is_variable && global.is_declaration());
        let linkage = word((!is_implied).then(|| global.linkage.keyword()));
        let dso_local = word(global.dso_local.then_some("dso_local"));
        let visibility =
            word((global.visibility != Visibility::Default).then(|| global.visibility.keyword()));
        fmt::from_fn(move |f| {
            write!(f, "{linkage}{dso_local}{visibility}")?;
            match global.thread_local {
                None => Ok(()),
                Some(TlsModel::GeneralDynamic) => f.write_str(" thread_local"),
                Some(model) => write!(f, " thread_local({})", model.keyword()),
            }
        })
    }

    /// The section, comdat and alignment, each after `separator`.
    fn placement(self, f: &mut fmt::Formatter, global: &Global, separator: &str) -> fmt::Result {
        if let Some(section) = &global.section {
            write!(f, "{separator}section {}", quoted(section))?;
        }
        if let Some(comdat) = global.comdat {
            write!(f, "{separator}comdat(${})", quoted(&self.module.comdats[comdat.index()].name))?;
        }
        global.align.map_or(Ok(()), |align| write!(f, "{separator}align {}", align.bytes()))
    }

    fn global(self, f: &mut fmt::Formatter, id: GlobalId) -> fmt::Result {
        let global = self.module.global(id);
        let (ty, unnamed_addr) =
            (self.ty(global.value_type), word(global.unnamed_addr.map(|kind| kind.keyword())));
        let head = fmt::from_fn(|f| {
            write!(f, "{} ={}{unnamed_addr}", self.name(id), Self::linking(global))
        });
        let variable = match &global.kind {
            GlobalKind::Function(header) => return self.header(f, id, header, &[]),
            &GlobalKind::Alias(target) => {
                return write!(f, "{head} alias {ty}, {}", self.aliasee(target));
            }
            &GlobalKind::IFunc(target) => {
                return write!(f, "{head} ifunc {ty}, {}", self.aliasee(target));
            }
            GlobalKind::Variable(variable) => variable,
        };
        write!(f, "{head}")?;
        if let TypeKind::Pointer { address_space: space @ 1.. } =
            self.scope.kind(self.scope.const_type(global.address))
        {
            write!(f, " addrspace({space})")?;
        }
        let external = word(variable.externally_initialized.then_some("externally_initialized"));
        let keyword = if variable.is_constant { "constant" } else { "global" };
        write!(
            f,
            "{external} {keyword} {ty}{}",
            word(variable.initializer.map(|value| self.constant(value)))
        )?;
        self.placement(f, global, ", ")?;
        if let Some(is_large) = variable.is_large {
            write!(f, ", code_model \"{}\"", if is_large { "large" } else { "small" })?;
        }
        for &(kind, node) in &global.attachments {
            write!(f, ", !{} {}", kind.keyword(), self.node(node))?;
        }
        self.attrs(variable.attrs, false).fmt(f)
    }

    fn header(
        self,
        f: &mut fmt::Formatter,
        id: GlobalId,
        header: &Header,
        attachments: &[(crate::metadata::Attachment, Md)],
    ) -> fmt::Result {
        let global = self.module.global(id);
        let Some((result, params, variadic)) = self.scope.signature(global.value_type) else {
            return Ok(());
        };
        f.write_str(if global.is_declaration() { "declare" } else { "\ndefine" })?;
        for &(kind, node) in &global.attachments {
            if global.is_declaration() {
                write!(f, " !{} {}", kind.keyword(), self.node(node))?;
            }
        }
        write!(f, "{}{}", Self::linking(global), convention(header.convention))?;
        write!(
            f,
            "{} {} {}(",
            self.attrs(header.result_attrs, false),
            self.ty(result),
            self.name(id)
        )?;
        let params = params.iter().enumerate().map(|(index, &ty)| {
            let attrs = header.param_attrs.get(index);
            format!("{}{} %a{index}", self.ty(ty), self.attrs(attrs, false))
        });
        write!(f, "{})", list(params.chain(variadic.then(|| "...".to_owned()))))?;
        write!(
            f,
            "{}{}",
            word(global.unnamed_addr.map(|kind| kind.keyword())),
            self.attrs(header.attrs, true)
        )?;
        self.placement(f, global, " ")?;
        write!(f, "{}", word(header.has_gc.then_some("gc \"unnamed\"")))?;
        for (keyword, constant) in [
            ("prefix", header.prefix),
            ("prologue", header.prologue),
            ("personality", header.personality),
        ] {
            if let Some(constant) = constant {
                write!(f, " {keyword} {}", self.typed(constant))?;
            }
        }
        attachments
            .iter()
            .try_for_each(|&(kind, node)| write!(f, " !{} {}", kind.keyword(), self.node(node)))
    }
}
