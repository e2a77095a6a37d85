//! Any bitcode is refused, or gives a module that can be printed.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|source: &[u8]| -> Corpus {
    if !source.starts_with(b"BC\xc0\xde") {
        return Corpus::Reject;
    }
    let _printed_or_refused = faro_reader::Reader::new(source).and_then(|reader| reader.print());
    Corpus::Keep
});
