//! Internal to faro, with no stable API: links objects into the running process.
//!
//! [`Linker::load`] takes an ELF object that faro has just made, through these steps:
//!
//! 1. `object` lists its sections, symbols and relocations.
//! 2. `imports` finds what it does not define, and `table` settles names that are defined already.
//! 3. `layout` gives everything an offset, with a GOT and stubs for symbols at any distance.
//! 4. `relocate` fills in writable `memory`, which then gets its final protection.
//! 5. `image` tells the unwinder and `gdb`, and runs the constructors.
//!
//! The first four are safe code. The modules that call the C library allow `unsafe` one by one.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]

mod error;
mod gdb;
mod image;
mod imports;
mod layout;
mod linker;
mod memory;
mod module;
mod object;
mod perf;
mod process;
mod relocate;
mod table;
mod thread_locals;

pub use error::Error;
pub use linker::{Linker, Resolver};
pub use module::Module;
pub use process::{Arguments, load_library, missing_features};

type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// No update under one of this crate's locks can stop halfway, so a panic leaves the data whole.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
