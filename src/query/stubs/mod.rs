//! `stubs`: the `.pyi` files of native modules.
//!
//! | files | from | to |
//! |---|---|---|
//! | `layout`, `homes` | all definitions | a tree for each module that Python imports |
//! | `describe`, `classes`, `functions`, `cython`, `swig`, `registry` | that tree | `items` |
//! | `conversions`, `casts`, `written` | a native type, or one in Python's syntax | an `annotation` |
//! | `render`, `seal` | items | text |
//!
//! Nothing here guesses. What is not known is `Incomplete`, `*args, **kwargs` or a `__getattr__`.

mod annotation;
mod casts;
mod classes;
mod conversions;
mod cython;
mod describe;
mod functions;
mod homes;
mod items;
mod layout;
mod registry;
mod render;
mod seal;
mod swig;
mod written;

pub use seal::seal_of;

use super::context::Query;
use super::request::bad_request;
use super::response::{Response, StubFile, UnknownEffect};
use super::suggest::nearest;
use super::sweep::{map_files, with_evaluated};
use crate::catalog::Catalog;
use crate::index::{Index, map_all};
use crate::model::{Failure, FileId, Site};
use crate::sema::exports::OpenKeys;
use crate::sema::python::Fill;
use crate::sema::{Evaluated, Sema};
use crate::source::spelling::names_module;
use crate::workspace::is_installed;
use describe::Describer;
use items::{Item, Items, Module, is_identifier};
use layout::Layout;
use std::collections::BTreeMap;

/// A module whose stub is yet to be written out.
struct Described<'d> {
    dotted: String,
    /// The extension that it is, or is a submodule of.
    extension: &'d str,
    file: FileId,
    module: &'d Module,
}

/// All definitions, and the places where more may be made.
fn survey(index: &Index, evaluated: &Evaluated) -> (Vec<Site>, Vec<OpenKeys>) {
    let of_file = |sema: &Sema, file| {
        (sema.resolver.definitions_in(file), sema.exports.run_time_keys(file).open)
    };
    let (sites, gaps): (Vec<_>, Vec<_>) =
        map_files(index, &index.native_files(), None, of_file).into_iter().unzip();
    let mut gaps: Vec<OpenKeys> = gaps.into_iter().flatten().collect();
    gaps.extend(Sema::new(index).exports.evaluated_run_time_keys(evaluated).open);
    gaps.retain(|gap| gap.owner.is_some() || !index.is_test(gap.place.file));
    for OpenKeys { owner, place, .. } in &gaps {
        tracing::debug!(
            owner,
            path = index.tree().path(place.file),
            offset = place.span.start,
            cause = place.cause.describe(),
            "gap"
        );
    }
    (with_evaluated(index, sites.concat(), evaluated), gaps)
}

/// Whether a file is in an installed package that is only a further root.
fn is_dependency(index: &Index, file: FileId) -> bool {
    is_installed(&index.tree().path(file)) && !is_installed(&index.project.workspace.roots[0].path)
}

fn with_submodules<'d>(described: Described<'d>, all: &mut Vec<Described<'d>>) {
    for (name, item) in &described.module.items {
        if let Item::Submodule(module) = item {
            with_submodules(
                Described { dotted: format!("{}.{name}", described.dotted), module, ..described },
                all,
            );
        }
    }
    all.push(described);
}

fn has_open_class(items: &Items) -> bool {
    items
        .values()
        .any(|it| matches!(it, Item::Class(class) if class.is_open || has_open_class(&class.items)))
}

fn write_out(index: &Index, described: &Described) -> Result<StubFile, String> {
    let Described { dotted, extension, file, module } = described;
    let is_package = module.items.values().any(|it| matches!(it, Item::Submodule(_)))
        || (dotted == extension && index.tree().file(*file).name.starts_with("__init__."));
    let path = dotted.replace('.', "/") + if is_package { "/__init__.pyi" } else { ".pyi" };
    let text = render::render(dotted, extension, module)
        .map_err(|cause| format!("{path} cannot be written: {cause}"))?;
    Ok(StubFile {
        path,
        text: seal::sealed(&text),
        home: homes::directory(index, extension, *file),
        is_partial: module.is_open || has_open_class(&module.items),
    })
}

pub fn stubs(query: &mut Query) -> Result<Response, Failure> {
    let wanted = &query.request.modules;
    let index = query.index();
    let evaluated = Evaluated::of(index);
    let (definitions, gaps) = survey(index, &evaluated);
    let sema = Sema::knowing(index, Some(&evaluated));
    let layout = Layout::of(index, &sema, &definitions);
    let mut filled = BTreeMap::<String, (FileId, Vec<Fill>)>::new();
    for (file, fill) in sema.python().filled_modules() {
        filled
            .entry(sema.python().module_name(file).to_string())
            .or_insert((file, Vec::new()))
            .1
            .push(fill);
    }
    let names = || layout.modules.keys().chain(filled.keys()).map(String::as_str);
    if let Some(unknown) = wanted.iter().find(|it| !names().any(|dotted| names_module(dotted, it)))
    {
        let near = nearest(unknown, names()).into_iter().map(|it| format!("; did you mean {it}?"));
        return Err(bad_request(format!(
            "no native module is called {unknown}{}",
            near.take(1).collect::<String>()
        )));
    }
    let is_wanted = |dotted: &str, file: FileId| match &wanted[..] {
        [] => !index.is_test(file) && !is_dependency(index, file),
        _ => wanted.iter().any(|it| names_module(dotted, it)),
    };

    let mut response = Response::default();
    let mut note = |file: FileId, reason| {
        let gap = UnknownEffect { path: index.tree().path(file), reason };
        if !response.gaps.contains(&gap) {
            response.gaps.push(gap);
        }
    };
    for file in layout.nameless.iter().filter(|_| wanted.is_empty()) {
        note(
            *file,
            "no build file names its module; list it in an Extension(\"NAME\", [SOURCES]) of a setup.py",
        );
    }
    let span = tracing::info_span!("describe").entered();
    let describer = Describer::new(index, &sema, &layout, &gaps, &definitions);
    let mut modules = Vec::new();
    for (dotted, extension) in
        layout.modules.iter().filter(|(dotted, it)| is_wanted(dotted, it.file))
    {
        modules.push((dotted, extension.file, describer.extension(dotted, extension)));
    }
    for (dotted, (file, fills)) in
        filled.iter().filter(|(dotted, (file, _))| is_wanted(dotted, *file))
    {
        modules.push((dotted, *file, describer.filled(dotted, *file, fills, &definitions)));
    }

    span.exit();
    let _span = tracing::info_span!("render").entered();
    let mut all = Vec::new();
    for (dotted, file, module) in &modules {
        if homes::has_own_names(index, *file) {
            note(*file, "native code fills it, but a stub would hide its own names");
        } else if dotted.split('.').all(is_identifier) {
            with_submodules(
                Described { dotted: dotted.to_string(), extension: dotted, file: *file, module },
                &mut all,
            );
        } else {
            note(*file, "Python cannot import its module by a plain name");
        }
    }
    for written in map_all(&all, |it| write_out(index, it)) {
        match written {
            Ok(file) => response.files.push(file),
            Err(warning) => response.warnings.push(warning),
        }
    }
    response.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(response)
}
