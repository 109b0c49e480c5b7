//! `refs`: every site of a key.

use super::navigate::Topic;
use crate::index::Index;
use crate::link::Linker;
use crate::model::{Site, Space};

pub fn references(index: &Index, linker: &Linker, topic: &Topic) -> Vec<Site> {
    let mut sites = linker.references(&topic.key, topic.site.as_ref());
    if topic.key.space == Space::Mlir {
        sites.extend(super::mlir::uses(index, linker, &topic.key));
    }
    // A use of a missing key is its own reference.
    sites.extend(topic.site.clone().filter(|_| topic.key.space != Space::Gpu));
    sites
}
