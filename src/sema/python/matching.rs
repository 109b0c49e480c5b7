//! Which rules a callee's value is, and which arguments they take.

use super::Evaluator;
use super::native::NativeRef;

use super::value::{Alternative, Expression, Given, Lazy, PyDef, RuleNamespace, Value};
use crate::model::{CallId, Effect, Key, Placement, Rule};
use crate::source::Language;

/// The rules that match a callee, the earliest first.
pub fn rules_of<'a>(ev: &Evaluator<'a>, callee: &Alternative) -> Vec<&'a Rule> {
    let rules = ev.rules;
    match callee {
        Alternative::Spelled(path, _) => rules.for_callee(path).collect(),
        Alternative::Standard(path) => {
            rules.for_callee(path).filter(|rule| rule.role == Effect::Library).collect()
        }
        Alternative::Class(class) => of_definition(ev, *class),
        Alternative::Function(closure) => of_definition(ev, closure.function),
        Alternative::Method(namespace, name) => {
            let maker = &rules.calls[namespace.rule];
            let is_on_it = |on: &String| maker.call.iter().any(|call| Key::last_name(call) == on);
            let named = rules.named(Language::Python, name);
            named
                .filter(|rule| rule.on.as_ref().is_some_and(is_on_it) && rule.matches(name))
                .collect()
        }
        Alternative::Native { refs, .. } => {
            let mut matched = Vec::new();
            for native in refs.iter() {
                if let NativeRef::Path(path) = native
                    && !path.is_on_object
                {
                    matched.extend(rules.for_callee(&path.dotted));
                }
            }
            matched
        }
        _ => Vec::new(),
    }
}

/// The library's own function, where its source is in the workspace.
fn of_definition<'a>(ev: &Evaluator<'a>, definition: PyDef) -> Vec<&'a Rule> {
    let name = ev.callable(definition).name();
    if ev.rules.named(Language::Python, name).next().is_none() {
        return Vec::new();
    }
    let path = format!("{}.{name}", ev.modules.of(definition.file).dotted);
    ev.rules.for_callee(&path).collect()
}

/// A call's arguments, each with its number in the call. `*items` and `**options` are spread out
/// where their contents are known.
pub fn numbered_arguments(ev: &Evaluator, at: Expression, call: CallId) -> Vec<(usize, Given)> {
    let facts = ev.facts(at.file);
    let written = facts.python.calls.arguments(call);
    let mut all = Vec::with_capacity(written.len());
    for (number, argument) in written.iter().enumerate() {
        let expression = at.with(argument.value);
        match argument.position {
            Placement::Next => all.push((number, Given::Position(Lazy::Later(expression)))),
            Placement::Keyword(name) => {
                let given = Given::Keyword(facts.names[name].into(), Lazy::Later(expression));
                all.push((number, given));
            }
            Placement::Spread | Placement::SpreadKeywords => {
                let items = spread(ev, &ev.value(expression), argument.position);
                all.extend(items.into_iter().map(|given| (number, given)));
            }
        }
    }
    all
}

pub fn arguments(ev: &Evaluator, at: Expression, call: CallId) -> Vec<Given> {
    numbered_arguments(ev, at, call).into_iter().map(|(_, given)| given).collect()
}

fn spread(ev: &Evaluator, value: &Value, position: Placement) -> Vec<Given> {
    let keyword =
        |pair: &[Lazy]| match ev.force(&pair[0]).texts().next().and_then(|name| name.whole()) {
            Some(name) => Given::Keyword(name.into(), pair[1].clone()),
            None => Given::Unknown,
        };
    match (value.alternatives(), position) {
        ([Alternative::Sequence(items)], Placement::Spread) => {
            items.iter().cloned().map(Given::Position).collect()
        }
        ([Alternative::Dict(items)], Placement::SpreadKeywords) => {
            items.chunks(2).map(keyword).collect()
        }
        _ => vec![Given::Unknown],
    }
}

/// The argument at a position, or under one of some keywords.
pub fn find<'g>(
    given: &'g [Given],
    position: Option<usize>,
    keywords: &[String],
) -> Option<&'g Lazy> {
    let counted = given.iter().take_while(|argument| **argument != Given::Unknown);
    let mut positional = counted.filter_map(|argument| match argument {
        Given::Position(value) => Some(value),
        _ => None,
    });
    position.and_then(|position| positional.nth(position)).or_else(|| {
        given.iter().find_map(|argument| match argument {
            Given::Keyword(keyword, value) if keywords.iter().any(|other| other == &**keyword) => {
                Some(value)
            }
            _ => None,
        })
    })
}

/// The name of the parameter at a position, where the callee's source is in the workspace.
pub fn parameter_name(ev: &Evaluator, callee: &Alternative, position: usize) -> Option<String> {
    let value = match callee {
        Alternative::Spelled(_, value) => ev.value(*value),
        other => other.clone().into(),
    };
    value.alternatives().iter().find_map(|function| {
        let Alternative::Function(closure) = function else { return None };
        let signature = &ev.callable(closure.function).signature;
        let parameter = signature.parameters().get(closure.bound.len() + position)?;
        Some(parameter.name.of(&signature.text).to_owned())
    })
}

/// The value of the argument that holds a rule's name.
pub fn name_argument(ev: &Evaluator, rule: &Rule, given: &[Given]) -> Option<Value> {
    Some(ev.force(find(given, Some(rule.argument), &rule.keyword)?))
}

/// The objects that a rule with the role `namespace` returns.
pub fn namespaces(ev: &Evaluator, rule: &Rule, given: &[Given]) -> Value {
    let number = ev.rules.calls.iter().position(|other| std::ptr::eq(other, rule)).unwrap_or(0);
    name_argument(ev, rule, given).unwrap_or_else(Value::unknown).map(|name| {
        let name =
            if let Alternative::Text(text) = name { text.whole().map(Into::into) } else { None };
        Alternative::Namespace(RuleNamespace { rule: number, name }).into()
    })
}
