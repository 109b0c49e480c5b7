//! Launches of kernels that are written in Python, as in `blur[grid](image, TILE=8)`.

use super::calls::describe;
use super::fault::Fault;
use crate::catalog::Catalog;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::python::Node;
use crate::model::{CallId, FileId, KernelRule, Misfit, Passed, Placement, Role, Site, Tuning};
use crate::sema::python::Alternative;
use crate::sema::{Located, Sema, Stage};
use crate::source::Span;
use crate::source::spelling::is_misspelling;

/// A kernel whose launches can be checked.
struct Kernel<'a> {
    code: Located<'a>,
    rule: &'a KernelRule,
    tuning: &'a Tuning,
    supplied: Vec<&'a str>,
}

impl<'a> Kernel<'a> {
    fn of(index: &'a Index, code: Located<'a>) -> Option<Kernel<'a>> {
        let facts = index.facts(code.file);
        let id = facts.id_of(code.callable);
        let (_, tuning) = facts.python.tunings.iter().find(|(it, _)| *it == id)?;
        let rule = index
            .rules()
            .of_kernels(code.callable.device_dialect())
            .find(|it| !it.options.is_empty())?;
        let supplied = tuning.supplied.iter().map(|name| &facts.names[*name]).collect();
        Some(Kernel { code, rule, tuning, supplied })
    }

    fn parameter(&self, number: usize) -> &'a str {
        let signature = &self.code.callable.signature;
        signature.parameters().get(number).map_or("", |it| it.name.of(&signature.text))
    }

    fn takes(&self, keyword: &str) -> bool {
        self.code.callable.signature.keyword(keyword).is_some()
            || self.rule.options.iter().any(|it| it == keyword)
    }

    /// Whether a tuner may give a parameter its value. Those that are not written out give constants.
    fn may_supply(&self, number: usize) -> bool {
        let signature = &self.code.callable.signature;
        let name = self.parameter(number);
        let is_constant =
            signature.parameters()[number].stated_type.of(&signature.text).contains("constexpr")
                || !name.contains(char::is_lowercase);
        // A tuner passes its options by keyword too, as `num_warps`.
        let is_option = self.rule.options.iter().any(|it| it == name);
        self.supplied.contains(&name) || is_option || (self.tuning.supplies_more && is_constant)
    }

    fn misfit(&self, passed: &Passed) -> Option<Misfit> {
        let signature = &self.code.callable.signature;
        let mut passed = passed.clone();
        passed.keywords.retain(|it| signature.keyword(it).is_some() || !self.takes(it));
        match signature.misfit(&passed)? {
            Misfit::Missing(mut numbers) => {
                numbers.retain(|number| !self.may_supply(*number));
                (!numbers.is_empty()).then_some(Misfit::Missing(numbers))
            }
            other => Some(other),
        }
    }

    /// Whether a keyword may be an option of a backend that the rules do not know.
    fn may_be_option(&self, keyword: &str) -> bool {
        let mut parameters =
            (0..self.code.callable.signature.parameters().len()).map(|it| self.parameter(it));
        !keyword.contains(char::is_uppercase) && !parameters.any(|it| is_misspelling(keyword, it))
    }

    fn site_at(&self, file: FileId, span: Span) -> Site {
        Site::new(self.code.site().key, Role::Reference, file, span)
    }
}

/// The kernels that a call launches. Nothing, unless all that it may launch can be checked.
fn launched<'a>(
    index: &'a Index,
    sema: &Sema,
    file: FileId,
    call: CallId,
) -> Option<Vec<Kernel<'a>>> {
    let module = &index.facts(file).python;
    let Node::Subscript(kernel, _) = module.node(module.calls[call].callee) else { return None };
    let mut kernels = Vec::new();
    for alternative in sema.resolver.python(Stage::Source).evaluate(file, kernel).alternatives() {
        let Alternative::Function(closure) = alternative else { return None };
        let function = closure.function;
        let code = Located {
            file: function.file,
            callable: index.facts(function.file).callable(function.id),
        };
        kernels.push(
            Kernel::of(index, code)
                .filter(|it| !it.tuning.is_opaque && closure.bound.is_empty())?,
        );
    }
    Some(kernels)
}

/// Two arguments that each have the name of the other's parameter: `blur[grid](width, height)` for
/// `def blur(height, width)`.
fn swapped(index: &Index, file: FileId, call: CallId, kernel: &Kernel) -> Option<Fault> {
    let source = index.source(file);
    let arguments = index.facts(file).python.calls.arguments(call).iter();
    let spans: Vec<Span> =
        arguments.take_while(|it| it.position == Placement::Next).map(|it| it.span).collect();
    let is_for = |argument: usize, parameter: usize| {
        spans[argument].of(&source.text) == kernel.parameter(parameter)
    };
    let pairs = (0..spans.len())
        .flat_map(|first| (first + 1..spans.len()).map(move |second| (first, second)));
    let (first, second) = pairs
        .into_iter()
        .find(|&(first, second)| is_for(first, second) && is_for(second, first))?;
    let [one, other] = [first, second].map(|number| kernel.parameter(number));
    let message = format!(
        "{} gets `{other}` as its `{one}`, and `{one}` as its `{other}`",
        kernel.code.callable.name()
    );
    let finding = Finding::new(Severity::Warning, "swapped-arguments", message);
    Some(Fault::new(kernel.site_at(file, spans[first]), finding).noting_code(kernel.code))
}

fn launch_fault(index: &Index, sema: &Sema, file: FileId, call: CallId) -> Option<Fault> {
    let kernels = launched(index, sema, file, call)?;
    let passed = index.facts(file).passed_by(call);
    // The branch that chose the kernel may have chosen the arguments too.
    let Some(mut misfits) =
        kernels.iter().map(|it| it.misfit(&passed)).collect::<Option<Vec<Misfit>>>()
    else {
        let [only] = &kernels[..] else { return None };
        return swapped(index, file, call, only);
    };
    let (kernel, misfit) = kernels.last().zip(misfits.pop())?;
    let site = kernel.site_at(file, index.facts(file).python.calls[call].span);
    let (code, message) = describe(&site.key, &kernel.code.callable.signature, &passed, &misfit);
    let fault = Fault::error(site, code, message).noting_code(kernel.code);
    match misfit {
        Misfit::UnknownKeyword(keyword) if kernel.may_be_option(&keyword) => {
            Some(fault.into_warning())
        }
        _ => Some(fault),
    }
}

pub fn faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let mut faults: Vec<Fault> =
        facts.python.calls.ids().filter_map(|call| launch_fault(index, sema, file, call)).collect();
    for (id, _) in &facts.python.tunings {
        let Some(kernel) = Kernel::of(index, Located { file, callable: facts.callable(*id) })
        else {
            continue;
        };
        for &(key, span) in
            kernel.tuning.keys.iter().filter(|(key, _)| !kernel.takes(&facts.names[*key]))
        {
            let message = format!(
                "{} has no parameter `{}` to be tuned by",
                kernel.code.callable.name(),
                &facts.names[key]
            );
            faults.push(Fault::error(kernel.site_at(file, span), "unknown-tuning-key", message));
        }
    }
    faults
}
