//! Sets up `malloc` for a process that runs one program.

const HUGE_PAGE: usize = 2 << 20;
/// A small program stays within this much, on small pages.
const SMALL_PAGES: usize = 192 << 10;
const RESERVE: usize = 32 << 20;
/// Larger blocks get mappings of their own, which go back to the system when freed.
const LARGEST_BLOCK: usize = 8 << 20;

/// Lets `malloc` grow into huge pages. The first touch of one costs as much as that of some seventy small pages, and
/// the parser and the JIT soon touch more than that. Each step is only advice: if it fails, nothing else changes.
///
/// The engine must exist already, or its stack, which is large and mostly untouched, would use up the small pages.
pub fn prefer_huge_pages() {
    // SAFETY: `malloc` allows the break to be moved up behind its back, and the advice changes no contents.
    unsafe {
        let end = libc::sbrk(0) as usize;
        let boundary = (end + SMALL_PAGES).next_multiple_of(HUGE_PAGE);
        libc::sbrk((boundary - SMALL_PAGES - end) as isize);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVE as i32);
        // This is more than `malloc` has so far, so it takes the reserve.
        libc::free(std::hint::black_box(libc::malloc(SMALL_PAGES)));
        libc::madvise(boundary as *mut _, (libc::sbrk(0) as usize).saturating_sub(boundary), libc::MADV_HUGEPAGE);
    }
}
