//! `llvm.x86.addcarry` and `llvm.x86.subborrow`, as carry chains of one limb.

use faro_dag::{Builder, Checked, IntCond, Op, Sign, Type, Value, Values};

pub(super) fn lower(
    b: &mut Builder,
    name: &str,
    arguments: &[Value],
    results: &[Type],
) -> Option<Values> {
    let checked = match name {
        "x86.addcarry.32" | "x86.addcarry.64" => Checked::Add,
        "x86.subborrow.32" | "x86.subborrow.64" => Checked::Sub,
        _ => return None,
    };
    let (&[byte, x, y], &[Type::I8, ty @ (Type::I32 | Type::I64)]) = (arguments, results) else {
        return None;
    };
    if [byte, x, y].map(|value| b.ty(value)) != [Type::I8, ty, ty] {
        return None;
    }
    let carry = match b.view(byte) {
        (Op::Extend(_), &[bit]) if b.ty(bit) == Type::I1 => bit,
        _ => b.compare_with(IntCond::Ne, byte, 0),
    };
    let operands = [carry, x, y];
    let chain = b.effect(Op::CarryChain(checked), &operands[usize::from(b.is_zero(carry))..]);
    let result = b.make(Op::Result(0), ty, &[chain]);
    let carry = b.make(Op::Result(1), Type::I1, &[chain]);
    Some([b.convert(Sign::Unsigned, carry, Type::I8), result][..].into())
}
