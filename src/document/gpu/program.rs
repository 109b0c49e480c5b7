//! A file with the headers that it includes, and which declarations a name means among them.

use super::declarations::{self, Declaration};
use super::file::{File, REACH};
use super::scopes;
use crate::model::{Affinity, Lookup, Qualified, UsingEffect};
use crate::source::{contains_word, find_word, is_macro_like};
use crate::syntax::cpp::{Headers, ScopeKind};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// Bytes before a name in which the start of its statement is looked for.
const STATEMENT_BYTES: usize = 400;

/// A file's text, and where it gets the macros of other files.
#[derive(Clone, Copy)]
pub struct FileText<'a> {
    pub text: &'a str,
    pub headers: &'a dyn Headers,
}

/// The files that one includes, directly or not. They are asked for only if a name needs them.
pub trait Includes {
    fn texts(&self) -> Vec<FileText<'_>>;
}

/// For reading a file by itself.
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn texts(&self) -> Vec<FileText<'_>> {
        Vec::new()
    }
}

pub struct Program<'a> {
    pub main: File<'a>,
    arena: &'a Bump,
    includes: &'a dyn Includes,
    headers: OnceCell<Vec<Header<'a>>>,
    /// The numbers of the headers that each search has found.
    searches: RefCell<FxHashMap<HeaderFilter, Rc<[usize]>>>,
}

/// What a header's text must have to be worth reading.
#[derive(Clone, PartialEq, Eq, Hash)]
enum HeaderFilter {
    Declaration(String),
    Words(&'static str),
}

struct Header<'a> {
    text: FileText<'a>,
    /// Nothing, if it exceeds a limit.
    file: OnceCell<Option<File<'a>>>,
}

/// A declaration, in the file that has it.
pub struct FileDeclaration<'p, 'a> {
    pub file: &'p File<'a>,
    pub declaration: Declaration,
}

impl<'a> Program<'a> {
    pub fn read(
        main: FileText<'a>,
        includes: &'a dyn Includes,
        arena: &'a Bump,
    ) -> Result<Program<'a>, String> {
        Ok(Program {
            main: File::read(main.text, arena, main.headers)?,
            arena,
            includes,
            headers: OnceCell::new(),
            searches: RefCell::default(),
        })
    }

    /// The declarations that the name which ends at `last` may mean. There are several where `#if`
    /// branches differ, and none if no file has one. Nothing at all, if that cannot be told.
    pub fn meant_at<'p>(
        &'p self,
        file: &'p File<'a>,
        last: usize,
    ) -> Option<Vec<FileDeclaration<'p, 'a>>> {
        let code = file.code();
        if is_opaque(file, last) {
            return None;
        }
        let local = scopes::in_function(file, last);
        let found = if local.is_empty() {
            self.outer(file, last)?
        } else {
            // Where an `#if` leaves the variable out, the name means another.
            let may_hide = matches!(&local[..], [only] if file.may_be_left_out(only.name, last));
            if may_hide && self.has_other_meaning(file, last, &local[0]) {
                return None;
            }
            local.into_iter().map(|declaration| FileDeclaration { file, declaration }).collect()
        };

        // `Limits<T>::WIDTH` may come from a specialisation that does not spell it out.
        let owner = code.before_angles(last.wrapping_sub(2));
        if code.before(last, 1) == "::" && owner + 2 < last {
            let mut files = found.iter().map(|it| it.file).chain([file, &self.main]);
            if files.any(|file| is_specialised(file, code.text(owner))) {
                return None;
            }
        }
        Some(found)
    }

    /// Whether the name at `at` is declared before a local variable too.
    fn has_other_meaning(&self, file: &File<'a>, at: usize, variable: &Declaration) -> bool {
        let start = file.outline.head_at(at).map_or(0, |head| head.start);
        let earlier = file.spelling(file.code().text(at), start..variable.name);
        earlier.iter().any(|&other| declarations::made_at(file, other).is_some())
            || self.outer(file, at).is_none_or(|found| !found.is_empty())
    }

    /// The declarations outside functions that answer the name which ends at `last` best.
    fn outer<'p>(
        &'p self,
        file: &'p File<'a>,
        last: usize,
    ) -> Option<Vec<FileDeclaration<'p, 'a>>> {
        let name = scopes::name_at(file, last);
        let in_file = |file: &'p File<'a>| {
            let namesakes = scopes::outer(file, name.name()).into_iter();
            namesakes.map(move |(path, declaration)| (path, FileDeclaration { file, declaration }))
        };
        let mut namesakes: Vec<(Qualified, FileDeclaration)> = in_file(file).collect();
        // Only a class, after `struct Point;`, and its members can be used before they are defined.
        namesakes.retain(|(_, found)| {
            let is_class = found.declaration.class_key(file.code()).is_some();
            found.declaration.name <= last || is_class || found.is_member()
        });

        // Nothing can hide what the innermost scope defines, so no header need be read then.
        let depth = name.scope.split("::").filter(|part| !part.is_empty()).count();
        let mut lookup = Lookup::from(&name);
        let is_final = namesakes.iter().any(|(path, found)| {
            lookup.affinity(path) == Some(Affinity::InScope { depth })
                && !found.declaration.is_forward(file.code())
        });
        if !is_final {
            let others = self.search(HeaderFilter::Declaration(name.name().to_owned())).into_iter();
            namesakes.extend(others.filter(|other| !std::ptr::eq(*other, file)).flat_map(in_file));
        }

        let (reached, mut elsewhere): (Vec<_>, Vec<_>) =
            namesakes.into_iter().partition(|(path, _)| lookup.reaches(path));
        // Bases are not followed, so in a class, any other class's member may be meant.
        if !is_final
            && is_in_class(file, last)
            && elsewhere.iter().any(|(_, found)| found.is_member())
        {
            return None;
        }
        let reached_count = reached.len();
        let mut best = lookup.best(reached, |(path, _)| path);
        if let [(_, only)] = &best[..]
            && reached_count > 1
            && std::ptr::eq(only.file, file)
            && file.may_be_left_out(only.declaration.name, last)
        {
            return None;
        }
        if !is_final && !elsewhere.is_empty() {
            self.open_namespaces(file, last, &mut lookup);
            elsewhere.retain(|(path, _)| lookup.reaches(path));
            best.extend(elsewhere);
        }
        Some(best.into_iter().map(|(_, found)| found).collect())
    }

    /// Opens the namespace of each `using namespace` that is in force at the token `at`.
    fn open_namespaces(&self, file: &File<'a>, at: usize, lookup: &mut Lookup) {
        for other in self.search(HeaderFilter::Words("using namespace")) {
            // Another file's usings hold as they stand at its end.
            let place = if std::ptr::eq(other, file) { at } else { other.code().end() };
            for using in other.usings() {
                if let UsingEffect::Opens(namespace) = &using.effect
                    && using.holds_at(other.unit.offset(place), &lookup.name.scope)
                {
                    lookup.open(namespace);
                }
            }
        }
    }

    /// This file, and the headers in which a word stands.
    pub fn files_with(&self, word: &'static str) -> Vec<&File<'a>> {
        self.search(HeaderFilter::Words(word))
    }

    /// This file, and the headers that a search finds.
    fn search(&self, search: HeaderFilter) -> Vec<&File<'a>> {
        let headers = self.headers.get_or_init(|| {
            let texts = self.includes.texts().into_iter();
            texts.map(|text| Header { text, file: OnceCell::new() }).collect()
        });
        let run = |search: &HeaderFilter| {
            (0..headers.len()).filter(|&it| search.finds(headers[it].text.text)).collect()
        };
        let numbers = self.searches.borrow_mut().entry(search).or_insert_with_key(run).clone();

        let mut files = vec![&self.main];
        for header in numbers.iter().map(|&number| &headers[number]) {
            let read = || File::read(header.text.text, self.arena, header.text.headers).ok();
            files.extend(header.file.get_or_init(read));
        }
        files
    }
}

impl FileDeclaration<'_, '_> {
    fn is_member(&self) -> bool {
        let scope = self.file.outline.scope_at(self.declaration.name);
        let is_parameter = self.declaration.is_parameter(self.file.code());
        scope.kind == ScopeKind::Class && scope.name != Some(self.declaration.name) && !is_parameter
    }
}

/// Whether the name that ends at `last` means something that no declaration shows.
fn is_opaque(file: &File, last: usize) -> bool {
    let code = file.code();
    let first = code.path_start(last);
    if matches!(code.before(first, 1), "." | "->") {
        return true;
    }
    if first < last {
        // As in `Traits::WIDTH`, after `template <class Traits>`.
        let is_stand_in = |it: &Declaration| it.is_parameter(code) || it.is_alias(code);
        return scopes::meant_at(file, first).iter().any(is_stand_in);
    }
    // In `DISPATCH(n, WIDTH, { use(WIDTH); })`, the macro declares it.
    let is_given_to_macro = |open: usize| {
        let is_bare_argument = |&at: &usize| {
            file.bracket_around(at) == Some(open)
                && matches!(code.before(at, 1), "(" | ",")
                && code.is(at + 1, ",")
        };
        code.is(open, "(")
            && is_macro_like(code.before(open, 1))
            && file.spelling(code.text(last), open..last).iter().take(REACH).any(is_bare_argument)
    };
    file.brackets_around(last).any(is_given_to_macro)
}

/// Whether a token is in a class, or in a function such as `Shape::area`.
fn is_in_class(file: &File, at: usize) -> bool {
    file.outline.scope_at(at).kind == ScopeKind::Class
        || file.outline.head_at(at).is_some_and(|head| file.code().before(head.name, 1) == "::")
}

/// As after `template <> struct Limits<double>`.
fn is_specialised(file: &File, class: &str) -> bool {
    let code = file.code();
    let is_specialisation =
        |&at: &usize| matches!(code.before(at, 1), "struct" | "class") && code.is(at + 1, "<");
    file.outside_functions(class).iter().any(is_specialisation)
}

impl HeaderFilter {
    fn finds(&self, text: &str) -> bool {
        match self {
            HeaderFilter::Declaration(name) => may_declare(text, name),
            HeaderFilter::Words(words) => contains_word(text.as_bytes(), words),
        }
    }
}

/// Whether a text may declare a constant or a type, which is cheaper to ask than to read it.
fn may_declare(text: &str, name: &str) -> bool {
    find_word(text.as_bytes(), name).any(|at| {
        let after = text[at + name.len()..].trim_start();
        // `name = 4`, `struct name {`, `enum name : int`, `name __attribute__((…))`
        let starts_definition = after.starts_with(['=', '{', ':']) && !after.starts_with("::");
        if starts_definition || after.starts_with("final") || after.starts_with("__attribute") {
            return true;
        }
        let before = &text[text.floor_char_boundary(at.saturating_sub(STATEMENT_BYTES))..at];
        let statement = before.rsplit(';').next().unwrap_or(before).trim_start();
        let line = statement.lines().next_back().unwrap_or("");
        // `const dim3 name(4, 4);`
        let is_constructed = after.starts_with('(') && line.contains("const");
        // `int name;`, `typedef struct { …; } name;`, `using other::name;`
        let ends_declaration =
            after.starts_with(';') && !line.contains('=') && !line.contains("return");
        statement.contains("typedef") || is_constructed || ends_declaration
    })
}
