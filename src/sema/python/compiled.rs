//! The names that Cython defines. Each is a key, and holds a value as a name in Python does.

use super::Evaluator;
use super::budget::Question;
use super::native::Candidate;
use super::value::{Expression, Value};
use super::{members, targets};
use crate::model::{Container, Fact, Key, Kind, Owner, Presence};

/// `held` is what the name is bound to.
pub fn value(ev: &Evaluator, held: Expression, fact: &Fact) -> Value {
    let Owner::Handle(owner) = &fact.owner else { return Value::unknown() };
    let mut values = Vec::new();
    let mut labels = Vec::new();
    for &main in ev.cython.mains(held.file).iter() {
        let module = ev.modules.of(main);
        let dotted = targets::compiled_name(ev, main);
        let path = [&*dotted].into_iter().chain(owner.path.iter().map(String::as_str));
        let name = path.chain([fact.name.as_str()]).collect::<Vec<_>>().join(".");
        let container = Container { table: fact.table, module: Some(main) };
        let key = Key::new(name, owner.kind_of(fact.kind), container, &fact.dialect);
        let candidate = Candidate { is_label: true, ..Candidate::spelled(key, Presence::Possible) };
        labels.push(Value::native(vec![candidate.into()]));

        // A `.pxd` file declares a class, and the `.pyx` has its methods.
        if fact.kind == Kind::Type && fact.definition().is_some_and(|it| it.is_declaration) {
            let defined =
                ev.once(Question::Cell(held), || members::member(ev, &module, &fact.name));
            values.extend(defined.filter(|value| value.definitions().next().is_some()));
        }
    }
    if values.is_empty() {
        values.push(ev.value(held));
    }
    Value::join(values.iter().map(Value::contents).chain(labels))
}
