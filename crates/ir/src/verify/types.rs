//! The types of each instruction's operands and result.

use super::calls;
use crate::{
    Access, Constant, Error, Flags, Function, Instruction, Op, Ordering, Result, RmwOp, Scope,
    Type, TypeKind, Value, limits,
};

/// Refuses a type that no value can have, or that is too large to be one.
#[inline]
pub(super) fn check_value_type(scope: Scope, ty: Type) -> Result<()> {
    if ty == Type::VOID { Ok(()) } else { check_operand_type(scope, ty) }
}

#[inline(always)]
pub(super) fn check_operand_type(scope: Scope, ty: Type) -> Result<()> {
    let layout = scope.layout(ty);
    if layout.is_sized && layout.parts <= limits::AGGREGATE_PARTS {
        Ok(())
    } else {
        refuse_type(scope, ty)
    }
}

#[cold]
fn refuse_type(scope: Scope, ty: Type) -> Result<()> {
    let shown = scope.display(ty);
    if !scope.is_sized(ty) {
        refuse!("values of type `{shown}` are not supported");
    }
    if !scope.is_aggregate(ty) {
        refuse!(
            "`{shown}` is wider than the limit of {} bits for an integer value",
            limits::INTEGER_BITS
        );
    }
    refuse!(
        "`{shown}` is too large for a value: the limit is {} scalars of up to {} bits",
        limits::AGGREGATE_PARTS,
        limits::INTEGER_BITS
    )
}

#[inline(always)]
pub(super) fn check(f: &Function, inst: Instruction) -> Result<()> {
    let (scope, Instruction { op, ty: result, .. }) = (f.scope, inst);
    check_value_type(scope, result)?;
    check_operands(f, inst)?;
    if inst.flags.intersects(Flags::FAST) {
        ensure!(
            matches!(op, Op::FCmp(_)) || scope.takes_fast_math_flags(result),
            "fast-math flags need a floating-point result, not `{}`",
            scope.display(result)
        );
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn unfit(f: &Function, op: Op, found: Type, wanted: &str) -> Error {
    Error::unplaced(format!("`{}` needs {wanted}, not `{}`", op.keyword(), f.scope.display(found)))
}

#[cold]
#[inline(never)]
fn mismatch(f: &Function, op: Op, found: Type, wanted: Type) -> Error {
    unfit(f, op, found, &format!("`{}` here", f.scope.display(wanted)))
}

#[inline(always)]
fn check_operands(f: &Function, inst: Instruction) -> Result<()> {
    let (scope, Instruction { op, ty: result, operands, .. }) = (f.scope, inst);
    let ty = |index: usize| f.type_of(operands[index]);
    let need = |holds, found, wanted| if holds { Ok(()) } else { Err(unfit(f, op, found, wanted)) };
    let same =
        |found, wanted| if found == wanted { Ok(()) } else { Err(mismatch(f, op, found, wanted)) };
    let address = |ty| need(scope.is_pointer(ty) && scope.lanes(ty).is_none(), ty, "a pointer");
    let integer = |ty| need(scope.is_int(ty) && scope.lanes(ty).is_none(), ty, "an integer");
    let vector = |ty| need(scope.lanes(ty).is_some(), ty, "a vector");
    let floats = |ty| need(scope.is_float(ty), ty, "floating-point operands");
    let value = |ty| need(ty != Type::VOID, ty, "the type of a value");
    let personality = || -> Result<()> {
        ensure!(f.header.personality.is_some(), "`{}` needs a personality", op.keyword());
        Ok(())
    };
    match op {
        Op::Ret => same(if operands.is_empty() { Type::VOID } else { ty(0) }, f.result),
        Op::Br | Op::Unreachable | Op::Freeze => Ok(()),
        Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
            calls::check(f, op, result, operands, f.call(call))
        }
        Op::CondBr => same(ty(0), Type::I1),
        Op::Switch => {
            integer(ty(0))?;
            operands[1..].iter().try_for_each(|&case| {
                let is_int =
                    matches!(f.constant(case), Some(Constant::Int(_) | Constant::WideInt(_)));
                ensure!(is_int, "a case must be an integer constant");
                same(f.type_of(case), ty(0))
            })
        }
        Op::IndirectBr => address(ty(0)),
        Op::Resume => personality(),
        Op::FNeg => floats(result),
        Op::Binary(op) if op.is_float() => floats(result).and(same(ty(1), result)),
        Op::Binary(_) => {
            need(scope.is_int(result), result, "integer operands")?;
            same(ty(1), result)
        }
        Op::Cast(op) => scope.check_cast(op, ty(0), result),
        Op::ICmp(_) => {
            need(scope.is_int(ty(0)) || scope.is_pointer(ty(0)), ty(0), "integers or pointers")?;
            same(ty(1), ty(0))
        }
        Op::FCmp(_) => floats(ty(0)).and(same(ty(1), ty(0))),
        Op::Select => {
            let is_mask =
                scope.scalar(ty(0)) == Type::I1 && scope.lanes(ty(0)) == scope.lanes(result);
            need(
                ty(0) == Type::I1 || is_mask,
                ty(0),
                "a condition of `i1`, or of one `i1` a lane",
            )?;
            same(ty(2), result)
        }
        Op::Phi => {
            value(result)?;
            operands.iter().try_for_each(|&operand| same(f.type_of(operand), result))
        }
        Op::ExtractElement => vector(ty(0)).and(integer(ty(1))),
        Op::InsertElement => {
            vector(result).and(same(ty(1), scope.scalar(result))).and(integer(ty(2)))
        }
        Op::ShuffleVector => {
            vector(ty(0))?;
            same(ty(1), ty(0))?;
            check_mask(f, operands[2], 2 * u64::from(scope.lanes(ty(0)).unwrap_or(0)))
        }
        Op::ExtractValue => Ok(()),
        Op::InsertValue => same(ty(1), scope.indexed_type(result, &operands[2..])?),
        Op::Alloca { allocated, .. } => {
            need(scope.is_sized(allocated), allocated, "a type with a size")?;
            integer(ty(0))
        }
        Op::Load(access) => {
            value(result)?;
            address(ty(0))?;
            check_atomic(scope, op, access, result, &[Ordering::Release, Ordering::AcqRel])
        }
        Op::Store(access) => {
            address(ty(1))?;
            check_atomic(scope, op, access, ty(0), &[Ordering::Acquire, Ordering::AcqRel])
        }
        Op::Gep { source } => {
            let typed = operands.iter().map(|&operand| (f.type_of(operand), operand.as_const()));
            scope.check_gep(source, result, typed)
        }
        Op::Fence { ordering, .. } => {
            check_ordering(op, ordering, &[Ordering::Unordered, Ordering::Monotonic])
        }
        Op::CmpXchg { access, failure, .. } => {
            address(ty(0))?;
            let is_word = matches!(scope.kind(ty(1)), TypeKind::Int(_) | TypeKind::Pointer { .. });
            need(is_word, ty(1), "an integer or a pointer")?;
            same(ty(2), ty(1))?;
            check_ordering(
                op,
                failure,
                &[Ordering::Unordered, Ordering::Release, Ordering::AcqRel],
            )?;
            check_atomic(scope, op, access, ty(1), &[Ordering::Unordered])
        }
        Op::AtomicRmw(rmw, access) => {
            address(ty(0))?;
            match rmw {
                RmwOp::Xchg => need(scope.lanes(result).is_none(), result, "a scalar")?,
                RmwOp::FAdd
                | RmwOp::FSub
                | RmwOp::FMax
                | RmwOp::FMin
                | RmwOp::FMaximum
                | RmwOp::FMinimum => floats(result)?,
                _ => integer(result)?,
            }
            check_atomic(scope, op, access, result, &[Ordering::Unordered])
        }
        Op::VaArg => address(ty(0)).and(value(result)),
        Op::LandingPad { cleanup } => {
            personality()?;
            let is_pair = matches!(
                scope.kind(result),
                TypeKind::Struct { fields: &[Type::PTR, selector], .. }
                    if matches!(selector, Type::I32 | Type::I64)
            );
            need(is_pair, result, "a pointer and a selector, as in `{ ptr, i32 }`")?;
            ensure!(cleanup || !operands.is_empty(), "a `landingpad` needs a clause or `cleanup`");
            operands.iter().try_for_each(|&clause| {
                ensure!(clause.as_const().is_some(), "a clause must be a constant");
                match scope.kind(f.type_of(clause)) {
                    TypeKind::Array { element, .. } => address(element),
                    _ => address(f.type_of(clause)),
                }
            })
        }
    }
}

fn check_mask(f: &Function, mask: Value, source_lanes: u64) -> Result<()> {
    let (scope, ty) = (f.scope, f.type_of(mask));
    ensure!(
        scope.lanes(ty).is_some() && scope.scalar(ty) == Type::I32,
        "a shuffle's mask must be a vector of `i32`"
    );
    let lanes = match f.constant(mask) {
        Some(Constant::Zero | Constant::Undef | Constant::Poison) => return Ok(()),
        Some(Constant::Aggregate(lanes)) => lanes,
        _ => bail!("a shuffle's mask must be a constant"),
    };
    for &lane in lanes {
        match scope.constant(lane) {
            Constant::Undef | Constant::Poison => {}
            Constant::Int(index) => ensure!(
                index < source_lanes.into(),
                "the mask picks lane {index}, but the operands have {source_lanes} in all"
            ),
            _ => bail!("a shuffle's mask must hold only integers"),
        }
    }
    Ok(())
}

#[inline(always)]
fn check_atomic(scope: Scope, op: Op, access: Access, ty: Type, barred: &[Ordering]) -> Result<()> {
    let Some(ordering) = access.ordering else { return Ok(()) };
    let bits = scope.bits(ty);
    ensure!(
        bits >= 8 && bits.is_power_of_two(),
        "`{}` cannot be atomic: its size must be a power of two bytes",
        scope.display(ty)
    );
    check_ordering(op, ordering, barred)
}

fn check_ordering(op: Op, ordering: Ordering, barred: &[Ordering]) -> Result<()> {
    ensure!(!barred.contains(&ordering), "`{}` cannot be `{}`", op.keyword(), ordering.keyword());
    Ok(())
}
