//! Internal to faro, with no stable API: LLVM IR in memory.
