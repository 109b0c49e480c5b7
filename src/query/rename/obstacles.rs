//! Why a key cannot get a new name.

use super::edits::Editor;
use super::respelling::is_operation;
use super::texts::Mentioning;
use super::variables::{global_use, variables};
use crate::catalog::Catalog;
use crate::dialect::swig;
use crate::index::Index;
use crate::model::{Failure, FailureCode, FileId, Key, Kind, Role, Site, Table};
use crate::query::locations::place;
use crate::query::request::{Request, bad_request};
use crate::query::topic::Topic;
use crate::sema::Sema;
use crate::source::{Span, limits};
use crate::syntax::occurrences::ScopeKind;
use crate::syntax::{cpp, python};

/// Fails unless the request has a new name that every language can spell.
pub fn check_name(request: &Request) -> Result<(), Failure> {
    let name = request.new_name.as_ref().ok_or_else(|| bad_request("`rename` needs `new_name`"))?;
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let reason = if name.contains(['.', ':']) {
        "give only the key's last name"
    } else if !is_word || name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        "a name has ASCII letters, digits and `_`, and starts with no digit"
    } else if name.len() > limits::KEY_BYTES {
        "it is too long"
    } else {
        return Ok(());
    };
    Err(Failure::new(
        FailureCode::CannotRename,
        format!("`{name}` cannot be a key's name: {reason}"),
    ))
}

/// Why some topics cannot get a new name, whatever their sites are.
pub fn of_keys(index: &Index, sema: &Sema, topics: &[Topic], new: &str) -> Option<String> {
    let key = &topics[0].key;
    let old = Key::last_name(&key.name);
    if let Some(other) = topics.iter().find(|it| it.key.name != key.name) {
        return Some(format!(
            "this name stands for both {} and {}; give one with --key",
            key.name, other.key.name
        ));
    }
    if let Some(other) = topics.iter().find(|it| {
        it.key.table() != key.table() || !it.key.table().has_modules() && it.key.kind != key.kind
    }) {
        return Some(format!(
            "{} is both a {} and a {}; put the cursor on one, or give --kind",
            key.name, key.kind, other.key.kind
        ));
    }
    if topics.iter().any(Topic::is_guess) {
        return Some(format!(
            "this name matches {} by name only; start from its definition",
            key.name
        ));
    }
    if key.table() == Table::Device && key.dialect != "gpu" {
        return Some(format!(
            "the {} {} is no CUDA or HIP code; its own language's tools rename it",
            key.kind, key.name
        ));
    }
    let is_top_module = key.kind == Kind::Module && key.name == old;
    if (matches!(key.table(), Table::Mlir | Table::Constant | Table::Jvm) && !is_operation(key))
        || key.dialect == swig::DIALECT
        || is_top_module
        || old.starts_with("__")
    {
        return Some(format!(
            "the {} {} has a name that its language or its build gives it",
            key.kind, key.name
        ));
    }
    // Python's function for the operation `yield` is `yield_`.
    if python::is_keyword(new) && !is_operation(key) {
        return Some(format!("`{new}` cannot be a key's name: it is a keyword of Python"));
    }
    if matches!(key.table(), Table::Library | Table::Device) && cpp::is_keyword(new) {
        return Some(format!("`{new}` is a keyword of C++"));
    }
    if !sema.exports.is_defined(key) {
        return Some(format!("nothing in the workspace defines {}", key.name));
    }
    let name = [&key.name[..key.name.len() - old.len()], new].concat();
    let mut rivals = Vec::new();
    for topic in topics {
        rivals.push(Key { name: name.clone(), ..topic.key.clone() });
        // A dialect's records may be in several files.
        if is_operation(key) {
            rivals.push(Key::new(&name, key.kind, Table::Mlir, Key::MLIR));
        }
        // A method would hide that of a base, or be hidden by that of a derived class.
        rivals.extend(sema.resolver.relatives(&topic.key, new));
    }
    rivals.iter().find_map(|rival| {
        let taken = sema.exports.every_definition(rival);
        Some(format!("{} is taken, at {}", rival.name, place(index, taken.first()?)))
    })
}

/// `path:line` of a place that is no site.
pub fn place_of(index: &Index, key: &Key, file: FileId, span: Span) -> String {
    place(index, &Site::new(key.clone(), Role::Reference, file, span))
}

/// Where a file uses the new name in a way that the rename would change, though it never spells
/// the old one: it takes the key with a star, or has a subclass with a member of the new name.
pub fn unseen_capture(text: &Mentioning, editor: &Editor) -> Option<Span> {
    let Editor { index, sema, keys, pinned, old, .. } = editor;
    let file = text.file;
    if matches!(keys[0].kind, Kind::Method | Kind::Field) {
        let overrides = |class| sema.resolver.may_override(file, class, keys);
        let mut members = variables(&text.new).filter(|it| it.binds());
        return members
            .find(|it| matches!(it.scope.kind, ScopeKind::Class(class) if overrides(class)))
            .map(|it| it.span);
    }
    let span = global_use(text).filter(|_| !index.facts(file).python.stars.is_empty())?;
    let value = sema.python().unaliased_global(file, old, pinned)?;
    sema.resolver.may_be(file, &value, keys).then_some(span)
}
