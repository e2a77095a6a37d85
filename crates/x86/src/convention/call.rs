//! Calls and tail calls.

use super::assign::{
    ArgLocation, Assignment, Piece, SWIFT_ERROR, WIN64_INTEGERS, callee_saved, swift_error, xmm,
};
use super::tail::{is_in_place, may_jump};
use super::{assign, frame_address, join, result_offset, split};
use crate::Subtarget;
use crate::scalar::x87;
use faro_dag::{
    Builder, Call, CallId, CallSite, Convention, FramePlace, Op, Overlap, Passed, Passing, Reg,
    RegSet, Signature, Tail, Type, Unwind, Value, Values, Volatility,
};
use faro_isa::{Feature, RegClass};

/// A longer argument is copied by `memcpy`.
const MAX_INLINE_COPY: u64 = 256;
/// How much likelier a call is to return than to unwind.
const RETURN_WEIGHT: u32 = 1 << 20;

/// A call that is being put together.
struct Draft {
    call: Call,
    operands: Values,
}

impl Draft {
    fn pass(&mut self, register: Reg, value: Value) {
        self.call.arguments.push(register);
        self.operands.push(value);
    }
}

pub fn call(subtarget: &Subtarget, b: &mut Builder, site: &CallSite) -> Option<Values> {
    let (arguments, results) = assign(subtarget, site.signature);
    let is_tail =
        site.tail != Tail::No && may_jump(subtarget, b, site, &arguments, results.as_ref());
    if site.tail == Tail::Must && !is_tail {
        b.refuse(Type::VOID, "this `musttail` call cannot reuse its caller's frame".into());
    }
    let hidden = results.is_none().then(|| match b.function.result_address {
        Some(own) if is_tail => own,
        _ => result_slot(b, site.signature),
    });
    let mut values = Values::from_slice(site.arguments);
    if let Some(position) = swift_error(site.signature) {
        values[position] = b.load(Type::I64, values[position]);
    }
    let mut pieces = split(b, &arguments, hidden.into_iter().chain(values));
    // If the callee pops more or less than this function, its arguments would overlap the frame.
    // They are laid out as for a call, and the jump moves them.
    let overwrites_incoming = is_tail && arguments.popped_bytes == b.function.popped_bytes;
    for (piece, value) in arguments.pieces.iter().zip(&mut pieces) {
        // A tail call's bytes may come from where other arguments are about to go.
        if piece.is_indirect
            || (overwrites_incoming && piece.bytes.is_some() && !is_in_place(b, piece, *value))
        {
            *value = copy_to_frame(b, piece, *value);
        }
    }
    // The unwinder restores only what C preserves.
    let lost_by_unwinding =
        site.unwind.map_or(RegSet::EMPTY, |_| clobbers(subtarget, Convention::C));
    let mut draft = Draft {
        call: Call {
            clobbers: clobbers(subtarget, site.signature.convention) | lost_by_unwinding,
            stack_bytes: if overwrites_incoming { 0 } else { arguments.stack_bytes },
            popped_bytes: arguments.popped_bytes,
            stack_align: if is_tail { 0 } else { arguments.stack_align },
            returns_twice: site.returns_twice,
            no_merge: site.no_merge,
            clauses: site.unwind.map(|unwind| unwind.clauses),
            ..Call::default()
        },
        operands: [site.callee][..].into(),
    };
    arguments.in_registers().for_each(|(i, register)| draft.pass(register, pieces[i]));
    if site.signature.named.is_some() {
        pass_variadic_registers(b, site, &arguments, &mut draft);
    }
    let area = if overwrites_incoming { FramePlace::Incoming } else { FramePlace::Outgoing };
    store_arguments(b, &arguments, &pieces, area);
    if is_tail {
        let id = b.new_call(draft.call);
        b.effect(Op::TailCall(id), &draft.operands);
        return None;
    }
    let pieces = finish(b, site, draft, results.as_ref());
    Some(match (results, hidden) {
        (Some(results), _) => join(b, &results, &pieces),
        (None, base) => {
            let load = |result: &Passed| {
                let base = base.expect("results in memory have an address");
                let field = b.offset(base, result_offset(result) as i64);
                b.load(result.ty, field)
            };
            site.signature.results.iter().map(load).collect()
        }
    })
}

/// Only `preserve_all` with AVX keeps whole ymm registers, so no other keeps any, and none keeps a
/// zmm register.
fn clobbers(subtarget: &Subtarget, convention: Convention) -> RegSet {
    let keeps_vectors = convention == Convention::PreserveAll
        && subtarget.has(Feature::AVX)
        && subtarget.vectors.widest <= 256;
    let kept = if keeps_vectors { RegSet::ALL } else { RegSet::GPRS } & callee_saved(convention);
    (RegSet::ALL - kept - Reg::RSP) | subtarget.avx512_registers()
}

fn result_slot(b: &mut Builder, signature: &Signature) -> Value {
    let (bytes, align) = signature.results.iter().fold((0, 1), |(end, align), result| {
        let bytes = u64::from(result.ty.bytes());
        let natural = bytes.next_power_of_two().min(if result.ty.is_vector() { 64 } else { 16 });
        (end.max(result_offset(result) + bytes), natural.max(align))
    });
    b.temporary(bytes.next_multiple_of(align), align)
}

fn copy_to_frame(b: &mut Builder, piece: &Piece, value: Value) -> Value {
    let natural = u64::from(piece.ty.bytes().next_power_of_two());
    let (bytes, align) = piece.bytes.unwrap_or((natural, natural));
    let copy = b.temporary(bytes, align.max(16));
    match piece.bytes {
        Some(_) => copy_bytes(b, copy, value, bytes),
        None => drop(b.store(copy, value)),
    }
    copy
}

fn copy_bytes(b: &mut Builder, to: Value, from: Value, bytes: u64) {
    if bytes > MAX_INLINE_COPY {
        let count = b.constant(Type::I64, bytes);
        b.call_runtime("memcpy", Type::VOID, &[to, from, count]);
        return;
    }
    b.copy_block(to, from, bytes, Volatility::Plain, Overlap::Never);
}

fn store_arguments(b: &mut Builder, arguments: &Assignment, pieces: &[Value], area: FramePlace) {
    for (piece, &value) in arguments.pieces.iter().zip(pieces) {
        let ArgLocation::Stack(offset) = piece.place else { continue };
        if area == FramePlace::Incoming && is_in_place(b, piece, value) {
            continue;
        }
        let address = frame_address(b, area, offset);
        match piece.bytes {
            Some((bytes, _)) if !piece.is_indirect => copy_bytes(b, address, value, bytes),
            _ => drop(b.store(address, value)),
        }
    }
}

/// What a variadic callee needs in registers beside its arguments.
fn pass_variadic_registers(
    b: &mut Builder,
    site: &CallSite,
    arguments: &Assignment,
    draft: &mut Draft,
) {
    let mut vectors = arguments.vectors;
    // `musttail` hands the variable arguments on.
    if site.tail == Tail::Must {
        for &(register, value) in b.function.forwarded.iter().flatten() {
            if draft.call.arguments.contains(&register) {
                continue;
            }
            vectors += usize::from(register.class() == RegClass::Vector);
            draft.pass(register, value);
        }
    }
    if site.signature.convention != Convention::Win64 {
        let count = b.constant(Type::I8, vectors as u64);
        draft.pass(Reg::RAX, count);
        return;
    }
    // The callee does not know which are floats, and reads them all from integer registers.
    for (position, &integer) in WIN64_INTEGERS.iter().enumerate() {
        if let Some(i) = draft.call.arguments.iter().position(|&register| register == xmm(position))
        {
            let float = draft.operands[i + 1];
            let bits = b.bitcast(float, b.ty(float).as_int());
            draft.pass(integer, bits);
        }
    }
}

/// Builds the call, and gives the pieces of its results.
fn finish(
    b: &mut Builder,
    site: &CallSite,
    mut draft: Draft,
    results: Option<&Assignment>,
) -> Values {
    let pieces = results.map_or(&[][..], |results| &results.pieces);
    for piece in pieces {
        if let ArgLocation::Register(register) = piece.place {
            draft.call.results.push((register, piece.ty));
            draft.call.clobbers |= register;
        }
    }
    if results.is_none()
        || site.signature.parameters.iter().any(|p| p.how == Passing::ResultAddress)
    {
        draft.call.clobbers |= Reg::RAX;
    }
    let error_address = swift_error(site.signature).map(|position| site.arguments[position]);
    if error_address.is_some() {
        draft.call.results.push((SWIFT_ERROR, Type::I64));
        draft.call.clobbers |= SWIFT_ERROR;
    }
    let id = b.new_call(draft.call);
    let call = match site.unwind {
        Some(unwind) => call_with_unwind_edge(b, id, &draft.operands, unwind),
        None => b.effect(Op::Call(id), &draft.operands),
    };
    let in_registers: Values = (0..b.call(id).results.len())
        .map(|i| b.make(Op::Result(i as u32), b.call(id).results[i].1, &[call]))
        .collect();
    if let (Some(address), Some(&error)) = (error_address, in_registers.last()) {
        b.store(address, error);
    }
    let mut in_registers = in_registers.into_iter();
    let receive = |piece: &Piece| match piece.place {
        ArgLocation::X87 => x87::pop(b, piece.ty),
        _ => in_registers.next().expect("one for each piece in a register"),
    };
    pieces.iter().map(receive).collect()
}

/// Ends the block with the call, and begins the one to which it returns.
fn call_with_unwind_edge(b: &mut Builder, id: CallId, operands: &[Value], unwind: Unwind) -> Value {
    let (normal, landing) = (b.new_block(), b.new_block());
    b.edge(normal, RETURN_WEIGHT, &[]);
    b.edge(landing, 1, &[]);
    let call = b.effect(Op::Call(id), operands);

    b.begin(landing);
    b.mark_cold();
    let mut arguments = Values::from(unwind.arguments);
    arguments.push(b.make(Op::Caught(0), Type::I64, &[call]));
    arguments.push(b.make(Op::Caught(1), Type::I32, &[call]));
    b.jump(unwind.pad, &arguments);
    b.begin(normal);
    call
}
