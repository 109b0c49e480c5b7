//! Device code: joins what one file says with the headers and kernels of others.

use super::context::Query;
use super::locations;
use super::open::Open;
use super::request::Op;
use super::topic::Topic;
use crate::catalog::Catalog;
use crate::document::gpu::{Document, Routine, reference};
use crate::document::{Finding, Hover, Local};
use crate::index::Index;
use crate::link::{Linker, Located, Sort};
use crate::model::{FileId, Key, Kind, Lookup, Processor, Qualified, Role};
use crate::source::{Span, contains_word, is_macro_like};
use crate::syntax::cpp::{Around, NoHeaders, words};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Headers through which one constant is followed.
const HEADER_DEPTH: usize = 3;
const LAUNCHES_SHOWN: usize = 8;

/// Reads a C++ file with the macros and constants of the headers that it includes.
pub fn with_document<T>(
    index: &Index,
    file: FileId,
    read: impl FnOnce(&Document) -> Option<T>,
) -> Option<T> {
    with_document_at_depth(index, file, 0, read)
}

/// `depth` counts the headers that a constant has been followed through to get to `file`.
fn with_document_at_depth<T>(
    index: &Index,
    file: FileId,
    depth: usize,
    read: impl FnOnce(&Document) -> Option<T>,
) -> Option<T> {
    let known = RefCell::new(FxHashMap::default());
    let constants = |written: &str| {
        *known
            .borrow_mut()
            .entry(written.to_owned())
            .or_insert_with(|| header_constant(index, file, depth, written))
    };
    let source = index.source(file);
    let arena = Bump::new();
    read(&Document::read(&source.text, &arena, &index.headers(file).strict(), &constants).ok()?)
}

/// The value that all headers which declare a constant agree on.
fn header_constant(index: &Index, file: FileId, depth: usize, written: &str) -> Option<i64> {
    if depth >= HEADER_DEPTH {
        return None;
    }
    // A `None` stands for a declaration whose value is not known.
    let mut values: Vec<Option<i64>> = Vec::new();
    for header in index.included(file) {
        if header != file && index.may_define_constant(header, Key::last_name(written)) {
            let read = |document: &Document| document.constant(written);
            values.extend(with_document_at_depth(index, header, depth + 1, read));
        }
    }
    let first = *values.first()?;
    if values.iter().all(|value| *value == first) { first } else { None }
}

/// The builtin, launch or shared variable under a cursor.
pub fn local_at(query: &mut Query, file: &Open, offset: u32) -> Option<Local> {
    let text = &file.source.text;
    let is_hover = query.request.op == Op::Hover;
    // Most C++ has no device code, and these searches spare it the reading. Launches and builtins
    // have only a hover.
    let has_shared = text.contains("__shared__") || text.contains("SHARED");
    let has_launch = is_hover && (text.contains("<<<") || text.contains("Launch"));
    if !is_hover && !has_shared {
        return None;
    }
    let arena = Bump::new();
    let around = Around::at(text, &arena, offset).ok()??;

    let target = query.project.workspace.config().gpu.clone();
    let find = |document: &Document| {
        if has_launch && let Some(launch) = document.launch_under(offset) {
            let hover = launch.hover(target.as_ref());
            return Some(hover_only(Kind::Kernel, launch.kernel.name(), around.token.span, hover));
        }
        document.shared_at(offset)
    };
    // The file alone tells whether the cursor is on one; only then are its headers worth a walk.
    let mut found = None;
    if (has_shared || has_launch)
        && let Ok(alone) = Document::read(text, &arena, &NoHeaders, &|_| None)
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
        return builtin(text, &around);
    }
    found
}

/// Whether a header's macro may stand for `__shared__`, as in `MY_SHARED float tile[64];`.
fn has_shared_macro(text: &str) -> bool {
    text.contains("SHARED")
        && words(text).any(|(word, _)| is_macro_like(word) && word.ends_with("SHARED"))
}

/// The builtin under a cursor. On the `x` of `threadIdx.x`, that is `threadIdx`.
fn builtin(text: &str, around: &Around) -> Option<Local> {
    let is_axis = around.before[0] == "." && matches!(around.token.text, "x" | "y" | "z");
    let is_member = matches!(around.before[0], "." | "->");
    if !is_axis && (is_member || is_own_variable(text, around)) {
        return None;
    }
    let name = if is_axis { around.before[1] } else { around.token.text };
    let (kind, hover) = reference::describe(name)?;
    Some(hover_only(kind, name, around.token.span, hover))
}

/// Whether the cursor is on a variable that merely has a builtin's name, as after
/// `int warpSize = 32;`.
fn is_own_variable(text: &str, around: &Around) -> bool {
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

fn routine(index: &Index, found: Located) -> Option<Routine> {
    with_document(index, found.file, |document| document.routine_at(found.callable.span))
}

/// Describes a kernel or a device function.
pub fn hover(index: &Index, linker: &Linker, topic: &Topic) -> Option<Hover> {
    let site = topic.site.clone().or_else(|| linker.definitions(&topic.key).first().cloned())?;
    // A body says more than a prototype. Among overloads, the one under the cursor is meant.
    let found = *linker.device_targets(&site).iter().min_by_key(|found| {
        let is_under_cursor = found.file == site.file && found.callable.span == site.span;
        (!found.callable.has_body(), !is_under_cursor)
    })?;

    let mut places = Vec::new();
    if topic.key.kind == Kind::Kernel {
        let mut launches = linker.references(&topic.key, Some(&site));
        launches.retain(|launch| launch.role == Role::Reference);
        locations::rank(index, &mut launches);
        launches.truncate(LAUNCHES_SHOWN);
        places.extend(launches.iter().map(|launch| locations::place(index, launch)));
    }
    Some(routine(index, found)?.hover(&index.source(found.file), &places))
}

/// A fault in a kernel, or in a launch of it.
pub struct KernelFinding {
    pub kernel: String,
    pub span: Span,
    pub finding: Finding,
}

/// The faults in a file's kernels and launches.
pub fn findings(index: &Index, linker: &Linker, file: FileId) -> Vec<KernelFinding> {
    let facts = index.facts(file);
    let has_kernel = facts.callables.iter().any(|function| function.processor == Processor::Kernel);
    if !has_kernel && !facts.has_launches() {
        return Vec::new();
    }
    let target = index.project.workspace.config().gpu.as_ref();
    let check = |document: &Document| {
        let mut findings = Vec::new();
        for kernel in document.kernels() {
            if let Some(finding) = kernel.finding(target) {
                findings.push(KernelFinding { kernel: kernel.name, span: kernel.span, finding });
            }
        }
        for launch in document.launches() {
            if !launch.depends_on_kernel() {
                continue;
            }
            let kernels = launched(index, linker, file, document, &launch.kernel);
            for finding in launch.findings(&kernels.unwrap_or_default()) {
                let kernel = launch.kernel.name().to_owned();
                findings.push(KernelFinding { kernel, span: launch.span, finding });
            }
        }
        Some(findings)
    };
    with_document(index, file, check).unwrap_or_default()
}

/// The kernels that a launch in `file` may start. Nothing, unless all of them can be read.
fn launched(
    index: &Index,
    linker: &Linker,
    file: FileId,
    document: &Document,
    name: &Qualified,
) -> Option<Vec<Routine>> {
    let mut kernels = Vec::new();
    for found in linker.resolve_callee(file, name, Sort::Kernel, Lookup::Included) {
        if !found.callable.has_body() {
            continue;
        }
        let kernel = if found.file == file {
            document.routine_at(found.callable.span)
        } else {
            routine(index, found)
        };
        kernels.push(kernel?);
    }
    Some(kernels)
}
