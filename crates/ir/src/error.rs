//! Errors about the input, and their rendering with the source line and a caret.

use std::fmt;

/// A byte offset into textual IR. Whatever comes from bitcode is at [`Position::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

impl Position {
    /// No place in particular.
    pub const NONE: Position = Position(u32::MAX);
}

/// The result of reading, verifying or lowering IR.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad or unsupported input. It is one pointer wide, so that results stay in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    position: Position,
    function: Option<String>,
    message: String,
    cause: Option<Cause>,
}

/// An error without one arose after the verifier had accepted the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Invalid,
    Unsupported,
}

impl Error {
    /// An error at `position`.
    #[cold]
    pub fn new(position: Position, message: impl Into<String>) -> Error {
        Error(Box::new(Details { position, function: None, message: message.into(), cause: None }))
    }

    /// An error whose place is not known, or not yet: see [`Error::or_at`].
    #[cold]
    pub fn unplaced(message: impl Into<String>) -> Error {
        Error::new(Position::NONE, message)
    }

    /// An error about IR that LLVM may well accept. Only the readers and the verifier need say so:
    /// whatever a later stage refuses counts as unsupported.
    #[cold]
    pub fn unsupported(message: impl Into<String>) -> Error {
        let mut error = Error::unplaced(message);
        error.0.cause = Some(Cause::Unsupported);
        error
    }

    /// Blames the input, unless the error is [`Error::unsupported`].
    #[cold]
    pub fn or_invalid(mut self) -> Error {
        self.0.cause.get_or_insert(Cause::Invalid);
        self
    }

    /// Whether faro lacks something, rather than the input being malformed.
    pub fn is_unsupported(&self) -> bool {
        self.0.cause != Some(Cause::Invalid)
    }

    /// Gives the error a position, unless it has one.
    #[cold]
    pub fn or_at(mut self, position: Position) -> Error {
        if self.0.position == Position::NONE {
            self.0.position = position;
        }
        self
    }

    /// Names the function or other global that the error is in, unless one is named.
    #[cold]
    pub fn in_function(mut self, name: &[u8]) -> Error {
        self.0.function.get_or_insert_with(|| printable(name));
        self
    }

    /// Adds a remark to the message.
    #[cold]
    pub fn with_note(mut self, note: &str) -> Error {
        self.0.message = format!("{} ({note})", self.0.message);
        self
    }

    /// Where the fault is.
    pub fn position(&self) -> Position {
        self.0.position
    }

    /// What the fault is, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Finds the error's line and column in `source`, the whole input file.
    pub fn locate(&self, file: &str, source: &[u8]) -> Diagnostic {
        let mut diagnostic = Diagnostic {
            file: file.to_owned(),
            line_and_column: None,
            message: self.to_string(),
            excerpt: String::new(),
            caret: String::new(),
        };
        let Some((before, after)) = source.split_at_checked(self.0.position.0 as usize) else {
            return diagnostic;
        };
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let after = after.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        diagnostic.line_and_column = Some((line, before.len() + 1));

        // A line of data can be megabytes long.
        const CONTEXT: usize = 160;
        let ellipsis = |part: &[u8]| if part.len() > CONTEXT { "..." } else { "" };
        let shown = printable(&before[before.len().saturating_sub(CONTEXT)..]);
        let left = format!("{}{shown}", ellipsis(before));
        let right = printable(&after[..after.len().min(CONTEXT)]);
        diagnostic.caret = left.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        diagnostic.caret.push('^');
        diagnostic.excerpt = format!("{left}{right}{}", ellipsis(after));
        diagnostic
    }
}

/// Text from the input, without the control characters that a terminal would obey.
fn printable(bytes: &[u8]) -> String {
    let is_hidden = |c: char| c.is_control() && c != '\t';
    String::from_utf8_lossy(bytes).replace(is_hidden, "\u{fffd}")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(function) = &self.0.function {
            write!(f, "in @{function}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// An error with its place worked out. It displays as `file:line:column: error: message`, then the
/// line and a caret; the parts are public for a caller that adds colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The input's name.
    pub file: String,
    /// Both count from 1, the column in bytes. Bitcode has neither.
    pub line_and_column: Option<(usize, usize)>,
    /// What is wrong, and in which function.
    pub message: String,
    /// The source line, shortened if it is long.
    pub excerpt: String,
    /// Blanks and a `^`, to print under the excerpt.
    pub caret: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { file, message, excerpt, caret, .. } = self;
        match self.line_and_column {
            Some((line, column)) => {
                write!(f, "{file}:{line}:{column}: error: {message}\n{excerpt}\n{caret}")
            }
            None => write!(f, "{file}: error: {message}"),
        }
    }
}
