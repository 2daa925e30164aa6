//! Statements.

use super::Compiler;
use super::assignment::Binder;
use super::control::{ControlKind, Exit};
use super::emitter::Label;
use super::function::ThisState;
use crate::bytecode::{Comparison, Op, Reg, SwitchTable};
use crate::syntax::Name;
use crate::syntax::ast::{Case, DeclarationKind, ExprId, ExprKind, List, Stmt, StmtId};
use crate::syntax::scope::{Disposal, ScopeId};

/// The fewest cases for which a `switch` gets a table, and the most entries that it may have for each.
const MIN_TABLE_CASES: usize = 4;
const MAX_ENTRIES_PER_CASE: usize = 32;

impl From<DeclarationKind> for Binder {
    fn from(kind: DeclarationKind) -> Binder {
        if kind == DeclarationKind::Var { Binder::Assign } else { Binder::Initialize }
    }
}

impl Compiler<'_> {
    /// The statements of a function or a program, which run in order unless it ends.
    pub(super) fn top_level_statements(&mut self, scope: ScopeId, statements: &[StmtId]) {
        let is_straight = self.tree[scope].disposal == Disposal::None;
        self.with_disposal(Some(scope), &mut |compiler| {
            for &statement in statements {
                compiler.statement(statement);
                if let Stmt::Expression(expression) = compiler.tree[statement]
                    && let ExprKind::Call { callee, .. } = compiler.kind(expression)
                    && let (ExprKind::Super, true) = (compiler.kind(callee), is_straight)
                {
                    compiler.this = ThisState::Bound;
                }
            }
        });
    }

    /// The statements of a scope that has just been entered.
    pub(super) fn scope_statements(&mut self, scope: Option<ScopeId>, statements: List<StmtId>) {
        if let Some(scope) = scope {
            self.hoist_functions(scope);
        }
        self.with_disposal(scope, &mut |compiler| compiler.statements(statements));
    }

    fn statements(&mut self, statements: List<StmtId>) {
        self.tree[statements].iter().for_each(|&statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: StmtId) {
        self.labeled_statement(statement, Vec::new());
    }

    fn labeled_statement(&mut self, statement: StmtId, mut labels: Vec<Name>) {
        if self.too_deep() {
            return;
        }
        let (mark, node) = (self.code.top(), self.tree[statement]);
        if node.always_has_value() {
            self.clear_completion();
        }
        match node {
            Stmt::Empty | Stmt::BlockFunction { hoisted: false, .. } => {}
            Stmt::Expression(expression) => match self.completion {
                Some(dst) => self.value_to(expression, dst),
                None => self.effect(expression),
            },
            Stmt::Declaration(kind, declarators) => {
                for &declarator in &self.tree[declarators] {
                    self.with_temporaries(|compiler| compiler.declarator(kind, declarator));
                }
            }
            Stmt::BlockFunction { name, .. } => {
                if !self.blocks_var(name) {
                    let src = self.read_name(name);
                    self.write_var(name, src);
                }
            }
            Stmt::Block(scope, statements) => {
                let entered = self.enter_scope(scope);
                self.scope_statements(scope, statements);
                self.leave_scope(entered);
            }
            Stmt::If { .. } => self.if_statement(statement),
            Stmt::For { .. } | Stmt::DoWhile { .. } | Stmt::ForEach { .. } => self.loop_statement(statement, labels),
            Stmt::Switch { discriminant, scope, cases } => self.switch(discriminant, scope, &self.tree[cases]),
            Stmt::Labeled(name, body) => {
                let end = self.code.label();
                self.push_control(ControlKind::Break(Some(name), end));
                labels.push(name);
                self.labeled_statement(body, labels);
                self.controls.pop();
                self.code.bind(end);
            }
            Stmt::Break(label) => self.exit(Exit::Jump(self.jump_target(true, label)), None),
            Stmt::Continue(label) => self.exit(Exit::Jump(self.jump_target(false, label)), None),
            Stmt::Return(value) => self.return_statement(value),
            Stmt::Throw { value, position } => {
                let src = self.value(value);
                self.emit_at(position, Op::Throw { src });
            }
            Stmt::TryCatch { body, scope, parameter, handler } => self.try_catch(body, scope, parameter, handler),
            Stmt::TryFinally { body, finalizer } => self.try_finally(body, finalizer),
            Stmt::With { object, scope, body } => {
                let src = self.value(object);
                let (object, entered) = (self.produce(|dst| Op::ToObject { dst, src }), self.enter_scope(Some(scope)));
                self.initialize(Name::WITH, object);
                self.statement(body);
                self.leave_scope(entered);
            }
        }
        self.code.free_from(mark);
    }

    fn declarator(&mut self, kind: DeclarationKind, declarator: ExprId) {
        match (self.split_default(declarator), kind) {
            ((_, None), DeclarationKind::Var) => {}
            ((target, None), _) => {
                if let ExprKind::Identifier(name) = self.kind(target) {
                    self.initialize_with(name, |dst| Op::LoadUndefined { dst });
                }
            }
            ((target, Some(value)), DeclarationKind::Using | DeclarationKind::AwaitUsing) => {
                let src = self.code.temporary();
                self.named_value_to(value, self.naming_of(target), src);
                self.add_resource(Some(kind), src);
                self.bind_value(target, Binder::Initialize, src);
            }
            ((target, Some(value)), _) => {
                self.assign(target, value, kind.into());
            }
        }
    }

    /// Registers the value of a declaration for disposal, if it is a `using` declaration.
    pub(super) fn add_resource(&mut self, kind: Option<DeclarationKind>, src: Reg) {
        if let (Some(kind @ (DeclarationKind::Using | DeclarationKind::AwaitUsing)), Some(resources)) =
            (kind, self.resources)
        {
            self.emit(Op::AddResource { is_async: kind == DeclarationKind::AwaitUsing, resources, src });
        }
    }

    fn return_statement(&mut self, mut value: Option<ExprId>) {
        while let Some(ExprKind::Conditional { test, consequent, alternate }) = value.map(|value| self.kind(value))
            && self.controls.is_empty()
            && !self.too_deep()
        {
            let otherwise = self.code.label();
            self.branch(test, false, otherwise);
            self.with_temporaries(|compiler| compiler.return_statement(Some(consequent)));
            self.code.bind(otherwise);
            value = Some(alternate);
        }
        let value = value.map(|value| {
            if !(self.shape.is_async && self.shape.is_generator) {
                return self.value(value);
            }
            let src = self.temporary_value(value);
            self.await_in_generator(src);
            src
        });
        self.exit(Exit::Return, value);
    }

    fn if_statement(&mut self, first: StmtId) {
        let (mut next, end) = (Some(first), self.code.label());
        while let Some(Stmt::If { test, consequent, alternate }) = next.map(|statement| self.tree[statement]) {
            if let Some(target) = self.plain_jump(consequent) {
                self.branch(test, true, target);
            } else {
                let otherwise = self.code.label();
                self.branch(test, false, otherwise);
                self.statement(consequent);
                if alternate.is_some() {
                    self.code.jump(end);
                }
                self.code.bind(otherwise);
            }
            next = alternate;
        }
        if let Some(last) = next {
            self.statement(last);
        }
        self.code.bind(end);
    }

    /// Where a statement goes, if it is a `break` or `continue` that has nothing to do on the way.
    fn plain_jump(&self, mut statement: StmtId) -> Option<Label> {
        if let Stmt::Block(None, statements) = self.tree[statement]
            && let [only] = self.tree[statements]
        {
            statement = only;
        }
        match self.tree[statement] {
            Stmt::Break(label) => self.direct_target(self.jump_target(true, label)),
            Stmt::Continue(label) => self.direct_target(self.jump_target(false, label)),
            _ => None,
        }
    }

    fn switch(&mut self, discriminant: ExprId, scope: Option<ScopeId>, cases: &[Case]) {
        let last_test = cases.iter().rev().find_map(|case| case.test).unwrap_or(discriminant);
        let src = self.value_before(discriminant, last_test, None);
        let entered = self.enter_scope(scope);
        if let Some(scope) = scope {
            self.hoist_functions(scope);
        }
        let (end, labels): (Label, Vec<Label>) = (self.code.label(), cases.iter().map(|_| self.code.label()).collect());
        let default = cases.iter().position(|case| case.test.is_none()).map_or(end, |index| labels[index]);
        let tests = cases.iter().zip(&labels).filter_map(|(case, &label)| Some((case.test?, label)));
        let numbers: Option<Vec<_>> =
            tests.clone().map(|(test, label)| Some((self.constant_int(test)?, label))).collect();
        if !numbers.is_some_and(|numbers| self.switch_table(src, &numbers, default)) {
            for (test, label) in tests {
                let position = self.tree[test].position;
                self.with_temporaries(|this| {
                    this.branch_on_comparison(Comparison::StrictEq, src, test, (true, label), position)
                });
            }
            self.code.jump(default);
        }
        self.push_control(ControlKind::Break(None, end));
        for (case, label) in cases.iter().zip(labels) {
            self.code.bind(label);
            self.statements(case.body);
        }
        self.controls.pop();
        self.code.bind(end);
        self.leave_scope(entered);
    }

    /// Dispatches through a table, if the cases are many and dense enough.
    fn switch_table(&mut self, src: Reg, cases: &[(i32, Label)], default: Label) -> bool {
        let (low, high) =
            cases.iter().fold((i32::MAX, i32::MIN), |(low, high), &(case, _)| (low.min(case), high.max(case)));
        let length = high.abs_diff(low) as usize + 1;
        if cases.len() < MIN_TABLE_CASES || length > cases.len() * MAX_ENTRIES_PER_CASE {
            return false;
        }
        let default = self.code.to(default) as u32;
        let mut targets = vec![default; length];
        for &(case, label) in cases.iter().rev() {
            targets[case.abs_diff(low) as usize] = self.code.to(label) as u32;
        }
        self.emit(Op::Switch { src, table: self.code.bytecode.switches.len() as u32 });
        self.code.bytecode.switches.push(SwitchTable { low, targets, default });
        true
    }
}
