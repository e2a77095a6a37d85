//! A loaded module's life: the unwinder's record of it, its constructors and its destructors.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::{mem, ptr};

use crate::gdb;
use crate::memory::Mapping;
use crate::process::{self, Arguments};
use crate::thread_locals::{self, Template};

unsafe extern "C" {
    fn __register_frame(entries: *const c_void);
    fn __deregister_frame(entries: *const c_void);
    fn __cxa_finalize(handle: *const ());
}

/// What `__dso_handle` names. The C library files the module's exit handlers under its address.
#[derive(Default)]
pub struct Handle(OnceLock<Weak<Image>>);

impl Handle {
    /// `None` once the module's destructors have begun.
    pub fn image(&self) -> Option<Arc<Image>> {
        self.0.get()?.upgrade()
    }
}

/// A module's memory and all that refers to it. The fields are dropped in this order.
pub struct Image {
    pub _frames: Option<Frames>,
    pub _debugger: gdb::Registration,
    pub _thread_locals: Option<Arc<Template>>,
    pub _mapping: Mapping,
    pub handle: Arc<Handle>,
    /// Whether the C library may hold anything under the handle.
    pub needs_finalizing: bool,
    pub dependencies: Vec<Arc<Instance>>,
}

/// An image that the caller or a later module may still use. After that, only other threads'
/// destructors of its thread-local variables keep it.
pub struct Instance {
    image: Arc<Image>,
    serial: u64,
    constructing_thread: libc::pthread_t,
    constructed: OnceLock<()>,
}

/// The addresses of the functions that a module has the loader call.
pub struct Startup {
    /// Each resolver, with the word that is to hold its result.
    pub ifuncs: Vec<(u64, u64)>,
    pub constructors: Vec<u64>,
    /// The last runs first.
    pub destructors: Vec<u64>,
}

/// An `.eh_frame` that the unwinder knows of.
pub struct Frames(u64);

impl Frames {
    /// # Safety
    ///
    /// `start` is a relocated `.eh_frame` with a terminator, which outlives the result.
    pub unsafe fn register(start: u64) -> Frames {
        // SAFETY: the caller's promise.
        unsafe { __register_frame(start as _) };
        Frames(start)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: it was registered once, and is still mapped.
        unsafe { __deregister_frame(self.0 as _) };
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() }
}

impl Instance {
    pub fn new(image: Image) -> Instance {
        static LOADED: AtomicU64 = AtomicU64::new(0);
        let image = Arc::new(image);
        image.handle.0.get_or_init(|| Arc::downgrade(&image));
        let serial = LOADED.fetch_add(1, Ordering::Relaxed);
        Instance { image, serial, constructing_thread: this_thread(), constructed: OnceLock::new() }
    }

    /// Greater for a module that was loaded later.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// A module's names are known before its constructors end, since those may add modules too.
    /// Only their own thread may use it so early.
    pub fn wait_until_constructed(&self) {
        if self.constructing_thread != this_thread() {
            self.constructed.wait();
        }
    }

    /// An exception that leaves a constructor ends the process, as it does in a program.
    ///
    /// # Safety
    ///
    /// `startup` is this module's, and its code is sound to run.
    pub unsafe fn construct(&self, startup: &Startup, arguments: &Arguments) {
        self.image.dependencies.iter().for_each(|earlier| earlier.wait_until_constructed());
        // SAFETY: each address is a function of the type that the ELF ABI gives it, and an ifunc's
        // word is writable. The handle is finalised before the functions are unmapped.
        unsafe {
            for &(resolver, target) in &startup.ifuncs {
                *(target as *mut u64) = process::call_outermost(resolver, arguments);
            }
            // As exit handlers, destructors run at a drop or at exit, whichever comes first, and
            // after the handlers that the module registers itself.
            for &destructor in &startup.destructors {
                process::__cxa_atexit(
                    destructor as _,
                    ptr::null(),
                    Arc::as_ptr(&self.image.handle).cast(),
                );
            }
            for &constructor in &startup.constructors {
                process::call_outermost(constructor, arguments);
            }
        }
        self.constructed.get_or_init(|| ());
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        thread_locals::run_destructors_of(&self.image);
    }
}

impl Image {
    fn finalize(&mut self) {
        if mem::take(&mut self.needs_finalizing) {
            // SAFETY: the handlers' code, and all that it uses, is still mapped.
            unsafe { __cxa_finalize(Arc::as_ptr(&self.handle).cast()) };
        }
    }
}

impl Drop for Image {
    /// A chain of modules that each use the one before may be of any length, so this does not recurse.
    fn drop(&mut self) {
        self.finalize();
        let mut pending = mem::take(&mut self.dependencies);
        while let Some(dependency) = pending.pop() {
            let image = Arc::into_inner(dependency).map(|last| Arc::clone(&last.image));
            if let Some(mut image) = image.and_then(Arc::into_inner) {
                image.finalize();
                pending.append(&mut image.dependencies);
            }
        }
    }
}
