//! One rule applied to one call's arguments: the names that it gives, and their facts.

use super::Evaluator;
use super::attributes::name_of;
use super::collections::element;
use super::matching::{find, parameter_name};
use super::outcome::Outcome;
use super::text::{Text, TextPiece};
use super::unfollowed::forwards_parameter;
use super::value::{Alternative, Expression, Given, Lazy, PyDef, RuleNamespace, Value};
use crate::dialect::torch;
use crate::model::{
    Backend, Binding, Binds, CallForm, CallId, Calling, Definition, Detail, Effect, Fact, FileId,
    Flag, GapCause, Handle, HandleRoot, Key, Kind, NameForm, NameGap, Object, OpenName, Owner,
    Place, Presence, Qualified, Role, Rule, Table,
};
use crate::source::{Span, limits, spelling};
use std::sync::Arc;

/// A call of a rule, and the call in the user's file that led to it.
pub struct Registration<'r, 'a> {
    pub rule: &'a Rule,
    pub arguments: &'r [Given],
    pub callee: &'r Alternative,
    /// What the call's result decorates.
    pub subject: Option<&'r Value>,
    /// Some call on the way catches a failure.
    pub is_guarded: bool,
    pub file: FileId,
    pub origin: CallId,
}

/// A name that was evaluated.
struct EvaluatedName {
    text: Text,
    /// What the name is the name of, as in `register_func(f)`.
    owner: Option<PyDef>,
}

impl<'a> Registration<'_, 'a> {
    pub fn apply(&self, ev: &Evaluator<'a>) -> Vec<Outcome> {
        let Some(role) = self.rule.site_role() else { return Vec::new() };
        let mut outcomes = Vec::new();
        for namespace in self.namespaces(ev) {
            for name in self.names(ev, role) {
                outcomes.extend(if self.rule.name == NameForm::Schema {
                    self.operator(ev, role, &name, namespace.clone())
                } else {
                    self.key(ev, role, &name)
                });
            }
        }
        soften_alternatives(&mut outcomes);
        outcomes
    }

    /// The namespaces that an operator without one goes into.
    fn namespaces(&self, ev: &Evaluator<'a>) -> Vec<HandleRoot> {
        let root = |namespace: &RuleNamespace| match &namespace.name {
            Some(name) => HandleRoot::Named(name.to_string()),
            None => HandleRoot::Unknown,
        };
        if self.rule.within.is_none() {
            return match self.callee {
                Alternative::Method(namespace, _) => vec![root(namespace)],
                _ => vec![HandleRoot::Unknown],
            };
        }
        let holder = find(self.arguments, self.rule.within, &[]).map(|holder| ev.force(holder));
        let roots = holder.iter().flat_map(Value::alternatives).filter_map(|holder| match holder {
            Alternative::Namespace(namespace) => Some(root(namespace)),
            _ => None,
        });
        roots.collect()
    }

    /// The argument at a position or under a keyword. For a project's rule, the callee's own
    /// parameter at that position is a keyword too.
    fn argument(
        &self,
        ev: &Evaluator<'a>,
        position: Option<usize>,
        keywords: &[String],
    ) -> Option<Value> {
        let mut given = find(self.arguments, position, keywords);
        if given.is_none() && self.rule.is_own() {
            let keyword = parameter_name(ev, self.callee, position?)?;
            given = find(self.arguments, None, &[keyword]);
        }
        Some(ev.force(given?))
    }

    /// The argument that `binds` means. Where nothing gives the keyword for its position, it is the
    /// only keyword argument that is a function.
    fn bound_argument(&self, ev: &Evaluator<'a>) -> Option<Value> {
        let position = match self.rule.binds.as_ref()? {
            Binds::Keyword(keyword) => {
                return self.argument(ev, None, std::slice::from_ref(keyword));
            }
            Binds::Position(position) => *position,
        };
        let customary = std::slice::from_ref(&ev.rules.conventions.binds);
        let given = self.argument(ev, Some(position), customary);
        if given.is_some()
            || !self.rule.is_own()
            || parameter_name(ev, self.callee, position).is_some()
        {
            return given;
        }
        let keywords = self.arguments.iter().filter_map(|given| match given {
            Given::Keyword(_, value) => Some(ev.force(value)),
            _ => None,
        });
        let mut functions = keywords.filter(|value| value.definitions().next().is_some());
        functions.next().filter(|_| functions.next().is_none())
    }

    fn names(&self, ev: &Evaluator<'a>, role: Role) -> Vec<EvaluatedName> {
        let given = self.argument(ev, Some(self.rule.argument), &self.rule.keyword);
        let mut value = given.unwrap_or_else(|| Alternative::None.into());
        if self.rule.name == NameForm::DictKeys {
            value = value.map(|given| match given {
                Alternative::Dict(_) => element(ev, given),
                _ => Value::default(),
            });
        }
        if role == Role::Definition && value.is_cut_short() {
            let reason = format!("has a name beyond the limit of {} values", limits::ALTERNATIVES);
            ev.catalog.note_limit(self.file, &reason);
        }
        let mut names: Vec<EvaluatedName> =
            value.texts().map(|text| EvaluatedName { text: text.clone(), owner: None }).collect();
        let is_unknown = |it: &Alternative| {
            matches!(
                it,
                Alternative::Unknown
                    | Alternative::Outside(_)
                    | Alternative::Native { .. }
                    | Alternative::Plain
            )
        };
        if self.rule.name == NameForm::Schema
            && value.alternatives().iter().any(is_unknown)
            && !forwards_parameter(ev.facts(self.file), self.origin)
        {
            names.push(EvaluatedName { text: Text::hole(), owner: None });
        }
        let may_name_itself = role == Role::Definition || self.rule.is_own();
        if may_name_itself && self.rule.name == NameForm::String && self.is_alone(ev) {
            // `register(f)` and a bare `@register()` take the name of what they register.
            let is_bare = value.alternatives().contains(&Alternative::None);
            let subject = if is_bare { self.subject } else { None };
            let subject = subject.into_iter().flat_map(Value::definitions);
            let named = |owner| EvaluatedName { text: name_of(ev, owner), owner: Some(owner) };
            names.extend(value.definitions().chain(subject).map(named));
        }
        names
    }

    /// Whether the name's argument comes with nothing but flags. `register(Tree, flatten)` and
    /// `register(Tree, namespace="a")` are some other library's calls, which take no name.
    fn is_alone(&self, ev: &Evaluator<'a>) -> bool {
        let next = find(self.arguments, Some(self.rule.argument + 1), &[]);
        let is_ruled = |keyword: &str| {
            keyword == ev.rules.conventions.binds
                || self.rule.is_own()
                || self.rule.keyword.iter().any(|it| it == keyword)
        };
        let keywords = self.arguments.iter().filter_map(|given| match given {
            Given::Keyword(keyword, value) if !is_ruled(keyword) => Some(value),
            _ => None,
        });
        let is_flag =
            |value: &Alternative| matches!(value, Alternative::None | Alternative::Bool(_));
        let is_text = |value: &Lazy| ev.force(value).texts().next().is_some();
        next.is_none_or(|next| ev.force(next).alternatives().iter().all(is_flag))
            && !keywords.into_iter().any(is_text)
    }

    fn is_set(&self, ev: &Evaluator<'a>, flag: &Flag) -> bool {
        let given = find(self.arguments, Some(flag.position), std::slice::from_ref(&flag.keyword));
        given.is_some_and(|given| !ev.force(given).is_false())
    }

    /// The functions or classes that are registered.
    fn bound(&self, ev: &Evaluator<'a>, name: &EvaluatedName) -> Vec<PyDef> {
        let mut bound: Vec<PyDef> = name.owner.into_iter().collect();
        if bound.is_empty() {
            bound.extend(self.bound_argument(ev).iter().flat_map(Value::definitions));
        }
        if bound.is_empty() {
            bound.extend(self.subject.iter().flat_map(|subject| subject.definitions()));
        }
        // A bare decorator that defines a key, by whichever way, defines it as its function.
        let calls = &ev.module(self.file).calls;
        let is_decorator = calls[self.origin].form == CallForm::Decorator;
        if bound.is_empty() && is_decorator && self.rule.role == Effect::Definition {
            let decorated = Expression::new(self.file, calls.arguments(self.origin)[0].value);
            bound.extend(ev.value(decorated).definitions());
        }
        bound
    }

    fn bindings(
        &self,
        ev: &Evaluator<'a>,
        role: Role,
        name: &EvaluatedName,
        place: &mut Place,
    ) -> Vec<Binding> {
        if role == Role::Reference && !self.rule.is_own() {
            return Vec::new();
        }
        let mut bindings = Vec::new();
        for definition in self.bound(ev, name) {
            let callable = ev.callable(definition);
            // A cursor on the name under a decorator is on the key.
            let arguments = ev.module(self.file).calls.arguments(self.origin);
            if definition.file == self.file
                && arguments.iter().any(|given| given.span == callable.span)
            {
                place.pieces.push(callable.span);
            }
            let span = callable.span;
            let signature = callable.signature.clone();
            bindings.push(Binding::At { file: Some(definition.file), span, signature });
        }
        bindings
    }

    /// The one function that a look-up adds to its key, as `register_fake` does. It is left out if
    /// it was given arguments already.
    fn added(&self, ev: &Evaluator<'a>) -> Option<Binding> {
        let value =
            self.bound_argument(ev).filter(|it| !it.is_false()).or(self.subject.cloned())?;
        let [Alternative::Function(closure)] = value.alternatives() else { return None };
        let callable = ev.callable(closure.function);
        let file = Some(closure.function.file);
        let signature = callable.signature.clone();
        closure.bound.is_empty().then_some(Binding::At { file, span: callable.span, signature })
    }

    /// The dispatch keys that the call may be given, as in `CPU, CUDA`.
    fn backend(&self, ev: &Evaluator<'a>) -> Option<String> {
        let Flag { keyword, position } = match self.rule.backend.as_ref()? {
            Backend::Fixed(name) => return Some(name.clone()),
            Backend::Argument(flag) => flag,
        };
        let given = self.argument(ev, Some(*position), std::slice::from_ref(keyword))?;
        let each = given.map(|given| match given {
            Alternative::Sequence(_) => element(ev, given),
            other => other.clone().into(),
        });
        let names: Vec<String> = each.texts().filter_map(Text::whole).collect();
        Some(names.join(", ")).filter(|joined| !joined.is_empty())
    }

    /// Gives parameters to an operator whose name comes without them. `custom_op` derives them from
    /// its function, unless it is given `schema="(Tensor x) -> Tensor"`.
    fn add_parameters(&self, ev: &Evaluator<'a>, name: &str, definition: &mut Definition) {
        let stated =
            self.argument(ev, Some(self.rule.argument + 1), &[torch::SCHEMA_KEYWORD.to_owned()]);
        let schema = stated.as_ref().and_then(|it| match it.alternatives() {
            [Alternative::Text(text)] => text.whole().filter(|it| it.trim_start().starts_with('(')),
            _ => None,
        });
        let has_keyword = find(self.arguments, None, &[torch::SCHEMA_KEYWORD.to_owned()]).is_some();
        if let Some(schema) = schema {
            definition.signature = torch::signature(&[name, schema.trim_start()].concat());
            definition.calling = Calling::Stated;
        } else if !definition.bindings.is_empty() && !has_keyword {
            definition.calling = Calling::Python(Object::None);
        }
    }

    /// Adds to a fact what the call's circumstances say.
    fn finished(&self, ev: &Evaluator<'a>, mut fact: Fact) -> Outcome {
        let rule = self.rule;
        match &mut fact.detail {
            // A registration in a function or a branch may never run, or run after the other is
            // removed.
            Detail::Definition(definition) => {
                if rule.name == NameForm::Schema && definition.signature.is_none() {
                    let name = match &fact.owner {
                        Owner::Handle(Handle { root: HandleRoot::Named(namespace), .. }) => {
                            format!("{namespace}::{}", fact.name)
                        }
                        Owner::Prefix(prefix) => format!("{prefix}{}", fact.name),
                        _ => fact.name.clone(),
                    };
                    self.add_parameters(ev, &name, definition);
                }
                definition.overrides |= rule.repeats
                    || !ev.module(self.file).context(self.origin).is_unconditional
                    || self.is_set(ev, &ev.rules.conventions.overrides);
            }
            Detail::Use(used) => {
                let is_lenient = self.is_guarded
                    || (rule.nullable && self.is_set(ev, &ev.rules.conventions.tolerates));
                used.presence = match rule.presence() {
                    Presence::Required if is_lenient => Presence::Tolerated,
                    presence => presence,
                };
                used.certainty = rule.certainty();
                used.backend = self.backend(ev);
                if used.backend.is_some() {
                    used.added = self.added(ev).map(Box::new);
                }
            }
            Detail::Implementation(kernel) => kernel.backend = self.backend(ev),
        }
        fact.dialect = ev.dialect(self.file, &rule.dialect).to_owned();
        Outcome::Fact(Arc::new(fact))
    }

    fn gap(&self, ev: &Evaluator<'a>, names: OpenName) -> Outcome {
        let span = ev.module(self.file).calls[self.origin].span;
        Outcome::Open(NameGap { names, span, cause: GapCause::ComputedName })
    }

    fn open(&self, ev: &Evaluator<'a>, role: Role, start: &str) -> Option<Outcome> {
        let prefix = [&self.rule.prefix, start].concat();
        let kind = self.rule.kind;
        (role == Role::Definition && !start.is_empty())
            .then(|| self.gap(ev, OpenName::Registered { prefix, kind }))
    }

    /// The outcome for an operator of which only the start is known, as `blur_` or `kiln::blur_`.
    fn open_operator(
        &self,
        ev: &Evaluator<'a>,
        role: Role,
        root: HandleRoot,
        start: &str,
    ) -> Option<Outcome> {
        let (root, prefix) = match start.split_once("::") {
            Some((Key::OPEN, rest)) => (HandleRoot::Unknown, rest),
            Some((namespace, rest)) => (HandleRoot::Named(namespace.to_owned()), rest),
            None => (root, start),
        };
        let owner = Handle::of(root);
        let prefix = spelling::head(prefix).to_owned();
        let open = OpenName::Member { owner, table: Table::Dispatcher, prefix };
        (role == Role::Definition).then(|| self.gap(ev, open))
    }

    /// Whether a name is beyond the limit. For a definition, that is warned of.
    fn is_too_long(&self, ev: &Evaluator<'a>, role: Role, name: &str) -> bool {
        let is_long = name.len() > limits::KEY_BYTES;
        if is_long && role == Role::Definition {
            ev.catalog.note_limit(self.file, &limits::too_long_key());
        }
        is_long
    }

    fn key(&self, ev: &Evaluator<'a>, role: Role, name: &EvaluatedName) -> Option<Outcome> {
        let rule = self.rule;
        let start = name.text.start();
        let whole = match start.split_once('<') {
            // `f"blur<{kind}>"`
            Some((template, _)) if rule.kind == Kind::Kernel => Some(template.to_owned()),
            _ => name.text.whole(),
        };
        let Some(text) = whole else { return self.open(ev, role, &start) };
        if text.contains('\n') || self.is_too_long(ev, role, &text) {
            return None;
        }
        let Some(mut place) = self.place(ev, &name.text, &text, spelling::last_word(&text)?) else {
            // It has no place here, but it is no missing key either.
            return self.open(ev, role, &text);
        };
        let bindings = self.bindings(ev, role, name, &mut place);
        let fact = Fact {
            table: ev.rules.table_of(&text, ev.dialect(self.file, &rule.dialect), rule.kind),
            name: if rule.kind == Kind::Kernel {
                Qualified::name_in(&text).to_owned()
            } else {
                text
            },
            owner: Owner::Prefix(rule.prefix.clone()),
            kind: rule.kind,
            dialect: String::new(),
            overload: None,
            place,
            detail: Detail::of(role, bindings),
        };
        Some(self.finished(ev, fact))
    }

    fn operator(
        &self,
        ev: &Evaluator<'a>,
        role: Role,
        name: &EvaluatedName,
        mut root: HandleRoot,
    ) -> Option<Outcome> {
        let mut text = name.text.clone();
        // `f"{namespace}::add"`
        if let Some(rest) = text.after_first_hole().filter(|rest| rest.start().starts_with("::")) {
            text = Text::known(Key::OPEN, None).followed_by(&rest);
            root = HandleRoot::Unknown;
        }
        let schema = text.start();
        // In `name + infer_schema(f)` the hole is the list of parameters; in `f"add_{kind}(…)"` it
        // is not.
        let ends_in_hole = text.pieces().iter().position(|piece| *piece == TextPiece::Hole)
            == Some(text.pieces().len() - 1);
        let is_named = text.whole().is_some()
            || schema.contains('(')
            || (ends_in_hole && schema.ends_with(|c: char| c.is_alphanumeric()));
        if !is_named {
            return self.open_operator(ev, role, root, &schema);
        }
        let head = spelling::head(&schema);
        let word = head.rsplit(':').next()?.split('.').next()?;
        if self.is_too_long(ev, role, word) {
            return None;
        }
        let Some(mut place) = self.place(ev, &text, &schema, word) else {
            return self.open_operator(ev, role, root, head);
        };
        let bindings = self.bindings(ev, role, name, &mut place);
        Some(self.finished(ev, torch::operator(&schema, role, place, Handle::of(root), bindings)?))
    }
}

/// Where branches make several names from one string, only one of them is made at run time. So none
/// is sure to be needed, or to collide.
fn soften_alternatives(outcomes: &mut [Outcome]) {
    let place = |outcome: &Outcome| match outcome {
        Outcome::Fact(fact) => Some(fact.place.span),
        _ => None,
    };
    let places: Vec<Span> = outcomes.iter().filter_map(place).collect();
    for outcome in outcomes {
        if let Outcome::Fact(fact) = outcome
            && places.iter().filter(|span| **span == fact.place.span).count() > 1
        {
            match &mut Arc::make_mut(fact).detail {
                Detail::Definition(definition) => definition.overrides = true,
                Detail::Use(used) if used.presence.names_key() => {
                    used.presence = Presence::Possible
                }
                _ => {}
            }
        }
    }
}
