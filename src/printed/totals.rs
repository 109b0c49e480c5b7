//! Adding up the rows of a profile by their names.

use super::{Content, Item, Printed};
use crate::source::limits;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Cost {
    pub calls: u64,
    pub microseconds: f64,
}

#[derive(Default)]
pub struct Totals {
    /// Each name's first line, and its cost so far.
    rows: FxHashMap<String, (u32, Cost)>,
    is_cut: bool,
}

impl Totals {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn add(&mut self, line: u32, name: &str, cost: Cost) {
        if let Some((_, total)) = self.rows.get_mut(name) {
            total.calls = total.calls.saturating_add(cost.calls);
            total.microseconds += cost.microseconds;
        } else if self.rows.len() >= limits::PRINTED_ITEMS {
            self.is_cut = true;
        } else if !name.is_empty() {
            self.rows.insert(name.to_owned(), (line, cost));
        }
    }

    pub fn finish(self, printed: &mut Printed) {
        if self.is_cut {
            printed.warnings.push(format!(
                "the profile is read only to the limit of {} names",
                limits::PRINTED_ITEMS
            ));
        }
        let mut rows = Vec::from_iter(self.rows);
        rows.sort_by(|(name, (_, cost)), (other, (_, other_cost))| {
            other_cost.microseconds.total_cmp(&cost.microseconds).then(name.cmp(other))
        });
        for (name, (line, mut cost)) in rows {
            // No tool measures less than a nanosecond.
            cost.microseconds = (cost.microseconds * 1000.0).round() / 1000.0;
            printed.items.push(Item { line, content: Content::Name(name, Some(cost)) });
        }
    }
}
