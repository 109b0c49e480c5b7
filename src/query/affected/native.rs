//! What depends on a declaration or a key in native code.

use super::files::Files;
use super::spread::Node;
use crate::catalog::Catalog;
use crate::dialect::torch;
use crate::model::{Callable, FileId, Form, Key, Kind, Linkage, Table};
use crate::sema::cpp::is_same_function;
use crate::source::declarations::registers;
use crate::source::{Language, Span, words};
use crate::syntax::units::{Mention, MentionForm, Name, UnitKind, Word};
use std::rc::Rc;

impl Files<'_, '_> {
    fn functions_in(&self, file: FileId, span: Span) -> impl Iterator<Item = &Callable> {
        self.index.facts(file).callables_touching(span).filter(|it| it.form != Form::Lambda)
    }

    /// The names of a unit. A method has that of its class, so whatever has an object of that depends on it.
    fn names_of(&self, file: FileId, unit: usize) -> Rc<[Name]> {
        self.unit_names.get(&(file, unit), || self.find_names(file, unit).into())
    }

    fn find_names(&self, file: FileId, unit: usize) -> Vec<Name> {
        let unit = &self.units(file).units[unit];
        let mut names = unit.names.clone();
        for callable in self
            .functions_in(file, unit.span)
            .filter(|it| it.outer.is_none() && it.linkage != Linkage::Member)
        {
            let class = callable.path.qualifier().filter(|it| it.starts_with(char::is_uppercase));
            names.push(Name::of(class.unwrap_or(callable.name())));
            // A table of operators implies the kernel `mm_out` for `mm`.
            if self.sema.exports.has_operator_tables() {
                names.extend(
                    self.sema
                        .exports
                        .entries_implying(callable.name())
                        .first()
                        .map(|_| Name::of(torch::operator_of_function(callable.name()))),
                );
            }
        }
        names
    }

    /// The keys that a line of a unit is a part of: it has their names, their lambdas, or the word that they bind.
    /// With none, the line bears on the whole unit.
    fn keys_at(&self, file: FileId, unit: usize, line: Span, word: Option<Word>) -> Vec<Node> {
        // A function that is its own registration, as in Rust, has callers too.
        if self.index.language(file) == Language::Rust {
            return Vec::new();
        }
        let whole = self.units(file).units[unit].span;
        let keys = self.keys(file);
        let node = |number: usize| {
            let site = &keys.sites[number];
            (site.span.touches(whole) && site.fact().is_some()).then_some(Node::Key(file, number))
        };
        let mut nodes = Vec::new();
        for callable in self.index.facts(file).callables_touching(line) {
            if callable.form == Form::Lambda {
                nodes.extend(keys.binding_lambda(callable.span).iter().filter_map(|it| node(*it)));
            }
        }
        if let Some(word) = word.filter(|it| !keys.binding_word(unit, *it).is_empty()) {
            nodes.push(Node::Bound(file, unit, word));
        }
        // One line may have several registrations, and a word then means those that bind it.
        if word.is_none() || nodes.is_empty() {
            nodes.extend(keys.touching(line).into_iter().filter_map(node));
        }
        nodes
    }

    pub(super) fn native_change(&self, file: FileId, unit: usize, line: Span) -> Vec<Node> {
        let keys = self.keys_at(file, unit, line, None);
        if !keys.is_empty() {
            return keys;
        }
        let is_nameless =
            self.names_of(file, unit).is_empty() && self.index.language(file) != Language::Yaml;
        if !is_nameless {
            return vec![Node::Unit(file, unit)];
        }
        // An `#include`, or a macro that instantiates a template, may change anything in its file.
        let source = self.index.source(file);
        let is_directive = self.units(file).units[unit].kind == UnitKind::Directive;
        let named = words(line.of(&source.text))
            .map(Name::of)
            .filter(|it| it.is_distinctive && !is_directive);
        named.map(|name| Node::Name(file, name)).chain([Node::Whole(file)]).collect()
    }

    /// What is affected where native code has the name of something that is.
    fn at_native_mention(&self, file: FileId, mention: &Mention) -> Vec<Node> {
        let source = self.index.source(file);
        let line = source.line_span(source.line_of(mention.offset)).unwrap_or_default();
        let keys = self.keys_at(file, mention.unit, line, Some(mention.word));
        match self.units(file).units[mention.unit].kind {
            _ if !keys.is_empty() => keys,
            UnitKind::Directive
                if line.of(&source.text).trim_start_matches(['#', ' ']).starts_with("if") =>
            {
                vec![Node::Whole(file)]
            }
            UnitKind::Directive => Vec::new(),
            _ => vec![Node::Unit(file, mention.unit)],
        }
    }

    pub(super) fn after_native_unit(&self, file: FileId, unit: usize) -> Vec<Node> {
        let span = self.units(file).units[unit].span;
        let mut nodes: Vec<Node> =
            self.names_of(file, unit).iter().map(|name| Node::Name(file, *name)).collect();
        let keys = self.keys(file);
        let numbers = keys.touching(span).into_iter().chain(keys.elsewhere.iter().copied());
        nodes.extend(numbers.map(|number| Node::Key(file, number)));
        if self.has_swig {
            nodes.extend(
                self.functions_in(file, span).map(|it| Node::Exported(Name::of(it.name()))),
            );
        }
        let source = self.index.source(file);
        if nodes.is_empty()
            && !self.index.is_test(file)
            && words(span.of(&source.text)).next().is_some_and(|it| registers(it.as_bytes()))
        {
            nodes.push(Node::Lost(file));
        }
        nodes.extend(Language::is_compiled(self.name(file)).then_some(Node::Source(file)));
        nodes
    }

    /// Whether the words of another file may mean a name that `origin` declares.
    fn may_mean(&self, file: FileId, origin: FileId, name: Name) -> bool {
        if self.index.language(file) != Language::Cpp
            || self.index.language(origin) != Language::Cpp
            || self.sema.cpp.sees(file, origin)
        {
            return true;
        }
        // It may declare the name itself, or rely on the includes of whoever includes it. With a body, it has a namesake.
        let own = self.callables_named(file, name.word);
        let is_defined_there = |prototype: &Callable| {
            let there = self.callables_named(origin, name.word);
            there.iter().any(|it| it.name() == prototype.name() && is_same_function(it, prototype))
        };
        let is_declared = own.iter().any(|it| {
            (!it.has_body() && (name.is_distinctive || is_defined_there(it)))
                || (it.is_class() && self.sema.cpp.sees(origin, file))
        });
        is_declared
            || (own.is_empty()
                && !self.has_alias(file, name.word)
                && name.is_distinctive
                && !self.is_private(origin, name)
                && !self.sees_namesake(file, origin, name))
    }

    /// Whether a name is a macro's or a `static` function's in a file that nothing includes.
    fn is_private(&self, origin: FileId, name: Name) -> bool {
        let mut named = self.callables_named(origin, name.word).into_iter();
        Language::is_compiled(self.name(origin))
            && named.all(|it| it.linkage == Linkage::Internal || it.form == Form::Macro)
    }

    /// Whether a file includes another definition of a name than that of `origin`.
    fn sees_namesake(&self, file: FileId, origin: FileId, name: Name) -> bool {
        let is_included = |header: FileId| {
            header != origin
                && header != file
                && self.sema.cpp.is_header(header)
                && self.sema.cpp.sees(file, header)
        };
        let defines =
            |header: FileId| self.callables_named(header, name.word).iter().any(|it| it.has_body());
        self.having(name.word, is_included).into_iter().any(defines)
    }

    pub(super) fn after_native_name(&self, origin: FileId, name: Name) -> Vec<Node> {
        let mut nodes = Vec::new();
        let may_see = |file| self.index.language(file) != Language::Python || name.is_distinctive;
        let files = self.having(name.word, may_see);
        self.index.read_all(&Vec::from_iter(
            files.iter().copied().filter(|it| self.index.language(*it) == Language::Cpp),
        ));
        for file in files.into_iter().filter(|file| self.may_mean(*file, origin, name)) {
            for mention in self.units(file).mentions_of(name.word) {
                match (self.index.language(file), mention.form) {
                    // Python may name a kernel in source that it compiles.
                    (Language::Python, MentionForm::Text) => {
                        nodes.extend(self.at_python_mention(file, mention))
                    }
                    (Language::Python, _) => {}
                    _ if self.is_python(file) => {
                        nodes.extend(self.at_python_mention(file, mention))
                    }
                    (_, MentionForm::Member(_) | MentionForm::Text) if !name.is_distinctive => {}
                    _ => nodes.extend(self.at_native_mention(file, mention)),
                }
            }
        }
        nodes
    }

    /// What has a name in a string or, if not `in_text`, as a member or in a namespace.
    pub(super) fn after_undeclared(&self, name: Name, in_text: bool) -> Vec<Node> {
        let mut nodes = Vec::new();
        let files = self.having(name.word, |file| !self.is_python(file));
        self.index.read_all(&files);
        for file in files {
            for mention in self.units(file).mentions_of(name.word) {
                if (mention.form == MentionForm::Text) == in_text
                    && (mention.form != MentionForm::Bare || name.is_distinctive)
                {
                    nodes.extend(self.at_native_mention(file, mention));
                }
            }
        }
        nodes
    }

    pub(super) fn after_key(&self, file: FileId, number: usize) -> Vec<Node> {
        let key = &self.keys(file).sites[number].key;
        let sema = self.sema;
        let last = Key::last_name(&key.name);
        let mut nodes =
            Vec::from_iter(Language::is_compiled(self.name(file)).then_some(Node::Source(file)));
        // Whoever has the `run` of a module that Python compiles has it from the function that names its source.
        let is_reached_by_source = key.is_of_loaded_module()
            && !Name::of(last).is_distinctive
            && !self.after_source(file).is_empty();
        if key.table() == Table::Device || is_reached_by_source {
            return nodes;
        }
        // An operator such as `__add__` is used wherever an object of its class is.
        if last.starts_with("__") && matches!(key.kind, Kind::Method | Kind::Field) {
            let class = Name::of(Key::last_name(Key::owner_name(&key.name)));
            return vec![Node::Exported(class), Node::Generated(class)];
        }
        let names = sema.resolver.names_in_python(key);
        let names = names.iter().map(String::as_str).chain([last]);
        nodes.extend(names.map(|name| Node::Exported(Name::of(name))));
        if (key.table().is_registry() && !key.is_of_loaded_module()) || key.is_operator() {
            nodes.push(Node::Registered(Name::of(last)));
        }
        nodes.extend(
            sema.exports.generated_callers(key).iter().map(|name| Node::Generated(Name::of(name))),
        );
        nodes
    }
}
