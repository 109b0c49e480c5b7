//! The methods that C++ registers for a Java class:
//!
//! ```cpp
//! static JNINativeMethod methods[] = {{"heat", "(I)J", (void*)Heat}};
//! env->RegisterNatives(env->FindClass("org/kiln/Oven"), methods, 1);
//! ```
//!
//! fbjni has `makeNativeMethod("heat", Oven::heat)`, and the class in the constant `kJavaDescriptor`.

use super::escapes::callee_around;
use super::reader::Reader;
use crate::dialect::jni;
use crate::model::{Binding, Definition, Key};
use crate::source::spelling::is_name;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// Variables that a class is followed through.
const STEPS: usize = 3;

pub fn is_trigger(word: &str) -> bool {
    matches!(word, "makeNativeMethod" | "makeCriticalNativeMethod")
}

pub fn read(reader: &mut Reader) {
    let code = reader.code;
    for name in
        (0..code.end()).filter(|at| code.is(at + 1, ",") && code.is_kind(*at, TokenKind::Text))
    {
        let is_call = code.before(name, 1) == "(" && is_trigger(code.before(name, 2));
        // A descriptor may be cast, as in `(char*)"(I)J"`.
        let cast = |at: usize| if code.is(at, "(") { code.next(at) } else { at };
        let descriptor = cast(name + 2);
        let open = if code.before(name, 1) == ")" {
            code.partner(name - 1).wrapping_sub(1)
        } else {
            name.wrapping_sub(1)
        };
        let is_entry = code.is(open, "{") && code.text(descriptor).starts_with("\"(");
        if !is_call && !is_entry {
            continue;
        }
        let arguments = code.arguments(open);
        let Some(bound) = arguments.last().and_then(|it| reader.binding(it.clone())) else {
            continue;
        };
        let class = if is_call {
            class_of_hybrid(reader, name, &bound)
        } else {
            class_of_table(code, open)
        };
        let text = code.tokens[name].value();
        let parameters = arguments.get(1).and_then(|it| code.string(descriptor..it.end));
        let parameters =
            parameters.and_then(|it| Some(it.strip_prefix('(')?.split_once(')')?.0.to_owned()));
        if is_name(&text) && (is_call || arguments.len() == 3) {
            let definition = Definition { bindings: vec![bound], ..Definition::default() };
            let class = class.as_deref().unwrap_or(Key::OPEN);
            reader.add(jni::fact(
                class,
                text,
                parameters,
                reader.unit.place(name..name + 1),
                definition,
            ));
        }
    }
}

/// `org.kiln.Oven` for the string `"org/kiln/Oven"` or `"Lorg/kiln/Oven;"`.
fn class_in_string(code: &Code, at: usize) -> Option<String> {
    let text = code.string(at..at + 1)?;
    let path = text.strip_prefix('L').and_then(|it| it.strip_suffix(';')).unwrap_or(&text);
    let is_class = path.contains('/') && path.split(['/', '$']).all(is_name) && !path.contains('.');
    is_class.then(|| path.replace('/', "."))
}

/// The class that some tokens name, themselves or through the variables that they use.
fn class_in(code: &Code, tokens: Range<usize>, steps: usize) -> Option<String> {
    tokens.clone().find_map(|at| class_in_string(code, at)).or_else(|| {
        let steps = steps.checked_sub(1)?;
        tokens.into_iter().filter(|at| code.word(*at).is_some()).find_map(|variable| {
            let is_given = |at: &usize| {
                code.is(*at, code.text(variable)) && matches!(code.text(at + 1), "=" | "[")
            };
            let start = (0..variable).rev().find(is_given)? + 1;
            let end = code.level(start..variable).find(|at| code.is(*at, ";"))?;
            // A table of methods names classes too, in its descriptors.
            (!code.has(start..end, "{")).then(|| class_in(code, start..end, steps))?
        })
    })
}

/// The class of the call that is given the table whose entry starts at `entry`.
fn class_of_table(code: &Code, entry: usize) -> Option<String> {
    let list = (0..entry).rev().find(|at| code.is(*at, "{") && code.partner(*at) > entry)?;
    let table = (0..list).rev().find(|at| code.word(*at).is_some() && !code.is(at + 1, "]"))?;
    let uses = (code.partner(list)..code.end()).filter(|at| code.is(*at, code.text(table)));
    uses.filter_map(|at| callee_around(code, at))
        .find_map(|callee| class_in(code, code.inside(callee + 1), STEPS))
}

/// The descriptor of the C++ class that has a registration, or whose function it binds.
fn class_of_hybrid(reader: &Reader, registration: usize, bound: &Binding) -> Option<String> {
    let code = reader.code;
    let around = reader.outline.path_at(code, registration);
    let described =
        (0..code.end()).filter(|at| code.is(*at, "kJavaDescriptor") && code.is(at + 1, "="));
    let is_meant = |at: &usize| {
        let class = &reader.outline.scope_at(*at).path;
        *class == around
            || bound.function().and_then(|it| it.qualifier()) == Some(Key::last_name(class))
    };
    described.filter(is_meant).find_map(|at| class_in_string(code, at + 2))
}
