//! The machine IR as regalloc2 sees it.

use super::{class, preg, preg_set};
use crate::mir::{self, Class, Inst, Opcode, Operand, Predecessors, Reg, Role, VECTORS, indices};
use faro_isa::{Shape, Width};
use regalloc2::{self as ra, OperandConstraint, OperandKind, OperandPos, PRegSet, RegClass, VReg};

/// A block this much rarer than the entry is cold.
const COLD: f32 = 1.0 / 256.0;

#[derive(Default)]
pub(super) struct Lists {
    operands: Vec<ra::Operand>,
    /// For each instruction and one more, where its operands start.
    starts: Vec<u32>,
    successors: Vec<ra::Block>,
    regs: Vec<VReg>,
    numbering: Numbering,
    /// That of the widest vector operand.
    pub vector_width: Option<Width>,
}

pub(super) struct View<'a> {
    pub function: &'a mir::Function,
    pub lists: &'a Lists,
    pub predecessors: Predecessors,
    /// The width of the widest vector value, and so of every vector spill slot.
    pub vector_width: Width,
    pub allocatable: u32,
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

/// The operand that may stay in its spill slot, and the bytes that the instruction then reads.
pub(super) fn spillable(inst: &Inst) -> Option<(usize, u8)> {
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
    pub(super) fn fill(&mut self, function: &mir::Function, folds_spills: bool) {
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
