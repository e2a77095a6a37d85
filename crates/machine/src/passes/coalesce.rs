//! Register coalescing: finds one register for values that are copied to each other. It does this for
//! the ranges that regalloc2 handles badly, changes no code, and leaves its choices for `allocate`.
//!
//! - **Fixed registers.** Selection puts a copy between every value and every fixed register. One is
//!   removed if the value can live in that register throughout.
//! - **Values that cross blocks.** regalloc2 merges a parameter with its arguments blindly, and
//!   without frequencies. If the result fits no register, it splits it twice at most, and then leaves
//!   all of it in memory, which for an interpreter's program counter is ruin. Here a web that fits no
//!   one register is parted where it is copied least often.
//! - **Crowded blocks.** With no register to spare, regalloc2 fragments the file and then evicts what
//!   `spill` had found room for. Packing the ranges in program order does not.

mod affinities;
mod occupancy;
mod placement;

use crate::ir::ssa::Function;
use affinities::Affinities;

pub fn run(function: &mut Function) {
    let (mut choices, copies) = occupancy::survey(function);
    let (affinities, webs) = Affinities::new(function, &choices.ranges, &copies);
    placement::place(function, &affinities, webs, &mut choices);
    function.choices = Some(choices);
}
