//! Learning: the methods, and the one loop that meters, logs and tests them all.

mod arena;
mod auto;
mod evolve;
mod fit;
mod measure;
mod meter;
mod method;
mod notebook;
mod program;
mod quality;
mod run;
mod sink;
mod tune;

pub use arena::{
    Arena, ConstraintArena, Estimate, GameArena, GameTask, GameTest, GoArena, ProblemArena, Rival, Sequence, TestSet,
    Turn, Workout,
};
pub use fit::{Harvest, Labelling, Lessons};
pub use measure::{Detail, Measure, Record, Trial};
pub use meter::{Budget, Meter};
pub use method::{Adjustment, Generation, Learner, METHODS, Method, MethodKind, UNTUNED};
pub use notebook::{Chapter, Note, Notebook, Pages};
pub use program::{Program, ProgramArena};
pub use quality::ranks;
pub use run::{Finish, Job};
pub use sink::{Save, Sink, StepEntry, TestEntry};
pub use tune::Merit;
