//! What a key returns or holds, as its native code states it.

use super::bindings::reference_of;
use super::interfaces::passed_to;
use super::{Exports, Holder};
use crate::model::{
    Binding, Calling, Container, Fact, FileId, Key, Kind, Origin, Qualified, Returned, Site, Start,
    Table,
};
use crate::sema::keep_best;
use crate::sema::python::Candidate;
use crate::sema::ty::{self, NamedType, Scalar, Syntax, Ty, WrittenAt};
use crate::source::Language;
use crate::source::spelling::with_words_replaced;
use crate::workspace::paths;

#[derive(Clone, PartialEq)]
pub enum Gives {
    Type(Ty),
    /// An instance of the class that has this key.
    Instance(Key),
}

/// What an argument is known to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    Text,
    Number,
    Other,
}

/// One definition of a key, and what it gives.
pub(super) struct Overload {
    site: Site,
    gives: Vec<Gives>,
}

/// The class that a member is in.
pub(super) fn class_of(member: &Key) -> Key {
    Key { name: Key::owner_name(&member.name).to_owned(), kind: Kind::Type, ..member.clone() }
}

impl Exports<'_> {
    /// What a function returns or a field holds. Where overloads differ in that, those are left out
    /// that cannot take the `arguments`.
    pub fn results(
        &self,
        target: &Candidate,
        arguments: impl FnOnce() -> Vec<Literal>,
    ) -> Vec<Gives> {
        let all = self.memos.overloads.get(&(target.key.clone(), target.overload.clone()), || {
            let sites = self.result_sites(target).into_iter();
            sites.map(|site| Overload { gives: self.gives(&site), site }).collect()
        });
        let mut meant: Vec<&Overload> = all.iter().collect();
        if !target.key.is_operator() && all.iter().any(|it| it.gives != all[0].gives) {
            let arguments = arguments();
            if all.iter().any(|it| self.may_take(&it.site, &arguments)) {
                meant.retain(|it| self.may_take(&it.site, &arguments));
            }
        }
        let mut distinct = Vec::new();
        for gives in meant.into_iter().flat_map(|it| &it.gives) {
            if !distinct.contains(gives) {
                distinct.push(gives.clone());
            }
        }
        distinct
    }

    /// The list or the map that a class stands for: `std::vector<Book>` for `bind_vector<Books>(…)`.
    pub fn container_of(&self, class: &Key) -> Option<Ty> {
        let definitions = self.definitions(class);
        let site = definitions.first().filter(|site| site.key.kind == Kind::Type)?;
        let place =
            WrittenAt::in_code(site.origin.as_ref()?.reader, site.span.start, Language::Cpp);
        let ty = match ty::of_returned(&self.cpp, place, site.definition()?.returned.first()?) {
            Ty::Class(name) => name.alias(&self.cpp)?,
            other => other,
        };
        matches!(ty, Ty::List(..) | Ty::Map(..)).then_some(ty)
    }

    fn result_sites(&self, target: &Candidate) -> Vec<Site> {
        // A table's operator needs no search.
        let mut listed = Vec::new();
        if target.key.is_operator() && target.overload.is_none() {
            listed = self.listed_operators(Key::last_name(&target.key.name));
            listed.retain(|site| site.key.same(&target.key));
        }
        if listed.is_empty() {
            self.overloads(&target.key, target.overload.as_ref())
        } else {
            listed
        }
    }

    fn may_take(&self, site: &Site, arguments: &[Literal]) -> bool {
        let Some(Calling::Typed { object, .. }) = site.fact().map(|fact| fact.calling()) else {
            return true;
        };
        let (Some(object), Some(heads)) = (self.object_of(site, *object), self.bound_heads(site))
        else {
            return true;
        };
        heads.iter().any(|head| {
            let parameters = passed_to(head, object);
            let fits = |(argument, stated): (&Literal, &str)| match (
                argument,
                ty::lower(stated, "", head.place()).pointee(),
            ) {
                (Literal::Other, _) | (_, Ty::Unknown | Ty::Any | Ty::Union(_)) => true,
                // `const char*`
                (Literal::Text, ty) => matches!(ty, Ty::Scalar(Scalar::Text | Scalar::Character)),
                (Literal::Number, ty) => {
                    matches!(ty, Ty::Scalar(Scalar::Integer(2..) | Scalar::Real(_)))
                }
            };
            let stated = parameters.iter().map(|it| it.stated_type.as_deref().unwrap_or(""));
            parameters.iter().any(|it| it.name.starts_with('*'))
                || (arguments.len() <= parameters.len() && arguments.iter().zip(stated).all(fits))
        })
    }

    /// What one definition returns or holds.
    pub fn gives(&self, site: &Site) -> Vec<Gives> {
        let unknown = vec![Gives::Type(Ty::Unknown)];
        let (Some(definition), Some(Origin { reader, .. })) = (site.definition(), &site.origin)
        else {
            return unknown;
        };
        if site.key.is_operator() {
            let place =
                WrittenAt { file: site.file, offset: site.span.start, syntax: Syntax::Schema };
            let returns = definition.signature.as_ref().map_or("", |it| it.returns.of(&it.text));
            return vec![Gives::Type(ty::lower(returns, "", place))];
        }
        // An enumerator is an instance of its class.
        if site.key.kind == Kind::Constant && definition.returned.is_empty() {
            let class = class_of(&site.key);
            let is_class = self.definitions(&class).iter().any(|it| it.key.kind == Kind::Type);
            return if is_class { vec![Gives::Instance(class)] } else { unknown };
        }
        let stated = Ty::union(definition.bindings.iter().map(|it| self.stated_result(site, it)));
        if !matches!(stated.pointee(), Ty::Unknown | Ty::Any) || definition.returned.is_empty() {
            return vec![Gives::Type(stated)];
        }
        definition.returned.iter().flat_map(|it| self.given_by_code(site, *reader, it)).collect()
    }

    /// The type that the head of some bound code states.
    fn stated_result(&self, site: &Site, binding: &Binding) -> Ty {
        if let Binding::At { span, signature, .. } = binding {
            let language = self.catalog.language(site.file);
            if !matches!(language, Language::Cpp | Language::Swig | Language::Rust) {
                return Ty::Unknown;
            }
            let lambda = self.catalog.facts(site.file).callables_at(*span).next();
            let scope = lambda.map_or("", |lambda| &lambda.path.scope);
            let place = WrittenAt::in_code(site.file, span.start, language);
            return ty::lower(signature.returns.of(&signature.text), scope, place);
        }
        let Some(reference) = reference_of(site, binding) else { return Ty::Unknown };
        // `&Job::glaze` names a field, or else a getter.
        if site.key.kind == Kind::Field {
            let field = ty::of_field(&self.cpp, reference.file, reference.offset, reference.name);
            if field != Ty::Unknown {
                return field;
            }
        }
        let mut results: Vec<Ty> =
            self.cpp.heads(reference).into_iter().map(ty::of_function).collect();
        // A property's setter may have its getter's name.
        results.retain(|ty| site.key.kind != Kind::Field || *ty != Ty::Nothing);
        Ty::union(results)
    }

    fn given_by_code(&self, site: &Site, reader: FileId, returned: &Returned) -> Vec<Gives> {
        match &returned.start {
            Start::Owner => vec![Gives::Instance(class_of(&site.key))],
            Start::Instance(handle) => {
                let mut holders = self.holders_of(reader, handle);
                // A type has the name that it states, and the one that its module gives it.
                keep_best(&mut holders, |holder| holder.module.is_some());
                let class = |holder: Holder| {
                    let container = Container { table: Table::Extension, module: holder.module };
                    Gives::Instance(Key::new(
                        holder.dotted,
                        Kind::Type,
                        container,
                        &site.key.dialect,
                    ))
                };
                holders.into_iter().map(class).collect()
            }
            _ => {
                let place =
                    WrittenAt::in_code(reader, site.span.start, self.catalog.language(reader));
                vec![Gives::Type(ty::of_returned(&self.cpp, place, returned))]
            }
        }
    }

    /// The Python classes for a native class that `source` returns. One class may be bound by several
    /// libraries, and each converts to its own.
    pub fn classes_for(&self, class: &NamedType, source: &Key) -> Vec<Key> {
        let WrittenAt { file, offset, syntax } = class.place;
        if syntax == Syntax::Rust && class.name.written == "Self" {
            return vec![class_of(source)];
        }
        // A schema's `Tensor` or `Device` is the dispatcher's own.
        if syntax == Syntax::Schema {
            return Vec::new();
        }
        let class = &self.in_instance(class, source);
        let mut lookup = self.cpp.lookup(file, offset, &class.name);
        // `using Loan = std::shared_ptr<Book>;` is more than another name.
        lookup.name.written = match class.name.qualifier() {
            Some(_) if lookup.name.name() == class.name.name() => lookup.name.written,
            _ => class.name.written.clone(),
        };
        let is_bound_alike =
            |fact: &Fact| fact.table == Table::Extension && fact.dialect == source.dialect;
        let mut keys = self.class_keys(file, &lookup, &class.arguments, is_bound_alike);
        // Another crate's class may only share the name with a type that this one imports.
        keys.retain(|key| syntax != Syntax::Rust || self.is_in_crate_of(file, key));
        keys
    }

    /// A type in a class template, as it is in the instance that has `member`: `Grid<float>` for `Grid<T>`.
    fn in_instance(&self, class: &NamedType, member: &Key) -> NamedType {
        // A template's parameter has a short name, by custom, or one such as `IndexT` or `ItemType`.
        let may_be_parameter =
            |word: &str| word.len() <= 2 || word.ends_with('T') || word.ends_with("Type");
        let is_member = matches!(member.kind, Kind::Method | Kind::Field);
        if !is_member || (class.arguments.is_empty() && !may_be_parameter(&class.name.written)) {
            return class.clone();
        }
        let owners = self.definitions(&class_of(member));
        let instance = owners.iter().find_map(|site| {
            let Origin { reader, fact } = site.origin.as_ref()?;
            let arguments = Some(fact.instantiation()).filter(|it| !it.is_empty())?;
            let template = *self.cpp.classes(*reader, site.span.start, fact.class()?).first()?;
            Some((ty::template_parameters(&template.callable.signature.text), arguments))
        });
        let Some((parameters, arguments)) = instance else { return class.clone() };
        // The last parameter takes the commas of an argument such as `pair<int,int>`.
        let arguments: Vec<&str> = arguments.splitn(parameters.len(), ',').collect();
        let filled = |text: &str| with_words_replaced(text, &parameters, &arguments);
        let name = Qualified::new(filled(&class.name.written), &class.name.scope);
        NamedType { name, arguments: filled(&class.arguments), place: class.place }
    }

    /// Whether a key is defined below the same `src` directory as a file.
    fn is_in_crate_of(&self, file: FileId, key: &Key) -> bool {
        let top = |file: FileId| {
            let directory = &self.catalog.tree().directory_of(file).path;
            paths::ancestors(directory).find(|path| paths::file_name(path) == "src")
        };
        self.definitions(key).iter().any(|site| top(site.file) == top(file))
    }
}
