//! Literals, and the names that anonymous functions take from where they stand.

use super::Compiler;
use crate::bigint::{self, BigInt};
use crate::bytecode::{Constant, ConstantId, Definition, Op, Reg, Span};
use crate::number::{self, exact_int32};
use crate::syntax::ast::{ExprId, ExprKind, Key, List, MethodKind, Property};
use crate::syntax::{self, Escapes, Name, SyntaxError, is_plain_text, without_separators};
use crate::unicode::Text;

/// The most values that a literal takes from registers at once.
const MAX_REGISTER_VALUES: usize = 64;
/// How deeply a constant literal may be nested, since it is copied by recursion.
const MAX_CONSTANT_DEPTH: u32 = 6;
/// From this length on, a string without escapes is not copied into the bytecode.
const MIN_VERBATIM_LENGTH: usize = 256;

/// What an anonymous function is called.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    None,
    Variable(Name),
    Key(Definition, ExprId),
    /// A key that is known only when the code runs.
    Computed(Definition, Reg),
}

impl Naming {
    /// The naming by `key`, whose value is in `reg` if it is computed.
    pub fn by_key(definition: Definition, key: Key, reg: Reg) -> Naming {
        if key.computed { Naming::Computed(definition, reg) } else { Naming::Key(definition, key.expression) }
    }
}

impl From<MethodKind> for Definition {
    fn from(kind: MethodKind) -> Definition {
        match kind {
            MethodKind::Method => Definition::Value,
            MethodKind::Getter => Definition::Getter,
            MethodKind::Setter => Definition::Setter,
        }
    }
}

impl Compiler<'_> {
    pub(super) fn load_number(&mut self, number: f64, dst: Reg) {
        let op = match exact_int32(number) {
            Some(value) => Op::LoadInt { dst, value },
            None => Op::LoadConstant { dst, constant: self.constant(Constant::Number(number)) },
        };
        self.emit(op);
    }

    fn bigint(&self, digits: syntax::Span) -> Result<BigInt, bigint::Error> {
        let text = without_separators(&self.unit.outline.source.text[digits.range()]);
        let (radix, digits) = number::split_radix_prefix(&text);
        BigInt::parse(digits, radix, &|| self.unit.limits.is_interrupted())
    }

    fn string_constant(&self, span: syntax::Span) -> Constant {
        let text = &self.unit.outline.source.text[span.range()];
        if text.len() >= MIN_VERBATIM_LENGTH && is_plain_text(text) {
            return Constant::Verbatim(span);
        }
        Constant::String(self.source_text(span, Escapes::Cooked))
    }

    /// A string, a BigInt or a regular expression.
    pub(super) fn literal(&mut self, expression: ExprId, dst: Reg) {
        let constant = match self.kind(expression) {
            ExprKind::Word(name) => self.name_constant(name),
            ExprKind::String(span) => self.constant(self.string_constant(span)),
            ExprKind::BigInt(digits) => match self.bigint(digits) {
                Ok(value) => self.constant(Constant::BigInt { negative: false, limbs: value.as_ref().limbs.into() }),
                Err(bigint::Error::Interrupted) => return self.fail(SyntaxError::exhausted(digits)),
                Err(error) => return self.fail(SyntaxError::limit(digits, error.message())),
            },
            ExprKind::RegExp { pattern, flags_end } => {
                let flags =
                    self.source_text(syntax::Span { start: pattern.end + 1, end: flags_end }, Escapes::Verbatim);
                let pattern = self.source_text(pattern, Escapes::Verbatim);
                let constant = self.constant(Constant::RegExp(Box::new((pattern, flags))));
                return self.emit(Op::NewLiteral { dst, constant });
            }
            _ => unreachable!("not a literal"),
        };
        self.emit(Op::LoadConstant { dst, constant });
    }

    pub(super) fn template(&mut self, parts: List<ExprId>, dst: Reg) {
        let (parts, next) = (&self.tree[parts], self.code.temporary());
        let mut target = dst;
        for (index, &part) in parts.iter().enumerate() {
            if index % 2 == 1 {
                let src = self.with_temporaries(|compiler| compiler.value_in(part, Some(target)));
                self.emit(Op::ToString { dst: target, src });
            } else if parts.len() > 1 && matches!(self.kind(part), ExprKind::String(span) if span.range().is_empty()) {
                continue;
            } else {
                self.literal(part, target);
            }
            if target == next {
                self.emit(Op::Add { dst, a: dst, b: next });
            }
            target = next;
        }
    }

    pub(super) fn is_anonymous_function(&self, expression: ExprId) -> bool {
        match self.kind(expression) {
            ExprKind::Function(function) => self.summary(function).name.is_none(),
            ExprKind::Class(class) => self.tree[class].name.is_none(),
            _ => false,
        }
    }

    /// As `value_to`, and names the value if it is an anonymous function.
    pub(super) fn named_value_to(&mut self, expression: ExprId, naming: Naming, dst: Reg) {
        let (naming, mark) =
            (if self.is_anonymous_function(expression) { naming } else { Naming::None }, self.code.top());
        match self.kind(expression) {
            _ if self.too_deep() => {}
            ExprKind::Function(function) => self.closure(function, naming, dst),
            ExprKind::Class(class) => {
                self.build_in(dst, |compiler, dst| compiler.class(&compiler.tree[class], naming, dst))
            }
            _ => self.value_to(expression, dst),
        }
        self.code.free_from(mark);
    }

    pub(super) fn static_name(&self, naming: Naming) -> Text {
        match naming {
            Naming::None | Naming::Computed(..) => Text::new(),
            Naming::Variable(name) => self.text(if name == Name::DEFAULT_EXPORT { Name::DEFAULT } else { name }),
            Naming::Key(Definition::Value, key) => self.key_text(key),
            Naming::Key(accessor, key) => {
                let mut name = Text::from(accessor.name_prefix());
                name.push_units(self.key_text(key).units());
                name
            }
        }
    }

    pub(super) fn name_dynamically(&mut self, naming: Naming, function: Reg) {
        if let Naming::Computed(definition, key) = naming {
            self.emit(Op::NameFunction { definition, function, key });
        }
    }

    fn key_text(&self, key: ExprId) -> Text {
        match self.kind(key) {
            ExprKind::Word(name) | ExprKind::PrivateName(name) => self.text(name),
            ExprKind::String(span) => self.source_text(span, Escapes::Cooked),
            ExprKind::Number(value) => number::format(value, &mut number::Buffer::default()).into(),
            ExprKind::BigInt(digits) => {
                self.bigint(digits).map_or(Text::new(), |n| n.as_ref().to_string().as_str().into())
            }
            _ => unreachable!("not a key"),
        }
    }

    /// The name that a word or a plain string is as a key, if it is surely no kind of number.
    pub(super) fn property_name(&self, key: ExprId) -> Option<Name> {
        match self.kind(key) {
            ExprKind::Word(name) => Some(name),
            ExprKind::String(span) => match &self.unit.outline.source.text[span.range()] {
                [b'-' | b'0'..=b'9', ..] => None,
                text if text.contains(&b'\\') || !text.is_ascii() => None,
                text => Some(self.unit.outline.names.borrow_mut().intern(text)),
            },
            _ => None,
        }
    }

    /// Puts a key in `dst`, converted to a primitive.
    pub(super) fn key_to(&mut self, key: Key, dst: Reg) {
        self.value_to(key.expression, dst);
        if key.computed && !self.is_primitive(key.expression) {
            self.emit(Op::ToPropertyKey { dst, src: dst, object: Reg::CALLEE });
        }
    }

    /// The value of a literal that holds nothing but literals.
    fn constant_value(&mut self, expression: ExprId, depth: u32) -> Option<Constant> {
        Some(match self.kind(expression) {
            ExprKind::Null => Constant::Null,
            ExprKind::Boolean(value) => Constant::Bool(value),
            ExprKind::String(span) => self.string_constant(span),
            ExprKind::Number(number) => Constant::Number(number),
            ExprKind::Table(text, length) => Constant::Table { text, length },
            ExprKind::Array(elements) => {
                let depth = depth.checked_sub(1)?;
                let values = self.tree[elements].iter().map(|&element| self.constant_value(element, depth));
                Constant::Array(values.collect::<Option<_>>()?)
            }
            ExprKind::Object(properties) => {
                let (depth, properties) = (depth.checked_sub(1)?, &self.tree[properties]);
                let values = properties.iter().map(|&property| match property {
                    Property::Value(_, value) => self.constant_value(value, depth),
                    _ => None,
                });
                let values: Box<[Constant]> = values.collect::<Option<_>>()?;
                let keys = Some(self.leading_keys(properties)).filter(|keys| keys.len() == values.len())?;
                Constant::Object { keys: self.key_list(keys), values }
            }
            _ => Constant::Number(self.constant_number(expression)?),
        })
    }

    /// Compiles a literal as a copy of a constant, if it is one.
    fn copy_constant(&mut self, expression: ExprId, dst: Reg) -> bool {
        let Some(constant) = self.constant_value(expression, MAX_CONSTANT_DEPTH) else { return false };
        let constant = self.constant(constant);
        self.emit(Op::NewLiteral { dst, constant });
        true
    }

    pub(super) fn is_spread(&self, element: ExprId) -> bool {
        matches!(self.kind(element), ExprKind::Spread(_))
    }

    pub(super) fn array(&mut self, expression: ExprId, elements: List<ExprId>, dst: Reg) {
        let elements = &self.tree[elements];
        if elements.len() < 4 || !self.copy_constant(expression, dst) {
            self.build_array(elements, dst);
        }
    }

    pub(super) fn build_array(&mut self, elements: &[ExprId], dst: Reg) {
        let count = elements.iter().take(MAX_REGISTER_VALUES).take_while(|&&element| !self.is_spread(element)).count();
        let make = |compiler: &mut Self, array| {
            let values = Span { first: compiler.code.top(), count: count as u16 };
            for &element in &elements[..count] {
                compiler.temporary_value(element);
            }
            compiler.emit(Op::NewArray { dst: array, values });
            for &element in &elements[count..] {
                compiler.code.free_from(values.first);
                if let ExprKind::Spread(operand) = compiler.kind(element) {
                    let iterable = compiler.value(operand);
                    compiler.emit_at(compiler.tree[operand].position, Op::AppendSpread { array, iterable });
                } else {
                    let src = compiler.value(element);
                    compiler.emit(Op::AppendElement { array, src });
                }
            }
        };
        if count == elements.len() { make(self, dst) } else { self.build_in(dst, make) }
    }

    /// The keys of the first properties, as far as those are distinct names of values that need not know the object.
    fn leading_keys(&self, properties: &[Property]) -> Vec<Name> {
        let mut keys = Vec::with_capacity(properties.len().min(MAX_REGISTER_VALUES));
        for &property in properties.iter().take(MAX_REGISTER_VALUES) {
            let key = match property {
                Property::Value(key, _) => key,
                Property::Method(MethodKind::Method, key, function) if !self.summary(function).uses_home => key,
                _ => break,
            };
            match self.property_name(key.expression) {
                Some(name) if !key.computed && !keys.contains(&name) => keys.push(name),
                _ => break,
            }
        }
        keys
    }

    fn key_list(&mut self, keys: Vec<Name>) -> ConstantId {
        if let Some(&id) = self.key_lists.get(keys.as_slice()) {
            return id;
        }
        let id = self.constant(Constant::Keys(keys.iter().map(|&key| self.text(key)).collect()));
        self.key_lists.insert(keys, id);
        id
    }

    /// Makes an object whose values are in the registers from `first` on.
    pub(super) fn new_object(&mut self, keys: Vec<Name>, first: Reg, dst: Reg) {
        let (values, keys) = (Span { first, count: keys.len() as u16 }, self.key_list(keys));
        self.emit(Op::NewObject { dst, values, keys });
    }

    pub(super) fn object(&mut self, expression: ExprId, properties: List<Property>, dst: Reg) {
        let properties = &self.tree[properties];
        if properties.len() >= 4 && self.copy_constant(expression, dst) {
            return;
        }
        let keys = self.leading_keys(properties);
        let (leading, others) = properties.split_at(keys.len());
        let make = |compiler: &mut Self, object| {
            let first = compiler.code.top();
            for &property in leading {
                let dst = compiler.code.temporary();
                compiler.property_value(property, object, dst, dst);
            }
            compiler.new_object(keys, first, object);
            for &property in others {
                compiler.code.free_from(first);
                compiler.add_property(property, object);
            }
        };
        if others.is_empty() { make(self, dst) } else { self.build_in(dst, make) }
    }

    fn property_value(&mut self, property: Property, object: Reg, key_value: Reg, dst: Reg) {
        match property {
            Property::Value(key, value) => {
                self.named_value_to(value, Naming::by_key(Definition::Value, key, key_value), dst)
            }
            Property::Method(kind, key, function) => {
                self.method(function, Naming::by_key(kind.into(), key, key_value), object, dst)
            }
            Property::Prototype(_, value) => self.value_to(value, dst),
            Property::Spread(spread) if let ExprKind::Spread(operand) = self.kind(spread) => {
                self.value_to(operand, dst)
            }
            Property::Spread(_) => unreachable!("a spread property holds a spread"),
        }
    }

    fn add_property(&mut self, property: Property, object: Reg) {
        let (key_value, src) = (self.code.temporary(), self.code.temporary());
        let op = match property {
            Property::Value(key, _) => self.definition(Definition::Value, key, object, key_value, src),
            Property::Method(kind, key, _) => self.definition(kind.into(), key, object, key_value, src),
            Property::Prototype(..) => Op::SetLiteralPrototype { object, src },
            Property::Spread(_) => Op::CopyProperties { object, src, excluded: Span { first: src, count: 0 } },
        };
        self.property_value(property, object, key_value, src);
        self.emit(op);
    }

    /// The instruction that defines an enumerable property. If that needs the key, it is put in `key_value` now.
    pub(super) fn definition(&mut self, definition: Definition, key: Key, object: Reg, key_value: Reg, src: Reg) -> Op {
        if let Some(name) =
            self.property_name(key.expression).filter(|_| definition == Definition::Value && !key.computed)
        {
            return Op::DefineProperty { object, src, site: self.name_site(name) };
        }
        self.key_to(key, key_value);
        Op::Define { definition, enumerable: true, object, key: key_value, src }
    }
}
