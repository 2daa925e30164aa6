//! The bound on the share of time that is spent compiling.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

/// Compiling may take this long before the bound applies, so a short run never depends on the clock.
const GRACE: Duration = Duration::from_millis(25);

pub struct Budget {
    percent: u32,
    /// When the first compilation began.
    start: OnceCell<Instant>,
    spent: Cell<Duration>,
}

impl Budget {
    pub fn new(percent: u32) -> Budget {
        Budget { percent, start: OnceCell::new(), spent: Cell::default() }
    }

    pub fn spend<R>(&self, work: impl FnOnce() -> R) -> R {
        let begun = Instant::now();
        self.start.get_or_init(|| begun);
        let result = work();
        self.spent.update(|spent| spent + begun.elapsed());
        result
    }

    /// Whether hot code must wait until the program has run for longer.
    pub fn is_exhausted(&self) -> bool {
        let Some(excess) = self.spent.get().checked_sub(GRACE) else { return false };
        self.start.get().is_some_and(|start| excess * 100 > start.elapsed() * self.percent)
    }
}
