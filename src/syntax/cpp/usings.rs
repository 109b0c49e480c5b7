//! Whether a name reaches a declaration of another file, by the `using`s and aliases of its own.

use super::Outline;
use crate::source::limits;
use crate::syntax::Code;
use std::ops::Range;

/// What changes the look-up of names after it.
struct Using<'a> {
    /// The tokens that it is in force for. In a namespace that is the rest of the file, since the
    /// namespace may be opened again.
    tokens: Range<usize>,
    scope: String,
    effect: Effect<'a>,
}

enum Effect<'a> {
    /// `using namespace a::b;`
    Opens(String),
    /// `namespace name = a::b;`, `using name = a::b;` or `using a::name;`
    Names(&'a str, String),
    /// A class, an enum or a template's parameter that the file has itself.
    Hides(&'a str),
}

pub struct Usings<'c, 'a> {
    code: &'c Code<'a>,
    outline: &'c Outline,
    all: Vec<Using<'a>>,
}

/// A name, and where it is looked for.
pub struct Lookup {
    /// With aliases replaced: `a::b::Name`.
    pub path: Vec<String>,
    /// The namespaces and classes around it, the outermost first.
    scope: Vec<String>,
    /// The namespaces that are opened for it, each as it is written.
    opened: Vec<Vec<String>>,
}

fn parts(path: &str) -> Vec<String> {
    path.split("::").filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

impl<'c, 'a> Usings<'c, 'a> {
    pub fn new(code: &'c Code<'a>, outline: &'c Outline) -> Usings<'c, 'a> {
        let mut usings = Usings { code, outline, all: Vec::new() };
        // The closing braces of the open blocks.
        let mut ends: Vec<usize> = Vec::new();
        for at in 0..code.end() {
            match code.text(at) {
                "{" => ends.push(code.next(at)),
                "using" | "namespace" | "class" | "struct" | "enum" | "typename" => {
                    ends.retain(|end| *end > at);
                    usings.add(at, ends.last().copied().unwrap_or(code.end()));
                }
                "}" => ends.retain(|end| *end > at + 1),
                _ => {}
            }
        }
        usings
    }

    /// Notes what the keyword at `at` starts, in a block that lasts until `block_end`.
    fn add(&mut self, at: usize, block_end: usize) {
        let code = self.code;
        let Some(name) = code.word(at + 1).or(code.is(at + 1, "::").then_some("")) else { return };
        let path_from = |start| code.path_end(start).map(|last| (last, code.path(last)));
        let is_in_function = self.outline.head_at(at).is_some();
        // A `#define` may follow the last token.
        let mut end = if is_in_function { block_end } else { code.end() + 1 };
        let effect = match (code.text(at), code.text(at + 2)) {
            ("using", _) if name == "namespace" => {
                path_from(at + 2).map(|own| Effect::Opens(own.1))
            }
            ("using" | "namespace", "=") => match path_from(at + 3) {
                Some((last, path)) if code.is(last + 1, ";") => Some(Effect::Names(name, path)),
                _ => Some(Effect::Hides(name)),
            },
            ("using", _) => {
                path_from(at + 1).map(|(last, path)| Effect::Names(code.text(last), path))
            }
            ("class" | "struct" | "enum", "{" | ":" | "final") => Some(Effect::Hides(name)),
            // `template <typename Name>` lasts for one declaration.
            ("class" | "typename", "," | ">" | "=") => {
                let mut rest = code.level(at..block_end).take(limits::NESTING);
                let last = rest.find(|own| matches!(code.text(*own), "{" | ";"));
                end = last.map_or(block_end, |last| code.next(last));
                Some(Effect::Hides(name))
            }
            _ => None,
        };
        let Some(effect) = effect else { return };
        // What an alias stands for is looked up without it.
        let start = match effect {
            Effect::Hides(_) if !code.is(at, "using") => at,
            _ => code
                .level(at..block_end)
                .take(limits::NESTING)
                .find(|own| code.is(*own, ";"))
                .unwrap_or(at),
        };
        // A class is in its own scope from its first token on.
        let scope = self.outline.scope_at(at);
        let is_its_class = scope.name.is_some_and(|own| own > at);
        let scope = if is_its_class { &self.outline.scopes[scope.parent] } else { scope };
        self.all.push(Using { tokens: start..end, scope: scope.path.clone(), effect });
    }

    /// Whether the file opens a namespace, with `using` or with a block.
    pub fn has_namespaces(&self) -> bool {
        let is_named = |scope: &super::Scope| scope.name.is_none() && !scope.path.is_empty();
        self.all.iter().any(|using| matches!(using.effect, Effect::Opens(_)))
            || self.outline.scopes.iter().any(is_named)
    }

    /// How `written` is looked up at the token `at`. Nothing, if it names something of this file.
    pub fn lookup(&self, written: &str, at: usize) -> Option<Lookup> {
        let scope = parts(&self.outline.scope_at(at).path);
        let mut path = parts(written);
        let mut opened: Vec<Vec<String>> = Vec::new();
        // The body of `void a::B::f() {…}` is in `a` and in `a::B`.
        if let Some(head) = self.outline.head_at(at).filter(|head| at > head.name) {
            let owner = parts(&self.code.path(head.name));
            opened.extend((1..owner.len()).rev().map(|length| owner[..length].to_vec()));
        }
        // Backwards, since each is written in terms of those before it.
        for using in self.all.iter().rev().filter(|using| using.tokens.contains(&at)) {
            if !scope.starts_with(&parts(&using.scope)) {
                continue;
            }
            match &using.effect {
                Effect::Opens(namespace) => opened.push(parts(namespace)),
                Effect::Hides(name) if path.first()? == name => return None,
                Effect::Hides(_) => {}
                Effect::Names(name, target) => {
                    for own in opened.iter_mut().chain([&mut path]) {
                        if own.first().is_some_and(|first| first == name) {
                            own.splice(..1, parts(target));
                        }
                    }
                }
            }
        }
        opened.reverse();
        Some(Lookup { path, scope, opened })
    }
}

impl Lookup {
    /// The namespaces or classes that are written before the name.
    pub fn qualifiers(&self) -> &[String] {
        &self.path[..self.path.len().saturating_sub(1)]
    }

    /// If the name is found in `namespace`, how many of its parts need not be written.
    pub fn depth_in(&self, namespace: &str) -> Option<usize> {
        let namespace = parts(namespace);
        let outer = namespace.strip_suffix(self.qualifiers())?;
        // For each number of `outer`'s first parts, whether the names in there are visible.
        let mut is_open: Vec<bool> =
            (0..=outer.len()).map(|length| self.scope.starts_with(&outer[..length])).collect();
        for opened in &self.opened {
            for length in (0..outer.len()).rev() {
                if is_open[length] && outer[length..].starts_with(opened) {
                    is_open[length + opened.len()] = true;
                }
            }
        }
        is_open[outer.len()].then_some(outer.len())
    }
}
