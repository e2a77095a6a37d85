//! Removes a copy between two registers by exchanging their names in the instructions
//! beside it, up to one that can move the value for nothing:
//!
//! | Before | After |
//! |---|---|
//! | `mov eax, edi; shl eax, 4; add eax, 8` | `shl edi, 4; lea eax, [rdi + 8]` |
//! | `mov eax, esi; movzx esi, dil; or eax, esi` | `movzx eax, dil; or eax, esi` |
//! | `imul ebx, ecx, 7; xor ebx, 1; mov edi, ebx` | `imul edi, ecx, 7; xor edi, 1` |
//!
//! Outside that stretch every live value is where it was, so nothing else has to know.

use faro_isa::{self as isa, Cond, Reg, RegClass, RegSet, Width};
use smallvec::SmallVec;

use crate::ir::allocated::{Inst, Move, Storage};
use crate::ir::inst::{Opcode, Operand, Role};

/// How many instructions on each side of a copy are looked at.
const REACH: usize = 12;

/// `live_out` may have more registers than are live after the block.
pub(super) fn in_block(body: &mut [Inst], live_out: RegSet) {
    for index in 0..body.len() {
        let Some(Move { to: Storage::Reg(to), from: Storage::Reg(from), .. }) =
            body[index].as_move()
        else {
            continue;
        };
        // Not every instruction can name the vector registers from 16 on.
        if to.class() == RegClass::Mask || to.number().max(from.number()) >= 16 {
            continue;
        }
        let pair = Pair { to, from };
        let (earlier, rest) = body.split_at_mut(index);
        let (copy, later) = rest.split_first_mut().expect("the copy is there");
        let (mentions, live) = pair.mentions(later, live_out);
        if pair.absorb_below(later, &mentions)
            || (!live.contains(from) && pair.absorb_above(earlier))
        {
            copy.opcode = Opcode::Deleted;
        }
    }
}

/// The registers of a copy.
#[derive(Clone, Copy)]
struct Pair {
    to: Reg,
    from: Reg,
}

/// An instruction that names one of the pair. The sets have no other registers.
struct Mention {
    index: usize,
    reads: RegSet,
    writes: RegSet,
    live_after: RegSet,
}

type Rewrites = SmallVec<[(usize, Inst); 4]>;

fn commit(code: &mut [Inst], rewrites: Rewrites) {
    for (index, inst) in rewrites {
        code[index] = inst;
        if inst.as_move().is_some_and(|copy| copy.to == copy.from) {
            code[index].opcode = Opcode::Deleted;
        }
    }
}

impl Pair {
    fn both(self) -> RegSet {
        RegSet::from(self.to) | self.from
    }

    fn exchanged(self, reg: Reg) -> Reg {
        match reg {
            _ if reg == self.to => self.from,
            _ if reg == self.from => self.to,
            _ => reg,
        }
    }

    /// What the instruction reads and writes of the pair.
    #[inline]
    fn touched_by(self, inst: &Inst) -> (RegSet, RegSet) {
        match inst.opcode {
            Opcode::Deleted => (RegSet::EMPTY, RegSet::EMPTY),
            _ => (inst.reads() & self.both(), inst.writes() & self.both()),
        }
    }

    /// Whether the instruction would take any other register in place of one of the pair.
    fn can_rename(self, inst: &Inst) -> bool {
        let is_constrained =
            |operand: &_| matches!(operand, Operand::Reg(_, _, Role::EarlyDef | Role::LateUse));
        matches!(inst.opcode, Opcode::Native(_) | Opcode::Idiom(_) | Opcode::Copy)
            && !inst.operands().iter().any(is_constrained)
            && !inst.address.is_gather()
            && ((inst.extra.reads | inst.extra.writes) & self.both()).is_empty()
    }

    /// The mentions after the copy that can be renamed, and which of the pair are live before them.
    fn mentions(self, later: &[Inst], live_out: RegSet) -> (SmallVec<[Mention; 8]>, RegSet) {
        let mut mentions = SmallVec::<[Mention; 8]>::new();
        let live_beyond =
            |count| if count >= later.len() { live_out & self.both() } else { self.both() };
        let mut live = live_beyond(REACH);
        for (index, inst) in later.iter().enumerate().take(REACH) {
            let (reads, writes) = self.touched_by(inst);
            if (reads | writes).is_empty() {
                continue;
            }
            if !self.can_rename(inst) {
                live = (live_beyond(index + 1) - writes) | reads;
                break;
            }
            mentions.push(Mention { index, reads, writes, live_after: RegSet::EMPTY });
        }
        for mention in mentions.iter_mut().rev() {
            mention.live_after = live;
            live = (live - mention.writes) | mention.reads;
        }
        (mentions, live)
    }

    /// Without the copy, `from` at first stands for both registers. Once one of them is written, the
    /// two have each other's values. That ends where whatever is misplaced is dead or written anew.
    fn absorb_below(self, later: &mut [Inst], mentions: &[Mention]) -> bool {
        let mut rewrites = Rewrites::new();
        let mut misplaced = RegSet::from(self.to);
        for &Mention { index, writes, live_after, .. } in mentions {
            let is_exchanged = misplaced == self.both();
            let source = |reg| if misplaced.contains(reg) { self.exchanged(reg) } else { reg };
            if (misplaced & (live_after - writes)).is_empty()
                && let Some(last) = renamed(&later[index], source, |reg| reg)
            {
                rewrites.push((index, last));
                commit(later, rewrites);
                return true;
            }
            // `from` would be overwritten while it still holds its own value.
            if !is_exchanged
                && writes.contains(self.to)
                && (live_after - writes).contains(self.from)
            {
                return false;
            }
            let Some(new) = renamed(&later[index], source, |reg| self.exchanged(reg)) else {
                return false;
            };
            rewrites.push((index, new));
            if !writes.is_empty() {
                misplaced = self.both();
            }
        }
        false
    }

    /// For a copy whose source dies: the two have each other's values from an instruction on that
    /// makes all that is live of them.
    fn absorb_above(self, earlier: &mut [Inst]) -> bool {
        let mut rewrites = Rewrites::new();
        let mut live = RegSet::from(self.from);
        let exchanged = |reg| self.exchanged(reg);
        for (index, inst) in earlier.iter().enumerate().rev().take(REACH) {
            let (reads, writes) = self.touched_by(inst);
            if (reads | writes).is_empty() {
                continue;
            }
            if !self.can_rename(inst) {
                return false;
            }
            if (live - writes).is_empty()
                && let Some(first) = renamed(inst, |reg| reg, exchanged)
            {
                rewrites.push((index, first));
                commit(earlier, rewrites);
                return true;
            }
            rewrites.push((index, inst.map(inst.extra, |reg, _, _| exchanged(reg))));
            live = (live - writes) | reads;
        }
        false
    }
}

/// The instruction that gives the same result with its two operands exchanged.
fn commuted(op: isa::Op) -> Option<isa::Op> {
    if op.commutes() {
        return Some(op);
    }
    Cond::ALL.into_iter().find(|cond| cond.cmov() == op).map(|cond| cond.invert().cmov())
}

/// The instruction with other sources and results. If that parts a tied pair, it needs another form.
fn renamed(inst: &Inst, source: impl Fn(Reg) -> Reg, result: impl Fn(Reg) -> Reg) -> Option<Inst> {
    let mut new =
        inst.map(inst.extra, |reg, _, role| if role.is_def() { result(reg) } else { source(reg) });
    let is_parted =
        |operand: &_| matches!(*operand, Operand::Tied { result, source, .. } if result != source);
    if !new.operands().iter().any(is_parted) {
        return Some(new);
    }
    match (new.opcode, new.operands()) {
        // Below 32 bits, the result keeps the upper bits of the operand that it overwrites.
        (
            Opcode::Native(op),
            &[Operand::Tied { result, source, width }, Operand::Reg(other, ..)],
        ) if other == result
            && result.class() == RegClass::Gpr
            && width >= Width::B32
            && let Some(commuted) = commuted(op) =>
        {
            new.opcode = Opcode::Native(commuted);
            let tied = Operand::Tied { result, source: other, width };
            new.operands_mut().copy_from_slice(&[tied, Operand::read(source, width)]);
            Some(new)
        }
        (Opcode::Native(isa::ADD | isa::SUB | isa::SHL), _) if !new.sets_live_flags => new.as_lea(),
        _ => None,
    }
}
