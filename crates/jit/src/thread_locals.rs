//! Thread-local variables, which the C library keeps only for what its own loader has loaded.
//!
//! Code reaches them all through [`get_address`], in place of `__tls_get_addr`. A thread gets its
//! copy of a module's variables when it first asks, and loses it when either of them goes.

#![allow(unsafe_code)]

use std::alloc::{self, GlobalAlloc, System};
use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::mem::{self, ManuallyDrop};
use std::ptr;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use rustc_hash::FxBuildHasher;

use crate::image::{Handle, Image, Instance};
use crate::layout::ThreadBlock;
use crate::{Map, lock};

type Destroy = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn __tls_get_addr(index: &TlsIndex) -> u64;
    fn __cxa_thread_atexit_impl(
        function: Destroy,
        argument: *mut c_void,
        owner: *const (),
    ) -> c_int;
}

/// Marks a `module` that is the address of a [`Template`], rather than the C library's number.
const OWN: u64 = 1 << 63;
/// The C library calls the destructors of keys in up to four rounds. Others of them may still use
/// thread-local variables, so those are freed in the third.
const ROUNDS_TO_WAIT: usize = 3;

/// The argument of `__tls_get_addr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TlsIndex {
    pub module: u64,
    pub offset: u64,
}

impl TlsIndex {
    /// A weak variable that nothing defines.
    pub const NULL: TlsIndex = TlsIndex { module: 0, offset: 0 };
}

/// One module's variables.
pub struct Template {
    this: Weak<Template>,
    /// The address and size of their initial values. The rest start as zeros.
    initial: (u64, usize),
    layout: alloc::Layout,
    /// The address of each thread's copy.
    copies: Mutex<hashbrown::HashSet<u64, FxBuildHasher>>,
}

struct Destructor {
    function: Destroy,
    argument: u64,
    image: Arc<Image>,
}

/// What one thread has of all modules.
struct Thread {
    /// By `TlsIndex::module`. The `Weak` keeps a later template from taking the same address.
    copies: Map<u64, (u64, Weak<Template>)>,
    destructors: Vec<Destructor>,
    /// Whether the C library will call `release`.
    awaits_release: bool,
    /// Whether it will call `run_all_destructors`.
    awaits_destructors: bool,
}

const NEW_THREAD: Thread = Thread {
    copies: Map::with_hasher(FxBuildHasher),
    destructors: Vec::new(),
    awaits_release: false,
    awaits_destructors: false,
};

thread_local! {
    /// Rust would drop this while later destructors still need it, so `release` does.
    static THREAD: ManuallyDrop<RefCell<Thread>> = const { ManuallyDrop::new(RefCell::new(NEW_THREAD)) };
}

/// The emptied tables of threads that have ended. Reusing them keeps short threads away from the
/// host's allocator, which may set much aside for each thread that it meets.
static SPARE: Mutex<Vec<Thread>> = Mutex::new(Vec::new());
static RELEASE_KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();

impl Template {
    /// `base` is that of the module's memory, which outlives every use of the template.
    pub fn new(block: &ThreadBlock, base: u64) -> Arc<Template> {
        let layout =
            alloc::Layout::from_size_align(block.size.max(1) as usize, block.alignment as usize);
        Arc::new_cyclic(|this| Template {
            this: this.clone(),
            initial: (base + block.start, block.initialised as usize),
            layout: layout.expect("the block fits the address space"),
            copies: Mutex::default(),
        })
    }

    /// The index of the first byte.
    pub fn start(&self) -> TlsIndex {
        TlsIndex { module: ptr::from_ref(self) as u64 | OWN, offset: 0 }
    }

    #[cold]
    fn copy_for_this_thread(&self) -> u64 {
        // SAFETY: the size is not zero, and is at least that of the initial values, which are mapped.
        let copy = unsafe {
            let copy = System.alloc_zeroed(self.layout);
            if copy.is_null() {
                alloc::handle_alloc_error(self.layout);
            }
            copy.copy_from_nonoverlapping(self.initial.0 as _, self.initial.1);
            copy as u64
        };
        lock(&self.copies).insert(copy);
        with_thread(|thread| {
            // Forgetting dropped modules only when the table is full keeps the cost constant.
            if thread.copies.len() == thread.copies.capacity() {
                thread.copies.retain(|_, (_, template)| template.strong_count() != 0);
                thread.copies.reserve(thread.copies.len());
            }
            thread.copies.insert(self.start().module, (copy, self.this.clone()));
        });
        copy
    }

    fn free(&self, copy: u64) {
        if lock(&self.copies).remove(&copy) {
            // SAFETY: it was in the set, so it has this layout and has not been freed.
            unsafe { System.dealloc(copy as _, self.layout) };
        }
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        let copies: Vec<u64> = lock(&self.copies).iter().copied().collect();
        copies.into_iter().for_each(|copy| self.free(copy));
    }
}

/// Stands in for `__tls_get_addr`.
///
/// # Safety
///
/// The index is null, the C library's, or that of a module which is still loaded.
pub unsafe extern "C" fn get_address(index: &TlsIndex) -> u64 {
    if index.module & OWN == 0 {
        // SAFETY: the caller's promise.
        return if index.module == 0 { 0 } else { unsafe { __tls_get_addr(index) } };
    }
    let known = THREAD.with(|thread| thread.borrow().copies.get(&index.module).map(|copy| copy.0));
    // SAFETY: the module holds its template.
    let template = unsafe { &*((index.module & !OWN) as *const Template) };
    known.unwrap_or_else(|| template.copy_for_this_thread()).wrapping_add(index.offset)
}

/// The address on this thread of a variable that `_owner` defines.
pub fn address(index: TlsIndex, _owner: &Instance) -> u64 {
    // SAFETY: the owner is still loaded.
    unsafe { get_address(&index) }
}

/// Changes this thread's tables, and sees to it that they go when the thread does.
fn with_thread(change: impl FnOnce(&mut Thread)) {
    THREAD.with(|thread| {
        let mut thread = thread.borrow_mut();
        if !thread.awaits_release {
            *thread = Thread { awaits_release: true, ..lock(&SPARE).pop().unwrap_or(NEW_THREAD) };
            call_release_after(ROUNDS_TO_WAIT);
        }
        change(&mut thread);
    });
}

/// If the process has no key left, a thread's copies go only with their modules.
fn call_release_after(rounds: usize) {
    let create = || {
        let mut key = 0;
        // SAFETY: `key` is writable, and `release` takes any value.
        (unsafe { libc::pthread_key_create(&mut key, Some(release)) } == 0).then_some(key)
    };
    if let Some(key) = *RELEASE_KEY.get_or_init(create) {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(key, ptr::without_provenance(rounds)) };
    }
}

extern "C" fn release(rounds: *mut c_void) {
    if rounds.addr() > 1 {
        return call_release_after(rounds.addr() - 1);
    }
    run_destructors(|_| true);
    let mut thread = THREAD.with(|thread| thread.replace(NEW_THREAD));
    for (_, (copy, template)) in thread.copies.drain() {
        if let Some(template) = template.upgrade() {
            template.free(copy);
        }
    }
    thread.awaits_destructors = false;
    lock(&SPARE).push(thread);
}

/// Stands in for `__cxa_thread_atexit`. The module stays until the destructor has run.
///
/// # Safety
///
/// The function may be called once with the argument, on this thread.
pub unsafe extern "C" fn at_thread_exit(
    function: Destroy,
    argument: u64,
    handle: &Handle,
) -> c_int {
    extern "C" fn run_all_destructors(_: *mut c_void) {
        run_destructors(|_| true);
        THREAD.with(|thread| thread.borrow_mut().awaits_destructors = false);
    }
    // A variable that the module's own destructors are the first to use is never destroyed.
    let Some(image) = handle.image() else { return 0 };
    with_thread(|thread| {
        thread.destructors.push(Destructor { function, argument, image });
        if !mem::replace(&mut thread.awaits_destructors, true) {
            let run = run_all_destructors;
            // SAFETY: the function ignores its argument, and its own address names its library.
            unsafe { __cxa_thread_atexit_impl(run, ptr::null_mut(), run as *const ()) };
        }
    });
    0
}

/// Destroys this thread's variables of a module that nobody will use again.
pub fn run_destructors_of(image: &Arc<Image>) {
    run_destructors(|destructor| Arc::ptr_eq(&destructor.image, image));
}

/// The latest first. One may register another, so the table is not borrowed while it runs.
fn run_destructors(is_due: impl Fn(&Destructor) -> bool) {
    let next = |thread: &ManuallyDrop<RefCell<Thread>>| {
        let destructors = &mut thread.borrow_mut().destructors;
        destructors.iter().rposition(&is_due).map(|index| destructors.remove(index))
    };
    while let Some(destructor) = THREAD.with(next) {
        // SAFETY: this is the call that `at_thread_exit` was promised, and its module is loaded.
        unsafe { (destructor.function)(destructor.argument as _) };
    }
}
