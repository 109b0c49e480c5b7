//! Where a name leads when no Python code defines it.

use super::expression::Expression;
use crate::model::{Key, Presence, Rules, Table};
use crate::workspace::DirId;
use std::rc::Rc;

/// Steps in the longest path that can still be a key.
const PATH_PARTS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lead {
    Path(Path),
    Key(Candidate),
    Guess(Guess),
}

/// A name whose route is lost. It may be whatever native code exports under that name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guess {
    pub name: String,
    pub ground: Ground,
    /// What it is an attribute of.
    pub receiver: Option<Expression>,
}

/// Why a name may be native.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ground {
    /// It is asked of an object that is not known.
    Unknown,
    /// It is asked of a Python module that is not seen to bind it.
    Unbound,
    /// It is asked of an object that has some of this dialect's methods.
    Exports(Rc<str>),
    /// A stand-in has it as its name, or its decorator is given it.
    StandIn,
}

/// A dotted path that leaves the workspace's Python code, such as `pkg._C.nn.relu`. It goes on
/// through calls and items: `_C.Shelf().books()[].title`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub dotted: String,
    /// Where the part starts that no Python file accounts for.
    pub start: usize,
    /// The package of the workspace that it starts in.
    pub package: Option<DirId>,
    /// Only a custom says that the name leads here.
    pub is_guess: bool,
}

/// A key that a name is, if something defines it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub key: Key,
    pub presence: Presence,
    pub overload: Option<String>,
    /// The Python module that the operator must be in.
    pub group: Option<String>,
    /// The key only names a value that Cython code defines, and other alternatives are that value.
    pub is_label: bool,
    /// For a C symbol, what it is asked of.
    pub library: Option<Library>,
}

/// A shared library that Python loads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    /// Without `lib` and an extension, if that is known.
    pub name: Option<Rc<str>>,
    /// Python has its declarations, as with cffi, and does not state types for each function.
    pub is_declared: bool,
}

impl Candidate {
    pub fn new(key: Key, presence: Presence) -> Candidate {
        Candidate { key, presence, overload: None, group: None, is_label: false, library: None }
    }
}

impl Path {
    pub const CALL: &str = "()";
    pub const ITEM: &str = "[]";

    /// The path `rest` below the Python module `outer`, which may be empty.
    pub fn below(outer: &str, rest: &str, package: Option<DirId>) -> Path {
        let dotted = if outer.is_empty() { rest.to_owned() } else { format!("{outer}.{rest}") };
        Path { start: dotted.len() - rest.len(), dotted, package, is_guess: false }
    }

    /// The part that no Python file accounts for.
    pub fn own(&self) -> &str {
        &self.dotted[self.start..]
    }

    /// Whether it is only names, with no call or item.
    pub fn is_plain(&self) -> bool {
        !self.dotted.contains(['(', '['])
    }

    /// Whether it ends in a name, and not in a call or an item.
    pub fn ends_in_name(&self) -> bool {
        !self.dotted.ends_with([')', ']'])
    }

    /// The path with one more step, unless that makes it too long for any key.
    pub fn and(&self, step: &str) -> Option<Path> {
        let is_short = self.dotted.matches(['.', '(', '[']).count() < PATH_PARTS;
        is_short.then(|| Path { dotted: [&self.dotted, step].concat(), ..self.clone() })
    }
}

impl Lead {
    /// The last name of what it leads to.
    pub fn name(&self) -> &str {
        match self {
            Lead::Path(path) => Key::last_name(&path.dotted),
            Lead::Key(candidate) => Key::last_name(&candidate.key.name),
            Lead::Guess(guess) => &guess.name,
        }
    }
}

pub(super) fn guess(name: &str, ground: Ground) -> Lead {
    Lead::Guess(Guess { name: name.to_owned(), ground, receiver: None })
}

/// The same leads, where the name may as well come from somewhere that was not followed.
pub(super) fn softened(leads: &[Lead]) -> Vec<Lead> {
    let soften = |lead: &Lead| match lead {
        Lead::Key(key) => Lead::Key(Candidate { presence: Presence::Possible, ..key.clone() }),
        other => other.clone(),
    };
    leads.iter().map(soften).collect()
}

/// The leads of a call's result or of an item. `step` is [`Path::CALL`] or [`Path::ITEM`].
pub(super) fn beyond(leads: &[Lead], step: &str) -> Vec<Lead> {
    let further = |lead: &Lead| match lead {
        Lead::Path(path) => path.and(step).map(Lead::Path),
        Lead::Key(_) | Lead::Guess(_) => None,
    };
    leads.iter().filter_map(further).collect()
}

/// The leads of the attribute `name` of something that has `leads`.
pub(super) fn members(rules: &Rules, leads: &[Lead], name: &str) -> Vec<Lead> {
    let mut members = Vec::new();
    for lead in leads {
        match lead {
            Lead::Path(path) => {
                members.extend(path.and(&format!(".{name}")).map(Lead::Path));
                if path.is_plain() {
                    members.extend(ruled(rules, &path.dotted, name));
                }
            }
            // `torch.ops.aten.add.out`
            Lead::Key(operator)
                if operator.key.table() == Table::Dispatcher
                    && operator.overload.is_none()
                    && operator.group.is_none() =>
            {
                let overload = Some(if name == "default" { "" } else { name }.to_owned());
                let presence = Presence::Possible;
                members.push(Lead::Key(Candidate { overload, presence, ..operator.clone() }));
            }
            _ => {}
        }
    }
    if !members.iter().any(|lead| matches!(lead, Lead::Key(_))) {
        members.push(guess(name, Ground::Unknown));
    }
    members
}

/// The keys that the rules give to the attribute `name` of the module `dotted`.
pub(super) fn ruled(rules: &Rules, dotted: &str, name: &str) -> Vec<Lead> {
    let (outer, last) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    let mut leads = Vec::new();
    for rule in &rules.modules {
        let presence = if rule.loose { Presence::Possible } else { Presence::Required };
        let candidate = |text: String, presence| {
            let table = rules.table_of(&text, &rule.dialect, rule.kind);
            Candidate::new(Key::new(text, rule.kind, table, &rule.dialect), presence)
        };
        match &rule.separator {
            // The module holds namespaces, and `last` is one.
            Some(separator) if rule.matches(outer) && !name.starts_with("__") => {
                let named = format!("{}{last}{separator}{name}", rule.prefix);
                leads.push(Lead::Key(candidate(named, presence)));
            }
            None if rule.matches(dotted) => {
                if let Some(module) = &rule.extension {
                    let inner = Path::below(module, name, None).dotted;
                    leads.push(Lead::Path(Path::below("", &inner, None)));
                    if rule.prefix.is_empty() {
                        continue;
                    }
                }
                let group = rule.group_in(last);
                let key = candidate(format!("{}{name}", rule.prefix), presence);
                leads.push(Lead::Key(Candidate { group, ..key }));
            }
            _ => {}
        }
    }
    leads
}
