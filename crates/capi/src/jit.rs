//! `faro_jit` and `faro_module`.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use faro::{Jit, JitModule};

use crate::error::{Error, Out, Outcome, create, guard};
use crate::input;
use crate::options::{self, Options};

type Address = Option<NonNull<c_void>>;
type Resolver = unsafe extern "C" fn(context: usize, name: *const c_char) -> Address;

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_jit_new(options: Option<&Options>, jit: Out<Jit>) -> Outcome {
    // SAFETY: the caller gives terminated strings.
    create(jit, || Ok(Jit::new(&unsafe { options::convert(options) }?)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_jit_set_resolver(
    jit: &mut Jit,
    resolver: Option<Resolver>,
    context: usize,
) {
    // SAFETY: the caller's resolver takes its context and a name, on any thread.
    jit.set_resolver(move |name| Some(unsafe { resolver?(context, name.as_ptr()) }?.as_ptr()));
}

#[unsafe(no_mangle)]
extern "C" fn faro_jit_write_perf_map(jit: &mut Jit) -> Outcome {
    guard(|| Ok(jit.write_perf_map()?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_jit_add(
    jit: Option<&Jit>,
    start: *const u8,
    size: usize,
    module: Out<JitModule>,
) -> Outcome {
    create(module, || {
        let jit = jit.ok_or_else(|| Error::argument("the JIT is NULL"))?;
        // SAFETY: the caller gives `size` bytes, and answers for the code in them.
        Ok(unsafe { jit.add(input(start, size)?) }?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_jit_address(jit: &Jit, name: *const c_char) -> Address {
    // SAFETY: the caller gives a terminated string.
    jit.address(unsafe { CStr::from_ptr(name) }.to_bytes())
}

#[unsafe(no_mangle)]
extern "C" fn faro_jit_free(_: Option<Box<Jit>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn faro_module_address(module: &JitModule, name: *const c_char) -> Address {
    // SAFETY: the caller gives a terminated string.
    module.address(unsafe { CStr::from_ptr(name) }.to_bytes())
}

#[unsafe(no_mangle)]
extern "C" fn faro_module_free(_: Option<Box<JitModule>>) {}
