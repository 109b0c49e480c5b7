//! What a file shows of keys that no fact gives: those that come to be only at run time, or in code
//! that is not in the workspace.

use super::Exports;
use super::evaluated::Evaluated;
use crate::model::python::{Node, NodeId};
use crate::model::{
    FileId, GapCause, Handle, HandleRoot, Key, Kind, Link, NameGap, OpenName, SETATTR, Slot, Table,
    Tag,
};
use crate::sema::Located;
use crate::sema::python::{Evaluator, NativeRef};
use crate::source::{Span, is_macro_like};
use bincode::{Decode, Encode};

/// Keys that start with some text may exist.
#[derive(Encode, Decode)]
pub struct OpenKeys {
    /// Without one, they are in some registry.
    pub table: Option<Table>,
    pub kind: Option<Kind>,
    /// The module, class or namespace. Without one, any may be meant.
    pub owner: Option<String>,
    /// It is known to be a class.
    pub is_of_class: bool,
    /// How the rest of the key starts.
    pub prefix: String,
    pub place: GapPlace,
}

/// Where names may be added, and how.
#[derive(Clone, Encode, Decode)]
pub struct GapPlace {
    pub file: FileId,
    pub span: Span,
    pub cause: GapCause,
}

#[derive(Default, Encode, Decode)]
pub struct RunTimeKeys {
    pub open: Vec<OpenKeys>,
    /// The namespaces that get operators from a template.
    pub shared: Vec<String>,
}

impl RunTimeKeys {
    pub fn add(&mut self, other: RunTimeKeys) {
        self.open.extend(other.open);
        self.shared.extend(other.shared);
    }
}

/// Whether a function of CPython adds no name to a module, or only in a way that is read.
fn is_known_in_cpython(function: &str) -> bool {
    let families = ["Py_", "PyModule_", "PyUnstable_Module_", "PyState_", "PyType_", "PyErr_"];
    let is_of_object = function.starts_with("PyObject_") || function.starts_with("PyDict_");
    families.iter().any(|family| function.trim_start_matches('_').starts_with(family))
        || (is_of_object && (function.contains("_Get") || function.ends_with("String")))
}

impl Exports<'_> {
    fn open_members(
        &self,
        place: &GapPlace,
        owner: &Handle,
        table: Table,
        prefix: &str,
    ) -> Vec<OpenKeys> {
        let open = |name: String| OpenKeys {
            table: Some(table),
            kind: None,
            owner: (!name.starts_with(Key::OPEN)).then_some(name),
            is_of_class: owner.is_class,
            prefix: prefix.to_owned(),
            place: place.clone(),
        };
        let mut holders = self.holders_of(place.file, owner);
        // A module that has no name is still no other module. And what is merely suspected of adding
        // names does not speak against all modules at once.
        let may_be_any = !matches!(owner.root, HandleRoot::Built { .. } | HandleRoot::Block(_))
            && matches!(
                place.cause,
                GapCause::ComputedName | GapCause::UnknownMethod | GapCause::Macro
            );
        holders.retain(|it| may_be_any || !it.dotted.starts_with(Key::OPEN));
        holders.into_iter().map(|holder| open(holder.dotted)).collect()
    }

    fn add_open(&self, file: FileId, gap: &NameGap, keys: &mut RunTimeKeys) {
        if let GapCause::Statement(name) = &gap.cause
            && !self.may_be_unread_macro(name)
        {
            return;
        }
        let place = GapPlace { file, span: gap.span, cause: gap.cause.clone() };
        match &gap.names {
            OpenName::Registered { prefix, kind } => {
                let prefix = prefix.clone();
                keys.open.push(OpenKeys {
                    table: None,
                    kind: Some(*kind),
                    owner: None,
                    is_of_class: false,
                    prefix,
                    place,
                });
            }
            OpenName::Member { owner, table, prefix } => {
                keys.open.extend(self.open_members(&place, owner, *table, prefix));
            }
            OpenName::Generated(owner) => {
                keys.shared.extend(self.holders_of(file, owner).into_iter().map(|it| it.dotted));
            }
        }
    }

    /// A macro in capitals is expanded wherever it leads to a name, unless no file here defines it.
    /// One in lower case is expanded only in the file that defines it.
    fn may_be_unread_macro(&self, name: &str) -> bool {
        let is_defined = || self.catalog.search(Tag::Macro.of(name)).next().is_some();
        if !is_macro_like(name) {
            return is_defined();
        }
        let mut neutral = self.catalog.rules().conventions.neutral_macros.iter();
        !neutral.any(|part| name.contains(part.as_str())) && !is_defined()
    }

    /// Whether a link hands a module to something that is not in the workspace, such as a function
    /// that the build generates. `std::move` adds nothing.
    fn leads_outside(&self, link: &Link) -> bool {
        let name = link.symbol.name();
        let is_neutral = is_known_in_cpython(name) || link.symbol.qualifier() == Some("std");
        let has_name = matches!(
            link.handle.root,
            HandleRoot::Declared(_) | HandleRoot::Built { .. } | HandleRoot::Symbol { .. }
        );
        if is_neutral || !has_name || !matches!(link.slot, Slot::Parameter(_) | Slot::Item) {
            return false;
        }
        let mut files = self
            .catalog
            .search(Tag::Callable.of(name))
            .chain(self.catalog.search(Tag::Made.of(name)));
        !files.any(|(file, _)| self.cpp.callables_in(file, name).iter().any(Located::has_body))
            && self.exports_named(name).is_empty()
    }

    /// The modules and classes that Python gives an attribute of unknown name: `setattr(_C, name, f)`.
    /// The object is often a parameter, so `python` should know the callers.
    pub fn opened_by_setattr(&self, python: &Evaluator) -> Vec<OpenKeys> {
        let files = self.catalog.search(Tag::Use.of(SETATTR));
        files.flat_map(|(file, _)| self.opened_in(python, file)).collect()
    }

    fn opened_in(&self, python: &Evaluator, file: FileId) -> Vec<OpenKeys> {
        let facts = self.catalog.facts(file);
        let mut all = Vec::new();
        let module = &facts.python;
        let is_setattr = |node: NodeId| matches!(module.node(node), Node::Standard(name) if &facts.names[name] == SETATTR);
        for call in module.calls.ids().filter(|call| is_setattr(module.calls[*call].callee)) {
            let Some(object) = module.calls.arguments(call).first() else { continue };
            for native in python.evaluate(file, object.value).native_refs() {
                for candidate in self.spelled_keys(native) {
                    let table = Some(Table::Extension);
                    let owner = Some(candidate.key.name);
                    let place = GapPlace {
                        file,
                        span: module.calls[call].span,
                        cause: GapCause::ComputedName,
                    };
                    all.push(OpenKeys {
                        table,
                        kind: None,
                        owner,
                        is_of_class: candidate.key.kind == Kind::Type,
                        prefix: String::new(),
                        place,
                    });
                }
            }
        }
        all
    }

    /// Whether Python takes an extension of a name from another package, as `import plugin._C` does.
    pub fn is_foreign_extension(&self, name: &str) -> bool {
        let is_foreign = |native: &NativeRef| match native {
            NativeRef::Path(path) if path.python_part().is_empty() && native.name() == name => {
                !path.is_foreign(self.catalog.rules())
            }
            _ => false,
        };
        let mut files = self.catalog.read_lazily(self.catalog.candidates(&[Tag::Use.of(name)]));
        files.any(|(file, facts)| {
            let module = &facts.python;
            module.uses.iter().filter(|used| facts.names.is(used.name, name)).any(|used| {
                let Node::Attribute(base, _) = module.node(used.node) else { return false };
                matches!(module.node(base), Node::Import { level: 0, .. })
                    && self.python.evaluate(file, used.node).native_refs().any(is_foreign)
            })
        })
    }

    /// What the calls in Python leave open.
    pub fn evaluated_run_time_keys(&self, evaluated: &Evaluated) -> RunTimeKeys {
        let mut keys = RunTimeKeys::default();
        evaluated.gaps.iter().for_each(|(file, gap)| self.add_open(*file, gap, &mut keys));
        keys
    }

    /// What a native file leaves open.
    pub fn run_time_keys(&self, file: FileId) -> RunTimeKeys {
        let facts = self.catalog.facts(file);
        let mut keys = RunTimeKeys::default();
        facts.gaps.iter().for_each(|gap| self.add_open(file, gap, &mut keys));
        for link in facts.links.iter().filter(|link| self.leads_outside(link)) {
            let span = Span { start: link.offset, end: link.offset };
            let place = GapPlace { file, span, cause: GapCause::HandedOn };
            for table in [Table::Extension, Table::Dispatcher] {
                keys.open.extend(self.open_members(&place, &link.handle, table, ""));
            }
        }
        keys
    }
}
