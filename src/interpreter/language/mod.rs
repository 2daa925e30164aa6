//! The instructions that are too rare or too involved for the dispatch loop. Traces call them as they are.

mod binding;
mod class;
mod control;
mod declaration;
mod eval;
mod literal;

use crate::bytecode::{ConstantId, Op, Reg, ThrownError};
use crate::heap::Gc;
use crate::runtime::{
    ErrorKind, Frame, IteratorRecord, JsResult, JsString, Object, PropertyKey, Scope, Symbol, SymbolKind, Value, Vm,
};
use crate::throw;

/// Operands whose types the compiler guarantees.
trait Operands {
    fn object(self, reg: Reg) -> Object;
    fn scope(self, reg: Reg) -> Gc<Scope>;
    fn private_name(self, reg: Reg) -> Symbol;
    fn string(self, constant: ConstantId) -> JsString;
    fn name(self, vm: &mut Vm, constant: ConstantId) -> PropertyKey;
}

impl Operands for Frame {
    fn object(self, reg: Reg) -> Object {
        self.get(reg).as_object().expect("the operand is an object")
    }

    fn scope(self, reg: Reg) -> Gc<Scope> {
        self.get(reg).downcast().expect("the operand is a scope")
    }

    fn private_name(self, reg: Reg) -> Symbol {
        self.get(reg).as_symbol().expect("the operand is a private name")
    }

    fn string(self, constant: ConstantId) -> JsString {
        self.code().body().constants[constant as usize].get().as_string().expect("the constant is a string")
    }

    fn name(self, vm: &mut Vm, constant: ConstantId) -> PropertyKey {
        vm.key(self.string(constant))
    }
}

/// Runs one instruction in a frame that has been published.
pub fn execute(vm: &mut Vm, frame: Frame, op: Op) -> JsResult<()> {
    match op {
        Op::ToPropertyKey { dst, src, .. } if !frame.get(src).is_object() => frame.set(dst, frame.get(src)),
        Op::ToPropertyKey { dst, src, object } => {
            frame.get(object).to_object(vm)?;
            frame.set(dst, frame.get(src).to_key(vm)?.to_compact_value());
        }
        Op::GetPrivate { dst, object, name, site } => {
            frame.set(
                dst,
                vm.get_private(&frame.code().body().sites[site as usize], frame.get(object), frame.private_name(name))?,
            );
        }
        Op::SetPrivate { object, name, src, site } => {
            vm.set_private(
                &frame.code().body().sites[site as usize],
                frame.get(object),
                frame.private_name(name),
                frame.get(src),
            )?;
        }
        Op::DefinePrivate { object, name, src, .. } => {
            vm.define_private(frame.object(object), frame.private_name(name), frame.get(src))?
        }
        Op::HasPrivate { dst, object, name } => {
            frame.set(dst, Value::bool(vm.has_private(frame.get(object), frame.private_name(name))?))
        }
        Op::NewPrivateName { dst, description } => {
            frame.set(dst, Symbol::new(vm, Some(frame.string(description)), SymbolKind::Private));
        }
        Op::NewPrototypes { dst, heritage } => {
            let (prototype, parent) = class::new_prototypes(vm, frame.get(heritage))?;
            frame.set(dst, prototype);
            frame.set(dst.plus(1), parent);
        }
        Op::MakeClass { constructor, prototypes } => {
            class::link(vm, frame.object(constructor), frame.object(prototypes), frame.object(prototypes.plus(1)));
        }
        Op::GetPrototype { dst, object } => {
            frame.set(dst, frame.object(object).prototype().map_or(Value::NULL, Value::from))
        }
        Op::GetSuper { dst, object, key, this } => {
            frame.set(dst, class::get_super(vm, frame.get(object), frame.get(key), frame.get(this))?)
        }
        Op::SetSuper { strict, object, key, this, src } => {
            class::set_super(vm, frame.get(object), frame.get(key), frame.get(this), frame.get(src), strict)?;
        }
        Op::CheckThisUnbound { this } if frame.get(this).is_hole() => {}
        Op::CheckThisUnbound { .. } => throw!(vm, ReferenceError, "Super constructor may only be called once"),
        Op::CheckDerivedResult { src } | Op::CheckIteratorResult { src } if frame.get(src).is_object() => {}
        Op::CheckDerivedResult { src } => return Err(class::bad_result(vm, frame.get(src))),
        Op::CheckIteratorResult { src } => {
            throw!(vm, TypeError, "Iterator result {} is not an object", frame.get(src).describe(vm))
        }

        Op::NewArguments { strict, dst, values, callee } => {
            frame.set(dst, vm.new_arguments(frame.object(values), (!strict).then(|| frame.get(callee))));
        }
        Op::MapArguments { arguments, scope, count } => {
            frame.set(arguments, vm.map_arguments(frame.object(arguments), frame.scope(scope), count.into()));
        }
        Op::SliceArguments { dst, values, skip } => {
            let (values, rest) = (frame.object(values), vm.new_array(&[]));
            let count = values.dense_elements(vm).len();
            rest.extend_dense_from(vm, values, count.min(skip.into())..count);
            frame.set(dst, rest);
        }

        Op::DeclareGlobals { scope } => declaration::declare_globals(vm, frame.code(), frame.get(scope))?,
        Op::InitializeGlobal { src, name } => {
            let name = frame.name(vm, name);
            declaration::initialize_global(vm, name, frame.get(src));
        }
        Op::SetHoistedGlobal { src, name } => {
            let name = frame.name(vm, name);
            declaration::set_hoisted_global(vm, name, frame.get(src))?;
        }
        Op::DeleteGlobal { dst, name } => {
            let name = frame.name(vm, name);
            frame.set(dst, Value::bool(declaration::delete_global(vm, name)?));
        }
        Op::PrepareEval { callee, source, scope, site } => {
            if let Some(code) = eval::direct_eval_code(vm, frame.code(), site, frame.get(callee), frame.get(source))? {
                frame.set(callee, vm.new_closure(code, frame.get(scope)));
            }
        }
        Op::NewVariables { dst } => frame.set(dst, Object::new(vm, None, ())),
        Op::DeclareVariable { variables, name } => {
            let name = frame.name(vm, name);
            binding::declare(vm, frame.object(variables), name);
        }
        Op::ToObject { dst, src } => frame.set(dst, frame.get(src).to_object(vm)?),
        Op::FindBinding { is_with, base, object, name } => {
            let name = frame.name(vm, name);
            if frame.get(base).is_undefined() && binding::has(vm, frame.object(object), name, is_with)? {
                frame.set(base, frame.get(object));
                frame.set(base.plus(1), if is_with { frame.get(object) } else { Value::UNDEFINED });
            }
        }
        Op::GetBinding { strict, dst, base, name } => {
            let name = frame.name(vm, name);
            frame.set(dst, binding::get(vm, frame.object(base), name, strict)?);
        }
        Op::SetBinding { strict, base, src, name } => {
            let name = frame.name(vm, name);
            binding::set(vm, frame.object(base), name, frame.get(src), strict)?;
        }
        Op::PeekScoped { dst, scope, depth, slot } => {
            let mut scopes = std::iter::successors(Some(frame.scope(scope)), |scope| scope.parent.downcast::<Scope>());
            frame.set(dst, scopes.nth(depth.into()).expect("the scope exists").slots()[slot as usize].get());
        }

        Op::DeleteProperty { strict, dst, object, key } => {
            let (object, key) = (frame.get(object).to_object(vm)?, frame.get(key).to_key(vm)?);
            let is_gone = if strict { object.delete_or_throw(vm, key).map(|()| true) } else { object.delete(vm, key) };
            frame.set(dst, Value::bool(is_gone?));
        }
        Op::Define { definition, enumerable, object, key, src } => {
            literal::define(vm, frame.object(object), frame.get(key), frame.get(src), definition, enumerable)?;
        }
        Op::NameFunction { definition, function, key } => {
            literal::name_function(vm, frame.object(function), frame.get(key), definition)?
        }
        Op::SetLiteralPrototype { object, src } => {
            if frame.get(src).is_object() || frame.get(src).is_null() {
                frame.object(object).ordinary_set_prototype_of(vm, frame.get(src).as_object());
            }
        }
        Op::CopyProperties { object, src, excluded } => {
            let excluded = frame.values(excluded.first, excluded.count.into());
            literal::copy_properties(vm, frame.object(object), frame.get(src), excluded)?;
        }
        Op::AppendSpread { array, iterable } => {
            IteratorRecord::open(vm, frame.get(iterable))?.append_to(vm, frame.object(array))?;
        }
        Op::CheckDestructurable { src } if !frame.get(src).is_nullish() => {}
        Op::CheckDestructurable { src } => {
            let value = frame.get(src).describe(vm);
            throw!(vm, TypeError, "Cannot destructure '{value}' as it is {value}.");
        }
        Op::TemplateObject { dst, constant } => frame.set(dst, literal::template_object(vm, frame.code(), constant)),
        Op::ThrowError { kind, message } => {
            let kind = if kind == ThrownError::Type { ErrorKind::TypeError } else { ErrorKind::ReferenceError };
            let error = vm.new_error(kind, frame.string(message));
            return Err(vm.throw(error));
        }

        Op::GetIterator { is_async, dst, iterable } => {
            let open = if is_async { IteratorRecord::open_async } else { IteratorRecord::open_generic };
            let IteratorRecord { iterator, next } = open(vm, frame.get(iterable))?;
            frame.set(dst, iterator);
            frame.set(dst.plus(1), next);
        }
        _ => control::execute(vm, frame, op)?,
    }
    Ok(())
}
