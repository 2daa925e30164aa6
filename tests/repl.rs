//! The REPL, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

/// Only a failing test waits this long.
const PATIENCE_MS: i32 = 60_000;

struct Session {
    terminal: File,
    child: Child,
    unread: String,
}

impl Session {
    fn start() -> Session {
        let (mut ours, mut theirs) = (0, 0);
        let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the call writes two new descriptors, which the files then own.
        let (terminal, device) = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null(), &size), 0);
            (File::from_raw_fd(ours), File::from_raw_fd(theirs))
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_grivet"));
        command
            .env("NO_COLOR", "1")
            .stdin(device.try_clone().unwrap())
            .stdout(device.try_clone().unwrap())
            .stderr(device);
        // SAFETY: both calls may be made between `fork` and `exec`. They let the terminal send the child signals.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(libc::STDIN_FILENO, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        let mut session = Session { terminal, child: command.spawn().unwrap(), unread: String::new() };
        session.expect("> ");
        session
    }

    fn send(&mut self, keys: &str) {
        self.terminal.write_all(keys.as_bytes()).unwrap();
    }

    /// Reads up to and including `text`.
    fn expect(&mut self, text: &str) {
        while !self.unread.contains(text) {
            let mut ready = libc::pollfd { fd: self.terminal.as_raw_fd(), events: libc::POLLIN, revents: 0 };
            // SAFETY: the pointer is to one entry.
            let is_ready = unsafe { libc::poll(&mut ready, 1, PATIENCE_MS) } > 0;
            let mut buffer = [0; 4096];
            let count = if is_ready { self.terminal.read(&mut buffer).unwrap_or(0) } else { 0 };
            assert!(count > 0, "expected {text:?} in {:?}", self.unread);
            self.unread += &String::from_utf8_lossy(&buffer[..count]);
        }
        self.unread.drain(..self.unread.find(text).unwrap() + text.len());
    }

    /// Types a line, and expects a line of output and the next prompt.
    fn check(&mut self, keys: &str, output: &str) {
        self.send(&format!("{keys}\r"));
        self.expect(&format!("\n{output}\r"));
        self.expect("> ");
    }

    fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn keeps_declarations_and_survives_errors() {
    let mut repl = Session::start();
    repl.check("let n = 6", "undefined");
    repl.check("n * 7", "42");
    repl.check("_ + 'é'", "'42é'");
    repl.check("missing", "ReferenceError: missing is not defined");
    repl.send("1 2\r");
    repl.expect("SyntaxError: Unexpected number");
    repl.expect("> ");
    repl.check("{ a: n, b: 2 }", "{ a: 6, b: 2 }");
    repl.check("{ n++; n }", "7");
    repl.check("require('path').basename('/a/b')", "'b'");
    repl.send("\x04");
    assert_eq!(repl.exit_code(), Some(0));
}

#[test]
fn waits_for_the_rest_of_a_statement() {
    let mut repl = Session::start();
    repl.send("function twice(x) {\r");
    repl.expect("... ");
    repl.check("\treturn `${x}\r`.repeat(2) }", "undefined");
    repl.check("twice(1).length", "4");
    repl.check("{ a: 1,\rb: 2 }", "{ a: 1, b: 2 }");
    repl.check("[\r.break\r5", "5");
}

#[test]
fn awaits_and_runs_timers_between_lines() {
    let mut repl = Session::start();
    repl.check("const late = await new Promise((resolve) => setTimeout(resolve, 5, 20))", "undefined");
    repl.check("late + await 1", "21");
    repl.check("await Promise.reject(7)", "Uncaught 7");
    repl.send("void setTimeout(() => console.log('ti' + 'ck'), 30)\r");
    repl.expect("tick");
}

#[test]
fn edits_recalls_and_completes() {
    let mut repl = Session::start();
    repl.check("23\x1B[D\x1B[D1\x05x\x7F4", "1234");
    repl.check("wrong\x15'one two\x17ü'\x02\x02\x1B[3~!", "'one !'");
    repl.check("\x1B[A\x1B[A + 1", "1235");
    repl.check("let shelf = { alpha: 1, alphabet: 2, get trap() { throw 0 } }", "undefined");
    repl.send("she\t");
    repl.expect("> shelf");
    repl.send(".al\t");
    repl.expect("> shelf.alpha");
    repl.send("\t");
    repl.expect("\nalpha     alphabet\r");
    repl.check("bet", "2");
}

#[test]
fn control_c_stops_a_loop_then_drops_the_line_then_leaves() {
    let mut repl = Session::start();
    for endless in ["for (;;);", "await new Promise(() => {})"] {
        repl.send(&format!("console.log('run' + 'ning'); {endless}\r"));
        repl.expect("running");
        repl.send("\x03");
        repl.expect("Interrupted.");
        repl.expect("> ");
    }
    repl.send("half");
    repl.expect("half");
    repl.send("\x03");
    repl.expect("\n");
    repl.check("1 + 1", "2");
    repl.send("\x03");
    repl.expect("(To exit");
    repl.send("\x03");
    assert_eq!(repl.exit_code(), Some(0));
}
