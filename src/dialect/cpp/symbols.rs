//! Functions, calls, launches and string constants: what bindings and launches lead to.

use super::{Reader, launch_at};
use crate::model::{Constant, Function, Launch, Linkage, Processor, Qualified, name_hash};
use crate::source::is_macro_like;
use crate::syntax::cpp::{Head, Marks, ScopeKind, Unit, is_keyword};
use crate::syntax::{Code, TokenKind};

pub fn processor(unit: &Unit, head: &Head) -> Processor {
    match unit.qualifiers(head.start..head.name) {
        marks if marks.has(Marks::KERNEL) => Processor::Kernel,
        marks if marks.has(Marks::DEVICE) && marks.has(Marks::HOST) => Processor::HostAndDevice,
        marks if marks.has(Marks::DEVICE) => Processor::Device,
        _ => Processor::Host,
    }
}

impl Reader<'_> {
    pub(super) fn read_symbols(&mut self) {
        let code = self.code;
        let mut outside = 0;
        for head in &self.outline.heads {
            self.read_constants(outside..head.start);
            self.facts.functions.extend(self.function(head));
            for at in head
                .body
                .map_or(0..0, |body| body..head.end)
                .filter(|&at| matches!(code.text(at + 1), "(" | "<") || code.is(at, "<<<"))
            {
                self.read_call(at);
            }
            outside = head.end;
        }
        self.read_constants(outside..code.end());
        self.read_device_addresses();
        for (scope, name) in self
            .outline
            .scopes
            .iter()
            .filter_map(|scope| Some((scope, scope.name?)))
            .filter(|(_, name)| self.unit.is_spelled(*name))
        {
            let (path, span) = (
                Qualified::new(code.path(name), &self.outline.scopes[scope.parent].path),
                self.unit.span(name),
            );
            let extent = self.unit.extent(scope.tokens.clone());
            self.facts.functions.push(Function {
                path,
                span,
                extent,
                head_end: span.end,
                has_body: true,
                linkage: Linkage::Class,
                processor: Processor::Host,
            });
        }
        // A launch in a macro's body is reported where it is spelled.
        for define in self.unit.defines.iter().filter(|define| {
            define.body.iter().any(|token| {
                token.text == "<<<"
                    || (token.text.starts_with(['c', 'h']) && token.text.contains("Launch"))
            })
        }) {
            let body = Code::new(define.body.clone()).unwrap_or_default();
            let kernels = (0..body.end()).filter_map(|at| launch_at(&body, at)?.kernel);
            let is_parameter = |at: usize| {
                define.parameters.iter().flatten().any(|name| body.is(at, name))
                    || body.before(at, 1) == "##"
            };
            let launch = |at: usize| Launch {
                kernel: Qualified::new(body.path(at), ""),
                span: body.tokens[at].span,
            };
            self.facts.launches.extend(kernels.filter(|&at| !is_parameter(at)).map(launch));
        }
    }

    /// A function whose name is not spelled is left out: no search could find it.
    fn function(&self, head: &Head) -> Option<Function> {
        let (code, scope) = (self.code, &self.outline.scopes[head.scope]);
        let is_shape_function = head.naming_macro(code).is_some_and(|name| name.contains("META"));
        let is_macro_call = is_macro_like(code.text(head.name))
            && code.path_start(head.name) == head.start
            && !code.has(head.start..head.name, "::");
        if !self.unit.is_spelled(head.name) || is_shape_function || is_macro_call {
            return None;
        }
        let marks = self.unit.qualifiers(head.start..head.name);
        let is_free = code.before(head.name, 1) != "::";
        let looks_like_c = || {
            scope.path.is_empty()
                && !["::", "&", "template"]
                    .iter()
                    .any(|text| code.has(head.start..code.next(head.open), text))
        };
        let linkage = match scope.kind {
            ScopeKind::Class => Linkage::Member,
            _ if marks.has(Marks::STATIC) || scope.is_unnamed => Linkage::Internal,
            _ if !is_free
                || code.has(head.start..head.name, "inline")
                || code.is(head.name, "main") =>
            {
                Linkage::External
            }
            _ if marks.has(Marks::EXTERN_C) || scope.is_extern_c => Linkage::C,
            _ if (self.path.ends_with(".c") && head.body.is_some())
                || (marks.has(Marks::EXPORT) && looks_like_c()) =>
            {
                Linkage::C
            }
            _ => Linkage::External,
        };
        Some(Function {
            path: Qualified::new(head.name(code), &scope.path),
            span: self.unit.span(head.name),
            extent: self.unit.extent(head.start..head.end),
            head_end: self.unit.extent(head.open..code.next(head.open)).end,
            has_body: head.body.is_some(),
            linkage,
            processor: processor(self.unit, head),
        })
    }

    fn read_call(&mut self, at: usize) {
        let code = self.code;
        if let Some(kernel) = launch_at(code, at)
            .and_then(|launch| launch.kernel)
            .filter(|&kernel| self.unit.is_spelled(kernel))
        {
            self.facts
                .launches
                .push(Launch { kernel: self.qualified(kernel), span: self.unit.span(kernel) });
        }
        let Some(word) = code.word(at).filter(|_| code.is(code.after_angles(at + 1), "(")) else {
            return;
        };
        let is_variable = code
            .word(at - 1)
            .is_some_and(|before| !matches!(before, "return" | "else" | "do" | "template"));
        if !is_variable
            && !matches!(code.before(at, 1), "." | "->")
            && !is_keyword(word)
            && self.unit.is_spelled(at)
        {
            self.facts.calls.push((name_hash(word), self.unit.span(at).start));
        }
    }

    /// `pointer = function;` counts as a call of a device function that the file defines.
    fn read_device_addresses(&mut self) {
        let code = self.code;
        let on_device = self.facts.functions.iter().filter(|function| {
            matches!(function.processor, Processor::Device | Processor::HostAndDevice)
        });
        let names: rustc_hash::FxHashSet<&str> = on_device
            .filter(|function| function.linkage != Linkage::Member)
            .map(|function| function.path.name())
            .collect();
        let is_address = |&at: &usize| {
            code.is(at + 1, ";")
                && matches!(code.before(at, 1), "=" | "&")
                && names.contains(code.text(at))
                && self.unit.is_spelled(at)
        };
        let addresses = (0..if names.is_empty() { 0 } else { code.end() }).filter(is_address);
        self.facts
            .calls
            .extend(addresses.map(|at| (name_hash(code.text(at)), self.unit.span(at).start)));
    }

    fn read_constants(&mut self, range: std::ops::Range<usize>) {
        for at in range.filter(|&at| matches!(self.code.text(at + 1), "=" | "[" | "{")) {
            if let Some(value) = self
                .code
                .word(at)
                .filter(|word| {
                    self.rules.named(crate::source::Language::Cpp, word).next().is_none()
                })
                .and_then(|_| self.string_constant(at))
                .filter(|value| !value.contains(' '))
            {
                self.facts.constants.push(Constant { path: self.qualified(at), value });
            }
        }
    }

    /// The value in `name = "…";` or `name[] = "…";`.
    pub(super) fn string_constant(&self, name: usize) -> Option<String> {
        let code = self.code;
        let equals = if code.is(name + 1, "[") { code.next(name + 1) } else { name + 1 };
        let end = (equals + 1..code.end()).find(|&end| !code.is_kind(end, TokenKind::Text))?;
        let is_whole = matches!((code.text(equals), code.text(end)), ("=", ";") | ("{", "}"));
        code.string(equals + 1..end).filter(|value| is_whole && crate::dialect::is_key(value))
    }
}
