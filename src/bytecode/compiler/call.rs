//! Calls of every form. A call's frame is built in the caller's topmost registers.

use super::Compiler;
use super::assignment::Place;
use super::function::ThisState;
use super::program::EvalSite;
use super::variable::Location;
use crate::bytecode::{CallFrame, Constant, Op, Reg, Span};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::syntax::{Escapes, Name};
use crate::unicode::Text;

/// More arguments than this are passed in an array.
const MAX_REGISTER_ARGUMENTS: usize = 1024;

impl Compiler<'_> {
    /// Takes the registers of a frame up to its arguments. If `dst` is the last temporary, the frame starts there.
    pub(super) fn open_frame(&mut self, dst: Option<Reg>) -> CallFrame {
        let reused = dst.filter(|&dst| dst.plus(1) == self.code.top() && self.code.variable_in(dst).is_none());
        let first = self.code.temporaries(Reg::FIRST_ARGUMENT.index() - usize::from(reused.is_some()));
        CallFrame { base: reused.unwrap_or(first), argc: 0 }
    }

    /// Calls a function that is in a register.
    pub(super) fn call_registers(&mut self, callee: Reg, this: Reg, argument: Option<Reg>, dst: Reg) {
        let mark = self.code.top();
        let mut frame = self.open_frame(None);
        self.copy(frame.slot(Reg::CALLEE), callee);
        self.copy(frame.slot(Reg::THIS), this);
        if let Some(src) = argument {
            self.produce(|dst| Op::Move { dst, src });
            frame.argc = 1;
        }
        self.emit(Op::CallMethod { dst, frame });
        self.code.free_from(mark);
    }

    pub(super) fn call(&mut self, expression: ExprId, dst: Reg) {
        let position = self.tree[expression].position;
        match self.kind(expression) {
            ExprKind::Call { callee, arguments } if let ExprKind::Super = self.kind(callee) => {
                self.super_call(&self.tree[arguments], position, dst);
            }
            ExprKind::Call { callee, arguments } => {
                let mut frame = self.open_frame(Some(dst));
                let has_this = self.callee(callee, frame);
                let is_spread = self.arguments(&self.tree[arguments], &mut frame);
                self.code.position = position;
                if matches!(self.kind(callee), ExprKind::Identifier(Name::EVAL)) && frame.argc > 0 {
                    self.prepare_eval(frame, is_spread);
                }
                self.finish_call(frame, has_this, is_spread, dst);
            }
            ExprKind::New { callee, arguments } => {
                let mut frame = self.open_frame(Some(dst));
                self.value_to(callee, frame.slot(Reg::CALLEE));
                let is_spread = self.arguments(&self.tree[arguments], &mut frame);
                if is_spread {
                    self.copy(frame.slot(Reg::NEW_TARGET), frame.slot(Reg::CALLEE));
                }
                self.emit_at(
                    position,
                    if is_spread { Op::ConstructSpread { dst, frame } } else { Op::New { dst, frame } },
                );
            }
            ExprKind::TaggedTemplate { tag, parts } => {
                let mut frame = self.open_frame(Some(dst));
                let (has_this, parts) = (self.callee(tag, frame), &self.tree[parts]);
                let strings = parts.iter().step_by(2).map(|&part| self.template_strings(part)).collect();
                let constant = self.constant(Constant::Template(strings));
                self.produce(|dst| Op::TemplateObject { dst, constant });
                for &substitution in parts.iter().skip(1).step_by(2) {
                    self.temporary_value(substitution);
                }
                frame.argc = parts.len().div_ceil(2) as u16;
                self.code.position = position;
                self.finish_call(frame, has_this, false, dst);
            }
            _ => unreachable!("not a call"),
        }
    }

    fn template_strings(&self, part: ExprId) -> (Option<Text>, Text) {
        match self.kind(part) {
            ExprKind::String(span) => {
                (Some(self.source_text(span, Escapes::Cooked)), self.source_text(span, Escapes::Raw))
            }
            ExprKind::RawString(span) => (None, self.source_text(span, Escapes::Raw)),
            _ => unreachable!("strings alternate with substitutions"),
        }
    }

    fn finish_call(&mut self, frame: CallFrame, has_this: bool, is_spread: bool, dst: Reg) {
        if is_spread && !has_this {
            self.emit(Op::LoadUndefined { dst: frame.slot(Reg::THIS) });
        }
        self.emit(match (is_spread, has_this) {
            (true, _) => Op::CallSpread { dst, frame },
            (false, true) => Op::CallMethod { dst, frame },
            (false, false) => Op::Call { dst, frame },
        });
    }

    /// Puts the function in the frame, and `this` too if the callee supplies one, which the result tells.
    fn callee(&mut self, callee: ExprId, frame: CallFrame) -> bool {
        let (dst, this, mark) = (frame.slot(Reg::CALLEE), frame.slot(Reg::THIS), self.code.top());
        match self.kind(callee) {
            _ if self.too_deep() => {}
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::PrivateMember { .. } => {
                match self.member_place(callee, callee, Some(this)) {
                    Place::Property { object, name, position, .. } => {
                        let site = self.site(name);
                        self.emit_at(position, Op::GetMethod { dst, object, site });
                    }
                    place @ (Place::Element { object, .. }
                    | Place::Private { object, .. }
                    | Place::Super { this: object, .. }) => {
                        self.get(place, dst);
                        self.copy(this, object);
                    }
                    _ => unreachable!("not a member"),
                }
            }
            ExprKind::Identifier(name) if let Some(base) = self.base_of(name) => {
                self.load_name(name, Some(base), false, dst);
                self.copy(this, base.plus(1));
            }
            ExprKind::Optional(operand) => {
                let has_this = self.callee(operand, frame);
                self.leave_chain_if_nullish(dst);
                return has_this;
            }
            ExprKind::OptionalChain(chain) => {
                self.optional_chain(Op::Clear { regs: Span { first: dst, count: 2 } }, &mut |compiler| {
                    if !compiler.callee(chain, frame) {
                        compiler.emit(Op::LoadUndefined { dst: this });
                    }
                });
            }
            _ => {
                self.value_to(callee, dst);
                return false;
            }
        }
        self.code.free_from(mark);
        true
    }

    /// Puts the arguments in the frame, and tells whether they had to go in an array.
    fn arguments(&mut self, arguments: &[ExprId], frame: &mut CallFrame) -> bool {
        if arguments.len() > MAX_REGISTER_ARGUMENTS || arguments.iter().any(|&argument| self.is_spread(argument)) {
            let dst = self.code.temporary();
            self.with_temporaries(|compiler| compiler.build_array(arguments, dst));
            frame.argc = 1;
            return true;
        }
        for &argument in arguments {
            self.temporary_value(argument);
        }
        frame.argc = arguments.len() as u16;
        false
    }

    fn prepare_eval(&mut self, frame: CallFrame, is_spread: bool) {
        let mut source = frame.slot(Reg::FIRST_ARGUMENT);
        if is_spread {
            source = self.produce(|dst| Op::GetElementImm { dst, object: source, index: 0 });
        }
        let (scope, site) = (self.heap_scope(), self.code.bytecode.evals.len() as u32);
        let cache = self.constant(Constant::Undefined);
        self.code.bytecode.evals.push(EvalSite { scope: self.scope.clone(), strict: self.strict, cache });
        self.emit(Op::PrepareEval { callee: frame.slot(Reg::CALLEE), source, scope, site });
    }

    fn super_call(&mut self, arguments: &[ExprId], position: u32, dst: Reg) {
        let result = self.code.temporary();
        let mut frame = self.open_frame(Some(result));
        self.load(self.resolve(Name::NEW_TARGET), frame.slot(Reg::NEW_TARGET));
        self.with_temporaries(|compiler| {
            let object = compiler.read_name(Name::CALLEE);
            compiler.emit(Op::GetPrototype { dst: frame.slot(Reg::CALLEE), object });
        });
        let is_spread = self.arguments(arguments, &mut frame);
        let construct =
            if is_spread { Op::ConstructSpread { dst: result, frame } } else { Op::Construct { dst: result, frame } };
        self.emit_at(position, construct);
        self.code.free_from(result.plus(1));
        self.bind_this(result);
        self.initialize_fields(result);
        self.copy(dst, result);
    }

    /// Sets `this` after `super()`, which must not have been called before.
    fn bind_this(&mut self, src: Reg) {
        let access = self.resolve(Name::THIS);
        let is_first = self.this == ThisState::Unbound && self.controls.is_empty();
        if !(is_first && matches!(access.location, Location::Unchecked(_))) {
            let this = self.peek(access);
            self.emit(Op::CheckThisUnbound { this });
        }
        self.write(access, true, src);
        if self.this == ThisState::Unbound {
            self.this = ThisState::Unknown;
        }
    }
}
