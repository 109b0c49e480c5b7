//! The attributes that Python code gives to objects, which no native fact shows.

use super::Resolver;
use crate::model::{FileId, Key, Needle, Tag};
use crate::sema::python::{Expression, NativeRef, Value};
use crate::sema::{Evaluator, Stage};

/// The names that an attribute may have if it stands for a key: `b_c` and `c` for `a.b_c`.
fn endings(key: &Key) -> impl Iterator<Item = &str> {
    let name = Key::last_name(&key.name);
    let inner = name.match_indices('_').map(|(at, _)| &name[at + 1..]);
    key.name.contains('.').then_some(name).into_iter().chain(inner).filter(|it| !it.is_empty())
}

impl Resolver<'_> {
    /// The attributes of a name that are assigned, as in `module.name = f`.
    fn values_assigned_to(&self, name: &str) -> Vec<Value> {
        self.assignments_to(name)
            .into_iter()
            .map(|it| self.python(Stage::Source).evaluate(it.file, it.node))
            .collect()
    }

    fn assignments_to(&self, name: &str) -> Vec<Expression> {
        let mut values = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Use.of(name)) {
            for &node in &facts.python.assigned {
                if facts.python.last_name(node).is_some_and(|it| facts.names.is(it, name)) {
                    values.push(Expression::new(file, node));
                }
            }
        }
        values
    }

    /// Whether Python code may have put something else in the place of a native function, as
    /// `kiln.Oven.heat = wrapper` does, by the time that a file calls it. What a test puts there
    /// counts only in that test.
    pub fn is_replaced(&self, key: &Key, caller: FileId) -> bool {
        let is_test = |file: FileId| self.catalog.file_name(file).starts_with("test_");
        let mut assignments = self.assignments_to(Key::last_name(&key.name));
        assignments.retain(|it| it.file == caller || !is_test(it.file));
        assignments.iter().any(|it| {
            let value = self.python(Stage::Types).evaluate(it.file, it.node);
            self.may_be(it.file, &value, std::slice::from_ref(key))
        })
    }

    /// Whether Python code gives any object an attribute of this name.
    pub fn is_stored(&self, name: &str) -> bool {
        self.catalog.expect(&[Evaluator::needles(name), vec![Tag::Use.of(name)]].concat());
        !self.values_assigned_to(name).is_empty()
            || !self.python(Stage::Source).attributes_set(name).is_empty()
    }

    /// Announces [`Resolver::is_assigned`] for some keys, so that one search serves all.
    pub fn expect_assignments<'k>(&self, keys: impl Iterator<Item = &'k Key>) {
        if !self.catalog.has_to_search() {
            return;
        }
        let mut needles: Vec<Needle> = Vec::new();
        for key in keys {
            let names = self.attribute_names(key);
            needles.extend(names.iter().map(|name| Tag::Use.of(name)));
            needles.extend(names.into_iter().chain(endings(key)).flat_map(Evaluator::needles));
        }
        self.catalog.expect(&needles);
    }

    /// Whether Python code puts a key into its module, or gives its name to an unknown object.
    pub fn is_assigned(&self, key: &Key) -> bool {
        let is_key = |value: &Value| value.spelled_keys().any(|it| it.key.name == key.name);
        let is_on_unknown =
            |value: &Value| value.native_refs().any(|it| matches!(it, NativeRef::Guess(_)));
        let set =
            |name| self.python(Stage::Source).attributes_set(name).into_iter().map(|it| it.value);
        let is_put =
            |name| self.values_assigned_to(name).into_iter().chain(set(name)).any(|it| is_key(&it));
        self.attribute_names(key).into_iter().any(is_put)
            || endings(key).flat_map(set).any(|value| is_on_unknown(&value))
    }
}
