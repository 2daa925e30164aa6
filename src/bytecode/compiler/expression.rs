//! Expressions, compiled for their value or only for their effects.

use super::Compiler;
use super::literal::Naming;
use super::variable::Location;
use crate::bytecode::{Constant, Op, Reg};
use crate::syntax::Name;
use crate::syntax::ast::{ExprId, ExprKind, LogicalOperator};

/// A chain of operators or members is compiled in pieces of this length, so that its length costs no stack.
const CHAIN_PIECE: usize = 32;

impl Compiler<'_> {
    /// A register with the expression's value: a variable's own, or a new temporary.
    pub(super) fn value(&mut self, expression: ExprId) -> Reg {
        self.value_in(expression, None)
    }

    /// As `value`, but `scratch` may serve as the temporary if it is no variable.
    pub(super) fn value_in(&mut self, expression: ExprId, scratch: Option<Reg>) -> Reg {
        let name = match self.kind(expression) {
            ExprKind::Identifier(name) if !self.is_dynamic(name) => Some(name),
            ExprKind::This => Some(Name::THIS),
            ExprKind::Assign { .. } | ExprKind::BinaryAssign { .. } | ExprKind::Update { .. } if !self.too_deep() => {
                return self.assignment(expression, true);
            }
            _ => None,
        };
        let scratch = scratch.filter(|&reg| self.code.variable_in(reg).is_none());
        let Some(access) = name.map(|name| self.resolve(name)) else {
            let dst = scratch.unwrap_or_else(|| self.code.temporary());
            self.value_to(expression, dst);
            return dst;
        };
        let dst = match access.location {
            Location::Register(reg) => return reg,
            Location::Unchecked(reg) => reg,
            _ => scratch.unwrap_or_else(|| self.code.temporary()),
        };
        self.code.position = self.tree[expression].position;
        self.load(access, dst);
        dst
    }

    /// As `value_in`, for a value that must last while everything up to `later` is evaluated.
    pub(super) fn value_before(&mut self, expression: ExprId, later: ExprId, scratch: Option<Reg>) -> Reg {
        let src = self.value_in(expression, scratch);
        match self.code.variable_in(src) {
            Some(name) if self.tree.may_assign(name, expression, later) => self.produce(|dst| Op::Move { dst, src }),
            _ => src,
        }
    }

    /// A new temporary with the expression's value.
    pub(super) fn temporary_value(&mut self, expression: ExprId) -> Reg {
        let dst = self.code.temporary();
        self.value_to(expression, dst);
        dst
    }

    /// Puts the expression's value in `dst`. If that is a variable, it is written only when the value is complete.
    pub(super) fn value_to(&mut self, expression: ExprId, dst: Reg) {
        if let Some((_, src)) = self.evaluated.take_if(|(evaluated, _)| *evaluated == expression) {
            return self.copy(dst, src);
        }
        if self.too_deep() {
            return;
        }
        let mark = self.code.top();
        self.descend(expression);
        self.compute(expression, dst);
        self.nesting -= 1;
        self.code.free_from(mark);
    }

    /// Counts a level of recursion. Every so often, it looks whether `expression` is the end of a long chain, and
    /// if so evaluates all but the last piece.
    #[inline]
    pub(super) fn descend(&mut self, expression: ExprId) {
        self.nesting += 1;
        if (self.nesting as usize).is_multiple_of(CHAIN_PIECE) && self.evaluated.is_none() {
            self.evaluate_chain(expression);
        }
    }

    #[cold]
    fn evaluate_chain(&mut self, mut link: ExprId) {
        let (mut cuts, mut length, mut is_callee) = (Vec::new(), 0, false);
        loop {
            let (first, calls_first) = match self.kind(link) {
                ExprKind::Binary { left, .. } | ExprKind::Logical { left, .. } => (left, false),
                ExprKind::Member { object, .. } | ExprKind::Index { object, .. } => (object, false),
                ExprKind::PrivateMember { object, .. } => (object, false),
                ExprKind::Call { callee, .. } | ExprKind::TaggedTemplate { tag: callee, .. } => (callee, true),
                ExprKind::Optional(operand) => (operand, is_callee),
                _ => break,
            };
            // A member that is called is more than a value: it also supplies `this`.
            if length >= CHAIN_PIECE && (!is_callee || matches!(self.kind(link), ExprKind::Call { .. })) {
                cuts.push(link);
                length = 0;
            }
            (link, length, is_callee) = (first, length + 1, calls_first);
        }
        if cuts.is_empty() {
            return;
        }
        let results = self.code.temporaries(2);
        for (index, &cut) in cuts.iter().rev().enumerate() {
            let dst = results.plus(index as u16 % 2);
            self.value_to(cut, dst);
            self.evaluated = Some((cut, dst));
        }
    }

    /// Runs `build` on a register that it may write more than once, and leaves the result in `dst`.
    pub(super) fn build_in(&mut self, dst: Reg, build: impl FnOnce(&mut Self, Reg)) {
        let scratch = if self.code.variable_in(dst).is_some() { self.code.temporary() } else { dst };
        build(self, scratch);
        self.copy(dst, scratch);
    }

    fn compute(&mut self, expression: ExprId, dst: Reg) {
        let position = self.tree[expression].position;
        self.code.position = position;
        match self.kind(expression) {
            ExprKind::Null => self.emit(Op::LoadNull { dst }),
            ExprKind::Boolean(value) => self.emit(Op::LoadBool { value, dst }),
            ExprKind::Number(number) => self.load_number(number, dst),
            ExprKind::Elision => self.emit(Op::LoadHole { dst }),
            ExprKind::BigInt(_) | ExprKind::String(_) | ExprKind::Word(_) | ExprKind::RegExp { .. } => {
                self.literal(expression, dst);
            }
            ExprKind::Template(parts) => self.build_in(dst, |compiler, dst| compiler.template(parts, dst)),
            ExprKind::Identifier(name) => {
                let base = self.base_of(name);
                self.load_name(name, base, false, dst);
            }
            ExprKind::This => self.load(self.resolve(Name::THIS), dst),
            ExprKind::NewTarget => self.load(self.resolve(Name::NEW_TARGET), dst),
            ExprKind::ImportMeta => {
                let module = self.read_name(Name::MODULE);
                self.emit(Op::ImportMeta { dst, module });
            }
            ExprKind::Array(elements) => self.array(expression, elements, dst),
            ExprKind::Table(text, length) => {
                let constant = self.constant(Constant::Table { text, length });
                self.emit(Op::NewLiteral { dst, constant });
            }
            ExprKind::Object(properties) => self.object(expression, properties, dst),
            ExprKind::Function(_) | ExprKind::Class(_) => self.named_value_to(expression, Naming::None, dst),
            ExprKind::Member { .. } | ExprKind::PrivateMember { .. } | ExprKind::Index { .. } => {
                let place = self.member_place(expression, expression, Some(dst));
                self.get(place, dst);
            }
            ExprKind::Call { .. } | ExprKind::New { .. } | ExprKind::TaggedTemplate { .. } => {
                self.call(expression, dst)
            }
            ExprKind::Import { specifier, options } => {
                let specifier = self.temporary_value(specifier);
                let options = self.optional_value(options);
                self.emit_at(position, Op::Import { dst, specifier, options });
            }
            ExprKind::Optional(operand) => {
                let src = self.value_in(operand, Some(dst));
                self.leave_chain_if_nullish(src);
                self.copy(dst, src);
            }
            ExprKind::OptionalChain(chain) => {
                self.optional_chain(Op::LoadUndefined { dst }, &mut |compiler| compiler.value_to(chain, dst));
            }
            ExprKind::Unary { operator, operand } => self.unary(expression, operator, operand, dst),
            ExprKind::Binary { operator, left, right } => self.binary(expression, operator, left, right, dst),
            ExprKind::Logical { operator, left, right } => self.build_in(dst, |compiler, dst| {
                let end = compiler.code.label();
                compiler.value_to(left, dst);
                compiler.short_circuit(operator, dst, end);
                compiler.value_to(right, dst);
                compiler.code.bind(end);
            }),
            ExprKind::Conditional { .. } => self.conditional(expression, Some(dst)),
            ExprKind::Assign { .. }
            | ExprKind::BinaryAssign { .. }
            | ExprKind::LogicalAssign { .. }
            | ExprKind::Update { .. } => {
                let src = self.assignment(expression, true);
                self.copy(dst, src);
            }
            ExprKind::Sequence(list) => {
                let last = self.all_but_last(&self.tree[list]);
                self.value_to(last, dst);
            }
            ExprKind::Yield(operand) => self.yield_expression(operand, dst),
            ExprKind::YieldAll(operand) => self.yield_all(operand, dst),
            ExprKind::Await(operand) => {
                let src = self.value(operand);
                self.code.position = position;
                self.await_value(src, dst);
            }
            ExprKind::Super | ExprKind::Spread(_) | ExprKind::PrivateName(_) | ExprKind::RawString(_) => {
                unreachable!("compiled as a part of its parent")
            }
        }
    }

    pub(super) fn optional_value(&mut self, expression: Option<ExprId>) -> Reg {
        match expression {
            Some(expression) => self.value(expression),
            None => self.produce(|dst| Op::LoadUndefined { dst }),
        }
    }

    /// Evaluates a sequence up to its last expression, which it gives.
    pub(super) fn all_but_last(&mut self, sequence: &[ExprId]) -> ExprId {
        let (&last, others) = sequence.split_last().expect("a sequence is not empty");
        others.iter().for_each(|&other| self.effect(other));
        last
    }

    /// Evaluates an expression whose value is not used.
    pub(super) fn effect(&mut self, expression: ExprId) {
        if self.too_deep() {
            return;
        }
        let mark = self.code.top();
        match self.kind(expression) {
            ExprKind::Number(_) | ExprKind::String(_) => {}
            ExprKind::Assign { .. } | ExprKind::BinaryAssign { .. } | ExprKind::Update { .. } => {
                self.assignment(expression, false);
            }
            ExprKind::Logical { operator, left, right } if operator != LogicalOperator::Coalesce => {
                let end = self.code.label();
                self.branch(left, operator == LogicalOperator::Or, end);
                self.effect(right);
                self.code.bind(end);
            }
            ExprKind::Conditional { .. } => self.conditional(expression, None),
            ExprKind::Sequence(list) => self.tree[list].iter().for_each(|&part| self.effect(part)),
            _ => {
                self.value(expression);
            }
        }
        self.code.free_from(mark);
    }

    fn value_or_effect(&mut self, expression: ExprId, dst: Option<Reg>) {
        match dst {
            Some(dst) => self.value_to(expression, dst),
            None => self.effect(expression),
        }
    }

    fn conditional(&mut self, mut expression: ExprId, dst: Option<Reg>) {
        let end = self.code.label();
        while let ExprKind::Conditional { test, consequent, alternate } = self.kind(expression) {
            let otherwise = self.code.label();
            self.branch(test, false, otherwise);
            self.value_or_effect(consequent, dst);
            self.code.jump(end);
            self.code.bind(otherwise);
            expression = alternate;
        }
        self.value_or_effect(expression, dst);
        self.code.bind(end);
    }

    /// Compiles an optional chain with `compile`. If it ends early, `otherwise` gives its result.
    pub(super) fn optional_chain(&mut self, otherwise: Op, compile: &mut dyn FnMut(&mut Self)) {
        let (exit, end) = (self.code.label(), self.code.label());
        let outer = self.chain_exit.replace(exit);
        compile(self);
        self.chain_exit = outer;
        self.code.jump(end);
        self.code.bind(exit);
        self.emit(otherwise);
        self.code.bind(end);
    }

    pub(super) fn leave_chain_if_nullish(&mut self, src: Reg) {
        let exit = self.chain_exit.expect("`?.` is in an optional chain");
        self.code.branch(exit, |target| Op::JumpNullish { when: true, src, target });
    }
}
