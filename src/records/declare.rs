//! Which records are MLIR's, and how `mlir-tblgen` names what it makes of each.

use super::declared::{Declarations, Declared};
use super::evaluator::Evaluator;
use super::library::RecordFiles;
use super::statements::{Records, WantedRecords};
use super::value::Record;
use crate::model::{Kind, Qualified};
use crate::source::limits;
use bumpalo::Bump;

/// The base classes that make a record one of MLIR's.
pub const BASES: [&str; 8] =
    ["Op", "TypeDef", "AttrDef", "EnumInfo", "EnumAttrInfo", "Interface", "Dialect", "PassBase"];

/// What a record is called, where its kind and place are known.
struct RecordNaming<'a> {
    /// Nothing, if IR has no name for it.
    name: Option<String>,
    dialect: Option<&'a str>,
    namespace: Option<&'a str>,
    cpp_names: Vec<String>,
}

impl RecordFiles<'_> {
    pub fn declarations(&self) -> Declarations {
        self.deriving(&BASES)
    }

    /// The passes alone, which are few.
    pub fn passes(&self) -> Declarations {
        self.deriving(&["PassBase"])
    }

    fn deriving(&self, bases: &[&str]) -> Declarations {
        if self.is_empty() {
            return Declarations::default();
        }
        let arena = Bump::new();
        let mut records = Records::new(self, &arena, WantedRecords::Deriving(bases));
        let declared = records
            .candidates(bases)
            .into_iter()
            .filter_map(|record| records.evaluator.declared(record));
        let declared: Vec<Declared> = declared.collect();
        tracing::debug!(
            declared = declared.len(),
            steps = records.evaluator.budget.steps(),
            "evaluated"
        );
        Declarations::new(declared, records.evaluator.budget.is_exhausted())
    }
}

impl<'a> Evaluator<'a> {
    pub fn kind_of(&self, record: &'a Record<'a>) -> Option<Kind> {
        self.classes_of(record).find_map(|class| match class {
            "Op" => Some(Kind::Operation),
            "TypeDef" => Some(Kind::Type),
            "AttrDef" => Some(Kind::Attribute),
            "EnumInfo" | "EnumAttrInfo" => Some(Kind::Enum),
            "Interface" => Some(Kind::Interface),
            "Dialect" => Some(Kind::Dialect),
            "PassBase" => Some(Kind::Pass),
            _ => None,
        })
    }

    pub fn declared(&self, record: &'a Record<'a>) -> Option<Declared> {
        let spot = record.spot?;
        let kind = self.kind_of(record)?;
        let naming = match kind {
            Kind::Operation => self.operation(record),
            Kind::Type => self.type_or_attribute(record, '!'),
            Kind::Attribute => self.type_or_attribute(record, '#'),
            Kind::Enum => self.enumeration(record),
            Kind::Interface => self.interface(record),
            Kind::Dialect => self.dialect(record),
            _ => self.pass(record),
        }?;
        let namespace = naming.namespace.map(|it| it.trim_start_matches(':').to_owned());
        let in_cpp = || Qualified::new(&naming.cpp_names[0], namespace.clone().unwrap_or_default());
        let name = naming.name.unwrap_or_else(|| in_cpp().full());
        (name.len() <= limits::KEY_BYTES).then(|| Declared {
            kind,
            name,
            record: record.name.to_owned(),
            spot,
            dialect: naming.dialect.map(str::to_owned),
            namespace,
            cpp_names: naming.cpp_names,
        })
    }

    fn namespace(&self, record: &'a Record<'a>) -> Option<&'a str> {
        self.field(record, "cppNamespace").text()
    }

    /// `def Pix_BlurOp : Op<Pix_Dialect, "blur">` is `pix.blur`, and the class `BlurOp`.
    fn operation(&self, record: &'a Record<'a>) -> Option<RecordNaming<'a>> {
        let owner = self.field(record, "opDialect").record()?;
        let dialect = self.field(owner, "name").text()?;
        let short = self.field(record, "opName").text()?;
        let class = match record.name.split_once('_') {
            Some((class, "")) => class,
            Some((prefix, class)) if !prefix.is_empty() => class,
            _ => record.name,
        };
        Some(RecordNaming {
            name: Some(if dialect.is_empty() {
                short.into()
            } else {
                format!("{dialect}.{short}")
            }),
            dialect: Some(dialect),
            namespace: self.namespace(record).or(self.namespace(owner)).or(Some(dialect)),
            cpp_names: ["", "Adaptor", "GenericAdaptor"].map(|end| [class, end].concat()).into(),
        })
    }

    fn type_or_attribute(&self, record: &'a Record<'a>, sigil: char) -> Option<RecordNaming<'a>> {
        let owner = self.field(record, "dialect").record()?;
        let dialect = self.text(owner, "name")?;
        Some(RecordNaming {
            name: self.text(record, "mnemonic").map(|it| format!("{sigil}{dialect}.{it}")),
            dialect: Some(dialect),
            namespace: self.namespace(owner).or(Some(dialect)),
            cpp_names: vec![self.text(record, "cppClassName")?.to_owned()],
        })
    }

    fn enumeration(&self, record: &'a Record<'a>) -> Option<RecordNaming<'a>> {
        let class = self.text(record, "className")?;
        let mut cpp_names = vec![class.to_owned()];
        for (field, verb) in
            [("symbolToStringFnName", "stringify"), ("stringToSymbolFnName", "symbolize")]
        {
            cpp_names.push(self.text(record, field).map_or([verb, class].concat(), str::to_owned));
        }
        if self.field(record, "genSpecializedAttr").integer() == Some(1) {
            cpp_names.push(format!("{class}Attr"));
        }
        let namespace = self.namespace(record).or(Some(""));
        Some(RecordNaming { name: None, dialect: None, namespace, cpp_names })
    }

    fn interface(&self, record: &'a Record<'a>) -> Option<RecordNaming<'a>> {
        // `DeclareOpInterfaceMethods<I>` derives from an interface, but only refers to one.
        if self.is_a(record, "DeclareInterfaceMethods") {
            return None;
        }
        let cpp_names = vec![self.text(record, "cppInterfaceName")?.to_owned()];
        let namespace = self.namespace(record).or(Some(""));
        Some(RecordNaming { name: None, dialect: None, namespace, cpp_names })
    }

    /// `def Pix_Dialect` is the class `PixDialect`.
    fn dialect(&self, record: &'a Record<'a>) -> Option<RecordNaming<'a>> {
        let name = self.text(record, "name")?;
        Some(RecordNaming {
            name: Some(name.to_owned()),
            dialect: Some(name),
            namespace: self.namespace(record).or(Some(name)),
            cpp_names: vec![record.name.replace('_', "")],
        })
    }

    fn pass(&self, record: &'a Record<'a>) -> Option<RecordNaming<'a>> {
        let name = record.name;
        let capitals = record.name.to_ascii_uppercase();
        let mut cpp_names = vec![
            format!("{name}Base"),
            format!("register{name}"),
            format!("register{name}Pass"),
            format!("GEN_PASS_DEF_{capitals}"),
            format!("GEN_PASS_DECL_{capitals}"),
        ];
        // With `let constructor = "pix::createBlurPass()"`, the project writes that function itself.
        match self.text(record, "constructor") {
            Some(call) => {
                let callee = Qualified::name_in(call.split('(').next().unwrap_or(call)).trim();
                if callee.starts_with("create") {
                    cpp_names.push(callee.to_owned());
                }
            }
            None => cpp_names.push(format!("create{name}")),
        }
        if self.field(record, "options").list().is_some_and(|options| !options.is_empty()) {
            cpp_names.push(format!("{name}Options"));
        }
        let name = Some(self.text(record, "argument")?.to_owned());
        Some(RecordNaming { name, dialect: None, namespace: None, cpp_names })
    }
}
