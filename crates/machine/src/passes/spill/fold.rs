//! Reading an evicted value straight from its slot, or a constant from the pool.

use faro_isa::{RegClass, Shape, Width};

use super::values::{Source, Values};
use crate::ir::inst::{Address, Opcode, Operand, Role};
use crate::ir::ssa::{Draft, Function, Inst, RegOperandExt, VReg};

#[derive(Clone, Copy)]
pub struct Fold {
    pub value: VReg,
    /// The explicit operand that becomes memory.
    operand: u8,
    bytes: u8,
    /// Whether the two sources change places first.
    commutes: bool,
}

impl Fold {
    /// How `inst` could read `value` from memory. A slot is never read past the value's width,
    /// since the bytes beyond may be another slot's, or past the frame.
    pub fn find(function: &Function, values: &Values, inst: &Inst, value: VReg) -> Option<Fold> {
        let reads = function.operands(inst).iter().filter(|operand| operand.reg() == value);
        if inst.has_memory() || reads.count() != 1 || inst.extra.has_fixed_explicit {
            return None;
        }
        let is_constant = match values[value].source {
            Source::Constant(index) => {
                function.constants[index as usize].bytes.as_ref()?;
                true
            }
            _ => false,
        };
        let draft = function.decode(inst);
        let (position, width) =
            (0..).zip(draft.operands()).find_map(|(at, operand)| match *operand {
                Operand::Reg(reg, width, Role::Use) | Operand::Tied { source: reg, width, .. } => {
                    (reg == value).then_some((at, width))
                }
                _ => None,
            })?;
        let whole = Fold { value, operand: position, bytes: width.bytes() as u8, commutes: false };
        let op = match inst.opcode {
            Opcode::Native(op) => op,
            Opcode::CopyToFixed | Opcode::CopyFromFixed if !is_constant => return Some(whole),
            Opcode::Call(_) | Opcode::IndirectJump(_) if !is_constant => return Some(whole),
            _ => return None,
        };
        if draft.decorations.rounding().is_some() {
            return None;
        }
        let mut shapes = [Shape::Imm; 4];
        for (shape, operand) in shapes.iter_mut().zip(draft.listed_operands()) {
            match *operand {
                Operand::Reg(reg, width, _) | Operand::Tied { result: reg, width, .. } => {
                    *shape = Shape::register(reg.class(), width);
                }
                Operand::Imm => {}
                _ => return None,
            }
        }
        let memory = op.memory_operands(&shapes[..draft.listed_operands().len()]);
        let bytes_at = |position: u8| {
            memory.bytes(position.into()).filter(|&bytes| is_constant || bytes <= whole.bytes)
        };
        let is_tied = matches!(draft.operands()[usize::from(position)], Operand::Tied { .. });
        if !is_tied && let Some(bytes) = bytes_at(position) {
            return Some(Fold { bytes, ..whole });
        }
        let is_first_of_two = match draft.operands() {
            [Operand::Tied { .. }, Operand::Reg(_, other, Role::Use)] => is_tied && *other == width,
            [Operand::Reg(_, _, Role::Def), _, Operand::Reg(_, other, Role::Use)] => {
                position == 1 && *other == width
            }
            _ => false,
        };
        if !op.commutes() || !is_first_of_two {
            return None;
        }
        // A scalar operation on vectors takes its other lanes from the first source, and one on
        // bytes or words its upper bits.
        let bytes = bytes_at(position + 1)?;
        let is_symmetric = match value.class() {
            RegClass::Vector => bytes >= whole.bytes || width == Width::B64,
            _ => width >= Width::B32,
        };
        is_symmetric.then_some(Fold { value, operand: position + 1, bytes, commutes: true })
    }

    pub fn bytes(self) -> usize {
        self.bytes.into()
    }

    pub fn apply(self, mut inst: Draft, address: Address<VReg>) -> Draft {
        let (operands, at) = (inst.operands_mut(), usize::from(self.operand));
        if self.commutes {
            let other = operands[at].reg().expect("the other source is a register");
            match &mut operands[at - 1] {
                Operand::Reg(first, ..) | Operand::Tied { source: first, .. } => *first = other,
                _ => unreachable!("the first source is a register"),
            }
        }
        operands[at] = Operand::Mem(self.bytes);
        if inst.opcode.is_copy() {
            inst.opcode = Opcode::Copy;
        }
        inst.with_address(address)
    }
}
