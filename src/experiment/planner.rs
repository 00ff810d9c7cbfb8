//! From a problem of any kind to the function that plans experiments on it.

use std::path::Path;

use super::plan::Plan;
use super::settings::Settings;
use super::test_sets::TestMaker;
use super::{constraint, game, go};
use crate::Result;
use crate::problem::constraint::Constraints;
use crate::problem::go::Go;
use crate::problem::{Game, Observable, Problem, WithProblem};

/// Plans any number of experiments on a problem that was read once.
pub(super) type PlanMaker<'a, 'p> = &'a mut (dyn FnMut(Settings) -> Result<Plan<'p>> + Send);

/// Gives `work` the problem's name and its [`PlanMaker`].
pub(super) struct Planner<'a, F> {
    /// Where the paths in the settings are taken from.
    folder: &'a Path,
    work: F,
}

impl<'a, T, F: FnOnce(&str, PlanMaker) -> Result<T>> Planner<'a, F> {
    pub fn new(folder: &'a Path, work: F) -> Self {
        Self { folder, work }
    }

    pub fn on_puzzle<P: Problem>(self, problem: &P) -> Result<T> {
        let mut maker = TestMaker::new(problem);
        (self.work)(&problem.profile().name, &mut |settings| Plan::new(&mut maker, settings, self.folder))
    }

    pub fn on_game<G: Game>(self, game: &G) -> Result<T> {
        (self.work)(&game.profile().name, &mut |settings| game::plan(game, settings, self.folder))
    }
}

impl<T, F: FnOnce(&str, PlanMaker) -> Result<T>> WithProblem for Planner<'_, F> {
    type Output = T;

    fn apply<P: Problem>(self, problem: P) -> Result<T> {
        self.on_puzzle(&problem)
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<T> {
        self.on_game(&game)
    }

    fn apply_to_go(self, go: Go) -> Result<T> {
        (self.work)(&go.profile().name, &mut |settings| go::plan(&go, settings, self.folder))
    }

    fn apply_to_constraints(self, problem: Constraints) -> Result<T> {
        (self.work)(&problem.profile().name, &mut |settings| constraint::plan(&problem, settings, self.folder))
    }
}
