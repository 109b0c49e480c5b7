//! Metal's kernels, which host code asks for by names that it puts together.
//!
//! No such name is computed. A kernel is likely meant if the strings of one function add up to its name, or
//! to the start of a name that `host_name` gives it.

use super::Exports;
use crate::model::{CallForm, Callable, CallableId, FileId, Operand, Qualified, Tag};
use crate::sema::Located;
use crate::sema::cpp::Reference;
use crate::source::spelling::{is_covered, is_distinctive, is_seam};
use crate::source::{Language, Span};
use crate::workspace::paths;
use std::rc::Rc;

/// Letters in the shortest start of a name that tells one kernel from others.
const FEWEST_LETTERS: usize = 3;

/// A name under which a library has a kernel.
pub(super) struct HostName<'a> {
    text: &'a str,
    /// A macro may add to it.
    is_start: bool,
    kernel: Located<'a>,
}

/// A string of a function that asks for a kernel.
struct Piece<'a> {
    text: &'a str,
    span: Span,
}

fn is_metal(code: &Callable) -> bool {
    code.has_body() && code.dialect.as_deref() == Some(Callable::METAL)
}

impl HostName<'_> {
    /// The last of some pieces that make the name, if they do.
    fn made_by(&self, pieces: &[Piece]) -> Option<Span> {
        let name = self.text.trim_end_matches('_');
        let goes_on = |piece: &&Piece| {
            self.is_start && self.text.ends_with('_') && piece.text.starts_with(self.text)
        };
        if let Some(whole) = pieces.iter().find(goes_on) {
            return Some(whole.span);
        }
        let has = |start: usize, end: usize| {
            let wanted = name.get(start..end).unwrap_or(name).trim_matches('_');
            is_seam(name, start)
                && is_seam(name, end)
                && (wanted.bytes().all(|it| it.is_ascii_digit())
                    || pieces.iter().any(|it| it.text.trim_matches('_') == wanted))
        };
        let ends = |piece: &&Piece| {
            Some(piece.text.trim_matches('_'))
                .is_some_and(|it| !it.is_empty() && name.ends_with(it))
        };
        let last = pieces.iter().filter(ends).max_by_key(|piece| piece.text.len())?;
        // `mode + "_blur_rows"`
        let rest = name.strip_suffix(last.text.trim_end_matches('_'));
        let follows_variable = last.text.starts_with('_')
            && last.text.len() > FEWEST_LETTERS
            && rest.is_some_and(|word| !word.contains('_'));
        (follows_variable || is_covered(name.len(), has)).then_some(last.span)
    }
}

impl<'a> Exports<'a> {
    fn host_names(&self) -> &[HostName<'a>] {
        self.host_names.get_or_init(|| {
            let mut files: Vec<FileId> = self
                .catalog
                .tree()
                .live()
                .filter(|it| Language::is_metal(self.catalog.file_name(*it)))
                .collect();
            files.sort_unstable_by_key(|file| self.catalog.tree().order(*file));
            // A header may be compiled only at run time, so that no source includes it.
            let tree = self.catalog.tree();
            let mut homes: Vec<&str> =
                files.iter().map(|file| &*tree.directory_of(*file).path).collect();
            homes.dedup();
            let is_beside = |file: &FileId| {
                let directory = &tree.directory_of(*file).path;
                Language::is_header(self.catalog.file_name(*file))
                    && homes
                        .iter()
                        .any(|home| home == directory || paths::below(home, directory).is_some())
            };
            let mut headers: Vec<FileId> = tree.live().filter(is_beside).collect();
            headers.sort_unstable_by_key(|file| tree.order(*file));
            files.extend(headers);
            self.catalog.read_all(&files);
            let mut needles = Vec::new();
            for facts in files.iter().map(|file| self.catalog.facts(*file)) {
                let instances =
                    facts.calls.all().iter().filter(|call| call.form == CallForm::Instance);
                needles.extend(
                    instances
                        .filter_map(|call| facts.callee_word(call))
                        .map(|it| Tag::Callable.of(it)),
                );
            }
            self.catalog.expect(&needles);
            files.into_iter().flat_map(|file| self.host_names_in(file)).collect::<Rc<[_]>>()
        })
    }

    pub fn has_metal(&self) -> bool {
        !self.host_names().is_empty()
    }

    fn host_names_in(&self, file: FileId) -> Vec<HostName<'a>> {
        let facts = self.catalog.facts(file);
        let mut names = Vec::new();
        for callable in facts.callables.iter().filter(|it| is_metal(it)) {
            names.push(HostName {
                text: callable.name(),
                is_start: false,
                kernel: Located { file, callable },
            });
        }
        for id in facts.calls.ids().filter(|id| facts.calls[*id].form == CallForm::Instance) {
            let call = &facts.calls[id];
            let (Some(kernel), Operand::Name { written, .. }) =
                (facts.callee(call), facts.calls.arguments(id)[0].value)
            else {
                continue;
            };
            let text = &facts.names[written];
            if text.chars().filter(|it| it.is_alphabetic()).count() >= FEWEST_LETTERS {
                let kernels = self
                    .cpp
                    .resolve(Reference::new(file, call.span.start, &kernel, is_metal))
                    .bodies;
                names.extend(kernels.into_iter().map(|kernel| HostName {
                    text,
                    is_start: true,
                    kernel,
                }));
            }
        }
        names
    }

    /// The strings in a function that may be pieces of a kernel's name.
    fn pieces_in(&self, function: Located<'a>) -> Vec<Piece<'a>> {
        let facts = self.catalog.facts(function.file);
        let mut pieces = Vec::new();
        for id in
            &self.cpp.contents_of(function.file)[facts.id_of(function.callable).0 as usize].calls
        {
            let call = &facts.calls[*id];
            if let (CallForm::NamePiece, Operand::Name { written, .. }) = (call.form, call.callee) {
                pieces.push(Piece {
                    text: Qualified::name_in(&facts.names[written]),
                    span: call.span,
                });
            }
        }
        pieces
    }

    /// The kernels that a function likely asks for, each with the string that tells it best.
    pub fn kernels_asked_by(&self, function: Located<'a>) -> Vec<(Located<'a>, Span)> {
        let pieces = self.pieces_in(function);
        if pieces.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<(Located, Span)> = Vec::new();
        for name in self.host_names() {
            if !found.iter().any(|(kernel, _)| *kernel == name.kernel)
                && let Some(span) = name.made_by(&pieces)
            {
                found.push((name.kernel, span));
            }
        }
        self.cpp.closest(function.file, found, |(kernel, _)| kernel.file)
    }

    /// The functions that likely ask for a kernel, each with its string. One is found if a string of its
    /// own starts the name, or if its file lies beside or just above the kernel's.
    pub fn askers_of(&self, kernel: Located<'a>) -> Vec<(Located<'a>, Span)> {
        if !is_metal(kernel.callable) {
            return Vec::new();
        }
        let mut needles = Vec::new();
        let names = Vec::from_iter(self.host_names().iter().filter(|it| it.kernel == kernel));
        for HostName { text, .. } in &names {
            let ends = (1..=text.len()).filter(|end| is_seam(text, *end));
            needles
                .extend(ends.filter_map(|end| text.get(..end)).map(|start| Tag::Symbol.of(start)));
        }
        let tree = self.catalog.tree();
        let home = &tree.directory_of(kernel.file).path;
        let is_near = |file: &FileId| {
            let directory = &tree.directory_of(*file).path;
            Language::is_compiled(self.catalog.file_name(*file))
                && (directory == home || *directory == paths::parent(home))
        };
        let mut files = self.catalog.mentioning(&needles);
        files.extend(tree.live().filter(is_near));
        files.sort_unstable_by_key(|file| tree.order(*file));
        files.dedup();
        self.catalog.read_all(&files);
        let mut found = Vec::new();
        for file in files {
            let facts = self.catalog.facts(file);
            let asking = facts.calls.all().iter().filter(|call| call.form == CallForm::NamePiece);
            let mut askers: Vec<CallableId> = asking.filter_map(|call| call.caller).collect();
            askers.dedup();
            for asker in askers.into_iter().map(|id| Located { file, callable: facts.callable(id) })
            {
                let pieces = self.pieces_in(asker);
                if names.iter().all(|name| name.made_by(&pieces).is_none()) {
                    continue;
                }
                let asked =
                    self.kernels_asked_by(asker).into_iter().filter(|(it, _)| *it == kernel);
                found.extend(asked.map(|(_, span)| (asker, span)));
            }
        }
        found
    }

    /// The constants that hold a kernel's name, or the start of one.
    pub fn constants_naming(&self, kernel: Located<'a>) -> Vec<(FileId, Span)> {
        if !is_metal(kernel.callable) {
            return Vec::new();
        }
        let names =
            self.host_names().iter().filter(|it| it.kernel == kernel && is_distinctive(it.text));
        names
            .flat_map(|name| self.constants_holding(name.text))
            .map(|site| (site.file, site.span))
            .collect()
    }

    /// The kernels that the string at `span` is a piece of a name of.
    pub fn kernels_named_at(&self, file: FileId, span: Span) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(file);
        let piece = facts.calls_at(span).find(|call| call.form == CallForm::NamePiece);
        let Some(caller) = piece.and_then(|call| call.caller) else { return Vec::new() };
        let asked =
            self.kernels_asked_by(Located { file, callable: facts.callable(caller) }).into_iter();
        asked.filter(|(_, it)| *it == span).map(|(kernel, _)| kernel).collect()
    }
}
