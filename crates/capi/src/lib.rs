//! The C interface. `include/faro.h` documents it, and states what each caller promises.
//!
//! Handles are boxes and references, so that few of these functions need `unsafe` inside. None
//! lets a panic out: those that do real work catch it, and the rest cannot panic.

#![allow(unsafe_code, reason = "C gives raw pointers, and needs unmangled names")]

mod compile;
mod error;
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
mod jit;
mod options;

use std::ffi::{CString, c_char};
use std::slice;

use error::Error;

#[unsafe(no_mangle)]
extern "C" fn faro_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// # Safety
///
/// Unless it is null, `start` points to `size` bytes that do not change during `'a`.
unsafe fn input<'a>(start: *const u8, size: usize) -> Result<&'a [u8], Error> {
    match size {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Error::argument("the input is NULL")),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(start, size) }),
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}
