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

    /// What is amiss in the settings, though they can be used.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.workspace.warnings.clone();
        if self.workspace.roots.iter().any(|root| !root.config.rules.rule.is_empty()) {
            warnings.extend(crate::dialect::idle_rules(self.rules()));
        }
        warnings
    }

    /// They are parsed on first use, which a cursor in MLIR never makes.
    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| {
            crate::dialect::rules(self.workspace.roots.iter().map(|root| root.config.rules.clone()))
        })
    }
}
