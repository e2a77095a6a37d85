//! The calling conventions: entering a function, calling one, and returning.
//!
//! All this happens while a function is lowered, on the source's types. It builds ordinary nodes that
//! move between those and register-sized pieces, which are combined and legalised like any others.

mod assign;
mod call;
mod pieces;
mod setjmp;
mod tail;
mod variadic;

pub use assign::callee_saved;
pub use call::call;
pub(crate) use setjmp::{builtin_longjmp, builtin_setjmp};
pub use variadic::{next_variadic, start_variadic};

use crate::Subtarget;
use crate::scalar::x87;
use assign::{ArgLocation, Assignment, SWIFT_ERROR, keeps, swift_error};
use faro_dag::{
    Builder, Call, FramePlace, Op, Passed, Passing, Reg, Signature, Type, Value, Values,
};
use smallvec::SmallVec;

/// The places of a signature's arguments, and of its results unless those go through memory.
fn assign(subtarget: &Subtarget, signature: &Signature) -> (Assignment, Option<Assignment>) {
    let results = Assignment::of_results(subtarget, signature);
    (Assignment::of_arguments(subtarget, signature, results.is_none()), results)
}

fn split(b: &mut Builder, assignment: &Assignment, values: impl Iterator<Item = Value>) -> Values {
    let mut pieces = Values::new();
    assignment.cuts.iter().zip(values).for_each(|(cut, value)| cut.split(b, value, &mut pieces));
    pieces
}

fn join(b: &mut Builder, assignment: &Assignment, mut pieces: &[Value]) -> Values {
    let values = assignment.cuts.iter().map(|cut| {
        let own;
        (own, pieces) = pieces.split_at(cut.count);
        cut.join(b, own)
    });
    values.collect()
}

fn frame_address(b: &mut Builder, area: FramePlace, offset: u32) -> Value {
    let base = b.frame(area);
    b.offset(base, offset.into())
}

/// Where a result lies among those that go through memory.
fn result_offset(result: &Passed) -> u64 {
    if let Passing::Field(offset) = result.how { offset } else { 0 }
}

pub fn enter(subtarget: &Subtarget, b: &mut Builder) -> Values {
    let (arguments, results) = assign(subtarget, &b.function.signature);
    // The registers come first, before anything can overwrite one.
    let in_register = |b: &mut Builder, piece: &assign::Piece| {
        let ArgLocation::Register(register) = piece.place else { return None };
        Some(b.make(
            Op::Argument(register),
            if piece.is_indirect { Type::I64 } else { piece.ty },
            &[],
        ))
    };
    let registers: SmallVec<[Option<Value>; 8]> =
        arguments.pieces.iter().map(|piece| in_register(b, piece)).collect();
    if b.function.signature.named.is_some() {
        variadic::save_registers(subtarget, b, &arguments);
    }
    let pieces = arguments.pieces.iter().zip(registers).map(|(piece, register)| {
        let held = match piece.place {
            ArgLocation::Stack(offset) => {
                let address = frame_address(b, FramePlace::Incoming, offset);
                match piece.bytes {
                    _ if piece.is_indirect => b.load(Type::I64, address),
                    Some(_) => address,
                    None => b.load(piece.ty, address),
                }
            }
            _ => register.expect("no argument is on the x87's stack"),
        };
        if piece.is_indirect && piece.bytes.is_none() { b.load(piece.ty, held) } else { held }
    });
    let pieces: Values = pieces.collect();
    let mut values = join(b, &arguments, &pieces);
    b.dag.function.result_address = if results.is_none() {
        Some(values.remove(0))
    } else {
        result_address(&b.function.signature, &values)
    };
    if let Some(position) = swift_error(&b.function.signature) {
        let variable = b.temporary(8, 8);
        b.store(variable, values[position]);
        values[position] = variable;
        b.dag.function.error_address = Some(variable);
    }
    if arguments.popped_bytes > u16::MAX.into() {
        b.refuse(Type::VOID, "a function cannot pop more than 65535 bytes of arguments".into());
    }
    b.dag.function.popped_bytes = arguments.popped_bytes;
    values
}

/// The argument that is marked as the address for the result.
fn result_address(signature: &Signature, arguments: &[Value]) -> Option<Value> {
    let position = signature.parameters.iter().position(|p| p.how == Passing::ResultAddress)?;
    Some(arguments[position])
}

pub fn leave(subtarget: &Subtarget, b: &mut Builder, results: &[Value]) {
    let address = b.function.result_address;
    let (mut call, mut operands) = (Call::default(), Values::new());
    if let Some(assignment) = Assignment::of_results(subtarget, &b.function.signature) {
        let pieces = split(b, &assignment, results.iter().copied());
        let bits: SmallVec<[u8; 8]> =
            assignment.cuts.iter().flat_map(|cut| cut.significant_bits()).collect();
        for (i, register) in assignment.in_registers() {
            call.result_bits.push(bits[i]);
            call.arguments.push(register);
            operands.push(pieces[i]);
        }
        let on_x87 = assignment
            .pieces
            .iter()
            .zip(pieces)
            .filter(|(piece, _)| piece.place == ArgLocation::X87);
        let on_x87: Values = on_x87.map(|(_, value)| value).rev().collect();
        b.dag.function.x87_results = on_x87.len();
        x87::push(b, &on_x87);
    } else if let Some(base) = address {
        for (i, &value) in results.iter().enumerate() {
            let offset = result_offset(&b.function.signature.results[i]);
            let field = b.offset(base, offset as i64);
            b.store(field, value);
        }
    }
    // As in llc, `preserve_most` and `preserve_all` keep rax in place of handing the address back.
    let keeps_rax = keeps(b.function.signature.convention, Reg::RAX);
    if let Some(address) = address
        && !keeps_rax
        && !call.arguments.contains(&Reg::RAX)
    {
        call.arguments.push(Reg::RAX);
        operands.push(address);
    }
    if let Some(variable) = b.function.error_address {
        call.arguments.push(SWIFT_ERROR);
        operands.push(b.load(Type::I64, variable));
    }
    let id = b.new_call(call);
    b.effect(Op::Return(id), &operands);
}
