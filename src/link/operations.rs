//! MLIR's operations in TableGen: which record declares which name.

use super::linker::{Declared, Linker};
use crate::model::tablegen::{Record, Value};
use crate::model::{FileId, Site, Tag};
use crate::source::limits;
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// Names with their values: a string, or the name of a record.
type Bindings<'a> = FxHashMap<&'a str, String>;

struct Records<'a, 'l> {
    linker: &'l Linker<'a>,
    by_name: FxHashMap<(bool, &'a str), Vec<(FileId, &'a Record)>>,
    /// What one record may still cost. Classes may derive from each other in a circle.
    fuel: Cell<usize>,
}

impl<'a> Records<'a, '_> {
    fn find(&self, from: FileId, is_class: bool, name: &str) -> Option<&'a Record> {
        let named = self.by_name.get(&(is_class, name))?.clone();
        self.linker.nearest(from, named, |(file, _)| *file).first().map(|(_, record)| *record)
    }

    fn spend(&self) -> Option<()> {
        self.fuel.get().checked_sub(1).map(|rest| self.fuel.set(rest))
    }

    /// Collects the fields of a record, its superclasses' first.
    fn instantiate(
        &self,
        from: FileId,
        record: &'a Record,
        arguments: Vec<Option<String>>,
        fields: &mut Bindings<'a>,
    ) -> Option<()> {
        self.spend()?;
        let (mut scope, mut arguments) = (Bindings::default(), arguments.into_iter());
        for (name, default) in &record.parameters {
            let value =
                arguments.next().unwrap_or_else(|| self.evaluate(from, default, &scope, fields));
            scope.insert(name, value.unwrap_or_else(|| "?".to_owned()));
        }
        for (parent, arguments) in &record.parents {
            let arguments: Vec<_> =
                arguments.iter().map(|value| self.evaluate(from, value, &scope, fields)).collect();
            // MLIR's own base class need not be in the workspace.
            if let ("Op", [Some(dialect), Some(mnemonic), ..]) = (parent.as_str(), &arguments[..]) {
                fields.extend([("opDialect", dialect.clone()), ("opName", mnemonic.clone())]);
            } else if let Some(class) = self.find(from, true, parent) {
                self.instantiate(from, class, arguments, fields);
            }
        }
        for (name, value) in &record.fields {
            let value = self.evaluate(from, value, &scope, fields);
            fields.extend(value.map(|value| (name.as_str(), value)));
        }
        Some(())
    }

    fn field(&self, from: FileId, record: &str, name: &str) -> Option<String> {
        let mut fields = Bindings::default();
        self.instantiate(from, self.find(from, false, record)?, Vec::new(), &mut fields);
        fields.remove(name)
    }

    fn evaluate(
        &self,
        from: FileId,
        value: &Value,
        scope: &Bindings,
        fields: &Bindings,
    ) -> Option<String> {
        let evaluate = |value: &Value| self.evaluate(from, value, scope, fields);
        let text = match value {
            Value::Text(text) => text.clone(),
            Value::Name(name) => {
                scope.get(name.as_str()).or(fields.get(name.as_str())).unwrap_or(name).clone()
            }
            Value::Concat(parts) => parts.iter().map(evaluate).collect::<Option<String>>()?,
            Value::Field(record, name) => self.field(from, &evaluate(record)?, name)?,
            Value::Operator(operator, arguments) => {
                match (
                    operator.as_str(),
                    &arguments.iter().map(evaluate).collect::<Option<Vec<_>>>()?[..],
                ) {
                    ("subst", [old, new, text]) if !old.is_empty() => text.replace(old, new),
                    ("tolower", [text]) => text.to_lowercase(),
                    ("toupper", [text]) => text.to_uppercase(),
                    _ => return None,
                }
            }
            Value::Other => return None,
        };
        Some(text).filter(|text| text.len() <= limits::KEY_BYTES)
    }

    fn declared(&self, file: FileId, record: &'a Record) -> Option<Declared> {
        let mut fields = Bindings::default();
        self.fuel.set(limits::LINK_DEPTH * 8);
        self.instantiate(file, record, Vec::new(), &mut fields);
        let dialect = self.field(file, fields.get("opDialect")?, "name")?;
        let name = format!("{dialect}.{}", fields.get("opName")?);
        (!name.contains('?')).then(|| Declared {
            name,
            summary: fields.remove("summary"),
            file,
            span: record.span,
        })
    }
}

impl Linker<'_> {
    /// Every operation that the workspace declares. A class may compute any name, so no text search
    /// can choose among the files.
    pub fn operations(&self) -> &[Declared] {
        self.operations.get_or_init(|| {
            let all: Vec<_> = self
                .search(Tag::Record.of(""))
                .flat_map(|(file, facts)| facts.records.iter().map(move |record| (file, record)))
                .collect();
            let mut records =
                Records { linker: self, by_name: FxHashMap::default(), fuel: Cell::new(0) };
            for &(file, record) in &all {
                records
                    .by_name
                    .entry((record.is_class, &record.name))
                    .or_default()
                    .push((file, record));
            }
            all.into_iter()
                .filter(|(_, record)| !record.is_class)
                .filter_map(|(file, record)| records.declared(file, record))
                .collect()
        })
    }

    pub(super) fn operation_records(&self, name: &str) -> Vec<Site> {
        self.operations()
            .iter()
            .filter(|declared| declared.name == name)
            .map(Declared::site)
            .collect()
    }
}
