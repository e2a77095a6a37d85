//! Which neighbouring integer instructions may change places, in SSA form.

use std::ops::Range;

use faro_isa::{self as isa, RegClass};
use smallvec::SmallVec;

use crate::ids::{InstId, Span};
use crate::ir::inst::{Address, Opcode, Operand, Role};
use crate::ir::ssa::{Function, Inst, RegOperandExt, VReg};

/// The most instructions that are reordered at once.
pub(super) const WINDOW: usize = 10;

/// Some instructions of a window, a bit for each.
pub(super) type Members = u16;

/// Whether it is integer code that does nothing but give results, set flags and access plain memory.
pub(super) fn is_movable(function: &Function, inst: &Inst) -> bool {
    use isa::{ADC, ADD, AND, BT, CMP, MOV, OR, SBB, SUB, TEST, XOR};
    let (Opcode::Native(op) | Opcode::Idiom(op)) = inst.opcode else {
        return inst.opcode == Opcode::Deleted;
    };
    let operands = function.operands(inst);
    let is_known = matches!(op, MOV | CMP | TEST | BT | ADD | SUB | ADC | SBB | AND | OR | XOR)
        || operands.iter().any(|operand| operand.is_def())
        || (op.reads_flags() && inst.operands().len() == 1);
    is_known
        && !inst.has_implicit()
        && !inst.extra.has_fixed_explicit
        && operands.iter().all(|operand| operand.reg().class() == RegClass::Gpr)
}

/// What a movable instruction does in memory.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub address: Address<VReg>,
    pub bytes: u8,
    pub is_write: bool,
}

impl Access {
    pub fn of(function: &Function, inst: &Inst) -> Option<Access> {
        let Opcode::Native(op) = inst.opcode else { return None };
        let (position, bytes) =
            inst.operands().iter().enumerate().find_map(|(position, operand)| match *operand {
                Operand::Mem(bytes) if op != isa::LEA => Some((position, bytes)),
                _ => None,
            })?;
        let is_write = position == 0 && !matches!(op, isa::CMP | isa::TEST);
        Some(Access { address: function.decode(inst).address, bytes, is_write })
    }

    /// Whether the two must keep their order. Only different offsets from one address tell them apart.
    pub fn conflicts_with(&self, function: &Function, other: &Access) -> bool {
        let (own, theirs) = (self.address.displacement, other.address.displacement);
        let ends_before = |start: i32, bytes: u8, next: i32| {
            i64::from(start) + i64::from(bytes) <= i64::from(next)
        };
        let are_apart = Address { displacement: theirs, ..self.address } == other.address
            && (ends_before(own, self.bytes, theirs) || ends_before(theirs, other.bytes, own));
        function.info.has_ordered_accesses || ((self.is_write || other.is_write) && !are_apart)
    }
}

/// Whether `later` has to stay after `earlier`, the flags aside. It also stays if it overwrites a
/// value that `earlier` reads, which would then need a copy.
fn depends(function: &Function, earlier: &Inst, later: &Inst) -> bool {
    let operands = function.operands(later);
    let is_overwritten = |reg| {
        operands.array_windows().any(|[source, result]| {
            result.role() == Role::Tied && source.reg() == reg && later.as_lea().is_none()
        })
    };
    let shares_register = function.operands(earlier).iter().any(|operand| {
        if operand.is_def() {
            operands.iter().any(|own| own.reg() == operand.reg())
        } else {
            is_overwritten(operand.reg())
        }
    });
    shares_register
        || Access::of(function, earlier).is_some_and(|first| {
            Access::of(function, later).is_some_and(|next| first.conflicts_with(function, &next))
        })
}

/// Moves the `late` instructions of a window, and all that depend on them, after the others. It
/// changes nothing, and says so, if that would take one of the `early` ones along.
///
/// The window lies within `body`, and ends before its terminator.
pub(super) fn defer(
    function: &mut Function,
    body: Span<InstId>,
    window: Range<usize>,
    mut late: Members,
    early: Members,
) -> bool {
    let insts = &function.code.insts.as_slice()[window.clone()];
    if !insts.iter().all(|inst| is_movable(function, inst)) {
        return false;
    }
    let has = |members: Members, index: usize| members >> index & 1 == 1;
    // For each instruction, the last one before it that writes the flags.
    let (mut writers, mut writer) = ([None; WINDOW], None);
    for (index, inst) in insts.iter().enumerate() {
        writers[index] = writer;
        let follows = |earlier: usize| {
            has(late, earlier)
                && ((writer == Some(earlier) && inst.reads_flags())
                    || depends(function, &insts[earlier], inst))
        };
        if !has(late, index) && (0..index).any(follows) {
            late |= 1 << index;
        }
        if inst.writes_flags() {
            writer = Some(index);
        }
    }
    if late & early != 0 {
        return false;
    }
    let mut order: SmallVec<[usize; WINDOW]> = (0..insts.len()).collect();
    order.sort_by_key(|&index| has(late, index));
    let mut new_writer = None;
    for &index in &order {
        if insts[index].reads_flags() && writers[index] != new_writer {
            return false;
        }
        if insts[index].writes_flags() {
            new_writer = Some(index);
        }
    }
    let is_read_later = |writer: usize| {
        insts[writer].sets_live_flags
            && may_read_flags(&function.code.insts.as_slice()[window.end..body.end.0 as usize])
    };
    if new_writer != writer && writer.is_some_and(is_read_later) {
        return false;
    }
    // With its own tag, an instruction that moves up would have debug notes take effect early.
    let first_tag = insts[0].debug_tag;
    let moved = |index: usize| {
        let debug_tag = if has(late, index) { insts[index].debug_tag } else { first_tag };
        Inst { debug_tag, ..insts[index] }
    };
    let reordered: SmallVec<[Inst; WINDOW]> = order.into_iter().map(moved).collect();
    function.code.insts.as_mut_slice()[window].copy_from_slice(&reordered);
    true
}

/// Whether the flags may be read as they stand before the rest of a block.
fn may_read_flags(rest: &[Inst]) -> bool {
    let mut near = rest.iter().take(WINDOW);
    near.find(|inst| inst.reads_flags() || inst.writes_flags() || inst.opcode == Opcode::Return)
        .is_none_or(Inst::reads_flags)
}
