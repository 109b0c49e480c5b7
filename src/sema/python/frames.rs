//! Frames: which argument each parameter of one call stands for.

use super::text::Text;
use super::value::{Alternative, FrameId, Given, Lazy, PyDef, Value};
use crate::model::{Parameter, Passing, Signature};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: PyDef,
    /// The call of the function around it.
    pub outer: Option<FrameId>,
    /// One for each parameter; nothing where the call gives none.
    pub arguments: Vec<Option<Lazy>>,
    /// The call may give more, through `*items` or `**options`.
    pub is_open: bool,
}

/// The number of the parameter that each argument goes to, as Python would choose it.
pub fn receivers(signature: &Signature, given: &[Given]) -> Vec<Option<usize>> {
    let parameters = signature.parameters();
    let first = |passing: Passing| parameters.iter().position(|other| other.passing == passing);
    let by_position =
        |passing: Passing| matches!(passing, Passing::Position | Passing::PositionOrKeyword);
    // After `*items` of unknown length, positions are unknown too.
    let mut next = Some(0);
    let receiver = |argument: &Given| match argument {
        Given::Unknown => {
            next = None;
            None
        }
        Given::Position(_) => {
            let number = next?;
            if !parameters.get(number).is_some_and(|parameter| by_position(parameter.passing)) {
                return first(Passing::OtherPositions);
            }
            next = Some(number + 1);
            Some(number)
        }
        Given::Keyword(keyword, _) => {
            let is_named = |parameter: &Parameter| {
                matches!(parameter.passing, Passing::PositionOrKeyword | Passing::Keyword)
                    && parameter.name.of(&signature.text) == &**keyword
            };
            parameters.iter().position(is_named).or_else(|| first(Passing::OtherKeywords))
        }
    };
    given.iter().map(receiver).collect()
}

impl Frame {
    pub fn new(
        function: PyDef,
        outer: Option<FrameId>,
        signature: &Signature,
        given: &[Given],
    ) -> Frame {
        let parameters = signature.parameters();
        let mut arguments = vec![None; parameters.len()];
        let mut positions = Vec::new();
        let mut keywords = Vec::new();
        for (argument, receiver) in given.iter().zip(receivers(signature, given)) {
            let (Given::Position(value) | Given::Keyword(_, value), Some(number)) =
                (argument, receiver)
            else {
                continue;
            };
            match (parameters[number].passing, argument) {
                (Passing::OtherPositions, _) => positions.push(value.clone()),
                (Passing::OtherKeywords, Given::Keyword(keyword, _)) => {
                    let keyword = Alternative::Text(Text::known(keyword, None));
                    keywords.extend([Lazy::Ready(keyword.into()), value.clone()]);
                }
                _ => arguments[number] = Some(value.clone()),
            }
        }
        let is_open = given.contains(&Given::Unknown);
        for (argument, parameter) in arguments.iter_mut().zip(parameters) {
            let collected = match parameter.passing {
                Passing::OtherPositions => Alternative::Sequence(positions[..].into()),
                Passing::OtherKeywords => Alternative::Dict(keywords[..].into()),
                _ => continue,
            };
            *argument = Some(Lazy::Ready(if is_open { Value::plain() } else { collected.into() }));
        }
        Frame { function, outer, arguments, is_open }
    }

    /// No call, but the knowledge that the methods of `owner` run on an instance of `derived`.
    pub fn of_class(owner: PyDef, derived: PyDef, outer: Option<FrameId>) -> Frame {
        let arguments = vec![Some(Lazy::Ready(Alternative::Class(derived).into()))];
        Frame { function: owner, outer, arguments, is_open: false }
    }
}

/// Equal calls get one frame, so that what was computed for one serves the other.
#[derive(Default)]
pub struct Frames {
    all: RefCell<Vec<Rc<Frame>>>,
    numbers: RefCell<FxHashMap<Rc<Frame>, FrameId>>,
}

impl Frames {
    pub fn add(&self, frame: Frame) -> FrameId {
        *self.numbers.borrow_mut().entry(Rc::new(frame)).or_insert_with_key(|frame| {
            let mut all = self.all.borrow_mut();
            all.push(frame.clone());
            FrameId(all.len() as u32 - 1)
        })
    }

    /// The call of `function`, among the frame `from` and those around it.
    pub fn find(&self, mut from: Option<FrameId>, function: PyDef) -> Option<FrameId> {
        loop {
            let frame = self.get(from?);
            if frame.function == function {
                return from;
            }
            from = frame.outer;
        }
    }

    /// The class that a frame of [`Frame::of_class`] has for the methods of `owner`.
    pub fn derived_class(&self, from: Option<FrameId>, owner: PyDef) -> Option<PyDef> {
        let frame = self.get(self.find(from, owner)?);
        let Some(Some(Lazy::Ready(class))) = frame.arguments.first() else { return None };
        class.definitions().next()
    }

    /// The calls that a call is made from, the innermost first, as far as the places of arguments show.
    pub fn callers(&self, id: FrameId) -> impl Iterator<Item = Rc<Frame>> {
        let caller = |frame: &Rc<Frame>| {
            let mut arguments = frame.arguments.iter().flatten();
            arguments.find_map(|argument| argument.expression()?.frame).map(|id| self.get(id))
        };
        std::iter::successors(caller(&self.get(id)), caller)
    }

    pub fn count(&self) -> usize {
        self.all.borrow().len()
    }

    pub fn get(&self, id: FrameId) -> Rc<Frame> {
        self.all.borrow()[id.0 as usize].clone()
    }
}
