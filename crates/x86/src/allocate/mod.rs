//! The adapter to regalloc2: shows it the machine IR, and writes its answer back.

pub(crate) mod demote;

use crate::frame::Needs;
use crate::mir::{
    self, Class, GPRS, Inst, Opcode, Operand, Predecessors, Reg, Role, VECTORS, indices,
};
use crate::pipeline::Unit;
use crate::{convention, frame};
use faro_dag::Convention;
use faro_isa::{Shape, Width};
use regalloc2::{
    self as ra, Allocation, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass,
    VReg,
};

/// A block this much rarer than the entry is cold.
const COLD: f32 = 1.0 / 256.0;

const HIGH_VECTORS: u32 = 0xff00_0000;

/// Memory that is reused from one function to the next.
#[derive(Default)]
pub(crate) struct Allocator {
    context: ra::Ctx,
    lists: Lists,
    rewritten: Vec<Inst>,
}

#[derive(Default)]
struct Lists {
    operands: Vec<ra::Operand>,
    /// For each instruction and one more, where its operands start.
    starts: Vec<u32>,
    successors: Vec<ra::Block>,
    regs: Vec<VReg>,
    numbering: Numbering,
    /// That of the widest vector operand.
    vector_width: Option<Width>,
}

struct View<'a> {
    function: &'a mir::Function,
    lists: &'a Lists,
    predecessors: Predecessors,
    /// The width of the widest vector value, and so of every vector spill slot.
    vector_width: Width,
    allocatable: u32,
}

/// One class serves scalar floats and vectors, since regalloc2's classes may not overlap.
fn class(reg: Reg) -> RegClass {
    if reg.class() == Class::Gpr { RegClass::Int } else { RegClass::Float }
}

fn preg(reg: Reg) -> PReg {
    PReg::new(reg.index() % 16, class(reg))
}

/// Numbers the virtual registers without gaps, since regalloc2 has tables for every number.
#[derive(Default)]
struct Numbering {
    vregs: Vec<VReg>,
    count: usize,
}

impl Numbering {
    #[inline]
    fn vreg(&mut self, reg: Reg) -> VReg {
        let vreg = &mut self.vregs[reg.index()];
        if *vreg == VReg::invalid() {
            *vreg = VReg::new(self.count, class(reg));
            self.count += 1;
        }
        *vreg
    }
}

fn preg_set(set: u32) -> PRegSet {
    mir::members(set).fold(PRegSet::empty(), |pregs, reg| pregs.with(preg(reg)))
}

fn physical(preg: PReg) -> Reg {
    Reg::physical(preg.hw_enc() + if preg.class() == RegClass::Int { 0 } else { 16 })
}

pub(crate) fn run(unit: &mut Unit) {
    let needs = Needs::of(unit);
    unit.needs = needs;
    if let Some((location, message)) =
        crate::inline_asm::clash_with_frame(unit.mir, needs.reserved())
    {
        return unit.refuse(location, message);
    }
    let optimizes = unit.dag.optimizes();
    let Allocator { context, lists, rewritten } = &mut *unit.allocator;
    lists.fill(unit.mir, optimizes);
    unit.mir.vector_width = lists.vector_width;
    let vector_width = lists.vector_width.map_or(Width::B64, |width| width.max(Width::B64));
    // Each register that a call clobbers costs the allocator time, whether or not a value wants it.
    let allocatable = !needs.reserved() & if lists.vector_width.is_some() { !0 } else { GPRS };
    let view = View {
        function: unit.mir,
        lists,
        predecessors: Predecessors::new(unit.mir),
        vector_width,
        allocatable,
    };
    let environment = environment(&view, frame::preserved(unit.dag), optimizes);
    let options = ra::RegallocOptions {
        verbose_log: false,
        validate_ssa: cfg!(debug_assertions),
        algorithm: if optimizes { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc },
    };
    let output = match ra::run_with_ctx(&view, &environment, &options, context) {
        Ok(output) => output,
        Err(ra::RegAllocError::TooManyLiveRegs)
            if let Some(asm) =
                unit.mir.insts.iter().find(|inst| matches!(inst.opcode, Opcode::Asm(_))) =>
        {
            let message = "inline assembly needs more registers than there are".into();
            return unit.refuse(asm.location, message);
        }
        Err(error) => panic!("regalloc2: {error}"),
    };
    if cfg!(debug_assertions) {
        let mut checker = ra::checker::Checker::new(&view, &environment);
        checker.prepare(output);
        checker.run().expect("regalloc2's checker accepts the allocation");
    }
    apply(unit.mir, output, vector_width, rewritten);
}

fn environment(view: &View, preserved: u32, optimizes: bool) -> ra::MachineEnv {
    // The high vector registers often need a longer prefix.
    let long = if optimizes { HIGH_VECTORS } else { 0 };
    let cheap =
        !(convention::preserved(Convention::C) as u32 & preserved) & !long & view.allocatable;
    // The quick allocator would hand out saved registers first, so it gets them only if it must.
    let is_special = |inst: &Inst| {
        matches!(inst.opcode, Opcode::Asm(_))
            || view
                .function
                .implicit(inst)
                .iter()
                .any(|hidden| hidden.fixed != Reg::NONE && hidden.fixed.bit() & !cheap != 0)
    };
    let dear = if optimizes || view.function.insts.iter().any(is_special) {
        view.allocatable & !cheap
    } else {
        0
    };
    let by_class = |set| [preg_set(set & GPRS), preg_set(set & VECTORS), PRegSet::empty()];
    ra::MachineEnv {
        preferred_regs_by_class: by_class(cheap),
        non_preferred_regs_by_class: by_class(dear),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

/// The operand that may stay in its spill slot, and the bytes that the instruction then reads.
fn spillable(inst: &Inst) -> Option<(usize, u8)> {
    let op = match inst.opcode {
        Opcode::Native(op) => op,
        Opcode::Pin => return Some((1, 0)),
        Opcode::Unpin => return Some((0, 0)),
        _ => return None,
    };
    let (operands, mut shapes, mut has_use) = (inst.operands(), [Shape::Imm; 4], false);
    for (shape, operand) in shapes.iter_mut().zip(operands) {
        match *operand {
            Operand::Reg(reg, width, _) | Operand::Tied { result: reg, width, .. } => {
                *shape = reg.shape(width);
            }
            Operand::Imm => {}
            _ => return None,
        }
        has_use |= matches!(operand, Operand::Reg(_, _, Role::Use));
    }
    let memory = has_use.then(|| op.memory_operands(&shapes[..operands.len()]))?;
    (0..operands.len()).rev().find_map(|index| {
        let bytes = memory.bytes(index)?;
        let Operand::Reg(reg, width, Role::Use) = operands[index] else { return None };
        let is_read_once = operands.iter().filter(|other| other.reg() == Some(reg)).count() == 1;
        (u32::from(bytes) <= width.bytes() && is_read_once && !reg.is_physical())
            .then_some((index, bytes))
    })
}

impl Lists {
    fn fill(&mut self, function: &mir::Function, folds_spills: bool) {
        self.numbering.count = 0;
        self.numbering.vregs.clear();
        self.numbering.vregs.resize(function.virtual_count as usize, VReg::invalid());
        self.operands.clear();
        self.starts.clear();
        self.vector_width = None;
        for inst in &function.insts {
            self.starts.push(self.operands.len() as u32);
            let is_tied = |&reg: &Reg| {
                inst.operands().iter().any(
                    |operand| matches!(*operand, Operand::Tied { source, .. } if source == reg),
                )
            };
            let in_memory = (if folds_spills { spillable(inst) } else { None })
                .and_then(|(index, _)| inst.operands()[index].reg())
                .filter(|reg| !is_tied(reg));
            inst.shown(|reg, width, role| {
                let is_anywhere = in_memory == Some(reg)
                    || (matches!(inst.opcode, Opcode::Nothing) && role == Role::Use);
                let place =
                    if is_anywhere { OperandConstraint::Any } else { OperandConstraint::Reg };
                self.add(reg, width, role, place);
            });
            for hidden in function.implicit(inst) {
                let place = match hidden.fixed {
                    Reg::NONE => OperandConstraint::Reg,
                    fixed => OperandConstraint::FixedReg(preg(fixed)),
                };
                self.add(hidden.reg, hidden.width, hidden.role, place);
            }
        }
        self.starts.push(self.operands.len() as u32);
        self.successors.clear();
        self.successors.extend(function.edges.iter().map(|edge| ra::Block(edge.target)));
        self.regs.clear();
        self.regs.extend(function.reg_lists.iter().map(|&reg| self.numbering.vreg(reg)));
    }

    #[inline(always)]
    fn add(&mut self, reg: Reg, width: Width, role: Role, place: OperandConstraint) {
        if reg.class() == Class::Vector {
            self.vector_width = self.vector_width.max(Some(width));
        }
        if reg.is_physical() {
            return;
        }
        let place = if role == Role::Tied {
            let start = *self.starts.last().expect("an instruction has begun") as usize;
            OperandConstraint::Reuse(self.operands.len() - start - 1)
        } else {
            place
        };
        let kind = if role.is_def() { OperandKind::Def } else { OperandKind::Use };
        let is_early = matches!(role, Role::Use | Role::EarlyDef);
        let position = if is_early { OperandPos::Early } else { OperandPos::Late };
        self.operands.push(ra::Operand::new(self.numbering.vreg(reg), place, kind, position));
    }
}

fn apply(
    function: &mut mir::Function,
    output: &ra::Output,
    vector_width: Width,
    rewritten: &mut Vec<Inst>,
) {
    rewritten.clear();
    rewritten.reserve(function.insts.len() + output.edits.len());
    let mut edits = output.edits.iter().peekable();
    for block in &mut function.blocks {
        let start = rewritten.len() as u32;
        for index in indices(&block.insts) {
            let (original, id) = (&function.insts[index], ra::Inst::new(index));
            while let Some((_, ra::Edit::Move { from, to })) =
                edits.next_if(|(at, _)| *at <= ra::ProgPoint::before(id))
            {
                rewritten.push(copy(*to, *from, vector_width));
            }
            let allocations = output.inst_allocs(id);
            if matches!(original.opcode, Opcode::Pin | Opcode::Unpin) {
                rewritten.push(copy(allocations[0], allocations[1], vector_width));
                continue;
            }
            let inst = rewritten.push_mut(*original);
            let (mut allocations, mut spilled) = (allocations.iter(), None);
            let mut assign = |reg: &mut Reg| {
                if !reg.is_physical() {
                    let allocation = allocations.next().expect("an allocation for each operand");
                    match allocation.as_reg() {
                        Some(preg) => *reg = physical(preg),
                        None => spilled = allocation.as_stack(),
                    }
                }
            };
            inst.visit(|reg, _, _| assign(reg));
            for hidden in &mut function.implicit[indices(&inst.implicit())] {
                assign(&mut hidden.reg);
            }
            if let Some(slot) = spilled {
                let (position, bytes) = spillable(original).unwrap_or((0, 8));
                inst.operands_mut()[position] = Operand::Spill(slot.index() as u32, bytes);
            }
        }
        (block.insts, block.parameters) = (start..rewritten.len() as u32, 0..0);
    }
    function.edges.iter_mut().for_each(|edge| edge.arguments = 0..0);
    function.spill_words = output.num_spillslots as u32;
    std::mem::swap(&mut function.insts, rewritten);
}

fn copy(to: Allocation, from: Allocation, vector_width: Width) -> Inst {
    let reg = to.as_reg().or(from.as_reg()).expect("one side of a move is a register");
    let width = if reg.class() == RegClass::Int { Width::B64 } else { vector_width };
    let operand = |allocation: Allocation, role| match allocation.as_stack() {
        Some(slot) => Operand::Spill(slot.index() as u32, width.bytes() as u8),
        None => Operand::Reg(physical(allocation.as_reg().expect("a register")), width, role),
    };
    Inst::new(Opcode::Copy, &[operand(to, Role::Def), operand(from, Role::Use)])
}

impl View<'_> {
    fn opcode(&self, inst: ra::Inst) -> Opcode {
        self.function.insts[inst.index()].opcode
    }
}

impl ra::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.function.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = &self.function.blocks[block.index()].insts;
        ra::InstRange::new(ra::Inst(insts.start), ra::Inst(insts.end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.lists.successors[indices(&self.function.blocks[block.index()].edges)]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        self.predecessors.of(block.index())
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.lists.regs[indices(&self.function.blocks[block.index()].parameters)]
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.opcode(inst), Opcode::Return | Opcode::TailCall | Opcode::Unreachable)
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        match self.opcode(inst) {
            Opcode::Jump | Opcode::Branch(_) | Opcode::IndirectJump(_) => true,
            Opcode::Call(_) | Opcode::Asm(_) => self.function.ends_block(inst.index()),
            _ => false,
        }
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, edge: usize) -> &[VReg] {
        &self.lists.regs[indices(&self.function.edges(block.index())[edge].arguments)]
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.lists.operands
            [self.lists.starts[inst.index()] as usize..self.lists.starts[inst.index() + 1] as usize]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        let inst = &self.function.insts[inst.index()];
        let mut clobbers = inst.clobbers;
        // `vzeroupper` may come before a call, so no convention keeps a whole ymm register.
        if self.vector_width == Width::B256 && matches!(inst.opcode, Opcode::Call(_)) {
            let results = self.function.implicit(inst).iter().filter(|hidden| hidden.role.is_def());
            clobbers |= results.fold(VECTORS, |set, result| set & !result.fixed.bit());
        }
        preg_set(clobbers & self.allocatable)
    }

    fn num_vregs(&self) -> usize {
        self.lists.numbering.count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Int { 1 } else { self.vector_width.bytes() as usize / 8 }
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.function.blocks[block.index()].frequency < COLD
    }
}
