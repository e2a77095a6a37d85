//! A module's pages: first writable, then given their final protection, and never both writable
//! and executable.

#![allow(unsafe_code)]

use std::ops::Range;
use std::{io, ptr, slice};

use crate::error::{Error, Result};
use crate::layout::Layout;

pub const PAGE: u64 = 4096;
/// Up to this size the kernel fills in the pages at once, which is quicker than a fault for each.
const POPULATED_BYTES: u64 = 16 * PAGE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    Execute,
    Read,
    Write,
}

/// Pages that are unmapped when this is dropped.
pub struct Mapping(Range<u64>);

/// A mapping that can still be written.
pub struct Writable {
    mapping: Mapping,
    /// The aligned part that the layout describes.
    used: Range<u64>,
}

fn last_error(action: &str) -> Error {
    Error::System(format!("cannot {action}: {}", io::Error::last_os_error()))
}

impl Writable {
    pub fn new(layout: &Layout) -> Result<Writable> {
        let size = layout.size + layout.alignment - PAGE;
        let mut flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        if layout.has_short_addresses {
            flags |= libc::MAP_32BIT;
        }
        if size <= POPULATED_BYTES {
            flags |= libc::MAP_POPULATE;
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel picks the address, so no memory that is in use changes.
        let start = unsafe { libc::mmap(ptr::null_mut(), size as usize, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(last_error(&format!("map {size} bytes for the module")));
        }
        let base = (start as u64).next_multiple_of(layout.alignment);
        let mapping = Mapping(start as u64..start as u64 + size);
        Ok(Writable { mapping, used: base..base + layout.size })
    }

    pub fn base(&self) -> u64 {
        self.used.start
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let size = (self.used.end - self.used.start) as usize;
        // SAFETY: `used` lies in the mapping, which is writable, and which only `self` can reach.
        unsafe { slice::from_raw_parts_mut(self.used.start as *mut u8, size) }
    }

    /// Each range starts a page, and counts from the base.
    pub fn protect(mut self, protections: &[(Range<u64>, Protection)]) -> Result<Mapping> {
        for (range, protection) in protections {
            let access = match protection {
                Protection::Execute => libc::PROT_READ | libc::PROT_EXEC,
                Protection::Read => libc::PROT_READ,
                Protection::Write => continue,
            };
            let (start, size) = (self.base() + range.start, range.end - range.start);
            assert!(range.end <= self.bytes().len() as u64);
            // SAFETY: the pages are this mapping's, and `self` is consumed, so nothing writes them again.
            if unsafe { libc::mprotect(start as _, size as usize, access) } != 0 {
                return Err(last_error("protect the module's memory"));
            }
        }
        Ok(self.mapping)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are this mapping's, and the caller of `load` no longer uses them.
        unsafe { libc::munmap(self.0.start as _, (self.0.end - self.0.start) as usize) };
    }
}
