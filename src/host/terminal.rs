//! The mode of the terminal on standard input.

use std::io;
use std::sync::OnceLock;

use super::system::check;

/// The mode in which the terminal was found, once it has been changed.
static ORIGINAL: OnceLock<libc::termios> = OnceLock::new();

/// In raw mode, each key arrives at once, is not echoed, and raises no signal.
pub fn set_raw(is_raw: bool) -> io::Result<()> {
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
    // SAFETY: the call reads one `termios`.
    check(unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSADRAIN, &mode) }).map(drop)
}
