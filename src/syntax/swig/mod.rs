//! SWIG's interface files: C++ declarations, with directives such as `%rename` between them.
//!
//! `preprocess` makes one list of tokens from an interface and all that it includes, as SWIG does.
//! `directives` takes the directives out of that, and `declarations` reads the C++ that is left.
//! `code` is apart from those: it keeps the functions that one file writes out.

mod code;
mod conditions;
mod declarations;
mod directives;
mod preprocess;

pub use code::as_cpp;
pub use declarations::{Base, Declaration, Shape};
pub use directives::{Instance, Renaming};

use super::Code;
use super::cpp::Headers;
use crate::source::Span;
use bumpalo::Bump;

/// What an interface hands to SWIG. Its spans count through all of its files, one after another.
pub struct Interface {
    /// The name after `%module`.
    pub module: Option<Name>,
    pub declarations: Vec<Declaration>,
    pub renamings: Vec<Renaming>,
    pub instances: Vec<Instance>,
    /// The path of each included file, and where its spans start.
    included: Vec<(u32, String)>,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
    /// The file spells it so, and no macro has joined it.
    pub is_spelled: bool,
    /// The number of its token. A directive applies to the declarations after it.
    pub position: usize,
    /// It is in a later branch of an `#if` whose condition only the build knows.
    pub is_alternative: bool,
}

impl Interface {
    pub fn read(path: &str, text: &str, headers: &dyn Headers) -> Result<Interface, String> {
        let arena = Bump::new();
        let expanded = preprocess::preprocess(path, text, headers, &arena)?;
        let parted = directives::take_out(&expanded)?;
        let code = Code::new(parted.cpp)?;
        let mut declarations = declarations::read(&code, &expanded);
        declarations.extend(expanded.constants.iter().cloned().map(Declaration::constant));
        let mut renamings = parted.renamings;
        declarations::place_in_scopes(&code, &mut renamings);
        let directives::Parted { module, instances, .. } = parted;
        Ok(Interface { module, declarations, renamings, instances, included: expanded.included })
    }

    /// The included file that a span is in, if it is in one, and the span within its file.
    pub fn locate(&self, span: Span) -> (Option<&str>, Span) {
        let before = self.included.partition_point(|(start, _)| *start <= span.start);
        match self.included[..before].last() {
            Some((start, path)) => {
                (Some(path), Span { start: span.start - start, end: span.end - start })
            }
            None => (None, span),
        }
    }
}

/// The paths after `%include` and `%import`.
pub fn scan_includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let line = line.trim_start();
        let rest = line.strip_prefix("%include").or(line.strip_prefix("%import"))?;
        written_path(rest)
    })
}

/// `a.h` for `"a.h"`, `<a.h>`, `a.h` and `(module="m") "a.h"`.
fn written_path(after_directive: &str) -> Option<&str> {
    let mut rest = after_directive.trim_start();
    if rest.starts_with('(') {
        rest = rest.split_once(')')?.1.trim_start();
    }
    rest.trim_start_matches(['"', '<']).split(['"', '>', ';', ' ', '\t', '\r', '\n']).next()
}
