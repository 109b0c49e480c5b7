//! A workspace with its rules: all that is needed to read a single file.

use crate::model::Rules;
use crate::workspace::Workspace;
use std::sync::OnceLock;

pub struct Project {
    pub workspace: Workspace,
    rules: OnceLock<Rules>,
}

impl Project {
    pub fn new(workspace: Workspace) -> Project {
        Project { workspace, rules: OnceLock::new() }
    }

    /// They are parsed on first use, which a cursor in MLIR never makes.
    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| {
            crate::dialect::rules(self.workspace.roots.iter().map(|root| root.config.rules.clone()))
        })
    }
}
