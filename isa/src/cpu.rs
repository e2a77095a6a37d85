//! The processors that have costs of their own, from `tables/cost-models.txt`.

include!(concat!(env!("OUT_DIR"), "/cpus.rs"));

/// What one instruction costs on one processor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Timing {
    pub uops: u8,
    pub latency: u8,
    /// The reciprocal throughput, in hundredths of a cycle.
    pub busy_percent: u16,
}
