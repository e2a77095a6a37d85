//! The caller's hold on a loaded module.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use crate::image::Instance;
use crate::object::Binding;
use crate::table::{Export, Name, Table};
use crate::{Map, lock};

/// A module that is loaded and constructed. It may outlive the JIT that it was added to.
///
/// Dropping it takes its names out of that JIT at once. Its destructors run, and its memory is
/// freed, as soon as no later module uses it. If other threads have thread-local variables of it
/// to destroy, that waits until they end.
#[must_use = "dropping a module unloads it"]
pub struct Module {
    pub(crate) exports: Map<Name, (Binding, Export)>,
    pub(crate) instance: Arc<Instance>,
    pub(crate) table: Arc<Mutex<Table>>,
}

impl Module {
    /// The address of a function or variable that this module defines, and that is not `internal`
    /// or `private`. For a thread-local variable, it is that of this thread's copy.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<NonNull<c_void>> {
        NonNull::new(self.exports.get(name.as_ref())?.1.address() as _)
    }

    /// As [`address`](Self::address), as a pointer to a function of type `F`.
    ///
    /// # Safety
    ///
    /// `F` is an `extern "C" fn` type that matches the function, or `extern "C-unwind" fn` if an
    /// exception or a panic may leave it. The result is not called after the module is dropped.
    #[allow(unsafe_code)]
    pub unsafe fn function<F: Copy>(&self, name: impl AsRef<[u8]>) -> Option<F> {
        const { assert!(size_of::<F>() == size_of::<usize>(), "`F` must be a function pointer") };
        // SAFETY: the caller's promise.
        self.address(name).map(|address| unsafe { mem::transmute_copy(&address) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let mut table = lock(&self.table);
        let names = self.exports.iter();
        let removed: Vec<_> =
            names.filter_map(|(name, export)| table.remove(name, export.0)).collect();
        drop(table);
        drop(removed);
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("JitModule").field("symbols", &self.exports.len()).finish_non_exhaustive()
    }
}
