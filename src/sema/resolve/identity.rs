//! Whether a name in Python is surely one of some keys, or surely none of them. `rename` edits the
//! first sort, leaves the second, and lists all others.

use super::{Gap, Occasion, Resolution, Resolver};
use crate::model::python::{Node, Use};
use crate::model::{CallableId, FileId, Key, Kind, Tag};
use crate::sema::Stage;
use crate::sema::python::{Ground, NativeRef, PyDef, Value};
use crate::source::Span;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// Each way through the code that ends in something known ends in one of the keys.
    Same,
    /// One way ends in one of them, and another in something else of the same name.
    Shared,
    /// No way can end in one of them.
    Other,
    Unknown,
}

impl Resolver<'_> {
    /// What callers pass is left aside, since there may be more callers than were found.
    pub fn identity(&self, file: FileId, used: &Use, keys: &[Key]) -> Identity {
        let at = Occasion::of_use(file, self.catalog.facts(file), used);
        let value = self.python(Stage::Types).evaluate(file, used.node);
        let Resolution { targets, gaps, .. } = self.look_up(file, &value);
        let is_wanted = |key: &Key| keys.iter().any(|it| it.same(key));
        if targets.iter().any(|it| is_wanted(&it.key)) {
            let has_rival = targets.iter().any(|it| !is_wanted(&it.key))
                || gaps.iter().any(|gap| self.is_python_code(gap) && !used.declares);
            return if has_rival { Identity::Shared } else { Identity::Same };
        }

        let is_other = |gap: &Gap| match gap {
            Gap::Python(_) | Gap::Other | Gap::Unfound { is_direct: false, .. } => true,
            Gap::Unfound { refs, .. } => self.are_foreign(refs, &is_wanted),
            _ => self.is_bound_in_python(at, used),
        };
        let is_guessed = targets.iter().any(|it| it.is_guess());
        if !is_guessed && gaps.iter().all(is_other) { Identity::Other } else { Identity::Unknown }
    }

    /// Whether references lead to a package such as NumPy, or are keys by a rule and none is wanted.
    fn are_foreign(&self, refs: &[NativeRef], is_wanted: &impl Fn(&Key) -> bool) -> bool {
        let rules = self.catalog.rules();
        let is_foreign = |native: &NativeRef| match native {
            NativeRef::Path(path) => path.is_foreign(rules),
            NativeRef::Guess(guess) => {
                matches!(&guess.ground, Ground::Outside(path) if path.is_foreign(rules))
            }
            NativeRef::Key(it) => it.presence.names_key() && !is_wanted(&it.key),
            NativeRef::Member { .. } => false,
        };
        refs.iter().any(is_foreign)
    }

    /// Whether an attribute is one that Python code gives to its receiver, whatever its value is.
    fn is_bound_in_python(&self, at: Occasion, used: &Use) -> bool {
        let Node::Attribute(base, _) = self.catalog.facts(at.file).python.node(used.node) else {
            return false;
        };
        let python = self.python(Stage::Types);
        python.binds_attribute(&python.evaluate(at.file, base), at.name)
    }

    /// Whether a value is one of some keys on some way.
    pub fn may_be(&self, file: FileId, value: &Value, keys: &[Key]) -> bool {
        let targets = self.look_up(file, value).targets;
        targets.iter().any(|target| keys.iter().any(|key| key.same(&target.key)))
    }

    /// Whether a member of the class at a place would override one of some keys, if it had their
    /// name: the class derives from their class, or is mixed into one that does.
    pub fn may_override(&self, file: FileId, class: Span, keys: &[Key]) -> bool {
        let python = self.python(Stage::Types);
        let facts = self.catalog.facts(file);
        let Some(found) = facts.callables_at(class).find(|it| it.is_class()) else {
            return true;
        };
        let class = PyDef { file, id: facts.id_of(found) };
        let name = Key::last_name(&keys[0].name);
        let inherits = |class: PyDef| self.may_be(class.file, &python.inherited(class, name), keys);
        let mixes_it_in = |other: FileId| {
            self.mixed_classes(other).iter().any(|it| python.derives(*it, class) && inherits(*it))
        };
        let users = || self.catalog.mentioning(&[Tag::Use.of(found.name())]);
        inherits(class) || mixes_it_in(file) || users().into_iter().any(mixes_it_in)
    }

    /// The classes of a file that have several bases.
    fn mixed_classes(&self, file: FileId) -> Rc<[PyDef]> {
        self.mixed_classes.get(&file, || {
            let module = &self.catalog.facts(file).python;
            let ids = (0..module.bodies.len() as u32).map(CallableId);
            let mixed = ids.filter(|id| module.class(*id).is_some_and(|it| it.bases.len() > 1));
            mixed.map(|id| PyDef { file, id }).collect()
        })
    }

    /// The members of a name in the bases of a member's class, and in the classes that derive from it.
    pub fn relatives(&self, member: &Key, name: &str) -> Vec<Key> {
        if !matches!(member.kind, Kind::Method | Kind::Field) {
            return Vec::new();
        }
        let class_of =
            |key: &Key| Key { name: Key::owner_name(&key.name).to_owned(), ..key.clone() };
        let derives = |derived: &Key, base: &Key| {
            self.exports
                .lineage(&class_of(derived))
                .classes
                .iter()
                .any(|it| it.name == class_of(base).name)
        };
        let mut keys: Vec<Key> =
            self.exports.exports_named(name).iter().map(|it| it.key.clone()).collect();
        keys.retain(|it| {
            !it.same(member)
                && it.table() == member.table()
                && (derives(it, member) || derives(member, it))
        });
        keys
    }
}
