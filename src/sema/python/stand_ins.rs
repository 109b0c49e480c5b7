//! Stand-ins: functions with an empty body, which a decorator replaces with native ones.
//!
//! ```python
//! @native("tank", symbol="tank_fill")
//! def fill(litres: int) -> int: ...
//! ```

use super::matching::rules_of;
use super::native::{Ground, NativeRef};
use super::value::{Alternative, Expression, Value};
use super::{Evaluator, seeds};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, CallableId, Facts, Placement};
use crate::source::{Span, is_word_byte};

/// The words that a stand-in's decorators are given, the likeliest to be its native name first:
/// keywords before positions, and the later before the earlier, which tends to name a module.
pub fn words_given(facts: &Facts, stand_in: NodeId) -> Vec<(&str, Span)> {
    let module = &facts.python;
    let mut words = Vec::new();
    for maker in module.decorators(stand_in).filter_map(|call| seeds::decorator_maker(module, call))
    {
        let mut arguments = module.calls.arguments(maker).to_vec();
        arguments.sort_by_key(|argument| matches!(argument.position, Placement::Keyword(_)));
        for argument in arguments.iter().rev() {
            let Node::Text(text) = module.node(argument.value) else { continue };
            let text = module.text(text);
            let word = &facts.names[text.value];
            if text.is_spelled && !word.is_empty() && word.bytes().all(is_word_byte) {
                words.push((word, text.span));
            }
        }
    }
    words
}

/// Whether a decorator is known to do something else than bind: it is a library's, as
/// `pytest.fixture` and `register_fake(…)` are.
fn is_of_library(ev: &Evaluator, at: Expression, call: CallId) -> bool {
    let module = ev.module(at.file);
    let named = seeds::decorator_maker(module, call).unwrap_or(call);
    let is_foreign = |native: &NativeRef| match native {
        NativeRef::Path(path) => path.is_foreign(ev.rules),
        _ => false,
    };
    let decorator = ev.value(at.with(module.calls[named].callee));
    let mut rules = decorator.alternatives().iter().flat_map(|it| rules_of(ev, it));
    rules.any(|rule| !rule.is_own()) || !decorator.natives(is_foreign).is_empty()
}

/// What the name of a stand-in holds: the function, and the native one that may replace it.
pub fn value(ev: &Evaluator, at: Expression, function: CallableId) -> Value {
    let facts = ev.facts(at.file);
    let module = &facts.python;
    let Node::Decorated { original, .. } = module.node(at.node) else { return Value::unknown() };
    let original = ev.value(at.with(original));

    let mut decorated = at.node;
    let mut may_replace = false;
    for call in module.decorators(at.node) {
        let Node::Decorated { result, .. } = module.node(decorated) else { break };
        decorated = module.calls.arguments(call)[0].value;
        if is_of_library(ev, at, call) {
            continue;
        }
        let result = ev.value(at.with(result));
        let followed = result.natives(|native| match native {
            NativeRef::Path(path) => !path.is_on_object,
            NativeRef::Key(_) => true,
            NativeRef::Member { .. } | NativeRef::Guess(_) => false,
        });
        if !followed.is_empty() {
            return Value::join([original, followed.renamed()]);
        }
        may_replace |= result != original;
    }
    if !may_replace {
        return original;
    }
    let words = words_given(facts, at.node).into_iter().map(|(word, _)| word);
    let names = words.chain([facts.callable(function).name()]);
    let refs = names.map(|name| NativeRef::guess(name, Ground::StandIn, None)).collect();
    Value::join([original, Alternative::Native { refs, is_direct: false }.into()])
}
