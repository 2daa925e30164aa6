//! The mode of the terminal on standard input.

use std::io;
use std::sync::OnceLock;

use super::system::check;

/// The mode in which the terminal was found, once it has been changed.
static ORIGINAL: OnceLock<libc::termios> = OnceLock::new();

/// In raw mode, each key arrives at once, is not echoed, and raises no signal.
pub fn set_raw(is_raw: bool) -> io::Result<()> {
    set_mode(is_raw, false)
}

/// As raw mode, but Ctrl+C still raises its signal, which can stop a timer's endless loop.
pub fn set_editing() -> io::Result<()> {
    set_mode(true, true)
}

/// The columns and rows of the terminal, if the descriptor is one.
pub fn size(fd: i32) -> Option<(u16, u16)> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request writes one `winsize`.
    (unsafe { libc::ioctl(fd, libc::TIOCGWINSZ, &raw mut size) } == 0).then_some((size.ws_col, size.ws_row))
}

/// The columns of the terminal on standard output, or the customary number.
pub fn width() -> usize {
    size(libc::STDOUT_FILENO).map(|(columns, _)| columns.into()).filter(|&columns| columns > 0).unwrap_or(80)
}

fn set_mode(is_raw: bool, keeps_interrupt: bool) -> io::Result<()> {
    if is_raw && ORIGINAL.get().is_none() {
        // SAFETY: zeros are a valid `termios`.
        let mut mode = unsafe { std::mem::zeroed() };
        // SAFETY: the call writes one `termios`.
        check(unsafe { libc::tcgetattr(libc::STDIN_FILENO, &mut mode) })?;
        ORIGINAL.get_or_init(|| mode);
    }
    let Some(mut mode) = ORIGINAL.get().copied() else { return Ok(()) };
    if is_raw {
        mode.c_iflag &= !(libc::BRKINT | libc::ICRNL | libc::INPCK | libc::ISTRIP | libc::IXON);
        mode.c_lflag &= !(libc::ECHO | libc::ICANON | libc::IEXTEN | libc::ISIG);
        (mode.c_cc[libc::VMIN], mode.c_cc[libc::VTIME]) = (1, 0);
    }
    if keeps_interrupt {
        mode.c_lflag |= libc::ISIG;
        (mode.c_cc[libc::VSUSP], mode.c_cc[libc::VQUIT]) = (libc::_POSIX_VDISABLE, libc::_POSIX_VDISABLE);
    }
    // SAFETY: the call reads one `termios`.
    check(unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSADRAIN, &mode) }).map(drop)
}
