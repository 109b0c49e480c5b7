//! Calls and launches with their arguments, and the other mentions of functions.

use super::arguments::callable;
use super::callables::{BodyTokens, Callers};
use super::launch::opens_chevrons;
use super::mentions::{is_looked_into, is_mention, name_in_string, templates_in_string};
use super::reader::Reader;
use super::{indirect, launch_at};
use crate::model::{
    Argument, Call, CallForm, CallableId, Calls, Facts, Form, Interner, Linkage, NameId, Operand,
    Placement, Processor, Qualified,
};
use crate::source::spelling::{asks_by_name, is_name};
use crate::source::{Language, Span, is_macro_like};
use crate::syntax::TokenKind;
use crate::syntax::cpp::{Types, is_keyword};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The calls of a file so far.
#[derive(Default)]
pub struct Recorded {
    pub names: Interner,
    pub calls: Calls<Operand>,
    /// The names of the file's free device functions.
    on_device: FxHashSet<String>,
}

impl Recorded {
    pub fn note_device_functions(&mut self, facts: &Facts) {
        let callables = facts.callables.iter().filter(|callable| {
            matches!(callable.processor, Processor::Device | Processor::HostAndDevice)
                && callable.linkage != Linkage::Member
        });
        self.on_device.extend(callables.map(|callable| callable.name().to_owned()));
    }
}

struct Recorder<'r, 'a> {
    reader: &'r Reader<'a>,
    bodies: &'r [BodyTokens],
    types: Types<'a>,
    recorded: &'r mut Recorded,
    /// The scope that was last asked for, and the tokens for which it holds.
    scope: Option<(Range<usize>, NameId)>,
    /// The innermost function, lambda, table or macro around the token that is being read.
    caller: Option<CallableId>,
    /// The end of the latest macro call.
    in_macro_until: usize,
    /// The names that a launch was recorded for, and those that something like one is given.
    launched: FxHashSet<usize>,
    handed_to_launcher: FxHashSet<usize>,
    /// The names of the calls that ask for a kernel by a string, each with the outermost function around it.
    askers: Vec<(usize, CallableId)>,
}

/// `around` is the macro whose body the reader holds, if it holds one.
pub fn read(reader: &Reader, callers: &Callers, around: Option<CallableId>, into: &mut Recorded) {
    let mut recorder = Recorder {
        reader,
        bodies: &callers.bodies,
        types: Types::new(reader.code, reader.outline),
        recorded: into,
        scope: None,
        caller: None,
        in_macro_until: 0,
        launched: FxHashSet::default(),
        handed_to_launcher: FxHashSet::default(),
        askers: Vec::new(),
    };
    recorder.read_code(around);
    if Language::is_metal(reader.path) {
        recorder.read_instances(around);
    } else {
        recorder.read_name_pieces();
        recorder.read_registrations();
    }
    for &(class, base) in &callers.bases {
        recorder.caller = Some(class);
        recorder.push(base, CallForm::Base, Vec::new());
    }
}

impl Recorder<'_, '_> {
    fn read_code(&mut self, around: Option<CallableId>) {
        let code = self.reader.code;
        let outline = self.reader.outline;
        let mut heads = outline.heads.iter().peekable();
        let mut bodies = self.bodies.iter().peekable();
        let mut open = Vec::<&BodyTokens>::new();
        let mut at = 0;
        while at < code.end() {
            while open.last().is_some_and(|body| body.tokens.end <= at) {
                open.pop();
            }
            let started = std::iter::from_fn(|| bodies.next_if(|body| body.tokens.start <= at));
            open.extend(started.filter(|body| body.tokens.end > at));
            // A function's head calls nothing. A slot without a `;` is taken into the next one.
            if open.last().is_none_or(|body| self.form(body) != Form::Slot)
                && let Some(head) = heads.next_if(|head| head.start <= at)
            {
                at = at.max(head.body.unwrap_or(head.end));
                continue;
            }
            self.caller = open.last().map(|body| body.callable).or(around);
            if opens_chevrons(code, at) || code.is(at + 1, "(") {
                self.launch(at);
            }
            if code.is_kind(at, TokenKind::Text) && self.caller.is_some() {
                for bytes in templates_in_string(code.text(at)) {
                    self.push_in_string(at, bytes, CallForm::InTemplate);
                }
            }
            let is_holder = |body: &&BodyTokens| body.tokens.start == at;
            if code.word(at).is_some() && !open.last().is_some_and(is_holder) {
                self.call(at);
                // In Objective-C, `[library newFunctionWithName:name]`.
                if let Some(function) = open.first()
                    && matches!(code.text(at + 1), "(" | ":")
                    && asks_by_name(code.text(at))
                {
                    self.askers.push((at, function.callable));
                }
                self.mention(at, open.first().copied());
            }
            at += 1;
        }
    }

    /// Records the strings of the functions that ask for a kernel by its name.
    fn read_name_pieces(&mut self) {
        let code = self.reader.code;
        let askers = std::mem::take(&mut self.askers);
        if askers.is_empty() {
            return;
        }
        for &(asker, function) in &askers {
            self.caller = Some(function);
            let callee =
                Operand::Member { name: self.recorded.names.intern(code.text(asker)), class: None };
            self.push_operand(asker, callee, CallForm::AskingByName, Vec::new());
        }
        for body in self.bodies {
            // A helper beside them may write a kernel's source: `append_kernels(source)`.
            let name = self.reader.facts.callable(body.callable).name();
            if !name.to_lowercase().contains("kernel")
                && !askers.iter().any(|(_, it)| *it == body.callable)
            {
                continue;
            }
            self.caller = Some(body.callable);
            for at in body.tokens.clone().filter(|at| code.is_kind(*at, TokenKind::Text)) {
                if let Some(bytes) = indirect::name_piece(code.text(at)) {
                    self.push_in_string(at, bytes, CallForm::NamePiece);
                }
            }
        }
    }

    /// Records the names that Metal gives to the instances of its templates.
    fn read_instances(&mut self, around: Option<CallableId>) {
        let Reader { code, unit, .. } = self.reader;
        for at in 0..code.end() {
            if let Some(kernel) = indirect::instance_named_at(code, at)
                && let Some(bytes) = indirect::name_piece(code.text(at))
                && self.reader.has_name(kernel)
            {
                let names = &mut self.recorded.names;
                let scope = names.intern("");
                let start = Operand::Name { written: names.intern(&code.text(at)[bytes]), scope };
                let callee = Operand::Name { written: names.intern(code.text(kernel)), scope };
                let call = Call {
                    caller: around,
                    callee,
                    span: unit.span(kernel),
                    form: CallForm::Instance,
                    is_copy: unit.is_from_body(kernel),
                };
                self.recorded.calls.push(
                    call,
                    [Argument { value: start, span: unit.span(at), position: Placement::Next }],
                );
            }
        }
    }

    /// Records the functions that variables put into a registry as the program starts.
    fn read_registrations(&mut self) {
        let Reader { code, outline, .. } = self.reader;
        self.caller = None;
        let mut at = 0;
        let mut bodies =
            outline.heads.iter().filter_map(|head| Some(head.body?..head.end)).peekable();
        while at < code.end() {
            if let Some(body) = bodies.next_if(|body| body.start <= at) {
                at = at.max(body.end);
                continue;
            }
            if let Some(functions) = indirect::registered_at(code, at) {
                self.push(at, CallForm::Registration, functions);
            }
            at += 1;
        }
    }

    fn form(&self, body: &BodyTokens) -> Form {
        self.reader.facts.callable(body.callable).form
    }

    fn call(&mut self, at: usize) {
        let code = self.reader.code;
        let word = self.reader.code.text(at);
        let open = code.after_angles(at + 1);
        if !matches!(code.text(open), "(" | "{") || is_keyword(word) {
            return;
        }
        // `Type variable(1)` declares a variable.
        let follows_type = code.word(at.wrapping_sub(1)).is_some_and(|before| {
            !matches!(before, "return" | "else" | "do" | "template" | "throw")
                && !is_macro_like(word)
        });
        if follows_type {
            return;
        }
        // `Runner<8>{}(x)`
        if code.is(code.next(open), "(") && !is_macro_like(word) {
            self.call_object(at, code.partner(open), code.next(open));
        }
        if !code.is(open, "(") {
            return;
        }
        if self.reader.local(at).is_some() {
            if indirect::is_indirect_call(self.reader, at) {
                self.push(at, CallForm::Indirect, Vec::new());
            }
            if self.call_object(at, at, open) {
                return;
            }
        }
        if let Some(class) = indirect::constructed_at(code, at) {
            self.push(class, CallForm::Construction, Vec::new());
        }
        if is_macro_like(word) {
            self.in_macro_until = self.in_macro_until.max(code.next(open));
        }
        let arguments = code.arguments(open);
        if word.contains("aunch") || word.contains("LAUNCH") {
            let named = arguments.iter().filter_map(|range| callable(code, range.clone()));
            self.handed_to_launcher.extend(named);
        }
        self.push(at, CallForm::Plain, arguments);
        if let Some(string) = name_in_string(code, at) {
            self.push_in_string(string, 1..code.text(string).len() - 1, CallForm::InString);
        }
    }

    /// Records the call of the object that ends at `end`, if its class is known.
    fn call_object(&mut self, name: usize, end: usize, open: usize) -> bool {
        let code = self.reader.code;
        let locals = self.reader.locals();
        let Some(class) = self.types.class_of(code, locals, end) else { return false };
        let class = Some(self.recorded.names.intern(&class));
        let callee =
            Operand::Member { name: self.recorded.names.intern(Operand::CALL_OPERATOR), class };
        self.push_operand(name, callee, CallForm::Plain, code.arguments(open));
        true
    }

    /// Records the name that some bytes of a string literal hold.
    fn push_in_string(&mut self, string: usize, bytes: Range<usize>, form: CallForm) {
        let token = &self.reader.code.tokens[string];
        let Some(name) = token.text.get(bytes.clone()).filter(|name| is_name(name)) else { return };
        if self.reader.unit.is_spelled(string) && !name.contains('.') {
            let names = &mut self.recorded.names;
            let callee = Operand::Name { written: names.intern(name), scope: names.intern("") };
            let end = token.span.start as usize + bytes.end;
            let span = Span::new(end - Qualified::name_in(name).len(), end);
            self.recorded
                .calls
                .push(Call { caller: self.caller, callee, span, form, is_copy: false }, []);
        }
    }

    fn launch(&mut self, at: usize) {
        if let Some(launch) = launch_at(self.reader.code, at)
            && let Some(kernel) = launch.kernel
        {
            self.launched.insert(kernel);
            self.push(kernel, CallForm::Launch, launch.arguments);
        }
    }

    /// `function` is the outermost callable around the name.
    fn mention(&mut self, at: usize, function: Option<&BodyTokens>) {
        let Reader { code, outline, facts, .. } = self.reader;
        if !is_mention(code, at) || self.launched.contains(&at) {
            return;
        }
        // Device code names many constants, and takes the address of little but its own functions.
        let processor = function.map(|body| facts.callable(body.callable).processor);
        let is_on_device = processor.is_some_and(|processor| processor != Processor::Host);
        if is_on_device && !self.recorded.on_device.contains(code.text(at)) {
            return;
        }
        let is_in_code = self.caller.is_some()
            || at < self.in_macro_until
            || outline.head_at(at).is_some()
            || matches!(code.before(code.path_start(at), 1), "=" | "&");
        if is_in_code && self.reader.local(at).is_none() && !self.types.is_alias(code, at) {
            let is_handed = self.handed_to_launcher.contains(&at);
            let form = if is_handed { CallForm::HandedToLauncher } else { CallForm::Mention };
            self.push(at, form, Vec::new());
            if is_looked_into(code, at) && indirect::may_be_registry(code.text(at)) {
                self.push(at, CallForm::Lookup, Vec::new());
            }
        }
    }

    /// Records a call of the name that ends at `last`.
    fn push(&mut self, last: usize, form: CallForm, arguments: Vec<Range<usize>>) {
        let callee = self.name(last);
        self.push_operand(last, callee, form, arguments);
    }

    fn push_operand(
        &mut self,
        last: usize,
        callee: Operand,
        form: CallForm,
        arguments: Vec<Range<usize>>,
    ) {
        let Reader { unit, code, .. } = self.reader;
        let is_in_code = self.caller.is_some() || form == CallForm::Registration;
        if !self.reader.has_name(last) || (!is_in_code && !unit.is_spelled(last)) {
            return;
        }
        let span = unit.span(last);
        let is_copy = unit.is_from_body(last);
        let call = Call { caller: self.caller, callee, span, form, is_copy };
        let argument = |range: Range<usize>| {
            let last = code.before_angles(range.end.wrapping_sub(1));
            let is_macro =
                is_macro_like(code.text(range.start)) && code.next(range.start + 1) >= range.end;
            // `blur<<<1, 32>>>(blur_arguments)`
            let is_defined =
                || unit.defines.iter().any(|it| it.name.text == code.text(range.start));
            let may_be_several =
                is_macro || code.is(last, "...") || (form == CallForm::Launch && is_defined());
            Argument {
                span: unit.extent(range.clone()),
                value: self.operand(range),
                position: if may_be_several { Placement::Spread } else { Placement::Next },
            }
        };
        let arguments: Vec<_> = arguments.into_iter().map(argument).collect();
        self.recorded.calls.push(call, arguments);
    }

    fn name(&mut self, last: usize) -> Operand {
        let code = self.reader.code;
        let locals = self.reader.locals();
        let word = code.text(last);
        let start = code.path_start(last);
        let dot = start.wrapping_sub(1 + usize::from(code.before(start, 1) == "template"));
        let names = &mut self.recorded.names;
        if matches!(code.text(dot), "." | "->") && code.before(dot, 1) != "this" {
            let class = self.types.class_of(code, locals, dot.wrapping_sub(1));
            let receiver = dot.wrapping_sub(1);
            if class.is_none()
                && let Some(field) = code.word(receiver)
                && locals.declaration(code, receiver).is_none()
                && (!matches!(code.before(receiver, 1), "." | "->" | "::")
                    || code.before(receiver, 2) == "this")
            {
                return Operand::OfField { name: names.intern(word), field: names.intern(field) };
            }
            let class = class.map(|class| names.intern(&class));
            return Operand::Member { name: names.intern(word), class };
        }
        if self.reader.local(last).is_some() {
            return Operand::Local(names.intern(word));
        }
        let written = if start == last {
            names.intern(word)
        } else {
            match self.types.path(code, last) {
                Some(path) if self.reader.has_name(start) => names.intern(&path),
                // `Policy::run(x)`, where a template or a macro is given the class.
                _ => return Operand::Member { name: names.intern(word), class: None },
            }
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
        let scope = self.recorded.names.intern(&outline.path_at(self.reader.code, at));
        self.scope = outline.head_at(at).map(|head| (head.start..head.end, scope));
        scope
    }

    /// What an argument is, if it is a lambda or a name alone: `f`, `&a::f`, `f<int>`.
    fn operand(&mut self, range: Range<usize>) -> Operand {
        let code = self.reader.code;
        if code.is(range.start, "[") {
            let found = self.bodies.binary_search_by_key(&range.start, |body| body.tokens.start);
            return match found.map(|number| &self.bodies[number]) {
                Ok(body) if self.form(body) == Form::Lambda => Operand::Lambda(body.callable),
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
}
