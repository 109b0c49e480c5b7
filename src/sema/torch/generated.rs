//! The names that PyTorch's generator gives to the operators of its tables.

use super::{PACKAGE, operator_key};
use crate::dialect::torch::{self, CALLER_SCOPE, NAMESPACE, TENSOR};
use crate::model::{Binding, Key, Kind, ModuleRule, Qualified, Site, Table};
use crate::sema::exports::{Exports, candidates};
use crate::sema::python::{Candidate, NativePath};
use crate::sema::{Evidence, Located};

impl<'a> Exports<'a> {
    /// The operators of a name that a table puts into a Python module or class.
    pub fn operators_in(&self, group: &String, name: &str) -> Vec<Site> {
        let mut all = self.listed_operators(name);
        all.retain(|site| site.definition().is_some_and(|it| it.groups.contains(group)));
        all
    }

    /// The operator for a path such as `_C.TensorBase.add_`. Releases differ in what they call that
    /// class, so it is whichever native one Python's `Tensor` derives from.
    pub fn tensor_method(&self, path: &NativePath) -> Vec<Candidate> {
        let owner = Key::owner_name(path.native_part());
        let Some(&table) = self.operator_tables().first().filter(|_| owner.contains(TENSOR)) else {
            return Vec::new();
        };
        let find = || self.python.native_bases(table, PACKAGE, TENSOR);
        if !self.operators.tensor_bases.get_or_init(find).iter().any(|it| it.native_part() == owner)
        {
            return Vec::new();
        }
        candidates(&self.operators_in(&TENSOR.to_owned(), path.name()), Evidence::Route)
    }

    /// The operator that a function in one of PyTorch's own tables wraps by hand: `aten::contiguous`
    /// for `_C.TensorBase.contiguous`.
    pub fn operators_behind(&self, function: &Key) -> Vec<Site> {
        let owner = Key::owner_name(&function.name);
        let has_operators = |rule: &ModuleRule| {
            rule.kind == Kind::Operator && rule.extension.as_deref() == Some(owner)
        };
        let is_wrapper = function.table() == Table::Extension
            && self.has_operator_tables()
            && (owner.contains(TENSOR) || self.catalog.rules().modules.iter().any(has_operators));
        if !is_wrapper {
            return Vec::new();
        }
        let mut operators = self.listed_operators(Key::last_name(&function.name));
        operators.retain(|site| {
            !owner.contains(TENSOR)
                || site.definition().is_some_and(|it| it.groups.iter().any(|group| group == TENSOR))
        });
        operators
    }

    /// The operator behind a generated C++ function: `aten::mm` for `at::mm` and `at::mm_out`.
    pub fn operator_called(&self, function: &Qualified) -> Option<Key> {
        let (scope, name) = function.written.rsplit_once("::")?;
        let name = torch::operator_of_out_function(name).unwrap_or(name);
        let key = operator_key(format!("{NAMESPACE}::{name}"));
        let mut listed = (scope == CALLER_SCOPE).then(|| self.listed_operators(name))?.into_iter();
        listed.find(|site| site.key.same(&key)).map(|site| site.key)
    }

    /// The last names of the generated C++ functions that call an operator.
    pub fn generated_callers(&self, operator: &Key) -> Vec<String> {
        let name = Key::last_name(&operator.name);
        if self.listed_operators(name).is_empty() {
            return Vec::new();
        }
        vec![name.to_owned(), torch::out_function(name)]
    }

    /// The entries of a table that may imply a function as their kernel, and so do not spell it.
    pub fn entries_implying(&self, function: &str) -> Vec<Site> {
        self.listed_operators(torch::operator_of_out_function(function).unwrap_or(function))
    }

    /// Whether a function is an operator's kernel that is made of other operators. A backend's own
    /// kernel calls those too, but only to allocate and to copy.
    pub fn is_composite(&self, function: Located) -> bool {
        let names = self.operators.composites.get_or_init(|| {
            let facts =
                self.operator_tables().iter().flat_map(|file| &self.catalog.facts(*file).facts);
            let name = |binding: &'a Binding| match binding {
                Binding::Listed { name, backend, .. } if torch::is_composite(backend) => {
                    Some(name.name())
                }
                _ => None,
            };
            facts.flat_map(|fact| fact.bindings()).filter_map(name).collect()
        });
        names.contains(function.callable.name())
    }
}
