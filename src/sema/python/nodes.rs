//! The value of each kind of node.

use super::budget::Question;
use super::matching::arguments;
use super::text::{Text, TextSource};
use super::value::{Alternative, Closure, Expression, Lazy, PyDef, Value};
use super::{
    Evaluator, attributes, calls, collections, compiled, members, narrowing, parameters, protocols,
    stand_ins,
};
use crate::model::python::{Body, ListId, Node, NodeId, Test};
use crate::model::{CallableId, Names};
use crate::source::limits::Limit;

impl Evaluator<'_> {
    pub(super) fn compute(&self, at: Expression) -> Value {
        let file = at.file;
        let facts = self.facts(file);
        let module = &facts.python;
        let value = |node: NodeId| self.value(at.with(node));
        let contents = |node: NodeId| value(node).contents();
        let lazy = |list: ListId| {
            module.list(list).iter().map(|node| Lazy::Later(at.with(*node))).collect()
        };
        // A list may hold its own items: `self.hooks = [hook for hook in self.hooks if hook]`.
        let inside = |items: NodeId, take: &dyn Fn(&Alternative) -> Value| {
            let items = contents(items);
            self.once(Question::Cell(at), || items.map(take)).unwrap_or_default()
        };
        match module.node(at.node) {
            Node::Unknown => Value::unknown(),
            Node::LongList => {
                self.meet(Limit::ListItems);
                Value::unknown()
            }
            Node::Plain => Value::plain(),
            Node::Number => Alternative::Number.into(),
            Node::None => Alternative::None.into(),
            Node::Nothing => Value::default(),
            Node::True => Alternative::Bool(true).into(),
            Node::False => Alternative::Bool(false).into(),
            Node::Text(text) => {
                let text = module.text(text);
                let written = text.is_spelled.then_some(TextSource { file, span: text.span });
                Alternative::Text(Text::known(&facts.names[text.value], written)).into()
            }
            Node::ModuleName => {
                Alternative::Text(Text::known(&self.modules.of(file).dotted, None)).into()
            }
            Node::Concat(list) => {
                let operands: Vec<Value> = module.list(list).iter().map(|n| contents(*n)).collect();
                match (module.list(list), collections::sum(self, &operands)) {
                    ([_, _], sum) if operands.iter().any(protocols::may_be_object) => {
                        protocols::add_objects(self, sum, &operands[0], &operands[1])
                    }
                    (_, sum) => sum,
                }
            }
            Node::Sequence(list) => Alternative::Sequence(lazy(list)).into(),
            Node::Bag(list) => Alternative::Bag(lazy(list)).into(),
            Node::Dict(list) => Alternative::Dict(lazy(list)).into(),
            Node::Either(list) => Value::join(module.list(list).iter().map(|node| value(*node))),
            Node::Cell(cell) => self
                .once(Question::Cell(at), || value(module.cells[cell as usize]))
                .unwrap_or_default(),
            Node::When { test, .. } if value(test).is_false() => Value::default(),
            Node::When { value: inner, .. } => value(inner),
            Node::Test(..) | Node::Not(_) | Node::Both(..) => match self.truth(at) {
                Some(truth) => Alternative::Bool(truth).into(),
                None => Value::unknown(),
            },
            Node::Import { level, path } => {
                members::import(self, file, level.into(), &facts.names[path])
            }
            Node::Described => members::import_value(self.modules.described(file)),
            Node::Standard(name) => Alternative::Standard(facts.names[name].into()).into(),
            Node::Spelled { path, value } => {
                Alternative::Spelled(facts.names[path].into(), at.with(value)).into()
            }
            Node::Global(name) => members::global(self, file, &facts.names[name]),
            Node::Attribute(base, name) => {
                attributes::attribute(self, &value(base), &facts.names[name], Some(at.with(base)))
            }
            Node::Subscript(items, index) => inside(items, &|items| {
                let item = collections::subscript(self, items, &|| value(index));
                // The string in `library["name"]` is the symbol's own name.
                if let Alternative::Library(_) = items { item } else { item.renamed() }
            }),
            Node::Item(items, number) => {
                inside(items, &|it| collections::item(self, it, number as usize)).renamed()
            }
            Node::Element(items) => inside(items, &|it| collections::element(self, it)).renamed(),
            Node::Slice(items) => inside(items, &|items| match items {
                Alternative::Sequence(items) | Alternative::Bag(items) => {
                    Alternative::Bag(items.clone()).into()
                }
                _ => Value::unknown(),
            }),
            Node::Trimmed(name) => contents(name).map(|it| match it {
                Alternative::Text(text) => Alternative::Text(text.without_underscore()).into(),
                _ => Value::unknown(),
            }),
            Node::Entered(manager) => {
                contents(manager).map(|it| protocols::enter_manager(self, it))
            }
            Node::Operation(operator, left, right) => {
                protocols::operation(self, operator, at.with(left), at.with(right))
            }
            Node::Narrowed { value: subject, class } => {
                narrowing::narrow_to(self, &value(subject), &contents(class))
            }
            Node::Excluded { value: subject, class } => {
                narrowing::exclude_instances(self, &value(subject), &contents(class))
            }
            Node::Call(call) => {
                let callee = value(module.calls[call].callee);
                // Spreading the arguments takes their values, which are of no use to an unknown callee.
                if callee.alternatives() == [Alternative::Unknown] {
                    return callee;
                }
                self.call(file, &callee, &arguments(self, at, call))
            }
            Node::Parameter(function, number) => {
                parameters::value(self, at, function, number.into())
            }
            Node::Instance(class) => contents(class).map(|class| calls::instance_of(self, class)),
            Node::ClassOf(instance) => contents(instance).map(|instance| match instance {
                Alternative::Instance(class, _) => {
                    Value::join([Alternative::Class(*class).into(), Value::unknown()])
                }
                _ => Value::unknown(),
            }),
            Node::Super(id) => Alternative::Super(PyDef { file, id }).into(),
            Node::Renamed(inner) => value(inner).renamed(),
            Node::Defined(id) => self.value_of_definition(at, id),
            Node::Compiled { fact, value } => {
                compiled::value(self, at.with(value), &facts.facts[fact as usize])
            }
            Node::Decorated { .. } if let Some(id) = module.stand_in(at.node) => {
                stand_ins::value(self, at, id)
            }
            // A function that has a body of its own is still what its name means.
            Node::Decorated { original, .. } => value(original),
        }
    }

    fn value_of_definition(&self, at: Expression, id: CallableId) -> Value {
        let definition = PyDef { file: at.file, id };
        match self.module(at.file).bodies[id.0 as usize] {
            Body::Class(_) => Alternative::Class(definition).into(),
            Body::Function(_) => Alternative::Function(Closure {
                function: definition,
                outer: at.frame,
                bound: [].into(),
            })
            .into(),
        }
    }

    /// Whether a test holds, if the call's arguments decide that.
    fn truth(&self, at: Expression) -> Option<bool> {
        let module = self.module(at.file);
        let inner = |node: NodeId| match self.value(at.with(node)).alternatives() {
            [Alternative::Bool(truth)] => Some(*truth),
            _ => None,
        };
        match module.node(at.node) {
            Node::Not(test) => inner(test).map(|truth| !truth),
            Node::Both(first, second) => match (inner(first), inner(second)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (first, second) => first.and(second),
            },
            Node::Test(test, operand) => {
                let given = match module.node(operand) {
                    Node::Parameter(function, number) => {
                        parameters::argument_in_frame(self, at, function, number.into())?
                    }
                    _ => self.value(at.with(operand)).contents(),
                };
                let names = &self.facts(at.file).names;
                let mut verdicts =
                    given.alternatives().iter().map(|given| passes(test, given, names));
                let first = verdicts.next()??;
                verdicts.all(|verdict| verdict == Some(first)).then_some(first)
            }
            _ => None,
        }
    }
}

fn passes(test: Test, given: &Alternative, names: &Names) -> Option<bool> {
    let is_callable = matches!(given, Alternative::Function(_) | Alternative::Class(_));
    let is_literal =
        matches!(given, Alternative::None | Alternative::Bool(_) | Alternative::Text(_));
    if !is_callable && !is_literal && !matches!(given, Alternative::Namespace(_)) {
        return None;
    }
    Some(match (test, given) {
        (Test::IsNone, _) => *given == Alternative::None,
        (Test::IsString, _) => matches!(given, Alternative::Text(_)),
        (Test::IsCallable, _) => is_callable,
        (Test::Equals(other), Alternative::Text(text)) => text.whole()? == names[other],
        (Test::IsPrivate, Alternative::Text(text)) => text.whole()?.starts_with('_'),
        (Test::Equals(_) | Test::IsPrivate, _) => false,
        (Test::IsTrue, Alternative::None | Alternative::Bool(false)) => false,
        (Test::IsTrue, Alternative::Text(text)) if text.start().is_empty() => {
            !text.whole()?.is_empty()
        }
        (Test::IsTrue, _) => true,
    })
}
