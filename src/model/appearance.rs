//! How a definition looks from Python, beyond its name and its parameters.

use super::Calling;
use bincode::{Decode, Encode};

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Appearance {
    pub form: MemberForm,
    /// The native types of the parameters, where the registration itself writes them, as `py::init<int>()` and
    /// `py::overload_cast<int>(&f)` do. `Self` is the class that it is bound in, and one that is not known is empty.
    pub parameter_types: Option<Vec<String>>,
    /// How it is called, if an argument of the registration that was not understood is only a docstring.
    pub presumed: Option<Calling>,
    /// The parameters that are said to take `None`: `"pot"_a.none()`.
    pub nullable: Vec<String>,
    /// The definition's signature is written in Python, with its annotations, as in `nb::sig`.
    pub is_signature_python: bool,
    /// A class's base from Python's own library, such as `enum.IntEnum` or `ValueError`. It is empty if that is not known.
    pub python_base: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub enum MemberForm {
    /// A function, a method or a class. Of a field, nothing more is known.
    #[default]
    Plain,
    /// A static method, or a field of the class itself.
    Static,
    ClassMethod,
    /// `py::self + float()`
    Operator,
    /// A constructor that the library also calls to convert an argument.
    Converting,
    ReadOnly,
    /// A field that takes what it gives.
    Writable,
    /// A property whose setter is a function of its own, which may take other types.
    WithSetter,
    /// That function alone.
    Setter,
    Enumerator,
    /// A class that cannot be derived from.
    Final,
}

impl Appearance {
    /// That of a definition which says nothing.
    pub const PLAIN: &Appearance = &Appearance {
        form: MemberForm::Plain,
        parameter_types: None,
        presumed: None,
        nullable: Vec::new(),
        is_signature_python: false,
        python_base: None,
    };

    pub fn of(form: MemberForm) -> Appearance {
        Appearance { form, ..Appearance::default() }
    }

    /// As a definition keeps it. Most have a plain one, which takes no room.
    pub fn kept(self) -> Option<Box<Appearance>> {
        (self != *Appearance::PLAIN).then(|| Box::new(self))
    }
}
