//! Looking a name up in a module, a class or something native.

use super::modules::{Module, outside};
use super::{Candidate, Lead, Path, Value};
use crate::link::Linker;
use crate::model::python::{Export, Node};
use crate::model::{Effect, FileId, Key, Kind, ModuleRule, Needle, Presence, Space};
use crate::source::{Language, limits};
use rustc_hash::FxHashSet;

/// Parts in the longest path that can still be a key.
const PATH_PARTS: usize = 10;

impl<'a> Linker<'a> {
    pub(super) fn attribute(&self, base: Value, name: &str) -> Value {
        let guess = || vec![Lead::Guess { name: name.to_owned(), callee: None }];
        let value = match base {
            Value::Plain | Value::Function(..) => return Value::Plain,
            Value::Module(module) => return self.member(&module, name),
            Value::Library if name.starts_with("__") || name == "_handle" => return Value::Plain,
            Value::Library => Value::native(vec![Lead::Key(Candidate::new(
                Key::new(name, Kind::Function, Space::Library, "c"),
                Presence::Required,
            ))]),
            Value::Unknown => Value::native(guess()),
            Value::Class(file, class) | Value::Instance(file, class) => {
                self.class_member(file, class, name, false)
            }
            Value::Super(file, class) => self.class_member(file, class, name, true),
            Value::Native { leads, .. } => Value::native(self.native_members(&leads, name)),
        };
        // An attribute that by custom holds an object of one native class, such as PyTorch's `_c`.
        let customary = self
            .catalog
            .rules()
            .set
            .module
            .iter()
            .filter(|rule| rule.path.iter().any(|path| path == name) && rule.prefix.is_empty());
        match customary.filter_map(|rule| rule.extension.as_ref()).next() {
            Some(class) => {
                Value::Native { leads: [outside("", class, true)].into(), is_named: false }
            }
            None => value,
        }
    }

    fn native_members(&self, leads: &[Lead], name: &str) -> Vec<Lead> {
        let guess = |callee: Option<String>| Lead::Guess { name: name.to_owned(), callee };
        let mut members = Vec::new();
        for lead in leads {
            match lead {
                Lead::Path(path) if path.dotted.matches('.').count() < PATH_PARTS => {
                    members.push(Lead::Path(Path {
                        dotted: format!("{}.{name}", path.dotted),
                        ..path.clone()
                    }));
                    if path.callee.is_none() {
                        members.extend(self.ruled(&path.dotted, name));
                    }
                    members.extend(path.callee.clone().map(Some).map(guess));
                }
                Lead::Key(operator)
                    if operator.key.text.contains("::")
                        && operator.overload.is_none()
                        && operator.group.is_none() =>
                {
                    let overload = Some(if name == "default" { "" } else { name }.to_owned());
                    members.push(Lead::Key(Candidate {
                        overload,
                        presence: Presence::Possible,
                        ..operator.clone()
                    }));
                }
                _ if leads.iter().all(|other| !matches!(other, Lead::Path(_)))
                    && members.is_empty() =>
                {
                    members.push(guess(None))
                }
                _ => {}
            }
        }
        members
    }

    /// The keys that the rules give to the attribute `name` of the module `dotted`.
    fn ruled(&self, dotted: &str, name: &str) -> Vec<Lead> {
        let (outer, last) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        let mut leads = Vec::new();
        for rule in &self.catalog.rules().set.module {
            let presence = if rule.loose { Presence::Possible } else { Presence::Required };
            let candidate = |text: String, presence| {
                Candidate::new(Key::new(text, rule.kind, Space::Registry, &rule.dialect), presence)
            };
            match &rule.separator {
                Some(separator) if rule.matches(outer) && !name.starts_with("__") => {
                    leads.push(Lead::Key(candidate(
                        format!("{}{last}{separator}{name}", rule.prefix),
                        presence,
                    )));
                    leads.push(Lead::Key(candidate(
                        format!("{}{separator}{name}", Key::OPEN),
                        Presence::Possible,
                    )));
                }
                None if rule.matches(dotted) => {
                    leads.extend(
                        rule.extension
                            .iter()
                            .map(|module| outside("", &format!("{module}.{name}"), false)),
                    );
                    let group = rule.group.as_ref().map(|group| {
                        if group == "*" { last.trim_start_matches('_') } else { group }.to_owned()
                    });
                    if rule.extension.is_none() || !rule.prefix.is_empty() {
                        leads.push(Lead::Key(Candidate {
                            group,
                            ..candidate(format!("{}{name}", rule.prefix), presence)
                        }));
                    }
                }
                _ => {}
            }
        }
        leads
    }

    /// A bare name that the file does not bind, or binds later.
    pub(super) fn global(&self, file: FileId, name: &str) -> Value {
        let module = self.module_of(file);
        // `_init_api` itself is no key, wherever it came from.
        let is_rule = self
            .catalog
            .rules()
            .named(Language::Python, name)
            .any(|rule| rule.role == Effect::Export);
        self.defined_member(&module, name)
            .unwrap_or_else(|leads| if is_rule { Value::Unknown } else { Value::native(leads) })
    }

    fn member(&self, module: &Module, name: &str) -> Value {
        let key = (module.clone(), name.to_owned());
        if let Some(known) = self.python.members.borrow().get(&key) {
            return known.clone();
        }
        let (dotted, cuts) = (format!("{}.{name}", module.dotted), self.python.cuts.get());
        let holds_namespaces =
            |rule: &ModuleRule| rule.separator.is_some() && rule.matches(&dotted);
        let value = match self.catalog.rules().set.module.iter().any(holds_namespaces) {
            true => Value::native(vec![outside(&module.dotted, name, true)]),
            false => self.defined_member(module, name).unwrap_or_else(|mut leads| {
                leads.extend(module.directory.map(|_| outside(&module.dotted, name, true)));
                Value::native(leads)
            }),
        };
        if self.python.cuts.get() == cuts {
            self.python.members.borrow_mut().insert(key, value.clone());
        }
        value
    }

    /// What Python code defines under a name in a module; failing that, the keys that may fill it.
    fn defined_member(&self, module: &Module, name: &str) -> Result<Value, Vec<Lead>> {
        let (mut leads, mut seen, mut pending) =
            (Vec::new(), FxHashSet::default(), vec![module.clone()]);
        let mut searched = Vec::new();
        while let Some(current) = pending.pop() {
            if let Some(value) = self
                .bound(&current, name)
                .or_else(|| self.submodule(&current, name).map(Value::Module))
            {
                return Ok(value);
            }
            for &star in
                current.file.iter().flat_map(|file| &self.catalog.facts(*file).python.stars)
            {
                match current.file.map(|file| self.value(file, star)) {
                    Some(Value::Module(source)) => {
                        let offers = source
                            .file
                            .is_some_and(|file| self.catalog.facts(file).python.offers(name));
                        pending.extend(
                            Some(source).filter(|source| offers && seen.insert(source.file)),
                        );
                    }
                    Some(Value::Native { leads: sources, .. }) if !name.starts_with('_') => {
                        leads.extend(self.native_members(&sources, name))
                    }
                    _ => {}
                }
            }
            searched.push(current);
        }
        let has_stars =
            module.file.is_some_and(|file| !self.catalog.facts(file).python.stars.is_empty());
        let mut filled: Vec<Lead> =
            searched.iter().flat_map(|source| self.filled(source, name)).collect();
        if has_stars || filled.len() > 1 || name.starts_with("__") {
            // The name may as well come from somewhere that was not followed.
            for lead in &mut filled {
                if let Lead::Key(candidate) = lead {
                    candidate.presence = Presence::Possible;
                }
            }
        }
        Err([filled, leads].concat())
    }

    /// The value that a module's own code binds to a name.
    fn bound(&self, module: &Module, name: &str) -> Option<Value> {
        let file = module.file?;
        let python = &self.catalog.facts(file).python;
        let node = python.global(name)?;
        // A module may import a name from a package that takes it, with a star, from that module and from another.
        if self.python.open.borrow().contains(&(file, node)) {
            self.python.cuts.set(self.python.cuts.get() + 1);
            return None;
        }
        // `from . import x` in a package's `__init__.py` asks for the submodule.
        let asks_itself = match python.node(node) {
            Node::Attribute(base, own) if python.name(own) == name => {
                matches!(self.value(file, base), Value::Module(other) if other.file == module.file)
            }
            Node::Global(own) => python.name(own) == name,
            _ => false,
        };
        let created = python
            .exports
            .iter()
            .filter_map(|export| export.module.as_deref())
            .find(|other| Key::last_name(other) == name);
        match created.filter(|_| matches!(python.node(node), Node::Call(_) | Node::Plain)) {
            Some(dotted) => {
                Some(Value::Module(Module { file: None, directory: None, dotted: dotted.into() }))
            }
            None => (!asks_itself).then(|| self.value(file, node)),
        }
    }

    /// The keys that exports or rules put into a module.
    fn filled(&self, module: &Module, name: &str) -> Vec<Lead> {
        let own = module.file.iter().flat_map(|file| &self.catalog.facts(*file).python.exports);
        let mut exports: Vec<&Export> = own.filter(|export| export.module.is_none()).collect();
        let is_ruled = self
            .catalog
            .rules()
            .set
            .module
            .iter()
            .any(|rule| rule.loose && rule.matches(&module.dotted));
        if exports.is_empty() && !is_ruled {
            let all = self.python.exports.get_or_init(|| {
                self.search(Needle::Export)
                    .flat_map(|(file, facts)| {
                        (0..facts.python.exports.len()).map(move |number| (file, number))
                    })
                    .collect()
            });
            let fills = |target: &String| {
                module
                    .dotted
                    .strip_suffix(target.as_str())
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            exports.extend(
                all.iter()
                    .map(|&(file, number)| &self.catalog.facts(file).python.exports[number])
                    .filter(|export| export.module.as_ref().is_some_and(fills)),
            );
        }
        let mut keys: Vec<Key> = exports
            .iter()
            .map(|export| {
                Key::new(
                    [&export.prefix, name].concat(),
                    export.kind,
                    Space::Registry,
                    &export.dialect,
                )
            })
            .collect();
        keys.dedup();
        if keys.is_empty() {
            self.ruled(&module.dotted, name)
        } else {
            keys.into_iter().map(|key| Lead::Key(Candidate::new(key, Presence::Required))).collect()
        }
    }

    /// Looks through a class and its bases. A registered class has its C++ type's reflected members.
    fn class_member(&self, file: FileId, class: u32, name: &str, skips_own: bool) -> Value {
        let (mut leads, mut annotated, mut is_open) = (Vec::new(), None, false);
        let (mut order, mut next) = (vec![(file, class)], 0);
        while let Some(&(file, class)) = order.get(next).filter(|_| next < limits::LINK_DEPTH) {
            let facts = self.catalog.facts(file);
            let (python, class) = (&facts.python, &facts.python.classes[class as usize]);
            next += 1;
            if let Some(node) = python.find(&class.members, name).filter(|_| next > 1 || !skips_own)
            {
                return match self.value(file, node) {
                    getter @ Value::Function(file, callable)
                        if self.catalog.facts(file).python.callables[callable as usize]
                            .is_property =>
                    {
                        self.result(getter)
                    }
                    value => value,
                };
            }
            annotated = annotated.or(python.find(&class.fields, name).map(|node| (file, node)));
            for fact in class.registrations.iter().map(|number| &facts.facts[*number as usize]) {
                for ((owner, _), kind) in self
                    .keys(file, fact)
                    .iter()
                    .flat_map(|key| [(key, Kind::Field), (key, Kind::Method)])
                {
                    leads.push(Lead::Key(Candidate::new(
                        Key::new(format!("{owner}.{name}"), kind, Space::Registry, &fact.dialect),
                        Presence::Possible,
                    )));
                }
            }
            for &base in &class.bases {
                match self.value(file, base) {
                    Value::Class(file, base) if !order.contains(&(file, base)) => {
                        order.push((file, base))
                    }
                    Value::Native { leads: bases, .. } => {
                        leads.extend(self.native_members(&bases, name))
                    }
                    Value::Unknown => is_open = true,
                    _ => {}
                }
            }
        }
        match annotated {
            Some((file, node)) if leads.is_empty() => self.value(file, node),
            None if leads.is_empty() && is_open => self.attribute(Value::Unknown, name),
            _ => Value::native(leads),
        }
    }
}
