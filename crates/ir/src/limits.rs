//! The limits on input, all in one place. `docs/limits.md` lists them for users.

/// How deeply types, constants and inline metadata may nest. Recursion over them is safe.
pub const NESTING: u32 = 256;

/// The most lanes in a vector.
pub const VECTOR_LANES: u64 = 16_384;

/// The most bits in a vector.
pub const VECTOR_BITS: u64 = 1 << 20;

/// The widest integer that a function may compute with, load, store or pass.
pub const INTEGER_BITS: u32 = 4_096;

/// The widest integer type. One above [`INTEGER_BITS`] may only describe memory.
pub const STORED_INTEGER_BITS: u32 = 1 << 16;

/// The most scalars, lanes and 64-bit limbs in an aggregate that a function holds as a value.
pub const AGGREGATE_PARTS: u32 = 65_536;

/// The largest size of a type, in bytes.
pub const TYPE_BYTES: u64 = (1 << 61) - 1;

/// The largest input file, in bytes, so that a position fits 32 bits.
pub const INPUT_BYTES: usize = (1 << 31) - 1;
