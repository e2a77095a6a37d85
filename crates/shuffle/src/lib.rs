//! The shuffle planner: byte maps in, the cheapest instructions that it finds out. Internal to
//! faro, with no stable API.
//!
//! A [`Graph`] holds connected shuffles as [`Map`]s, which know nothing of element types. The
//! planner works in three layers:
//!
//! 1. `chains` and `network` propose candidate graphs with the same outputs: chains merged or kept
//!    apart, siblings sharing the stages of a transpose.
//! 2. `search` finds instructions for each map of a candidate, backward from the result, by inverting
//!    the lane semantics in `faro_isa`. `avx512` does the same with the further instructions, and
//!    leaves to `search` what a ymm register can do.
//! 3. `check` runs the cheapest [`Plan`] forward on symbolic bytes. No plan is returned unchecked.
//!
//! Effort is bounded by steps and a remembered plan depends on its key alone, so the result is the
//! same on any thread and in any order.

mod avx512;
mod chains;
mod check;
mod cost;
mod explain;
mod graph;
mod map;
mod network;
mod plan;
mod planner;
mod search;
mod split;
mod tuned;
mod tuning;
mod unpack;

pub use check::{Held, Mismatch};
pub use cost::Cost;
pub use explain::explain;
pub use graph::{Graph, Source};
pub use map::{Byte, Map};
pub use plan::{Control, Plan, Step, StepId};
pub use planner::{Planner, Solution};
pub use tuning::{Avx512, Effort, LoopContext, Tuning};
