//! Internal to faro, with no stable API: x86-64 selection, allocation and frames.
