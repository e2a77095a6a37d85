//! Why a module did not compile.

use std::fmt;

/// Why a module did not compile. It displays as `file:line:column: error: message`, then the line
/// and a caret. Further faults of the module follow in the same form: see [`Error::all`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    input_name: Option<String>,
    place: Option<Place>,
    origin: Option<String>,
    is_unsupported: bool,
    others: Vec<Error>,
    unlisted: usize,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options name an unknown or unsupported target, processor, feature or pass.
    Options,
    /// The input is malformed, past a limit, or uses something that faro does not support.
    /// [`Error::is_unsupported`] tells which.
    Input,
    /// A bug in faro.
    Internal,
    /// In a JIT, a symbol is missing or defined twice, or a relocation cannot be made.
    Link,
    /// A JIT did not get memory, a library or a file, or the processor is too old for it.
    System,
}

/// A place in textual IR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// From 1.
    pub line: usize,
    /// From 1, in bytes.
    pub column: usize,
    /// The line, shortened if it is long.
    pub excerpt: String,
    /// Blanks and a `^`, to print under the excerpt.
    pub caret: String,
}

impl Error {
    pub(crate) fn plain(kind: ErrorKind, message: String) -> Error {
        Error(Box::new(Details {
            kind,
            message,
            input_name: None,
            place: None,
            origin: None,
            is_unsupported: false,
            others: Vec::new(),
            unlisted: 0,
        }))
    }

    #[cfg(has_jit)]
    pub(crate) fn unsupported(kind: ErrorKind, message: String) -> Error {
        let mut error = Error::plain(kind, message);
        error.0.is_unsupported = true;
        error
    }

    #[cfg(has_jit)]
    pub(crate) fn about(mut self, input_name: Option<&str>) -> Error {
        self.0.input_name = input_name.map(str::to_owned);
        self
    }

    pub(crate) fn options(message: impl Into<String>) -> Error {
        Error::plain(ErrorKind::Options, message.into())
    }

    pub(crate) fn input(error: &faro_ir::Error, name: Option<&str>, source: &[u8]) -> Error {
        let faro_ir::Diagnostic { line_and_column, message, excerpt, caret, .. } =
            error.locate("", source);
        Error(Box::new(Details {
            kind: ErrorKind::Input,
            message,
            input_name: name.map(str::to_owned),
            place: line_and_column.map(|(line, column)| Place { line, column, excerpt, caret }),
            origin: None,
            is_unsupported: error.is_unsupported(),
            others: Vec::new(),
            unlisted: 0,
        }))
    }

    pub(crate) fn at(mut self, origin: Option<String>) -> Error {
        self.0.origin = origin;
        self
    }

    pub(crate) fn followed_by(mut self, others: Vec<Error>, unlisted: usize) -> Error {
        (self.0.others, self.0.unlisted) = (others, unlisted);
        self
    }

    /// A panic, in `pass`, while compiling `subject`.
    pub(crate) fn internal(subject: &str, pass: &str, panic: &(dyn std::any::Any + Send)) -> Error {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message = format!(
            "internal error in {subject}, in the pass `{pass}`: {cause}\n\
             This is a bug in faro {}. Please report it, with the input and the flags.",
            env!("CARGO_PKG_VERSION")
        );
        Error::plain(ErrorKind::Internal, message)
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the input asks for something that faro lacks, or is past a limit, so that LLVM may
    /// still compile it. Faults that only code generation finds, as in inline assembly, count too,
    /// and so does a processor on which a JIT cannot run.
    ///
    /// ```
    /// let fault = |ir: &str| faro::compile(ir.as_bytes(), &faro::Options::default()).unwrap_err();
    /// assert!(fault("declare void @f(<vscale x 4 x i32>)").is_unsupported());
    /// assert!(fault("target triple = \"aarch64-linux-gnu\"").is_unsupported());
    /// assert!(!fault("declare void @f(<0 x i32>)").is_unsupported());
    /// assert!(!fault("define i8 @f() { ret i16 0 }").is_unsupported());
    /// ```
    pub fn is_unsupported(&self) -> bool {
        self.0.is_unsupported
    }

    /// What is wrong, and in which function.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the input it is. Bitcode has no lines.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// Where in the program's own source it is, as `file:line:column` or `file:line`, if the module
    /// has debug information.
    pub fn origin(&self) -> Option<&str> {
        self.0.origin.as_deref()
    }

    /// This fault and the module's others, up to twenty in all. The other methods tell of one.
    ///
    /// ```
    /// let ir = b"define void @f() safestack { ret void }  define ghccc void @g() { ret void }";
    /// let error = faro::compile(ir, &faro::Options::default()).unwrap_err();
    /// assert_eq!(error.all().count(), 2);
    /// ```
    pub fn all(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.others)
    }

    /// How many faults were found beyond those of [`Error::all`].
    pub fn unlisted(&self) -> usize {
        self.0.unlisted
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { message, input_name, place, origin, others, unlisted, .. } = &*self.0;
        match (place, origin.as_ref().or(input_name.as_ref())) {
            (Some(Place { line, column, excerpt, caret }), _) => {
                let name = input_name.as_deref().unwrap_or("<input>");
                write!(f, "{name}:{line}:{column}: error: {message}\n{excerpt}\n{caret}")?
            }
            (None, Some(name)) => write!(f, "{name}: error: {message}")?,
            (None, None) => write!(f, "error: {message}")?,
        }
        others.iter().try_for_each(|other| write!(f, "\n{other}"))?;
        if *unlisted != 0 {
            write!(f, "\nerror: and {unlisted} more")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
