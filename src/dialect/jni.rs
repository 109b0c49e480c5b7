//! Java's native methods, and the names of the C functions that the JVM looks for.
//!
//! A key is a method with its class, as in `org.kiln.Oven.heat`. Its overload is the descriptor of its parameters.

use crate::model::{Definition, Detail, Fact, Facts, Key, Kind, Owner, Place, Signature, Table};
use crate::syntax::java::{NativeMethod, native_methods};
use std::sync::Arc;

pub const DIALECT: &str = "jni";
const PREFIX: &str = "Java_";

pub fn key(name: impl Into<String>) -> Key {
    Key::new(name, Kind::Method, Table::Jvm, DIALECT)
}

pub fn fact(
    class: &str,
    name: String,
    descriptor: Option<String>,
    place: Place,
    definition: Definition,
) -> Fact {
    Fact {
        name,
        owner: Owner::Prefix(format!("{class}.")),
        kind: Kind::Method,
        table: Table::Jvm,
        dialect: DIALECT.to_owned(),
        overload: descriptor,
        place,
        detail: Detail::Definition(definition),
    }
}

pub fn read_java(text: &str) -> Result<Facts, String> {
    let declared = |NativeMethod { class, name, span, head, descriptor }| {
        let signature = Some(Signature::without_parameters(head));
        let definition = Definition { signature, is_declaration: true, ..Definition::default() };
        Arc::new(fact(&class, name, Some(descriptor), Place::at(span), definition))
    };
    Ok(Facts {
        facts: native_methods(text)?.into_iter().map(declared).collect(),
        ..Facts::default()
    })
}

/// The function for a key: `Java_org_kiln_Oven_heat_1up` for `org.kiln.Oven.heat_up`. That of one overload
/// goes on with its descriptor.
pub fn mangled(key: &str, descriptor: Option<&str>) -> String {
    let escaped = |text: &str| {
        let mut escaped = String::new();
        for unit in text.encode_utf16() {
            match u8::try_from(unit) {
                Ok(b'.' | b'/') => escaped.push('_'),
                Ok(b'_') => escaped.push_str("_1"),
                Ok(b';') => escaped.push_str("_2"),
                Ok(b'[') => escaped.push_str("_3"),
                Ok(byte) if byte.is_ascii_alphanumeric() => escaped.push(byte.into()),
                _ => escaped.push_str(&format!("_0{unit:04x}")),
            }
        }
        escaped
    };
    match descriptor {
        Some(descriptor) => format!("{PREFIX}{}__{}", escaped(key), escaped(descriptor)),
        None => format!("{PREFIX}{}", escaped(key)),
    }
}

/// The key's name and the descriptor that a function's name stands for, if it is such a name.
pub fn demangled(function: &str) -> Option<(String, Option<String>)> {
    let mut plain = String::new();
    let mut rest = function.strip_prefix(PREFIX)?;
    while let Some((before, after)) = rest.split_once('_') {
        let (character, length) = match after.bytes().next() {
            Some(b'0') => (char::from_u32(u32::from_str_radix(after.get(1..5)?, 16).ok()?)?, 5),
            Some(b'1') => ('_', 1),
            Some(b'2') => (';', 1),
            Some(b'3') => ('[', 1),
            _ => ('.', 0),
        };
        plain.push_str(before);
        plain.push(character);
        rest = &after[length..];
    }
    plain.push_str(rest);
    let (name, descriptor) = match plain.split_once("..") {
        Some((name, descriptor)) => (name, Some(descriptor.replace('.', "/"))),
        None => (plain.as_str(), None),
    };
    name.contains('.').then(|| (name.to_owned(), descriptor))
}
