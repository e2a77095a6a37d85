//! Turns a statement of inline assembly into a DAG node whose operands and results are all legal.
//!
//! Selection then gives them registers, and emission assembles the text.

mod constraint;
mod mmx;
mod pressure;

use crate::avx512::masks;
use crate::scalar::{temporary, x87};
use constraint::AsmLocation;
use faro_dag::{
    AsmId, AsmInput, AsmOperand, AsmOutput, AsmSite, Builder, Constrained, Direction, InlineAsm,
    Op, Sign, Type, Value, Values,
};
use faro_isa::{self as isa, Reg, RegSet};
use smallvec::SmallVec;

/// Of falling through an `asm goto`, against 1 for each label.
const FALL_THROUGH_WEIGHT: u32 = 16;
const FLOAT_STACK_DEPTH: usize = 8;
const MAX_OPERANDS: usize = 128;

/// Where an output is once the statement has run.
#[derive(Clone, PartialEq)]
enum Source {
    /// These results of the node.
    Results(std::ops::Range<usize>),
    Memory(Value),
    FloatStack(usize),
    Mmx(u8),
    StackPointer,
}

#[derive(Default)]
struct Draft {
    asm: InlineAsm,
    operands: Values,
    /// By operand; an input has none.
    sources: Vec<Option<Source>>,
    /// The x87 stack on entry and on leaving, from the top.
    floats_in: [Option<Value>; FLOAT_STACK_DEPTH],
    floats_out: [Option<Type>; FLOAT_STACK_DEPTH],
    /// Inputs for any place in that stack, each with its operand's number.
    loose_floats: Vec<(usize, Value)>,
    labels: usize,
}

pub(crate) fn lower(
    b: &mut Builder,
    site: &AsmSite,
    leave: &mut dyn FnMut(&mut Builder, usize, &[Value]),
) -> Result<(), String> {
    if site.operands.len() > MAX_OPERANDS {
        return Err(format!("there are more than {MAX_OPERANDS} operands"));
    }
    let clobbers: RegSet =
        site.clobbers.iter().filter_map(|name| constraint::register_named(name)).collect();
    let mut places = constraint::choose(b, site.operands, clobbers)?;
    mmx::assign(site, &mut places)?;
    let mut draft = Draft::default();
    for (index, (operand, &place)) in site.operands.iter().zip(&places).enumerate() {
        let (argument, source) = match operand.direction {
            Direction::In | Direction::Label => (draft.input(b, index, operand, place)?, None),
            Direction::Out | Direction::EarlyOut => draft
                .output(b, operand, place)
                .map(|(argument, source)| (argument, Some(source)))?,
        };
        draft.asm.arguments.push(argument);
        draft.sources.push(source);
    }
    let floats_left = draft.push_floats(b, site.clobbers)?;
    let has_flags = draft.asm.outputs.iter().any(|output| matches!(output, AsmOutput::Flag(_)));
    if has_flags && !site.exits.is_empty() {
        return Err("`asm goto` cannot have a flag output".into());
    }

    // C has no way to say that a statement pushes or calls, yet people write both.
    let text =
        String::from_utf8_lossy(site.template).to_ascii_lowercase().replace(".pushsection", "");
    let outputs = draft.asm.outputs.clone();
    b.dag.tables.asms.push(InlineAsm {
        template: site.template.to_vec(),
        is_intel: site.is_intel,
        uses_stack: site.aligns_stack
            || ["push", "call", "rsp"].into_iter().any(|word| text.contains(word)),
        clobbers: clobbers - Reg::RSP,
        ..std::mem::take(&mut draft.asm)
    });
    for (index, &exit) in site.exits.iter().enumerate() {
        b.edge(exit, if index == 0 { FALL_THROUGH_WEIGHT } else { 1 }, &[]);
    }
    let node = b.effect(Op::Asm(AsmId(b.tables.asms.len() as u32 - 1)), &draft.operands);
    for exit in 0..site.exits.len().max(1) {
        if let Some(&block) = site.exits.get(exit) {
            b.begin(block);
        }
        let result = |(index, output): (u32, &AsmOutput)| match *output {
            AsmOutput::Register { ty, .. } => b.make(Op::Result(index), ty, &[node]),
            AsmOutput::Flag(_) => b.make(Op::Result(index), Type::I1, &[node]),
        };
        let results: Values = (0..).zip(&outputs).map(result).collect();
        let values = draft.receive(b, site.operands, &results, floats_left);
        leave(b, exit, &values);
    }
    Ok(())
}

/// The legal type that holds `ty`, or each 64 bits of it, in a register of `set`.
fn held_as(ty: Type, set: RegSet) -> Type {
    match ty.total_bits() {
        bits if set.intersects(RegSet::GPRS) => Type::int(bits.next_power_of_two().clamp(8, 64)),
        _ if set.intersects(RegSet::MASKS) => Type::PREDICATE,
        ..=32 => Type::F32,
        33..=64 => Type::F64,
        _ if ty.is_vector() && crate::vector::REGISTERS.is_legal_type(ty) => ty,
        bits => Type::I64.by(bits as usize / 64),
    }
}

/// The low bits of `value`, with zeros above them, as `ty`.
fn reinterpret(b: &mut Builder, value: Value, ty: Type) -> Value {
    if ty == Type::PREDICATE {
        let lanes = b.ty(value).total_bits() as usize;
        let word = reinterpret(b, value, masks::word_for(lanes));
        return masks::to_register(b, word, lanes);
    }
    if b.ty(value) == Type::PREDICATE {
        let word = masks::from_register(b, value, ty.total_bits() as usize);
        return reinterpret(b, word, ty);
    }
    let (from, to) = (b.ty(value).total_bits(), ty.total_bits());
    if from == to {
        return b.bitcast(value, ty);
    }
    let bits = b.bitcast(value, Type::int(from));
    let bits = b.convert(Sign::Unsigned, bits, Type::int(to));
    b.bitcast(bits, ty)
}

/// The set for each register that an operand takes.
fn register_sets(ty: Type, place: AsmLocation) -> SmallVec<[RegSet; 4]> {
    match place {
        AsmLocation::Register(set) if set.intersects(RegSet::GPRS) => {
            SmallVec::from_elem(set, ty.total_bits().div_ceil(64) as usize)
        }
        AsmLocation::Register(set) => SmallVec::from_elem(set, 1),
        _ => SmallVec::from_slice(&[Reg::RAX.into(), Reg::RDX.into()]),
    }
}

impl Draft {
    fn operand(&mut self, value: Value, how: AsmInput) -> AsmOperand {
        self.operands.push(value);
        self.asm.inputs.push(how);
        AsmOperand::Input(self.operands.len() - 1)
    }

    fn output(
        &mut self,
        b: &mut Builder,
        operand: &Constrained,
        place: AsmLocation,
    ) -> Result<(AsmOperand, Source), String> {
        let first = self.asm.outputs.len();
        match place {
            AsmLocation::Memory => {
                let address = operand.value.unwrap_or_else(|| temporary(b, operand.ty));
                return Ok((self.operand(address, AsmInput::Address), Source::Memory(address)));
            }
            AsmLocation::FloatStack(position) => {
                let position =
                    position.map_or_else(|| self.floats_out.iter().flatten().count(), usize::from);
                let free = self.floats_out.get_mut(position).filter(|ty| ty.is_none());
                *free.ok_or("two outputs are in one register")? = Some(operand.ty);
                return Ok((AsmOperand::FloatStack(position as u8), Source::FloatStack(position)));
            }
            AsmLocation::Mmx(Some(number)) => {
                return Ok((AsmOperand::Mmx(number), Source::Mmx(number)));
            }
            AsmLocation::StackPointer => {
                return Ok((AsmOperand::StackPointer, Source::StackPointer));
            }
            AsmLocation::Flag(condition) => self.asm.outputs.push(AsmOutput::Flag(condition as u8)),
            _ => self.asm.outputs.extend(register_sets(operand.ty, place).into_iter().map(|set| {
                AsmOutput::Register {
                    ty: held_as(operand.ty, set),
                    allowed: set,
                    is_early: operand.direction == Direction::EarlyOut,
                }
            })),
        }
        Ok((AsmOperand::Output(first), Source::Results(first..self.asm.outputs.len())))
    }

    fn input(
        &mut self,
        b: &mut Builder,
        index: usize,
        operand: &Constrained,
        place: AsmLocation,
    ) -> Result<AsmOperand, String> {
        let (Some(given), false) = (operand.value, place == AsmLocation::Label) else {
            self.labels += 1;
            return Ok(AsmOperand::Edge(self.labels));
        };
        let value = match place {
            AsmLocation::Constant(constant) => return Ok(constant),
            AsmLocation::StackPointer => return Ok(AsmOperand::StackPointer),
            AsmLocation::Address | AsmLocation::Memory
                if operand.is_indirect || place == AsmLocation::Address =>
            {
                return Ok(self.operand(given, AsmInput::Address));
            }
            AsmLocation::Tied(output)
                if operand.is_indirect && self.sources[output] == Some(Source::Memory(given)) =>
            {
                return Ok(self.asm.arguments[output]);
            }
            _ if operand.ty == Type::VOID => {
                return Err(format!("operand {index} has no type that can be copied"));
            }
            _ if operand.is_indirect => b.load(operand.ty, given),
            _ => given,
        };
        match place {
            AsmLocation::Memory => {
                let address = temporary(b, operand.ty);
                b.store(address, value);
                Ok(self.operand(address, AsmInput::Address))
            }
            AsmLocation::FloatStack(Some(position)) => self.float_input(position.into(), value),
            AsmLocation::FloatStack(None) => {
                self.loose_floats.push((index, value));
                Ok(AsmOperand::FloatStack(0))
            }
            AsmLocation::Mmx(Some(number)) => {
                mmx::write(b, number, value);
                Ok(AsmOperand::Mmx(number))
            }
            AsmLocation::Tied(output) => self.tied_input(b, output, value),
            _ => {
                let sets = register_sets(operand.ty, place);
                Ok(self.in_registers(
                    b,
                    value,
                    sets.into_iter().map(|set| (set, AsmInput::Register(set))),
                ))
            }
        }
    }

    fn tied_input(
        &mut self,
        b: &mut Builder,
        output: usize,
        value: Value,
    ) -> Result<AsmOperand, String> {
        let unfit = || format!("an input does not fit where output {output} is");
        match self.sources[output].clone().ok_or_else(unfit)? {
            Source::Memory(address) => _ = b.store(address, value),
            Source::FloatStack(position)
                if [Type::F32, Type::F64, Type::F80].contains(&b.ty(value)) =>
            {
                return self.float_input(position, value);
            }
            Source::Mmx(number) if b.ty(value).total_bits() <= 64 => mmx::write(b, number, value),
            Source::FloatStack(_) | Source::Mmx(_) => return Err(unfit()),
            Source::StackPointer => {}
            Source::Results(results) => {
                let tie = |result| match self.asm.outputs[result] {
                    AsmOutput::Register { allowed, .. }
                        if !self.asm.inputs.contains(&AsmInput::Tied(result)) =>
                    {
                        Some((allowed, AsmInput::Tied(result)))
                    }
                    _ => None,
                };
                let ties: SmallVec<[_; 4]> =
                    results.map(tie).collect::<Option<_>>().ok_or_else(unfit)?;
                let set = if ties[0].0.intersects(RegSet::GPRS) { RegSet::GPRS } else { ties[0].0 };
                if !constraint::fits(b, b.ty(value), set) {
                    return Err(unfit());
                }
                return Ok(self.in_registers(b, value, ties.into_iter()));
            }
        }
        Ok(self.asm.arguments[output])
    }

    /// Passes `value` in each of `registers`, low bits first.
    fn in_registers(
        &mut self,
        b: &mut Builder,
        value: Value,
        registers: impl ExactSizeIterator<Item = (RegSet, AsmInput)>,
    ) -> AsmOperand {
        let (first, count) = (self.operands.len(), registers.len());
        for (limb, (set, how)) in registers.enumerate() {
            let mut part = value;
            if limb > 0 {
                let whole = reinterpret(b, value, Type::int(64 * count as u32));
                part = b.binary_with(Op::Shr(Sign::Unsigned), whole, 64 * limb as u64);
            }
            let part = reinterpret(b, part, held_as(b.ty(part), set));
            self.operand(part, how);
        }
        AsmOperand::Input(first)
    }

    fn float_input(&mut self, position: usize, value: Value) -> Result<AsmOperand, String> {
        let free = self.floats_in.get_mut(position).filter(|other| other.is_none());
        *free.ok_or("two inputs are in one register")? = Some(value);
        Ok(AsmOperand::FloatStack(position as u8))
    }

    /// Fills the x87 stack. Returns how many inputs the statement leaves under its outputs: it pops
    /// those whose places it writes or clobbers.
    fn push_floats(&mut self, b: &mut Builder, clobbers: &[&str]) -> Result<usize, String> {
        let fixed = self.floats_in.iter().flatten().count();
        for (position, (index, value)) in (fixed..).zip(std::mem::take(&mut self.loose_floats)) {
            self.asm.arguments[index] = self.float_input(position, value)?;
        }
        if !self.floats_in.is_sorted_by_key(Option::is_none)
            || !self.floats_out.is_sorted_by_key(Option::is_none)
        {
            return Err("x87 operands must be at the top of the stack, without gaps".into());
        }
        x87::push(b, &self.floats_in.iter().rev().flatten().copied().collect::<Vec<_>>());
        let is_clobbered = |position: usize| {
            clobbers.iter().any(|&name| {
                name == faro_mc::RegName::st(position as u8).name() || (name, position) == ("st", 0)
            })
        };
        let popped = (0..fixed)
            .filter(|&position| self.floats_out[position].is_some() || is_clobbered(position));
        Ok(self.floats_in.iter().flatten().count() - popped.count())
    }

    /// Stores the indirect outputs, and returns the others.
    fn receive(
        &self,
        b: &mut Builder,
        operands: &[Constrained],
        results: &[Value],
        floats_left: usize,
    ) -> Values {
        let floats: Values = self.floats_out.iter().flatten().map(|&ty| x87::pop(b, ty)).collect();
        for _ in 0..floats_left {
            let address = temporary(b, Type::F80);
            x87::access(b, isa::FSTP, Type::F80, address);
        }
        let mut values = Values::new();
        for (operand, source) in operands.iter().zip(&self.sources) {
            let value = match source.clone() {
                None => continue,
                Some(Source::Memory(_)) if operand.is_indirect => continue,
                Some(Source::Memory(address)) => b.load(operand.ty, address),
                Some(Source::FloatStack(position)) => floats[position],
                Some(Source::Mmx(number)) => mmx::read(b, number, operand.ty),
                Some(Source::StackPointer) => b.make(Op::StackSave, Type::I64, &[]),
                Some(Source::Results(range)) => {
                    let whole = Type::int(64 * range.len() as u32);
                    let joined = results[range].iter().rev().copied().reduce(|high, low| {
                        let [high, low] = [high, low].map(|part| reinterpret(b, part, whole));
                        let high = b.binary_with(Op::Shl, high, 64);
                        b.binary(Op::Or, high, low)
                    });
                    reinterpret(b, joined.expect("an output has a register"), operand.ty)
                }
            };
            match operand.value {
                Some(address) => _ = b.store(address, value),
                None => values.push(value),
            }
        }
        values
    }
}
