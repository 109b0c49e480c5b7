//! From the definitions of a module to the items of its stub.

use super::annotation::{Annotation, Symbol};
use super::conversions::{Converter, Way};
use super::items::{Item, Items, Module, is_identifier};
use super::layout::{Entry, Extension, Layout};
use super::swig::Typemaps;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{GapCause, Key, Kind, MemberForm, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::{Gives, OpenKeys};
use crate::sema::ty::Ty;
use crate::source::spelling::plain_type;
use rustc_hash::FxHashMap;

pub struct Describer<'d, 'a> {
    pub index: &'d Index,
    pub sema: &'d Sema<'a>,
    pub layout: &'d Layout,
    /// Where names may be added that no fact shows.
    pub gaps: &'d [OpenKeys],
    /// The classes that stand for a container, as `bind_vector` makes them.
    pub containers: Vec<(Ty, Key)>,
    /// For the key of a class, the types that a library converts to it.
    pub conversions: FxHashMap<String, Vec<Ty>>,
    /// The Python classes of a registry's objects, by the names of their native ones.
    pub objects: FxHashMap<String, Option<Symbol>>,
    pub typemaps: Typemaps,
}

/// Where some items stand.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub extension: &'s Extension,
    /// The name by which Python imports the module or the submodule.
    pub module: &'s str,
    pub class: Option<&'s Symbol>,
    /// The class is an `enum.Enum`.
    pub is_enum: bool,
}

/// The first docstring of some definitions.
pub fn doc_of(sites: &[Site]) -> Option<String> {
    sites.iter().find_map(|site| site.definition()?.doc.clone())
}

pub fn form_of(site: &Site) -> MemberForm {
    site.definition().map_or(MemberForm::Plain, |it| it.appearance().form)
}

impl<'d, 'a> Describer<'d, 'a> {
    pub fn new(
        index: &'d Index,
        sema: &'d Sema<'a>,
        layout: &'d Layout,
        gaps: &'d [OpenKeys],
        definitions: &[Site],
    ) -> Describer<'d, 'a> {
        let mut describer = Describer {
            index,
            sema,
            layout,
            gaps,
            containers: Vec::new(),
            conversions: FxHashMap::default(),
            objects: FxHashMap::default(),
            typemaps: Typemaps::of(index),
        };
        describer.learn_casts(definitions);
        describer.learn_objects(definitions);
        describer
    }

    pub fn converter<'c>(&'c self, site: &'c Site) -> Converter<'c, 'a> {
        Converter { describer: self, site }
    }

    pub fn extension(&self, dotted: &str, extension: &Extension) -> Module {
        let scope = Scope { extension, module: dotted, class: None, is_enum: false };
        let mut module = self.module(scope, &extension.key, &extension.entry);
        module.is_open |= extension.dialect == "cython" && self.has_unseen_globals(extension.file);
        module
    }

    fn module(&self, scope: Scope, key: &str, entry: &Entry) -> Module {
        Module {
            doc: doc_of(&entry.sites),
            items: self.items(scope, entry),
            is_open: self.has_gap(scope, key),
        }
    }

    /// Whether the module or the class with this key may have names that no fact shows.
    pub fn has_gap(&self, scope: Scope, key: &str) -> bool {
        let is_in_it = |gap: &OpenKeys| {
            let is_alike = gap.is_of_class == scope.class.is_some()
                || gap.place.cause != GapCause::ComputedName;
            gap.table == Some(Table::Extension)
                && gap.owner.as_deref().map_or(is_alike, |it| it == key)
        };
        let may_be_in_it = |stray: &Site| {
            let is_of_class = matches!(stray.key.kind, Kind::Method | Kind::Field);
            stray.key.dialect == scope.extension.dialect && is_of_class == scope.class.is_some()
        };
        self.gaps.iter().any(is_in_it) || self.layout.strays.iter().any(may_be_in_it)
    }

    /// Whether a gap is known to be in the owner with this key, and not just in some owner.
    pub fn has_own_gap(&self, key: &str) -> bool {
        self.gaps
            .iter()
            .any(|gap| gap.table == Some(Table::Extension) && gap.owner.as_deref() == Some(key))
    }

    pub fn items(&self, scope: Scope, entry: &Entry) -> Items {
        let mut items = Items::new();
        // Python itself declares these for every module and class.
        let is_given = |name: &str| {
            matches!(
                name,
                "__module__"
                    | "__doc__"
                    | "__name__"
                    | "__qualname__"
                    | "__file__"
                    | "__all__"
                    | "__builtins__"
                    | "__dict__"
            )
        };
        for (name, member) in
            entry.members.iter().filter(|(name, _)| is_identifier(name) && !is_given(name))
        {
            if member.sites.is_empty()
                || !member.sites.iter().all(|it| self.is_of_other_instance(entry, it))
            {
                items.insert(name.clone(), self.item(scope, name, member));
            }
        }
        items
    }

    /// Whether a member is added by a specialisation for another instance of its class's template, as by
    /// `template <> void add_more(class_<Grid<float>>& grid)` for a `Grid<int>`.
    fn is_of_other_instance(&self, class: &Entry, member: &Site) -> bool {
        let own = class.sites.first().and_then(Site::fact).map_or("", |it| it.instantiation());
        // Any other name may be an alias.
        if !own.starts_with(char::is_lowercase) || own.contains('$') {
            return false;
        }
        let mut around = self
            .index
            .facts(member.file)
            .callables
            .iter()
            .filter(|it| it.is_function() && it.extent.covers(member.span));
        let head = around.next().map(|it| plain_type(&it.signature.text)).unwrap_or_default();
        head.starts_with("template<>")
            && head.contains("class_<")
            && !head.contains(&format!("<{own}>>"))
    }

    fn item(&self, scope: Scope, name: &str, entry: &Entry) -> Item {
        let sites = &entry.sites[..];
        let are_all = |kinds: &[Kind]| {
            !sites.is_empty() && sites.iter().all(|it| kinds.contains(&it.key.kind))
        };
        if entry.is(Kind::Type) {
            Item::Class(self.class(scope, name, entry))
        } else if entry.is(Kind::Module) && scope.class.is_none() {
            let module = &format!("{}.{name}", scope.module);
            Item::Submodule(self.module(Scope { module, ..scope }, &sites[0].key.name, entry))
        } else if scope.extension.dialect == "cython" {
            self.compiled_item(scope, name, sites)
        } else if are_all(&[Kind::Function, Kind::Method]) {
            self.function(scope, name, sites)
        } else if are_all(&[Kind::Field]) {
            self.field(sites)
        } else if are_all(&[Kind::Constant]) && entry.members.is_empty() {
            self.constant(scope, sites)
        } else {
            Item::unknown(doc_of(sites))
        }
    }

    fn field(&self, sites: &[Site]) -> Item {
        let doc = doc_of(sites);
        let Some(site) = sites.iter().find(|it| form_of(it) != MemberForm::Setter) else {
            return Item::unknown(doc);
        };
        let converter = self.converter(site);
        let gives = self.sema.exports.gives(site);
        let getter = converter.of_results(&gives);
        let setter = match (form_of(site), &gives[..]) {
            (MemberForm::Static, _) => {
                return Item::Variable { annotation: class_variable(getter), doc };
            }
            (MemberForm::Plain, _) => return Item::Variable { annotation: getter, doc },
            (MemberForm::Writable, [Gives::Type(ty)]) => Some(converter.of(ty, Way::In)),
            (MemberForm::ReadOnly, _)
                if sites.iter().all(|it| form_of(it) != MemberForm::Setter) =>
            {
                None
            }
            _ => Some(Annotation::incomplete()),
        };
        Item::Property { getter, setter, doc }
    }

    fn constant(&self, scope: Scope, sites: &[Site]) -> Item {
        let doc = doc_of(sites);
        let of_site = |site: &Site| match (form_of(site), scope.class) {
            (MemberForm::Enumerator, Some(class)) => class.clone().into(),
            (MemberForm::Enumerator, None) => self.enumeration_of(scope.extension, site),
            _ if site.definition().is_some_and(|it| it.returned.is_empty()) => {
                Annotation::incomplete()
            }
            _ => self.converter(site).of_results(&self.sema.exports.gives(site)),
        };
        if scope.is_enum && form_of(&sites[0]) == MemberForm::Enumerator {
            return Item::Enumerator { doc };
        }
        let annotation = Annotation::union(sites.iter().map(of_site));
        Item::Variable {
            annotation: if scope.class.is_some() { class_variable(annotation) } else { annotation },
            doc,
        }
    }

    /// The class of an enumerator that `export_values` has put into its module.
    fn enumeration_of(&self, extension: &Extension, exported: &Site) -> Annotation {
        let name = Key::last_name(&exported.key.name);
        let mut owner = Key::owner_name(&exported.key.name).split('.').skip(1);
        let module = owner.try_fold(&extension.entry, |entry, part| entry.members.get(part));
        let is_same = |it: &Site| (it.file, it.span) == (exported.file, exported.span);
        let mut classes = module.into_iter().flat_map(|it| it.members.values());
        let class = classes
            .find(|it| it.members.get(name).is_some_and(|value| value.sites.iter().any(is_same)));
        let symbol = class.and_then(|it| self.layout.class(&it.sites.first()?.key));
        symbol.map_or_else(Annotation::incomplete, |it| it.clone().into())
    }
}

pub fn class_variable(annotation: Annotation) -> Annotation {
    Annotation::generic("typing.ClassVar", vec![annotation])
}
