//! What hover says of a record.

use crate::catalog::Catalog;
use crate::document::markdown::{code, comment, list, unindented};
use crate::document::{Hover, HoverValue};
use crate::index::Index;
use crate::model::Key;
use crate::records::{Details, RecordMember};
use heck::ToTitleCase;

/// Members of one list that are shown.
const SHOWN: usize = 32;

fn shown(member: &RecordMember) -> String {
    match (member.name.as_str(), &member.constraint) {
        ("", Some(constraint)) => code(constraint),
        (name, Some(constraint)) => code(&format!("{name}: {constraint}")),
        (name, None) => code(if name.is_empty() { "?" } else { name }),
    }
}

/// Adds the summary, the members and the description of a key's record, if it has one.
pub fn with_record(index: &Index, key: &Key, mut hover: Hover) -> Hover {
    let Some(&declared) = index.declarations().of_key(key).first() else { return hover };
    let Details { summary, description, lists } = index.library().details(declared);
    if let Some(summary) = summary {
        hover =
            hover.say(comment(&summary)).text("doc", Some(&summary)).text("summary", Some(summary));
    }
    let mut lines = Vec::new();
    for (title, members) in lists {
        let mut items: Vec<String> = members.iter().take(SHOWN).map(shown).collect();
        if members.len() > SHOWN {
            items.push(format!("and {} more", members.len() - SHOWN));
        }
        lines.push(format!("{}: {}", title.to_title_case(), items.join(", ")));
        let names = members.into_iter().map(|member| member.name).collect();
        hover = hover.fact(title, Some(HoverValue::List(names)));
    }
    hover = hover.say(list(lines));
    if let Some(description) = description {
        hover =
            hover.say(comment(&description)).text("description", Some(unindented(&description)));
    }
    hover
}
