//! What Python passes to a key and gets from it, with the native type of each.

use super::interfaces::passed_to;
use super::results::class_of;
use super::{Exports, Gives};
use crate::dialect::cpp::as_python_sees;
use crate::model::{
    Appearance, Binding, Calling, Form, Linkage, MemberForm, Object, Origin, Parameter, Passing,
    Signature, Site, Start,
};
use crate::sema::Located;
use crate::sema::cpp::KnownHead;
use crate::sema::ty::{self, Ty, WrittenAt};
use crate::source::spelling::{plain_type, with_words_replaced};
use crate::source::{Language, is_macro_like};
use crate::syntax::python::Stated;

pub struct Prototype {
    /// As Python sees it, without the object of a method.
    pub signature: Signature,
    /// One for each of its parameters.
    pub types: Vec<Ty>,
    /// One for each of its parameters: whether that is a raw pointer, and no reference.
    pub is_pointer: Vec<bool>,
    pub results: Vec<Gives>,
}

impl Prototype {
    /// One whose parameters have these types, as they are written in a scope.
    fn written<'t>(
        signature: Signature,
        types: impl Iterator<Item = &'t str>,
        scope: &str,
        place: WrittenAt,
    ) -> Prototype {
        let typed = |text: &str| (ty::lower(text, scope, place), text.trim_end().ends_with('*'));
        let (types, is_pointer) = types.map(typed).unzip();
        Prototype { signature, types, is_pointer, results: Vec::new() }
    }

    /// What holds for both, if they have as many parameters.
    fn merged(mut self, other: Prototype) -> Option<Prototype> {
        if self.types.len() != other.types.len() {
            return None;
        }
        for (own, others) in self.types.iter_mut().zip(&other.types) {
            if !own.is_spelled_as(others) {
                *own = Ty::Unknown;
            }
        }
        self.results.extend(other.results);
        Some(self)
    }
}

/// Whether a head has the parameters that a cast chooses an overload by. The cast may name them too.
fn has_types(head: &KnownHead, types: &[String]) -> bool {
    let signature = head.signature();
    let is_alike = |(parameter, cast): (&Parameter, &String)| {
        plain_type(cast).starts_with(&plain_type(parameter.stated_type.of(&signature.text)))
    };
    signature.parameters().iter().zip(types).all(is_alike)
}

/// `Pot` for `const Pot&`.
fn bare_type(stated: &str) -> String {
    plain_type(stated).replace(['&', '*'], "")
}

impl<'a> Exports<'a> {
    /// The one overload that a definition in C++ or Rust adds. Nothing, if its parameters cannot be told.
    pub fn prototype(&self, site: &Site) -> Option<Prototype> {
        let definition = site.definition()?;
        let appearance = definition.appearance();
        let reader = site.origin.as_ref()?.reader;
        let place = WrittenAt::in_code(reader, site.span.start, self.catalog.language(reader));
        // If each parameter has a name without it, what was not understood names none.
        if let Some(Calling::Typed { object, named, .. }) = &appearance.presumed {
            self.bound_heads(site).or_else(|| self.heads_in_owner(site, *object))?;
            let prototype = self.typed_prototype(site, *object, named.as_deref(), appearance)?;
            return (named.is_some() || prototype.types.is_empty()).then_some(prototype);
        }
        let mut prototype = match (&definition.calling, &appearance.parameter_types) {
            (Calling::Typed { object, named, .. }, _) => {
                return self.typed_prototype(site, *object, named.as_deref(), appearance);
            }
            (Calling::Stated, None) if self.catalog.language(reader) == Language::Rust => {
                return rust_prototype(site, place);
            }
            (_, Some(types)) => {
                let numbered = |(number, _)| Stated::mark(&format!("arg{number}"));
                let unnamed =
                    || as_python_sees("f", types.iter().enumerate().map(numbered).collect(), None);
                let stated =
                    definition.signature.clone().filter(|it| it.parameters().len() == types.len());
                let owner = self.owner_site(site);
                // `py::init<Lid>()` stands in the scope that names its class.
                let scope =
                    owner.as_ref().and_then(|it| it.fact()?.class()).map_or("", |it| &it.scope);
                Prototype::written(
                    stated.or_else(unnamed)?,
                    types.iter().map(String::as_str),
                    scope,
                    place,
                )
            }
            _ => return None,
        };
        if appearance.form != MemberForm::Converting {
            prototype.results = self.gives(site);
        }
        Some(prototype)
    }

    /// The definition of the class that a member is bound in.
    fn owner_site(&self, site: &Site) -> Option<Site> {
        let classes = self.definitions(&class_of(&site.key));
        classes.iter().find(|it| it.fact().is_some_and(|it| it.class().is_some())).cloned()
    }

    /// The C++ class of that definition.
    fn owner_classes(&self, site: &Site) -> Vec<Located<'a>> {
        let Some(Site { origin: Some(Origin { reader, fact }), span, .. }) = self.owner_site(site)
        else {
            return Vec::new();
        };
        fact.class().map(|class| self.cpp.classes(reader, span.start, class)).unwrap_or_default()
    }

    /// The heads for `&Alias::fire`, whatever the alias is: a member pointer is one of its own class, or of a base.
    fn heads_in_owner(&self, site: &Site, object: Object) -> Option<Vec<KnownHead<'a>>> {
        let fact = site.fact()?;
        let [Binding::Named(name)] = fact.bindings() else { return None };
        name.qualifier().filter(|it| it.starts_with(char::is_uppercase))?;
        let mut methods = self.cpp.methods(self.owner_classes(site), name.name());
        methods.retain(|it| it.callable.linkage == Linkage::Member);
        if let Calling::Typed { arity: Some(arity), .. } = fact.calling() {
            methods.retain(|it| it.callable.signature.parameters().len() == *arity);
        }
        let heads: Vec<KnownHead> =
            methods.into_iter().map(|it| self.cpp.head(it)).collect::<Option<_>>()?;
        let is_plain = |it: &KnownHead| {
            it.has_this == (object != Object::None) && !it.signature().has(Passing::OtherPositions)
        };
        (!heads.is_empty() && heads.iter().all(is_plain)).then_some(heads)
    }

    /// What makes of a type in a head the one that it is at a site: the arguments of templates are filled in, and
    /// the class that it is bound in is `Self`.
    fn filler(&self, site: &Site, head: &KnownHead<'a>, object: Object) -> impl Fn(&str) -> String {
        let mut parameters: Vec<String> = Vec::new();
        let mut arguments: Vec<String> = Vec::new();
        let mut fill = |template: &Signature, given: Vec<&str>| {
            let own = ty::template_parameters(&template.text);
            parameters.extend(own.iter().map(|it| (*it).to_owned()));
            // One that is left to its default, or that a helper's caller gives, is not known.
            let known = |number| {
                given.get(number).copied().filter(|it: &&str| !it.is_empty() && !it.contains('$'))
            };
            arguments
                .extend((0..own.len()).map(|number| known(number).unwrap_or("auto").to_owned()));
        };
        let given = site.definition().and_then(|it| it.returned.first()).map(|it| &it.start);
        fill(
            head.signature(),
            match given {
                Some(Start::Instantiated { arguments, .. }) => {
                    arguments.iter().map(String::as_str).collect()
                }
                _ => Vec::new(),
            },
        );

        let mut own_type = None;
        if head.has_this {
            let around = self.cpp.classes_around(head.code);
            let is_owner = self.owner_classes(site).iter().any(|it| around.contains(it));
            let owner = self.owner_site(site).filter(|_| is_owner);
            let given = owner.as_ref().and_then(Site::fact).map_or("", |it| it.instantiation());
            if let Some(class) = around.first() {
                // The last parameter takes the commas of an argument such as `pair<int,int>`.
                let count = ty::template_parameters(&class.callable.signature.text).len();
                fill(&class.callable.signature, given.splitn(count, ',').collect());
                own_type = is_owner.then(|| class.callable.name().to_owned());
            }
        } else if let (Object::Receiver, Form::Lambda, Some(first)) =
            (object, head.code.callable.form, head.signature().parameters().first())
        {
            own_type = Some(bare_type(first.stated_type.of(&head.signature().text)))
                .filter(|it| self.is_owner_written(site, head, it));
        }
        move |stated| match &own_type {
            Some(own) if bare_type(stated) == *own => {
                if stated.ends_with('*') { "Self*" } else { "Self" }.to_owned()
            }
            _ => with_words_replaced(stated, &parameters, &arguments),
        }
    }

    /// Whether the type of a lambda's first parameter is the class that it is bound in, and no base of that.
    fn is_owner_written(&self, site: &Site, head: &KnownHead, written: &str) -> bool {
        let scope = head.code.callable.inner_scope();
        let Ty::Class(class) = ty::lower(written, &scope, head.place()) else { return false };
        let owner = class_of(&site.key);
        self.classes_for(&class, &site.key).iter().any(|it| it.same(&owner))
    }

    /// The result that a bound function's one body states. Its prototype may have a macro there.
    fn result_in_body(&self, site: &Site) -> Option<Ty> {
        let mut bodies = self.named_targets(site);
        bodies.retain(Located::has_body);
        let [body] = bodies[..] else { return None };
        let head = self.cpp.head(body)?;
        let Signature { text, returns, .. } = head.signature();
        Some(ty::lower(returns.of(text), &body.callable.inner_scope(), head.place()))
    }

    fn typed_prototype(
        &self,
        site: &Site,
        object: Object,
        named: Option<&Signature>,
        appearance: &Appearance,
    ) -> Option<Prototype> {
        let object = self.object_of(site, object)?;
        let Some(mut heads) = self.bound_heads(site).or_else(|| self.heads_in_owner(site, object))
        else {
            // The library requires a name for each parameter, or for none.
            let signature = named?.clone();
            let count = signature.parameters().len();
            let types = vec![Ty::Unknown; count];
            let is_pointer = vec![false; count];
            return Some(Prototype { signature, types, is_pointer, results: self.gives(site) });
        };
        if let Some(types) = &appearance.parameter_types
            && heads.iter().any(|head| has_types(head, types))
        {
            heads.retain(|head| has_types(head, types));
        }
        let of_head = |head: &KnownHead<'a>| {
            let passed = passed_to(head, object);
            let in_instance = self.filler(site, head, object);
            let types: Vec<String> = passed
                .iter()
                .map(|it| in_instance(it.stated_type.as_deref().unwrap_or("")))
                .collect();
            let signature = as_python_sees("f", passed, named)?;
            let scope = head.code.callable.inner_scope();
            let mut prototype = Prototype::written(
                signature,
                types.iter().map(String::as_str),
                &scope,
                head.place(),
            );
            let Signature { text, returns, .. } = head.signature();
            prototype.results =
                match ty::lower(&in_instance(returns.of(text)), &scope, head.place()) {
                    _ if is_macro_like(returns.of(text))
                        && let Some(spelled) = self.result_in_body(site) =>
                    {
                        vec![Gives::Type(spelled)]
                    }
                    stated if *stated.pointee() == Ty::Unknown => self.gives(site),
                    stated => vec![Gives::Type(stated)],
                };
            Some(prototype)
        };
        let mut all = heads.iter().filter_map(of_head);
        let first = all.next()?;
        all.try_fold(first, Prototype::merged)
    }
}

/// The parameters that `#[pyo3(signature = …)]` states, with the types of the function's own of the same names.
fn rust_prototype(site: &Site, place: WrittenAt) -> Option<Prototype> {
    let definition = site.definition()?;
    let signature = definition.signature.clone()?;
    let [Binding::At { signature: head, .. }] = &definition.bindings[..] else { return None };
    let type_of = |name: &str| {
        let own = head.parameters().iter().find(|it| it.name.of(&head.text) == name);
        own.map_or("", |it| it.stated_type.of(&head.text))
    };
    let types: Vec<&str> =
        signature.parameters().iter().map(|it| type_of(it.name.of(&signature.text))).collect();
    let mut prototype = Prototype::written(signature, types.into_iter(), "", place);
    let result = match head.returns.of(&head.text) {
        _ if head.text.contains("async fn") => Ty::Unknown,
        "" => Ty::Nothing,
        stated => ty::lower(stated, "", place),
    };
    prototype.results = vec![Gives::Type(result)];
    Some(prototype)
}
