//! Functions, lambdas and classes.

use super::reader::Reader;
use super::torch;
use crate::model::{Callable, CallableId, Form, Linkage, Processor, Qualified, Signature, Writing};
use crate::source::declarations::may_declare;
use crate::source::is_macro_like;
use crate::syntax::cpp::{Head, Lambda, Marks, Scope, ScopeKind, Unit};
use std::ops::Range;

/// The tokens that belong to a callable.
pub struct Body {
    pub callable: CallableId,
    pub tokens: Range<usize>,
}

pub fn processor(unit: &Unit, head: &Head) -> Processor {
    let marks = unit.qualifiers(head.start..head.name);
    if marks.has(Marks::KERNEL) {
        Processor::Kernel
    } else if !marks.has(Marks::DEVICE) {
        Processor::Host
    } else if marks.has(Marks::HOST) {
        Processor::HostAndDevice
    } else {
        Processor::Device
    }
}

/// Records the file's callables, and gives their bodies in the order of the text.
pub fn read(reader: &mut Reader) -> Vec<Body> {
    let mut all: Vec<(Range<usize>, Callable)> = Vec::new();
    for head in reader.outline.heads.iter().filter(|head| is_function(reader, head)) {
        all.push((head.start..head.end, function(reader, head)));
    }
    for lambda in &reader.locals.lambdas {
        if reader.code.tokens[lambda.start].source == 0 {
            all.push((lambda.start..reader.code.next(lambda.body), self::lambda(reader, lambda)));
        }
    }
    all.sort_by_key(|(tokens, _)| tokens.start);
    let (mut bodies, mut open) = (Vec::<Body>::new(), Vec::<usize>::new());
    for (tokens, mut callable) in all {
        while open.last().is_some_and(|&outer| bodies[outer].tokens.end <= tokens.start) {
            open.pop();
        }
        callable.outer = open.last().map(|&outer| bodies[outer].callable);
        open.push(bodies.len());
        bodies.push(Body { callable: CallableId(bodies.len() as u32), tokens });
        reader.facts.callables.push(callable);
    }
    for scope in &reader.outline.scopes {
        reader.facts.callables.extend(class(reader, scope));
    }
    reader.facts.callables.shrink_to_fit();
    bodies
}

/// `TEST(Suite, Name) {` is a macro's call, and no function.
fn is_function(reader: &Reader, head: &Head) -> bool {
    let code = reader.code;
    let is_macro_call = is_macro_like(code.text(head.name))
        && code.path_start(head.name) == head.start
        && !code.has(head.start..head.name, "::");
    let is_shape_function = head.naming_macro(code).is_some_and(torch::names_shape_function);
    reader.unit.is_spelled(head.name) && !is_macro_call && !is_shape_function
}

fn linkage(reader: &Reader, head: &Head) -> Linkage {
    let (code, scope) = (reader.code, &reader.outline.scopes[head.scope]);
    let marks = reader.unit.qualifiers(head.start..head.name);
    if scope.kind == ScopeKind::Class {
        return Linkage::Member;
    }
    if marks.has(Marks::STATIC) || scope.is_unnamed {
        return Linkage::Internal;
    }
    let is_never_exported = code.before(head.name, 1) == "::"
        || code.has(head.start..head.name, "inline")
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

fn writing(reader: &Reader, name: usize) -> Writing {
    let span = reader.code.tokens[name].span;
    let is_plain = || may_declare(reader.text.as_bytes(), span.start as usize, span.end as usize);
    if reader.unit.is_spelled(name) && is_plain() {
        Writing::Plain
    } else if reader.unit.is_traceable(name) {
        Writing::Made
    } else {
        Writing::Obscure
    }
}

fn function(reader: &Reader, head: &Head) -> Callable {
    let (code, unit) = (reader.code, reader.unit);
    Callable {
        path: Qualified::new(head.name(code), &reader.outline.scopes[head.scope].path),
        span: unit.span(head.name),
        extent: unit.extent(head.start..head.end),
        body: head.body.map(|body| unit.extent(body..head.end)),
        signature: head.signature(code),
        form: Form::Function,
        linkage: linkage(reader, head),
        processor: processor(unit, head),
        outer: None,
        writing: writing(reader, head.name),
    }
}

fn lambda(reader: &Reader, lambda: &Lambda) -> Callable {
    let (code, unit) = (reader.code, reader.unit);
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
    let (code, unit) = (reader.code, reader.unit);
    let name = scope.name.filter(|&name| unit.is_spelled(name))?;
    let extent = unit.extent(scope.tokens.clone());
    Some(Callable {
        path: Qualified::new(code.path(name), &reader.outline.scopes[scope.parent].path),
        span: unit.span(name),
        extent,
        body: Some(extent),
        signature: Signature::without_parameters(code.render(scope.tokens.start..name + 1)),
        form: Form::Class,
        writing: writing(reader, name),
        ..Callable::default()
    })
}
