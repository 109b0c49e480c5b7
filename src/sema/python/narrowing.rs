//! A value where `isinstance` is known to hold, or to fail.

use super::ancestors::{self, Ancestor};
use super::native::NativeRef;
use super::value::{Alternative, Value};
use super::{Evaluator, Stage, calls, collections};

/// The classes in the second argument of `isinstance`. Nothing, if one of them is not known.
fn classes_in(ev: &Evaluator, argument: &Value) -> Option<Value> {
    let classes = argument.map(|it| match it {
        Alternative::Sequence(_) => collections::element(ev, it).contents(),
        _ => it.clone().into(),
    });
    let is_class = |it: &Alternative| match it {
        Alternative::Class(_) => true,
        Alternative::Native { refs, .. } => refs[0].as_path().is_some(),
        _ => false,
    };
    (!classes.is_empty() && classes.alternatives().iter().all(is_class)).then_some(classes)
}

/// Whether an object is surely an instance of a class. Nothing, if only a later stage can tell.
fn is_instance(ev: &Evaluator, object: &Alternative, class: &Alternative) -> Option<bool> {
    match (object, class) {
        (Alternative::Instance(derived, _), Alternative::Class(base)) => {
            Some(ancestors::of(ev, *derived).contains(&Ancestor::Class(*base)))
        }
        (Alternative::Instance(derived, _), Alternative::Native { refs, .. }) => {
            let is_it = |ancestor: &Ancestor| match ancestor {
                Ancestor::Other(base) => {
                    base.native_refs().take(1).any(|it| is_same_path(it, &refs[0]))
                }
                Ancestor::Class(_) => false,
            };
            Some(ancestors::of(ev, *derived).iter().any(is_it))
        }
        (Alternative::Object(derived), Alternative::Native { refs, .. }) => {
            if is_same_path(&derived[0], &refs[0]) {
                return Some(true);
            }
            let exports = ev.exports_at(Stage::Types)?;
            let bases = exports.first_defined(None, refs);
            let derived = exports.first_defined(None, derived);
            let mut lineage = derived.iter().flat_map(|class| exports.lineage(&class.key).classes);
            Some(lineage.any(|class| bases.iter().any(|base| base.key.same(&class))))
        }
        _ => Some(false),
    }
}

fn is_same_path(one: &NativeRef, other: &NativeRef) -> bool {
    one.as_path().zip(other.as_path()).is_some_and(|(one, other)| one.dotted == other.dotted)
}

/// An alternative that is known to be such an instance says more than the class does, and stays. Any
/// other object becomes an instance of the class.
pub fn narrow_to(ev: &Evaluator, subject: &Value, classes: &Value) -> Value {
    let Some(classes) = classes_in(ev, classes) else { return subject.clone() };
    let instances = || classes.map(|class| calls::instance_of(ev, class));
    subject.contents().or_unknown().map(|alternative| {
        let verdicts: Vec<_> =
            classes.alternatives().iter().map(|it| is_instance(ev, alternative, it)).collect();
        match alternative {
            _ if verdicts.contains(&Some(true)) => alternative.clone().into(),
            _ if verdicts.contains(&None) => Value::join([instances(), Value::unknown()]),
            // These have classes of their own, about which nothing is known here.
            Alternative::Module(_) | Alternative::Function(_) | Alternative::Class(_) => {
                alternative.clone().into()
            }
            Alternative::Library(_) | Alternative::Loaded(_) | Alternative::Namespace(_) => {
                alternative.clone().into()
            }
            Alternative::Native { refs, .. } if refs.iter().any(|it| it.as_key().is_some()) => {
                alternative.clone().into()
            }
            _ => instances(),
        }
    })
}

pub fn exclude_instances(ev: &Evaluator, subject: &Value, classes: &Value) -> Value {
    let Some(classes) = classes_in(ev, classes) else { return subject.clone() };
    let is_one = |object: &Alternative| {
        classes.alternatives().iter().any(|class| is_instance(ev, object, class) == Some(true))
    };
    subject.filter(|alternative| !is_one(alternative)).or_unknown()
}
