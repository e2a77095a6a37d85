//! Bitcode, through to DWARF if it has debug metadata.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|source: &[u8]| -> Corpus {
    if !source.starts_with(b"BC\xc0\xde") {
        return Corpus::Reject;
    }
    faro_fuzz::check_module(source);
    Corpus::Keep
});
