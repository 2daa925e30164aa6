//! Entering and leaving frames.

use super::dispatch::finish;
use crate::bytecode::Reg;
use crate::error;
use crate::runtime::{Args, Code, Flow, Frame, Instr, JsResult, Link, Position, Throw, Value, Vm};

/// Gives `undefined` to the parameters that the call left out.
#[inline(always)]
pub(super) fn fill_parameters(frame: Frame, argc: usize, code: &Code) {
    for missing in argc..code.parameter_count.get() as usize {
        // Most calls lack one or two, which a vectorized loop would only slow down.
        frame.set_word(std::hint::black_box(Reg::FIRST_ARGUMENT.index() + missing), Value::UNDEFINED.bits());
    }
}

/// Whether the frame fits on the stack, and the VM needs no attention.
#[inline(always)]
pub(super) fn may_enter(vm: &Vm, frame: Frame, code: &Code) -> bool {
    frame.address() + code.frame_bytes.get() <= vm.heap.tripwire.load(std::sync::atomic::Ordering::Relaxed)
}

/// The safepoint and stack check at a function's entry, while its caller is the published frame.
#[inline(always)]
pub fn check_entry(vm: &mut Vm, frame: Frame, code: &Code) -> JsResult<()> {
    if may_enter(vm, frame, code) {
        return Ok(());
    }
    vm.poll()?;
    if frame.address() + code.frame_bytes.get() > vm.stack.limit() { vm.stack_overflow() } else { Ok(()) }
}

/// Counts an entry of the function, and gives the monitor its turn when the count runs out.
#[inline(always)]
pub(super) fn count_entry(vm: &mut Vm, frame: Frame, code: &Code, start: *const Instr) -> Option<Flow> {
    if let Some(rest) = code.countdown.get().checked_sub(1) {
        code.countdown.set(rest);
        return None;
    }
    vm.monitor.map(|monitor| (monitor.hot_function)(vm, frame, start))
}

#[inline(always)]
fn run_from(vm: &mut Vm, frame: Frame, code: &Code, start: *const Instr) -> JsResult<Value> {
    match count_entry(vm, frame, code, start) {
        Some(Flow::Return(returned, value)) if returned == frame => Ok(result_of(frame, value)),
        flow => finish(vm, flow.unwrap_or(Flow::Resume(frame, start))),
    }
}

/// Runs the closure of an entry frame that `Vm::prepare_call` has readied.
pub fn run(vm: &mut Vm, frame: Frame) -> JsResult<Value> {
    let code = frame.code();
    check_entry(vm, frame, &code)?;
    fill_parameters(frame, frame.link().argc(), &code);
    run_from(vm, frame, &code, code.start.get())
}

/// What a frame gives its caller when it returns `value`.
#[inline(always)]
pub(super) fn result_of(frame: Frame, value: Value) -> Value {
    if frame.link().has(Link::CONSTRUCT) && !value.is_object() { frame.get(Reg::THIS) } else { value }
}

/// Finds the handler for the pending exception, unless it leaves an entry frame first.
#[cold]
pub(super) fn unwind(vm: &mut Vm, mut frame: Frame, mut instr: *const Instr) -> JsResult<(Frame, *const Instr)> {
    loop {
        let code = frame.code();
        if let Some(handler) = code.body().bytecode.handler_at(code.index_of(instr))
            && let Ok(exception) = vm.catch(Throw::pending())
        {
            frame.set(handler.exception, exception);
            return Ok((frame, &code.body().instrs[handler.target as usize]));
        }
        if frame.link().has(Link::ENTRY) {
            return Err(Throw::pending());
        }
        if frame.link().has(Link::STEP) {
            super::end_step(vm, frame, Err(Throw::pending()));
        }
        let position: Position;
        (frame, position) = frame.caller();
        instr = position.instr();
    }
}

/// Makes the call that the published instruction has set up in `frame`, whatever the callee is, and waits for it.
pub fn call_from_trace(vm: &mut Vm, frame: Frame, argc: usize, construct: bool) -> JsResult<Value> {
    let callee = frame.get(Reg::CALLEE);
    check_callee(vm, callee, construct)?;
    if !construct && callee.kind() == Some(crate::runtime::CellKind::Native) {
        return vm.call_native(Args::new(frame, Link::new(0, Reg(0), argc, 0)));
    }
    vm.call_frame(frame, argc, construct)
}

#[inline]
pub(super) fn check_callee(vm: &mut Vm, callee: Value, construct: bool) -> JsResult<()> {
    match construct {
        false if !callee.is_callable() => Err(blame_subject(vm, callee, "a function")),
        true if !callee.is_constructor() => Err(blame_subject(vm, callee, "a constructor")),
        _ => Ok(()),
    }
}

/// A TypeError that names the value as the source of the published instruction does.
#[cold]
pub(super) fn blame_subject(vm: &mut Vm, value: Value, what: &str) -> Throw {
    let site = vm.stack_frames().next();
    match site.and_then(|site| site.code.body().bytecode.subject_text(site.pc, &site.code.info.source)) {
        Some(text) => error!(vm, TypeError, "{text} is not {what}"),
        None => value.is_not(vm, what),
    }
}
