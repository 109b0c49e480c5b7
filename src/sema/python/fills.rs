//! Calls that make the keys under a prefix attributes of a module: `_init_api("ir", __name__)`.

use super::Evaluator;
use super::budget::Question;
use super::matching::{arguments, find, name_argument};
use super::modules::PyModule;
use super::native::{self, Candidate, NativeRef};
use super::outcome::Fill;
use super::pieces;
use super::value::{Expression, Given, Value};
use crate::model::python::{Node, NodeId};
use crate::model::{Effect, FileId, Key, Needle, Presence, Rule, Rules, Tag};
use crate::source::Language;
use crate::source::spelling::names_module;
use std::rc::Rc;

/// The keys that exports or rules put into a module under `name`.
pub fn filled_members(ev: &Evaluator, module: &PyModule, name: &str) -> Vec<NativeRef> {
    let rules = ev.rules;
    let by_itself = module.file.map(|file| of_file(ev, file)).unwrap_or_default();
    let mut exports: Vec<Fill> =
        by_itself.iter().filter(|export| export.module.is_none()).cloned().collect();
    let is_ruled = rules.modules.iter().any(|rule| rule.loose && rule.matches(&module.dotted));
    if exports.is_empty() && !is_ruled {
        exports = from_elsewhere(ev, module, name);
    }
    let key = |export: &Fill| {
        let table = rules.registry(&export.dialect, export.kind);
        Key::new([&export.prefix, name].concat(), export.kind, table, &export.dialect)
    };
    let mut keys: Vec<Key> = exports.iter().map(key).collect();
    keys.dedup();
    if keys.is_empty() {
        return native::keys_by_rules(rules, &module.dotted, name);
    }
    keys.into_iter().map(|key| Candidate::spelled(key, Presence::Required).into()).collect()
}

/// What finds the calls that fill a module.
pub fn needles(rules: &Rules) -> Vec<Needle> {
    let exporting = |rule: &&Rule| rule.language == Language::Python && rule.role == Effect::Export;
    let calls = rules.calls.iter().filter(exporting).flat_map(|rule| rule.call.iter());
    calls.map(|call| Tag::Use.of(Key::last_name(call))).collect()
}

/// The exports with which other files fill a module. `name` is what the module was asked for.
fn from_elsewhere(ev: &Evaluator, module: &PyModule, name: &str) -> Vec<Fill> {
    let exporters = ev.tables.fillers.get_or_init(|| {
        let calls = needles(ev.rules);
        // The name's key is looked for next, and the same pass can serve that.
        if !calls.iter().all(|call| ev.catalog.is_at_hand(call)) {
            ev.catalog.expect(&[&calls[..], &pieces::needles(name), &[Tag::Use.of(name)]].concat());
        }
        ev.catalog.mentioning(&calls)
    });
    let mut exports = Vec::new();
    for &file in exporters {
        let fills = |export: &&Fill| {
            export.module.as_ref().is_some_and(|target| names_module(&module.dotted, target))
        };
        exports.extend(of_file(ev, file).iter().filter(fills).cloned());
    }
    exports
}

pub fn of_file(ev: &Evaluator, file: FileId) -> Rc<[Fill]> {
    ev.in_source(|ev| read_file(ev, file))
}

fn read_file(ev: &Evaluator, file: FileId) -> Rc<[Fill]> {
    let facts = ev.facts(file);
    let read = || {
        let mut exports = Vec::new();
        for call in facts.python.calls.ids() {
            let Node::Spelled { path, .. } = facts.python.node(facts.python.calls[call].callee)
            else {
                continue;
            };
            let mut rules = ev.rules.for_callee(&facts.names[path]);
            if let Some(rule) = rules.find(|rule| rule.role == Effect::Export) {
                let given = arguments(ev, Expression::new(file, NodeId::UNKNOWN), call);
                exports.extend(export(ev, file, rule, &given));
            }
        }
        exports.into()
    };
    let once = || ev.once(Question::Fills(file), read).unwrap_or_default();
    ev.step(|memos| &memos.fills, file, once).unwrap_or_default()
}

fn export<'a>(ev: &Evaluator<'a>, file: FileId, rule: &'a Rule, given: &[Given]) -> Option<Fill> {
    // `__name__` is the calling module, which is the one that is filled anyway.
    let written = |value: Value| {
        let text = value.texts().next()?;
        let (_, _, last) = text.placed().last()?;
        last.and(text.whole())
    };
    let namespace = name_argument(ev, rule, given)?;
    let other_keyword = given.iter().find_map(|argument| match argument {
        Given::Keyword(keyword, value) if !rule.keyword.iter().any(|it| it == &**keyword) => {
            Some(value)
        }
        _ => None,
    });
    let module = match find(given, rule.module, &[]).or(other_keyword) {
        _ if rule.module.is_none() => None,
        Some(target) => written(ev.force(target)),
        // `_init_api("pkg.graph")` fills the module of that name.
        None => written(namespace.clone()),
    };
    let own_path = ev.catalog.tree().path(file);
    let own_path =
        own_path.rsplit_once('.').map_or("", |(stem, _)| stem).trim_end_matches("/__init__");
    let is_own = |module: &String| names_module(&own_path.replace('/', "."), module);
    let namespace = namespace.texts().next()?.whole()?;
    let name =
        rule.strip.iter().find_map(|start| namespace.strip_prefix(start)).unwrap_or(&namespace);
    let is_bare = rule.bare.as_deref() == Some(name);
    Some(Fill {
        prefix: if is_bare { String::new() } else { format!("{}{name}.", rule.prefix) },
        module: module.filter(|module| !is_own(module)),
        kind: rule.kind,
        dialect: ev.dialect(file, &rule.dialect).to_owned(),
    })
}
