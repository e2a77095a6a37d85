//! Chooses the section of each global, from what it holds and how it links.

use faro_ir::metadata::{Attachment, MdValue};
use faro_ir::{
    Attr, Attrs, ComdatKind, Const, Constant, Global, GlobalId, GlobalKind, Md, Module, Result,
    Scope, TypeKind, UnnamedAddr, ensure,
};
use faro_mc::{Section, SectionFlags, SectionKind, Symbols};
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
        section.renamed(name).with_flags(SectionFlags::LARGE)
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
            Content::Code => Some("implicit-section-name"),
            Content::Zeros => Some("bss-section"),
            Content::Data => Some("data-section"),
            Content::ReadOnly => Some("rodata-section"),
            Content::Relocated => Some("relro-section"),
            _ => None,
        }
    }
}

/// How often a function runs. The linker keeps those of one temperature together.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Temperature {
    Hot,
    Cold,
}

pub struct Sections<'m> {
    module: &'m Module<'m>,
    options: Options,
    /// What `llvm.used` keeps from the linker's garbage collection.
    retained: FxHashSet<GlobalId>,
    named: FxHashMap<Vec<u8>, Namesakes>,
}

/// The sections that the source gives one name. Globals that need other flags get another section.
struct Namesakes {
    /// The linker joins them all, and the result is either one for each thread or one in all.
    is_thread_local: bool,
    /// The type and flags of each, and the number that tells it from the first.
    variants: Vec<(SectionKind, SectionFlags, Option<u32>)>,
}

impl Namesakes {
    /// A well-known name such as `.data` already has a section, which comes first.
    fn new(first: &Section) -> Namesakes {
        // faro's own sections of these names are merged, so none may be one with them.
        if first.name.starts_with(b".rodata.cst") || first.name.starts_with(b".rodata.str") {
            return Namesakes { is_thread_local: false, variants: Vec::new() };
        }
        let known = Section::named(&first.name);
        let Section { kind, flags, .. } =
            if known.flags == SectionFlags::NONE { first } else { &known };
        let is_thread_local = flags.contains(SectionFlags::TLS);
        Namesakes { is_thread_local, variants: vec![(*kind, *flags, None)] }
    }

    fn number_of(&self, section: &Section) -> Option<Option<u32>> {
        let mut variants = self.variants.iter();
        variants.find(|like| (like.0, like.1) == (section.kind, section.flags)).map(|like| like.2)
    }
}

impl<'m> Sections<'m> {
    pub fn new(module: &'m Module<'m>, options: Options) -> Sections<'m> {
        let mut sections = Sections {
            module,
            options,
            retained: special::used(module),
            named: FxHashMap::default(),
        };
        for (id, global) in module.iter().filter(|(_, global)| may_name_section(module, global)) {
            let content = sections.content_of(global, 1);
            let Some(section) = sections.named_section(global, content) else { continue };
            let is_alone = sections.retained.contains(&id) || sections.partner(global).is_some();
            let namesakes = sections.named.entry(section.name.to_vec());
            let namesakes = namesakes.or_insert_with(|| Namesakes::new(&section));
            if !is_alone && namesakes.number_of(&section).is_none() {
                namesakes.variants.push((section.kind, section.flags, Some(id.0)));
            }
        }
        sections
    }

    pub fn content_of(&self, global: &Global, alignment: u64) -> Content {
        let GlobalKind::Variable(variable) = &global.kind else { return Content::Code };
        let Some(value) = variable.initializer else { return Content::Data };
        let scope = self.module.scope();
        let may_be_blank = !variable.is_constant && global.section.is_none();
        let is_blank = may_be_blank && !self.options.avoids_bss && is_blank(scope, value);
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

    /// What follows `.text.` or `.data.` in the name of the global's section. `given` is its
    /// `!section_prefix`, which yields to all else.
    pub fn prefix(
        &self,
        global: &Global,
        measured: Option<Temperature>,
        given: Option<Md>,
    ) -> Option<Vec<u8>> {
        let has = |attr| global.header().is_some_and(|header| header.attrs.has(attr));
        if has(Attr::Hot) || measured == Some(Temperature::Hot) {
            return Some(b"hot".to_vec());
        } else if has(Attr::Cold) || measured == Some(Temperature::Cold) {
            return Some(b"unlikely".to_vec());
        }
        Some(self.module.node(given?).ok()?.operands().nth(1)?.as_bytes()?.to_vec())
    }

    pub fn choose(
        &self,
        symbols: &Symbols,
        id: GlobalId,
        content: Content,
        prefix: Option<Vec<u8>>,
    ) -> Result<Section> {
        let global = self.module.global(id);
        let (is_retained, partner) = (self.retained.contains(&id), self.partner(global));
        let stands_alone = is_retained || partner.is_some() || global.comdat.is_some();
        let is_large = self.options.placement.is_large(self.module, global);
        let content = if stands_alone || is_large { content.unmerged() } else { content };

        let mut section = match self.named_section(global, content) {
            Some(section) => {
                let namesakes = &self.named[&*section.name];
                let [is, is_not] = ["thread-local", "shared by all threads"];
                ensure!(
                    namesakes.is_thread_local == global.thread_local.is_some(),
                    "this is {}, but the section `{}` is {}",
                    if namesakes.is_thread_local { is_not } else { is },
                    section.name.escape_ascii(),
                    if namesakes.is_thread_local { is } else { is_not }
                );
                let is_alone = is_retained || partner.is_some();
                let unique =
                    if is_alone { Some(id.0) } else { namesakes.number_of(&section).flatten() };
                Section { unique, ..section }
            }
            None => {
                let is_split = match content {
                    Content::Code => self.options.function_sections,
                    Content::String(..) | Content::Literal(_) => false,
                    _ => self.options.data_sections,
                };
                let name = (is_split || stands_alone).then(|| symbols.name(id.0));
                let base = if is_large { content.large_section() } else { content.section() };
                match (prefix, name) {
                    (Some(prefix), _) => {
                        base.suffixed([&prefix[..], b".", name.unwrap_or_default()].concat())
                    }
                    (None, Some(name)) => base.suffixed(name),
                    (None, None) => base,
                }
            }
        };
        if is_retained {
            section = section.with_flags(SectionFlags::RETAIN);
        }
        section.linked_to = partner.map(|partner| symbols.name(partner.0).to_vec());
        Ok(self.grouped(section, global))
    }

    /// The section in the group of the global's comdat, if it has one.
    pub fn grouped(&self, section: Section, global: &Global) -> Section {
        let Some(comdat) = global.comdat.map(|id| &self.module.comdats[id.index()]) else {
            return section;
        };
        let signature = comdat.name.strip_prefix(b"\x01").unwrap_or(&comdat.name);
        section.in_group(signature, comdat.kind != ComdatKind::NoDeduplicate)
    }

    /// The section that the source names for the global, with the flags that it needs.
    fn named_section(&self, global: &Global, content: Content) -> Option<Section> {
        let usual = content.unmerged().section();
        let section = match global.section.as_deref() {
            Some(name) if global.attachment(Attachment::Exclude).is_some() => {
                Section::named(name).with_flags(SectionFlags::EXCLUDE)
            }
            // Tools read these from the linked file, and they are never loaded.
            Some(
                name @ (b".llvmbc" | b".llvmcmd" | b"__llvm_covmap" | b"__llvm_covfun"
                | b"__llvm_covdata" | b"__llvm_covnames"),
            ) => Section::named(name),
            Some(name) => Section::named(name).with_flags(usual.flags),
            None => {
                let scope = self.module.scope();
                usual.renamed(scope.string_attr(attributes_of(global), content.pragma()?)?)
            }
        };
        let is_large = self.options.placement.is_large(self.module, global);
        Some(if is_large { section.with_flags(SectionFlags::LARGE) } else { section })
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

fn attributes_of(global: &Global) -> Attrs {
    match &global.kind {
        GlobalKind::Variable(variable) => variable.attrs,
        GlobalKind::Function(header) => header.attrs,
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => Attrs::default(),
    }
}

/// A quick test that spares most globals the search through their content.
fn may_name_section(module: &Module, global: &Global) -> bool {
    let has_attributes = module.scope().string_attrs(attributes_of(global)).next().is_some();
    is_emitted(global) && (global.section.is_some() || has_attributes)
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
