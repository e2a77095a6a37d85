//! `faro_error`, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

use faro::ErrorKind;

use crate::c_string;

/// `faro_error_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
enum Kind {
    Invalid = 1,
    Unsupported,
    Options,
    Link,
    System,
    Internal,
}

pub struct Error {
    kind: Kind,
    message: CString,
}

/// What a function that can fail returns: null, or the error.
pub type Outcome = Option<Box<Error>>;
/// Where it stores the handle that it makes.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<Option<Box<T>>>>;

impl Error {
    pub fn argument(problem: &str) -> Error {
        Error { kind: Kind::Options, message: c_string(&format!("error: {problem}")) }
    }
}

impl From<faro::Error> for Error {
    fn from(error: faro::Error) -> Error {
        let kind = match error.kind() {
            _ if error.all().all(faro::Error::is_unsupported) => Kind::Unsupported,
            ErrorKind::Input => Kind::Invalid,
            ErrorKind::Options => Kind::Options,
            ErrorKind::Link => Kind::Link,
            ErrorKind::System => Kind::System,
            _ => Kind::Internal,
        };
        Error { kind, message: c_string(&error.to_string()) }
    }
}

pub fn guard(work: impl FnOnce() -> Result<(), Error>) -> Outcome {
    let bug =
        |_| Err(Error { kind: Kind::Internal, message: c"error: internal error in faro".into() });
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug).err().map(Box::new)
}

/// Stores what `make` makes, or null.
pub fn create<T>(out: Out<T>, make: impl FnOnce() -> Result<T, Error>) -> Outcome {
    guard(|| {
        let out = out.ok_or_else(|| Error::argument("the pointer for the result is NULL"))?;
        let handle = out.write(None);
        *handle = Some(Box::new(make()?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn faro_error_get_kind(error: &Error) -> Kind {
    error.kind
}

#[unsafe(no_mangle)]
extern "C" fn faro_error_message(error: &Error) -> *const c_char {
    error.message.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn faro_error_free(_: Option<Box<Error>>) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_a_null_handle() {
        let mut handle = MaybeUninit::new(Some(Box::new(())));
        let error = create(Some(&mut handle), || panic!("a planted bug"));
        assert_eq!(error.map(|error| error.kind), Some(Kind::Internal));
        // SAFETY: it was initialised above.
        assert!(unsafe { handle.assume_init() }.is_none());
    }
}
