//! Names that are missing from an owner which is not known whole, and yet are hardly meant.

use super::fault::Fault;
use super::gaps::Gaps;
use crate::document::{Finding, Severity};
use crate::model::{Key, Presence, Site};
use crate::sema::exports::{ExportTable, GapPlace};
use crate::source::spelling::is_misspelling;

/// The definition that a missing key was most likely meant to be: one of the same owner that is
/// spelled almost alike, or one of the same name in another owner.
fn meant<'d>(key: &Key, definitions: &'d ExportTable, gaps: &Gaps) -> Option<&'d Site> {
    let owner = Key::owner_name(&key.name);
    let name = Key::last_name(&key.name);
    let members = || definitions.members(owner, key.table());
    // A table's generator makes variants of its names, and other namespaces mirror them.
    let is_listed = |site: &Site| gaps.sema.exports.is_listed(site);
    if owner == Key::OPEN || members().any(is_listed) {
        return None;
    }
    let is_owner_known = members().next().is_some();
    let is_elsewhere = |site: &&Site| {
        let other = Key::owner_name(&site.key.name);
        // Classes and a registry's prefixes share names all the time.
        key.is_operator()
            && site.key.is_operator()
            && other != owner
            && other != Key::OPEN
            && !is_listed(site)
            && (is_owner_known || is_misspelling(owner, other))
    };
    members()
        .find(|site| is_misspelling(name, Key::last_name(&site.key.name)))
        .or_else(|| definitions.named(name).find(is_elsewhere))
}

/// The warning for a missing key, if another is much like it. `gap` is why it is no error.
pub fn warning(
    site: &Site,
    code: &'static str,
    definitions: &ExportTable,
    gaps: &Gaps,
    gap: Option<&GapPlace>,
) -> Option<Fault> {
    // Code that probes for a name knows that it may be missing.
    let other =
        meant(&site.key, definitions, gaps).filter(|_| site.presence == Presence::Required)?;
    let message =
        format!("nothing is seen to define {}; did you mean {}?", site.key.name, other.key.name);
    let finding = Finding {
        suggestions: vec![other.key.name.clone()],
        ..Finding::new(Severity::Warning, code, message)
    };
    let fault = Fault::new(site.clone(), finding)
        .noting(other, format!("{} is defined here", other.key.name));
    Some(match gap {
        Some(gap) => fault.noting_at(
            gap.file,
            gap.span,
            format!("it is no error, since {}", gap.cause.describe()),
        ),
        None => fault,
    })
}
