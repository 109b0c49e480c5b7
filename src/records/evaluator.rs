//! The value of one field, or one expression, and of nothing else.
//!
//! TableGen builds a record from its classes, then from each `let` around it, then from its body,
//! and only at the end resolves the fields that name others. Here a record is the list of those
//! layers. A field's value is that of the last layer to set it, evaluated for the whole record.

use super::library::{Library, SourceId, Spot};
use super::value::{Binding, Layer, Lazy, Named, Origin, Record, Scope, Value};
use crate::model::NameId;
use crate::model::tablegen::{Body, Class, Expr, Field, Instance, Multiclass};
use crate::source::limits;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// Steps for one question. Fields may refer to each other in a circle.
const QUESTION_STEPS: usize = 20_000;

/// The things of each name, in whichever file they are.
pub struct Table<'a, T>(RefCell<FxHashMap<&'a str, Vec<(SourceId, T)>>>);

impl<'a, T: Copy> Table<'a, T> {
    fn new() -> Self {
        Table(RefCell::default())
    }

    pub fn add(&self, name: &'a str, source: SourceId, item: T) {
        self.0.borrow_mut().entry(name).or_default().push((source, item));
    }

    pub fn find(&self, library: &Library, from: SourceId, name: &str) -> Option<T> {
        library.choose(from, self.0.borrow().get(name)?)
    }
}

#[derive(Clone, Copy)]
pub enum Global<'a> {
    Record(&'a Record<'a>),
    /// A `defvar` or a `defset`, with the place of its name.
    Variable(&'a Binding<'a>, Option<Spot>),
}

pub struct Evaluator<'a> {
    pub library: &'a Library<'a>,
    pub arena: &'a Bump,
    pub classes: Table<'a, &'a (&'a Class, Scope<'a>)>,
    pub multiclasses: Table<'a, &'a (&'a Multiclass, Scope<'a>)>,
    pub globals: Table<'a, Global<'a>>,
    /// The steps that are left, for the present question and for all.
    question: Cell<usize>,
    total: Cell<usize>,
    depth: Cell<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(library: &'a Library<'a>, arena: &'a Bump) -> Evaluator<'a> {
        Evaluator {
            library,
            arena,
            classes: Table::new(),
            multiclasses: Table::new(),
            globals: Table::new(),
            question: Cell::new(0),
            total: Cell::new(limits::RECORD_STEPS),
            depth: Cell::new(0),
        }
    }

    pub fn name(&self, scope: &Scope, name: NameId) -> &'a str {
        &self.library.source(scope.source).module.names[name]
    }

    /// Pays for work, and tells whether that was possible.
    pub fn spend(&self, steps: usize) -> bool {
        if self.depth.get() > 0 {
            self.question.set(self.question.get().saturating_sub(steps));
            if self.question.get() == 0 {
                return false;
            }
        }
        self.total.set(self.total.get().saturating_sub(steps));
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.total.get() == 0
    }

    /// Takes one step deeper, unless the question has gone too deep or cost too much.
    fn step<T>(&self, take: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        if depth == 0 {
            self.question.set(QUESTION_STEPS);
        }
        if depth > limits::NESTING || !self.spend(1) {
            return None;
        }
        self.depth.set(depth + 1);
        let result = take();
        self.depth.set(depth);
        result
    }

    pub fn bind(&self, scope: &mut Scope<'a>, name: &'a str, value: Lazy<'a>) -> &'a Binding<'a> {
        let binding =
            &*self.arena.alloc(Binding { name, value: value.into(), outer: scope.bindings });
        scope.bindings = Some(binding);
        binding
    }

    /// Gives the parameters of a class or a multiclass the arguments of `instance`, which stands in
    /// `outer`, or else their defaults.
    pub fn bind_parameters(
        &self,
        scope: &mut Scope<'a>,
        parameters: &'a [Field],
        instance: &'a Instance,
        outer: Scope<'a>,
    ) {
        for (position, parameter) in parameters.iter().enumerate() {
            let name = self.name(scope, parameter.name);
            let mut arguments = instance.arguments.iter().enumerate();
            let given = arguments.find(|(own_position, argument)| match argument.name {
                Some(own_name) => self.name(&outer, own_name) == name,
                None => *own_position == position,
            });
            let value = match given {
                Some((_, argument)) => Lazy::Pending(&argument.value, outer),
                None => Lazy::Pending(&parameter.value, *scope),
            };
            self.bind(scope, name, value);
        }
    }

    pub fn new_record(&self, name: &'a str, origin: Origin<'a>) -> &'a mut Record<'a> {
        self.arena.alloc(Record { name, origin, spot: None, layers: Cell::new(None) })
    }

    pub fn layers(&self, record: &'a Record<'a>) -> &'a [Layer<'a>] {
        if let Some(known) = record.layers.get() {
            return known;
        }
        let mut layers = Vec::new();
        match record.origin {
            Origin::Def(def, scope) => {
                self.add_body(&mut layers, None, &def.body, Scope { this: Some(record), ..scope });
                for defm in std::iter::successors(scope.defm, |defm| defm.scope.defm) {
                    for class in defm.classes {
                        self.add_class(&mut layers, record, class, defm.scope);
                    }
                    add_lets(&mut layers, defm.scope);
                }
            }
            Origin::Instance(instance, scope) => {
                self.add_class(&mut layers, record, instance, scope)
            }
            Origin::Outside => {}
        }
        let layers = self.arena.alloc_slice_copy(&layers);
        record.layers.set(Some(layers));
        layers
    }

    fn add_class(
        &self,
        layers: &mut Vec<Layer<'a>>,
        record: &'a Record<'a>,
        instance: &'a Instance,
        outer: Scope<'a>,
    ) {
        let name = self.name(&outer, instance.class.id);
        let added = self.step(|| {
            let &(class, scope) = self.classes.find(self.library, outer.source, name)?;
            let mut scope = Scope { this: Some(record), ..scope };
            self.spend(class.parameters.len() + class.body.variables.len()).then_some(())?;
            self.bind_parameters(&mut scope, &class.parameters, instance, outer);
            self.add_body(layers, Some(name), &class.body, scope);
            Some(())
        });
        if added.is_none() {
            layers.push(Layer::Missing(instance, outer));
        }
    }

    /// `scope` has the record that is being built.
    fn add_body(
        &self,
        layers: &mut Vec<Layer<'a>>,
        class: Option<&'a str>,
        body: &'a Body,
        mut scope: Scope<'a>,
    ) {
        let Some(record) = scope.this else { return };
        for parent in &body.parents {
            self.add_class(layers, record, parent, scope);
        }
        add_lets(layers, scope);
        for variable in &body.variables {
            let (name, value) = (self.name(&scope, variable.name), &variable.value);
            let value = Lazy::Pending(value, scope);
            self.bind(&mut scope, name, value);
        }
        layers.push(Layer::Fields { class, fields: &body.fields, scope });
    }

    /// The names of the classes that a record derives from, as far as the workspace has them.
    pub fn classes_of(&self, record: &'a Record<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        self.layers(record).iter().filter_map(|layer| match layer {
            Layer::Fields { class, .. } => *class,
            Layer::Missing(..) => None,
        })
    }

    pub fn is_a(&self, record: &'a Record<'a>, class: &str) -> bool {
        self.classes_of(record).any(|own| own == class)
    }

    /// Nothing, if no layer has the field.
    fn own_field(&self, record: &'a Record<'a>, name: &str) -> Option<Value<'a>> {
        for layer in self.layers(record).iter().rev() {
            if let Layer::Fields { fields, scope, .. } = layer {
                let names = &self.library.source(scope.source).module.names;
                if let Some(field) = fields.iter().rfind(|field| names.is(field.name, name)) {
                    return Some(self.value(&field.value, *scope));
                }
            }
        }
        None
    }

    pub fn field(&self, record: &'a Record<'a>, name: &str) -> Value<'a> {
        self.own_field(record, name).unwrap_or(Value::Unset)
    }

    /// A field that is a string, and not an empty one.
    pub fn text(&self, record: &'a Record<'a>, name: &str) -> Option<&'a str> {
        self.field(record, name).text().filter(|text| !text.is_empty())
    }

    pub fn value(&self, expr: &'a Expr, scope: Scope<'a>) -> Value<'a> {
        self.step(|| self.known_value(expr, scope)).unwrap_or(Value::Unknown)
    }

    fn known_value(&self, expr: &'a Expr, scope: Scope<'a>) -> Option<Value<'a>> {
        Some(match expr {
            Expr::Unset => Value::Unset,
            Expr::Unknown => Value::Unknown,
            Expr::Integer(number) => Value::Integer(*number),
            Expr::Text(text) => Value::Text(self.name(&scope, *text)),
            Expr::Name(name) => {
                let name = self.name(&scope, *name);
                let found = self.local(name, scope).or_else(|| self.global(name, scope));
                found.unwrap_or_else(|| Value::Record(self.new_record(name, Origin::Outside)))
            }
            Expr::List(items) => self.list(items.iter().map(|item| self.value(item, scope)))?,
            Expr::Ranges(ranges) => {
                let numbers = ranges.iter().flat_map(|&(a, b)| a.min(b)..=a.max(b));
                self.list(numbers.map(Value::Integer))?
            }
            Expr::Dag(items) => {
                Value::Dag(self.arena.alloc_slice_fill_iter(items.iter().map(|item| Named {
                    name: item.name.map(|name| self.name(&scope, name)),
                    value: self.value(&item.value, scope),
                })))
            }
            Expr::Instance(instance) => {
                Value::Record(self.new_record("", Origin::Instance(instance, scope)))
            }
            Expr::Field(record, name) => {
                self.own_field(self.value(record, scope).record()?, self.name(&scope, *name))?
            }
            Expr::Item(list, index) => {
                let index = usize::try_from(self.value(index, scope).integer()?).ok()?;
                *self.value(list, scope).list()?.get(index)?
            }
            Expr::Paste(parts) => self.paste(parts, scope)?,
            Expr::Operator(operator) => self.operate(operator, scope)?,
        })
    }

    pub fn force(&self, binding: &'a Binding<'a>) -> Value<'a> {
        let value = match binding.value.get() {
            Lazy::Known(value) => value,
            Lazy::Pending(expr, scope) => self.value(expr, scope),
        };
        // What is unknown may be so only because this question ran out of steps.
        if !matches!(value, Value::Unknown) {
            binding.value.set(Lazy::Known(value));
        }
        value
    }

    /// A parameter, a variable, a field, or `NAME`.
    fn local(&self, name: &str, scope: Scope<'a>) -> Option<Value<'a>> {
        if let Some(binding) = scope.binding(name) {
            return Some(self.force(binding));
        }
        let this = scope.this?;
        if name == "NAME" { Some(Value::Text(this.name)) } else { self.own_field(this, name) }
    }

    pub fn global(&self, name: &str, scope: Scope<'a>) -> Option<Value<'a>> {
        Some(match self.globals.find(self.library, scope.source, name)? {
            Global::Record(record) => Value::Record(record),
            Global::Variable(binding, _) => self.force(binding),
        })
    }

    /// `a # b` joins lists, or else strings.
    fn paste(&self, parts: &'a [Expr], scope: Scope<'a>) -> Option<Value<'a>> {
        let first = self.value(&parts[0], scope);
        if first.list().is_some() {
            let lists: Vec<Value> = parts.iter().map(|part| self.value(part, scope)).collect();
            return self.joined_lists(&lists);
        }
        let mut pieces = vec![self.as_text(first)?];
        for part in &parts[1..] {
            pieces.push(self.name_piece(part, scope)?);
        }
        self.new_text(&pieces.concat())
    }

    /// The text of a record's name, or of what follows a `#`. There a word that is not local stands
    /// for itself: in `name # Attr`, `Attr` is no class.
    pub fn name_piece(&self, expr: &'a Expr, scope: Scope<'a>) -> Option<&'a str> {
        match expr {
            Expr::Name(name) => {
                let name = self.name(&scope, *name);
                self.local(name, scope).map_or(Some(name), |value| self.as_text(value))
            }
            Expr::Paste(parts) => {
                let pieces = parts.iter().map(|part| self.name_piece(part, scope));
                self.new_text(&pieces.collect::<Option<String>>()?)?.text()
            }
            _ => self.as_text(self.value(expr, scope)),
        }
    }

    pub fn as_text(&self, value: Value<'a>) -> Option<&'a str> {
        match value {
            Value::Text(text) => Some(text),
            Value::Integer(number) => Some(self.arena.alloc_str(&number.to_string())),
            // A name that the workspace lacks may as well be a variable.
            Value::Record(Record { name, origin: Origin::Def(..), .. }) => Some(name),
            _ => None,
        }
    }

    /// Pays for a string of this length before it is made.
    pub fn affords_text(&self, bytes: usize) -> Option<()> {
        const BYTES_PER_STEP: usize = 16;
        self.spend(bytes / BYTES_PER_STEP).then_some(())
    }

    pub fn new_text(&self, text: &str) -> Option<Value<'a>> {
        self.affords_text(text.len())?;
        Some(Value::Text(self.arena.alloc_str(text)))
    }

    pub fn list(&self, items: impl Iterator<Item = Value<'a>>) -> Option<Value<'a>> {
        let paid = items.map(|item| self.spend(1).then_some(item));
        Some(Value::List(self.arena.alloc_slice_copy(&paid.collect::<Option<Vec<Value>>>()?)))
    }

    pub fn joined_lists(&self, lists: &[Value<'a>]) -> Option<Value<'a>> {
        let lists: Option<Vec<&[Value]>> = lists.iter().map(|list| list.list()).collect();
        self.list(lists?.into_iter().flatten().copied())
    }
}

/// Adds the `let`s around a statement, the outermost first.
fn add_lets<'a>(layers: &mut Vec<Layer<'a>>, scope: Scope<'a>) {
    if let Some(inner) = scope.lets {
        add_lets(layers, inner.scope);
        layers.push(Layer::Fields { class: None, fields: inner.fields, scope: inner.scope });
    }
}
