//! Generic nodes that mean the same as an intrinsic, for all operands or for constant ones.

use crate::nodes::MachineNodes;
use crate::vector::shift_count;
use faro_dag::{Builder, Extremum, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

fn shift_of(op: isa::Op) -> Option<Op> {
    Some(match op {
        isa::VPSLLW | isa::VPSLLD | isa::VPSLLQ | isa::VPSLLVW | isa::VPSLLVD | isa::VPSLLVQ => {
            Op::Shl
        }
        isa::VPSRLW | isa::VPSRLD | isa::VPSRLQ | isa::VPSRLVW | isa::VPSRLVD | isa::VPSRLVQ => {
            Op::Shr(Sign::Unsigned)
        }
        isa::VPSRAW | isa::VPSRAD | isa::VPSRAQ | isa::VPSRAVW | isa::VPSRAVD | isa::VPSRAVQ => {
            Op::Shr(Sign::Signed)
        }
        _ => return None,
    })
}

pub fn same_as(b: &mut Builder, op: isa::Op, sources: &[Value]) -> Option<Value> {
    let ty = b.ty(sources[0]);
    let generic = match op {
        isa::VMINPS | isa::VMINPD => Op::FMin(Extremum::Second),
        isa::VMAXPS | isa::VMAXPD => Op::FMax(Extremum::Second),
        isa::VFMADD213PS | isa::VFMADD213PD => Op::Fma,
        isa::VPMAXSB | isa::VPMAXSW | isa::VPMAXSD => Op::Max(Sign::Signed),
        isa::VPMAXUB | isa::VPMAXUW | isa::VPMAXUD => Op::Max(Sign::Unsigned),
        isa::VPMINSB | isa::VPMINSW | isa::VPMINSD => Op::Min(Sign::Signed),
        isa::VPMINUB | isa::VPMINUW | isa::VPMINUD => Op::Min(Sign::Unsigned),
        isa::VPADDSB | isa::VPADDSW => Op::AddSat(Sign::Signed),
        isa::VPADDUSB | isa::VPADDUSW => Op::AddSat(Sign::Unsigned),
        isa::VPSUBSB | isa::VPSUBSW => Op::SubSat(Sign::Signed),
        isa::VPSUBUSB | isa::VPSUBUSW => Op::SubSat(Sign::Unsigned),
        isa::VPMULHW => Op::MulHigh(Sign::Signed),
        isa::VPMULHUW => Op::MulHigh(Sign::Unsigned),
        _ => {
            let (shift, amounts) = (shift_of(op)?, sources[1]);
            if let Some(count) = b.bits_of(amounts) {
                return Some(shift_by(b, shift, sources[0], count));
            }
            b.lane_of(amounts, 0)?;
            (b.max_value(amounts) < ty.bits().into()).then_some(shift)?
        }
    };
    Some(b.make(generic, ty, sources))
}

fn shift_by(b: &mut Builder, op: Op, x: Value, count: u64) -> Value {
    let most = u64::from(b.ty(x).bits() - 1);
    if count > most && op != Op::Shr(Sign::Signed) {
        return b.constant(b.ty(x), 0);
    }
    b.binary_with(op, x, count.min(most))
}

pub fn shift(b: &mut Builder, op: isa::Op, x: Value, count: Value) -> Value {
    let count = if b.ty(count).is_vector() { b.reinterpret(count, Type::I64) } else { count };
    if let Some((count, shift)) = b.lane_of(count, 0).zip(shift_of(op)) {
        return shift_by(b, shift, x, count.bits().unwrap_or(0));
    }
    let count = if b.ty(count).is_vector() { count } else { shift_count(b, count) };
    b.machine(op, b.ty(x), &[x, count])
}

/// A permutation of one or two tables, which is a shuffle if the control is a constant.
pub fn permute(b: &mut Builder, op: isa::Op, tables: &[Value], control: Value) -> Value {
    let ty = b.ty(tables[0]);
    let is_within_blocks = matches!(op, isa::VPSHUFB | isa::VPERMILPS | isa::VPERMILPD);
    let Some(control) = b.lanes_of(control) else {
        return match *tables {
            [table] if !is_within_blocks => b.machine(op, ty, &[control, table]),
            [first, second] => b.machine(op, ty, &[first, control, second]),
            _ => b.machine(op, ty, &[tables[0], control]),
        };
    };
    let reach = if is_within_blocks { (128 / ty.bits()) as usize } else { ty.lanes() };
    b.shuffle_by(tables, ty.lanes(), |i| match control[i].bits() {
        None => Lane::Undef,
        Some(0x80..) if op == isa::VPSHUFB => Lane::Zero,
        Some(bits) => {
            let index = (bits >> u32::from(op == isa::VPERMILPD)) as usize;
            Lane::of(index / reach % tables.len(), i - i % reach + index % reach)
        }
    })
}

/// `vinsertps`, whose immediate names a lane of `y`, its place, and the lanes to clear.
pub fn insert(b: &mut Builder, x: Value, y: Value, control: u8) -> Value {
    let control = usize::from(control);
    b.shuffle_by(&[x, y], 4, |i| match i {
        _ if control & 1 << i != 0 => Lane::Zero,
        _ if control >> 4 & 3 == i => Lane::of(1, control >> 6),
        _ => Lane::of(0, i),
    })
}
