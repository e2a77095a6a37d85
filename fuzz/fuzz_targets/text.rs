//! Textual IR, through to DWARF if it has debug metadata.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| faro_fuzz::check_module(source));
