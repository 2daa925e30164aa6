//! Ctrl+C, which interrupts the engine. A thread waits for the signal.

use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::host::signals;
use crate::runtime::Interrupt;

static PRESSED: AtomicBool = AtomicBool::new(false);

pub fn catch_control_c(interrupt: Interrupt) -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || {
        while reader.read_exact(&mut [0]).is_ok() {
            PRESSED.store(true, Ordering::SeqCst);
            interrupt.request();
        }
    })?;
    signals::forward(libc::SIGINT, Some(writer.into_raw_fd()));
    Ok(())
}

/// Whether Ctrl+C, and not the time limit, has interrupted the engine since this was last asked.
pub fn take_press() -> bool {
    PRESSED.swap(false, Ordering::SeqCst)
}
