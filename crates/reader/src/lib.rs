//! Internal to faro, with no stable API: readers for LLVM text and bitcode.
