//! A class: its bases, and the members that its binding library adds.

use super::annotation::{Annotation, Symbol};
use super::conversions::{Way, wrapped};
use super::describe::{Describer, Scope, class_variable, doc_of, form_of};
use super::items::{Class, Item, Items, Overload, Parameter, Receiver, is_identifier};
use super::layout::Entry;
use super::written;
use crate::model::{Definition, Key, Kind, MemberForm, Passing, Site};
use crate::sema::exports::{Gives, OwnerGap};
use crate::sema::ty::Ty;
use crate::syntax::python::stated_signature;

/// What pybind11's `enum_` has. A head with no parentheses is a property.
const ENUMERATION: &[&str] = &[
    "__init__(value: int) -> None",
    "__int__() -> int",
    "__index__() -> int",
    "__members__ -> dict[str, Self]",
    "name -> str",
    "value -> int",
];

/// What `bind_vector` makes in both libraries.
const VECTOR: &[&str] = &[
    "__init__() -> None",
    "__init__(other: Self, /) -> None",
    "__init__(items: Iterable[Taken], /) -> None",
    "__bool__() -> bool",
    "__len__() -> int",
    "__iter__() -> Iterator[Given]",
    "__getitem__(index: int, /) -> Given",
    "__getitem__(part: slice, /) -> Self",
    "__setitem__(index: int, item: Taken, /) -> None",
    "__setitem__(part: slice, items: Self, /) -> None",
    "__delitem__(index: int, /) -> None",
    "__delitem__(part: slice, /) -> None",
    "clear() -> None",
];

const PYBIND11_VECTOR: &[&str] = &[
    "append(x: Taken) -> None",
    "extend(L: Self) -> None",
    "extend(L: Iterable[Taken]) -> None",
    "insert(i: int, x: Taken) -> None",
    "pop() -> Given",
    "pop(i: int) -> Given",
];

const NANOBIND_VECTOR: &[&str] = &[
    "__setitem__(part: slice, items: Iterable[Taken], /) -> None",
    "append(item: Taken, /) -> None",
    "extend(items: Self, /) -> None",
    "extend(items: Iterable[Taken], /) -> None",
    "insert(index: int, item: Taken, /) -> None",
    "pop(index: int = -1) -> Given",
];

const MAP: &[&str] = &[
    "__init__() -> None",
    "__bool__() -> bool",
    "__len__() -> int",
    "__contains__(key: Key, /) -> bool",
    "__contains__(key: object, /) -> bool",
    "__iter__() -> Iterator[Key]",
    "__getitem__(key: Key, /) -> Given",
    "__setitem__(key: Key, value: Taken, /) -> None",
    "__delitem__(key: Key, /) -> None",
    "items() -> Unknown",
    "keys() -> Unknown",
    "values() -> Unknown",
];

const NANOBIND_MAP: &[&str] = &[
    "__init__(other: Self, /) -> None",
    "__init__(items: dict[Key, Taken], /) -> None",
    "clear() -> None",
    "update(other: Self, /) -> None",
    "update(items: dict[Key, Taken], /) -> None",
];

/// The names in a binding that are no attributes of their class.
const HOOKS: &[&str] = &[
    "__cinit__",
    "__dealloc__",
    "__getbuffer__",
    "__releasebuffer__",
    "__traverse__",
    "__clear__",
    "__richcmp__",
    "__concat__",
    "__repeat__",
    "__inplace_concat__",
    "__inplace_repeat__",
];

/// The items of some heads, in which `names` says what `Self` and the like are.
fn library_items(heads: &[&str], names: &[(&str, Annotation)]) -> Items {
    let names =
        &|name: &str| names.iter().find(|(it, _)| *it == name).map(|(_, meant)| meant.clone());
    let mut items = Items::new();
    for head in heads {
        let (name, _) = head.split_once(['(', ' ']).unwrap_or_default();
        if let Some(stated) = head[name.len()..].strip_prefix(" -> ") {
            let getter = written::annotation(stated, names);
            let item = match name {
                "__members__" => Item::Variable { annotation: class_variable(getter), doc: None },
                _ => Item::Property { getter, setter: None, doc: None },
            };
            items.insert(name.to_owned(), item);
        } else if let Item::Function(_, overloads) =
            items.entry(name.to_owned()).or_insert(Item::Function(Receiver::Instance, Vec::new()))
        {
            overloads.push(written::overload(&stated_signature(&format!("def {head}")), names));
        }
    }
    items
}

/// `enum.IntEnum` or `ValueError`, as a binding names its base.
fn python_base(name: &str) -> Option<Annotation> {
    let is_enum = matches!(name, "enum.Enum" | "enum.IntEnum" | "enum.Flag" | "enum.IntFlag");
    if is_enum { Some(Annotation::of(name)) } else { written::exception(name) }
}

/// Makes of the names that a library calls itself what Python sees of them.
fn replace_hooks(items: &mut Items) {
    if items.contains_key("__richcmp__") {
        for name in ["eq", "ne", "lt", "le", "gt", "ge"] {
            items.extend(library_items(&[&format!("__{name}__(other: object, /) -> bool")], &[]));
        }
    }
    // Cython gives `__cinit__` the arguments of `__new__`, and ignores them if it takes none.
    if let Some(Item::Function(_, overloads)) = items.remove("__cinit__")
        && !items.contains_key("__init__")
        && overloads.iter().any(|it| !it.parameters.is_empty())
    {
        items.insert("__new__".to_owned(), Item::Function(Receiver::Class, overloads));
    }
    items.retain(|name, _| !HOOKS.contains(&name.as_str()));
}

impl Describer<'_, '_> {
    pub fn class(&self, outer: Scope, name: &str, entry: &Entry) -> Class {
        let site =
            entry.sites.iter().find(|it| it.key.kind == Kind::Type).unwrap_or(&entry.sites[0]);
        let path = outer.class.map_or(name.to_owned(), |it| format!("{}.{name}", it.path));
        let symbol = Symbol { module: outer.module.to_owned(), path };
        let instance = Annotation::from(symbol.clone());
        let scope = Scope { class: Some(&symbol), is_enum: false, ..outer };
        let definition = site.definition();
        let is_enumeration = definition.is_some_and(|it| it.is_enumeration);
        let mut class = Class {
            doc: doc_of(&entry.sites).or_else(|| self.compiled_doc(site)),
            is_final: form_of(site) == MemberForm::Final,
            // What adds methods to an unknown class adds no value to an enumeration.
            is_open: if is_enumeration {
                self.has_own_gap(&site.key.name)
            } else {
                self.has_gap(scope, &site.key.name)
            },
            ..Class::default()
        };

        let mut implied = Items::new();
        let stated_base = definition.and_then(|it| it.appearance().python_base.as_deref());
        let container =
            self.sema.exports.container_of(&site.key).filter(|_| site.key.dialect != "swig");
        if let Some(base) = stated_base {
            // No class can derive from both an enumeration and an unknown base.
            class.bases.extend(python_base(base).filter(|_| !(is_enumeration && class.is_open)));
            class.is_open |= class.bases.is_empty();
        } else if site.key.dialect == "cython" {
            self.add_compiled_bases(scope, site, &mut class);
        } else {
            self.add_native_bases(site, container.is_some(), &mut class);
            // PyO3 makes a constructor for each variant that has fields.
            if site.key.dialect == "pyo3" && outer.class.is_some() {
                implied.insert("__new__".to_owned(), self.variant_constructor(entry));
            } else if is_enumeration {
                implied = library_items(ENUMERATION, &[("Self", instance.clone())]);
            }
        }
        if let Some(container) = &container {
            implied = self.container_items(site, container, &instance);
        }

        let is_enum = is_enumeration && stated_base.is_some() && !class.is_open;
        class.items = self.items(Scope { is_enum, ..scope }, entry);
        replace_hooks(&mut class.items);
        if container.is_some() {
            // The facts of `bind_vector` have only names, of which `count` and `remove` need an `operator==`.
            let is_implied = |it: &Site| it.definition() == Some(&Definition::default());
            class.items.retain(|name, _| {
                entry.members.get(name).is_none_or(|it| !it.sites.iter().all(is_implied))
            });
        }
        for (name, item) in implied {
            match (class.items.get_mut(&name), item) {
                (Some(Item::Function(_, overloads)), Item::Function(_, more)) => {
                    overloads.extend(more)
                }
                (Some(_), _) => {}
                (None, item) => _ = class.items.insert(name, item),
            }
        }
        // A base that is not known also stands for operators, and for the attributes of the class itself.
        class.bases.extend(class.is_open.then(Annotation::incomplete));
        class.is_open |= container.is_some();
        class
    }

    fn add_native_bases(&self, site: &Site, is_container: bool, class: &mut Class) {
        let lineage = self.sema.exports.direct_bases(&site.key);
        for base in &lineage.classes[1..] {
            match self.layout.class(base) {
                Some(symbol) => class.bases.push(symbol.clone().into()),
                None => class.is_open = true,
            }
        }
        let is_with_metaclass = matches!(site.key.dialect.as_str(), "pybind11" | "nanobind");
        class.has_metaclass = is_with_metaclass && class.bases.is_empty();
        // `#[pyclass(extends = PyValueError)]`
        let stated = site.definition().and_then(|it| it.classes.get(1)).map_or("", |it| it.name());
        let builtin =
            stated.strip_prefix("Py").and_then(|it| written::exception(it).or_else(|| wrapped(it)));
        if let Some(base) = builtin.filter(|_| site.key.dialect == "pyo3" && class.bases.is_empty())
        {
            return class.bases.push(base);
        }
        let is_unexplained = |gap: &OwnerGap| !(is_container && *gap == OwnerGap::OpenClass);
        class.is_open |= lineage.gaps.iter().any(is_unexplained);
    }

    /// It takes the variant's fields, in their order.
    fn variant_constructor(&self, variant: &Entry) -> Item {
        let mut fields: Vec<&Site> = variant.members.values().flat_map(|it| &it.sites).collect();
        fields.sort_by_key(|it| it.span);
        let parameter = |field: &Site| {
            let annotation = match &self.sema.exports.gives(field)[..] {
                [Gives::Type(ty)] => self.converter(field).of(ty, Way::In),
                _ => Annotation::incomplete(),
            };
            let name = Key::last_name(&field.key.name).to_owned();
            Parameter { name, passing: Passing::PositionOrKeyword, annotation, default: None }
        };
        let mut parameters: Vec<Parameter> = fields.into_iter().map(parameter).collect();
        if !parameters.iter().all(|it| is_identifier(&it.name)) {
            parameters = Parameter::any().into();
        }
        Item::Function(
            Receiver::Class,
            vec![Overload { parameters, result: Annotation::incomplete(), doc: None }],
        )
    }

    fn container_items(&self, site: &Site, container: &Ty, instance: &Annotation) -> Items {
        let converter = self.converter(site);
        let is_nanobind = site.key.dialect == "nanobind";
        let (heads, key, item) = match container {
            Ty::List(_, item) if is_nanobind => {
                ([VECTOR, NANOBIND_VECTOR].concat(), &Ty::Unknown, item)
            }
            Ty::List(_, item) => ([VECTOR, PYBIND11_VECTOR].concat(), &Ty::Unknown, item),
            Ty::Map(key, value) if is_nanobind => ([MAP, NANOBIND_MAP].concat(), &**key, value),
            Ty::Map(key, value) => (MAP.to_vec(), &**key, value),
            _ => return Items::new(),
        };
        let names = [
            ("Self", instance.clone()),
            ("Key", converter.of(key, Way::Out)),
            ("Taken", converter.of(item, Way::In)),
            ("Given", converter.of(item, Way::Out)),
        ];
        library_items(&heads, &names)
    }
}
