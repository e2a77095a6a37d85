//! What the targets for the two readers share.

use faro::{DebugCompression, ErrorKind, FileType, OptLevel, Options};

/// Any module is refused with a message that can be rendered, or is read, verified and printed. One
/// with debug metadata is then refused by the compiler, or gives DWARF in every form.
pub fn check_module(source: &[u8]) {
    match faro_reader::Reader::new(source).and_then(|reader| reader.print()) {
        Err(error) => _ = error.locate("fuzz.ll", source),
        // Assembly has a target of its own, and may name this machine's files.
        Ok(text) if text.contains("!llvm.dbg.cu") && !text.contains("asm ") => compile(source),
        Ok(_) => {}
    }
}

fn compile(source: &[u8]) {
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
}
