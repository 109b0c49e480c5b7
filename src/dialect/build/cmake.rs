//! The targets of one CMake file.
//!
//! Commands are taken in order, and every branch of an `if` counts. Only the file's own variables
//! are known; any other is a hole in a path.

use crate::model::{BuildTarget, Facts, SourceFilter, SourcePattern};
use crate::source::{is_macro_like, is_word_byte, limits};
use crate::syntax::cmake::{CmakeCommand, commands};
use rustc_hash::FxHashMap;

/// Bytes in an item that may be a name or a path.
const MOST_BYTES: usize = 512;
/// Removals that one item remembers. Past that, it keeps files that are taken out.
const MOST_FILTERS: usize = 64;

/// An item of a list. One that is a glob keeps what has been taken out of it.
#[derive(Clone, Default)]
struct Item {
    text: String,
    filters: Vec<SourceFilter>,
}

impl From<String> for Item {
    fn from(text: String) -> Item {
        Item { text, filters: Vec::new() }
    }
}

#[derive(Default)]
struct Reader {
    variables: FxHashMap<String, Vec<Item>>,
    /// The `if`s that are open.
    depth: usize,
    /// By the name that the file knows each by.
    targets: FxHashMap<String, BuildTarget>,
    /// A list has reached the limit.
    is_cut: bool,
}

pub fn read(text: &str) -> Facts {
    let mut reader = Reader::default();
    for command in commands(text) {
        reader.obey(&command);
    }
    let refusal = reader
        .is_cut
        .then(|| format!("has a list beyond the limit of {} items", limits::LIST_ITEMS));
    let mut targets: Vec<BuildTarget> = reader.targets.into_values().collect();
    targets.retain(|target| !target.sources.is_empty() && target.name.bytes().all(is_word_byte));
    targets.sort_by(|a, b| a.name.cmp(&b.name));
    Facts { targets, refusal, ..Facts::default() }
}

/// Whether a command makes a module: `add_library`, `pybind11_add_module`, `Python_add_library`, or
/// a project's own function with such a name.
fn makes_module(command: &str) -> bool {
    let has = |words: &[&str]| command.split('_').any(|word| words.contains(&word));
    has(&["library", "module", "extension", "pybind", "pybind11", "nanobind"]) && !has(&["find"])
}

fn sources(items: &[Item]) -> impl Iterator<Item = SourcePattern> {
    items.iter().filter_map(|item| {
        let mut pattern = SourcePattern::new(&item.text)?;
        pattern.filters.clone_from(&item.filters);
        Some(pattern)
    })
}

impl Reader {
    /// The items that an argument stands for: `${DIRECTORY}/a.cu`, or a list's name in `${…}`.
    fn expand(&self, argument: &str) -> Vec<Item> {
        let mut items = vec![Item::default()];
        let mut rest = argument;
        while let Some((before, after)) = rest.split_once("${")
            && let Some((name, after)) = after.split_once('}')
        {
            let hole = [Item::from(SourcePattern::HOLE.to_string())];
            let values = self.variables.get(name).map_or(&hole[..], Vec::as_slice);
            let joined = |start: &Item| {
                let join = |value: &Item| Item {
                    text: format!("{}{before}{}", start.text, value.text),
                    filters: value.filters.clone(),
                };
                values.iter().map(join).collect::<Vec<_>>()
            };
            items = items.iter().flat_map(joined).take(limits::LIST_ITEMS).collect();
            items.retain(|item| item.text.len() <= MOST_BYTES);
            rest = after;
        }
        let split = |item: Item| {
            let text = item.text + rest;
            text.split(';')
                .map(|text| Item { text: text.to_owned(), filters: item.filters.clone() })
                .collect::<Vec<_>>()
        };
        items.into_iter().flat_map(split).collect()
    }

    /// Takes sources out of a list. In a branch that may not happen, so the list keeps them.
    fn filter(&mut self, variable: &str, filters: Vec<SourceFilter>) {
        let items = self.variables.get_mut(variable).filter(|_| self.depth == 0);
        for item in items.into_iter().flatten().filter(|it| it.filters.len() < MOST_FILTERS) {
            item.filters.extend(filters.iter().take(MOST_FILTERS).cloned());
        }
    }

    fn append(&mut self, variable: &str, items: &[Item]) {
        let list = self.variables.entry(variable.to_owned()).or_default();
        list.extend(items.iter().take(limits::LIST_ITEMS.saturating_sub(list.len())).cloned());
    }

    /// In a branch, a list of sources may keep its earlier value, so it gets both.
    fn set(&mut self, variable: &str, items: &[Item]) {
        if self.depth == 0 || sources(items).next().is_none() {
            self.variables.remove(variable);
        }
        self.append(variable, items);
    }

    fn obey(&mut self, command: &CmakeCommand) {
        let items = command.arguments.iter().flat_map(|argument| self.expand(argument));
        let items: Vec<Item> = items.take(limits::LIST_ITEMS).collect();
        self.is_cut |= items.len() == limits::LIST_ITEMS;
        let words: Vec<&str> = items.iter().map(|it| it.text.as_str()).collect();
        match (command.name.to_ascii_lowercase().as_str(), &words[..]) {
            ("if", _) => self.depth += 1,
            ("endif", _) => self.depth = self.depth.saturating_sub(1),
            ("project", [_, ..]) => self.set("PROJECT_NAME", &items[..1]),
            ("set", [variable, ..]) => self.set(variable, &items[1..]),
            ("list", ["APPEND" | "PREPEND", variable, ..]) => self.append(variable, &items[2..]),
            ("list", ["REMOVE_ITEM", variable, ..]) => {
                self.filter(variable, sources(&items[2..]).map(SourceFilter::Without).collect());
            }
            ("list", ["FILTER", variable, mode, "REGEX", regex])
                if !regex.contains(SourcePattern::HOLE) =>
            {
                // CMake has taken one backslash of `\\.cc$` for itself.
                let regex = regex.replace(r"\\", r"\");
                self.filter(
                    variable,
                    vec![SourceFilter::Regex { regex, keeps: *mode == "INCLUDE" }],
                );
            }
            ("file", ["GLOB", variable, ..]) => self.set(variable, &items[2..]),
            ("file", ["GLOB_RECURSE", variable, patterns @ ..]) => {
                let deep = |pattern: &&str| match pattern.rsplit_once('/') {
                    Some((directory, name)) => format!("{directory}/**/{name}"),
                    None => format!("**/{pattern}"),
                };
                self.set(variable, &patterns.iter().map(deep).map(Item::from).collect::<Vec<_>>());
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
            (name, _) if makes_module(name) => self.add_target(&items, &words),
            _ => {}
        }
    }

    /// `add_library(name MODULE a.cu)`, or `add_extension(NAME name SOURCES a.cu)`.
    fn add_target(&mut self, items: &[Item], words: &[&str]) {
        let is_part = |word: &&str| matches!(*word, "STATIC" | "OBJECT" | "INTERFACE");
        let is_keyword = |word: &str| is_macro_like(word) && !word.starts_with('_');
        let stated = words.windows(2).find(|pair| matches!(pair[0], "NAME" | "MODULE_NAME"));
        let name =
            stated.map(|pair| pair[1]).or(words.first().copied().filter(|word| !is_keyword(word)));
        if let Some(name) = name
            && !words.iter().any(is_part)
        {
            let new = || BuildTarget { name: name.to_owned(), sources: Vec::new() };
            self.targets.entry(name.to_owned()).or_insert_with(new).sources.extend(sources(items));
        }
    }
}
