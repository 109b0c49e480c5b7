//! The targets of one CMake file.
//!
//! Commands are taken in order, and every branch of an `if` counts. Only the file's own variables
//! are known; any other is a hole in a path.

use crate::model::{BuildTarget, SourcePattern};
use crate::source::{is_macro_like, is_word_byte};
use crate::syntax::cmake::{CmakeCommand, commands};
use rustc_hash::FxHashMap;

/// Items that one variable, or one command's arguments, may have.
const MOST_ITEMS: usize = 4096;
/// Bytes in an item that may be a name or a path.
const MOST_BYTES: usize = 512;

#[derive(Default)]
struct Reader {
    variables: FxHashMap<String, Vec<String>>,
    /// The `if`s that are open.
    depth: usize,
    /// By the name that the file knows each by.
    targets: FxHashMap<String, BuildTarget>,
}

pub fn targets(text: &str) -> Vec<BuildTarget> {
    let mut reader = Reader::default();
    for command in commands(text) {
        reader.obey(&command);
    }
    let mut targets: Vec<BuildTarget> = reader.targets.into_values().collect();
    targets.retain(|target| !target.sources.is_empty() && target.name.bytes().all(is_word_byte));
    targets.sort_by(|a, b| a.name.cmp(&b.name));
    targets
}

/// Whether a command makes a module: `add_library`, `pybind11_add_module`, `Python_add_library`, or
/// a project's own function with such a name.
fn makes_module(command: &str) -> bool {
    let has = |words: &[&str]| command.split('_').any(|word| words.contains(&word));
    has(&["library", "module", "extension", "pybind", "pybind11", "nanobind"]) && !has(&["find"])
}

fn sources(items: &[String]) -> impl Iterator<Item = SourcePattern> {
    items.iter().filter_map(|item| SourcePattern::new(item))
}

impl Reader {
    /// The items that an argument stands for: `${DIRECTORY}/a.cu`, or a list's name in `${…}`.
    fn expand(&self, argument: &str) -> Vec<String> {
        let mut items = vec![String::new()];
        let mut rest = argument;
        while let Some((before, after)) = rest.split_once("${")
            && let Some((name, after)) = after.split_once('}')
        {
            let hole = [SourcePattern::HOLE.to_string()];
            let values = self.variables.get(name).map_or(&hole[..], Vec::as_slice);
            let joined = |start: &String| {
                values.iter().map(|value| format!("{start}{before}{value}")).collect::<Vec<_>>()
            };
            items = items.iter().flat_map(joined).take(MOST_ITEMS).collect();
            items.retain(|item| item.len() <= MOST_BYTES);
            rest = after;
        }
        let whole = items.into_iter().map(|start| start + rest);
        whole.flat_map(|item| item.split(';').map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    fn append(&mut self, variable: &str, items: &[String]) {
        let list = self.variables.entry(variable.to_owned()).or_default();
        list.extend(items.iter().take(MOST_ITEMS.saturating_sub(list.len())).cloned());
    }

    /// In a branch, a list of sources may keep its earlier value, so it gets both.
    fn set(&mut self, variable: &str, items: &[String]) {
        if self.depth == 0 || sources(items).next().is_none() {
            self.variables.remove(variable);
        }
        self.append(variable, items);
    }

    fn obey(&mut self, command: &CmakeCommand) {
        let items = command.arguments.iter().flat_map(|argument| self.expand(argument));
        let items: Vec<String> = items.take(MOST_ITEMS).collect();
        let words: Vec<&str> = items.iter().map(String::as_str).collect();
        match (command.name.to_ascii_lowercase().as_str(), &words[..]) {
            ("if", _) => self.depth += 1,
            ("endif", _) => self.depth = self.depth.saturating_sub(1),
            ("project", [name, ..]) => self.set("PROJECT_NAME", &[(*name).to_owned()]),
            ("set", [variable, ..]) => self.set(variable, &items[1..]),
            ("list", ["APPEND" | "PREPEND", variable, ..]) => self.append(variable, &items[2..]),
            ("file", ["GLOB", variable, ..]) => self.set(variable, &items[2..]),
            ("file", ["GLOB_RECURSE", variable, patterns @ ..]) => {
                let deep = |pattern: &&str| match pattern.rsplit_once('/') {
                    Some((directory, name)) => format!("{directory}/**/{name}"),
                    None => format!("**/{pattern}"),
                };
                self.set(variable, &patterns.iter().map(deep).collect::<Vec<_>>());
            }
            ("target_sources", [name, ..]) => {
                if let Some(target) = self.targets.get_mut(*name) {
                    target.sources.extend(sources(&items));
                }
            }
            ("set_target_properties", [name, ..]) => {
                let output = words.windows(2).find(|pair| pair[0].ends_with("OUTPUT_NAME"));
                if let Some((target, pair)) = self.targets.get_mut(*name).zip(output) {
                    pair[1].clone_into(&mut target.name);
                }
            }
            (name, _) if makes_module(name) => self.add_target(&items),
            _ => {}
        }
    }

    /// `add_library(name MODULE a.cu)`, or `add_extension(NAME name SOURCES a.cu)`.
    fn add_target(&mut self, items: &[String]) {
        let is_part = |item: &String| matches!(item.as_str(), "STATIC" | "OBJECT" | "INTERFACE");
        let is_keyword = |item: &&String| is_macro_like(item) && !item.starts_with('_');
        let stated = items.windows(2).find(|pair| matches!(&*pair[0], "NAME" | "MODULE_NAME"));
        let name = stated.map(|pair| &pair[1]).or(items.first().filter(|item| !is_keyword(item)));
        if let Some(name) = name
            && !items.iter().any(is_part)
        {
            let new = || BuildTarget { name: name.clone(), sources: Vec::new() };
            self.targets.entry(name.clone()).or_insert_with(new).sources.extend(sources(items));
        }
    }
}
