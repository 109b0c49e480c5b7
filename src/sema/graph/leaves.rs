//! Which of the calls that lead to no code in the workspace are worth a leaf.
//!
//! Most are not: they ask for a size, or write to a log. A call is worth one if it goes into a GPU library,
//! or has a form in which kernels are commonly reached.

use super::Graph;
use super::calls::{CallInCode, Callees};
use super::node::Leaf;
use crate::model::python::Node;
use crate::model::{CallForm, CallId, Facts, Key, Libraries, Operand, Placement, Qualified, Site};
use crate::sema::python::{Alternative, Expression, NativeRef, Value, callee_name};
use crate::source::spelling::{is_distinctive, snake_case};
use crate::source::{Language, is_macro_like};

/// A method of an unknown object is taken for a native function if a call gives it so many arguments.
const MANY_ARGUMENTS: usize = 4;

/// Why a call cannot be followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    /// What a variable, a field or an item holds is not known.
    ChosenAtRunTime,
    /// The same, where the code around it may name what it gets.
    Handed,
    UnknownObject,
    NoBody,
    NoOverrider,
    Undefined,
    ComputedName,
    /// An operator is called by the kernel of a backend that was not asked for.
    OtherBackend,
    NoKernel,
    Autograd,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Reason::ChosenAtRunTime | Reason::Handed => "what is called is chosen at run time",
            Reason::UnknownObject => "the class of the object is not known",
            Reason::NoBody => "its body is not in the workspace",
            Reason::NoOverrider => "no class in the workspace implements it",
            Reason::Undefined => "nothing in the workspace defines it",
            Reason::ComputedName => "the kernel's name is put together at run time",
            Reason::Autograd => "autograd chooses the derivatives at run time",
            Reason::NoKernel => "it is registered for a GPU, and no launch was found below it",
            Reason::OtherBackend => "this operator is followed when its backend is asked for",
        }
    }
}

fn words_of(name: &str) -> Vec<String> {
    snake_case(name).split(['_', ':', '.']).map(str::to_owned).collect()
}

impl Libraries {
    fn is_chore(&self, name: &str) -> bool {
        words_of(name)
            .iter()
            .any(|word| self.chores.contains(word) || self.chore_verbs.contains(word))
    }

    pub(super) fn starts_as_chore(&self, name: &str) -> bool {
        words_of(name.trim_start_matches('_'))
            .first()
            .is_some_and(|word| self.chore_verbs.contains(word))
    }

    /// `cublasSgemm`, `rocblas_sgemm`, `cub::DeviceScan::InclusiveSum`, `thrust::sort`, `at::matmul`
    fn has_native(&self, written: &str) -> bool {
        let name = Qualified::name_in(written);
        let Some((first, rest)) = written.trim_start_matches(':').split_once("::") else {
            let mut rests = self.prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix));
            return rests.any(|rest| rest.starts_with(|it: char| it == '_' || it.is_uppercase()))
                && !self.is_chore(name)
                && !name.ends_with("_t");
        };
        if self.frameworks.iter().any(|it| it == first) {
            return self.operators.iter().any(|it| it == name.trim_end_matches("_out"));
        }
        // A capital starts the name of a class, as in `cub::Sum()`, unless that of an algorithm stands before it.
        let is_function = name.starts_with(char::is_lowercase) || rest.starts_with("Device");
        self.namespaces.iter().any(|it| it == first)
            && is_function
            && !name.ends_with("_t")
            && !self.is_chore(rest)
    }

    /// `torch.nn.functional.linear`, `flashinfer.sampling.top_k`
    fn has_python(&self, dotted: &str) -> bool {
        let first = dotted.split(['.', ':']).next().unwrap_or(dotted);
        let name = Key::last_name(dotted);
        if self.frameworks.iter().any(|it| it == first) {
            return self.operators.iter().any(|it| it == name);
        }
        self.packages.iter().any(|it| it == first)
            && !name.starts_with(char::is_uppercase)
            && !self.starts_as_chore(name)
    }
}

/// Whether a call is given a variable that is named as a stream is.
fn is_given_stream(facts: &Facts, call: CallId) -> bool {
    facts.calls.arguments(call).iter().any(|argument| match argument.value {
        Operand::Local(name) | Operand::Name { written: name, .. } => {
            facts.names[name].to_lowercase().trim_end_matches('_').ends_with("stream")
        }
        _ => false,
    })
}

impl<'a> Graph<'_, 'a> {
    /// Whether a function is named as one that sets work going: `forward`, `run_gemm`, `LaunchBlur`.
    pub(super) fn is_named_for_running(&self, name: &str) -> bool {
        let words = words_of(name.trim_start_matches('_'));
        words
            .first()
            .is_some_and(|first| self.catalog.rules().conventions.running_verbs.contains(first))
    }

    /// The leaf for a call in C++ that runs no body in the workspace.
    pub(super) fn native_leaf(
        &self,
        at: &CallInCode<'_, 'a>,
        callees: &Callees<'a>,
    ) -> Option<Leaf<'a>> {
        let facts = self.catalog.facts(at.file);
        let call = &facts.calls[at.call];
        let libraries = &self.catalog.rules().conventions.libraries;
        let leaf = |name, reason| Some(Leaf { file: at.file, span: call.span, name, reason });
        let (name, class) = match call.callee {
            Operand::Name { written: name, .. }
            | Operand::Local(name)
            | Operand::OfField { name, .. } => (&facts.names[name], None),
            Operand::Member { name, class } => {
                (&facts.names[name], class.map(|it| &facts.names[it]))
            }
            Operand::Lambda(_) | Operand::Other => return None,
        };
        let word = Qualified::name_in(name);
        let may_run = || self.is_named_for_running(word) || is_given_stream(facts, at.call);
        match (call.form, call.callee) {
            (CallForm::Indirect, _) | (CallForm::Launch, Operand::Local(_)) => {
                leaf(name, Some(Reason::Handed))
            }
            (CallForm::Launch, Operand::Name { .. })
                if libraries.namespaces.iter().any(|it| name.split("::").next() == Some(it)) =>
            {
                leaf(name, None)
            }
            (CallForm::Launch, _) if callees.is_declared => leaf(name, Some(Reason::NoBody)),
            (CallForm::Launch, _) => leaf(name, Some(Reason::Handed)),
            // `WITH_STORAGE(cub::DeviceScan::InclusiveSum, in, out)`
            (CallForm::Mention, Operand::Name { .. })
                if name.contains("::Device")
                    && name.matches("::").count() > 1
                    && libraries.has_native(name) =>
            {
                leaf(name, None)
            }
            (CallForm::Plain, Operand::Name { .. }) => {
                if libraries.has_native(name) {
                    return leaf(name, None);
                }
                if libraries.blind_launches.iter().any(|it| it == word) || callees.is_pointer {
                    return leaf(name, Some(Reason::Handed));
                }
                let is_runtime =
                    name.starts_with("std::") || self.catalog.rules().is_runtime_function(word);
                // `Guard(stream)` makes an object, and `run(x)` may call a macro's argument.
                let is_function = callees.is_declared
                    || (word.starts_with(char::is_lowercase) && name.contains(['_', ':']));
                let is_work = may_run() && !is_macro_like(word) && !libraries.is_chore(word);
                leaf(name, Some(Reason::NoBody)).filter(|_| is_work && is_function && !is_runtime)
            }
            (CallForm::Plain, Operand::Member { .. } | Operand::OfField { .. }) => {
                // `cutlass::gemm::device::Gemm<…> gemm; gemm.run(stream);`
                let is_of_library = |class: &&str| {
                    libraries.namespaces.iter().any(|it| class.split("::").next() == Some(it))
                };
                let runs = word == Operand::CALL_OPERATOR || self.is_named_for_running(word);
                if let Some(class) = class.filter(is_of_library) {
                    return leaf(class, None)
                        .filter(|_| runs && !libraries.is_chore(Qualified::name_in(class)));
                }
                let reason =
                    if callees.is_declared { Reason::NoBody } else { Reason::UnknownObject };
                let is_work = self.is_named_for_running(word)
                    || (is_given_stream(facts, at.call)
                        && facts.calls.arguments(at.call).len() > 2
                        && !libraries.is_chore(word));
                leaf(facts.callee_word(call)?, Some(reason))
                    .filter(|_| is_work && !class.is_some_and(|it| it.starts_with("std::")))
            }
            _ => None,
        }
    }

    /// The leaf for a key that Python calls, and that the workspace does not define.
    pub(super) fn key_leaf(&self, site: &Site, name: &'a str) -> Option<Leaf<'a>> {
        let libraries = &self.catalog.rules().conventions.libraries;
        let leaf = |reason| Some(Leaf { file: site.file, span: site.span, name, reason });
        match site.key.name.split_once("::") {
            Some(("aten" | "prims" | "profiler" | "c10d" | "_c10d_functional", operator)) => {
                leaf(None).filter(|_| libraries.operators.iter().any(|it| it == operator))
            }
            _ => leaf(Some(Reason::Undefined)),
        }
    }

    /// The leaf for a call in Python that reaches neither a function nor a key.
    pub(super) fn python_leaf(
        &self,
        callee: Expression,
        call: CallId,
        value: &Value,
    ) -> Option<Leaf<'a>> {
        let facts = self.catalog.facts(callee.file);
        let module = &facts.python;
        let span = module.calls[call].span;
        let name = written_callee(facts, call);
        let leaf = |reason| Some(Leaf { file: callee.file, span, name, reason });
        let libraries = &self.catalog.rules().conventions.libraries;
        let positions =
            module.calls.arguments(call).iter().filter(|it| it.position == Placement::Next).count();
        let is_spread =
            module.calls.arguments(call).iter().any(|it| it.position == Placement::Spread);

        // `loss.backward()`
        if name == "backward" && matches!(module.node(callee.node), Node::Attribute(..)) {
            return leaf(Some(Reason::Autograd));
        }
        // `nn.Linear(…)` only makes a layer.
        let is_class = name.trim_start_matches('_').starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase);
        let is_named = !matches!(module.node(callee.node), Node::Call(_) | Node::Subscript(..));
        if is_named && (is_class || libraries.starts_as_chore(name)) {
            return None;
        }
        // `blur[grid](x)` is a launch whatever `blur` is, and a parameter's type says only that it is called.
        let mut is_unknown =
            matches!(module.node(callee.node), Node::Subscript(..) | Node::Parameter(..))
                && !value.alternatives().iter().any(|it| matches!(it, Alternative::Class(_)));
        for alternative in value.alternatives() {
            let (Alternative::Native { refs, .. } | Alternative::Object(refs)) = alternative else {
                is_unknown |= *alternative == Alternative::Unknown;
                continue;
            };
            for path in refs.iter().filter_map(NativeRef::as_path) {
                // What a library has returned is mostly a tensor.
                if libraries.has_python(&path.dotted)
                    && (!path.is_on_object || self.is_named_for_running(name))
                {
                    return leaf(None);
                }
                // A module of the workspace's own package that has no source, or is not understood.
                if path.package.is_some()
                    && !path.is_on_object
                    && !path.is_foreign(self.catalog.rules())
                    && (positions > 1 || is_spread)
                {
                    return leaf(Some(Reason::Undefined));
                }
            }
            is_unknown |= refs.iter().any(|it| it.as_guess().is_some());
        }
        if !is_unknown || self.catalog.language(callee.file) != Language::Python {
            return None;
        }
        let has_input =
            positions > 0 || is_spread || module.calls.arguments(call).len() >= MANY_ARGUMENTS;
        let reason = match module.node(module.unnarrowed(callee.node)) {
            Node::Parameter(..) => Reason::Handed,
            Node::Attribute(base, _) if matches!(module.node(base), Node::Parameter(method, 0) if module.class_of(method).is_some()) => {
                Reason::ChosenAtRunTime
            }
            // `blur(x).launch(grid)`, where the first call is the launch.
            Node::Attribute(base, _) if matches!(module.node(base), Node::Call(made) if self.entered_by(callee.file, made).iter().any(|it| it.callable.is_kernel())) =>
            {
                return None;
            }
            Node::Attribute(..) => {
                // `x.masked_fill_(…)` is a tensor's.
                let looks_native = is_distinctive(name)
                    && !name.ends_with('_')
                    && (positions >= MANY_ARGUMENTS || is_spread);
                if !looks_native && !self.is_named_for_running(name) {
                    return None;
                }
                Reason::UnknownObject
            }
            _ => Reason::ChosenAtRunTime,
        };
        leaf(Some(reason)).filter(|_| has_input)
    }
}

/// The last name in a call's callee: `blur` for `kernels.blur[grid]` and for `blur(8)(x)`.
pub(super) fn written_callee(facts: &Facts, call: CallId) -> &str {
    let module = &facts.python;
    let span = module.calls[call].span;
    let mut node = module.calls[call].callee;
    if let Node::Parameter(function, number) = module.node(node) {
        let signature = &facts.callable(function).signature;
        return signature
            .parameters()
            .get(usize::from(number))
            .map_or("", |it| it.name.of(&signature.text));
    }
    loop {
        node = match module.node(node) {
            Node::Subscript(inner, _)
            | Node::Item(inner, _)
            | Node::Element(inner)
            | Node::Renamed(inner)
            | Node::Spelled { value: inner, .. } => inner,
            Node::Call(inner) => module.calls[inner].callee,
            _ => break,
        };
    }
    let variable = module.uses_at(span).first().map(|used| &facts.names[used.name]);
    variable.or(callee_name(facts, node)).unwrap_or("(call)")
}
