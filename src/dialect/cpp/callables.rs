//! Functions, lambdas and classes.

use super::reader::Reader;
use super::tables::{self, TableHolder};
use super::torch;
use crate::dialect::torch::SHAPE_SCOPE;
use crate::model::{
    Callable, CallableId, Form, Label, Linkage, Processor, Qualified, Signature, Writing,
};
use crate::source::declarations::Sought;
use crate::source::spelling::follows_keyword;
use crate::source::{Span, is_macro_like};
use crate::syntax::cpp::{Define, Head, Lambda, Marks, Scope, ScopeKind, Unit};
use crate::syntax::{Code, Token};
use std::ops::Range;

/// The tokens that belong to a callable.
pub struct BodyTokens {
    pub callable: CallableId,
    pub tokens: Range<usize>,
}

/// `kernel void blur(…)`, or `[[kernel, max_total_threads_per_threadgroup(64)]] void blur(…)`.
fn is_metal_kernel(code: &Code, head: &Head) -> bool {
    let is_mark = |at: usize| {
        code.is(at, "kernel")
            && (code.is(at + 1, "void") || (code.before(at, 1) == "[" && code.before(at, 2) == "["))
    };
    (head.start..head.name).any(is_mark)
}

/// `LIBRARY_GLOBAL void blur(…)` in a file of GPU code, where the macro's header may be another project's.
fn has_foreign_mark(code: &Code, head: &Head) -> bool {
    let before = head.start..head.name;
    let is_mark = |at: usize| code.text(at).ends_with("_GLOBAL") && is_macro_like(code.text(at));
    let is_of_gpu = |token: &Token| {
        matches!(
            token.text,
            "blockIdx" | "threadIdx" | "<<<" | "__launch_bounds__" | "__shared__" | "cutlass"
        ) || token.text.starts_with("cudaLaunch")
    };
    before.clone().any(is_mark) && code.has(before, "void") && code.tokens.iter().any(is_of_gpu)
}

pub fn processor(unit: &Unit, head: &Head) -> Processor {
    let marks = unit.qualifiers(head.start..head.name);
    if marks.has(Marks::KERNEL)
        || is_metal_kernel(&unit.code, head)
        || has_foreign_mark(&unit.code, head)
    {
        Processor::Kernel
    } else if !marks.has(Marks::DEVICE) {
        Processor::Host
    } else if marks.has(Marks::HOST) {
        Processor::HostAndDevice
    } else {
        Processor::Device
    }
}

/// What the calls in a unit belong to.
pub struct Callers {
    /// In the order of the text.
    pub bodies: Vec<BodyTokens>,
    /// Each class, with the last word of each of its bases.
    pub bases: Vec<(CallableId, usize)>,
    /// Each class, with the number of its scope.
    pub classes: Vec<(CallableId, usize)>,
}

/// Records the unit's callables. `around` is the macro whose body the unit is, if it is one.
pub fn read(reader: &mut Reader, around: Option<CallableId>) -> Callers {
    let mut all: Vec<(Range<usize>, Callable)> = Vec::new();
    for head in reader.outline.heads.iter().filter(|head| is_function(reader, head)) {
        all.push((
            head.start..head.end,
            shape_function(reader, head).unwrap_or_else(|| function(reader, head)),
        ));
    }
    for lambda in &reader.locals().lambdas {
        if reader.code.tokens[lambda.start].source == 0 {
            all.push((lambda.start..reader.code.next(lambda.body), self::lambda(reader, lambda)));
        }
    }
    for found in tables::read(reader) {
        if reader.has_name(found.name) {
            let callable = holder(reader, &found);
            let label = found.label.map(|text| Label { span: callable.extent, text });
            reader.facts.labels.splice(..0, label);
            all.push((found.tokens, callable));
        }
    }
    all.sort_by_key(|(tokens, _)| tokens.start);
    let mut bodies = Vec::<BodyTokens>::new();
    let mut open = Vec::<usize>::new();
    for (tokens, mut callable) in all {
        while open.last().is_some_and(|&outer| bodies[outer].tokens.end <= tokens.start) {
            open.pop();
        }
        callable.outer = open.last().map(|&outer| bodies[outer].callable).or(around);
        open.push(bodies.len());
        bodies.push(BodyTokens { callable: reader.add_callable(callable), tokens });
    }
    let mut bases = Vec::new();
    let mut classes = Vec::new();
    for (number, scope) in reader.outline.scopes.iter().enumerate() {
        if let Some(class) = class(reader, scope) {
            let id = reader.add_callable(class);
            classes.push((id, number));
            bases.extend(scope.bases.iter().map(|base| (id, *base)));
        }
    }
    Callers { bodies, bases, classes }
}

/// The callable that stands for a macro's body.
pub fn of_define(reader: &Reader, define: &Define) -> Callable {
    Callable {
        path: Qualified::new(define.name.text, ""),
        span: define.name.span,
        extent: define.span,
        body: Some(define.span),
        form: Form::Macro,
        linkage: Linkage::Internal,
        writing: if follows_keyword(
            reader.text.as_bytes(),
            define.name.span.start as usize,
            &["define"],
        ) {
            Writing::Plain
        } else {
            Writing::Obscure
        },
        ..Callable::default()
    }
}

fn holder(reader: &Reader, holder: &TableHolder) -> Callable {
    let extent = reader.unit.extent(holder.tokens.clone());
    Callable {
        path: reader.qualified(holder.name),
        span: reader.unit.span(holder.name),
        extent,
        body: Some(extent),
        form: holder.form,
        // A search finds such a function among the words that a rule's call is given.
        writing: match writing(reader, holder.name, Sought::Code) {
            Writing::Obscure
                if holder.form == Form::Function && reader.code.tokens[holder.name].exact =>
            {
                Writing::Made
            }
            writing => writing,
        },
        ..Callable::default()
    }
}

/// `TEST(Suite, Name) {` is a macro's call, and no function.
fn is_function(reader: &Reader, head: &Head) -> bool {
    let code = reader.code;
    let is_macro_call = is_macro_like(code.text(head.name))
        && code.path_start(head.name) == head.start
        && !code.has(head.start..head.name, "::");
    reader.has_name(head.name) && !is_macro_call
}

fn linkage(reader: &Reader, head: &Head) -> Linkage {
    let code = reader.code;
    let scope = &reader.outline.scopes[head.scope];
    let marks = reader.unit.qualifiers(head.start..head.name);
    if scope.kind == ScopeKind::Class {
        return Linkage::Member;
    }
    // With `extern "C"`, a function is the global one of its name in any namespace.
    if marks.has(Marks::STATIC)
        || (scope.is_unnamed && !scope.is_extern_c && !marks.has(Marks::EXTERN_C))
    {
        return Linkage::Internal;
    }
    let is_never_exported = code.before(head.name, 1) == "::"
        // In C, `extern inline` gives an external definition.
        || (code.has(head.start..head.name, "inline") && !(reader.path.ends_with(".c") && code.has(head.start..head.name, "extern")))
        || code.is(head.name, "main");
    // `API int f(const char*)` may stand in an `extern "C"` that a macro opened.
    let looks_like_c = || {
        let is_cpp = |text: &&str| code.has(head.start..code.next(head.open), text);
        scope.path.is_empty() && !["::", "&", "template"].iter().any(is_cpp)
    };
    let is_c = marks.has(Marks::EXTERN_C)
        || scope.is_extern_c
        || (reader.path.ends_with(".c") && head.body.is_some())
        || (marks.has(Marks::EXPORT) && looks_like_c());
    if is_c && !is_never_exported { Linkage::C } else { Linkage::External }
}

fn writing(reader: &Reader, name: usize, sought: Sought) -> Writing {
    let unit = reader.unit;
    let is_found =
        |span: Span| sought.finds(reader.text.as_bytes(), span.start as usize, span.end as usize);
    if unit.is_spelled(name) && is_found(unit.span(name)) {
        Writing::Plain
    } else if unit.is_from_body(name) {
        Writing::Copy
    } else if unit.is_traceable(name) {
        Writing::Made
    } else {
        Writing::Obscure
    }
}

fn function(reader: &Reader, head: &Head) -> Callable {
    let code = reader.code;
    let unit = reader.unit;
    Callable {
        path: Qualified::new(head.name(code), &reader.outline.scopes[head.scope].path),
        span: unit.span(head.name),
        extent: unit.extent(head.start..head.end),
        body: head.body.map(|body| unit.extent(body..head.end)),
        signature: head.signature(code),
        form: Form::Function,
        linkage: linkage(reader, head),
        processor: processor(unit, head),
        dialect: is_metal_kernel(code, head).then(|| Callable::METAL.into()),
        outer: None,
        writing: writing(
            reader,
            head.name,
            if head.body.is_some() { Sought::Body } else { Sought::Code },
        ),
    }
}

/// `TORCH_META_FUNC(blur)(…) {…}`, or `TORCH_META_FUNC2(blur, overload)(…) {…}`.
fn shape_function(reader: &Reader, head: &Head) -> Option<Callable> {
    let code = reader.code;
    head.naming_macro(code).filter(|it| torch::names_shape_function(it))?;
    let overload = if code.is(head.name + 1, ",") { code.text(head.name + 2) } else { "" };
    let path = Qualified::new(code.text(head.name), format!("{SHAPE_SCOPE}::{overload}"));
    Some(Callable { path, form: Form::Shape, ..function(reader, head) })
}

fn lambda(reader: &Reader, lambda: &Lambda) -> Callable {
    let code = reader.code;
    let unit = reader.unit;
    let end = code.next(lambda.body);
    Callable {
        path: Qualified::new("", reader.outline.path_at(code, lambda.start)),
        span: unit.span(lambda.start),
        extent: unit.extent(lambda.start..end),
        body: Some(unit.extent(lambda.body..end)),
        signature: lambda.signature(code),
        form: Form::Lambda,
        linkage: Linkage::Internal,
        ..Callable::default()
    }
}

fn class(reader: &Reader, scope: &Scope) -> Option<Callable> {
    let code = reader.code;
    let unit = reader.unit;
    let name = scope.name.filter(|&name| unit.is_spelled(name))?;
    let extent = unit.extent(scope.tokens.clone());
    Some(Callable {
        path: Qualified::new(code.path(name), &reader.outline.scopes[scope.parent].path),
        span: unit.span(name),
        extent,
        body: Some(extent),
        signature: Signature::without_parameters(code.render(scope.tokens.start..name + 1)),
        form: Form::Class,
        writing: writing(reader, name, Sought::Class),
        ..Callable::default()
    })
}
