//! The names in `.td` files that nothing defines.

use super::closed::may_hide_records;
use super::declare::BASES;
use super::declared::Declarations;
use super::details::MEMBER_LISTS;
use super::evaluator::Evaluator;
use super::library::{RecordFiles, SourceId, Spot};
use super::statements::{Records, WantedRecords};
use super::value::{Layer, Record, RecordValue};
use crate::model::tablegen::{Body, Mention, Module, Namespace, Statement};
use crate::model::{FileId, Kind};
use crate::source::spelling::is_misspelling;
use crate::source::word_around;
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

pub enum UndefinedUse {
    /// A class or a record is named at the spot.
    Mention,
    /// The record at the spot has a `$name` in its `assemblyFormat`.
    Format,
}

pub struct UndefinedName {
    pub name: String,
    pub used_as: UndefinedUse,
    pub spot: Spot,
    /// Nothing that the workspace lacks could define it.
    pub is_sure: bool,
    /// A name that is spelled almost alike.
    pub meant: Option<String>,
}

impl RecordFiles<'_> {
    /// Only files that see some record of MLIR are judged.
    pub fn undefined_names(
        &self,
        files: &[FileId],
        declarations: &Declarations,
    ) -> Vec<UndefinedName> {
        let declaring: FxHashSet<SourceId> =
            declarations.all().iter().filter_map(|it| self.source_of(it.spot.file)).collect();
        let mut sources: Vec<SourceId> =
            files.iter().filter_map(|it| self.source_of(*it)).collect();
        sources.retain(|it| {
            !self.source(*it).module.is_broken && !self.reach(*it).sources.is_disjoint(&declaring)
        });
        if sources.is_empty() || declarations.is_partial {
            return Vec::new();
        }
        let arena = Bump::new();
        let records = Records::new(self, &arena, WantedRecords::Deriving(&BASES));
        let mut found = in_mentions(&records, &sources, declarations);
        let chosen: FxHashSet<&FileId> = files.iter().collect();
        for record in &records.all {
            if record.spot.is_some_and(|spot| chosen.contains(&spot.file)) {
                found.extend(in_format(&records.evaluator, record));
            }
        }
        found
    }
}

/// Adds the names of the fields that some statements declare or set.
fn add_fields<'m>(
    module: &'m Module,
    statements: &'m [Statement],
    fields: &mut FxHashSet<&'m str>,
) {
    let of_body = |body: &'m Body| body.fields.iter().map(|field| &module.names[field.name]);
    for statement in statements {
        match statement {
            Statement::Class(class) => fields.extend(of_body(&class.body)),
            Statement::Def(def) | Statement::Defm(def) => fields.extend(of_body(&def.body)),
            Statement::Multiclass(class) => add_fields(module, &class.statements, fields),
            Statement::Set(_, body) | Statement::Let(_, body) | Statement::Foreach { body, .. } => {
                add_fields(module, body, fields);
            }
            Statement::If { then, otherwise, .. } => {
                add_fields(module, then, fields);
                add_fields(module, otherwise, fields);
            }
            // Under a `let`, it is no global of the evaluator.
            Statement::Variable(name, _) => _ = fields.insert(&module.names[name.id]),
        }
    }
}

/// Whether a file includes MLIR's base classes, and neither it nor a file that includes it has a part that
/// is not known.
fn is_known_whole(evaluator: &Evaluator, source: SourceId) -> bool {
    let library = evaluator.library;
    let includes_class = |name: &&str| {
        let defining = evaluator.meaning(source, Namespace::Classes, name);
        let defining = defining.and_then(|spot| library.source_of(spot.file));
        defining.is_some_and(|it| library.reach(source).sources.contains(&it))
    };
    let is_whole = |top: SourceId| {
        let reach = library.reach(top);
        !reach.leaves_workspace
            && !reach.sources.iter().any(|it| library.source(*it).module.is_broken)
    };
    BASES.iter().any(includes_class)
        && library.all().filter(|top| library.reach(*top).sources.contains(&source)).all(is_whole)
}

/// The mentions in some files that mean no class, record, variable or field.
fn unresolved<'a>(
    records: &Records<'a>,
    sources: &[SourceId],
) -> Vec<(SourceId, Mention, &'a str)> {
    let library = records.evaluator.library;
    let mut fields = FxHashSet::from_iter(["NAME"]);
    for module in library.all().map(|it| library.source(it).module) {
        add_fields(module, &module.statements, &mut fields);
    }
    let mut found = Vec::new();
    for &source in sources {
        let module = library.source(source).module;
        for mention in &module.mentions {
            let name = &module.names[mention.name.id];
            let is_field = mention.namespace == Namespace::Values && fields.contains(name);
            if !is_field && !records.evaluator.defines(mention.namespace, name) {
                found.push((source, *mention, name));
            }
        }
    }
    // A `foreach` or a `defm` may make the record.
    if found.iter().any(|(_, mention, _)| mention.namespace == Namespace::Values) {
        let arena = Bump::new();
        let all = Records::new(library, &arena, WantedRecords::All);
        let may_be_made = |source: SourceId| {
            all.evaluator.budget.is_exhausted()
                || all.unfinished.iter().any(|it| library.reach(source).sources.contains(it))
        };
        found.retain(|(source, mention, name)| {
            mention.namespace != Namespace::Values
                || !(all.evaluator.defines(Namespace::Values, name) || may_be_made(*source))
        });
    }
    found
}

/// Where a file includes what the workspace lacks, most names are from there. Those are left that are nearly
/// one of the workspace, or that start as a dialect's record does: `Pix_Mask` beside `Pix_Dialect`.
fn in_mentions(
    records: &Records,
    sources: &[SourceId],
    declarations: &Declarations,
) -> Vec<UndefinedName> {
    let evaluator = &records.evaluator;
    let library = evaluator.library;
    let dialects = declarations.all().iter().filter(|it| it.kind == Kind::Dialect);
    let prefixes: FxHashSet<&str> =
        dialects.filter_map(|it| it.record.strip_suffix("_Dialect")).collect();
    let mut whole = FxHashMap::default();
    let mut nearest = FxHashMap::default();
    let mut found = Vec::new();
    for (source, mention, name) in unresolved(records, sources) {
        let Some(spot) = library.spot(source, mention.name.span) else { continue };
        let is_sure = *whole.entry(source).or_insert_with(|| is_known_whole(evaluator, source));
        let meant: Option<&str> =
            *nearest.entry((source, mention.namespace, name)).or_insert_with(|| {
                let visible = evaluator.names_in(mention.namespace, &library.reach(source).sources);
                visible.into_iter().filter(|it| is_misspelling(name, it)).min()
            });
        let is_of_dialect =
            name.rsplit_once('_').is_some_and(|(prefix, _)| prefixes.contains(prefix));
        let may_be_generated =
            || library.reach(source).sources.iter().any(|it| may_hide_records(library, *it));
        if is_sure || meant.is_some() || (is_of_dialect && !may_be_generated()) {
            let meant = meant.map(str::to_owned);
            found.push(UndefinedName {
                name: name.to_owned(),
                used_as: UndefinedUse::Mention,
                spot,
                is_sure,
                meant,
            });
        }
    }
    found
}

/// The `source` and `radius` of ``$source `by` custom<Size>($radius, "$_builder.getI32Type()")``.
fn format_variables(format: &str) -> Vec<&str> {
    let mut variables = Vec::new();
    let mut quote = None;
    for (at, byte) in format.bytes().enumerate() {
        if quote == Some(byte) {
            quote = None;
        } else if quote.is_none() && matches!(byte, b'`' | b'"') {
            quote = Some(byte);
        } else if quote.is_none() && byte == b'$' {
            variables
                .push(word_around(format.as_bytes(), at + 1).of(format).trim_start_matches('$'));
        }
    }
    variables.retain(|name| !name.is_empty() && !name.starts_with('_'));
    variables.sort_unstable();
    variables.dedup();
    variables
}

fn in_format<'a>(evaluator: &Evaluator<'a>, record: &'a Record<'a>) -> Vec<UndefinedName> {
    let (Some(format), Some(spot)) = (evaluator.text(record, "assemblyFormat"), record.spot) else {
        return Vec::new();
    };
    let mut members = Vec::new();
    for list in MEMBER_LISTS {
        match evaluator.field(record, list) {
            RecordValue::Dag(items) => members.extend(items.iter().filter_map(|it| it.name)),
            RecordValue::Unset => {}
            _ => return Vec::new(),
        }
    }
    // Of the classes that stand in for MLIR's own, only the plain ones are known to add no member.
    let is_known = |layer: &Layer| match layer {
        Layer::Missing(..) => false,
        Layer::Fields { class, scope, .. } => {
            evaluator.library.source(scope.source).file.is_some()
                || matches!(class, Some("Op" | "TypeDef" | "AttrDef" | "Arguments" | "Results"))
        }
    };
    let is_sure =
        evaluator.kind_of(record).is_some() && evaluator.layers(record).iter().all(is_known);
    let mut found = Vec::new();
    for name in format_variables(format).into_iter().filter(|name| !members.contains(name)) {
        let meant = members.iter().find(|it| is_misspelling(name, it)).map(|it| (*it).to_owned());
        if is_sure || meant.is_some() {
            found.push(UndefinedName {
                name: name.to_owned(),
                used_as: UndefinedUse::Format,
                spot,
                is_sure,
                meant,
            });
        }
    }
    found
}
