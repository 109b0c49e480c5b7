//! What Cython adds to Python: each name of a module or a class is a key, and a variable keeps its
//! type.

use super::cython::TypedVariable;
use super::reader::Reader;
use super::scopes::ScopeKind;
use crate::model::python::{Node, NodeId, Receiver};
use crate::model::{
    Binding, Callable, CallableId, Calling, Definition, Detail, Fact, Handle, HandleRoot, Kind,
    Object, Owner, Place, Qualified, Signature, Table,
};
use crate::source::{Language, Span};
use crate::syntax::cython::{CythonName, NameKind, Visibility};
use crate::syntax::tempita;
use std::sync::Arc;

const DIALECT: &str = "cython";

impl<'a> Reader<'a> {
    /// What `cdef` or its kin says of the name at `span`.
    pub fn declared(&self, span: Span) -> Option<&'a CythonName> {
        self.compiled.as_ref()?.lowered.declared.get(&span.start)
    }

    /// The module or class whose body is being read, and who can reach the name at `span` in it.
    fn owner_of(&self, span: Span) -> Option<(Handle, Visibility)> {
        let (owner, outer) = match self.scopes.kind() {
            ScopeKind::Module => (Handle::of(HandleRoot::Compiled), Visibility::Python),
            ScopeKind::Class(class) => self.compiled.as_ref()?.classes.get(&class)?.clone(),
            _ => return None,
        };
        let reach = match self.declared(span) {
            // A `public` variable of a module is shown to C.
            Some(name) if name.sort == NameKind::Variable && !owner.is_class => Visibility::Cython,
            Some(name) if outer == Visibility::Python => name.reach,
            _ => outer,
        };
        self.compiled.is_some().then_some((owner, reach))
    }

    /// Notes a class before its body is read.
    pub fn open_compiled_class(&mut self, class: CallableId, name: Span) {
        let owner = self.compiled.as_ref().and_then(|_| self.owner_of(name));
        if let (Some(compiled), Some((owner, reach))) = (&mut self.compiled, owner) {
            compiled.classes.insert(class, (owner.class(name.of(self.text)), reach));
        }
    }

    /// Adds the fact for a name of the current module or class, and gives its number.
    fn define(&mut self, span: Span, kind: Kind, signature: Signature) -> Option<u32> {
        self.compiled.as_ref()?;
        let (owner, reach) = self.owner_of(span)?;
        self.define_in(owner, reach, span, kind, signature)
    }

    fn define_in(
        &mut self,
        owner: Handle,
        reach: Visibility,
        span: Span,
        kind: Kind,
        signature: Signature,
    ) -> Option<u32> {
        let name = span.of(self.text);
        let declared = self.declared(span);
        if name.is_empty()
            || owner
                .path
                .iter()
                .map(String::as_str)
                .chain([name])
                .any(|part| part.contains(tempita::UNKNOWN))
        {
            return None;
        }
        let external = declared.and_then(|it| it.external.as_ref());
        let binding = match external {
            // The quoted name may be any expression: `"blur<float>"`, `"(void*)0"`.
            Some(block) => Binding::External {
                name: Qualified::new(block.name.split('<').next().unwrap_or("").trim(), ""),
                header: block.header.clone(),
            },
            None => Binding::At { file: None, span, signature: signature.clone() },
        };
        let is_declaration = match declared.map(|it| it.sort) {
            Some(NameKind::Prototype) => external.is_none(),
            Some(NameKind::Extension) => {
                external.is_none() && Language::is_cython_header(self.path)
            }
            _ => false,
        };
        let definition = Definition {
            bindings: if is_declaration { Vec::new() } else { vec![binding] },
            signature: external.map(|_| signature),
            is_declaration,
            ..Definition::default()
        };
        self.facts.facts.push(Arc::new(Fact {
            name: name.to_owned(),
            owner: Owner::Handle(owner),
            kind,
            table: if reach == Visibility::Python { Table::Extension } else { Table::Cython },
            dialect: DIALECT.to_owned(),
            overload: None,
            place: Place::at(span),
            detail: Detail::Definition(definition),
        }));
        Some(self.facts.facts.len() as u32 - 1)
    }

    fn with_fact(&mut self, fact: Option<u32>, value: NodeId) -> NodeId {
        fact.map_or(value, |fact| self.graph.fresh(Node::Compiled { fact, value }))
    }

    /// What the name of a function or a class is bound to. In Python that is just `value`.
    pub fn definition(&mut self, id: CallableId, kind: Kind, value: NodeId) -> NodeId {
        if self.compiled.is_none() {
            return value;
        }
        let callable = self.facts.callable(id);
        let fact = self.define(callable.span, kind, callable.signature.clone());
        // A decorator may give the function other parameters.
        if let Some(number) = fact
            && let Some(function) = self.graph.module.function(id)
            && self.graph.get(value) == Node::Defined(id)
            && let Detail::Definition(definition) =
                &mut Arc::make_mut(&mut self.facts.facts[number as usize]).detail
        {
            let is_static = function.receiver == Receiver::None;
            definition.calling =
                Calling::Python(if is_static { Object::None } else { Object::Receiver });
        }
        self.with_fact(fact, value)
    }

    /// `@cython.ufunc` shows a `cdef` function to Python, with the parameters of any NumPy ufunc.
    pub fn universal_function(&mut self, id: CallableId) -> NodeId {
        let Callable { span, signature, .. } = self.facts.callable(id).clone();
        let owner = Handle::of(HandleRoot::Compiled);
        let fact = self.define_in(owner, Visibility::Python, span, Kind::Function, signature);
        self.with_fact(fact, NodeId::UNKNOWN)
    }

    /// Declares a variable, if the name at `span` is that of a `cdef`. `head` is it with its type.
    pub fn declare_variable(&mut self, span: Span, head: Span, stated: NodeId) -> bool {
        let Some(declared) = self.declared(span) else { return false };
        let is_field = matches!(self.scopes.kind(), ScopeKind::Class(_))
            && declared.sort == NameKind::Variable;
        let kind = if is_field { Kind::Field } else { Kind::Constant };
        let fact =
            self.define(span, kind, Signature::without_parameters(head.of(self.text).to_owned()));
        let name = span.of(self.text);
        let node = self.with_fact(fact, stated);
        self.scopes.bind(name, node);
        if let Some(compiled) = &mut self.compiled {
            compiled.variables.insert((self.scopes.current, name), TypedVariable { stated, fact });
        }
        true
    }

    /// What a variable holds once the name at `span` is assigned `value`.
    pub fn assigned(&mut self, span: Span, value: NodeId) -> NodeId {
        let Some(compiled) = &self.compiled else { return value };
        let Some(&TypedVariable { stated, fact }) =
            compiled.variables.get(&(self.scopes.current, span.of(self.text)))
        else {
            let is_type = self.declared(span).is_some_and(|it| it.sort == NameKind::Type);
            let fact = self.define(
                span,
                if is_type { Kind::Type } else { Kind::Constant },
                Signature::default(),
            );
            return self.with_fact(fact, value);
        };
        let says_more = stated != NodeId::UNKNOWN && !self.graph.is_literal(value);
        let node = self.with_fact(fact, if says_more { stated } else { value });
        if fact.is_some() && self.declared(span).is_none() {
            self.note(node, span);
        }
        node
    }

    /// What `self.name = value` stores. In the `__init__` of a plain class, that defines a field.
    pub fn stored(&mut self, class: CallableId, span: Span, value: NodeId) -> NodeId {
        let Some(compiled) = &self.compiled else { return value };
        let method = self.scopes.function().map(|method| self.facts.callable(method).name());
        let is_plain = self.declared(self.facts.callable(class).span).is_none();
        let fact = match compiled.classes.get(&class).cloned() {
            Some((owner, reach)) if is_plain && method == Some("__init__") => {
                self.define_in(owner, reach, span, Kind::Field, Signature::default())
            }
            _ => None,
        };
        self.with_fact(fact, value)
    }
}
