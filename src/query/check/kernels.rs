//! Faults in a file's kernels and launches.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::document::Finding;
use crate::document::gpu::{Document, Launch, Routine};
use crate::index::Index;
use crate::model::{Callable, FileId, Key, Kind, Role, Site, Table};
use crate::query::device::{routine, with_document};
use crate::sema::Sema;
use crate::sema::cpp::{Reach, Reference};
use crate::source::Span;

pub fn faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let has_kernel =
        facts.callables.iter().any(|function| function.is_kernel() && function.dialect.is_none());
    if !has_kernel && !facts.has_launches() {
        return Vec::new();
    }
    let target = index.project.workspace.config().gpu.as_ref();
    let fault = |kernel: &str, span: Span, finding: Finding| {
        let key = Key::new(kernel, Kind::Kernel, Table::Device, "gpu");
        Fault::new(Site::new(key, Role::Reference, file, span), finding)
    };
    let check = |document: &Document| {
        let mut faults = Vec::new();
        for kernel in document.kernels() {
            if let Some(finding) = kernel.finding(target) {
                faults.push(fault(&kernel.name, kernel.span, finding));
            }
        }
        for launch in document.launches() {
            if !launch.depends_on_kernel() {
                continue;
            }
            let mut kernels = Vec::new();
            if !launch.is_indirect {
                kernels =
                    launched_kernels(index, sema, file, document, &launch).unwrap_or_default();
            }
            let findings = launch.findings(&kernels, target);
            if findings.is_empty() || document.may_rule_out(&launch) {
                continue;
            }
            for finding in findings {
                faults.push(fault(launch.kernel.name(), launch.span, finding));
            }
        }
        Some(faults)
    };
    with_document(index, file, check).unwrap_or_default()
}

/// The kernels that a launch in `file` may start. Nothing, unless all of them can be read.
fn launched_kernels(
    index: &Index,
    sema: &Sema,
    file: FileId,
    document: &Document,
    launch: &Launch,
) -> Option<Vec<Routine>> {
    let mut kernels = Vec::new();
    let reference = Reference::new(file, launch.span.start, &launch.kernel, Callable::is_kernel);
    for found in sema.cpp.resolve(reference.reaching(Reach::Included)).bodies {
        let kernel = if found.file == file {
            document.routine_at(found.callable.span)
        } else {
            routine(index, found)
        };
        kernels.push(kernel?);
    }
    Some(kernels)
}
