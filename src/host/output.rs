//! Standard output and standard error.
//!
//! The first few writes go straight out, so a short program pays for nothing else. Later ones gather in a buffer,
//! which a thread empties a moment later whatever the script is then doing. The two streams share the buffer, which
//! keeps their order.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::unicode::Units;

/// About as many writes as it costs to start a thread.
const DIRECT_WRITES: u32 = 64;
const CAPACITY: usize = 1 << 16;
const DELAY: Duration = Duration::from_millis(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out = 1,
    Err = 2,
}

struct Output {
    stream: Stream,
    pending: Vec<u8>,
    direct_writes: u32,
    flusher: Option<Thread>,
    /// Whether the flusher is going to look at the buffer without being woken.
    is_flush_due: bool,
}

static OUTPUT: Mutex<Output> = Mutex::new(Output {
    stream: Stream::Out,
    pending: Vec::new(),
    direct_writes: 0,
    flusher: None,
    is_flush_due: false,
});

fn output() -> MutexGuard<'static, Output> {
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    fn flush(&mut self) {
        self.stream.send(&self.pending);
        self.pending.clear();
    }

    fn flush_soon(&mut self) {
        if self.flusher.is_none() {
            self.direct_writes += 1;
            if self.direct_writes > DIRECT_WRITES {
                self.flusher = thread::Builder::new().spawn(keep_flushing).ok().map(|handle| handle.thread().clone());
            }
        }
        match &self.flusher {
            Some(flusher) => {
                self.is_flush_due = true;
                flusher.unpark();
            }
            None => self.flush(),
        }
    }
}

fn keep_flushing() {
    loop {
        thread::park();
        thread::sleep(DELAY);
        let mut output = output();
        output.is_flush_due = false;
        output.flush();
    }
}

impl Stream {
    pub fn write(self, bytes: &[u8]) {
        self.write_with(|pending| pending.extend_from_slice(bytes));
    }

    /// `append` adds bytes to the buffer. It must not write to a stream itself.
    pub(super) fn write_with(self, append: impl FnOnce(&mut Vec<u8>)) {
        let mut output = output();
        if output.stream != self {
            output.flush();
            output.stream = self;
        }
        append(&mut output.pending);
        if output.pending.len() >= CAPACITY {
            output.flush();
            output.pending.shrink_to(2 * CAPACITY);
        } else if !output.is_flush_due {
            output.flush_soon();
        }
    }

    pub(super) fn index(self) -> usize {
        self as usize - 1
    }

    fn send(self, bytes: &[u8]) {
        match write_all(self as i32, bytes) {
            Err(error) if self == Stream::Out && error.kind() == io::ErrorKind::BrokenPipe => exit_now(0),
            Err(error) if self == Stream::Out => {
                _ = write_all(Stream::Err as i32, format!("grivet: cannot write the output: {error}\n").as_bytes());
                exit_now(1);
            }
            _ => {}
        }
    }
}

/// Writes everything, even to a descriptor that another process has made non-blocking.
pub(super) fn write_all(fd: i32, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        let written = blocking(fd, libc::POLLOUT, || unsafe { libc::write(fd, bytes.as_ptr().cast(), bytes.len()) })?;
        bytes = &bytes[written..];
    }
    Ok(())
}

/// Repeats a read or a write until the descriptor is ready for it and no signal gets in its way.
pub(super) fn blocking(fd: i32, events: i16, mut transfer: impl FnMut() -> isize) -> io::Result<usize> {
    loop {
        match usize::try_from(transfer()).map_err(|_| io::Error::last_os_error()) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => wait_until_ready(fd, events),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

pub(super) fn wait_until_ready(fd: i32, events: i16) {
    // SAFETY: the pointer is to one entry.
    unsafe { libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, -1) };
}

/// Appends the text as UTF-8, with U+FFFD for each lone surrogate.
pub(super) fn push_utf8(bytes: &mut Vec<u8>, text: Units) {
    match text {
        Units::Latin1(ascii) if ascii.is_ascii() => bytes.extend_from_slice(ascii),
        _ => {
            bytes.reserve(text.len());
            let mut position = 0;
            while let Some(point) = text.code_point_at(position) {
                match char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER) {
                    ascii @ ..='\x7F' => bytes.push(ascii as u8),
                    scalar => scalar.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| bytes.push(byte)),
                }
                position += 1 + usize::from(point > 0xFFFF);
            }
        }
    }
}

/// Writes out whatever scripts have printed.
pub fn flush() {
    output().flush();
}

/// Flushes, and ends the process.
pub fn exit(code: i32) -> ! {
    let mut output = output();
    output.flush();
    exit_now(code)
}

fn exit_now(code: i32) -> ! {
    _ = super::terminal::set_raw(false);
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(code) }
}
