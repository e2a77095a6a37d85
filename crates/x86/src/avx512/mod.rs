//! What AVX-512 adds to the vector rules. Everything that it does not change is done, at 512 bits
//! too, by the rules in [`crate::vector`].
//!
//! - While legalising, a vector of `i1` is held as an integer with a bit for each lane. [`masks`]
//!   moves that integer in and out of a mask register around each instruction that wants one.
//! - The [`fold`] pass then cancels those moves, and merges selects into the instructions that
//!   feed them.
//!
//! A masked `Machine` node has its mask as its last operand. If it merges, its first operand is what
//! the lanes that are off keep.

mod compare;
pub mod fold;
mod lanewise;
mod mask_logic;
pub mod masks;
pub mod memory;
mod multiply_add;
mod parameters;
mod ternary;

use faro_dag::{Builder, Dag, Expr, MaskForm, Op, Type, Value};
use faro_isa as isa;
pub use lanewise::conversion;

use crate::Subtarget;
use crate::vector::is_packed;

/// Whether the function may use x86-64-v4.
#[inline]
pub fn is_enabled(dag: &Dag) -> bool {
    dag.vectors.masks == MaskForm::Bits
}

/// Whether the type fills a zmm register.
#[inline]
pub fn is_zmm(ty: Type) -> bool {
    ty.total_bits() == 512
}

/// The entry for the type's lane width, in a row for bytes, words, doublewords and quadwords.
pub fn by_lane(ty: Type, row: [isa::Op; 4]) -> isa::Op {
    row[ty.bits().ilog2() as usize - 3]
}

/// `None` leaves the node to the rules for AVX2.
pub fn expand(subtarget: &Subtarget, b: &mut Builder, e: Expr) -> Option<Value> {
    let source = b.ty(*e.operands.first()?);
    match e.view() {
        (Op::MaskedLoad(spread) | Op::MaskedStore(spread), _) => {
            memory::access(subtarget, b, e, spread)
        }
        (Op::Compare(_) | Op::FCompare(_), _) if is_packed(source) => compare::expand(b, e),
        _ if masks::is_mask(e.ty) => masks::producer(b, e),
        _ if !is_packed(e.ty) => None,
        (Op::Select, &[condition, yes, no]) if source.is_vector() => {
            masks::select(b, condition, yes, no)
        }
        (_, &[mask]) if masks::is_mask(source) => masks::convert(b, e, mask),
        _ if is_packed(source) => lanewise::expand(subtarget, b, e),
        _ => None,
    }
}
