//! What a plan is tuned for.

use faro_isa::Cpu;

/// Everything beside the shuffles that a plan depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Tuning {
    pub cpu: Cpu,
    /// Whether float instructions win ties.
    pub is_float: bool,
    pub context: LoopContext,
    pub effort: Effort,
    /// Only a request that has this may have values of 64 bytes.
    pub avx512: Option<Avx512>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Avx512 {
    pub has_vbmi: bool,
    /// Instructions whose masks count in lanes of this size win ties, since a select can fold into them.
    pub lane_bytes: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Effort {
    /// Takes the shuffles as written, and the first plan for each.
    Quick,
    #[default]
    Thorough,
}

/// Where the shuffles run. In either kind of loop, constants are made once for many runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum LoopContext {
    #[default]
    Straight,
    /// In a loop whose iterations overlap, which hides most of the latency.
    Overlapped,
    /// In a loop, perhaps waiting for its last iteration.
    Recurrent,
}
