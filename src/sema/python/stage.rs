//! How far an evaluator looks.

use crate::source::limits::Limit;

/// Each stage knows all that those before it do. A later one costs more, so whoever asks goes on to
/// it only if an earlier one leaves the answer open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Python's own source. Build files and registrations are evaluated here, since what native
    /// code exports depends on them.
    Source,
    /// Also the types of native results and fields, and what stubs state.
    Types,
    /// Also what the calls in a function's own file, and pytest, give to its parameters.
    Callers,
    /// Also the calls in other files, and the results of functions that are known only by name.
    Workspace,
}

impl Stage {
    pub const ALL: [Stage; 4] = [Stage::Source, Stage::Types, Stage::Callers, Stage::Workspace];
}

/// Why a value may not be all that there is to know: the later stages at which it may come out
/// otherwise, and the limits that were met on the way to it. Each is a set of bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shortfall {
    stages: u8,
    limits: u8,
}

impl Shortfall {
    pub fn of(stage: Stage) -> Shortfall {
        Shortfall { stages: 1 << stage as u8, limits: 0 }
    }

    pub fn of_limit(limit: Limit) -> Shortfall {
        Shortfall { stages: 0, limits: 1 << limit as u8 }
    }

    pub fn and(self, other: Shortfall) -> Shortfall {
        Shortfall { stages: self.stages | other.stages, limits: self.limits | other.limits }
    }

    pub fn only_limits(self) -> Shortfall {
        Shortfall { stages: 0, ..self }
    }

    pub fn has(self, stage: Stage) -> bool {
        self.stages & Shortfall::of(stage).stages != 0
    }

    /// Whether one of its stages is no later than `last`.
    pub fn has_up_to(self, last: Stage) -> bool {
        self.stages & ((2 << last as u8) - 1) != 0
    }

    pub fn limits(self) -> impl Iterator<Item = Limit> {
        Limit::ALL
            .into_iter()
            .filter(move |limit| self.limits & Shortfall::of_limit(*limit).limits != 0)
    }
}
