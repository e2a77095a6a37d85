//! Finds the `alloca`s that are only loaded and stored, at constant offsets.

use std::ops::Range;

use crate::{
    Access, Block, Callee, CastOp, Function, Inst, Instruction, Intrinsic, Op, Scope, Type,
    TypeKind, Value,
};

/// A larger value is better off in memory than in the parts that every phi would copy.
const MAX_VARIABLE_BYTES: u64 = 128;

/// An `alloca` of a constant size. One in a loop counts too: without a phi, which is an escape, no
/// iteration can reach the memory of an earlier one.
pub struct Slot {
    pub size: u64,
    pub is_promoted: bool,
    /// Whether the address of a slot is stored in it.
    pub holds_address: bool,
    pub variables: Range<usize>,
}

/// Bytes of a slot that every access covers wholly or not at all.
pub struct Variable {
    pub slot: usize,
    pub bytes: Range<u64>,
    /// Whether it is all of the slot, but for padding.
    pub is_whole: bool,
    pub ty: Type,
    /// A range of [`Slots::uses`].
    pub uses: Range<usize>,
}

/// A load or a store.
#[derive(Clone, Copy)]
pub struct Use {
    pub inst: Inst,
    pub block: Block,
    pub is_store: bool,
    /// What turns the stored value into the variable's type, or that into the loaded type.
    pub cast: Option<CastOp>,
    address: Pointer,
    ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    pub slot: u32,
    pub offset: u64,
}

#[derive(Default)]
pub struct Slots {
    pub list: Vec<Slot>,
    pub variables: Vec<Variable>,
    /// By variable, then in the order of the blocks that was given, then in program order.
    pub uses: Vec<Use>,
    /// Each lifetime marker, with its slot.
    pub markers: Vec<(Inst, u32)>,
    /// Where each instruction's result points, if that is a known place in a slot.
    pub pointers: Vec<Option<Pointer>>,
}

/// Whether any `alloca` is free of the plainest escapes. Optimised IR rarely has one, and this finds
/// that out with no table of the whole body, and often from its first instructions.
pub fn has_candidate(f: &Function) -> bool {
    let is_alloca = |op: &Op| matches!(op, Op::Alloca { .. });
    let Some(last) = f.ops().rposition(is_alloca) else { return false };
    let mut is_candidate: Vec<bool> = f.ops().take(last + 1).map(is_alloca).collect();
    let mut left = is_candidate.iter().filter(|&&is_candidate| is_candidate).count();
    for Instruction { op, operands, .. } in
        (0..f.inst_count() as u32).map(|inst| f.inst(Inst(inst)))
    {
        let escaping = match op {
            Op::Load(access) if is_plain(access) => continue,
            Op::Store(access) if is_plain(access) => &operands[..1],
            Op::Gep { .. } if operands[1..].iter().all(|index| index.as_const().is_some()) => {
                continue;
            }
            Op::Cast(CastOp::Bitcast) => continue,
            _ if is_lifetime_marker(f, op) => continue,
            _ => operands,
        };
        for operand in escaping {
            if let Value::Inst(inst) = operand
                && let Some(is_candidate @ true) = is_candidate.get_mut(inst.index())
            {
                (*is_candidate, left) = (false, left - 1);
            }
        }
        if left == 0 {
            return false;
        }
    }
    true
}

impl Slots {
    /// `order` has each reachable block after its dominators. No code is made for the others.
    pub fn find(f: &Function, order: &[Block]) -> Slots {
        let mut slots = Slots { pointers: vec![None; f.inst_count()], ..Slots::default() };
        for inst in order.iter().flat_map(|&block| f.insts(block)) {
            slots.pointers[inst.index()] = slots.pointer_made_by(f, f.inst(inst));
        }
        // A phi may name a pointer before its definition, so the uses wait for a second pass.
        for &block in order {
            f.insts(block).for_each(|inst| slots.note_uses(f, block, inst));
        }
        slots.uses.retain(|access| slots.list[access.address.slot as usize].is_promoted);
        slots.uses.sort_by_key(|access| access.address);
        slots.split(f.scope);
        slots
    }

    pub fn pointer(&self, value: Value) -> Option<Pointer> {
        if let Value::Inst(inst) = value { self.pointers[inst.index()] } else { None }
    }

    fn pointer_made_by(&mut self, f: &Function, inst: Instruction) -> Option<Pointer> {
        match inst.op {
            Op::Alloca { allocated, .. } => {
                let size = f.scope.size(allocated).checked_mul(f.unsigned(inst.operands[0])?)?;
                self.list.push(Slot {
                    size,
                    is_promoted: true,
                    holds_address: false,
                    variables: 0..0,
                });
                Some(Pointer { slot: self.list.len() as u32 - 1, offset: 0 })
            }
            Op::Gep { source } if f.scope.lanes(inst.ty).is_none() => {
                let base = self.pointer(inst.operands[0])?;
                let distance = constant_offset(f.scope, source, &inst.operands[1..])?;
                Some(Pointer { offset: base.offset.wrapping_add(distance), ..base })
            }
            Op::Cast(CastOp::Bitcast) if f.scope.lanes(inst.ty).is_none() => {
                self.pointer(inst.operands[0])
            }
            _ => None,
        }
    }

    fn note_uses(&mut self, f: &Function, block: Block, inst: Inst) {
        let Instruction { op, ty, operands, .. } = f.inst(inst);
        let callee = op.call().map(|call| f.call(call).callee);
        if let Some(Callee::Value(callee)) = callee
            && let Some(pointer) = self.pointer(callee)
        {
            self.list[pointer.slot as usize].is_promoted = false;
        }
        for (position, &operand) in operands.iter().enumerate() {
            let Some(address) = self.pointer(operand) else { continue };
            let access = |is_store, ty| Use { inst, block, is_store, cast: None, address, ty };
            match (op, position) {
                (Op::Load(how), _) if is_plain(how) => self.uses.push(access(false, ty)),
                (Op::Store(how), 1) if is_plain(how) => {
                    self.uses.push(access(true, f.type_of(operands[0])));
                    self.list[address.slot as usize].holds_address |=
                        self.pointer(operands[0]).is_some();
                }
                _ if is_lifetime_marker(f, op) => self.markers.push((inst, address.slot)),
                // The uses of a derived pointer are noted in their turn.
                _ if self.pointers[inst.index()].is_some() => {}
                _ => self.list[address.slot as usize].is_promoted = false,
            }
        }
    }

    /// Makes a variable of each run of uses at one address. A slot stays in memory if two of its
    /// variables overlap, one sticks out of it, or no cast relates the types of one's uses.
    fn split(&mut self, scope: Scope) {
        let mut next = 0;
        for uses in self.uses.chunk_by_mut(|a, b| a.address == b.address) {
            let Use { address, ty, .. } = uses[0];
            let (slot, size) = (&mut self.list[address.slot as usize], scope.store_size(ty));
            let bytes = address.offset..address.offset.saturating_add(size);
            if slot.variables.is_empty() {
                slot.variables.start = self.variables.len();
            } else {
                slot.is_promoted &= self.variables[slot.variables.end - 1].bytes.end <= bytes.start;
            }
            slot.is_promoted &= (1..=MAX_VARIABLE_BYTES).contains(&size) && bytes.end <= slot.size;
            for access in uses.iter_mut().filter(|access| access.ty != ty) {
                let (from, to) = if access.is_store { (access.ty, ty) } else { (ty, access.ty) };
                access.cast = reinterpretation(scope, from, to);
                slot.is_promoted &= access.cast.is_some();
            }
            let uses = next..next + uses.len();
            next = uses.end;
            let is_whole = bytes.start == 0 && scope.size(ty) >= slot.size;
            self.variables.push(Variable {
                slot: address.slot as usize,
                bytes,
                is_whole,
                ty,
                uses,
            });
            slot.variables.end = self.variables.len();
        }
    }
}

fn is_lifetime_marker(f: &Function, op: Op) -> bool {
    let Op::Call(call) = op else { return false };
    matches!(
        f.call(call).callee,
        Callee::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _)
    )
}

fn is_plain(access: Access) -> bool {
    !access.volatile && access.ordering.is_none()
}

/// The bytes that a GEP's indices add, if they are plain numbers.
fn constant_offset(scope: Scope, source: Type, indices: &[Value]) -> Option<u64> {
    let (mut ty, mut offset) = (source, 0u64);
    for (position, index) in indices.iter().enumerate() {
        let index = scope.signed(index.as_const()?)? as u64;
        let step;
        (ty, step) = match scope.kind(ty) {
            _ if position == 0 => (ty, scope.size(ty).wrapping_mul(index)),
            TypeKind::Array { element, .. } => (element, scope.size(element).wrapping_mul(index)),
            TypeKind::Struct { .. } => scope.member(ty, index)?,
            _ => return None,
        };
        offset = offset.wrapping_add(step);
    }
    Some(offset)
}

/// The cast that does what a store of one type and a load of the other do.
fn reinterpretation(scope: Scope, from: Type, to: Type) -> Option<CastOp> {
    let is_pointer = |ty| matches!(scope.kind(ty), TypeKind::Pointer { .. });
    let is_number = |ty| scope.is_int(ty) || scope.is_float(ty);
    match (from, to) {
        (_, Type::I64) if is_pointer(from) => Some(CastOp::PtrToInt),
        (Type::I64, _) if is_pointer(to) => Some(CastOp::IntToPtr),
        _ if is_number(from) && is_number(to) && scope.bits(from) == scope.bits(to) => {
            Some(CastOp::Bitcast)
        }
        _ => None,
    }
}
