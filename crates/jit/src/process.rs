//! What the running process has to offer: its processor, libraries, symbols and arguments.

#![allow(unsafe_code)]

use std::arch::{naked_asm, x86_64::__cpuid};
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;
use std::{env, slice};

use crate::error::{Error, Result};
use crate::thread_locals::TlsIndex;

unsafe extern "C" {
    static environ: *mut *mut c_char;
    pub fn __cxa_atexit(function: *const (), argument: *const (), handle: *const ()) -> c_int;
    pub fn __cxa_at_quick_exit(function: *const (), handle: *const ()) -> c_int;
    pub fn __register_atfork(
        before: *const (),
        parent: *const (),
        child: *const (),
        handle: *const (),
    ) -> c_int;
}

/// What a compiler's driver would link, for calls that faro or a front end adds. The host need not
/// have loaded these, so each is loaded when a symbol is first missed.
static RUNTIME: [(&CStr, OnceLock<usize>); 4] = [
    (c"libm.so.6", OnceLock::new()),
    (c"libgcc_s.so.1", OnceLock::new()),
    (c"libatomic.so.1", OnceLock::new()),
    (c"libstdc++.so.6", OnceLock::new()),
];

/// The features of x86-64-v3 that this processor or its system lacks.
pub fn missing_features() -> Vec<&'static str> {
    const LAHF: u32 = 1;
    macro_rules! detected {
        ($($name:tt),*) => { [$(($name, std::arch::is_x86_feature_detected!($name))),*] };
    }
    // Asking the processor is slow in a virtual machine.
    static HAS_LAHF: OnceLock<bool> = OnceLock::new();
    let has_lahf = *HAS_LAHF.get_or_init(|| __cpuid(0x8000_0001).ecx & LAHF != 0);
    let features = detected!(
        "sse3",
        "ssse3",
        "sse4.1",
        "sse4.2",
        "popcnt",
        "cmpxchg16b",
        "avx",
        "avx2",
        "bmi1",
        "bmi2",
        "f16c",
        "fma",
        "lzcnt",
        "movbe"
    );
    let features = features.into_iter().chain([("lahf", has_lahf)]);
    features.filter(|&(_, is_there)| !is_there).map(|(name, _)| name).collect()
}

/// Loads a shared library for good, and lets every later module use its symbols.
///
/// # Safety
///
/// Its constructors are sound to run.
pub unsafe fn load_library(path: &OsStr) -> Result<()> {
    let refusal = |cause: &str| Error::System(format!("cannot load a library: {cause}"));
    let path = CString::new(path.as_bytes()).map_err(|_| refusal("its name has a zero byte"))?;
    // SAFETY: the caller's promise. After a failure, `dlerror` gives this thread's message.
    unsafe {
        if libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
            return Err(refusal(&CStr::from_ptr(libc::dlerror()).to_string_lossy()));
        }
    }
    Ok(())
}

/// A symbol of the program, or of a library that is loaded globally.
pub fn find(name: &CStr) -> Option<u64> {
    find_in(libc::RTLD_DEFAULT, name)
}

pub fn find_in_runtime(name: &CStr) -> Option<u64> {
    RUNTIME.iter().find_map(|(file, handle)| {
        // SAFETY: these are the system's own libraries.
        let open = || unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY) } as usize;
        match *handle.get_or_init(open) {
            0 => None,
            handle => find_in(handle as _, name),
        }
    })
}

/// The name may end in `@VERSION`, as `.symver` makes it.
fn find_in(library: *mut c_void, name: &CStr) -> Option<u64> {
    let name = match name.to_bytes() {
        // Function multiversioning uses these. libgcc_s has them, but under no default version.
        b"__cpu_model" => c"__cpu_model@GCC_4.8.0",
        b"__cpu_indicator_init" => c"__cpu_indicator_init@GCC_4.8.0",
        _ => name,
    };
    let address = match name.to_bytes().iter().position(|&byte| byte == b'@') {
        Some(at) => {
            let (plain, version) = (CString::new(&name.to_bytes()[..at]).ok()?, &name[at + 1..]);
            // SAFETY: the library is never closed, and both strings are terminated.
            unsafe { libc::dlvsym(library, plain.as_ptr(), version.as_ptr()) }
        }
        // SAFETY: likewise.
        None => unsafe { libc::dlsym(library, name.as_ptr()) },
    };
    (!address.is_null()).then_some(address as u64)
}

/// How any thread finds the variable that this one has at `address`, if the program or one of its
/// libraries has a thread-local variable there.
pub fn tls_index(address: u64) -> Option<TlsIndex> {
    unsafe extern "C" fn visit(
        library: *mut libc::dl_phdr_info,
        _: usize,
        index: *mut c_void,
    ) -> c_int {
        // SAFETY: the C library describes a loaded library, and passes on the pointer from below.
        let (library, headers, index) = unsafe {
            let headers = slice::from_raw_parts((*library).dlpi_phdr, (*library).dlpi_phnum.into());
            (&*library, headers, &mut *index.cast::<TlsIndex>())
        };
        let offset = index.offset.wrapping_sub(library.dlpi_tls_data as u64);
        let holds =
            |header: &libc::Elf64_Phdr| header.p_type == libc::PT_TLS && offset < header.p_memsz;
        let is_found = !library.dlpi_tls_data.is_null() && headers.iter().any(holds);
        if is_found {
            *index = TlsIndex { module: library.dlpi_tls_modid as u64, offset };
        }
        is_found.into()
    }
    let mut index = TlsIndex { module: 0, offset: address };
    // SAFETY: `visit` takes a pointer to an index.
    (unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut index).cast()) } != 0).then_some(index)
}

/// What constructors and `main` are called with. They may keep it, so it is never freed.
pub struct Arguments {
    count: c_int,
    /// The address of the strings' addresses.
    vector: usize,
}

impl Arguments {
    /// A word ends at its first zero byte, if it has one.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Arguments {
        let terminated =
            |word: &OsStr| [word.as_bytes(), b"\0"].concat().leak().as_mut_ptr() as usize;
        let vector: Vec<usize> =
            words.into_iter().map(|word| terminated(word.as_ref())).chain([0]).collect();
        Arguments { count: vector.len() as c_int - 1, vector: vector.leak().as_mut_ptr() as usize }
    }

    /// The process's own.
    pub fn of_process() -> &'static Arguments {
        static OWN: OnceLock<Arguments> = OnceLock::new();
        OWN.get_or_init(|| Arguments::new(env::args_os()))
    }
}

/// Undoes what Rust's runtime did to signals, so that a program starts as it would by itself.
pub fn restore_signals() {
    for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action runs no code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Calls `main`, a constructor or an ifunc's resolver as a program's start-up code would: from a
/// frame that has no caller. So an exception that leaves it finds no handler, and `pthread_exit`
/// ends the thread, where Rust's frames would abort at either.
///
/// # Safety
///
/// The function is one of those, and is sound to run. It may ignore any of its arguments.
pub unsafe fn call_outermost(function: u64, arguments: &Arguments) -> u64 {
    // Only assembly can say that a frame is the last.
    #[unsafe(naked)]
    unsafe extern "C" fn call(_: c_int, _: usize, _: *mut *mut c_char, function: u64) -> u64 {
        naked_asm!(
            ".cfi_startproc",
            ".cfi_undefined rip",
            "push rax",
            "call rcx",
            "pop rcx",
            "ret",
            ".cfi_endproc"
        )
    }
    // SAFETY: the caller's promise.
    unsafe { call(arguments.count, arguments.vector, environ, function) }
}

/// Calls `main`, and exits as a C program does when that returns.
///
/// # Safety
///
/// `main` is such a function, and is sound to run.
pub unsafe fn exit_with(main: u64, arguments: &Arguments) -> ! {
    // SAFETY: the caller's promise.
    unsafe { libc::exit(call_outermost(main, arguments) as c_int) }
}
