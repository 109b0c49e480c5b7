//! A whole file: the start of the walk, and the facts that are left at its end.

use super::bound_names::shared_in;
use super::cython::Compiled;
use super::graph::ModuleBuilder;
use super::reader::{Flow, Reader};
use super::scopes::{ScopeId, Scopes};
use crate::model::python::{Body, Node, Use};
use crate::model::{Facts, Presence, Rules};
use crate::source::Language;
use crate::syntax::cython::{Lowered, lower};
use rustc_hash::FxHashSet;

pub fn read(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    read_with(path, text, rules, None)
}

pub fn read_cython(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    let lowered = lower(text)?;
    let mut facts = read_with(path, &lowered.python.text, rules, Some(&lowered))?;
    facts.move_spans(|span| lowered.python.origin(span));
    // A search knows only the `def` and `class` that Python has.
    facts.python.handed_on.clear();
    (facts.python.includes, facts.python.headers) = (lowered.includes, lowered.headers);
    Ok(facts)
}

fn read_with(
    path: &str,
    text: &str,
    rules: &Rules,
    lowered: Option<&Lowered>,
) -> Result<Facts, String> {
    let body = &crate::syntax::python::parse(text)?.into_syntax().body;
    let mut reader = Reader {
        path,
        text,
        rules,
        facts: Facts::default(),
        graph: ModuleBuilder::new(text.len()),
        scopes: Scopes::new(shared_in(body)),
        flow: Flow::START,
        pending: Vec::new(),
        returned: Vec::new(),
        yielded: Vec::new(),
        narrowings: Default::default(),
        with_context: Default::default(),
        probes: 0,
        probed: FxHashSet::default(),
        has_all_of_ctypes: false,
        compiled: lowered.map(Compiled::new),
    };
    if Language::is_stub(path) {
        reader.flow.described = Some(reader.graph.node(Node::Described));
    }
    reader.block(body);
    reader.read_pending();
    reader.scopes.current = ScopeId::MODULE;
    reader.graph.module.globals = reader.bindings();
    Ok(reader.finish())
}

impl Reader<'_> {
    fn finish(self) -> Facts {
        let Reader { mut facts, mut graph, scopes, probed, .. } = self;
        scopes.finish(&mut graph);
        let mut uses = std::mem::take(&mut graph.module.uses);
        let mut of_choices = Vec::new();
        uses.retain_mut(|used| {
            if probed.contains(&used.node) {
                used.presence = Presence::Tolerated;
            }
            if graph.may_be_native(used.node) || matches!(graph.get(used.node), Node::Parameter(..))
            {
                return true;
            }
            // A name that either of two imports may have bound is a use of each.
            for node in graph.alternatives(used.node) {
                if graph.may_be_native(node) {
                    let name = graph.module.last_name(node).unwrap_or(used.name);
                    of_choices.push(Use { node, name, ..*used });
                }
            }
            false
        });
        uses.append(&mut of_choices);
        uses.sort_by_key(|used| used.span);
        let mut module = graph.module;
        let names = graph.names.finish();
        module.uses = uses;
        module.handed_on.sort_unstable();
        module.handed_on.dedup();
        module.attributes.sort_unstable();
        module.attributes.dedup();
        module.annotated.sort_by_key(|(name, _)| &names[*name]);
        for body in &mut module.bodies {
            if let Body::Class(class) = body {
                class.stores.sort_by_key(|(name, _)| &names[*name]);
                class.fields.sort_by_key(|(name, _)| &names[*name]);
            }
        }
        module.shrink_to_fit();
        facts.callables.shrink_to_fit();
        Facts { python: module, names, ..facts }
    }
}
