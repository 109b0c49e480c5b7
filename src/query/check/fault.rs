//! What a check on keys gives.

use crate::catalog::Catalog;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::{Callable, FileId, Role, Site};
use crate::sema::{Located, Sema};
use crate::source::{Language, Span};
use bincode::{Decode, Encode};

/// A finding, and the site that it is about.
#[derive(Encode, Decode)]
pub struct Fault {
    pub site: Site,
    pub finding: Finding,
    pub related: Vec<Note>,
    /// If it only repeats a fault at another of its sides, the file of that fault.
    pub repeats_one_in: Option<FileId>,
}

/// A place on the other side of the border.
#[derive(Clone, Encode, Decode)]
pub struct Note {
    pub site: Site,
    pub message: String,
}

impl Fault {
    pub fn new(site: Site, finding: Finding) -> Fault {
        Fault { site, finding, related: Vec::new(), repeats_one_in: None }
    }

    pub fn error(site: Site, code: &'static str, message: String) -> Fault {
        Fault::new(site, Finding::new(Severity::Error, code, message))
    }

    /// An error at a side that disagrees with the other about parameters or types.
    pub fn mismatch(site: Site, message: String) -> Fault {
        Fault::error(site, "signature-mismatch", message)
    }

    pub fn into_warning(mut self) -> Fault {
        self.finding.severity = Severity::Warning;
        self
    }

    pub fn noting(mut self, site: &Site, message: impl Into<String>) -> Fault {
        self.related.push(Note { site: site.clone(), message: message.into() });
        self
    }

    /// Notes a place that has no site.
    pub fn noting_at(self, file: FileId, span: Span, message: impl Into<String>) -> Fault {
        let site = Site::new(self.site.key.clone(), Role::Declaration, file, span);
        self.noting(&site, message)
    }

    /// Notes a function's head.
    pub fn noting_code(self, code: Located) -> Fault {
        self.noting_at(code.file, code.callable.span, code.callable.signature.line())
    }

    /// Notes the bodies of the function that a registration binds, if only its prototype is noted yet.
    pub fn noting_bodies(self, sema: &Sema, registration: &Site) -> Fault {
        let is_new = |code: &Located| {
            let mut sites = self.related.iter().map(|it| &it.site).chain([&self.site]);
            !sites.any(|it| (it.file, it.span) == (code.file, code.callable.span))
        };
        let mut bodies = sema.exports.named_targets(registration);
        bodies.retain(|code| code.callable.has_body() && is_new(code));
        bodies.into_iter().fold(self, Fault::noting_code)
    }

    /// The fault, and the same at each place that it notes: whichever of them is being edited may be
    /// the one that has changed.
    pub fn at_each_side(self) -> Vec<Fault> {
        let mut all = Vec::new();
        for (number, side) in self.related.iter().enumerate() {
            let mut related = self.related.clone();
            related[number] =
                Note { site: self.site.clone(), message: "the other side is here".to_owned() };
            let site = Site { key: self.site.key.clone(), ..side.site.clone() };
            all.push(Fault {
                site,
                finding: self.finding.clone(),
                related,
                repeats_one_in: Some(self.site.file),
            });
        }
        all.insert(0, self);
        all
    }
}

/// A test may make a wrong call on purpose.
pub fn is_meant_to_fail(index: &Index, site: &Site) -> bool {
    index.facts(site.file).python.failing.iter().any(|code| code.covers(site.span))
}

/// Whether a site is in a function or class that a test defines for itself. Such code is often handed
/// to a compiler or a tracer, and never runs as it is written.
fn is_specimen(index: &Index, site: &Site) -> bool {
    let facts = index.facts(site.file);
    let is_in_test = |callable: &Callable| {
        callable.outer.is_some_and(|outer| facts.callable(outer).name().starts_with("test"))
    };
    index.language(site.file) == Language::Python
        && facts.callables_around(site.span).any(is_in_test)
}

/// Drops the faults that are made on purpose, and makes warnings of those that may be.
pub fn allow_for_tests(index: &Index, faults: &mut Vec<Fault>) {
    faults.retain(|fault| !is_meant_to_fail(index, &fault.site));
    for fault in faults.iter_mut().filter(|fault| is_specimen(index, &fault.site)) {
        fault.finding.severity = Severity::Warning;
    }
}
