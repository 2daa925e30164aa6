//! The complete form of each instruction. The frame and position must have been published.

use super::calls::{blame_subject, check_callee};
use super::language;
use crate::bytecode::{BinaryOp, Op, Reg, Right};
use crate::runtime::{
    Enumeration, Frame, Instr, IteratorRecord, JsResult, Link, List, Scope, Seen, Value, Vm, WellKnown,
};

#[inline(always)]
fn right(frame: Frame, operand: Right) -> Value {
    match operand {
        Right::Reg(reg) => frame.get(reg),
        Right::Imm(imm) => Value::int(imm),
    }
}

/// The scope that a register or a closure holds, or the one `depth` parents above it.
#[inline(always)]
pub(super) fn scope_at<'a>(scope: Value, depth: u16) -> &'a Scope {
    (0..depth).fold(as_scope(scope), |scope, _| as_scope(scope.parent))
}

#[inline(always)]
fn as_scope<'a>(value: Value) -> &'a Scope {
    debug_assert!(value.downcast::<Scope>().is_some());
    // SAFETY: the compiler names only scopes that exist.
    unsafe { &*(value.bits() as *const Scope) }
}

fn read_variable(vm: &mut Vm, scope: &Scope, slot: u32) -> JsResult<Value> {
    scope.slots()[slot as usize].get().present().ok_or_else(|| scope.uninitialized(vm, slot))
}

fn write_variable(vm: &mut Vm, instr: &Instr, scope: &Scope, slot: u32, value: Value, init: bool) -> JsResult<()> {
    if !init {
        read_variable(vm, scope, slot)?;
    }
    if scope.assign(vm, slot, value) {
        instr.note(Seen::VARYING);
    }
    Ok(())
}

fn iterator_in(frame: Frame, state: Reg) -> IteratorRecord {
    IteratorRecord { iterator: frame.get(state), next: frame.get(state.plus(1)) }
}

/// Executes an instruction that neither jumps nor makes a plain call.
#[inline(never)]
pub fn execute_slowly(vm: &mut Vm, frame: Frame, instr: &Instr) -> JsResult<()> {
    let code = frame.code();
    let site = |id: u32| &code.get().body().sites[id as usize];
    let get = |reg| frame.get(reg);
    let (dst, result): (Reg, Value) = match instr.op {
        Op::CheckInitialized { src, name } if get(src).is_hole() => {
            let name = code.body().constants[name as usize].get().to_string(vm)?.to_rust(vm);
            return Err(vm.uninitialized(&name));
        }
        Op::CheckInitialized { .. } => return Ok(()),

        Op::Increment { dst, src } => (dst, vm.unary(BinaryOp::Add, get(src), 1)?),
        Op::Decrement { dst, src } => (dst, vm.unary(BinaryOp::Sub, get(src), 1)?),
        Op::Negate { dst, src } => (dst, vm.unary(BinaryOp::Mul, get(src), -1)?),
        Op::BitNot { dst, src } => (dst, vm.unary(BinaryOp::Xor, get(src), -1)?),
        Op::Not { dst, src } => (dst, (!get(src).to_boolean()).into()),
        Op::ToNumber { dst, src } => (dst, get(src).to_number(vm)?.into()),
        Op::ToNumeric { dst, src } => (dst, get(src).to_numeric(vm)?),
        Op::ToString { dst, src } => (dst, get(src).to_string(vm)?.into()),
        Op::TypeOf { dst, src } => (dst, vm.static_string(get(src).type_name().text()).into()),
        Op::IsType { kind, dst, src } => (dst, (get(src).type_name() == kind).into()),
        Op::Compare { comparison, dst, a, b } => (dst, vm.compare(comparison, get(a), get(b))?.into()),
        Op::InstanceOf { dst, value, constructor } => (dst, get(value).instance_of(vm, get(constructor))?.into()),
        Op::HasProperty { dst, key, object } => (dst, vm.has_element(get(object), get(key))?.into()),
        Op::Throw { src } => return Err(vm.throw(get(src))),

        Op::CallSpread { dst, frame: call } | Op::ConstructSpread { dst, frame: call } => {
            let (callee, construct) = (get(call.slot(Reg::CALLEE)), matches!(instr.op, Op::ConstructSpread { .. }));
            check_callee(vm, callee, construct)?;
            let arguments = get(call.slot(Reg::FIRST_ARGUMENT)).expect_object(vm)?;
            let (this, new_target) = match construct {
                true => (Value::UNDEFINED, get(call.slot(Reg::NEW_TARGET)).as_object()),
                false => (get(call.slot(Reg::THIS)), None),
            };
            (dst, vm.call_with_elements(callee, this, new_target, arguments)?)
        }
        Op::CoerceThis { this } if get(this).is_nullish() => (this, vm.global().into()),
        Op::CoerceThis { this } => (this, get(this).to_object(vm)?.into()),
        Op::LoadNewTarget { dst } => {
            (dst, if frame.link().has(Link::CONSTRUCT) { get(Reg::NEW_TARGET) } else { Value::UNDEFINED })
        }
        Op::CollectArguments { dst, skip } => {
            (dst, vm.new_array(frame.arguments().get(skip.into()..).unwrap_or_default()).into())
        }

        Op::GetGlobal { or_undefined, dst, site: id } => (dst, vm.get_global(site(id), or_undefined)?),
        Op::SetGlobal { strict, src, site: id } => return vm.set_global(site(id), get(src), strict),
        Op::NewScope { dst, parent, layout } => {
            (dst, Value::cell(Scope::new(vm, code.body().scopes[layout as usize], get(parent))))
        }
        Op::CloneScope { scope } => (scope, Value::cell(scope_at(get(scope), 0).copy(vm))),
        Op::GetScoped { dst, scope, slot } => (dst, read_variable(vm, scope_at(get(scope), 0), slot)?),
        Op::GetOuter { dst, depth, slot } => (dst, read_variable(vm, scope_at(frame.closure().scope, depth), slot)?),
        Op::SetScoped { init, src, scope, slot } => {
            return write_variable(vm, instr, scope_at(get(scope), 0), slot, get(src), init);
        }
        Op::SetOuter { init, src, depth, slot } => {
            return write_variable(vm, instr, scope_at(frame.closure().scope, depth), slot, get(src), init);
        }
        Op::NewClosure { dst, scope, function } => {
            let inner = code.inner(vm, function);
            (dst, vm.new_closure(inner, get(scope)).into())
        }

        Op::GetProperty { dst, object, site: id }
        | Op::GetLength { dst, object, site: id }
        | Op::GetMethod { dst, object, site: id } => {
            let object = get(object);
            let access = vm.get_cached(site(id), object)?;
            let value = access.complete(vm, object, &[])?;
            if let Op::GetMethod { .. } = instr.op {
                frame.set(dst.plus(1), object);
            }
            (dst, value)
        }
        Op::SetProperty { strict, object, src, site: id } => {
            let access = vm.set_cached(site(id), get(object), get(src), strict, false)?;
            return access.complete(vm, get(object), &[get(src)]).map(drop);
        }
        Op::DefineProperty { object, src, site: id } => {
            return vm.set_cached(site(id), get(object), get(src), true, true).map(drop);
        }
        Op::GetElement { dst, object, key } => (dst, vm.get_element(get(object), get(key))?),
        Op::GetElementImm { dst, object, index } => (dst, get(object).get(vm, index)?),
        Op::SetElement { strict, object, key, src } => return vm.set_element(get(object), get(key), get(src), strict),

        Op::NewObject { dst, values, keys } => {
            (dst, vm.new_object_literal(code, keys, frame.values(values.first, values.count.into())).into())
        }
        Op::NewArray { dst, values } => (dst, vm.new_array(frame.values(values.first, values.count.into())).into()),
        Op::AppendElement { array, src } => {
            return get(array).expect_object(vm).map(|array| array.push_dense(vm, get(src)));
        }
        Op::NewLiteral { dst, constant } => (dst, vm.new_literal(code, constant)?),

        Op::ForInOpen { state, object } => {
            let enumeration = Enumeration::new(vm, get(object))?;
            frame.set(state.plus(1), enumeration.keys.as_array());
            frame.set(state.plus(2), Enumeration::FIRST_POSITION);
            (state, enumeration.object)
        }
        Op::IteratorOpen { state, iterable } => {
            let iterable = get(iterable);
            let is_plain = iterable.as_object().is_some_and(|object| object.iterates_plainly(vm));
            let record = if is_plain { IteratorRecord::open(vm, iterable)? } else { open_iterator(vm, iterable)? };
            frame.set(state.plus(1), record.next);
            (state, record.iterator)
        }
        Op::IteratorClose { quiet, state } => {
            return match iterator_in(frame, state).close(vm) {
                Err(throw) if quiet => vm.catch(throw).map(drop),
                result => result,
            };
        }

        op => match op.as_binary() {
            Some((op, dst, a, b)) => (dst, vm.binary(op, get(a), right(frame, b))?),
            None => return language::execute(vm, frame, op),
        },
    };
    frame.set(dst, result);
    Ok(())
}

fn open_iterator(vm: &mut Vm, iterable: Value) -> JsResult<IteratorRecord> {
    let method = if iterable.is_nullish() { iterable } else { iterable.get(vm, WellKnown::Iterator)? };
    if !method.is_callable() {
        return Err(blame_subject(vm, iterable, "iterable"));
    }
    IteratorRecord::from_method(vm, iterable, method)
}

/// Executes a conditional jump, and tells whether it is taken.
#[inline(never)]
pub fn test_slowly(vm: &mut Vm, frame: Frame, instr: &Instr) -> JsResult<bool> {
    let (dst, next) = match instr.op {
        Op::ForInNext { dst, state, .. } => {
            let keys = List::from_value(frame.get(state.plus(1))).expect("`ForInOpen` has made the list");
            let position = frame.get(state.plus(2)).as_int().unwrap_or_default();
            let next = Enumeration { object: frame.get(state), keys }.next(vm, position)?;
            next.inspect(|&(_, position)| frame.set(state.plus(2), position));
            (dst, next.map(|(key, _)| key))
        }
        Op::IteratorNext { dst, state, .. } => {
            let mut record = iterator_in(frame, state);
            let next = record.step(vm)?;
            frame.set(state, record.iterator);
            frame.set(state.plus(1), record.next);
            (dst, next)
        }
        op => {
            let (comparison, a, b, when) = op.as_compare_jump().expect("the other jumps have no slow path");
            return Ok(vm.compare(comparison, frame.get(a), right(frame, b))? == when);
        }
    };
    frame.set(dst, next.unwrap_or_default());
    Ok(next.is_none())
}
