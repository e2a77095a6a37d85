//! What several passes need to know. Nothing here changes a function.

pub mod choices;
pub mod dataflow;
pub mod live_ranges;
pub mod liveness;
pub mod low_vectors;
pub mod timeline;
pub mod tracer;
pub mod webs;
