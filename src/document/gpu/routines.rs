//! Kernels and device functions.

use super::{Document, Shared};
use crate::dialect::cpp::processor;
use crate::document::markdown::{code, codes, comment, fence, list};
use crate::document::{Detail, Finding, Hover, Severity};
use crate::model::{Kind, Processor};
use crate::source::{Source, Span};
use crate::syntax::comment_above;
use crate::syntax::cpp::Head;
use crate::workspace::GpuTarget;

/// The least static shared memory that any target allows a block.
const PORTABLE_SHARED_BYTES: u64 = 48 << 10;

pub struct Routine {
    pub name: String,
    pub span: Span,
    pub processor: Processor,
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

impl Document<'_> {
    fn routine(&self, head: &Head) -> Routine {
        let code = self.code();
        let find = |words: &[&str]| {
            code.level(head.start..head.body.unwrap_or(head.end))
                .find(|&at| words.contains(&code.text(at)))
        };
        let (template, bounds) = (
            find(&["template"]).map(|at| at..code.after_angles(at + 1)),
            find(&["__launch_bounds__"]),
        );
        let most_threads = bounds
            .and_then(|at| self.evaluated(|| self.number(code.arguments(at + 1).first()?.clone())));
        let result = self.type_words(
            template.as_ref().map_or(head.start, |template| template.end)
                ..code.path_start(head.name),
        );
        let (extent, shared) =
            (self.unit.extent(head.start..head.end), self.shared_in(head.start..head.end));
        // In a template, an inner block may be compiled out.
        let is_used = |shared: &Shared| {
            let body = head.body.map_or(0..0, |body| code.inside(body));
            code.level(body)
                .skip_while(|&at| at <= shared.token)
                .any(|at| code.is(at, &shared.name) && code.is(at + 1, "["))
                || (template.is_none()
                    && (shared.token + 1..head.end)
                        .any(|at| code.is(at, &shared.name) && code.is(at + 1, "[")))
        };
        Routine {
            name: head.name(code).rsplit("::").next().unwrap_or("").to_owned(),
            span: self.unit.span(head.name),
            processor: processor(&self.unit, head),
            most_threads: most_threads.map(|threads| threads as u64),
            needs_dynamic_memory: shared
                .iter()
                .any(|shared| shared.is_dynamic && shared.is_certain && is_used(shared)),
            shared,
            extent,
            head: self.written(head.start..code.next(head.open)).to_owned(),
            template: template.map(|tokens| self.written(tokens).to_owned()),
            bounds: bounds.map(|at| self.written(at..code.next(at + 1)).to_owned()),
            returns: result
                .first()
                .map(|&first| {
                    self.written(
                        first.saturating_sub(2 * usize::from(code.before(first, 1) == "::"))
                            ..code.path_start(head.name),
                    )
                })
                .unwrap_or("")
                .to_owned(),
            inlining: find(&["__forceinline__", "__noinline__", "inline", "constexpr"])
                .map(|at| code.text(at).to_owned()),
            parameters: Head::parameter_names(code, head.open)
                .into_iter()
                .flatten()
                .map(|at| code.text(at).to_owned())
                .collect(),
            doc: comment_above(self.text, extent.start),
        }
    }

    /// The function whose name is at `span`.
    pub fn routine_at(&self, span: Span) -> Option<Routine> {
        let heads = &self.outline.heads;
        let mut ahead = heads[heads
            .partition_point(|head| self.unit.extent(head.start..head.end).end <= span.start)..]
            .iter();
        ahead.find(|head| self.unit.span(head.name) == span).map(|head| self.routine(head))
    }

    pub fn kernels(&self) -> Vec<Routine> {
        let heads =
            self.outline.heads.iter().filter(|head| {
                head.body.is_some() && processor(&self.unit, head) == Processor::Kernel
            });
        heads.map(|head| self.routine(head)).collect()
    }
}

impl Routine {
    /// `launches` are places, as text.
    pub fn hover(&self, source: &Source, launches: &[String]) -> Hover {
        let (line, end_line) =
            (source.line_of(self.span.start), source.line_of(self.extent.end.saturating_sub(1)));
        let is_kernel = self.processor == Processor::Kernel;
        let mut items = vec![match self.processor {
            Processor::Kernel => format!("Kernel, lines {line} to {end_line}"),
            Processor::HostAndDevice => {
                format!(
                    "Device function, also compiled for the host (`__host__`), lines {line} to {end_line}"
                )
            }
            _ => format!("Device function, not callable from the host, lines {line} to {end_line}"),
        }];
        items.extend(self.template.iter().map(|template| format!("Template: {}", code(template))));
        let most = self
            .most_threads
            .map(|threads| format!(", at most {threads} threads a block"))
            .unwrap_or_default();
        items.extend(
            self.bounds.iter().map(|bounds| format!("Launch bounds: {}{most}", code(bounds))),
        );
        if !is_kernel {
            items.extend(
                (!self.returns.is_empty()).then(|| format!("Returns {}", code(&self.returns))),
            );
            items.push(format!(
                "Inlining: {}",
                self.inlining.as_deref().map_or("left to the compiler".to_owned(), code)
            ));
        }
        items.extend(
            (!self.parameters.is_empty())
                .then(|| format!("Parameters: {}", codes(&self.parameters))),
        );
        items.extend(
            self.shared
                .iter()
                .map(|shared| format!("Shared memory {}: {}", code(&shared.name), shared.size())),
        );
        items.extend((!launches.is_empty()).then(|| format!("Launched at {}", codes(launches))));
        Hover::new(if is_kernel { Kind::Kernel } else { Kind::DeviceFunction })
            .text("name", Some(&self.name))
            .fact("parameters", Some(Detail::List(self.parameters.clone())))
            .number("line", Some(line))
            .number("end_line", Some(end_line))
            .say(fence("cpp", &self.head))
            .say(list(items))
            .say(self.doc.as_deref().map(comment).unwrap_or_default())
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
