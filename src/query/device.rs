//! Device code: joins what one file says with the headers and kernels of others.

use super::context::Query;
use super::locations;
use super::open::Open;
use super::request::{Op, Request};
use super::response::{Response, Subject};
use super::topic::Topic;
use crate::catalog::Catalog;
use crate::document::gpu::{Document, FileText, Includes, NoIncludes, Routine, reference};
use crate::document::markdown::{code, codes};
use crate::document::{Hover, HoverValue, Local};
use crate::index::{FileHeaders, Index};
use crate::model::{FileId, Kind, Role, Site, Table};
use crate::sema::{Located, Sema};
use crate::source::{Source, Span, contains_word, is_macro_like, word_around};
use crate::syntax::cpp::{CursorToken, NoHeaders, words};
use crate::workspace::GpuTarget;
use bumpalo::Bump;
use std::cell::OnceCell;
use std::sync::Arc;

const LAUNCHES_SHOWN: usize = 8;
const OVERLOADS_SHOWN: usize = 32;

/// A C++ file of the index, with the macros of the headers that it includes.
struct Indexed<'i> {
    source: Arc<Source>,
    headers: FileHeaders<'i>,
}

impl<'i> Indexed<'i> {
    fn new(index: &'i Index, file: FileId) -> Indexed<'i> {
        Indexed { source: index.source(file), headers: index.headers(file).strict() }
    }

    fn text(&self) -> FileText<'_> {
        FileText { text: &self.source.text, headers: &self.headers }
    }
}

/// The files that one includes.
struct Included<'i> {
    index: &'i Index,
    by: FileId,
    files: OnceCell<Vec<Indexed<'i>>>,
}

impl Includes for Included<'_> {
    fn texts(&self) -> Vec<FileText<'_>> {
        let files = self.files.get_or_init(|| {
            let others = self.index.included(self.by).into_iter().filter(|file| *file != self.by);
            others.map(|file| Indexed::new(self.index, file)).collect()
        });
        files.iter().map(Indexed::text).collect()
    }
}

/// Reads a C++ file with the macros, constants and types of the headers that it includes.
pub fn with_document<T>(
    index: &Index,
    file: FileId,
    read: impl FnOnce(&Document) -> Option<T>,
) -> Option<T> {
    let indexed = Indexed::new(index, file);
    let included = Included { index, by: file, files: OnceCell::new() };
    let arena = Bump::new();
    read(&Document::read(indexed.text(), &included, &arena).ok()?)
}

/// Most C++ has no device code, and these two searches spare it the reading.
pub fn may_have_shared(text: &str) -> bool {
    text.contains("__shared__") || text.contains("SHARED")
}

pub fn may_have_launch(text: &str) -> bool {
    text.contains("<<<") || text.contains("<< <") || text.contains("Launch")
}

/// The builtin, launch or shared variable under a cursor.
pub fn local_at(query: &mut Query, file: &Open, offset: u32) -> Option<Local> {
    let text = &file.source.text;
    let is_hover = query.request.op == Op::Hover;
    let target = query.project.workspace.config().gpu.clone();
    let target = target.as_ref();
    // Such a name means nothing else, so it counts in a comment and in `#if __has_builtin(…)` too.
    let word = word_around(text.as_bytes(), offset as usize);
    if is_hover && word.contains(offset) && word.of(text).starts_with(reference::AMDGCN_PREFIX) {
        return described(word.of(text), word, target);
    }

    // Launches and builtins have only a hover.
    let has_shared = may_have_shared(text);
    let has_launch = is_hover && may_have_launch(text);
    if !is_hover && !has_shared {
        return None;
    }
    let arena = Bump::new();
    let around = CursorToken::at(text, &arena, offset).ok()??;

    let find = |document: &Document| {
        if has_launch && let Some(launch) = document.launch_under(offset) {
            let hover = launch.hover(&file.source, target);
            return Some(hover_only(Kind::Kernel, launch.kernel.name(), around.token.span, hover));
        }
        document.shared_at(offset, target)
    };
    // The file alone tells whether the cursor is on one; only then are its headers worth a walk.
    let mut found = None;
    if (has_shared || has_launch)
        && let Ok(alone) =
            Document::read(FileText { text, headers: &NoHeaders }, &NoIncludes, &arena)
    {
        found = find(&alone);
    }
    let needs_headers = match found {
        // A hover shows sizes, which may rest on a header's constants.
        Some(_) => is_hover,
        None => around.token.is_word() && around.next != "(" && has_shared_macro(text),
    };
    if needs_headers {
        let (index, id) = query.indexed(file)?;
        return with_document(index, id, find).or(found);
    }
    if found.is_none() && is_hover {
        return builtin(text, &around, target);
    }
    found
}

/// Whether a header's macro may stand for `__shared__`, as in `MY_SHARED float tile[64];`.
fn has_shared_macro(text: &str) -> bool {
    text.contains("SHARED")
        && words(text).any(|(word, _)| is_macro_like(word) && word.ends_with("SHARED"))
}

/// The builtin under a cursor. On the `x` of `threadIdx.x`, that is `threadIdx`.
fn builtin(text: &str, around: &CursorToken, target: Option<&GpuTarget>) -> Option<Local> {
    let is_axis = around.before[0] == "." && matches!(around.token.text, "x" | "y" | "z");
    let is_member = matches!(around.before[0], "." | "->");
    if !is_axis && (is_member || is_own_variable(text, around)) {
        return None;
    }
    let name = if is_axis { around.before[1] } else { around.token.text };
    described(name, around.token.span, target)
}

fn described(name: &str, span: Span, target: Option<&GpuTarget>) -> Option<Local> {
    let (kind, hover) = reference::describe(name, target)?;
    Some(hover_only(kind, name, span, hover))
}

/// Whether the cursor is on a variable that merely has a builtin's name, as after
/// `int warpSize = 32;`.
fn is_own_variable(text: &str, around: &CursorToken) -> bool {
    let name = around.token.text;
    let is_assigned = around.next != "(" && contains_word(text.as_bytes(), &format!("{name} ="));
    !name.starts_with("__") && (around.is_variable || is_assigned)
}

/// A subject that can be described, but leads nowhere.
fn hover_only(kind: Kind, name: &str, span: Span, hover: Hover) -> Local {
    Local {
        name: name.to_owned(),
        kind,
        dialect: "gpu",
        span,
        definitions: Vec::new(),
        references: Vec::new(),
        hover,
    }
}

/// The reference's description of `hover --key hipMalloc`. As under a cursor, it goes before a
/// project's C or device function of that name. A key that is bound or registered stays itself.
pub fn hover_by_key(
    index: &Index,
    request: &Request,
    name: &str,
    topics: &[Topic],
) -> Option<Response> {
    let is_native = |topic: &Topic| matches!(topic.key.table(), Table::Library | Table::Device);
    if request.op != Op::Hover || !topics.iter().all(is_native) {
        return None;
    }
    let target = index.project.workspace.config().gpu.as_ref();
    let (kind, hover) =
        reference::describe(name, target).filter(|(kind, _)| request.wants(*kind))?;
    let subject =
        Subject { kind: Some(kind), dialect: Some("gpu".to_owned()), ..Subject::named(name) };
    Some(Response { subject: Some(subject), hover: Some(hover), ..Response::default() })
}

/// A kernel or a device function, as its own file has it.
pub fn routine(index: &Index, found: Located) -> Option<Routine> {
    with_document(index, found.file, |document| document.routine_at(found.callable.span))
}

/// The first places that launch or name what a site means, if that is a kernel.
pub fn launch_places(index: &Index, sema: &Sema, site: &Site) -> Vec<String> {
    if site.key.kind != Kind::Kernel {
        return Vec::new();
    }
    let is_import = |site: &Site| {
        index.facts(site.file).python.uses_at(site.span).iter().any(|it| it.is_import())
    };
    let mut launches = sema.resolver.references(&site.key, Some(site));
    launches.retain(|launch| launch.role == Role::Reference && !is_import(launch));
    locations::rank(index, &mut launches);
    launches.iter().take(LAUNCHES_SHOWN).map(|launch| locations::place(index, launch)).collect()
}

pub fn with_launches(hover: Hover, places: &[String]) -> Hover {
    if places.is_empty() { hover } else { hover.say(format!("Launched at {}", codes(places))) }
}

/// Describes a kernel or a device function.
pub fn hover(index: &Index, sema: &Sema, topic: &Topic) -> Option<Hover> {
    let site =
        topic.site.clone().or_else(|| sema.exports.definitions(&topic.key).first().cloned())?;
    let mut targets = sema.exports.device_targets(&site);
    // On a function's own name, that overload is meant. A call may mean any.
    let is_under_cursor =
        |found: &Located| found.file == site.file && found.callable.span == site.span;
    if topic.site.is_some()
        && let Some(target) = targets.iter().copied().find(is_under_cursor)
        && target.callable.has_body()
    {
        targets = vec![target];
    }
    // A body says more than a prototype.
    if targets.iter().any(|found| found.callable.has_body()) {
        targets.retain(|found| found.callable.has_body());
    }

    let places = launch_places(index, sema, &site);
    let first = *targets.first()?;
    let mut hover = routine(index, first)?.hover(&index.source(first.file), &places);
    if targets.len() > 1 {
        hover = with_launches(with_overloads(index, &targets, hover), &places);
    }
    Some(hover)
}

/// Lists all functions that a name may mean. The facts stay those of the `first`, which scripts
/// read, but the text favours none.
fn with_overloads(index: &Index, targets: &[Located], first: Hover) -> Hover {
    let mut hover = Hover { markdown: String::new(), ..first };
    let name = code(targets[0].callable.name());
    hover = hover
        .say(format!("{} overloads of {name}; ffinav does not choose among them", targets.len()));
    let mut heads = Vec::new();
    let shown = &targets[..targets.len().min(OVERLOADS_SHOWN)];
    // Overloads mostly stand together, and then their file is read once for all.
    for in_file in shown.chunk_by(|one, other| one.file == other.file) {
        let read = |document: &Document| {
            let routine =
                |found: &Located| Some((found.site(), document.routine_at(found.callable.span)?));
            Some(in_file.iter().filter_map(routine).collect::<Vec<_>>())
        };
        for (site, routine) in with_document(index, in_file[0].file, read).unwrap_or_default() {
            hover = hover.say(routine.overload_text(&locations::place(index, &site)));
            heads.push(routine.head);
        }
    }
    if targets.len() > OVERLOADS_SHOWN {
        hover = hover.say(format!("and {} more", targets.len() - OVERLOADS_SHOWN));
    }
    hover.fact("overloads", Some(HoverValue::List(heads)))
}
