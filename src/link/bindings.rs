//! From a registration to the code that it binds.

use super::{Linker, Located};
use crate::model::{Binding, FileId, Key, Linkage, Qualified, Role, Site, Space};
use crate::source::{Language, Span};

/// Code that a key is bound to.
#[derive(Clone)]
pub enum Target<'a> {
    /// A body or a declaration, which stands somewhere else.
    Function(Located<'a>),
    /// Code at the registration.
    Here { file: FileId, span: Span, signature: Option<String> },
}

impl<'a> Linker<'a> {
    /// The `m.impl` calls of a PyTorch operator, or of one of its overloads.
    pub fn kernel_registrations(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        if !key.text.contains("::") {
            return Vec::new();
        }
        let mut kernels = self.fact_sites(key, |role| role == Role::Implementation);
        kernels.retain(|kernel| overload.is_none() || overload == kernel.overload.as_ref());
        kernels
    }

    /// What a registration binds; nothing if that cannot be found.
    pub fn targets(&self, site: &Site) -> Vec<Target<'a>> {
        self.targets_within(site, 2)
    }

    fn targets_within(&self, site: &Site, hops: usize) -> Vec<Target<'a>> {
        let Some((file, fact)) = &site.origin else {
            let functions = self
                .catalog
                .facts(site.file)
                .functions
                .iter()
                .filter(|function| function.span == site.span);
            return functions
                .map(|function| Target::Function(Located { file: site.file, function }))
                .collect();
        };
        let through = |text: String, overload: Option<&String>| {
            let others = if hops > 0 {
                self.definitions(&Key { text, ..site.key.clone() }).to_vec()
            } else {
                Vec::new()
            };
            others
                .iter()
                .filter(|other| other.overload.as_ref() == overload)
                .flat_map(|other| self.targets_within(other, hops - 1))
                .collect()
        };
        let resolve = |binding: &Binding| match binding {
            Binding::Here { span, signature } => {
                vec![Target::Here { file: site.file, span: *span, signature: signature.clone() }]
            }
            Binding::Named(name) => self
                .bound_function(*file, name, site.key.kind == crate::model::Kind::Type)
                .into_iter()
                .map(Target::Function)
                .collect(),
            Binding::Sibling(name) if site.key.space == Space::Extension => {
                through([site.key.text.trim_end_matches(&fact.name), name].concat(), None)
            }
            Binding::Sibling(_) => Vec::new(),
            Binding::Operator { key, overload } => through(key.clone(), Some(overload)),
        };
        fact.bindings.iter().flat_map(resolve).collect()
    }

    /// Announces the functions that these registrations bind.
    pub fn expect_targets(&self, sites: &[Site]) {
        let bindings = sites.iter().filter_map(Site::fact).flat_map(|fact| &fact.bindings);
        let needle = |name: &Qualified| crate::model::Needle::Function {
            name: name.name().to_owned(),
            class: name.qualifier().map(str::to_owned),
        };
        self.catalog.expect(
            &bindings
                .filter_map(|binding| {
                    if let Binding::Named(name) = binding { Some(needle(name)) } else { None }
                })
                .collect::<Vec<_>>(),
        );
    }

    /// The bodies and declarations of the function, or class, that `name` means in `from`.
    fn bound_function(&self, from: FileId, name: &Qualified, is_class: bool) -> Vec<Located<'a>> {
        let tree = self.catalog.tree();
        let is_table = tree.file(from).language == Language::Yaml;
        let is_reachable = |found: &Located| {
            let is_private = found.function.linkage == Linkage::Internal
                && found.file != from
                && !Language::is_header(&tree.file(found.file).name);
            let is_member = found.function.linkage == Linkage::Member
                || found
                    .function
                    .path
                    .qualifier()
                    .is_some_and(|class| class.starts_with(char::is_uppercase));
            let is_in_scope = name.affinity(&found.function.path) >= Some(Qualified::IN_SCOPE);
            (found.function.linkage == Linkage::Class) == is_class
                && !is_private
                && (is_in_scope || (!is_table && (!is_member || name.qualifier().is_some())))
        };
        let reachable = |class: Option<&str>| {
            self.functions(name.name(), class).into_iter().filter(is_reachable).collect::<Vec<_>>()
        };
        let all = reachable(name.qualifier());
        let mut found = name.best(all.iter().copied(), |found| &found.function.path);
        if found.is_empty() && name.qualifier().is_some() {
            found = self.without_qualifier(from, name, reachable(None));
        }
        // A body may stand outside the namespace of its declaration, after `using namespace`.
        if !found.iter().any(|other| other.function.has_body) {
            let completes = |body: &Located| {
                found.iter().any(|declared| {
                    declared
                        .function
                        .path
                        .full()
                        .ends_with(&format!("::{}", body.function.path.full()))
                })
            };
            let bodies: Vec<Located> =
                all.into_iter().filter(|body| body.function.has_body && completes(body)).collect();
            found.extend(bodies);
        }
        let (bodies, mut declarations): (Vec<Located>, Vec<Located>) =
            found.into_iter().partition(|other| other.function.has_body);
        // Overloads in other files are other functions; the body that is meant lies near its declaration.
        if declarations.len() > 1
            && declarations.iter().any(|declaration| self.sees(from, declaration.file))
        {
            declarations.retain(|declaration| self.sees(from, declaration.file));
        }
        let declarations = self.nearest(from, declarations, |declaration| declaration.file);
        let anchor = declarations
            .first()
            .filter(|_| bodies.iter().all(|body| body.file != from))
            .map_or(from, |declaration| declaration.file);
        [
            if is_table { bodies } else { self.nearest(anchor, bodies, |body| body.file) },
            declarations,
        ]
        .concat()
    }

    /// The qualifier may be an alias of a namespace, or a class that inherits the member. Then one
    /// function must stand out among those that the file can see.
    fn without_qualifier(
        &self,
        from: FileId,
        name: &Qualified,
        all: Vec<Located<'a>>,
    ) -> Vec<Located<'a>> {
        let wants_member =
            name.qualifier().is_some_and(|class| class.starts_with(char::is_uppercase));
        let is_member = |found: &Located| found.function.linkage == Linkage::Member;
        let seen = all.iter().filter(|found| {
            is_member(found) == wants_member
                && found.function.path.qualifier().is_none()
                && self.sees(from, found.file)
        });
        let mut paths: Vec<String> = seen.map(|found| found.function.path.full()).collect();
        paths.sort_unstable_by_key(String::len);
        let is_outermost = |path: &String| {
            !wants_member
                && paths.iter().all(|other| other.starts_with(path.trim_end_matches(name.name())))
        };
        let chosen = paths
            .first()
            .filter(|path| paths.iter().all(|other| other == *path) || is_outermost(path));
        all.into_iter().filter(|found| Some(&found.function.path.full()) == chosen).collect()
    }
}
