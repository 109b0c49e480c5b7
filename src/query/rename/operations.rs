//! What is particular to the rename of an operation of MLIR.

use super::edits::{Editor, Verdict};
use super::obstacles::place_of;
use super::plan::Decision;
use super::respelling::{Respelling, WordUse};
use super::texts::Mentioning;
use super::variables::{Variable, variables};
use crate::catalog::Catalog;
use crate::document::mlir::{generated_named, is_in_pattern, uses_mlir};
use crate::index::Index;
use crate::model::{Key, Role, Site};
use crate::query::locations::place;
use crate::query::mlir::sites_of_generated;
use crate::sema::Sema;
use crate::sema::python::Value;
use crate::source::{Family, Language, Span, is_word_byte};
use crate::syntax::occurrences::{Access, Occurrence, Part, ScopeKind, occurrences};

/// The string that gives an operation its name: the `blur` of `def Pix_BlurOp : Pix_Op<"blur">`.
pub fn naming_string(index: &Index, key: &Key) -> Result<Site, String> {
    let records = index.declarations().of_key(key);
    let [declared] = records[..] else {
        return Err(format!("{} has {} records", key.name, records.len()));
    };
    let text = &index.source(declared.spot.file).text;
    let mut given = index.library().given_strings(declared);
    given.retain(|it| {
        key.name.strip_suffix(it.span.of(text)).is_some_and(|rest| rest.ends_with('.'))
    });
    match given[..] {
        [only] if declared.spot.span.of(text) == declared.record => {
            Ok(Site { span: only.span, ..declared.site() })
        }
        _ => Err(format!(
            "{} cannot be renamed at {}: its name is composed",
            key.name,
            place(index, &declared.site())
        )),
    }
}

/// The edits in a Python module that extends an operation's class under its name: `class BlurOp(BlurOp):`.
/// Its users take that class for the operation, so the variable is renamed too.
pub fn in_extension(editor: &Editor, file: &Mentioning) -> Vec<Decision> {
    let Editor { sema, keys, old, .. } = *editor;
    let is_class = |it: Variable| it.access == Access::Bound && it.scope.kind == ScopeKind::Module;
    if !variables(&file.old).any(is_class) {
        return Vec::new();
    }
    let value = sema.python().unaliased_global(file.file, old, &[]).unwrap_or_else(Value::unknown);
    let is_here = value.definitions().all(|class| class.file == file.file);
    if !is_here || !sema.exports.extended_records(&value).iter().any(|it| it.key.same(&keys[0])) {
        return Vec::new();
    }
    let renamed = |variable: Variable| {
        let site = Site::new(keys[0].clone(), Role::Reference, file.file, variable.span);
        Decision { verdict: editor.in_place(&site), site }
    };
    variables(&file.old).map(renamed).collect()
}

/// Fails where a C++ file would mean something else by an operation's new class, as it would after
/// `using namespace` of a dialect that has a class of that name.
pub fn check_classes(
    index: &Index,
    word: &Respelling,
    decisions: &[Decision],
) -> Result<(), String> {
    let declarations = index.declarations();
    let is_edit = |it: &&Decision| matches!(it.verdict, Verdict::Change(_));
    let edited: Vec<&Site> = decisions.iter().filter(is_edit).map(|it| &it.site).collect();
    for sites in edited.chunk_by(|a, b| a.file == b.file) {
        let Site { file, key, span, .. } = sites[0];
        if index.language(*file) != Language::Cpp {
            continue;
        }
        let text = &index.source(*file).text;
        let records_in = |text: &str| {
            let mut found = generated_named(text, &[&word.new], declarations);
            found.dedup_by_key(|it| it.span);
            found
        };
        let mut renamed = text.to_string();
        for site in sites.iter().rev() {
            renamed.replace_range(site.span.start as usize..site.span.end as usize, &word.new);
        }
        let records = records_in(text);
        let is_bare = |span: Span| !text[..span.start as usize].ends_with("::");
        let is_other_name = |it: &Occurrence| {
            it.part == Part::Identifier
                && is_bare(it.span)
                && records.iter().all(|record| record.span != it.span)
        };
        let is_hidden = sites.iter().any(|it| is_bare(it.span))
            && occurrences(Some(Language::Cpp), text, &word.new).iter().any(is_other_name);
        if is_hidden || records_in(&renamed).len() > records.len() {
            let at = place_of(index, key, *file, *span);
            return Err(format!("`{}` means something else at {at}", word.new));
        }
    }
    Ok(())
}

/// The whole of a dotted name around a word, and what stands on both sides of it.
struct DottedName<'t> {
    name: &'t str,
    before: &'t str,
    after: &'t str,
}

impl<'t> DottedName<'t> {
    fn around(text: &'t str, word: Span) -> DottedName<'t> {
        let is_in_name =
            |it: char| it.is_ascii() && (is_word_byte(it as u8) || matches!(it, '.' | '-'));
        let before = text[..word.start as usize].trim_end_matches(is_in_name);
        let after = text[word.end as usize..].trim_start_matches(is_in_name);
        let name = text[before.len()..text.len() - after.len()].trim_matches('.');
        DottedName { name, before, after }
    }

    fn is_whole_string(&self) -> bool {
        self.before.ends_with(['"', '\'']) && self.after.starts_with(['"', '\''])
    }

    /// As an operation does in IR: `blur %x` or `%y = blur %x`.
    fn starts_statement(&self) -> bool {
        self.before.trim_end_matches([' ', '\t']).ends_with(['\n', '='])
    }
}

/// Whether an occurrence of an operation's last name may be that operation, as IR spells it.
fn may_be_mnemonic(key: &Key, language: Language, text: &str, found: Occurrence) -> bool {
    let dotted = DottedName::around(text, found.span);
    let is_full = dotted.name == key.name;
    let is_short = key.name.split_once('.').is_some_and(|(_, short)| short == dotted.name);
    if dotted.before.ends_with(['%', '@', '^', '!', '#']) || !(is_full || is_short) {
        return false;
    }
    if is_in_pattern(text, found.span.start) {
        return is_full || dotted.before.trim_end().ends_with([':', '=', '{', '}']);
    }
    match (language, found.part) {
        (Language::Mlir, _) => {
            let line = dotted.before.rsplit('\n').next().unwrap_or_default();
            is_full && !line.trim_start().starts_with("//")
        }
        (Language::TableGen, part) => is_full && part == Part::Text,
        (_, Part::Unread) => is_full,
        (_, Part::Text) => {
            is_full || ((dotted.is_whole_string() || dotted.starts_statement()) && uses_mlir(text))
        }
        _ => false,
    }
}

/// Whether a word in a string, or in text that is not read as code, may be an operation's Python function:
/// `getattr(pix, "blur")`, `pix.blur(image)` or `from mlir.dialects.pix import blur`.
pub fn may_be_builder(key: &Key, text: &str, found: Occurrence) -> bool {
    let dotted = DottedName::around(text, found.span);
    let dialect = key.name.split('.').next().unwrap_or_default();
    let line = dotted.before.rsplit('\n').next().unwrap_or_default();
    match dotted.name.rsplit_once('.') {
        Some((module, name)) => name == found.span.of(text) && module.contains(dialect),
        None => {
            let is_used = dotted.is_whole_string()
                || dotted.after.starts_with('(')
                || line.contains("import ");
            is_used && text.contains(dialect) && text.contains("import ")
        }
    }
}

/// The occurrences in a file that may be a word of an operation. The others are known not to be.
pub fn doubtful(
    index: &Index,
    sema: &Sema,
    key: &Key,
    word: &Respelling,
    file: &Mentioning,
) -> Vec<Occurrence> {
    let language = index.language(file.file);
    let source = index.text(file.file);
    let text = &source.text;
    let mut found = file.old.clone();
    match (word.used_as, language) {
        (WordUse::LastName, _) => {}
        (WordUse::Mnemonic, _) => found.retain(|it| may_be_mnemonic(key, language, text, *it)),
        (WordUse::Stem, _) => found.retain(|it| it.part == Part::MacroArgument && uses_mlir(text)),
        (WordUse::Builder, _) if !language.is_in(Family::Python) => found.clear(),
        (WordUse::Builder, _) => found.retain(|it| {
            !matches!(it.part, Part::Text | Part::Unread) || may_be_builder(key, text, *it)
        }),
        (WordUse::Class, Language::Mlir) => found.retain(|it| is_in_pattern(text, it.span.start)),
        // The evaluator knows what each of TableGen's names means.
        (WordUse::Class, Language::TableGen) => found.retain(|it| it.part != Part::Identifier),
        (WordUse::Class, Language::Cpp) => {
            let names = generated_named(text, &[&word.old], index.declarations());
            let mut others = sites_of_generated(sema, file.file, &names);
            others.retain(|site| !site.is_guess() && !site.key.same(key));
            found.retain(|it| others.iter().all(|site| site.span != it.span));
        }
        (WordUse::Class, _) => {}
    }
    found
}
