//! Has regalloc2 assign the registers, and writes its answer as allocated code.
//!
//! When optimising, `spill` has already made the values fit. regalloc2's backtracking allocator may
//! still fail to find an assignment without splitting a range, and then adds moves, or spills of its
//! own. Without optimisation its quick allocator does all the work.

use std::ops::Range;

use faro_dag::Refusal;
use faro_isa::{Reg, RegClass, RegSet, Width};
use regalloc2::{self as ra, Allocation, PRegSet};

use crate::ids::{BlockId, InstId, Span, SpillSlot, indices};
use crate::ir::allocated::{self, Implicit, Move, Storage};
use crate::ir::info::Info;
use crate::ir::inst::Opcode;
use crate::ir::ssa::{self, RegOperandExt, allocator_reg, own_class, own_reg};

/// Using one of these costs a push and a pop, unless the function's convention says otherwise.
const USUALLY_SAVED: RegSet = RegSet::of(&ssa::CALLEE_SAVED);
/// These often need a longer prefix.
const HIGH_VECTORS: RegSet = RegSet::xmm(8..=31);

/// Memory that is reused from one function to the next.
#[derive(Default)]
pub struct Allocator {
    context: ra::Ctx,
    lists: BlockLists,
}

/// Leaves `function` empty.
pub fn run(
    function: &mut ssa::Function,
    allocator: &mut Allocator,
    allocated: &mut allocated::Function,
) -> Result<(), Refusal> {
    let Allocator { context, lists } = allocator;
    function.renumber();
    lists.fill(function);
    let mut allocatable = function.info.frame_kind.allocatable();
    if function.info.vector_width.is_none() {
        allocatable -= RegSet::of_class(RegClass::Vector);
    }
    let view = View { function, lists, allocatable, clobbers: ssa::Function::crossed_clobbers };
    let environment = environment(function, allocatable);
    let algorithm =
        if function.info.optimizes() { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
    let options = ra::RegallocOptions { verbose_log: false, validate_ssa: false, algorithm };
    let output = match ra::run_with_ctx(&view, &environment, &options, context) {
        Ok(output) => output,
        Err(ra::RegAllocError::TooManyLiveRegs)
            if let Some(asm) =
                function.code.insts.iter().find(|inst| matches!(inst.opcode, Opcode::Asm(_))) =>
        {
            let message = "inline assembly needs more registers than there are".into();
            return Err(Refusal { location: asm.location, message });
        }
        Err(error) => panic!("regalloc2: {error}"),
    };
    if function.info.options.verifies {
        let view = View { clobbers: ssa::Function::clobbers, ..view };
        let mut checker = ra::checker::Checker::new(&view, &environment);
        checker.prepare(output);
        checker.run().expect("regalloc2's checker accepts the allocation");
    }
    write(function, output, allocated);
    Ok(())
}

fn allocator_set(set: RegSet) -> PRegSet {
    set.iter().map(allocator_reg).collect()
}

fn environment(function: &ssa::Function, allocatable: RegSet) -> ra::MachineEnv {
    let optimizes = function.info.optimizes();
    let mut cheap = allocatable - (USUALLY_SAVED & function.info.callee_saved);
    if optimizes {
        cheap -= HIGH_VECTORS;
    }
    // The quick allocator would hand out saved registers first, so it gets them only if it must.
    let needs_dear = || {
        let mut fixed = function.operands.iter().filter_map(|operand| operand.fixed());
        !function.info.asms.is_empty() || fixed.any(|reg| !cheap.contains(reg))
    };
    let dear = if optimizes || needs_dear() { allocatable - cheap } else { RegSet::EMPTY };
    let by_class = |set| RegClass::ALL.map(|class| allocator_set(set & RegSet::of_class(class)));
    ra::MachineEnv {
        preferred_regs_by_class: by_class(cheap),
        non_preferred_regs_by_class: by_class(dear),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

/// The edges and block parameters in regalloc2's types.
#[derive(Default)]
struct BlockLists {
    blocks: Vec<ra::Block>,
    regs: Vec<ra::VReg>,
    /// For each block: successors and predecessors, then parameters and arguments.
    ranges: Vec<[Range<u32>; 4]>,
}

impl BlockLists {
    fn fill(&mut self, function: &ssa::Function) {
        fn list<T>(all: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range<u32> {
            let start = all.len() as u32;
            all.extend(more);
            start..all.len() as u32
        }
        let cfg = &function.code.cfg;
        self.blocks.clear();
        self.regs.clear();
        self.ranges.clear();
        for block in cfg.blocks.ids() {
            self.ranges.push([
                list(&mut self.blocks, cfg.successors(block).map(|to| ra::Block(to.0))),
                // regalloc2 climbs the dominator tree from each. From the last, it climbs once in all.
                list(
                    &mut self.blocks,
                    cfg.predecessors(block).iter().rev().map(|from| ra::Block(from.0)),
                ),
                list(&mut self.regs, function.parameters(block).iter().map(|&reg| reg.into())),
                list(&mut self.regs, function.arguments(block).iter().map(|&reg| reg.into())),
            ]);
        }
    }
}

/// The function as regalloc2 sees it.
struct View<'a> {
    function: &'a ssa::Function,
    lists: &'a BlockLists,
    allocatable: RegSet,
    clobbers: fn(&ssa::Function, &ssa::Inst) -> RegSet,
}

impl View<'_> {
    fn inst(&self, inst: ra::Inst) -> &ssa::Inst {
        &self.function.code.insts[InstId(inst.0)]
    }

    fn list(&self, block: ra::Block, which: usize) -> Range<usize> {
        indices(&self.lists.ranges[block.index()][which])
    }
}

impl ra::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.function.code.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.code.cfg.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block(BlockId::ENTRY.0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = self.function.code.cfg.blocks[BlockId(block.0)].insts;
        ra::InstRange::new(ra::Inst(insts.start.0), ra::Inst(insts.end.0))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.lists.blocks[self.list(block, 0)]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.lists.blocks[self.list(block, 1)]
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        &self.lists.regs[self.list(block, 2)]
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &self.lists.regs[self.list(block, 3)]
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.inst(inst).opcode, Opcode::Return | Opcode::TailCall | Opcode::Unreachable)
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        match self.inst(inst).opcode {
            Opcode::Jump | Opcode::Branch(_) | Opcode::IndirectJump(_) => true,
            Opcode::Call(_) | Opcode::Asm(_) => {
                let blocks = &self.function.code.cfg.blocks;
                blocks.binary_search_by_key(&inst.0, |block| block.insts.last().0).is_ok()
            }
            _ => false,
        }
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        self.function.operands(self.inst(inst))
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        let inst = self.inst(inst);
        if inst.extra.clobbers.is_empty() {
            return PRegSet::empty();
        }
        allocator_set((self.clobbers)(self.function, inst) & self.allocatable)
    }

    fn num_vregs(&self) -> usize {
        self.function.vreg_count()
    }

    /// Its slots are only numbers here. Each becomes one of ours.
    fn spillslot_size(&self, _: ra::RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.function.code.cfg.blocks[BlockId(block.0)].is_cold()
    }
}

fn write(function: &mut ssa::Function, output: &ra::Output, allocated: &mut allocated::Function) {
    std::mem::swap(&mut function.info, &mut allocated.info);
    std::mem::swap(&mut function.code.cfg, &mut allocated.code.cfg);
    allocated.slot_owners.clear();
    allocated.layout.clear();
    allocated.asm_arguments.clear();
    let allocated::Function { code, info, asm_arguments, .. } = allocated;
    code.insts.clear();
    code.insts.reserve(function.code.insts.len() + output.edits.len());
    let mut moves = Moves { info, slots: vec![None; output.num_spillslots] };
    let mut edits = output.edits.iter().peekable();
    for block in code.cfg.blocks.iter_mut() {
        let start = code.insts.len();
        for id in block.insts.iter() {
            let here = ra::ProgPoint::before(ra::Inst(id.0));
            while let Some((_, ra::Edit::Move { from, to })) = edits.next_if(|edit| edit.0 <= here)
            {
                code.insts.push(moves.between(*to, *from));
            }
            let (inst, allocations) =
                (&function.code.insts[id], output.inst_allocs(ra::Inst(id.0)));
            if inst.opcode == Opcode::Constrain {
                continue;
            }
            if matches!(inst.opcode, Opcode::CopyToFixed | Opcode::CopyFromFixed) {
                code.insts.push(moves.between(allocations[0], allocations[1]));
                continue;
            }
            let assigned = |position: ssa::Position| {
                own_reg(
                    allocations[usize::from(position.0)].as_reg().expect("it asked for a register"),
                )
            };
            let mut new = inst.map(implicit(function, inst, assigned), |at, _, _| assigned(at));
            if let Opcode::Asm(asm) = inst.opcode {
                let arguments = &function.asm_arguments[inst.immediate as usize..];
                let count = moves.info.asms[asm.index()].arguments.len();
                new.immediate = asm_arguments.len() as i64;
                asm_arguments.extend(arguments[..count].iter().map(|each| each.map(assigned)));
            }
            code.insts.push(new);
        }
        block.insts = Span::new(start..code.insts.len());
    }
}

#[inline]
fn implicit(
    function: &ssa::Function,
    inst: &ssa::Inst,
    assigned: impl Fn(ssa::Position) -> Reg,
) -> Implicit {
    let mut implicit = Implicit { writes: inst.extra.clobbers, ..Implicit::default() };
    for (position, index) in inst.operand_range().enumerate() {
        let operand = function.operands[index];
        let is_fixed = inst.extra.has_fixed_explicit && position + 1 == inst.explicit_count();
        if position < inst.explicit_count() && !is_fixed {
            continue;
        }
        let (reg, width) = (assigned(ssa::Position(position as u16)), function.widths[index]);
        let is_vector = reg.class() == RegClass::Vector;
        let vector_width = is_vector.then_some(width);
        if operand.is_def() {
            implicit.writes |= reg;
            implicit.vector_written = implicit.vector_written.max(vector_width);
        } else {
            implicit.reads |= reg;
            implicit.vector_read = implicit.vector_read.max(vector_width);
            if width > if is_vector { Width::B64 } else { Width::B32 } {
                implicit.wide_reads |= reg;
            }
        }
    }
    implicit
}

/// regalloc2 does not say what a move carries, so each takes all that its register could hold.
/// `trim-copies` narrows it.
struct Moves<'a> {
    info: &'a mut Info,
    slots: Vec<Option<SpillSlot>>,
}

impl Moves<'_> {
    fn between(&mut self, to: Allocation, from: Allocation) -> allocated::Inst {
        let reg = to.as_reg().or(from.as_reg()).expect("one side of a move is a register");
        let width = match own_class(reg.class()) {
            RegClass::Vector => {
                self.info.vector_width.map_or(Width::B64, |all| all.max(Width::B64))
            }
            _ => Width::B64,
        };
        let [to, from] = [to, from].map(|side| match side.as_stack() {
            Some(theirs) => {
                let slots = &mut self.info.spill_slots;
                let slot = *self.slots[theirs.index()].get_or_insert_with(|| slots.add(width));
                slots[slot] = slots[slot].max(width);
                Storage::Slot(slot)
            }
            None => Storage::Reg(own_reg(side.as_reg().expect("it is no slot"))),
        });
        Move { to, from, width }.into()
    }
}
