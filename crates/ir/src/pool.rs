//! The tables of types, constants and strings: one for the module, and an overlay for each body.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::layout::Layout;
use crate::{Const, Constant, Result, Type, TypeKind, limits, types};

/// The bit of an id that says the overlay holds it.
const OVERLAY: u32 = 1 << 31;

/// A run of entries in a flat table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub fn append<T: Copy>(table: &mut Vec<T>, items: &[T]) -> Span {
        let span = Span { start: table.len() as u32, len: items.len() as u32 };
        table.extend_from_slice(items);
        span
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        let start = (self.start & !OVERLAY) as usize;
        start..start + self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// A string in a pool, resolved by [`Scope::bytes`]. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes(Span);

impl Bytes {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.len as usize
    }
}

/// Entries keep their slices in the flat tables of the pool, and an empty one in `kind`.
#[derive(Debug)]
struct TypeEntry {
    kind: TypeKind<'static>,
    list: Span,
    layout: Layout,
}

#[derive(Debug)]
struct ConstEntry {
    kind: Constant<'static>,
    list: Span,
    ty: Type,
    depth: u32,
}

/// Types, constants and strings. The default is an empty overlay.
#[derive(Debug, Default)]
pub struct Pool {
    types: Vec<TypeEntry>,
    type_lists: Vec<Type>,
    /// Parallel to `type_lists`.
    field_offsets: Vec<u64>,
    type_ids: HashTable<(u32, Type)>,
    constants: Vec<ConstEntry>,
    const_lists: Vec<Const>,
    limbs: Vec<u64>,
    const_ids: HashTable<(u32, Const)>,
    bytes: Vec<u8>,
    string_attributes: Vec<(Bytes, Bytes)>,
    /// In bytes. Only a module's pool has it.
    max_integer_align: u64,
}

impl Pool {
    /// A module's pool, which starts with the types that have fixed ids.
    pub fn for_module() -> Pool {
        Pool::with_max_integer_align(16)
    }

    /// A module's pool for a data layout that aligns no integer to more than `bytes`.
    pub fn with_max_integer_align(bytes: u64) -> Pool {
        let mut pool = Pool { max_integer_align: bytes, ..Pool::default() };
        let room = 2 * types::FIXED.len();
        pool.types.reserve(room);
        pool.type_ids.reserve(room, |entry| spread(entry.0));
        for &kind in types::FIXED {
            Interner::module(&mut pool).ty(kind).expect("the fixed types are well formed");
        }
        pool
    }

    #[inline(always)]
    fn find_constant(
        &self,
        hash: u32,
        is_it: impl Fn(&ConstEntry, Const) -> bool,
    ) -> Option<Const> {
        for &(other, id) in self.const_ids.iter_hash(spread(hash)) {
            if other == hash && is_it(&self.constants[(id.0 & !OVERLAY) as usize], id) {
                return Some(id);
            }
        }
        None
    }

    /// Empties an overlay and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.types.clear();
        self.type_lists.clear();
        self.field_offsets.clear();
        self.constants.clear();
        self.const_lists.clear();
        self.limbs.clear();
        self.bytes.clear();
        self.string_attributes.clear();
        // Clearing takes time in proportion to capacity, so one huge body must not slow the rest.
        self.type_ids.clear();
        self.type_ids.shrink_to(1024, |entry| spread(entry.0));
        self.const_ids.clear();
        self.const_ids.shrink_to(1024, |entry| spread(entry.0));
    }
}

/// Widens a stored hash, as the table reads both its lowest and its highest bits.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Resolves ids, whether the module's pool or a body's overlay holds them.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    module: &'a Pool,
    overlay: &'a Pool,
}

impl<'a> Scope<'a> {
    #[inline]
    pub(crate) fn new(module: &'a Pool, overlay: &'a Pool) -> Scope<'a> {
        Scope { module, overlay }
    }

    #[inline]
    fn holder(self, id: u32) -> (&'a Pool, usize) {
        (if id & OVERLAY == 0 { self.module } else { self.overlay }, (id & !OVERLAY) as usize)
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(self, ty: Type) -> TypeKind<'a> {
        let (pool, index) = self.holder(ty.0);
        let entry = &pool.types[index];
        match entry.kind {
            TypeKind::Struct { packed, .. } => {
                TypeKind::Struct { fields: &pool.type_lists[entry.list.range()], packed }
            }
            TypeKind::Function { result, variadic, .. } => {
                let params = &pool.type_lists[entry.list.range()];
                TypeKind::Function { result, params, variadic }
            }
            kind => kind,
        }
    }

    /// The byte offset of each field of the struct `ty`.
    #[inline]
    pub fn field_offsets(self, ty: Type) -> &'a [u64] {
        let (pool, index) = self.holder(ty.0);
        &pool.field_offsets[pool.types[index].list.range()]
    }

    #[inline]
    pub(crate) fn layout(self, ty: Type) -> &'a Layout {
        let (pool, index) = self.holder(ty.0);
        &pool.types[index].layout
    }

    pub(crate) fn max_integer_align(self) -> u64 {
        self.module.max_integer_align
    }

    /// What `constant` is.
    #[inline]
    pub fn constant(self, constant: Const) -> Constant<'a> {
        let (pool, index) = self.holder(constant.0);
        let entry = &pool.constants[index];
        let list = entry.list.range();
        match entry.kind {
            Constant::WideInt(_) => Constant::WideInt(&pool.limbs[list]),
            Constant::Data(_) => Constant::Data(&pool.bytes[list]),
            Constant::Aggregate(_) => Constant::Aggregate(&pool.const_lists[list]),
            Constant::Operation(op, _) => Constant::Operation(op, &pool.const_lists[list]),
            Constant::Gep { source, flags, .. } => {
                Constant::Gep { source, flags, operands: &pool.const_lists[list] }
            }
            kind => kind,
        }
    }

    /// The type of `constant`.
    #[inline]
    pub fn const_type(self, constant: Const) -> Type {
        let (pool, index) = self.holder(constant.0);
        pool.constants[index].ty
    }

    pub(crate) fn depth(self, constant: Const) -> u32 {
        let (pool, index) = self.holder(constant.0);
        pool.constants[index].depth
    }

    /// The content of a string.
    #[inline]
    pub fn bytes(self, bytes: Bytes) -> &'a [u8] {
        &self.holder(bytes.0.start).0.bytes[bytes.0.range()]
    }

    pub(crate) fn string_pairs(self, span: Span) -> &'a [(Bytes, Bytes)] {
        &self.holder(span.start).0.string_attributes[span.range()]
    }
}

/// Adds to a module's pool while it is read, or to a body's overlay once that is frozen.
pub struct Interner<'a> {
    frozen: Option<&'a Pool>,
    open: &'a mut Pool,
}

impl<'a> Interner<'a> {
    /// Adds to the pool of a module.
    pub fn module(pool: &'a mut Pool) -> Interner<'a> {
        Interner { frozen: None, open: pool }
    }

    /// Adds to `overlay` whatever the module's pool lacks.
    pub fn overlay(module: &'a Pool, overlay: &'a mut Pool) -> Interner<'a> {
        Interner { frozen: Some(module), open: overlay }
    }

    /// Resolves everything added so far.
    #[inline]
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(self.frozen.unwrap_or(self.open), self.open)
    }

    fn tag(&self) -> u32 {
        if self.frozen.is_some() { OVERLAY } else { 0 }
    }

    /// The id of a type, or an error if it is malformed or past a limit.
    pub fn ty(&mut self, kind: TypeKind) -> Result<Type> {
        let scope = self.scope();
        let hash = FxBuildHasher.hash_one(kind) as u32;
        let is_it = |&(other, id): &(u32, Type)| other == hash && scope.kind(id) == kind;
        for pool in self.frozen.into_iter().chain([&*self.open]) {
            if let Some(&(_, ty)) = pool.type_ids.find(spread(hash), is_it) {
                return Ok(ty);
            }
        }
        self.add_type(kind, hash)
    }

    #[inline(never)]
    fn add_type(&mut self, kind: TypeKind, hash: u32) -> Result<Type> {
        let scope = self.scope();
        kind.check(scope)?;
        let mut offsets = Vec::new();
        let layout = Layout::of(scope, kind, &mut offsets)?;
        let (kind, list): (TypeKind<'static>, &[Type]) = match kind {
            TypeKind::Struct { fields, packed } => {
                (TypeKind::Struct { fields: &[], packed }, fields)
            }
            TypeKind::Function { result, params, variadic } => {
                (TypeKind::Function { result, params: &[], variadic }, params)
            }
            TypeKind::Void => (TypeKind::Void, &[]),
            TypeKind::Label => (TypeKind::Label, &[]),
            TypeKind::Token => (TypeKind::Token, &[]),
            TypeKind::Metadata => (TypeKind::Metadata, &[]),
            TypeKind::Opaque => (TypeKind::Opaque, &[]),
            TypeKind::Int(bits) => (TypeKind::Int(bits), &[]),
            TypeKind::Float(float) => (TypeKind::Float(float), &[]),
            TypeKind::Pointer { address_space } => (TypeKind::Pointer { address_space }, &[]),
            TypeKind::Vector { element, lanes } => (TypeKind::Vector { element, lanes }, &[]),
            TypeKind::Array { element, len } => (TypeKind::Array { element, len }, &[]),
        };
        let ty = Type(self.open.types.len() as u32 | self.tag());
        let pool = &mut *self.open;
        let list = Span::append(&mut pool.type_lists, list);
        pool.field_offsets.append(&mut offsets);
        pool.field_offsets.resize(pool.type_lists.len(), 0);
        pool.types.push(TypeEntry { kind, list, layout });
        pool.type_ids.insert_unique(spread(hash), (hash, ty), |entry| spread(entry.0));
        Ok(ty)
    }

    /// The id of a pointer type.
    #[inline]
    pub fn pointer(&mut self, address_space: u32) -> Result<Type> {
        if address_space == 0 {
            Ok(Type::PTR)
        } else {
            self.ty(TypeKind::Pointer { address_space })
        }
    }

    /// The id of a constant that is already in its one form: see [`Constant`].
    pub fn constant(&mut self, ty: Type, kind: Constant) -> Const {
        if let Constant::Int(value) = kind {
            return self.int_bits(ty, value);
        }
        let (scope, hash) = (self.scope(), FxBuildHasher.hash_one((ty, kind)) as u32);
        let is_it = |entry: &ConstEntry, id| entry.ty == ty && scope.constant(id) == kind;
        self.find_constant(hash, is_it).unwrap_or_else(|| self.add_constant(ty, kind, hash))
    }

    /// The id of a [`Constant::Int`], which most constants are.
    #[inline(always)]
    pub(crate) fn int_bits(&mut self, ty: Type, value: u128) -> Const {
        let hash = FxBuildHasher.hash_one((ty, value)) as u32;
        let is_it = |entry: &ConstEntry, _| {
            entry.ty == ty && matches!(entry.kind, Constant::Int(other) if other == value)
        };
        let found = self.find_constant(hash, is_it);
        found.unwrap_or_else(|| self.add_constant(ty, Constant::Int(value), hash))
    }

    #[inline(always)]
    fn find_constant(
        &self,
        hash: u32,
        is_it: impl Fn(&ConstEntry, Const) -> bool,
    ) -> Option<Const> {
        match self.open.find_constant(hash, &is_it) {
            None => self.frozen?.find_constant(hash, &is_it),
            found => found,
        }
    }

    #[inline(never)]
    fn add_constant(&mut self, ty: Type, kind: Constant, hash: u32) -> Const {
        let scope = self.scope();
        let deepest = |inner: &[Const]| inner.iter().map(|&c| scope.depth(c)).max().unwrap_or(0);
        let depth = 1 + match kind {
            Constant::Aggregate(members) => deepest(members),
            // Bitcode can share operands. Adding their depths also bounds the size of the tree.
            Constant::Gep { operands, .. } | Constant::Operation(_, operands) => {
                operands.iter().fold(1, |sum, &c| (sum + scope.depth(c) - 1).min(limits::NESTING))
            }
            Constant::Cast(_, operand) => deepest(&[operand]),
            Constant::Binary(_, left, right) => scope.depth(left) + scope.depth(right),
            _ => 0,
        };
        let constant = Const(self.open.constants.len() as u32 | self.tag());
        let pool = &mut *self.open;
        let mut list = Span::default();
        let kind = match kind {
            Constant::WideInt(limbs) => {
                list = Span::append(&mut pool.limbs, limbs);
                Constant::WideInt(&[])
            }
            Constant::Data(bytes) => {
                list = Span::append(&mut pool.bytes, bytes);
                Constant::Data(&[])
            }
            Constant::Aggregate(members) => {
                list = Span::append(&mut pool.const_lists, members);
                Constant::Aggregate(&[])
            }
            Constant::Gep { source, flags, operands } => {
                list = Span::append(&mut pool.const_lists, operands);
                Constant::Gep { source, flags, operands: &[] }
            }
            Constant::Operation(op, operands) => {
                list = Span::append(&mut pool.const_lists, operands);
                Constant::Operation(op, &[])
            }
            Constant::Int(value) => Constant::Int(value),
            Constant::Float(bits) => Constant::Float(bits),
            Constant::Zero => Constant::Zero,
            Constant::Undef => Constant::Undef,
            Constant::Poison => Constant::Poison,
            Constant::Global(global) => Constant::Global(global),
            Constant::DsoLocalEquivalent(global) => Constant::DsoLocalEquivalent(global),
            Constant::BlockAddress { function, label } => {
                Constant::BlockAddress { function, label }
            }
            Constant::Cast(op, operand) => Constant::Cast(op, operand),
            Constant::Binary(op, left, right) => Constant::Binary(op, left, right),
            Constant::Metadata(node) => Constant::Metadata(node),
        };
        pool.constants.push(ConstEntry { kind, list, ty, depth });
        pool.const_ids.insert_unique(spread(hash), (hash, constant), |entry| spread(entry.0));
        constant
    }

    /// Stores a string.
    pub fn bytes(&mut self, bytes: &[u8]) -> Bytes {
        let span = Span::append(&mut self.open.bytes, bytes);
        Bytes(Span { start: span.start | self.tag(), ..span })
    }

    pub(crate) fn string_pairs(&mut self, pairs: &[(Bytes, Bytes)]) -> Span {
        let span = Span::append(&mut self.open.string_attributes, pairs);
        Span { start: span.start | self.tag(), ..span }
    }
}
