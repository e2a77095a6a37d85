//! `faro_compile` and `faro_output`.

use std::ffi::{CString, c_char};
use std::ptr;

use crate::error::{Out, Outcome, create};
use crate::options::{self, Options};
use crate::{c_string, input};

struct Output {
    /// With a zero after them.
    bytes: Vec<u8>,
    warnings: Vec<CString>,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_compile(
    start: *const u8,
    size: usize,
    options: Option<&Options>,
    output: Out<Output>,
) -> Outcome {
    create(output, || {
        // SAFETY: the caller gives `size` bytes, and terminated strings.
        let (input, options) = unsafe { (input(start, size)?, options::convert(options)?) };
        let output = faro::compile(input, &options)?;
        let mut bytes = output.to_vec();
        bytes.push(0);
        Ok(Output {
            bytes,
            warnings: output.warnings().iter().map(|text| c_string(text)).collect(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn faro_output_data(output: &Output) -> *const u8 {
    output.bytes.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn faro_output_size(output: &Output) -> usize {
    output.bytes.len() - 1
}

#[unsafe(no_mangle)]
extern "C" fn faro_output_warning(output: &Output, index: usize) -> *const c_char {
    output.warnings.get(index).map_or(ptr::null(), |warning| warning.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn faro_output_free(_: Option<Box<Output>>) {}
