//! What a file shows of keys that no fact gives: those that come to be only at run time, or in code
//! that is not in the workspace.

use super::linker::Linker;
use super::uses::ruled;
use crate::evaluate::{Lead, Named, Outcome};
use crate::model::python::{Node, NodeId};
use crate::model::{FileId, Handle, Key, Kind, Link, OpenName, Root, Slot, Table, Tag};

/// Keys that start with some text may exist.
pub struct OpenKeys {
    /// Without one, they are in some registry.
    pub table: Option<Table>,
    pub kind: Option<Kind>,
    /// The module, class or namespace. Without one, any may be meant.
    pub owner: Option<String>,
    /// How the rest of the key starts.
    pub prefix: String,
}

#[derive(Default)]
pub struct RunTimeKeys {
    /// The keys whose attribute Python code assigns.
    pub assigned: Vec<String>,
    /// The attributes that Python code gives to any object, by an assignment or by `setattr`.
    pub stored: Vec<String>,
    /// The attributes that `setattr` gives to an object which is not known.
    pub attributes: Vec<String>,
    pub open: Vec<OpenKeys>,
    /// The namespaces that get operators from outside the workspace's plain code: from a template,
    /// or from another package's extension, as `_C` does after `import plugin._C`.
    pub shared: Vec<String>,
}

impl Linker<'_> {
    fn open_members(
        &self,
        file: FileId,
        owner: &Handle,
        table: Table,
        prefix: &str,
    ) -> Vec<OpenKeys> {
        let open = |name: String| OpenKeys {
            table: Some(table),
            kind: None,
            owner: (!name.starts_with(Key::OPEN)).then_some(name),
            prefix: prefix.to_owned(),
        };
        let mut holders = self.holders(file, owner);
        // A module that has no name is still no other module.
        holders.retain(|own| {
            !own.dotted.starts_with(Key::OPEN)
                || !matches!(owner.root, Root::Built { .. } | Root::Block(_))
        });
        holders.into_iter().map(|holder| open(holder.dotted)).collect()
    }

    fn add_open(&self, file: FileId, name: &OpenName, keys: &mut RunTimeKeys) {
        match name {
            OpenName::Registered { prefix, kind } => {
                let prefix = prefix.clone();
                keys.open.push(OpenKeys { table: None, kind: Some(*kind), owner: None, prefix });
            }
            OpenName::Member { owner, table, prefix } => {
                keys.open.extend(self.open_members(file, owner, *table, prefix));
            }
            OpenName::Generated(owner) => {
                keys.shared.extend(self.holders(file, owner).into_iter().map(|own| own.dotted));
            }
        }
    }

    /// Whether a link hands a module to something that is not in the workspace, such as a function
    /// that the build generates. CPython's own functions and `std::move` add nothing.
    fn leads_outside(&self, link: &Link) -> bool {
        let name = link.symbol.name();
        let is_neutral = name.starts_with("Py")
            || name.starts_with("_Py")
            || link.symbol.qualifier() == Some("std");
        let has_name = matches!(
            link.handle.root,
            Root::Declared(_) | Root::Built { .. } | Root::Symbol { .. }
        );
        if is_neutral || !has_name || !matches!(link.slot, Slot::Parameter(_) | Slot::Item) {
            return false;
        }
        let mut files = self.search(Tag::Callable.of(name)).chain(self.search(Tag::Made.of(name)));
        !files.any(|(_, facts)| {
            facts.callables.iter().any(|own| own.has_body() && own.name() == name)
        }) && self.exports(name).is_empty()
    }

    /// The modules and classes that Python gives an attribute of unknown name: `setattr(_C, name, f)`.
    fn opened_by_setattr(&self, file: FileId) -> Vec<OpenKeys> {
        let (facts, mut all) = (self.catalog.facts(file), Vec::new());
        let module = &facts.python;
        let is_setattr = |node: NodeId| matches!(module.node(node), Node::Standard(name) if &facts.names[name] == "setattr");
        for call in module.calls.ids().filter(|call| is_setattr(module.calls[*call].callee)) {
            let Some(object) = module.calls.arguments(call).first() else { continue };
            for lead in self.evaluator.evaluate(file, object.value).leads() {
                for candidate in self.possible(lead) {
                    let (table, owner) = (Some(Table::Extension), Some(candidate.key.name));
                    all.push(OpenKeys { table, kind: None, owner, prefix: String::new() });
                }
            }
        }
        all
    }

    fn foreign_extensions(&self, file: FileId) -> Vec<String> {
        let (module, mut names) = (&self.catalog.facts(file).python, Vec::new());
        for used in &module.uses {
            let Node::Attribute(base, _) = module.node(used.node) else { continue };
            if !matches!(module.node(base), Node::Import { level: 0, .. }) {
                continue;
            }
            for lead in self.evaluator.evaluate(file, used.node).leads() {
                if let Lead::Path(path) = lead
                    && path.start == 0
                    && lead.name().starts_with('_')
                    && !self.catalog.rules().is_foreign(path.own())
                {
                    names.push(lead.name().to_owned());
                }
            }
        }
        names
    }

    pub fn run_time_keys(&self, file: FileId) -> RunTimeKeys {
        let (facts, mut keys) = (self.catalog.facts(file), RunTimeKeys::default());
        facts.open_names.iter().for_each(|name| self.add_open(file, name, &mut keys));
        for link in facts.links.iter().filter(|link| self.leads_outside(link)) {
            let is_named = |own: &OpenKeys| own.owner.is_some();
            for table in [Table::Extension, Table::Dispatcher] {
                keys.open.extend(
                    self.open_members(file, &link.handle, table, "").into_iter().filter(is_named),
                );
            }
        }
        keys.open.extend(self.opened_by_setattr(file));

        keys.shared.extend(self.foreign_extensions(file));

        let mut values = Vec::new();
        for &node in &facts.python.assigned {
            keys.stored
                .extend(facts.python.last_name(node).map(|name| facts.names[name].to_owned()));
            values.push(self.evaluator.evaluate(file, node));
        }
        for outcome in self.evaluator.outcomes_in(file) {
            match outcome {
                Outcome::Open(name) => self.add_open(file, &name, &mut keys),
                Outcome::Attribute(Named { name, value, is_assigned: true, .. }) => {
                    if value.leads().any(|lead| matches!(lead, Lead::Guess(_))) {
                        keys.attributes.push(name.clone());
                    }
                    keys.stored.push(name);
                    values.push(value);
                }
                Outcome::Fact(_) | Outcome::Attribute(_) => {}
            }
        }
        keys.assigned
            .extend(values.iter().flat_map(ruled).map(|candidate| candidate.key.name.clone()));
        keys
    }
}
