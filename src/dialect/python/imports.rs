//! `import`, `from … import` and `__all__`.

use super::cython;
use super::reader::{Reader, span};
use super::standard::is_standard_module;
use crate::model::Key;
use crate::model::python::{Node, NodeId};
use crate::source::Span;
use ruff_python_ast::{self as ast, Expr};

impl<'a> Reader<'a> {
    pub fn module(&mut self, level: u32, path: &str) -> NodeId {
        if level == 0 && is_standard_module(path) {
            return self.standard(path);
        }
        if level == 0 && self.compiled.is_some() && cython::is_standard_module(path) {
            return NodeId::PLAIN;
        }
        let path = self.graph.name(path);
        self.graph.node(Node::Import { level: level.min(255) as u8, path })
    }

    /// Notes the last name of an imported path.
    fn note_module(&mut self, level: u32, path: &ast::Identifier) {
        let node = self.module(level, path);
        let end = span(path).end;
        if matches!(self.graph.get(node), Node::Import { .. })
            && (level > 0 || !self.rules.is_foreign(path))
        {
            let start = end.saturating_sub(Key::last_name(path).len() as u32);
            self.graph.module.imports.push((Span { start, end }, node));
        }
    }

    /// `import a.b` binds `a`, and `import a.b as c` binds the inner module.
    pub fn import(&mut self, alias: &'a ast::Alias) {
        let top = alias.name.split('.').next().unwrap_or("");
        let (name, path) = match &alias.asname {
            Some(name) => (name.as_str(), alias.name.as_str()),
            None => (top, top),
        };
        let module = self.module(0, path);
        self.scopes.bind_import(name, module);
        self.note_module(0, &alias.name);
        // The `b` is also the attribute of `a`, so that a submodule of an extension is a use.
        if let Some((outer, last)) = alias.name.rsplit_once('.') {
            let outer = self.module(0, outer);
            let node = self.attribute(outer, last);
            let end = span(&alias.name).end;
            self.note(node, Span { start: end.saturating_sub(last.len() as u32), end });
        }
    }

    pub fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let module = self.module(import.level, import.module.as_deref().unwrap_or(""));
        if let Some(path) = &import.module {
            self.note_module(import.level, path);
        }
        for alias in &import.names {
            if alias.name.as_str() != "*" {
                let node = self.attribute(module, &alias.name);
                if self.note(node, span(&alias.name)).is_some() {
                    self.graph.module.imports.push((span(&alias.name), node));
                }
                if let Some(other) = &alias.asname {
                    self.note_alias(node, span(other));
                }
                self.scopes.bind_import(alias.asname.as_ref().unwrap_or(&alias.name), node);
            } else if import.module.as_deref() == Some("ctypes") {
                self.has_all_of_ctypes = true;
            } else if !self.graph.is_plain(module) {
                self.graph.module.stars.push(module);
            } else {
                // In Cython, `from libc.math cimport *` gives nothing that Python can see.
                self.graph.module.is_open |=
                    import.module.as_deref().is_some_and(is_standard_module);
            }
        }
    }

    /// Adds to `__all__`, or gives up on it if the addition is computed.
    pub fn extend_all(&mut self, added: &Expr) {
        let items = match added {
            Expr::List(list) => &list.elts[..],
            Expr::Tuple(tuple) => &tuple.elts[..],
            single => std::slice::from_ref(single),
        };
        let strings =
            items.iter().filter_map(|item| item.as_string_literal_expr()?.as_single_part_string());
        self.graph.module.listed.extend(strings.map(|string| span(&string.content_range())));
        let name =
            |item: &Expr| Some(self.graph.name(item.as_string_literal_expr()?.value.to_str()));
        let names: Option<Vec<_>> = items.iter().map(name).collect();
        match (&mut self.graph.module.all, names) {
            (Some(all), Some(names)) => all.extend(names),
            (all, _) => *all = None,
        }
    }
}
