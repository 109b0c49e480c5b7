//! Kernels and device functions.

use super::evaluate::Evaluator;
use super::file::File;
use super::shared::{self, Shared};
use super::types;
use crate::dialect::cpp::processor;
use crate::document::finding::{Finding, Severity};
use crate::document::hover::{Detail, Hover};
use crate::document::markdown::{code, codes, comment, fence, list};
use crate::model::{Kind, Processor};
use crate::source::{Source, Span};
use crate::syntax::cpp::Head;
use crate::syntax::{Code, comment_above};
use crate::workspace::GpuTarget;
use std::ops::Range;

/// The least static shared memory that any target allows a block.
const PORTABLE_SHARED_BYTES: u64 = 48 << 10;

pub struct Routine {
    pub name: String,
    pub span: Span,
    pub processor: Processor,
    /// What its launch bounds allow a block.
    pub most_threads: Option<u64>,
    pub shared: Vec<Shared>,
    /// Its dynamic shared memory is used whatever its arguments are.
    pub needs_dynamic_memory: bool,
    extent: Span,
    head: String,
    template: Option<String>,
    bounds: Option<String>,
    returns: String,
    inlining: Option<String>,
    parameters: Vec<String>,
    doc: Option<String>,
}

/// The function whose name is at `span`.
pub fn named_at(file: &File, span: Span) -> Option<Routine> {
    let heads = &file.outline.heads;
    let ends_before = |head: &Head| file.unit.extent(head.start..head.end).end <= span.start;
    let later = &heads[heads.partition_point(ends_before)..];
    let head = later.iter().find(|head| file.unit.span(head.name) == span)?;
    Some(Routine::read(file, head))
}

/// The kernels that have a body.
pub fn kernels(file: &File) -> Vec<Routine> {
    let defined = file.outline.heads.iter().filter(|head| head.body.is_some());
    let kernels = defined.filter(|head| processor(&file.unit, head) == Processor::Kernel);
    kernels.map(|head| Routine::read(file, head)).collect()
}

/// The first token before a function's body that is one of `words`.
fn find_in_head(code: &Code, head: &Head, words: &[&str]) -> Option<usize> {
    let end = head.body.unwrap_or(head.end);
    code.level(head.start..end).find(|&at| words.contains(&code.text(at)))
}

/// The tokens of a function's `template <…>`.
fn template(code: &Code, head: &Head) -> Option<Range<usize>> {
    let keyword = find_in_head(code, head, &["template"])?;
    Some(keyword..code.after_angles(keyword + 1))
}

/// The `256` of the `__launch_bounds__(256, 2)` at `bounds`.
fn most_threads(file: &File, bounds: usize) -> Option<u64> {
    let first = file.code().arguments(bounds + 1).into_iter().next()?;
    Some(Evaluator::new(file).number(first)? as u64)
}

/// The return type as written, without the qualifiers before it. A constructor's is empty.
fn return_type<'a>(file: &File<'a>, head: &Head) -> &'a str {
    let code = file.code();
    let start = template(code, head).map_or(head.start, |template| template.end);
    let end = code.path_start(head.name);
    let Some(&first) = types::words(file, start..end).first() else { return "" };
    // The `std::` of `std::size_t` is worth showing.
    let first = if code.before(first, 1) == "::" { first.saturating_sub(2) } else { first };
    file.written(first..end)
}

/// Whether a function indexes a variable of its own, as in `buffer[i]`, however it is compiled.
fn always_indexes(code: &Code, head: &Head, variable: &Shared) -> bool {
    let Some(body) = head.body else { return false };
    let is_indexed = |at: usize| code.is(at, &variable.name) && code.is(at + 1, "[");
    // In a template, an inner block may be compiled out.
    if template(code, head).is_some() {
        return code.level(code.inside(body)).any(|at| at > variable.token && is_indexed(at));
    }
    (variable.token + 1..head.end).any(is_indexed)
}

impl Routine {
    fn read(file: &File, head: &Head) -> Routine {
        let code = file.code();
        let extent = file.unit.extent(head.start..head.end);
        let bounds = find_in_head(code, head, &["__launch_bounds__"]);
        let inlining =
            find_in_head(code, head, &["__forceinline__", "__noinline__", "inline", "constexpr"]);
        let parameters = Head::parameter_names(code, head.open).into_iter().flatten();
        let shared = shared::declared_in(file, head.start..head.end);
        let needs_dynamic_memory = shared.iter().any(|variable| {
            variable.is_dynamic && variable.is_certain && always_indexes(code, head, variable)
        });
        Routine {
            name: head.name(code).rsplit("::").next().unwrap_or("").to_owned(),
            span: file.unit.span(head.name),
            processor: processor(&file.unit, head),
            most_threads: bounds.and_then(|at| most_threads(file, at)),
            shared,
            needs_dynamic_memory,
            extent,
            head: file.written(head.start..code.next(head.open)).to_owned(),
            template: template(code, head).map(|tokens| file.written(tokens).to_owned()),
            bounds: bounds.map(|at| file.written(at..code.next(at + 1)).to_owned()),
            returns: return_type(file, head).to_owned(),
            inlining: inlining.map(|at| code.text(at).to_owned()),
            parameters: parameters.map(|at| code.text(at).to_owned()).collect(),
            doc: comment_above(file.text, extent.start),
        }
    }

    /// `launches` are places, as text.
    pub fn hover(&self, source: &Source, launches: &[String]) -> Hover {
        let line = source.line_of(self.span.start);
        let end_line = source.line_of(self.extent.end.saturating_sub(1));
        let (kind, title) = match self.processor {
            Processor::Kernel => (Kind::Kernel, "Kernel"),
            Processor::HostAndDevice => {
                (Kind::DeviceFunction, "Device function, also compiled for the host (`__host__`)")
            }
            _ => (Kind::DeviceFunction, "Device function, not callable from the host"),
        };
        let mut items = vec![format!("{title}, lines {line} to {end_line}")];
        items.extend(self.details());
        if !launches.is_empty() {
            items.push(format!("Launched at {}", codes(launches)));
        }
        Hover::new(kind)
            .text("name", Some(&self.name))
            .fact("parameters", Some(Detail::List(self.parameters.clone())))
            .number("line", Some(line))
            .number("end_line", Some(end_line))
            .say(fence("cpp", &self.head))
            .say(list(items))
            .say(self.doc.as_deref().map(comment).unwrap_or_default())
    }

    /// The items of a hover that the function's own text gives.
    fn details(&self) -> Vec<String> {
        let mut items = Vec::new();
        if let Some(template) = &self.template {
            items.push(format!("Template: {}", code(template)));
        }
        if let Some(bounds) = &self.bounds {
            let mut item = format!("Launch bounds: {}", code(bounds));
            if let Some(threads) = self.most_threads {
                item += &format!(", at most {threads} threads a block");
            }
            items.push(item);
        }
        if self.processor != Processor::Kernel {
            if !self.returns.is_empty() {
                items.push(format!("Returns {}", code(&self.returns)));
            }
            items.push(match &self.inlining {
                Some(keyword) => format!("Inlining: {}", code(keyword)),
                None => "Inlining: left to the compiler".to_owned(),
            });
        }
        if !self.parameters.is_empty() {
            items.push(format!("Parameters: {}", codes(&self.parameters)));
        }
        for shared in &self.shared {
            items.push(format!("Shared memory {}: {}", code(&shared.name), shared.size()));
        }
        items
    }

    /// Whether the kernel declares more static shared memory than a block may have.
    pub fn finding(&self, target: Option<&GpuTarget>) -> Option<Finding> {
        let certain =
            self.shared.iter().filter(|shared| shared.is_certain).filter_map(|shared| shared.bytes);
        let bytes = certain.fold(0, u64::saturating_add);
        let declares = format!("{} declares {bytes} bytes of static shared memory", self.name);
        let (severity, message) = match target {
            Some(target) if bytes > target.shared_bytes => (
                Severity::Error,
                format!("{declares}; {} allows {}", target.name, target.shared_bytes),
            ),
            None if bytes > PORTABLE_SHARED_BYTES => (
                Severity::Warning,
                format!("{declares}; NVIDIA allows 48 KiB, and most AMD parts 64 KiB"),
            ),
            _ => return None,
        };
        Some(Finding::new(severity, "shared-memory-too-large", message))
    }
}
