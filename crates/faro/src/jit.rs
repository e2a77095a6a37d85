//! Compiles modules into the running process.

#![allow(unsafe_code, reason = "this only passes its callers' promises on to `faro_jit`")]

use std::convert::Infallible;
use std::ffi::{CStr, OsStr, c_void};
use std::fmt;
use std::ptr::NonNull;

use faro_ir::{Linkage, Module, TlsModel};
use faro_jit::{Arguments, Linker};

use crate::target::{FLOOR, Machine};
use crate::{Error, ErrorKind, FileType, JitModule, Options, RelocationModel, session};

/// Compiles modules into this process, and links each to those before it.
///
/// ```
/// let jit = faro::Jit::new(&faro::Options::default())?;
/// let ir = "define i32 @square(i32 %x) {
///             %product = mul i32 %x, %x
///             ret i32 %product
///           }";
/// // SAFETY: the module has no constructors, and the function has this type.
/// let module = unsafe { jit.add(ir) }?;
/// let square = unsafe { module.function::<extern "C" fn(i32) -> i32>("square") }.unwrap();
/// assert_eq!(square(12), 144);
/// # Ok::<(), faro::Error>(())
/// ```
///
/// A symbol that a module does not define is looked for in the earlier modules, then with the
/// [resolver](Jit::set_resolver), then in the process's shared libraries. Any number of threads may
/// add and drop modules at once.
///
/// After an error the JIT is as it was:
///
/// ```
/// let jit = faro::Jit::new(&faro::Options::default())?;
/// let user = "@answer = external global i32
///             @pointer = global ptr @answer";
/// // SAFETY: neither module has any code.
/// let error = unsafe { jit.add(user) }.unwrap_err();
/// assert_eq!(error.kind(), faro::ErrorKind::Link);
/// assert_eq!(error.message(), "symbol `answer` is not defined");
///
/// let _owner = unsafe { jit.add("@answer = global i32 42") }?;
/// let _user = unsafe { jit.add(user) }?;
/// assert!(jit.address("pointer").is_some());
/// # Ok::<(), faro::Error>(())
/// ```
pub struct Jit {
    options: Options,
    linker: Linker,
}

impl Jit {
    /// The options that describe a file, such as its type and relocation model, are ignored. Without
    /// a `cpu`, a function that names none is compiled for x86-64-v3.
    ///
    /// # Errors
    ///
    /// The options are wrong, or this processor lacks a part of x86-64-v3.
    pub fn new(options: &Options) -> Result<Jit, Error> {
        let missing = faro_jit::missing_features();
        if !missing.is_empty() {
            let message = format!("this processor is not {FLOOR}: it lacks {}", missing.join(", "));
            return Err(Error::unsupported(ErrorKind::System, message));
        }
        let options = Options {
            file_type: FileType::Object,
            relocation_model: RelocationModel::Pic,
            cpu: options
                .cpu
                .clone()
                .filter(|cpu| !cpu.is_empty())
                .or_else(|| Some(FLOOR.to_owned())),
            tls_descriptors: false,
            omit_producer: true,
            split_dwarf_file: None,
            extract_split_dwarf: false,
            debug_compression: None,
            ..options.clone()
        };
        Machine::new(&options, &mut Vec::new())?;
        Ok(Jit { options, linker: Linker::default() })
    }

    /// Lets `resolver` give the address of a symbol that no module defines. `None` leaves the symbol
    /// to the process. For a thread-local variable, give its address on the calling thread.
    ///
    /// ```
    /// extern "C" fn twice(x: i32) -> i32 {
    ///     2 * x
    /// }
    ///
    /// let mut jit = faro::Jit::new(&faro::Options::default())?;
    /// jit.set_resolver(|name| (name == c"twice").then_some(twice as _));
    /// let ir = "declare i32 @twice(i32)
    ///           define i32 @six() {
    ///             %result = call i32 @twice(i32 3)
    ///             ret i32 %result
    ///           }";
    /// // SAFETY: the module has no constructors, and both functions have these types.
    /// let module = unsafe { jit.add(ir) }?;
    /// assert_eq!(unsafe { module.function::<extern "C" fn() -> i32>("six") }.unwrap()(), 6);
    /// # Ok::<(), faro::Error>(())
    /// ```
    pub fn set_resolver(
        &mut self,
        resolver: impl Fn(&CStr) -> Option<*const c_void> + Send + Sync + 'static,
    ) {
        self.linker.resolver = Some(Box::new(resolver));
    }

    /// From now on, lists each function in `/tmp/perf-PID.map`, where `perf` looks for its name.
    ///
    /// # Errors
    ///
    /// The file cannot be opened.
    pub fn write_perf_map(&mut self) -> Result<(), Error> {
        self.linker.write_perf_map().map_err(|error| convert(error, None))
    }

    /// Loads a shared library for the rest of the process. Every JIT's modules can then use it.
    ///
    /// # Errors
    ///
    /// The system cannot load it.
    ///
    /// # Safety
    ///
    /// The library's constructors are sound to run.
    pub unsafe fn load_library(path: impl AsRef<OsStr>) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { faro_jit::load_library(path.as_ref()) }.map_err(|error| convert(error, None))
    }

    /// Compiles a module from text or bitcode, links it, and runs its constructors.
    ///
    /// # Errors
    ///
    /// Those of [`compile`](crate::compile), an [`ErrorKind::Link`], or a lack of memory.
    ///
    /// # Safety
    ///
    /// The module's constructors and ifunc resolvers are sound to run now, and its destructors when
    /// it is dropped. None of its code runs after that, and nothing uses its variables.
    pub unsafe fn add(&self, input: impl AsRef<[u8]>) -> Result<JitModule, Error> {
        let object = self.compile(input.as_ref())?;
        // SAFETY: faro has just made the object, and the rest is the caller's promise.
        unsafe { self.linker.load(object) }.map_err(|error| self.link_error(error))
    }

    /// Makes a module this process's program, as `faro --run` does: adds it, calls its `main`, and
    /// exits with the result. The first of the `arguments` is the program's name.
    ///
    /// ```
    /// let jit = faro::Jit::new(&faro::Options::default())?;
    /// let ir = "define i32 @main(i32 %count) {
    ///             %status = sub i32 %count, 2
    ///             ret i32 %status
    ///           }";
    /// // SAFETY: the program only returns.
    /// let Err(error) = unsafe { jit.run(ir, ["program", "word"]) };
    /// panic!("it did not start: {error}");
    /// # Ok::<(), faro::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`add`](Jit::add), or the module has no `main`.
    ///
    /// # Safety
    ///
    /// All the module's code is sound to run.
    pub unsafe fn run(
        &self,
        input: impl AsRef<[u8]>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Infallible, Error> {
        let (object, arguments) = (self.compile(input.as_ref())?, Arguments::new(arguments));
        // SAFETY: faro has just made the object, and the rest is the caller's promise.
        unsafe { self.linker.run(object, &arguments) }.map_err(|error| self.link_error(error))
    }

    /// The address of a function or variable of any module that has not been dropped.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<NonNull<c_void>> {
        self.linker.address(name.as_ref())
    }

    fn compile(&self, input: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(session::compile(input, &self.options, link_at_any_distance)?.to_vec())
    }

    fn link_error(&self, error: faro_jit::Error) -> Error {
        convert(error, self.options.input_name.as_deref())
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Jit").field("options", &self.options).finish_non_exhaustive()
    }
}

fn convert(error: faro_jit::Error, input_name: Option<&str>) -> Error {
    match error {
        faro_jit::Error::Link(message) => Error::plain(ErrorKind::Link, message).about(input_name),
        faro_jit::Error::System(message) => Error::plain(ErrorKind::System, message),
    }
}

/// Replaces what the front end assumed of the program that the module would be part of. In a JIT,
/// only a module's own strong definitions are near, and no thread-local variable has a fixed offset.
fn link_at_any_distance(module: &mut Module) {
    for global in &mut module.globals {
        let is_strong = global.linkage.is_local() || global.linkage == Linkage::External;
        global.dso_local = is_strong && !global.is_declaration();
        global.thread_local = global.thread_local.and(Some(TlsModel::GeneralDynamic));
        // In a section, it has an address that a debugger can work out.
        if global.linkage == Linkage::Common {
            global.linkage = Linkage::Weak;
        }
    }
    module.remove_flag("PIE Level");
}
