//! Whether a call can be a jump, so that the callee returns straight to this function's caller.

use super::assign::{ArgLocation, Assignment, Piece, keeps, swift_error};
use super::{assign, callee_saved, result_address};
use crate::Subtarget;
use faro_dag::{Builder, CallSite, FramePlace, Op, Passed, Passing, Reg, Tail, Value};

pub(super) fn may_jump(
    subtarget: &Subtarget,
    b: &Builder,
    site: &CallSite,
    arguments: &Assignment,
    results: Option<&Assignment>,
) -> bool {
    let (incoming, own_results) = assign(subtarget, &b.function.signature);
    !site.returns_twice
        && site.unwind.is_none()
        && b.function.error_address.is_none()
        && swift_error(site.signature).is_none()
        && returns_alike(b, site, own_results.as_ref(), results)
        && keeps_registers(b, site, arguments)
        && fits_stack(site, &incoming, arguments)
}

/// Whether the callee leaves all that this function's caller expects back. Results that are
/// `None` go through memory.
fn returns_alike(
    b: &Builder,
    site: &CallSite,
    own_results: Option<&Assignment>,
    results: Option<&Assignment>,
) -> bool {
    let (own, callee) = (&b.function.signature, site.signature);
    let own_address = b.function.result_address;
    if own_address.is_some()
        && keeps(callee.convention, Reg::RAX)
        && !keeps(own.convention, Reg::RAX)
    {
        return false;
    }
    if let Some(results) = results
        && own.results.is_empty()
    {
        let is_harmless = |place| matches!(place, ArgLocation::Register(register) if !keeps(own.convention, register));
        return results.places().all(is_harmless)
            && (own_address.is_none() || own_address == result_address(callee, site.arguments));
    }
    let is_alike =
        |(own, theirs): (&Passed, &Passed)| own == theirs || *own == Passed::plain(theirs.ty);
    let [own_places, places] =
        [own_results, results].map(|results| results.into_iter().flat_map(Assignment::places));
    own.results.len() == callee.results.len()
        && own_places.eq(places)
        && own.results.iter().zip(&callee.results).all(is_alike)
}

/// Whether the callee preserves all that this function must, and the epilogue restores no register
/// that the jump needs: an argument, the count of vector arguments, or the callee's address.
fn keeps_registers(b: &Builder, site: &CallSite, arguments: &Assignment) -> bool {
    let (own, callee) = (b.function.signature.convention, site.signature);
    let is_passed_on = |i: usize, register| {
        arguments.pieces.len() == site.arguments.len()
            && b.op(site.arguments[i]) == Op::Argument(register)
            // The epilogue would undo an extension.
            && b.ty(site.arguments[i]) == arguments.pieces[i].ty
    };
    (callee_saved(own) - callee_saved(callee.convention)).is_empty()
        && arguments.in_registers().all(|(i, to)| !keeps(own, to) || is_passed_on(i, to))
        && (callee.named.is_none() || !keeps(own, Reg::RAX))
        && (matches!(b.op(site.callee), Op::Symbol(_, 0)) || !keeps(own, Reg::R11))
}

/// Whether the stack arguments can take the place of the `incoming` ones.
fn fits_stack(site: &CallSite, incoming: &Assignment, arguments: &Assignment) -> bool {
    if incoming.popped_bytes > 0 || arguments.popped_bytes > 0 {
        // The arguments can move up or down, for which the jump needs rax or r10 beside r11.
        let scratch =
            arguments.in_registers().filter(|(_, reg)| matches!(*reg, Reg::RAX | Reg::R10));
        return incoming.popped_bytes > 0
            && arguments.popped_bytes > 0
            && (incoming.popped_bytes == arguments.popped_bytes || scratch.count() < 2);
    }
    let needs_no_frame =
        |piece: &Piece| !piece.is_indirect && (piece.bytes.is_none() || site.tail == Tail::Must);
    arguments.stack_bytes <= incoming.stack_bytes
        && arguments.stack_align <= incoming.stack_align.max(16)
        && arguments.pieces.iter().all(needs_no_frame)
}

/// Whether the value is this function's own stack argument, in the place where a tail call wants it.
pub(super) fn is_in_place(b: &Builder, piece: &Piece, value: Value) -> bool {
    let ArgLocation::Stack(offset) = piece.place else { return false };
    // The program can write only to arguments whose address it has.
    let is_by_value = |passed: &Passed| matches!(passed.how, Passing::ByValue { .. });
    let address = match b.view(value) {
        _ if piece.bytes.is_some() => value,
        (Op::Load, &[address]) if !b.function.signature.parameters.iter().any(is_by_value) => {
            address
        }
        _ => return false,
    };
    let (base, found) = b.base_and_offset(address);
    b.op(base) == Op::Frame(FramePlace::Incoming) && found == offset.into()
}
