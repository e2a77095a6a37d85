//! What cannot be encoded, printed or linked.

use std::fmt;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error(Box<str>);

impl Error {
    pub(crate) fn new(message: impl Into<Box<str>>) -> Error {
        Error(message.into())
    }

    /// "symbol `name` `problem`".
    #[cold]
    pub(crate) fn about(name: &[u8], problem: &str) -> Error {
        Error::new(format!("symbol `{}` {problem}", String::from_utf8_lossy(name).escape_debug()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
