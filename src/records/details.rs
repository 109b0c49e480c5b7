//! What single answers need of the records: what a name means, a description, and patterns.

use super::declare::BASES;
use super::declared::Declared;
use super::evaluator::{Evaluator, Global};
use super::library::{RecordFiles, SourceId, Spot};
use super::statements::{Records, WantedRecords};
use super::value::{DagArgument, Record, RecordOrigin, RecordValue, Scope};
use crate::model::FileId;
use crate::model::tablegen::{Argument, Expr, Instance, Namespace};
use crate::source::Span;
use bumpalo::Bump;

/// What a record says of itself.
#[derive(Default)]
pub struct Details {
    pub summary: Option<String>,
    pub description: Option<String>,
    /// Its `arguments`, `results`, `parameters`, `cases` and `options`, where it has any.
    pub lists: Vec<(&'static str, Vec<RecordMember>)>,
}

pub struct RecordMember {
    /// Empty, for a result without one.
    pub name: String,
    /// As in `Variadic<I32>`.
    pub constraint: Option<String>,
    /// Where a dag has its name.
    pub spot: Option<Spot>,
}

/// `Option<"radius", "blur-radius", "int", …>`
pub struct PassOption {
    /// The name of its pass's record, and where that stands.
    pub record: String,
    pub pass: Spot,
    /// The member of the pass's C++ class: `radius`.
    pub variable: String,
    pub flag: String,
    /// Where the flag is written.
    pub spot: Spot,
}

impl PassOption {
    pub fn is_of(&self, pass: &Declared) -> bool {
        self.pass == pass.spot && self.record == pass.record
    }
}

/// The fields that name the members of an operation, a type or an attribute.
pub const MEMBER_LISTS: [&str; 5] = ["arguments", "results", "regions", "successors", "parameters"];

impl RecordFiles<'_> {
    /// For each file, where the class, the multiclass or the value is that it means by a name.
    pub fn meanings(
        &self,
        files: &[FileId],
        namespace: Namespace,
        name: &str,
    ) -> Vec<Option<Spot>> {
        let find = |wanted: WantedRecords| -> Vec<Option<Spot>> {
            let arena = Bump::new();
            let records = Records::new(self, &arena, wanted);
            let meant = |file| records.evaluator.meaning(self.source_of(file)?, namespace, name);
            files.iter().copied().map(meant).collect()
        };
        let plain = find(WantedRecords::Deriving(&BASES));
        let may_be_generated = namespace == Namespace::Values && plain.iter().all(Option::is_none);
        if may_be_generated { find(WantedRecords::All) } else { plain }
    }

    /// What `read` makes of the record behind a declaration.
    fn with_record<T: Default>(
        &self,
        declared: &Declared,
        read: impl for<'a> FnOnce(&Evaluator<'a>, &'a Record<'a>) -> T,
    ) -> T {
        let arena = Bump::new();
        let records = Records::new(self, &arena, WantedRecords::Deriving(&BASES));
        match records.all.iter().find(|record| is_record_of(record, declared)) {
            Some(record) => read(&records.evaluator, record),
            None => T::default(),
        }
    }

    pub fn details(&self, declared: &Declared) -> Details {
        self.with_record(declared, |evaluator, record| evaluator.details(record))
    }

    /// All of a record that gets accessors.
    pub fn named_members(&self, declared: &Declared) -> Vec<RecordMember> {
        self.with_record(declared, |evaluator, record| {
            MEMBER_LISTS.iter().flat_map(|list| evaluator.dag_members(record, list)).collect()
        })
    }

    /// The strings that a record gives to its classes, as `"blur"` in `def Blur : Pix_Op<"blur">`.
    pub fn given_strings(&self, declared: &Declared) -> Vec<Spot> {
        self.with_record(declared, |evaluator, record| {
            let RecordOrigin::Def(def, scope) = record.origin else { return Vec::new() };
            let given =
                def.body.parents.iter().flat_map(|parent| evaluator.strings_of(parent, scope));
            given.map(|(_, spot)| spot).collect()
        })
    }

    /// The options of all passes.
    pub fn pass_options(&self) -> Vec<PassOption> {
        let arena = Bump::new();
        let mut records = Records::new(self, &arena, WantedRecords::Deriving(&["PassBase"]));
        let mut all = Vec::new();
        for pass in records.candidates(&["PassBase"]) {
            let options = records.evaluator.field(pass, "options").list().unwrap_or_default();
            all.extend(
                options.iter().filter_map(|it| records.evaluator.option(pass, it.record()?)),
            );
        }
        all
    }

    /// The patterns that match an operation at their root: `def : Pat<(Pix_BlurOp $x), …>`.
    pub fn patterns_of(&self, declared: &Declared) -> Vec<Spot> {
        let arena = Bump::new();
        let wanted = [&BASES[..], &["Pattern"]].concat();
        let Records { evaluator, mut all, .. } =
            Records::new(self, &arena, WantedRecords::Deriving(&wanted));
        all.retain(|pattern| {
            let root = || evaluator.field(pattern, "sourcePattern").dag()?[0].value.record();
            evaluator.is_a(pattern, "Pattern")
                && root().is_some_and(|it| is_record_of(it, declared))
        });
        all.into_iter().filter_map(|pattern| pattern.spot).collect()
    }
}

fn is_record_of(record: &Record, declared: &Declared) -> bool {
    record.spot == Some(declared.spot) && record.name == declared.record
}

impl<'a> Evaluator<'a> {
    pub fn meaning(&self, from: SourceId, namespace: Namespace, name: &str) -> Option<Spot> {
        let library = self.library;
        let class = || {
            let (class, scope) = self.classes.find(library, from, name)?;
            library.spot(scope.source, class.name.span)
        };
        match namespace {
            Namespace::Classes => class(),
            // The last parents of a `defm` may be classes.
            Namespace::Multiclasses => match self.multiclasses.find(library, from, name) {
                Some((written, scope)) => library.spot(scope.source, written.name.span),
                None => class(),
            },
            Namespace::Values => match self.globals.find(library, from, name)? {
                Global::Record(record) => record.spot,
                Global::Variable(_, spot) => spot,
            },
        }
    }

    fn details(&self, record: &'a Record<'a>) -> Details {
        let text = |field| {
            let text = self.text(record, field).filter(|text| !text.trim().is_empty());
            text.map(|text| text.trim_end().to_owned())
        };
        // The attribute of an enum has that enum's cases.
        let enumeration = self.field(record, "enum").record().unwrap_or(record);
        let mut lists = vec![
            ("arguments", self.dag_members(record, "arguments")),
            ("results", self.dag_members(record, "results")),
            ("parameters", self.dag_members(record, "parameters")),
            ("cases", self.list_members(enumeration, "enumerants", "symbol")),
            ("options", self.list_members(record, "options", "argument")),
        ];
        lists.retain(|(_, members)| !members.is_empty());
        let summary = text("summary").map(|summary| summary.trim().to_owned());
        Details { summary, description: text("description"), lists }
    }

    /// The arguments that are plain strings, each with its place inside the quotes.
    fn strings_of(&self, instance: &'a Instance, scope: Scope<'a>) -> Vec<(&'a str, Spot)> {
        let mut strings = Vec::new();
        for Argument { value, span, .. } in &instance.arguments {
            let Expr::Text(text) = value else { continue };
            let text = self.name(&scope, *text);
            let inner = Span { start: span.start + 1, end: span.start + 1 + text.len() as u32 };
            if inner.end + 1 == span.end {
                strings.extend(self.library.spot(scope.source, inner).map(|spot| (text, spot)));
            }
        }
        strings
    }

    fn option(&self, pass: &'a Record<'a>, option: &'a Record<'a>) -> Option<PassOption> {
        let flag = self.text(option, "argument")?;
        let mut spot = option.spot.or(pass.spot)?;
        // The variable comes first, and may be spelled as the flag is.
        if let RecordOrigin::Instance(instance, scope) = option.origin
            && let Some((_, given)) =
                self.strings_of(instance, scope).iter().take(2).rfind(|(text, _)| *text == flag)
        {
            spot = *given;
        }
        Some(PassOption {
            record: pass.name.to_owned(),
            pass: pass.spot?,
            variable: self.text(option, "cppName")?.to_owned(),
            flag: flag.to_owned(),
            spot,
        })
    }

    /// The `I32:$width` of `(ins I32:$width)`.
    fn dag_members(&self, record: &'a Record<'a>, field: &str) -> Vec<RecordMember> {
        let items = self.field(record, field).dag().unwrap_or_default().iter().skip(1);
        let member = |item: &DagArgument<'a>| RecordMember {
            name: item.name.unwrap_or_default().to_owned(),
            constraint: self.constraint(item.value, 0),
            spot: item.spot,
        };
        items.map(member).collect()
    }

    /// The records in a list, each by the string in its field `name`. None, unless all are known.
    fn list_members(&self, record: &'a Record<'a>, field: &str, name: &str) -> Vec<RecordMember> {
        let member = |item: &RecordValue<'a>| {
            let item = item.record()?;
            let constraint = self.text(item, "type").map(str::to_owned);
            Some(RecordMember { name: self.text(item, name)?.to_owned(), constraint, spot: None })
        };
        let items = self.field(record, field).list().unwrap_or_default();
        items.iter().map(member).collect::<Option<_>>().unwrap_or_default()
    }

    /// A value in short. Of a class's arguments only the first is shown, since the others are
    /// descriptions and defaults as a rule.
    fn constraint(&self, value: RecordValue<'a>, depth: usize) -> Option<String> {
        const DEEPEST: usize = 4;
        match value {
            _ if depth > DEEPEST => None,
            RecordValue::Text(text) => Some(text.to_owned()),
            RecordValue::Integer(number) => Some(number.to_string()),
            RecordValue::List(items) => {
                let items = items.iter().map(|item| self.constraint(*item, depth + 1));
                Some(format!("[{}]", items.collect::<Option<Vec<String>>>()?.join(", ")))
            }
            RecordValue::Record(&Record {
                origin: RecordOrigin::Instance(instance, scope),
                ..
            }) => {
                let class = self.name(&scope, instance.class.id);
                let first = instance.arguments.first().map(|first| self.value(&first.value, scope));
                Some(match first.and_then(|first| self.constraint(first, depth + 1)) {
                    // These only add a description or an effect.
                    Some(inner) if matches!(class, "Arg" | "Res") => inner,
                    Some(inner) if instance.arguments.len() == 1 => format!("{class}<{inner}>"),
                    Some(inner) => format!("{class}<{inner}, …>"),
                    None => class.to_owned(),
                })
            }
            RecordValue::Record(record) => Some(record.name.to_owned()),
            RecordValue::Unknown | RecordValue::Unset | RecordValue::Dag(_) => None,
        }
    }
}
