//! What instructions cost: micro-operations, plus reciprocal throughputs, plus the critical path.
//!
//! A loop can be bound by any of the three, so none may be bought with another unseen.

use faro_isa::Timing;
use std::fmt;

/// In hundredths of a cycle.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Cost {
    /// Micro-operations and reciprocal throughputs, which add up over all instructions.
    pub work: u32,
    pub latency: u32,
}

impl Cost {
    pub const NONE: Cost = Cost::work(0);

    /// Of something that is off the critical path.
    pub const fn work(work: u32) -> Cost {
        Cost { work, latency: 0 }
    }

    pub fn total(self) -> u32 {
        self.work + self.latency
    }

    /// Both, one waiting for the other.
    pub fn then(self, next: Cost) -> Cost {
        Cost { work: self.work + next.work, latency: self.latency + next.latency }
    }

    /// Both, side by side.
    pub fn beside(self, other: Cost) -> Cost {
        Cost { work: self.work + other.work, latency: self.latency.max(other.latency) }
    }

    /// Whichever is cheaper.
    pub fn or(self, other: Cost) -> Cost {
        if other.total() < self.total() { other } else { self }
    }
}

impl From<Timing> for Cost {
    fn from(timing: Timing) -> Cost {
        Cost {
            work: 100 * u32::from(timing.uops.max(1)) + u32::from(timing.busy_percent),
            latency: 100 * u32::from(timing.latency),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cycles = |hundredths| f64::from(hundredths) / 100.0;
        write!(
            f,
            "{:.2} ({:.2} work + {} latency)",
            cycles(self.total()),
            cycles(self.work),
            cycles(self.latency)
        )
    }
}
