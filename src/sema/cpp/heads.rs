//! The heads of functions whose parameters are all known.

use super::{Cpp, Located};
use crate::model::{Callable, Form, Linkage, Parameter, Signature};
use crate::sema::ty::{Syntax, WrittenAt};
use crate::source::{Span, is_macro_like, words};

/// A C or C++ function's head, whose parameters are all known.
#[derive(Clone, Copy)]
pub struct KnownHead<'a> {
    pub code: Located<'a>,
    /// It is a member function that has an object.
    pub has_this: bool,
}

/// Whether a parameter has a macro that may stand for several, as `int n EXTRA_PARAMETERS` has.
fn has_macro(signature: &Signature, parameter: &Parameter) -> bool {
    let name = parameter.name.of(&signature.text);
    let stated = parameter.stated_type.of(&signature.text);
    let is_long_macro = |word: &str| is_macro_like(word) && word.contains('_') && word.len() >= 8;
    let is_alone = name.is_empty() && words(stated).next().is_some_and(is_macro_like);
    // In `Grid<MAX_GRID_WIDTH>`, it stands for a template's arguments.
    let (before, after) = match (stated.split_once('<'), stated.rsplit_once('>')) {
        (Some((before, _)), Some((_, after))) => (before, after),
        _ => (stated, ""),
    };
    is_alone
        || words(before).chain(words(after)).chain([name]).any(is_long_macro)
        || stated.contains("{{")
}

impl<'a> KnownHead<'a> {
    /// Where its types are written.
    pub fn place(&self) -> WrittenAt {
        WrittenAt {
            file: self.code.file,
            offset: self.code.callable.span.start,
            syntax: Syntax::Cpp,
        }
    }

    pub fn signature(&self) -> &'a Signature {
        &self.code.callable.signature
    }
}

impl<'a> Cpp<'a> {
    /// A function's head, unless a macro or an `#if` stands among its parameters.
    pub fn head(&self, code: Located<'a>) -> Option<KnownHead<'a>> {
        let Callable { signature, extent, body, form, linkage, .. } = code.callable;
        let end = body.map_or(extent.end, |body| body.start);
        let is_uncertain = !matches!(form, Form::Function | Form::Lambda | Form::Shape)
            || self
                .catalog
                .facts(code.file)
                .has_branch_in(Span { start: code.callable.span.start, end })
            || signature.parameters().iter().any(|it| has_macro(signature, it));
        let is_static = words(signature.returns.of(&signature.text)).any(|word| word == "static");
        let has_this = *linkage == Linkage::Member && !is_static;
        (!is_uncertain).then_some(KnownHead { code, has_this })
    }
}
