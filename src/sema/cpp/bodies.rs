//! From a declaration to the bodies that belong to it.

use super::{Cpp, Located};
use crate::model::{Callable, FileId, Linkage, Needle, Tag, Writing};
use crate::sema::keep_best;
use crate::source::declarations::Sought;
use crate::source::words;

/// Whether two heads are in one scope. A `using namespace`, or a macro that opens a namespace, may
/// hide the start of either path.
pub(super) fn is_same_path(one: &Callable, other: &Callable) -> bool {
    let one: Vec<&str> = one.path.parts().collect();
    let other: Vec<&str> = other.path.parts().collect();
    one.ends_with(&other) || other.ends_with(&one)
}

/// Whether two heads are those of one function.
pub fn is_same_function(one: &Callable, other: &Callable) -> bool {
    is_same_path(one, other)
        && one.signature.parameters().len() == other.signature.parameters().len()
}

/// Whether two heads spell their parameters' types alike, whatever namespaces they name. Heads of one
/// function need not, as with aliases.
fn has_same_types(one: &Callable, other: &Callable) -> bool {
    fn last_words(function: &Callable) -> impl Iterator<Item = Option<&str>> {
        let signature = &function.signature;
        signature
            .parameters()
            .iter()
            .map(|it| words(it.stated_type.of(&signature.text)).next_back())
    }
    last_words(one).eq(last_words(other))
}

/// A method's name is common, and the files that have its class too are few.
pub fn needle_beside_class(function: &Callable) -> Needle {
    let scope = function.inner_scope();
    let class = (function.linkage == Linkage::Member).then(|| scope.rsplit("::").next()).flatten();
    Needle { beside: class.map(str::to_owned), ..Tag::Callable.of(function.name()) }
}

impl<'a> Cpp<'a> {
    /// The bodies of some heads: their own, those in other files for a prototype, and a template's
    /// specialisations.
    pub fn bodies_of(&self, heads: &[Located<'a>]) -> Vec<Located<'a>> {
        let written: Vec<Located> = heads.iter().copied().filter(Located::has_body).collect();
        let mut bodies = written.clone();
        for head in heads.iter().filter(|head| head.callable.is_function()) {
            let is_same = |other: &Located| is_same_function(head.callable, other.callable);
            // A body in the `#else` of its own prototype only stands in where the real one is not built.
            let stands_in = |body: &Located| {
                body.file == head.file
                    && !head.has_body()
                    && is_same_path(head.callable, body.callable)
                    && self
                        .catalog
                        .facts(head.file)
                        .exclude_each_other(head.callable.span.start, body.callable.span.start)
            };
            // Beside a prototype, a body with other types is an overload.
            let is_overload = |body: &Located| {
                body.file == head.file
                    && self.is_header(head.file)
                    && !has_same_types(head.callable, body.callable)
            };
            let is_defined =
                written.iter().any(|body| is_same(body) && !stands_in(body) && !is_overload(body));
            let is_template = head.callable.signature.text.starts_with("template");
            if is_defined && !(is_template && self.is_header(head.file)) {
                continue;
            }
            let is_specialised = |other: &Located| {
                other.callable.signature.text.replace(' ', "").starts_with("template<>")
                    && self.sees(other.file, head.file)
            };
            let others = self.bodies_elsewhere(head, |other| {
                is_same(other) && !stands_in(other) && (!is_defined || is_specialised(other))
            });
            if !others.is_empty() {
                bodies.retain(|body| !stands_in(body));
            }
            for other in others {
                if !bodies.contains(&other) {
                    bodies.push(other);
                }
            }
        }
        bodies
    }

    /// The bodies that have the paths of some prototypes, whatever their parameters are.
    pub(super) fn mismatched_bodies_of(&self, heads: &[Located<'a>]) -> Vec<Located<'a>> {
        let mut bodies = Vec::new();
        for head in heads.iter().filter(|head| head.callable.is_function()) {
            for body in self.bodies_elsewhere(head, |it| is_same_path(head.callable, it.callable)) {
                if !bodies.contains(&body) {
                    bodies.push(body);
                }
            }
        }
        bodies
    }

    /// Equal names in other programs are other functions, so the body lies near its declaration.
    fn bodies_elsewhere(
        &self,
        head: &Located,
        fits: impl Fn(&Located) -> bool,
    ) -> Vec<Located<'a>> {
        let needle = needle_beside_class(head.callable).seeking(Sought::Body);
        let fitting = |needle: Needle| {
            let mut bodies = self.callables_answering(needle);
            bodies.retain(|other| {
                fits(other)
                    && (other.callable.linkage != Linkage::Internal
                        || self.sees(other.file, head.file))
            });
            bodies
        };
        let mut others = fitting(needle.clone());
        // Macros take longer to search. They seldom define a method that its class spells out.
        let may_be_made = head.callable.writing != Writing::Plain
            || (!head.has_body() && head.callable.linkage != Linkage::Member);
        if others.is_empty() && may_be_made {
            others = fitting(Needle { tag: Tag::Made, ..needle });
        }
        if self.is_header(head.file) {
            keep_best(&mut others, |other| self.implements(other.file, head.file));
        }
        keep_best(&mut others, |other| has_same_types(head.callable, other.callable));
        self.nearest(head.file, others, |other| other.file)
    }

    /// Whether a file belongs to a header: it is named like it, as `a.cu` is like `a.h`, or
    /// includes it.
    fn implements(&self, file: FileId, header: FileId) -> bool {
        let stem = |file: FileId| self.catalog.file_name(file).split('.').next();
        stem(file) == stem(header) || self.sees(file, header)
    }

    /// Whether any function in the workspace may be the body of a prototype.
    pub fn has_body(&self, prototype: Located) -> bool {
        let may_be_it = |code: &Located<'a>| {
            // Parameters that are not known for certain may be the prototype's.
            is_same_function(prototype.callable, code.callable)
                || (is_same_path(prototype.callable, code.callable) && self.head(*code).is_none())
        };
        let all = self.callables(needle_beside_class(prototype.callable));
        all.iter().any(|code| code.has_body() && may_be_it(code))
    }
}
