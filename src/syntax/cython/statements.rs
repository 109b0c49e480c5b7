//! Each line as a line of Python.

use super::declarators::{Declarator, split};
use super::expressions::Writer;
use super::lines::{Line, each_line};
use super::lowered::{CythonName, External, Lowered, NameKind, Visibility};
use crate::source::Span;
use crate::syntax::{Code, TokenKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What the lines of a block are.
#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Statements,
    /// As under `cdef:`, `cdef extern` and `cdef struct`.
    Declarations,
    Enumerators,
    /// The types of `ctypedef fused`.
    Alternatives,
    /// The `__get__` and `__set__` of `property size:`, with the place of that name.
    Accessors(Span),
}

#[derive(Clone)]
struct OpenBlock {
    contents: BlockKind,
    reach: Visibility,
    /// In a `cdef extern` block: the header, and as the name the scope of what it declares.
    external: Option<External>,
}

impl OpenBlock {
    const CODE: OpenBlock =
        OpenBlock { contents: BlockKind::Statements, reach: Visibility::Cython, external: None };
}

/// One line that is being rewritten.
struct LineRewriter<'w, 'a> {
    out: Writer<'w, 'a>,
    declared: &'w mut FxHashMap<u32, CythonName>,
    /// The block that it is in, as its own first words change that.
    block: OpenBlock,
    /// The block that it opens, if it opens one.
    inner: OpenBlock,
    /// The white space before it.
    indent: &'a str,
}

pub fn lower(source: &str) -> Result<Lowered, String> {
    let mut lowered = Lowered::default();
    let mut done = 0;
    // The blocks that are open, each with the indent of its head.
    let mut open: Vec<(usize, OpenBlock)> = Vec::new();
    each_line(source, |Line { tokens, indent, unclosed }| {
        let start = tokens[0].span.start;
        let end = tokens[tokens.len() - 1].span.end;
        let code = Code::new(tokens)?;
        while open.pop_if(|(head, _)| *head >= indent).is_some() {}
        let block = open.last().map_or(OpenBlock::CODE, |(_, block)| block.clone());
        let Lowered { python, declared, includes, headers } = &mut lowered;
        python.copy(source, Span { start: std::mem::replace(&mut done, end), end: start });
        let written = python.text.len();
        let mut statement = LineRewriter {
            out: Writer { source, code: &code, made: python },
            declared,
            block,
            inner: OpenBlock::CODE,
            indent: &source[start as usize - indent..start as usize],
        };
        if code.is(0, "include") && code.is_kind(1, TokenKind::Text) {
            includes.push(unquoted(code.text(1)));
        } else {
            statement.rewrite();
        }
        let inner = statement.inner;
        let header = inner.external.as_ref().and_then(|external| external.header.as_ref());
        if header.is_some() && header != headers.last() {
            headers.extend(header.cloned());
        }
        if python.text.len() == written {
            python.insert("pass");
        } else if !matches!(code.text(0), "def" | "cdef" | "cpdef") {
            unclosed.iter().rev().for_each(|opener| python.insert(closer(opener)));
        }
        if code.before(code.end(), 1) == ":" {
            open.push((indent, inner));
        }
        Ok(())
    })?;
    lowered.python.insert("\n");
    Ok(lowered)
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn unquoted(text: &str) -> String {
    text.trim_matches(['"', '\'', '<', '>']).to_owned()
}

impl LineRewriter<'_, '_> {
    fn rewrite(&mut self) {
        let code = self.out.code;
        let whole = 0..code.end();
        let is_head = code.before(code.end(), 1) == ":";
        let has_name = code.word(1).is_some();
        match (code.text(0), self.block.contents) {
            // Compile-time conditions, which may stand in any block.
            (word @ ("IF" | "ELIF" | "ELSE"), _) if is_head => {
                self.out.replace(0, &word.to_lowercase());
                self.out.insert(" ");
                self.out.expression(1..code.end());
                self.inner = self.block.clone();
            }
            (_, BlockKind::Alternatives) | ("pass", _) => {}
            ("cdef" | "cpdef" | "ctypedef", _) => self.declaration(),
            ("DEF", _) if has_name => self.variables(1..code.end()),
            ("def", _) if code.is(2, "(") => self.python_function(0),
            ("async", _) if code.is(1, "def") && code.is(3, "(") => self.python_function(1),
            ("@", _) => self.out.expression(whole),
            _ if code.is_kind(0, TokenKind::Text) => self.out.expression(whole),
            (_, BlockKind::Declarations) => self.declaration(),
            (_, BlockKind::Enumerators) => self.enumerators(0),
            ("property", _) if has_name && code.is(2, ":") => {
                self.out.insert("if True:");
                self.inner.contents = BlockKind::Accessors(code.tokens[1].span);
            }
            // `for i from 0 <= i < n by 2:`
            ("for", _) if code.is(2, "from") && is_head => {
                let end = code.level(whole).find(|at| code.is(*at, "by")).unwrap_or(code.end() - 1);
                self.out.copy(0..2);
                self.out.insert(" in ");
                self.out.expression(3..end);
                self.out.insert(":");
            }
            _ => self.out.expression(whole),
        }
    }

    /// Writes a name, and notes what Python cannot say of it. Gives its name in C, if it has one.
    fn declare(&mut self, name: usize, quoted: Option<String>, sort: NameKind) -> Option<External> {
        let word = self.out.code.text(name);
        let external = self.block.external.as_ref().map(|outer| {
            let name = match quoted {
                Some(quoted) => quoted,
                None if outer.name.is_empty() => word.to_owned(),
                None => format!("{}::{word}", outer.name),
            };
            External { name, header: outer.header.clone() }
        });
        let declared = CythonName { reach: self.block.reach, sort, external: external.clone() };
        self.declared.insert(self.out.made.end(), declared);
        self.out.copy(name..name + 1);
        external
    }

    /// The colon that ends a head, from `at` on.
    fn colon(&self, at: usize) -> Option<usize> {
        let code = self.out.code;
        code.level(at..code.end()).find(|at| code.is(*at, ":"))
    }

    /// A line that starts with `cdef` or its kin, or stands in a block that does.
    fn declaration(&mut self) {
        let code = self.out.code;
        let mut at = 0;
        loop {
            match code.text(at) {
                "cpdef" | "public" | "readonly" => self.block.reach = Visibility::Python,
                "extern" if !code.is(at + 1, "from") => {
                    self.block.external = Some(External { name: String::new(), header: None });
                }
                "cdef" | "ctypedef" | "api" | "inline" | "packed" | "static" => {}
                _ => break,
            }
            at += 1;
        }
        match code.text(at) {
            ":" | "nogil" | "extern" => self.declarations(at),
            "class" | "struct" | "union" | "cppclass" | "enum" => self.class(at),
            "fused" if code.is(at + 2, ":") => {
                self.declare(at + 1, None, NameKind::Type);
                self.out.insert(&format!(" = object\n{}if True:", self.indent));
                self.inner.contents = BlockKind::Alternatives;
            }
            _ => match Declarator::read(code, at..code.end()) {
                Some(alias) if code.is(0, "ctypedef") => {
                    self.declare(alias.name, alias.quoted, NameKind::Type);
                    if alias.open.is_some() || !self.out.annotation(alias.stated_type, " = ") {
                        self.out.insert(" = object");
                    }
                }
                Some(function @ Declarator { open: Some(open), .. }) => {
                    self.c_function(function, open)
                }
                Some(_) => self.variables(at..code.end()),
                None if self.colon(at).is_some() => self.out.insert("if True:"),
                None => {}
            },
        }
    }

    /// `cdef readonly:` or `cdef extern from "a.h" namespace "a" nogil:`
    fn declarations(&mut self, at: usize) {
        let code = self.out.code;
        self.inner = OpenBlock { contents: BlockKind::Declarations, ..self.block.clone() };
        if code.is(at, "extern") {
            let header = code.is_kind(at + 2, TokenKind::Text).then(|| unquoted(code.text(at + 2)));
            let name = if code.is(at + 3, "namespace") {
                unquoted(code.text(at + 4))
            } else {
                String::new()
            };
            self.inner.external = Some(External { name, header });
        }
        self.out.insert(if code.before(code.end(), 1) == ":" {
            "if True:"
        } else {
            "if True: pass"
        });
    }

    /// `class Box(Base):`, `cppclass Box "c_box"[T]:` or `enum: a, b`, from that keyword on.
    fn class(&mut self, keyword: usize) {
        let code = self.out.code;
        let is_enumeration = code.is(keyword, "enum");
        let is_scoped = is_enumeration && matches!(code.text(keyword + 1), "class" | "struct");
        let is_extension = code.is(keyword, "class");
        let mut name = keyword + 1 + usize::from(is_scoped);
        // `ctypedef class package.Box [object c_box]:`
        while code.is(name + 1, ".") {
            name += 2;
        }
        let colon = self.colon(name);
        if is_extension && colon.is_none() {
            // It is only declared ahead.
            return;
        }
        if is_extension && self.block.external.is_none() {
            self.block.reach = Visibility::Python;
        }
        self.inner = OpenBlock { contents: BlockKind::Declarations, ..self.block.clone() };
        if code.word(name).is_some() {
            self.out.replace(0, "class ");
            let quoted =
                code.is_kind(name + 1, TokenKind::Text).then(|| unquoted(code.text(name + 1)));
            let sort = match code.text(keyword) {
                "class" => NameKind::Extension,
                "enum" if !is_scoped => NameKind::Enumeration,
                _ => NameKind::Type,
            };
            let external = self.declare(name, quoted, sort);
            if sort == NameKind::Type {
                self.inner.external = external;
            }
            let head = name..colon.unwrap_or(code.end());
            if let Some(open) = code.level(head).find(|at| code.is(*at, "(") && !is_enumeration) {
                self.out.expression(open..code.next(open).min(code.end()));
            }
        } else {
            self.out.replace(0, "if True");
        }
        self.out.insert(": ");
        if is_extension {
            self.inner = OpenBlock::CODE;
        } else if is_enumeration {
            self.inner.contents = BlockKind::Enumerators;
        }
        match colon {
            Some(colon) if colon + 1 == code.end() => {}
            Some(colon) if is_enumeration && !code.is(colon + 1, "pass") => {
                self.block = self.inner.clone();
                self.enumerators(colon + 1);
            }
            _ => self.out.insert("pass"),
        }
    }

    /// `first = 1, second "SECOND",`
    fn enumerators(&mut self, start: usize) {
        let code = self.out.code;
        for range in split(code, start..code.end()) {
            let Some(Declarator { name, quoted, value, .. }) = Declarator::read(code, range) else {
                continue;
            };
            self.declare(name, quoted, NameKind::Enumerator);
            self.out.insert(": int = ");
            match value {
                Some(value) => self.out.expression(value),
                None => self.out.insert("0"),
            }
            self.out.insert("; ");
        }
    }

    /// `int count = 1, *sizes`
    fn variables(&mut self, range: Range<usize>) {
        let code = self.out.code;
        let end = code.level(range.clone()).find(|at| code.is(*at, ";")).unwrap_or(range.end);
        let mut first_type = None;
        for part in split(code, range.start..end) {
            let Some(Declarator { stated_type, name, quoted, value, .. }) =
                Declarator::read(code, part)
            else {
                continue;
            };
            self.declare(name, quoted, NameKind::Variable);
            if !self.out.annotation(first_type.get_or_insert(stated_type).clone(), ": ") {
                self.out.insert(": object");
            }
            if let Some(value) = value {
                self.out.insert(" = ");
                self.out.expression(value);
            }
            self.out.insert("; ");
        }
    }

    /// `int count(Box box) except -1 nogil:`
    fn c_function(&mut self, function: Declarator, open: usize) {
        let code = self.out.code;
        // Only `cpdef` shows a function to Python; `public` shows it to C.
        if !code.has(0..function.name, "cpdef") {
            self.block.reach = Visibility::Cython;
        }
        let colon = self.colon(code.next(open));
        self.out.replace(0, "def ");
        let sort = if colon.is_some() { NameKind::Function } else { NameKind::Prototype };
        self.declare(function.name, function.quoted, sort);
        self.out.parameters(open);
        self.out.annotation(function.stated_type, " -> ");
        self.body(colon);
    }

    /// `def resize(self, int size):`, whose keyword is at `keyword`.
    fn python_function(&mut self, keyword: usize) {
        let code = self.out.code;
        let name = keyword + 1;
        let after = code.next(keyword + 2);
        match self.block.contents {
            BlockKind::Accessors(property) => {
                let decorator = if code.is(name, "__get__") { "property" } else { "_.setter" };
                self.out.made.replace(property, "@");
                self.out.made.insert(&format!("{decorator}\n{}def ", self.indent));
                self.out.made.copy(self.out.source, property);
            }
            _ => self.out.copy(0..name + 1),
        }
        self.out.parameters(name + 1);
        let colon = self.colon(after);
        if code.is(after, "->") {
            self.out.insert(" ");
            self.out.expression(after..colon.unwrap_or(code.end()));
        }
        self.body(colon);
    }

    /// Ends the head of a function.
    fn body(&mut self, colon: Option<usize>) {
        match colon {
            Some(colon) => self.out.expression(colon..self.out.code.end()),
            None => self.out.insert(": ..."),
        }
    }
}
