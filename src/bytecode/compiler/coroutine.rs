//! Generators and async functions: `yield`, `yield*` and `await`.

use super::Compiler;
use super::control::Exit;
use super::emitter::{Catcher, Label};
use crate::bytecode::{Op, Reg, ResumeMode, ThrownError};
use crate::syntax::Name;
use crate::syntax::ast::ExprId;

impl Compiler<'_> {
    fn new_coroutine(&mut self) -> Reg {
        let dst = self.code.temporaries(2);
        self.emit(Op::NewCoroutine { dst, callee: Reg::CALLEE });
        *self.coroutine.insert(dst)
    }

    /// If this is an async function, makes its promise, and from here on catches what must reject it.
    pub(super) fn start_async_function(&mut self) -> Option<Catcher> {
        self.shape.is_async_function().then(|| {
            self.new_coroutine();
            let catcher = Catcher { target: self.code.label(), exception: self.code.temporary() };
            self.code.set_catcher(Some(catcher));
            catcher
        })
    }

    /// If this is a generator, returns it to the caller.
    pub(super) fn start_generator(&mut self) {
        if self.shape.is_generator {
            let generator = self.new_coroutine().plus(1);
            self.with_temporaries(|compiler| compiler.suspend(generator));
        }
    }

    fn coroutine(&self) -> Reg {
        self.coroutine.expect("the parser allows `yield` and `await` only in coroutines")
    }

    /// Gives two new temporaries: the value that resumed the code, and the mode.
    fn suspend(&mut self, src: Reg) -> Reg {
        let dst = self.code.temporaries(2);
        self.emit(Op::Suspend { coroutine: self.coroutine(), src });
        self.emit(Op::Resume { dst });
        dst
    }

    fn branch_on_mode(&mut self, received: Reg, when: bool, mode: ResumeMode, label: Label) {
        self.branch_on_int(received.plus(1), when, mode as i32, label);
    }

    /// As `suspend`, until `src` settles.
    fn suspend_for(&mut self, src: Reg) -> Reg {
        let coroutine = self.coroutine();
        self.emit(Op::Await { coroutine, src });
        self.suspend(coroutine.plus(1))
    }

    pub(super) fn await_value(&mut self, src: Reg, dst: Reg) {
        let (received, fulfilled) = (self.suspend_for(src), self.code.label());
        self.branch_on_mode(received, true, ResumeMode::Next, fulfilled);
        self.emit(Op::Throw { src: received });
        self.code.bind(fulfilled);
        self.copy(dst, received);
        self.code.free_from(received);
    }

    /// In an async generator, awaits a temporary in place.
    pub(super) fn await_in_generator(&mut self, value: Reg) {
        if self.shape.is_async && self.shape.is_generator {
            self.await_value(value, value);
        }
    }

    pub(super) fn yield_expression(&mut self, operand: Option<ExprId>, dst: Reg) {
        let mut src = self.optional_value(operand);
        if self.shape.is_async {
            let operand = std::mem::replace(&mut src, self.code.temporary());
            self.await_value(operand, src);
        }
        let (received, resumed, returns) = (self.suspend(src), self.code.label(), self.code.label());
        self.branch_on_mode(received, true, ResumeMode::Next, resumed);
        self.branch_on_mode(received, true, ResumeMode::Return, returns);
        self.emit(Op::Throw { src: received });
        self.code.bind(returns);
        self.await_in_generator(received);
        self.exit(Exit::Return, Some(received));
        self.code.bind(resumed);
        self.copy(dst, received);
    }

    pub(super) fn get_named(&mut self, object: Reg, name: Name, dst: Reg) {
        let site = self.name_site(name);
        self.emit(Op::GetProperty { dst, object, site });
    }

    /// Checks the result of an iterator's method, and jumps to `label` if it says that the iterator is done.
    pub(super) fn branch_if_done(&mut self, result: Reg, label: Label) {
        self.emit(Op::CheckIteratorResult { src: result });
        let src = self.code.temporary();
        self.get_named(result, Name::DONE, src);
        self.code.branch(label, |target| Op::JumpTruthy { when: true, src, target });
        self.code.free_from(src);
    }

    pub(super) fn yield_all(&mut self, operand: ExprId, dst: Reg) {
        let (is_async, iterable) = (self.shape.is_async, self.value(operand));
        let (iterator, received, result) = (self.code.temporaries(2), self.code.temporaries(2), self.code.temporary());
        let [not_next, returns, called, done, no_throw, no_return, finished] = [(); 7].map(|()| self.code.label());
        self.emit_at(self.tree[operand].position, Op::GetIterator { is_async, dst: iterator, iterable });
        self.emit(Op::LoadUndefined { dst: received });
        self.emit(Op::LoadInt { dst: received.plus(1), value: ResumeMode::Next as i32 });

        let (header, end) = self.code.loop_header();
        self.branch_on_mode(received, false, ResumeMode::Next, not_next);
        self.call_registers(iterator.plus(1), iterator, Some(received), result);
        self.code.jump(called);
        self.code.bind(not_next);
        self.branch_on_mode(received, true, ResumeMode::Return, returns);
        self.call_iterator_method(iterator, Name::THROW, Some(received), no_throw, result);
        self.code.jump(called);
        self.code.bind(returns);
        self.call_iterator_method(iterator, Name::RETURN, Some(received), no_return, result);
        self.code.bind(called);
        self.await_in_generator(result);
        self.branch_if_done(result, done);
        self.pass_on(result, received);
        self.code.jump(header);
        self.code.bind(end);

        self.code.bind(no_throw);
        self.close_iterator(iterator, is_async, false);
        self.throw_error(ThrownError::Type, "The iterator does not provide a 'throw' method");
        self.code.bind(no_return);
        self.await_in_generator(received);
        self.exit(Exit::Return, Some(received));
        self.code.bind(done);
        self.get_named(result, Name::VALUE, result);
        self.branch_on_mode(received, false, ResumeMode::Return, finished);
        self.exit(Exit::Return, Some(result));
        self.code.bind(finished);
        self.copy(dst, result);
    }

    /// Yields what an inner iterator gave, and puts the answer and its mode in `received`.
    fn pass_on(&mut self, result: Reg, received: Reg) {
        let coroutine = self.coroutine();
        if self.shape.is_async {
            self.get_named(result, Name::VALUE, result);
        } else {
            self.emit(Op::Delegate { coroutine });
        }
        self.emit(Op::Suspend { coroutine, src: result });
        self.emit(Op::Resume { dst: received });
        if self.shape.is_async {
            // The value of a return is awaited, and a rejection turns the return into a throw.
            let (end, catcher) = (self.code.label(), Catcher { target: self.code.label(), exception: received });
            self.branch_on_mode(received, false, ResumeMode::Return, end);
            self.guarded(catcher, &mut |compiler| compiler.await_value(received, received));
            self.code.jump(end);
            self.code.bind(catcher.target);
            self.emit(Op::LoadInt { dst: received.plus(1), value: ResumeMode::Throw as i32 });
            self.code.bind(end);
        }
    }
}
