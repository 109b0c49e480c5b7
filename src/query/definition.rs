//! `def`: where a key is registered or defined.

use super::external::counterparts;
use super::locations::prefer;
use super::topic::Topic;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Kind, Role, Site, Table};
use crate::sema::Sema;

pub fn definition(index: &Index, sema: &Sema, topic: &Topic) -> Vec<Site> {
    let mut sites = topic.definitions(sema);
    // Cython only repeats what a header declares. Python, though, sees what Cython makes of that.
    if topic.key.table() == Table::Cython {
        let in_c: Vec<Site> =
            sites.iter().flat_map(|site| counterparts(index, sema, site)).collect();
        if !in_c.is_empty() {
            sites = in_c;
        }
    }
    prefer(&mut sites, |site| site.role == Role::Definition);

    // An object is defined on both sides of the border. From one, go to the other; from a use of
    // the C++ class, go to its type key.
    let is_object = topic.key.kind == Kind::Type && topic.key.table().is_registry();
    if is_object && let Some(from) = &topic.site {
        let language = |site: &Site| index.tree().file(site.file).language;
        if from.role == Role::Definition {
            prefer(&mut sites, |site| language(site) != language(from));
        } else {
            prefer(&mut sites, |site| language(site) == language(from));
        }
    }
    sites
}
