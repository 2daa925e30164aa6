//! Resuming coroutines, and returning from the iterators that a trace has inlined.

use super::dispatch::finish;
use crate::bytecode::{Op, Reg, ResumeMode};
use crate::heap::Gc;
use crate::runtime::{Coroutine, Flow, Frame, Generator, Instr, JsResult, Link, Resumed, Value, Vm};

/// Runs a suspended coroutine until it suspends again or finishes, and gives the value that it did so with.
pub fn resume(vm: &mut Vm, coroutine: Gc<Coroutine>, value: Value, mode: ResumeMode) -> JsResult<Value> {
    vm.check_native_stack()?;
    vm.poll()?;
    let frame = vm.stack_top();
    if frame.address() > vm.stack.limit() {
        return vm.stack_overflow();
    }
    let (caller, position, realm) = (vm.frame, vm.position, vm.realm);
    frame.set_caller(position, Link::new(frame.slots_above(caller), Reg(0), 0, Link::ENTRY));
    let instr = enter_coroutine(frame, coroutine, value, mode);
    vm.realm = frame.code().realm;
    let flow = match (instr.profile.get().checked_sub(1), &vm.monitor) {
        (None, Some(monitor)) => (monitor.hot_resume)(vm, frame, instr),
        (rest, _) => {
            instr.profile.set(rest.unwrap_or_default());
            Flow::Resume(frame, (&raw const *instr).wrapping_add(1))
        }
    };
    let result = match flow {
        Flow::Return(returned, value) if returned == frame => Ok(value),
        flow => finish(vm, flow),
    };
    (vm.frame, vm.position, vm.realm) = (caller, position, realm);
    result
}

/// Fills a frame from a suspended coroutine, and executes the `Resume` that it waits at, which it gives.
#[inline]
pub fn enter_coroutine<'a>(frame: Frame, coroutine: Gc<Coroutine>, value: Value, mode: ResumeMode) -> &'a Instr {
    // SAFETY: a coroutine waits at an instruction of its own code, which its saved callee keeps alive.
    let instr = unsafe { &*coroutine.restore(frame) };
    let Op::Resume { dst } = instr.op else { unreachable!("`Resume` follows every `Suspend`") };
    frame.set(dst, value);
    frame.set(dst.plus(1), mode as i32);
    instr
}

/// Finishes the instruction that has made a [`Link::STEP`] frame: a generator's, or that of any other `next`.
#[cold]
pub fn end_step(vm: &mut Vm, frame: Frame, result: JsResult<Value>) -> Flow {
    let (caller, position) = frame.caller();
    let (instr, code, is_generator) = (position.instr(), caller.code(), frame.code().info.is_generator);
    vm.publish(caller, instr);
    let conclude = |iterator: Reg| match is_generator {
        true => Generator::known(caller.get(iterator)).conclude(result),
        false => result.map(Resumed::Delegated),
    };
    let offset = match code.body().instrs[code.index_of(instr) as usize].op {
        Op::CallMethod { dst, frame: call } => conclude(call.slot(Reg::THIS)).map(|resumed| {
            caller.set(dst, resumed.into_result(vm));
            1
        }),
        Op::IteratorNext { dst, state, done } => {
            conclude(state).and_then(|resumed| resumed.into_step(vm)).map(|value| {
                caller.set(dst, value.unwrap_or_default());
                if value.is_some() {
                    return 1;
                }
                caller.set(state, Value::UNDEFINED);
                done
            })
        }
        _ => unreachable!("no other instruction takes a step"),
    };
    offset.map_or(Flow::Throw(caller, instr), |offset| Flow::Resume(caller, instr.wrapping_offset(offset as isize)))
}
