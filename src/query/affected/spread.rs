//! The walk from each change to all that depends on it.

use super::diff::Change;
use super::files::Files;
use crate::catalog::Catalog;
use crate::model::{FileId, Kind, Site};
use crate::query::response::UnknownEffect;
use crate::query::sweep::is_listed;
use crate::source::spelling::is_name;
use crate::source::{Language, Span, words};
use crate::syntax::units::{Name, UnitKind, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// Something that is affected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// A declaration, by its number in its file.
    Unit(FileId, usize),
    /// A declaration in Python that has something affected, and is not seen to call it.
    Holder(FileId, usize),
    /// A statement that calls something affected when its module is imported.
    CallAtImport(FileId, usize),
    /// A name that a file gives to others.
    Name(FileId, Name),
    /// A key, by its number in its file.
    Key(FileId, usize),
    /// The keys in a unit that bind a word. Thousands may, and each of them mentions it.
    Bound(FileId, usize, Word),
    /// A name under which Python has something native.
    Exported(Name),
    /// A name under which native code looks something up in a string.
    Registered(Name),
    /// A name that native code has with no declaration, since a generator makes that.
    Generated(Name),
    /// Every declaration of a file.
    Whole(FileId),
    /// A Python module, as it is imported.
    Imported(FileId),
    /// The same by its name and its package, which many may share.
    ImportedAs(Word, Option<Word>),
    /// A source file, which Python may name in order to compile it.
    Source(FileId),
    Test(FileId, usize),
    /// Something that is registered in a way which is not known.
    Lost(FileId),
}

/// A node, with whether calls alone lead from it to the change. Only such a way counts at import: to list a function
/// in a table is not to run it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    node: Node,
    runs: bool,
}

impl Step {
    fn to(self, node: Node) -> Step {
        match node {
            Node::CallAtImport(file, _) if self.runs => {
                Step { node: Node::Imported(file), runs: false }
            }
            Node::CallAtImport(file, unit) | Node::Holder(file, unit) => {
                Step { node: Node::Unit(file, unit), runs: false }
            }
            _ => Step { node, ..self },
        }
    }
}

#[derive(Default)]
pub struct Reached {
    pub keys: Vec<Site>,
    pub tests: Vec<Site>,
    pub gaps: Vec<UnknownEffect>,
}

/// Whether a line has more than a comment.
fn has_code(line: &str, is_python: bool) -> bool {
    let line = line.trim();
    !line.is_empty() && !line.starts_with(if is_python { "#" } else { "//" })
}

impl Files<'_, '_> {
    /// The innermost units that a stretch of text is in.
    fn units_at(&self, file: FileId, span: Span) -> Vec<usize> {
        let units = self.units(file);
        let mut found = units.touching(span);
        let classes: Vec<UnitKind> = found.iter().map(|it| units.units[*it].kind).collect();
        found.retain(|it| !classes.contains(&UnitKind::Method(*it)));
        found
    }

    /// What is affected by the lines of a change themselves.
    fn changed(&self, Change { file, added, removed }: &Change) -> Vec<Node> {
        let source = self.index.source(*file);
        let is_python = self.is_python(*file);
        let mut lines: Vec<Span> = added
            .iter()
            .filter_map(|it| source.line_span(*it))
            .filter(|it| has_code(it.of(&source.text), is_python))
            .collect();
        let mut nodes = Vec::new();
        // A native line may name a key in a form that no reader knows.
        let mut texts: Vec<&str> =
            lines.iter().filter(|_| !is_python).map(|it| it.of(&source.text)).collect();
        for (next, text) in removed.iter().filter(|(_, text)| has_code(text, is_python)) {
            texts.push(text);
            let mut words = words(text);
            let is_definition = is_python && matches!(words.next(), Some("def" | "class"));
            nodes.extend(
                words
                    .next()
                    .filter(|_| is_definition)
                    .map(|name| Node::Name(*file, Name::of(name))),
            );
            if !added.contains(next) {
                let around: Vec<Span> = (next.saturating_sub(1)..=*next)
                    .filter_map(|it| source.line_span(it))
                    .collect();
                let is_between = around.iter().all(|it| self.units_at(*file, *it).is_empty());
                if is_python && !is_definition && text.starts_with(char::is_alphabetic) {
                    nodes.push(Node::Imported(*file));
                } else if is_between && !self.is_test_file(*file) {
                    nodes.push(Node::Whole(*file));
                }
                lines.extend(around);
            }
        }
        if self.index.language(*file) == Language::Swig {
            // `%template(FloatBox) Box<float>;`
            return texts
                .into_iter()
                .flat_map(words)
                .map(Name::of)
                .filter(|it| it.is_distinctive)
                .map(Node::Exported)
                .collect();
        }
        let strings =
            texts.iter().filter(|_| !is_python).flat_map(|it| it.split('"').skip(1).step_by(2));
        nodes.extend(
            strings
                .filter(|it| is_name(it))
                .filter_map(|it| words(it).next_back())
                .map(Name::of)
                .filter(|it| it.is_distinctive)
                .map(Node::Exported),
        );
        for line in lines {
            for unit in self.units_at(*file, line) {
                nodes.extend(if is_python {
                    self.python_change(*file, unit)
                } else {
                    self.native_change(*file, unit, line)
                });
            }
        }
        nodes
    }

    fn dependents(&self, node: Node) -> Vec<Node> {
        match node {
            Node::Unit(file, unit) if self.is_python(file) => self.after_python_unit(file, unit),
            Node::Unit(file, unit) => self.after_native_unit(file, unit),
            Node::Name(file, name) if self.is_python(file) => self.after_python_name(file, name),
            Node::Name(file, name) => self.after_native_name(file, name),
            Node::Key(file, number) => self.after_key(file, number),
            Node::Bound(file, unit, word) => {
                let keys = self.keys(file);
                keys.binding_word(unit, word).iter().map(|it| Node::Key(file, *it)).collect()
            }
            Node::Exported(name) => self.after_exported(name),
            Node::Registered(name) => self.after_undeclared(name, true),
            Node::Generated(name) => self.after_undeclared(name, false),
            Node::Whole(file) => {
                (0..self.units(file).units.len()).map(|unit| Node::Unit(file, unit)).collect()
            }
            Node::Imported(file) => self.after_import(file),
            Node::ImportedAs(name, package) => self.after_module_name(name, package),
            Node::Source(file) => self.after_source(file),
            Node::Test(..) | Node::Lost(_) | Node::Holder(..) | Node::CallAtImport(..) => {
                Vec::new()
            }
        }
    }
}

/// The nodes from which a test is reached, given the causes of each.
fn leading_to_tests(causes: &FxHashMap<Node, Vec<Node>>) -> FxHashSet<Node> {
    let mut pending: Vec<Node> =
        causes.keys().copied().filter(|it| matches!(it, Node::Test(..))).collect();
    let mut leading = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if leading.insert(node) {
            pending.extend(&causes[&node]);
        }
    }
    leading
}

pub fn spread(files: &Files, changes: &[Change]) -> Reached {
    let _span = tracing::info_span!("spread").entered();
    let starts: Vec<Vec<Node>> = changes.iter().map(|it| files.changed(it)).collect();
    let mut causes: FxHashMap<Node, Vec<Node>> =
        starts.iter().flatten().map(|it| (*it, Vec::new())).collect();
    let mut level: Vec<Step> = causes.keys().map(|node| Step { node: *node, runs: true }).collect();
    let mut seen = FxHashSet::from_iter(level.iter().copied());
    while !level.is_empty() {
        for step in std::mem::take(&mut level) {
            for next in
                FxHashSet::from_iter(files.dependents(step.node).into_iter().map(|it| step.to(it)))
            {
                if seen.insert(next) {
                    tracing::debug!(
                        cause = files.describe(step.node),
                        effect = files.describe(next.node),
                        "affects"
                    );
                    level.push(next);
                }
                causes.entry(next.node).or_default().push(step.node);
            }
        }
    }

    let mut reached = Reached::default();
    let gap = |file: FileId, reason| UnknownEffect { path: files.index.tree().path(file), reason };
    for node in causes.keys() {
        match *node {
            Node::Key(file, number) => reached.keys.push(files.keys(file).sites[number].clone()),
            Node::Test(file, unit) => reached.tests.push(files.test_site(file, unit)),
            Node::Lost(file) => reached
                .gaps
                .push(gap(file, "it registers affected code in a way that is not followed")),
            _ => {}
        }
    }
    reached.keys.retain(|it| {
        (is_listed(it) || it.key.is_operator()) && it.key.kind != Kind::DeviceFunction
    });
    let leading = leading_to_tests(&causes);
    for (change, nodes) in changes.iter().zip(starts) {
        if !nodes.is_empty() && !nodes.iter().any(|it| leading.contains(it)) {
            reached.gaps.push(gap(change.file, "no test is seen to reach it"));
        }
    }
    reached.gaps.sort_by(|a, b| (&a.path, a.reason).cmp(&(&b.path, b.reason)));
    reached
}

impl Files<'_, '_> {
    /// A node for the log, which so tells why a test is selected.
    fn describe(&self, node: Node) -> String {
        let path = |file: FileId| self.index.tree().path(file);
        match node {
            Node::Unit(file, unit)
            | Node::Test(file, unit)
            | Node::Holder(file, unit)
            | Node::Bound(file, unit, _)
            | Node::CallAtImport(file, unit) => format!(
                "{}:{}",
                path(file),
                self.index.source(file).line_of(self.units(file).units[unit].span.start)
            ),
            Node::Name(file, name) => format!("name {:?} of {}", name.word, path(file)),
            Node::Key(file, number) => format!("key {}", self.keys(file).sites[number].key.name),
            Node::Exported(name) | Node::Registered(name) | Node::Generated(name) => {
                format!("name {:?}", name.word)
            }
            Node::ImportedAs(name, _) => format!("import of {name:?}"),
            Node::Imported(file) => format!("import of {}", path(file)),
            Node::Whole(file) | Node::Source(file) | Node::Lost(file) => {
                format!("file {}", path(file))
            }
        }
    }
}
