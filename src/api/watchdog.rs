//! The thread that interrupts a script when its time is up.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crate::runtime::Interrupt;

#[derive(Clone, Copy, PartialEq)]
enum Alarm {
    Off,
    At(Instant),
    Rung,
    Dismissed,
}

pub struct Watchdog {
    shared: Arc<(Mutex<Alarm>, Condvar)>,
    thread: Option<JoinHandle<()>>,
}

fn lock(alarm: &Mutex<Alarm>) -> MutexGuard<'_, Alarm> {
    alarm.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch((alarm, changed): &(Mutex<Alarm>, Condvar), interrupt: &Interrupt) {
    let mut alarm = lock(alarm);
    loop {
        match *alarm {
            Alarm::Off | Alarm::Rung => alarm = changed.wait(alarm).unwrap_or_else(PoisonError::into_inner),
            Alarm::At(deadline) => match deadline.checked_duration_since(Instant::now()) {
                Some(left) => alarm = changed.wait_timeout(alarm, left).unwrap_or_else(PoisonError::into_inner).0,
                None => {
                    *alarm = Alarm::Rung;
                    interrupt.request();
                }
            },
            Alarm::Dismissed => return,
        }
    }
}

impl Watchdog {
    pub fn new(interrupt: Interrupt) -> std::io::Result<Watchdog> {
        let shared = Arc::new((Mutex::new(Alarm::Off), Condvar::new()));
        let theirs = shared.clone();
        let thread = thread::Builder::new().spawn(move || watch(&theirs, &interrupt))?;
        Ok(Watchdog { shared, thread: Some(thread) })
    }

    fn set(&self, alarm: Alarm) {
        *lock(&self.shared.0) = alarm;
        self.shared.1.notify_one();
    }

    pub fn arm(&self, deadline: Instant) {
        self.set(Alarm::At(deadline));
    }

    /// Returns whether the time ran out.
    pub fn disarm(&self) -> bool {
        std::mem::replace(&mut *lock(&self.shared.0), Alarm::Off) == Alarm::Rung
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.set(Alarm::Dismissed);
        self.thread.take().map(JoinHandle::join);
    }
}
