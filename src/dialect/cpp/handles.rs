//! Following handles through variables and chains of calls.
//!
//! A handle that comes from outside a function stays symbolic, and each call that passes one on
//! becomes a link.

use super::arguments::chain;
use super::names::symbol_of;
use super::pybind::{self, BindingLibrary};
use super::reader::Reader;
use super::triggers::shows_handles;
use super::values::{Flavor, Follow, HandleValue};
use super::{cpython, escapes, helpers, torch};
use crate::model::helpers::Helper;
use crate::model::{GapCause, Handle, HandleRoot, Key, Qualified, Slot};
use crate::source::{is_macro_like, limits};
use crate::syntax::cpp::{Head, Lambda, is_keyword};
use crate::syntax::{Code, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::rc::Rc;

/// A variable, told from others of its name by the token that declares it.
#[derive(PartialEq, Eq, Hash)]
enum HandleVariable<'a> {
    Local(usize),
    Outer(&'a str),
}

struct Handles<'r, 'a> {
    reader: &'r mut Reader<'a>,
    code: &'a Code<'a>,
    /// The binding library that the file uses.
    library: Option<BindingLibrary>,
    variables: FxHashMap<HandleVariable<'a>, HandleValue>,
    /// The file's names for `class_` and its kin, each with the token of what it stands for.
    aliases: FxHashMap<&'a str, usize>,
    /// The types and modules that the file describes to CPython.
    described: Rc<cpython::Described<'a>>,
    /// What each expression that was read gave, by its first token. None is read twice.
    known: FxHashMap<usize, Option<HandleValue>>,
    /// The brackets of the calls that have made a handle.
    constructed: FxHashSet<usize>,
    in_uncalled_macros: FxHashSet<&'a str>,
}

pub fn read(reader: &mut Reader) {
    let code = reader.code;
    let outline = reader.outline;
    let library = BindingLibrary::of(reader);
    let mut words = code.tokens.iter().filter(|token| token.is_word()).map(|token| token.text);
    helpers::read_visitor_calls(reader, library.is_some());
    if library.is_none() && !words.any(shows_handles) {
        return;
    }
    let mut handles = Handles {
        in_uncalled_macros: escapes::named_in_uncalled_macros(reader.unit),
        reader,
        code,
        library,
        variables: FxHashMap::default(),
        aliases: FxHashMap::default(),
        described: Rc::new(cpython::Described::of(code, outline)),
        known: FxHashMap::default(),
        constructed: FxHashSet::default(),
    };
    let mut heads = outline.heads.iter().filter(|head| head.body.is_some()).peekable();
    for at in 0..code.end() {
        if let Some(head) = heads.next_if(|head| head.body == Some(at)) {
            let taken = handles.enter(head);
            escapes::note_unseen(handles.reader, head, &taken);
        }
        if code.word(at).is_some() && !matches!(code.before(at, 1), "." | "->" | "::") {
            handles.statement(at);
        }
        if code.is(at, "[") && code.before(at, 1) == "=" {
            handles.enter_lambda(at);
        }
    }
    helpers::note_visits(reader);
}

impl<'a> Follow<'a> for Handles<'_, 'a> {
    fn reader(&mut self) -> &mut Reader<'a> {
        self.reader
    }

    fn argument(&mut self, range: Range<usize>) -> Option<HandleValue> {
        let has_operator = matches!(self.code.text(range.start), "&" | "*");
        self.expression(range.start + usize::from(has_operator))
    }
}

impl<'a> Handles<'_, 'a> {
    fn variable(&self, at: usize) -> HandleVariable<'a> {
        self.reader
            .local(at)
            .map_or(HandleVariable::Outer(self.code.text(at)), HandleVariable::Local)
    }

    fn bind(&mut self, at: usize, value: HandleValue) {
        if self.in_uncalled_macros.contains(self.code.text(at)) {
            self.reader.note_gap(&value, at, GapCause::Macro);
        }
        self.variables.insert(self.variable(at), value);
    }

    /// Binds the parameters of a function, or the variable that an entry point declares, and gives
    /// their values.
    fn enter(&mut self, head: &Head) -> Vec<HandleValue> {
        let code = self.code;
        // What one function puts into a global, another may not find there.
        self.variables.retain(
            |variable, _| matches!(variable, HandleVariable::Local(at) if *at > head.start),
        );
        let entry = pybind::entry_point(code, head).or(torch::entry_point(code, head));
        if let Some((variable, value)) = entry.or_else(|| self.block_of_macro(head)) {
            pybind::add_module(self.reader, head, &value);
            self.bind(variable, value.clone());
            return vec![value];
        }
        self.bind_parameters(head.open, &symbol_of(self.reader, head), Slot::Parameter)
    }

    /// Binds the parameters of the lambda in `auto bind = [](py::module_& m) {…};`.
    fn enter_lambda(&mut self, at: usize) {
        if let Some(open) = Lambda::at(self.code, at).and_then(|it| it.open)
            && self.code.word(at.wrapping_sub(2)).is_some()
        {
            let lambda = self.reader.unit.offset(at);
            let symbol = self.reader.qualified(at - 2);
            self.bind_parameters(open, &symbol, |number| Slot::OfLambda { lambda, number });
        }
    }

    fn bind_parameters(
        &mut self,
        open: usize,
        symbol: &Qualified,
        slot: impl Fn(u8) -> Slot,
    ) -> Vec<HandleValue> {
        let code = self.code;
        let mut taken = Vec::new();
        for (number, range) in Head::parameters(code, open).into_iter().enumerate() {
            let Some(name) = Head::parameter_name(code, range.clone()) else { continue };
            let flavor_of = |at: usize| {
                let word = code.text(at);
                let alias = self.aliases.contains_key(word).then_some(Flavor::Class);
                torch::flavor(word).or(pybind::flavor(word)).or(cpython::flavor(word)).or(alias)
            };
            let flavor = (range.start..name).find_map(flavor_of).unwrap_or(Flavor::Unsure);
            let root = HandleRoot::Symbol { symbol: symbol.clone(), slot: slot(number as u8) };
            let value = HandleValue::new(root, flavor);
            self.bind(name, value.clone());
            taken.push(value);
        }
        taken
    }

    /// The variable and the module of `SECTION(shapes, m) { m.def(…); }`, where the macro makes a
    /// function and hands it a module in some way of its own.
    fn block_of_macro(&self, head: &Head) -> Option<(usize, HandleValue)> {
        let code = self.code;
        let arguments = code.arguments(head.open);
        let is_macro = is_macro_like(code.text(head.name));
        if self.library.is_none() || !is_macro || arguments.iter().any(|range| range.len() != 1) {
            return None;
        }
        let is_module = |variable: &usize| {
            let mut uses = (head.body.unwrap_or(head.end)..head.end)
                .filter(|at| code.is(*at, code.text(*variable)));
            uses.any(|at| pybind::is_used_as_module(code, at))
        };
        let words = || arguments.iter().map(|range| range.start);
        let variable = words().rev().find(is_module)?;
        let label = words().find(|other| *other != variable).map_or("", |other| code.text(other));
        Some((
            variable,
            HandleValue::new(HandleRoot::Block(label.trim_matches('"').to_owned()), Flavor::Module),
        ))
    }

    /// Notes `using Bound = py::class_<Pot>;` or `typedef py::class_<Pot> Bound;`.
    fn alias(&mut self, keyword: usize) {
        let code = self.code;
        let is_using = code.is(keyword, "using") && code.is(keyword + 2, "=");
        let Some(target) = code.path_end(if is_using { keyword + 3 } else { keyword + 1 }) else {
            return;
        };
        let name = if is_using { keyword + 1 } else { code.after_angles(target + 1) };
        if pybind::declares_class(code.text(target))
            && let Some(name) = code.word(name)
        {
            self.aliases.insert(name, target);
        }
    }

    /// The class of `Bound<Pot>(m, "Pot")`: through an alias that the file has, or through any other
    /// template that is given a module and a name, and then has members defined.
    fn class_by_another_name(&mut self, last: usize, open: usize) -> Option<HandleValue> {
        let code = self.code;
        let library = self.library?;
        let is_template = code.is(last + 1, "<");
        if let Some(&target) = self.aliases.get(code.text(last)) {
            return library.class_in(self, if is_template { last } else { target }, open);
        }
        let scope = code.arguments(open).into_iter().next()?;
        let is_like_class = is_template
            && matches!(self.argument(scope)?.flavor, Flavor::Module | Flavor::Class)
            && self.gets_members(last, open);
        if is_like_class { library.class_in(self, last, open) } else { None }
    }

    /// Whether `.def` or `.value` is called on what a call makes, or on the variable that holds that.
    fn gets_members(&self, last: usize, open: usize) -> bool {
        let code = self.code;
        let adds = |at: usize| {
            chain(code, at)
                .next()
                .is_some_and(|it| pybind::defines(code.text(it.name)) || code.is(it.name, "value"))
        };
        let start = code.path_start(last);
        let variable = if code.before(start, 1) == "=" { start.wrapping_sub(2) } else { open - 1 };
        let end = self.reader.outline.head_at(open).map_or(open, |head| head.end);
        let is_use = |at: &usize| {
            code.is(*at, code.text(variable)) && self.reader.local(*at) == Some(variable)
        };
        adds(code.next(open))
            || (self.reader.local(variable) == Some(variable)
                && (open..end).filter(is_use).any(|at| adds(at + 1)))
    }

    /// The handle in `Guarded<py::module_> scope(m);`, if the wrapper is then used as that handle is.
    fn wrapped(&mut self, last: usize, open: usize) -> Option<HandleValue> {
        let [only] = &self.code.arguments(open)[..] else { return None };
        let value = self
            .argument(only.clone())
            .filter(|it| matches!(it.flavor, Flavor::Module | Flavor::Class))?;
        // A function that is given a module may return anything, such as a submodule.
        let names_kind =
            (last..open).any(|at| pybind::flavor(self.code.text(at)) == Some(value.flavor));
        let is_variable = self.reader.local(open - 1) == Some(open - 1);
        if !(names_kind || is_variable) || !self.gets_members(last, open) {
            return None;
        }
        self.reader.note_gap(&value, last, GapCause::HandedOn);
        Some(value)
    }

    fn statement(&mut self, at: usize) {
        let code = self.code;
        if matches!(code.text(at), "using" | "typedef") {
            return self.alias(at);
        }
        if let Some(value) = self.expression(at) {
            if code.before(at, 1) == "=" && code.word(at.wrapping_sub(2)).is_some() {
                // `py::class_<Pot> pot = m.attr("Pot");`
                let stated = code.before_angles(at.wrapping_sub(3))..at - 2;
                self.bind(at - 2, pybind::converted(self.reader, value, stated));
            } else {
                self.note_escape(at, &value);
            }
        }
        let Some(last) = code.path_end(at) else { return };
        let open = code.after_angles(last + 1);
        cpython::statement(self, &self.described.clone(), last, open);
        let is_head = self.reader.outline.head_at(last).is_some_and(|head| head.name == last);
        let is_call = code.is(open, "(") && !is_keyword(code.text(last)) && !is_head;
        if is_call && !self.constructed.contains(&open) {
            self.hand_on(last, open);
        }
    }

    /// `init_ops(m)`. A macro that is left unexpanded may add anything.
    fn hand_on(&mut self, function: usize, open: usize) {
        let lambda = helpers::lambda_in(self.reader, function);
        let mut is_helper = lambda.is_some() && self.library.is_some();
        let mut handles = Vec::new();
        for (number, argument) in (0..=u8::MAX).zip(self.code.arguments(open)) {
            let Some(value) = self.argument(argument).filter(|it| it.flavor != Flavor::Unsure)
            else {
                continue;
            };
            handles.push(number);
            if !is_macro_like(self.code.text(function)) {
                is_helper |= self.library.is_some() || value.flavor == Flavor::Module;
                let slot = lambda
                    .map_or(Slot::Parameter(number), |lambda| Slot::OfLambda { lambda, number });
                self.reader.link(function, slot, value.handle);
            } else if value.flavor != Flavor::Object {
                self.reader.note_gap(&value, function, GapCause::Macro);
            }
        }
        if is_helper {
            let callee = lambda
                .map_or_else(|| Helper::Function(self.reader.qualified(function)), Helper::Lambda);
            helpers::note_call(self.reader, callee, function, open, &handles);
        }
    }

    /// Notes a handle that goes where no link can follow: `binder.run(m)`, or `Binder{m}`.
    fn note_escape(&mut self, at: usize, value: &HandleValue) {
        let code = self.code;
        let is_taken = self.reader.local(at).is_some() && !code.is(at + 1, ".");
        if !is_taken || matches!(value.flavor, Flavor::Unsure | Flavor::Object) {
            return;
        }
        let start = at - usize::from(matches!(code.before(at, 1), "&" | "*"));
        let Some(callee) = escapes::callee_around(code, start) else { return };
        let is_method = matches!(code.before(callee, 1), "." | "->");
        let is_made = code.is(code.after_angles(callee + 1), "{")
            && self.reader.outline.head_at(callee).is_some_and(|head| head.body < Some(callee))
            && !self.constructed.contains(&code.after_angles(callee + 1));
        if is_made || (is_method && !pybind::is_trigger(code.text(callee))) {
            self.reader.note_gap(value, at, GapCause::HandedOn);
        }
    }

    /// The handle that the expression at `at` gives. Reading it adds its facts.
    fn expression(&mut self, at: usize) -> Option<HandleValue> {
        if let Some(known) = self.known.get(&at) {
            return known.clone();
        }
        let (value, next) = self.primary(at)?;
        let value = self.methods(value, next);
        self.known.insert(at, value.clone());
        value
    }

    /// The handle that starts an expression, and the token after it.
    fn primary(&mut self, at: usize) -> Option<(HandleValue, usize)> {
        let code = self.code;
        let last = code.path_end(at)?;
        let after = code.after_angles(last + 1);
        let is_variable = last == at && !code.is(after, "(");
        if is_variable && let Some(value) = self.variables.get(&self.variable(at)) {
            return Some((value.clone(), at + 1));
        }
        // `m.def(…)`, where a macro or a lambda declares `m`.
        if self.library.is_some() && code.is(after, ".") && pybind::defines(code.text(after + 1)) {
            return Some((HandleValue::new(HandleRoot::Unknown, Flavor::Unsure), after));
        }
        // `type.attr("heat") = nb::cpp_function(…, nb::is_method())` adds a method to some class.
        let assigned = code.next(after + 2);
        if code.is(after + 1, "attr")
            && code.is(assigned, "=")
            && code.path_end(assigned + 1).is_some_and(|maker| {
                code.is(maker, "cpp_function") && code.has(code.inside(maker + 1), "is_method")
            })
        {
            let class = Handle::of(HandleRoot::Unknown).class(Key::OPEN);
            return Some((
                HandleValue { handle: class, flavor: Flavor::Class, class: None },
                after,
            ));
        }
        // `py::classh py::class_<Pot>(…)`, where an `#if` chooses between the two words.
        let is_choice = after == last + 1 && pybind::declares_class(code.text(last));
        if is_choice && code.path_end(after).is_some_and(|it| pybind::declares_class(code.text(it)))
        {
            let value = self.expression(after)?;
            return Some((value, at));
        }
        // `Maker(…)` or `Maker variable(…)`
        let declares = code.word(after).is_some();
        let open = after + usize::from(declares);
        if !matches!(code.text(open), "(" | "{") {
            return None;
        }
        let library = self.library.unwrap_or_default();
        let value = library
            .construct(self, last, open)
            .or_else(|| cpython::construct(self, &self.described.clone(), last, open))
            .or_else(|| torch::construct(self.reader, last, open))
            .or_else(|| self.wrapped(last, open));
        let value = match value {
            Some(value) => {
                self.constructed.insert(open);
                value
            }
            // This may be a function too, which adds members of its own.
            None => self.class_by_another_name(last, open)?,
        };
        if declares {
            self.bind(after, value.clone());
        }
        Some((value, code.next(open)))
    }

    fn methods(&mut self, mut value: HandleValue, from: usize) -> Option<HandleValue> {
        let code = self.code;
        let mut end = from;
        for method in chain(code, from) {
            end = code.next(method.open);
            if value.handle.path.len() > limits::LINK_DEPTH {
                return None;
            }
            let is_definition = self.library.is_some() && pybind::defines(code.text(method.name));
            match value.flavor {
                Flavor::Operators => value = torch::method(self.reader, value, method)?,
                Flavor::ScriptClass => value = BindingLibrary::Torch.method(self, value, method)?,
                Flavor::Unsure
                    if !is_definition && !pybind::is_conversion(code.text(method.name)) =>
                {
                    let assigns = code.is(code.next(method.open), "=");
                    let word = code.text(method.name);
                    let has_name = code.is(method.open + 2, ",")
                        || code.is_kind(method.open + 1, TokenKind::Text);
                    if self.library.is_some()
                        && pybind::is_trigger(word)
                        && (assigns || (has_name && word != "attr"))
                    {
                        self.reader.note_gap(&value, method.name, GapCause::UntypedUse);
                    }
                    return None;
                }
                _ => value = self.library.unwrap_or_default().method(self, value, method)?,
            }
        }
        // `.def("a", &a) MORE_METHODS;`
        if code.word(end).is_some_and(is_macro_like) && code.before(end, 1) == ")" {
            self.reader.note_gap(&value, end, GapCause::Macro);
        }
        Some(value)
    }
}
