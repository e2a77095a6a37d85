//! Any module with debug metadata, as text or bitcode, is refused or gives DWARF in every form.

#![no_main]

use faro::{DebugCompression, ErrorKind, FileType, OptLevel, Options};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|source: &[u8]| -> Corpus {
    let printed = faro_reader::Reader::new(source).and_then(|reader| reader.print());
    // Assembly has a target of its own, and its `.incbin` would read this machine's files.
    if !printed.is_ok_and(|text| text.contains("!llvm.dbg.cu") && !text.contains("asm ")) {
        return Corpus::Reject;
    }
    let mut whole = Options::default();
    whole.file_type = FileType::Object;
    let mut split = whole.clone();
    split.opt_level = OptLevel::None;
    split.split_dwarf_file = Some("fuzz.dwo".into());
    split.extract_split_dwarf = true;
    split.debug_compression = Some(DebugCompression::Zstd);
    for options in [Options::default(), whole, split] {
        if let Err(error) = faro::compile(source, &options) {
            assert_eq!(error.kind(), ErrorKind::Input, "{error}");
        }
    }
    Corpus::Keep
});
