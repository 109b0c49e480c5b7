//! Functions, lambdas and classes: the code that keys are bound to.

use super::{Qualified, Signature, Tag};
use crate::source::Span;
use crate::source::declarations::Sought;
use bincode::{Decode, Encode};

/// A callable's number in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct CallableId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Callable {
    /// A lambda's has no name, only its scope.
    pub path: Qualified,
    /// The name, or a lambda's first token.
    pub span: Span,
    /// From the first token of the declaration to its end.
    pub extent: Span,
    /// A prototype has none.
    pub body: Option<Span>,
    pub signature: Signature,
    pub form: Form,
    pub linkage: Linkage,
    pub processor: Processor,
    /// The language of device code that is neither CUDA nor HIP, such as `triton`.
    pub dialect: Option<Box<str>>,
    /// The callable in whose body it stands.
    pub outer: Option<CallableId>,
    pub writing: Writing,
}

/// How a file has a callable's name, which decides how a search finds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Writing {
    #[default]
    Plain,
    /// It is an argument of a macro that was expanded, or the macro put it together.
    Made,
    /// No search would find it, so only its own file knows of it.
    Obscure,
    /// It came out of a macro whose `#define` spells it, and is recorded there too.
    Copy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Form {
    #[default]
    Function,
    Lambda,
    Class,
    /// A `#define` whose body names something. Its calls count as those of its users.
    Macro,
    /// A variable outside functions that may hold some: `Entry table[] = {{"blur", blur}};`.
    Table,
    /// A function that is filed under another name: `REGISTER_DISPATCH(blur_stub, &blur_cuda)`.
    Slot,
    /// What computes the shape of an operator's result: `TORCH_META_FUNC(blur)(…) {…}`. Its scope ends in the overload.
    Shape,
}

/// Who can call a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Linkage {
    #[default]
    External,
    /// `static`, or in an unnamed namespace.
    Internal,
    /// Declared inside a class.
    Member,
    /// Visible under its plain name in a shared library.
    C,
}

/// Where a function runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Processor {
    #[default]
    Host,
    Kernel,
    Device,
    HostAndDevice,
}

impl Callable {
    /// The dialect of the kernels in Apple's shading language.
    pub const METAL: &str = "metal";

    /// Whether it is a kernel or a device function whose body is Python.
    pub fn is_python_device_code(&self) -> bool {
        self.dialect.as_deref().is_some_and(|dialect| dialect != Callable::METAL)
    }

    pub fn name(&self) -> &str {
        self.path.name()
    }

    /// The tag under which other files find it, if they can.
    pub fn tag(&self) -> Option<Tag> {
        match (self.form, self.writing) {
            (Form::Lambda, _) | (_, Writing::Obscure | Writing::Copy) => None,
            (Form::Macro, _) => Some(Tag::Macro),
            (_, Writing::Plain) => Some(Tag::Callable),
            (_, Writing::Made) => Some(Tag::Made),
        }
    }

    pub fn is(&self, sought: Sought) -> bool {
        match sought {
            Sought::Any | Sought::Code => true,
            Sought::Body => self.is_function() && self.has_body(),
            Sought::Class => self.is_class(),
        }
    }

    /// The namespaces and classes whose names its body sees.
    pub fn inner_scope(&self) -> String {
        let mut parts: Vec<&str> = self.path.parts().collect();
        if self.form != Form::Lambda && self.form != Form::Class {
            parts.pop();
        }
        parts.join("::")
    }

    pub fn is_function(&self) -> bool {
        self.form == Form::Function
    }

    pub fn is_class(&self) -> bool {
        self.form == Form::Class
    }

    pub fn is_kernel(&self) -> bool {
        self.is_function() && self.processor == Processor::Kernel
    }

    /// The dialect of its key, if it is device code.
    pub fn device_dialect(&self) -> &str {
        self.dialect.as_deref().unwrap_or("gpu")
    }

    pub fn is_device_function(&self) -> bool {
        self.is_function() && matches!(self.processor, Processor::Device | Processor::HostAndDevice)
    }

    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }
}
