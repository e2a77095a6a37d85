//! Gives the operands of inline assembly to the allocator.
//!
//! The allocator knows only "any register" and "this register", cannot tie an operand beside a fixed
//! input or place the result of a branch, and lets an input sit in a clobbered register. Where that is
//! not enough, the operand's register is fixed here.

use faro_dag::{AsmId, AsmInput, AsmOperand, AsmOutput, Value};
use faro_isa::{self as isa, Cond, Reg, RegClass, RegSet, Width};
use faro_machine::ssa::{Constrained, Draft, Position, VReg};
use faro_machine::{AsmArgument, Opcode, Role};
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Selector, class_of, width_of};

const ANY_GPR: RegSet = RegSet::GPRS.without(&[Reg::RSP]);
const CLASSES: [RegSet; 3] = [ANY_GPR, RegSet::VECTORS, RegSet::MASKS];
/// The frame may keep these two for itself.
const LAST_RESORT: RegSet = RegSet::of(&[Reg::RBX, Reg::RBP]);
const OTHER_CALLEE_SAVED: RegSet = RegSet::of(&[Reg::R12, Reg::R13, Reg::R14, Reg::R15]);

/// A register of the statement, with what goes in and what comes out.
#[derive(Clone, Copy)]
struct AsmRegister {
    allowed: RegSet,
    input: Option<(VReg, Width)>,
    output: Option<(VReg, Width)>,
    is_early: bool,
}

impl AsmRegister {
    fn fixed(&self) -> Option<Reg> {
        self.allowed.only()
    }

    fn class(&self) -> RegSet {
        CLASSES.into_iter().find(|&class| self.allowed.intersects(class)).unwrap_or(ANY_GPR)
    }

    fn is_tied(&self) -> bool {
        self.input.is_some() && self.output.is_some()
    }

    /// Whether the two need different registers.
    fn meets(&self, other: &AsmRegister) -> bool {
        let starts = |register: &AsmRegister| register.input.is_some() || register.is_early;
        (starts(self) && starts(other)) || (self.output.is_some() && other.output.is_some())
    }
}

type AsmRegisters = SmallVec<[AsmRegister; 8]>;
/// It names registers by their indices among the [`AsmRegisters`].
type Argument = AsmArgument<usize>;

impl Selector<'_> {
    pub(crate) fn inline_asm(&mut self, value: Value, id: AsmId) {
        let (dag, asm) = (self.dag, &self.dag.tables.asms[id.index()]);
        let mut registers = AsmRegisters::new();
        let mut conditions = SmallVec::<[(u32, Cond); 2]>::new();
        let mut outputs = SmallVec::<[Argument; 8]>::new();
        for (index, output) in (0..).zip(&asm.outputs) {
            outputs.push(match *output {
                AsmOutput::Register { ty, allowed, is_early } => {
                    let output = Some((self.result_reg(value, index, class_of(ty)), width_of(ty)));
                    registers.push(AsmRegister { allowed, input: None, output, is_early });
                    Argument::Register(registers.len() - 1, width_of(ty))
                }
                AsmOutput::Flag(condition) => {
                    conditions.push((index, Cond::ALL[usize::from(condition)]));
                    Argument::Other(AsmOperand::Number(0))
                }
            });
        }
        let mut inputs = SmallVec::<[Argument; 8]>::new();
        for (&operand, &how) in dag.operands(value).iter().zip(&asm.inputs) {
            inputs.push(self.asm_input(operand, how, &outputs, &mut registers));
        }
        let is_crowded = is_crowded(&registers, asm.clobbers);
        let may_jump = value == dag.terminator(self.block);
        let must_fix =
            |register: &AsmRegister| is_crowded || (register.output.is_some() && may_jump);
        if let Err(message) = fix_registers(&mut registers, asm.clobbers, must_fix) {
            self.refuse(format!("inline assembly: {message}"));
            return;
        }
        self.separate_inputs(&mut registers);

        let (implicit, positions) = implicit_operands(&registers, asm.clobbers);
        let first = self.function.asm_arguments.len() as i64;
        self.function.asm_arguments.extend(asm.arguments.iter().map(|&operand| {
            let argument = match operand {
                AsmOperand::Input(index) => inputs[index],
                AsmOperand::Output(index) => outputs[index],
                other => Argument::Other(other),
            };
            argument.map(|index| positions[index])
        }));
        let outputs = registers.iter().filter(|register| register.output.is_some());
        let written: RegSet = outputs.filter_map(AsmRegister::fixed).collect();
        self.push(Draft::new(Opcode::Asm(id), &[]).with_immediate(first)).extra.clobbers =
            asm.clobbers - written;
        self.with_implicit(&implicit);
        for (index, condition) in conditions {
            self.save_condition(value, index, condition);
        }
    }

    fn asm_input(
        &mut self,
        value: Value,
        how: AsmInput,
        outputs: &[Argument],
        registers: &mut AsmRegisters,
    ) -> Argument {
        let width = width_of(self.dag.ty(value));
        let mut register = |allowed: RegSet, reg: VReg| {
            let new =
                AsmRegister { allowed, input: Some((reg, width)), output: None, is_early: false };
            let is_same = |other: &AsmRegister| {
                (other.allowed, other.input, other.output) == (allowed, new.input, None)
            };
            registers.iter().position(is_same).unwrap_or_else(|| {
                registers.push(new);
                registers.len() - 1
            })
        };
        match how {
            AsmInput::Register(allowed) => {
                Argument::Register(register(allowed, self.own_reg(value)), width)
            }
            AsmInput::Address => {
                Argument::Memory(self.address(value).map(|reg, _, _| register(ANY_GPR, reg)))
            }
            AsmInput::Tied(output) => {
                let Argument::Register(index, _) = outputs[output] else {
                    unreachable!("only a register is tied")
                };
                registers[index].input = Some((self.own_reg(value), width));
                Argument::Register(index, width)
            }
        }
    }

    /// Copies a value that goes in a fixed or tied register and in another one as well.
    fn separate_inputs(&mut self, registers: &mut [AsmRegister]) {
        for index in 0..registers.len() {
            let register = registers[index];
            let Some((reg, width)) = register.input else { continue };
            let takes_it =
                |other: &&AsmRegister| other.input.is_some_and(|(other, _)| other == reg);
            if (register.fixed().is_some() || register.is_tied())
                && registers.iter().filter(takes_it).count() > 1
            {
                let (op, whole) = match reg.class() {
                    RegClass::Gpr => (isa::MOV, Width::B64),
                    RegClass::Vector => (isa::VMOVAPS, width),
                    RegClass::Mask => (isa::KMOVQ, Width::B64),
                };
                let copy = self.define(op, reg.class(), whole, &[Arg::reg(reg, whole)]);
                registers[index].input = Some((copy, width));
            }
        }
    }
}

/// Whether the allocator would have no register to spare for its own moves.
fn is_crowded(registers: &[AsmRegister], clobbers: RegSet) -> bool {
    // With several ties, the allocator keeps their inputs alive beside their outputs.
    let room = |register: &AsmRegister| 1 + usize::from(register.is_tied());
    CLASSES.into_iter().any(|class| {
        let wanted: usize = registers.iter().filter(|each| each.class() == class).map(room).sum();
        wanted + (clobbers & class).len() >= (class - LAST_RESORT).len()
    })
}

/// Narrows to one register each operand that the allocator could not place, and those that `must`.
fn fix_registers(
    registers: &mut AsmRegisters,
    clobbers: RegSet,
    must: impl Fn(&AsmRegister) -> bool,
) -> Result<(), &'static str> {
    for (index, register) in registers.iter().enumerate().filter(|(_, each)| each.fixed().is_some())
    {
        let clashes = |other: &AsmRegister| {
            (register.input.is_some() && other.input.is_some())
                || (register.output.is_some() && other.output.is_some())
        };
        if registers[..index]
            .iter()
            .any(|other| other.allowed == register.allowed && clashes(other))
        {
            return Err("two operands are in one register");
        }
    }
    let has_fixed_input =
        registers.iter().any(|each| each.input.is_some() && each.allowed != each.class());
    // Those with the least choice go first.
    let mut order: SmallVec<[usize; 8]> = (0..registers.len()).collect();
    order.sort_by_key(|&index| {
        let register = &registers[index];
        (register.allowed.len(), !(register.is_tied() || register.is_early))
    });
    for index in order {
        let register = registers[index];
        let is_needed = must(&register)
            || register.allowed != register.class()
            || (register.is_tied() && has_fixed_input);
        if register.fixed().is_some() || !is_needed {
            continue;
        }
        let taken: RegSet = registers
            .iter()
            .filter(|other| register.meets(other))
            .filter_map(AsmRegister::fixed)
            .collect();
        let free = register.allowed - taken - clobbers;
        let choices = [free - LAST_RESORT - OTHER_CALLEE_SAVED, free - LAST_RESORT, free];
        let best = choices.into_iter().find_map(RegSet::first);
        registers[index].allowed =
            best.ok_or("the operands need more registers than there are")?.into();
    }
    Ok(())
}

/// The instruction's operands, and the position among them of each of the statement's registers.
fn implicit_operands(
    registers: &[AsmRegister],
    clobbers: RegSet,
) -> (SmallVec<[Constrained; 12]>, SmallVec<[Position; 8]>) {
    let (mut implicit, mut positions) = (SmallVec::<[Constrained; 12]>::new(), SmallVec::new());
    // An early output in an input's register is not early to the allocator. It could share that
    // register with another input, once a later pass finds the two values to be one.
    let holds_input = |register: &AsmRegister| {
        register.input.is_some()
            || (register.fixed().is_some()
                && registers
                    .iter()
                    .any(|other| other.allowed == register.allowed && other.input.is_some()))
    };
    let overwritten =
        registers.iter().filter(|register| register.is_early && holds_input(register));
    let unsafe_for_inputs = overwritten.fold(clobbers, |set, register| set | register.allowed);
    for register in registers {
        let fixed = register.fixed();
        if let Some((reg, width)) = register.input {
            let is_late = fixed.is_none()
                && register.output.is_none()
                && unsafe_for_inputs.intersects(register.class());
            let role = if is_late { Role::LateUse } else { Role::Use };
            implicit.push(Constrained { reg, width, role, fixed });
        }
        if let Some((reg, width)) = register.output {
            let role = match register.input {
                Some(_) if fixed.is_none() => Role::Tied,
                _ if register.is_early && !holds_input(register) => Role::EarlyDef,
                _ => Role::Def,
            };
            implicit.push(Constrained { reg, width, role, fixed });
        }
        positions.push(Position(implicit.len() as u16 - 1));
    }
    (implicit, positions)
}
