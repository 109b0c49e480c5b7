//! `refs`: every site of a key.

use super::external::counterparts;
use super::mlir;
use super::sweep::map_files;
use super::topic::Topic;
use crate::index::Index;
use crate::model::{Site, Table};
use crate::sema::Sema;
use crate::sema::resolve::MentionSearch;

/// So many Python files are evaluated on one thread. Each further thread would find out about native code anew.
const MOST_IN_TURN: usize = 256;

pub fn references(index: &Index, sema: &Sema, topic: &Topic) -> Vec<Site> {
    let visit = |search: &MentionSearch| {
        if search.files().len() <= MOST_IN_TURN {
            return sema.resolver.mentions_in_turn(search);
        }
        map_files(index, search.files(), None, |sema, file| sema.resolver.mentions_in(file, search))
    };
    let mut sites = sema.resolver.references_with(&topic.key, topic.site.as_ref(), visit);
    if topic.key.table() == Table::Mlir {
        sites.extend(mlir::uses(index, sema, &topic.key));
    }
    if topic.key.table() == Table::Cython {
        let in_c: Vec<Site> =
            sites.iter().flat_map(|site| counterparts(index, sema, site)).collect();
        sites.extend(in_c);
    }
    // A use of a missing key is its own reference.
    if let Some(site) = &topic.site
        && topic.key.table() != Table::Device
        && site.definition().is_none()
    {
        sites.push(site.clone());
    }
    sites
}
