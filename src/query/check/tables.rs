//! The entries of `native_functions.yaml` against their kernels, shape functions, derivatives and Python parts.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::dialect::torch::{DERIVATIVE_PART, NAMESPACE, UFUNC_SCOPE, is_structured};
use crate::index::Index;
use crate::model::python::{Node, NodeId, Use};
use crate::model::{
    Binding, CallForm, Facts, FileId, Key, Parameter, Passed, Passing, Presence, Role, Signature,
    Site,
};
use crate::sema::{Located, Sema, Stage};
use crate::source::{Span, counted};
use rustc_hash::FxHashSet;

/// An entry, with its schema.
struct Entry<'e> {
    site: &'e Site,
    schema: &'e Signature,
}

fn is_output(schema: &Signature, parameter: &Parameter) -> bool {
    parameter.passing == Passing::Keyword && parameter.stated_type.of(&schema.text).contains('!')
}

impl<'e> Entry<'e> {
    fn of(site: &'e Site) -> Option<Entry<'e>> {
        Some(Entry { site, schema: site.definition()?.signature.as_ref()? })
    }

    fn mismatch(&self, part: &str, file: FileId, span: Span, difference: &str) -> Fault {
        let at = Site::new(self.site.key.clone(), Role::Implementation, file, span);
        Fault::mismatch(at, format!("the {part} of {} {difference}", self.site.key.name))
            .noting(self.site, self.schema.line())
    }

    /// The faults of the nearest of some overloads, unless one has `count` parameters or cannot be read.
    fn miscounted<'a>(
        &self,
        sema: &Sema<'a>,
        part: &str,
        functions: &[Located<'a>],
        count: usize,
    ) -> Vec<Fault> {
        let taken = |code: &Located| code.callable.signature.parameters().len();
        if functions
            .iter()
            .any(|it| sema.cpp.head(*it).is_none_or(|head| taken(&head.code) == count))
        {
            return Vec::new();
        }
        let bodies = functions.iter().filter(|it| it.has_body());
        let nearest = bodies.clone().map(|it| taken(it).abs_diff(count)).min();
        let fault = |code: &Located| {
            let difference = format!(
                "takes {}, and its schema needs {count}",
                counted(taken(code), "parameter")
            );
            self.mismatch(part, code.file, code.callable.span, &difference)
        };
        bodies.filter(|it| Some(taken(it).abs_diff(count)) == nearest).map(fault).collect()
    }

    fn kernel_faults(&self, sema: &Sema) -> Vec<Fault> {
        let Some(extra) = self.site.definition().and_then(|it| it.extra_parameters) else {
            return Vec::new();
        };
        let mut faults = Vec::new();
        for binding in self.site.fact().into_iter().flat_map(|it| it.bindings()) {
            if let Binding::Listed { name, backend, .. } = binding
                && name.qualifier() != Some(UFUNC_SCOPE)
            {
                let count =
                    self.schema.parameters().len() + if is_structured(backend) { extra } else { 0 };
                let mut functions = sema.exports.code_named_by(self.site, binding);
                functions.retain(|it| it.callable.path.parts().any(|part| part == "native"));
                faults.extend(self.miscounted(sema, "kernel", &functions, count));
            }
        }
        faults
    }

    /// A shape function is named for the overload that delegates, and takes no outputs.
    fn shape_faults(&self, sema: &Sema) -> Vec<Fault> {
        let overload = self.site.overload.as_deref().unwrap_or("");
        let mut bindings = self.site.fact().into_iter().flat_map(|it| it.bindings());
        if !bindings.any(|it| matches!(it, Binding::Operator { .. })) {
            return Vec::new();
        }
        let named = sema
            .exports
            .shape_functions(&self.site.key)
            .into_iter()
            .filter(|(_, it)| *it == overload);
        let functions: Vec<Located> = named.map(|(code, _)| code).collect();
        let count =
            self.schema.parameters().iter().filter(|it| !is_output(self.schema, it)).count();
        self.miscounted(sema, "shape function", &functions, count)
    }

    /// The generator finds a derivative's operator by the very text of its schema.
    fn derivative_fault(&self, derivative: &Site) -> Option<Fault> {
        let Binding::At { signature, .. } = derivative.fact()?.added()? else { return None };
        let plain = |schema: &Signature| schema.text.replace(char::is_whitespace, "");
        let is_other =
            derivative.overload == self.site.overload && plain(signature) != plain(self.schema);
        is_other.then(|| {
            self.mismatch(
                DERIVATIVE_PART,
                derivative.file,
                derivative.span,
                "repeats its schema with other words",
            )
        })
    }
}

fn faults_of_entries(sema: &Sema, entries: &[Site]) -> Vec<Fault> {
    sema.exports.expect_targets(entries);
    let mut faults = Vec::new();
    for entry in entries.iter().filter_map(Entry::of) {
        faults.extend(entry.kernel_faults(sema));
        faults.extend(entry.shape_faults(sema));
        let derivatives = sema.exports.derivatives(&entry.site.key);
        faults.extend(derivatives.iter().filter_map(|it| entry.derivative_fault(it)));
    }
    faults
}

/// The faults of the entries whose kernels or shape functions stand in some C++ files.
pub fn faults_of_code(index: &Index, sema: &Sema, files: &[FileId]) -> Vec<Fault> {
    let callables = files.iter().flat_map(|file| &index.facts(*file).callables);
    let names: FxHashSet<&str> = callables.filter(|it| it.has_body()).map(|it| it.name()).collect();
    let mut entries = Vec::new();
    for &table in sema.exports.operator_tables().iter().filter(|_| !names.is_empty()) {
        entries.extend(sema.resolver.fact_sites_in(table, Role::Definition));
    }
    entries.retain(|entry| {
        entry.fact().is_some_and(|fact| {
            let mut kernels = fact.bindings().iter().filter_map(Binding::function);
            names.contains(&*fact.name) || kernels.any(|it| names.contains(it.name()))
        })
    });
    faults_of_entries(sema, &entries).into_iter().flat_map(Fault::at_each_side).collect()
}

/// The faults of the entries that a table has, or that it names. They may stand in other files.
pub fn faults(sema: &Sema, file: FileId) -> Vec<Fault> {
    let mut faults = faults_of_entries(sema, &sema.resolver.fact_sites_in(file, Role::Definition));
    for derivative in sema.resolver.fact_sites_in(file, Role::Reference) {
        let own = sema.exports.overloads(&derivative.key, derivative.overload.as_ref());
        faults.extend(
            own.iter().filter_map(Entry::of).filter_map(|it| it.derivative_fault(&derivative)),
        );
    }
    faults.into_iter().flat_map(Fault::at_each_side).collect()
}

/// Whether a Python function takes all positions of a schema, and the keywords that it requires.
fn takes_required(function: &Signature, schema: &Signature) -> bool {
    let required = schema
        .parameters()
        .iter()
        .filter(|it| !it.is_positional() && it.is_required() && !is_output(schema, it));
    let keywords = required.map(|it| it.name.of(&schema.text).to_owned()).collect();
    let passed = Passed {
        positions: schema.positions(),
        keywords,
        has_more_positions: true,
        has_more_keywords: true,
    };
    function.misfit(&passed).is_none()
}

/// The decompositions, lowerings and meta functions in a file that fit no schema of their operator. A wrapper may
/// change their arguments, so these are warnings.
pub fn part_faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let module = &facts.python;
    let mut faults = Vec::new();
    if !sema.exports.has_operator_tables() {
        return faults;
    }
    for call in module.calls.ids().filter(|id| {
        module.calls[*id].form == CallForm::Plain && module.calls[*id].caller.is_none()
    }) {
        let (Some(part), Some(first)) =
            (sema.resolver.part_added_by(facts, call), module.calls.arguments(call).first())
        else {
            continue;
        };
        let [function] = sema.resolver.functions_added_by(file, call)[..] else { continue };
        let inside = module.uses.iter().filter(|used| first.span.covers(used.span));
        // In `aten.add.out`, only the last name counts.
        for used in
            inside.filter(|used| !module.uses.iter().any(|it| it.span.start == used.span.end + 1))
        {
            for site in
                sema.resolver.proven_sites(file, used).iter().filter(|it| it.key.is_operator())
            {
                let overloads = sema.exports.overloads(&site.key, site.overload.as_ref());
                let entries: Vec<Entry> = overloads.iter().filter_map(Entry::of).collect();
                if let Some(entry) = entries.first()
                    && !entries
                        .iter()
                        .any(|it| takes_required(&function.callable.signature, it.schema))
                {
                    let fault = entry.mismatch(
                        part,
                        function.file,
                        function.callable.span,
                        "does not take what its schema requires",
                    );
                    faults.push(fault.into_warning());
                }
            }
        }
    }
    faults
}

/// The attributes of an operator in Python that are none of its overloads: `torch.ops.kiln.fire.outt`. Code
/// that is not followed may add one, so these are warnings.
pub fn overload_faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let mut faults = Vec::new();
    let is_on_attribute =
        |used: &&Use| used.presence == Presence::Required && used.receiver.is_some();
    for used in facts.python.uses.iter().filter(is_on_attribute) {
        let name = &facts.names[used.name];
        if !is_below_operator(facts, used.node)
            || name.starts_with('_')
            || matches!(name, "op" | "overloads" | "name")
        {
            continue;
        }
        let value = sema.resolver.python(Stage::Source).evaluate(file, used.node);
        let Some(operator) =
            value.spelled_keys().find(|it| it.key.is_operator() && it.overload.is_some())
        else {
            continue;
        };
        let definitions = sema.exports.definitions(&operator.key);
        // TorchScript adds overloads to PyTorch's own operators, and so may a wrapper whose schema is not written out.
        let is_written = |it: &Site| {
            it.definition().is_some_and(|it| it.signature.is_some())
                && !sema.exports.may_be_namesake(it)
        };
        let is_known_whole = !definitions.is_empty()
            && Key::owner_name(&operator.key.name) != NAMESPACE
            && definitions.iter().all(is_written);
        if is_known_whole
            && sema.exports.overloads(&operator.key, operator.overload.as_ref()).is_empty()
        {
            let site = Site::new(operator.key.clone(), Role::Reference, file, used.span);
            let message =
                format!("no schema declares the overload `{name}` of {}", operator.key.name);
            faults.push(
                Fault::error(site, "unresolved-key", message)
                    .into_warning()
                    .noting(&definitions[0], "another overload is defined here"),
            );
        }
    }
    faults
}

/// Whether a node has the form `ops.namespace.operator.name`.
fn is_below_operator(facts: &Facts, node: NodeId) -> bool {
    let base = |node: &NodeId| {
        if let Node::Attribute(base, _) = facts.python.node(*node) { Some(base) } else { None }
    };
    let holder =
        std::iter::successors(Some(node), base).nth(3).and_then(|it| facts.python.last_name(it));
    holder.is_some_and(|name| facts.names.is(name, "ops"))
}
