//! The event loop, with Node's phases: timers, descriptors, immediates. Ticks and then jobs run after each callback.

use std::time::{Duration, Instant};

use super::timers::{self, Phase};
use super::{Settings, library, output, report, system};
use crate::api::Location;
use crate::runtime::{JsResult, List, Member, Termination, Throw, Value, Vm};
use crate::{traced, untraced};

const UNCAUGHT_EXCEPTION: i32 = 1;
const FAILED_HANDLER: i32 = 7;

/// The longest sleep between two looks at whether the VM has been interrupted.
const LONGEST_SLEEP: Duration = Duration::from_millis(25);

/// When the host was installed, from which `performance.now` counts.
struct Origin(Instant);

impl Default for Origin {
    fn default() -> Origin {
        Origin(Instant::now())
    }
}

untraced!(Origin);

traced! {
    /// What to call while a descriptor is ready.
    #[derive(Clone, Copy)]
    struct Watcher {
        fd: i32,
        callback: Value,
        is_for_writing: bool,
        keeps_alive: bool,
    }

    #[derive(Default)]
    struct Loop {
        origin: Origin,
        /// For each call of `process.nextTick`, a list of the callback and its arguments.
        ticks: Option<List>,
        watchers: Vec<Watcher>,
        is_exiting: bool,
        /// Whether an exception that nothing catches is only reported, as in the REPL.
        survives_errors: bool,
    }
}

pub static NATIVES: &[Member] = &[
    Member::method("nextTick", 1, |vm, args| {
        system::callback(vm, args.get(0))?;
        next_tick(vm, args.as_slice());
        Ok(Value::UNDEFINED)
    }),
    Member::method("now", 0, |vm, _| Ok((vm.state::<Loop>().origin.0.elapsed().as_secs_f64() * 1e3).into())),
    // (descriptor, callback or nothing, keeps the program alive, is for writing)
    Member::method("watch", 4, |vm, args| {
        let (fd, [keeps_alive, is_for_writing]) =
            (args.get(0).to_int32(vm)?, [2, 3].map(|at| args.get(at).to_boolean()));
        let watchers = &mut vm.state::<Loop>().watchers;
        watchers.retain(|watcher| watcher.fd != fd);
        watchers.extend(args.get(1).defined().map(|callback| Watcher { fd, callback, is_for_writing, keeps_alive }));
        Ok(Value::UNDEFINED)
    }),
];

pub fn start_clock(vm: &mut Vm) {
    vm.state::<Loop>();
}

/// Queues a call of the first value with the rest.
pub fn next_tick(vm: &mut Vm, call: &[Value]) {
    let (ticks, call) = (vm.state::<Loop>().ticks.unwrap_or_else(|| List::new(vm)), List::from_slice(vm, call));
    vm.state::<Loop>().ticks = Some(ticks);
    ticks.push(vm, call.as_array());
}

/// Emits an event on `process`, and tells whether anything listened. Nothing can have if no script has touched it.
fn emit(vm: &mut Vm, event: &'static str, arguments: &[Value]) -> JsResult<bool> {
    let Some(process) = library::existing(vm, "process") else { return Ok(false) };
    let event = vm.static_string(event).into();
    process.invoke(vm, "emit", &[&[event], arguments].concat()).map(Value::to_boolean)
}

fn exit_code(vm: &mut Vm) -> JsResult<Option<i32>> {
    let Some(process) = library::existing(vm, "process") else { return Ok(None) };
    Some(process.get(vm, "exitCode")?).filter(|code| !code.is_nullish()).map(|code| code.to_int32(vm)).transpose()
}

/// Tells the listeners, and ends the program with `process.exitCode` or else with `default`.
pub fn exit(vm: &mut Vm, default: i32) -> Throw {
    let finish = |vm: &mut Vm| {
        if !std::mem::replace(&mut vm.state::<Loop>().is_exiting, true) {
            let code = exit_code(vm)?.unwrap_or(default);
            let result = emit(vm, "exit", &[code.into()]);
            supervise(vm, result)?;
        }
        Ok(exit_code(vm)?.unwrap_or(default))
    };
    finish(vm).map_or_else(|throw| throw, |code| vm.terminate(Termination::Exit(code)))
}

/// Deals with an exception that has reached the loop. It fails only if the program is to end.
pub fn supervise<T>(vm: &mut Vm, result: JsResult<T>) -> JsResult<()> {
    let Err(throw) = result else { return Ok(()) };
    let exception = vm.catch(throw)?;
    let location = Location::of_throw(vm, exception);
    uncaught(vm, exception, location, "uncaughtException")
}

/// As [`supervise`], for the reason of a promise, which may have been thrown long ago.
pub fn uncaught_rejection(vm: &mut Vm, reason: Value) -> JsResult<()> {
    let location = report::origin(vm, reason);
    uncaught(vm, reason, location, "unhandledRejection")
}

fn uncaught(vm: &mut Vm, exception: Value, location: Option<Location>, origin: &'static str) -> JsResult<()> {
    let origin = vm.static_string(origin).into();
    match emit(vm, "uncaughtException", &[exception, origin]) {
        Ok(true) => return Ok(()),
        Ok(false) => report::uncaught(vm, exception, location)?,
        Err(throw) => {
            let exception = vm.catch(throw)?;
            let location = Location::of_throw(vm, exception);
            report::uncaught(vm, exception, location)?;
            return Err(vm.terminate(Termination::Exit(FAILED_HANDLER)));
        }
    }
    if vm.state::<Loop>().survives_errors {
        return Ok(());
    }
    if let Some(process) = library::existing(vm, "process") {
        let key = vm.key("exitCode");
        process.set_property(vm, key, UNCAUGHT_EXCEPTION.into(), false)?;
    }
    Err(exit(vm, UNCAUGHT_EXCEPTION))
}

/// Runs ticks and jobs until there are neither, and then deals with the promises that were left rejected.
pub fn drain(vm: &mut Vm) -> JsResult<()> {
    loop {
        while let Some(call) = vm.state::<Loop>().ticks.and_then(List::shift).and_then(List::from_value) {
            let call: Vec<Value> = call.iter().collect();
            let result = vm.call(call[0], Value::UNDEFINED, &call[1..]);
            supervise(vm, result)?;
            vm.poll()?;
        }
        let result = vm.run_jobs();
        supervise(vm, result)?;
        if vm.has_jobs() || vm.state::<Loop>().ticks.is_some_and(|ticks| !ticks.is_empty()) {
            continue;
        }
        let Some(promise) = vm.take_unhandled_rejection() else { return Ok(()) };
        let Some(Err(reason)) = promise.outcome().filter(|_| !vm.state::<Settings>().test262) else { continue };
        match emit(vm, "unhandledRejection", &[reason, promise.into()]) {
            Ok(false) => uncaught_rejection(vm, reason)?,
            result => supervise(vm, result)?,
        }
    }
}

fn run_phase(vm: &mut Vm, phase: &Phase) -> JsResult<()> {
    while let Some(result) = phase.step(vm) {
        supervise(vm, result)?;
        drain(vm)?;
    }
    Ok(())
}

/// Waits a short while at most, for the next timer or for any of the descriptors.
fn wait(vm: &mut Vm, entries: &mut [libc::pollfd]) {
    let is_watching = !entries.is_empty();
    let mut poll = |time: Duration| {
        let time = libc::timespec { tv_sec: time.as_secs() as i64, tv_nsec: time.subsec_nanos().into() };
        // SAFETY: the pointers are to that many entries and to a time, and the signal mask may be null.
        unsafe { libc::ppoll(entries.as_mut_ptr(), entries.len() as libc::nfds_t, &time, std::ptr::null()) > 0 }
    };
    if is_watching && poll(Duration::ZERO) {
        return;
    }
    let time = timers::time_to_next(vm).map_or(LONGEST_SLEEP, |time| time.min(LONGEST_SLEEP));
    if !time.is_zero() {
        output::flush();
        poll(time);
    }
}

fn poll_entry(fd: i32, is_for_writing: bool) -> libc::pollfd {
    libc::pollfd { fd, events: if is_for_writing { libc::POLLOUT } else { libc::POLLIN }, revents: 0 }
}

fn watched(vm: &mut Vm) -> Vec<libc::pollfd> {
    vm.state::<Loop>().watchers.iter().map(|watcher| poll_entry(watcher.fd, watcher.is_for_writing)).collect()
}

/// Calls the watcher of one descriptor that is ready. It may close and reopen others, so they wait for the next poll,
/// in which they come first.
fn serve(vm: &mut Vm, entries: &[libc::pollfd]) -> JsResult<()> {
    let Some(ready) = entries.iter().find(|entry| entry.revents != 0) else { return Ok(()) };
    let watchers = &mut vm.state::<Loop>().watchers;
    let Some(index) = watchers.iter().position(|watcher| watcher.fd == ready.fd) else { return Ok(()) };
    let watcher = watchers.remove(index);
    watchers.push(watcher);
    let result = vm.call(watcher.callback, Value::UNDEFINED, &[]);
    supervise(vm, result)?;
    drain(vm)
}

fn is_alive(vm: &mut Vm) -> bool {
    vm.state::<Loop>().watchers.iter().any(|watcher| watcher.keeps_alive) || timers::are_pending(vm)
}

/// Goes round once, waiting a short while at most.
fn turn(vm: &mut Vm, slack: Duration) -> JsResult<()> {
    let phase = Phase::timers(vm, slack);
    run_phase(vm, &phase)?;
    if is_alive(vm) {
        let mut entries = watched(vm);
        wait(vm, &mut entries);
        serve(vm, &entries)?;
    }
    let phase = Phase::immediates(vm);
    run_phase(vm, &phase)?;
    vm.poll()
}

/// From now on, an exception that nothing catches is reported and the program goes on.
pub fn survive_errors(vm: &mut Vm) {
    vm.state::<Loop>().survives_errors = true;
}

/// Runs the callbacks that are due, and waits a short while. Returns whether there is input, if that is wanted.
pub fn idle(vm: &mut Vm, wants_input: bool) -> JsResult<bool> {
    let phase = Phase::timers(vm, Duration::ZERO);
    run_phase(vm, &phase)?;
    let phase = Phase::immediates(vm);
    run_phase(vm, &phase)?;
    drain(vm)?;
    // Standard input belongs to the caller.
    let mut entries = watched(vm);
    entries.retain(|entry| entry.fd != libc::STDIN_FILENO);
    let count = entries.len();
    entries.extend(wants_input.then(|| poll_entry(libc::STDIN_FILENO, false)));
    wait(vm, &mut entries);
    serve(vm, &entries[..count])?;
    let has_input = entries.get(count).is_some_and(|entry| entry.revents != 0);
    vm.poll().map(|()| has_input)
}

/// Runs callbacks until nothing is left to wait for.
pub fn run(vm: &mut Vm) -> JsResult<()> {
    drain(vm)?;
    // Node takes over a millisecond to reach its loop, so programs expect the shortest timers before immediates.
    let mut slack = timers::RESOLUTION;
    loop {
        while is_alive(vm) {
            turn(vm, std::mem::take(&mut slack))?;
        }
        let code = exit_code(vm)?.unwrap_or(0);
        let result = emit(vm, "beforeExit", &[code.into()]);
        supervise(vm, result)?;
        drain(vm)?;
        if !is_alive(vm) {
            return Ok(());
        }
    }
}
