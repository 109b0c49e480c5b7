//! The operations, types, attributes, enums, interfaces, dialects and passes of a workspace, under
//! each name that some language has for them.

use super::library::Spot;
use crate::model::{Container, FileId, Key, Kind, Role, Site, Table};
use crate::syntax::python::is_keyword;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// A record that MLIR generates code from.
#[derive(Clone, Debug)]
pub struct Declared {
    pub kind: Kind,
    /// Its key: `pix.blur`, `!pix.image`, `#pix.mode`, a dialect's name or a pass's flag. What IR has
    /// no name for goes by its C++ name.
    pub name: String,
    pub record: String,
    pub spot: Spot,
    /// The name of its dialect. Enums, interfaces and passes belong to none.
    pub dialect: Option<String>,
    /// As in `mlir::pix`. A pass's code goes into whichever namespace includes it.
    pub namespace: Option<String>,
    /// The C++ names that are generated for it, its class first.
    pub cpp_names: Vec<String>,
}

impl Declared {
    /// Separate programs in one workspace may have the same name, so a key has its record's file.
    pub fn key(&self) -> Key {
        let container = Container { table: Table::Mlir, module: Some(self.spot.file) };
        Key::new(&self.name, self.kind, container, Key::MLIR)
    }

    pub fn site(&self) -> Site {
        Site::new(self.key(), Role::Definition, self.spot.file, self.spot.span)
    }

    /// The name of the Python function that builds an operation: `load_tile` for `pix.load.tile`.
    pub fn python_builder(&self) -> Option<String> {
        let dialect = self.dialect.as_ref().filter(|_| self.kind == Kind::Operation)?;
        let short = self.name.strip_prefix(dialect)?.strip_prefix('.')?;
        let name = short.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        Some(if is_reserved(&name) { format!("{name}_") } else { name })
    }
}

/// Whether the generator puts an underscore after a name, as in `yield_`: it is a keyword, or one that the
/// generated code uses itself.
#[rustfmt::skip]
fn is_reserved(name: &str) -> bool {
    is_keyword(name) || name.starts_with("_ods_") || name.ends_with("_ods") || matches!(name,
        "callable" | "issubclass" | "type" | "attributes" | "create" | "context" | "ip" | "operands"
        | "print" | "get_asm" | "loc" | "verify" | "regions" | "results" | "self" | "operation")
}

/// The positions of the declarations that have each name.
#[derive(Default)]
struct ByName(FxHashMap<String, Vec<usize>>);

impl ByName {
    fn add(&mut self, name: &str, position: usize) {
        self.0.entry(name.to_owned()).or_default().push(position);
    }

    fn of(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
pub struct Declarations {
    /// The evaluation ran out of steps, so some are missing.
    pub is_partial: bool,
    all: Vec<Declared>,
    by_name: ByName,
    by_cpp_name: ByName,
    /// Only Python asks for it.
    by_builder: OnceLock<ByName>,
}

impl Declarations {
    pub(super) fn new(all: Vec<Declared>, is_partial: bool) -> Declarations {
        let mut declarations = Declarations::default();
        for (position, declared) in all.iter().enumerate() {
            declarations.by_name.add(&declared.name, position);
            for name in &declared.cpp_names {
                declarations.by_cpp_name.add(name, position);
            }
        }
        Declarations { all, is_partial, ..declarations }
    }

    pub fn all(&self) -> &[Declared] {
        &self.all
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Declared> + use<'_> {
        self.by_name.of(name).iter().map(|position| &self.all[*position])
    }

    pub fn of_key<'d>(&'d self, key: &Key) -> Vec<&'d Declared> {
        self.named(&key.name).filter(|declared| declared.key().same(key)).collect()
    }

    /// `name` has no namespace.
    pub fn with_cpp_name(&self, name: &str) -> impl Iterator<Item = &Declared> + use<'_> {
        self.by_cpp_name.of(name).iter().map(|position| &self.all[*position])
    }

    /// `name` may end in an underscore that the operation's does not have.
    pub fn with_builder(&self, name: &str) -> impl Iterator<Item = &Declared> + use<'_> {
        let positions = self.by_builder.get_or_init(|| {
            let mut positions = ByName::default();
            for (position, declared) in self.all.iter().enumerate() {
                if let Some(builder) = declared.python_builder() {
                    positions.add(builder.trim_end_matches('_'), position);
                }
            }
            positions
        });
        positions.of(name.trim_end_matches('_')).iter().map(|position| &self.all[*position])
    }

    pub fn in_file(&self, file: FileId) -> impl Iterator<Item = &Declared> {
        self.all.iter().filter(move |declared| declared.spot.file == file)
    }

    pub fn at(&self, spot: Spot) -> impl Iterator<Item = &Declared> {
        self.all.iter().filter(move |declared| declared.spot == spot)
    }
}
