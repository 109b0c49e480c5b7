//! The two sides of a native method of Java.

use super::Exports;
use crate::dialect::jni;
use crate::model::{Certainty, Key, Role, Site, Table, Tag};
use crate::sema::Located;

impl Located<'_> {
    /// The definition of the method that the JVM would run this function for, by its name.
    pub fn jvm_site(&self) -> Option<Site> {
        let (name, overload) = jni::demangled(self.callable.name())?;
        let site = Site::new(jni::key(name), Role::Definition, self.file, self.callable.span);
        (self.callable.is_function() && self.has_body()).then_some(Site { overload, ..site })
    }
}

/// Whether two sites may be of one overload.
fn fit(one: &Site, other: &Site) -> bool {
    one.overload.is_none() || other.overload.is_none() || one.overload == other.overload
}

impl Exports<'_> {
    /// The native methods of a name that Java declares.
    pub fn in_java(&self, name: &str) -> Vec<Site> {
        let mut sites = Vec::new();
        for (file, facts) in self.catalog.search(Tag::NativeMethod.of(name)) {
            for fact in self.fact_names.find(file, &facts.facts, |fact| &fact.name, name) {
                sites.extend(self.sites_of(file, fact));
            }
        }
        sites
    }

    /// The first native method that a class of Java declares.
    pub fn first_in_java_class(&self, class: &str) -> Option<Site> {
        self.catalog.search(Tag::NativeMethod.of(class)).find_map(|(file, facts)| {
            let mut sites = facts.facts.iter().flat_map(|fact| self.sites_of(file, fact));
            sites.find(|site| Key::owner_name(&site.key.name) == class)
        })
    }

    /// The declarations of a method in Java, and then its functions and registrations.
    pub(super) fn jvm_sites(&self, key: &Key) -> Vec<Site> {
        let name = Key::last_name(&key.name);
        let is_open = |site: &Site| Key::owner_name(&site.key.name) == Key::OPEN;
        // A registration whose class is not known is taken for that of any class.
        let same = |site: Site| match site {
            _ if site.key.name == key.name => Some(site),
            _ if is_open(&site) || Key::owner_name(&key.name) == Key::OPEN => {
                Some(Site { key: key.clone(), ..site }.at_most(Certainty::Guessed))
            }
            _ => None,
        };
        let mut sites: Vec<Site> = self.in_java(name).into_iter().filter_map(same).collect();
        let descriptors = sites.iter().map(|site| site.overload.as_deref()).chain([None]);
        let needles: Vec<_> =
            descriptors.map(|it| Tag::Callable.of(&jni::mangled(&key.name, it))).collect();
        self.catalog.expect(&[&needles[..], &[Tag::Fact.of(name)]].concat());
        for needle in needles {
            sites.extend(self.cpp.callables(needle).iter().filter_map(Located::jvm_site));
        }
        let mut registered = self.facts_tagged(Tag::Fact, &[name]);
        registered.retain(|(_, fact)| fact.table == Table::Jvm);
        sites.extend(self.sites_of_all(&registered).into_iter().filter_map(same));
        sites
    }

    /// The sites in the other language than that of `site`.
    pub fn jvm_partners(&self, site: &Site) -> Vec<Site> {
        let mut partners = self.definitions(&site.key).to_vec();
        partners.retain(|other| other.role != site.role);
        if partners.iter().any(|other| !other.is_guess()) {
            partners.retain(|other| !other.is_guess());
        }
        // The descriptor of a parameter from a file that is not read may be wrong.
        if partners.iter().any(|other| fit(site, other)) {
            partners.retain(|other| fit(site, other));
        }
        partners
    }
}
