//! What PyTorch's own files add to an operator beside its kernels: a derivative and a shape function.

use crate::dialect::torch::{self, DERIVATIVES, SHAPE_SCOPE};
use crate::model::{FileId, Form, Key, Site, Tag};
use crate::sema::Located;
use crate::sema::exports::Exports;

impl<'a> Exports<'a> {
    /// The entries of the tables of derivatives whose operators' names are wanted, in order.
    fn derivatives_named(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Site> {
        let tables = self.operators.derivatives.get_or_init(|| {
            let tree = self.catalog.tree();
            let mut files: Vec<FileId> =
                tree.live().filter(|it| tree.file(*it).name == DERIVATIVES).collect();
            files.sort_unstable_by_key(|file| tree.order(*file));
            files
        });
        let mut found = Vec::new();
        for &file in tables {
            let named = self.catalog.facts(file).facts.iter().filter(|fact| is_wanted(&fact.name));
            found.extend(named.map(|fact| (file, fact.clone())));
        }
        self.sites_of_all(&found)
    }

    pub fn derivatives(&self, operator: &Key) -> Vec<Site> {
        let mut all = self.derivatives_named(|name| name == Key::last_name(&operator.name));
        all.retain(|site| site.key.same(operator));
        all
    }

    /// The derivative that makes a node such as `SumBackward1`. Those of one class are numbered in order.
    pub fn derivative_of_node(&self, node: &str) -> Option<Site> {
        let node = node.rsplit("::").next()?;
        let class = node.trim_end_matches(|it: char| it.is_ascii_digit());
        if !class.ends_with("Backward") {
            return None;
        }
        let number: usize = node[class.len()..].parse().unwrap_or(0);
        self.derivatives_named(|name| torch::node_class(name) == class).into_iter().nth(number)
    }

    /// The shape functions of an operator that a table has, each with the overload that it is named for.
    pub fn shape_functions(&self, operator: &Key) -> Vec<(Located<'a>, &'a str)> {
        let name = Key::last_name(&operator.name);
        if !self.listed_operators(name).iter().any(|it| it.key.same(operator)) {
            return Vec::new();
        }
        let all = self
            .cpp
            .callables(Tag::Callable.of(name))
            .into_iter()
            .filter(|it| it.callable.form == Form::Shape);
        all.map(|code| {
            (code, code.callable.path.scope[SHAPE_SCOPE.len()..].trim_start_matches(':'))
        })
        .collect()
    }
}
