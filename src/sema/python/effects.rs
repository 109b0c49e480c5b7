//! Following a call through wrappers to the rules that it ends in.

use super::Evaluator;
use super::attributes::attribute;
use super::budget::Question;
use super::callers::name_of;
use super::calls::frame;
use super::matching::{find, numbered_arguments, rules_of};
use super::outcome::{NamedAttribute, Outcome};
use super::registration::Registration;
use super::seeds;
use super::summaries::{End, arguments_made_from, entry, is_sink, parameters_given, routes};
use super::text::TextPiece;
use super::value::{Alternative, Expression, Given, PyDef, Value};
use crate::model::python::NodeId;
use crate::model::{CallId, FileId, GapCause, Handle, HandleRoot, Kind, NameGap, OpenName, Table};
use crate::source::limits::{self, Limit};
use std::rc::Rc;

/// Where the walk stands.
#[derive(Clone)]
struct WalkState {
    /// The file and frame of the calls.
    at: Expression,
    /// The function that was entered, and those of its parameters that hold a seed. Nothing at the
    /// origin, whose arguments are asked for their seeds.
    carriers: Option<(PyDef, Vec<usize>)>,
    /// What the result of the call decorates.
    subject: Option<Value>,
    is_guarded: bool,
    /// The functions that were entered, the outermost first.
    wrappers: Vec<PyDef>,
}

struct EffectWalk<'e, 'a> {
    ev: &'e Evaluator<'a>,
    file: FileId,
    origin: CallId,
    goal: End,
    outcomes: Vec<Outcome>,
    calls: usize,
    is_cut_short: bool,
}

/// What a call registers or looks up with the seeds that it has: at least all that `goal` asks for.
pub fn outcomes(ev: &Evaluator, file: FileId, origin: CallId, goal: End) -> Rc<[Outcome]> {
    let walk = || {
        let mut walk = EffectWalk {
            ev,
            file,
            origin,
            goal,
            outcomes: Vec::new(),
            calls: 0,
            is_cut_short: false,
        };
        let at = Expression::new(file, NodeId::UNKNOWN);
        walk.call(
            origin,
            WalkState {
                at,
                carriers: None,
                subject: None,
                is_guarded: false,
                wrappers: Vec::new(),
            },
        );
        walk.outcomes.into()
    };
    let once = || ev.once(Question::Outcomes(file, origin), walk).unwrap_or_default();
    ev.step(|memos| &memos.outcomes, (file, origin, goal), once).unwrap_or_default()
}

impl EffectWalk<'_, '_> {
    fn call(&mut self, call: CallId, mut step: WalkState) {
        let ev = self.ev;
        let at = step.at;
        let module = ev.module(at.file);
        let context = module.context(call);
        self.calls += 1;
        if self.calls > limits::WRAPPED_CALLS {
            return self.note_limit();
        }
        if ev.value(at.with(context.condition)).is_false() {
            return;
        }
        step.is_guarded |= context.is_guarded;
        // `register("a")(f)` registers `f`.
        if let Some(maker) = seeds::decorator_maker(module, call) {
            let subject = Some(ev.value(at.with(module.calls.arguments(call)[0].value)));
            self.call(maker, WalkState { subject, ..step.clone() });
        }
        for callee in ev.value(at.with(module.calls[call].callee)).alternatives() {
            if is_sink(ev, callee) {
                let arguments =
                    numbered_arguments(ev, at, call).into_iter().map(|(_, given)| given);
                self.sink(callee, &arguments.collect::<Vec<_>>(), &step);
            } else {
                self.enter(callee, call, &step);
            }
        }
    }

    /// Warns of a key that the origin may make beyond a limit. A route that only ends in `getattr`
    /// nearly always has nothing to do with one.
    fn note_limit(&mut self) {
        if self.goal == End::Attribute || std::mem::replace(&mut self.is_cut_short, true) {
            return;
        }
        let facts = self.ev.facts(self.file);
        let origin = &facts.python.calls[self.origin];
        let name = name_of(facts, origin.callee).unwrap_or("call");
        self.ev.catalog.note_limit(self.file, &Limit::Wrappers.reason(name));
        let any_key = OpenName::Registered { prefix: String::new(), kind: Kind::Function };
        let any_operator = OpenName::any_in(Handle::of(HandleRoot::Unknown), Table::Dispatcher);
        for names in [any_key, any_operator] {
            let gap = NameGap { names, span: origin.span, cause: GapCause::ComputedName };
            self.outcomes.push(Outcome::Open(gap));
        }
    }

    fn sink(&mut self, callee: &Alternative, arguments: &[Given], step: &WalkState) {
        let ev = self.ev;
        if let Alternative::Standard(builtin) = callee {
            if self.goal == End::Attribute {
                self.attribute(builtin, arguments);
            }
            return;
        }
        // The first rule that finds a name in the arguments is the one that is meant. Libraries
        // share names such as `get_function`, so one that is not sure of its key lets others try.
        let mut is_found = false;
        for rule in rules_of(ev, callee) {
            if is_found && rule.presence().names_key() {
                continue;
            }
            let registration = Registration {
                rule,
                arguments,
                callee,
                subject: step.subject.as_ref(),
                is_guarded: step.is_guarded,
                file: self.file,
                origin: self.origin,
            };
            let outcomes = registration.apply(ev);
            is_found |= !outcomes.is_empty();
            self.outcomes.extend(outcomes);
            if is_found && rule.presence().names_key() {
                return;
            }
        }
    }

    /// `getattr(object, name)`, `hasattr(object, name)` or `setattr(object, name, value)`
    fn attribute(&mut self, builtin: &str, arguments: &[Given]) {
        let ev = self.ev;
        let argument = |number: usize| find(arguments, Some(number), &[]);
        let (Some(object), Some(names)) = (argument(0), argument(1)) else { return };
        let names = ev.force(names);
        let is_one_of_many = names.alternatives().len() > 1;
        for text in names.texts() {
            let Some(name) = text.whole() else { continue };
            let span = match text.pieces() {
                [TextPiece::Known { written: Some(at), .. }] if at.file == self.file => {
                    Some(at.span)
                }
                _ => None,
            };
            let value = attribute(ev, &ev.force(object), &name, object.expression());
            let is_assigned = builtin == "setattr";
            self.outcomes.push(Outcome::Attribute(NamedAttribute {
                name,
                span,
                value,
                is_one_of_many,
                is_assigned,
            }));
        }
    }

    /// Goes into a Python function, along the routes of the parameters that get a seed.
    fn enter(&mut self, callee: &Alternative, call: CallId, step: &WalkState) {
        let ev = self.ev;
        let seeded = match &step.carriers {
            Some((function, parameters)) => arguments_made_from(ev, *function, parameters, call),
            None => self.arguments_with_seeds(call),
        };
        if seeded.is_empty() {
            return;
        }
        let Some(closure) = entry(ev, callee) else { return };
        let arguments = numbered_arguments(ev, step.at, call);
        let parameters = parameters_given(ev, &closure, &arguments, &seeded);
        let mut calls: Vec<CallId> = Vec::new();
        for &parameter in &parameters {
            let routes = routes(ev, closure.function, parameter);
            calls.extend(
                routes.calls.iter().filter(|(_, end)| *end >= self.goal).map(|(call, _)| call),
            );
        }
        if calls.is_empty() {
            return;
        }
        // A decorator with optional arguments calls itself once. Further rounds bring nothing new.
        if step.wrappers.iter().filter(|it| **it == closure.function).count() > 1 {
            return;
        }
        if step.wrappers.len() == limits::WRAPPERS {
            return self.note_limit();
        }
        calls.sort_unstable();
        calls.dedup();
        let arguments: Vec<Given> = arguments.into_iter().map(|(_, given)| given).collect();
        let frame = Some(frame(ev, &closure, &arguments));
        let inner = WalkState {
            at: Expression { file: closure.function.file, node: NodeId::UNKNOWN, frame },
            carriers: Some((closure.function, parameters)),
            wrappers: [&step.wrappers[..], &[closure.function]].concat(),
            ..step.clone()
        };
        for call in calls {
            self.call(call, inner.clone());
        }
    }

    /// The numbers of the arguments that have a seed, for a call in the origin's file.
    fn arguments_with_seeds(&self, call: CallId) -> Vec<usize> {
        let facts = self.ev.facts(self.file);
        let mut numbers = Vec::new();
        for (number, argument) in facts.python.calls.arguments(call).iter().enumerate() {
            seeds::of_argument(facts, call, argument.value, |_| numbers.push(number));
        }
        numbers.dedup();
        // A definition under a name that is not known leaves a gap.
        if numbers.is_empty() && self.goal == End::Definition {
            numbers.extend(0..facts.python.calls.arguments(call).len());
        }
        numbers
    }
}
