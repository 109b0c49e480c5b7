//! How far an evaluator looks.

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

/// The stages at which a value may come out otherwise.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stages(u8);

impl Stages {
    pub fn of(stage: Stage) -> Stages {
        Stages(1 << stage as u8)
    }

    pub fn and(self, other: Stages) -> Stages {
        Stages(self.0 | other.0)
    }

    pub fn has(self, stage: Stage) -> bool {
        self.0 & Stages::of(stage).0 != 0
    }

    /// Whether one of them is no later than `last`.
    pub fn has_up_to(self, last: Stage) -> bool {
        self.0 & ((2 << last as u8) - 1) != 0
    }
}
