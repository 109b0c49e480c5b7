//! Device code: joins what one file says with the headers and kernels of others.

use super::cursor::around;
use super::engine::{Open, Query};
use super::navigate::Topic;
use super::{Op, locations};
use crate::document::gpu::{Document, Routine, reference};
use crate::document::{Finding, Hover, Local};
use crate::index::Index;
use crate::link::{Catalog, Linker, Located};
use crate::model::{FileId, Key, Kind, Processor, Role};
use crate::source::{Span, contains_word, is_macro_like};
use crate::syntax::cpp::NoHeaders;
use bumpalo::Bump;

/// Headers through which one constant is followed.
const HEADER_DEPTH: usize = 3;
const LAUNCHES_SHOWN: usize = 8;

/// The value that all headers which declare a constant agree on.
fn header_constant(index: &Index, file: FileId, depth: usize, written: &str) -> Option<i64> {
    let headers =
        index.included(file).into_iter().filter(|header| *header != file && depth < HEADER_DEPTH);
    let defining =
        headers.filter(|header| index.may_define_constant(*header, Key::last_name(written)));
    let values: Vec<_> = defining
        .filter_map(|header| {
            with_document(index, header, depth + 1, |document| document.constant(written))
        })
        .collect();
    values
        .first()
        .copied()
        .flatten()
        .filter(|first| values.iter().all(|other| *other == Some(*first)))
}

/// Reads a C++ file with the macros and constants of the headers that it includes.
pub fn with_document<T>(
    index: &Index,
    file: FileId,
    depth: usize,
    read: impl FnOnce(&Document) -> Option<T>,
) -> Option<T> {
    let known = std::cell::RefCell::new(rustc_hash::FxHashMap::default());
    let constants = |written: &str| {
        *known
            .borrow_mut()
            .entry(written.to_owned())
            .or_insert_with(|| header_constant(index, file, depth, written))
    };
    let (source, arena) = (index.source(file), Bump::new());
    read(&Document::read(&source.text, &arena, &index.headers(file).strict(), &constants).ok()?)
}

/// The builtin, launch or shared variable under a cursor.
pub fn local_at(query: &mut Query, file: &Open, offset: u32) -> Option<Local> {
    let (text, is_hover) = (&file.source.text, query.request.op == Op::Hover);
    let (has_shared, has_launch) = (
        text.contains("__shared__") || text.contains("SHARED"),
        is_hover && (text.contains("<<<") || text.contains("Launch")),
    );
    let around = (is_hover || has_shared).then(|| around(text, offset))??;
    let is_axis = around.before[0] == "." && matches!(around.token.text, "x" | "y" | "z");
    let name = if is_axis { around.before[1] } else { around.token.text };
    let local = |kind, name: &str, hover| Local {
        name: name.to_owned(),
        kind,
        dialect: "gpu",
        span: around.token.span,
        definitions: Vec::new(),
        references: Vec::new(),
        hover,
    };
    // The file alone tells whether the cursor is on one; only then are its headers worth a walk.
    let arena = Bump::new();
    let alone = (has_shared || has_launch)
        .then(|| Document::read(text, &arena, &NoHeaders, &|_| None).ok())
        .flatten();
    let target = query.project.workspace.config().gpu.clone();
    let find = |document: &Document| {
        let launch = has_launch.then(|| document.launch_under(offset)).flatten();
        launch
            .map(|launch| local(Kind::Kernel, launch.kernel.name(), launch.hover(target.as_ref())))
            .or_else(|| document.shared_at(offset))
    };
    let found = alone.as_ref().and_then(find);
    let may_be_shared = || {
        around.is_variable
            && text.contains("SHARED")
            && crate::syntax::cpp::words(text)
                .any(|(word, _)| is_macro_like(word) && word.ends_with("SHARED"))
    };
    if (found.is_some() && is_hover) || (found.is_none() && may_be_shared()) {
        let (index, id) = query.indexed(file)?;
        return with_document(index, id, 0, find).or(found);
    }
    let is_member = !is_axis && matches!(around.before[0], "." | "->");
    // A variable that merely has a builtin's name is none.
    let is_shadowed = around.is_variable
        && around.next != "("
        && !name.starts_with("__")
        && !is_axis
        && contains_word(text.as_bytes(), &format!("{name} ="));
    found.or_else(|| {
        (is_hover && !is_member && !is_shadowed)
            .then(|| reference::describe(name))?
            .map(|(kind, hover)| local(kind, name, hover))
    })
}

fn routine(index: &Index, found: Located) -> Option<Routine> {
    with_document(index, found.file, 0, |document| document.routine_at(found.function.span))
}

/// Describes a kernel or a device function.
pub fn hover(index: &Index, linker: &Linker, topic: &Topic) -> Option<Hover> {
    let site = topic.site.clone().or_else(|| linker.definitions(&topic.key).first().cloned())?;
    let targets = linker.device_targets(&site);
    let found = *targets.iter().min_by_key(|found| {
        (!found.function.has_body, (found.file, found.function.span) != (site.file, site.span))
    })?;
    let mut launches = if topic.key.kind == Kind::Kernel {
        linker.references(&topic.key, Some(&site))
    } else {
        Vec::new()
    };
    launches.retain(|launch| launch.role == Role::Reference);
    locations::rank(index, &mut launches);
    let places: Vec<String> = launches
        .iter()
        .take(LAUNCHES_SHOWN)
        .map(|launch| locations::place(index, launch))
        .collect();
    Some(routine(index, found)?.hover(&index.source(found.file), &places))
}

/// The faults in a file's kernels and launches, each with the kernel's name.
pub fn findings(index: &Index, linker: &Linker, file: FileId) -> Vec<(String, Span, Finding)> {
    let facts = index.facts(file);
    if facts.launches.is_empty()
        && !facts.functions.iter().any(|function| function.processor == Processor::Kernel)
    {
        return Vec::new();
    }
    let check = |document: &Document| {
        let target = index.project.workspace.config().gpu.as_ref();
        let mut findings: Vec<_> = document
            .kernels()
            .into_iter()
            .filter_map(|kernel| {
                kernel.finding(target).map(|finding| (kernel.name, kernel.span, finding))
            })
            .collect();
        for launch in document.launches().into_iter().filter(|launch| launch.depends_on_kernel()) {
            let bodies = linker
                .device_function(file, &launch.kernel, true)
                .into_iter()
                .filter(|found| found.function.has_body);
            let read = |found: Located| {
                if found.file == file {
                    document.routine_at(found.function.span)
                } else {
                    routine(index, found)
                }
            };
            let kernels: Vec<Routine> = bodies.map(read).collect::<Option<_>>().unwrap_or_default();
            findings.extend(
                launch
                    .findings(&kernels)
                    .into_iter()
                    .map(|finding| (launch.kernel.name().to_owned(), launch.span, finding)),
            );
        }
        Some(findings)
    };
    with_document(index, file, 0, check).unwrap_or_default()
}
