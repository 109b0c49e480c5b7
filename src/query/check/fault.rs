//! What a check on keys gives.

use crate::document::Finding;
use crate::model::Site;

/// A finding, and the site that it is about.
pub struct Fault {
    pub site: Site,
    pub finding: Finding,
}
