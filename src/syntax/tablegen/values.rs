//! Values, and the types that stand among them.

use super::lexer::Lexeme;
use super::parser::Parser;
use crate::model::NameId;
use crate::model::tablegen::{Argument, Expr, Instance, Name, Namespace, Operator};
use crate::source::Span;

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueContext {
    Value,
    /// After `def`, where a word is text and a brace starts the body.
    RecordName,
}

fn integer(text: &str) -> Option<i64> {
    // All 64 bits may be set.
    let bits = |digits, radix| u64::from_str_radix(digits, radix).ok().map(u64::cast_signed);
    match text.split_at_checked(2) {
        Some(("0x", digits)) => bits(digits, 16),
        Some(("0b", digits)) => bits(digits, 2),
        _ => text.parse().ok(),
    }
}

/// Adds the value of a string literal to `value`.
fn unescape(literal: &str, value: &mut String) {
    let inner = &literal[1..literal.len() - 1];
    if !inner.contains('\\') {
        return value.push_str(inner);
    }
    let mut characters = inner.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            value.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            other => value.extend(other),
        }
    }
}

impl Parser<'_> {
    pub fn value(&mut self) -> Expr {
        self.value_in(ValueContext::Value)
    }

    pub fn value_in(&mut self, position: ValueContext) -> Expr {
        self.nested(|parser| {
            let first = parser.with_suffixes(position);
            if parser.peek().text != "#" {
                return first;
            }
            let mut parts = vec![first];
            while parser.eat("#") {
                // `def a # : Class` pastes nothing.
                if !matches!(parser.peek().text, ":" | ";" | "{") {
                    parts.push(parser.with_suffixes(position));
                }
            }
            Expr::Paste(parts)
        })
    }

    /// Reads `a`, `a.field`, `a[0]` or `a{3-0}`.
    fn with_suffixes(&mut self, position: ValueContext) -> Expr {
        let mut value = self.simple(position);
        loop {
            if self.eat(".") {
                let Some(field) = self.name() else { return Expr::Unknown };
                self.descend();
                value = Expr::Field(Box::new(value), field.id);
            } else if self.eat("[") {
                self.descend();
                let mut indices = self.list("]", Parser::value_or_range);
                let index = if indices.len() == 1 { indices.remove(0) } else { Expr::Unknown };
                value = Expr::Item(Box::new(value), Box::new(index));
            } else if position == ValueContext::Value && self.eat("{") {
                self.list("}", Parser::value_or_range);
                value = Expr::Unknown;
            } else {
                return value;
            }
        }
    }

    /// Reads a value, `0...7` or `0-7`.
    pub fn value_or_range(&mut self) -> Expr {
        let first = self.value();
        let next = self.peek();
        let last = if self.eat("...") || self.eat("-") {
            self.value()
        } else if let (Lexeme::Number, Some(digits)) = (next.kind, next.text.strip_prefix('-')) {
            self.take();
            integer(digits).map_or(Expr::Unknown, Expr::Integer)
        } else {
            return first;
        };
        match (first, last) {
            (Expr::Integer(first), Expr::Integer(last)) => Expr::Ranges(vec![(first, last)]),
            _ => Expr::Unknown,
        }
    }

    /// Reads the `0-3, 5}` after a brace.
    fn ranges(&mut self) -> Expr {
        let mut pieces = Vec::new();
        for piece in self.list("}", Parser::value_or_range) {
            match piece {
                Expr::Integer(number) => pieces.push((number, number)),
                Expr::Ranges(ranges) => pieces.extend(ranges),
                _ => return Expr::Unknown,
            }
        }
        Expr::Ranges(pieces)
    }

    fn simple(&mut self, position: ValueContext) -> Expr {
        let token = self.peek();
        match token.kind {
            Lexeme::Number => integer(self.take().text).map_or(Expr::Unknown, Expr::Integer),
            Lexeme::Text => Expr::Text(self.strings()),
            Lexeme::Code => {
                self.take();
                Expr::Text(self.names.intern(&token.text[2..token.text.len() - 2]))
            }
            Lexeme::Operator => self.operator(),
            _ if self.eat("true") => Expr::Integer(1),
            _ if self.eat("false") => Expr::Integer(0),
            _ if self.eat("?") => Expr::Unset,
            _ if self.eat("{") => self.ranges(),
            _ if self.eat("(") => self.dag(),
            _ if self.eat("[") => {
                let items = self.list("]", Parser::value);
                // `[]<Trait>`
                self.type_argument();
                Expr::List(items)
            }
            _ => match self.name() {
                Some(name) if self.peek().text == "<" => {
                    Expr::Instance(Box::new(self.instance(name, Namespace::Classes)))
                }
                Some(name) => {
                    if position == ValueContext::Value {
                        self.mention(name, Namespace::Values);
                    }
                    Expr::Name(name.id)
                }
                None => Expr::Unknown,
            },
        }
    }

    /// Strings in a row are one.
    pub fn strings(&mut self) -> NameId {
        let mut value = String::new();
        while self.peek().kind == Lexeme::Text {
            unescape(self.take().text, &mut value);
        }
        self.names.intern(&value)
    }

    /// Reads the `<1, name = 2>` after the name of a class, if there is one.
    pub fn instance(&mut self, class: Name, namespace: Namespace) -> Instance {
        self.mention(class, namespace);
        let argument = |parser: &mut Self| {
            let mut name = None;
            if parser.ahead(1).text == "=" {
                name = parser.name().map(|name| name.id);
                parser.expect("=");
            }
            let start = parser.peek().span;
            let value = parser.value();
            Argument { name, span: start.join(parser.last().span), value }
        };
        let arguments = if self.eat("<") { self.list(">", argument) } else { Vec::new() };
        Instance { class, arguments }
    }

    /// Reads the `ins I32:$a, $b)` after a parenthesis.
    fn dag(&mut self) -> Expr {
        let mut arguments = vec![self.dag_argument()];
        arguments.extend(self.list(")", Parser::dag_argument));
        Expr::Dag(arguments)
    }

    fn dag_argument(&mut self) -> Argument {
        let is_bare = self.peek().kind == Lexeme::Variable;
        let value = if is_bare { Expr::Unset } else { self.value() };
        let mut name = None;
        let mut span = Span::default();
        if (is_bare || self.eat(":")) && self.peek().kind == Lexeme::Variable {
            let variable = self.take();
            name = Some(self.names.intern(&variable.text[1..]));
            span = Span { start: variable.span.start + 1, ..variable.span };
        }
        Argument { name, span, value }
    }

    /// Reads `!if(a, b, c)`, `!cast<Op>(a)` or `!cond(a: b, c: d)`.
    fn operator(&mut self) -> Expr {
        let name = &self.take().text[1..];
        let class = self.type_argument();
        self.expect("(");
        // `!foreach(item, list, …)` and `!foldl(start, list, sum, item, …)` name variables.
        let variables: &[usize] = match name {
            "foreach" | "filter" => &[0],
            "foldl" => &[2, 3],
            _ => &[],
        };
        let mut arguments = Vec::new();
        while self.peek().text != ")" {
            if variables.contains(&arguments.len()) {
                let variable = self.names.intern(self.peek().text);
                self.locals.push(variable);
            }
            arguments.push(self.value());
            if !self.eat(",") && !self.eat(":") {
                break;
            }
        }
        self.expect(")");
        Expr::Operator(Box::new(Operator { name: self.names.intern(name), class, arguments }))
    }

    /// Reads `<Type>` if it is there, and gives the type's first word.
    fn type_argument(&mut self) -> Option<NameId> {
        if !self.eat("<") {
            return None;
        }
        let name = self.nested(Parser::type_name);
        self.expect(">");
        name
    }

    /// Reads `string`, `bits<8>`, `list<Trait>` or the name of a class, and gives the first word.
    pub fn type_name(&mut self) -> Option<NameId> {
        let word = self.peek().text;
        let name = self.name()?;
        match word {
            "bit" | "int" | "string" | "code" | "dag" => {}
            "list" => _ = self.type_argument(),
            "bits" => {
                self.expect("<");
                self.list(">", Parser::value);
            }
            _ => self.mention(name, Namespace::Classes),
        }
        Some(name.id)
    }
}
