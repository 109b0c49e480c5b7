//! What depends on a declaration in Python, and what pytest makes of it.

use super::files::Files;
use super::spread::Node;
use crate::catalog::Catalog;
use crate::model::{FileId, Key, Kind, Role, Site, Table};
use crate::source::spelling::is_name;
use crate::source::{Span, words};
use crate::syntax::units::{Import, Mention, MentionForm, Name, UnitKind, Units, Word};
use crate::workspace::paths;
use std::rc::Rc;

const SHARED_FIXTURES: &str = "conftest.py";

impl Files<'_, '_> {
    pub(super) fn is_test_file(&self, file: FileId) -> bool {
        let name = self.name(file);
        name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"))
    }

    fn text_of(&self, file: FileId, span: Span) -> String {
        span.of(&self.index.source(file).text).to_owned()
    }

    fn relative_path(&self, file: FileId) -> String {
        let path = self.index.tree().path(file);
        let mut roots = self.index.project.workspace.roots.iter();
        roots.find_map(|root| paths::below(&root.path, &path)).unwrap_or(&path).to_owned()
    }

    /// The site of a test, whose key is pytest's node id.
    pub(super) fn test_site(&self, file: FileId, unit: usize) -> Site {
        let units = &self.units(file).units;
        let mut id = self.relative_path(file);
        let class = if let UnitKind::Method(class) = units[unit].kind { Some(class) } else { None };
        for part in class.into_iter().chain([unit]) {
            id.extend(["::", &self.text_of(file, units[part].name_span)]);
        }
        Site::new(
            Key::new(id, Kind::Test, Table::Library, "python"),
            Role::Definition,
            file,
            units[unit].name_span,
        )
    }

    /// Every test that the fixtures and hooks of a file bear on.
    fn tests_under(&self, file: FileId) -> Vec<Node> {
        let tree = self.index.tree();
        let is_below = |it: &FileId| {
            paths::below(&tree.directory_of(file).path, &tree.directory_of(*it).path).is_some()
        };
        if self.name(file) != SHARED_FIXTURES {
            return vec![Node::Whole(file)];
        }
        tree.live().filter(|it| self.is_test_file(*it) && is_below(it)).map(Node::Whole).collect()
    }

    fn is_hook(&self, file: FileId, unit: usize) -> bool {
        self.name(file) == SHARED_FIXTURES
            && self.text_of(file, self.units(file).units[unit].name_span).starts_with("pytest_")
    }

    pub(super) fn python_change(&self, file: FileId, unit: usize) -> Vec<Node> {
        let changed = &self.units(file).units[unit];
        let runs_at_import = match changed.kind {
            UnitKind::Import | UnitKind::Statement => true,
            UnitKind::Declaration => self.text_of(file, changed.span).contains('('),
            // A hook may reach any function of its file.
            _ => self.name(file) == SHARED_FIXTURES && !self.units(file).has(unit, "fixture"),
        };
        vec![if runs_at_import { Node::Imported(file) } else { Node::Unit(file, unit) }]
    }

    /// What is affected where Python has the name of something that is.
    pub(super) fn at_python_mention(&self, file: FileId, mention: &Mention) -> Vec<Node> {
        let units = self.units(file);
        let unit = &units.units[mention.unit];
        let source = self.index.source(file);
        let is_class = source.text[mention.offset as usize..]
            .trim_start_matches('_')
            .starts_with(char::is_uppercase);
        match (unit.kind, mention.form) {
            _ if mention.offset == unit.name_span.start => vec![Node::Holder(file, mention.unit)],
            (UnitKind::Import, MentionForm::Imported(name)) => vec![Node::Name(file, name)],
            (UnitKind::Statement | UnitKind::Declaration, _) if mention.is_called && !is_class => {
                vec![Node::CallAtImport(file, mention.unit)]
            }
            _ if mention.is_called && self.is_hook(file, mention.unit) => self.tests_under(file),
            _ if mention.is_called => vec![Node::Unit(file, mention.unit)],
            _ => vec![Node::Holder(file, mention.unit)],
        }
    }

    /// The same for each place in a file that has a word, and may mean what is affected.
    fn at_python_mentions(
        &self,
        file: FileId,
        word: Word,
        may_mean: impl Fn(&&Mention) -> bool,
    ) -> Vec<Node> {
        let units = self.units(file);
        let mentions = units.mentions_of(word).iter().filter(may_mean);
        mentions.flat_map(|it| self.at_python_mention(file, it)).collect()
    }

    /// The tests of a class. One that has a base of the project's may inherit more, and so is a test itself.
    fn tests_of_class(&self, file: FileId, units: &Units, class: usize) -> Vec<Node> {
        let is_method = |it: &usize| units.units[*it].kind == UnitKind::Method(class);
        let is_test =
            |it: &usize| self.text_of(file, units.units[*it].name_span).starts_with("test");
        let methods = (class + 1..units.units.len()).take_while(is_method);
        let mut tests: Vec<Node> = methods.filter(is_test).map(|it| Node::Test(file, it)).collect();
        let head = self.text_of(
            file,
            Span { end: units.units[class].head_end, ..units.units[class].name_span },
        );
        if head.contains("Test")
            && words(&head).skip(1).any(|base| !matches!(base, "unittest" | "TestCase" | "object"))
        {
            tests.push(Node::Test(file, class));
        }
        tests
    }

    /// The classes that derive from one with an affected test.
    fn heirs_of(&self, class: Name) -> Vec<Node> {
        let mut nodes = Vec::new();
        for file in self.having(class.word, |it| self.is_test_file(it)) {
            let units = self.units(file);
            let is_base = |it: &&Mention| {
                let unit = &units.units[it.unit];
                unit.kind == UnitKind::Class
                    && (unit.name_span.end..unit.head_end).contains(&it.offset)
            };
            nodes.extend(
                units
                    .mentions_of(class.word)
                    .iter()
                    .filter(is_base)
                    .map(|it| Node::Unit(file, it.unit)),
            );
        }
        nodes
    }

    /// What a decorator files a definition under: `blur_rows` for `@custom_op("image::blur_rows")`, and `blur` for
    /// `@blur.register_fake`.
    fn registered_by(&self, file: FileId, decorators: &str) -> Vec<Node> {
        let mut nodes = Vec::new();
        for decorator in decorators.split('@').skip(1) {
            let (callee, arguments) = decorator.split_once('(').unwrap_or((decorator, ""));
            if let Some((owner, _)) = callee.split_once(".register") {
                nodes.extend(words(owner).next_back().map(|it| Node::Name(file, Name::of(it))));
            }
            let first = arguments
                .trim_start()
                .strip_prefix(['"', '\''])
                .and_then(|it| it.split(['"', '\'']).next());
            if let Some(key) = first.filter(|it| {
                it.contains(['.', ':']) && !it.contains(' ') && !callee.contains("patch")
            }) {
                let name = Name::of(Key::last_name(key));
                nodes.extend([Node::Exported(name), Node::Registered(name)]);
            }
        }
        nodes
    }

    pub(super) fn after_python_unit(&self, file: FileId, number: usize) -> Vec<Node> {
        let units = self.units(file);
        let unit = &units.units[number];
        let name = self.text_of(file, unit.name_span);
        let is_test =
            self.is_test_file(file) && name.starts_with("test") && !units.has(number, "fixture");
        let mut nodes = Vec::new();
        match unit.kind {
            UnitKind::Method(class) if is_test => {
                return [
                    vec![Node::Test(file, number)],
                    self.heirs_of(units.units[class].names[0]),
                ]
                .concat();
            }
            UnitKind::Method(class) => nodes.push(Node::Holder(file, class)),
            // `register(blur)` hands it to something that the module's other functions may use.
            UnitKind::Statement => nodes.push(Node::Whole(file)),
            UnitKind::Function if is_test => nodes.push(Node::Test(file, number)),
            UnitKind::Class if self.is_test_file(file) => {
                nodes.extend(self.tests_of_class(file, &units, number))
            }
            _ => {}
        }
        let is_for_all = units.has(number, "autouse")
            || unit.names.contains(&Name::of("pytestmark"))
            || matches!(&*name, "setup_module" | "setup_function" | "setUpModule" | "__getattr__");
        if is_for_all && !matches!(unit.kind, UnitKind::Method(_)) {
            nodes.extend(self.tests_under(file));
        }
        if !matches!(unit.kind, UnitKind::Method(_)) {
            nodes.extend(
                unit.names
                    .iter()
                    .filter(|it| **it != Name::of("__all__"))
                    .map(|name| Node::Name(file, *name)),
            );
        }
        // All that Cython defines is native to Python, which has it by any route.
        if self.index.language(file).is_cython() {
            nodes.extend(
                unit.names
                    .iter()
                    .filter(|_| !name.starts_with("__"))
                    .map(|name| Node::Exported(*name)),
            );
            let keys = self.keys(file);
            nodes.extend(
                keys.touching(unit.span)
                    .into_iter()
                    .filter(|it| unit.span.covers(keys.sites[*it].span))
                    .map(|it| Node::Key(file, it)),
            );
        }
        // `Tensor.blur_rows = blur_rows` gives the name to objects anywhere.
        let statement = self.text_of(file, unit.span);
        let target = statement
            .split_once(" = ")
            .map(|(target, _)| target)
            .filter(|it| unit.kind == UnitKind::Declaration && it.contains('.') && is_name(it));
        nodes.extend(
            target
                .map(|it| Name::of(Key::last_name(it)))
                .filter(|it| it.is_distinctive)
                .map(Node::Exported),
        );
        nodes.extend(self.registered_by(
            file,
            &self.text_of(file, Span { end: unit.name_span.start, ..unit.span }),
        ));
        nodes
    }

    /// The packages of a module, and its own name.
    fn path_words(&self, file: FileId) -> Vec<Word> {
        self.relative_path(file)
            .split('/')
            .filter_map(|part| part.split('.').next())
            .map(Word::of)
            .collect()
    }

    /// Whether a string may be used to get what it names, as in `getattr(ops, "blur")`, in a test's list of functions
    /// and in a lazy package's table. Elsewhere it is a label.
    fn may_look_up(&self, file: FileId, mention: &Mention) -> bool {
        let source = self.index.source(file);
        let line =
            source.line_span(source.line_of(mention.offset)).unwrap_or_default().of(&source.text);
        let literal =
            source.text[mention.offset as usize..].split(['"', '\'']).nth(1).unwrap_or("");
        self.index.is_test(file)
            || self.name(file) == "__init__.py"
            || literal.contains(['.', ':'])
            || ["getattr", "globals"].iter().any(|it| line.contains(it))
    }

    /// The files that may have a word from another module. Thousands may each have a `main` of their own.
    fn borrowers_of(&self, word: Word, only_tests: bool) -> Rc<[FileId]> {
        self.borrowers.get(&(word, only_tests), || {
            let may_borrow = |file: &FileId| {
                let units = self.units(*file);
                units.star_imports().next().is_some()
                    || units.mentions_of(word).iter().any(|it| it.form != MentionForm::Bare)
            };
            self.python_files_with(word, only_tests).into_iter().filter(may_borrow).collect()
        })
    }

    fn python_files_with(&self, word: Word, only_tests: bool) -> Vec<FileId> {
        self.having(word, |it| self.is_python(it) && (!only_tests || self.index.is_test(it)))
    }

    pub(super) fn after_python_name(&self, origin: FileId, name: Name) -> Vec<Node> {
        let tree = self.index.tree();
        let path = self.path_words(origin);

        // A function may be handed around and had under its name anywhere, as a variable, or a helper of a test or a script, is not.
        let is_variable =
            self.units(origin).named(name.word).any(|it| it.kind == UnitKind::Declaration);
        let travels = name.is_distinctive
            && !is_variable
            && tree.find_in(tree.file(origin).directory, "__init__.py").is_some()
            && !self.index.is_test(origin);
        let mut nodes = Vec::new();
        let is_for_tests = self.index.is_test(origin)
            && self.name(origin) != "__init__.py"
            && !self.relative_path(origin).contains("testing");
        // A fixture needs no import.
        let files = if self.name(origin) == SHARED_FIXTURES {
            self.python_files_with(name.word, is_for_tests)
        } else {
            let borrowers = self.borrowers_of(name.word, is_for_tests);
            borrowers.iter().copied().filter(|it| *it != origin).chain([origin]).collect()
        };
        for file in files {
            let units = self.units(file);
            let is_beside = path.len() == 1 || self.path_words(file).first() == path.first();
            let leads_there = |import: &Import| {
                if import.is_relative {
                    is_beside
                } else {
                    import.words.iter().any(|it| path.contains(it))
                }
            };
            let gets_fixtures = self.name(origin) == SHARED_FIXTURES
                && paths::below(&tree.directory_of(origin).path, &tree.directory_of(file).path)
                    .is_some();
            let is_near = |import: &Import| {
                path.iter().rev().take(2).any(|it| import.words.contains(it))
                    || (import.is_relative && path.last() == Some(&Word::of("__init__")))
                    || !is_for_tests
            };
            let is_module =
                |word: Word| path.contains(&word) || units.imports_with(word).any(leads_there);
            let has_by_star = units.star_imports().any(|it| leads_there(it) && is_near(it));
            let has_by_name = units.imports_with(name.word).any(leads_there);
            let may_mean = |mention: &&Mention| match mention.form {
                MentionForm::Bare | MentionForm::Scoped => {
                    file == origin || gets_fixtures || has_by_star
                }
                MentionForm::Imported(_) => has_by_name,
                MentionForm::Member(receiver) => travels || receiver.is_some_and(is_module),
                MentionForm::Module => false,
                MentionForm::Text => {
                    (travels && self.may_look_up(file, mention)) || file == origin || gets_fixtures
                }
            };
            nodes.extend(self.at_python_mentions(file, name.word, may_mean));
        }
        nodes
    }

    pub(super) fn after_exported(&self, name: Name) -> Vec<Node> {
        let mut nodes = Vec::new();
        for file in self.having(name.word, |it| self.is_python(it)) {
            let units = self.units(file);
            let has_star = units.star_imports().next().is_some();
            // A variable that is called `size` is not the key of that name.
            let may_mean = |it: &&Mention| {
                it.form != MentionForm::Module
                    && (name.is_distinctive
                        || it.is_called
                        || has_star
                        || it.form != MentionForm::Bare)
            };
            nodes.extend(self.at_python_mentions(file, name.word, may_mean));
        }
        nodes
    }

    pub(super) fn after_source(&self, source: FileId) -> Vec<Node> {
        let name = self.name(source);
        let stem = words(name).next().map_or(Word::of(name), Word::of);
        let mut nodes = Vec::new();
        for file in self.having(stem, |it| self.is_python(it) && self.name(it) != "setup.py") {
            nodes.extend(self.at_python_mentions(file, Word::of(name), |_| true));
        }
        nodes
    }

    pub(super) fn after_import(&self, module: FileId) -> Vec<Node> {
        let mut path = self.path_words(module);
        path.pop_if(|last| *last == Word::of("__init__"));
        let mut nodes = self.tests_under(module);
        nodes.push(Node::Whole(module));
        let Some((name, packages)) = path.split_last() else { return nodes };
        let directory = |file| self.index.tree().file(file).directory;
        // `utils` is many a module's name, so an import from afar must have its package too, if it has one.
        let marker = self.index.tree().find_in(directory(module), "__init__.py");
        let package = packages.last().copied().filter(|_| marker.is_some_and(|it| it != module));
        nodes.push(Node::ImportedAs(*name, package));
        if package.is_some() {
            let is_beside = |file| directory(file) == directory(module) && self.is_python(file);
            for file in self.having(*name, is_beside) {
                nodes.extend(self.imports_in(file, *name, |_| true));
            }
        }
        nodes
    }

    pub(super) fn after_module_name(&self, name: Word, package: Option<Word>) -> Vec<Node> {
        let names_it = |import: &Import| {
            import.is_relative || package.is_none_or(|it| import.words.contains(&it))
        };
        let files = self.having(name, |it| self.is_python(it));
        files.into_iter().flat_map(|file| self.imports_in(file, name, names_it)).collect()
    }

    /// What imports a module of a name in a file, if one of its imports is seen to mean that module.
    fn imports_in(
        &self,
        file: FileId,
        name: Word,
        names_it: impl Fn(&Import) -> bool,
    ) -> Vec<Node> {
        let units = self.units(file);
        if !units.imports_with(name).any(names_it) {
            return Vec::new();
        }
        let is_import =
            |it: &&Mention| matches!(it.form, MentionForm::Imported(_) | MentionForm::Module);
        let node = |mention: &Mention| match units.units[mention.unit].kind {
            UnitKind::Import => Node::Imported(file),
            _ => Node::Unit(file, mention.unit),
        };
        units.mentions_of(name).iter().filter(is_import).map(node).collect()
    }
}
