//! A native stack deep enough for scripts, whatever `ulimit -s` says, without the cost of a thread.

use std::io;

/// Only the pages that are touched cost anything.
pub const SIZE: usize = 64 << 20;

/// Continues the program in `body`, on a new stack. Returns only if there is no room for one.
pub fn switch_to(body: extern "C" fn() -> !) -> io::Error {
    // The kernel keeps an unmapped gap below a mapping that grows down, which serves as its guard.
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK | libc::MAP_GROWSDOWN;
    // SAFETY: a new anonymous mapping overlaps nothing.
    let bottom = unsafe { libc::mmap(std::ptr::null_mut(), SIZE, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if bottom == libc::MAP_FAILED {
        return io::Error::last_os_error();
    }
    // SAFETY: the stack is aligned as after a call, and `body` never returns. A null return address ends backtraces.
    unsafe {
        std::arch::asm!(
            "mov rsp, {top}",
            "push 0",
            "jmp {body}",
            top = in(reg) bottom.byte_add(SIZE),
            body = in(reg) body,
            options(noreturn),
        )
    }
}
