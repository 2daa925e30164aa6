//! The instructions for coroutines, `using` declarations and modules.

use super::Operands;
use crate::bytecode::Op;
use crate::runtime::{Coroutine, Frame, JsResult, Module, Promise, Resources, Value, Vm};

pub fn execute(vm: &mut Vm, frame: Frame, op: Op) -> JsResult<()> {
    match op {
        Op::NewCoroutine { dst, callee } => {
            let coroutine = vm.new_coroutine(frame.object(callee));
            frame.set(dst, Value::cell(coroutine));
            frame.set(dst.plus(1), coroutine.owner.get());
        }
        Op::Await { coroutine, src } => vm.wait_for(frame.get(src), frame.get(coroutine))?,
        // `Coroutine::pause` finds this mark in the code.
        Op::Delegate { .. } => {}
        Op::Settle { rejected, coroutine, src } => {
            let coroutine = frame.get(coroutine).downcast::<Coroutine>().expect("the operand is a coroutine");
            let outcome = if rejected { Err(frame.get(src)) } else { Ok(frame.get(src)) };
            Promise::known(coroutine.owner.get()).complete(vm, outcome)?;
        }

        Op::NewResources { dst } => frame.set(dst, Resources::new(vm)),
        Op::AddResource { is_async, resources, src } => {
            Resources::known(frame.get(resources)).add(vm, frame.get(src), is_async)?
        }
        Op::AddDisposalError { resources, src } => Resources::known(frame.get(resources)).add_error(vm, frame.get(src)),
        Op::Dispose { dst, resources } => {
            let awaited = Resources::known(frame.get(resources)).dispose(vm)?;
            frame.set(dst, awaited.unwrap_or_default());
            frame.set(dst.plus(1), awaited.is_some());
        }

        Op::Publish { module, slot } => Module::known(frame.get(module)).publish(vm, slot),
        Op::ImportMeta { dst, module } => frame.set(dst, Module::known(frame.get(module)).meta(vm)?),
        Op::Import { dst, specifier, options } => {
            frame.set(
                dst,
                vm.import(&frame.code().info.source.referrer().name, frame.get(specifier), frame.get(options))?,
            );
        }
        _ => unreachable!("the dispatch loop executes {}", op.name()),
    }
    Ok(())
}
