//! What Python has to pass to a key.

use super::Exports;
use super::bindings::Target;
use crate::dialect::cpp::{as_python_sees, stars_of};
use crate::model::{
    Binding, Callable, Calling, Fact, HandleRoot, Key, Kind, Linkage, Object, Owner, Passing,
    Qualified, Role, Signature, Site,
};
use crate::sema::Located;
use crate::sema::cpp::KnownHead;
use crate::sema::ty::lower;
use crate::source::Language;
use crate::syntax::python::Stated;
use std::sync::Arc;

/// One way to call a key.
#[derive(Clone)]
pub struct Interface {
    /// As Python sees it, without the object of a method.
    pub signature: Signature,
    /// Where those parameters are stated.
    pub site: Site,
}

/// The name and the type of each parameter that Python fills, with the object first if the
/// caller passes that.
pub fn passed_to(head: &KnownHead, object: Object) -> Vec<Stated> {
    let signature = head.signature();
    let mut all = Vec::new();
    if object == Object::Argument && head.has_this {
        all.push(Stated::mark("self"));
    }
    for (number, parameter) in signature.parameters().iter().enumerate() {
        let stated = parameter.stated_type.of(&signature.text);
        let stars = match lower(stated, "", head.place()).class_name() {
            _ if parameter.passing == Passing::OtherPositions => "*",
            class => class.map_or("", stars_of),
        };
        // The object is the first parameter, or the first item of a pack.
        if number == 0 && object == Object::Receiver && !head.has_this && stars.is_empty() {
            continue;
        }
        let name = match parameter.name.of(&signature.text) {
            "" => format!("{stars}arg{}", all.len()),
            name => format!("{stars}{name}"),
        };
        all.push(Stated { name, stated_type: Some(stated.to_owned()), default: None });
    }
    all
}

impl<'a> Exports<'a> {
    /// The heads that a registration may bind, as its file sees them: one for each overload.
    /// Nothing, if one of them is not known for certain.
    pub fn bound_heads(&self, site: &Site) -> Option<Vec<KnownHead<'a>>> {
        let origin = site.origin.as_ref()?;
        let mut found = Vec::new();
        for target in self.targets(site) {
            match target {
                Target::Named(code) if self.cpp.sees(origin.reader, code.file) => found.push(code),
                Target::Named(_) => {}
                // The lambdas of one macro call share a place.
                Target::At { file, span, signature } => {
                    let is_it = |it: &&Callable| it.signature == signature;
                    let callable = self.catalog.facts(file).callables_at(span).find(is_it)?;
                    found.push(Located { file, callable });
                }
            }
        }

        // Only in its class does a member say whether it is static.
        if found.iter().any(|code| code.callable.linkage == Linkage::Member) {
            found.retain(|code| code.callable.linkage == Linkage::Member);
        } else if found.iter().any(|code| code.callable.path.qualifier().is_some()) {
            found.retain(|code| code.callable.path.qualifier().is_none());
        }
        // The overload that a cast chooses may be inherited, and so not be among these.
        if let Calling::Typed { arity: Some(arity), .. } = origin.fact.calling() {
            found.retain(|code| code.callable.signature.parameters().len() == *arity);
        }
        let is_meant = |code: &Located| match origin.fact.bindings() {
            [Binding::Named(name)] => is_surely(name, &code.callable.path),
            _ => true,
        };
        // A template's pack has as many parameters as the registration gives it.
        let has_pack = |code: &Located| code.callable.signature.has(Passing::OtherPositions);
        if found.is_empty() || !found.iter().all(is_meant) || found.iter().any(has_pack) {
            return None;
        }
        found.into_iter().map(|code| self.cpp.head(code)).collect()
    }

    /// The ways to call what a definition registers. Nothing, if that cannot be told.
    pub fn interfaces(&self, site: &Site) -> Option<Vec<Interface>> {
        let here = |signature: Signature| {
            signature.parameters.as_ref()?;
            Some(vec![Interface { signature, site: site.clone() }])
        };
        let Some(fact) = site.fact() else { return self.c_interface(site) };
        let definition = fact.definition()?;
        // A schema says more than the function beside it.
        if site.key.is_operator()
            && definition.signature.as_ref().is_some_and(|it| it.returns.width() > 0)
        {
            return here(definition.signature.clone()?);
        }

        match &definition.calling {
            // One call of a helper gives an operator its kernel, and a schema that is made from that.
            Calling::Unknown if site.key.is_operator() => {
                let beside = self.python.facts_at(site.file, site.span.start);
                let is_kernel = |fact: &&Arc<Fact>| {
                    fact.role() == Role::Implementation
                        && fact.place.span == site.span
                        && self.sites_of(site.file, fact).iter().any(|it| it.key.same(&site.key))
                };
                let [Binding::At { signature, .. }] = beside.iter().find(is_kernel)?.bindings()
                else {
                    return None;
                };
                here(signature.clone())
            }
            Calling::Unknown => None,
            Calling::Stated => here(definition.signature.clone()?),
            Calling::Python(object) => {
                let [Binding::At { signature, .. }] = fact.bindings() else { return None };
                here(if *object == Object::Receiver {
                    signature.without_receiver()
                } else {
                    signature.clone()
                })
            }
            Calling::Typed { object, named, .. } => {
                let object = self.object_of(site, *object)?;
                let interface = |head: KnownHead| {
                    let signature =
                        as_python_sees(&fact.name, passed_to(&head, object), named.as_deref())?;
                    let Located { file, callable } = head.code;
                    let site = match named {
                        Some(_) => site.clone(),
                        None => Site::new(site.key.clone(), Role::Declaration, file, callable.span),
                    };
                    Some(Interface { signature, site })
                };
                self.bound_heads(site)?.into_iter().map(interface).collect()
            }
        }
    }

    /// How a registration's function gets its object. On a module, the caller passes it. Nothing, if
    /// it is not known whether the owner is a class.
    pub fn object_of(&self, site: &Site, stated: Object) -> Option<Object> {
        match stated {
            Object::Receiver if site.key.kind == Kind::Method => Some(Object::Receiver),
            Object::Receiver => self.is_of_module(site).then_some(Object::Argument),
            other => Some(other),
        }
    }

    /// Whether a name is surely added to a module: to what an entry point declares, or to a submodule.
    fn is_of_module(&self, site: &Site) -> bool {
        let owner = Key::owner_name(&site.key.name);
        if !site.key.table().has_modules() {
            return true;
        }
        if owner.starts_with(Key::OPEN) {
            let Some(Owner::Handle(handle)) = site.fact().map(|fact| &fact.owner) else {
                return false;
            };
            return matches!(handle.root, HandleRoot::Built { .. }) && handle.path.is_empty();
        }
        let key = Key { name: owner.to_owned(), kind: Kind::Module, ..site.key.clone() };
        !owner.contains('.') || self.definitions(&key).iter().any(|it| it.key.kind == Kind::Module)
    }

    /// The head of a C function that a site declares or defines.
    pub fn c_head(&self, site: &Site) -> Option<KnownHead<'a>> {
        let mut all = self.cpp.callables_in(site.file, &site.key.name).into_iter();
        let code = all.find(|it| it.callable.span == site.span)?;
        // In C, `f()` says nothing of its parameters.
        let is_c = self.catalog.tree().file(site.file).name.ends_with(".c");
        let is_unstated = is_c && code.callable.signature.text.ends_with("()");
        self.cpp
            .head(code)
            .filter(|_| !is_unstated && self.catalog.language(site.file) == Language::Cpp)
    }

    fn c_interface(&self, site: &Site) -> Option<Vec<Interface>> {
        let signature =
            as_python_sees(&site.key.name, passed_to(&self.c_head(site)?, Object::None), None)?;
        Some(vec![Interface { signature, site: site.clone() }])
    }
}

/// Whether a function is in the class that a name has before its `::`, if that is a class. One in
/// another class is a namesake, and the real one may be outside the workspace.
fn is_surely(name: &Qualified, declared: &Qualified) -> bool {
    match name.qualifier() {
        Some(class) if class.starts_with(char::is_uppercase) => {
            declared.parts().any(|it| it == class)
        }
        _ => true,
    }
}
