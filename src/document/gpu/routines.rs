//! Kernels and device functions.

use super::dimensions::{Extents, each_axis};
use super::evaluate::Evaluator;
use super::file::File;
use super::mentions::Mentions;
use super::numbers::{Numbers, agreed};
use super::program::Program;
use super::shared;
use super::specifiers::type_start;
use crate::dialect::cpp::processor;
use crate::document::finding::{Finding, Severity};
use crate::document::hover::{Hover, HoverValue};
use crate::document::markdown::{code, codes, comment, fence, list};
use crate::model::Lookup;
use crate::model::{Kind, Processor, Qualified};
use crate::source::{Source, Span};
use crate::syntax::cpp::Head;
use crate::syntax::{Code, comment_above};
use crate::workspace::GpuTarget;
use std::ops::Range;

/// The least static shared memory that any target allows a block.
const PORTABLE_SHARED_BYTES: u64 = 48 << 10;

const BLOCK_SIZE: &str = "__block_size__";

pub struct Routine {
    pub name: String,
    pub span: Span,
    pub processor: Processor,
    /// What its launch bounds allow a block.
    pub most_threads: Option<u64>,
    /// Its static shared memory, as far as every build has it.
    static_bytes: u64,
    /// It stands in an `#if` branch, and so may be meant for another target.
    is_conditional: bool,
    /// The name and size of each shared variable.
    shared: Vec<(String, String)>,
    /// Its dynamic shared memory is used whatever its arguments are.
    pub needs_dynamic_memory: bool,
    extent: Span,
    pub head: String,
    template: Option<String>,
    bounds: Option<String>,
    block_size: Option<String>,
    returns: String,
    inlining: Option<String>,
    parameters: Vec<String>,
    doc: Option<String>,
}

/// What `__block_size__((256, 1, 1), (2, 1, 1))` says.
pub struct FixedBlock {
    pub extents: Option<Extents>,
    pub has_cluster: bool,
}

/// The function whose name is at `span`.
pub fn named_at(program: &Program, span: Span) -> Option<Routine> {
    let file = &program.main;
    let heads = &file.outline.heads;
    let ends_before = |head: &Head| file.unit.extent(head.start..head.end).end <= span.start;
    let later = &heads[heads.partition_point(ends_before)..];
    let head = later.iter().find(|head| file.unit.span(head.name) == span)?;
    Some(Routine::read(program, head))
}

/// The kernels that have a body.
pub fn kernels(program: &Program) -> Vec<Routine> {
    let file = &program.main;
    let defined = file.outline.heads.iter().filter(|head| head.body.is_some());
    let kernels = defined.filter(|head| processor(&file.unit, head) == Processor::Kernel);
    kernels.map(|head| Routine::read(program, head)).collect()
}

/// The block that the declarations of a kernel fix, if any does.
pub fn fixed_block(program: &Program, kernel: &Qualified) -> Option<FixedBlock> {
    let mut blocks = Vec::new();
    let mut has_cluster = false;
    for file in program.files_with(BLOCK_SIZE) {
        let code = file.code();
        for &attribute in file.spelling(BLOCK_SIZE, 0..code.end()) {
            let Some(head) = file.outline.head_at(attribute) else { continue };
            if !code.is(head.name, kernel.name()) {
                continue;
            }
            let declared = Qualified::new(head.name(code), &file.outline.scopes[head.scope].path);
            if Lookup::from(kernel).reaches(&declared) {
                let tuples = code.arguments(attribute + 1);
                let numbers = code.inside(tuples.first()?.start);
                blocks.push(each_axis(|axis| {
                    Evaluator::new(program).dimensions().extent(file, numbers.clone(), axis)
                }));
                has_cluster |= tuples.len() > 1;
            }
        }
    }
    if blocks.is_empty() {
        return None;
    }
    Some(FixedBlock { extents: agreed(blocks.into_iter()), has_cluster })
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

/// The `256` of the `__launch_bounds__(256, 2)` at `bounds`, if every build has it. 0 is no bound.
fn most_threads(program: &Program, head: &Head, bounds: usize) -> Option<u64> {
    let file = &program.main;
    if !file.is_same_branch(head.name, bounds) || file.unit.is_ambiguous(bounds) {
        return None;
    }
    let first = file.code().arguments(bounds + 1).into_iter().next()?;
    let threads = Evaluator::new(program).number(file, first)?;
    (threads > 0).then_some(threads as u64)
}

/// The return type as written, without the qualifiers before it. A constructor's is empty.
fn return_type<'a>(file: &File<'a>, head: &Head) -> &'a str {
    let code = file.code();
    let start = template(code, head).map_or(head.start, |template| template.end);
    let end = code.path_start(head.name);
    file.written(type_start(file, start..end)..end)
}

impl Routine {
    fn read(program: &Program, head: &Head) -> Routine {
        let file = &program.main;
        let code = file.code();
        let attribute = |at: usize| file.written(at..code.next(at + 1)).to_owned();
        let extent = file.unit.extent(head.start..head.end);
        let bounds = find_in_head(code, head, &["__launch_bounds__"]);
        let inlining =
            find_in_head(code, head, &["__forceinline__", "__noinline__", "inline", "constexpr"]);
        let parameters = Head::parameter_names(code, head.open).into_iter().flatten();

        let mut shared = Vec::new();
        let mut static_bytes: u64 = 0;
        let mut needs_dynamic_memory = false;
        for variable in shared::declared_in(program, head.start..head.end) {
            let mentions = Mentions::of(file, &variable.declaration);
            needs_dynamic_memory |= variable.is_dynamic && mentions.always_index_it();
            if let Some(bytes) = variable.bytes
                && mentions.keep_it()
            {
                static_bytes = static_bytes.saturating_add(bytes);
            }
            shared.push((variable.name.clone(), variable.size(&mentions)));
        }

        Routine {
            name: head.name(code).rsplit("::").next().unwrap_or("").to_owned(),
            span: file.unit.span(head.name),
            processor: processor(&file.unit, head),
            most_threads: bounds.and_then(|at| most_threads(program, head, at)),
            static_bytes,
            is_conditional: file.is_conditional(head.name),
            shared,
            needs_dynamic_memory,
            extent,
            head: file.written(head.start..code.next(head.open)).to_owned(),
            template: template(code, head).map(|tokens| file.written(tokens).to_owned()),
            bounds: bounds.map(attribute),
            block_size: find_in_head(code, head, &[BLOCK_SIZE]).map(attribute),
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
            .fact("parameters", Some(HoverValue::List(self.parameters.clone())))
            .number("line", Some(line))
            .number("end_line", Some(end_line))
            .say(fence("cpp", &self.head))
            .say(list(items))
            .say(self.doc.as_deref().map(comment).unwrap_or_default())
    }

    /// The part of a hover that stands for this function among several of its name.
    pub fn overload_text(&self, place: &str) -> String {
        let mut items = vec![format!("Defined at {}", code(place))];
        items.extend(self.details());
        let mut paragraphs = vec![fence("cpp", &self.head), list(items)];
        paragraphs.extend(self.doc.as_deref().map(comment));
        paragraphs.join("\n\n")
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
        if let Some(block_size) = &self.block_size {
            items.push(format!("Block: {}", code(block_size)));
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
        for (name, size) in &self.shared {
            items.push(format!("Shared memory {}: {size}", code(name)));
        }
        items
    }

    /// Whether the kernel declares more static shared memory than a block may have.
    pub fn finding(&self, target: Option<&GpuTarget>) -> Option<Finding> {
        let bytes = self.static_bytes;
        let declares = format!("{} declares {bytes} bytes of static shared memory", self.name);
        let (severity, message) = match target {
            Some(target) if bytes > target.shared_bytes? => (
                if self.is_conditional { Severity::Warning } else { Severity::Error },
                format!("{declares}; {} allows {}", target.processor, target.shared_bytes?),
            ),
            None if bytes > PORTABLE_SHARED_BYTES => (
                Severity::Warning,
                format!("{declares}; most NVIDIA targets allow 48 KiB, and most of AMD's 64 KiB"),
            ),
            _ => return None,
        };
        Some(Finding::new(severity, "shared-memory-too-large", message))
    }
}
