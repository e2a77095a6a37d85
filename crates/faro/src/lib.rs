//! A drop-in llc for x86-64 with AVX2.
