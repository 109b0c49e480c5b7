//! Values, and the one way in which two of them are joined.

pub use super::expression::{Expression, FrameId};
use super::modules::PyModule;
use super::native::{Guess, NativePath, NativeRef, SharedLibrary};
use super::text::Text;
use crate::model::{CallableId, FileId};
use crate::sema::Candidate;
use crate::source::limits;
use smol_str::SmolStr;
use std::rc::Rc;

/// All that an expression may be. With no alternative it has no value, as on a way that is not
/// taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(Alternatives);

/// Most values have one alternative, which then takes no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Alternatives {
    #[default]
    Empty,
    One(Alternative),
    Several(Rc<[Alternative]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Alternative {
    Unknown,
    /// Known to be nothing native, and to have no attribute that is.
    Plain,
    /// An index that is known to be a number.
    Number,
    None,
    Bool(bool),
    Text(Text),
    Sequence(Rc<[Lazy]>),
    /// A collection that has these items among others, in no known order.
    Bag(Rc<[Lazy]>),
    /// An object with just these attributes, each a keyword: a `SimpleNamespace`.
    Fields(Rc<[Given]>),
    /// Keys and values in turn.
    Dict(Rc<[Lazy]>),
    /// The `get` of such a dictionary.
    Getter(Rc<[Lazy]>),
    /// A method that gives this value whatever its arguments are, such as a dictionary's `items`.
    Returning(Rc<Value>),
    Module(PyModule),
    Class(PyDef),
    /// With the frame of its `__init__`, if it is known how it was made.
    Instance(PyDef, Option<FrameId>),
    Super(PyDef),
    Function(Closure),
    /// A builtin or something from the standard library, by its dotted name.
    Standard(Rc<str>),
    /// A callee that a rule matches as it is written, and the expression for its own value.
    Spelled(Rc<str>, Expression),
    /// A ctypes or cffi library.
    Library(SharedLibrary),
    /// An object whose attributes are methods of this dialect, such as a module that TVM loads.
    Loaded(Rc<str>),
    /// What a rule with the role `namespace` returns.
    Namespace(RuleNamespace),
    /// A method of such an object.
    Method(RuleNamespace, Rc<str>),
    /// Something that no Python code defines: the first of `refs` that native code has. `is_direct`
    /// says that the name in the text is the native one, and not another name for it.
    Native {
        refs: Rc<[NativeRef]>,
        is_direct: bool,
    },
    /// An instance of the class that these name.
    Object(Rc<[NativeRef]>),
    /// Something of unknown type that a path outside Python's source has returned or holds.
    Outside(Rc<NativePath>),
}

/// A function, lambda or class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PyDef {
    pub file: FileId,
    pub id: CallableId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub function: PyDef,
    /// The call of the function around it that made it.
    pub outer: Option<FrameId>,
    /// What it was given already: `self`, or the arguments of `functools.partial`.
    pub bound: Rc<[Given]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuleNamespace {
    /// The number of the rule that made it.
    pub rule: usize,
    pub name: Option<Rc<str>>,
}

/// A value that is computed only if it is asked for, since computing it may read other files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lazy {
    Later(Expression),
    Ready(Value),
}

impl Lazy {
    pub fn expression(&self) -> Option<Expression> {
        if let Lazy::Later(expression) = self { Some(*expression) } else { None }
    }
}

/// An argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Given {
    Position(Lazy),
    Keyword(SmolStr, Lazy),
    /// Any number of further arguments.
    Unknown,
}

impl From<Alternative> for Value {
    fn from(only: Alternative) -> Value {
        Value(Alternatives::One(only))
    }
}

impl FromIterator<Alternative> for Value {
    /// The alternatives have to be distinct.
    fn from_iter<I: IntoIterator<Item = Alternative>>(alternatives: I) -> Value {
        let mut all = Vec::from_iter(alternatives);
        match all.len() {
            0 | 1 => all.pop().map(Value::from).unwrap_or_default(),
            _ => Value(Alternatives::Several(all.into())),
        }
    }
}

impl Value {
    pub fn unknown() -> Value {
        Alternative::Unknown.into()
    }

    pub fn plain() -> Value {
        Alternative::Plain.into()
    }

    /// A name that is one of these; with none, nothing is known of it.
    pub fn native(refs: impl Into<Rc<[NativeRef]>>) -> Value {
        let refs = refs.into();
        if refs.is_empty() {
            return Value::unknown();
        }
        Alternative::Native { refs, is_direct: true }.into()
    }

    /// What may be any of `values`. Branches, loops, `try`, `match`, returns and stores all meet
    /// here. No alternative hides another, so a mock or a `None` never costs a native one; past the
    /// limit, those that cannot lead to native code go first.
    pub fn join(values: impl IntoIterator<Item = Value>) -> Value {
        let mut values = values.into_iter().filter(|value| !value.is_empty());
        let Some(first) = values.next() else { return Value::default() };
        let Some(second) = values.find(|value| *value != first) else { return first };
        let mut all = first.alternatives().to_vec();
        for value in [second].into_iter().chain(values) {
            for alternative in value.alternatives() {
                if !all.contains(alternative) {
                    all.push(alternative.clone());
                }
            }
            if all.len() > limits::ALTERNATIVES {
                all.sort_by_key(|alternative| !alternative.may_lead_out());
                all.truncate(limits::ALTERNATIVES - 1);
                all.push(Alternative::Unknown);
            }
        }
        Value::from_iter(all)
    }

    pub fn alternatives(&self) -> &[Alternative] {
        match &self.0 {
            Alternatives::Empty => &[],
            Alternatives::One(only) => std::slice::from_ref(only),
            Alternatives::Several(all) => all,
        }
    }

    /// The join of what `step` makes of each alternative.
    pub fn map(&self, mut step: impl FnMut(&Alternative) -> Value) -> Value {
        match self.alternatives() {
            [only] => step(only),
            all => Value::join(all.iter().map(step)),
        }
    }

    /// The alternatives that pass a test.
    pub fn filter(&self, is_kept: impl Fn(&Alternative) -> bool) -> Value {
        if self.alternatives().iter().all(&is_kept) {
            return self.clone();
        }
        self.alternatives().iter().filter(|it| is_kept(it)).cloned().collect()
    }

    /// The same value, where its name is no longer the native one.
    pub fn renamed(&self) -> Value {
        let is_direct =
            |it: &Alternative| matches!(it, Alternative::Native { is_direct: true, .. });
        if !self.alternatives().iter().any(is_direct) {
            return self.clone();
        }
        self.map(|alternative| match alternative {
            Alternative::Native { refs, .. } => {
                Alternative::Native { refs: refs.clone(), is_direct: false }.into()
            }
            other => other.clone().into(),
        })
    }

    /// The value without its labels, for whatever looks into it or calls it.
    pub fn contents(&self) -> Value {
        self.filter(|alternative| !alternative.is_label())
    }

    /// The same value, with the guesses that have no receiver yet given this one.
    pub fn asked_of(self, receiver: Option<Expression>) -> Value {
        let lacks_one =
            |it: &NativeRef| matches!(it, NativeRef::Guess(Guess { receiver: None, .. }));
        if receiver.is_none() || !self.native_refs().any(lacks_one) {
            return self;
        }
        let placed = |native: &NativeRef| match native {
            NativeRef::Guess(guess) if lacks_one(native) => {
                NativeRef::guess(&guess.name, guess.ground.clone(), receiver)
            }
            other => other.clone(),
        };
        self.map(|alternative| match alternative {
            Alternative::Native { refs, is_direct } => {
                let refs = refs.iter().map(placed).collect();
                Alternative::Native { refs, is_direct: *is_direct }.into()
            }
            other => other.clone().into(),
        })
    }

    /// The native alternatives that have a reference which `is_wanted`.
    pub fn natives(&self, is_wanted: impl Fn(&NativeRef) -> bool) -> Value {
        self.filter(
            |it| matches!(it, Alternative::Native { refs, .. } if refs.iter().any(&is_wanted)),
        )
    }

    /// The references of all native alternatives.
    pub fn native_refs(&self) -> impl Iterator<Item = &NativeRef> {
        self.alternatives().iter().flat_map(|alternative| match alternative {
            Alternative::Native { refs, .. } => &refs[..],
            _ => &[],
        })
    }

    /// The keys that a rule gives to the very name in the text.
    pub fn spelled_keys(&self) -> impl Iterator<Item = &Candidate> {
        let refs = self.alternatives().iter().flat_map(|alternative| match alternative {
            Alternative::Native { refs, is_direct: true } => &refs[..],
            _ => &[],
        });
        refs.filter_map(NativeRef::as_key)
    }

    /// The value, unless it has no alternative.
    pub fn or_unknown(self) -> Value {
        if self.is_empty() { Value::unknown() } else { self }
    }

    /// Whether nothing is known of it, on any way.
    pub fn is_vague(&self) -> bool {
        let is_vague =
            |it: &Alternative| matches!(it, Alternative::Unknown | Alternative::Outside(_));
        self.alternatives().iter().all(is_vague)
    }

    /// Whether it has as many alternatives as it may have, and so has probably lost some.
    pub fn is_cut_short(&self) -> bool {
        self.alternatives().len() >= limits::ALTERNATIVES
    }

    pub fn is_empty(&self) -> bool {
        self.alternatives().is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.alternatives().iter().filter_map(|alternative| match alternative {
            Alternative::Text(text) => Some(text),
            _ => None,
        })
    }

    /// The functions, lambdas and classes among the alternatives.
    pub fn definitions(&self) -> impl Iterator<Item = PyDef> {
        self.alternatives().iter().filter_map(|alternative| match alternative {
            Alternative::Function(closure) => Some(closure.function),
            Alternative::Class(class) => Some(*class),
            _ => None,
        })
    }

    /// Whether it is certainly `False` or `None`.
    pub fn is_false(&self) -> bool {
        self.alternatives()
            .iter()
            .all(|other| matches!(other, Alternative::None | Alternative::Bool(false)))
    }
}

impl Alternative {
    fn is_label(&self) -> bool {
        matches!(self, Alternative::Native { refs, .. } if matches!(&refs[..], [NativeRef::Key(key)] if key.is_label))
    }

    pub fn may_lead_out(&self) -> bool {
        matches!(
            self,
            Alternative::Native { .. }
                | Alternative::Object(_)
                | Alternative::Library(_)
                | Alternative::Loaded(_)
                | Alternative::Namespace(_)
                | Alternative::Module(_)
        )
    }
}
