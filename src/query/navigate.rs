//! Finding the subject of `def`, `refs`, `impl`, `hover`, `trace` and `rename`, and handing it to the
//! operation.

use super::context::Query;
use super::gate::may_be_on_key;
use super::locations::{arrange, locations, place};
use super::open::Open;
use super::request::{Op, Request, bad_request};
use super::response::{Range, Response, Subject};
use super::topic::Topic;
use super::{
    defines, definition, device, generated, hover, implementation, local, locate, mlir, parts,
    references, rename, suggest, trace,
};
use crate::catalog::Catalog;
use crate::dialect::torch::DIALECT;
use crate::index::Index;
use crate::model::{
    Callable, Certainty, Failure, FailureCode, FileId, Form, Kind, Processor, Role, Site, Table,
};
use crate::printed::Symbol;
use crate::sema::graph::{CallNode, Direction};
use crate::sema::resolve::LostRoute;
use crate::sema::{Located, Sema};
use crate::source::{Family, Language, Position, Source, Span, is_word_byte, limits, word_around};

pub fn navigate(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    if request.op == Op::Rename {
        rename::check_name(request)?;
    }
    let mut response = if let Some(key) = &request.key {
        // A kernel's template arguments may be far longer than any key.
        let length = Symbol::parse(key).map_or(key.len(), |it| it.name.written.len());
        if key.is_empty() || length > limits::KEY_BYTES {
            return Err(bad_request(format!("a key has 1 to {} bytes", limits::KEY_BYTES)));
        }
        by_key(query.index(), request, key)
    } else if let (Some(file), Some(line)) = (query.file.clone(), request.line) {
        on_line(query, &file, line)?
    } else {
        return Err(bad_request("this op needs `key`, or `file` and `line`"));
    };

    if let Some(reason) = response.refusal {
        return Err(Failure::new(FailureCode::CannotRename, reason));
    }
    if request.suggests
        && response.is_empty()
        && let Some(subject) = &response.subject
        && subject.dialect.as_deref() != Some("mlir")
    {
        let keys = suggest::all_keys(query.index());
        let texts = keys.iter().map(|key| key.name.as_str());
        response.suggestions = suggest::nearest(&subject.key, texts);
    }
    Ok(response)
}

fn by_key(index: &Index, request: &Request, text: &str) -> Response {
    let sema = Sema::new(index);
    match request.op {
        Op::References | Op::Rename => sema.resolver.expect_references(text),
        Op::Trace => index.expect_many_functions(),
        _ => {}
    }
    let keys =
        if text.len() > limits::KEY_BYTES { Vec::new() } else { sema.exports.keys_spelled(text) };
    let mut topics: Vec<Topic> = keys.into_iter().map(|key| Topic { key, site: None }).collect();
    if topics.is_empty() {
        topics.extend(generated::printed(&sema, text));
        if let Some(formula) =
            sema.exports.derivative_of_node(text).filter(|_| request.op == Op::Definition)
        {
            return to_formula(index, request, text, formula);
        }
    }
    if topics.is_empty()
        && let Some(symbol) = Symbol::parse(text)
    {
        // A generic kernel has many callers, and its template arguments name the one that is meant.
        let is_going_up = request.op == Op::Trace && request.trace.direction == Direction::Up;
        let callers =
            if is_going_up { locate::callers_named_in(index, &sema, &symbol) } else { Vec::new() };
        if !callers.is_empty() {
            return about_code(
                index,
                &sema,
                request,
                callers.into_iter().map(CallNode::Code).collect(),
                None,
            );
        }
        let mut functions = sema.graph().functions_named(&symbol.name);
        let is_kernel = |found: &Located| found.callable.processor == Processor::Kernel;
        if request.op == Op::Trace && !functions.is_empty() && !functions.iter().any(is_kernel) {
            return about_code(
                index,
                &sema,
                request,
                functions.into_iter().map(CallNode::Code).collect(),
                None,
            );
        }
        functions.retain(is_kernel);
        let sites = functions.iter().map(Located::site);
        topics.extend(sites.map(|site| Topic { key: site.key.clone(), site: Some(site) }));
    }
    topics.retain(|topic| request.wants(topic.key.kind));
    if let Some(response) = device::hover_by_key(index, request, text, &topics) {
        return response;
    }
    let first = topics.first().map(|topic| &topic.key);
    let subject = Subject {
        kind: first.map(|key| key.kind).or(request.kind),
        dialect: first.map(|key| key.dialect.clone()),
        ..Subject::named(text)
    };
    Response { subject: Some(subject), ..answer(index, &sema, request, &topics) }
}

fn answer(index: &Index, sema: &Sema, request: &Request, topics: &[Topic]) -> Response {
    if request.op == Op::Hover {
        return Response {
            hover: hover::hover(index, sema, topics),
            hover_languages: hover::languages(index, sema, topics),
            ..Response::default()
        };
    }
    if request.op == Op::Rename {
        return rename::rename(index, sema, request, topics);
    }
    if request.op == Op::Trace {
        let start = Certainty::guessed_if(topics.iter().any(Topic::is_guess));
        let starts = trace::starts(sema, topics, request.trace.direction);
        return trace::trace(index, sema, request, starts, start);
    }
    if request.op == Op::Implementation && request.all_parts {
        return Response {
            results: parts::located(index, sema, request, topics),
            ..Response::default()
        };
    }
    let mut sites = Vec::new();
    for topic in topics {
        let found = match request.op {
            Op::References => references::references(index, sema, topic),
            Op::Implementation => implementation::implementation(index, sema, topic),
            _ => definition::definition(index, sema, topic),
        };
        for site in found {
            let site = site.at_most(Certainty::guessed_if(topic.is_guess()));
            let by_name = site.is_guess();
            tracing::info!(at = place(index, &site), key = site.key.name, role = %site.role, by_name, "result");
            sites.push(site);
        }
    }
    Response { results: locations(index, request, sites), ..Response::default() }
}

/// The answer for functions that are no keys: their trace, or the references of what binds them.
fn about_code<'a>(
    index: &Index,
    sema: &Sema<'a>,
    request: &Request,
    starts: Vec<CallNode<'a>>,
    range: Option<Range>,
) -> Response {
    let code: Vec<Located> = starts.iter().filter_map(CallNode::code).collect();
    let Some(key) = code.first().map(|first| trace::key_of(index, *first)) else {
        return Response::default();
    };
    let response = if request.op == Op::Trace {
        trace::trace(index, sema, request, starts, Certainty::Certain)
    } else {
        let registrations = code.into_iter().flat_map(|code| sema.exports.registrations_of(code));
        answer(index, sema, request, &distinct_topics(registrations.collect()))
    };
    if response.is_empty() {
        return response;
    }
    let subject = Subject {
        kind: Some(key.kind),
        dialect: Some(key.dialect),
        range,
        ..Subject::named(&key.name)
    };
    Response { subject: Some(subject), ..response }
}

/// The first answer at any offset that the request may mean. Failing that, the first subject.
fn on_line(query: &mut Query, file: &Open, line: u32) -> Result<Response, Failure> {
    let mut unanswered = Response::default();
    let mut for_module = None;
    let offsets = offsets_to_try(query.request, file, line)?;
    for &offset in &offsets {
        let mut response = at(query, file, offset)?;
        response.cursor = Some((file.path.clone(), offset));
        if !response.is_empty() {
            let stays = stays_in_language(&response, file);
            if let Some(subject) = &mut response.subject {
                subject.same_language = stays;
            }
            // In `kiln.oven.heat(900)`, a line means `heat`.
            let is_module =
                response.subject.as_ref().is_some_and(|it| it.kind == Some(Kind::Module));
            if query.request.column.is_none() && is_module {
                for_module.get_or_insert(response);
                continue;
            }
            return Ok(response);
        }
        let says_more = response.subject.is_some() || unanswered.warnings.is_empty();
        if unanswered.subject.is_none() && says_more {
            unanswered = response;
        }
    }
    if for_module.is_none()
        && query.request.op == Op::Trace
        && let Some(offset) =
            offsets.first().copied().or(file.source.line_span(line).map(|it| it.end))
    {
        return Ok(from_function_around(query, file, offset).unwrap_or(unanswered));
    }
    Ok(for_module.unwrap_or(unanswered))
}

/// The trace of the function whose text has an offset.
fn from_function_around(query: &mut Query, file: &Open, offset: u32) -> Option<Response> {
    let request = query.request;
    file.language.filter(|it| it.has_cpp_code() || it.is_in(Family::Python))?;
    let (index, id) = query.indexed(file)?;
    let sema = Sema::new(index);
    let function = sema.graph().function_around(id, offset)?;
    index.expect_many_functions();
    let range = Range::new(&file.source, function.callable.span, request.unit);
    Some(about_code(index, &sema, request, vec![CallNode::Code(function)], Some(range)))
}

/// Whether an answer crosses no border, so that a language server may know it better.
fn stays_in_language(response: &Response, file: &Open) -> bool {
    let Some(asked_in) = file.language else { return false };
    response.results.iter().all(|result| result.language == asked_in.name_for(&file.path))
        && response.hover_languages.iter().all(|language| *language == asked_in)
}

pub fn offsets_to_try(request: &Request, file: &Open, line: u32) -> Result<Vec<u32>, Failure> {
    let source = &file.source;
    if line == 0 || request.column == Some(0) {
        return Err(Failure::new(FailureCode::BadPosition, "lines and columns count from 1"));
    }
    let Some(line_span) = source.line_span(line) else {
        let lines = source.line_count() - u32::from(source.text.ends_with('\n'));
        let message = format!("line {line} is past the end of {}, which has {lines}", file.path);
        return Err(Failure::new(FailureCode::BadPosition, message));
    };
    let cursor =
        request.column.and_then(|column| source.offset(Position { line, column }, request.unit));
    let Some(offset) = cursor else { return Ok(names_on(line_span, &source.text)) };

    if request.looks_ahead {
        let mut offsets = vec![offset];
        offsets.extend(names_on(line_span, &source.text).into_iter().filter(|name| *name > offset));
        return Ok(offsets);
    }
    // At a line's end there is no character to stand on, so any cursor there is between two.
    let is_between = request.is_between || offset == line_span.end;
    if is_between && is_end_of_word(source, offset) {
        return Ok(vec![offset, offset - 1]);
    }
    Ok(vec![offset])
}

/// Where the names on a line start.
fn names_on(line: Span, text: &str) -> Vec<u32> {
    const MOST: usize = 200;
    let bytes = line.of(text).as_bytes();
    let starts_name =
        |at: &usize| is_word_byte(bytes[*at]) && (*at == 0 || !is_word_byte(bytes[at - 1]));
    (0..bytes.len()).filter(starts_name).take(MOST).map(|at| line.start + at as u32).collect()
}

/// As at the `(` of `area(`.
fn is_end_of_word(source: &Source, offset: u32) -> bool {
    let word = word_around(source.text.as_bytes(), offset as usize);
    word.end == offset && word.width() > 0
}

fn at(query: &mut Query, file: &Open, offset: u32) -> Result<Response, Failure> {
    let request = query.request;
    if file.language == Some(Language::Mlir)
        && let Some(response) = mlir::in_document(query, file, offset)?
    {
        return Ok(response);
    }
    if file.language == Some(Language::Cpp)
        && !matches!(request.op, Op::Trace | Op::Rename)
        && let Some(found) = device::local_at(query, file, offset)
    {
        return Ok(local::answer(request, file, found));
    }
    let has_records = file.language.is_some_and(|language| language.is_in(Family::Records));
    // What MLIR generates cannot be traced.
    let wants_mlir = request.op != Op::Trace || has_records;
    let may_be_linked = may_be_on_key(query, file, offset);
    if !(may_be_linked || (wants_mlir && mlir::may_be_on_name(file, offset))) {
        return Ok(Response::default());
    }
    let Some((index, id)) = query.indexed(file) else { return Ok(Response::default()) };
    if request.op == Op::Trace {
        index.expect_many_functions();
    }

    let sema = Sema::new(index);
    let mut sites = Vec::new();
    if wants_mlir {
        sites = mlir::generated_sites(index, &sema, id, offset);
    }
    if sites.is_empty() && may_be_linked {
        index.read_all(&[id]);
        sites = sites_at(index, &sema, file, id, offset);
    }
    if sites.is_empty() && wants_mlir {
        sites = mlir::written_sites(&sema, file, id, offset);
    }
    if sites.is_empty()
        && (has_records || mlir::may_be_on_name(file, offset))
        && let Some(response) = mlir::on_part(index, &sema, request, id, offset)
    {
        return Ok(response);
    }
    if sites.is_empty() && has_records {
        return Ok(mlir::in_records(index, request, id, offset));
    }
    if sites.is_empty() && !may_be_linked {
        return Ok(Response::default());
    }

    sites.retain(|site| request.wants(site.key.kind));
    // Python's own tools rename a kernel that is written in it, and those of C++ a class of MLIR that is no operation.
    if request.op == Op::Rename {
        sites.retain(|site| index.rules().of_kernels(&site.key.dialect).next().is_none());
        sites.retain(|site| {
            site.key.table() != Table::Mlir || site.key.kind == Kind::Operation || has_records
        });
    }
    let is_native_use = request.op == Op::References && file.language == Some(Language::Cpp);
    let Some(first) = sites.first().cloned() else {
        if matches!(request.op, Op::Definition | Op::Implementation) {
            let functions = generated::functions_at(index, &sema, id, offset);
            if !functions.is_empty() {
                return Ok(to_functions(index, request, file, offset, functions));
            }
        }
        if request.op == Op::Trace || is_native_use {
            let word = word_around(file.source.text.as_bytes(), offset as usize);
            let range = Range::new(&file.source, word, request.unit);
            let mut starts = Vec::new();
            if request.trace.direction == Direction::Down {
                starts = sema.graph().runs_at(id, offset);
            }
            if starts.is_empty() {
                starts.extend(sema.graph().code_at(id, offset).into_iter().map(CallNode::Code));
            }
            let response = about_code(index, &sema, request, starts, Some(range));
            if !response.is_empty() {
                return Ok(response);
            }
        }
        let lost = sema.resolver.lost_route(id, offset).map(|route| explain(index, route));
        return Ok(Response { warnings: Vec::from_iter(lost), ..Response::default() });
    };
    let word = word_around(file.source.text.as_bytes(), offset as usize).of(&file.source.text);
    if request.op == Op::Definition
        && first.key.is_operator()
        && let Some(formula) = sema.exports.derivative_of_node(word)
    {
        return Ok(to_formula(index, request, word, formula));
    }
    // A C function may be bound as well.
    if is_native_use && first.key.table() == Table::Library {
        sites.extend(
            sema.graph()
                .code_at(id, offset)
                .into_iter()
                .flat_map(|code| sema.exports.registrations_of(code)),
        );
    }
    let topics = distinct_topics(sites);
    let mut keys: Vec<String> = topics.iter().map(|topic| topic.key.name.clone()).collect();
    keys.dedup();
    let subject = Subject {
        range: Some(Range::new(&file.source, piece_under(&first, offset), request.unit)),
        key: first.key.name,
        keys: if keys.len() > 1 { keys } else { Vec::new() },
        kind: Some(first.key.kind),
        dialect: Some(first.key.dialect),
        overload: first.overload.filter(|overload| !overload.is_empty()),
        by_name: first.certainty == Certainty::Guessed,
        same_language: false,
    };
    Ok(Response { subject: Some(subject), ..answer(index, &sema, request, &topics) })
}

/// The answer for a name that stands for some functions, and is no key.
fn to_functions(
    index: &Index,
    request: &Request,
    file: &Open,
    offset: u32,
    functions: Vec<Located>,
) -> Response {
    let word = word_around(file.source.text.as_bytes(), offset as usize);
    let site = |code: Located| {
        Site::new(trace::key_of(index, code), Role::Implementation, code.file, code.callable.span)
    };
    let range = Some(Range::new(&file.source, word, request.unit));
    let subject = Subject {
        kind: Some(Kind::Function),
        dialect: Some(DIALECT.to_owned()),
        range,
        ..Subject::named(word.of(&file.source.text))
    };
    Response {
        subject: Some(subject),
        results: locations(index, request, functions.into_iter().map(site).collect()),
        ..Response::default()
    }
}

/// The definition of an autograd node, which is the formula of its derivative.
fn to_formula(index: &Index, request: &Request, node: &str, formula: Site) -> Response {
    let subject = Subject {
        kind: Some(Kind::Operator),
        dialect: Some(DIALECT.to_owned()),
        ..Subject::named(node)
    };
    let results = locations(index, request, vec![Site { role: Role::Definition, ..formula }]);
    Response { subject: Some(subject), results, ..Response::default() }
}

/// Says why a name has no answer, although native code exports one like it.
fn explain(index: &Index, LostRoute { name, mut exports, end }: LostRoute) -> String {
    arrange(index, &mut exports);
    let others = match exports.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let first = place(index, &exports[0]);
    format!("`{name}` is exported at {first}{others}, but its route here is lost at {end}")
}

fn sites_at(index: &Index, sema: &Sema, file: &Open, id: FileId, offset: u32) -> Vec<Site> {
    let mut sites = sema.resolver.sites_at(id, offset);
    if sites.is_empty() && file.language == Some(Language::Cpp) {
        sites = defines::at(index, sema, id, offset);
    }
    if sites.is_empty() && file.language == Some(Language::Python) {
        sites = super::families::sites_at(index, sema, id, offset);
    }
    if sites.is_empty() {
        sites = generated::operators_at(index, sema, id, offset);
    }
    if !sites.is_empty() || !Language::is_header(&file.path) {
        return sites;
    }

    // The header may be a list of entries such as `ENTRY(add)`, whose macro is defined by the file
    // that includes it. Such a list stands outside any function.
    let holds_cursor = |callable: &Callable| {
        callable.form == Form::Function && callable.body.is_some_and(|body| body.contains(offset))
    };
    if index.facts(id).callables.iter().any(holds_cursor) {
        return Vec::new();
    }
    let mut entries = sema.resolver.list_entries(id);
    entries.retain(|site| site.fact().is_some_and(|fact| fact.place.extent.contains(offset)));
    entries
}

/// One topic for each key, with the first site that has it.
fn distinct_topics(sites: Vec<Site>) -> Vec<Topic> {
    let mut topics: Vec<Topic> = Vec::new();
    for site in sites {
        if !topics.iter().any(|topic| topic.key.same(&site.key)) {
            topics.push(Topic { key: site.key.clone(), site: Some(site) });
        }
    }
    topics
}

/// The piece of a site's name that the cursor is on. A macro may join a name from several.
fn piece_under(site: &Site, offset: u32) -> Span {
    if !site.expanded_at.is_empty() {
        return site.span;
    }
    site.fact().and_then(|fact| fact.place.piece_at(offset)).unwrap_or(site.span)
}
