//! The dispatch loop. Calls between closures, getters and setters included, push frames without Rust recursion.

use std::hint::cold_path;

use super::calls::{self, call_from_trace, check_entry, count_entry, fill_parameters, may_enter, result_of, unwind};
use super::slow::{execute_slowly, scope_at, test_slowly};
use super::{end_step, fast};
use crate::bytecode::{BinaryOp, CallFrame, Comparison, Op, Reg};
use crate::heap::Gc;
use crate::runtime::{
    Args, Cached, CellKind, Code, Coroutine, Flow, Frame, Instr, JsResult, Link, Position, Seen, Site, Throw, Value,
    Vm, store,
};

/// Interprets until the innermost entry frame returns or throws.
pub fn finish(vm: &mut Vm, mut flow: Flow) -> JsResult<Value> {
    loop {
        let (frame, instr) = match flow {
            Flow::Resume(frame, instr) => (frame, instr),
            Flow::Throw(frame, instr) => unwind(vm, frame, instr)?,
            Flow::Return(frame, value) if frame.link().has(Link::ENTRY) => return Ok(result_of(frame, value)),
            Flow::Return(frame, value) if frame.link().has(Link::STEP) => {
                flow = end_step(vm, frame, Ok(value));
                continue;
            }
            Flow::Return(frame, value) => leave(frame, value),
        };
        flow = if vm.config.statistics {
            dispatch::<true>(vm, frame, instr, false)
        } else {
            dispatch::<false>(vm, frame, instr, false)
        };
    }
}

/// Executes one instruction, without the monitor. A call to a closure only pushes its frame.
pub fn step(vm: &mut Vm, frame: Frame, instr: *const Instr) -> Flow {
    match dispatch::<true>(vm, frame, instr, true) {
        Flow::Return(frame, value) if !frame.link().has(Link::ENTRY) => end_step(vm, frame, Ok(value)),
        flow => flow,
    }
}

/// Returns to an interpreted caller.
#[inline(always)]
fn leave(frame: Frame, value: Value) -> (Frame, *const Instr) {
    let (caller, position) = frame.caller();
    caller.set(frame.link().destination(), result_of(frame, value));
    (caller, position.instr().wrapping_add(1))
}

/// Links and readies a frame whose callee is a closure of this realm. Anything else is called to its end.
#[inline(never)]
fn begin_call(vm: &mut Vm, callee: Frame, link: Link) -> JsResult<Result<Gc<Code>, Value>> {
    let construct = link.has(Link::CONSTRUCT);
    let closure = callee.get(Reg::CALLEE).as_object().and_then(|object| object.as_closure());
    let Some(code) = closure.map(|closure| closure.code).filter(|code| code.realm == vm.realm) else {
        let outer = vm.reserve_stack(callee, link.argc());
        let result = vm.poll_freely().and_then(|()| call_from_trace(vm, callee, link.argc(), construct));
        vm.stack.reserved = outer;
        return result.map(Err);
    };
    calls::check_callee(vm, callee.get(Reg::CALLEE), construct)?;
    callee.set_caller(vm.position, link);
    vm.prepare_call(callee, code)?;
    check_entry(vm, callee, &code)?;
    Ok(Ok(code))
}

/// One slow instruction may take as long as a pass over the heap, and code without a loop may have many.
#[inline(never)]
fn poll_and_execute(vm: &mut Vm, frame: Frame, instr: &Instr, stepping: bool) -> JsResult<()> {
    if !stepping {
        vm.poll_freely()?;
    }
    execute_slowly(vm, frame, instr)
}

#[inline(never)]
fn poll_and_test(vm: &mut Vm, frame: Frame, instr: &Instr, stepping: bool) -> JsResult<bool> {
    if !stepping {
        vm.poll_freely()?;
    }
    test_slowly(vm, frame, instr)
}

#[inline(never)]
fn get_uncached(vm: &mut Vm, site: &Site, object: Value) -> JsResult<Cached> {
    vm.get_cached(site, object)
}

#[inline(never)]
fn set_uncached(vm: &mut Vm, site: &Site, object: Value, value: Value, strict: bool) -> JsResult<Cached> {
    vm.set_cached(site, object, value, strict, false)
}

/// Runs until an instruction throws or an entry frame returns, or for one instruction if `stepping`. Only the `SLOW`
/// instance can step, and it also counts instructions.
fn dispatch<const SLOW: bool>(vm: &mut Vm, mut frame: Frame, mut pc: *const Instr, stepping: bool) -> Flow {
    let mut code = frame.code();
    let stepping = SLOW && stepping;
    let mut has_stepped = false;
    loop {
        if stepping && std::mem::replace(&mut has_stepped, true) {
            return Flow::Resume(frame, pc);
        }
        if SLOW && !stepping {
            vm.statistics.interpreted += 1;
        }
        // SAFETY: control stays within the code of the frame's callee.
        let instr = unsafe { &*pc };

        macro_rules! next {
            ($($dst:expr, $value:expr)?) => {{
                $(frame.set($dst, $value);)?
                pc = pc.wrapping_add(1);
                continue;
            }};
        }
        /// Publishes the position, and evaluates something that may throw.
        macro_rules! attempt {
            ($work:expr) => {{
                vm.publish(frame, pc);
                match $work {
                    Ok(result) => result,
                    Err::<_, Throw>(_) => return Flow::Throw(frame, pc),
                }
            }};
        }
        macro_rules! slow {
            () => {{
                cold_path();
                instr.note(Seen::SLOW);
                attempt!(poll_and_execute(vm, frame, instr, stepping));
                next!()
            }};
        }
        macro_rules! or_slow {
            ($dst:expr, $fast:expr) => {
                match $fast {
                    Some(value) => next!($dst, value),
                    None => slow!(),
                }
            };
        }
        macro_rules! done_or_slow {
            ($fast:expr) => {
                if $fast { next!() } else { slow!() }
            };
        }
        macro_rules! binary {
            ($op:ident, $dst:expr, $a:expr, $b:expr) => {
                or_slow!($dst, fast::binary(vm, instr, BinaryOp::$op, frame.get($a), $b))
            };
        }
        macro_rules! branch {
            ($taken:expr, $target:expr) => {{
                if $taken {
                    instr.profile.set(instr.profile.get().wrapping_add(Seen::TAKEN));
                    pc = pc.wrapping_offset($target as isize);
                    continue;
                }
                instr.profile.set(instr.profile.get().wrapping_add(Seen::NOT_TAKEN));
                next!()
            }};
        }
        macro_rules! compare {
            ($comparison:ident, $when:expr, $a:expr, $b:expr, $target:expr) => {
                match fast::compare(instr, Comparison::$comparison, frame.get($a), $b) {
                    Some(result) => branch!(result == $when, $target),
                    None => branch!(attempt!(poll_and_test(vm, frame, instr, stepping)), $target),
                }
            };
        }
        macro_rules! go {
            ($frame:expr, $pc:expr) => {{
                (frame, pc) = ($frame, $pc);
                code = frame.code();
                continue;
            }};
        }
        macro_rules! give {
            ($frame:expr, $value:expr) => {{
                if $frame.link().has(Link::ENTRY | Link::STEP) {
                    return Flow::Return($frame, $value);
                }
                let (caller, after) = leave($frame, $value);
                go!(caller, after)
            }};
        }
        macro_rules! follow {
            ($flow:expr) => {
                match $flow {
                    Flow::Resume(resumed, at) => go!(resumed, at),
                    Flow::Return(returned, value) => give!(returned, value),
                    thrown => return thrown,
                }
            };
        }
        macro_rules! enter {
            ($callee:expr, $code:expr, $argc:expr) => {{
                (frame, code) = ($callee, $code);
                pc = code.start.get();
                fill_parameters(frame, $argc, &code);
                if !stepping && let Some(flow) = count_entry(vm, frame, &code, pc) {
                    follow!(flow);
                }
                continue;
            }};
        }
        macro_rules! call_slowly {
            ($callee:expr, $link:expr) => {
                match attempt!(begin_call(vm, $callee, $link)) {
                    Ok(target) => enter!($callee, target, $link.argc()),
                    Err(result) => next!($link.destination(), result),
                }
            };
        }
        macro_rules! call {
            ($dst:expr, $call:expr) => {{
                let callee = frame.plus($call.base.index());
                let link = Link::new($call.base.index(), $dst, $call.argc.into(), 0);
                match callee.get(Reg::CALLEE).kind() {
                    Some(CellKind::Closure) => {
                        let target = callee.code();
                        if may_enter(vm, callee, &target) && !target.is_class && target.realm == vm.realm {
                            callee.set_caller(Position::at(pc), link);
                            enter!(callee, target, $call.argc.into());
                        }
                    }
                    Some(CellKind::Native) if !vm.needs_attention() => {
                        next!($dst, attempt!(vm.call_native(Args::new(callee, link))))
                    }
                    _ => {}
                }
                call_slowly!(callee, link)
            }};
        }
        macro_rules! construct {
            ($dst:expr, $call:expr) => {{
                let CallFrame { base, argc } = $call;
                frame.set($call.slot(Reg::THIS), Value::UNDEFINED);
                call_slowly!(frame.plus(base.index()), Link::new(base.index(), $dst, argc.into(), Link::CONSTRUCT))
            }};
        }
        /// Calls a getter or setter in a frame above this one. A setter's result goes to a slot of that frame.
        macro_rules! call_accessor {
            ($accessor:expr, $this:expr, $dst:expr, $argument:expr) => {{
                let base = code.body().bytecode.register_count;
                let (callee, argument): (Frame, Option<Value>) = (frame.plus(base.into()), $argument);
                callee.set(Reg::CALLEE, $accessor);
                callee.set(Reg::THIS, $this);
                callee.set(Reg::FIRST_ARGUMENT, argument.unwrap_or_default());
                let link = Link::new(base.into(), $dst.unwrap_or(Reg(base)), argument.is_some().into(), 0);
                call_slowly!(callee, link)
            }};
        }
        macro_rules! site {
            ($id:expr) => {
                // SAFETY: the compiler names only sites that exist.
                unsafe { &*code.sites.get().add($id as usize) }
            };
        }
        macro_rules! get_property {
            ($dst:expr, $object:expr, $site:expr) => {{
                if let Some((_, place)) = fast::cached_slot(vm, site!($site), $object) {
                    next!($dst, place.get());
                }
                match attempt!(get_uncached(vm, site!($site), $object)) {
                    Cached::Done(value) => next!($dst, value),
                    Cached::Call(getter) => call_accessor!(getter, $object, Some($dst), None),
                }
            }};
        }

        let get = move |reg| frame.get(reg);
        match instr.op {
            Op::Move { dst, src } => next!(dst, get(src)),
            Op::LoadInt { dst, value } => next!(dst, value),
            Op::LoadBool { value, dst } => next!(dst, value),
            Op::LoadUndefined { dst } => next!(dst, Value::UNDEFINED),
            Op::LoadNull { dst } => next!(dst, Value::NULL),
            Op::LoadHole { dst } => next!(dst, Value::HOLE),
            // SAFETY: the compiler names only constants that exist.
            Op::LoadConstant { dst, constant } => {
                next!(dst, unsafe { &*code.constants.get().add(constant as usize) }.get())
            }
            Op::Clear { regs } => {
                regs.iter().for_each(|reg| frame.set(reg, Value::UNDEFINED));
                next!()
            }
            Op::CheckInitialized { src, .. } => done_or_slow!(!get(src).is_hole()),

            Op::Add { dst, a, b } => binary!(Add, dst, a, get(b)),
            Op::Sub { dst, a, b } => binary!(Sub, dst, a, get(b)),
            Op::Mul { dst, a, b } => binary!(Mul, dst, a, get(b)),
            Op::Div { dst, a, b } => binary!(Div, dst, a, get(b)),
            Op::Rem { dst, a, b } => binary!(Rem, dst, a, get(b)),
            Op::Pow { dst, a, b } => binary!(Pow, dst, a, get(b)),
            Op::And { dst, a, b } => binary!(And, dst, a, get(b)),
            Op::Or { dst, a, b } => binary!(Or, dst, a, get(b)),
            Op::Xor { dst, a, b } => binary!(Xor, dst, a, get(b)),
            Op::Shl { dst, a, b } => binary!(Shl, dst, a, get(b)),
            Op::Sar { dst, a, b } => binary!(Sar, dst, a, get(b)),
            Op::Shr { dst, a, b } => binary!(Shr, dst, a, get(b)),
            Op::AddImm { dst, a, imm } => binary!(Add, dst, a, Value::int(imm)),
            Op::SubImm { dst, a, imm } => binary!(Sub, dst, a, Value::int(imm)),
            Op::MulImm { dst, a, imm } => binary!(Mul, dst, a, Value::int(imm)),
            Op::DivImm { dst, a, imm } => binary!(Div, dst, a, Value::int(imm)),
            Op::RemImm { dst, a, imm } => binary!(Rem, dst, a, Value::int(imm)),
            Op::AndImm { dst, a, imm } => binary!(And, dst, a, Value::int(imm)),
            Op::OrImm { dst, a, imm } => binary!(Or, dst, a, Value::int(imm)),
            Op::XorImm { dst, a, imm } => binary!(Xor, dst, a, Value::int(imm)),
            Op::ShlImm { dst, a, imm } => binary!(Shl, dst, a, Value::int(imm)),
            Op::SarImm { dst, a, imm } => binary!(Sar, dst, a, Value::int(imm)),
            Op::ShrImm { dst, a, imm } => binary!(Shr, dst, a, Value::int(imm)),
            Op::Increment { dst, src } => binary!(Add, dst, src, Value::int(1)),
            Op::Decrement { dst, src } => binary!(Sub, dst, src, Value::int(1)),
            Op::Negate { dst, src } => binary!(Mul, dst, src, Value::int(-1)),
            Op::BitNot { dst, src } => binary!(Xor, dst, src, Value::int(-1)),
            Op::Not { dst, src } => next!(dst, !fast::truth(get(src))),
            Op::ToNumber { dst, src } | Op::ToNumeric { dst, src } => {
                or_slow!(dst, Some(get(src)).filter(|value| value.is_number()))
            }
            Op::ToString { dst, src } => or_slow!(dst, get(src).as_string()),
            Op::ToPropertyKey { dst, src, .. } => or_slow!(dst, Some(get(src)).filter(|key| !key.is_object())),
            Op::IsType { kind, dst, src } => next!(dst, get(src).type_name() == kind),
            Op::Compare { comparison, dst, a, b } => or_slow!(dst, fast::compare(instr, comparison, get(a), get(b))),

            Op::Loop { .. } => {
                if vm.needs_attention() {
                    attempt!(vm.poll());
                }
                match (instr.profile.get().checked_sub(1), &vm.monitor) {
                    (Some(rest), _) => instr.profile.set(rest),
                    (None, Some(monitor)) if !stepping => follow!((monitor.hot_loop)(vm, frame, pc)),
                    _ => {}
                }
                next!()
            }
            Op::Jump { target } => pc = pc.wrapping_offset(target as isize),
            Op::JumpTruthy { when, src, target } => branch!(fast::truth(get(src)) == when, target),
            Op::JumpNullish { when, src, target } => branch!(get(src).is_nullish() == when, target),
            Op::JumpUndefined { when, src, target } => branch!(get(src).is_undefined() == when, target),
            Op::JumpNull { when, src, target } => branch!(get(src).is_null() == when, target),
            Op::JumpLt { when, a, b, target } => compare!(Lt, when, a, get(b), target),
            Op::JumpLe { when, a, b, target } => compare!(Le, when, a, get(b), target),
            Op::JumpGt { when, a, b, target } => compare!(Gt, when, a, get(b), target),
            Op::JumpGe { when, a, b, target } => compare!(Ge, when, a, get(b), target),
            Op::JumpEq { when, a, b, target } => compare!(Eq, when, a, get(b), target),
            Op::JumpStrictEq { when, a, b, target } => compare!(StrictEq, when, a, get(b), target),
            Op::JumpLtImm { when, a, imm, target } => compare!(Lt, when, a, Value::int(imm), target),
            Op::JumpLeImm { when, a, imm, target } => compare!(Le, when, a, Value::int(imm), target),
            Op::JumpGtImm { when, a, imm, target } => compare!(Gt, when, a, Value::int(imm), target),
            Op::JumpGeImm { when, a, imm, target } => compare!(Ge, when, a, Value::int(imm), target),
            Op::JumpEqImm { when, a, imm, target } => compare!(Eq, when, a, Value::int(imm), target),
            Op::JumpStrictEqImm { when, a, imm, target } => compare!(StrictEq, when, a, Value::int(imm), target),
            Op::Switch { src, table } => {
                // Adding zero turns -0, which equals the case 0, into +0.
                let case = get(src).as_int().or_else(|| crate::number::exact_int32(get(src).as_number()? + 0.0));
                pc = code.start.get().wrapping_add(code.body().bytecode.switches[table as usize].target(case) as usize);
            }
            Op::IteratorNext { dst, state, done } if let Some(element) = fast::next_element(frame, state) => {
                frame.set(dst, element);
                branch!(false, done)
            }
            Op::ForInNext { done, .. } | Op::IteratorNext { done, .. } => {
                branch!(attempt!(test_slowly(vm, frame, instr)), done)
            }
            Op::Return { src } => give!(frame, get(src)),
            Op::Suspend { coroutine, src } => {
                let coroutine = get(coroutine).downcast().expect("the register holds the coroutine");
                Coroutine::suspend(coroutine, vm, frame, pc.wrapping_add(1));
                give!(frame, get(src))
            }

            Op::Call { dst, frame: call } => {
                frame.set(call.slot(Reg::THIS), Value::UNDEFINED);
                call!(dst, call)
            }
            Op::CallMethod { dst, frame: call } => call!(dst, call),
            Op::New { dst, frame: call } => {
                frame.set(call.slot(Reg::NEW_TARGET), get(call.slot(Reg::CALLEE)));
                let callee = frame.plus(call.base.index());
                if callee.get(Reg::CALLEE).kind() == Some(CellKind::Closure)
                    && let target = callee.code()
                    && may_enter(vm, callee, &target)
                    && (target.is_constructor && !target.is_derived && target.realm == vm.realm)
                    && let Some(this) = fast::new_instance(vm, callee.closure())
                {
                    callee.set(Reg::THIS, this);
                    callee.set_caller(
                        Position::at(pc),
                        Link::new(call.base.index(), dst, call.argc.into(), Link::CONSTRUCT),
                    );
                    enter!(callee, target, call.argc.into());
                }
                construct!(dst, call)
            }
            Op::Construct { dst, frame: call } => construct!(dst, call),
            Op::CoerceThis { this } => done_or_slow!(get(this).is_object()),

            Op::GetGlobal { dst, site, .. } => {
                or_slow!(dst, fast::global_slot(vm, site!(site)).map(|slot| slot.1.get()))
            }
            Op::SetGlobal { src, site, .. } => {
                let slot = fast::global_slot(vm, site!(site));
                done_or_slow!(slot.map(|(holder, place)| store(&mut vm.heap, holder, place, get(src))).is_some())
            }
            Op::LoadOuterScope { dst } => next!(dst, frame.closure().scope),
            Op::GetScoped { dst, scope, slot } => {
                or_slow!(dst, fast::variable(scope_at(get(scope), 0), slot).1.get().present())
            }
            Op::GetOuter { dst, depth, slot } => {
                or_slow!(dst, fast::variable(scope_at(frame.closure().scope, depth), slot).1.get().present())
            }
            Op::SetScoped { init, src, scope, slot } => {
                done_or_slow!(fast::set_variable(vm, instr, scope_at(get(scope), 0), slot, get(src), init))
            }
            Op::SetOuter { init, src, depth, slot } => {
                done_or_slow!(fast::set_variable(
                    vm,
                    instr,
                    scope_at(frame.closure().scope, depth),
                    slot,
                    get(src),
                    init
                ))
            }

            Op::GetProperty { dst, object, site } => get_property!(dst, get(object), site),
            Op::GetMethod { dst, object, site } => {
                let object = get(object);
                frame.set(dst.plus(1), object);
                get_property!(dst, object, site)
            }
            Op::GetLength { dst, object, site } => match fast::length(get(object)) {
                Some(length) => next!(dst, length),
                None => get_property!(dst, get(object), site),
            },
            Op::SetProperty { strict, object, src, site } => {
                if !fast::set_property(vm, site!(site), get(object), get(src))
                    && let Cached::Call(setter) = attempt!(set_uncached(vm, site!(site), get(object), get(src), strict))
                {
                    call_accessor!(setter, get(object), None, Some(get(src)));
                }
                next!()
            }
            Op::GetElement { dst, object, key } => or_slow!(dst, fast::get_element(vm, instr, get(object), get(key))),
            Op::GetElementImm { dst, object, index } => {
                or_slow!(dst, fast::get_element(vm, instr, get(object), index.into()))
            }
            Op::SetElement { object, key, src, .. } => {
                done_or_slow!(fast::set_element(vm, instr, get(object), get(key), get(src)))
            }

            _ => slow!(),
        }
    }
}
