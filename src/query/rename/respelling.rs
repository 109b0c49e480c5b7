//! The words that a rename changes.
//!
//! Most keys have one, their last name. An operation of MLIR has several, which change together: with
//! `pix.blur` go `Pix_BlurOp`, `BlurOp`, `BlurOpAdaptor` and Python's function `blur`.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Key, Kind, Role, Site, Table};
use crate::query::locations::place;
use crate::records::Declared;
use crate::source::{Family, Language};
use heck::{ToSnakeCase, ToUpperCamelCase};

#[derive(Clone, Copy, PartialEq)]
pub enum WordUse {
    /// A key's last name, in whatever language.
    LastName,
    /// The end of an operation's name in IR, in strings and in FileCheck's patterns.
    Mnemonic,
    /// The Python function that builds an operation.
    Builder,
    /// An operation's record, or one of its classes.
    Class,
    /// Its class without the `Op`, which a macro may join to that again. It is never edited.
    Stem,
}

pub struct Respelling {
    pub old: String,
    pub new: String,
    pub used_as: WordUse,
}

impl Respelling {
    fn new(old: impl Into<String>, new: impl Into<String>, used_as: WordUse) -> Respelling {
        Respelling { old: old.into(), new: new.into(), used_as }
    }

    /// Whether a site of the key is one of this word.
    pub fn is_at(&self, index: &Index, site: &Site) -> bool {
        let source = index.source(site.file);
        let written = site.span.of(&source.text);
        match self.used_as {
            WordUse::LastName => true,
            WordUse::Stem => false,
            WordUse::Class => written == self.old && (index.language(site.file) != Language::Mlir),
            WordUse::Builder => {
                written == self.old && index.language(site.file).is_in(Family::Python)
            }
            WordUse::Mnemonic => {
                let is_bare =
                    index.language(site.file) == Language::Mlir || site.role == Role::Definition;
                Key::last_name(written) == self.old && (is_bare || written.contains('.'))
            }
        }
    }
}

pub fn is_operation(key: &Key) -> bool {
    key.table() == Table::Mlir && key.kind == Kind::Operation
}

/// An operation's class, cut around the part that spells its last name: `Load`, `Tile` and `Op` for `load.tile`.
struct ClassName<'c> {
    before: &'c str,
    after: &'c str,
}

impl<'c> ClassName<'c> {
    /// Nothing, if the class is named otherwise. Capitals do not count: `addf` is in `AddFOp`.
    fn around(class: &'c str, mnemonic: &str) -> Option<ClassName<'c>> {
        let letters = mnemonic.replace('_', "").to_ascii_lowercase();
        let starts_word =
            |at: usize| class[at..].chars().next().is_none_or(|it| !it.is_lowercase());
        let lowered = class.strip_suffix("Op").unwrap_or(class).to_ascii_lowercase();
        let mut places = lowered.rmatch_indices(&letters).map(|(at, _)| (at, at + letters.len()));
        let (start, end) = places.find(|(start, end)| starts_word(*start) && starts_word(*end))?;
        Some(ClassName { before: &class[..start], after: &class[end..] })
    }
}

/// An operation's new last name and class. Someone whose cursor is on `BlurOp` may give `SoftenOp` for `soften`.
fn new_names(declared: &Declared, given: &str) -> Result<(String, String), String> {
    let class = &declared.cpp_names[0];
    let around = ClassName::around(class, Key::last_name(&declared.name));
    if !(given.starts_with(char::is_uppercase) && given.ends_with("Op") && class.ends_with("Op")) {
        let renamed = around.map(|it| [it.before, &given.to_upper_camel_case(), it.after].concat());
        return Ok((given.to_owned(), renamed.unwrap_or_else(|| class.clone())));
    }
    let prefix = declared.record.strip_suffix(class).unwrap_or_default();
    let given = given.strip_prefix(prefix).unwrap_or(given);
    match around.and_then(|it| given.strip_prefix(it.before)?.strip_suffix(it.after)) {
        Some(middle) if !middle.is_empty() => Ok((middle.to_snake_case(), given.to_owned())),
        _ => Err(format!(
            "`{given}` does not tell what {} is to be called in IR; give that name",
            declared.name
        )),
    }
}

fn of_operation(
    index: &Index,
    declared: &Declared,
    given: &str,
) -> Result<Vec<Respelling>, String> {
    let (mnemonic, class) = new_names(declared, given)?;
    let old = Key::last_name(&declared.name);
    let renamed = Declared {
        name: [&declared.name[..declared.name.len() - old.len()], &mnemonic].concat(),
        ..declared.clone()
    };
    let mut all = vec![Respelling::new(old, mnemonic, WordUse::Mnemonic)];
    if let (Some(old), Some(new)) = (declared.python_builder(), renamed.python_builder()) {
        all.push(Respelling::new(old, new, WordUse::Builder));
    }

    let old_class = &declared.cpp_names[0];
    if class == *old_class {
        return Ok(all);
    }
    let mut namesakes = index.declarations().with_cpp_name(&class);
    if let Some(rival) = namesakes.find(|it| it.namespace == declared.namespace) {
        return Err(format!("{class} is taken, at {}", place(index, &rival.site())));
    }
    let mut names = declared.cpp_names.clone();
    if declared.record != *old_class {
        names.push(declared.record.clone());
    }
    for name in names {
        let (before, after) = name.rsplit_once(old_class.as_str()).unwrap_or_default();
        all.push(Respelling::new(&name, [before, &class, after].concat(), WordUse::Class));
    }
    if let Some(stem) = old_class.strip_suffix("Op").filter(|it| !it.is_empty()) {
        all.push(Respelling::new(stem, class, WordUse::Stem));
    }
    Ok(all)
}

/// What a new name makes of a key's words, the last name first.
pub fn respellings(index: &Index, key: &Key, given: &str) -> Result<Vec<Respelling>, String> {
    if is_operation(key)
        && let Some(declared) = index.declarations().of_key(key).first()
    {
        return of_operation(index, declared, given);
    }
    Ok(vec![Respelling::new(Key::last_name(&key.name), given, WordUse::LastName)])
}
