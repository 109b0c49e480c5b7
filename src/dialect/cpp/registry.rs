//! The rules for C++: calls, builder chains, assignments and comparisons that hold a key.

use super::arguments::{Method, chain};
use super::constants;
use super::reader::Reader;
use crate::model::{
    Backend, Binding, Calling, Definition, Detail, Fact, GapCause, KeyUse, Kind, Lookup, NameForm,
    OpenName, Owner, Presence, Qualified, Role, Rule, Signature, Spelling,
};
use crate::source::{Language, is_macro_like};
use crate::syntax::TokenKind;
use crate::syntax::cpp::{Head, ScopeKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How far a statement's surroundings are searched, so that reading stays linear.
const NEARBY: usize = 2000;

/// The function of a registration, and the name of the call that is given it.
struct RegisteredFunction {
    function: Range<usize>,
    by: usize,
}

pub fn read(reader: &mut Reader) {
    let code = reader.code;
    let rules = reader.rules;
    // The variables that hold a builder, each with the token of the builder's name.
    let mut builders: FxHashMap<&str, usize> = FxHashMap::default();
    for at in 0..code.end() {
        let Some(word) = code.word(at) else { continue };
        let is_receiver = code.is(at + 1, ".") && code.before(at, 1) != ".";
        if is_receiver && let Some(&builder) = builders.get(word) {
            reader.builder_calls(builder, at + 1);
        }
        if rules.named(Language::Cpp, word).next().is_none() {
            continue;
        }
        let mut open = code.after_angles(at + 1);
        // An object that registers when it is made: `Registration<Options> blur("blur", …);`
        if open > at + 1 && code.word(open).is_some() && code.is_kind(open + 2, TokenKind::Text) {
            open += 1;
        }
        let mut plain = rules.named(Language::Cpp, word).filter(|rule| rule.on.is_none());
        if code.is(open, "(") {
            let path = code.path(at);
            if let Some(rule) = plain.find(|rule| rule.matches(&path)) {
                reader.call(rule, open, None);
            }
        } else if code.is(open, "=")
            && let Some(rule) = plain.find(|rule| rule.assign.iter().any(|name| name == word))
        {
            reader.assignment(rule, open);
        }
        if rules.named(Language::Cpp, word).any(|rule| rule.on.as_deref() == Some(word)) {
            // `GlobalDef def;` or `auto def = GlobalDef();`
            let start = code.path_start(at);
            let assigned =
                if code.before(start, 1) == "=" { code.word(start.wrapping_sub(2)) } else { None };
            builders.extend(code.word(open).or(assigned).map(|variable| (variable, at)));
            reader.builder_calls(at, code.next(open));
        }
    }
    for head in &reader.outline.heads {
        let name = code.text(head.name);
        let compares = |rule: &&Rule| rule.compares.iter().any(|function| function == name);
        if let Some(rule) = rules.named(Language::Cpp, name).find(compares) {
            reader.comparisons(rule, head);
        }
        let returns = |rule: &&Rule| rule.returns.iter().any(|method| method == name);
        if let Some(rule) = rules.named(Language::Cpp, name).find(returns) {
            reader.returned(rule, head);
        }
    }
}

impl Reader<'_> {
    fn builder_calls(&mut self, builder: usize, from: usize) {
        let code = self.code;
        let rules = self.rules;
        for Method { name, open } in chain(code, from) {
            let applies = |rule: &&Rule| {
                rule.on.as_deref() == Some(code.text(builder)) && rule.matches(code.text(name))
            };
            if let Some(rule) = rules.named(Language::Cpp, code.text(name)).find(applies) {
                self.call(rule, open, Some(builder));
            }
        }
    }

    /// `_type_key = "ir.Span";`
    fn assignment(&mut self, rule: &Rule, equals: usize) {
        let code = self.code;
        let end = code.level(equals..code.end()).take(NEARBY).find(|&end| code.is(end, ";"));
        if let Some(fact) = self.name(rule, equals + 1..end.unwrap_or(equals + 2)) {
            self.register(fact, equals);
        }
    }

    /// `name == "run"`, where `name` is the function's first parameter.
    fn comparisons(&mut self, rule: &Rule, head: &Head) {
        let code = self.code;
        let Some(&Some(parameter)) = Head::parameter_names(code, head.open).first() else { return };
        for at in head.open..head.end {
            let is_compared =
                code.before(at, 1) == "==" && code.before(at, 2) == code.text(parameter);
            if is_compared
                && code.is_kind(at, TokenKind::Text)
                && let Some(mut fact) = self.name(rule, at..at + 1)
            {
                // Each class has a table of its own.
                if let Detail::Definition(definition) = &mut fact.detail {
                    definition.overrides = true;
                }
                self.add(fact);
            }
        }
    }

    /// `StringRef getName() const { return "blur"; }`
    fn returned(&mut self, rule: &Rule, head: &Head) {
        let code = self.code;
        let Some(body) = head.body.map(|open| code.inside(open)) else { return };
        let is_plain = code.is(body.start, "return")
            && code.is_kind(body.start + 1, TokenKind::Text)
            && Head::parameters(code, head.open).is_empty();
        if is_plain && let Some(mut fact) = self.name(rule, body.start + 1..body.end - 1) {
            if let Detail::Definition(definition) = &mut fact.detail {
                definition.bindings.extend(self.class_around(head.name));
                definition.overrides = rule.repeats;
            }
            self.add(fact);
        }
    }

    /// The class in whose body a token stands.
    fn class_around(&self, at: usize) -> Option<Binding> {
        let code = self.code;
        let scope = self.outline.scope_at(at);
        let name = scope.name.filter(|_| scope.kind == ScopeKind::Class)?;
        let brace = code.level(scope.tokens.clone()).find(|&open| code.is(open, "{"));
        let head = code.render(name.saturating_sub(1)..brace.unwrap_or(name + 1));
        let signature = Signature::without_parameters(head);
        Some(Binding::At { file: None, span: self.unit.span(name), signature })
    }

    fn call(&mut self, rule: &Rule, open: usize, builder: Option<usize>) {
        let code = self.code;
        let arguments = code.arguments(open);
        let Some(argument) = arguments.get(rule.argument) else { return };
        // The first argument of a call in the argument: `"Blur"` in `Name("Blur").Device(CPU)`.
        let given_to = |callee: &str| {
            let at = code
                .level(argument.clone())
                .find(|at| code.is(*at, callee) && code.is(at + 1, "("))?;
            code.arguments(at + 1).into_iter().next()
        };
        let Some(name) = rule.inside.as_deref().map_or(Some(argument.clone()), given_to) else {
            return;
        };
        let Some(mut fact) = self.name(rule, name) else { return };
        match &mut fact.detail {
            Detail::Definition(definition) => {
                if let Some(bound) = self.bound(rule, open, &arguments) {
                    definition.bindings.extend(self.binding(bound.function.clone()));
                    definition.calling = self.calling(rule, bound);
                }
                if !rule.parts.is_empty() {
                    definition.parts = chain(code, code.next(open))
                        .filter_map(|method| self.part(rule, method))
                        .collect();
                }
                let describes =
                    |method: Method| rule.describes.iter().any(|m| code.is(method.name, m));
                // A key that may be described in one place may be added to in others.
                let is_additive = !rule.describes.is_empty();
                definition.is_secondary =
                    is_additive && !chain(code, code.next(open)).any(describes);
                // As in `Register("name", /*override=*/true)`.
                let says_so = arguments.iter().any(|range| code.is(range.start, "true"));
                definition.overrides = is_additive || says_so || rule.repeats;
                definition.sign = rule.snake_case.then(|| rule.call[0].clone());
            }
            Detail::Implementation(kernel) => {
                let bound = self.bound(rule, open, &arguments);
                kernel.bindings.extend(bound.and_then(|bound| self.binding(bound.function)));
                if let Some(Backend::Fixed(method)) = &rule.backend {
                    kernel.backend = given_to(method)
                        .map(|device| code.text(device.end - 1).trim_matches('"').to_owned());
                }
            }
            Detail::Use(used) if rule.nullable && self.is_tested(open) => {
                used.presence = Presence::Tolerated;
            }
            Detail::Use(_) => {}
        }
        // `ObjectDef<SpanNode>().def_ro("line", …)`
        if rule.member
            && let Some(class) = builder.and_then(|builder| code.path_end(builder + 2))
        {
            fact.owner = Owner::MemberOf(self.qualified(class));
        }
        let callee = code.before_angles(open - 1);
        if builder.is_none() && is_macro_like(code.text(callee)) && self.unit.is_spelled(callee) {
            fact.place.extent = fact.place.extent.join(self.unit.extent(callee..code.next(open)));
        }
        self.register(fact, open);
    }

    /// The name and the function in `.set_attr<F>("FInferType", f)`.
    fn part(&self, rule: &Rule, method: Method) -> Option<(String, Binding)> {
        let code = self.code;
        let [name, function, ..] = &code.arguments(method.open)[..] else { return None };
        rule.parts.iter().find(|it| code.is(method.name, it))?;
        // `add_type_rel` names the relation, and not the part.
        let part = if code.is(method.name, "set_attr") {
            code.string(name.clone())?
        } else {
            code.text(method.name).trim_start_matches("add_").to_owned()
        };
        Some((part, self.binding(function.clone())?))
    }

    /// The code in a chained `.set_body(f)`, or else in the argument that the rule names.
    fn bound(
        &self,
        rule: &Rule,
        open: usize,
        arguments: &[Range<usize>],
    ) -> Option<RegisteredFunction> {
        let code = self.code;
        let is_body = |method: &Method| rule.body.iter().any(|body| code.is(method.name, body));
        let reach = if rule.body.is_empty() { 0 } else { NEARBY };
        match chain(code, code.next(open)).take(reach).find(is_body) {
            Some(method) => {
                Some(RegisteredFunction { function: code.inside(method.open), by: method.name })
            }
            None => {
                let function = arguments.get(rule.bound_position()?)?.clone();
                Some(RegisteredFunction { function, by: code.before_angles(open - 1) })
            }
        }
    }

    fn calling(&self, rule: &Rule, bound: RegisteredFunction) -> Calling {
        match self.rules.conventions.typed.get(self.code.text(bound.by)) {
            Some(object) if !rule.is_own() => self.typed(bound.function, *object),
            _ => Calling::Unknown,
        }
    }

    /// Adds a fact. A type key stands for the class around it.
    fn register(&mut self, mut fact: Fact, at: usize) {
        let code = self.code;
        let scope = self.outline.scope_at(at);
        if let Detail::Definition(definition) = &mut fact.detail
            && fact.kind == Kind::Type
            && scope.kind == ScopeKind::Class
            && let Some(name) = scope.name
        {
            let outer = &self.outline.scopes[scope.parent].path;
            let qualified = |class: &usize| Qualified::new(code.path(*class), outer);
            definition.classes = [name].iter().chain(&scope.bases).map(qualified).collect();
            definition.bindings = Vec::from_iter(self.class_around(at));
        }
        self.add(fact);
    }

    /// The fact for the name that an argument spells.
    fn name(&mut self, rule: &Rule, argument: Range<usize>) -> Option<Fact> {
        let code = self.code;
        let range = self.bare(argument);
        let detail = match rule.site_role()? {
            Role::Reference => Detail::Use(KeyUse::of_rule(rule)),
            Role::Definition => Detail::Definition(Definition::default()),
            role => Detail::of(role, Vec::new()),
        };
        let prefix = Owner::Prefix(rule.prefix.clone());
        if rule.name == NameForm::String
            && let Some(text) = code.string(range.clone())
        {
            let fact = self.fact(text, rule.kind, &rule.dialect, range, detail);
            return Some(Fact { owner: prefix, ..fact });
        }
        let is_whole = |last: &usize| code.after_angles(last + 1) == range.end;
        let Some(last) = code.path_end(range.start).filter(is_whole) else {
            self.note_open_name(rule, range);
            return None;
        };
        let word = code.text(last).to_owned();
        let (name, owner) = match rule.name {
            NameForm::Identifier => (word, prefix),
            NameForm::Class => (word, Owner::Class(self.qualified(last))),
            _ if let Some(value) = self.own_constant(last) => (value, prefix),
            _ if self.local(last).is_some() => {
                self.note_open_name(rule, range);
                return None;
            }
            // Whatever is no variable of this function may be a constant of another file.
            _ => {
                (word, Owner::Constant { path: self.qualified(last), prefix: rule.prefix.clone() })
            }
        };
        let mut fact = self.fact(name, rule.kind, &rule.dialect, last..last + 1, detail);
        if rule.name != NameForm::Identifier {
            fact.place.spelling = Spelling::Alias;
            fact.place.in_define = None;
        }
        Some(Fact { owner, ..fact })
    }

    /// The value of a string constant that this function or this file declares.
    pub(super) fn own_constant(&self, last: usize) -> Option<String> {
        if let Some(declaration) = self.local(last) {
            let qualifiers = self.code.slice(declaration.saturating_sub(6)..declaration);
            let is_constant = qualifiers.iter().any(|t| matches!(t.text, "const" | "constexpr"));
            return if is_constant { constants::value(self.code, declaration) } else { None };
        }
        let constants = self.facts.constants.iter().take(NEARBY);
        let found = Lookup::from(&self.qualified(last)).best(constants, |constant| &constant.path);
        found.first().map(|constant| constant.value.clone())
    }

    /// For a name that is computed at run time, notes the strings that it may start with: each
    /// `"codegen." + …` so far in the function.
    fn note_open_name(&mut self, rule: &Rule, argument: Range<usize>) {
        if rule.site_role() != Some(Role::Definition) {
            return;
        }
        let code = self.code;
        let start = self.outline.head_at(argument.start).map_or(argument.start, |head| head.start);
        for at in (start..argument.end).rev().take(NEARBY) {
            let after = at + 1 + usize::from(code.is(at + 1, ")"));
            if !code.is_kind(at, TokenKind::Text) || !matches!(code.text(after), "+" | "<<") {
                continue;
            }
            let prefix = code.tokens[at].value();
            if prefix.len() > 2 && !prefix.contains(' ') {
                let names = OpenName::Registered { prefix, kind: rule.kind };
                self.add_gap(names, argument.start, GapCause::ComputedName);
            }
        }
    }

    /// Whether the caller of a look-up is ready for it to fail.
    fn is_tested(&self, open: usize) -> bool {
        let code = self.code;
        let start = code.path_start(code.before_angles(open - 1));
        let after = code.next(open);
        let start = start - usize::from(code.before(start, 1) == "::");
        match code.before(start, 1) {
            // `(*Get("f"))(x)`
            "*" => false,
            // `auto* f = Get("f"); if (f) …`
            "=" if code.is(after, ";") => {
                let variable = code.before(start, 2);
                let end = self.outline.head_at(open).map_or(code.end(), |head| head.end);
                (after..end)
                    .take(NEARBY)
                    .any(|at| code.is(at, variable) && self.is_test(at..at + 1))
            }
            _ => !matches!(code.text(after), "->" | ".") || self.is_test(start..after),
        }
    }

    /// Whether an expression is tested: `if (x)`, `CHECK(x)`, `!x`, `x != nullptr`,
    /// `x.has_value()`.
    fn is_test(&self, tokens: Range<usize>) -> bool {
        let code = self.code;
        let assertions = &self.rules.conventions.assertions;
        let before = code.before(tokens.start, 1);
        let caller = code.before(tokens.start, 2);
        let is_condition = before == "("
            && (caller == "if" || assertions.iter().any(|word| caller.contains(word.as_str())));
        let is_asked = code.is(tokens.end, ".")
            && matches!(code.text(tokens.end + 1), "has_value" | "value_or" | "defined");
        let is_operand = matches!(code.text(tokens.end), "==" | "!=" | "?" | "&&" | "||");
        is_condition || is_asked || is_operand || before == "!"
    }
}
