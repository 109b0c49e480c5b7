//! Running a library's statements, which gives classes and records their names.
//!
//! Files are not taken in the order of any build. So all that needs no value comes first, and
//! `foreach`, `if` and `defm` wait until every class is known. LLVM's back ends make hundreds of
//! thousands of records that way, so only those statements run that can make a wanted one.

use super::evaluator::{Evaluator, Global};
use super::library::{RecordFiles, SourceId};
use super::operators::is_true;
use super::value::{Defm, Lazy, Let, Record, RecordOrigin, RecordValue, Scope};
use crate::model::tablegen::{Def, Instance, Statement};
use crate::source::limits;
use bumpalo::Bump;
use rustc_hash::FxHashMap;

/// Which of the records that statements generate are needed.
#[derive(Clone, Copy)]
pub enum WantedRecords<'w> {
    All,
    /// Those that derive from one of these classes.
    Deriving(&'w [&'w str]),
}

pub struct Records<'a> {
    pub evaluator: Evaluator<'a>,
    pub all: Vec<&'a Record<'a>>,
    /// The files with a statement that could not be run, and that may make a wanted record.
    pub unfinished: Vec<SourceId>,
    /// Nothing, once the statements that wait are being run.
    waiting: Option<Vec<(&'a Statement, Scope<'a>)>>,
    /// Whether each class or multiclass, by its address, leads to a wanted class.
    leads: FxHashMap<*const (), bool>,
    depth: usize,
}

impl<'a> Records<'a> {
    pub fn new(
        library: &'a RecordFiles<'a>,
        arena: &'a Bump,
        wanted: WantedRecords,
    ) -> Records<'a> {
        let mut records = Records {
            evaluator: Evaluator::new(library, arena),
            all: Vec::new(),
            unfinished: Vec::new(),
            waiting: Some(Vec::new()),
            leads: FxHashMap::default(),
            depth: 0,
        };
        for source in library.all() {
            records.run_all(&library.source(source).module.statements, Scope::of_file(source));
        }
        for (statement, mut scope) in records.waiting.take().unwrap_or_default() {
            let is_wanted = match wanted {
                WantedRecords::All => true,
                WantedRecords::Deriving(classes) => records.may_make(statement, scope, classes),
            };
            if is_wanted && records.run(statement, &mut scope).is_none() {
                records.unfinished.push(scope.source);
            }
        }
        records
    }

    /// The records that may derive from one of the wanted classes. It is cheap: none is built.
    /// `wanted` must be what `new` was given, since `leads` holds the answers for that.
    pub fn candidates(&mut self, wanted: &[&str]) -> Vec<&'a Record<'a>> {
        let mut candidates = self.all.clone();
        candidates.retain(|record| match record.origin {
            RecordOrigin::Def(def, scope) if scope.defm.is_none() => {
                def.body.parents.iter().any(|parent| self.leads_to(parent, scope, wanted))
            }
            // A `defm` may add classes.
            _ => true,
        });
        candidates
    }

    /// Gives nothing if some statement could not be run.
    fn run_all(&mut self, statements: &'a [Statement], mut scope: Scope<'a>) -> Option<()> {
        /// A record takes as much memory as this many values.
        const STEPS_PER_STATEMENT: usize = 20;
        let steps = STEPS_PER_STATEMENT * statements.len();
        if self.depth > limits::NESTING
            || (self.waiting.is_none() && !self.evaluator.budget.spend(steps))
        {
            return None;
        }
        self.depth += 1;
        let mut outcome = Some(());
        for statement in statements {
            outcome = self.run(statement, &mut scope).and(outcome);
        }
        self.depth -= 1;
        outcome
    }

    fn run(&mut self, statement: &'a Statement, scope: &mut Scope<'a>) -> Option<()> {
        let generates = matches!(
            statement,
            Statement::Defm(_) | Statement::Foreach { .. } | Statement::If { .. }
        );
        if generates && let Some(waiting) = &mut self.waiting {
            waiting.push((statement, *scope));
            return Some(());
        }
        let evaluator = &self.evaluator;
        let arena = evaluator.arena;
        let source = scope.source;
        match statement {
            Statement::Class(class) => {
                let name = evaluator.name(scope, class.name.id);
                evaluator.classes.add(name, source, arena.alloc((class, *scope)));
            }
            Statement::Multiclass(class) => {
                let name = evaluator.name(scope, class.name.id);
                evaluator.multiclasses.add(name, source, arena.alloc((class, *scope)));
            }
            Statement::Def(def) => self.define(def, *scope)?,
            Statement::Defm(def) => self.define_many(def, *scope)?,
            Statement::Variable(name, value) => {
                let word = evaluator.name(scope, name.id);
                let value = Lazy::Pending(value, *scope);
                let is_global = self.waiting.is_some() && scope.lets.is_none();
                if is_global {
                    let binding = evaluator.bind(&mut Scope::of_file(source), word, value);
                    let spot = evaluator.library.spot(source, name.span);
                    evaluator.globals.add(word, source, Global::Variable(binding, spot));
                } else {
                    evaluator.bind(scope, word, value);
                }
            }
            Statement::Set(name, body) => {
                let word = evaluator.name(scope, name.id);
                let value = Lazy::Known(RecordValue::Unknown);
                let binding = evaluator.bind(&mut Scope::of_file(source), word, value);
                let spot = evaluator.library.spot(source, name.span);
                evaluator.globals.add(word, source, Global::Variable(binding, spot));
                self.run_all(body, *scope)?;
            }
            Statement::Let(fields, body) => {
                let lets = Some(&*arena.alloc(Let { fields, scope: *scope }));
                self.run_all(body, Scope { lets, ..*scope })?;
            }
            Statement::Foreach { variable, values, body } => {
                let name = evaluator.name(scope, *variable);
                for value in evaluator.value(values, *scope).list()? {
                    let mut inner = *scope;
                    self.evaluator.bind(&mut inner, name, Lazy::Known(*value));
                    self.run_all(body, inner)?;
                }
            }
            Statement::If { condition, then, otherwise } => {
                let is_met = is_true(evaluator.value(condition, *scope))?;
                self.run_all(if is_met { then } else { otherwise }, *scope)?;
            }
        }
        Some(())
    }

    /// In a multiclass, a name that does not have `NAME` in it gets that as its start.
    fn name_of(&self, def: &'a Def, scope: Scope<'a>) -> Option<&'a str> {
        let evaluator = &self.evaluator;
        let Some(written) = &def.name else { return Some("") };
        let piece = evaluator.name_piece(written, scope)?;
        match scope.binding("NAME") {
            Some(start) if !written.has_name(&|name| evaluator.name(&scope, name) == "NAME") => {
                evaluator.budget.new_text(&[evaluator.force(start).text()?, piece].concat())?.text()
            }
            _ => Some(piece),
        }
    }

    fn define(&mut self, def: &'a Def, scope: Scope<'a>) -> Option<()> {
        let evaluator = &self.evaluator;
        let record = evaluator.new_record(self.name_of(def, scope)?, RecordOrigin::Def(def, scope));
        // What a multiclass makes is reported where it is asked for.
        let (source, span) = match std::iter::successors(scope.defm, |it| it.scope.defm).last() {
            Some(outermost) => (outermost.scope.source, outermost.def.span),
            None => (scope.source, def.span),
        };
        record.spot = evaluator.library.spot(source, span);
        let record = &*record;
        if !record.name.is_empty() {
            evaluator.globals.add(record.name, source, Global::Record(record));
        }
        self.all.push(record);
        Some(())
    }

    fn define_many(&mut self, def: &'a Def, scope: Scope<'a>) -> Option<()> {
        let evaluator = &self.evaluator;
        let name = self.name_of(def, scope)?;
        let is_multiclass = |parent: &&Instance| {
            let name = evaluator.name(&scope, parent.class.id);
            evaluator.multiclasses.find(evaluator.library, scope.source, name).is_some()
        };
        let count = def.body.parents.iter().take_while(is_multiclass).count();
        let (multiclasses, classes) = def.body.parents.split_at(count);
        let defm = &*evaluator.arena.alloc(Defm { def, classes, scope });
        multiclasses.first()?;
        multiclasses.iter().try_for_each(|parent| self.expand(parent, scope, name, defm))
    }

    /// Runs the statements of the multiclass that `instance` names in `outer`.
    fn expand(
        &mut self,
        instance: &'a Instance,
        outer: Scope<'a>,
        name: &'a str,
        defm: &'a Defm<'a>,
    ) -> Option<()> {
        let evaluator = &self.evaluator;
        let written = evaluator.name(&outer, instance.class.id);
        let &(class, scope) =
            evaluator.multiclasses.find(evaluator.library, outer.source, written)?;
        let mut scope = Scope { defm: Some(defm), ..scope };
        evaluator.bind(&mut scope, "NAME", Lazy::Known(RecordValue::Text(name)));
        evaluator.bind_parameters(&mut scope, &class.parameters, instance, outer);
        if self.depth > limits::NESTING || !evaluator.budget.spend(1 + class.parameters.len()) {
            return None;
        }
        self.depth += 1;
        let inherited = class.parents.iter().try_for_each(|it| self.expand(it, scope, name, defm));
        self.depth -= 1;
        self.run_all(&class.statements, scope).and(inherited)
    }

    /// Whether a statement can make a record that derives from one of `wanted`.
    fn may_make(&mut self, statement: &'a Statement, scope: Scope<'a>, wanted: &[&str]) -> bool {
        let mut any = |body: &'a [Statement]| body.iter().any(|s| self.may_make(s, scope, wanted));
        match statement {
            Statement::Def(def) | Statement::Defm(def) => {
                def.body.parents.iter().any(|parent| self.leads_to(parent, scope, wanted))
            }
            Statement::Set(_, body) | Statement::Let(_, body) | Statement::Foreach { body, .. } => {
                any(body)
            }
            Statement::If { then, otherwise, .. } => any(then) || any(otherwise),
            Statement::Class(_) | Statement::Multiclass(_) | Statement::Variable(..) => false,
        }
    }

    /// The same for a class or a multiclass. One that the workspace lacks may lead anywhere.
    fn leads_to(&mut self, instance: &Instance, outer: Scope<'a>, wanted: &[&str]) -> bool {
        let Evaluator { library, classes, multiclasses, .. } = &self.evaluator;
        let name = self.evaluator.name(&outer, instance.class.id);
        let (address, parents, statements, scope): (*const (), &[Instance], &[Statement], _) =
            match (
                multiclasses.find(library, outer.source, name),
                classes.find(library, outer.source, name),
            ) {
                _ if wanted.contains(&name) || self.depth > limits::NESTING => return true,
                (Some(&(class, scope)), _) => {
                    (std::ptr::from_ref(class).cast(), &class.parents, &class.statements, scope)
                }
                (None, Some(&(multiclass, scope))) => {
                    (std::ptr::from_ref(multiclass).cast(), &multiclass.body.parents, &[], scope)
                }
                (None, None) => return true,
            };
        if let Some(known) = self.leads.get(&address) {
            return *known;
        }
        // A class that derives from itself leads nowhere.
        self.leads.insert(address, false);
        self.depth += 1;
        let leads = parents.iter().any(|parent| self.leads_to(parent, scope, wanted))
            || statements.iter().any(|statement| self.may_make(statement, scope, wanted));
        self.depth -= 1;
        self.leads.insert(address, leads);
        leads
    }
}
