//! The thread that holds the process to `--timeout` and `--max-heap`.
//!
//! The engine stops a script at its next check. This ends the process if that is too long in coming: while the script
//! waits for input or for a child, or while one operation makes a pass over a large part of the heap.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use grivet::{Error, Interrupt};

/// How long an interrupted script gets to unwind.
const GRACE: Duration = Duration::from_millis(40);
/// Under ten megabytes of new pages can be touched in this time.
const PERIOD: Duration = Duration::from_millis(2);
/// The least that the process may hold beyond its heap: its stacks, its own code, and the JIT's.
const LEAST_OVERHEAD: usize = 128 << 20;
const PAGE_SIZE: usize = 4096;

/// Returns when a limit is passed, with the error for it.
pub fn watch(interrupt: &Interrupt, timeout: Option<Duration>, max_heap: Option<usize>) -> Error {
    let (started, timeout) = (Instant::now(), timeout.unwrap_or(Duration::MAX));
    let memory = max_heap.and_then(|limit| Some((File::open("/proc/self/statm").ok()?, most_resident(limit))));
    let wait_until = |end: Duration| {
        while let Some(left) = end.checked_sub(started.elapsed()) {
            std::thread::sleep(if memory.is_some() { left.min(PERIOD) } else { left });
            if memory.as_ref().is_some_and(|(statm, most)| resident(statm) > Some(*most)) {
                return Err(Error::OutOfMemory);
            }
        }
        interrupt.request();
        Ok(())
    };
    wait_until(timeout).and_then(|()| wait_until(timeout + GRACE)).err().unwrap_or(Error::TimedOut)
}

/// A heap that is full may be copied once before the engine notices.
fn most_resident(max_heap: usize) -> usize {
    max_heap.saturating_add(max_heap.max(LEAST_OVERHEAD)).saturating_add(8 << 20)
}

fn resident(statm: &File) -> Option<usize> {
    let mut line = [0; 128];
    let length = statm.read_at(&mut line, 0).ok()?;
    Some(str::from_utf8(&line[..length]).ok()?.split(' ').nth(1)?.parse::<usize>().ok()? * PAGE_SIZE)
}
