//! What an evaluator is for, and the heading by which its file says so.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::EVALUATOR_FORMAT;
use crate::problem::{Game, Layer, Problem, Profile, Survey};
use crate::{Error, Result};

/// Stands for the goal where each instance has its own.
const ANY_GOAL: &str = "any";

const WHOLE: Layer = Layer { name: "whole", level: 0 };

/// Rewrites a goal's text in its one spelling.
type Respell<'p> = Box<dyn Fn(&str) -> Option<String> + Send + Sync + 'p>;

/// What learning needs to know of a game.
#[derive(Clone, Copy, Debug)]
pub struct GameKind {
    /// Whether there are dice.
    pub has_dice: bool,
    /// See [`Game::MOST_POINTS`].
    pub most_points: f64,
}

/// The problem and goal that an evaluator is for.
pub struct Purpose<'p> {
    /// The problem's profile.
    pub profile: &'p Profile,
    /// The goal, as text.
    pub goal: String,
    /// If it is for a game: what that is like.
    pub game: Option<GameKind>,
    /// The tasks that `evolve` learns in turn. The last is the problem itself.
    pub layers: Vec<Layer>,
    respell: Respell<'p>,
    make_survey: Box<dyn Fn() -> Survey + Send + Sync + 'p>,
    survey: OnceLock<Survey>,
    /// See [`Problem::symmetries`].
    pub(super) symmetries: Box<dyn Fn(usize) -> Vec<Vec<u32>> + Send + Sync + 'p>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    version: Option<u32>,
    problem: Option<String>,
    fingerprint: Option<String>,
    pub goal: Option<String>,
}

impl<'p> Purpose<'p> {
    /// The purpose of solving `problem` for its own goal, or for any if its goal varies.
    pub fn of<P: Problem>(problem: &'p P) -> Self {
        let profile = problem.profile();
        Self {
            profile,
            goal: if profile.goal_varies { ANY_GOAL.into() } else { problem.show_goal(problem.goal()) },
            game: None,
            layers: vec![
                Layer { name: "near_goal", level: 0 },
                Layer { name: "midway", level: 1 },
                Layer { level: 2, ..WHOLE },
            ],
            respell: Box::new(|text| problem.parse_goal(text).ok().map(|goal| problem.show_goal(&goal))),
            symmetries: Box::new(|most| problem.symmetries(most)),
            make_survey: Box::new(|| Survey::of(problem)),
            survey: OnceLock::new(),
        }
    }

    /// The purpose of playing `game`.
    pub fn of_game<G: Game>(game: &'p G) -> Self {
        Self {
            game: Some(GameKind { has_dice: !game.rolls().is_empty(), most_points: G::MOST_POINTS.into() }),
            symmetries: Box::new(|most| game.symmetries(most)),
            // A network works in units of about what one move is worth.
            make_survey: Box::new(|| Survey { step_cost: 0.125, depth: 1, ..Survey::default() }),
            ..Self::without_goal(game.profile())
        }
    }

    /// The purpose of something that is not a search, such as an outside program.
    pub fn without_goal(profile: &'p Profile) -> Self {
        Self {
            profile,
            goal: String::new(),
            game: None,
            layers: if profile.layers.is_empty() { vec![WHOLE] } else { profile.layers.clone() },
            respell: Box::new(|_| None),
            symmetries: Box::new(|_| Vec::new()),
            make_survey: Box::new(Survey::default),
            survey: OnceLock::new(),
        }
    }

    /// Whether it is for a search that looks for a goal.
    pub fn is_puzzle(&self) -> bool {
        !self.goal.is_empty()
    }

    /// What the problem's graph is like.
    pub fn survey(&self) -> &Survey {
        self.survey.get_or_init(&self.make_survey)
    }

    pub(super) fn heading(&self) -> Heading {
        let Profile { name, fingerprint, .. } = self.profile.clone();
        Heading {
            version: Some(EVALUATOR_FORMAT),
            problem: Some(name),
            fingerprint,
            goal: self.is_puzzle().then(|| self.goal.clone()),
        }
    }

    pub(super) fn check(&self, heading: &Heading) -> Result<()> {
        let Self { profile: Profile { name, fingerprint, .. }, goal, .. } = self;
        let has_the_name = heading.problem.as_ref().is_none_or(|other| other.eq_ignore_ascii_case(name));
        // A problem's file may have been renamed, or changed under the same name.
        if !heading.fingerprint.as_ref().map_or(has_the_name, |other| Some(other) == fingerprint.as_ref()) {
            let other = heading
                .problem
                .as_deref()
                .filter(|_| !has_the_name)
                .unwrap_or("an earlier or another file of the same name");
            return Err(Error::setting("problem", format!("this evaluator was made for {other}, not for {name}")));
        }
        match heading.goal.as_ref().filter(|&other| other != goal && (self.respell)(other).as_ref() != Some(goal)) {
            Some(other) => {
                Err(Error::setting("goal", format!("this evaluator was made for the goal `{other}`, not for `{goal}`")))
            }
            None => Ok(()),
        }
    }
}
