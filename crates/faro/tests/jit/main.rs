//! `faro::Jit`, by running what it loads.

#![cfg(has_jit)]
#![allow(unsafe_code, reason = "generated code can only be called through a raw pointer")]

mod lifetime;
mod linking;
mod promotion;
mod threads;

use std::cell::RefCell;
use std::ffi::c_void;

use faro::{Error, ErrorKind, Jit, JitModule, Options};

thread_local! {
    static NOTES: RefCell<Vec<i64>> = RefCell::default();
}

extern "C" fn note(number: i64) {
    NOTES.with_borrow_mut(|notes| notes.push(number));
}

/// What `@note` has been given on this thread since the last call.
fn notes() -> Vec<i64> {
    NOTES.take()
}

/// A JIT whose modules can call `void @note(i64)`.
fn jit() -> Jit {
    jit_with(&[])
}

fn jit_with(symbols: &[(&'static str, *const ())]) -> Jit {
    let mut symbols: Vec<_> =
        symbols.iter().map(|&(name, address)| (name, address as usize)).collect();
    symbols.push(("note", note as *const () as usize));
    let mut jit = Jit::new(&Options::default()).unwrap();
    jit.set_resolver(move |name| {
        let found = symbols.iter().find(|symbol| symbol.0.as_bytes() == name.to_bytes());
        found.map(|symbol| symbol.1 as *const c_void)
    });
    jit
}

fn try_add(jit: &Jit, ir: &str) -> Result<JitModule, Error> {
    // SAFETY: the tests' modules are sound.
    unsafe { jit.add(format!("{ir}\ndeclare void @note(i64)")) }
}

#[track_caller]
fn add(jit: &Jit, ir: &str) -> JitModule {
    try_add(jit, ir).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(jit: &Jit, ir: &str, message: &str) {
    let error = try_add(jit, ir).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Link, message));
}

/// Calls an `i64 ()`.
#[track_caller]
fn call(module: &JitModule, name: &str) -> i64 {
    // SAFETY: the tests name only functions of this type.
    unsafe { module.function::<extern "C-unwind" fn() -> i64>(name) }.unwrap()()
}

/// An `i64 ()` called `name` that adds one to an `i64` variable, and returns the sum.
fn counter(name: &str, variable: &str) -> String {
    format!(
        "define i64 @{name}() {{
           %old = load i64, ptr @{variable}
           %new = add i64 %old, 1
           store i64 %new, ptr @{variable}
           ret i64 %new
         }}\n"
    )
}

/// The permissions of the mapping that holds `address`, as the kernel writes them.
fn permissions(address: usize) -> Option<String> {
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().find_map(|line| {
        let mut words = line.split([' ', '-']).map(|word| usize::from_str_radix(word, 16).unwrap());
        (words.next()?..words.next()?)
            .contains(&address)
            .then(|| line.split(' ').nth(1).unwrap().into())
    })
}

fn address(module: &JitModule, name: &str) -> usize {
    module.address(name).unwrap().addr().get()
}

#[test]
fn a_trampoline_is_refused() {
    let ir = "define void @f(ptr %code) {
                call void @llvm.init.trampoline(ptr %code, ptr @f, ptr null)
                ret void
              }";
    assert_refused(&jit(), ir, "a trampoline needs an executable stack");
}
