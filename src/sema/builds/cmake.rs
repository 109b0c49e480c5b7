//! Running a CMake project as far as its targets' names and sources go.
//!
//! No condition is known, so every branch is taken. What cannot be computed is a hole, and a target
//! whose name has one is left out.

use super::lists::{Computation, placed};
use super::variables::{Item, Variables};
use crate::catalog::Catalog;
use crate::model::{BuildCommand, BuildTarget, FileId, SourcePattern, makes_module};
use crate::source::{is_macro_like, is_word_byte, limits};
use crate::workspace::paths;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

const LISTS: &str = "CMakeLists.txt";
/// What `cmake_parse_arguments` gives the arguments that follow no keyword.
const UNPARSED: SmolStr = SmolStr::new_static("UNPARSED_ARGUMENTS");

/// A `function` or a `macro`.
#[derive(Clone, Copy)]
struct Procedure<'a> {
    head: &'a BuildCommand,
    body: &'a [BuildCommand],
}

/// Where the commands that are being run stand.
#[derive(Clone, Copy)]
struct Position {
    /// The `CMakeLists.txt` from whose directory relative paths start.
    lists: FileId,
    is_conditional: bool,
    /// Files and procedures that are open.
    depth: usize,
}

struct Run<'a> {
    catalog: &'a dyn Catalog,
    variables: Variables,
    procedures: FxHashMap<String, Procedure<'a>>,
    /// By the name that the project knows each by.
    targets: FxHashMap<String, (FileId, BuildTarget)>,
    /// Of `add_compile_definitions`, for the targets that follow.
    definitions: Vec<(String, String)>,
    cmake_files: &'a [FileId],
    seen: &'a mut FxHashSet<FileId>,
    steps: usize,
}

/// Each project is run from its top. A file that none reaches is then run by itself.
pub fn targets(catalog: &dyn Catalog, files: &[FileId]) -> Vec<(FileId, BuildTarget)> {
    let mut files = files.to_vec();
    files.retain(|file| !catalog.facts(*file).commands.is_empty());
    files.sort_by_key(|file| {
        (catalog.file_name(*file) != LISTS, catalog.tree().directory_of(*file).path.len())
    });
    let mut seen = FxHashSet::default();
    let mut all = Vec::new();
    for &file in &files {
        if seen.contains(&file) {
            continue;
        }
        let mut run = Run {
            catalog,
            variables: Variables::new(),
            procedures: FxHashMap::default(),
            targets: FxHashMap::default(),
            definitions: Vec::new(),
            cmake_files: &files,
            seen: &mut seen,
            steps: limits::BUILD_STEPS,
        };
        run.directory(file, Position { lists: file, is_conditional: false, depth: 0 });
        if run.steps == 0 || run.variables.is_cut {
            catalog.note_limit(file, &limits::too_large_build());
        }
        all.extend(run.targets.into_values());
    }
    all.retain(|(_, it)| !it.name.is_empty() && it.name.bytes().all(is_word_byte));
    all.sort_by(|a, b| (a.0, &a.1.name).cmp(&(b.0, &b.1.name)));
    all
}

/// The commands of the block that the first one opens, and those after its end.
fn split_block(commands: &[BuildCommand]) -> (&[BuildCommand], &[BuildCommand]) {
    let opener = commands[0].name.as_str();
    let mut depth = 0;
    let is_end = |command: &BuildCommand| {
        depth += i32::from(command.name == opener)
            - i32::from(command.name.strip_prefix("end") == Some(opener));
        depth == 0
    };
    let end = commands.iter().position(is_end).unwrap_or(commands.len());
    (&commands[1..end], commands.get(end + 1..).unwrap_or(&[]))
}

/// `NAME=value` or `-DNAME=value`
fn definitions(words: &[&str]) -> Vec<(String, String)> {
    let pairs =
        words.iter().filter_map(|word| word.strip_prefix("-D").unwrap_or(word).split_once('='));
    let plain = pairs.filter(|(_, value)| !value.is_empty() && value.bytes().all(is_word_byte));
    plain.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl<'a> Run<'a> {
    fn path_of(&self, file: FileId) -> &'a str {
        &self.catalog.tree().directory_of(file).path
    }

    fn directory(&mut self, file: FileId, outer: Position) {
        let count = self.definitions.len();
        self.variables.enter();
        // A file that is meant to be included does not know where that happens.
        if self.catalog.file_name(file) == LISTS {
            self.variables.set_text("CMAKE_CURRENT_SOURCE_DIR", self.path_of(file));
        }
        self.include(file, Position { lists: file, is_conditional: false, ..outer });
        self.variables.leave();
        self.definitions.truncate(count);
    }

    fn include(&mut self, file: FileId, at: Position) {
        self.seen.insert(file);
        let outer = self.variables.list("CMAKE_CURRENT_LIST_DIR");
        self.variables.set_text("CMAKE_CURRENT_LIST_DIR", self.path_of(file));
        self.block(&self.catalog.facts(file).commands, Position { depth: at.depth + 1, ..at });
        self.variables.set("CMAKE_CURRENT_LIST_DIR", outer);
    }

    /// The file of `include(cmake/helpers.cmake)`, or of `include(helpers)` on the module path.
    fn included(&self, written: &str, at: Position) -> Option<FileId> {
        self.catalog.tree().find(&placed(self.path_of(at.lists), written)).or_else(|| {
            let name = paths::file_name(written).trim_end_matches(".cmake");
            let is_it = |file: &&FileId| {
                self.catalog.file_name(**file).strip_suffix(".cmake") == Some(name)
            };
            let nearness =
                |file: &&FileId| paths::closeness(self.path_of(at.lists), self.path_of(**file));
            self.cmake_files.iter().filter(is_it).max_by_key(nearness).copied()
        })
    }

    fn block(&mut self, mut commands: &'a [BuildCommand], at: Position) {
        while let Some(command) = commands.first()
            && at.depth < limits::LINK_DEPTH
            && self.steps > 0
        {
            self.steps -= 1;
            let inner = Position { depth: at.depth + 1, ..at };
            let is_block = matches!(command.name.as_str(), "if" | "foreach" | "function" | "macro");
            let (body, rest) =
                if is_block { split_block(commands) } else { (&[][..], &commands[1..]) };
            commands = rest;
            match (command.name.as_str(), command.arguments.first()) {
                ("if", _) => self.block(body, Position { is_conditional: true, ..inner }),
                ("function" | "macro", Some(name)) => {
                    self.procedures
                        .insert(name.to_ascii_lowercase(), Procedure { head: command, body });
                }
                ("foreach", _) => self.repeat(command, body, inner),
                _ => self.obey(command, at),
            }
        }
    }

    fn expanded(&mut self, command: &BuildCommand) -> Vec<Item> {
        let all = command.arguments.iter().flat_map(|argument| self.variables.expand(argument));
        let items: Vec<Item> = all.take(2 * limits::LIST_ITEMS).collect();
        self.steps = self.steps.saturating_sub(items.len());
        items
    }

    fn repeat(&mut self, head: &BuildCommand, body: &'a [BuildCommand], at: Position) {
        let items = self.expanded(head);
        let words: Vec<&str> = items.iter().map(|it| it.text.as_str()).collect();
        let turns = match &words[..] {
            [_, "IN", "LISTS", lists @ ..] => {
                lists.iter().flat_map(|it| self.variables.list(it)).collect()
            }
            [_, "IN", "ITEMS", ..] => items[3..].to_vec(),
            [_, "RANGE" | "IN", ..] => vec![Item::unknown()],
            [_, ..] => items[1..].to_vec(),
            [] => return,
        };
        for turn in turns {
            self.variables.set(words[0], vec![turn]);
            self.block(body, at);
        }
    }

    fn call(&mut self, procedure: Procedure<'a>, items: &[Item], at: Position) {
        let has_scope = procedure.head.name == "function";
        if has_scope {
            self.variables.enter();
        }
        let parameters = &procedure.head.arguments[1..];
        for (name, item) in parameters.iter().zip(items) {
            self.variables.set(name, vec![item.clone()]);
        }
        self.variables.set("ARGV", items.to_vec());
        self.variables.set("ARGN", items.get(parameters.len()..).unwrap_or(&[]).to_vec());
        self.block(procedure.body, Position { depth: at.depth + 1, ..at });
        if has_scope {
            self.variables.leave();
        }
    }

    /// `cmake_parse_arguments(ARG "FLAG" "NAME" "SOURCES" ${ARGN})`, or the same with `PARSE_ARGV`.
    fn parse_arguments(&mut self, command: &BuildCommand) {
        let written: Vec<&str> = command.arguments.iter().map(String::as_str).collect();
        let (head, given) = match &written[..] {
            ["PARSE_ARGV", skipped, head @ ..] => {
                let all = self.variables.list("ARGV");
                (head, all.get(skipped.parse().unwrap_or(0)..).unwrap_or(&[]).to_vec())
            }
            [_, _, _, _, rest @ ..] => {
                (&written[..4], rest.iter().flat_map(|it| self.variables.expand(it)).collect())
            }
            _ => return,
        };
        let [prefix, flags, singles, lists] = head else { return };
        let Some(prefix) = self.variables.expand(prefix).pop() else { return };
        let mut values = FxHashMap::<SmolStr, Vec<Item>>::default();
        let keywords = [flags, singles, lists].map(|it| self.variables.expand(it));
        let mut current = UNPARSED;
        values.extend(keywords.iter().flatten().map(|it| (it.text.clone(), Vec::new())));
        for item in given {
            if values.contains_key(&item.text) {
                current = item.text;
                continue;
            }
            let is_among = |number: usize| keywords[number].iter().any(|it| it.text == current);
            if is_among(0) || (is_among(1) && !values[&current].is_empty()) {
                current = UNPARSED;
            }
            values.entry(current.clone()).or_default().push(item);
        }
        values.entry(UNPARSED).or_default();
        for (keyword, items) in values {
            self.variables.set(&format!("{}_{keyword}", prefix.text), items);
        }
    }

    /// A path that leads to a file is kept whole. Of any other, only the end is trusted.
    fn sources(&self, items: &[Item], at: Position) -> Vec<SourcePattern> {
        let tree = self.catalog.tree();
        let pattern = |item: &Item| {
            let path = placed(self.path_of(at.lists), &item.text);
            let start = path.split('*').next().unwrap_or(&path);
            let exists = if start == path {
                tree.find(&path).is_some()
            } else {
                tree.find_directory(start.rsplit_once('/')?.0).is_some()
            };
            let mut pattern = if exists && item.is_known() {
                SourcePattern::absolute(&path)
            } else {
                SourcePattern::new(&item.text)
            }?;
            pattern.filters.clone_from(&item.filters);
            Some(pattern)
        };
        items.iter().filter_map(pattern).collect()
    }

    fn set_property(&mut self, target: &str, property: &str, values: &[&str]) {
        let Some((_, target)) = self.targets.get_mut(target) else { return };
        match (property, values) {
            ("OUTPUT_NAME" | "LIBRARY_OUTPUT_NAME", [name, ..]) => {
                (*name).clone_into(&mut target.name)
            }
            // `PREFIX "_"`
            ("PREFIX", [prefix, ..]) if prefix.bytes().all(is_word_byte) => {
                target.name.insert_str(0, prefix)
            }
            ("COMPILE_DEFINITIONS", _) => target.definitions.extend(definitions(values)),
            _ => {}
        }
    }

    fn obey(&mut self, command: &'a BuildCommand, at: Position) {
        if command.name == "cmake_parse_arguments" {
            return self.parse_arguments(command);
        }
        let items = self.expanded(command);
        let words: Vec<&str> = items.iter().map(|it| it.text.as_str()).collect();
        let directory = self.path_of(at.lists);
        match (command.name.as_str(), &words[..]) {
            ("project", [name, ..]) => {
                self.variables.set_text("PROJECT_NAME", name);
                self.variables.set_text("PROJECT_SOURCE_DIR", directory);
                self.variables.set_text(&format!("{name}_SOURCE_DIR"), directory);
                if self.variables.get("CMAKE_SOURCE_DIR").is_none() {
                    self.variables.set_text("CMAKE_SOURCE_DIR", directory);
                }
            }
            ("add_subdirectory", [inner, ..]) => {
                let file = self.catalog.tree().find(&paths::join(&placed(directory, inner), LISTS));
                if let Some(file) = file.filter(|it| !self.seen.contains(it)) {
                    self.directory(file, at);
                }
            }
            ("include", [written, ..]) => {
                self.included(written, at).into_iter().for_each(|it| self.include(it, at))
            }
            ("target_sources", [name, ..]) => {
                let sources = self.sources(&items, at);
                self.targets
                    .get_mut(*name)
                    .into_iter()
                    .for_each(|(_, it)| it.sources.extend(sources.clone()));
            }
            ("target_compile_definitions", [name, rest @ ..]) => {
                self.set_property(name, "COMPILE_DEFINITIONS", rest)
            }
            ("add_definitions" | "add_compile_definitions", _) => {
                self.definitions.extend(definitions(&words))
            }
            ("set_target_properties", _)
                if let Some(end) = words.iter().position(|it| *it == "PROPERTIES") =>
            {
                // A name comes before the prefix that goes in front of it.
                let mut pairs: Vec<&[&str]> = words[end + 1..].chunks(2).collect();
                pairs.sort_by_key(|pair| pair[0] == "PREFIX");
                for target in &words[..end] {
                    pairs.iter().for_each(|pair| self.set_property(target, pair[0], &pair[1..]));
                }
            }
            ("set_property", ["TARGET", target, rest @ ..]) => {
                if let [_, property, values @ ..] =
                    &rest[rest.iter().position(|it| *it == "PROPERTY").unwrap_or(rest.len())..]
                {
                    self.set_property(target, property, values);
                }
            }
            (name, _) if let Some(&procedure) = self.procedures.get(name) => {
                self.call(procedure, &items, at)
            }
            (name, _) if makes_module(name) => self.add_target(&items, &words, at),
            (name, _) => {
                let variables = &mut self.variables;
                Computation {
                    variables,
                    items: &items,
                    words: &words,
                    directory,
                    is_conditional: at.is_conditional,
                }
                .run(name);
            }
        }
    }

    /// `add_library(name MODULE a.cu)`, or `add_extension(NAME name SOURCES a.cu)` of another project.
    fn add_target(&mut self, items: &[Item], words: &[&str], at: Position) {
        let is_part =
            |word: &&str| matches!(*word, "STATIC" | "OBJECT" | "INTERFACE" | "IMPORTED" | "ALIAS");
        let is_keyword = |word: &str| is_macro_like(word) && !word.starts_with('_');
        let stated = words.windows(2).find(|pair| matches!(pair[0], "NAME" | "MODULE_NAME"));
        let name =
            stated.map(|pair| pair[1]).or(words.first().copied().filter(|word| !is_keyword(word)));
        if let Some(name) = name
            && !words.iter().any(is_part)
        {
            let sources = self.sources(items, at);
            let new = BuildTarget {
                definitions: self.definitions.clone(),
                ..BuildTarget::new(name.to_owned(), Vec::new())
            };
            self.targets
                .entry(name.to_owned())
                .or_insert((at.lists, new))
                .1
                .sources
                .extend(sources);
        }
    }
}
