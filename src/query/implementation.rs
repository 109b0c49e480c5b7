//! `impl`: the code that a registration binds.

use super::external::counterparts;
use super::mlir;
use super::topic::Topic;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Role, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::{BoundCode, Target};

pub fn implementation(index: &Index, sema: &Sema, topic: &Topic) -> Vec<Site> {
    if topic.key.table() == Table::Mlir {
        let written = mlir::code(index, sema, &topic.key);
        if !written.is_empty() {
            return written;
        }
    }
    let overload = topic.site.as_ref().and_then(|site| site.overload.as_ref());
    // The definition of a Java method on the other side is its declaration, which binds nothing.
    let own =
        topic.site.clone().filter(|it| it.key.table() == Table::Jvm && it.role == Role::Definition);
    let definitions = own.map_or_else(|| topic.definitions(sema), |site| vec![site]);
    let registrations =
        [definitions, sema.exports.kernel_registrations(&topic.key, overload)].concat();
    sema.exports.expect_targets(&registrations);

    let mut bodies = Vec::new();
    let mut declarations = Vec::new();
    for registration in &registrations {
        for BoundCode { target, backend } in sema.exports.bound_code(registration) {
            let is_secondary = backend.is_some_and(|backend| index.rules().is_wrapping(&backend));
            let site = |role, file, span| Site {
                overload: registration.overload.clone(),
                is_secondary,
                ..Site::new(topic.key.clone(), role, file, span)
            };
            match target {
                // A lambda that a macro's body holds stands beside the name in that body.
                Target::At { file, span, .. }
                    if (file, span) == (registration.file, registration.span) =>
                {
                    bodies.push(Site {
                        role: Role::Implementation,
                        is_secondary,
                        ..registration.clone()
                    })
                }
                Target::At { file, span, .. } => {
                    bodies.push(site(Role::Implementation, file, span))
                }
                Target::Named(found) if found.callable.has_body() => {
                    bodies.push(site(Role::Implementation, found.file, found.callable.span))
                }
                Target::Named(found) => {
                    declarations.push(site(Role::Declaration, found.file, found.callable.span))
                }
            }
        }
    }
    if !bodies.is_empty() {
        return bodies;
    }
    if !declarations.is_empty() {
        return declarations;
    }
    let constants: Vec<Site> =
        registrations.iter().flat_map(|site| counterparts(index, sema, site)).collect();
    if !constants.is_empty() {
        return constants;
    }
    // Where the bound code cannot be found, the registration is the nearest that is certain.
    registrations
}
