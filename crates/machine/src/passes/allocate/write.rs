//! Writes SSA machine code with its registers and moves as allocated code.

use faro_isa::{Reg, RegClass, Width};
use regalloc2::{self as ra, Allocation};

use crate::ids::{Id, InstId, Span, SpillSlot};
use crate::ir::allocated::{self, Implicit, Move, Storage};
use crate::ir::info::Info;
use crate::ir::inst::{Opcode, Operand};
use crate::ir::ssa::{self, ConstantArgument, RegOperandExt, own_class, own_reg};

/// Where each operand is, and the moves between the instructions.
pub trait Assignment {
    /// That of the operand at a position of the instruction's run.
    fn place(&self, function: &ssa::Function, id: InstId, position: usize) -> Allocation;
    fn edits(&self) -> &[(ra::ProgPoint, ra::Edit)];

    #[inline]
    fn reg(&self, function: &ssa::Function, id: InstId, position: usize) -> Reg {
        own_reg(self.place(function, id, position).as_reg().expect("it asked for a register"))
    }
}

impl Assignment for ra::Output {
    #[inline]
    fn place(&self, _: &ssa::Function, id: InstId, position: usize) -> Allocation {
        self.allocs[self.inst_alloc_offsets[id.index()] as usize + position]
    }

    fn edits(&self) -> &[(ra::ProgPoint, ra::Edit)] {
        &self.edits
    }
}

pub fn write(
    function: &mut ssa::Function,
    assignment: &impl Assignment,
    allocated: &mut allocated::Function,
) {
    std::mem::swap(&mut function.info, &mut allocated.info);
    std::mem::swap(&mut function.code.cfg, &mut allocated.code.cfg);
    allocated.slot_owners.clear();
    allocated.layout.clear();
    allocated.asm_arguments.clear();
    let allocated::Function { code, info, asm_arguments, .. } = allocated;
    code.insts.clear();
    code.insts.reserve(
        function.code.insts.len() + assignment.edits().len() + function.constant_arguments.len(),
    );
    let mut moves = Moves { info, slots: Vec::new() };
    let mut edits = assignment.edits().iter().peekable();
    let mut constants = function.constant_arguments.iter().rev().peekable();
    for block in code.cfg.blocks.iter_mut() {
        let start = code.insts.len();
        for id in block.insts.iter() {
            let here = ra::ProgPoint::before(ra::Inst(id.0));
            while let Some((_, ra::Edit::Move { from, to })) = edits.next_if(|edit| edit.0 <= here)
            {
                code.insts.push(moves.between(*to, *from));
            }
            let inst = &function.code.insts[id];
            if matches!(inst.opcode, Opcode::Constrain | Opcode::Deleted) {
                continue;
            }
            if matches!(inst.opcode, Opcode::CopyToFixed | Opcode::CopyFromFixed) {
                let [to, from] = [0, 1].map(|position| assignment.place(function, id, position));
                if to != from {
                    code.insts.push(moves.between(to, from));
                }
                continue;
            }
            let assigned =
                |position: ssa::Position| assignment.reg(function, id, position.0.into());
            let mut new = inst.map(implicit(function, inst, assigned), |at, _, _| assigned(at));
            if let Opcode::Call(call) = inst.opcode {
                while let Some(ConstantArgument { maker, .. }) =
                    constants.next_if(|constant| constant.call == call)
                {
                    let &[Operand::Reg(reg, ..), ..] = maker.operands() else { unreachable!() };
                    new.extra.reads |= reg;
                    new.extra.wide_reads |= reg;
                    code.insts.push(*maker);
                }
            } else if let Opcode::Asm(asm) = inst.opcode {
                let arguments = &function.asm_arguments[inst.immediate as usize..];
                let count = moves.info.asms[asm.index()].arguments.len();
                new.immediate = asm_arguments.len() as i64;
                asm_arguments.extend(arguments[..count].iter().map(|each| each.map(assigned)));
            }
            code.insts.push(new);
        }
        block.insts = Span::new(start..code.insts.len());
    }
    assert!(constants.next().is_none(), "no pass drops or reorders calls");
}

#[inline]
fn implicit(
    function: &ssa::Function,
    inst: &ssa::Inst,
    assigned: impl Fn(ssa::Position) -> Reg,
) -> Implicit {
    let mut implicit = Implicit { writes: inst.extra.clobbers, ..Implicit::default() };
    let first = inst.explicit_count() - usize::from(inst.extra.has_fixed_explicit);
    for (position, index) in (first..).zip(inst.operand_range().skip(first)) {
        let operand = function.operands[index];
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
                self.slots.resize(self.slots.len().max(theirs.index() + 1), None);
                let slot = *self.slots[theirs.index()].get_or_insert_with(|| slots.add(width));
                slots[slot] = slots[slot].max(width);
                Storage::Slot(slot)
            }
            None => Storage::Reg(own_reg(side.as_reg().expect("it is no slot"))),
        });
        Move { to, from, width }.into()
    }
}
