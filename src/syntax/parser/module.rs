//! Imports and exports.

use std::collections::{HashMap, HashSet};

use super::{Context, Parse, Parser};
use crate::sort::Order;
use crate::syntax::ast::{Export, Exported, Imported, List, ModuleRequest, StmtId};
use crate::syntax::literal::{Escapes, decode};
use crate::syntax::names::Name;
use crate::syntax::scope::VariableKind;
use crate::syntax::source::{Span, SyntaxError};
use crate::syntax::token::{Kind, Token};
use crate::unicode::Text;

/// The index of each distinct request.
type Requests = HashMap<ModuleRequest, u32>;

impl Parser<'_> {
    pub(super) fn module_items(&mut self) -> Parse<List<StmtId>> {
        self.analysis().declare_internal(Name::MODULE);
        let mut requests = Requests::new();
        while !self.at(Kind::End) {
            let statement = match self.kind() {
                Kind::Import if !matches!(self.lexer.peek(1).kind, Kind::LeftParen | Kind::Dot) => {
                    self.import_declaration(&mut requests)?;
                    None
                }
                Kind::Export => self.export_declaration(&mut requests)?,
                _ => Some(self.statement_list_item()?),
            };
            self.pending.statement_lists.extend(statement);
        }
        self.resolve_exports()?;
        Ok(self.list(0))
    }

    /// Checks the exports, marks their variables, and makes indirect those that name an import.
    fn resolve_exports(&mut self) -> Parse<()> {
        let mut exports = std::mem::take(&mut self.module.exports);
        let imports: HashMap<Name, Imported> = self.module.imports.iter().cloned().collect();
        let mut seen = HashSet::new();
        for export in &mut exports {
            if !seen.insert(export.name.clone()) {
                return Err(SyntaxError::new(export.span, format!("Duplicate export of '{}'", export.name)));
            }
            let Exported::Local(name) = export.value else { continue };
            if let Some(imported) = imports.get(&name) {
                export.value = Exported::Indirect(imported.clone());
            } else if let Some(id) = self.analysis().find(name) {
                (self.tree[id].exported, self.tree[id].captured) = (true, true);
            } else {
                let message = format!("Export '{}' is not defined in module", self.lexer.names.text(name));
                return Err(SyntaxError::new(export.span, message));
            }
        }
        self.module.exports = exports;
        Ok(())
    }

    fn import_declaration(&mut self, requests: &mut Requests) -> Parse<()> {
        self.lexer.advance();
        let first = self.module.imports.len();
        if !self.at(Kind::String) {
            let has_default = self.at(Kind::Identifier);
            if has_default {
                self.import_binding(Some("default".into()), self.start())?;
            }
            if !has_default || self.eat(Kind::Comma) {
                self.named_imports()?;
            }
            self.expect_word(Name::FROM)?;
        }
        let request = self.module_request(requests)?;
        self.module.imports[first..].iter_mut().for_each(|(_, imported)| imported.request = request);
        Ok(())
    }

    fn named_imports(&mut self) -> Parse<()> {
        if self.eat(Kind::Star) {
            self.expect_word(Name::AS)?;
            return self.import_binding(None, self.start());
        }
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            let (position, bookmark) = (self.start(), self.lexer.bookmark());
            let name = self.export_name()?;
            if !self.eat_word(Name::AS) {
                self.lexer.rewind(bookmark);
            }
            self.import_binding(Some(name), position)?;
            self.comma_unless(Kind::RightBrace)?;
        }
        Ok(())
    }

    fn import_binding(&mut self, name: Option<Text>, position: u32) -> Parse<()> {
        let (local, span) = self.binding_name()?;
        let variable = self.declare(local, VariableKind::Import, span)?;
        self.tree[variable].captured = true;
        self.module.imports.push((local, Imported { request: 0, name, position }));
        Ok(())
    }

    fn string_value(&mut self) -> Parse<Text> {
        let Span { start, end } = self.span();
        if !self.at(Kind::String) {
            return Err(self.unexpected());
        }
        self.literal()?;
        Ok(decode(&self.lexer.text[start as usize + 1..end as usize - 1], Escapes::Cooked))
    }

    fn word_or_string(&mut self) -> Parse<Text> {
        if !self.kind().is_word() {
            return self.string_value();
        }
        let word = self.lexer.names.text(self.lexer.token.name);
        self.lexer.advance();
        Ok(word)
    }

    fn export_name(&mut self) -> Parse<Text> {
        let start = self.start();
        let name = self.word_or_string()?;
        if name.units().code_points().any(|point| char::from_u32(point).is_none()) {
            return Err(self.error_since(start, "Invalid module export name: contains unpaired surrogate"));
        }
        Ok(name)
    }

    /// A specifier, its attributes and the end of the declaration.
    fn module_request(&mut self, requests: &mut Requests) -> Parse<u32> {
        let mut request = ModuleRequest { specifier: self.string_value()?, attributes: Vec::new() };
        let start = self.start();
        if self.eat(Kind::With) {
            self.expect(Kind::LeftBrace)?;
            while !self.eat(Kind::RightBrace) {
                self.check_limits()?;
                let key = self.word_or_string()?;
                self.expect(Kind::Colon)?;
                request.attributes.push((key, self.string_value()?));
                self.comma_unless(Kind::RightBrace)?;
            }
        }
        request.attributes.order_by(|a, b| a.0.units().cmp(&b.0.units()));
        if let Some(pair) = request.attributes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(self.error_since(start, &format!("Import attributes have the duplicate key '{}'", pair[0].0)));
        }
        self.semicolon()?;
        Ok(*requests.entry(request).or_insert_with_key(|request| {
            self.module.requests.push(request.clone());
            self.module.requests.len() as u32 - 1
        }))
    }

    fn export_declaration(&mut self, requests: &mut Requests) -> Parse<Option<StmtId>> {
        self.lexer.advance();
        match self.kind() {
            Kind::Star => self.export_star(requests).map(|()| None),
            Kind::LeftBrace => self.export_list(requests).map(|()| None),
            Kind::Default => self.export_default().map(Some),
            _ if self.at_word(Name::USING) || self.at_word(Name::AWAIT) => Err(self.unexpected()),
            _ => match self.within(self.context | Context::EXPORT, Self::declaration)? {
                None => Err(self.unexpected()),
                declaration => Ok(declaration),
            },
        }
    }

    fn export_star(&mut self, requests: &mut Requests) -> Parse<()> {
        let span = self.span();
        self.lexer.advance();
        let name = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
        self.expect_word(Name::FROM)?;
        let request = self.module_request(requests)?;
        let value = Exported::Indirect(Imported { request, name: None, position: span.start });
        match name {
            Some(name) => self.module.exports.push(Export { name, value, span }),
            None => self.module.star_exports.push(request),
        }
        Ok(())
    }

    fn export_list(&mut self, requests: &mut Requests) -> Parse<()> {
        let mut specifiers: Vec<(Token, Text, Text)> = Vec::new();
        self.lexer.advance();
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            let (token, local) = (self.lexer.token, self.export_name()?);
            let name = if self.eat_word(Name::AS) { self.export_name()? } else { local.clone() };
            specifiers.push((token, local, name));
            self.comma_unless(Kind::RightBrace)?;
        }
        let request = match self.eat_word(Name::FROM) {
            true => Some(self.module_request(requests)?),
            false => self.semicolon().map(|()| None)?,
        };
        for (Token { kind, name: variable, span, .. }, local, name) in specifiers {
            let value = match request {
                Some(request) => Exported::Indirect(Imported { request, name: Some(local), position: span.start }),
                None if kind == Kind::Identifier => Exported::Local(variable),
                None => return Err(SyntaxError::new(span, format!("Export '{local}' is not defined in module"))),
            };
            self.module.exports.push(Export { name, value, span });
        }
        Ok(())
    }

    fn export_default(&mut self) -> Parse<StmtId> {
        let span = self.span();
        self.lexer.advance();
        if self.at(Kind::Function) || self.at_async_function() {
            return self.function_declaration(true);
        }
        if self.at(Kind::Class) {
            return self.class_declaration(true);
        }
        let value = self.assignment()?;
        self.semicolon()?;
        if self.analysis().find(Name::DEFAULT_EXPORT).is_some() {
            return Err(SyntaxError::new(span, "Duplicate export of 'default'"));
        }
        self.export_declared(Name::DEFAULT_EXPORT, span, true);
        self.let_declaration(Name::DEFAULT_EXPORT, span, value)
    }

    /// Exports a name that is being declared, if its declaration follows `export`.
    #[inline]
    pub(super) fn export_declared(&mut self, local: Name, span: Span, is_default: bool) {
        if is_default || self.context.has(Context::EXPORT) {
            let name = self.lexer.names.text(if is_default { Name::DEFAULT } else { local });
            self.module.exports.push(Export { name, value: Exported::Local(local), span });
        }
    }
}
