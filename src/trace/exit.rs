//! Side exits: restoring the interpreter's state from a snapshot.
//!
//! A loop's tree returns zero to its caller after a side exit, and leaves a [`Pending`] behind. If that caller is an
//! outer tree, it exits in turn. A function's tree that generated code has called cannot do that, as its caller wants
//! a value, so the interpreter finishes the activation here.

use std::rc::Rc;

use super::Jit;
use super::compile::Unit;
use super::report::{Phase, add};
use super::tree::{ExitKind, Place, RESULT, SideExit};
use crate::bytecode::{Effect, Op, Reg};
use crate::codegen::{ExitId, SavedRegisters};
use crate::interpreter;
use crate::runtime::{Flow, Frame, Instr, Position, Value, Vm};

pub struct Pending {
    pub flow: Flow,
    /// The exit, if it has become hot.
    pub hot: Option<HotExit>,
}

pub struct HotExit {
    pub unit: Rc<Unit>,
    pub id: ExitId,
    /// The index of its stub, and the frame of its tree.
    pub stub: u32,
    pub frame: Frame,
}

/// # Safety
/// Only generated code may call this, as the back end's exit handler.
pub unsafe extern "C" fn handle(
    vm: *mut u8,
    frame: *mut u8,
    id: ExitId,
    saved: &SavedRegisters,
    return_address: usize,
) -> u64 {
    // SAFETY: generated code passes its VM and its frame.
    let (vm, frame) = unsafe { (&mut *vm.cast::<Vm>(), std::mem::transmute::<*mut u8, Frame>(frame)) };
    let jit = Jit::of(vm);
    let unit = jit.units.borrow()[id.unit.0 as usize].clone().expect("a unit that runs has not been freed");
    let mut values = jit.spare_values.take();
    let (stub_index, is_from_rust) = {
        let mut backend = jit.backend.borrow_mut();
        backend.count_exit(id);
        backend.read_exit(id, saved, &mut values);
        (backend.client_id(id), backend.trampoline().is_some_and(|entry| entry.is_return_address(return_address)))
    };
    let stub = &unit.stubs.stubs[stub_index as usize];
    let exit = &stub.trace.exits[stub.index as usize];
    let must_finish = unit.tree.anchor.body.is_none() && !is_from_rust;
    let mut result = 0;
    for (&slot, &value) in unit.stubs.slots[stub.slots.clone()].iter().zip(&values) {
        if slot == RESULT { result = value } else { frame.set_word(slot as usize, value) }
    }
    jit.spare_values.set(values);
    if must_finish
        && result == 0
        && matches!(exit.kind, ExitKind::Finished(_))
        && stub.nest.is_none()
        && !exit.place.may_catch()
    {
        add(&jit.counters.native, exit.executed as usize);
        return 0;
    }
    for nest in std::iter::successors(stub.nest.as_ref(), |nest| nest.outer.as_ref()) {
        restore_frames(frame.plus(nest.outer_base() as usize), &nest.call);
    }
    let own_frame = frame.plus(stub.nest.as_ref().map_or(0, |nest| nest.base as usize));
    restore_frames(own_frame, &exit.place);
    add(&jit.counters.native, exit.executed as usize);

    if must_finish {
        (vm.frame, vm.position) = frame.caller();
        if exit.kind == ExitKind::Entry && interpreter::check_entry(vm, frame, &frame.code()).is_err() {
            return 0;
        }
    }
    let inner = if exit.kind == ExitKind::Inner && result == 0 { jit.pending.take() } else { None };
    let pending = inner.unwrap_or_else(|| {
        add(&jit.counters.exits, 1);
        exit.count.update(|count| count.saturating_add(1));
        let is_hot = match exit.kind {
            ExitKind::Guard | ExitKind::Inner | ExitKind::Mismatch => {
                exit.count.get() >= jit.raised(jit.options.hot_exit)
            }
            kind => kind == ExitKind::Tick,
        };
        let hot = (is_hot && !unit.tree.is_dead()).then(|| HotExit {
            unit: unit.clone(),
            id,
            stub: stub_index,
            frame: own_frame,
        });
        Pending { flow: resumption(own_frame, exit, result), hot }
    });
    if !must_finish {
        jit.pending.set(Some(pending));
        return 0;
    }
    let flow = jit.counters.during(Phase::Monitor, || jit.proceed(vm, pending));
    jit.counters.during(Phase::Interpret, || interpreter::finish(vm, flow)).map_or(0, Value::bits)
}

/// Links the frames that the trace had inlined, as the interpreter's calls would have.
fn restore_frames(tree_frame: Frame, place: &Place) {
    for place in place.chain() {
        if let Some((call, link)) = &place.context.caller {
            tree_frame.plus(place.context.base as usize).set_caller(Position::at(call.instr()), *link);
        }
    }
}

fn resumption(tree_frame: Frame, exit: &SideExit, result: u64) -> Flow {
    let (frame, instr) = (tree_frame.plus(exit.place.context.base as usize), exit.place.instr());
    let at = |offset: i32| Flow::Resume(frame, (&raw const *instr).wrapping_offset(offset as isize));
    match exit.kind {
        ExitKind::Finished(_) | ExitKind::Tested if result == 0 => Flow::Throw(frame, instr),
        ExitKind::Finished(destination) => {
            // SAFETY: the call gave this value.
            let mut value = unsafe { Value::from_bits(result) };
            if let Op::New { frame: call, .. }
            | Op::Construct { frame: call, .. }
            | Op::ConstructSpread { frame: call, .. } = instr.op
                && !value.is_object()
            {
                value = frame.get(call.slot(Reg::THIS));
            }
            destination.inspect(|&destination| frame.set(destination, value));
            at(1)
        }
        ExitKind::Tested if result & 1 != 0 => at(jump_offset(&instr.op)),
        ExitKind::Tested | ExitKind::Mismatch => at(1),
        ExitKind::Inner => Flow::Resume(frame, result as *const Instr),
        _ => at(0),
    }
}

/// How far a conditional jump goes when it is taken.
pub fn jump_offset(op: &Op) -> i32 {
    let mut offset = 1;
    op.effects(&mut |effect| {
        if let Effect::Jump(target) = effect {
            offset = target;
        }
    });
    offset
}
