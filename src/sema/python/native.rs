//! What a name refers to when no Python code defines it.
//!
//! A reference only spells a name out. Whether native code has it takes a search, so that is asked
//! as late as possible: when the name is called, or is itself the question.

use super::expression::Expression;
use crate::model::{Certainty, FileId, Key, Kind, Presence, Rules, Table};
use crate::sema::{Evidence, torch};
use crate::workspace::DirId;
use smol_str::SmolStr;
use std::rc::Rc;

/// Names in the longest path that can still be a key.
const PATH_PARTS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NativeRef {
    Path(NativePath),
    /// A key that a rule or a native type has given.
    Key(Rc<Candidate>),
    /// A member of a native class, or of one of its bases.
    Member {
        class: Rc<Candidate>,
        name: SmolStr,
    },
    Guess(Guess),
}

/// A dotted path that leaves the workspace's Python code, such as `pkg._C.nn.relu`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NativePath {
    pub dotted: Rc<str>,
    /// Where the part starts that no Python file accounts for.
    start: usize,
    /// The package of the workspace that it starts in.
    pub package: Option<DirId>,
    /// The file that imports it, if it starts in no such package.
    pub importer: Option<FileId>,
    /// Its last name is asked of an instance, as in `_C.Shelf().size`.
    pub is_on_object: bool,
}

/// A name whose route is lost. It may be whatever native code exports under that name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guess {
    pub name: SmolStr,
    pub ground: Ground,
    /// What it is an attribute of.
    pub receiver: Option<Expression>,
}

/// Why a name may be native.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ground {
    /// It is asked of an object that is not known.
    Unknown,
    /// It is asked of something that this path has returned or holds.
    Outside(Rc<NativePath>),
    /// It is asked of a Python module that is not seen to bind it.
    Unbound,
    /// It is asked of an object that has some of this dialect's methods.
    Loaded(Rc<str>),
    /// A stand-in has it as its name, or its decorator is given it.
    StandIn,
}

/// A key that a name is, if something defines it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub key: Key,
    pub presence: Presence,
    pub evidence: Evidence,
    pub overload: Option<String>,
    /// The Python module that the operator must be in.
    pub group: Option<String>,
    /// The key only names a value that Cython code defines, and other alternatives are that value.
    pub is_label: bool,
    /// For a C symbol, what it is asked of.
    pub library: Option<SharedLibrary>,
}

/// A shared library that Python loads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SharedLibrary {
    /// Without `lib` and an extension, if that is known.
    pub name: Option<Rc<str>>,
    /// Python has its declarations, as with cffi, and does not state types for each function.
    pub is_declared: bool,
    /// It is loaded in a way that works only on Windows.
    pub is_on_windows: bool,
}

impl Candidate {
    /// A key that the name need not be, if nothing defines it.
    pub fn new(key: Key, evidence: Evidence) -> Candidate {
        let presence = Presence::Possible;
        Candidate {
            key,
            presence,
            evidence,
            overload: None,
            group: None,
            is_label: false,
            library: None,
        }
    }

    /// A key that the source spells out.
    pub fn spelled(key: Key, presence: Presence) -> Candidate {
        Candidate { presence, ..Candidate::new(key, Evidence::Route) }
    }

    pub fn certainty(&self) -> Certainty {
        self.evidence.certainty()
    }

    pub fn is_guess(&self) -> bool {
        self.certainty() == Certainty::Guessed
    }
}

impl From<Candidate> for NativeRef {
    fn from(candidate: Candidate) -> NativeRef {
        NativeRef::Key(Rc::new(candidate))
    }
}

impl NativePath {
    /// The path `rest` below the Python module `outer`, which may be empty.
    pub fn below(outer: &str, rest: &str, package: Option<DirId>) -> NativePath {
        let dotted = if outer.is_empty() { rest.to_owned() } else { [outer, ".", rest].concat() };
        let start = dotted.len() - rest.len();
        NativePath { dotted: dotted.into(), start, package, importer: None, is_on_object: false }
    }

    /// The part that no Python file accounts for.
    pub fn native_part(&self) -> &str {
        &self.dotted[self.start..]
    }

    /// The Python modules before that, with a dot after them.
    pub fn python_part(&self) -> &str {
        &self.dotted[..self.start]
    }

    pub fn name(&self) -> &str {
        Key::last_name(&self.dotted)
    }

    /// The same path with another native part.
    pub fn with_native_part(&self, part: &str) -> NativePath {
        NativePath { dotted: [self.python_part(), part].concat().into(), ..self.clone() }
    }

    /// What its last name is asked of, unless that is a Python module.
    pub fn owner(&self) -> Option<NativePath> {
        let (owner, _) = self.native_part().rsplit_once('.')?;
        Some(NativePath { is_on_object: false, ..self.with_native_part(owner) })
    }

    /// The path with one more name, unless that makes it too long for any key.
    fn and(&self, name: &str) -> Option<NativePath> {
        let is_short = self.dotted.bytes().filter(|byte| *byte == b'.').count() < PATH_PARTS;
        is_short.then(|| NativePath {
            dotted: [&self.dotted, ".", name].concat().into(),
            ..self.clone()
        })
    }

    /// Whether it starts in a package that no workspace builds as an extension.
    pub fn is_foreign(&self, rules: &Rules) -> bool {
        rules.is_foreign(self.native_part())
    }
}

impl NativeRef {
    pub fn guess(name: &str, ground: Ground, receiver: Option<Expression>) -> NativeRef {
        // Without its frame, a receiver is one however many calls lead to it.
        let receiver = receiver.map(|at| Expression::new(at.file, at.node));
        NativeRef::Guess(Guess { name: name.into(), ground, receiver })
    }

    /// The last name of what it refers to.
    pub fn name(&self) -> &str {
        match self {
            NativeRef::Path(path) => path.name(),
            NativeRef::Key(candidate) => Key::last_name(&candidate.key.name),
            NativeRef::Member { name, .. } | NativeRef::Guess(Guess { name, .. }) => name,
        }
    }

    pub fn as_path(&self) -> Option<&NativePath> {
        if let NativeRef::Path(path) = self { Some(path) } else { None }
    }

    pub fn as_key(&self) -> Option<&Candidate> {
        if let NativeRef::Key(candidate) = self { Some(candidate) } else { None }
    }

    pub fn as_guess(&self) -> Option<&Guess> {
        if let NativeRef::Guess(guess) = self { Some(guess) } else { None }
    }

    /// Whether it is asked of an instance, or of a class that a type has given.
    pub fn is_member(&self) -> bool {
        matches!(
            self,
            NativeRef::Member { .. } | NativeRef::Path(NativePath { is_on_object: true, .. })
        )
    }
}

/// The same references, where the name may as well come from somewhere that was not followed.
pub(super) fn soften_keys(refs: &[NativeRef]) -> Vec<NativeRef> {
    let soften = |native: &NativeRef| match native.as_key() {
        Some(key) => Candidate { presence: Presence::Possible, ..key.clone() }.into(),
        None => native.clone(),
    };
    refs.iter().map(soften).collect()
}

/// What an attribute is asked of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AskedOf {
    Itself,
    Instance,
}

/// The references of the attribute `name` of what `refs` name, or of an instance of that.
pub(super) fn members(
    rules: &Rules,
    refs: &[NativeRef],
    name: &str,
    asked_of: AskedOf,
) -> Vec<NativeRef> {
    let mut members = Vec::new();
    for native in refs {
        match native {
            NativeRef::Path(path) => {
                let is_on_object = asked_of == AskedOf::Instance;
                members.extend(
                    path.and(name).map(|it| NativeRef::Path(NativePath { is_on_object, ..it })),
                );
                members.extend(keys_by_rules(rules, &path.dotted, name));
            }
            NativeRef::Key(class)
                if class.key.kind == Kind::Type && class.key.table() == Table::Extension =>
            {
                members.push(NativeRef::Member { class: class.clone(), name: name.into() });
            }
            NativeRef::Key(operator) => {
                members.extend(torch::overload_of(operator, name).map(NativeRef::from))
            }
            NativeRef::Member { .. } | NativeRef::Guess(_) => {}
        }
    }
    if members.iter().all(|member| member.as_key().is_none()) {
        members.push(NativeRef::guess(name, Ground::Unknown, None));
    }
    members
}

/// The keys that the rules give to the attribute `name` of the module `dotted`.
pub(super) fn keys_by_rules(rules: &Rules, dotted: &str, name: &str) -> Vec<NativeRef> {
    let (outer, last) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    let mut refs = Vec::new();
    for rule in &rules.modules {
        let presence = if rule.loose { Presence::Possible } else { Presence::Required };
        let candidate = |text: String, presence| {
            let table = rules.table_of(&text, &rule.dialect, rule.kind);
            Candidate::spelled(Key::new(text, rule.kind, table, &rule.dialect), presence)
        };
        match &rule.separator {
            // The module holds namespaces, and `last` is one.
            Some(separator) if rule.matches(outer) && !name.starts_with("__") => {
                let named = format!("{}{last}{separator}{name}", rule.prefix);
                refs.push(candidate(named, presence).into());
            }
            None if rule.matches(dotted) => {
                if let Some(module) = &rule.extension {
                    let inner = NativePath::below(module, name, None).dotted;
                    refs.push(NativeRef::Path(NativePath::below("", &inner, None)));
                    if rule.prefix.is_empty() {
                        continue;
                    }
                }
                let group = rule.group_in(last);
                let key = candidate(format!("{}{name}", rule.prefix), presence);
                refs.push(Candidate { group, ..key }.into());
            }
            _ => {}
        }
    }
    refs
}
