//! Unary and binary operators, and conditions, which compile to jumps and not to values.

use super::Compiler;
use super::assignment::Place;
use super::emitter::Label;
use super::variable::Location;
use crate::bytecode::{Comparison, Op, Reg, Right, ThrownError, TypeName};
use crate::number::{exact_int32, to_int32};
use crate::syntax::Name;
use crate::syntax::ast::{BinaryOperator, ExprId, ExprKind, LogicalOperator, UnaryOperator};

/// How deeply an expression is searched for a constant value.
const FOLDING_DEPTH: u32 = 4;

const TYPE_NAMES: [(&str, TypeName); 8] = [
    ("undefined", TypeName::Undefined),
    ("object", TypeName::Object),
    ("boolean", TypeName::Boolean),
    ("number", TypeName::Number),
    ("string", TypeName::String),
    ("symbol", TypeName::Symbol),
    ("bigint", TypeName::BigInt),
    ("function", TypeName::Function),
];

fn comparison(operator: BinaryOperator) -> Option<Comparison> {
    Some(match operator {
        BinaryOperator::Less => Comparison::Lt,
        BinaryOperator::LessEqual => Comparison::Le,
        BinaryOperator::Greater => Comparison::Gt,
        BinaryOperator::GreaterEqual => Comparison::Ge,
        BinaryOperator::Equal => Comparison::Eq,
        BinaryOperator::NotEqual => Comparison::Ne,
        BinaryOperator::StrictEqual => Comparison::StrictEq,
        BinaryOperator::StrictNotEqual => Comparison::StrictNe,
        _ => return None,
    })
}

fn is_bitwise(operator: BinaryOperator) -> bool {
    use BinaryOperator::{BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight, ShiftRightUnsigned};
    matches!(operator, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned)
}

pub(super) fn arithmetic(operator: BinaryOperator, dst: Reg, a: Reg, right: Right) -> Op {
    macro_rules! forms {
        ($($operator:ident $name:ident $immediate:ident),*) => {
            match (operator, right) {
                $((BinaryOperator::$operator, Right::Reg(b)) => Op::$name { dst, a, b },
                  (BinaryOperator::$operator, Right::Imm(imm)) => Op::$immediate { dst, a, imm },)*
                (BinaryOperator::Exponentiate, Right::Reg(b)) => Op::Pow { dst, a, b },
                (BinaryOperator::In, Right::Reg(object)) => Op::HasProperty { dst, key: a, object },
                (BinaryOperator::Instanceof, Right::Reg(constructor)) => Op::InstanceOf { dst, value: a, constructor },
                _ => unreachable!("a comparison, or an operator without an immediate form"),
            }
        };
    }
    forms!(Add Add AddImm, Subtract Sub SubImm, Multiply Mul MulImm, Divide Div DivImm, Remainder Rem RemImm,
        BitAnd And AndImm, BitOr Or OrImm, BitXor Xor XorImm,
        ShiftLeft Shl ShlImm, ShiftRight Sar SarImm, ShiftRightUnsigned Shr ShrImm)
}

fn compare_jump(comparison: Comparison, when: bool, a: Reg, right: Right, target: i32) -> Op {
    macro_rules! forms {
        ($($comparison:ident $name:ident $immediate:ident $when:expr),*) => {
            match (comparison, right) {
                $((Comparison::$comparison, Right::Reg(b)) => Op::$name { when: $when, a, b, target },
                  (Comparison::$comparison, Right::Imm(imm)) => Op::$immediate { when: $when, a, imm, target },)*
            }
        };
    }
    forms!(Lt JumpLt JumpLtImm when, Le JumpLe JumpLeImm when, Gt JumpGt JumpGtImm when, Ge JumpGe JumpGeImm when,
        Eq JumpEq JumpEqImm when, Ne JumpEq JumpEqImm !when,
        StrictEq JumpStrictEq JumpStrictEqImm when, StrictNe JumpStrictEq JumpStrictEqImm !when)
}

impl Compiler<'_> {
    /// The value of an expression made of number literals.
    pub(super) fn constant_number(&self, expression: ExprId) -> Option<f64> {
        self.fold(expression, FOLDING_DEPTH)
    }

    fn fold(&self, expression: ExprId, depth: u32) -> Option<f64> {
        let operand = |operand| self.fold(operand, depth.checked_sub(1)?);
        Some(match self.kind(expression) {
            ExprKind::Number(number) => number,
            ExprKind::Unary { operator: UnaryOperator::Minus, operand: x } => -operand(x)?,
            ExprKind::Unary { operator: UnaryOperator::Plus, operand: x } => operand(x)?,
            ExprKind::Unary { operator: UnaryOperator::BitNot, operand: x } => (!to_int32(operand(x)?)).into(),
            ExprKind::Binary { operator, left, right } => {
                let (b, a) = (operand(right)?, operand(left)?);
                match operator {
                    BinaryOperator::Add => a + b,
                    BinaryOperator::Subtract => a - b,
                    BinaryOperator::Multiply => a * b,
                    BinaryOperator::Divide => a / b,
                    BinaryOperator::Exponentiate => crate::number::power(a, b),
                    BinaryOperator::BitOr => (to_int32(a) | to_int32(b)).into(),
                    BinaryOperator::ShiftLeft => to_int32(a).wrapping_shl(to_int32(b) as u32).into(),
                    BinaryOperator::ShiftRight => to_int32(a).wrapping_shr(to_int32(b) as u32).into(),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    pub(super) fn constant_int(&self, expression: ExprId) -> Option<i32> {
        exact_int32(self.constant_number(expression)?)
    }

    /// The operand as an immediate of `operator`, if it can be one.
    fn immediate(&self, operator: BinaryOperator, operand: ExprId) -> Option<i32> {
        match operator {
            BinaryOperator::Exponentiate | BinaryOperator::In | BinaryOperator::Instanceof => None,
            _ if is_bitwise(operator) => self.constant_number(operand).map(to_int32),
            _ => self.constant_int(operand),
        }
    }

    pub(super) fn right_operand(&mut self, operator: BinaryOperator, operand: ExprId) -> Right {
        self.immediate(operator, operand).map_or_else(|| Right::Reg(self.value(operand)), Right::Imm)
    }

    /// Whether an expression can never give an object.
    pub(super) fn is_primitive(&self, expression: ExprId) -> bool {
        use ExprKind::{Binary, Number, String, Template, Unary, Update};
        matches!(
            self.kind(expression),
            Number(_) | String(_) | Template(_) | Unary { .. } | Binary { .. } | Update { .. }
        )
    }

    pub(super) fn unary(&mut self, expression: ExprId, operator: UnaryOperator, operand: ExprId, dst: Reg) {
        if let Some(number) = self.constant_number(expression) {
            return self.load_number(number, dst);
        }
        let op: fn(Reg, Reg) -> Op = match operator {
            UnaryOperator::Plus => |dst, src| Op::ToNumber { dst, src },
            UnaryOperator::Minus => |dst, src| Op::Negate { dst, src },
            UnaryOperator::Not => |dst, src| Op::Not { dst, src },
            UnaryOperator::BitNot => |dst, src| Op::BitNot { dst, src },
            UnaryOperator::Typeof => {
                let src = self.typeof_operand(operand);
                return self.emit(Op::TypeOf { dst, src });
            }
            UnaryOperator::Void => {
                self.effect(operand);
                return self.emit(Op::LoadUndefined { dst });
            }
            UnaryOperator::Delete => return self.delete(operand, dst),
        };
        let src = self.value_in(operand, Some(dst));
        self.emit_at(self.tree[expression].position, op(dst, src));
    }

    fn typeof_operand(&mut self, operand: ExprId) -> Reg {
        match self.kind(operand) {
            ExprKind::Identifier(name)
                if self.is_dynamic(name) || matches!(self.resolve(name).location, Location::Global) =>
            {
                let (dst, base) = (self.code.temporary(), self.base_of(name));
                self.load_name(name, base, true, dst);
                dst
            }
            _ => self.value(operand),
        }
    }

    fn delete(&mut self, operand: ExprId, dst: Reg) {
        let strict = self.strict;
        match self.kind(operand) {
            ExprKind::OptionalChain(chain) => {
                self.optional_chain(Op::LoadBool { value: true, dst }, &mut |compiler| compiler.delete(chain, dst));
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                let (object, key) = match self.member_place(operand, operand, None) {
                    Place::Property { object, name, .. } => {
                        (object, self.produce(|dst| Op::LoadConstant { dst, constant: name }))
                    }
                    Place::Element { object, key: Right::Reg(key), .. } => (object, key),
                    Place::Element { object, key: Right::Imm(value), .. } => {
                        (object, self.produce(|dst| Op::LoadInt { dst, value }))
                    }
                    _ => {
                        self.throw_error(ThrownError::Reference, "Unsupported reference to 'super'");
                        return self.emit(Op::LoadUndefined { dst });
                    }
                };
                self.emit_at(self.tree[operand].position, Op::DeleteProperty { strict, dst, object, key });
            }
            ExprKind::Identifier(name) => {
                let constant = self.name_constant(name);
                let declared = match self.resolve(name).location {
                    Location::Global => Op::DeleteGlobal { dst, name: constant },
                    _ => Op::LoadBool { value: false, dst },
                };
                let Some(object) = self.base_of(name) else { return self.emit(declared) };
                let key = self.produce(|dst| Op::LoadConstant { dst, constant });
                self.by_base(object, Op::DeleteProperty { strict, dst, object, key }, &mut |this| this.emit(declared));
            }
            _ => {
                self.effect(operand);
                self.emit(Op::LoadBool { value: true, dst });
            }
        }
    }

    pub(super) fn binary(&mut self, whole: ExprId, operator: BinaryOperator, left: ExprId, right: ExprId, dst: Reg) {
        use BinaryOperator::{BitAnd, BitOr, BitXor, Multiply};
        let position = self.tree[whole].position;
        if let Some(number) = self.constant_number(whole).filter(|_| self.evaluated.is_none()) {
            return self.load_number(number, dst);
        }
        if let ExprKind::PrivateName(name) = self.kind(left) {
            let (object, name) = (self.value(right), self.private_brand(name));
            return self.emit_at(position, Op::HasPrivate { dst, object, name });
        }
        if let Some(comparison) = comparison(operator) {
            if let Some(is_equal) = self.type_test(comparison, left, right, dst) {
                if !is_equal {
                    self.emit(Op::Not { dst, src: dst });
                }
                return;
            }
            let (a, b) = (self.value_before(left, right, Some(dst)), self.value(right));
            return self.emit_at(position, Op::Compare { comparison, dst, a, b });
        }
        let swaps = matches!(operator, Multiply | BitAnd | BitOr | BitXor) && self.immediate(operator, left).is_some();
        let (left, right) = if swaps && self.evaluated.is_none() { (right, left) } else { (left, right) };
        let (a, b) = (self.value_before(left, right, Some(dst)), self.right_operand(operator, right));
        self.emit_at(position, arithmetic(operator, dst, a, b));
    }

    /// If this compares a `typeof` with the name of a type, tests for that type, and tells whether the comparison
    /// was for equality.
    fn type_test(&mut self, comparison: Comparison, left: ExprId, right: ExprId, dst: Reg) -> Option<bool> {
        let is_equal = match comparison {
            Comparison::Eq | Comparison::StrictEq => true,
            Comparison::Ne | Comparison::StrictNe => false,
            _ => return None,
        };
        let (operand, span) = match (self.kind(left), self.kind(right)) {
            (ExprKind::Unary { operator: UnaryOperator::Typeof, operand }, ExprKind::String(span))
            | (ExprKind::String(span), ExprKind::Unary { operator: UnaryOperator::Typeof, operand }) => (operand, span),
            _ => return None,
        };
        let text = &self.unit.outline.source.text[span.range()];
        let &(_, kind) = TYPE_NAMES.iter().find(|(name, _)| name.as_bytes() == text)?;
        let src = self.typeof_operand(operand);
        self.emit(Op::IsType { kind, dst, src });
        Some(is_equal)
    }

    /// Jumps to `end` if `src`, as the left operand, is the result.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, src: Reg, end: Label) {
        self.code.branch(end, |target| match operator {
            LogicalOperator::And => Op::JumpTruthy { when: false, src, target },
            LogicalOperator::Or => Op::JumpTruthy { when: true, src, target },
            LogicalOperator::Coalesce => Op::JumpNullish { when: false, src, target },
        });
    }

    /// Jumps to `label` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: ExprId, when: bool, label: Label) {
        if self.too_deep() {
            return;
        }
        let mark = self.code.top();
        self.descend(condition);
        let is_evaluated = self.evaluated.is_some_and(|(evaluated, _)| evaluated == condition);
        match self.kind(condition) {
            _ if is_evaluated => self.branch_on_value(condition, when, label),
            ExprKind::Boolean(truth) if truth == when => self.code.jump(label),
            ExprKind::Number(number) if (number != 0.0) == when => self.code.jump(label),
            ExprKind::Boolean(_) | ExprKind::Number(_) => {}
            ExprKind::Unary { operator: UnaryOperator::Not, operand } => self.branch(operand, !when, label),
            ExprKind::Logical { operator, left, right } if operator != LogicalOperator::Coalesce => {
                let (decisive, end) = (operator == LogicalOperator::Or, self.code.label());
                self.branch(left, decisive, if decisive == when { label } else { end });
                self.branch(right, when, label);
                self.code.bind(end);
            }
            ExprKind::Sequence(list) => {
                let last = self.all_but_last(&self.tree[list]);
                self.branch(last, when, label);
            }
            ExprKind::Binary { operator, left, right } if let Some(comparison) = comparison(operator) => {
                self.code.position = self.tree[condition].position;
                self.compare_and_branch(comparison, (left, right), when, label);
            }
            _ => self.branch_on_value(condition, when, label),
        }
        self.nesting -= 1;
        self.code.free_from(mark);
    }

    fn branch_on_value(&mut self, condition: ExprId, when: bool, label: Label) {
        let src = self.value(condition);
        self.code.branch(label, |target| Op::JumpTruthy { when, src, target });
    }

    /// For `null` and `undefined`, whether it is the latter.
    fn nullish_constant(&self, expression: ExprId) -> Option<bool> {
        match self.kind(expression) {
            ExprKind::Null => Some(false),
            ExprKind::Unary { operator: UnaryOperator::Void, operand } => self.constant_number(operand).map(|_| true),
            ExprKind::Identifier(name @ Name::UNDEFINED) => {
                (!self.is_dynamic(name) && matches!(self.resolve(name).location, Location::Global)).then_some(true)
            }
            _ => None,
        }
    }

    fn compare_and_branch(&mut self, mut comparison: Comparison, sides: (ExprId, ExprId), when: bool, label: Label) {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne, StrictEq, StrictNe};
        let ((mut left, mut right), position) = (sides, self.code.position);
        let src = self.code.temporary();
        if let Some(is_equal) = self.type_test(comparison, left, right, src) {
            return self.code.branch(label, |target| Op::JumpTruthy { when: when == is_equal, src, target });
        }
        if self.evaluated.is_none() && (self.constant_int(left).is_some() || self.nullish_constant(left).is_some()) {
            (left, right) = (right, left);
            comparison = match comparison {
                Lt => Gt,
                Le => Ge,
                Gt => Lt,
                Ge => Le,
                equality => equality,
            };
        }
        let a = self.value_before(left, right, Some(src));
        if let (Eq | Ne | StrictEq | StrictNe, Some(is_undefined)) = (comparison, self.nullish_constant(right)) {
            let (when, src) = (when == matches!(comparison, Eq | StrictEq), a);
            return self.code.branch(label, |target| match (comparison, is_undefined) {
                (Eq | Ne, _) => Op::JumpNullish { when, src, target },
                (_, true) => Op::JumpUndefined { when, src, target },
                (_, false) => Op::JumpNull { when, src, target },
            });
        }
        self.branch_on_comparison(comparison, a, right, (when, label), position);
    }

    /// Compares a register with an expression, and jumps to the label if the result is as given.
    pub(super) fn branch_on_comparison(
        &mut self,
        comparison: Comparison,
        a: Reg,
        right: ExprId,
        (when, label): (bool, Label),
        position: u32,
    ) {
        let right = self.constant_int(right).map_or_else(|| Right::Reg(self.value(right)), Right::Imm);
        self.code.position = position;
        self.code.branch(label, |target| compare_jump(comparison, when, a, right, target));
    }
}
