//! Calls and launches, with their arguments.

use super::callables::Body;
use super::launch_at;
use super::reader::Reader;
use crate::model::{
    Argument, Call, CallForm, CallableId, Calls, Form, Interner, Linkage, NameId, Operand,
    Position, Processor,
};
use crate::syntax::Code;
use crate::syntax::cpp::{Define, is_keyword};
use rustc_hash::FxHashSet;
use std::ops::Range;

struct Recorder<'r, 'a> {
    reader: &'r Reader<'a>,
    bodies: &'r [Body],
    names: Interner,
    calls: Calls<Operand>,
    /// The scope that was last asked for, and the tokens for which it holds.
    scope: Option<(Range<usize>, NameId)>,
}

pub fn read(reader: &mut Reader, bodies: &[Body]) {
    let mut recorder = Recorder {
        reader,
        bodies,
        names: Interner::default(),
        calls: Calls::default(),
        scope: None,
    };
    recorder.read_code();
    for define in &recorder.reader.unit.defines {
        recorder.read_define(define);
    }
    let Recorder { names, mut calls, .. } = recorder;
    calls.shrink_to_fit();
    reader.facts.calls = calls;
    reader.facts.names = names.finish();
}

impl Recorder<'_, '_> {
    fn read_code(&mut self) {
        let (code, outline) = (self.reader.code, self.reader.outline);
        let on_device = self.device_functions();
        let (mut heads, mut bodies) =
            (outline.heads.iter().peekable(), self.bodies.iter().peekable());
        let (mut open, mut at) = (Vec::<&Body>::new(), 0);
        while at < code.end() {
            // A function's head calls nothing.
            if let Some(head) = heads.next_if(|head| head.start <= at) {
                at = at.max(head.body.unwrap_or(head.end));
                continue;
            }
            open.extend(std::iter::from_fn(|| bodies.next_if(|body| body.tokens.start <= at)));
            while open.last().is_some_and(|body| body.tokens.end <= at) {
                open.pop();
            }
            let caller = open.last().map(|body| body.callable);
            match code.text(at + 1) {
                "(" | "<" => self.call(at, caller),
                // `pointer = function;`
                ";" if matches!(code.before(at, 1), "=" | "&")
                    && on_device.contains(code.text(at)) =>
                {
                    self.push(at, CallForm::Address, caller, Vec::new());
                }
                _ => {}
            }
            if code.is(at, "<<<") || code.is(at + 1, "(") {
                self.launch(at, caller);
            }
            at += 1;
        }
    }

    /// The names of the file's free device functions.
    fn device_functions(&self) -> FxHashSet<String> {
        let callables = self.reader.facts.callables.iter().filter(|callable| {
            matches!(callable.processor, Processor::Device | Processor::HostAndDevice)
                && callable.linkage != Linkage::Member
        });
        callables.map(|callable| callable.name().to_owned()).collect()
    }

    fn call(&mut self, at: usize, caller: Option<CallableId>) {
        let code = self.reader.code;
        let Some(word) = code.word(at) else { return };
        let open = code.after_angles(at + 1);
        // `Type variable(1)` declares a variable.
        let follows_type = code.word(at.wrapping_sub(1)).is_some_and(|before| {
            !matches!(before, "return" | "else" | "do" | "template" | "throw")
        });
        if code.is(open, "(") && !follows_type && !is_keyword(word) {
            self.push(at, CallForm::Plain, caller, code.arguments(open));
        }
    }

    fn launch(&mut self, at: usize, caller: Option<CallableId>) {
        if let Some(launch) = launch_at(self.reader.code, at)
            && let Some(kernel) = launch.kernel
        {
            self.push(kernel, CallForm::Launch, caller, launch.arguments);
        }
    }

    /// Records a call of the name that ends at `last`, unless a macro made that name.
    fn push(
        &mut self,
        last: usize,
        form: CallForm,
        caller: Option<CallableId>,
        arguments: Vec<Range<usize>>,
    ) {
        let unit = self.reader.unit;
        if !unit.is_spelled(last) {
            return;
        }
        let call = Call { caller, callee: self.name(last), span: unit.span(last), form };
        let argument = |range: Range<usize>| Argument {
            span: unit.extent(range.clone()),
            value: self.operand(range),
            position: Position::Next,
        };
        let arguments: Vec<_> = arguments.into_iter().map(argument).collect();
        self.calls.push(call, arguments);
    }

    fn name(&mut self, last: usize) -> Operand {
        let (code, word) = (self.reader.code, self.reader.code.text(last));
        let start = code.path_start(last);
        let before = code.before(start, 1 + usize::from(code.before(start, 1) == "template"));
        if matches!(before, "." | "->") {
            return Operand::Member(self.names.intern(word));
        }
        if self.reader.local(last).is_some() {
            return Operand::Local(self.names.intern(word));
        }
        let written = if start == last {
            self.names.intern(word)
        } else {
            self.names.intern(&code.path(last))
        };
        Operand::Name { written, scope: self.scope(last) }
    }

    fn scope(&mut self, at: usize) -> NameId {
        if let Some((tokens, scope)) = &self.scope
            && tokens.contains(&at)
        {
            return *scope;
        }
        let outline = self.reader.outline;
        let scope = self.names.intern(&outline.path_at(self.reader.code, at));
        self.scope = outline.head_at(at).map(|head| (head.start..head.end, scope));
        scope
    }

    /// What an argument is, if it is a lambda or a name alone: `f`, `&a::f`, `f<int>`.
    fn operand(&mut self, range: Range<usize>) -> Operand {
        let code = self.reader.code;
        if code.is(range.start, "[") {
            let found = self.bodies.binary_search_by_key(&range.start, |body| body.tokens.start);
            return match found.map(|number| self.bodies[number].callable) {
                Ok(id) if self.reader.facts.callable(id).form == Form::Lambda => {
                    Operand::Lambda(id)
                }
                _ => Operand::Other,
            };
        }
        match code.path_end(range.start + usize::from(code.is(range.start, "&"))) {
            Some(last)
                if code.after_angles(last + 1) == range.end && !is_keyword(code.text(last)) =>
            {
                self.name(last)
            }
            _ => Operand::Other,
        }
    }

    /// A launch in a macro's body is reported where it is spelled.
    fn read_define(&mut self, define: &Define) {
        let may_launch = |text: &str| text == "<<<" || text.contains("Launch");
        if !define.body.iter().any(|token| may_launch(token.text)) {
            return;
        }
        let body = Code::new(define.body.clone()).unwrap_or_default();
        for kernel in (0..body.end()).filter_map(|at| launch_at(&body, at)?.kernel) {
            let is_parameter = define.parameters.iter().flatten().any(|name| body.is(kernel, name));
            if is_parameter || body.before(kernel, 1) == "##" {
                continue;
            }
            let written = self.names.intern(&body.path(kernel));
            let callee = Operand::Name { written, scope: self.names.intern("") };
            let span = body.tokens[kernel].span;
            self.calls.push(Call { caller: None, callee, span, form: CallForm::Launch }, []);
        }
    }
}
