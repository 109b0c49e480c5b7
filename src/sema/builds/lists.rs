//! CMake's commands that compute lists, strings and paths.

use super::variables::{Item, Variables};
use crate::model::{SourceFilter, SourcePattern};
use crate::workspace::paths;

/// Removals that one item remembers. Past that, it keeps files that are taken out.
const MOST_FILTERS: usize = 64;

/// One such command, with its arguments expanded.
pub struct Computation<'c> {
    pub variables: &'c mut Variables,
    pub items: &'c [Item],
    pub words: &'c [&'c str],
    /// That of the `CMakeLists.txt` which is being run.
    pub directory: &'c str,
    /// The command stands under an `if`, and so may not be run.
    pub is_conditional: bool,
}

/// A path from `directory`, unless it starts at the root or somewhere unknown.
pub fn placed(directory: &str, path: &str) -> String {
    if path.starts_with(SourcePattern::HOLE) {
        path.to_owned()
    } else if let Some(below_root) = path.strip_prefix('/') {
        paths::join_tidy("/", below_root)
    } else {
        paths::join_tidy(directory, path)
    }
}

impl Computation<'_> {
    pub fn run(&mut self, command: &str) {
        match command {
            "set" => self.set(),
            "list" => self.list(),
            "file" | "aux_source_directory" => self.glob(),
            "string" => self.string(),
            "get_filename_component" => self.component(),
            _ => {}
        }
    }

    fn set(&mut self) {
        let Some((variable, rest)) = self.words.split_first() else { return };
        let end = rest.iter().position(|it| matches!(*it, "PARENT_SCOPE" | "CACHE"));
        let mut items = self.items[1..=end.unwrap_or(rest.len())].to_vec();
        // In a branch, a list of sources may keep its earlier value, so it gets both.
        if self.is_conditional && items.iter().any(|it| SourcePattern::new(&it.text).is_some()) {
            let mut earlier = self.variables.list(variable);
            earlier.retain(|old| !items.iter().any(|it| it.text == old.text));
            items.splice(0..0, earlier);
        }
        match end.map(|end| rest[end]) {
            Some("PARENT_SCOPE") => self.variables.set_in_parent(variable, items),
            Some(_) => self.variables.set_in_cache(variable, items),
            None => self.variables.set(variable, items),
        }
    }

    fn list(&mut self) {
        let [operation, variable, rest @ ..] = self.words else { return };
        let mut list = self.variables.list(variable);
        let given = &self.items[2..];
        match (*operation, rest) {
            ("APPEND", _) => list.extend_from_slice(given),
            ("PREPEND", _) => _ = list.splice(0..0, given.iter().cloned()),
            ("INSERT", [_, ..]) => list.extend_from_slice(&given[1..]),
            // In a branch that may not happen, so the list keeps its items.
            ("REMOVE_ITEM", _) if !self.is_conditional => {
                list.retain(|it| !rest.contains(&it.text.as_str()));
                let patterns = rest.iter().filter_map(|it| SourcePattern::new(it));
                filter(&mut list, &Vec::from_iter(patterns.map(SourceFilter::Without)));
            }
            ("FILTER", [mode, "REGEX", regex]) if !self.is_conditional && given[2].is_known() => {
                // CMake takes one backslash of `\\.cc$` for itself.
                let regex = regex.replace(r"\\", r"\");
                filter(&mut list, &[SourceFilter::Regex { regex, keeps: *mode == "INCLUDE" }]);
            }
            ("TRANSFORM", [side @ ("PREPEND" | "APPEND"), added, more @ ..]) => {
                for item in &mut list {
                    *item = if *side == "PREPEND" {
                        item.between(added, "")
                    } else {
                        item.between("", added)
                    };
                }
                if let ["OUTPUT_VARIABLE", output] = more {
                    return self.variables.set(output, list);
                }
            }
            ("GET", [index, output]) => {
                let item = index.parse().ok().and_then(|it: usize| list.get(it).cloned());
                return self.variables.set(output, vec![item.unwrap_or_else(Item::unknown)]);
            }
            _ => return,
        }
        self.variables.set(variable, list);
    }

    /// A pattern stands for the files that fit it.
    fn glob(&mut self) {
        let (variable, patterns): (_, Vec<String>) = match self.words {
            ["GLOB", variable, patterns @ ..] => {
                (variable, patterns.iter().map(|it| (*it).to_owned()).collect())
            }
            ["GLOB_RECURSE", variable, patterns @ ..] => {
                let deep = |pattern: &&str| match pattern.rsplit_once('/') {
                    Some((directory, name)) => format!("{directory}/**/{name}"),
                    None => format!("**/{pattern}"),
                };
                (variable, patterns.iter().map(deep).collect())
            }
            // `aux_source_directory(src SOURCES)`
            [directory, variable]
                if !directory.chars().all(|it| it.is_ascii_uppercase() || it == '_') =>
            {
                (variable, vec![format!("{directory}/*.*")])
            }
            _ => return,
        };
        let mut items: Vec<Item> = patterns
            .iter()
            .filter(|it| it.contains(['.', '*']))
            .map(|it| Item::from(placed(self.directory, it)))
            .collect();
        if self.is_conditional {
            items.extend(self.variables.list(variable));
        }
        self.variables.set(variable, items);
    }

    fn string(&mut self) {
        let (variable, text) = match self.words {
            ["TOUPPER", text, variable] => (variable, text.to_uppercase()),
            ["TOLOWER", text, variable] => (variable, text.to_lowercase()),
            ["CONCAT", variable, parts @ ..] => (variable, parts.concat()),
            ["REPLACE", old, new, variable, ..] if !old.is_empty() => {
                let replaced =
                    self.items[4..].iter().map(|it| it.with_text(it.text.replace(old, new)));
                return self.variables.set(variable, replaced.collect());
            }
            ["REGEX", "REPLACE", _, _, variable, ..] | ["REGEX", "MATCH", _, variable, ..] => {
                (variable, SourcePattern::HOLE.to_string())
            }
            _ => return,
        };
        self.variables.set_text(variable, &text);
    }

    fn component(&mut self) {
        let [variable, path, part, ..] = self.words else { return };
        let text = match *part {
            _ if path.contains('*') => SourcePattern::HOLE.to_string(),
            "DIRECTORY" | "PATH" => paths::parent(path).to_owned(),
            "NAME" => paths::file_name(path).to_owned(),
            "NAME_WE" => paths::file_name(path).split('.').next().unwrap_or("").to_owned(),
            "ABSOLUTE" | "REALPATH" => placed(self.directory, path),
            _ => SourcePattern::HOLE.to_string(),
        };
        self.variables.set_text(variable, &text);
    }
}

fn filter(list: &mut [Item], filters: &[SourceFilter]) {
    for item in list.iter_mut().filter(|it| it.filters.len() < MOST_FILTERS) {
        item.filters.extend(filters.iter().take(MOST_FILTERS).cloned());
    }
}
