//! A type, as Python writes it.

/// Something that a module has, such as `Sequence` in `collections.abc`, or `Pot.Lid` in `pkg._C`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    pub module: String,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Annotation {
    /// With its arguments, if it is generic.
    Named(Symbol, Vec<Annotation>),
    Union(Vec<Annotation>),
    /// The `[int, str]` of `Callable[[int, str], None]`.
    List(Vec<Annotation>),
    /// `None`, `...`, or a value in a `Literal`.
    Constant(String),
}

impl Symbol {
    /// `typing.overload`, or a builtin by its bare name.
    pub fn of(dotted: &str) -> Symbol {
        let (module, path) = dotted.rsplit_once('.').unwrap_or(("builtins", dotted));
        Symbol { module: module.to_owned(), path: path.to_owned() }
    }
}

impl From<Symbol> for Annotation {
    fn from(symbol: Symbol) -> Annotation {
        Annotation::Named(symbol, Vec::new())
    }
}

impl Annotation {
    pub fn of(dotted: &str) -> Annotation {
        Symbol::of(dotted).into()
    }

    pub fn generic(dotted: &str, arguments: Vec<Annotation>) -> Annotation {
        Annotation::Named(Symbol::of(dotted), arguments)
    }

    /// A type that is not known.
    pub fn incomplete() -> Annotation {
        Annotation::of("_typeshed.Incomplete")
    }

    pub fn is_incomplete(&self) -> bool {
        *self == Annotation::incomplete()
    }

    pub fn none() -> Annotation {
        Annotation::Constant("None".to_owned())
    }

    pub fn ellipsis() -> Annotation {
        Annotation::Constant("...".to_owned())
    }

    pub fn or_none(self) -> Annotation {
        let takes_all =
            [Annotation::incomplete(), Annotation::of("object"), Annotation::of("typing.Any")];
        if takes_all.contains(&self) { self } else { Annotation::union([self, Annotation::none()]) }
    }

    /// One of some types, each once.
    pub fn union(members: impl IntoIterator<Item = Annotation>) -> Annotation {
        let mut all = Vec::new();
        for member in members {
            let parts = if let Annotation::Union(parts) = member { parts } else { vec![member] };
            for part in parts {
                if !all.contains(&part) {
                    all.push(part);
                }
            }
        }
        all.sort_by_key(|it| *it == Annotation::none());
        if all.len() > 1 {
            Annotation::Union(all)
        } else {
            all.pop().unwrap_or_else(Annotation::incomplete)
        }
    }
}
