//! `signature-mismatch`: the types that ctypes passes to a C function, and takes from it.

use super::fault::Fault;
use super::widths::{Width, of_c_type, of_ctype};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{CtypesPart, CtypesSetting};
use crate::model::{FileId, Key, Passing, Placement, Role, Site, Tag};
use crate::query::sweep::for_each_file;
use crate::sema::cpp::KnownHead;
use crate::sema::python::{Alternative, NativeRef, Value};
use crate::sema::resolve::Crossing;
use crate::sema::{Candidate, Sema};
use crate::source::{Span, counted};

/// A C function that ctypes reaches.
struct CFunction<'a> {
    key: Key,
    /// Its prototypes and bodies. Python may follow any one.
    heads: Vec<KnownHead<'a>>,
}

/// What is checked for one file.
struct CtypesChecker<'c, 'a> {
    index: &'c Index,
    sema: &'c Sema<'a>,
    file: FileId,
}

#[derive(Default)]
pub struct CtypesFaults {
    pub sure: Vec<Fault>,
    /// These stand unless some file gives the function a `restype`.
    pub unless_typed: Vec<Fault>,
}

impl<'a> CtypesChecker<'_, 'a> {
    fn function(&self, keys: &[Candidate]) -> Option<CFunction<'a>> {
        let [Candidate { key, library: Some(library), .. }] = keys else { return None };
        let sites = self.sema.exports.definitions(key);
        let heads: Vec<KnownHead> =
            sites.iter().map(|site| self.sema.exports.c_head(site)).collect::<Option<_>>()?;
        (!library.is_declared && !heads.is_empty()).then(|| CFunction { key: key.clone(), heads })
    }

    /// The fault at `span`, if each head of a function disagrees with it.
    fn fault(
        &self,
        function: &CFunction,
        span: Span,
        disagreement: impl Fn(&KnownHead) -> Option<String>,
    ) -> Option<Fault> {
        let all: Vec<String> = function.heads.iter().map(disagreement).collect::<Option<_>>()?;
        let site = Site::new(function.key.clone(), Role::Reference, self.file, span);
        let code = function.heads[0].code;
        let fault = Fault::mismatch(site, format!("{} {}", function.key.name, all[0]));
        Some(fault.noting_code(code))
    }

    /// How the parameter of a number differs from a type or value of ctypes.
    fn parameter(&self, head: &KnownHead, number: usize, given: &Value) -> Option<String> {
        let signature = head.signature();
        let given = of_ctype(given)?;
        let parameter = signature.parameters().get(number)?;
        // `float values[]` is a pointer.
        let is_array = signature.text.get(parameter.name.end as usize..)?.starts_with('[');
        let taken =
            of_c_type(&self.sema.cpp, parameter.stated_type.of(&signature.text), head.place())?;
        let taken = if is_array { Width::Pointer } else { taken };
        let name = match parameter.name.of(&signature.text) {
            "" => format!("parameter {}", number + 1),
            name => format!("`{name}`"),
        };
        (!given.is_passed_as(taken))
            .then(|| format!("takes {name} as {taken}, and is given {given}"))
    }

    fn result(&self, head: &KnownHead) -> Option<Width> {
        of_c_type(&self.sema.cpp, head.signature().returns.of(&head.signature().text), head.place())
    }

    fn setting(&self, setting: &CtypesSetting) -> Option<Fault> {
        let function =
            self.function(&self.sema.resolver.prove(self.file, setting.function).targets)?;
        let evaluator = self.sema.python();
        let value = evaluator.evaluate(self.file, setting.value);
        self.fault(&function, setting.span, |head| {
            let (signature, CtypesPart::Arguments(count)) = (head.signature(), setting.part) else {
                let returned = self.result(head)?;
                let stated = of_ctype(&value)?;
                return (!stated.is_stored_as(returned))
                    .then(|| format!("returns {returned}, and `restype` is {stated}"));
            };
            let count = count? as usize;
            let positions = signature.positions();
            if count < positions || (count > positions && !signature.has(Passing::OtherPositions)) {
                return Some(format!(
                    "has {}, and `argtypes` lists {count}",
                    counted(positions, "parameter")
                ));
            }
            let [Alternative::Sequence(types)] = value.alternatives() else { return None };
            types
                .iter()
                .enumerate()
                .find_map(|(number, it)| self.parameter(head, number, &evaluator.force(it)))
        })
    }

    fn call(&self, crossing: &Crossing, found: &mut CtypesFaults) {
        let (Some(function), Some(call)) = (self.function(&crossing.keys), crossing.call) else {
            return;
        };
        let module = &self.index.facts(self.file).python;
        let arguments =
            module.calls.arguments(call).iter().take_while(|it| it.position == Placement::Next);
        for (number, argument) in arguments.enumerate() {
            let given = self.sema.python().evaluate(self.file, argument.value);
            let fault =
                self.fault(&function, argument.span, |head| self.parameter(head, number, &given));
            found.sure.extend(fault);
        }

        // Without a `restype`, ctypes takes the result for an `int`.
        if !module.context(call).is_discarded {
            let is_cut =
                |it: &Width| matches!(it, Width::Pointer | Width::Real(_) | Width::Integer(8));
            let cut = |head: &KnownHead| {
                let returned = self.result(head).filter(is_cut)?;
                Some(format!("returns {returned}, but has no `restype`, so ctypes reads an `int`"))
            };
            // A wide integer is often small enough.
            let is_integer = self.result(&function.heads[0]) == Some(Width::Integer(8));
            let fault = self.fault(&function, crossing.span, cut);
            found.unless_typed.extend(if is_integer {
                fault.map(Fault::into_warning)
            } else {
                fault
            });
        }
    }
}

pub fn ctypes_in(index: &Index, sema: &Sema, file: FileId, crossings: &[Crossing]) -> CtypesFaults {
    let checker = CtypesChecker { index, sema, file };
    let mut found = CtypesFaults::default();
    found
        .sure
        .extend(index.facts(file).python.settings.iter().filter_map(|it| checker.setting(it)));
    crossings.iter().for_each(|crossing| checker.call(crossing, &mut found));
    found
}

/// The C functions that a file gives a `restype`; an empty name for one that is not known.
fn typed_in(index: &Index, sema: &Sema, file: FileId) -> Vec<String> {
    let mut names = Vec::new();
    for setting in
        index.facts(file).python.settings.iter().filter(|it| it.part == CtypesPart::Result)
    {
        for function in sema.python().evaluate(file, setting.function).alternatives() {
            match function {
                Alternative::Native { refs, .. } => {
                    names.extend(refs.first().map(NativeRef::name).map(str::to_owned))
                }
                Alternative::Plain | Alternative::None => {}
                _ => names.push(String::new()),
            }
        }
    }
    names
}

/// Those faults whose function gets no `restype` anywhere.
pub fn without_result_type(index: &Index, mut faults: Vec<Fault>) -> Vec<Fault> {
    if !faults.is_empty() {
        let files = index.mentioning(&[Tag::Use.of("restype")]);
        let typed = for_each_file(index, &files, None, |sema, file| typed_in(index, sema, file));
        faults.retain(|fault| {
            !typed.iter().any(|name| name.is_empty() || *name == fault.site.key.name)
        });
    }
    faults
}
