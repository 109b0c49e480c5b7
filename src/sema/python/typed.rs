//! What a native function returns and what a native field holds, as values.
//!
//! A stub is believed first, and then the native source. Both take searches, so before
//! [`Stage::Types`] such a value is only marked as one that is worth asking for again.

use super::native::{Candidate, Ground, NativePath, NativeRef};
use super::value::{Alternative, Given, Lazy, Value};
use super::{Evaluator, Stage, calls, stubs, tensors};
use crate::dialect::torch::TENSOR;
use crate::model::{Key, Kind, Table};
use crate::sema::Evidence;
use crate::sema::exports::{Exports, Gives, Literal, candidates};
use crate::sema::ty::{NamedType, Ty};
use crate::source::limits;
use crate::source::spelling::is_distinctive;
use std::rc::Rc;

/// Whether a reference may have a type in the workspace. A registry's keys and C's symbols have none
/// that Python sees.
fn may_have_type(ev: &Evaluator, native: &NativeRef) -> bool {
    match native {
        NativeRef::Path(path) => !path.is_foreign(ev.rules),
        NativeRef::Key(candidate) => {
            candidate.key.table() == Table::Extension || candidate.key.is_operator()
        }
        NativeRef::Member { .. } => true,
        NativeRef::Guess(_) => false,
    }
}

/// The exports, if they are at hand and may say more of some references.
fn exports_for<'e, 'a>(ev: &'e Evaluator<'a>, refs: &[NativeRef]) -> Option<&'e Exports<'a>> {
    refs.iter().any(|native| may_have_type(ev, native)).then(|| ev.exports_at(Stage::Types))?
}

/// Something of unknown type that came from `refs`. Where it came from decides what may be guessed.
fn from_outside(refs: &[NativeRef]) -> Value {
    let origin = refs.iter().find_map(|native| match native {
        NativeRef::Path(path) => Some(Rc::new(path.clone())),
        NativeRef::Guess(guess) if let Ground::Outside(path) = &guess.ground => Some(path.clone()),
        _ => None,
    });
    origin.map_or_else(Value::unknown, |path| Alternative::Outside(path).into())
}

/// An instance of the class that some references name.
pub fn instance(refs: &[NativeRef]) -> Value {
    let may_be_class = |native: &&NativeRef| match native {
        NativeRef::Path(_) => true,
        NativeRef::Key(candidate) => candidate.key.table() == Table::Extension,
        NativeRef::Member { .. } | NativeRef::Guess(_) => false,
    };
    let class: Rc<[NativeRef]> = refs.iter().filter(may_be_class).cloned().collect();
    if class.is_empty() { Value::unknown() } else { Alternative::Object(class).into() }
}

fn object(class: Candidate) -> Value {
    Alternative::Object([class.into()].into()).into()
}

/// What calling a native name gives.
pub fn result(ev: &Evaluator, refs: &[NativeRef], arguments: &[Given]) -> Value {
    // `Pot.__new__(Pot)`
    if let ([first, ..], [Given::Position(class), ..]) = (refs, arguments)
        && first.name() == "__new__"
    {
        return ev.force(class).contents().map(|class| calls::instance_of(ev, class));
    }
    if let Some(tensor) = tensors::given_by_hand(ev, refs) {
        return tensor;
    }
    if let Some(exports) = exports_for(ev, refs) {
        let mut targets = exports.first_defined(None, refs);
        // `PyModule_AddObject(m, "Pot", made_elsewhere)` does not show that it adds a class.
        targets.retain(|target| target.key.kind != Kind::Constant);
        if !targets.is_empty() {
            let result =
                Value::join(targets.into_iter().map(|it| call_key(ev, exports, it, arguments)));
            return if result.is_vague() { from_outside(refs) } else { result };
        }
        if let Some(stated) = stubs::stated_for_unbound(ev, exports, refs) {
            return stated;
        }
        let derived = of_derived_classes(exports, refs);
        if !derived.is_empty() {
            return Value::join(derived.into_iter().map(|it| call_key(ev, exports, it, arguments)));
        }
    }
    // A class needs no key of its own for its members to have theirs, as with a table of methods.
    let is_like_class =
        |path: &NativePath| path.name().trim_start_matches('_').starts_with(char::is_uppercase);
    if refs
        .iter()
        .filter_map(NativeRef::as_path)
        .any(|path| !path.is_on_object && is_like_class(path))
    {
        return instance(refs);
    }
    let guessed =
        through_guess(ev, refs, |exports, function| call_key(ev, exports, function, arguments));
    Value::join([from_outside(refs), guessed])
}

fn call_key<'a>(
    ev: &Evaluator<'a>,
    exports: &Exports<'a>,
    target: Candidate,
    arguments: &[Given],
) -> Value {
    match target.key.kind {
        Kind::Type => object(target),
        Kind::Function | Kind::Method | Kind::Operator => given_by(ev, exports, &target, arguments),
        _ => Value::unknown(),
    }
}

/// The members that some references may be, if their object is of a class derived from the stated one.
fn of_derived_classes(exports: &Exports, refs: &[NativeRef]) -> Vec<Candidate> {
    let found = refs.iter().map(|it| exports.derived_members(it)).find(|it| !it.is_empty());
    candidates(&found.unwrap_or_default(), Evidence::DerivedClass)
}

/// What `step` makes of the exports of a name, where nothing but that name leads to them.
fn through_guess<'a>(
    ev: &Evaluator<'a>,
    refs: &[NativeRef],
    step: impl Fn(&Exports<'a>, Candidate) -> Value,
) -> Value {
    let is_imported = |path: &NativePath| path.package.is_none();
    let Some(guess) = refs.iter().find_map(NativeRef::as_guess) else { return Value::default() };
    let is_others = match &guess.ground {
        Ground::Outside(path) => is_imported(path),
        _ => refs.iter().filter_map(NativeRef::as_path).any(is_imported),
    };
    if is_others || !is_distinctive(&guess.name) {
        return Value::default();
    }
    let Some(exports) = ev.exports_at(Stage::Workspace) else { return Value::default() };
    let functions = exports.exports_named(&guess.name);
    if functions.is_empty()
        || ev.has_member_named(&guess.name, None)
        || ev.has_global_named(&guess.name)
    {
        return Value::default();
    }
    let functions = candidates(functions.iter(), Evidence::ResultOfGuess).into_iter();
    Value::join(functions.map(|function| step(exports, function))).filter(|it| match it {
        Alternative::Object(class) => class.iter().all(is_guessed),
        other => matches!(other, Alternative::Bag(_)),
    })
}

fn is_guessed(native: &NativeRef) -> bool {
    native.as_key().is_some_and(Candidate::is_guess)
}

/// What a native name holds, for whoever looks into it.
pub fn held_by<'a>(ev: &Evaluator<'a>, refs: &[NativeRef]) -> Value {
    if let Some(tensor) = tensors::given_by_hand(ev, refs) {
        return tensor;
    }
    let Some(exports) = exports_for(ev, refs) else { return from_outside(refs) };
    let held = |exports: &Exports<'a>, target: Candidate| match target.key.kind {
        Kind::Field | Kind::Constant => given_by(ev, exports, &target, &[]),
        // `shelf.Mode.quick`
        Kind::Type => Value::native([target.into()]),
        _ => Value::unknown(),
    };
    let mut targets = exports.first_defined(None, refs);
    if targets.is_empty() {
        if let Some(stated) = stubs::stated_for_unbound(ev, exports, refs) {
            return stated;
        }
        targets = of_derived_classes(exports, refs);
    }
    if targets.is_empty() {
        return Value::join([from_outside(refs), through_guess(ev, refs, held)]);
    }
    let held = Value::join(targets.into_iter().map(|target| held(exports, target)));
    if held.is_vague() { from_outside(refs) } else { held }
}

/// As [`held_by`], if a path is known to be a field or a constant whose type is known.
pub fn data(ev: &Evaluator, refs: &[NativeRef]) -> Option<Value> {
    // Each costs a search. A path's first name is a module, and one such as `Shelf` is a class.
    let may_be_data = |native: &NativeRef| match native {
        NativeRef::Path(path) => {
            let name = path.name().trim_start_matches('_');
            let is_like_class =
                name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            path.native_part().contains('.') && !path.is_foreign(ev.rules) && !is_like_class
        }
        _ => false,
    };
    let mut spelled = refs.iter().filter(|native| native.as_guess().is_none());
    if !spelled.next().is_some_and(may_be_data) || !spelled.all(may_be_data) {
        return None;
    }
    let exports = ev.exports_at(Stage::Types)?;
    let mut targets = exports.first_defined(None, refs);
    targets.retain(|target| target.key.kind.is_data());
    let held = Value::join(targets.iter().map(|target| given_by(ev, exports, target, &[])));
    (!held.is_vague()).then_some(held)
}

/// Whether a native base has a property under the name that some references end in.
pub fn is_property(ev: &Evaluator, refs: &[NativeRef]) -> bool {
    let is_field = |target: &Candidate| target.key.kind == Kind::Field;
    exports_for(ev, refs).is_some_and(|it| it.first_defined(None, refs).iter().any(is_field))
}

/// The list or the dictionary that an instance of a bound container is. For any other, no value.
pub fn as_container(ev: &Evaluator, class: &[NativeRef]) -> Value {
    let Some(exports) = exports_for(ev, class) else { return Value::default() };
    Value::join(exports.first_defined(None, class).iter().filter_map(|source| {
        Some(
            Converter { ev, exports, source }
                .value(&exports.container_of(&source.key)?, limits::ALIASES),
        )
    }))
}

/// What a function returns for some arguments, or what a field holds.
fn given_by<'a>(
    ev: &Evaluator<'a>,
    exports: &Exports<'a>,
    target: &Candidate,
    arguments: &[Given],
) -> Value {
    // What a stub names is as certain as the route to it, which a guess is not.
    if !target.is_guess()
        && !target.key.is_operator()
        && let Some(stated) = stubs::stated_for_key(ev, exports, &target.key)
    {
        return stated;
    }
    let literals = || arguments.iter().map_while(|argument| literal(ev, argument)).collect();
    let operators = candidates(&exports.operators_behind(&target.key), target.evidence);
    let target = operators.first().unwrap_or(target);
    let converter = Converter { ev, exports, source: target };
    Value::join(exports.results(target, literals).iter().map(|gives| match gives {
        Gives::Type(ty) => converter.value(ty, limits::ALIASES),
        Gives::Instance(class) => object(Candidate::new(class.clone(), target.evidence)),
    }))
}

/// What kind of literal a positional argument is, by which an overload may be ruled out.
fn literal(ev: &Evaluator, argument: &Given) -> Option<Literal> {
    let Given::Position(argument) = argument else { return None };
    Some(match ev.force(argument).alternatives() {
        [Alternative::Text(_)] => Literal::Text,
        [Alternative::Number] => Literal::Number,
        _ => Literal::Other,
    })
}

/// Turns the types that one key states into values, as its binding library would convert them.
struct Converter<'c, 'a> {
    ev: &'c Evaluator<'a>,
    exports: &'c Exports<'a>,
    source: &'c Candidate,
}

impl Converter<'_, '_> {
    fn value(&self, ty: &Ty, aliases: usize) -> Value {
        let lazy = |ty: &Ty| Lazy::Ready(self.value(ty, aliases));
        match ty {
            Ty::Unknown | Ty::Any | Ty::Function(..) => Value::unknown(),
            Ty::Nothing => Alternative::None.into(),
            Ty::Scalar(_) => Value::plain(),
            Ty::Class(class) => self.instance(class, aliases),
            // A `void*` is a capsule, or anything that a caster makes of it.
            Ty::Pointer(inner) if **inner == Ty::Nothing => Value::unknown(),
            Ty::Pointer(inner) | Ty::Optional(inner) => self.value(inner, aliases),
            Ty::List(_, item) => Alternative::Bag([lazy(item)].into()).into(),
            Ty::Tuple(items) => Alternative::Sequence(items.iter().map(lazy).collect()).into(),
            Ty::Map(key, value) => Alternative::Dict([lazy(key), lazy(value)].into()).into(),
            Ty::Union(members) => Value::join(members.iter().map(|it| self.value(it, aliases))),
        }
    }

    fn instance(&self, class: &NamedType, aliases: usize) -> Value {
        let keys = self.exports.classes_for(class, &self.source.key);
        if let Some(first) = keys.first() {
            let is_one =
                keys.iter().all(|key| Key::last_name(&key.name) == Key::last_name(&first.name));
            let evidence = if is_one { Evidence::Route } else { Evidence::Instantiation };
            let evidence = evidence.and(self.source.evidence);
            return Value::join(keys.into_iter().map(|key| object(Candidate::new(key, evidence))));
        }
        if class.name.name() == TENSOR
            && !self.source.is_guess()
            && self.exports.has_operator_tables()
        {
            return self.ev.tensor(class.place.file);
        }
        match class.alias(&self.exports.cpp) {
            Some(_) if aliases == 0 => {
                self.ev.meet(limits::Limit::Aliases);
                Value::unknown()
            }
            Some(target) => self.value(&target, aliases - 1),
            None => Value::unknown(),
        }
    }
}
