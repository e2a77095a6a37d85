//! Any text is refused with a message that can be rendered, or gives a module that can be printed.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    if let Err(error) = faro_reader::Reader::new(source).and_then(|reader| reader.print()) {
        error.locate("fuzz.ll", source);
    }
});
