//! gdb's JIT interface: a list of ELF files in memory, and a function at which it stops to read it.

#![allow(unsafe_code)]

use std::sync::Mutex;
use std::{arch, ptr};

use crate::lock;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Entry,
    first: *mut Entry,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: usize,
}

// gdb looks for the two names that start with `__jit`. LLVM defines them too, so these are weak, and
// faro uses its own names for them: it then links beside LLVM, and never touches LLVM's list.
arch::global_asm!(
    ".pushsection .text.faro_gdb_notify, \"ax\", @progbits",
    ".globl faro_gdb_notify",
    ".hidden faro_gdb_notify",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, @function",
    "faro_gdb_notify:",
    "__jit_debug_register_code:",
    "ret",
    ".popsection",
    ".pushsection .data.faro_gdb_descriptor, \"aw\", @progbits",
    ".balign 8",
    ".globl faro_gdb_descriptor",
    ".hidden faro_gdb_descriptor",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, @object",
    "faro_gdb_descriptor:",
    "__jit_debug_descriptor:",
    ".long 1, 0",
    ".quad 0, 0",
    ".popsection",
);

unsafe extern "C" {
    static mut faro_gdb_descriptor: Descriptor;
    safe fn faro_gdb_notify();
}

/// Guards the descriptor and every entry's links.
static LIST: Mutex<()> = Mutex::new(());

/// A file that gdb knows of until this is dropped.
pub struct Registration {
    /// The address of a boxed [`Entry`].
    entry: usize,
    _file: Vec<u8>,
}

impl Registration {
    /// The file's section headers give the addresses at which it is loaded.
    pub fn new(file: Vec<u8>) -> Registration {
        let _guard = lock(&LIST);
        // SAFETY: the lock is held, and each entry in the list is alive.
        unsafe {
            let (next, previous) = (faro_gdb_descriptor.first, ptr::null_mut());
            let entry = Entry { next, previous, file: file.as_ptr(), size: file.len() };
            let entry = Box::into_raw(Box::new(entry));
            if !next.is_null() {
                (*next).previous = entry;
            }
            faro_gdb_descriptor =
                Descriptor { version: 1, action: REGISTER, subject: entry, first: entry };
            faro_gdb_notify();
            Registration { entry: entry as usize, _file: file }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let (_guard, entry) = (lock(&LIST), self.entry as *mut Entry);
        // SAFETY: the lock is held, each entry in the list is alive, and this one came from a box.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            if !next.is_null() {
                (*next).previous = previous;
            }
            if previous.is_null() {
                faro_gdb_descriptor.first = next;
            } else {
                (*previous).next = next;
            }
            (faro_gdb_descriptor.action, faro_gdb_descriptor.subject) = (UNREGISTER, entry);
            faro_gdb_notify();
            drop(Box::from_raw(entry));
        }
    }
}
