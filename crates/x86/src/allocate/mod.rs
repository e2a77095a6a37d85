//! The adapter to regalloc2: runs it on a [`View`] of the machine IR, and writes its answer back.

pub(crate) mod demote;
mod view;

use crate::frame::Needs;
use crate::mir::{
    self, Class, GPRS, Inst, Opcode, Operand, Predecessors, Reg, Role, VECTORS, indices,
};
use crate::pipeline::Unit;
use crate::{convention, frame};
use faro_dag::Convention;
use faro_isa::Width;
use regalloc2::{self as ra, Allocation, PReg, PRegSet, RegClass};
use view::{Lists, View, spillable};

const HIGH_VECTORS: u32 = 0xff00_0000;

/// Memory that is reused from one function to the next.
#[derive(Default)]
pub(crate) struct Allocator {
    context: ra::Ctx,
    lists: Lists,
    rewritten: Vec<Inst>,
}

/// One class serves scalar floats and vectors, since regalloc2's classes may not overlap.
fn class(reg: Reg) -> RegClass {
    if reg.class() == Class::Gpr { RegClass::Int } else { RegClass::Float }
}

fn preg(reg: Reg) -> PReg {
    PReg::new(reg.index() % 16, class(reg))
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
