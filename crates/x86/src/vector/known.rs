//! Known bits and sign bits of `Machine` nodes.

use super::native;
use crate::Subtarget;
use crate::nodes::op_of;
use faro_dag::{Dag, KnownBits, Op, Sign, Value, low_bits};
use faro_isa as isa;

pub fn known_bits(subtarget: &Subtarget, dag: &Dag, value: Value, depth: u32) -> KnownBits {
    let (Op::Machine(machine), sources) = dag.view(value) else { return KnownBits::default() };
    let ty = dag.ty(value);
    let most = |source: Value| dag.known_bits(subtarget, source, depth).max(dag.ty(source));
    KnownBits::at_most(match (op_of(machine), sources) {
        (isa::VPMOVMSKB, &[x]) => low_bits(dag.ty(x).bytes()),
        (isa::VMOVMSKPS, &[x]) => low_bits(dag.ty(x).bytes() / 4),
        (isa::VMOVMSKPD, &[x]) => low_bits(dag.ty(x).bytes() / 8),
        (isa::KMOVB, &[mask]) if ty.is_word() => match dag.view(mask) {
            // What makes a mask from a vector clears the bits above its lanes.
            (Op::Machine(_), &[x, ..]) if dag.ty(x).is_vector() => {
                low_bits(dag.ty(x).lanes() as u32)
            }
            _ => u64::MAX,
        },
        (isa::VPSADBW, _) if ty.bits() >= 16 => 8 * 255,
        (isa::VPMULUDQ, &[x, y]) if dag.ty(x) == ty && dag.ty(y) == ty => {
            u64::from(most(x) as u32) * u64::from(most(y) as u32)
        }
        (isa::PDEP, &[_, places]) => most(places),
        (isa::PEXT, &[_, places]) => low_bits(most(places).count_ones()),
        _ => u64::MAX,
    })
}

/// How many of the top bits are equal in every lane of a `Machine` node.
pub fn sign_bits(subtarget: &Subtarget, dag: &Dag, value: Value, depth: u32) -> u32 {
    let (Op::Machine(machine), sources) = dag.view(value) else { return 1 };
    let (op, ty) = (op_of(machine), dag.ty(value));
    let of = |&source: &Value| dag.sign_bits(subtarget, source, depth);
    match (op, sources) {
        (isa::VPACKSSWB | isa::VPACKSSDW, _) => {
            sources.iter().map(of).min().unwrap_or(1).saturating_sub(ty.bits())
        }
        (_, [x]) if native::conversion(Op::Extend(Sign::Signed), dag.ty(*x), ty) == Some(op) => {
            of(x) + ty.bits() - dag.ty(*x).bits()
        }
        _ => 1,
    }
}
