//! The address space of one heap.
//!
//! A heap grows upwards from an aligned base, so that a range test recognizes its pointers and 32 bits name a cell.
//! Nothing is reserved in advance, which would fail under `ulimit -v`: the base is chosen far from where the kernel
//! puts programs, libraries and other mappings, and more is mapped there on demand.

use std::io;

/// The greatest size of a heap, and the alignment of its base.
pub const MAX_HEAP_SIZE: usize = 16 << 30;

const LOWEST_BASE: usize = 0x1100_0000_0000;
const BASE_COUNT: usize = (0x5500_0000_0000 - LOWEST_BASE) / MAX_HEAP_SIZE;
const HUGE_PAGE: usize = 2 << 20;
/// A heap starts this far below a huge page, so that a small program pays for small pages only.
const SMALL_PAGES: usize = 256 << 10;
const GROWTH: usize = 16 << 20;

pub struct Region {
    pub start: usize,
    mapped: usize,
}

impl Region {
    pub fn new() -> io::Result<Region> {
        // The stack's address is random, and differs between threads.
        let local = 0u8;
        let seed = (&raw const local as usize >> 12).wrapping_mul(0x9E37_79B9) >> 16;
        for attempt in 0..BASE_COUNT {
            let start = LOWEST_BASE + (seed + attempt) % BASE_COUNT * MAX_HEAP_SIZE + HUGE_PAGE - SMALL_PAGES;
            match map(start, SMALL_PAGES) {
                Ok(()) => return Ok(Region { start, mapped: SMALL_PAGES }),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        Err(io::ErrorKind::OutOfMemory.into())
    }

    /// Makes sure that the first `size` bytes are mapped.
    pub fn grow_to(&mut self, size: usize) -> Option<()> {
        if size > self.mapped {
            let more = (size - self.mapped).next_multiple_of(GROWTH);
            if self.mapped + more > MAX_HEAP_SIZE - HUGE_PAGE {
                return None;
            }
            map(self.start + self.mapped, more).ok()?;
            // SAFETY: the range was just mapped, and the advice changes no contents.
            unsafe { libc::madvise((self.start + self.mapped) as *mut _, more, libc::MADV_HUGEPAGE) };
            self.mapped += more;
        }
        Some(())
    }

    /// Gives the memory of a range that holds no cells back to the system.
    pub fn release(&mut self, address: usize, size: usize) {
        // SAFETY: the range lies in this region, and nothing refers to its contents.
        unsafe { libc::madvise(address as *mut _, size, libc::MADV_DONTNEED) };
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: this is exactly what was mapped.
        unsafe { libc::munmap(self.start as *mut _, self.mapped) };
    }
}

fn map(address: usize, size: usize) -> io::Result<()> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without MAP_FIXED the address is a hint, so no existing mapping is replaced.
    let result = unsafe { libc::mmap(address as *mut _, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if result == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    if result as usize != address {
        // SAFETY: this mapping was made just above.
        unsafe { libc::munmap(result, size) };
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(())
}
