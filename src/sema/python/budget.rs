//! How evaluation stays finite, and which of its results may be remembered.

use super::expression::Expression;
use super::stage::Shortfall;
use super::summaries::Carrier;
use super::value::{FrameId, PyDef};
use crate::model::python::NodeId;
use crate::model::{CallId, FileId};
use crate::source::limits::{self, Limit};
use smol_str::SmolStr;
use std::cell::{Cell, RefCell};

/// Steps that may be under way at once: a link in a chain takes a few.
const DEPTH: usize = 4 * limits::LINK_DEPTH;

/// A question whose answer may depend on itself. All circles pass through one of these.
#[derive(PartialEq)]
pub enum Question {
    /// A variable that a loop rebinds, or an item of a collection.
    Cell(Expression),
    /// A module's binding of a name, or its `from … import *`.
    Global(FileId, NodeId),
    /// What a class or its methods bind a name to.
    Member(PyDef, SmolStr),
    Ancestors(PyDef),
    /// What a function returns. A recursive call adds nothing that the other returns do not give.
    Result(PyDef),
    Hops(Carrier),
    Outcomes(FileId, CallId),
    Fills(FileId),
    Stars(FileId),
    /// What `setup.py` files call Cython modules. Their own imports do not rest on that.
    Scripts,
    /// What callers give to one of a function's parameters.
    Callers(PyDef, usize),
}

/// A question that is being answered.
struct Open {
    question: Question,
    /// The call that it is asked for: of the function, or of the instance's `__init__`.
    call: Option<FrameId>,
    /// An argument of that call is being evaluated. It stands outside the call, so `same(same(x))` is no recursion,
    /// and `Box(first.item).item` no circle.
    is_left: bool,
}

#[derive(Default)]
pub struct Budget {
    /// The questions under way. The first has the number 1.
    open: RefCell<Vec<Open>>,
    /// A number for the outermost step, and one for each open question. None is given twice.
    serials: RefCell<Vec<u32>>,
    last_serial: Cell<u32>,
    /// The outermost open question whose answer was needed, and was taken to be empty. A limit
    /// counts as number 0.
    lowest_cut: Cell<Option<usize>>,
    /// That of the step under way.
    pub shortfall: Cell<Shortfall>,
    depth: Cell<usize>,
    /// The imports and aliases among the open questions.
    links: Cell<usize>,
    fuel: Cell<usize>,
}

/// The result of one step.
#[derive(Clone)]
pub struct Taken<V> {
    pub value: V,
    pub shortfall: Shortfall,
    /// Without one, the result is the same whoever asks.
    pub proviso: Option<Proviso>,
}

/// A step has met a limit, or a question that was open before it began. Its result serves for as long as
/// that lasts, or else each way round a circle would be walked anew.
#[derive(Clone, Copy)]
pub struct Proviso {
    level: u32,
    serial: u32,
}

impl Budget {
    fn cut(&self, level: usize) {
        self.lowest_cut.set(Some(self.lowest_cut.get().map_or(level, |cut| cut.min(level))));
    }

    fn begin(&self, level: usize) {
        self.last_serial.set(self.last_serial.get().wrapping_add(1));
        let mut serials = self.serials.borrow_mut();
        let length = serials.len().max(level + 1);
        serials.resize(length, 0);
        serials[level] = self.last_serial.get();
    }

    /// Takes over the result of an earlier step, if that still serves.
    pub fn reuse<V>(&self, taken: Taken<V>) -> Option<V> {
        if let Some(Proviso { level, serial }) = taken.proviso {
            let level = level as usize;
            if self.depth.get() == 0 || self.serials.borrow().get(level) != Some(&serial) {
                return None;
            }
            self.cut(level);
        }
        self.fall_short(taken.shortfall);
        Some(taken.value)
    }

    /// Whether no step is under way.
    pub fn is_idle(&self) -> bool {
        self.depth.get() == 0
    }

    pub fn fall_short(&self, more: Shortfall) {
        self.shortfall.set(self.shortfall.get().and(more));
    }

    /// Whether one more import or alias would be beyond the limit. That cuts the step short.
    pub fn is_too_far(&self) -> bool {
        let is_too_far = self.links.get() > limits::LINK_DEPTH;
        if is_too_far {
            self.fall_short(Shortfall::of_limit(Limit::Steps));
            self.cut(0);
        }
        is_too_far
    }

    /// Answers a question, unless it is being answered already.
    pub fn once<T>(
        &self,
        question: Question,
        call: Option<FrameId>,
        answer: impl FnOnce() -> T,
    ) -> Option<T> {
        let is_same = |it: &Open| it.question == question && (!it.is_left || it.call == call);
        if let Some(earlier) = self.open.borrow().iter().position(is_same) {
            self.cut(earlier + 1);
            return None;
        }
        let links = self.links.get();
        self.links.set(links + usize::from(matches!(question, Question::Global(..))));
        self.open.borrow_mut().push(Open { question, call, is_left: false });
        let level = self.open.borrow().len();
        self.begin(level);
        let answered = answer();
        self.serials.borrow_mut().truncate(level);
        self.open.borrow_mut().pop();
        self.links.set(links);
        Some(answered)
    }

    /// Evaluates an argument of a call, which may ask for another call what is being asked for this one.
    pub fn outside<T>(&self, call: FrameId, evaluate: impl FnOnce() -> T) -> T {
        let is_within = |it: &Open| it.call == Some(call) && !it.is_left;
        let Some(position) = self.open.borrow().iter().rposition(is_within) else {
            return evaluate();
        };
        self.open.borrow_mut()[position].is_left = true;
        let value = evaluate();
        self.open.borrow_mut()[position].is_left = false;
        value
    }

    /// Whether the step under way has met no limit so far, and no question that is still open.
    pub fn is_whole(&self) -> bool {
        self.lowest_cut.get().is_none_or(|cut| cut > self.open.borrow().len())
    }

    /// Takes one step, or gives nothing if a limit forbids it.
    pub fn step<V>(&self, compute: impl FnOnce() -> V) -> Option<Taken<V>> {
        let depth = self.depth.get();
        if depth == 0 {
            self.fuel.set(limits::EVALUATION_STEPS);
            self.begin(0);
        }
        if depth > DEPTH || self.fuel.get() == 0 {
            self.fall_short(Shortfall::of_limit(Limit::Steps));
            self.cut(0);
            return None;
        }
        self.fuel.set(self.fuel.get() - 1);
        let cut_before = self.lowest_cut.take();
        let shortfall_before = self.shortfall.take();
        self.depth.set(depth + 1);
        let value = compute();
        self.depth.set(depth);

        // An outermost step has had all the budget that there is.
        let is_whole = self.is_whole() || (depth == 0 && self.open.borrow().is_empty());
        let level = self.lowest_cut.get().filter(|_| !is_whole);
        let proviso = level
            .map(|level| Proviso { level: level as u32, serial: self.serials.borrow()[level] });
        let shortfall = self.shortfall.get();
        self.fall_short(shortfall_before);
        if let Some(cut) = cut_before {
            self.cut(cut);
        }
        Some(Taken { value, shortfall, proviso })
    }
}
