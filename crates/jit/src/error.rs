//! Why an object could not be loaded.

#[derive(Debug)]
pub enum Error {
    /// A symbol is missing or defined twice, or a relocation cannot be made.
    Link(String),
    /// The system refused memory or a file.
    System(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// "symbol `name` `problem`".
    pub(crate) fn about(name: &[u8], problem: &str) -> Error {
        Error::Link(format!("symbol {} {problem}", quoted(name)))
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Error {
        Error::Link(format!("the object is malformed: {error}"))
    }
}

/// A name from the input, fit for a terminal.
pub fn quoted(name: &[u8]) -> String {
    format!("`{}`", String::from_utf8_lossy(name).escape_debug())
}
