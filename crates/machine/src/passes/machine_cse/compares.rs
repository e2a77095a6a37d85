//! Compares whose answer is in the flags of an earlier instruction, or can be put there.
//!
//! Such a compare must read only registers. They are SSA values, so they are what they were at the
//! earlier instruction, which memory need not be.

use faro_isa::{self as isa, Cond, Width};
use faro_mc::Reloc;

use crate::ids::{InstId, Span};
use crate::ir::inst::{Address, Anchor, Opcode, Operand, Role};
use crate::ir::ssa::{Draft, Function, VReg};
use crate::passes::forward_flags::rewire;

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
    Zero,
    /// The compare is with this number, and the flags are those of the next.
    OneAbove(i64),
    /// Likewise, of the one before.
    OneBelow(i64),
}

impl Reading {
    fn translate(self, cond: Cond) -> Option<Cond> {
        use Cond::{A, Ae, B, Be, E, G, Ge, L, Le, Ne, Ns, S};
        Some(match (self, cond) {
            (Reading::Same, _) => cond,
            (Reading::Swapped, E | Ne | B | Ae | Be | A | L | Ge | Le | G) => cond.swap(),
            (Reading::ZeroAndSign, E | Ne | S | Ns) | (Reading::Zero, E | Ne) => cond,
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
    let Some(draft) = decode_compare(function, compare) else { return false };
    reading(&function.decode(&function.code.insts[writer]), &draft)
        .is_some_and(|reading| reading.apply(function, compare, body))
}

/// Like [`stands_in`], for a writer shortly before the compare that needs some help: `x - 4` made
/// by `lea` becomes `sub`, and an `add` that would overwrite its flags becomes `lea`.
pub fn arrange_writer(
    function: &mut Function,
    compare: InstId,
    body: Span<InstId>,
) -> Option<InstId> {
    let draft = decode_compare(function, compare)?;
    let mut in_the_way = None;
    for id in (body.start.0..compare.0).rev().take(MAX_DISTANCE).map(InstId) {
        let inst = function.code.insts[id];
        if inst.reads_flags() {
            return None;
        }
        if !inst.writes_flags() && inst.opcode != Opcode::Native(isa::LEA) {
            continue;
        }
        let earlier = function.decode(&inst);
        let is_free = !inst.sets_live_flags && inst.extra.cse_key.is_none() && !inst.has_implicit();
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
            in_the_way = Some((id, as_lea(&earlier)?));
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
    if op == written && !op.reads_flags() && writer.operands() == compare.operands() {
        let is_same = !compare.operands().is_empty() && compare.immediate == writer.immediate;
        return is_same.then_some(Reading::Same);
    }
    match (op, compare.operands(), writer.operands()) {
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

/// `x + c` as `sub x, -c`, if the compare is of `x` with a number that close to `-c`.
fn as_subtraction(function: &Function, sum: &Draft, compare: &Draft) -> Option<(Draft, Reading)> {
    let (source, width, number) = match (compare.opcode, compare.operands()) {
        (Opcode::Native(isa::CMP), &[Operand::Reg(x, width, _), Operand::Imm]) => {
            (x, width, compare.immediate)
        }
        (Opcode::Native(isa::TEST), &[first @ Operand::Reg(x, width, _), y]) if first == y => {
            (x, width, 0)
        }
        _ => return None,
    };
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
    let reading = match subtrahend - number {
        0 => Reading::Same,
        1 => Reading::OneAbove(number),
        -1 => Reading::OneBelow(number),
        _ => return None,
    };
    let subtraction =
        Draft::native(isa::SUB, &[Operand::Tied { result, source, width }, Operand::Imm]);
    (width >= Width::B32 && !is_shared_constant(function, source))
        .then(|| (subtraction.with_immediate(subtrahend), reading))
}

/// Such a register may not be overwritten.
pub(in crate::passes) fn is_shared_constant(function: &Function, reg: VReg) -> bool {
    function.constants.binary_search_by_key(&reg, |constant| constant.reg).is_ok()
}

fn as_lea(addition: &Draft) -> Option<Draft> {
    let (Opcode::Native(isa::ADD), &[Operand::Tied { result, source, width }, other]) =
        (addition.opcode, addition.operands())
    else {
        return None;
    };
    let address = match other {
        _ if width < Width::B32 => return None,
        Operand::Imm => Address::at(source, addition.immediate as i32),
        Operand::Reg(index, ..) => Address::indexed(Some(source), index, 1),
        _ => return None,
    };
    let lea = Draft::native(isa::LEA, &[Operand::def(result, width), Operand::Mem(0)]);
    Some(lea.with_address(address).in_place_of(addition))
}
