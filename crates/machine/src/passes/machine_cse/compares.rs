//! Compares whose answer is in the flags of an earlier instruction, or can be put there.
//!
//! Such a compare must read only registers. They are SSA values, so they are what they were at the
//! earlier instruction, which memory need not be.

use faro_isa::{self as isa, Cond, Width};
use faro_mc::Reloc;

use crate::ids::{Id, InstId, Span};
use crate::ir::inst::{Address, Anchor, Opcode, Operand, Role, flags_reach};
use crate::ir::ssa::{Draft, Function, Inst, RegOperandExt, VReg};
use crate::passes::forward_flags::rewire;
use crate::passes::reorder::{self, Members, WINDOW};

/// How many instructions before a compare are looked at.
const MAX_DISTANCE: usize = 6;

/// How the flags of an earlier instruction answer the questions that are put to a compare's.
#[derive(Clone, Copy)]
enum Reading {
    Same,
    /// The operands were the other way round.
    Swapped,
    /// The carry and overflow flags differ.
    ZeroAndSign,
    /// As that, but the overflow flag is clear too.
    Signed,
    Zero,
    /// The compare is with this number, and the flags are those of the next.
    OneAbove(i64),
    /// Likewise, of the one before.
    OneBelow(i64),
}

impl Reading {
    /// For a compare with `number`, after one of the same register with `subtrahend`.
    fn of_neighbour(number: i64, subtrahend: i64) -> Option<Reading> {
        match subtrahend - number {
            0 => Some(Reading::Same),
            1 => Some(Reading::OneAbove(number)),
            -1 => Some(Reading::OneBelow(number)),
            _ => None,
        }
    }

    fn translate(self, cond: Cond) -> Option<Cond> {
        use Cond::{A, Ae, B, Be, E, G, Ge, L, Le, Ne, Ns, S};
        Some(match (self, cond) {
            (Reading::Same, _) => cond,
            (Reading::Swapped, E | Ne | B | Ae | Be | A | L | Ge | Le | G) => cond.swap(),
            (Reading::ZeroAndSign, E | Ne | S | Ns) | (Reading::Zero, E | Ne) => cond,
            (Reading::Signed, E | Ne | S | Ns | L | Ge | Le | G) => cond,
            // The next number wraps round.
            (Reading::OneAbove(-1) | Reading::OneBelow(0), _) => return None,
            (Reading::OneAbove(0), Ne) | (Reading::OneAbove(_), A) => Ae,
            (Reading::OneAbove(0), E) | (Reading::OneAbove(_), Be) => B,
            (Reading::OneAbove(_), G) => Ge,
            (Reading::OneAbove(_), Le) => L,
            (Reading::OneBelow(_), B) => Be,
            (Reading::OneBelow(_), Ae) => A,
            (Reading::OneBelow(_), L) => Le,
            (Reading::OneBelow(_), Ge) => G,
            _ => return None,
        })
    }

    /// Rewires the compare's readers, if they can all do with this.
    fn apply(self, function: &mut Function, compare: InstId, body: Span<InstId>) -> bool {
        let later = Span { start: InstId(compare.0 + 1), end: body.end };
        matches!(self, Reading::Same)
            || rewire(&mut function.code.insts[later], |cond| self.translate(cond))
    }
}

/// Whether the compare, which lies in `body`, can go because `writer` has left the flags. If so,
/// its readers have been rewired.
pub fn stands_in(
    function: &mut Function,
    writer: InstId,
    compare: InstId,
    body: Span<InstId>,
) -> bool {
    if !names_compared(function, writer, compare) {
        return false;
    }
    let Some(draft) = decode_compare(function, compare) else { return false };
    let writer = function.decode(&function.code.insts[writer]);
    let is_exact = function.code.insts[compare].extra.tests_exact_sum
        && matches!(writer.opcode, Opcode::Native(isa::ADD | isa::SUB | isa::NEG));
    match reading(&writer, &draft) {
        Some(Reading::ZeroAndSign) if is_exact => Reading::Signed.apply(function, compare, body),
        Some(reading) => reading.apply(function, compare, body),
        None => false,
    }
}

/// Moves out of the way what overwrites the flags between a compare and an instruction that could
/// stand in for it, and lets a compare do the work of a sum just after it.
pub fn gather(function: &mut Function, body: Span<InstId>) {
    let mut writers = 0;
    for id in body.iter() {
        let inst = &function.code.insts[id];
        let is_compare =
            inst.sets_live_flags && matches!(inst.opcode, Opcode::Native(isa::CMP | isa::TEST));
        writers += u32::from(inst.writes_flags());
        if is_compare && !take_later_sum(function, id, body) && writers > 2 {
            clear_the_way(function, id, body);
        }
    }
}

/// `cmp x, 4; ..; add t, x, -4` => `sub t, x, 4; ..`
fn take_later_sum(function: &mut Function, compare: InstId, body: Span<InstId>) -> bool {
    for id in (compare.0 + 2..body.end.0).take(MAX_DISTANCE).map(InstId) {
        let sum = &function.code.insts[id];
        if matches!(sum.opcode, Opcode::Native(isa::ADD | isa::LEA))
            && is_free(sum)
            && names_compared(function, id, compare)
            && let Some(test) = decode_compare(function, compare)
            && let Some((subtraction, reading)) =
                as_subtraction(function, &function.decode(sum), &test)
            && reading.apply(function, compare, body)
        {
            function.replace(
                compare,
                &Draft { sets_live_flags: true, ..subtraction }.in_place_of(&test),
            );
            function.delete(id);
            return true;
        }
    }
    false
}

/// Whether the instruction is there only for its explicit result.
fn is_free(inst: &Inst) -> bool {
    !inst.sets_live_flags && inst.extra.cse_key.is_none() && !inst.has_implicit()
}

fn clear_the_way(function: &mut Function, compare: InstId, body: Span<InstId>) -> Option<()> {
    let (insts, end) = (function.code.insts.as_slice(), compare.index());
    let tested = function.operands(&insts[end]).first()?.reg();
    let answers = |&index: &usize| {
        let inst = &insts[index];
        function.operands(inst).iter().any(|operand| operand.reg() == tested)
            && inst.writes_flags()
            && decode_compare(function, compare)
                .is_some_and(|compare| reading(&function.decode(inst), &compare).is_some())
    };
    let start = (body.start.index()..end).rev().take(WINDOW - 1).find(answers)?;
    let in_the_way = (start + 1..end).filter(|&index| insts[index].writes_flags());
    let in_the_way: Members = in_the_way.fold(0, |members, index| members | 1 << (index - start));
    let last_in_the_way = start + in_the_way.checked_ilog2()? as usize;
    let readers = &insts[end + 1..body.end.index().min(start + WINDOW)];
    let last_reader = readers[..flags_reach(readers)].iter().rposition(Inst::reads_flags);
    // Either the earlier instruction moves down past them, or the compare moves up.
    if !reorder::defer(function, body, start..last_in_the_way + 1, 1, in_the_way) {
        let window = start..end + 2 + last_reader?;
        reorder::defer(function, body, window, in_the_way, 1 << (end - start));
    }
    Some(())
}

/// Like [`stands_in`], for a writer shortly before the compare that needs some help: `x - 4` made
/// by `lea` becomes `sub`, and an `add` that would overwrite its flags becomes `lea`.
pub fn arrange_writer(
    function: &mut Function,
    compare: InstId,
    body: Span<InstId>,
) -> Option<InstId> {
    let before = (body.start.0..compare.0).rev().take(MAX_DISTANCE).map(InstId);
    let may_answer = |&id: &InstId| {
        let inst = &function.code.insts[id];
        (inst.writes_flags() || inst.opcode == Opcode::Native(isa::LEA))
            && names_compared(function, id, compare)
    };
    before.clone().find(may_answer)?;
    let draft = decode_compare(function, compare)?;
    let mut in_the_way = None;
    for id in before {
        let inst = function.code.insts[id];
        if inst.reads_flags() {
            return None;
        }
        if !inst.writes_flags() && inst.opcode != Opcode::Native(isa::LEA) {
            continue;
        }
        let earlier = function.decode(&inst);
        let is_free = is_free(&inst);
        if is_free
            && let Some((subtraction, reading)) = as_subtraction(function, &earlier, &draft)
            && reading.apply(function, compare, body)
        {
            function.replace(id, &subtraction.in_place_of(&earlier));
        } else if !inst.writes_flags() {
            continue;
        } else if in_the_way.is_none() {
            if !is_free {
                return None;
            }
            // A scaled `lea` is longer than the compare that it would save.
            let lea = earlier.as_lea().filter(|lea| lea.address.base.is_some())?;
            in_the_way = Some((id, lea));
            continue;
        } else if !stands_in(function, id, compare, body) {
            return None;
        }
        if let Some((addition, lea)) = in_the_way {
            function.replace(addition, &lea);
        }
        return Some(id);
    }
    None
}

/// Whether the instruction has the compare's first register, as any must that stands in for it. This
/// is much quicker to ask than what it computes.
#[inline]
fn names_compared(function: &Function, id: InstId, compare: InstId) -> bool {
    let [operands, compared] = [id, compare].map(|id| function.operands(&function.code.insts[id]));
    compared.first().is_some_and(|first| operands.iter().any(|each| each.vreg() == first.vreg()))
}

fn decode_compare(function: &Function, id: InstId) -> Option<Draft> {
    let compare = &function.code.insts[id];
    let only_reads = |operand| matches!(operand, &Operand::Reg(_, _, Role::Use) | Operand::Imm);
    (!compare.has_implicit() && compare.operands().iter().all(only_reads))
        .then(|| function.decode(compare))
}

fn reading(writer: &Draft, compare: &Draft) -> Option<Reading> {
    let (Opcode::Native(written), Opcode::Native(op)) = (writer.opcode, compare.opcode) else {
        return None;
    };
    let is_repeat = op == written
        && (writer.operands(), writer.immediate) == (compare.operands(), compare.immediate);
    if is_repeat && !op.reads_flags() {
        return (!compare.operands().is_empty()).then_some(Reading::Same);
    }
    if let (Some((x, number)), Some((first, subtrahend))) =
        (with_number(compare), with_number(writer))
        && x == first
    {
        return Reading::of_neighbour(number, subtrahend);
    }
    match (op, compare.operands(), writer.operands()) {
        (isa::CMP, &[x, y], &[Operand::Tied { source, width, .. }, second])
            if written == isa::XOR && y != Operand::Imm =>
        {
            let first = Operand::read(source, width);
            ([x, y] == [first, second] || [y, x] == [first, second]).then_some(Reading::Zero)
        }
        (isa::CMP, &[x, y], &[first, second]) if matches!(written, isa::SUB | isa::CMP) => {
            let first = match first {
                Operand::Tied { source, width, .. } => Operand::read(source, width),
                _ => first,
            };
            if (x, y) == (first, second) && compare.immediate == writer.immediate {
                return Some(Reading::Same);
            }
            ((y, x) == (first, second)).then_some(Reading::Swapped)
        }
        (
            isa::TEST,
            &[x @ Operand::Reg(tested, width, _), y],
            &[Operand::Tied { result, width: at, .. } | Operand::Reg(result, at, Role::Def), ..],
        ) if x == y && result == tested => {
            let reading = match written {
                // The linker may turn this addition into a `lea`.
                _ if matches!(writer.address.anchor, Anchor::Symbol(_, Reloc::GotTpOff)) => {
                    return None;
                }
                isa::AND | isa::OR | isa::XOR | isa::ANDN => Reading::Same,
                // These set the carry and overflow flags, which `test` clears. A shift by a register,
                // which may be 0 and leave all flags alone, is never selected as one of them.
                isa::ADD | isa::SUB | isa::ADC | isa::SBB | isa::NEG => Reading::ZeroAndSign,
                isa::BLSR | isa::BLSI | isa::SHL | isa::SHR | isa::SAR => Reading::ZeroAndSign,
                isa::LZCNT | isa::TZCNT | isa::POPCNT => Reading::Zero,
                _ => return None,
            };
            // A 32-bit result has a clear upper half, and a short mask leaves nothing above it.
            let is_masked = written == isa::AND
                && writer.operands()[1] == Operand::Imm
                && width < at
                && writer.immediate >> width.bits() == 0;
            let has_same_bits = is_masked || (at, width) == (Width::B32, Width::B64);
            if at == width { Some(reading) } else { has_same_bits.then_some(Reading::Zero) }
        }
        _ => None,
    }
}

/// The register and the number, if the instruction sets the flags as their compare would.
fn with_number(inst: &Draft) -> Option<(Operand<VReg>, i64)> {
    match (inst.opcode, inst.operands()) {
        (Opcode::Native(isa::CMP), &[x @ Operand::Reg(..), Operand::Imm]) => {
            Some((x, inst.immediate))
        }
        (Opcode::Native(isa::SUB), &[Operand::Tied { source, width, .. }, Operand::Imm]) => {
            Some((Operand::read(source, width), inst.immediate))
        }
        (Opcode::Native(isa::TEST), &[x, y]) if x == y => Some((x, 0)),
        _ => None,
    }
}

/// `x + c` as `sub x, -c`, if the compare is of `x` with a number that close to `-c`.
fn as_subtraction(function: &Function, sum: &Draft, compare: &Draft) -> Option<(Draft, Reading)> {
    let (Operand::Reg(source, width, _), number) = with_number(compare)? else { return None };
    let (result, addend) = match (sum.opcode, sum.operands()) {
        (Opcode::Native(isa::LEA), &[Operand::Reg(result, at, _), _])
            if at == width && sum.address == Address::at(source, sum.address.displacement) =>
        {
            (result, sum.address.displacement.into())
        }
        (
            Opcode::Native(isa::ADD),
            &[Operand::Tied { result, source: x, width: at }, Operand::Imm],
        ) if (x, at) == (source, width) => (result, sum.immediate),
        _ => return None,
    };
    let subtrahend = i64::from(i32::try_from(-addend).ok()?);
    let reading = Reading::of_neighbour(number, subtrahend)?;
    let subtraction =
        Draft::native(isa::SUB, &[Operand::Tied { result, source, width }, Operand::Imm]);
    (width >= Width::B32 && !is_shared_constant(function, source))
        .then(|| (subtraction.with_immediate(subtrahend), reading))
}

/// Such a register may not be overwritten.
pub(in crate::passes) fn is_shared_constant(function: &Function, reg: VReg) -> bool {
    function.constants.binary_search_by_key(&reg, |constant| constant.reg).is_ok()
}
