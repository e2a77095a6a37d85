//! Machine code in SSA form, over virtual registers.
//!
//! - Every register operand of the function lies in one flat array, in regalloc2's own type, so the
//!   allocator reads it as it is. An instruction has a run of that array. Its explicit operands
//!   point into the run, and the rest of the run is implicit.
//! - Values cross joins as block parameters. No edge is critical: only a `Jump` leads to a join.
//! - A [`Constant`] has no definition in the code until `spill` decides where to make it.

use std::num::NonZeroU32;
use std::ops::Range;

use faro_dag::CallId;
use faro_isa::{Reg, RegClass, RegSet, Width};
use regalloc2::{self as ra, OperandConstraint, OperandKind, OperandPos};

use super::debug::{NoteEvent, NoteValue};
use super::info::{AsmArgument, Info, PoolEntry};
use super::inst::{self, Opcode, Role};
use super::{Code, allocated};
use crate::analysis::choices::Choices;
use crate::ids::{BlockId, Id, IdVec, InstId, indices};

/// Those that every convention but `preserve_none` keeps, best first: rbp and r13 need a displacement
/// to be a base, and r12 an index byte.
pub(crate) const CALLEE_SAVED: [Reg; 6] =
    [Reg::RBX, Reg::R14, Reg::R15, Reg::RBP, Reg::R12, Reg::R13];

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(NonZeroU32);

impl VReg {
    #[inline]
    fn new(index: usize, class: RegClass) -> VReg {
        VReg::from_parts(index, class as u32)
    }

    #[inline]
    fn from_parts(index: usize, class: u32) -> VReg {
        VReg(NonZeroU32::new((index as u32) << 2 | (class + 1)).expect("a class is not 0"))
    }

    #[inline]
    pub fn class(self) -> RegClass {
        match self.0.get() & 3 {
            1 => RegClass::Gpr,
            2 => RegClass::Vector,
            _ => RegClass::Mask,
        }
    }
}

impl Id for VReg {
    #[inline]
    fn index(self) -> usize {
        (self.0.get() >> 2) as usize
    }
}

/// regalloc2's three classes are only names. They stand for ours, in the same order.
#[inline]
pub(crate) fn allocator_class(class: RegClass) -> ra::RegClass {
    match class {
        RegClass::Gpr => ra::RegClass::Int,
        RegClass::Vector => ra::RegClass::Float,
        RegClass::Mask => ra::RegClass::Vector,
    }
}

#[inline]
pub(crate) fn own_class(class: ra::RegClass) -> RegClass {
    RegClass::ALL[class as usize]
}

#[inline]
pub(crate) fn allocator_reg(reg: Reg) -> ra::PReg {
    ra::PReg::new(reg.number().into(), allocator_class(reg.class()))
}

pub(crate) fn allocator_set(set: RegSet) -> ra::PRegSet {
    set.iter().map(allocator_reg).collect()
}

#[inline]
pub(crate) fn own_reg(reg: ra::PReg) -> Reg {
    Reg::new(own_class(reg.class()), reg.hw_enc() as u8)
}

impl From<VReg> for ra::VReg {
    #[inline]
    fn from(reg: VReg) -> ra::VReg {
        ra::VReg::new(reg.index(), allocator_class(reg.class()))
    }
}

/// An entry of the flat array.
pub type RegOperand = ra::Operand;

/// Reads a [`RegOperand`] in our own terms.
pub trait RegOperandExt: Copy {
    fn reg(self) -> VReg;
    fn role(self) -> Role;
    fn is_def(self) -> bool;
    /// Whether it is read or written at its instruction's late point.
    fn is_late(self) -> bool;
    /// The physical register that it must be in.
    fn fixed(self) -> Option<Reg>;
    fn with_reg(self, reg: VReg) -> Self;
}

impl RegOperandExt for RegOperand {
    #[inline]
    fn reg(self) -> VReg {
        VReg::from_parts(self.vreg().vreg(), self.class() as u32)
    }

    #[inline]
    fn role(self) -> Role {
        match (self.kind(), self.pos()) {
            (OperandKind::Use, OperandPos::Early) => Role::Use,
            (OperandKind::Use, OperandPos::Late) => Role::LateUse,
            (OperandKind::Def, OperandPos::Early) => Role::EarlyDef,
            _ if matches!(self.constraint(), OperandConstraint::Reuse(_)) => Role::Tied,
            _ => Role::Def,
        }
    }

    #[inline]
    fn is_def(self) -> bool {
        self.kind() == OperandKind::Def
    }

    #[inline]
    fn is_late(self) -> bool {
        self.pos() == OperandPos::Late
    }

    #[inline]
    fn fixed(self) -> Option<Reg> {
        match self.constraint() {
            OperandConstraint::FixedReg(reg) => Some(own_reg(reg)),
            _ => None,
        }
    }

    #[inline]
    fn with_reg(self, reg: VReg) -> Self {
        ra::Operand::new(reg.into(), self.constraint(), self.kind(), self.pos())
    }
}

/// A register operand with all that is known of it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Constrained {
    pub reg: VReg,
    pub width: Width,
    pub role: Role,
    /// The physical register that it must be in.
    pub fixed: Option<Reg>,
}

impl Constrained {
    pub fn use_in(reg: VReg, width: Width, fixed: Reg) -> Constrained {
        Constrained { reg, width, role: Role::Use, fixed: Some(fixed) }
    }

    pub fn def_in(reg: VReg, width: Width, fixed: Reg) -> Constrained {
        Constrained { reg, width, role: Role::Def, fixed: Some(fixed) }
    }
}

/// A position in an instruction's run of operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Position(pub u16);

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Extra {
    first_operand: u32,
    operand_count: u16,
    /// How many of the operands, which come first, are explicit.
    explicit_count: u8,
    /// Whether the instruction itself needs an explicit operand in a certain register.
    pub(crate) has_fixed_explicit: bool,
    /// Whether an operand is [`Role::Tied`].
    pub(crate) has_tie: bool,
    /// For each class, whether `spill` has found that no value of it lives across the instruction.
    pub(crate) is_uncrossed: [bool; 3],
    /// For a `test`: whether its operand is a sum or a difference that is poison if it overflows
    /// as a signed number. The flags of that arithmetic then answer signed questions too.
    pub tests_exact_sum: bool,
    /// The physical registers that it changes, beside its results.
    pub clobbers: RegSet,
    /// Instructions with the same key compute the same results and flags.
    pub cse_key: Option<NonZeroU32>,
}

pub type Inst = inst::Inst<Position, Extra>;

/// An instruction with its explicit registers in place: for making one, and for matching.
pub type Draft = inst::Inst<VReg>;

impl Inst {
    /// Its run of [`Function::operands`].
    #[inline]
    pub fn operand_range(&self) -> Range<usize> {
        let first = self.extra.first_operand as usize;
        first..first + usize::from(self.extra.operand_count)
    }

    #[inline]
    pub fn explicit_count(&self) -> usize {
        self.extra.explicit_count.into()
    }

    #[inline]
    pub fn has_implicit(&self) -> bool {
        self.extra.operand_count > self.extra.explicit_count.into()
    }
}

/// A value that one instruction can make anywhere, with no register and without touching the flags.
#[derive(Clone, Debug)]
pub struct Constant {
    pub reg: VReg,
    /// Its first operand is the result.
    pub maker: Draft,
    /// The whole value, if an instruction had better read it from memory than have it made.
    pub bytes: Option<PoolEntry>,
}

/// A constant that goes into an argument's register just before a call, after all of regalloc2's
/// moves. No pass over SSA form spends any time on it.
///
/// The call must clobber that register and have no other operand that is free to choose one. Then
/// nothing that is still needed can be in it. The register must not be one that the frame can reserve.
#[derive(Clone, Copy)]
pub struct ConstantArgument {
    pub call: CallId,
    /// Its first operand is the register.
    pub maker: allocated::Inst,
}

#[derive(Default)]
pub struct Function {
    pub code: Code<Position, Extra>,
    pub info: Info,
    pub operands: Vec<RegOperand>,
    /// For each of `operands`, how much of its register is read or written.
    pub widths: Vec<Width>,
    pub constants: Vec<Constant>,
    /// Those of the last call come first.
    pub constant_arguments: Vec<ConstantArgument>,
    pub asm_arguments: Vec<AsmArgument<Position>>,
    /// From `spill`: the callee-saved register of each value that lives across a call.
    pub(crate) preserved: Vec<(VReg, Reg)>,
    /// From `spill`: the blocks in which nearly all registers of a class are in use.
    pub(crate) crowded: Vec<BlockId>,
    /// From `spill`: for each class, the most values that are in registers at once.
    pub(crate) peak_pressure: [usize; 3],
    /// From `coalesce`, after which no pass may change the code.
    pub(crate) choices: Option<Choices>,
    pub links: IdVec<BlockId, BlockLinks>,
    /// Block parameters, and the arguments of jumps.
    lists: Vec<VReg>,
    pub(crate) vregs: VRegCounter,
}

/// Numbers the virtual registers.
#[derive(Clone, Copy, Default)]
pub(crate) struct VRegCounter(usize);

impl VRegCounter {
    #[inline]
    pub fn next(&mut self, class: RegClass) -> VReg {
        self.0 += 1;
        VReg::new(self.0 - 1, class)
    }
}

/// What SSA form adds to a block: its parameters, and the arguments of the jump that ends it.
#[derive(Clone, Default)]
pub struct BlockLinks {
    parameters: Range<u32>,
    arguments: Range<u32>,
    /// A block that dominates it: the nearest, or the one before an edge's own block. It is the
    /// entry when not optimising.
    pub dominator: BlockId,
}

impl BlockLinks {
    pub fn dominated_by(dominator: BlockId) -> BlockLinks {
        BlockLinks { dominator, ..BlockLinks::default() }
    }
}

impl Function {
    pub fn clear(&mut self) {
        self.code.insts.clear();
        self.code.cfg.clear();
        self.info.clear();
        self.operands.clear();
        self.widths.clear();
        self.constants.clear();
        self.asm_arguments.clear();
        self.preserved.clear();
        self.crowded.clear();
        self.choices = None;
        self.links.clear();
        self.lists.clear();
        self.constant_arguments.clear();
        self.vregs = VRegCounter::default();
    }

    #[inline]
    pub fn new_reg(&mut self, class: RegClass) -> VReg {
        self.vregs.next(class)
    }

    #[inline]
    pub fn vreg_count(&self) -> usize {
        self.vregs.0
    }

    /// A table with an entry for each virtual register.
    pub fn per_vreg<T: Clone>(&self, value: T) -> IdVec<VReg, T> {
        IdVec::filled(self.vreg_count(), value)
    }

    #[inline]
    pub fn operands(&self, inst: &Inst) -> &[RegOperand] {
        &self.operands[inst.operand_range()]
    }

    pub fn implicit(&self, inst: &Inst) -> impl Iterator<Item = Constrained> {
        inst.operand_range().skip(inst.explicit_count()).map(|index| self.constrained(index))
    }

    #[inline]
    pub fn constrained(&self, index: usize) -> Constrained {
        let (operand, width) = (self.operands[index], self.widths[index]);
        Constrained { reg: operand.reg(), width, role: operand.role(), fixed: operand.fixed() }
    }

    /// The registers that an instruction defines.
    pub fn results(&self, inst: &Inst) -> impl Iterator<Item = VReg> {
        self.operands(inst).iter().filter(|operand| operand.is_def()).map(|operand| operand.reg())
    }

    /// Each source that the instruction overwrites, with the result that it leaves there.
    #[inline]
    pub(crate) fn ties(&self, inst: &Inst) -> impl Iterator<Item = [VReg; 2]> {
        let operands = if inst.extra.has_tie { self.operands(inst) } else { &[] };
        let tied = operands.array_windows().filter(|[_, result]| result.role() == Role::Tied);
        tied.map(|pair| pair.map(RegOperandExt::reg))
    }

    /// The source of its first tie.
    #[inline]
    pub(crate) fn overwritten(&self, inst: &Inst) -> Option<VReg> {
        self.ties(inst).next().map(|[source, _]| source)
    }

    #[inline]
    pub fn decode(&self, inst: &Inst) -> Draft {
        let operands = self.operands(inst);
        inst.map((), |position, _, _| operands[usize::from(position.0)].reg())
    }

    /// Appends the draft's registers to the flat array. The caller puts the instruction in the code.
    #[inline]
    pub fn encode(&mut self, draft: &Draft) -> Inst {
        let first = self.operands.len();
        let mut has_tie = false;
        let mut inst = draft.map(Extra::default(), |reg, width, role| {
            has_tie |= role == Role::Tied;
            self.append(first, Constrained { reg, width, role, fixed: None })
        });
        inst.extra.has_tie = has_tie;
        inst.extra.first_operand = first as u32;
        inst.extra.operand_count = (self.operands.len() - first) as u16;
        inst.extra.explicit_count = inst.extra.operand_count as u8;
        inst
    }

    #[inline(always)]
    fn append(&mut self, first: usize, operand: Constrained) -> Position {
        let position = self.operands.len() - first;
        let constraint = match (operand.role, operand.fixed) {
            (Role::Tied, _) => OperandConstraint::Reuse(position - 1),
            (_, Some(fixed)) => OperandConstraint::FixedReg(allocator_reg(fixed)),
            (_, None) => OperandConstraint::Reg,
        };
        let (kind, time) = match operand.role {
            Role::Use => (OperandKind::Use, OperandPos::Early),
            Role::LateUse => (OperandKind::Use, OperandPos::Late),
            Role::EarlyDef => (OperandKind::Def, OperandPos::Early),
            Role::Def | Role::Tied => (OperandKind::Def, OperandPos::Late),
        };
        if operand.reg.class() == RegClass::Vector {
            self.info.vector_width = self.info.vector_width.max(Some(operand.width));
        }
        self.operands.push(ra::Operand::new(operand.reg.into(), constraint, kind, time));
        self.widths.push(operand.width);
        Position(position as u16)
    }

    /// Gives an instruction more implicit operands.
    pub fn add_implicit(&mut self, id: InstId, more: &[Constrained]) {
        let mut inst = self.code.insts[id];
        more.iter().for_each(|&operand| self.extend(&mut inst, operand));
        self.code.insts[id].extra = inst.extra;
    }

    /// [`Function::add_implicit`] for an instruction that need not be in the code.
    #[inline]
    pub(crate) fn extend(&mut self, inst: &mut Inst, operand: Constrained) {
        let run = inst.operand_range();
        if run.end != self.operands.len() {
            inst.extra.first_operand = self.operands.len() as u32;
            self.operands.extend_from_within(run.clone());
            self.widths.extend_from_within(run);
        }
        self.append(inst.extra.first_operand as usize, operand);
        inst.extra.operand_count += 1;
        inst.extra.has_tie |= operand.role == Role::Tied;
    }

    /// Requires the instruction's last explicit operand to be in a physical register.
    pub fn fix_last_explicit(&mut self, id: InstId, reg: Reg) {
        self.fix_explicit(id, self.code.insts[id].explicit_count() - 1, reg);
    }

    /// Likewise, for the explicit register at this position.
    pub fn fix_explicit(&mut self, id: InstId, position: usize, reg: Reg) {
        let inst = &mut self.code.insts[id];
        inst.extra.has_fixed_explicit = true;
        let index = inst.operand_range().start + position;
        self.constrain(index, reg);
    }

    /// Requires the operand at `index` of the flat array to be in a physical register.
    pub(crate) fn constrain(&mut self, index: usize, reg: Reg) {
        let (old, fixed) = (self.operands[index], OperandConstraint::FixedReg(allocator_reg(reg)));
        self.operands[index] = ra::Operand::new(old.vreg(), fixed, old.kind(), old.pos());
    }

    /// Changes what an instruction shows. None of its explicit operands may be fixed. Its implicit
    /// ones and its clobbers stay.
    pub fn replace(&mut self, id: InstId, draft: &Draft) {
        let old = self.code.insts[id];
        debug_assert!(!old.extra.has_fixed_explicit);
        let mut new = self.encode(draft);
        let Extra { first_operand, operand_count, explicit_count, has_tie, .. } = new.extra;
        new.extra = Extra { first_operand, operand_count, explicit_count, has_tie, ..old.extra };
        self.code.insts[id] = new;
        if old.has_implicit() {
            let implicit: smallvec::SmallVec<[Constrained; 8]> = self.implicit(&old).collect();
            self.add_implicit(id, &implicit);
        }
    }

    /// Leaves an instruction with no operands in its place, for [`Code::sweep`].
    #[inline]
    pub fn delete(&mut self, id: InstId) {
        let inst = &mut self.code.insts[id];
        *inst = Inst::new(Opcode::Deleted, &[]).in_place_of(inst);
    }

    /// The registers that no value survives in, across the instruction.
    #[inline]
    pub fn clobbers(&self, inst: &Inst) -> RegSet {
        // `vzeroupper` may come before a call, so no convention keeps a whole ymm register.
        if inst.opcode.is_call() && self.info.vector_width > Some(Width::B128) {
            let results = self.operands(inst).iter().filter(|operand| operand.is_def());
            let results: RegSet = results.filter_map(|result| result.fixed()).collect();
            return inst.extra.clobbers | (RegSet::VECTORS - results);
        }
        inst.extra.clobbers
    }

    /// Whether a general register keeps its value across the instruction only if it is one of
    /// [`CALLEE_SAVED`].
    pub(crate) fn is_ordinary_call(&self, inst: &Inst) -> bool {
        if !inst.opcode.is_call() {
            return false;
        }
        let results = self.operands(inst).iter().filter(|operand| operand.is_def());
        let results: RegSet = results.filter_map(|result| result.fixed()).collect();
        (RegSet::GPRS.without(&CALLEE_SAVED) - Reg::RSP - results - inst.extra.clobbers).is_empty()
    }

    /// Those of [`Function::clobbers`] that some value has to stay out of. Each costs regalloc2 time.
    #[inline]
    pub(crate) fn crossed_clobbers(&self, inst: &Inst) -> RegSet {
        let mut clobbers = self.clobbers(inst);
        for (class, is_uncrossed) in RegClass::ALL.into_iter().zip(inst.extra.is_uncrossed) {
            if is_uncrossed {
                clobbers -= RegSet::of_class(class);
            }
        }
        clobbers
    }

    /// The registers that an instruction's operands must be in, and those that assembly clobbers.
    pub fn named_registers(&self, inst: &Inst) -> RegSet {
        let fixed: RegSet = self.operands(inst).iter().filter_map(|each| each.fixed()).collect();
        if matches!(inst.opcode, Opcode::Asm(_)) { fixed | inst.extra.clobbers } else { fixed }
    }

    #[inline]
    pub fn parameters(&self, block: BlockId) -> &[VReg] {
        &self.lists[indices(&self.links[block].parameters)]
    }

    /// What the jump that ends the block passes.
    #[inline]
    pub fn arguments(&self, block: BlockId) -> &[VReg] {
        &self.lists[indices(&self.links[block].arguments)]
    }

    /// Whether a jump is all that the block has, as with most that split an edge.
    #[inline]
    pub(crate) fn only_jumps(&self, block: BlockId) -> bool {
        matches!(self.code.body(block), [only] if matches!(only.opcode, Opcode::Jump))
    }

    /// Each parameter that the block's jump sets, with its argument.
    #[inline]
    pub fn bindings(&self, block: BlockId) -> impl Iterator<Item = (VReg, VReg)> {
        let arguments = self.arguments(block);
        let parameters = match arguments {
            [] => &[],
            _ => self.parameters(self.code.cfg.edges(block)[0].target),
        };
        parameters.iter().copied().zip(arguments.iter().copied())
    }

    pub fn set_parameters(&mut self, block: BlockId, regs: impl IntoIterator<Item = VReg>) {
        self.links[block].parameters = self.list(regs);
    }

    pub fn set_arguments(&mut self, block: BlockId, regs: impl IntoIterator<Item = VReg>) {
        self.links[block].arguments = self.list(regs);
    }

    fn list(&mut self, regs: impl IntoIterator<Item = VReg>) -> Range<u32> {
        let start = self.lists.len() as u32;
        self.lists.extend(regs);
        start..self.lists.len() as u32
    }

    /// How many operands and arguments read each register.
    pub fn use_counts(&self) -> IdVec<VReg, u32> {
        let mut counts = self.per_vreg(0);
        for operand in self.code.insts.iter().flat_map(|inst| self.operands(inst)) {
            counts[operand.reg()] += u32::from(!operand.is_def());
        }
        for block in self.code.cfg.blocks.ids() {
            self.arguments(block).iter().for_each(|&argument| counts[argument] += 1);
        }
        counts
    }

    /// Puts each register's alias in its place, everywhere.
    pub fn rename(&mut self, aliases: &mut Aliases) {
        if aliases.0.is_empty() {
            return;
        }
        for operand in &mut self.operands {
            if let Some(alias) = aliases.get(operand.reg()) {
                *operand = operand.with_reg(alias);
            }
        }
        self.lists.iter_mut().for_each(|reg| *reg = aliases.resolve(*reg));
        for note in &mut self.info.debug.notes {
            if let NoteEvent::Record(_, NoteValue::Reg(reg)) = &mut note.event {
                *reg = aliases.resolve(*reg);
            }
        }
    }

    /// Numbers the registers without gaps, since regalloc2 has tables for every number.
    pub(crate) fn renumber(&mut self) {
        let mut numbers: IdVec<VReg, Option<VReg>> = self.per_vreg(None);
        let mut vregs = VRegCounter::default();
        let mut renumbered =
            |reg: VReg| *numbers[reg].get_or_insert_with(|| vregs.next(reg.class()));
        // regalloc2 merges the ranges of a parameter and its arguments in the order of their
        // numbers, and gives up after passing 200 ranges. From the end, it passes few.
        for block in self.code.cfg.blocks.ids().rev() {
            let BlockLinks { parameters, arguments, .. } = &self.links[block];
            for inst in self.code.body(block).iter().rev() {
                for operand in &mut self.operands[inst.operand_range()] {
                    *operand = operand.with_reg(renumbered(operand.reg()));
                }
            }
            for list in [arguments, parameters] {
                self.lists[indices(list)].iter_mut().for_each(|reg| *reg = renumbered(*reg));
            }
        }
        self.vregs = vregs;
    }
}

/// Registers that are to be replaced by others, which may in turn be replaced.
#[derive(Default)]
pub struct Aliases(Vec<Option<VReg>>);

impl Aliases {
    #[inline]
    pub fn set(&mut self, replaced: VReg, alias: VReg) {
        debug_assert!(replaced.class() == alias.class() && replaced != alias);
        if self.0.len() <= replaced.index() {
            self.0.resize(2 * replaced.index() + 16, None);
        }
        self.0[replaced.index()] = Some(alias);
    }

    /// The end of the register's chain of aliases, if it has any.
    #[inline(always)]
    pub fn get(&mut self, reg: VReg) -> Option<VReg> {
        let next = (*self.0.get(reg.index())?)?;
        let is_last = self.0.get(next.index()).is_none_or(Option::is_none);
        Some(if is_last { next } else { self.shorten(reg) })
    }

    /// Leads each register of a chain straight to its end.
    fn shorten(&mut self, mut reg: VReg) -> VReg {
        let last = self.peek(reg);
        while reg != last {
            reg = self.0[reg.index()].replace(last).expect("it is on the chain");
        }
        last
    }

    #[inline]
    pub fn resolve(&mut self, reg: VReg) -> VReg {
        self.get(reg).unwrap_or(reg)
    }

    /// [`Aliases::resolve`], without shortening the chain.
    pub fn peek(&self, mut reg: VReg) -> VReg {
        while let Some(&Some(next)) = self.0.get(reg.index()) {
            reg = next;
        }
        reg
    }
}
