//! What a constant operand will cost once it is selected. Placement asks this.

use faro_dag::place::ConstantUse;
use faro_dag::{Dag, Op, Reach, Value};

pub(crate) fn constant_use(dag: &Dag, user: Value, position: usize) -> ConstantUse {
    let (op, constant) = (dag.op(user), dag.operands(user)[position]);
    let is_copied = matches!(
        op,
        Op::Call(_)
            | Op::TailCall(_)
            | Op::Return(_)
            | Op::Asm(_)
            | Op::Freeze
            | Op::Opaque
            | Op::KeepAlive
    );
    let is_made = match dag.op(constant) {
        _ if is_copied => false,
        Op::Undef | Op::Poison | Op::Frame(_) | Op::SegmentBase(_) => false,
        // Alone, a local symbol is an address mode; with an index it needs a register.
        Op::Symbol(id, _) => {
            dag.symbol(id).reach != Reach::Local
                || !matches!((op, position), (Op::Load | Op::Store, 0))
        }
        Op::Const(bits) if dag.ty(constant).is_word() => {
            let is_immediate =
                dag.signed_of(constant).is_some_and(|number| i32::try_from(number).is_ok());
            match op {
                Op::Select => dag.ty(user).bits() > 1,
                Op::Div(_)
                | Op::Rem(_)
                | Op::MulHigh(_)
                | Op::Min(_)
                | Op::Max(_)
                | Op::Machine(_) => true,
                Op::Shl | Op::Shr(_) => position == 0 && bits != 1,
                Op::And => !is_immediate && u32::try_from(bits).is_err(),
                Op::Sub if position == 0 => false,
                _ => !is_immediate,
            }
        }
        _ => return vector_constant_use(dag, user, position),
    };
    if is_made { ConstantUse::Made } else { ConstantUse::Free }
}

fn vector_constant_use(dag: &Dag, user: Value, position: usize) -> ConstantUse {
    let (op, operands) = dag.view(user);
    let constant = operands[position];
    match op {
        Op::Shl | Op::Shr(_) if position == 1 && dag.splat_of(constant).is_some() => {
            ConstantUse::Free
        }
        Op::CopySign => ConstantUse::Free,
        Op::Store | Op::OrderedStore
            if dag.ty(constant).bytes() <= 4
                || dag.bits_of(constant) == Some(0) && dag.ty(constant).bytes() == 8 =>
        {
            ConstantUse::Free
        }
        Op::Store | Op::OrderedStore | Op::Select => ConstantUse::Made,
        _ if position + 1 < operands.len()
            || dag.is_zero(constant)
            || dag.is_all_ones(constant) =>
        {
            ConstantUse::Made
        }
        _ => ConstantUse::Folded,
    }
}
