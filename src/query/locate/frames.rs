//! The function that a frame of a backtrace is in. Its path is another machine's, and its line may be older.

use super::{Found, sites_of, symbols};
use crate::catalog::Catalog;
use crate::dialect::torch;
use crate::index::Index;
use crate::model::{Callable, Certainty, FileId, Key, Kind, Qualified, Role, Site, Table};
use crate::printed::{Frame, SourcePlace, Symbol};
use crate::query::locations::prefer;
use crate::sema::{Located, Sema};
use crate::source::spelling::is_distinctive;
use crate::source::{Family, Language, Span, find_word};
use crate::workspace::paths;

fn language_of(frame: &Frame) -> Option<Language> {
    Language::of(&frame.place.as_ref()?.path)
}

pub fn is_native(frame: &Frame) -> bool {
    !language_of(frame).is_some_and(|it| it.is_in(Family::Python))
}

/// The files whose paths end as a printed one does. One of the two must be spent whole, or they must share a
/// directory: the standard library's `threading.py` is no project's.
pub fn files_at(index: &Index, printed: &str) -> Vec<FileId> {
    let installed = printed.rsplit_once("-packages/").map(|(_, rest)| rest);
    let parts: Vec<&str> = installed
        .unwrap_or(printed)
        .rsplit('/')
        .filter(|it| !matches!(*it, "" | "." | ".."))
        .collect();
    let mut found = Vec::new();
    for file in
        index.tree().live().filter(|it| Some(&&*index.tree().file(*it).name) == parts.first())
    {
        let path = index.tree().path(file);
        let shared = path.rsplit('/').zip(&parts).take_while(|(own, other)| own == *other).count();
        let relative =
            index.project.workspace.roots.iter().find_map(|root| paths::below(&root.path, &path));
        let is_own_whole = relative.is_some_and(|it| it.split('/').count() <= shared);
        if shared == parts.len() || (installed.is_none() && (is_own_whole || shared > 1)) {
            found.push((shared, file));
        }
    }
    let best = found.iter().map(|(shared, _)| *shared).max();
    found.sort_by_key(|(_, file)| index.tree().order(*file));
    found.into_iter().filter(|(shared, _)| Some(*shared) == best).map(|(_, file)| file).collect()
}

/// The line that a place has in a file, as a guess, since it may have moved.
pub fn line_at(index: &Index, place: &SourcePlace, name: &str, kind: Kind) -> Vec<Site> {
    let site = |file: FileId| {
        let key = Key::new(name, kind, Table::Library, index.language(file).name());
        let source = index.source(file);
        let line = source.line_span(place.line)?;
        let span =
            Span { start: line.end - line.of(&source.text).trim_start().len() as u32, ..line };
        Some(Site::new(key, Role::Reference, file, span).at_most(Certainty::Guessed))
    };
    files_at(index, &place.path).into_iter().filter_map(site).collect()
}

/// Of namesakes, keeps the one around a line.
fn keep_around(index: &Index, line: u32, code: &mut Vec<Located>) {
    prefer(code, |it| {
        let source = index.source(it.file);
        (source.line_of(it.callable.extent.start)..=source.line_of(it.callable.extent.end))
            .contains(&line)
    });
}

fn in_python(index: &Index, sema: &Sema, function: &str, place: &SourcePlace) -> Vec<Site> {
    // Cython prints `kiln.oven.Oven.heat`.
    let name = Key::last_name(function);
    let mut code: Vec<Located> = files_at(index, &place.path)
        .into_iter()
        .flat_map(|file| sema.cpp.callables_in(file, name))
        .collect();
    keep_around(index, place.line, &mut code);
    if code.is_empty() && (function.is_empty() || function.starts_with('<')) {
        return line_at(index, place, function, Kind::Function);
    }
    sites_of(index, &code, false)
}

/// Only the Rust that crosses a border is read, so a function is found by its `fn`. With no path, the file must be
/// named as one of its modules.
fn in_rust(index: &Index, name: &Qualified, place: Option<&SourcePlace>) -> Vec<Site> {
    let is_module = |file: &FileId| {
        name.parts().any(|part| index.tree().file(*file).name.strip_suffix(".rs") == Some(part))
    };
    let files = place.map_or_else(
        || index.tree().live().filter(is_module).collect(),
        |it| files_at(index, &it.path),
    );
    let mut sites = Vec::new();
    for file in files.into_iter().filter(|it| index.language(*it) == Language::Rust) {
        let source = index.source(file);
        let mut heads: Vec<usize> = find_word(source.text.as_bytes(), name.name())
            .filter(|at| source.text[..*at].ends_with("fn "))
            .collect();
        let above = heads
            .iter()
            .copied()
            .rfind(|at| place.is_some_and(|it| source.line_of(*at as u32) <= it.line));
        let certainty = Certainty::guessed_if(place.is_none() || heads.len() > 1);
        prefer(&mut heads, |at| Some(*at) == above);
        let key = Key::new(&name.written, Kind::Function, Table::Library, Language::Rust.name());
        sites.extend(heads.iter().map(|at| {
            Site::new(key.clone(), Role::Definition, file, Span::new(*at, at + name.name().len()))
                .at_most(certainty)
        }));
    }
    sites
}

fn in_cpp(index: &Index, sema: &Sema, symbol: &Symbol, place: Option<&SourcePlace>) -> Vec<Site> {
    let name = torch::written_name_of(&symbol.name);
    let mut meant =
        symbols::definitions(index, sema, &name, |it: &Callable| it.is_function() || it.is_class());
    // A class stands for its call operator, and is else the namesake of its constructor.
    prefer(&mut meant.code, |it| it.callable.is_function());
    let is_plain = name.qualifier().is_none() && !is_distinctive(name.name());
    if let Some(place) = place {
        let files = files_at(index, &place.path);
        let is_there = |it: &Located| files.contains(&it.file);
        meant.is_guess = !meant.code.iter().any(is_there);
        // In another file, a function with a plain name is another library's.
        meant.code.retain(|it| is_there(it) || !is_plain);
        prefer(&mut meant.code, is_there);
    }
    symbols::narrow(index, symbol, &mut meant.code);
    if let Some(place) = place {
        keep_around(index, place.line, &mut meant.code);
    }
    if meant.code.is_empty() && name.qualifier().is_some() {
        return Vec::from_iter(sema.exports.operator_called(&name));
    }
    sites_of(index, &meant.code, meant.is_guess || (is_plain && place.is_none()))
}

pub fn find<'a>(index: &Index, sema: &Sema, frame: &Frame, symbol: Option<&Symbol>) -> Found<'a> {
    let place = frame.place.as_ref();
    let sites = match (symbol, place) {
        (_, Some(place)) if !is_native(frame) => in_python(index, sema, &frame.function, place),
        (Some(symbol), _) if language_of(frame) == Some(Language::Rust) => {
            in_rust(index, &symbol.name, place)
        }
        (Some(symbol), _) => {
            let found = in_cpp(index, sema, symbol, place);
            if found.is_empty() && place.is_none() {
                in_rust(index, &symbol.name, None)
            } else {
                found
            }
        }
        (None, Some(place)) => line_at(index, place, paths::file_name(&place.path), Kind::Function),
        (None, None) => Vec::new(),
    };
    let name = match place {
        Some(place) if frame.function.is_empty() => place.path.clone(),
        _ => Symbol::readable(&frame.function),
    };
    Found {
        missing: Some(name).filter(|it| sites.is_empty() && !it.is_empty()),
        sites,
        launched: Vec::new(),
    }
}
