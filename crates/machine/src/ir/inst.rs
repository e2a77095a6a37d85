//! Machine instructions. One type serves every stage: `R` is how the stage names a register, and
//! `X` is what else it keeps for each instruction.

use faro_dag::{AsmId, CallId, FramePlace, JumpTableId, Location, Segment, Sign, SymbolId};
use faro_isa::{self as isa, Cond, Decorations, Flags, RegClass, Shape, Width};
use faro_mc::{Prefixes, Reloc};

use smallvec::SmallVec;

use crate::ids::{PoolId, SpillSlot};

/// Four, and a mask.
pub(crate) const MAX_OPERANDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Role {
    Use,
    /// Read after the results are written, so it shares a register with none, and with no clobber.
    LateUse,
    Def,
    /// Written before the uses are read.
    EarlyDef,
    /// Written in the register of the use just before it.
    Tied,
}

impl Role {
    #[inline]
    pub fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef | Role::Tied)
    }
}

/// An explicit operand: one that the instruction's text shows. They are in Intel order. A vector
/// register's width says how many of its bytes matter: a scalar float's is `B64`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand<R> {
    Reg(R, Width, Role),
    /// Read as `source`, and left as `result`.
    Tied {
        result: R,
        source: R,
        width: Width,
    },
    /// So many bytes at [`Inst::address`].
    Mem(u8),
    /// A register of the x87's stack, by its depth.
    X87(u8),
    /// [`Inst::immediate`].
    Imm,
    /// [`Inst::address`], a symbol with no register, as an immediate or as a call's target.
    Symbol,
}

impl<R: Copy> Operand<R> {
    pub fn read(reg: R, width: Width) -> Self {
        Operand::Reg(reg, width, Role::Use)
    }

    pub fn def(reg: R, width: Width) -> Self {
        Operand::Reg(reg, width, Role::Def)
    }

    pub fn memory(width: Width) -> Self {
        Operand::Mem(width.bytes() as u8)
    }

    /// The register that is left holding the operand.
    #[inline]
    pub fn reg(self) -> Option<R> {
        match self {
            Operand::Reg(reg, ..) | Operand::Tied { result: reg, .. } => Some(reg),
            _ => None,
        }
    }

    #[inline(always)]
    fn map<S>(self, f: &mut impl FnMut(R, Width, Role) -> S) -> Operand<S> {
        match self {
            Operand::Reg(reg, width, role) => Operand::Reg(f(reg, width, role), width, role),
            Operand::Tied { result, source, width } => {
                let source = f(source, width, Role::Use);
                Operand::Tied { result: f(result, width, Role::Tied), source, width }
            }
            Operand::Mem(bytes) => Operand::Mem(bytes),
            Operand::X87(depth) => Operand::X87(depth),
            Operand::Imm => Operand::Imm,
            Operand::Symbol => Operand::Symbol,
        }
    }
}

/// What an address is relative to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Anchor {
    None,
    /// The stack or frame pointer takes the base's place.
    Frame(FramePlace),
    /// Likewise. Nothing else points into a spill slot, so its accesses are all in plain sight.
    Spill(SpillSlot),
    /// Relative to `rip`, unless it has a register or a segment.
    Symbol(SymbolId, Reloc),
    Pool(PoolId),
    JumpTable(JumpTableId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Address<R> {
    pub anchor: Anchor,
    pub base: Option<R>,
    pub index: Option<R>,
    pub scale: u8,
    /// `B64`, or the width of a gather's vector of indices.
    pub index_width: Width,
    pub segment: Option<Segment>,
    pub displacement: i32,
}

impl<R: Copy> Address<R> {
    pub const NONE: Self = Address::anchored(Anchor::None);

    pub const fn anchored(anchor: Anchor) -> Self {
        Address {
            anchor,
            base: None,
            index: None,
            scale: 1,
            index_width: Width::B64,
            segment: None,
            displacement: 0,
        }
    }

    pub fn at(base: R, displacement: i32) -> Self {
        Address { base: Some(base), displacement, ..Address::NONE }
    }

    /// `base + index * scale`
    pub fn indexed(base: Option<R>, index: R, scale: u8) -> Self {
        Address { base, index: Some(index), scale, ..Address::NONE }
    }

    pub fn is_gather(&self) -> bool {
        self.index_width > Width::B64
    }

    #[inline(always)]
    pub fn map<S>(self, mut f: impl FnMut(R, Width, Role) -> S) -> Address<S> {
        let Address { anchor, base, index, scale, index_width, segment, displacement } = self;
        // A gather faults if its index is one of the registers that it writes.
        let index_role = if self.is_gather() { Role::LateUse } else { Role::Use };
        let base = base.map(|base| f(base, Width::B64, Role::Use));
        let index = index.map(|index| f(index, index_width, index_role));
        Address { anchor, base, index, scale, index_width, segment, displacement }
    }
}

/// A test of the flags. Only the equality of floats needs the parity flag as well.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Simple(Cond),
    EqualAndOrdered,
    UnequalOrUnordered,
}

impl Condition {
    pub fn invert(self) -> Condition {
        match self {
            Condition::Simple(cond) => Condition::Simple(cond.invert()),
            Condition::EqualAndOrdered => Condition::UnequalOrUnordered,
            Condition::UnequalOrUnordered => Condition::EqualAndOrdered,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Opcode {
    /// One real instruction.
    Native(isa::Op),
    /// `(result)`: an instruction whose every operand is its result, which it does not depend on.
    /// `vpternlogd` has an immediate as well.
    Idiom(isa::Op),
    /// `(divisor)`: extends rax into rdx, and divides.
    Divide(Sign),
    /// Defines or uses its operands, and makes no code.
    Nothing,
    /// `(values..)`: only has regalloc2 put them in certain registers, and is gone afterwards.
    Constrain,
    /// Left by a pass until it sweeps.
    Deleted,
    /// `(to, from)`: a move, a spill or a reload.
    Copy,
    /// `(to, from)`: a copy into a short-lived value that an instruction wants in a fixed register.
    CopyToFixed,
    /// `(to, from)`: a copy out of one that an instruction has left there.
    CopyFromFixed,
    /// `(slot, register)`: makes the slot equal to this one, unless `share-slots` merges the two.
    /// A register that is used holds the same value already; one that is defined is scratch.
    CopySlot(SpillSlot),
    /// `(tied, from)`: a vector move that is jumped over unless the condition holds.
    CopyIf(Condition),
    /// Sets up the frame, where that does not happen at the entry.
    Prologue,
    /// Leaves an address in rax, by a call that the linker may rewrite.
    TlsCall(SymbolId),
    /// `(tied bytes)`: grows the frame, and leaves an address aligned to 2 to this power.
    Alloca(u8),
    /// `(result)`: reads rsp.
    StackSave,
    /// `(saved)`: writes rsp.
    StackRestore,
    /// `(callee)`. It is a terminator if it has an unwind edge. Its immediate is the bytes that the
    /// callee pops.
    Call(CallId),
    /// Inline assembly. Its registers are all implicit, and its immediate is the index of its first
    /// [`crate::AsmArgument`]. It is a terminator if it may jump.
    Asm(AsmId),

    Jump,
    /// Takes the first edge if the condition holds.
    Branch(Condition),
    /// `(target)`. With a table, its entries are the block's edges.
    IndirectJump(Option<JumpTableId>),
    Return,
    /// `(callee)`. Its immediate's low half is [`Inst::moved_argument_bytes`].
    TailCall,
    Unreachable,
}

impl Opcode {
    /// Whether another function runs, and then returns here.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call(_) | Opcode::TlsCall(_))
    }

    #[inline]
    pub fn is_copy(self) -> bool {
        matches!(self, Opcode::Copy | Opcode::CopyToFixed | Opcode::CopyFromFixed)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst<R, X = ()> {
    pub opcode: Opcode,
    pub prefixes: Prefixes,
    /// If they say that it is masked, its last operand is the mask.
    pub decorations: Decorations,
    /// A later instruction reads the flags that this one writes.
    pub sets_live_flags: bool,
    pub(crate) count: u8,
    pub(crate) operands: [Operand<R>; MAX_OPERANDS],
    pub address: Address<R>,
    pub immediate: i64,
    pub location: Location,
    /// For debug information alone: see [`super::debug`].
    pub debug_tag: u32,
    pub extra: X,
}

impl<R: Copy, X: Copy + Default> Inst<R, X> {
    #[inline]
    pub fn new(opcode: Opcode, operands: &[Operand<R>]) -> Self {
        let mut inst = Inst {
            opcode,
            prefixes: Prefixes::NONE,
            decorations: Decorations::NONE,
            sets_live_flags: false,
            count: 0,
            operands: [Operand::Imm; MAX_OPERANDS],
            address: Address::NONE,
            immediate: 0,
            location: Location::NONE,
            debug_tag: 0,
            extra: X::default(),
        };
        operands.iter().for_each(|&operand| inst.push(operand));
        inst
    }

    #[inline]
    pub fn native(op: isa::Op, operands: &[Operand<R>]) -> Self {
        Inst::new(Opcode::Native(op), operands)
    }

    /// A copy from a register to a spill slot.
    pub fn spill(slot: SpillSlot, reg: R, width: Width) -> Self {
        Inst::new(Opcode::Copy, &[Operand::memory(width), Operand::read(reg, width)])
            .with_address(Address::anchored(Anchor::Spill(slot)))
    }

    /// A copy from a spill slot to a register.
    pub fn reload(reg: R, slot: SpillSlot, width: Width) -> Self {
        Inst::new(Opcode::Copy, &[Operand::def(reg, width), Operand::memory(width)])
            .with_address(Address::anchored(Anchor::Spill(slot)))
    }
}

impl<R: Copy, X: Copy> Inst<R, X> {
    #[inline]
    pub fn push(&mut self, operand: Operand<R>) {
        self.operands[usize::from(self.count)] = operand;
        self.count += 1;
    }

    pub fn with_address(self, address: Address<R>) -> Self {
        Inst { address, ..self }
    }

    pub fn with_immediate(self, immediate: i64) -> Self {
        Inst { immediate, ..self }
    }

    /// The instruction, as debug information is to see it in place of `old`.
    pub fn in_place_of<S, Y>(self, old: &Inst<S, Y>) -> Self {
        Inst { location: old.location, debug_tag: old.debug_tag, ..self }
    }

    #[inline]
    pub fn operands(&self) -> &[Operand<R>] {
        &self.operands[..usize::from(self.count)]
    }

    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand<R>] {
        &mut self.operands[..usize::from(self.count)]
    }

    /// For a tail call, the bytes of arguments that it first moves out of the outgoing area.
    pub fn moved_argument_bytes(&self) -> u32 {
        self.immediate as u32
    }

    /// The `lea` that gives the same result. It sets no flags, and need not overwrite a source.
    pub(crate) fn as_lea(&self) -> Option<Self>
    where
        X: Default,
    {
        let (Opcode::Native(op), &[Operand::Tied { result, source, width }, other]) =
            (self.opcode, self.operands())
        else {
            return None;
        };
        let address = match (op, other, self.immediate) {
            _ if width < Width::B32 => return None,
            (isa::ADD, Operand::Reg(index, ..), _) => Address::indexed(Some(source), index, 1),
            (isa::ADD, Operand::Imm, number) => Address::at(source, number.try_into().ok()?),
            (isa::SUB, Operand::Imm, number) => Address::at(source, (-number).try_into().ok()?),
            (isa::SHL, Operand::Imm, 1) => Address::indexed(Some(source), source, 1),
            (isa::SHL, Operand::Imm, count @ (2 | 3)) => Address::indexed(None, source, 1 << count),
            _ => return None,
        };
        let lea = Inst::native(isa::LEA, &[Operand::def(result, width), Operand::Mem(0)]);
        Some(lea.with_address(address).in_place_of(self))
    }

    /// The operands that its form lists: all but the mask.
    #[inline]
    pub fn listed_operands(&self) -> &[Operand<R>] {
        &self.operands[..usize::from(self.count) - usize::from(self.decorations.is_masked())]
    }

    /// The kinds of those operands. `None` if one is on the x87's stack.
    pub fn shapes(&self, class: impl Fn(R) -> RegClass) -> Option<SmallVec<[Shape; 4]>> {
        let shape = |operand: &Operand<R>| match *operand {
            Operand::Reg(reg, width, _) | Operand::Tied { result: reg, width, .. } => {
                Some(Shape::register(class(reg), width))
            }
            Operand::Mem(_) => Some(Shape::Memory),
            Operand::Imm | Operand::Symbol => Some(Shape::Imm),
            Operand::X87(_) => None,
        };
        self.listed_operands().iter().map(shape).collect()
    }

    /// Whether an operand is in memory.
    #[inline]
    pub fn has_memory(&self) -> bool {
        self.operands().iter().any(|operand| matches!(operand, Operand::Mem(_)))
    }

    /// The spill slot that its memory operand is.
    #[inline]
    pub fn spill_slot(&self) -> Option<SpillSlot> {
        match self.address.anchor {
            Anchor::Spill(slot) => Some(slot),
            _ => None,
        }
    }

    /// The same instruction with other names for its explicit registers, which `f` gets in order:
    /// the operands, then the address.
    #[inline(always)]
    pub fn map<S: Copy, Y>(&self, extra: Y, mut f: impl FnMut(R, Width, Role) -> S) -> Inst<S, Y> {
        let mut operands = [Operand::Imm; MAX_OPERANDS];
        for (new, old) in operands.iter_mut().zip(self.operands()) {
            *new = old.map(&mut f);
        }
        Inst {
            opcode: self.opcode,
            prefixes: self.prefixes,
            decorations: self.decorations,
            sets_live_flags: self.sets_live_flags,
            count: self.count,
            operands,
            address: self.address.map(f),
            immediate: self.immediate,
            location: self.location,
            debug_tag: self.debug_tag,
            extra,
        }
    }

    /// Each explicit register, in the order of [`Inst::map`].
    #[inline(always)]
    pub fn for_each_explicit(&self, mut f: impl FnMut(R, Width, Role)) {
        self.operands().iter().for_each(|operand| _ = operand.map(&mut f));
        self.address.map(f);
    }

    #[inline]
    pub fn flags_read(&self) -> Flags {
        match self.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op.flags_read(),
            Opcode::Branch(condition) | Opcode::CopyIf(condition) => match condition {
                Condition::Simple(cond) => cond.jump().flags_read(),
                _ => Flags::PF,
            },
            _ => Flags::NONE,
        }
    }

    #[inline]
    pub fn reads_flags(&self) -> bool {
        self.flags_read() != Flags::NONE
    }

    #[inline]
    pub fn writes_flags(&self) -> bool {
        match self.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op.writes_flags(),
            Opcode::Divide(_)
            | Opcode::Prologue
            | Opcode::TlsCall(_)
            | Opcode::Alloca(_)
            | Opcode::Call(_)
            | Opcode::Asm(_) => true,
            _ => false,
        }
    }
}

/// How many of the `later` instructions see the flags as they stand before the first. The next
/// writer counts too: `adc` reads the carry before it overwrites it.
pub(crate) fn flags_reach<R: Copy, X: Copy>(later: &[Inst<R, X>]) -> usize {
    later.iter().position(Inst::writes_flags).map_or(later.len(), |writer| writer + 1)
}
