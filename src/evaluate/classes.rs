//! Looking a name up in a class, in Python's method resolution order.

use super::leads::{self, Candidate, Ground, Lead};
use super::outcome::Outcome;
use super::state::{Ancestor, Evaluate, Question};
use super::text::Text;
use super::value::{Alternative, Closure, Definition, Expression, FrameId, Given, Lazy, Value};
use crate::model::python::{Node, NodeId, Receiver, find_sorted};
use crate::model::{Callable, CallableId, FileId, Form, Key, Kind, Owner, Presence, Role};
use crate::source::{Language, limits};
use std::rc::Rc;

/// What an attribute is asked of.
#[derive(Clone, Copy)]
pub enum Through {
    Class,
    /// With the frame of its `__init__`, if that is known.
    Instance(Option<FrameId>),
    /// `super()`, which passes over the class itself.
    Super,
}

/// A class and its bases, by C3 linearisation: with `A(B, C)` and `B(D)` it is `A, B, D, C`.
fn ancestors<'a>(ev: &impl Evaluate<'a>, class: Definition) -> Rc<[Ancestor]> {
    let state = ev.state();
    let linearise = || {
        let bases = state.module(class.file).class(class.id).map_or(&[][..], |body| &body.bases);
        let mut lists: Vec<Vec<Ancestor>> = Vec::new();
        for base in bases {
            for alternative in
                ev.value(Expression::new(class.file, *base)).contents().alternatives()
            {
                match alternative {
                    Alternative::Class(base) => lists.push(ancestors(ev, *base).to_vec()),
                    Alternative::Native { .. } | Alternative::Unknown => {
                        lists.push(vec![Ancestor::Other(alternative.clone().into())]);
                    }
                    _ => {}
                }
            }
        }
        lists.push(lists.iter().filter_map(|list| list.first().cloned()).collect());
        let mut order = merged(Ancestor::Class(class), lists);
        if order.len() > limits::LINK_DEPTH {
            state.catalog.note_limit(class.file, &limits::too_far());
        }
        order.splice(1..1, declaration(ev, class).map(Ancestor::Class));
        order.into()
    };
    let once = || state.once(Question::Ancestors(class), linearise).unwrap_or_default();
    state.step(&state.ancestors, class, once).unwrap_or_default()
}

/// The class in a `.pxd` file that has the fields of a `cdef class`.
fn declaration<'a>(ev: &impl Evaluate<'a>, class: Definition) -> Option<Definition> {
    let state = ev.state();
    let tree = state.catalog.tree();
    if !tree.file(class.file).language.is_cython() {
        return None;
    }
    let parts = state.cython.parts(*state.cython.mains(class.file).first()?);
    let is_header =
        |file: &FileId| *file != class.file && Language::is_cython_header(&tree.file(*file).name);
    let file = parts.iter().copied().find(is_header)?;
    let is_same =
        |own: &Callable| own.form == Form::Class && own.name() == state.callable(class).name();
    let number = state.facts(file).callables.iter().position(is_same)?;
    Some(Definition { file, id: CallableId(number as u32) })
}

/// Takes, again and again, the first head that is in no list's tail. Python refuses bases that
/// leave none; here the first head is taken all the same.
fn merged(class: Ancestor, mut lists: Vec<Vec<Ancestor>>) -> Vec<Ancestor> {
    let mut order = vec![class];
    while order.len() <= limits::LINK_DEPTH {
        lists.retain(|list| !list.is_empty());
        let mut heads = lists.iter().map(|list| &list[0]);
        let is_free = |head: &&Ancestor| lists.iter().all(|list| !list[1..].contains(head));
        let Some(next) = heads.clone().find(is_free).or(heads.next()).cloned() else { break };
        lists.iter_mut().for_each(|list| list.retain(|other| *other != next));
        order.push(next);
    }
    order
}

pub fn member<'a>(
    ev: &impl Evaluate<'a>,
    class: Definition,
    through: Through,
    name: &str,
) -> Value {
    let state = ev.state();
    let ancestors = ancestors(ev, class);
    let searched = ancestors.get(usize::from(matches!(through, Through::Super))..).unwrap_or(&[]);
    let frame = if let Through::Instance(frame) = through { frame } else { None };
    let classes = || {
        searched.iter().filter_map(|ancestor| match ancestor {
            Ancestor::Class(class) => Some(*class),
            Ancestor::Other(_) => None,
        })
    };
    // A field of a `cdef class` is what its declaration says, whoever stores into it.
    let is_compiled = |owner: &Definition| {
        let facts = state.facts(owner.file);
        let mut members = facts
            .python
            .class(owner.id)
            .into_iter()
            .flat_map(|body| find_sorted(&body.members, &facts.names, name));
        members.any(|node| matches!(facts.python.node(node), Node::Compiled { .. }))
    };
    let has_declaration = classes().any(|owner| is_compiled(&owner));
    for owner in classes() {
        let facts = state.facts(owner.file);
        let Some(body) = facts.python.class(owner.id) else { continue };
        let defined = find_sorted(&body.members, &facts.names, name).next();
        let stored: Vec<NodeId> = find_sorted(&body.stores, &facts.names, name).collect();
        if defined.is_none() && (stored.is_empty() || has_declaration) {
            continue;
        }
        let value = || {
            let defined = defined.map(|node| ev.value(Expression::new(owner.file, node)));
            let defined = defined.map(|value| value.map(|found| bind(ev, found, class, through)));
            let stored =
                stored.iter().map(|&node| ev.value(Expression { file: owner.file, node, frame }));
            Value::join(defined.into_iter().chain(stored))
        };
        return state.once(Question::Member(owner, name.into()), value).unwrap_or_default();
    }

    let (mut found, mut has_unknown_base) = (Vec::new(), false);
    for ancestor in searched {
        match ancestor {
            Ancestor::Class(class) => found.extend(reflected(ev, *class, name)),
            Ancestor::Other(base) => match base.alternatives() {
                [Alternative::Native { leads, .. }] => {
                    found.extend(leads::members(state.rules, leads, name))
                }
                _ => has_unknown_base = true,
            },
        }
    }
    if !found.is_empty() {
        return Value::native(found);
    }
    let annotated = classes().find_map(|owner| {
        let facts = state.facts(owner.file);
        let node = find_sorted(&facts.python.class(owner.id)?.fields, &facts.names, name).next()?;
        Some(Expression::new(owner.file, node))
    });
    if let Some(field) = annotated {
        return ev.value(field);
    }
    if matches!(through, Through::Instance(_)) && !name.starts_with("__") {
        let ask = || forwarded(ev, class.file, &member(ev, class, through, "__getattr__"), name);
        let question = Question::Member(class, "__getattr__()".into());
        if let Some(value) = state.once(question, ask).flatten() {
            return value;
        }
    }
    if has_unknown_base {
        return Value::native(vec![leads::guess(name, Ground::Unknown)]);
    }
    Value::unknown()
}

/// The expressions that a class, or the nearest of its bases, gives to an attribute. If that is
/// only `None`, it is left to the derived classes, and those in the same file count.
pub fn bindings<'a>(ev: &impl Evaluate<'a>, class: Definition, name: &str) -> Vec<Expression> {
    let own = |owner: Definition| -> Vec<Expression> {
        let facts = ev.state().facts(owner.file);
        let lists = facts.python.class(owner.id).map(|body| [&body.members, &body.stores]);
        let nodes =
            lists.into_iter().flatten().flat_map(|all| find_sorted(all, &facts.names, name));
        nodes.map(|node| Expression::new(owner.file, node)).collect()
    };
    let mut found = Vec::new();
    for ancestor in ancestors(ev, class).iter() {
        if let Ancestor::Class(owner) = ancestor
            && found.is_empty()
        {
            found = own(*owner);
        }
    }
    if found.iter().all(|bound| bound.node == NodeId::NONE) {
        for id in (0..ev.state().module(class.file).bodies.len() as u32).map(CallableId) {
            let (derived, bound) = (Definition { id, ..class }, own(Definition { id, ..class }));
            if !bound.is_empty() && ancestors(ev, derived).contains(&Ancestor::Class(class)) {
                found.extend(bound);
            }
        }
    }
    found
}

/// What the `__getattr__` of a class or module gives for `name`, if it hands the name on to
/// something native.
pub fn forwarded<'a>(
    ev: &impl Evaluate<'a>,
    from: FileId,
    method: &Value,
    name: &str,
) -> Option<Value> {
    method.definitions().next()?;
    let text = Alternative::Text(Text::known(name, None)).into();
    let result = ev.call(from, method, &[Given::Position(Lazy::Ready(text))]);
    let same = result.natives(|lead| lead.name() == name).map(|native| match native {
        Alternative::Native { leads, .. } => Value::native(leads::softened(leads)),
        _ => Value::default(),
    });
    (!same.is_empty()).then_some(same)
}

/// A function in a class takes its receiver, and a property is called.
fn bind<'a>(
    ev: &impl Evaluate<'a>,
    found: &Alternative,
    class: Definition,
    through: Through,
) -> Value {
    let Alternative::Function(closure) = found else { return found.clone().into() };
    let function = ev.state().module(closure.function.file).function(closure.function.id);
    let kind = function.map_or(Receiver::None, |function| function.receiver);
    let receiver = match (kind, through) {
        (Receiver::Class, _) => Alternative::Class(class),
        (Receiver::None, _) | (Receiver::Instance, Through::Class) => return found.clone().into(),
        (_, Through::Instance(frame)) => Alternative::Instance(class, frame),
        (_, Through::Class | Through::Super) => Alternative::Instance(class, None),
    };
    let bound = [Given::Position(Lazy::Ready(receiver.into()))].into();
    let method = Alternative::Function(Closure { bound, ..closure.clone() }).into();
    if kind == Receiver::Property { ev.call(class.file, &method, &[]) } else { method }
}

/// A class that is registered under a type key has the reflected members of its C++ class.
fn reflected<'a>(ev: &impl Evaluate<'a>, class: Definition, name: &str) -> Vec<Lead> {
    let state = ev.state();
    let decorators =
        state.module(class.file).class(class.id).map_or(&[][..], |body| &body.decorators);
    let mut leads = Vec::new();
    for outcomes in decorators.iter().map(|call| ev.outcomes(class.file, *call)) {
        for outcome in outcomes.iter() {
            if let Outcome::Fact(fact) = outcome
                && let Owner::Prefix(prefix) = &fact.owner
                && fact.role() == Role::Definition
            {
                for kind in [Kind::Field, Kind::Method] {
                    let table = state.rules.registry(&fact.dialect, kind);
                    let key = Key::new(
                        format!("{prefix}{}.{name}", fact.name),
                        kind,
                        table,
                        &fact.dialect,
                    );
                    leads.push(Lead::Key(Candidate::new(key, Presence::Possible)));
                }
            }
        }
    }
    leads
}
