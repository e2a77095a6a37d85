//! Globals, aliases, constructors and sections. Internal to faro, with no stable API.
//!
//! [`Globals`] names every symbol and chooses every section. It writes all of a module but the
//! bodies of its functions.

mod function;
mod initializer;
mod notes;
mod relocatable;
mod sections;
mod special;

use faro_ir::metadata::Attachment;
use faro_ir::{
    Const, Constant, Error, Global, GlobalId, GlobalKind, Linkage, Module, Placement, Result,
    TypeKind, Variable,
};
use faro_ir::{bail, ensure};
use faro_mc::{Attributes, Binding, Fragment, Symbol, SymbolKind, Symbols, Visibility};

pub use function::Entry;
pub use sections::Temperature;
use sections::{Content, Sections};

/// The most bytes of a variable that the file itself must hold.
const MAX_STORED_BYTES: u64 = 1 << 32;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub placement: Placement,
    pub function_sections: bool,
    pub data_sections: bool,
    pub avoids_bss: bool,
}

pub struct Globals<'m> {
    module: &'m Module<'m>,
    placement: Placement,
    symbols: Symbols,
    sections: Sections<'m>,
}

impl<'m> Globals<'m> {
    pub fn new(module: &'m Module<'m>, options: Options) -> Globals<'m> {
        let mut symbols = Symbols::default();
        for global in &module.globals {
            symbols.push(&global.name, attributes(module, global));
        }
        Globals {
            module,
            placement: options.placement,
            symbols,
            sections: Sections::new(module, options),
        }
    }

    /// Indexed like the module's globals.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The globals whose addresses the program may compare, so that a linker must keep them apart.
    pub fn significant_addresses(&self) -> Vec<u32> {
        let is_significant =
            |global: &Global| global.unnamed_addr.is_none() && global.thread_local.is_none();
        self.module
            .iter()
            .filter(|(_, global)| is_significant(global))
            .map(|(id, _)| id.0)
            .collect()
    }

    /// Writes every variable, alias, ifunc and list of constructors, and the notes for the linker.
    pub fn write_data(&self, f: &mut Fragment, report: &mut dyn FnMut(Error)) {
        for (id, global) in self.module.iter().filter(|(_, global)| is_emitted(global)) {
            let written = self.write_global(f, id, global);
            let printed = f.take_error().map_err(|error| Error::unplaced(error.to_string()));
            if let Err(error) = written.and(printed) {
                report(error.or_at(global.position).in_function(&global.name));
            }
        }
        self.write_notes(f).unwrap_or_else(report);
    }

    fn write_global(&self, f: &mut Fragment, id: GlobalId, global: &Global) -> Result<()> {
        match &global.kind {
            GlobalKind::Function(_) => Ok(()),
            GlobalKind::Variable(Variable { initializer: Some(content), .. }) => {
                match global.linkage {
                    Linkage::Appending => self.write_list(f, global, *content),
                    _ => self.write_variable(f, id, *content),
                }
            }
            GlobalKind::Variable(_) => Ok(()),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.write_alias(f, id, *target)
            }
        }
    }

    fn write_variable(&self, f: &mut Fragment, id: GlobalId, value: Const) -> Result<()> {
        let (global, scope, symbol) =
            (self.module.global(id), self.module.scope(), Symbol::Global(id.0));
        let (size, alignment) = (scope.size(global.value_type), self.alignment(global));
        if global.linkage == Linkage::Common && global.thread_local.is_none() {
            f.common(symbol, size.max(1), alignment);
            return Ok(());
        }
        let content = self.sections.content_of(global, alignment);
        let prefix =
            self.sections.prefix(global, None, global.attachment(Attachment::SectionPrefix));
        let section = self.sections.choose(&self.symbols, id, content, prefix)?;
        ensure!(
            size < MAX_STORED_BYTES || section.kind == faro_mc::SectionKind::Nobits,
            "initialised data of {size} bytes is past the limit of 4 GiB"
        );
        f.section(&section);
        f.align(alignment);
        self.define(f, id);
        match content {
            // Two variables never share an address, even if one is empty.
            Content::Zeros | Content::ThreadZeros => f.zeros(size.max(1)),
            _ => self.write_constant(f, value)?,
        }
        f.size(symbol, size);
        Ok(())
    }

    fn define(&self, f: &mut Fragment, id: GlobalId) {
        f.define(Symbol::Global(id.0));
        if self.placement.has_local_name(self.module.global(id)) {
            let name = f.local_name(id.0);
            f.define(name);
        }
    }

    /// In a named section, padding could break a table that the linker gathers, so the alignment
    /// is exactly what the source says.
    fn alignment(&self, global: &Global) -> u64 {
        let scope = self.module.scope();
        let natural = scope.align(global.value_type).bytes();
        match global.align {
            Some(align) if global.section.is_some() => align.bytes(),
            Some(align) => align.bytes().max(natural),
            None if scope.size(global.value_type) > 16 => natural.max(16),
            // The optimiser counts on the data layout's preferred alignment.
            None if is_made_of_structs(scope, global.value_type) => natural.max(8),
            None => natural,
        }
    }

    fn write_alias(&self, f: &mut Fragment, id: GlobalId, target: Const) -> Result<()> {
        let (symbol, scope) = (Symbol::Global(id.0), self.module.scope());
        let target = self.evaluate(f, target)?;
        let is_alias = matches!(self.module.global(id).kind, GlobalKind::Alias(_));
        match (target.as_reference(), target.as_number()) {
            (Some(reference), _) => f.alias(symbol, reference),
            (_, Some(address)) if is_alias => f.absolute(symbol, address),
            _ => bail!("an alias or ifunc must name a place in a global"),
        }
        let ty = self.module.global(id).value_type;
        // An alias of a function has the function's size.
        if scope.is_sized(ty) && !leads_to_function(self.module, self.module.global(id)) {
            f.size(symbol, scope.size(ty));
        }
        Ok(())
    }
}

/// Whether the global is an alias of a place in a function, whatever type it gives that.
fn leads_to_function(module: &Module, global: &Global) -> bool {
    let GlobalKind::Alias(target) = global.kind else { return false };
    let kind = base_object(module, target).map(|object| &object.kind);
    matches!(kind, Some(GlobalKind::Function(_) | GlobalKind::IFunc(_)))
}

/// The variable, function or ifunc that an address lies in, behind any aliases.
fn base_object<'m>(module: &'m Module<'m>, mut target: faro_ir::Const) -> Option<&'m Global<'m>> {
    loop {
        target = match module.scope().constant(target) {
            Constant::Cast(_, inner) | Constant::Gep { operands: &[inner, ..], .. } => inner,
            Constant::Global(id) => match module.global(id).kind {
                GlobalKind::Alias(next) => next,
                _ => return Some(module.global(id)),
            },
            _ => return None,
        };
    }
}

fn is_made_of_structs(scope: faro_ir::Scope, mut ty: faro_ir::Type) -> bool {
    while let TypeKind::Array { element, .. } = scope.kind(ty) {
        ty = element;
    }
    matches!(scope.kind(ty), TypeKind::Struct { .. })
}

/// Whether this module's output defines the global.
pub fn is_emitted(global: &Global) -> bool {
    !global.is_declaration()
        && global.linkage != Linkage::AvailableExternally
        && global.section.as_deref() != Some(b"llvm.metadata")
}

fn attributes(module: &Module, global: &Global) -> Attributes {
    let binding = match global.linkage {
        Linkage::Private => Binding::Private,
        Linkage::Internal => Binding::Local,
        Linkage::Common if global.thread_local.is_some() => Binding::Weak,
        Linkage::External | Linkage::AvailableExternally | Linkage::Common | Linkage::Appending => {
            Binding::Global
        }
        Linkage::LinkOnce
        | Linkage::LinkOnceOdr
        | Linkage::Weak
        | Linkage::WeakOdr
        | Linkage::ExternWeak => Binding::Weak,
    };
    let visibility = match global.visibility {
        faro_ir::Visibility::Default => Visibility::Default,
        faro_ir::Visibility::Hidden => Visibility::Hidden,
        faro_ir::Visibility::Protected => Visibility::Protected,
    };
    let kind = match (&global.kind, module.scope().kind(global.value_type)) {
        _ if global.thread_local.is_some() => SymbolKind::ThreadLocal,
        _ if !is_emitted(global) => SymbolKind::Untyped,
        (GlobalKind::IFunc(_), _) => SymbolKind::Ifunc,
        (_, TypeKind::Function { .. }) => SymbolKind::Function,
        _ if leads_to_function(module, global) => SymbolKind::Function,
        _ => SymbolKind::Object,
    };
    Attributes { binding, visibility, kind, is_declaration: !is_emitted(global) }
}
