//! Keeps allocation linear. regalloc2's work grows with the blocks that each value is alive in, so
//! where many values span many blocks, the longest-lived go to slots of their own.

use crate::mir::{self, Address, Anchor, Class, Inst, Opcode, Operand, Reg, indices};
use crate::pipeline::Unit;
use faro_dag::{FramePlace, Slot, SlotId, SlotRole};
use faro_isa::{self as isa, Width};

/// A function with fewer blocks is never at risk.
const MIN_BLOCKS: usize = 512;
/// The blocks that values may span in all: so many, and so many more for each instruction. A span
/// also counts the blocks in between where its value is dead.
const FREE_SPAN: usize = 1 << 22;
const SPAN_PER_INSTRUCTION: usize = 24;

#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
    width: Width,
    /// A terminator's result has no place after it for a store.
    is_movable: bool,
}

fn spans(function: &mir::Function) -> Vec<Span> {
    let mut spans = vec![
        Span { first: 0, last: 0, width: Width::B64, is_movable: true };
        function.virtual_count as usize
    ];
    for (block, (cycle_start, cycle_end)) in (0..).zip(function.cycles()) {
        let mut note = |reg: Reg, width: Width, is_def: bool, is_last: bool| {
            let Some(span) = spans.get_mut(reg.index()).filter(|_| !reg.is_physical()) else {
                return;
            };
            span.width = span.width.max(width);
            if is_def {
                (span.first, span.last, span.is_movable) = (block, block, !is_last);
            } else {
                span.last = span.last.max(if span.first < cycle_start { cycle_end } else { block });
            }
        };
        function
            .parameters(block as usize)
            .iter()
            .for_each(|&reg| note(reg, widest(reg), true, false));
        let body = function.body(block as usize);
        for (position, inst) in body.iter().enumerate() {
            function.accesses(inst, |reg, width, role| {
                note(reg, width, role.is_def(), position + 1 == body.len())
            });
        }
        for &reg in function.edges(block as usize).iter().flat_map(|edge| function.arguments(edge))
        {
            note(reg, widest(reg), false, false);
        }
    }
    spans
}

/// Parameters and arguments do not say how wide they are.
fn widest(reg: Reg) -> Width {
    if reg.class() == Class::Gpr { Width::B64 } else { Width::B256 }
}

pub(crate) fn run(unit: &mut Unit) {
    let function = &mut *unit.mir;
    if function.blocks.len() < MIN_BLOCKS {
        return;
    }
    let spans = spans(function);
    let length = |number: usize| (spans[number].last - spans[number].first) as usize;
    let mut excess = (0..spans.len())
        .map(length)
        .sum::<usize>()
        .saturating_sub(FREE_SPAN + SPAN_PER_INSTRUCTION * function.insts.len());
    if excess == 0 {
        return;
    }
    let mut longest: Vec<usize> =
        (0..spans.len()).filter(|&number| spans[number].is_movable).collect();
    longest.sort_by_key(|&number| std::cmp::Reverse(length(number)));
    let mut homes = vec![None; spans.len()];
    for number in longest {
        if excess == 0 {
            break;
        }
        excess = excess.saturating_sub(length(number));
        let (slots, width) = (&mut unit.dag.tables.slots, spans[number].width);
        homes[number] = Some((SlotId(slots.len() as u32), width));
        slots.push(Slot { bytes: width.bytes().into(), align: 8, role: SlotRole::Plain });
    }
    rewrite(function, &homes);
}

/// Stores each demoted value after its definition, and loads it before each use.
fn rewrite(function: &mut mir::Function, homes: &[Option<(SlotId, Width)>]) {
    let mir::Function { insts, blocks, edges, reg_lists, implicit, virtual_count, .. } = function;
    let access = |reg: Reg, holder: Reg, is_store: bool| {
        let (slot, width) =
            homes.get(reg.index()).copied().flatten().filter(|_| !reg.is_physical())?;
        let op = match (reg.class(), width) {
            (Class::Gpr, _) => isa::MOV,
            (Class::Vector, Width::B64) => isa::VMOVSD,
            (Class::Vector, _) => isa::VMOVUPS,
        };
        let place = Operand::Mem(width.bytes() as u8);
        let operands = if is_store {
            [place, Operand::read(holder, width)]
        } else {
            [Operand::def(holder, width), place]
        };
        Some(
            Inst::native(op, &operands)
                .with_address(Address::anchored(Anchor::Frame(FramePlace::Slot(slot)))),
        )
    };
    let (old, mut stores) = (std::mem::take(insts), Vec::new());
    for block in blocks {
        let start = insts.len() as u32;
        insts.extend(
            reg_lists[indices(&block.parameters)].iter().filter_map(|&reg| access(reg, reg, true)),
        );
        for mut inst in old[indices(&block.insts)].iter().copied() {
            let mut relay = |reg: &mut Reg, is_def: bool| {
                let holder = Reg::numbered(*virtual_count, reg.class());
                if is_def {
                    stores.extend(access(*reg, *reg, true));
                } else if let Some(load) = access(*reg, holder, false) {
                    insts.push(load);
                    (*reg, *virtual_count) = (holder, *virtual_count + 1);
                }
            };
            inst.visit(|reg, _, role| relay(reg, role.is_def()));
            implicit[indices(&inst.implicit())]
                .iter_mut()
                .for_each(|hidden| relay(&mut hidden.reg, hidden.role.is_def()));
            if inst.opcode == Opcode::Jump {
                reg_lists[indices(&edges[block.edges.start as usize].arguments)]
                    .iter_mut()
                    .for_each(|reg| relay(reg, false));
            }
            insts.push(inst);
            insts.append(&mut stores);
        }
        block.insts = start..insts.len() as u32;
    }
}
