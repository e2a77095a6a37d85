//! The binaries' allocator: free lists by size, cut from huge pages.
//!
//! With the system's allocator, page faults and `malloc` take a sixth of a run. This one saves about
//! half of that. mimalloc saves little: it reserves room for each size, which the kernel must clear.
//! Small blocks are reused but never given back, which suits a process that compiles one module.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

const ALIGN: usize = 16;
const LARGEST_SMALL: usize = 1 << 20;
const CLASSES: usize = Class::of_size(LARGEST_SMALL).number + 1;
/// A thread gets this much from the system before it takes a region. Under `--run`, each thread of
/// the program may allocate a little.
const BYTES_BEFORE_REGIONS: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
const REGION: Layout = match Layout::from_size_align(2 * HUGE_PAGE, HUGE_PAGE) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

pub struct Heap;

/// Small blocks have one of four sizes for each power of two.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    number: usize,
    bytes: usize,
}

impl Class {
    /// `None` leaves the block to the system.
    #[inline]
    fn of(size: usize, align: usize) -> Option<Class> {
        (size <= LARGEST_SMALL && align <= ALIGN).then(|| Class::of_size(size))
    }

    #[inline]
    const fn of_size(size: usize) -> Class {
        let step = ((size - 1) | (4 * ALIGN)).ilog2() - 2;
        let steps = (size - 1) >> step;
        Class { number: 4 * (step - ALIGN.ilog2()) as usize + steps, bytes: (steps + 1) << step }
    }
}

/// One thread's memory. A block joins the lists of the thread that frees it.
struct Local {
    /// Each free block starts with the address of the next.
    free: [Cell<*mut u8>; CLASSES],
    /// The part of the latest region that was never used.
    fresh: Cell<(*mut u8, usize)>,
    /// The bytes of all blocks that were cut.
    total: Cell<usize>,
}

thread_local! {
    static LOCAL: Local = const {
        Local {
            free: [const { Cell::new(ptr::null_mut()) }; CLASSES],
            fresh: Cell::new((ptr::null_mut(), 0)),
            total: Cell::new(0),
        }
    };
}

impl Local {
    #[inline(never)]
    fn cut(&self, bytes: usize) -> *mut u8 {
        self.total.update(|total| total + bytes);
        if self.total.get() <= BYTES_BEFORE_REGIONS {
            // SAFETY: a class's size is small, and not zero.
            return unsafe { System.alloc(Layout::from_size_align_unchecked(bytes, ALIGN)) };
        }
        let (mut start, mut left) = self.fresh.get();
        if left < bytes {
            // SAFETY: the size is not zero.
            (start, left) =
                (on_huge_pages(unsafe { System.alloc(REGION) }, REGION.size()), REGION.size());
        }
        if !start.is_null() {
            self.fresh.set((start.wrapping_add(bytes), left - bytes));
        }
        start
    }
}

fn on_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= HUGE_PAGE && !block.is_null() {
        let into_page = block.addr() % 4096;
        let start = block.wrapping_sub(into_page).cast();
        // SAFETY: this advice changes no contents, and may fail.
        _ = unsafe {
            rustix::mm::madvise(start, size + into_page, rustix::mm::Advice::LinuxHugepage)
        };
    }
    block
}

// SAFETY: a layout always gives the same class, so a block goes back where it came from. A small
// block has at least its class's bytes and is aligned to `ALIGN`, as every class is a multiple of
// that. It is either in use or in one thread's list, and its memory is never freed.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = Class::of(layout.size(), layout.align()) else {
            // SAFETY: the caller's promises are passed on.
            return on_huge_pages(unsafe { System.alloc(layout) }, layout.size());
        };
        LOCAL.with(|local| {
            let block = local.free[class.number].get();
            if block.is_null() {
                return local.cut(class.bytes);
            }
            // SAFETY: `dealloc` wrote the link.
            local.free[class.number].set(unsafe { block.cast::<*mut u8>().read() });
            block
        })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and a block holds its layout's size.
        unsafe {
            if Class::of(layout.size(), layout.align()).is_none() {
                return on_huge_pages(System.alloc_zeroed(layout), layout.size());
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(class) = Class::of(layout.size(), layout.align()) else {
            // SAFETY: the system made this block.
            return unsafe { System.dealloc(block, layout) };
        };
        let next = LOCAL.with(|local| local.free[class.number].replace(block));
        // SAFETY: the caller has given the block up, and it has room for a link.
        unsafe { block.cast::<*mut u8>().write(next) };
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let [old, new] = [layout.size(), size].map(|size| Class::of(size, layout.align()));
        // SAFETY: the caller promises a block of this layout, and a size that makes a valid one.
        unsafe {
            match (old, new) {
                (None, None) => on_huge_pages(System.realloc(block, layout, size), size),
                _ if old == new => block,
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_one_size_that_holds_its_blocks() {
        let mut last = Class { number: 0, bytes: ALIGN };
        for size in 1..=LARGEST_SMALL {
            let class = Class::of_size(size);
            assert!(class == last || (class.number == last.number + 1 && size == last.bytes + 1));
            assert!(class.bytes >= size && class.bytes.is_multiple_of(ALIGN));
            last = class;
        }
    }

    #[test]
    fn blocks_keep_their_bytes_as_they_grow_shrink_and_change_threads() {
        let mut blocks: Vec<Vec<u8>> = vec![Vec::new(); 8];
        for size in (0..15).chain((0..15).rev()).map(|step| 3usize.pow(step)) {
            let resize = move || {
                for (mark, block) in (0..).zip(&mut blocks) {
                    assert!(*block == vec![mark; block.len()]);
                    block.resize(size + usize::from(mark), mark);
                    block.shrink_to_fit();
                }
                blocks
            };
            blocks = std::thread::spawn(resize).join().unwrap();
        }
    }
}
