//! The `.td` files of a workspace, and which of them see each other.

use crate::model::FileId;
use crate::model::tablegen::Module;
use crate::source::Span;
use crate::syntax::tablegen;
use crate::workspace::{Tree, paths};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::sync::LazyLock;

static PRELUDE: LazyLock<Module> = LazyLock::new(|| {
    tablegen::read(include_str!("prelude.td")).expect("the prelude is within the limits")
});

/// A stretch of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub file: FileId,
    pub span: Span,
}

/// A file's number in the library.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SourceId(usize);

pub(super) struct Source<'a> {
    /// Nothing, for the prelude.
    pub file: Option<FileId>,
    pub module: &'a Module,
    /// The file of each `include`, if the workspace has it.
    includes: OnceCell<Vec<Option<SourceId>>>,
    reach: OnceCell<Included>,
}

/// What a file includes, directly or not.
#[derive(Default)]
pub(super) struct Included {
    /// With the file itself.
    pub sources: FxHashSet<SourceId>,
    /// One of them includes a file that is not in the workspace.
    pub leaves_workspace: bool,
}

pub struct RecordFiles<'a> {
    pub(super) tree: &'a Tree,
    sources: Vec<Source<'a>>,
    by_file: FxHashMap<FileId, SourceId>,
}

impl<'a> RecordFiles<'a> {
    const PRELUDE: SourceId = SourceId(0);

    pub fn new(
        tree: &'a Tree,
        files: impl Iterator<Item = (FileId, &'a Module)>,
    ) -> RecordFiles<'a> {
        let source = |file, module| Source {
            file,
            module,
            includes: OnceCell::new(),
            reach: OnceCell::new(),
        };
        let mut sources = vec![source(None, &*PRELUDE)];
        let mut by_file = FxHashMap::default();
        for (file, module) in files {
            by_file.insert(file, SourceId(sources.len()));
            sources.push(source(Some(file), module));
        }
        RecordFiles { tree, sources, by_file }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_file.is_empty()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = SourceId> + use<> {
        (0..self.sources.len()).map(SourceId)
    }

    pub(super) fn source(&self, id: SourceId) -> &Source<'a> {
        &self.sources[id.0]
    }

    pub(super) fn source_of(&self, file: FileId) -> Option<SourceId> {
        self.by_file.get(&file).copied()
    }

    pub(super) fn spot(&self, id: SourceId, span: Span) -> Option<Spot> {
        Some(Spot { file: self.source(id).file?, span })
    }

    pub(super) fn includes(&self, id: SourceId) -> &[Option<SourceId>] {
        let Source { file, module, includes, .. } = self.source(id);
        let find = |written: &str| self.source_of(self.tree.find_include((*file)?, written)?);
        includes
            .get_or_init(|| module.includes.iter().map(|it| find(&module.names[it.id])).collect())
    }

    pub(super) fn reach(&self, id: SourceId) -> &Included {
        self.source(id).reach.get_or_init(|| {
            let mut reach = Included::default();
            let mut waiting = vec![Some(id)];
            while let Some(next) = waiting.pop() {
                match next {
                    Some(source) if reach.sources.insert(source) => {
                        waiting.extend(self.includes(source));
                    }
                    Some(_) => {}
                    None => reach.leaves_workspace = true,
                }
            }
            reach
        })
    }

    /// Which of several things of one name a file means. Of equals it is the last, since a class
    /// may be declared before it is defined.
    ///
    /// A file need not include what it uses: it may itself be included after that.
    pub(super) fn choose<T: Copy>(&self, from: SourceId, all: &[(SourceId, T)]) -> Option<T> {
        if let [(_, only)] = all {
            return Some(*only);
        }
        let merit = |source: SourceId| {
            let reach = self.reach(from);
            let is_from_outside = source == RecordFiles::PRELUDE && reach.leaves_workspace;
            let directory = |id| Some(&self.tree.directory_of(self.source(id).file?).path);
            let closeness =
                directory(from).zip(directory(source)).map(|(a, b)| paths::closeness(a, b));
            (source == from, reach.sources.contains(&source), is_from_outside, closeness)
        };
        all.iter().max_by_key(|(source, _)| merit(*source)).map(|(_, item)| *item)
    }
}
