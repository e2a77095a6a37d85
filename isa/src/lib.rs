//! Internal to faro, with no stable API: x86-64 instruction tables.
//!
//! The build script joins iced-x86's knowledge of each encoding with the plain-text files in
//! `tables/`, so everything here is static data. Operands are always in Intel order.

mod cond;
mod cpu;
mod decorations;
mod feature;
pub mod form;
mod intrinsics;
mod lanes;
mod op;
mod reg;
mod shape;

pub use cond::{Cond, FLOAT_PREDICATES};
pub use cpu::{Cpu, Timing};
pub use decorations::{Decorations, StaticRounding};
pub use feature::{Feature, FeatureSet};
pub use intrinsics::{Intrinsic, Lowering, Passed};
pub use lanes::{AVX512_LANE_FORMS, LANE_FORMS, LaneForm, Lanes, LastOperand, Reach, Route, Side};
pub use op::constants::*;
pub use op::{Flags, Op};
pub use reg::{Reg, RegClass, RegSet, Segment};
pub use shape::{MemoryOperands, Shape, Width};
