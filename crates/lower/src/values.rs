//! The DAG's types and values for those of the IR. An aggregate is the list of its *parts*: the
//! scalars and vectors in it, in order.

use std::ops::Range;

use faro_dag::{Expr, Flags, HashMap, Op, Type, Value, Values};
use faro_ir::{self as ir, FloatKind, Scope, TypeKind};
use smallvec::SmallVec;

use crate::Lowering;

/// Above this many parts, an aggregate is not counted or copied anew for each member.
const LARGE_AGGREGATE: usize = 32;

/// The DAG type of a scalar or vector; `VOID` for anything else.
#[inline]
pub fn dag_type(scope: Scope, ty: ir::Type) -> Type {
    match scope.kind(ty) {
        TypeKind::Int(bits) => Type::int(bits),
        TypeKind::Pointer { .. } => Type::I64,
        TypeKind::Float(FloatKind::BFloat) => Type::BF16,
        TypeKind::Float(kind) => Type::float(kind.bits()),
        TypeKind::Vector { element, lanes } => dag_type(scope, element).by(lanes as usize),
        _ => Type::VOID,
    }
}

/// Visits the type and byte offset of each part of `ty`, which itself lies at `offset`.
pub fn each_part(scope: Scope, ty: ir::Type, offset: u64, visit: &mut impl FnMut(Type, u64)) {
    match scope.kind(ty) {
        TypeKind::Struct { fields, .. } => {
            for (&field, at) in fields.iter().zip(scope.field_offsets(ty)) {
                each_part(scope, field, offset + at, visit);
            }
        }
        TypeKind::Array { element, len } => {
            for index in 0..len {
                each_part(scope, element, offset + index * scope.size(element), visit);
            }
        }
        _ => match dag_type(scope, ty) {
            Type::VOID => {}
            part => visit(part, offset),
        },
    }
}

pub fn part_types(scope: Scope, ty: ir::Type) -> SmallVec<[Type; 8]> {
    let mut types = SmallVec::new();
    each_part(scope, ty, 0, &mut |part, _| types.push(part));
    types
}

/// The parts of each argument and of each instruction lowered so far.
#[derive(Default)]
pub struct Definitions {
    /// The arguments, then the instructions.
    spans: Vec<Range<u32>>,
    parts: Vec<Value>,
    arguments: usize,
    /// By instruction. Counted only once a large aggregate needs it.
    uses: Vec<u32>,
    /// For each large struct, how many parts come before each field, and before its end.
    field_starts: HashMap<ir::Type, Vec<usize>>,
}

impl Definitions {
    pub fn reset(&mut self, function: &ir::Function) {
        self.arguments = function.params.len();
        self.spans.clear();
        self.spans.resize(self.arguments + function.inst_count(), 0..0);
        self.parts.clear();
        self.uses.clear();
        self.field_starts.clear();
    }

    #[inline]
    fn span(&self, value: ir::Value) -> Range<usize> {
        let span = match value {
            ir::Value::Argument(index) => &self.spans[index as usize],
            ir::Value::Inst(inst) => &self.spans[self.arguments + inst.index()],
            ir::Value::Const(_) => &(0..0),
        };
        span.start as usize..span.end as usize
    }

    /// The value, if it is already lowered and is no aggregate or constant.
    pub fn lone_part(&self, value: ir::Value) -> Option<Value> {
        match self.parts[self.span(value)] {
            [part] => Some(part),
            _ => None,
        }
    }

    #[inline]
    fn set(&mut self, index: usize, parts: &[Value]) {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        self.spans[index] = start..self.parts.len() as u32;
    }

    fn part_count(&mut self, scope: Scope, ty: ir::Type) -> usize {
        match scope.kind(ty) {
            TypeKind::Struct { fields, .. } => self.parts_before(scope, ty, fields.len()),
            TypeKind::Array { element, len } => self.part_count(scope, element) * len as usize,
            _ => usize::from(dag_type(scope, ty) != Type::VOID),
        }
    }

    /// The number of parts in the first `count` fields of a struct.
    fn parts_before(&mut self, scope: Scope, ty: ir::Type, count: usize) -> usize {
        let TypeKind::Struct { fields, .. } = scope.kind(ty) else { unreachable!("not a struct") };
        if fields.len().max(scope.size(ty) as usize / 8) <= LARGE_AGGREGATE {
            return fields[..count].iter().map(|&field| self.part_count(scope, field)).sum();
        }
        if !self.field_starts.contains_key(&ty) {
            let mut starts = vec![0];
            for (index, &field) in fields.iter().enumerate() {
                starts.push(starts[index] + self.part_count(scope, field));
            }
            self.field_starts.insert(ty, starts);
        }
        self.field_starts[&ty][count]
    }

    pub fn use_count(&mut self, body: &ir::Body, inst: ir::Inst) -> u32 {
        if self.uses.is_empty() {
            self.uses.resize(body.inst_count(), 0);
            for operand in &body.operands {
                if let ir::Value::Inst(used) = operand {
                    self.uses[used.index()] += 1;
                }
            }
        }
        self.uses[inst.index()]
    }
}

impl Lowering<'_> {
    #[inline]
    pub(crate) fn ty(&self, ty: ir::Type) -> Type {
        dag_type(self.f.scope, ty)
    }

    /// An operand that is a scalar or a vector.
    #[inline]
    pub(crate) fn value(&mut self, value: ir::Value) -> Value {
        match value {
            ir::Value::Const(constant) => self.constant(constant),
            _ => self.definitions.parts[self.definitions.span(value).start],
        }
    }

    /// Appends the parts of an operand of any type.
    pub(crate) fn push_parts(&mut self, value: ir::Value, parts: &mut Values) {
        match value {
            ir::Value::Const(constant) => self.push_constant_parts(constant, parts),
            _ => match self.definitions.parts[self.definitions.span(value)] {
                [part] => parts.push(part),
                ref all => parts.extend_from_slice(all),
            },
        }
    }

    /// The parts of all the operands, one after another.
    pub(crate) fn parts(&mut self, values: &[ir::Value]) -> Values {
        let mut parts = Values::new();
        values.iter().for_each(|&value| self.push_parts(value, &mut parts));
        parts
    }

    #[inline]
    pub(crate) fn define(&mut self, inst: ir::Inst, parts: &[Value]) {
        self.definitions.set(self.definitions.arguments + inst.index(), parts);
    }

    pub(crate) fn define_arguments(&mut self, mut parts: &[Value]) {
        for (index, &ty) in self.f.params.iter().enumerate() {
            // A target that refuses the signature may give fewer.
            let count = self.definitions.part_count(self.f.scope, ty).min(parts.len());
            let (own, rest) = parts.split_at(count);
            match *own {
                [part] if self.f.header.param_attrs.get(index).has(ir::Attr::NoUndef) => {
                    let part = self.never_poison(part);
                    self.definitions.set(index, &[part]);
                }
                _ => self.definitions.set(index, own),
            }
            parts = rest;
        }
    }

    /// A `noundef` argument or result. The register of such a `zeroext` boolean holds 0 or 1, where
    /// that of a poison one may hold anything.
    pub(crate) fn never_poison(&mut self, part: Value) -> Value {
        match self.b.view(part) {
            (Op::Trunc, &[byte])
                if self.b.ty(part) == Type::I1 && self.b.flags(part) == Flags::NUW =>
            {
                let flags = Flags::NUW | Flags::EXACT;
                self.b.build(Expr::new(Op::Trunc, Type::I1, &[byte]).with_flags(flags))
            }
            _ => part,
        }
    }

    /// Where among the parts of `aggregate` the member at `indices` lies.
    fn member_parts(&mut self, aggregate: ir::Value, indices: &[ir::Value]) -> Range<usize> {
        let scope = self.f.scope;
        let (mut ty, mut start) = (self.f.type_of(aggregate), 0);
        for &index in indices {
            let index = self.f.unsigned(index).expect("the verifier checks indices") as usize;
            (ty, start) = match scope.kind(ty) {
                TypeKind::Struct { fields, .. } => {
                    (fields[index], start + self.definitions.parts_before(scope, ty, index))
                }
                TypeKind::Array { element, .. } => {
                    (element, start + index * self.definitions.part_count(scope, element))
                }
                _ => unreachable!("the verifier checks indices"),
            };
        }
        start..start + self.definitions.part_count(scope, ty)
    }

    pub(crate) fn extract_value(&mut self, inst: ir::Inst, operands: &[ir::Value]) {
        let member = self.member_parts(operands[0], &operands[1..]);
        let mut parts = Values::new();
        match operands[0] {
            ir::Value::Const(whole) => {
                self.push_member_parts(whole, &operands[1..], self.f.inst(inst).ty, &mut parts);
            }
            whole => parts
                .extend_from_slice(&self.definitions.parts[self.definitions.span(whole)][member]),
        }
        self.define(inst, &parts);
    }

    pub(crate) fn insert_value(&mut self, inst: ir::Inst, operands: &[ir::Value]) {
        let member = self.member_parts(operands[0], &operands[2..]);
        let inserted = self.parts(&operands[1..2]);
        let definitions = &mut *self.definitions;
        let span = definitions.span(operands[0]);
        if let ir::Value::Inst(source) = operands[0]
            && span.len() > LARGE_AGGREGATE
            && definitions.use_count(self.f.body, source) == 1
        {
            definitions.spans[definitions.arguments + inst.index()] =
                span.start as u32..span.end as u32;
            definitions.parts[span][member].copy_from_slice(&inserted);
            return;
        }
        let mut parts = self.parts(&operands[..1]);
        parts[member].copy_from_slice(&inserted);
        self.define(inst, &parts);
    }
}
