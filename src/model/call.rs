//! Calls and their arguments.
//!
//! `V` is what a language knows of an expression: an [`Operand`] in native code, and a node in
//! Python.

use super::{CallableId, NameId};
use crate::source::Span;
use bincode::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct CallId(pub u32);

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Call<V> {
    /// The innermost function or lambda around it.
    pub caller: Option<CallableId>,
    pub callee: V,
    /// The last name of the callee.
    pub span: Span,
    pub form: CallForm,
    /// It came out of a macro whose `#define` spells the callee, and is recorded there too.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum CallForm {
    /// `f(x)`.
    Plain,
    /// `f<<<1, 32>>>(x)`, or a call of a function that launches `f`.
    Launch,
    /// `pointer = f;` or `g(f)` calls nothing yet, but shows who may.
    Mention,
    /// `launch(f, x)`: a mention in the call of something that is named for launching.
    HandedToLauncher,
    /// `cuModuleGetFunction(&function, module, "f")`.
    InString,
    /// `"blur<{}>"`: a kernel's name in text that is compiled at run time, perhaps.
    InTemplate,
    /// `"blur_"`, in a function that asks for a kernel by a name which it puts together.
    NamePiece,
    /// The call that does so: `library.newFunction(name)`. It is recorded as a plain one too.
    AskingByName,
    /// `host_name("blur_" #type) … blur<T>` in Metal. Its one argument is the start of that name.
    Instance,
    /// `run(x);`, where that variable holds what some call gave.
    Indirect,
    /// `make_shared<Callee>(x)`.
    Construction,
    /// `callee.find(key)` or `callee[key]`. It is recorded as a mention too.
    Lookup,
    /// `static Registrar entry("blur", blur);`, outside any function.
    Registration,
    /// `class Caller : Callee`.
    Base,
    /// `@f`, whose one argument is the definition below it.
    Decorator,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Argument<V> {
    pub value: V,
    pub span: Span,
    pub position: Placement,
}

/// How an argument finds its parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Placement {
    Next,
    Keyword(NameId),
    /// `*items`; in C++, a pack or what may be a macro.
    Spread,
    /// `**options`.
    SpreadKeywords,
}

/// An expression in native code.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Operand {
    /// `a::f`, `&f` or `f<T>`, written in `scope`, where no local variable hides it.
    Name {
        written: NameId,
        scope: NameId,
    },
    /// A variable or parameter of the function.
    Local(NameId),
    /// The `f` of `x.f` or `x->f`, with the class of `x` as it is written, if the file shows it.
    Member {
        name: NameId,
        class: Option<NameId>,
    },
    /// The same, where the file does not declare `x`. It may be a field of a class in a header.
    OfField {
        name: NameId,
        field: NameId,
    },
    Lambda(CallableId),
    Other,
}

impl Operand {
    /// The member that the call of an object means.
    pub const CALL_OPERATOR: &str = "operator()";
}

/// A file's calls. All arguments share one list, since a large tree has millions.
#[derive(Debug, Encode, Decode)]
pub struct Calls<V> {
    calls: Vec<Call<V>>,
    /// Where each call's arguments end.
    ends: Vec<u32>,
    arguments: Vec<Argument<V>>,
}

impl<V> Default for Calls<V> {
    fn default() -> Self {
        Calls { calls: Vec::new(), ends: Vec::new(), arguments: Vec::new() }
    }
}

impl<V> std::ops::Index<CallId> for Calls<V> {
    type Output = Call<V>;

    fn index(&self, id: CallId) -> &Call<V> {
        &self.calls[id.0 as usize]
    }
}

impl<V> Calls<V> {
    pub fn push(
        &mut self,
        call: Call<V>,
        arguments: impl IntoIterator<Item = Argument<V>>,
    ) -> CallId {
        self.calls.push(call);
        self.arguments.extend(arguments);
        self.ends.push(self.arguments.len() as u32);
        CallId(self.calls.len() as u32 - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = CallId> + use<V> {
        (0..self.calls.len() as u32).map(CallId)
    }

    /// The number of one of these calls.
    pub fn id_of(&self, call: &Call<V>) -> CallId {
        CallId(self.calls.element_offset(call).expect("it is of this file") as u32)
    }

    pub fn all(&self) -> &[Call<V>] {
        &self.calls
    }

    pub fn arguments(&self, id: CallId) -> &[Argument<V>] {
        let number = id.0 as usize;
        let start = if number == 0 { 0 } else { self.ends[number - 1] };
        &self.arguments[start as usize..self.ends[number] as usize]
    }

    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let callees = self.calls.iter_mut().map(|call| &mut call.span);
        callees.chain(self.arguments.iter_mut().map(|argument| &mut argument.span))
    }

    pub fn shrink_to_fit(&mut self) {
        self.calls.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.arguments.shrink_to_fit();
    }
}
