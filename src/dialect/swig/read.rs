//! The facts of an interface.

use super::DIALECT;
use super::naming::Renamings;
use crate::dialect::cpp;
use crate::model::{
    Binding, Callable, DeclaredModule, Definition, Detail, Fact, Facts, GapCause, Handle,
    HandleRoot, Kind, NameGap, OpenName, Owner, Place, Qualified, Rules, Spelling, Start, Table,
};
use crate::source::Language;
use crate::source::spelling::{is_name, plain_type, with_words_replaced};
use crate::syntax::cpp::{Headers, NoHeaders};
use crate::syntax::swig::{Base, Declaration, Instance, Interface, Name, Shape, as_cpp};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub fn read(path: &str, text: &str, rules: &Rules, headers: &dyn Headers) -> Result<Facts, String> {
    let mut facts =
        cpp::read(cpp::Input { path, text: &as_cpp(text), rules, headers: &NoHeaders })?;
    if !text.contains("%module") || is_for_other_language(text) {
        return Ok(facts);
    }
    let interface = Interface::read(path, text, headers)?;
    let is_own = |name: &&Name| is_name(&name.text) && interface.locate(name.span).0.is_none();
    let Some(name) = interface.module.as_ref().filter(is_own) else { return Ok(facts) };
    let module = Handle::of(HandleRoot::Declared(name.text.clone()));
    let renamings = Renamings::new(&interface.renamings);
    let mut wrapper =
        Wrapper { interface: &interface, renamings, written: &facts.callables, made: Vec::new() };
    for declaration in &interface.declarations {
        wrapper.wrap(&module, declaration, declaration.name.position);
    }
    for instance in &interface.instances {
        wrapper.instantiate(&module, instance);
    }

    let wrapped = wrapper.finish();
    facts.facts.extend(wrapped);
    facts.modules.push(DeclaredModule {
        root: module.root.clone(),
        dialect: DIALECT.to_owned(),
        span: name.span,
    });
    let names = OpenName::any_in(module, Table::Extension);
    facts.gaps.push(NameGap { names, span: name.span, cause: GapCause::Generated });
    facts.is_volatile = true;
    Ok(facts)
}

/// Whether an interface has code for another of SWIG's languages, and none for Python.
fn is_for_other_language(text: &str) -> bool {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    has_any(&["java", "jenv", "csharp", "%typemap(cs", "perl"])
        && !has_any(&["python", "PYTHON", "Python", "Py_", "PyObject", "numpy"])
}

/// Whether a directive's `Oven` or `clay::Oven` means the declaration with a path.
fn means(written: &str, path: &str) -> bool {
    let outer = path.strip_suffix(written.trim_start_matches("::"));
    outer.is_some_and(|outer| outer.is_empty() || outer.ends_with("::"))
}

struct Wrapper<'w> {
    interface: &'w Interface,
    renamings: Renamings<'w>,
    /// The functions that the interface's own file writes out.
    written: &'w [Callable],
    /// Each with whether it is in a later branch of an `#if`.
    made: Vec<(Fact, bool)>,
}

impl Wrapper<'_> {
    fn add(&mut self, owner: &Handle, name: &Name, kind: Kind, definition: Definition) {
        let (included, span) = self.interface.locate(name.span);
        let spelling = if name.is_spelled { Spelling::Literal } else { Spelling::Alias };
        let fact = Fact {
            name: name.text.clone(),
            owner: Owner::Handle(owner.clone()),
            kind: owner.kind_of(kind),
            table: Table::Extension,
            dialect: DIALECT.to_owned(),
            overload: None,
            place: Place { included: included.map(str::to_owned), spelling, ..Place::at(span) },
            detail: Detail::Definition(definition),
        };
        self.made.push((fact, name.is_alternative));
    }

    /// The facts. Where several branches of an `#if` give a name, those of the first.
    fn finish(self) -> Vec<Arc<Fact>> {
        let identity = |fact: &Fact| (fact.owner.clone(), fact.name.clone());
        let later: FxHashSet<&str> =
            self.made.iter().filter(|(_, is_later)| *is_later).map(|(it, _)| &*it.name).collect();
        let rivals =
            self.made.iter().filter(|(fact, is_later)| !is_later && later.contains(&*fact.name));
        let taken: FxHashSet<_> = rivals.map(|(fact, _)| identity(fact)).collect();
        let kept = self
            .made
            .into_iter()
            .filter(|(fact, is_later)| !is_later || !taken.contains(&identity(fact)));
        kept.map(|(fact, _)| Arc::new(fact)).collect()
    }

    /// Gives an owner what SWIG makes of a declaration when it reaches the token `position`.
    fn wrap(&mut self, owner: &Handle, declaration: &Declaration, position: usize) {
        let name = self.renamings.python_name(declaration, position);
        let Some(name) = name.filter(|_| declaration.template.is_none()) else { return };
        let bound =
            Definition { bindings: vec![binding(owner, declaration)], ..Definition::default() };
        match &declaration.shape {
            Shape::Function { .. } => self.function(owner, declaration, name),
            Shape::Constructor => self.add(owner, &name, Kind::Function, bound),
            Shape::Python => self.add(owner, &name, Kind::Function, Definition::default()),
            Shape::Variable { .. } if owner.is_class => self.add(owner, &name, Kind::Field, bound),
            Shape::Variable { is_const, stated } => {
                let start = Start::Typed { text: stated.clone(), scope: declaration.scope.clone() };
                let typed = Definition { returned: vec![start.into()], ..Definition::default() };
                self.add(&owner.child("cvar"), &name, Kind::Constant, typed.clone());
                if *is_const {
                    self.add(owner, &name, Kind::Constant, typed);
                }
            }
            Shape::Enumerator(_) => self.add(owner, &name, Kind::Constant, Definition::default()),
            // Python's modules have no classes in classes.
            Shape::Class { .. } if !owner.is_class => self.class(owner, declaration, &name, &[]),
            Shape::Class { .. } | Shape::Extension(_) | Shape::Alias => {}
        }
    }

    fn function(&mut self, owner: &Handle, declaration: &Declaration, mut name: Name) {
        let Shape::Function { signature, has_body } = &declaration.shape else { return };
        let (included, span) = self.interface.locate(declaration.name.span);
        let is_in_interface = included.is_none_or(|path| !Language::is_header(path));
        let mut bound = binding(owner, declaration);
        if *has_body && is_in_interface {
            bound = Binding::At { file: None, span, signature: signature.clone() };
        } else if included.is_none() {
            // `int fire(int);` in an interface often repeats what its `%{ … %}` defines.
            let mut bodies = self
                .written
                .iter()
                .filter(|it| it.has_body() && it.path.full() == declaration.path());
            if let (Some(only), None) = (bodies.next(), bodies.next()) {
                name.span = only.span;
                bound =
                    Binding::At { file: None, span: only.span, signature: only.signature.clone() };
            }
        }
        let text = signature.returns.of(&signature.text).to_owned();
        let returned = vec![Start::Typed { text, scope: declaration.scope.clone() }.into()];
        self.add(
            owner,
            &name,
            Kind::Function,
            Definition { bindings: vec![bound], returned, ..Definition::default() },
        );
    }

    /// Gives a module a class, or the instance of a template for some `arguments`.
    fn class(
        &mut self,
        module: &Handle,
        declaration: &Declaration,
        name: &Name,
        arguments: &[String],
    ) {
        let Shape::Class { bases, members } = &declaration.shape else { return };
        let parameters = declaration.template.as_deref().unwrap_or_default();
        let filled = |text: &str| with_words_replaced(text, parameters, arguments);
        let own = Qualified::new(&declaration.name.text, &declaration.scope);
        let mut definition = Definition {
            bindings: vec![Binding::Named(own.clone())],
            classes: vec![own],
            instantiations: vec![plain_type(&arguments.join(","))],
            // An instance of a proxy class takes any attribute.
            is_open: true,
            ..Definition::default()
        };
        for Base { path, arguments } in bases {
            definition.classes.push(Qualified::new(filled(path), &declaration.scope));
            definition.instantiations.push(plain_type(&filled(&arguments.join(","))));
        }
        self.add(module, name, Kind::Type, definition);

        let class = module.class(&name.text);
        for member in members {
            self.wrap(&class, member, member.name.position.max(name.position));
        }
        self.extend(&class, &declaration.path());
    }

    /// Gives a class what each `%extend` of the C++ class with this path has.
    fn extend(&mut self, class: &Handle, path: &str) {
        for extension in &self.interface.declarations {
            if let Shape::Extension(members) = &extension.shape
                && means(&extension.name.text, path)
            {
                members.iter().for_each(|member| self.wrap(class, member, member.name.position));
            }
        }
    }

    fn instantiate(&mut self, module: &Handle, Instance { name, of }: &Instance) {
        let all = &self.interface.declarations;
        let is_meant = |it: &&Declaration| it.template.is_some() && means(&of.path, &it.path());
        let bound = || Definition {
            bindings: vec![Binding::Named(Qualified::new(&of.path, ""))],
            ..Definition::default()
        };
        if let Some(template) = all.iter().find(is_meant) {
            if let Shape::Function { .. } = template.shape {
                return self.add(module, name, Kind::Function, bound());
            }
            self.class(module, template, name, &of.arguments);
            // `using IntShelf = Shelf<int>;` is the same class under the same name.
            let alias =
                all.iter().find(|it| matches!(it.shape, Shape::Alias) && it.name.text == name.text);
            if let Some(alias) = alias {
                self.add(module, &alias.name, Kind::Type, Definition { is_open: true, ..bound() });
            }
            return;
        }
        // `%template(get_int) Shelf::get<int>;`
        for class in all {
            if let Shape::Class { members, .. } = &class.shape
                && members.iter().any(|it| is_meant(&it))
                && let Some(owner) = self.renamings.python_name(class, class.name.position)
            {
                return self.add(&module.class(&owner.text), name, Kind::Function, bound());
            }
        }
        // A template of SWIG's own library, such as `std::vector<Pot>`.
        let text = format!("{}<{}>", of.path, of.arguments.join(", "));
        let returned = vec![Start::Typed { text, scope: String::new() }.into()];
        self.add(
            module,
            name,
            Kind::Type,
            Definition { returned, is_open: true, ..Definition::default() },
        );
        self.extend(&module.class(&name.text), &of.path);
    }
}

/// The code of a declaration, by the name that C++ would use: `Oven::heat` for a member.
fn binding(owner: &Handle, declaration: &Declaration) -> Binding {
    let Declaration { name, scope, .. } = declaration;
    if !owner.is_class {
        return Binding::Named(Qualified::new(&name.text, scope));
    }
    let (outer, class) = scope.rsplit_once("::").unwrap_or(("", scope));
    Binding::Named(Qualified::new(format!("{class}::{}", name.text), outer))
}
