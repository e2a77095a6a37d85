//! Helpers that the readers' tests share.

use faro_reader::Reader;

/// The module as the printer writes it, or the rendered error.
pub fn print(source: impl AsRef<[u8]>) -> Result<String, String> {
    let source = source.as_ref();
    let printed = Reader::new(source).and_then(|reader| reader.print());
    printed.map_err(|error| error.locate("in.ll", source).to_string())
}
