//! Ctrl+C, which interrupts the engine. A signal handler may do next to nothing, so it only wakes a thread.

use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use crate::runtime::Interrupt;

static PIPE: AtomicI32 = AtomicI32::new(-1);
static PRESSED: AtomicBool = AtomicBool::new(false);

extern "C" fn on_signal(_: i32) {
    // SAFETY: `write` may be called in a signal handler, and is given one byte.
    unsafe { libc::write(PIPE.load(Ordering::SeqCst), c"".as_ptr().cast(), 1) };
}

pub fn catch_control_c(interrupt: Interrupt) -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    PIPE.store(writer.into_raw_fd(), Ordering::SeqCst);
    std::thread::Builder::new().spawn(move || {
        while reader.read_exact(&mut [0]).is_ok() {
            PRESSED.store(true, Ordering::SeqCst);
            interrupt.request();
        }
    })?;
    // SAFETY: the handler is safe to run at any moment.
    unsafe { libc::signal(libc::SIGINT, on_signal as extern "C" fn(i32) as libc::sighandler_t) };
    Ok(())
}

/// Whether Ctrl+C, and not the time limit, has interrupted the engine since this was last asked.
pub fn take_press() -> bool {
    PRESSED.swap(false, Ordering::SeqCst)
}
