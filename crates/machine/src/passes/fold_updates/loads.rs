//! `mov t, [m]; ..; cmp x, t` => `cmp x, [m]`
//!
//! The load never passes a store. Where one lies between the two, a compare moves up before it instead.

use faro_isa as isa;
use faro_mc::Reloc;

use crate::ids::{Id, IdVec, InstId};
use crate::ir::inst::{Anchor, Opcode, Operand};
use crate::ir::ssa::{Draft, Function, Inst, RegOperandExt, VReg};
use crate::passes::machine_cse::is_shared_constant;

/// How many instructions after a load are searched for its user.
const MAX_DISTANCE: usize = 8;

pub fn fold(function: &mut Function, uses: &IdVec<VReg, u32>) {
    for block in function.code.cfg.blocks.ids() {
        let body = function.code.cfg.blocks[block].insts;
        for id in body.iter() {
            let inst = &function.code.insts[id];
            if let (Opcode::Native(isa::MOV | isa::MOVZX), &[Operand::Reg(..), Operand::Mem(bytes)]) =
                (inst.opcode, inst.operands())
                && !matches!(inst.address.anchor, Anchor::Symbol(_, reloc) if reloc != Reloc::None)
                && let value = function.operands(inst)[0].reg()
                && uses[value] <= 2
            {
                let end = body.end.index().min(id.index() + 1 + MAX_DISTANCE);
                fold_load(function, uses, Load { id, value, bytes }, end);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Load {
    id: InstId,
    value: VReg,
    bytes: u8,
}

/// Folds the load into its user, if that comes before `end`.
fn fold_load(
    function: &mut Function,
    uses: &IdVec<VReg, u32>,
    load: Load,
    end: usize,
) -> Option<()> {
    let (insts, start) = (function.code.insts.as_slice(), load.id.index() + 1);
    let reads = |inst: &Inst| function.operands(inst).iter().any(|each| each.reg() == load.value);
    let at = start + insts[start..end].iter().position(reads)?;
    if insts[at].has_memory() || insts[at].has_implicit() {
        return None;
    }
    let mut fused = with_memory(function, uses, load, &insts[at])?;
    fused.address = function.decode(&function.code.insts[load.id]).address;
    let barrier = (start..at).find(|&index| !may_pass(function, &fused, &insts[index]));
    if let Some(barrier) = barrier {
        let defines_operand = |inst: &Inst| {
            let is_read = |reg| fused.operands().iter().any(|operand| operand.reg() == Some(reg));
            function.results(inst).any(is_read)
        };
        let is_obstacle =
            |inst: &Inst| inst.reads_flags() || inst.writes_flags() || defines_operand(inst);
        if !is_compare(fused.opcode) || insts[barrier..at].iter().any(is_obstacle) {
            return None;
        }
        // Its own record would have debug notes take effect early.
        fused.debug_tag = 0;
    }
    function.replace(InstId::from(at), &fused);
    function.delete(load.id);
    function.code.insts.as_mut_slice()[barrier.unwrap_or(at)..=at].rotate_right(1);
    Some(())
}

fn is_compare(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Native(isa::CMP | isa::TEST))
}

/// Whether the load that `fused` does may come after the instruction.
fn may_pass(function: &Function, fused: &Draft, inst: &Inst) -> bool {
    let is_address = |reg| [fused.address.base, fused.address.index].contains(&Some(reg));
    match (inst.opcode, function.decode(inst).operands()) {
        (Opcode::Deleted, _) => true,
        _ if inst.has_implicit() => false,
        // The address would need a copy.
        (_, &[Operand::Tied { source, .. }, ..]) if is_address(source) => false,
        (Opcode::Native(isa::LEA), _) => true,
        (
            Opcode::Native(isa::MOV | isa::MOVZX | isa::MOVSX | isa::MOVSXD),
            [Operand::Reg(..), Operand::Mem(_)],
        ) => !function.info.has_ordered_accesses,
        // An instruction that gives nothing is there for its effect.
        (opcode, _) => {
            (matches!(opcode, Opcode::Native(_) | Opcode::Idiom(_)) || opcode.is_copy())
                && !inst.has_memory()
                && (is_compare(opcode) || function.results(inst).next().is_some())
        }
    }
}

/// The user with a memory operand of just the load's size, if it has all the uses of the value.
fn with_memory(
    function: &Function,
    uses: &IdVec<VReg, u32>,
    load: Load,
    user: &Inst,
) -> Option<Draft> {
    use isa::{ADC, ADD, AND, CMP, IMUL, OR, RORX, SBB, SUB, TEST, XOR};
    let Opcode::Native(op @ (ADC | ADD | AND | CMP | IMUL | OR | RORX | SBB | SUB | TEST | XOR)) =
        user.opcode
    else {
        return None;
    };
    let mut fused = function.decode(user);
    let (&[first, second] | &[first, second, Operand::Imm]) = fused.operands() else { return None };
    let width = isa::Width::from_bytes(load.bytes.into())?;
    let (loaded, memory) = (Operand::read(load.value, width), Operand::Mem(load.bytes));
    let operands = match (first, second) {
        _ if op == TEST && [first, second] == [loaded; 2] => {
            (fused.opcode, fused.immediate) = (Opcode::Native(CMP), 0);
            [memory, Operand::Imm]
        }
        _ if uses[load.value] != 1 => return None,
        _ if first == loaded => [memory, second],
        _ if second == loaded && op == TEST => [memory, first],
        _ if second == loaded => [first, memory],
        // Below 32 bits, the result keeps the upper bits of the operand that it overwrites.
        (Operand::Tied { result, source, width: at }, Operand::Reg(other, ..))
            if (source, at) == (load.value, width)
                && width >= isa::Width::B32
                && op.commutes()
                && uses[other] == 1
                && !is_shared_constant(function, other) =>
        {
            [Operand::Tied { result, source: other, width }, memory]
        }
        _ => return None,
    };
    fused.operands_mut()[..2].copy_from_slice(&operands);
    Some(fused)
}
