//! Values, and the one way in which two of them are joined.

pub use super::expression::{Expression, FrameId};
use super::leads::{Guess, Lead, Library};
use super::modules::Module;
use super::text::Text;
use crate::model::{CallableId, FileId};
use crate::source::limits;
use std::rc::Rc;

/// All that an expression may be. With no alternative it has no value, as on a way that is not
/// taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(Rc<[Alternative]>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Alternative {
    Unknown,
    /// Known to be nothing native, and to have no attribute that is.
    Plain,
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
    Returning(Value),
    Module(Module),
    Class(Definition),
    /// With the frame of its `__init__`, if it is known how it was made.
    Instance(Definition, Option<FrameId>),
    Super(Definition),
    Function(Closure),
    /// A builtin or something from the standard library, by its dotted name.
    Standard(Rc<str>),
    /// A callee that a rule matches as it is written, and the expression for its own value.
    Spelled(Rc<str>, Expression),
    /// A ctypes or cffi library.
    Library(Library),
    /// An object whose attributes are methods of this dialect, such as a module that TVM loads.
    Exports(Rc<str>),
    /// What a rule with the role `namespace` returns.
    Namespace(Namespace),
    /// A method of such an object.
    Method(Namespace, Rc<str>),
    /// Something that no Python code defines. `is_named` says that the name in the text is the
    /// native one, and not another name for it.
    Native {
        leads: Rc<[Lead]>,
        is_named: bool,
    },
}

/// A function, lambda or class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub file: FileId,
    pub id: CallableId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub function: Definition,
    /// The call of the function around it that made it.
    pub outer: Option<FrameId>,
    /// What it was given already: `self`, or the arguments of `functools.partial`.
    pub bound: Rc<[Given]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Namespace {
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
    Keyword(Rc<str>, Lazy),
    /// Any number of further arguments.
    Unknown,
}

impl From<Alternative> for Value {
    fn from(only: Alternative) -> Value {
        Value([only].into())
    }
}

impl Value {
    pub fn unknown() -> Value {
        Alternative::Unknown.into()
    }

    pub fn plain() -> Value {
        Alternative::Plain.into()
    }

    /// A name that has these leads; with none, nothing is known of it.
    pub fn native(leads: Vec<Lead>) -> Value {
        if leads.is_empty() {
            return Value::unknown();
        }
        Alternative::Native { leads: leads.into(), is_named: true }.into()
    }

    /// What may be any of `values`. Branches, loops, `try`, `match`, returns and stores all meet
    /// here. No alternative hides another, so a mock or a `None` never costs a native one; past the
    /// limit, those that cannot lead to native code go first.
    pub fn join(values: impl IntoIterator<Item = Value>) -> Value {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Value::default() };
        let Some(second) = values.next() else { return first };
        let mut all = first.0.to_vec();
        for value in [second].into_iter().chain(values) {
            for alternative in value.0.iter() {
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
        Value(all.into())
    }

    pub fn alternatives(&self) -> &[Alternative] {
        &self.0
    }

    /// The join of what `step` makes of each alternative.
    pub fn map(&self, step: impl FnMut(&Alternative) -> Value) -> Value {
        Value::join(self.0.iter().map(step))
    }

    /// The same value, where its name is no longer the native one.
    pub fn renamed(&self) -> Value {
        self.map(|alternative| match alternative {
            Alternative::Native { leads, .. } => {
                Alternative::Native { leads: leads.clone(), is_named: false }.into()
            }
            other => other.clone().into(),
        })
    }

    /// The value without its labels, for whatever looks into it or calls it.
    pub fn contents(&self) -> Value {
        if !self.0.iter().any(Alternative::is_label) {
            return self.clone();
        }
        Value(self.0.iter().filter(|own| !own.is_label()).cloned().collect())
    }

    /// The same value, with the guesses that have no receiver yet given this one.
    pub fn asked_of(&self, receiver: Option<Expression>) -> Value {
        // Without its frame, a receiver is one however many calls lead to it.
        let receiver = receiver.map(|at| Expression::new(at.file, at.node));
        let placed = |lead: &Lead| match lead {
            Lead::Guess(guess) if guess.receiver.is_none() => {
                Lead::Guess(Guess { receiver, ..guess.clone() })
            }
            other => other.clone(),
        };
        self.map(|alternative| match alternative {
            Alternative::Native { leads, is_named } => {
                let leads = leads.iter().map(placed).collect();
                Alternative::Native { leads, is_named: *is_named }.into()
            }
            other => other.clone().into(),
        })
    }

    /// The native alternatives that have a lead which `is_wanted`.
    pub fn natives(&self, is_wanted: impl Fn(&Lead) -> bool) -> Value {
        self.map(|alternative| match alternative {
            Alternative::Native { leads, .. } if leads.iter().any(&is_wanted) => {
                alternative.clone().into()
            }
            _ => Value::default(),
        })
    }

    /// The leads of all native alternatives.
    pub fn leads(&self) -> impl Iterator<Item = &Lead> {
        self.0.iter().flat_map(|alternative| match alternative {
            Alternative::Native { leads, .. } => &leads[..],
            _ => &[],
        })
    }

    /// Whether it has as many alternatives as it may have, and so has probably lost some.
    pub fn is_cut_short(&self) -> bool {
        self.0.len() >= limits::ALTERNATIVES
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().filter_map(|alternative| match alternative {
            Alternative::Text(text) => Some(text),
            _ => None,
        })
    }

    /// The functions, lambdas and classes among the alternatives.
    pub fn definitions(&self) -> impl Iterator<Item = Definition> {
        self.0.iter().filter_map(|alternative| match alternative {
            Alternative::Function(closure) => Some(closure.function),
            Alternative::Class(class) => Some(*class),
            _ => None,
        })
    }

    /// Whether it is certainly `False` or `None`.
    pub fn is_false(&self) -> bool {
        self.0.iter().all(|other| matches!(other, Alternative::None | Alternative::Bool(false)))
    }
}

impl Alternative {
    fn is_label(&self) -> bool {
        matches!(self, Alternative::Native { leads, .. } if matches!(&leads[..], [Lead::Key(own)] if own.is_label))
    }

    pub fn may_lead_out(&self) -> bool {
        matches!(
            self,
            Alternative::Native { .. }
                | Alternative::Library(_)
                | Alternative::Exports(_)
                | Alternative::Namespace(_)
                | Alternative::Module(_)
        )
    }
}
