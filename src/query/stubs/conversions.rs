//! What each binding library makes of a native type.

use super::annotation::Annotation;
use super::describe::Describer;
use super::written;
use crate::model::{Key, Site};
use crate::query::locations::prefer;
use crate::sema::exports::Gives;
use crate::sema::ty::{Collection, NamedType, Scalar, Syntax, Ty};
use crate::source::{limits, words};

/// Which way a value goes. A library takes more than it gives: any sequence for a vector, which comes back as a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    In,
    Out,
}

pub struct Converter<'c, 'a> {
    pub describer: &'c Describer<'c, 'a>,
    /// The definition whose types they are.
    pub site: &'c Site,
}

/// NumPy's type for the element of `py::array_t<float>` or `nb::ndarray<nb::numpy, float, nb::ndim<2>>`.
fn element_type(arguments: &str) -> Annotation {
    let element = |argument: &str| match argument.trim_end_matches("_t") {
        "float" => Some("float32".to_owned()),
        "double" => Some("float64".to_owned()),
        "int" => Some("int32".to_owned()),
        "bool" => Some("bool_".to_owned()),
        sized @ ("int8" | "int16" | "int32" | "int64" | "uint8" | "uint16" | "uint32"
        | "uint64") => Some(sized.to_owned()),
        _ => None,
    };
    let found = arguments.split(',').find_map(element);
    found.map_or_else(Annotation::incomplete, |it| Annotation::of(&format!("numpy.{it}")))
}

fn array(arguments: &str, way: Way) -> Annotation {
    match way {
        Way::In => Annotation::of("numpy.typing.ArrayLike"),
        Way::Out => Annotation::generic("numpy.typing.NDArray", vec![element_type(arguments)]),
    }
}

/// Python's own type that a wrapper stands for: `py::dict`, `nb::int_`, `PyDict`.
#[rustfmt::skip]
pub fn wrapped(name: &str) -> Option<Annotation> {
    let lower = name.strip_prefix("Py").unwrap_or(name).trim_end_matches('_').to_lowercase();
    let python = match lower.as_str() {
        "int" | "long" => "int",
        "string" => "str",
        "type_object" => "type",
        "function" | "callable" => "Callable",
        "sequence" => "Sequence",
        "iterable" => "Iterable",
        "iterator" => "Iterator",
        "mapping" => "Mapping",
        "module" => return Some(Annotation::of("types.ModuleType")),
        "buffer" => return Some(Annotation::of("typing_extensions.Buffer")),
        "float" | "bool" | "bytes" | "bytearray" | "list" | "tuple" | "dict" | "set" | "frozenset" | "slice"
        | "type" | "complex" | "memoryview" => &lower,
        _ => return None,
    };
    Some(written::annotation(python, &|_| None))
}

/// A type of the standard library, of a binding library, or of one that it has conversions for.
fn of_library(class: &NamedType, dialect: &str, way: Way) -> Option<Annotation> {
    let name = class.name.name();
    let path = || match way {
        Way::In if dialect == "pybind11" => {
            written::annotation("str | bytes | os.PathLike", &|_| None)
        }
        Way::In => written::annotation("str | os.PathLike", &|_| None),
        Way::Out => Annotation::of("pathlib.Path"),
    };
    if class.place.syntax == Syntax::Rust {
        return match name {
            "PathBuf" if way == Way::In => Some(path()),
            "PyBackedStr" => Some(Annotation::of("str")),
            _ if name.starts_with("PyArray") || name.starts_with("PyReadonlyArray") => {
                Some(array("", Way::Out))
            }
            _ if name.starts_with("Py") => wrapped(name),
            _ => None,
        };
    }
    let has = |word: &str| words(&class.arguments).any(|it| it == word);
    match (class.name.qualifier()?, name) {
        ("py" | "pybind11", "array" | "array_t") => Some(array(&class.arguments, way)),
        ("nb" | "nanobind", "ndarray") if has("pytorch") && way == Way::Out => {
            Some(Annotation::of("torch.Tensor"))
        }
        ("nb" | "nanobind", "ndarray") if has("numpy") || way == Way::In => {
            Some(array(&class.arguments, way))
        }
        ("py" | "pybind11" | "nb" | "nanobind" | "typing", _) => wrapped(name),
        ("Eigen", _)
            if !class.arguments.contains("Sparse")
                && ["Matrix", "Vector", "Array", "Ref"].iter().any(|it| name.starts_with(it)) =>
        {
            Some(array(&class.arguments, way))
        }
        ("std", "complex") => Some(Annotation::of("complex")),
        ("filesystem" | "fs", "path") => Some(path()),
        ("at" | "torch" | "c10", "Tensor") => Some(Annotation::of("torch.Tensor")),
        ("at" | "torch" | "c10", "ScalarType" | "Dtype") => Some(Annotation::of("torch.dtype")),
        ("at" | "torch" | "c10", "IntArrayRef") => {
            Some(Annotation::generic("collections.abc.Sequence", vec![Annotation::of("int")]))
        }
        _ => None,
    }
}

impl Converter<'_, '_> {
    pub fn of(&self, ty: &Ty, way: Way) -> Annotation {
        self.convert(ty, way, limits::ALIASES)
    }

    /// The type of what a function gives. If one of its results is not known, none is stated.
    pub fn of_results(&self, results: &[Gives]) -> Annotation {
        let one = |gives: &Gives| match gives {
            Gives::Type(ty) => self.of(ty, Way::Out),
            Gives::Instance(class) => self.instance(class).unwrap_or_else(Annotation::incomplete),
        };
        let all: Vec<Annotation> = results.iter().map(one).collect();
        if all.iter().any(Annotation::is_incomplete) {
            Annotation::incomplete()
        } else {
            Annotation::union(all)
        }
    }

    fn instance(&self, class: &Key) -> Option<Annotation> {
        Some(self.describer.layout.class(class)?.clone().into())
    }

    /// `aliases` says how many more of them are looked through.
    fn convert(&self, ty: &Ty, way: Way, aliases: usize) -> Annotation {
        let inner = |ty: &Ty| self.convert(ty, way, aliases);
        let by_way = |taken: &str, given: &str, arguments| {
            Annotation::generic(if way == Way::In { taken } else { given }, arguments)
        };
        let is_rust = self.site.key.dialect == "pyo3";
        if let Some(class) = self.describer.bound_container(ty, self.site) {
            return match way {
                Way::In => Annotation::union([class.clone().into(), Annotation::incomplete()]),
                Way::Out => class.clone().into(),
            };
        }
        match ty {
            Ty::Unknown => Annotation::incomplete(),
            Ty::Any => by_way("object", "typing.Any", Vec::new()),
            Ty::Nothing => Annotation::none(),
            Ty::Scalar(Scalar::Truth) => Annotation::of("bool"),
            Ty::Scalar(Scalar::Integer(_)) => Annotation::of("int"),
            Ty::Scalar(Scalar::Real(_)) => Annotation::of("float"),
            Ty::Scalar(Scalar::Text | Scalar::Character) => Annotation::of("str"),
            // A `void*` is a capsule, or anything that a caster makes of it.
            Ty::Pointer(target) if **target == Ty::Nothing => Annotation::incomplete(),
            Ty::Pointer(target) => inner(target),
            Ty::Optional(value) => inner(value).or_none(),
            // PyO3 gives a `Vec<u8>` as a list or as bytes, by its version.
            Ty::List(_, item)
                if is_rust && way == Way::Out && **item == Ty::Scalar(Scalar::Integer(1)) =>
            {
                Annotation::incomplete()
            }
            Ty::List(Collection::Sequence, item) => {
                by_way("collections.abc.Sequence", "list", vec![inner(item)])
            }
            Ty::List(Collection::Set, item) => {
                by_way("collections.abc.Set", "set", vec![inner(item)])
            }
            Ty::List(Collection::Iterable, item) => {
                Annotation::generic("collections.abc.Iterable", vec![inner(item)])
            }
            Ty::List(Collection::Iterator, item) => {
                Annotation::generic("collections.abc.Iterator", vec![inner(item)])
            }
            Ty::Tuple(items) => Annotation::generic("tuple", items.iter().map(inner).collect()),
            Ty::Map(key, value) => {
                by_way("collections.abc.Mapping", "dict", vec![inner(key), inner(value)])
            }
            Ty::Union(members) => Annotation::union(members.iter().map(inner)),
            Ty::Function(parameters, result) => {
                let back = if way == Way::In { Way::Out } else { Way::In };
                let parameters =
                    parameters.iter().map(|it| self.convert(it, back, aliases)).collect();
                // What a callback returns for a `void` is dropped.
                let result = if way == Way::In && **result == Ty::Nothing {
                    Annotation::of("object")
                } else {
                    inner(result)
                };
                Annotation::generic(
                    "collections.abc.Callable",
                    vec![Annotation::List(parameters), result],
                )
            }
            Ty::Class(class) => {
                self.class(class, way, aliases).unwrap_or_else(Annotation::incomplete)
            }
        }
    }

    fn class(&self, class: &NamedType, way: Way, aliases: usize) -> Option<Annotation> {
        let Describer { sema, .. } = self.describer;
        let known = of_library(class, &self.site.key.dialect, way);
        // A project may have a `PyDict` of its own.
        if known.is_some() && class.place.syntax != Syntax::Rust {
            return known;
        }
        if self.site.key.table().is_registry() {
            return self.describer.object_class(class).filter(|_| way == Way::Out);
        }
        let mut keys = match class.name.written.as_str() {
            "Self" => vec![Key {
                name: Key::owner_name(&self.site.key.name).to_owned(),
                ..self.site.key.clone()
            }],
            _ => sema.exports.classes_for(class, &self.site.key),
        };
        // One source may be built into several modules.
        prefer(&mut keys, |it| it.container == self.site.key.container);
        match &keys[..] {
            [] if known.is_some() => known,
            [] => Some(self.convert(
                &class.alias_or(&sema.cpp, &Ty::Unknown)?,
                way,
                aliases.checked_sub(1)?,
            )),
            [key] if way == Way::In => {
                let others = self.describer.converted_from(key).into_iter();
                let others = others.map(|ty| self.convert_plainly(&ty, aliases));
                Some(Annotation::union([self.instance(key)?].into_iter().chain(others)))
            }
            [key] => self.instance(key),
            _ => None,
        }
    }

    /// A type that is converted to a class. Conversions do not follow one another.
    fn convert_plainly(&self, ty: &Ty, aliases: usize) -> Annotation {
        match ty.pointee() {
            Ty::Class(_) => self.convert(ty, Way::Out, aliases),
            _ => aliases
                .checked_sub(1)
                .map_or_else(Annotation::incomplete, |left| self.convert(ty, Way::In, left)),
        }
    }
}
