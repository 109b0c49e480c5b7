//! Keys that are native functions: the C ABI, kernels and device functions.

use super::{Exports, Sides};
use crate::model::{
    CVariable, Call, CallForm, Callable, Certainty, Facts, FileId, Form, Key, Kind, Linkage,
    Operand, Processor, Qualified, Role, Site, Table, Tag, Writing,
};
use crate::sema::Located;
use crate::sema::cpp::{Reach, Reference};
use crate::source::spelling::is_distinctive;
use crate::source::{Family, Language};

fn key_of(name: &str, processor: Processor) -> Key {
    match processor {
        Processor::Host => Key::new(name, Kind::Function, Table::Library, "c"),
        Processor::Kernel => Key::new(name, Kind::Kernel, Table::Device, "gpu"),
        Processor::Device | Processor::HostAndDevice => {
            Key::new(name, Kind::DeviceFunction, Table::Device, "gpu")
        }
    }
}

/// Whether a call is a use of a key of this kind that has the callee's name.
fn may_mean(facts: &Facts, call: &Call<Operand>, kind: Kind) -> bool {
    match call.form {
        _ if call.is_copy => false,
        CallForm::Plain => kind != Kind::Kernel,
        CallForm::Launch | CallForm::InTemplate => kind == Kind::Kernel,
        CallForm::InString => kind != Kind::DeviceFunction,
        // Many a variable is named like some header's device function, such as `sum`.
        CallForm::Mention | CallForm::HandedToLauncher if kind == Kind::DeviceFunction => {
            let word = facts.callee_word(call);
            facts
                .callables
                .iter()
                .any(|it| it.processor != Processor::Host && Some(it.name()) == word)
        }
        CallForm::Mention | CallForm::HandedToLauncher => kind == Kind::Kernel,
        CallForm::Instance => kind == Kind::Kernel,
        CallForm::Base
        | CallForm::Decorator
        | CallForm::NamePiece
        | CallForm::AskingByName
        | CallForm::Indirect
        | CallForm::Construction
        | CallForm::Lookup
        | CallForm::Registration => false,
    }
}

fn use_site(key: Key, file: FileId, call: &Call<Operand>) -> Site {
    let certainty = Certainty::guessed_if(call.form == CallForm::InTemplate);
    Site::new(key, Role::Reference, file, call.span).at_most(certainty)
}

pub fn variable_site(file: FileId, variable: &CVariable) -> Site {
    let key = Key::new(&variable.name, Kind::Constant, Table::Library, "c");
    Site::new(key, Role::Definition, file, variable.span)
}

impl Located<'_> {
    pub fn site(&self) -> Site {
        let role = if self.callable.has_body() { Role::Definition } else { Role::Declaration };
        let mut key = key_of(self.callable.name(), self.callable.processor);
        if let Some(dialect) = &self.callable.dialect {
            key.dialect = dialect.to_string();
        }
        Site::new(key, role, self.file, self.callable.span)
    }

    /// Whether it has C linkage, or may be the body of a prototype that has.
    pub fn may_be_c(&self) -> bool {
        let Callable { path, linkage, processor, form, .. } = self.callable;
        let is_global = *linkage == Linkage::External && path.parts().count() == 1;
        *form == Form::Function
            && *processor == Processor::Host
            && (*linkage == Linkage::C || is_global)
    }
}

impl<'a> Exports<'a> {
    pub fn c_function(&self, name: &str) -> Vec<Site> {
        let mut all = self.cpp.callables(Tag::Callable.of(name));
        all.retain(Located::may_be_c);
        if !all.iter().any(|found| found.callable.linkage == Linkage::C) {
            return Vec::new();
        }
        all.iter().map(Located::site).collect()
    }

    /// The sites of the functions of a name that are in no namespace, whatever their linkage is.
    pub fn global_function(&self, name: &str) -> Vec<Site> {
        let all = self.cpp.callables(Tag::Callable.of(name));
        all.iter().filter(|it| it.may_be_c()).map(Located::site).collect()
    }

    /// The sites of a C function or, if there is none, of a variable.
    pub fn c_symbol(&self, name: &str) -> Vec<Site> {
        self.catalog.expect(&[Tag::Callable.of(name), Tag::Symbol.of(name)]);
        let mut sites = self.c_function(name);
        if sites.is_empty() {
            for (file, facts) in self.catalog.search(Tag::Symbol.of(name)) {
                let named = facts.variables.iter().filter(|variable| variable.name == name);
                sites.extend(named.map(|variable| variable_site(file, variable)));
            }
        }
        sites
    }

    /// The kernels that Python may mean by a name: those in the file's own strings, or else the
    /// nearest.
    fn kernels_for_python(&self, file: FileId, name: &str) -> Vec<Located<'a>> {
        let is_kernel = |found: &Located| {
            found.callable.is_kernel()
                && found.has_body()
                && !found.callable.is_python_device_code()
        };
        let mut found = self.cpp.callables_in(file, name);
        found.retain(is_kernel);
        if found.is_empty() {
            found = [self.cpp.callables(Tag::Callable.of(name)), self.device_code_in_python(name)]
                .concat();
            found.retain(is_kernel);
        }
        self.cpp.closest(file, found, |kernel| kernel.file)
    }

    pub fn device_code(&self, name: &str, sides: Sides) -> Vec<Site> {
        let mut all = self.cpp.callables(Tag::Callable.of(name));
        all.retain(|found| found.callable.processor != Processor::Host);
        if sides == Sides::Both {
            all.extend(self.device_code_in_python(name));
        }
        all.into_iter().map(|code| self.site_of_code(code)).collect()
    }

    /// The site of a function's own name, if it is a key.
    pub fn function_site(&self, found: Located<'a>) -> Option<Site> {
        let is_key = found.callable.processor != Processor::Host
            || found.callable.linkage == Linkage::C
            || (found.may_be_c()
                && self.catalog.language(found.file) == Language::Cpp
                && !self.c_function(found.callable.name()).is_empty());
        (is_key && found.callable.writing != Writing::Copy).then(|| self.site_of_code(found))
    }

    /// The device code that a launch, call or declaration means.
    pub fn device_targets(&self, site: &Site) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(site.file);
        if self.catalog.language(site.file).is_in(Family::Python) {
            let own = facts.callables_at(site.span).filter(|it| it.is_python_device_code());
            let mut found: Vec<Located> =
                own.map(|callable| Located { file: site.file, callable }).collect();
            for used in facts.python.uses_at(site.span) {
                found.extend(self.device_code_used(site.file, used));
            }
            found.retain(|code| code.callable.name() == site.key.name);
            return if found.is_empty() {
                self.kernels_for_python(site.file, &site.key.name)
            } else {
                found
            };
        }
        let mut asked = self.kernels_named_at(site.file, site.span);
        if !asked.is_empty() {
            asked.retain(|kernel| kernel.callable.name() == site.key.name);
            return asked;
        }
        let declared = facts.callables_at(site.span).find(|it| it.name() == site.key.name);
        let is_named = |callee: &Qualified| callee.name() == site.key.name;
        let mut calls = facts.calls_at(site.span);
        let call = calls.find_map(|call| Some((call.form, facts.callee(call).filter(is_named)?)));
        let Some((form, name)) = call.or_else(|| Some((CallForm::Plain, declared?.path.clone())))
        else {
            return Vec::new();
        };
        let admits = if site.key.kind == Kind::Kernel {
            Callable::is_kernel
        } else {
            Callable::is_device_function
        };
        self.device_callees(Reference::new(site.file, site.span.start, &name, admits), form)
    }

    fn device_callees(&self, reference: Reference, form: CallForm) -> Vec<Located<'a>> {
        // The module that a string is looked up in is built apart.
        let is_string = matches!(form, CallForm::InString | CallForm::InTemplate);
        let reach = if is_string { Reach::Nearby } else { Reach::Included };
        let mut found = self.cpp.resolve(reference.reaching(reach)).all();
        // A variable may happen to have a short name that some header gives to a kernel.
        if form == CallForm::Mention && !is_distinctive(reference.name.name()) {
            found.retain(|kernel| self.cpp.sees(reference.file, kernel.file));
        }
        found
    }

    /// The site of a call, if what it calls is a key.
    pub fn call_site(&self, file: FileId, call: &Call<Operand>) -> Option<Site> {
        let facts = self.catalog.facts(file);
        let name = facts.callee(call)?;
        let site = |processor| use_site(key_of(name.name(), processor), file, call);
        let reaches = |admits| {
            !self
                .device_callees(Reference::new(file, call.span.start, &name, admits), call.form)
                .is_empty()
        };
        if may_mean(facts, call, Kind::Kernel) {
            let reference = Reference::new(file, call.span.start, &name, Callable::is_kernel);
            if let Some(kernel) = self.device_callees(reference, call.form).first() {
                return Some(use_site(kernel.site().key, file, call));
            }
        }
        let has_device_code = facts.callables.iter().any(|it| it.processor != Processor::Host);
        if has_device_code
            && may_mean(facts, call, Kind::DeviceFunction)
            && reaches(Callable::is_device_function)
        {
            return Some(site(Processor::Device));
        }
        let is_c = may_mean(facts, call, Kind::Function)
            && !self.c_function(name.name()).is_empty()
            && self.means_c_function(file, call, &name);
        is_c.then(|| site(Processor::Host))
    }

    /// Whether a call means the C function of its name, and no other function that is so called.
    fn means_c_function(&self, file: FileId, call: &Call<Operand>, name: &Qualified) -> bool {
        let is_global = name.qualifier().is_none_or(str::is_empty);
        // Most have no namesake, and then no file's includes need be followed.
        if is_global
            && self.cpp.callables(Tag::Callable.of(name.name())).iter().all(Located::may_be_c)
        {
            return true;
        }
        let heads =
            self.cpp.heads(Reference::new(file, call.span.start, name, Callable::is_function));
        heads.iter().any(Located::may_be_c)
            || (is_global && !heads.iter().any(|other| self.cpp.sees(file, other.file)))
    }

    /// The launches or calls of a key's name. Of device code, they may mean a namesake.
    pub fn c_callers(&self, key: &Key) -> Vec<Site> {
        let mut sites = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Symbol.of(&key.name)) {
            let name_of = |call: &Call<Operand>| match call.callee {
                Operand::Name { written, .. } => Qualified::name_in(&facts.names[written]),
                _ => "",
            };
            for call in self.call_names.find(file, facts.calls.all(), name_of, &key.name) {
                if !may_mean(facts, call, key.kind) {
                    continue;
                }
                let is_c =
                    || facts.callee(call).is_some_and(|c| self.means_c_function(file, call, &c));
                if key.table() == Table::Device || is_c() {
                    sites.push(use_site(key.clone(), file, call));
                }
            }
        }
        sites
    }
}
