//! Looking a name up in a class, in Python's method resolution order.

use super::ancestors::{self, Ancestor};
use super::budget::Question;
use super::callers::name_of;
use super::calls::{frame, initialiser};
use super::frames::Frame;
use super::matching::arguments;
use super::native::{self, AskedOf, Candidate, Ground, NativeRef};
use super::outcome::Outcome;
use super::seeds::{self, Depth};
use super::summaries::End;
use super::text::Text;
use super::value::{Alternative, Closure, Expression, FrameId, Given, Lazy, PyDef, Value};
use super::{Evaluator, Stage, effects, foreign_stores, typed};
use crate::model::python::{Class, Node, NodeId, Receiver, find_sorted};
use crate::model::{CallId, CallableId, FileId, Key, Kind, NameId, Owner, Presence, Role};
use crate::source::limits;
use std::rc::Rc;

/// What an attribute is asked of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Through {
    Class,
    /// With the frame of its `__init__`, if that is known.
    Instance(Option<FrameId>),
    /// `super()`, which passes over the class itself.
    Super,
}

pub fn member(ev: &Evaluator, class: PyDef, through: Through, name: &str) -> Value {
    let look_up = || {
        let ancestors = ancestors::of(ev, class);
        let searched = ancestors.get(usize::from(through == Through::Super)..).unwrap_or(&[]);
        MemberSearch { ev, class, through, name, searched }.value()
    };
    let key = (class, through, name.into());
    ev.step(|memos| &memos.attributes, key, look_up).unwrap_or_else(Value::unknown)
}

/// Whether a class or one of its Python bases defines, assigns or annotates a name.
pub fn binds(ev: &Evaluator, class: PyDef, name: &str) -> bool {
    let searched = &ancestors::of(ev, class);
    let search = MemberSearch { ev, class, through: Through::Class, name, searched };
    !bindings(ev, class, name).is_empty()
        || search.classes().any(|owner| search.nodes(owner, |it| &it.fields).next().is_some())
}

/// What the native bases of a class, or its type key, give it under a name.
pub fn inherited(ev: &Evaluator, class: PyDef, name: &str) -> Value {
    let searched = &ancestors::of(ev, class);
    Value::native(
        MemberSearch { ev, class, through: Through::Class, name, searched }.in_native_bases(),
    )
}

/// The look-up of one name in one class.
struct MemberSearch<'s, 'a> {
    ev: &'s Evaluator<'a>,
    class: PyDef,
    through: Through,
    name: &'s str,
    searched: &'s [Ancestor],
}

impl MemberSearch<'_, '_> {
    fn value(&self) -> Value {
        if let Some(value) = self.in_python() {
            // `self.handle = None` in a base class leaves the value to the derived ones.
            if value.alternatives() == [Alternative::None]
                && let Some(given) = foreign_stores::on_instance(self.ev, self.class, self.name)
            {
                return given;
            }
            if value.alternatives() == [Alternative::None] && self.ev.has_reached(Stage::Callers) {
                let all = || {
                    Value::join(
                        bindings(self.ev, self.class, self.name)
                            .into_iter()
                            .map(|it| self.ev.value(it)),
                    )
                };
                return self
                    .ev
                    .once(Question::Member(self.class, self.name.into()), all)
                    .unwrap_or(value);
            }
            return value;
        }
        let refs = self.in_native_bases();
        if let Through::Instance(frame) = self.through
            && refs
                .iter()
                .filter_map(NativeRef::as_path)
                .any(|path| self.returns_self(&path.dotted))
        {
            return Alternative::Returning(Rc::new(
                Alternative::Instance(self.class, frame).into(),
            ))
            .into();
        }
        if !refs.is_empty() {
            return Value::native(refs);
        }
        let annotated = |owner: PyDef| {
            Some(self.ev.evaluate(owner.file, self.nodes(owner, |it| &it.fields).next()?))
        };
        if let Some(value) = self.classes().find_map(annotated).or_else(|| self.forwarded()) {
            return value;
        }
        if self.searched.contains(&Ancestor::Other(Value::unknown())) {
            return Value::native([NativeRef::guess(self.name, Ground::Unknown, None)]);
        }
        Value::unknown()
    }

    fn returns_self(&self, method: &str) -> bool {
        let listed = self.ev.rules.conventions.returns_self.get(Key::owner_name(method));
        listed.is_some_and(|all| all.iter().any(|it| it == self.name))
    }

    fn classes(&self) -> impl Iterator<Item = PyDef> {
        self.searched.iter().filter_map(|ancestor| match ancestor {
            Ancestor::Class(class) => Some(*class),
            Ancestor::Other(_) => None,
        })
    }

    /// What one of a class's lists has under the name.
    fn nodes(
        &self,
        owner: PyDef,
        list: fn(&Class) -> &[(NameId, NodeId)],
    ) -> impl Iterator<Item = NodeId> {
        let facts = self.ev.facts(owner.file);
        let bindings = facts.python.class(owner.id).map_or(&[][..], list);
        find_sorted(bindings, &facts.names, self.name)
    }

    /// Whether a class has a property or a Cython field of the name. An assignment goes to that, and
    /// makes no attribute of the instance.
    fn takes_assignments(&self, owner: PyDef) -> bool {
        let module = self.ev.module(owner.file);
        self.nodes(owner, |it| &it.members).any(|node| match module.node(node) {
            Node::Compiled { .. } => true,
            Node::Defined(id) => {
                module.function(id).is_some_and(|it| it.receiver == Receiver::Property)
            }
            _ => false,
        })
    }

    /// What the first class that defines the name or assigns to it gives it.
    fn in_python(&self) -> Option<Value> {
        let ev = self.ev;
        let defines = |owner: &PyDef| self.nodes(*owner, |it| &it.members).next().is_some();
        let stores = |owner: &PyDef| self.nodes(*owner, |it| &it.stores).next().is_some();
        let mut owner = self.classes().find(|owner| defines(owner) || stores(owner))?;
        if !defines(&owner) {
            match self.classes().find(|owner| self.takes_assignments(*owner)) {
                Some(property) => owner = property,
                None if typed::is_property(ev, &self.in_bases()) => return None,
                None => {}
            }
        }
        let value = || {
            let defined = self.nodes(owner, |it| &it.members).take(1).map(|node| {
                ev.evaluate(owner.file, node).map(|found| bind(ev, found, self.class, self.through))
            });
            let stored = if stores(&owner) { self.stored_by(owner) } else { Value::default() };
            Value::join(defined.chain([stored]))
        };
        let call = if let Through::Instance(call) = self.through { call } else { None };
        Some(ev.once_in(call, Question::Member(owner, self.name.into()), value).unwrap_or_default())
    }

    /// What the methods of a class or of one of its bases assign to the name.
    fn stored_by(&self, owner: PyDef) -> Value {
        let ev = self.ev;
        let mut frame = self.initialisation_of(owner);
        // A base's method is called for other classes too, and what those give it is not meant.
        if owner != self.class && ev.stage() >= Stage::Types {
            frame = Some(ev.frames.add(Frame::of_class(owner, self.class, frame)));
        }
        let facts = ev.facts(owner.file);
        let is_update = |node: &NodeId| {
            let mut is_found = false;
            seeds::each_source(&facts.python, *node, Depth::ThroughCall, |source| {
                is_found |=
                    matches!(source, Node::Attribute(_, name) if facts.names.is(name, self.name));
            });
            is_found
        };
        let value = |nodes: Vec<NodeId>| {
            Value::join(
                nodes
                    .into_iter()
                    .map(|node| ev.value(Expression { file: owner.file, node, frame })),
            )
        };
        let (updates, others) = self.nodes(owner, |it| &it.stores).partition(is_update);
        let first = value(others);
        let updated = value(updates);
        // `self.lens = moved(self.lens)`, where that function has a branch for each class.
        let objects = |value: &Value| {
            value.alternatives().iter().filter(|it| matches!(it, Alternative::Object(_))).count()
        };
        if objects(&first) > 0 && objects(&updated) > objects(&first) {
            return first;
        }
        // The callers may yet show which of those classes it is.
        if objects(&first) == 0 && objects(&updated) > 1 && !ev.has_reached(Stage::Callers) {
            return Value::unknown();
        }
        Value::join([first, updated])
    }

    /// The call of an ancestor's `__init__` for the instance, through each `super().__init__(…)`.
    fn initialisation_of(&self, owner: PyDef) -> Option<FrameId> {
        let ev = self.ev;
        let Through::Instance(given) = self.through else { return None };
        if owner == self.class || !ev.has_reached(Stage::Types) {
            return given;
        }
        let mut function = initialiser(ev, self.class)?.function;
        let mut current = given;
        for _ in 0..limits::LINK_DEPTH {
            let facts = ev.facts(function.file);
            if function.file == owner.file && facts.python.class_of(function.id) == Some(owner.id) {
                return current;
            }
            let mut calls = facts.python.function(function.id)?.calls.clone().map(CallId);
            let call = calls
                .find(|it| name_of(facts, facts.python.calls[*it].callee) == Some("__init__"))?;
            let at = Expression {
                file: function.file,
                node: facts.python.calls[call].callee,
                frame: current,
            };
            let callee = ev.value(at);
            let [Alternative::Function(next)] = callee.alternatives() else { return None };
            // `super()` does not know which class the instance has.
            let mut next = next.clone();
            if !next.bound.is_empty() {
                next.bound =
                    [Given::Position(Lazy::Ready(Alternative::Instance(self.class, None).into()))]
                        .into();
            }
            current = Some(frame(ev, &next, &arguments(ev, at, call)));
            function = next.function;
        }
        None
    }

    /// What the bases that no Python code defines may have under the name.
    fn in_bases(&self) -> Vec<NativeRef> {
        let mut found = Vec::new();
        for ancestor in self.searched {
            if let Ancestor::Other(base) = ancestor
                && let [Alternative::Native { refs, .. }] = base.alternatives()
            {
                found.extend(native::members(self.ev.rules, refs, self.name, AskedOf::Itself));
            }
        }
        found
    }

    /// As [`MemberSearch::in_bases`], with what a class's type key gives it.
    fn in_native_bases(&self) -> Vec<NativeRef> {
        let mut found: Vec<NativeRef> =
            self.classes().flat_map(|class| reflected_members(self.ev, class, self.name)).collect();
        found.extend(self.in_bases());
        found
    }

    fn forwarded(&self) -> Option<Value> {
        if !matches!(self.through, Through::Instance(_)) || self.name.starts_with("__") {
            return None;
        }
        let ask = || {
            let method = member(self.ev, self.class, self.through, "__getattr__");
            forwarded(self.ev, self.class.file, &method, self.name)
        };
        self.ev.once(Question::Member(self.class, "__getattr__()".into()), ask).flatten()
    }
}

/// The expressions that a class, or the nearest of its bases, gives to an attribute. If that is
/// only `None`, it is left to the derived classes, and those in the same file count.
pub fn bindings(ev: &Evaluator, class: PyDef, name: &str) -> Vec<Expression> {
    let bound_in = |owner: PyDef| -> Vec<Expression> {
        let facts = ev.facts(owner.file);
        let lists = facts.python.class(owner.id).map(|body| [&body.members, &body.stores]);
        let nodes =
            lists.into_iter().flatten().flat_map(|all| find_sorted(all, &facts.names, name));
        nodes.map(|node| Expression::new(owner.file, node)).collect()
    };
    let mut found = Vec::new();
    for ancestor in ancestors::of(ev, class).iter() {
        if let Ancestor::Class(owner) = ancestor
            && found.is_empty()
        {
            found = bound_in(*owner);
        }
    }
    if found.iter().all(|bound| bound.node == NodeId::NONE) {
        let binders = ev.tables.binders.get(&(class.file, name.into()), || {
            let ids = (0..ev.module(class.file).bodies.len() as u32).map(CallableId);
            ids.map(|id| PyDef { id, ..class }).filter(|it| !bound_in(*it).is_empty()).collect()
        });
        for &binder in binders.iter() {
            if ancestors::of(ev, binder).contains(&Ancestor::Class(class)) {
                found.extend(bound_in(binder));
            }
        }
    }
    found
}

/// What the `__getattr__` of a class or module gives for `name`, if it hands the name on to
/// something native.
pub fn forwarded(ev: &Evaluator, from: FileId, method: &Value, name: &str) -> Option<Value> {
    method.definitions().next()?;
    let text = Alternative::Text(Text::known(name, None)).into();
    let result = ev.call(from, method, &[Given::Position(Lazy::Ready(text))]);
    let same = result.natives(|native| native.name() == name).map(|native| match native {
        Alternative::Native { refs, .. } => Value::native(native::soften_keys(refs)),
        _ => Value::default(),
    });
    (!same.is_empty()).then_some(same)
}

/// A function in a class takes its receiver, and a property is called.
fn bind(ev: &Evaluator, found: &Alternative, class: PyDef, through: Through) -> Value {
    let Alternative::Function(closure) = found else { return found.clone().into() };
    let function = ev.module(closure.function.file).function(closure.function.id);
    let kind = function.map_or(Receiver::None, |function| function.receiver);
    let receiver = match (kind, through) {
        (Receiver::Class, _) => Alternative::Class(class),
        (Receiver::None | Receiver::Context, _) | (Receiver::Instance, Through::Class) => {
            return found.clone().into();
        }
        (_, Through::Instance(frame)) => Alternative::Instance(class, frame),
        (_, Through::Class | Through::Super) => Alternative::Instance(class, None),
    };
    let bound = [Given::Position(Lazy::Ready(receiver.into()))].into();
    let method = Alternative::Function(Closure { bound, ..closure.clone() }).into();
    if kind == Receiver::Property { ev.call(class.file, &method, &[]) } else { method }
}

/// A class that is registered under a type key has the reflected members of its C++ class.
fn reflected_members(ev: &Evaluator, class: PyDef, name: &str) -> Vec<NativeRef> {
    let decorators = ev.module(class.file).class(class.id).map_or(&[][..], |body| &body.decorators);
    let mut refs = Vec::new();
    for outcomes in decorators
        .iter()
        .map(|call| ev.in_source(|ev| effects::outcomes(ev, class.file, *call, End::Key)))
    {
        for outcome in outcomes.iter() {
            if let Outcome::Fact(fact) = outcome
                && let Owner::Prefix(prefix) = &fact.owner
                && fact.role() == Role::Definition
            {
                for kind in [Kind::Field, Kind::Method] {
                    let table = ev.rules.registry(&fact.dialect, kind);
                    let key = Key::new(
                        format!("{prefix}{}.{name}", fact.name),
                        kind,
                        table,
                        &fact.dialect,
                    );
                    refs.push(Candidate::spelled(key, Presence::Possible).into());
                }
            }
        }
    }
    refs
}
