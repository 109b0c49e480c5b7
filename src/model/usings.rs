//! C++'s look-up of a name: through the scopes around it, its file's aliases, and the namespaces
//! that the file opens.
//!
//! This is the one rule by which a written name is compared with a declaration. The index's
//! functions, a GPU file's constants and MLIR's generated classes are all ranked by it.

use super::qualified::{Affinity, Qualified, parts};
use crate::source::Span;
use bincode::{Decode, Encode};

/// A declaration that changes what the names after it mean.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Using {
    /// Where it is in force. In a namespace that is the rest of the file, since the namespace may be
    /// opened again.
    pub span: Span,
    /// The namespaces and classes around it.
    pub scope: String,
    pub effect: UsingEffect,
    /// It stands outside all functions, and a search for its name finds it.
    pub is_findable: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum UsingEffect {
    /// `using namespace a::b;`
    Opens(String),
    /// `namespace name = a::b;`, `using name = a::B<int>;`, `typedef a::B* name;` or `using a::name;`
    Alias { name: String, target: String },
    /// `enum name {…};` or `typedef enum {…} name;`
    Enumeration(String),
    /// A class or a template's parameter, which hides what other files have under its name.
    Hides(String),
}

impl Using {
    /// The name of the type or namespace that it declares.
    pub fn name(&self) -> Option<&str> {
        match &self.effect {
            UsingEffect::Alias { name, .. } | UsingEffect::Enumeration(name) => Some(name),
            UsingEffect::Opens(_) | UsingEffect::Hides(_) => None,
        }
    }

    /// Whether it is in force at an offset of its file, for a name in a scope.
    pub fn holds_at(&self, offset: u32, scope: &str) -> bool {
        self.span.contains(offset) && self.holds_in(scope)
    }

    fn holds_in(&self, scope: &str) -> bool {
        let mut around = parts(scope);
        parts(&self.scope).all(|part| around.next() == Some(part))
    }
}

/// A name, and where it is looked for.
#[derive(Clone, Debug)]
pub struct Lookup {
    /// With the file's aliases replaced.
    pub name: Qualified,
    /// The file declares a class, an enumeration or a template's parameter under its first word.
    pub is_local: bool,
    /// The namespaces that are opened for it, each as it is written, the earliest first.
    opened: Vec<String>,
}

impl Lookup {
    /// How a name is looked up at an offset of the file that has `usings`.
    pub fn new<'u>(
        name: &Qualified,
        usings: impl IntoIterator<Item = &'u Using, IntoIter: DoubleEndedIterator>,
        offset: u32,
    ) -> Lookup {
        let mut lookup = Lookup { name: name.clone(), is_local: false, opened: Vec::new() };
        // Backwards, since each is written in terms of those before it.
        for using in usings.into_iter().rev().filter(|using| using.span.contains(offset)) {
            let starts_with = |word: &str| has_first_part(&lookup.name.written, word);
            match &using.effect {
                UsingEffect::Opens(namespace) if using.holds_in(&name.scope) => {
                    lookup.opened.insert(0, namespace.clone());
                }
                UsingEffect::Hides(word) | UsingEffect::Enumeration(word)
                    if starts_with(word) && using.holds_in(&name.scope) =>
                {
                    lookup.is_local = true;
                }
                UsingEffect::Alias { name: alias, target } if !lookup.is_local => {
                    for path in lookup.opened.iter_mut().chain([&mut lookup.name.written]) {
                        if has_first_part(path, alias) && using.holds_in(&name.scope) {
                            *path = with_first_replaced(path, target);
                        }
                    }
                }
                _ => {}
            }
        }
        lookup
    }

    /// Opens one more namespace, which may be written in terms of those that are open.
    pub fn open(&mut self, namespace: &str) {
        self.opened.push(namespace.to_owned());
    }

    /// The namespaces that are open for it.
    pub fn opened(&self) -> &[String] {
        &self.opened
    }

    /// The namespaces or classes that are written before the name.
    pub fn qualifiers(&self) -> Vec<&str> {
        let mut path: Vec<&str> = parts(&self.name.written).collect();
        path.pop();
        path
    }

    /// If the name is found in `namespace`, how many of that one's parts need not be written.
    pub fn depth_in(&self, namespace: &str) -> Option<usize> {
        let namespace: Vec<&str> = parts(namespace).collect();
        let scope: Vec<&str> = parts(&self.name.scope).collect();
        let outer = namespace.strip_suffix(&self.qualifiers()[..])?;
        // For each number of `outer`'s first parts, whether the names in there are visible.
        let mut is_open: Vec<bool> =
            (0..=outer.len()).map(|length| scope.starts_with(&outer[..length])).collect();
        for opened in &self.opened {
            let opened: Vec<&str> = parts(opened).collect();
            for length in (0..outer.len()).rev() {
                if is_open[length] && outer[length..].starts_with(&opened) {
                    is_open[length + opened.len()] = true;
                }
            }
        }
        is_open[outer.len()].then_some(outer.len())
    }

    /// How well a declaration answers the name, if at all.
    pub fn affinity(&self, declared: &Qualified) -> Option<Affinity> {
        let affinity = self.name.affinity(declared)?;
        // The names of an opened namespace count as those of the scope that it shares with the use.
        if let Affinity::Ending { shared, .. } = affinity
            && !self.opened.is_empty()
            && self.depth_in(&declared.namespace()).is_some()
        {
            return Some(Affinity::InScope { depth: shared });
        }
        Some(affinity)
    }

    /// Whether the compiler's own look-up would reach a declaration.
    pub fn reaches(&self, declared: &Qualified) -> bool {
        matches!(self.affinity(declared), Some(Affinity::InScope { .. }))
    }

    /// Those of `candidates` that answer the name best.
    pub fn best<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        declared: impl Fn(&T) -> &Qualified,
    ) -> Vec<T> {
        let mut best = Vec::new();
        let mut top = None;
        for candidate in candidates {
            let affinity = self.affinity(declared(&candidate));
            if affinity > top {
                best.clear();
                top = affinity;
            }
            if affinity.is_some() && affinity == top {
                best.push(candidate);
            }
        }
        best
    }
}

/// As `a::b` and `::a` have `a`.
fn has_first_part(path: &str, word: &str) -> bool {
    let rest = path.trim_start_matches(':').strip_prefix(word);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// A name that no `using` is known to bear on.
impl From<&Qualified> for Lookup {
    fn from(name: &Qualified) -> Lookup {
        Lookup::new(name, &[], 0)
    }
}

/// `a::Box::size` for the path `Small::size`, where `Small` stands for `a::Box<8>`. A target that is
/// no plain name, such as `Box*`, leaves the path as it is.
pub fn with_first_replaced(path: &str, target: &str) -> String {
    let mut depth = 0;
    let mut replaced = String::new();
    for character in target.trim_start_matches("typename ").chars() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ if depth > 0 => {}
            _ if character == ':' || character == '_' || character.is_alphanumeric() => {
                replaced.push(character);
            }
            _ => return path.to_owned(),
        }
    }
    parts(&replaced).chain(parts(path).skip(1)).collect::<Vec<_>>().join("::")
}
