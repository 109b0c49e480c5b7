//! The rules for C++: calls, builder chains and assignments whose argument is a key.

use super::Reader;
use super::binding::bare;
use crate::model::{Binding, Effect, Fact, Kind, NameForm, Owner, Presence, Qualified, Role, Rule};
use crate::source::{Language, is_macro_like};
use crate::syntax::cpp::ScopeKind;
use crate::syntax::{Code, TokenKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How far a statement's surroundings are searched, so that reading stays linear.
const NEARBY: usize = 2000;

/// The name and the parenthesis of each call in `.a(…).b<T>(…)`, which starts at `at`.
pub fn chain<'c>(code: &'c Code, mut at: usize) -> impl Iterator<Item = (usize, usize)> + 'c {
    std::iter::from_fn(move || {
        let name = at + 1 + usize::from(code.is(at + 1, "template"));
        let open = code.after_angles(name + 1);
        let is_call =
            matches!(code.text(at), "." | "->") && code.word(name).is_some() && code.is(open, "(");
        at = code.next(open);
        is_call.then_some((name, open))
    })
}

impl<'a> Reader<'a> {
    pub(super) fn read_registries(&mut self) {
        let (code, rules) = (self.code, self.rules);
        let mut builders: FxHashMap<&str, usize> = FxHashMap::default();
        for (at, word) in (0..code.end()).filter_map(|at| Some((at, code.word(at)?))) {
            if let Some(&builder) = (code.is(at + 1, ".") && code.before(at, 1) != ".")
                .then(|| builders.get(word))
                .flatten()
            {
                self.builder_calls(builder, at + 1);
            }
            if rules.named(Language::Cpp, word).next().is_none() {
                continue;
            }
            let open = code.after_angles(at + 1);
            let mut named = rules.named(Language::Cpp, word).filter(|rule| rule.on.is_none());
            if code.is(open, "(") {
                let path = code.path(at);
                named
                    .find(|rule| rule.matches(&path))
                    .into_iter()
                    .for_each(|rule| self.call(rule, open, None));
            } else if let Some(rule) =
                named.find(|rule| code.is(open, "=") && rule.assign.iter().any(|name| name == word))
            {
                let end = code
                    .level(open..code.end())
                    .take(NEARBY)
                    .find(|&end| code.is(end, ";"))
                    .unwrap_or(open + 2);
                self.name(rule, open + 1..end)
                    .into_iter()
                    .for_each(|fact| self.register(rule, fact, at));
            }
            if rules.named(Language::Cpp, word).any(|rule| rule.on.as_deref() == Some(word)) {
                let start = code.path_start(at);
                let variable = code
                    .word(open)
                    .or(code.word(start.wrapping_sub(2)).filter(|_| code.before(start, 1) == "="));
                builders.extend(variable.map(|variable| (variable, at)));
                self.builder_calls(at, code.next(open));
            }
        }
        self.read_module_functions();
    }

    fn builder_calls(&mut self, builder: usize, from: usize) {
        let (code, rules) = (self.code, self.rules);
        for (name, open) in chain(code, from) {
            let applies = |rule: &&Rule| {
                rule.on.as_deref() == Some(code.text(builder)) && rule.matches(code.text(name))
            };
            rules
                .named(Language::Cpp, code.text(name))
                .find(applies)
                .into_iter()
                .for_each(|rule| self.call(rule, open, Some(builder)));
        }
    }

    fn call(&mut self, rule: &Rule, open: usize, builder: Option<usize>) {
        let code = self.code;
        let arguments = code.arguments(open);
        let Some(mut fact) =
            arguments.get(rule.argument).and_then(|range| self.name(rule, range.clone()))
        else {
            return;
        };
        let methods = || chain(code, code.next(open));
        let body = methods()
            .take(if rule.body.is_empty() { 0 } else { NEARBY })
            .find(|(name, _)| rule.body.iter().any(|body| code.is(*name, body)));
        let bound = body
            .map(|(_, open)| code.inside(open))
            .or(rule.binds.and_then(|number| arguments.get(number).cloned()));
        fact.bindings.extend(bound.and_then(|range| self.binding(range)));
        fact.secondary = !rule.describes.is_empty()
            && !methods().any(|(name, _)| rule.describes.iter().any(|mark| code.is(name, mark)));
        fact.overrides = !rule.describes.is_empty()
            || arguments.iter().any(|range| code.is(range.start, "true"));
        if rule.nullable && self.is_tested(open) {
            fact.presence = Presence::Tolerated;
        }
        if let Some(class) =
            builder.filter(|_| rule.member).and_then(|builder| code.path_end(builder + 2))
        {
            fact.owner = Owner::MemberOf(self.qualified(class));
        }
        let callee = code.before_angles(open - 1);
        if builder.is_none() && is_macro_like(code.text(callee)) && self.unit.is_spelled(callee) {
            fact.extent = fact.extent.join(self.unit.extent(callee..code.next(open)));
        }
        self.register(rule, fact, open);
    }

    /// Adds a fact. A type key stands for the class around it.
    fn register(&mut self, rule: &Rule, mut fact: Fact, at: usize) {
        let scope = self.outline.scope_at(at);
        if let Some(name) = scope.name.filter(|_| {
            rule.kind == Kind::Type
                && rule.role == Effect::Definition
                && scope.kind == ScopeKind::Class
        }) {
            let outer = &self.outline.scopes[scope.parent].path;
            fact.classes = [name]
                .iter()
                .chain(&scope.bases)
                .map(|&class| Qualified::new(self.code.path(class), outer))
                .collect();
            let head = self
                .code
                .level(scope.tokens.clone())
                .find(|&open| self.code.is(open, "{"))
                .unwrap_or(name + 1);
            let signature = Some(self.code.render(name.saturating_sub(1)..head));
            fact.bindings = vec![Binding::Here { span: self.unit.span(name), signature }];
        }
        self.add(fact);
    }

    /// The fact for the name that an argument spells.
    fn name(&mut self, rule: &Rule, argument: Range<usize>) -> Option<Fact> {
        let (code, range) = (self.code, bare(self.code, argument));
        let last =
            code.path_end(range.start).filter(|&last| code.after_angles(last + 1) == range.end);
        let prefix = Owner::Prefix(rule.prefix.clone());
        let (name, owner, tokens) = match (rule.name, code.string(range.clone()), last) {
            (NameForm::String, Some(text), _) => (text, prefix, range),
            (NameForm::Identifier, _, Some(last)) => {
                (code.text(last).to_owned(), prefix, last..last + 1)
            }
            (NameForm::Class, _, Some(last)) => {
                (code.text(last).to_owned(), Owner::Class(self.qualified(last)), last..last + 1)
            }
            (NameForm::String, _, Some(last)) if let Some(value) = self.own_constant(last) => {
                (value, prefix, last..last + 1)
            }
            (NameForm::String, _, Some(last)) if self.may_be_constant(last) => (
                code.text(last).to_owned(),
                Owner::Constant { path: self.qualified(last), prefix: rule.prefix.clone() },
                last..last + 1,
            ),
            _ => {
                if rule.role == Effect::Definition {
                    self.note_open_prefixes(range);
                }
                return None;
            }
        };
        Some(Fact {
            owner,
            presence: rule.presence(),
            ..self.fact(name, rule.site_role(), rule.kind, &rule.dialect, tokens)
        })
    }

    /// The value of a string constant that this function or this file declares.
    fn own_constant(&self, last: usize) -> Option<String> {
        let (code, word) = (self.code, self.code.text(last));
        let function = self
            .outline
            .head_at(last)
            .filter(|_| code.before(last, 1) != "::")
            .map_or(last, |head| head.open);
        if let Some(earlier) = (function..last)
            .rev()
            .take(NEARBY)
            .find(|&at| code.is(at, word) && self.is_declared(at))
        {
            let is_constant = (earlier.saturating_sub(6)..earlier)
                .any(|at| matches!(code.text(at), "const" | "constexpr"));
            return self.string_constant(earlier).filter(|_| is_constant);
        }
        let found = self
            .qualified(last)
            .best(self.facts.constants.iter().take(NEARBY), |constant| &constant.path);
        found.first().map(|constant| constant.value.clone())
    }

    fn is_declared(&self, at: usize) -> bool {
        matches!(self.code.before(at, 1), "*" | "&" | ">")
            || self.code.word(at.wrapping_sub(1)).is_some_and(|word| word != "return")
    }

    /// Whether a name that the file does not define is written like a constant, and not like a variable.
    fn may_be_constant(&self, last: usize) -> bool {
        let word = self.code.text(last);
        let has_k = word.strip_prefix('k').is_some_and(|rest| rest.starts_with(char::is_uppercase));
        has_k || is_macro_like(word) || self.code.before(last, 1) == "::"
    }

    /// A name that is computed at run time: notes the strings that it may start with.
    fn note_open_prefixes(&mut self, argument: Range<usize>) {
        let code = self.code;
        let function =
            self.outline.head_at(argument.start).map_or(argument.start, |head| head.start);
        let starts = (function..argument.end).rev().take(NEARBY).filter(|&at| {
            let after = at + 1 + usize::from(code.is(at + 1, ")"));
            code.is_kind(at, TokenKind::Text)
                && matches!(code.text(after), "+" | "<<")
                && code.tokens[at].text.len() > 4
        });
        self.facts.open_prefixes.extend(
            starts.map(|at| code.tokens[at].value()).filter(|prefix| !prefix.contains(' ')),
        );
    }

    /// Whether the caller of a look-up is ready for it to fail.
    fn is_tested(&self, open: usize) -> bool {
        let code = self.code;
        let (start, after) = (code.path_start(code.before_angles(open - 1)), code.next(open));
        let start = start - usize::from(code.before(start, 1) == "::");
        let is_test = |start: usize, after: usize| {
            let is_condition = code.before(start, 1) == "("
                && (code.before(start, 2) == "if"
                    || ["CHECK", "EXPECT", "ASSERT"]
                        .iter()
                        .any(|word| code.before(start, 2).contains(word)));
            let asks = code.is(after, ".")
                && matches!(code.text(after + 1), "has_value" | "value_or" | "defined");
            is_condition
                || asks
                || code.before(start, 1) == "!"
                || matches!(code.text(after), "==" | "!=" | "?" | "&&" | "||")
        };
        match code.before(start, 1) {
            "*" => false,
            "=" if code.is(after, ";") => {
                let end = self.outline.head_at(open).map_or(code.end(), |head| head.end);
                (after..end)
                    .take(NEARBY)
                    .any(|at| code.is(at, code.before(start, 2)) && is_test(at, at + 1))
            }
            _ => !matches!(code.text(after), "->" | ".") || is_test(start, after),
        }
    }

    /// `name == "run"` in a TVM module's `GetFunction`.
    fn read_module_functions(&mut self) {
        let code = self.code;
        for head in self.outline.heads.iter().filter(|head| code.is(head.name, "GetFunction")) {
            let Some(Some(parameter)) =
                crate::syntax::cpp::Head::parameter_names(code, head.open).first().copied()
            else {
                continue;
            };
            for at in (head.open..head.end).filter(|&at| {
                code.before(at, 1) == "==" && code.before(at, 2) == code.text(parameter)
            }) {
                if let Some(name) = code.string(at..at + 1) {
                    self.add(Fact {
                        overrides: true,
                        ..self.fact(name, Role::Definition, Kind::Method, "tvm", at..at + 1)
                    });
                }
            }
        }
    }
}
