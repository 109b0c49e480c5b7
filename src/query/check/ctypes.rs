//! `signature-mismatch`: the types that ctypes passes to a C function, and takes from it.

use super::fault::Fault;
use super::widths::{Width, of_c_type, of_ctype};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{CtypesPart, CtypesSetting, Node};
use crate::model::{FileId, Key, Needle, Passing, Placement, Role, Site, Tag};
use crate::query::sweep::for_each_file;
use crate::sema::cpp::KnownHead;
use crate::sema::python::{Alternative, NativeRef, Value};
use crate::sema::resolve::Crossing;
use crate::sema::{Candidate, Sema};
use crate::source::{Span, counted};
use bincode::{Decode, Encode};
use rustc_hash::FxHashMap;

/// A C function that ctypes reaches.
struct CFunction<'a> {
    key: Key,
    /// Its prototypes and bodies. Python may follow any one.
    heads: Vec<KnownHead<'a>>,
    is_on_windows: bool,
}

impl CFunction<'_> {
    /// A width as it is compared. On Windows a `long` has 32 bits, and any integer of 64 may be one.
    fn comparable(&self, width: Width) -> Width {
        if self.is_on_windows && width == Width::Integer(8) { Width::Integer(4) } else { width }
    }

    fn may_agree(&self, ours: Width, theirs: Width, agrees: fn(Width, Width) -> bool) -> bool {
        agrees(ours, theirs) || agrees(self.comparable(ours), self.comparable(theirs))
    }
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
    pub unless_typed: Vec<Untyped>,
}

/// A fault that stands unless some file gives its function a `restype`, or `argtypes`. With those,
/// ctypes converts each argument, and takes the address of a `c_int` for a `POINTER(c_int)`.
#[derive(Encode, Decode)]
pub struct Untyped {
    pub fault: Fault,
    attribute: String,
}

impl<'a> CtypesChecker<'_, 'a> {
    fn function(&self, keys: &[Candidate]) -> Option<CFunction<'a>> {
        let [Candidate { key, library: Some(library), .. }] = keys else { return None };
        let sites = self.sema.exports.definitions(key);
        let heads: Vec<KnownHead> =
            sites.iter().map(|site| self.sema.exports.c_head(site)).collect::<Option<_>>()?;
        (!library.is_declared && !heads.is_empty()).then(|| CFunction {
            key: key.clone(),
            heads,
            is_on_windows: library.is_on_windows,
        })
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

    /// The width of a function's parameter.
    fn taken(&self, head: &KnownHead, number: usize) -> Option<Width> {
        let signature = head.signature();
        let parameter = signature.parameters().get(number)?;
        let stated = parameter.stated_type.of(&signature.text);
        let taken = of_c_type(self.index, &self.sema.cpp, stated, head.place())?;
        // `float values[]` is a pointer.
        let is_array =
            signature.text.get(parameter.name.end as usize..)?.trim_start().starts_with('[');
        Some(if is_array { Width::Pointer } else { taken })
    }

    /// How the parameter of a number differs from a type or value of ctypes.
    fn parameter(
        &self,
        function: &CFunction,
        head: &KnownHead,
        number: usize,
        given: &Value,
    ) -> Option<String> {
        let signature = head.signature();
        let given = of_ctype(given)?;
        let taken = self.taken(head, number)?;
        let name = match signature.parameters()[number].name.of(&signature.text) {
            "" => format!("parameter {}", number + 1),
            name => format!("`{name}`"),
        };
        (!function.may_agree(given, taken, Width::is_passed_as))
            .then(|| format!("takes {name} as {taken}, and is given {given}"))
    }

    fn result(&self, head: &KnownHead) -> Option<Width> {
        of_c_type(
            self.index,
            &self.sema.cpp,
            head.signature().returns.of(&head.signature().text),
            head.place(),
        )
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
                return (!function.may_agree(stated, returned, Width::is_stored_as))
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
            types.iter().enumerate().find_map(|(number, it)| {
                self.parameter(&function, head, number, &evaluator.force(it))
            })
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
            let fault = self.fault(&function, argument.span, |head| {
                self.parameter(&function, head, number, &given)
            });
            let Some(fault) = fault else { continue };
            if function.heads.iter().any(|head| self.taken(head, number) == Some(Width::Pointer)) {
                found.unless_typed.push(Untyped { fault, attribute: "argtypes".to_owned() });
            } else {
                found.sure.push(fault);
            }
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
            let fault = if is_integer { fault.map(Fault::into_warning) } else { fault };
            found
                .unless_typed
                .extend(fault.map(|fault| Untyped { fault, attribute: "restype".to_owned() }));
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

/// The C functions that a file gives an attribute; an empty name for one that is not known.
fn typed_in(index: &Index, sema: &Sema, file: FileId, attribute: &str) -> Vec<String> {
    let facts = index.facts(file);
    let mut names = Vec::new();
    for &target in &facts.python.assigned {
        let Node::Attribute(function, name) = facts.python.node(target) else { continue };
        if !facts.names.is(name, attribute) {
            continue;
        }
        for function in sema.python().evaluate(file, function).alternatives() {
            match function {
                Alternative::Native { refs, .. } => {
                    let key = refs.iter().find_map(NativeRef::as_key).map(|it| it.key.name.clone());
                    names.push(key.unwrap_or_default());
                }
                Alternative::Plain | Alternative::None => {}
                _ => names.push(String::new()),
            }
        }
    }
    names
}

/// Those faults whose function gets no types anywhere.
pub fn still_untyped(index: &Index, all: Vec<Untyped>) -> Vec<Fault> {
    let mut typed = FxHashMap::default();
    // A prototype gives a function its types without the words for them.
    let functions: Vec<Needle> =
        all.iter().map(|it| Tag::Use.of(&it.fault.site.key.name)).collect();
    let mut faults = Vec::new();
    for Untyped { fault, attribute } in all {
        let names: &Vec<String> = typed.entry(attribute).or_insert_with_key(|attribute| {
            let files = index.mentioning(&[&functions[..], &[Tag::Use.of(attribute)]].concat());
            for_each_file(index, &files, None, |sema, file| typed_in(index, sema, file, attribute))
        });
        if !names.iter().any(|name| name.is_empty() || *name == fault.site.key.name) {
            faults.push(fault);
        }
    }
    faults
}
