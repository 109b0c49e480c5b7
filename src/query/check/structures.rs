//! `signature-mismatch`: a `ctypes.Structure` that differs from the C struct of its name.

use super::fault::Fault;
use super::widths::{Width, of_c_type, of_ctype};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{Node, find_sorted};
use crate::model::{CallableId, FileId, Key, Kind, Role, Site, Table};
use crate::query::headers::look_into;
use crate::sema::python::Alternative;
use crate::sema::ty::WrittenAt;
use crate::sema::{Cpp, Sema};
use crate::source::{Language, Span, contains_word, counted};
use crate::syntax::cpp::layout::{self, DeclaredField};
use bincode::{Decode, Encode};

#[derive(Encode, Decode)]
pub struct Structure {
    name: String,
    file: FileId,
    span: Span,
    fields: Vec<(String, Option<Width>)>,
}

/// The entries of `_fields_ = [("width", c_int), …]`, if all are known and none is a bit field.
fn fields(sema: &Sema, list: &Alternative) -> Option<Vec<(String, Option<Width>)>> {
    let Alternative::Sequence(entries) = list else { return None };
    let evaluator = sema.python();
    let field = |entry| {
        let entry = evaluator.force(entry);
        let [Alternative::Sequence(pair)] = entry.alternatives() else { return None };
        let [name, stated] = &pair[..] else { return None };
        Some((evaluator.force(name).texts().next()?.whole()?, of_ctype(&evaluator.force(stated))))
    };
    entries.iter().map(field).collect()
}

pub fn structures_in(index: &Index, sema: &Sema, file: FileId) -> Vec<Structure> {
    let facts = index.facts(file);
    let mut all = Vec::new();
    let module = &facts.python;
    for id in (0..module.bodies.len() as u32).map(CallableId) {
        let Some(class) = module.class(id) else { continue };
        let is_structure = matches!(class.bases[..], [base] if matches!(module.node(base), Node::Standard(name) if &facts.names[name] == "ctypes.Structure"));
        if is_structure
            && let Some(list) = find_sorted(&class.members, &facts.names, "_fields_").next()
            && let [list] = sema.python().evaluate(file, list).alternatives()
            && let Some(fields) = fields(sema, list)
        {
            let callable = facts.callable(id);
            all.push(Structure {
                name: callable.name().to_owned(),
                file,
                span: callable.span,
                fields,
            });
        }
    }
    all
}

impl Structure {
    /// Whether a struct of the same name is meant: the two share half of their fields' names.
    fn mirrors(&self, native: &[DeclaredField]) -> bool {
        let shared =
            native.iter().filter(|it| self.fields.iter().any(|(name, _)| *name == it.name));
        2 * shared.count() >= native.len().max(self.fields.len())
    }

    fn difference(
        &self,
        index: &Index,
        cpp: &Cpp,
        place: WrittenAt,
        native: &[DeclaredField],
    ) -> Option<String> {
        let is_native = |name: &str| native.iter().any(|it| it.name == name);
        let mut fields: Vec<_> = self.fields.iter().collect();
        let mut native = native;
        if fields.len() != native.len() {
            // Python may write out the padding that C implies, as in `("_pad", c_byte * 4)`.
            let is_padding =
                |name: &str| name.starts_with('_') || name.to_lowercase().contains("pad");
            fields
                .retain(|(name, width)| is_native(name) || (width.is_some() && !is_padding(name)));
            // `char data[];` takes no room.
            if let [others @ .., last] = native
                && last.stated_type.is_none()
                && fields.len() == others.len()
            {
                native = others;
            }
        }
        if fields.len() != native.len() {
            // What was left out may stand for several fields, as an array of bytes does.
            let is_understood = fields.len() == self.fields.len() || fields.len() > native.len();
            let count = counted(self.fields.len(), "field");
            return is_understood
                .then(|| format!("has {count}, and its C struct {}", native.len()));
        }
        fields.into_iter().zip(native).find_map(|((name, width), theirs)| {
            // Only the order matters, so Python may call a field what it likes.
            if *name != theirs.name && native.iter().any(|other| other.name == *name) {
                return Some(format!("has `{name}` where its C struct has `{}`", theirs.name));
            }
            let ours = (*width)?;
            let other = of_c_type(index, cpp, theirs.stated_type.as_ref()?, place)?;
            (!ours.is_stored_as(other))
                .then(|| format!("has `{name}` as {ours}, and its C struct as {other}"))
        })
    }

    fn fault(&self, index: &Index, cpp: &Cpp, headers: &[FileId]) -> Option<Fault> {
        let mut first = None;
        for &header in headers {
            for record in
                look_into(index, header, &self.name, |unit| layout::records(unit, &self.name))
            {
                let native = record.fields?;
                if self.mirrors(&native) {
                    let place = WrittenAt::in_code(header, record.name.start, Language::Cpp);
                    let difference = self.difference(index, cpp, place, &native)?;
                    first.get_or_insert((header, record.name, difference));
                }
            }
        }
        let (header, span, difference) = first?;
        let key = Key::new(&self.name, Kind::Type, Table::Library, "c");
        let site = Site::new(key, Role::Declaration, self.file, self.span);
        let fault = Fault::mismatch(site, format!("the structure {} {difference}", self.name));
        Some(fault.noting_at(header, span, "the C struct is defined here"))
    }
}

pub fn structures(index: &Index, all: Vec<Structure>) -> Vec<Fault> {
    if all.is_empty() {
        return Vec::new();
    }
    // No index has the name of `typedef struct {…} name;`, so the files are searched.
    let has_one = |file: FileId, text: &str| {
        all.iter().any(|it| contains_word(text.as_bytes(), &it.name)).then_some(file)
    };
    let mut headers =
        index.each_text("structures", |f| index.language(f) == Language::Cpp, has_one);
    headers.sort_unstable_by_key(|file| index.tree().order(*file));
    let cpp = Cpp::new(index);
    all.iter().filter_map(|it| it.fault(index, &cpp, &headers)).collect()
}
