//! Chooses the section of each global, from what it holds and how it links.

use faro_ir::metadata::{Attachment, MdValue};
use faro_ir::{
    Attr, ComdatKind, Const, Constant, Global, GlobalId, GlobalKind, Module, Scope, TypeKind,
    UnnamedAddr,
};
use faro_mc::{Section, SectionFlags, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Options, is_emitted, special};

/// What a global holds, as far as its section depends on it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Content {
    Code,
    ReadOnly,
    /// A terminated string that the linker may merge, with the size of a character and its alignment.
    String(u32, u64),
    /// A number or vector of this size that the linker may merge.
    Literal(u32),
    /// Read-only once the loader has filled in its addresses.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

impl Content {
    fn section(self) -> Section {
        match self {
            Content::Code => Section::TEXT,
            Content::ReadOnly => Section::RODATA,
            Content::String(unit, alignment) => Section::strings(unit, alignment),
            Content::Literal(size) => Section::constants(size),
            Content::Relocated => Section::RELRO,
            Content::Data => Section::DATA,
            Content::Zeros => Section::BSS,
            Content::ThreadData => Section::TDATA,
            Content::ThreadZeros => Section::TBSS,
        }
    }

    /// `.ldata` for `.data`, and so on. The linker puts these after all others.
    fn large_section(self) -> Section {
        let section = self.section();
        let name = [b".l", &section.name[1..]].concat();
        section.renamed(name)
    }

    fn unmerged(self) -> Content {
        match self {
            Content::String(..) | Content::Literal(_) => Content::ReadOnly,
            _ => self,
        }
    }

    /// The attribute by which `#pragma clang section` names a section for this content.
    fn pragma(self) -> Option<&'static str> {
        match self.unmerged() {
            Content::Zeros => Some("bss-section"),
            Content::Data => Some("data-section"),
            Content::ReadOnly => Some("rodata-section"),
            Content::Relocated => Some("relro-section"),
            _ => None,
        }
    }
}

pub struct Sections<'m> {
    module: &'m Module<'m>,
    options: Options,
    /// What `llvm.used` keeps from the linker's garbage collection.
    retained: FxHashSet<GlobalId>,
    /// For each section that the source names, what all the globals in it need together.
    named: FxHashMap<&'m [u8], SectionFlags>,
}

impl<'m> Sections<'m> {
    pub fn new(module: &'m Module<'m>, options: Options) -> Sections<'m> {
        let mut sections = Sections {
            module,
            options,
            retained: special::used(module),
            named: FxHashMap::default(),
        };
        for global in module.globals.iter().filter(|global| is_emitted(global)) {
            if let Some(name) = &global.section {
                let needed = sections.content_of(global, 1).unmerged().section().flags;
                let flags = sections.named.entry(name).or_default();
                *flags = *flags | needed;
            }
        }
        sections
    }

    pub fn content_of(&self, global: &Global, alignment: u64) -> Content {
        let GlobalKind::Variable(variable) = &global.kind else { return Content::Code };
        let Some(value) = variable.initializer else { return Content::Data };
        let scope = self.module.scope();
        let is_blank = is_blank(scope, value) && !variable.is_constant && global.section.is_none();
        if global.thread_local.is_some() {
            return if is_blank { Content::ThreadZeros } else { Content::ThreadData };
        } else if !variable.is_constant {
            return if is_blank { Content::Zeros } else { Content::Data };
        }
        match addresses_in(self.module, value) {
            Addresses::Absolute if self.options.placement.is_position_independent => {
                Content::Relocated
            }
            Addresses::None if global.unnamed_addr == Some(UnnamedAddr::Global) => {
                mergeable(scope, value, alignment)
            }
            _ => Content::ReadOnly,
        }
    }

    pub fn choose(&self, symbols: &Symbols, id: GlobalId, content: Content) -> Section {
        let global = self.module.global(id);
        let (is_retained, partner) = (self.retained.contains(&id), self.partner(global));
        let stands_alone = is_retained || partner.is_some() || global.comdat.is_some();
        let is_large = self.options.placement.is_large(self.module, global);
        let content = if stands_alone || is_large { content.unmerged() } else { content };

        let mut section = match self.named_section(global, content) {
            Some(section) => {
                Section { unique: (is_retained || partner.is_some()).then_some(id.0), ..section }
            }
            None => {
                let is_split = match content {
                    Content::Code => self.options.function_sections,
                    Content::String(..) | Content::Literal(_) => false,
                    _ => self.options.data_sections,
                };
                let name = (is_split || stands_alone).then(|| symbols.name(id.0));
                let base = if is_large { content.large_section() } else { content.section() };
                match (temperature(global), name) {
                    (Some(prefix), _) => {
                        Section::TEXT.suffixed([prefix, name.unwrap_or_default()].concat())
                    }
                    (None, Some(name)) => base.suffixed(name),
                    (None, None) => base,
                }
            }
        };
        if is_large {
            section = section.with_flags(SectionFlags::LARGE);
        }
        if is_retained {
            section = section.with_flags(SectionFlags::RETAIN);
        }
        section.linked_to = partner.map(|partner| symbols.name(partner.0).to_vec());
        self.grouped(section, global)
    }

    /// The section in the group of the global's comdat, if it has one.
    pub fn grouped(&self, section: Section, global: &Global) -> Section {
        let Some(comdat) = global.comdat.map(|id| &self.module.comdats[id.index()]) else {
            return section;
        };
        let signature = comdat.name.strip_prefix(b"\x01").unwrap_or(&comdat.name);
        section.in_group(signature, comdat.kind != ComdatKind::NoDeduplicate)
    }

    fn named_section(&self, global: &Global, content: Content) -> Option<Section> {
        if let Some(name) = global.section.as_deref() {
            let is_for_tools = global.attachment(Attachment::Exclude).is_some()
                || matches!(name, b".llvmbc" | b".llvmcmd");
            let flags = match name {
                _ if is_for_tools => SectionFlags::EXCLUDE,
                // Coverage maps are read from the linked file, and never loaded.
                b"__llvm_covmap" | b"__llvm_covfun" => SectionFlags::NONE,
                _ => self.named[name],
            };
            return Some(Section::named(name).with_flags(flags));
        }
        let GlobalKind::Variable(variable) = &global.kind else { return None };
        let name = self.module.scope().string_attr(variable.attrs, content.pragma()?)?;
        Some(content.unmerged().section().renamed(name))
    }

    /// The global that `!associated` ties this one to.
    fn partner(&self, global: &Global) -> Option<GlobalId> {
        let node = self.module.node(global.attachment(Attachment::Associated)?).ok()?;
        match node.operands().next()? {
            MdValue::Global(partner) if is_emitted(self.module.global(*partner)) => Some(*partner),
            _ => None,
        }
    }
}

/// What follows `.text.` for a function that the linker should keep with its like.
fn temperature(global: &Global) -> Option<&'static [u8]> {
    let attrs = global.header()?.attrs;
    if attrs.has(Attr::Hot) { Some(b"hot.") } else { attrs.has(Attr::Cold).then_some(b"unlikely.") }
}

/// Whether every byte may be zero.
fn is_blank(scope: Scope, value: Const) -> bool {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match scope.constant(value) {
            Constant::Undef | Constant::Poison => {}
            Constant::Aggregate(members) => {
                pending.extend(members.iter().filter(|&&m| seen.insert(m)))
            }
            _ if scope.is_zero(value) => {}
            _ => return false,
        }
    }
    true
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Addresses {
    None,
    /// Only distances, which the linker settles.
    Relative,
    Absolute,
}

fn addresses_in(module: &Module, value: Const) -> Addresses {
    let scope = module.scope();
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    let mut found = Addresses::None;
    while let Some(value) = pending.pop() {
        match scope.constant(value) {
            Constant::Global(_)
            | Constant::DsoLocalEquivalent(_)
            | Constant::BlockAddress { .. } => {
                return Addresses::Absolute;
            }
            Constant::Binary(faro_ir::BinaryOp::Sub, left, right)
                if is_fixed_place(module, left) && is_fixed_place(module, right) =>
            {
                found = Addresses::Relative;
            }
            Constant::Aggregate(inner) | Constant::Gep { operands: inner, .. }
                if seen.insert(value) =>
            {
                pending.extend(inner);
            }
            Constant::Cast(_, operand) => pending.push(operand),
            Constant::Binary(_, left, right) if seen.insert(value) => pending.extend([left, right]),
            _ => {}
        }
    }
    found
}

/// Whether the value is an address in this executable or library.
fn is_fixed_place(module: &Module, value: Const) -> bool {
    match module.scope().constant(value) {
        Constant::Global(global) => module.global(global).dso_local,
        Constant::DsoLocalEquivalent(_) | Constant::BlockAddress { .. } => true,
        Constant::Cast(_, inner) | Constant::Gep { operands: &[inner, ..], .. } => {
            is_fixed_place(module, inner)
        }
        _ => false,
    }
}

fn mergeable(scope: Scope, value: Const, alignment: u64) -> Content {
    let ty = scope.const_type(value);
    if let (TypeKind::Array { element, .. }, Constant::Data(bytes)) =
        (scope.kind(ty), scope.constant(value))
        && let TypeKind::Int(bits @ ..=32) = scope.kind(element)
    {
        let mut characters = bytes.chunks(bits as usize / 8);
        if characters.any(|character| character.iter().all(|&byte| byte == 0))
            && characters.len() == 0
        {
            return Content::String(bits / 8, alignment);
        }
    }
    match scope.size(ty) {
        size @ (4 | 8 | 16 | 32) if alignment <= size => Content::Literal(size as u32),
        _ => Content::ReadOnly,
    }
}
