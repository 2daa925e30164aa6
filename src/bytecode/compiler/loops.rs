//! Loops.

use super::Compiler;
use super::assignment::Binder;
use super::control::ControlKind;
use super::emitter::{Catcher, Label};
use crate::bytecode::{Op, Reg};
use crate::syntax::Name;
use crate::syntax::ast::{DeclarationKind, ExprId, ExprKind, Iteration, Stmt, StmtId};
use crate::syntax::scope::ScopeId;

/// How deep a condition may be for it to be compiled twice.
const MAX_REPEATED_DEPTH: u32 = 4;

/// What `for-in` and `for-of` do with each value.
#[derive(Clone, Copy)]
struct Turn {
    scope: Option<ScopeId>,
    declaration: Option<DeclarationKind>,
    target: ExprId,
    body: StmtId,
}

impl Compiler<'_> {
    /// A loop of any kind, which `continue` may name by `labels`.
    pub(super) fn loop_statement(&mut self, statement: StmtId, labels: Vec<Name>) {
        let exit = self.code.label();
        self.push_control(ControlKind::Break(None, exit));
        match self.tree[statement] {
            Stmt::For { scope, init, test, update, body } => {
                let entered = self.enter_scope(scope);
                let renews =
                    init.is_some_and(|init| matches!(self.tree[init], Stmt::Declaration(DeclarationKind::Let, _)));
                let renewed = self.scope_register().filter(|_| renews && self.scope.has_slots());
                self.with_disposal(scope, &mut |compiler| {
                    if let Some(init) = init {
                        let completion = compiler.completion.take();
                        compiler.statement(init);
                        compiler.completion = completion;
                    }
                    compiler.counted_loop(test, update, body, renewed, labels.clone());
                });
                self.leave_scope(entered);
            }
            Stmt::DoWhile { body, test } => {
                let (header, end) = self.code.loop_header();
                self.loop_body(labels, &mut |compiler| compiler.statement(body));
                self.branch(test, true, header);
                self.code.bind(end);
            }
            Stmt::ForEach { iteration, scope, declaration, target, subject, body } => {
                let (target, legacy_initializer) = self.split_default(target);
                if let Some(value) = legacy_initializer {
                    self.assign(target, value, Binder::Assign);
                }
                let (state, turn) = (self.code.temporaries(3), Turn { scope, declaration, target, body });
                self.open_iteration(iteration, scope, subject, state);
                match iteration {
                    Iteration::In => self.for_in(state, turn, labels),
                    _ => self.for_of(state, iteration == Iteration::AwaitOf, turn, labels),
                }
            }
            _ => unreachable!("not a loop"),
        }
        self.controls.pop();
        self.code.bind(exit);
    }

    fn loop_body(&mut self, labels: Vec<Name>, body: &mut dyn FnMut(&mut Self)) {
        let next = self.code.label();
        self.push_control(ControlKind::Continue(labels, next));
        body(self);
        self.controls.pop();
        self.code.bind(next);
    }

    /// `for` and `while`. Each turn gets its own copy of the scope `renewed`, which closures can see.
    fn counted_loop(
        &mut self,
        test: Option<ExprId>,
        update: Option<ExprId>,
        body: StmtId,
        renewed: Option<Reg>,
        labels: Vec<Name>,
    ) {
        let renew = |compiler: &mut Self| renewed.into_iter().for_each(|scope| compiler.emit(Op::CloneScope { scope }));
        let (repeated, exit) = (test.filter(|&test| self.is_small(test, MAX_REPEATED_DEPTH)), self.code.label());
        renew(self);
        if let Some(test) = repeated {
            self.branch(test, false, exit);
        }
        let (header, end) = self.code.loop_header();
        if let (Some(test), None) = (test, repeated) {
            self.branch(test, false, exit);
        }
        self.loop_body(labels, &mut |compiler| compiler.statement(body));
        renew(self);
        if let Some(update) = update {
            self.effect(update);
        }
        match repeated {
            Some(test) => self.branch(test, true, header),
            None => self.code.jump(header),
        }
        self.code.bind(end);
        self.code.bind(exit);
    }

    /// Whether an expression is short, and makes nothing that has an identity of its own in the code.
    fn is_small(&self, expression: ExprId, depth: u32) -> bool {
        let is_small = |operand| depth > 0 && self.is_small(operand, depth - 1);
        match self.kind(expression) {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Number(_) | ExprKind::Identifier(_) | ExprKind::This => {
                true
            }
            ExprKind::Member { object: operand, .. } | ExprKind::Unary { operand, .. } => is_small(operand),
            ExprKind::Update { target, .. } => is_small(target),
            ExprKind::Index { object: left, key: right }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::Logical { left, right, .. } => is_small(left) && is_small(right),
            _ => false,
        }
    }

    fn open_iteration(&mut self, iteration: Iteration, scope: Option<ScopeId>, subject: ExprId, state: Reg) {
        // The subject sees the loop's variables, but not initialized.
        let needs_scope = !matches!(self.kind(subject), ExprKind::Identifier(name) if !self.declares(scope, name));
        let entered = self.enter_scope(scope.filter(|_| needs_scope));
        let src = self.value_in(subject, Some(state));
        let open = match iteration {
            Iteration::In => Op::ForInOpen { state, object: src },
            Iteration::Of => Op::IteratorOpen { state, iterable: src },
            Iteration::AwaitOf => Op::GetIterator { is_async: true, dst: state, iterable: src },
        };
        self.emit_at(self.tree[subject].position, open);
        self.leave_scope(entered);
    }

    fn declares(&self, scope: Option<ScopeId>, name: Name) -> bool {
        scope.is_some_and(|scope| self.tree.variables(scope).any(|variable| variable.name == name))
    }

    /// One turn of a loop. `fetch` gets its value, or leaves the loop, before anything else is done.
    fn turn(&mut self, turn: Turn, labels: Vec<Name>, fetch: &mut dyn FnMut(&mut Self, Reg)) {
        let binder = turn.declaration.map_or(Binder::Assign, Binder::from);
        // The first variable of the turn's scope gets this register, so that a plain variable needs no move.
        let value = self.code.temporary();
        fetch(self, value);
        let is_plain = matches!(self.kind(turn.target), ExprKind::Identifier(_))
            && matches!(turn.declaration, Some(DeclarationKind::Let | DeclarationKind::Const))
            && turn.scope.is_some_and(|scope| self.stays_in_registers(scope));
        if is_plain {
            self.code.free_from(value);
        }
        self.loop_body(labels, &mut |compiler| {
            let entered = compiler.enter_scope(turn.scope);
            compiler.with_disposal(turn.scope, &mut |compiler| {
                compiler.add_resource(turn.declaration, value);
                compiler.bind_value(turn.target, binder, value);
                compiler.statement(turn.body);
            });
            compiler.leave_scope(entered);
        });
    }

    fn for_in(&mut self, state: Reg, turn: Turn, labels: Vec<Name>) {
        let (header, end) = self.code.loop_header();
        self.turn(turn, labels, &mut |compiler, dst| {
            compiler.code.branch(end, |done| Op::ForInNext { dst, state, done })
        });
        self.code.jump(header);
        self.code.bind(end);
    }

    fn for_of(&mut self, state: Reg, is_async: bool, turn: Turn, labels: Vec<Name>) {
        let (outer, closer) = (self.code.catcher(), Catcher { target: self.code.label(), exception: state.plus(2) });
        let (done, (header, end)) = (self.code.label(), self.code.loop_header());
        self.push_control(ControlKind::Iterator { state, is_async });
        self.turn(turn, labels, &mut |compiler, dst| {
            compiler.next_value(state, is_async, done, dst);
            compiler.code.set_catcher(Some(closer));
        });
        self.controls.pop();
        self.code.set_catcher(outer);
        self.code.jump(header);
        self.code.bind(end);
        self.close_on_exception(closer, state, is_async);
        self.code.bind(done);
    }

    fn next_value(&mut self, state: Reg, is_async: bool, done: Label, dst: Reg) {
        if !is_async {
            return self.code.branch(done, |done| Op::IteratorNext { dst, state, done });
        }
        self.call_registers(state.plus(1), state, None, dst);
        self.await_value(dst, dst);
        self.branch_if_done(dst, done);
        self.get_named(dst, Name::VALUE, dst);
    }
}
