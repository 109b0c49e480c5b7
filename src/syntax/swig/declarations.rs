//! The public declarations in C++, which are what SWIG wraps.

use super::preprocess::Expanded;
use super::{Name, Renaming};
use crate::model::Signature;
use crate::source::Span;
use crate::syntax::cpp::{Head, Outline, Scope, ScopeKind, is_access, is_keyword};
use crate::syntax::{Code, Token, TokenKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Declaration {
    pub name: Name,
    /// The namespaces and classes around it.
    pub scope: String,
    pub shape: Shape,
    /// The names of its template parameters, if it is a template.
    pub template: Option<Vec<String>>,
}

pub enum Shape {
    Function {
        signature: Signature,
        has_body: bool,
    },
    Constructor,
    Variable {
        is_const: bool,
        /// Its type, if that is written.
        stated: String,
    },
    /// With the name of its `enum class`, if it is in one.
    Enumerator(Option<String>),
    Class {
        bases: Vec<Base>,
        members: Vec<Declaration>,
    },
    /// What an `%extend` adds to the class of its name.
    Extension(Vec<Declaration>),
    /// `using Name = …;`
    Alias,
    /// A function or class in `%pythoncode`.
    Python,
}

/// A class as code names it: `clay::Shelf<int>`.
#[derive(Clone)]
pub struct Base {
    pub path: String,
    /// Each of its template arguments, as it is written.
    pub arguments: Vec<String>,
}

impl Base {
    pub fn read(code: &Code, tokens: Range<usize>) -> Option<Base> {
        let is_specifier = |at: &usize| is_access(code.text(*at)) || code.is(*at, "virtual");
        let last = code.path_end(tokens.into_iter().find(|at| !is_specifier(at))?)?;
        let inside = last + 2..code.after_angles(last + 1) - 1;
        let arguments = code.split(inside).into_iter().map(|it| code.render(it)).collect();
        Some(Base { path: code.path(last), arguments })
    }
}

impl Declaration {
    pub fn constant(name: Name) -> Declaration {
        Declaration {
            name,
            scope: String::new(),
            shape: Shape::Variable { is_const: true, stated: String::new() },
            template: None,
        }
    }

    /// `clay::Oven::heat`
    pub fn path(&self) -> String {
        if self.scope.is_empty() {
            self.name.text.clone()
        } else {
            format!("{}::{}", self.scope, self.name.text)
        }
    }
}

struct Reader<'r> {
    code: &'r Code<'r>,
    expanded: &'r Expanded<'r>,
    /// By their first tokens.
    heads: FxHashMap<usize, &'r Head>,
    scopes: FxHashMap<usize, &'r Scope>,
}

/// The declarations outside classes, in the order of the text.
pub fn read(code: &Code, expanded: &Expanded) -> Vec<Declaration> {
    let outline = Outline::new(code);
    let heads = outline.heads.iter().map(|head| (head.start, head)).collect();
    let scopes = outline.scopes[1..].iter().map(|scope| (scope.tokens.start, scope)).collect();
    Reader { code, expanded, heads, scopes }.contents(&outline.scopes[0], 0..code.end(), true)
}

/// A `%rename(fire) heat;` in a class means the `heat` of that class.
pub fn place_in_scopes(code: &Code, renamings: &mut [Renaming]) {
    let outline = Outline::new(code);
    for renaming in
        renamings.iter_mut().filter(|it| !it.target.is_empty() && !it.target.contains("::"))
    {
        let scope = outline.scope_at(renaming.position);
        if scope.kind == ScopeKind::Class && scope.tokens.start < renaming.position {
            renaming.target = format!("{}::{}", scope.path, renaming.target);
        }
    }
}

impl Reader<'_> {
    fn declaration(&self, scope: &str, name: usize, shape: Shape) -> Declaration {
        let name = self.expanded.name(&self.code.tokens[name], name);
        Declaration { name, scope: scope.to_owned(), shape, template: None }
    }

    fn contents(
        &self,
        scope: &Scope,
        tokens: Range<usize>,
        mut is_public: bool,
    ) -> Vec<Declaration> {
        let code = self.code;
        let mut all = Vec::new();
        let mut start = tokens.start;
        let mut at = start;
        while at < tokens.end {
            let (found, next) = if let Some(head) = self.heads.get(&at) {
                (Vec::from_iter(self.function(scope, head)), head.end)
            } else if let Some(inner) = self.scopes.get(&at) {
                (self.inner(scope, inner), inner.tokens.end)
            } else if code.is(at, ";") {
                (self.statement(scope, start..at), at + 1)
            } else if code.is(at, ":") && is_access(code.before(at, 1)) {
                is_public = code.before(at, 1) == "public";
                (Vec::new(), at + 1)
            } else {
                at = code.next(at);
                continue;
            };
            if is_public {
                all.extend(found);
            }
            start = next;
            at = next;
        }
        all
    }

    /// `T` and `N` for `template <class T, int N = 3>`.
    fn template_parameters(&self, start: usize) -> Option<Vec<String>> {
        let code = self.code;
        let name = |it: Range<usize>| {
            let end = code.level(it.clone()).find(|at| code.is(*at, "=")).unwrap_or(it.end);
            code.before(end, 1).to_owned()
        };
        let inside = start + 2..code.after_angles(start + 1) - 1;
        code.is(start, "template").then(|| code.split(inside).into_iter().map(name).collect())
    }

    fn function(&self, scope: &Scope, head: &Head) -> Option<Declaration> {
        let code = self.code;
        // `void Oven::heat() {…}` defines what its class has declared.
        if matches!(code.before(head.name, 1), "~" | "::")
            || code.has(head.start..head.name, "friend")
            || code.before(head.end, 2) == "delete"
        {
            return None;
        }
        let is_constructor = scope.name.is_some_and(|class| code.is(head.name, code.text(class)));
        if head.name == head.start && !is_constructor {
            return None;
        }
        let shape = if is_constructor {
            Shape::Constructor
        } else {
            Shape::Function { signature: head.signature(code), has_body: head.body.is_some() }
        };
        let mut function = self.declaration(&scope.path, head.name, shape);
        function.name.text = head.name(code);
        function.template = self.template_parameters(head.start);
        Some(function)
    }

    /// A class, or what a namespace has.
    fn inner(&self, outer: &Scope, scope: &Scope) -> Vec<Declaration> {
        let code = self.code;
        let Range { start, end } = scope.tokens;
        let open = code.level(start..end).last().unwrap_or(start);
        if scope.kind == ScopeKind::Namespace {
            return self.contents(scope, code.inside(open), true);
        }
        // `typedef struct {…} Oven;`
        let alias = (code.is(start, "typedef") && code.word(end).is_some()).then_some(end);
        let Some(name) = alias.or(scope.name) else { return Vec::new() };
        let is_extension = code.is(start, "struct") && !code.tokens[start].exact;
        // The `class` of `template <class T> struct` says nothing about access.
        let after_template =
            if code.is(start, "template") { code.after_angles(start + 1) } else { start };
        let is_struct = !code.has(after_template..open, "class");
        let members = self.contents(scope, code.inside(open), is_struct);
        if is_extension {
            let mut extension = self.declaration(&outer.path, name, Shape::Extension(members));
            extension.name.text = code.path(name);
            return vec![extension];
        }
        // A specialisation is no class of its own.
        if code.is(name + 1, "<") {
            return Vec::new();
        }
        let colon = code.level(start..open).find(|at| code.is(*at, ":")).unwrap_or(open);
        let is_public = |it: &Range<usize>| {
            code.has(it.clone(), "public") || (is_struct && !is_access(code.text(it.start)))
        };
        let bases = code.split(colon + 1..open).into_iter().filter(is_public);
        let bases = bases.filter_map(|it| Base::read(code, it)).collect();
        let class = self.declaration(&outer.path, name, Shape::Class { bases, members });
        vec![Declaration { template: self.template_parameters(start), ..class }]
    }

    /// What stands before a `;`, and is neither a function nor a class.
    fn statement(&self, scope: &Scope, tokens: Range<usize>) -> Vec<Declaration> {
        let code = self.code;
        let first = tokens.start;
        if code.is_kind(first, TokenKind::Marker) {
            return self.python(first);
        }
        let find = |text: &str| code.level(tokens.clone()).find(|at| code.is(*at, text));
        if let Some((keyword, open)) = find("enum").zip(find("{")) {
            let is_scoped = matches!(code.text(keyword + 1), "class" | "struct");
            let shape = || Shape::Enumerator(is_scoped.then(|| code.text(keyword + 2).to_owned()));
            let names = code.arguments(open).into_iter().filter(|it| code.word(it.start).is_some());
            return names.map(|it| self.declaration(&scope.path, it.start, shape())).collect();
        }
        let is_class = scope.name.is_some_and(|class| code.is(first, code.text(class)));
        match code.text(first) {
            _ if is_class && code.is(first + 1, "(") && code.before(tokens.end, 1) != "delete" => {
                vec![self.declaration(&scope.path, first, Shape::Constructor)]
            }
            "using" if code.is(first + 2, "=") => {
                vec![self.declaration(&scope.path, first + 1, Shape::Alias)]
            }
            "using" | "typedef" | "friend" | "template" | "static_assert" | "class"
            | "namespace" => Vec::new(),
            // `struct Oven;`
            "struct" | "union" | "enum" if tokens.len() == 2 || code.is(first + 1, "class") => {
                Vec::new()
            }
            _ => self.variables(scope, tokens),
        }
    }

    /// `int heat = 0, *fuel, racks[3], lid{1}`
    fn variables(&self, scope: &Scope, tokens: Range<usize>) -> Vec<Declaration> {
        let code = self.code;
        let mut all = Vec::new();
        let mut is_const = false;
        let mut stated = None;
        for part in code.split(tokens.clone()) {
            let ends_name = |at: &usize| matches!(code.text(*at), "=" | "[" | "{" | ":");
            let end = code.level(part.clone()).find(ends_name).unwrap_or(part.end);
            let name = end.wrapping_sub(1);
            let has_type = name > tokens.start && code.before(name, 1) != "::";
            if !has_type || code.word(name).is_none_or(is_keyword) {
                break;
            }
            is_const |=
                code.has(part.start..name, "const") || code.has(part.start..name, "constexpr");
            let stated = stated.get_or_insert_with(|| code.render(tokens.start..name)).clone();
            all.push(self.declaration(&scope.path, name, Shape::Variable { is_const, stated }));
        }
        all
    }

    /// The outermost functions and classes of a block of Python.
    fn python(&self, block: usize) -> Vec<Declaration> {
        let Token { text, span, .. } = self.code.tokens[block];
        let mut found = Vec::new();
        let mut start = span.start as usize;
        for line in text.split_inclusive('\n') {
            let code = line.trim_start();
            if let Some(rest) = code.strip_prefix("def ").or(code.strip_prefix("class ")) {
                let name = rest.split(['(', ':']).next().unwrap_or(rest);
                let at = start + line.len() - rest.len();
                let token = Token::new(TokenKind::Word, name, Span::new(at, at + name.len()), true);
                found.push((line.len() - code.len(), self.expanded.name(&token, block)));
            }
            start += line.len();
        }
        let least = found.iter().map(|(indent, _)| *indent).min();
        let outermost = found.into_iter().filter(|(indent, _)| Some(*indent) == least);
        outermost
            .map(|(_, name)| Declaration { shape: Shape::Python, ..Declaration::constant(name) })
            .collect()
    }
}
