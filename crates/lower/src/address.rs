//! Addresses, and plain loads and stores.

use faro_dag::{Builder, Expr, Flags, FramePlace, Op, Segment, Sign, Type, Value, Values};
use faro_ir::{self as ir, TypeKind};

use crate::Lowering;
use crate::values::each_part;

impl Lowering<'_> {
    /// **Constant GEPs are byte offsets.** A GEP becomes its base, plus each variable index scaled,
    /// plus last the sum of its constant steps. Neither its source type nor its flags are kept, so
    /// every spelling of an address gives the same nodes:
    ///
    /// | GEP | Nodes |
    /// |---|---|
    /// | `{i64, [4 x i32]}, %p, 0, 1, 2` | `%p + 16` |
    /// | `i8, %p, 16` | `%p + 16` |
    /// | `{i64, [4 x i32]}, %p, 0, 1, %i` | `(%p + (%i << 2)) + 8` |
    ///
    /// `ty` is `i64`, or a vector of them.
    pub(crate) fn element_address(
        &mut self,
        source: ir::Type,
        ty: Type,
        operands: &[ir::Value],
    ) -> Value {
        let scope = self.f.scope;
        let mut address = self.value(operands[0]);
        let (mut indexed, mut offset) = (source, 0u64);
        for (position, &index) in operands[1..].iter().enumerate() {
            let known = match index {
                ir::Value::Const(constant) => scope.signed_splat(constant),
                _ => None,
            };
            let stride;
            (indexed, stride) = match scope.kind(indexed) {
                _ if position == 0 => (indexed, scope.size(indexed)),
                TypeKind::Struct { fields, .. } => {
                    let field = known.expect("the verifier checks fields") as usize;
                    offset = offset.wrapping_add(scope.field_offsets(indexed)[field]);
                    indexed = fields[field];
                    continue;
                }
                TypeKind::Array { element, .. } => (element, scope.size(element)),
                TypeKind::Vector { element, .. } => (element, scope.store_size(element)),
                _ => unreachable!("the verifier checks indices"),
            };
            match known {
                Some(count) => offset = offset.wrapping_add((count as u64).wrapping_mul(stride)),
                None => address = self.add_scaled(address, index, stride),
            }
        }
        let address = self.spread(address, ty);
        if offset == 0 { address } else { self.b.binary_with(Op::Add, address, offset) }
    }

    fn add_scaled(&mut self, address: Value, index: ir::Value, stride: u64) -> Value {
        let index = self.value(index);
        let index = self.b.convert(Sign::Signed, index, self.b.ty(index).of(Type::I64));
        let scaled = match stride {
            1 => index,
            _ if stride.is_power_of_two() => {
                self.b.binary_with(Op::Shl, index, stride.ilog2().into())
            }
            _ => self.b.binary_with(Op::Mul, index, stride),
        };
        let address = self.spread(address, self.b.ty(scaled));
        let scaled = self.spread(scaled, self.b.ty(address));
        self.b.binary(Op::Add, address, scaled)
    }

    /// A scalar in every lane of `like`, if that is a vector. A vector stays as it is.
    pub(crate) fn spread(&mut self, value: Value, like: Type) -> Value {
        if like.is_vector() && !self.b.ty(value).is_vector() {
            return self.b.splat(value, like.lanes());
        }
        value
    }

    /// The address that an access through `pointer` touches: a segment's base is added.
    pub(crate) fn address(&mut self, pointer: ir::Value) -> Value {
        let (address, scope) = (self.value(pointer), self.f.scope);
        let segment = match self.f.type_of(pointer) {
            ir::Type::PTR => None,
            ty => match scope.kind(scope.scalar(ty)) {
                TypeKind::Pointer { address_space } => self.b.target.segment_of(address_space),
                _ => None,
            },
        };
        segment.map_or(address, |segment| self.in_segment(segment, address))
    }

    pub(crate) fn in_segment(&mut self, segment: Segment, offset: Value) -> Value {
        let op = Op::SegmentBase(segment);
        let base = match self.segment_base {
            Some(last) if self.b.op(last) == op && self.b.is_in_epoch(last) => last,
            _ => *self.segment_base.insert(self.b.make(op, Type::I64, &[])),
        };
        let base = self.spread(base, self.b.ty(offset));
        self.b.binary(Op::Add, base, offset)
    }

    pub(crate) fn load(&mut self, inst: ir::Inst, i: &ir::Instruction, access: ir::Access) {
        let op = if access.volatile { Op::OrderedLoad } else { Op::Load };
        let address = self.address(i.operands[0]);
        match self.ty(i.ty) {
            Type::VOID => {
                let mut parts = Values::new();
                each_part(self.f.scope, i.ty, 0, &mut |ty, offset| {
                    let address = self.b.offset(address, offset as i64);
                    parts.push(self.load_part(op, ty, address));
                });
                self.define(inst, &parts);
            }
            ty if ty.is_vector() && ty.total_bits() > 1 && op == Op::Load => {
                let whole = self.rounded_up(ty, address, access.align);
                let loaded = self.b.load(whole, address);
                let value = self.b.subvector(loaded, 0, ty.lanes());
                self.define(inst, &[value]);
            }
            ty => {
                let value = self.load_part(op, ty, address);
                self.define(inst, &[value]);
            }
        }
    }

    /// The type to load in place of a vector of odd length, so that its last register is one load.
    ///
    /// The further bytes must not fault. They cannot if they lie in the same aligned block as the
    /// last real byte, and so in its page, or if the object is known to reach that far.
    fn rounded_up(&mut self, ty: Type, address: Value, align: ir::Align) -> Type {
        if ty.lanes().is_power_of_two() || !matches!(ty.bits(), 8 | 16 | 32 | 64) {
            return ty;
        }
        let rest = (ty.lanes() - 1) % self.b.vectors.most_lanes(ty) + 1;
        let whole = ty.by(ty.lanes() - rest + rest.next_power_of_two());
        let bytes = u64::from(whole.bytes());
        let is_in_block = u64::from(ty.bytes()).next_multiple_of(align.bytes()) >= bytes;
        if is_in_block || self.room_at(address) >= bytes { whole } else { ty }
    }

    /// How many bytes are known to follow an address, in a slot or behind a `dereferenceable` argument.
    fn room_at(&mut self, address: Value) -> u64 {
        let (base, offset) = self.b.base_and_offset(address);
        let size = match self.b.op(base) {
            Op::Frame(FramePlace::Slot(slot)) => self.b.tables.slots[slot.index()].bytes,
            _ => (0..self.f.params.len())
                .filter_map(|index| {
                    let bytes = self.f.header.param_attrs.get(index).dereferenceable;
                    let is_base = bytes != 0
                        && self.definitions.lone_part(ir::Value::Argument(index as u32))
                            == Some(base);
                    is_base.then_some(bytes.into())
                })
                .max()
                .unwrap_or(0),
        };
        u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset))
    }

    /// An `i1` in memory is a byte that holds 0 or 1. A `<1 x i1>` is not: LLVM's optimiser makes
    /// one from the load of a longer mask.
    fn load_part(&mut self, op: Op, ty: Type, address: Value) -> Value {
        if ty.total_bits() != 1 {
            return self.b.make(op, ty, &[address]);
        }
        let byte = self.b.make(op, Type::I8, &[address]);
        if ty.is_vector() {
            let bit = self.b.make(Op::Trunc, Type::I1, &[byte]);
            return self.b.bitcast(bit, ty);
        }
        self.b.build(Expr::new(Op::Trunc, ty, &[byte]).with_flags(Flags::NUW))
    }

    pub(crate) fn store(&mut self, i: &ir::Instruction, access: ir::Access) {
        let op = if access.volatile { Op::OrderedStore } else { Op::Store };
        let (ty, address) = (self.f.type_of(i.operands[0]), self.address(i.operands[1]));
        let streaming = i.flags.contains(ir::Flags::NONTEMPORAL).then_some(access.align.bytes());
        if !self.f.scope.is_aggregate(ty) {
            let value = self.value(i.operands[0]);
            return self.store_part(op, streaming, address, value);
        }
        let parts = self.parts(&i.operands[..1]);
        if (op, streaming) == (Op::Store, None)
            && self.f.type_of(i.operands[1]) == ir::Type::PTR
            && let Some(source) = self.copied_aggregate(i.operands[0], &parts)
        {
            return self.move_block(address, source, self.f.scope.size(ty));
        }
        let mut parts = parts.into_iter();
        each_part(self.f.scope, ty, 0, &mut |_, offset| {
            let address = self.b.offset(address, offset as i64);
            let streaming = streaming.map(|align| 1 << (align | offset).trailing_zeros());
            self.store_part(op, streaming, address, parts.next().expect("one for each part"));
        });
    }

    /// The address that a large aggregate was loaded from, if it is still there and only this store
    /// needs it. Its parts would all be alive at once. Those of a small one may just have been stored
    /// one by one, and a wide load would wait for them.
    fn copied_aggregate(&mut self, value: ir::Value, parts: &[Value]) -> Option<Value> {
        const MOST_SEPARATE_PARTS: usize = 8;
        let ir::Value::Inst(load) = value else { return None };
        let inst = self.f.inst(load);
        let is_unchanged = |&part: &Value| self.b.op(part) == Op::Load && self.b.is_in_epoch(part);
        let is_copy = parts.len() > MOST_SEPARATE_PARTS
            && matches!(inst.op, ir::Op::Load(_))
            && self.f.type_of(inst.operands[0]) == ir::Type::PTR
            && self.may_move_block(self.f.scope.size(inst.ty))
            && parts.iter().any(is_unchanged)
            && self.definitions.use_count(self.f.body, load) == 1;
        let pointer = *inst.operands.first()?;
        is_copy.then(|| self.address(pointer))
    }

    /// `streaming` is the alignment of a `!nontemporal` store.
    fn store_part(&mut self, op: Op, streaming: Option<u64>, address: Value, mut value: Value) {
        if op == Op::Store && self.b.is_unspecified(value) {
            return;
        }
        if self.b.ty(value) == Type::I1 {
            value = self.b.make(Op::Extend(Sign::Unsigned), Type::I8, &[value]);
        }
        match streaming {
            Some(align) => self.stream(op, align, address, value),
            None => _ = self.b.effect(op, &[address, value]),
        }
    }

    /// A vector register streams only to an address that is aligned like it. So a vector is cut
    /// into pieces as long as its alignment, or else into words, which stream to any address.
    fn stream(&mut self, op: Op, align: u64, address: Value, value: Value) {
        let ty = self.b.ty(value);
        let store = |b: &mut Builder, address, value| {
            b.build(Expr::new(op, Type::VOID, &[address, value]).with_flags(Flags::NONTEMPORAL));
        };
        let (narrowest, widest) = (self.b.vectors.narrowest / 8, self.b.vectors.widest / 8);
        let is_in_words = ty.bytes() < narrowest || (ty.is_int() && !ty.is_vector());
        if is_in_words || align >= ty.bytes().min(widest).into() {
            return store(&mut self.b, address, value);
        }
        // Cutting a volatile access, or lanes that share bytes, would change more than the hint.
        if op != Op::Store
            || !ty.bits().is_power_of_two()
            || ty.bits() < 8
            || ty.bytes() as usize > Type::MAX_LANES
        {
            self.b.effect(op, &[address, value]);
            return;
        }
        let step = if align >= narrowest.into() { align as usize } else { 8 };
        let (bytes, size) = (self.b.reinterpret(value, Type::I8), ty.bytes() as usize);
        for start in (0..size).step_by(step) {
            let piece = self.b.subvector(bytes, start, step.min(size - start));
            let address = self.b.offset(address, start as i64);
            store(&mut self.b, address, piece);
        }
    }
}
