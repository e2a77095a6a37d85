//! Any inline assembly is refused with a message, or gives an object and a listing.

#![no_main]

use faro_mc::{Format, Fragment, Header, Mem, Output, RegName, Symbols, Syntax};

fn build(text: &[u8], format: Format) -> Result<(), Box<dyn std::error::Error>> {
    let symbols = Symbols::default();
    let mut output = Output::new(&symbols, format, &Header::default());
    let mut fragment = Fragment::new(&symbols, format);
    fragment.begin(0);
    let operands = [RegName::ECX.into(), Mem::at(RegName::RSP, 8).into(), (-5).into()];
    faro_asm::Assembler::default().statement(&mut fragment, text, Syntax::Att, &operands)?;
    output.append(fragment.finish()?);
    output.finish()?;
    Ok(())
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let has =
        |word: &[u8]| text.windows(word.len()).any(|letters| letters.eq_ignore_ascii_case(word));
    // `.incbin` and `.include` would read this machine's files.
    if !has(b"bin") && !has(b"clude") {
        for format in [Format::Object, Format::Assembly { syntax: Syntax::Intel, comments: false }]
        {
            let _ = build(text, format);
        }
    }
});
