//! `refs`: every site of a key.

use super::external::counterparts;
use super::mlir;
use super::topic::Topic;
use crate::index::Index;
use crate::model::{Site, Table};
use crate::sema::Sema;

pub fn references(index: &Index, sema: &Sema, topic: &Topic) -> Vec<Site> {
    let mut sites = sema.resolver.references(&topic.key, topic.site.as_ref());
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
