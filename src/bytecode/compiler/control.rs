//! Leaving statements early: jumps, exceptions, and the `finally` blocks and iterators on their way.
//!
//! A `finally` block is compiled once. Whatever enters it leaves a number that says how to go on afterwards.

use super::Compiler;
use super::assignment::Binder;
use super::emitter::{Catcher, Label};
use crate::bytecode::{Op, Reg};
use crate::syntax::Name;
use crate::syntax::ast::{ExprId, StmtId};
use crate::syntax::scope::{Disposal, ScopeId};

const FELL_THROUGH: i32 = 0;
const THREW: i32 = 1;
const FIRST_EXIT: i32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To the control at this index.
    Jump(usize),
    Return,
}

pub(super) enum ControlKind {
    /// Where `break` goes, with this label or with none.
    Break(Option<Name>, Label),
    /// Where `continue` goes, with one of these labels or with none.
    Continue(Vec<Name>, Label),
    Iterator {
        state: Reg,
        is_async: bool,
    },
    /// The register after `reason` holds the exception or the value to return.
    Finally {
        entry: Label,
        reason: Reg,
        exits: Vec<Exit>,
    },
}

impl ControlKind {
    fn label(&self) -> Option<Label> {
        match *self {
            ControlKind::Break(_, label) | ControlKind::Continue(_, label) => Some(label),
            _ => None,
        }
    }
}

/// A statement around the code at hand that an early exit concerns.
pub(super) struct Control {
    kind: ControlKind,
    /// What catches exceptions outside it.
    catcher: Option<Catcher>,
}

impl Compiler<'_> {
    pub(super) fn push_control(&mut self, kind: ControlKind) {
        self.controls.push(Control { kind, catcher: self.code.catcher() });
    }

    /// The index of the control that a `break` or a `continue` goes to.
    pub(super) fn jump_target(&self, is_break: bool, label: Option<Name>) -> usize {
        let index = self.controls.iter().rposition(|control| match &control.kind {
            ControlKind::Break(name, _) => is_break && *name == label,
            ControlKind::Continue(names, _) => !is_break && label.is_none_or(|label| names.contains(&label)),
            _ => false,
        });
        index.expect("the parser checked the jump")
    }

    /// The label of the control at `index`, if a jump there passes no iterator and no `finally` block.
    pub(super) fn direct_target(&self, index: usize) -> Option<Label> {
        self.controls[index..].iter().rev().try_fold(None, |_, control| control.kind.label().map(Some))?
    }

    /// Takes an exit. `value` is what a return returns.
    pub(super) fn exit(&mut self, exit: Exit, mut value: Option<Reg>) {
        let (catcher, mark) = (self.code.catcher(), self.code.top());
        let floor = if let Exit::Jump(index) = exit { index + 1 } else { 0 };
        for index in (floor..self.controls.len()).rev() {
            let control = &mut self.controls[index];
            match control.kind {
                ControlKind::Iterator { state, is_async } => {
                    self.code.set_catcher(control.catcher);
                    if let Some(src) = value.filter(|&reg| self.code.variable_in(reg).is_some()) {
                        value = Some(self.produce(|dst| Op::Move { dst, src }));
                    }
                    self.close_iterator(state, is_async, false);
                }
                ControlKind::Finally { entry, reason, ref mut exits } => {
                    let number = exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                        exits.push(exit);
                        exits.len() - 1
                    });
                    let dst = reason.plus(1);
                    self.emit(value.map_or(Op::LoadUndefined { dst }, |src| Op::Move { dst, src }));
                    self.emit(Op::LoadInt { dst: reason, value: FIRST_EXIT + number as i32 });
                    self.code.jump(entry);
                    break;
                }
                _ => {}
            }
        }
        // After a jump to a `finally` block, this is unreachable and so dropped.
        match exit {
            Exit::Return => self.leave_function(value),
            Exit::Jump(index) => {
                if let Some(label) = self.controls[index].kind.label() {
                    self.code.jump(label);
                }
            }
        }
        self.code.set_catcher(catcher);
        self.code.free_from(mark);
    }

    /// Compiles `body` so that its exceptions go to `catcher`.
    pub(super) fn guarded(&mut self, catcher: Catcher, body: &mut dyn FnMut(&mut Self)) {
        let outer = self.code.set_catcher(Some(catcher));
        body(self);
        self.code.set_catcher(outer);
    }

    pub(super) fn try_catch(
        &mut self,
        body: StmtId,
        scope: Option<ScopeId>,
        parameter: Option<ExprId>,
        handler: StmtId,
    ) {
        let (catcher, end) =
            (Catcher { target: self.code.label(), exception: self.code.temporary() }, self.code.label());
        self.guarded(catcher, &mut |compiler| compiler.statement(body));
        self.code.jump(end);
        self.code.bind(catcher.target);
        self.clear_completion();
        let entered = self.enter_scope(scope);
        if let Some(parameter) = parameter {
            self.bind_value(parameter, Binder::Initialize, catcher.exception);
        }
        self.statement(handler);
        self.leave_scope(entered);
        self.code.bind(end);
    }

    pub(super) fn try_finally(&mut self, body: StmtId, finalizer: StmtId) {
        self.with_finalizer(&mut |compiler| compiler.statement(body), &mut |compiler, _| {
            // The block's value counts only if it leaves by a jump.
            let saved = compiler.completion.map(|src| (src, compiler.produce(|dst| Op::Move { dst, src })));
            compiler.clear_completion();
            compiler.statement(finalizer);
            if let Some((completion, saved)) = saved {
                compiler.copy(completion, saved);
            }
        });
    }

    /// Runs `finalizer` however `body` ends. It is given the register that says why it was entered.
    fn with_finalizer(&mut self, body: &mut dyn FnMut(&mut Self), finalizer: &mut dyn FnMut(&mut Self, Reg)) {
        let (reason, entry) = (self.code.temporaries(2), self.code.label());
        let catcher = Catcher { target: self.code.label(), exception: reason.plus(1) };
        self.push_control(ControlKind::Finally { entry, reason, exits: Vec::new() });
        self.guarded(catcher, body);
        let Some(Control { kind: ControlKind::Finally { exits, .. }, .. }) = self.controls.pop() else {
            unreachable!("controls are balanced")
        };
        self.emit(Op::LoadUndefined { dst: catcher.exception });
        self.emit(Op::LoadInt { dst: reason, value: FELL_THROUGH });
        self.code.jump(entry);
        self.code.bind(catcher.target);
        self.emit(Op::LoadInt { dst: reason, value: THREW });
        self.code.bind(entry);
        finalizer(self, reason);

        let end = self.code.label();
        self.branch_on_int(reason, true, FELL_THROUGH, end);
        for (number, exit) in (FIRST_EXIT..).zip(exits) {
            let next = self.code.label();
            self.branch_on_int(reason, false, number, next);
            self.exit(exit, Some(catcher.exception).filter(|_| exit == Exit::Return));
            self.code.bind(next);
        }
        self.emit(Op::Throw { src: catcher.exception });
        self.code.bind(end);
        self.code.free_from(reason);
    }

    /// Jumps if the equality of a register with `imm` is `when`.
    pub(super) fn branch_on_int(&mut self, a: Reg, when: bool, imm: i32, label: Label) {
        self.code.branch(label, |target| Op::JumpStrictEqImm { when, a, imm, target });
    }

    /// Compiles `body`, and after it disposes of the `using` declarations of `scope`.
    pub(super) fn with_disposal(&mut self, scope: Option<ScopeId>, body: &mut dyn FnMut(&mut Self)) {
        let disposal = scope.map_or(Disposal::None, |scope| self.tree[scope].disposal);
        if disposal == Disposal::None {
            return body(self);
        }
        let resources = self.produce(|dst| Op::NewResources { dst });
        let outer = self.resources.replace(resources);
        self.with_finalizer(body, &mut |compiler, reason| {
            let dispose = compiler.code.label();
            compiler.branch_on_int(reason, false, THREW, dispose);
            compiler.emit(Op::AddDisposalError { resources, src: reason.plus(1) });
            compiler.code.bind(dispose);
            let dst = compiler.code.temporaries(2);
            if disposal == Disposal::Sync {
                return compiler.emit(Op::Dispose { dst, resources });
            }
            let (header, end) = compiler.code.loop_header();
            compiler.emit(Op::Dispose { dst, resources });
            compiler.code.branch(end, |target| Op::JumpTruthy { when: false, src: dst.plus(1), target });
            let catcher = Catcher { target: compiler.code.label(), exception: dst };
            compiler.guarded(catcher, &mut |compiler| compiler.await_value(dst, dst));
            compiler.code.jump(header);
            compiler.code.bind(catcher.target);
            compiler.emit(Op::AddDisposalError { resources, src: dst });
            compiler.code.jump(header);
            compiler.code.bind(end);
        });
        self.resources = outer;
        self.code.free_from(resources);
    }

    /// IteratorClose or AsyncIteratorClose. If `quiet`, their errors are dropped.
    pub(super) fn close_iterator(&mut self, state: Reg, is_async: bool, quiet: bool) {
        if !is_async {
            return self.emit(Op::IteratorClose { quiet, state });
        }
        let (result, end) = (self.code.temporary(), self.code.label());
        let outer = self.code.catcher();
        if quiet {
            self.code.set_catcher(Some(Catcher { target: end, exception: result }));
        }
        self.call_iterator_method(state, Name::RETURN, None, end, result);
        self.await_value(result, result);
        self.emit(Op::CheckIteratorResult { src: result });
        self.code.set_catcher(outer);
        self.code.bind(end);
        self.code.free_from(result);
    }

    /// Calls a method of an iterator, or jumps to `missing` if it has none.
    pub(super) fn call_iterator_method(
        &mut self,
        object: Reg,
        name: Name,
        argument: Option<Reg>,
        missing: Label,
        dst: Reg,
    ) {
        let (method, site) = (self.code.temporary(), self.name_site(name));
        self.emit(Op::GetProperty { dst: method, object, site });
        self.code.branch(missing, |target| Op::JumpNullish { when: true, src: method, target });
        self.call_registers(method, object, argument, dst);
        self.code.free_from(method);
    }

    /// Emits, out of the way, the handler that closes an iterator and throws on.
    pub(super) fn close_on_exception(&mut self, closer: Catcher, state: Reg, is_async: bool) {
        let end = self.code.label();
        self.code.jump(end);
        self.code.bind(closer.target);
        self.close_iterator(state, is_async, true);
        self.emit(Op::Throw { src: closer.exception });
        self.code.bind(end);
    }

    pub(super) fn clear_completion(&mut self) {
        if let Some(dst) = self.completion {
            self.emit(Op::LoadUndefined { dst });
        }
    }
}
