//! What runs a kernel, without the tree between them.

use super::Graph;
use super::node::CallNode;
use crate::model::Tag;
use crate::sema::Located;
use rustc_hash::FxHashMap;

/// Callers above a kernel within which a key is looked for.
const LEVELS: usize = 8;
/// Code with more callers than this on one level is generic, and no one key launches it.
const MOST_CALLERS: usize = 8;

impl<'a> Graph<'_, 'a> {
    /// The functions that make an object of a class, as `each(Blur<float>())` does.
    pub fn users_of_class(&self, class: Located<'a>) -> Vec<Located<'a>> {
        let name = class.callable.name();
        let files = self.catalog.mentioning(&[Tag::Symbol.of(name)]).into_iter();
        let mut users: Vec<Located> = files
            .filter(|file| self.cpp.sees(*file, class.file))
            .flat_map(|file| self.callers_in(file, &[name]))
            .collect();
        users.retain(|it| it.callable.is_function());
        users.dedup();
        users
    }

    /// The key that a node is or, for a launch in Python, the function around that.
    fn launcher_name(&self, node: &CallNode<'a>) -> Option<String> {
        match node {
            CallNode::Key(site) => Some(site.key.name.clone()),
            CallNode::Use(site, _) => {
                Some(self.functions_around(site.file, site.span).last()?.callable.name().to_owned())
            }
            _ => None,
        }
    }

    /// For each group of functions, the names of the nearest keys above it. All go up together, so that each
    /// level takes one search.
    pub fn launchers(&self, groups: Vec<Vec<Located<'a>>>) -> Vec<Vec<String>> {
        let _span = tracing::info_span!("launchers").entered();
        let mut found = vec![Vec::new(); groups.len()];
        let mut levels: Vec<Vec<CallNode>> = groups
            .into_iter()
            .map(|group| group.into_iter().map(CallNode::Code).collect())
            .collect();
        let mut callers = FxHashMap::default();
        for _ in 0..LEVELS {
            self.expect_callers(&levels.concat());
            for (level, names) in levels.iter_mut().zip(&mut found) {
                let mut above: Vec<CallNode> = Vec::new();
                for node in std::mem::take(level) {
                    let edges = callers
                        .entry(node.identity())
                        .or_insert_with(|| self.nearest_edges_up(&node));
                    for edge in edges.iter().filter(|it| !self.catalog.is_test(it.to.file())) {
                        if !above
                            .iter()
                            .chain([&node])
                            .any(|it| it.identity() == edge.to.identity())
                        {
                            above.push(edge.to.clone());
                        }
                    }
                }
                names.extend(above.iter().filter_map(|node| self.launcher_name(node)));
                names.sort();
                names.dedup();
                above.retain(|node| node.code().is_some());
                if names.is_empty() && above.len() <= MOST_CALLERS {
                    *level = above;
                }
            }
        }
        found
    }
}
