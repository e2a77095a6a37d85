//! `faro_options`.

use std::ffi::{CStr, c_char, c_uint};
use std::num::NonZeroUsize;
use std::ptr;

use faro::{CodeModel, FileType, FramePointer, OptLevel, RelocationModel, Syntax};

use crate::error::Error;

/// C may leave any number in an enum, so those are integers here.
#[repr(C)]
pub struct Options {
    input_name: *const c_char,
    triple: *const c_char,
    cpu: *const c_char,
    features: *const c_char,
    threads: c_uint,
    frame_pointer: c_uint,
    unoptimized: bool,
    medium_code_model: bool,
    file_type: c_uint,
    position_dependent: bool,
    function_sections: bool,
    data_sections: bool,
}

const ZEROS: Options = Options {
    input_name: ptr::null(),
    triple: ptr::null(),
    cpu: ptr::null(),
    features: ptr::null(),
    threads: 0,
    frame_pointer: 0,
    unoptimized: false,
    medium_code_model: false,
    file_type: 0,
    position_dependent: false,
    function_sections: false,
    data_sections: false,
};

/// # Safety
///
/// Each string is null or terminated.
pub unsafe fn convert(given: Option<&Options>) -> Result<faro::Options, Error> {
    let given = given.unwrap_or(&ZEROS);
    let text = |string: *const c_char| {
        // SAFETY: the caller's promise.
        (!string.is_null())
            .then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
    };
    let mut options = faro::Options::default();
    options.input_name = text(given.input_name);
    options.triple = text(given.triple);
    options.cpu = text(given.cpu);
    options.features.extend(text(given.features));
    options.threads = NonZeroUsize::new(given.threads as usize);
    options.frame_pointer = match given.frame_pointer {
        0 => FramePointer::None,
        1 => FramePointer::NonLeaf,
        2 => FramePointer::All,
        other => return Err(Error::argument(&format!("{other} is not a `faro_frame_pointer`"))),
    };
    (options.file_type, options.syntax) = match given.file_type {
        0 => (FileType::Object, Syntax::Att),
        1 => (FileType::Assembly, Syntax::Att),
        2 => (FileType::Assembly, Syntax::Intel),
        other => return Err(Error::argument(&format!("{other} is not a `faro_file_type`"))),
    };
    if given.unoptimized {
        options.opt_level = OptLevel::None;
    }
    if given.medium_code_model {
        options.code_model = CodeModel::Medium;
    }
    if !given.position_dependent {
        options.relocation_model = RelocationModel::Pic;
    }
    options.function_sections = given.function_sections;
    options.data_sections = given.data_sections;
    Ok(options)
}
