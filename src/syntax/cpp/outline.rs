//! Namespaces, classes and function heads. Function bodies are not entered.

use super::{is_access, is_keyword};
use crate::source::declarations::registers;
use crate::source::is_macro_like;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Namespace,
    Class,
}

pub struct Scope {
    pub kind: ScopeKind,
    /// `a::b`, without unnamed namespaces.
    pub path: String,
    /// A class's name, and the last word of each base's.
    pub name: Option<usize>,
    pub bases: Vec<usize>,
    /// From the first token of the declaration to the closing brace.
    pub tokens: Range<usize>,
    pub parent: usize,
    pub is_unnamed: bool,
    pub is_extern_c: bool,
}

impl Scope {
    /// Whether one of a class's tokens stands before its opening brace.
    pub fn is_head_at(&self, code: &Code, at: usize) -> bool {
        self.kind == ScopeKind::Class && at < code.partner(self.tokens.end - 1)
    }
}

/// A function's declaration or definition, or a macro call with a block after it.
pub struct Head {
    pub scope: usize,
    pub start: usize,
    /// The last word of the name; `operator` for an operator.
    pub name: usize,
    /// The parameters' opening parenthesis.
    pub open: usize,
    /// The body's opening brace.
    pub body: Option<usize>,
    /// One past the closing brace or the semicolon.
    pub end: usize,
}

impl Head {
    pub fn name(&self, code: &Code) -> String {
        let symbol = if code.is(self.name, "operator") {
            code.render(self.name + 1..self.open)
        } else {
            String::new()
        };
        let space =
            if symbol.starts_with(|c: char| c.is_alphabetic() || c == '_') { " " } else { "" };
        // The type in `operator std::string` is no scope.
        [&code.path(self.name), space, &symbol.replace("::", " ")].concat()
    }

    /// The macro in `MACRO(name)(parameters)`.
    pub fn naming_macro<'a>(&self, code: &Code<'a>) -> Option<&'a str> {
        (code.before(self.name, 1) == "(").then(|| code.before(self.name, 2))
    }

    /// The tokens of each parameter. `(void)` has none.
    pub fn parameters(code: &Code, open: usize) -> Vec<Range<usize>> {
        if code.inside(open).len() == 1 && code.is(open + 1, "void") {
            return Vec::new();
        }
        code.arguments(open)
    }

    /// The token of a parameter's name: `a` in `int a = 1`, `int a[3]` and `void (*a)(int)`.
    pub fn parameter_name(code: &Code, range: Range<usize>) -> Option<usize> {
        let ends_name = |at: &usize| matches!(code.text(*at), "=" | "[");
        let end = code.level(range.clone()).find(ends_name).unwrap_or(range.end);
        let is_pointer = |at: &usize| code.is(*at, "(") && matches!(code.text(at + 1), "*" | "&");
        let pointer = code.level(range.start..end).find(is_pointer);
        let last = pointer.map_or(end, |open| code.partner(open)).checked_sub(1)?;
        let has_type = code.slice(range.start..last).iter().any(|token| token.text != "const")
            && code.before(last, 1) != "::";
        let word = code.word(last)?;
        (has_type && !is_keyword(word) && !word.starts_with("__restrict")).then_some(last)
    }

    /// The token of each parameter's name, where it has one.
    pub fn parameter_names(code: &Code, open: usize) -> Vec<Option<usize>> {
        let parameters = Head::parameters(code, open).into_iter();
        parameters.map(|range| Head::parameter_name(code, range)).collect()
    }
}

/// Scopes and heads, each in the order of the text. Scope 0 is the file.
pub struct Outline {
    pub scopes: Vec<Scope>,
    pub heads: Vec<Head>,
}

/// What one declaration holds before its `;` or `{`.
#[derive(Default)]
struct PartialHead {
    start: usize,
    /// The keyword `class`, `struct`, `union` or `enum`.
    keyword: Option<usize>,
    /// A function's name and parenthesis.
    function: Option<(usize, usize)>,
    /// The last macro call, which is the head if nothing else is.
    macro_call: Option<(usize, usize)>,
    colon: Option<usize>,
    has_value: bool,
}

impl Outline {
    pub fn new(code: &Code) -> Outline {
        let kind = ScopeKind::Namespace;
        let path = String::new();
        let tokens = 0..code.end();
        let file = Scope {
            kind,
            path,
            name: None,
            bases: Vec::new(),
            tokens,
            parent: 0,
            is_unnamed: false,
            is_extern_c: false,
        };
        let mut outline = Outline { scopes: vec![file], heads: Vec::new() };
        outline.read(code, 0..code.end(), 0);
        outline
    }

    /// The innermost scope around a token.
    pub fn scope_at(&self, at: usize) -> &Scope {
        let mut scope =
            self.scopes.partition_point(|scope| scope.tokens.start <= at).saturating_sub(1);
        while scope != 0 && !self.scopes[scope].tokens.contains(&at) {
            scope = self.scopes[scope].parent;
        }
        &self.scopes[scope]
    }

    pub fn head_at(&self, at: usize) -> Option<&Head> {
        self.heads[..self.heads.partition_point(|head| head.start <= at)]
            .last()
            .filter(|head| at < head.end)
    }

    /// The tokens that stand directly in a namespace or a class, and in no function's head.
    pub fn outside_functions(&self, code: &Code) -> Vec<usize> {
        let mut tokens: Vec<usize> = code.level(0..code.end()).collect();
        for scope in &self.scopes[1..] {
            let open = code.level(scope.tokens.clone()).last().unwrap_or(scope.tokens.start);
            tokens.extend(code.level(code.inside(open)));
        }
        tokens.sort_unstable();
        // A macro's call with no `;` after it is taken into the head that follows.
        tokens.retain(|at| self.head_at(*at).is_none_or(|head| *at < head.name));
        tokens
    }

    /// The namespaces and classes whose names are visible at a token.
    pub fn path_at(&self, code: &Code, at: usize) -> String {
        let qualifier = self
            .head_at(at)
            .and_then(|head| Some(code.path(head.name).rsplit_once("::")?.0.to_owned()));
        join(&self.scope_at(at).path, &qualifier.unwrap_or_default())
    }

    fn read(&mut self, code: &Code, range: Range<usize>, scope: usize) {
        let mut at = range.start;
        let mut current = PartialHead { start: at, ..PartialHead::default() };
        while at < range.end {
            let mut next = code.next(at);
            let ends = match code.text(at) {
                ";" => {
                    let is_plain = !current.has_value
                        || matches!(code.before(at, 1), "0" | "default" | "delete");
                    if let Some((name, open)) = current.function
                        && is_plain
                        && is_declared(code, &current, name)
                    {
                        self.heads.push(Head {
                            scope,
                            start: current.start,
                            name,
                            open,
                            body: None,
                            end: next,
                        });
                    }
                    true
                }
                "{" => self.block(code, &current, at, scope),
                "namespace" if code.before(at, 1) != "using" => {
                    current =
                        PartialHead { start: at, keyword: Some(at), ..PartialHead::default() };
                    false
                }
                ":" if is_access(code.before(at, 1)) => true,
                _ => {
                    next = current.take(code, at).unwrap_or(next);
                    false
                }
            };
            at = next;
            if ends {
                current = PartialHead { start: at, ..PartialHead::default() };
            }
        }
    }

    /// Reads the block that opens at `open`, and tells whether it ends the declaration.
    fn block(&mut self, code: &Code, current: &PartialHead, open: usize, outer: usize) -> bool {
        let parent = &self.scopes[outer];
        let mut scope = Scope {
            kind: ScopeKind::Namespace,
            path: parent.path.clone(),
            name: None,
            bases: Vec::new(),
            tokens: current.start..code.next(open),
            parent: outer,
            is_unnamed: parent.is_unnamed,
            is_extern_c: parent.is_extern_c,
        };
        // In `struct Point make() {`, the keyword only belongs to the result's type.
        let keyword = if current.function.is_some() { None } else { current.keyword };
        match keyword.map(|at| code.text(at)) {
            _ if current.has_value => return false,
            _ if code.before(open, 2) == "extern" => {
                scope.is_extern_c = code.before(open, 1) == "\"C\""
            }
            Some("enum") => return false,
            Some("namespace") => match namespace_name(code, current.start + 1..open) {
                Some(last) => scope.path = join(&scope.path, &code.path(last)),
                None => scope.is_unnamed = true,
            },
            Some(_) => {
                let mut last = current.colon.unwrap_or(open) - 1;
                last = code.before_angles(last - usize::from(code.is(last, "final")));
                scope.name = code.word(last).is_some_and(|word| !is_keyword(word)).then_some(last);
                scope.path =
                    join(&scope.path, &scope.name.map(|name| code.path(name)).unwrap_or_default());
                let bases =
                    current.colon.map(|colon| code.split(colon + 1..open)).unwrap_or_default();
                scope.bases = bases
                    .iter()
                    .map(|base| code.before_angles(base.end - 1))
                    .filter(|&at| code.word(at).is_some())
                    .collect();
                (scope.kind, scope.is_extern_c) = (ScopeKind::Class, false);
            }
            None => {
                // As in `A() : member{1} {`.
                let starts_member = current.colon.is_some()
                    && (code.word(open - 1).is_some() || code.before(open, 1) == ">");
                if starts_member {
                    return false;
                }
                if let Some((name, parenthesis)) = current.function.or(current.macro_call) {
                    let start = current.start;
                    let end = code.next(open);
                    self.heads.push(Head {
                        scope: outer,
                        start,
                        name,
                        open: parenthesis,
                        body: Some(open),
                        end,
                    });
                }
                return true;
            }
        }
        self.scopes.push(scope);
        self.read(code, code.inside(open), self.scopes.len() - 1);
        true
    }
}

impl PartialHead {
    /// Notes the token at `at`, and gives the next one to look at if some are to be skipped.
    fn take(&mut self, code: &Code, at: usize) -> Option<usize> {
        let word = code.text(at);
        match word {
            _ if self.has_value => return None,
            "=" => self.has_value = true,
            ":" => self.colon = self.colon.or(Some(at)),
            "class" | "struct" | "union" | "enum"
                if self.keyword.is_none() && self.function.is_none() =>
            {
                (self.keyword, self.colon) = (Some(at), None);
            }
            // `int (*hook(void))(int)` declares `hook`, which returns a pointer to a function.
            "(" if self.function.is_none()
                && code.is(at + 1, "*")
                && code.word(at + 2).is_some()
                && code.is(at + 3, "(")
                && code.is(code.next(at), "(") =>
            {
                self.function = Some((at + 2, at + 3));
            }
            "template" => return Some(code.after_angles(at + 1)),
            "operator" if self.function.is_none() => {
                // `using Base::operator=;` has no parameters.
                let mut head = (at + 2..at + 10).take_while(|&next| !code.is(next, ";"));
                let open = head.find(|&open| code.is(open, "("))?;
                self.function = Some((at, open));
                return Some(open);
            }
            _ if code.is_kind(at, TokenKind::Word) => return Some(self.take_name(code, at)),
            _ => {}
        }
        None
    }

    fn take_name(&mut self, code: &Code, at: usize) -> usize {
        let word = code.text(at);
        let open = code.after_angles(at + 1);
        let is_attribute = is_keyword(word) || (word.starts_with("__") && word.ends_with("__"));
        let follows_call =
            code.before(at, 1) == "." || self.colon.is_some() || self.function.is_some();
        if !code.is(open, "(") || is_attribute || follows_call {
            return open;
        }
        let after = code.next(open);
        let has_type = at > self.start
            && (code.word(at - 1).is_some_and(is_keyword)
                || matches!(code.before(at, 1), "::" | "*" | "&")
                // `Ptr<Matrix> GEMM(…)`, but not `template <class T> DECLARE_OP(T)`
                || (code.before(at, 1) == ">" && !word.contains('_')));
        // `instantiate(float) kernel void blur(…)`, where a macro in lower case has no `;`.
        let is_first =
            at == self.start || self.macro_call.is_some_and(|(_, open)| code.next(open) == at);
        let is_another = |word: &str| {
            word.starts_with(char::is_lowercase) && !is_keyword(word) && code.is(after + 1, "(")
        };
        let starts_declaration = matches!(code.text(after), "kernel" | "template" | "void" | "[")
            || is_another(code.text(after));
        if is_first && starts_declaration && word.starts_with(char::is_lowercase) {
            self.macro_call = Some((at, open));
        } else if !is_macro_like(word)
            || (has_type && matches!(code.text(after), "{" | ";" | "const"))
        {
            self.function = Some((at, open));
        } else if code.is(after, "(")
            && (after == open + 3 || (after == open + 5 && word.ends_with("FUNC2")))
            && code.word(open + 1).is_some()
        {
            // `MACRO(name)(…)`, or `MACRO_FUNC2(name, overload)(…)`.
            self.function = Some((open + 1, after));
        } else if at == self.start && registers(word.as_bytes()) && code.word(after).is_some() {
            // `REGISTER_DISPATCH(stub, &f)` needs no `;`, and is no part of the function after it.
            self.start = after;
        } else {
            self.macro_call = Some((at, open));
        }
        open
    }
}

/// Whether `name(…);` declares a function, and is no call, type alias or constructed variable.
fn is_declared(code: &Code, declaration: &PartialHead, name: usize) -> bool {
    let first_argument = name + 2;
    let is_literal = code.is_kind(first_argument, TokenKind::Text)
        || code.is_kind(first_argument, TokenKind::Number);
    let is_alias =
        matches!(code.text(declaration.start), "typedef" | "using" | "friend" | "return");
    code.path_start(name) > declaration.start
        && !is_literal
        && !is_alias
        && !code.is(first_argument, "*")
}

/// The last word of the name between `namespace` and its brace. An attribute may stand before or
/// after it, written out or as a macro: `API oven`, `[[deprecated]] oven`, `oven VISIBLE(default)`.
fn namespace_name(code: &Code, head: Range<usize>) -> Option<usize> {
    let is_name = |at: &usize| {
        code.word(*at).is_some()
            && !matches!(code.text(at + 1), "(" | "::")
            && !code.is(*at, "inline")
    };
    let names: Vec<usize> = code.level(head).filter(is_name).collect();
    // If all look like macros, as in `namespace API ML`, the attribute is the first.
    let is_plain = |at: &&usize| !is_macro_like(code.text(**at)) || !code.text(**at).contains('_');
    names.iter().rfind(is_plain).or(names.last()).copied()
}

fn join(outer: &str, inner: &str) -> String {
    [outer, if outer.is_empty() || inner.is_empty() { "" } else { "::" }, inner].concat()
}
