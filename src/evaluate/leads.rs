//! Where a name leads when no Python code defines it.

use crate::model::{Key, Presence, Rules, Table};
use crate::workspace::DirId;

/// Parts in the longest path that can still be a key.
const PATH_PARTS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lead {
    Path(Path),
    Key(Candidate),
    /// A member of an unknown object, which may be what the native function `callee` returned.
    Guess {
        name: String,
        callee: Option<String>,
    },
}

/// A dotted path that leaves the workspace's Python code, such as `pkg._C.nn.relu`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub dotted: String,
    /// Where the part starts that no Python file accounts for.
    pub start: usize,
    /// The package of the workspace that it starts in.
    pub package: Option<DirId>,
    /// The path of the first thing along it that was called.
    pub callee: Option<String>,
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
}

impl Candidate {
    pub fn new(key: Key, presence: Presence) -> Candidate {
        Candidate { key, presence, overload: None, group: None }
    }
}

impl Path {
    /// The path `rest` below the Python module `outer`, which may be empty.
    pub fn below(outer: &str, rest: &str, package: Option<DirId>) -> Path {
        let dotted = if outer.is_empty() { rest.to_owned() } else { format!("{outer}.{rest}") };
        Path { start: dotted.len() - rest.len(), dotted, package, callee: None, is_guess: false }
    }

    /// The part that no Python file accounts for.
    pub fn own(&self) -> &str {
        &self.dotted[self.start..]
    }

    /// The result of calling it. If it is a class, the result has the same attributes.
    pub fn called(&self) -> Path {
        let callee = self.callee.clone().unwrap_or_else(|| self.own().to_owned());
        Path { callee: Some(callee), ..self.clone() }
    }
}

pub(super) fn guess(name: &str) -> Lead {
    Lead::Guess { name: name.to_owned(), callee: None }
}

/// The leads of the attribute `name` of something that has `leads`.
pub(super) fn members(rules: &Rules, leads: &[Lead], name: &str) -> Vec<Lead> {
    let mut members = Vec::new();
    for lead in leads {
        match lead {
            Lead::Path(path) if path.dotted.matches('.').count() < PATH_PARTS => {
                let dotted = format!("{}.{name}", path.dotted);
                members.push(Lead::Path(Path { dotted, ..path.clone() }));
                match path.callee.clone() {
                    None => members.extend(ruled(rules, &path.dotted, name)),
                    callee => members.push(Lead::Guess { name: name.to_owned(), callee }),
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
    let has_path = leads.iter().any(|lead| matches!(lead, Lead::Path(_)));
    if members.is_empty() && !has_path {
        members.push(guess(name));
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
                let open = format!("{}{separator}{name}", Key::OPEN);
                leads.push(Lead::Key(candidate(open, Presence::Possible)));
            }
            None if rule.matches(dotted) => {
                if let Some(module) = &rule.extension {
                    leads.push(Lead::Path(Path::below("", &format!("{module}.{name}"), None)));
                    if rule.prefix.is_empty() {
                        continue;
                    }
                }
                let group = match rule.group.as_deref() {
                    Some("*") => Some(last.trim_start_matches('_').to_owned()),
                    other => other.map(str::to_owned),
                };
                let key = candidate(format!("{}{name}", rule.prefix), presence);
                leads.push(Lead::Key(Candidate { group, ..key }));
            }
            _ => {}
        }
    }
    leads
}
