//! A module's top-level entities: globals, comdats, flags and module assembly.

use std::borrow::Cow;
use std::sync::Arc;

use crate::metadata::{Attachment, MdValue, MetadataSource, NoMetadata};
use crate::{
    Align, Attrs, CallingConvention, Const, Constant, Error, Md, ParamAttrs, Pool, Position,
    Result, Scope, Type, layout,
};

/// A name or string from the input. It may hold any byte, and need not be UTF-8.
pub type Name<'s> = Cow<'s, [u8]>;

id! {
    /// A global. Variables come first, then functions, aliases and ifuncs, each in source order.
    GlobalId
}

id! {
    /// An index into [`Module::comdats`].
    ComdatId
}

keywords! {
    /// How a global links.
    Linkage {
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether other modules cannot see the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }
}

keywords! {
    /// The ELF visibility of a global, in the order of bitcode's numbers.
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    /// To whom a global's address means nothing, in the order of bitcode's numbers.
    UnnamedAddr {
        Global = "unnamed_addr",
        Local = "local_unnamed_addr",
    }
}

keywords! {
    /// The model that a thread-local variable asks for, in the order of bitcode's numbers.
    TlsModel {
        /// Plain `thread_local`.
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    /// How the linker picks among comdats of one name, in the order of bitcode's numbers.
    ComdatKind {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// A group of sections that the linker keeps or drops together.
#[derive(Clone, Debug)]
pub struct Comdat<'s> {
    pub name: Name<'s>,
    pub kind: ComdatKind,
}

/// A variable, function, alias or ifunc.
#[derive(Clone, Debug)]
pub struct Global<'s> {
    /// Without `@`, and with a leading `\x01` if the input has one. Empty for `@0` and its like.
    pub name: Name<'s>,
    pub position: Position,
    pub kind: GlobalKind,
    /// The type of the content; a function type for a function.
    pub value_type: Type,
    /// The constant that is this global's address.
    pub address: Const,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// As written, or implied by local linkage or by visibility.
    pub dso_local: bool,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub thread_local: Option<TlsModel>,
    /// Shared, since bitcode names a section once for all that are in it.
    pub section: Option<Arc<[u8]>>,
    pub comdat: Option<ComdatId>,
    pub align: Option<Align>,
    /// Empty for a function with a body: see [`Body::own_attachment`](crate::Body::own_attachment).
    pub attachments: Vec<(Attachment, Md)>,
}

/// What only one kind of global has.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Header),
    /// The aliasee, which may be an expression. Aliases form no cycle.
    Alias(Const),
    /// The resolver.
    IFunc(Const),
}

/// A global variable.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// `None` in a declaration.
    pub initializer: Option<Const>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    /// What `code_model "large"` or `code_model "small"` says.
    pub is_large: Option<bool>,
    /// String attributes such as `bss-section`.
    pub attrs: Attrs,
}

/// A function without its body.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub convention: CallingConvention,
    pub attrs: Attrs,
    pub result_attrs: Attrs,
    pub param_attrs: ParamAttrs,
    pub personality: Option<Const>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    /// Whether the function names a garbage collector.
    pub has_gc: bool,
    /// The bytes of input that the body takes, to schedule by; `None` in a declaration.
    pub body_size: Option<u32>,
}

impl<'s> Global<'s> {
    /// An external global with nothing else set.
    pub fn new(name: Name<'s>, kind: GlobalKind, value_type: Type, address: Const) -> Global<'s> {
        Global {
            name,
            position: Position::NONE,
            kind,
            value_type,
            address,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: None,
            thread_local: None,
            section: None,
            comdat: None,
            align: None,
            attachments: Vec::new(),
        }
    }

    /// The header, if this is a function.
    #[inline]
    pub fn header(&self) -> Option<&Header> {
        match &self.kind {
            GlobalKind::Function(header) => Some(header),
            _ => None,
        }
    }

    /// Whether the module gives no initialiser or body. `available_externally` gives one.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(header) => header.body_size.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether this is the definition of a function.
    pub fn has_body(&self) -> bool {
        self.header().is_some_and(|header| header.body_size.is_some())
    }

    /// The first node of one kind that is attached to the global.
    pub fn attachment(&self, kind: Attachment) -> Option<Md> {
        self.attachments.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// An error about this global.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.position, message).in_function(&self.name)
    }
}

/// Everything in a module but the bodies of its functions. It borrows from the input.
pub struct Module<'s> {
    pub source_filename: Option<Name<'s>>,
    /// `target triple`, and where it stands.
    pub triple: Option<(String, Position)>,
    /// `target datalayout`, and where it stands: see [`Module::check_data_layout`].
    pub data_layout: Option<(String, Position)>,
    /// Every line of `module asm`, each ended by a newline.
    pub asm: Vec<u8>,
    /// Where the first `module asm` stands.
    pub asm_position: Position,
    /// Indexed by [`GlobalId`]. Declarations of intrinsics are among them.
    pub globals: Vec<Global<'s>>,
    pub comdats: Vec<Comdat<'s>>,
    /// `!name = !{...}`, such as `llvm.dbg.cu` and `llvm.ident`.
    pub named_metadata: Vec<(Name<'s>, Vec<Md>)>,
    pub metadata: Box<dyn MetadataSource + 's>,
    pub pool: Pool,
}

impl Default for Module<'_> {
    fn default() -> Self {
        Module {
            source_filename: None,
            triple: None,
            data_layout: None,
            asm: Vec::new(),
            asm_position: Position::NONE,
            globals: Vec::new(),
            comdats: Vec::new(),
            named_metadata: Vec::new(),
            metadata: Box::new(NoMetadata),
            pool: Pool::for_module(),
        }
    }
}

impl<'s> Module<'s> {
    /// Resolves the types and constants of top-level entities.
    #[inline]
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(&self.pool, &self.pool)
    }

    /// A global.
    #[inline]
    pub fn global(&self, id: GlobalId) -> &Global<'s> {
        &self.globals[id.index()]
    }

    /// Every global with its id.
    pub fn iter(&self) -> impl Iterator<Item = (GlobalId, &Global<'s>)> {
        (0..).map(GlobalId).zip(&self.globals)
    }

    /// The functions that have a body, in source order.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> {
        let is_defined = |global: &Global| global.header().is_some() && !global.is_declaration();
        self.iter().filter(move |(_, global)| is_defined(global)).map(|(id, _)| id)
    }

    /// The number that a global's address is, if it is an alias of one that nothing can override.
    pub fn numeric_alias(&self, id: GlobalId) -> Option<u64> {
        let global = self.global(id);
        let GlobalKind::Alias(target) = global.kind else { return None };
        if matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce) {
            return None;
        }
        let scope = self.scope();
        let (base, offset) = match scope.constant(target) {
            Constant::Gep { source, operands, .. } => {
                (operands[0], scope.constant_offset(source, &operands[1..])?)
            }
            _ => (target, 0),
        };
        let address = match scope.constant(base) {
            // The verifier has limited the length of the chain.
            Constant::Global(other) => self.numeric_alias(other)?,
            _ => scope.numeric_address(base)?,
        };
        Some(address.wrapping_add_signed(offset))
    }

    /// The nodes of `!name = !{...}`.
    pub fn named(&self, name: &str) -> &[Md] {
        let found = self.named_metadata.iter().find(|entry| *entry.0 == *name.as_bytes());
        found.map_or(&[], |entry| &entry.1)
    }

    /// The value of a module flag such as `PIC Level`. Each call reads the flags again.
    pub fn flag(&self, name: &str) -> Option<MdValue<'_>> {
        self.named("llvm.module.flags").iter().find_map(|&flag| self.value_if_named(flag, name))
    }

    /// Forgets a module flag, if there is one.
    pub fn remove_flag(&mut self, name: &str) {
        let mut lists = std::mem::take(&mut self.named_metadata);
        for (_, flags) in lists.iter_mut().filter(|list| *list.0 == *b"llvm.module.flags") {
            flags.retain(|&flag| self.value_if_named(flag, name).is_none());
        }
        self.named_metadata = lists;
    }

    fn value_if_named(&self, flag: Md, name: &str) -> Option<MdValue<'_>> {
        let node = self.node(flag).ok()?;
        let mut operands = node.operands().skip(1);
        if operands.next()?.as_bytes()? == name.as_bytes() {
            operands.next().cloned()
        } else {
            None
        }
    }

    /// Refuses a data layout other than that of x86-64 Linux. A caller checks the triple first,
    /// which gives the better message for another target's module.
    pub fn check_data_layout(&self) -> Result<()> {
        let Some((text, position)) = &self.data_layout else {
            return Ok(());
        };
        layout::incompatible_part(text).map_or(Ok(()), |part| {
            let part = part.escape_debug();
            Err(Error::new(*position, format!("`{part}` in the data layout is not x86-64 Linux's")))
        })
    }
}
