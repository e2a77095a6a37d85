//! Shorthands for building vector code, and for applying an instruction to vectors of any length.

use crate::nodes::MachineNodes;
use faro_dag::{Builder, Dag, Lane, MaskForm, Op, Sign, Type, Value, Values, VectorRegisters};
use faro_isa as isa;

/// AVX2's.
pub const REGISTERS: VectorRegisters =
    VectorRegisters { narrowest: 128, widest: 256, preferred: 256, masks: MaskForm::Lanes };

pub const LSHR: Op = Op::Shr(Sign::Unsigned);
pub const ASHR: Op = Op::Shr(Sign::Signed);

/// Whether the type has several lanes, of a width that registers have lanes of.
pub fn is_packed(ty: Type) -> bool {
    ty.lanes() > 1 && matches!(ty.bits(), 8 | 16 | 32 | 64)
}

/// The narrowest register that holds a vector, which must fit one.
pub fn register_for(ty: Type) -> Type {
    REGISTERS.holding(ty)
}

/// A vector that fits a register, with undef lanes added to fill it.
pub fn padded(b: &mut Builder, x: Value) -> Value {
    b.subvector(x, 0, register_for(b.ty(x)).lanes())
}

/// A vector in pieces of `bits`, of which the last may be shorter.
pub fn split(b: &mut Builder, x: Value, bits: u32) -> Values {
    let (lanes, step) = (b.ty(x).lanes(), (bits / b.ty(x).bits()) as usize);
    (0..lanes).step_by(step).map(|start| b.subvector(x, start, step.min(lanes - start))).collect()
}

/// Applies an instruction whose result is as long as each of its two sources, register by register.
pub fn per_register(b: &mut Builder, op: isa::Op, element: Type, x: Value, y: Value) -> Value {
    let (xs, ys) = (split(b, x, b.vectors.widest), split(b, y, b.vectors.widest));
    let apply = |(&x, &y): (&Value, &Value)| {
        let ty = element.by((b.ty(x).total_bits() / element.bits()) as usize);
        let sources = [padded(b, x), padded(b, y)];
        let result = b.machine(op, register_for(ty), &sources);
        b.subvector(result, 0, ty.lanes())
    };
    let results: Values = xs.iter().zip(&ys).map(apply).collect();
    b.concatenate(&results)
}

/// `x op constant` on lanes of another width, as the type of `x`.
pub fn on_lanes_of(b: &mut Builder, element: Type, op: Op, x: Value, constant: u64) -> Value {
    let (ty, view) = (b.ty(x), b.reinterpret(x, element));
    let result = b.binary_with(op, view, constant);
    b.bitcast(result, ty)
}

/// The even lanes of `even` and the odd lanes of `odd`, both seen as `ty`.
pub fn alternate(b: &mut Builder, ty: Type, even: Value, odd: Value) -> Value {
    let sources = [b.bitcast(even, ty), b.bitcast(odd, ty)];
    b.shuffle_by(&sources, ty.lanes(), |i| Lane::of(i % 2, i))
}

/// For each byte of `indices`, that entry of a table of 16, or 0 if its top bit is set.
pub fn look_up(b: &mut Builder, indices: Value, entry: impl Fn(u64) -> u64) -> Value {
    let ty = b.ty(indices);
    let table = b.constant_by(ty, |i| entry(i as u64 % 16));
    b.machine(isa::VPSHUFB, ty, &[table, indices])
}

/// The vector under a bitcast, or else the value itself.
pub fn uncast(dag: &Dag, value: Value) -> Value {
    let is_whole_vector =
        |ty: Type| ty.is_vector() && ty.total_bits() == dag.ty(value).total_bits();
    dag.viewed(value).filter(|&inner| is_whole_vector(dag.ty(inner))).unwrap_or(value)
}

/// The two operands, if the value is `op` of them.
pub fn operands_of(dag: &Dag, op: Op, value: Value) -> Option<[Value; 2]> {
    match dag.view(value) {
        (found, &[x, y]) if found == op => Some([x, y]),
        _ => None,
    }
}

/// A register with a shift count in its low 64 bits.
pub fn shift_count(b: &mut Builder, count: Value) -> Value {
    if b.ty(count) == Type::I64 {
        return b.make(Op::FromScalar, Type::I64.by(2), &[count]);
    }
    let count = b.convert(Sign::Unsigned, count, Type::I32);
    b.machine(isa::VMOVD, Type::I64.by(2), &[count])
}
