//! Identifiers, literals and the other expressions that operators start from.

use super::function::Header;
use super::{Context, Parse, Parser, STRICT_RESERVED};
use crate::regexp;
use crate::syntax::ast::{ExprId, ExprKind, FunctionId, Key, List, MethodKind, Property};
use crate::syntax::literal::{Escapes, decode};
use crate::syntax::names::Name;
use crate::syntax::outline::FunctionKind;
use crate::syntax::scope::usage;
use crate::syntax::source::{Span, SyntaxError};
use crate::syntax::table;
use crate::syntax::token::Kind;

/// The words before the key of a method.
#[derive(Clone, Copy)]
pub(super) struct Modifiers {
    pub kind: MethodKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub start: u32,
}

impl Modifiers {
    pub fn is_empty(self) -> bool {
        self.kind == MethodKind::Method && !self.is_async && !self.is_generator
    }
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let kind = match self.kind() {
            Kind::Identifier if self.at_word(Name::ASYNC) => return self.after_async(),
            Kind::Identifier => return self.identifier_reference(),
            Kind::Number | Kind::BigInt | Kind::String => return self.literal(),
            Kind::LeftParen => return self.parenthesized(),
            Kind::LeftBracket => return self.allowing_in(Self::array),
            Kind::LeftBrace => return self.allowing_in(Self::object),
            Kind::Function => return self.function_expression(),
            Kind::Class => return self.class(false).map(|(class, _)| class),
            Kind::New => return self.new_expression(),
            Kind::Super => return self.super_expression(),
            Kind::Import => return self.import_expression(),
            Kind::Slash | Kind::CompoundAssign if self.lexer.token.operator == Kind::Slash => return self.regexp(),
            Kind::Backquote => {
                let parts = self.template(false)?;
                return Ok(self.add(ExprKind::Template(parts), start));
            }
            Kind::This => {
                self.analysis().reference(Name::THIS, usage::READ, start);
                ExprKind::This
            }
            Kind::Null => ExprKind::Null,
            Kind::True => ExprKind::Boolean(true),
            Kind::False => ExprKind::Boolean(false),
            _ => return Err(self.unexpected()),
        };
        self.lexer.advance();
        Ok(self.add(kind, start))
    }

    /// An identifier that is not reserved here.
    #[inline]
    pub(super) fn identifier(&mut self) -> Parse<Name> {
        self.check_limits()?;
        let name = self.lexer.token.name;
        if !self.at(Kind::Identifier) {
            return Err(self.unexpected());
        }
        if !name.is_plain() {
            self.check_identifier(name, self.span())?;
        }
        self.lexer.advance();
        Ok(name)
    }

    fn check_identifier(&self, name: Name, span: Span) -> Parse<()> {
        let message = match name {
            _ if self.is_strict() && name.is_reserved_in_strict_code() => STRICT_RESERVED,
            Name::YIELD if self.context.has(Context::YIELD) => "Unexpected identifier 'yield'",
            Name::AWAIT if self.is_module || self.context.has(Context::AWAIT | Context::STATIC_BLOCK) => {
                "Unexpected reserved word"
            }
            _ => return Ok(()),
        };
        Err(SyntaxError::new(span, message))
    }

    #[inline]
    fn identifier_reference(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let name = self.identifier()?;
        let mut usage = usage::READ;
        if name == Name::ARGUMENTS {
            if self.context.has(Context::NO_ARGUMENTS) {
                let message = "'arguments' is not allowed in class field initializer or static initialization block";
                return Err(self.error_since(start, message));
            }
            if matches!(self.kind(), Kind::Dot | Kind::LeftBracket) {
                usage = usage::INSPECTED;
            }
        }
        self.analysis().reference(name, usage, start);
        Ok(self.add(ExprKind::Identifier(name), start))
    }

    fn after_async(&mut self) -> Parse<ExprId> {
        if self.at_async_function() {
            return self.function_expression();
        }
        let next = self.lexer.peek(1);
        if next.kind == Kind::Identifier && !next.newline_before && self.lexer.peek(2).kind == Kind::Arrow {
            // What is returned makes no difference: the arrow will have it read again.
            self.lexer.advance();
        }
        self.identifier_reference()
    }

    /// A number, BigInt or string.
    pub(super) fn literal(&mut self) -> Parse<ExprId> {
        let Span { start, end } = self.span();
        if self.lexer.token.irregular && self.is_strict() {
            return Err(self.error(match self.kind() {
                Kind::String => OCTAL_ESCAPE,
                _ => "Octal literals are not allowed in strict mode.",
            }));
        }
        let kind = match self.kind() {
            Kind::Number => ExprKind::Number(self.lexer.token.number),
            Kind::BigInt => ExprKind::BigInt(Span { start, end: end - 1 }),
            _ => ExprKind::String(Span { start: start + 1, end: end - 1 }),
        };
        self.lexer.advance();
        Ok(self.add(kind, start))
    }

    fn regexp(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let (pattern, flags) =
            self.lexer.regexp().ok_or_else(|| self.error("Invalid regular expression: missing /"))?;
        if !self.functions.is_rereading() {
            let text = |span: Span| decode(&self.lexer.text[span.range()], Escapes::Verbatim);
            regexp::validate(text(pattern).units(), text(flags).units())
                .map_err(|error| self.error_since(start, &error.to_string()))?;
        }
        Ok(self.add(ExprKind::RegExp { pattern, flags_end: flags.end }, start))
    }

    pub(super) fn template(&mut self, is_tagged: bool) -> Parse<List<ExprId>> {
        let first = self.pending.expression_lists.len();
        loop {
            let Some(part) = self.lexer.template_part() else {
                self.lexer.resume_at(self.lexer.text.len() as u32);
                return Err(self.error("Unterminated template literal"));
            };
            let kind = match part.problem {
                None => ExprKind::String(part.span),
                Some(_) if is_tagged => ExprKind::RawString(part.span),
                Some(problem) => return Err(SyntaxError::new(part.span, problem)),
            };
            let string = self.add(kind, part.span.start);
            self.pending.add(string);
            if part.is_last {
                return Ok(self.list(first));
            }
            let substitution = self.allowing_in(Self::expression)?;
            self.pending.add(substitution);
            if !self.at(Kind::RightBrace) {
                return Err(self.error("Missing } in template expression"));
            }
        }
    }

    /// An expression in parentheses, or whatever can be the parameters of the arrow function that follows.
    fn parenthesized(&mut self) -> Parse<ExprId> {
        let (start, first) = (self.start(), self.pending.expression_lists.len());
        self.functions.eager_after = self.span().end;
        self.lexer.advance();
        let mut only_parameters = None;
        loop {
            if matches!(self.kind(), Kind::RightParen | Kind::Ellipsis) {
                only_parameters = only_parameters.or(Some(self.lexer.bookmark()));
                if self.at(Kind::RightParen) {
                    break;
                }
            }
            let element = self.allowing_in(Self::element)?;
            self.pending.add(element);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightParen)?;
        if let Some(bookmark) = only_parameters.filter(|_| !self.at(Kind::Arrow)) {
            self.lexer.rewind(bookmark);
            return Err(self.unexpected());
        }
        let inner = if let [only] = self.pending.expression_lists[first..] {
            self.pending.expression_lists.pop();
            only
        } else {
            let list = self.list(first);
            self.add(ExprKind::Sequence(list), start)
        };
        self.tree[inner].parenthesized = true;
        Ok(inner)
    }

    fn super_expression(&mut self) -> Parse<ExprId> {
        let start = self.start();
        self.lexer.advance();
        let needed: &[Name] = match self.kind() {
            Kind::LeftParen if self.context.has(Context::SUPER_CALL) => &[Name::THIS, Name::NEW_TARGET, Name::CALLEE],
            Kind::Dot | Kind::LeftBracket if self.context.has(Context::SUPER_PROPERTY) => &[Name::THIS, Name::HOME],
            _ => return Err(self.error_since(start, "'super' keyword unexpected here")),
        };
        needed.iter().for_each(|&name| self.analysis().reference(name, usage::READ, start));
        Ok(self.add(ExprKind::Super, start))
    }

    fn import_expression(&mut self) -> Parse<ExprId> {
        let start = self.start();
        self.lexer.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::META)?;
            if !self.is_module {
                return Err(self.error_since(start, "Cannot use 'import.meta' outside a module"));
            }
            return Ok(self.add(ExprKind::ImportMeta, start));
        }
        if !self.eat(Kind::LeftParen) {
            return Err(match self.is_module {
                true => self.unexpected(),
                false => self.error_since(start, "Cannot use import statement outside a module"),
            });
        }
        let specifier = self.allowing_in(Self::assignment)?;
        let mut options = None;
        if self.eat(Kind::Comma) && !self.at(Kind::RightParen) {
            options = Some(self.allowing_in(Self::assignment)?);
            self.eat(Kind::Comma);
        }
        self.expect(Kind::RightParen)?;
        Ok(self.add(ExprKind::Import { specifier, options }, start))
    }

    fn array(&mut self) -> Parse<ExprId> {
        let (start, first) = (self.start(), self.pending.expression_lists.len());
        if let Some((length, count)) = table::measure(&self.lexer.text[start as usize + 1..]) {
            let span = Span { start: start + 1, end: start + 1 + length as u32 };
            self.lexer.resume_at(span.end + 1);
            return Ok(self.add(ExprKind::Table(span, count), start));
        }
        self.lexer.advance();
        while !self.eat(Kind::RightBracket) {
            self.check_limits()?;
            let element =
                if self.at(Kind::Comma) { self.add(ExprKind::Elision, self.start()) } else { self.element()? };
            self.pending.add(element);
            if !self.at(Kind::RightBracket) {
                self.expect(Kind::Comma)?;
                if let ExprKind::Spread(_) = self.tree[element].kind {
                    // Like parentheses, a comma after it keeps it from being a pattern's rest element.
                    self.tree[element].parenthesized = true;
                }
            }
        }
        let elements = self.list(first);
        Ok(self.add(ExprKind::Array(elements), start))
    }

    fn object(&mut self) -> Parse<ExprId> {
        let (start, first) = (self.start(), self.pending.properties.len());
        let mut has_prototype = false;
        self.lexer.advance();
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            let span = self.span();
            let property = self.property()?;
            if matches!(property, Property::Prototype(..)) && std::mem::replace(&mut has_prototype, true) {
                self.unless_pattern
                    .get_or_insert((span, "Duplicate __proto__ fields are not allowed in object literals"));
            }
            self.pending.add(property);
            if !self.at(Kind::RightBrace) {
                self.expect(Kind::Comma)?;
                if let Property::Spread(spread) = property {
                    self.tree[spread].parenthesized = true;
                }
            }
        }
        let properties = self.list(first);
        Ok(self.add(ExprKind::Object(properties), start))
    }

    fn property(&mut self) -> Parse<Property> {
        if self.at(Kind::Ellipsis) {
            return self.element().map(Property::Spread);
        }
        let (modifiers, bookmark) = (self.modifiers(), self.lexer.bookmark());
        let key = self.key()?;
        if self.at(Kind::LeftParen) || !modifiers.is_empty() {
            return Ok(Property::Method(modifiers.kind, key, self.method(modifiers, None)?));
        }
        if self.eat(Kind::Colon) {
            let value = self.assignment_or_pattern(true)?;
            let sets_prototype = self.key_is(key, "__proto__");
            return Ok(if sets_prototype { Property::Prototype(key, value) } else { Property::Value(key, value) });
        }
        if key.computed || !matches!(self.tree[key.expression].kind, ExprKind::Word(_)) {
            return Err(self.unexpected());
        }
        self.lexer.rewind(bookmark);
        let target = self.identifier_reference()?;
        let span = self.span();
        if !self.eat(Kind::Assign) {
            return Ok(Property::Value(key, target));
        }
        self.unless_pattern.get_or_insert((span, "Invalid shorthand property initializer"));
        let value = self.assignment()?;
        Ok(Property::Value(key, self.add(ExprKind::Assign { target, value }, span.start)))
    }

    /// Whether the current word is followed by a key, and so is not one itself.
    pub(super) fn precedes_key(&mut self, star_counts: bool, needs_same_line: bool) -> bool {
        use Kind::{BigInt, LeftBracket, Number, PrivateName, Star, String};
        let next = self.lexer.peek(1);
        let is_key = next.kind.is_word() || matches!(next.kind, String | Number | BigInt | LeftBracket | PrivateName);
        (is_key || (star_counts && next.kind == Star)) && !(needs_same_line && next.newline_before)
    }

    #[inline]
    pub(super) fn modifiers(&mut self) -> Modifiers {
        let start = self.start();
        let is_async = self.at_word(Name::ASYNC) && self.precedes_key(true, true) && self.eat(Kind::Identifier);
        let mut modifiers = Modifiers { kind: MethodKind::Method, is_async, is_generator: self.eat(Kind::Star), start };
        if (self.at_word(Name::GET) || self.at_word(Name::SET))
            && modifiers.is_empty()
            && self.precedes_key(false, false)
        {
            modifiers.kind = if self.at_word(Name::GET) { MethodKind::Getter } else { MethodKind::Setter };
            self.lexer.advance();
        }
        modifiers
    }

    pub(super) fn key(&mut self) -> Parse<Key> {
        let computed = self.at(Kind::LeftBracket);
        let expression = match self.kind() {
            Kind::String | Kind::Number | Kind::BigInt => self.literal()?,
            Kind::LeftBracket => {
                self.lexer.advance();
                let expression = self.allowing_in(Self::assignment)?;
                self.expect(Kind::RightBracket)?;
                expression
            }
            kind if kind.is_word() => {
                let word = self.add(ExprKind::Word(self.lexer.token.name), self.start());
                self.lexer.advance();
                word
            }
            _ => return Err(self.unexpected()),
        };
        Ok(Key { expression, computed })
    }

    /// Whether a key is written out as `text`.
    pub(super) fn key_is(&self, key: Key, text: &str) -> bool {
        match self.tree[key.expression].kind {
            _ if key.computed => false,
            ExprKind::Word(name) => self.lexer.names.bytes(name) == text.as_bytes(),
            ExprKind::String(span) => {
                let bytes = &self.lexer.text[span.range()];
                bytes == text.as_bytes() || (bytes.contains(&b'\\') && decode(bytes, Escapes::Cooked).units() == text)
            }
            _ => false,
        }
    }

    /// A method from its parameters on. A class's constructor brings its own kind.
    pub(super) fn method(&mut self, modifiers: Modifiers, constructor: Option<FunctionKind>) -> Parse<FunctionId> {
        let Modifiers { kind, is_async, is_generator, start } = modifiers;
        let kind = constructor.unwrap_or(match kind {
            MethodKind::Method => FunctionKind::Method,
            MethodKind::Getter => FunctionKind::Getter,
            MethodKind::Setter => FunctionKind::Setter,
        });
        self.function(Header { kind, is_async, is_generator, is_eager: false, name: None, start })
    }
}

pub(super) const OCTAL_ESCAPE: &str = "Octal escape sequences are not allowed in strict mode.";
