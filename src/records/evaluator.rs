//! The value of one field, or one expression, and of nothing else.
//!
//! TableGen builds a record from its classes, then from each `let` around it, then from its body,
//! and only at the end resolves the fields that name others. Here a record is the list of those
//! layers. A field's value is that of the last layer to set it, evaluated for the whole record.

use super::budget::Budget;
use super::library::{RecordFiles, SourceId, Spot};
use super::operators::{self, is_true, truth};
use super::value::{
    BoundVariable, DagArgument, Layer, Lazy, Record, RecordOrigin, RecordValue, Scope,
};
use crate::model::NameId;
use crate::model::tablegen::{Body, Class, Expr, Field, Instance, Multiclass, Namespace, Operator};
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};

/// The things of each name, in whichever file they are.
pub struct NameTable<'a, T>(RefCell<FxHashMap<&'a str, Vec<(SourceId, T)>>>);

impl<'a, T: Copy> NameTable<'a, T> {
    fn new() -> Self {
        NameTable(RefCell::default())
    }

    pub fn add(&self, name: &'a str, source: SourceId, item: T) {
        self.0.borrow_mut().entry(name).or_default().push((source, item));
    }

    pub fn find(&self, library: &RecordFiles, from: SourceId, name: &str) -> Option<T> {
        library.choose(from, self.0.borrow().get(name)?)
    }

    fn has(&self, name: &str) -> bool {
        self.0.borrow().contains_key(name)
    }

    fn names_in(&self, sources: &FxHashSet<SourceId>) -> Vec<&'a str> {
        let table = self.0.borrow();
        let defined =
            table.iter().filter(|(_, all)| all.iter().any(|(source, _)| sources.contains(source)));
        defined.map(|(name, _)| *name).collect()
    }
}

#[derive(Clone, Copy)]
pub enum Global<'a> {
    Record(&'a Record<'a>),
    /// A `defvar` or a `defset`, with the place of its name.
    Variable(&'a BoundVariable<'a>, Option<Spot>),
}

pub struct Evaluator<'a> {
    pub library: &'a RecordFiles<'a>,
    pub arena: &'a Bump,
    pub classes: NameTable<'a, &'a (&'a Class, Scope<'a>)>,
    pub multiclasses: NameTable<'a, &'a (&'a Multiclass, Scope<'a>)>,
    pub globals: NameTable<'a, Global<'a>>,
    pub budget: Budget<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(library: &'a RecordFiles<'a>, arena: &'a Bump) -> Evaluator<'a> {
        Evaluator {
            library,
            arena,
            classes: NameTable::new(),
            multiclasses: NameTable::new(),
            globals: NameTable::new(),
            budget: Budget::new(arena),
        }
    }

    pub fn name(&self, scope: &Scope, name: NameId) -> &'a str {
        &self.library.source(scope.source).module.names[name]
    }

    /// Whether any file has something of this name. The last parents of a `defm` may be classes.
    pub fn defines(&self, namespace: Namespace, name: &str) -> bool {
        match namespace {
            Namespace::Classes => self.classes.has(name),
            Namespace::Multiclasses => self.multiclasses.has(name) || self.classes.has(name),
            Namespace::Values => self.globals.has(name),
        }
    }

    /// The names that some files define.
    pub fn names_in(&self, namespace: Namespace, sources: &FxHashSet<SourceId>) -> Vec<&'a str> {
        match namespace {
            Namespace::Classes => self.classes.names_in(sources),
            Namespace::Multiclasses => self.multiclasses.names_in(sources),
            Namespace::Values => self.globals.names_in(sources),
        }
    }

    pub fn bind(
        &self,
        scope: &mut Scope<'a>,
        name: &'a str,
        value: Lazy<'a>,
    ) -> &'a BoundVariable<'a> {
        let binding =
            &*self.arena.alloc(BoundVariable { name, value: value.into(), outer: scope.bindings });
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

    pub fn new_record(&self, name: &'a str, origin: RecordOrigin<'a>) -> &'a mut Record<'a> {
        self.arena.alloc(Record { name, origin, spot: None, layers: Cell::new(None) })
    }

    pub fn layers(&self, record: &'a Record<'a>) -> &'a [Layer<'a>] {
        if let Some(known) = record.layers.get() {
            return known;
        }
        let mut layers = Vec::new();
        match record.origin {
            RecordOrigin::Def(def, scope) => {
                self.add_body(&mut layers, None, &def.body, Scope { this: Some(record), ..scope });
                for defm in std::iter::successors(scope.defm, |defm| defm.scope.defm) {
                    for class in defm.classes {
                        self.add_class(&mut layers, record, class, defm.scope);
                    }
                    add_lets(&mut layers, defm.scope);
                }
            }
            RecordOrigin::Instance(instance, scope) => {
                self.add_class(&mut layers, record, instance, scope)
            }
            RecordOrigin::Outside => {}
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
        let added = self.budget.step(|| {
            let &(class, scope) = self.classes.find(self.library, outer.source, name)?;
            let mut scope = Scope { this: Some(record), ..scope };
            self.budget.spend(class.parameters.len() + class.body.variables.len()).then_some(())?;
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
            let name = self.name(&scope, variable.name);
            let value = &variable.value;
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
        self.classes_of(record).any(|it| it == class)
    }

    /// Nothing, if no layer has the field.
    fn own_field(&self, record: &'a Record<'a>, name: &str) -> Option<RecordValue<'a>> {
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

    pub fn field(&self, record: &'a Record<'a>, name: &str) -> RecordValue<'a> {
        self.own_field(record, name).unwrap_or(RecordValue::Unset)
    }

    /// A field that is a string, and not an empty one.
    pub fn text(&self, record: &'a Record<'a>, name: &str) -> Option<&'a str> {
        self.field(record, name).text().filter(|text| !text.is_empty())
    }

    pub fn value(&self, expr: &'a Expr, scope: Scope<'a>) -> RecordValue<'a> {
        self.budget.step(|| self.known_value(expr, scope)).unwrap_or(RecordValue::Unknown)
    }

    fn known_value(&self, expr: &'a Expr, scope: Scope<'a>) -> Option<RecordValue<'a>> {
        Some(match expr {
            Expr::Unset => RecordValue::Unset,
            Expr::Unknown => RecordValue::Unknown,
            Expr::Integer(number) => RecordValue::Integer(*number),
            Expr::Text(text) => RecordValue::Text(self.name(&scope, *text)),
            Expr::Name(name) => {
                let name = self.name(&scope, *name);
                let found = self.local(name, scope).or_else(|| self.global(name, scope));
                found.unwrap_or_else(|| {
                    RecordValue::Record(self.new_record(name, RecordOrigin::Outside))
                })
            }
            Expr::List(items) => {
                self.budget.list(items.iter().map(|item| self.value(item, scope)))?
            }
            Expr::Ranges(ranges) => {
                let numbers = ranges.iter().flat_map(|&(a, b)| a.min(b)..=a.max(b));
                self.budget.list(numbers.map(RecordValue::Integer))?
            }
            Expr::Dag(items) => {
                RecordValue::Dag(self.arena.alloc_slice_fill_iter(items.iter().map(|item| {
                    DagArgument {
                        name: item.name.map(|name| self.name(&scope, name)),
                        spot: item.name.and_then(|_| self.library.spot(scope.source, item.span)),
                        value: self.value(&item.value, scope),
                    }
                })))
            }
            Expr::Instance(instance) => {
                RecordValue::Record(self.new_record("", RecordOrigin::Instance(instance, scope)))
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

    pub fn force(&self, binding: &'a BoundVariable<'a>) -> RecordValue<'a> {
        let value = match binding.value.get() {
            Lazy::Known(value) => value,
            Lazy::Pending(expr, scope) => self.value(expr, scope),
        };
        // What is unknown may be so only because this question ran out of steps.
        if !matches!(value, RecordValue::Unknown) {
            binding.value.set(Lazy::Known(value));
        }
        value
    }

    /// A parameter, a variable, a field, or `NAME`.
    fn local(&self, name: &str, scope: Scope<'a>) -> Option<RecordValue<'a>> {
        if let Some(binding) = scope.binding(name) {
            return Some(self.force(binding));
        }
        let this = scope.this?;
        if name == "NAME" { Some(RecordValue::Text(this.name)) } else { self.own_field(this, name) }
    }

    pub fn global(&self, name: &str, scope: Scope<'a>) -> Option<RecordValue<'a>> {
        Some(match self.globals.find(self.library, scope.source, name)? {
            Global::Record(record) => RecordValue::Record(record),
            Global::Variable(binding, _) => self.force(binding),
        })
    }

    /// `a # b` joins lists, or else strings.
    fn paste(&self, parts: &'a [Expr], scope: Scope<'a>) -> Option<RecordValue<'a>> {
        let first = self.value(&parts[0], scope);
        if first.list().is_some() {
            let lists: Vec<RecordValue> =
                parts.iter().map(|part| self.value(part, scope)).collect();
            return self.budget.joined_lists(&lists);
        }
        let mut pieces = vec![self.budget.as_text(first)?];
        for part in &parts[1..] {
            pieces.push(self.name_piece(part, scope)?);
        }
        self.budget.new_text(&pieces.concat())
    }

    /// The text of a record's name, or of what follows a `#`. There a word that is not local stands
    /// for itself: in `name # Attr`, `Attr` is no class.
    pub fn name_piece(&self, expr: &'a Expr, scope: Scope<'a>) -> Option<&'a str> {
        match expr {
            Expr::Name(name) => {
                let name = self.name(&scope, *name);
                self.local(name, scope).map_or(Some(name), |value| self.budget.as_text(value))
            }
            Expr::Paste(parts) => {
                let pieces = parts.iter().map(|part| self.name_piece(part, scope));
                self.budget.new_text(&pieces.collect::<Option<String>>()?)?.text()
            }
            _ => self.budget.as_text(self.value(expr, scope)),
        }
    }

    fn operate(&self, operator: &'a Operator, scope: Scope<'a>) -> Option<RecordValue<'a>> {
        let name = self.name(&scope, operator.name);
        let value = |expr| self.value(expr, scope);
        // These do not evaluate all their arguments, or not only once.
        match (name, &operator.arguments[..]) {
            ("if", [condition, then, otherwise]) => {
                Some(value(if is_true(value(condition))? { then } else { otherwise }))
            }
            ("cond", pairs) => {
                for pair in pairs.chunks_exact(2) {
                    if is_true(value(&pair[0]))? {
                        return Some(value(&pair[1]));
                    }
                }
                None
            }
            ("foreach", [variable, list, body]) => {
                let items = value(list).list()?.iter();
                self.budget
                    .list(items.map(|item| self.value(body, self.with(scope, variable, *item))))
            }
            ("filter", [variable, list, test]) => {
                let mut kept = Vec::new();
                for &item in value(list).list()? {
                    if is_true(self.value(test, self.with(scope, variable, item)))? {
                        kept.push(item);
                    }
                }
                self.budget.list(kept.into_iter())
            }
            ("foldl", [start, list, sum, variable, body]) => {
                let add = |so_far, item: &RecordValue<'a>| {
                    self.value(body, self.with(self.with(scope, sum, so_far), variable, *item))
                };
                Some(value(list).list()?.iter().fold(value(start), add))
            }
            ("cast", [given]) => self.cast(self.name(&scope, operator.class?), value(given), scope),
            ("isa", [given]) => {
                let record = value(given).record()?;
                let class = self.name(&scope, operator.class?);
                let is_known = !matches!(record.origin, RecordOrigin::Outside);
                is_known.then(|| truth(self.is_a(record, class)))
            }
            (_, arguments) => {
                let values: Vec<RecordValue> = arguments.iter().map(value).collect();
                operators::apply(&self.budget, name, &values)
            }
        }
    }

    /// The scope of an operator's body, in which `variable` has a value.
    fn with(&self, mut scope: Scope<'a>, variable: &Expr, value: RecordValue<'a>) -> Scope<'a> {
        if let Expr::Name(name) = variable {
            let name = self.name(&scope, *name);
            self.bind(&mut scope, name, Lazy::Known(value));
        }
        scope
    }

    /// `!cast<string>(record)` is its name, and `!cast<Class>("name")` that record.
    fn cast(
        &self,
        class: &str,
        value: RecordValue<'a>,
        scope: Scope<'a>,
    ) -> Option<RecordValue<'a>> {
        match (class, value) {
            ("string" | "code", _) => self.budget.as_text(value).map(RecordValue::Text),
            (_, RecordValue::Text(name)) => self.global(name, scope),
            _ => Some(value),
        }
    }
}

/// Adds the `let`s around a statement, the outermost first.
fn add_lets<'a>(layers: &mut Vec<Layer<'a>>, scope: Scope<'a>) {
    if let Some(inner) = scope.lets {
        add_lets(layers, inner.scope);
        layers.push(Layer::Fields { class: None, fields: inner.fields, scope: inner.scope });
    }
}
