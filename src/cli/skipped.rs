//! The places that `rename` leaves to a person, on standard error.

use super::status::complain;
use crate::query::Location;
use crate::source::counted;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};

/// A terminal gets a longer list as a summary.
const MOST_LINES: usize = 20;
/// The places that the summary shows for each reason.
const EXAMPLES: usize = 3;

fn place(site: &Location) -> String {
    format!("{}:{}:{}", site.path, site.range.line, site.range.column)
}

pub fn report(skipped: &[Location]) {
    if skipped.len() <= MOST_LINES || !io::stderr().is_terminal() {
        for site in skipped {
            complain(&format!("ffinav: skipped {}: {}", place(site), site.reason.unwrap_or("")));
        }
        return;
    }
    let mut by_reason = BTreeMap::<&str, Vec<&Location>>::new();
    for site in skipped {
        by_reason.entry(site.reason.unwrap_or("")).or_default().push(site);
    }
    for (reason, sites) in by_reason {
        complain(&format!("ffinav: skipped {}: {reason}", counted(sites.len(), "place")));
        sites.iter().take(EXAMPLES).for_each(|site| complain(&format!("  {}", place(site))));
    }
    complain(&format!("ffinav: `2> FILE` or --json gives all {}", skipped.len()));
}
