//! The names that PyTorch's generator gives to the operators of its tables.

use super::PACKAGE;
use crate::dialect::torch::{self, CALLER_SCOPE, TENSOR};
use crate::model::{
    Binding, CallForm, CallId, Certainty, Fact, FileId, Key, Kind, ModuleRule, NameId, Operand,
    Presence, Qualified, Role, Site, Table, Tag,
};
use crate::sema::Evidence;
use crate::sema::exports::{Exports, candidates};
use crate::sema::python::{Candidate, NativePath};
use std::sync::Arc;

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
        if !owner.contains(TENSOR) {
            return Vec::new();
        }
        let mut found = self.operators_in(&TENSOR.to_owned(), path.name());
        let mut evidence = Evidence::Route;
        if found.is_empty() {
            found = self.hand_written_methods(path.name());
            evidence = Evidence::TensorMethod;
        }
        let Some(first) = found.first() else { return Vec::new() };
        let bases = self
            .operators
            .tensor_bases
            .get_or_init(|| self.python.native_bases(first.file, PACKAGE, TENSOR));
        if bases.iter().any(|it| it.native_part() == owner) {
            candidates(&found, evidence)
        } else {
            Vec::new()
        }
    }

    /// The methods of a name in the table that is bound by hand. Generated code may give it to its class.
    pub fn hand_written_methods(&self, name: &str) -> Vec<Site> {
        let is_in_table = |site: &&Site| {
            Key::last_name(Key::owner_name(&site.key.name)) == torch::HAND_WRITTEN_METHODS
        };
        self.exports_named(name).iter().filter(is_in_table).cloned().collect()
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

    /// The first entry of the operator that a generated C++ function calls: `aten::mm` for `at::mm`, `at::mm_out`,
    /// `at::cuda::mm` and `at::_ops::mm::call`.
    pub fn operator_called(&self, function: &Qualified) -> Option<Site> {
        if !self.has_operator_tables() {
            return None;
        }
        let mut parts = function.written.split("::").skip_while(|it| *it != torch::OVERLOAD_SCOPE);
        if let Some(overload) = parts.nth(1) {
            return self.overload_joined_as(overload);
        }
        let (scope, name) = function.written.rsplit_once("::").unwrap_or(("", &function.written));
        // Without a qualifier, it is found in the namespace around the call.
        let is_inside = scope.is_empty() && function.scope.split("::").next() == Some(CALLER_SCOPE);
        if !is_inside {
            torch::backend_of_scope(scope)?;
        }
        let mut listed = self.listed_operators(name);
        if listed.is_empty() {
            listed = self.listed_operators(torch::operator_of_function(name));
        }
        listed.into_iter().next().map(|site| Site { overload: None, ..site })
    }

    /// The ufunc for which the generator makes a stub: `aten::add` for `add_stub`.
    pub fn ufunc_of_stub(&self, stub: &str) -> Option<Site> {
        let is_ufunc = |entry: &Site| {
            let mut kernels =
                entry.fact().into_iter().flat_map(Fact::bindings).filter_map(Binding::function);
            kernels.any(|it| it.qualifier() == Some(torch::UFUNC_SCOPE))
        };
        self.listed_operators(stub.strip_suffix("_stub")?).into_iter().find(is_ufunc)
    }

    /// The same for a call such as `x.mm(y)`, where `x` may be a tensor.
    pub fn method_called(&self, name: &str, arguments: Option<usize>) -> Option<Site> {
        let entries =
            self.operators_in(&TENSOR.to_owned(), name.strip_suffix("_symint").unwrap_or(name));
        // `device.index()` lacks what a tensor's `index` needs.
        let takes_them = |entry: &Site| {
            let schema = entry.definition().and_then(|it| it.signature.as_ref());
            schema.is_some_and(|it| {
                it.parameters().iter().filter(|it| it.is_required()).count()
                    <= arguments.map_or(usize::MAX, |count| count + 1)
            })
        };
        if !entries.iter().any(takes_them) {
            return None;
        }
        Some(Site { overload: None, ..entries.into_iter().next()? })
    }

    /// The first entry of the operator that a call in C++ runs, if it runs one.
    pub fn operator_of_call(&self, file: FileId, id: CallId) -> Option<Site> {
        let facts = self.catalog.facts(file);
        let call = &facts.calls[id];
        let arguments = Some(facts.calls.arguments(id).len());
        let is_tensor = |class: NameId| {
            let class = Qualified::name_in(&facts.names[class]);
            // `auto y = at::mm(a, b);` has the function's name for its class.
            matches!(class, TENSOR | "Variable" | "MaybeOwned")
                || !self.listed_operators(class).is_empty()
        };
        match call.callee {
            _ if call.form != CallForm::Plain || !self.has_operator_tables() => None,
            Operand::Name { .. } => self.operator_called(&facts.callee(call)?),
            Operand::Member { name, class } if class.is_none_or(is_tensor) => {
                self.method_called(&facts.names[name], arguments)
            }
            Operand::OfField { name, .. } => self.method_called(&facts.names[name], arguments),
            _ => None,
        }
    }

    /// The entry whose name and overload are joined as in `add_Tensor`.
    pub fn overload_joined_as(&self, joined: &str) -> Option<Site> {
        let ends = joined.match_indices('_').map(|(at, _)| at).chain([joined.len()]);
        let mut entries = ends.flat_map(|end| self.listed_operators(&joined[..end]));
        entries.find(|it| {
            torch::joined(Key::last_name(&it.key.name), it.overload.as_deref().unwrap_or(""))
                == joined
        })
    }

    /// Whether all that an operator does is to allocate, to view or to copy.
    pub fn is_plumbing(&self, operator: &Key) -> bool {
        let name = Key::last_name(&operator.name);
        let entries = self.listed_operators(name);
        let mut schemas = entries
            .iter()
            .filter(|it| it.key.same(operator))
            .filter_map(|it| it.definition()?.signature.as_ref());
        schemas.next().is_some_and(|schema| torch::is_plumbing(name, schema))
    }

    /// The last names of the generated C++ functions that call an operator.
    pub fn generated_callers(&self, operator: &Key) -> Vec<String> {
        let name = Key::last_name(&operator.name);
        if self.listed_operators(name).iter().any(|it| it.key.same(operator)) {
            torch::functions_of_operator(name)
        } else {
            Vec::new()
        }
    }

    /// The calls of those in C++. That of a method is a guess, unless its object is stated to be a tensor.
    pub fn generated_uses(&self, operator: &Key) -> Vec<Site> {
        let words = self.generated_callers(operator);
        let mut sites = Vec::new();
        for file in
            self.catalog.mentioning(&words.iter().map(|it| Tag::Symbol.of(it)).collect::<Vec<_>>())
        {
            let facts = self.catalog.facts(file);
            let is_named = |id: &CallId| {
                let call = &facts.calls[*id];
                !call.is_copy
                    && facts.callee_word(call).is_some_and(|word| words.iter().any(|it| it == word))
            };
            for call in facts.calls.ids().filter(is_named) {
                sites.extend(self.generated_use(file, call).filter(|site| site.key.same(operator)));
            }
        }
        sites
    }

    /// The use of an operator that a call in C++ is.
    pub fn generated_use(&self, file: FileId, id: CallId) -> Option<Site> {
        let entry = self.operator_of_call(file, id)?;
        let facts = self.catalog.facts(file);
        let call = &facts.calls[id];
        let is_sure = match call.callee {
            Operand::Name { written, .. } => facts.names[written].contains("::"),
            Operand::Member { class, .. } => class.is_some(),
            _ => false,
        };
        // Without a qualifier it may be the file's own function, or a kernel of that name.
        if !is_sure
            && facts
                .callee(call)
                .is_some_and(|name| !self.cpp.callables_in(file, name.name()).is_empty())
        {
            return None;
        }
        let site = Site {
            overload: entry.overload,
            presence: Presence::Possible,
            ..Site::new(entry.key, Role::Reference, file, call.span)
        };
        Some(site.at_most(Certainty::guessed_if(!is_sure)))
    }

    /// The entries of a table that may imply a function as their kernel, and so do not spell it.
    pub fn entries_implying(&self, function: &str) -> Vec<Site> {
        self.listed_operators(torch::operator_of_function(function))
    }

    /// Whether a table names a function as a kernel. The generator declares those, and no header does.
    pub fn is_listed_kernel(&self, function: &str) -> bool {
        let names = self.operators.kernels.get_or_init(|| {
            let facts =
                self.operator_tables().iter().flat_map(|file| &self.catalog.facts(*file).facts);
            facts
                .flat_map(|fact| fact.bindings())
                .filter_map(Binding::function)
                .map(Qualified::name)
                .collect()
        });
        names.contains(function)
    }

    /// The entries that name a function as a kernel, which the generator makes a class for.
    pub fn entries_listing(&self, function: &str) -> Vec<Site> {
        let mut found = Vec::new();
        for &file in self.operator_tables() {
            let lists = |fact: &&Arc<Fact>| {
                fact.bindings().iter().filter_map(Binding::function).any(|it| it.name() == function)
            };
            found.extend(
                self.catalog
                    .facts(file)
                    .facts
                    .iter()
                    .filter(lists)
                    .map(|fact| (file, fact.clone())),
            );
        }
        self.sites_of_all(&found)
    }
}
