//! `trace`: the tree of calls below or above a function or a key.

use super::defines::move_into_define;
use super::locations::{enclosing, in_order, point};
use super::request::Request;
use super::response::{Point, Range, Response, TraceStep, Within};
use super::topic::Topic;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{
    Callable, Certainty, FileId, Form, Key, Kind, Linkage, Processor, Role, Site, Table,
};
use crate::sema::graph::{CallNode, CallSite, Direction, Via};
use crate::sema::python::Run;
use crate::sema::{Located, Sema};
use crate::source::{Family, Span};

/// Where a trace of some keys starts.
pub fn starts<'a>(sema: &Sema<'a>, topics: &[Topic], direction: Direction) -> Vec<CallNode<'a>> {
    let mut nodes = Vec::new();
    for topic in topics {
        let mut sites = Vec::from_iter(topic.site.clone());
        if sites.is_empty() {
            sites = topic.definitions(sema);
        }
        // All overloads of an operator are one node.
        let is_whole = topic.site.is_none() || direction == Direction::Up;
        if topic.key.is_operator() && is_whole {
            sites = vec![Site::new(topic.key.clone(), Role::Reference, FileId(0), Span::default())];
        }
        nodes.extend(sites.iter().flat_map(|site| sema.graph().nodes_of(site)));
    }
    nodes
}

/// The key under which a function is shown, though nothing registers it.
pub fn key_of(index: &Index, Located { file, callable }: Located) -> Key {
    let language = index.language(file);
    let name = match (callable.form, language) {
        (Form::Lambda, _) => "(lambda)".to_owned(),
        _ if language.is_in(Family::Python) => {
            let facts = index.facts(file);
            let mut class = None;
            if callable.linkage == Linkage::Member && callable.form == Form::Function {
                class = facts.callables_around(callable.extent).find(|it| it.is_class());
            }
            class.into_iter().chain([callable]).map(Callable::name).collect::<Vec<_>>().join(".")
        }
        _ => callable.path.full(),
    };
    let (kind, dialect) = match callable.processor {
        Processor::Kernel => (Kind::Kernel, callable.device_dialect()),
        Processor::Device | Processor::HostAndDevice => {
            (Kind::DeviceFunction, callable.device_dialect())
        }
        Processor::Host if callable.form == Form::Class => (Kind::Type, language.name()),
        Processor::Host if callable.linkage == Linkage::Member => (Kind::Method, language.name()),
        Processor::Host => (Kind::Function, language.name()),
    };
    Key::new(name, kind, Table::Library, dialect)
}

fn site_of<'a>(index: &Index, sema: &Sema<'a>, node: CallNode<'a>, via: Option<Via>) -> Site {
    let mut site = match node {
        CallNode::Key(site) | CallNode::Use(site, _) => *site,
        CallNode::Code(code) | CallNode::Run(code, _) => {
            let role = match via {
                _ if !code.callable.has_body() => Role::Declaration,
                Some(Via::Binding | Via::Dispatch) => Role::Implementation,
                _ => Role::Definition,
            };
            let mut key = key_of(index, code);
            if code.callable.is_python_device_code() && via != Some(Via::Launch) {
                key.kind = sema.exports.site_of_code(code).key.kind;
            }
            // An inherited method is shown under the class that it runs on.
            if let CallNode::Run(_, Run { class: Some(class), .. }) = node {
                key.name = format!(
                    "{}.{}",
                    index.facts(class.file).callable(class.id).name(),
                    code.callable.name()
                );
            }
            Site::new(key, role, code.file, code.callable.span)
        }
        CallNode::Leaf(leaf) => {
            let kind = if leaf.reason.is_some() { Kind::Gap } else { Kind::Library };
            let key = Key::new(leaf.name, kind, Table::Library, index.language(leaf.file).name());
            Site::new(key, Role::Reference, leaf.file, leaf.span)
        }
    };
    move_into_define(index, &mut site);
    site
}

fn point_of(index: &Index, request: &Request, call_site: &CallSite, key: &Key) -> Point {
    let site = Site::new(key.clone(), Role::Reference, call_site.file, call_site.span);
    let mut site = Site { origin: call_site.origin.clone(), ..site };
    move_into_define(index, &mut site);
    point(index, request, site.file, site.span.start)
}

fn within(index: &Index, request: &Request, site: &Site) -> Option<Within> {
    let callable = enclosing(index, site)?;
    let range = Range::new(&index.source(site.file), callable.span, request.unit);
    Some(Within { name: key_of(index, Located { file: site.file, callable }).name, range })
}

pub fn trace<'a>(
    index: &Index,
    sema: &Sema<'a>,
    request: &Request,
    starts: Vec<CallNode<'a>>,
    start: Certainty,
) -> Response {
    let tree = sema.graph().trace(starts, &request.trace);
    let mut sites = Vec::new();
    let mut steps = Vec::new();
    let mut reasons = Vec::new();
    for step in tree.steps {
        let (parent, call_site) = step.parent.unzip();
        let via = call_site.as_ref().map(|call_site| call_site.via);
        let is_use = matches!(step.node, CallNode::Use(..));
        reasons.push(if let CallNode::Leaf(leaf) = step.node { leaf.reason } else { None });
        let is_test = index.is_test(step.node.file());
        let mut site = site_of(
            index,
            sema,
            step.node,
            via.filter(|_| request.trace.direction == Direction::Down),
        );
        site.certainty =
            call_site.as_ref().map_or(start, |call_site| Certainty::guessed_if(call_site.is_guess));
        steps.push(TraceStep {
            depth: step.depth,
            parent,
            via,
            call: call_site
                .as_ref()
                .map(|call_site| point_of(index, request, call_site, &site.key)),
            label: call_site.and_then(|call_site| call_site.label),
            repeated: step.is_repeated,
            is_test,
            within: if is_use { within(index, request, &site) } else { None },
        });
        sites.push(site);
    }
    let mut results = in_order(index, request, sites);
    for ((result, step), reason) in results.iter_mut().zip(steps).zip(reasons) {
        result.step = Some(step);
        result.reason = reason.map(|reason| reason.text());
    }
    Response { results, warnings: Vec::from_iter(tree.cut), ..Response::default() }
}
