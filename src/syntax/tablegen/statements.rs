//! Classes, records, and the statements around them.

use super::lexer::{Lexeme, tokens};
use super::parser::Parser;
use super::values::ValueContext;
use crate::model::tablegen::{
    Body, Class, Def, Expr, Field, Instance, Module, Multiclass, Name, Namespace, Statement,
};
use crate::source::{Span, limits};

/// Reads `text`, or names the limit that it exceeds.
pub fn read(text: &str) -> Result<Module, String> {
    let mut parser = Parser::new(tokens(text));
    let mut statements = Vec::new();
    while parser.peek().kind != Lexeme::End {
        statements.extend(parser.statement());
    }
    if parser.is_too_deep {
        return Err(limits::too_deep());
    }
    let Parser { names, includes, mentions, is_broken, .. } = parser;

    Ok(Module { names: names.finish(), statements, includes, mentions, is_broken })
}

impl Parser<'_> {
    /// Takes at least one token.
    fn statement(&mut self) -> Option<Statement> {
        let keyword = self.take();
        self.nested(|parser| match keyword.text {
            "class" => parser.class(),
            "multiclass" => parser.multiclass(),
            "def" => Some(Statement::Def(parser.def(keyword.span, Namespace::Classes))),
            "defm" => Some(Statement::Defm(parser.def(keyword.span, Namespace::Multiclasses))),
            "defvar" => parser.variable().map(|(name, value)| Statement::Variable(name, value)),
            "defset" => parser.set(),
            "deftype" => parser.type_alias(),
            "let" => Some(parser.outer_let()),
            "foreach" => parser.foreach(),
            "if" => Some(parser.condition()),
            other => {
                parser.without_records(other);
                None
            }
        })
    }

    /// Reads the rest of a statement that defines nothing.
    fn without_records(&mut self, keyword: &str) {
        match keyword {
            "include" if self.peek().kind == Lexeme::Text => {
                let Span { start, end } = self.peek().span;
                let id = self.strings();
                self.includes.push(Name { id, span: Span { start: start + 1, end: end - 1 } });
            }
            "assert" | "dump" => _ = self.list(";", Parser::value),
            // A record's closing brace may have one after it.
            ";" => {}
            _ => self.is_broken = true,
        }
    }

    /// Reads one statement, or several in braces.
    fn block(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        let is_braced = self.eat("{");
        while self.peek().kind != Lexeme::End && self.peek().text != "}" {
            let statement = self.statement();
            if let Some(Statement::Variable(name, _)) = &statement {
                self.locals.push(name.id);
            }
            statements.extend(statement);
            if !is_braced {
                return statements;
            }
        }
        self.expect("}");
        statements
    }

    fn class(&mut self) -> Option<Statement> {
        let name = self.name()?;
        let parameters = self.parameters();
        Some(Statement::Class(Class { name, parameters, body: self.body(Namespace::Classes) }))
    }

    /// Reads the `Word = bits<32>;` after `deftype`. Its name is looked up as that of a class is.
    fn type_alias(&mut self) -> Option<Statement> {
        let name = self.name()?;
        self.expect("=");
        self.type_name();
        self.expect(";");
        Some(Statement::Class(Class { name, parameters: Vec::new(), body: Body::default() }))
    }

    fn multiclass(&mut self) -> Option<Statement> {
        let name = self.name()?;
        let parameters = self.parameters();
        let parents = self.parents(Namespace::Multiclasses);
        let statements = if self.eat(";") { Vec::new() } else { self.block() };
        Some(Statement::Multiclass(Multiclass { name, parameters, parents, statements }))
    }

    fn def(&mut self, keyword: Span, parents: Namespace) -> Def {
        let mut name = None;
        let mut span = keyword;
        if !matches!(self.peek().text, ":" | ";" | "{") && !self.is_at_statement() {
            let start = self.peek().span;
            name = Some(self.value_in(ValueContext::RecordName));
            span = Span { start: start.start, end: self.last().span.end.max(start.end) };
        }
        Def { name, span, body: self.body(parents) }
    }

    /// Reads the `name = value;` after `defvar`.
    fn variable(&mut self) -> Option<(Name, Expr)> {
        let name = self.name()?;
        self.expect("=");
        let value = self.value();
        self.expect(";");
        Some((name, value))
    }

    fn set(&mut self) -> Option<Statement> {
        self.type_name();
        let name = self.name()?;
        self.expect("=");
        Some(Statement::Set(name, self.block()))
    }

    fn outer_let(&mut self) -> Statement {
        let fields = self.list("in", Parser::assignment).into_iter().flatten().collect();
        Statement::Let(fields, self.block())
    }

    fn foreach(&mut self) -> Option<Statement> {
        let variable = self.name()?.id;
        self.expect("=");
        let values = self.value_or_range();
        self.expect("in");
        self.locals.push(variable);
        Some(Statement::Foreach { variable, values, body: self.block() })
    }

    fn condition(&mut self) -> Statement {
        let condition = self.value();
        self.expect("then");
        let then = self.block();
        let otherwise = if self.eat("else") { self.block() } else { Vec::new() };
        Statement::If { condition, then, otherwise }
    }

    /// Reads `<string name, int width = 8>`, if it is there.
    fn parameters(&mut self) -> Vec<Field> {
        if !self.eat("<") {
            return Vec::new();
        }
        self.list(">", Parser::declaration).into_iter().flatten().collect()
    }

    /// Reads `int width` or `int width = 8`.
    fn declaration(&mut self) -> Option<Field> {
        self.type_name()?;
        let name = self.name()?.id;
        let value = if self.eat("=") { self.value() } else { Expr::Unset };
        self.locals.push(name);
        Some(Field { name, value })
    }

    /// Reads the `width = 8` of a `let`. One that sets some bits, as `word{7-0} = 1`, leaves the
    /// whole unknown.
    fn assignment(&mut self) -> Option<Field> {
        let name = self.name()?.id;
        let mut is_partial = false;
        for (opener, closer) in [("{", "}"), ("<", ">")] {
            if self.eat(opener) {
                self.list(closer, Parser::value_or_range);
                is_partial = true;
            }
        }
        self.expect("=");
        let value = self.value();
        Some(Field { name, value: if is_partial { Expr::Unknown } else { value } })
    }

    /// Reads `: A<1>, B`, if it is there.
    fn parents(&mut self, namespace: Namespace) -> Vec<Instance> {
        let mut parents = Vec::new();
        let mut separator = ":";
        while self.eat(separator)
            && let Some(name) = self.name()
        {
            parents.push(self.instance(name, namespace));
            separator = ",";
        }
        parents
    }

    fn body(&mut self, parents: Namespace) -> Body {
        let mut body = Body { parents: self.parents(parents), ..Body::default() };
        if !self.eat("{") {
            self.expect(";");
            return body;
        }
        while !self.is_at_statement() && self.peek().text != "}" {
            self.item(&mut body);
        }
        self.expect("}");
        body
    }

    /// Reads one item of a body, and takes at least one token.
    fn item(&mut self, body: &mut Body) {
        if self.eat("let") {
            body.fields.extend(self.assignment());
            self.expect(";");
        } else if self.eat("defvar") {
            if let Some((name, value)) = self.variable() {
                self.locals.push(name.id);
                body.variables.push(Field { name: name.id, value });
            }
        } else if self.eat("assert") || self.eat("dump") {
            self.list(";", Parser::value);
        } else if self.is_at_name() {
            self.eat("field");
            body.fields.extend(self.declaration());
            self.expect(";");
        } else {
            self.skip();
        }
    }
}
