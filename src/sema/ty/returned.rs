//! The types of C++ functions, fields and the expressions that lambdas return.

use super::{Collection, NamedType, Syntax, Ty, WrittenAt, lower};
use crate::model::{Access, Callable, FileId, Qualified, Returned, Start};
use crate::sema::cpp::{Cpp, Located, Reach, Reference};
use crate::source::spelling::with_words_replaced;
use crate::source::{limits, words};

fn in_cpp(file: FileId, offset: u32) -> WrittenAt {
    WrittenAt { file, offset, syntax: Syntax::Cpp }
}

/// The names that `template <typename Item, int size>` at the start of a head introduces.
pub fn template_parameters(head: &str) -> Vec<&str> {
    let list = head.strip_prefix("template").and_then(|rest| rest.split('>').next()).unwrap_or("");
    list.split(',').filter_map(|it| words(it.split('=').next().unwrap_or(it)).next_back()).collect()
}

/// What a function's head says that it returns.
pub fn of_function(function: Located) -> Ty {
    let ty = of_instance(function, &[]);
    // In `template <typename Item> Item first()`, the caller says what `Item` is.
    let parameters = template_parameters(&function.callable.signature.text);
    if ty.class_name().is_some_and(|name| parameters.contains(&name)) { Ty::Unknown } else { ty }
}

/// What a function template returns for some template arguments.
fn of_instance(Located { file, callable }: Located, arguments: &[String]) -> Ty {
    let text = &callable.signature.text;
    let stated = with_words_replaced(
        callable.signature.returns.of(text),
        &template_parameters(text),
        arguments,
    );
    lower(&stated, &callable.inner_scope(), in_cpp(file, callable.span.start))
}

/// The type of the field that `&Job::glaze` names at an offset of a file.
pub fn of_field(cpp: &Cpp, file: FileId, offset: u32, field: &Qualified) -> Ty {
    let Some((class, name)) = field.written.rsplit_once("::") else { return Ty::Unknown };
    field_in(cpp, cpp.classes(file, offset, &Qualified::new(class, &field.scope)), name)
}

fn field_in<'a>(cpp: &Cpp<'a>, classes: Vec<Located<'a>>, name: &str) -> Ty {
    let Some((Located { file, callable }, stated)) = cpp.field(classes, name) else {
        return Ty::Unknown;
    };
    lower(stated, &callable.inner_scope(), in_cpp(file, callable.extent.end))
}

/// The type of an expression that a lambda returns.
pub fn of_returned(cpp: &Cpp, place: WrittenAt, returned: &Returned) -> Ty {
    let WrittenAt { file, offset, .. } = place;
    let start = match &returned.start {
        Start::Typed { text, scope } => lower(text, scope, place),
        Start::Call(name) => {
            let is_callable = |callable: &Callable| callable.is_function() || callable.is_class();
            let reference = Reference::new(file, offset, name, is_callable);
            let heads = cpp.heads(reference.reaching(Reach::Declared));
            // What no header declares as a function may be a class, or an alias of one.
            if heads.iter().all(|head| head.callable.is_function()) && !heads.is_empty() {
                Ty::union(heads.into_iter().map(of_function))
            } else {
                Ty::Class(NamedType { name: name.clone(), arguments: String::new(), place })
            }
        }
        Start::Instantiated { function, arguments } => {
            let heads = cpp.heads(Reference::new(file, offset, function, Callable::is_function));
            Ty::union(heads.into_iter().map(|head| of_instance(head, arguments)))
        }
        // These are no C++ types, and whoever knows the binding says what they are.
        Start::Owner | Start::Instance(_) => Ty::Unknown,
    };
    returned.steps.iter().fold(start, |ty, step| after_step(cpp, &ty, step, limits::ALIASES))
}

fn after_step(cpp: &Cpp, ty: &Ty, step: &Access, aliases: usize) -> Ty {
    let method = if let Access::Method(name) = step { name.as_str() } else { "" };
    let iterator = |item: Ty| Ty::List(Collection::Iterator, Box::new(item));
    match ty.pointee() {
        Ty::List(_, item) if *step == Access::Iterator => iterator(Ty::clone(item)),
        Ty::Map(key, value) if *step == Access::Iterator => {
            iterator(Ty::Tuple(vec![Ty::clone(key), Ty::clone(value)]))
        }
        Ty::List(_, item) | Ty::Map(_, item)
            if *step == Access::Item || matches!(method, "at" | "front" | "back") =>
        {
            Ty::clone(item)
        }
        Ty::Class(class) => {
            let classes = cpp.classes(class.place.file, class.place.offset, &class.name);
            if classes.is_empty() {
                let target = class.alias(cpp).filter(|_| aliases > 0);
                return target.map_or(Ty::Unknown, |it| after_step(cpp, &it, step, aliases - 1));
            }
            let name = match step {
                Access::Field(name) => return field_in(cpp, classes, name),
                Access::Method(name) => name,
                Access::Item => "operator[]",
                // A class that can be indexed has those items.
                Access::Iterator => return iterator(after_step(cpp, ty, &Access::Item, aliases)),
            };
            Ty::union(cpp.methods(classes, name).into_iter().map(of_function))
        }
        _ => Ty::Unknown,
    }
}
