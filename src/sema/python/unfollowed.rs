//! The definitions that Python makes in ways that cannot be followed.

use super::matching::{arguments, rules_of};
use super::outcome::Outcome;
use super::summaries::entry;
use super::value::{Alternative, Expression};
use super::{Evaluator, seeds};
use crate::model::python::Node;
use crate::model::{
    CallForm, CallId, Effect, Facts, FileId, GapCause, Handle, HandleRoot, Key, NameGap, OpenName,
    Rule, Table, Tag,
};
use crate::source::Language;

/// Whether a call hands on a parameter of a function that it stands in. What it defines is then
/// found at that function's calls.
pub fn forwards_parameter(facts: &Facts, call: CallId) -> bool {
    let module = &facts.python;
    let mut functions =
        std::iter::successors(module.calls[call].caller, |it| facts.callable(*it).outer);
    functions.any(|function| {
        let all = Vec::from_iter(0..facts.callable(function).signature.parameters().len());
        let mut arguments = module.calls.arguments(call).iter();
        arguments.any(|it| seeds::depends_on(module, it.value, function, &all))
    })
}

/// Whether a call may define an operator through a receiver that is not known: `library.define(schema)`,
/// or `registry.add("blur")` if some method `add` wraps a `define`.
fn defines_on_unknown(ev: &Evaluator, file: FileId, call: CallId) -> bool {
    let facts = ev.facts(file);
    let callee = facts.python.calls[call].callee;
    let Node::Attribute(receiver, name) = facts.python.node(callee) else { return false };
    let Some(first) = facts.python.calls.arguments(call).first() else { return false };
    // `@attrs.define` and `attrs.define(Point)` are another library's.
    if facts.python.calls[call].form == CallForm::Decorator
        || matches!(facts.python.node(receiver), Node::Import { level: 0, path, .. } if !facts.names[path].contains('.'))
    {
        return false;
    }
    let is_method = |rule: &Rule| rule.role == Effect::Definition && rule.on.is_some();
    let is_ruled = ev.rules.named(Language::Python, &facts.names[name]).any(is_method);
    let may_be_schema = |it: &Alternative| match it {
        // TorchScript's `define` takes source text.
        Alternative::Text(text) => {
            !text.start().trim_start().starts_with("def ")
                && text.whole().is_none_or(|it| it.contains("->") || !is_ruled)
        }
        _ => is_ruled,
    };
    let is_known = |it: &Alternative| !rules_of(ev, it).is_empty() || entry(ev, it).is_some();
    !ev.evaluate(file, callee).alternatives().iter().any(is_known)
        && ev.evaluate(file, first.value).alternatives().iter().any(may_be_schema)
}

/// The namespaces for which Python makes a library.
fn libraries(ev: &Evaluator) -> Vec<String> {
    let makers = ev.rules.calls.iter().filter(|rule| rule.role == Effect::Namespace);
    let mut names = Vec::new();
    for maker in makers.flat_map(|rule| rule.call.iter()).map(|path| Key::last_name(path)) {
        for file in ev.catalog.mentioning(&[Tag::Use.of(maker)]) {
            let facts = ev.facts(file);
            for call in facts.python.calls.ids() {
                let callee = facts.python.calls[call].callee;
                let Node::Spelled { path, .. } = facts.python.node(callee) else { continue };
                if Key::last_name(&facts.names[path]) != maker {
                    continue;
                }
                let at = Expression::new(file, callee);
                for value in ev.call(file, &ev.value(at), &arguments(ev, at, call)).alternatives() {
                    if let Alternative::Namespace(namespace) = value {
                        names.extend(namespace.name.as_deref().map(str::to_owned));
                    }
                }
            }
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// A `define` on an unknown object may fill any library that Python makes.
pub fn gaps(
    ev: &Evaluator,
    mut calls: impl Iterator<Item = (FileId, CallId)>,
) -> Vec<(FileId, Outcome)> {
    let Some((file, call)) = calls.find(|(file, call)| defines_on_unknown(ev, *file, *call)) else {
        return Vec::new();
    };
    let span = ev.module(file).calls[call].span;
    let gap = |namespace: String| {
        let names = OpenName::any_in(Handle::of(HandleRoot::Named(namespace)), Table::Dispatcher);
        (file, Outcome::Open(NameGap { names, span, cause: GapCause::UnknownMethod }))
    };
    libraries(ev).into_iter().map(gap).collect()
}
