//! Operations without effects: how lanes move, and how poison and undef pass through arithmetic.

use super::memory::regroup;
use super::{Cell, Cells, Environment, Step, Stop, float, integer, no_model};
use crate::{Checked, Dag, Expr, Flags, Kind, Lane, Op, Sign, Type};

pub(super) fn node(
    environment: &mut Environment,
    dag: &Dag,
    e: Expr,
    operands: &[Cells],
) -> Step<Cells> {
    let Some(&first) = e.operands.first() else { return Err(no_model(e.op)) };
    let (source, count) = (dag.ty(first), e.ty.lanes());
    Ok(match e.op {
        Op::Opaque => operands[0].clone(),
        Op::Bitcast | Op::Resize => regroup(&operands[0], source, e.ty),
        Op::Build => operands.concat(),
        Op::FromScalar => {
            let mut cells = operands[0].clone();
            cells.resize(count, Cell::Undef);
            cells
        }
        Op::Extract(lane) => vec![operands[0][lane as usize].clone()],
        Op::ExtractAt => {
            vec![position(&operands[1][0], source).map_or(Cell::Poison, |i| operands[0][i].clone())]
        }
        Op::InsertAt => match position(&operands[2][0], source) {
            Some(lane) => {
                let mut cells = operands[0].clone();
                cells[lane] = operands[1][0].clone();
                cells
            }
            None => vec![Cell::Poison; count],
        },
        Op::Shuffle(id) => {
            let pick = |lane: &Lane| match *lane {
                Lane::From { source, index } => {
                    operands[usize::from(source)][usize::from(index)].clone()
                }
                Lane::Zero => super::word(0),
                Lane::Undef => Cell::Undef,
                Lane::Poison => Cell::Poison,
            };
            dag.mask(id).iter().map(pick).collect()
        }
        Op::Reduce(kind) => {
            let step = |total, cell: &Cell| {
                one(environment, kind.step(), e.flags, e.ty, e.ty, &[total, cell.clone()])
            };
            vec![operands[0][1..].iter().try_fold(operands[0][0].clone(), step)?]
        }
        Op::Select => {
            let lane = |i: usize| {
                let chosen =
                    select(&operands[0][i % source.lanes()], &operands[1][i], &operands[2][i]);
                float::apply_flags(e.flags, e.ty, &[], chosen)
            };
            (0..count).map(lane).collect()
        }
        Op::CompareLimbs(cond) => {
            let (ty, joined) = join_limbs(operands, dag.ty(e.operands[0]));
            vec![one(environment, Op::Compare(cond), e.flags, ty, e.ty, &joined)?]
        }
        op if matches!(op.kind(), Kind::Effect | Kind::Pinned) => return Err(no_model(op)),
        op @ (Op::Machine(_) | Op::MachineTest(..)) => return Err(no_model(op)),
        op => {
            let lane = |i: usize| {
                let inputs: Cells = operands.iter().map(|cells| cells[i].clone()).collect();
                one(environment, op, e.flags, source.element(), e.ty.element(), &inputs)
            };
            (0..count).map(lane).collect::<Step<_>>()?
        }
    })
}

/// The lane at an index. An open index may be out of range.
fn position(index: &Cell, vector: Type) -> Option<usize> {
    let Cell::Bits(index) = index else { return None };
    usize::try_from(index).ok().filter(|&lane| lane < vector.lanes())
}

fn select(condition: &Cell, yes: &Cell, no: &Cell) -> Cell {
    match condition {
        Cell::Bits(bits) if bits.bits() == 0 => no.clone(),
        Cell::Bits(_) => yes.clone(),
        _ if [condition, yes, no].contains(&&Cell::Poison) => Cell::Poison,
        _ if yes == no => yes.clone(),
        _ => Cell::Undef,
    }
}

/// The two integers whose limbs alternate, and their type.
fn join_limbs(limbs: &[Cells], limb: Type) -> (Type, [Cell; 2]) {
    let ty = Type::int(limb.bits() / 2 * limbs.len() as u32);
    let join = |first: usize| {
        let own: Cells = limbs[first..].iter().step_by(2).map(|limb| limb[0].clone()).collect();
        regroup(&own, limb.by(own.len()), ty).remove(0)
    };
    (ty, [join(0), join(1)])
}

/// The results of a carry chain whose limbs have the type `limb`.
pub(super) fn carry_chain(
    environment: &mut Environment,
    checked: Checked,
    limb: Type,
    operands: &[Cells],
) -> Step<Vec<Cells>> {
    let (carry, limbs) = operands.split_at(operands.len() % 2);
    let (ty, joined) = join_limbs(limbs, limb);
    let mut apply = |op, source, result, inputs: &[Cell]| {
        one(environment, op, Flags::empty(), source, result, inputs)
    };
    let carry = carry.first().map_or(Cell::Bits(0u8.into()), |carry| carry[0].clone());
    let rest = [apply(checked.op(), ty, ty, &joined)?, carry];
    let sum = apply(checked.op(), ty, ty, &rest)?;
    let mut results = regroup(&[sum], ty, limb.by(limbs.len() / 2));
    // If both steps overflow, the second has undone the first.
    for sign in [Sign::Unsigned, Sign::Signed] {
        let test = Op::Overflows(checked, sign);
        let steps = [apply(test, ty, Type::I1, &joined)?, apply(test, ty, Type::I1, &rest)?];
        results.push(apply(Op::Xor, Type::I1, Type::I1, &steps)?);
    }
    Ok(results.into_iter().map(|cell| vec![cell]).collect())
}

/// One lane of an arithmetic operation on `inputs` of the type `source`.
pub(super) fn one(
    environment: &mut Environment,
    op: Op,
    flags: Flags,
    source: Type,
    ty: Type,
    inputs: &[Cell],
) -> Step<Cell> {
    if op.uses_environment() && !inputs.iter().all(|cell| matches!(cell, Cell::Bits(_))) {
        environment.forget_exceptions();
    }
    if let Op::Div(sign) | Op::Rem(sign) = op {
        check_division(sign, source, inputs)?;
    }
    if inputs.contains(&Cell::Poison) {
        return Ok(Cell::Poison);
    }
    if inputs.contains(&Cell::Undef) {
        let may_be_poison = flags.intersects(Flags::POISON | Flags::NO_NAN | Flags::NO_INF)
            || match (op, inputs) {
                (Op::Shl | Op::Shr(_) | Op::ShlSat(_), [_, Cell::Bits(amount)]) => {
                    *amount >= ty.bits().into()
                }
                _ => matches!(op, Op::Shl | Op::Shr(_) | Op::ShlSat(_) | Op::FloatToInt(_)),
            };
        return Ok(if may_be_poison { Cell::Poison } else { Cell::Undef });
    }
    if source.is_float() || ty.is_float() {
        return float::lane(environment, op, flags, source, ty, inputs);
    }
    let bits = inputs
        .iter()
        .filter_map(|cell| if let Cell::Bits(bits) = cell { Some(bits) } else { None });
    integer::lane(op, flags, source.bits(), ty, &bits.collect::<Vec<_>>())
}

fn check_division(sign: Sign, ty: Type, inputs: &[Cell]) -> Step<()> {
    let is_safe = match inputs {
        [dividend, Cell::Bits(divisor)] if divisor.bits() != 0 => {
            let is_least = match dividend {
                Cell::Bits(bits) => bits.trailing_zeros() == Some((ty.bits() - 1).into()),
                _ => true,
            };
            !(sign == Sign::Signed && is_least && divisor.count_ones() == ty.bits().into())
        }
        _ => false,
    };
    if is_safe { Ok(()) } else { Err(Stop::UndefinedBehavior("a division that may trap")) }
}
