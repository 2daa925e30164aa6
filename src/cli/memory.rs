//! Sets up `malloc` for a process that runs one program.

const HUGE_PAGE: usize = 2 << 20;
/// Lies before the first huge page, so that `malloc` can take the reserve without touching it.
const LEAD_IN: usize = 16 << 10;
const RESERVE: usize = 32 << 20;
/// Larger blocks get mappings of their own, which go back to the system when freed.
const LARGEST_BLOCK: usize = 8 << 20;

/// Lets `malloc` grow into huge pages. The first touch of one costs as much as that of some thirty small pages, and
/// the parser and the JIT soon touch more than that. A small program stays within what `malloc` has already.
/// Each step is only advice: if it fails, nothing else changes.
///
/// The engine must exist already, or its stack, which is large and mostly untouched, would use up the small pages.
pub fn prefer_huge_pages() {
    // SAFETY: `malloc` allows the break to be moved up behind its back, and the advice changes no contents.
    unsafe {
        let end = libc::sbrk(0) as usize;
        let boundary = (end + LEAD_IN).next_multiple_of(HUGE_PAGE);
        libc::sbrk((boundary - LEAD_IN - end) as isize);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * RESERVE as i32);
        // The first block takes nearly all that `malloc` has left, so the second makes it take the reserve. A page
        // that is touched before the advice would stay small, and so would all the others in its huge page.
        let sizes = [libc::mallinfo2().keepcost.saturating_sub(LEAD_IN / 4), LEAD_IN / 2];
        for block in std::hint::black_box(sizes.map(|size| libc::malloc(size))) {
            libc::free(block);
        }
        libc::madvise(boundary as *mut _, (libc::sbrk(0) as usize).saturating_sub(boundary), libc::MADV_HUGEPAGE);
    }
}
