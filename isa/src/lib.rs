//! Internal to faro, with no stable API: x86-64 instruction tables.
