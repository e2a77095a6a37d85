//! Compiles LLVM IR, as text or bitcode, to x86-64 assembly or an ELF object.
//!
//! The code is for Linux, and needs a processor with x86-64-v3 (AVX2, FMA and BMI2).
//!
//! ```
//! let ir = "define i32 @twice(i32 %x) {
//!             %sum = add i32 %x, %x
//!             ret i32 %sum
//!           }";
//! let output = faro::compile(ir.as_bytes(), &faro::Options::default())?;
//! assert!(String::from_utf8(output.to_vec())?.contains("twice:"));
//!
//! let mut options = faro::Options::default();
//! options.file_type = faro::FileType::Object;
//! options.relocation_model = faro::RelocationModel::Pic;
//! assert!(faro::compile(ir.as_bytes(), &options)?.to_vec().starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Jit`] loads the code into the running process instead.
//!
//! Bad or unsupported input is an [`Error`] that says where and what:
//!
//! ```
//! let ir = b"define i32 @f() {\n  ret i32 %missing\n}";
//! let error = faro::compile(ir, &faro::Options::default()).unwrap_err();
//! assert_eq!(error.kind(), faro::ErrorKind::Input);
//! assert_eq!(error.place().map(|place| place.line), Some(2));
//! ```

#![warn(missing_docs)]

mod attributes;
mod debug;
mod error;
mod findings;
mod forbidden;
mod graphviz;
mod inspect;
#[cfg(has_jit)]
mod jit;
mod options;
mod processor;
mod profile;
mod refusals;
mod schedule;
mod session;
mod stack;
mod target;
mod worker;
mod workspace;

use std::{fmt, io};

pub use error::{Error, ErrorKind, Place};
#[cfg(has_jit)]
pub use faro_jit::Module as JitModule;
#[cfg(has_jit)]
pub use jit::Jit;
pub use options::{
    CodeModel, Contraction, DebugCompression, FileType, FramePointer, Inspect, OptLevel, Options,
    RelocationModel, Severity, Syntax, Warnings,
};

/// Compiles one module. Bitcode is told from text by its first bytes.
///
/// The result depends only on `input` and `options`, and not on [`Options::threads`].
///
/// # Errors
///
/// A fault in the options, or [all](Error::all) that are found in the input. A panic inside faro is
/// caught, after the panic hook has run, and becomes an [`ErrorKind::Internal`].
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    session::compile(input, options, |_| {})
}

/// A whole assembly or object file.
pub struct Output {
    image: faro_mc::Image,
    warnings: Vec<String>,
    stack_usage: String,
    split_dwarf: Option<Box<Output>>,
}

impl Output {
    fn of_image(image: faro_mc::Image) -> Box<Output> {
        Box::new(Output {
            image,
            warnings: Vec::new(),
            stack_usage: String::new(),
            split_dwarf: None,
        })
    }

    /// The `.dwo` file that [`Options::extract_split_dwarf`] asks for.
    pub fn split_dwarf(&self) -> Option<&Output> {
        self.split_dwarf.as_deref()
    }

    /// Writes the file. This buffers by itself.
    pub fn write_to(&self, mut out: impl io::Write) -> io::Result<()> {
        self.image.write_to(&mut out)
    }

    /// The file's bytes.
    pub fn to_vec(&self) -> Vec<u8> {
        self.image.to_vec()
    }

    /// The `.su` file that [`Options::stack_usage`] asks for. Each function has a line such as
    /// `a.c:3:main`, then the bytes of its frame and `static` or `dynamic`, parted by tabs.
    pub fn stack_usage(&self) -> &str {
        &self.stack_usage
    }

    /// What a user should be told, one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Output").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
