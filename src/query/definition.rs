//! `def`: where a key is registered or defined.

use super::navigate::Topic;
use crate::index::Index;
use crate::link::{Catalog, Linker};
use crate::model::{Kind, Role, Site, Space};

pub fn definition(index: &Index, linker: &Linker, topic: &Topic) -> Vec<Site> {
    let mut sites = topic.definitions(linker);
    let mut prefer = |wanted: &dyn Fn(&Site) -> bool| {
        if sites.iter().any(wanted) {
            sites.retain(wanted);
        }
    };
    prefer(&|site| site.role == Role::Definition);
    // An object is defined on both sides of the border. From one, go to the other; from a use of the
    // C++ class, go to its type key.
    if let Some(from) = topic
        .site
        .as_ref()
        .filter(|_| topic.key.kind == Kind::Type && topic.key.space == Space::Registry)
    {
        let language = |site: &Site| index.tree().file(site.file).language;
        prefer(&|site| (language(site) != language(from)) == (from.role == Role::Definition));
    }
    sites
}
