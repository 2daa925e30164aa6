//! Signals. A handler may do next to nothing, so it only writes the signal's number to a pipe.

use std::sync::atomic::{AtomicI32, Ordering};

/// For each of the standard signals, where it is reported.
static PIPES: [AtomicI32; 32] = [const { AtomicI32::new(-1) }; 32];

extern "C" fn report(signal: i32) {
    let number = signal as u8;
    // SAFETY: `write` may be called in a signal handler, and is given one byte. `errno` is this thread's own, and the
    // interrupted code finds it unchanged.
    unsafe {
        let errno = *libc::__errno_location();
        libc::write(PIPES[usize::from(number)].load(Ordering::SeqCst), (&raw const number).cast(), 1);
        *libc::__errno_location() = errno;
    }
}

/// Sends a standard signal to a pipe from now on, or without one gives it back its usual effect.
pub fn forward(signal: i32, pipe: Option<i32>) {
    let Some(slot) = PIPES.get(signal as usize) else { return };
    let handler = match pipe {
        Some(pipe) => {
            slot.store(pipe, Ordering::SeqCst);
            report as extern "C" fn(i32) as libc::sighandler_t
        }
        None if signal == libc::SIGPIPE => libc::SIG_IGN,
        None => libc::SIG_DFL,
    };
    // SAFETY: the handler is safe to run at any moment.
    unsafe { libc::signal(signal, handler) };
}
