//! Gives the operands of inline assembly to the allocator.
//!
//! The allocator knows only "any register" and "this register", cannot tie an operand beside a fixed
//! input or place the result of a branch, and lets an input sit in a clobbered register. Where that is
//! not enough, the operand is pinned to a register here.

use super::*;
use crate::mir::{Address, GPRS, Implicit, R12_TO_R15, Role, Shown, VECTORS};
use faro_dag::{AsmId, AsmInput, AsmOperand, AsmOutput};
use faro_isa::{self as isa, Cond};
use smallvec::SmallVec;

const ANY_GPR: u32 = GPRS & !Reg::RSP.bit();
/// The frame may keep these two for itself.
const LAST_RESORT: u32 = Reg::RBX.bit() | Reg::RBP.bit();

/// A register of the statement, with what goes in and what comes out.
#[derive(Clone, Copy)]
struct Seat {
    allowed: u32,
    input: Option<(Reg, Width)>,
    output: Option<(Reg, Width)>,
    is_early: bool,
}

impl Seat {
    fn is_pinned(&self) -> bool {
        self.allowed.is_power_of_two()
    }

    fn class(&self) -> u32 {
        if self.allowed & GPRS != 0 { ANY_GPR } else { VECTORS }
    }

    fn is_tied(&self) -> bool {
        self.input.is_some() && self.output.is_some()
    }

    /// Whether the two need different registers.
    fn meets(&self, other: &Seat) -> bool {
        let starts = |seat: &Seat| seat.input.is_some() || seat.is_early;
        (starts(self) && starts(other)) || (self.output.is_some() && other.output.is_some())
    }
}

type Seats = SmallVec<[Seat; 8]>;

impl Selector<'_> {
    pub(super) fn inline_asm(&mut self, value: Value, id: AsmId) -> Reg {
        let (dag, asm) = (self.dag, &self.dag.tables.asms[id.index()]);
        let mut seats = Seats::new();
        let mut flags = SmallVec::<[(Cond, Reg); 2]>::new();
        let mut outputs = SmallVec::<[Shown; 8]>::new();
        for (index, output) in (0..).zip(&asm.outputs) {
            outputs.push(match *output {
                AsmOutput::Register { ty, allowed, is_early } => {
                    let output = Some((self.result_reg(value, index, class_of(ty)), width_of(ty)));
                    seats.push(Seat { allowed: allowed as u32, input: None, output, is_early });
                    Shown::Register(seats.len() as u32 - 1, width_of(ty))
                }
                AsmOutput::Flag(condition) => {
                    flags.extend(
                        self.results
                            .get(&(value, index))
                            .map(|&reg| (Cond::ALL[usize::from(condition)], reg)),
                    );
                    Shown::Other(AsmOperand::Number(0))
                }
            });
        }
        let mut inputs = SmallVec::<[Shown; 8]>::new();
        for (&operand, &how) in dag.operands(value).iter().zip(&asm.inputs) {
            inputs.push(self.seat_input(operand, how, &outputs, &mut seats));
        }
        if let Err(message) =
            pin(&mut seats, asm.clobbers as u32, value == dag.terminator(self.block))
        {
            return self.refuse(Type::I64, format!("inline assembly: {message}"));
        }
        self.separate_inputs(&mut seats);

        let (hidden, positions) = hidden_operands(&seats, asm.clobbers as u32);
        let first = self.mir.shown.len() as i64;
        self.mir.shown.extend(asm.shown.iter().map(|&operand| {
            let shown = match operand {
                AsmOperand::Input(index) => inputs[index],
                AsmOperand::Output(index) => outputs[index],
                other => Shown::Other(other),
            };
            match shown {
                Shown::Register(seat, width) => Shown::Register(positions[seat as usize], width),
                Shown::Memory(address, seats) => Shown::Memory(
                    address,
                    seats.map(|seat| seat.map(|seat| positions[seat as usize])),
                ),
                other => other,
            }
        }));
        let written = seats
            .iter()
            .filter(|seat| seat.is_pinned() && seat.output.is_some())
            .fold(0, |set, seat| set | seat.allowed);
        self.push(Inst::new(Opcode::Asm(id), &[]).with_immediate(first)).clobbers =
            asm.clobbers as u32 & !written;
        self.with_implicit(&hidden);
        for (condition, reg) in flags {
            self.push(Inst::native(condition.set(), &[Operand::def(reg, Width::B8)]));
        }
        Reg::NONE
    }

    /// What it shows refers to registers by their seats.
    fn seat_input(
        &mut self,
        value: Value,
        how: AsmInput,
        outputs: &[Shown],
        seats: &mut Seats,
    ) -> Shown {
        let width = width_of(self.dag.ty(value));
        let mut seat = |allowed: u32, reg: Reg| {
            let new = Seat { allowed, input: Some((reg, width)), output: None, is_early: false };
            let is_same = |other: &Seat| {
                (other.allowed, other.input, other.output) == (allowed, new.input, None)
            };
            seats.iter().position(is_same).unwrap_or_else(|| {
                seats.push(new);
                seats.len() - 1
            }) as u32
        };
        match how {
            AsmInput::Register(allowed) => {
                Shown::Register(seat(allowed as u32, self.reg(value)), width)
            }
            AsmInput::Address => {
                let address = self.address(value);
                let registers = [address.base, address.index]
                    .map(|reg| (reg != Reg::NONE).then(|| seat(ANY_GPR, reg)));
                Shown::Memory(Address { base: Reg::NONE, index: Reg::NONE, ..address }, registers)
            }
            AsmInput::Tied(output) => {
                let Shown::Register(seat, _) = outputs[output] else {
                    unreachable!("only a register is tied")
                };
                seats[seat as usize].input = Some((self.reg(value), width));
                Shown::Register(seat, width)
            }
        }
    }

    /// Copies a value that goes in a fixed or tied register and in another one as well.
    fn separate_inputs(&mut self, seats: &mut [Seat]) {
        for index in 0..seats.len() {
            let seat = seats[index];
            let Some((reg, width)) = seat.input.filter(|_| seat.is_pinned() || seat.is_tied())
            else {
                continue;
            };
            if seats
                .iter()
                .filter(|other| other.input.is_some_and(|(other, _)| other == reg))
                .count()
                > 1
            {
                let (op, whole) = if reg.class() == Class::Gpr {
                    (isa::MOV, Width::B64)
                } else {
                    (isa::VMOVAPS, width)
                };
                seats[index].input =
                    Some((self.define(op, reg.class(), whole, &[Arg::reg(reg, whole)]), width));
            }
        }
    }
}

/// Narrows to one register each seat that the allocator could not fill.
fn pin(seats: &mut Seats, clobbers: u32, may_jump: bool) -> Result<(), &'static str> {
    for (index, seat) in seats.iter().enumerate().filter(|(_, seat)| seat.is_pinned()) {
        let clashes = |other: &Seat| {
            (seat.input.is_some() && other.input.is_some())
                || (seat.output.is_some() && other.output.is_some())
        };
        if seats[..index].iter().any(|other| other.allowed == seat.allowed && clashes(other)) {
            return Err("two operands are in one register");
        }
    }
    // With several ties, the allocator keeps their inputs alive beside their outputs.
    let room = |seat: &Seat| 1 + u32::from(seat.is_tied());
    let is_crowded = [ANY_GPR, VECTORS].into_iter().any(|class| {
        let wanted = seats.iter().filter(|seat| seat.class() == class).map(room).sum::<u32>()
            + (clobbers & class).count_ones();
        // One to spare, for the allocator's own moves.
        wanted >= (class & !LAST_RESORT).count_ones()
    });
    let has_fixed_input =
        seats.iter().any(|seat| seat.input.is_some() && seat.allowed != seat.class());
    // Those with the least choice go first.
    let mut order: SmallVec<[usize; 8]> = (0..seats.len()).collect();
    order.sort_by_key(|&index| {
        (seats[index].allowed.count_ones(), !(seats[index].is_tied() || seats[index].is_early))
    });
    for index in order {
        let seat = seats[index];
        let must = is_crowded
            || seat.allowed != seat.class()
            || (seat.is_tied() && has_fixed_input)
            || (seat.output.is_some() && may_jump);
        if seat.is_pinned() || !must {
            continue;
        }
        let taken = seats
            .iter()
            .filter(|other| other.is_pinned() && seat.meets(other))
            .fold(clobbers, |set, other| set | other.allowed);
        let free = seat.allowed & !taken;
        let choices = [free & !LAST_RESORT & !R12_TO_R15, free & !LAST_RESORT, free];
        let best = choices
            .into_iter()
            .find(|&set| set != 0)
            .ok_or("the operands need more registers than there are")?;
        seats[index].allowed = 1 << best.trailing_zeros();
    }
    Ok(())
}

/// The instruction's hidden operands, and the position among them of each seat's register.
fn hidden_operands(
    seats: &[Seat],
    clobbers: u32,
) -> (SmallVec<[Implicit; 12]>, SmallVec<[u32; 8]>) {
    let (mut hidden, mut positions) = (SmallVec::<[Implicit; 12]>::new(), SmallVec::new());
    // An early output in an input's register is not early to the allocator. It could share that
    // register with another input, once a later pass finds the two values to be one.
    let holds_input = |seat: &Seat| {
        seat.input.is_some()
            || (seat.is_pinned()
                && seats.iter().any(|other| other.allowed == seat.allowed && other.input.is_some()))
    };
    let overwritten = seats.iter().filter(|seat| seat.is_early && holds_input(seat));
    let unsafe_for_inputs = overwritten.fold(clobbers, |set, seat| set | seat.allowed);
    for seat in seats {
        let fixed = if seat.is_pinned() {
            Reg::physical(seat.allowed.trailing_zeros() as usize)
        } else {
            Reg::NONE
        };
        let is_free = fixed == Reg::NONE;
        if let Some((reg, width)) = seat.input {
            let is_late = is_free && seat.output.is_none() && unsafe_for_inputs & seat.class() != 0;
            hidden.push(Implicit {
                reg,
                width,
                role: if is_late { Role::LateUse } else { Role::Use },
                fixed,
            });
        }
        if let Some((reg, width)) = seat.output {
            let role = match seat.input {
                Some(_) if is_free => Role::Tied,
                _ if seat.is_early && !holds_input(seat) => Role::EarlyDef,
                _ => Role::Def,
            };
            hidden.push(Implicit { reg, width, role, fixed });
        }
        positions.push(hidden.len() as u32 - 1);
    }
    (hidden, positions)
}
