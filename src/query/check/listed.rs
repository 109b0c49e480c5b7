//! `unresolved-key`: a list of a loaded module's functions that has one which no module has.
//!
//! ```python
//! oven = get_global_func("kiln.make_oven")()
//! functions = {name: oven[name] for name in ["light", "heat", "vent", "cool", "empty"]}
//! ```
//!
//! Nothing states which module `oven` is. The evidence is that one file exports all the other names.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{Node, TextLiteral};
use crate::model::{Effect, Facts, FileId, Key, Kind, Role, Site};
use crate::sema::Sema;
use crate::source::Language;
use crate::source::spelling::is_name;

/// So many names of a list have to be one module's, for one other to be missing.
const FEWEST_FOUND: usize = 6;

/// Whether a file calls a function that it gets from a registry, which is how a module is made.
fn looks_functions_up(index: &Index, facts: &Facts) -> bool {
    let rules = index.rules().calls.iter();
    let mut lookups = rules.filter(|it| {
        it.language == Language::Python && it.role == Effect::Reference && it.kind == Kind::Function
    });
    lookups
        .any(|rule| rule.call.iter().any(|call| facts.names.find(Key::last_name(call)).is_some()))
}

fn fault(sema: &Sema, file: FileId, names: &[(&str, TextLiteral)]) -> Option<Fault> {
    let mut found: Vec<Vec<Site>> = Vec::new();
    let mut missing = None;
    for (name, text) in names {
        let mut sites = sema.exports.exports_named(name).to_vec();
        sites.retain(|site| site.key.is_of_loaded_module());
        if !sites.is_empty() {
            found.push(sites);
        } else if missing.replace((name, text)).is_some() {
            return None;
        }
    }
    let (name, text) = missing?;
    let has_all =
        |site: &&Site| found.iter().all(|sites| sites.iter().any(|it| it.file == site.file));
    let witness = found[0].iter().find(has_all)?;
    let key = Key { name: (*name).to_owned(), ..witness.key.clone() };
    let message = format!("the module that has the other functions of this list has no `{name}`");
    let fault =
        Fault::error(Site::new(key, Role::Reference, file, text.span), "unresolved-key", message);
    Some(fault.noting(witness, format!("{} is defined here", witness.key.name)))
}

pub fn faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let module = &facts.python;
    if !looks_functions_up(index, facts) {
        return Vec::new();
    }
    let name_in = |node| {
        let Node::Text(id) = module.node(node) else { return None };
        let text = module.text(id);
        Some((&facts.names[text.value], text)).filter(|(name, _)| is_name(name))
    };
    let mut faults = Vec::new();
    for node in &module.nodes {
        if let Node::Sequence(list) = node
            && module.list(*list).len() > FEWEST_FOUND
            && let Some(names) =
                module.list(*list).iter().copied().map(name_in).collect::<Option<Vec<_>>>()
        {
            faults.extend(fault(sema, file, &names));
        }
    }
    faults
}
