//! What a project tells its binding library about types: a container that is a class of its own, and a type that
//! converts to a class.

use super::annotation::Symbol;
use super::describe::{Describer, form_of};
use crate::model::{FileId, Key, Kind, MemberForm, Site, Table};
use crate::sema::ty::{self, Ty, WrittenAt};
use crate::source::{Language, find_word, limits};
use std::collections::BTreeSet;

impl Describer<'_, '_> {
    pub fn learn_casts(&mut self, definitions: &[Site]) {
        let mut files = BTreeSet::new();
        for site in definitions.iter().filter(|it| it.key.table() == Table::Extension) {
            if matches!(site.key.dialect.as_str(), "pybind11" | "nanobind")
                && files.insert(site.file)
            {
                self.learn_conversions_in(site.file, site);
            }
            if site.key.kind == Kind::Type {
                self.containers
                    .extend(self.container_bound_by(site).map(|ty| (ty, site.key.clone())));
            } else if form_of(site) == MemberForm::Converting {
                let taken =
                    self.sema.exports.prototype(site).and_then(|it| it.types.into_iter().next());
                let class = Key::owner_name(&site.key.name).to_owned();
                self.conversions.entry(class).or_default().push(taken.unwrap_or(Ty::Unknown));
            }
        }
    }

    /// `std::vector<Pot>` for `bind_vector<Pots>(…)` or `class_<std::vector<Pot>>(…)`.
    pub fn container_bound_by(&self, site: &Site) -> Option<Ty> {
        let fact =
            site.fact().filter(|it| matches!(it.dialect.as_str(), "pybind11" | "nanobind"))?;
        let class = fact.class().filter(|it| it.qualifier() == Some("std"));
        let place = WrittenAt::in_code(site.file, site.span.start, Language::Cpp);
        let written = class.map(|it| {
            ty::lower(&format!("{}<{}>", it.written, fact.instantiation()), &it.scope, place)
        });
        self.sema
            .exports
            .container_of(&site.key)
            .or(written)
            .filter(|it| matches!(it, Ty::List(..) | Ty::Map(..)))
    }

    /// `py::implicitly_convertible<std::string, Glaze>();`
    fn learn_conversions_in(&mut self, file: FileId, binding: &Site) {
        const WORD: &str = "implicitly_convertible";
        let source = self.index.text(file);
        for at in find_word(source.text.as_bytes(), WORD) {
            let rest = &source.text[at + WORD.len()..];
            let arguments = &rest[..rest.floor_char_boundary(limits::KEY_BYTES)];
            let place = WrittenAt::in_code(file, at as u32, Language::Cpp);
            let class = binding.fact().and_then(|it| it.class());
            let pair =
                format!("std::pair{}", arguments.split(['(', ';']).next().unwrap_or_default());
            let Ty::Tuple(types) = ty::lower(&pair, class.map_or("", |it| &it.scope), place) else {
                continue;
            };
            let [from, Ty::Class(to)] = &types[..] else { continue };
            for key in self.sema.exports.classes_for(to, &binding.key) {
                self.conversions.entry(key.name).or_default().push(from.clone());
            }
        }
    }

    pub fn converted_from(&self, class: &Key) -> Vec<Ty> {
        self.conversions.get(&class.name).cloned().unwrap_or_default()
    }

    /// The class that stands for a container in the module of a site.
    pub fn bound_container(&self, ty: &Ty, site: &Site) -> Option<&Symbol> {
        if !matches!(ty, Ty::List(..) | Ty::Map(..)) {
            return None;
        }
        let mut all = self.containers.iter().filter(|(_, key)| key.container == site.key.container);
        self.layout.class(&all.find(|(bound, _)| bound.is_spelled_as(ty))?.1)
    }
}
