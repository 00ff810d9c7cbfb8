//! The trained networks that come with heurlab.

use std::path::Path;

use toml::Table;

use super::file::heading_and_body;
use super::purpose::Heading;
use super::{Evaluator, Purpose};
use crate::Result;
use crate::document::Document;
use crate::problem::Problem;

/// A trained network that comes with heurlab.
#[derive(Debug)]
pub struct Shipped {
    /// The problem's name.
    pub problem: &'static str,
    /// If a beam suits it better than the Graph Traverser does: the beam's usual width.
    pub beam_width: Option<usize>,
    /// Its evaluator file.
    text: &'static str,
}

const SHIPPED: &[Shipped] = &[
    Shipped { problem: "tiles:4x4", beam_width: None, text: include_str!("../../data/evaluators/fifteen.toml") },
    Shipped { problem: "tiles:5x5", beam_width: None, text: include_str!("../../data/evaluators/twenty-four.toml") },
    Shipped { problem: "cube", beam_width: Some(1024), text: include_str!("../../data/evaluators/cube.toml") },
    Shipped { problem: "connect4", beam_width: None, text: include_str!("../../data/evaluators/connect4.toml") },
    Shipped { problem: "checkers", beam_width: None, text: include_str!("../../data/evaluators/checkers.toml") },
    Shipped { problem: "backgammon", beam_width: None, text: include_str!("../../data/evaluators/backgammon.toml") },
    Shipped { problem: "go", beam_width: None, text: include_str!("../../data/evaluators/go.toml") },
];

impl Shipped {
    fn find(purpose: &Purpose) -> Result<Option<(&'static Self, Heading, Table)>> {
        let Some(shipped) = SHIPPED.iter().find(|shipped| shipped.problem == purpose.profile.name) else {
            return Ok(None);
        };
        let (heading, body) =
            heading_and_body(Document::parse(Path::new(shipped.problem), shipped.text.into())?.table)?;
        Ok(Some((shipped, heading, body)))
    }

    /// The network that was trained for just this purpose, if there is one.
    pub fn trained_for(purpose: &Purpose) -> Result<Option<Evaluator>> {
        let found = Self::find(purpose)?.filter(|(_, heading, _)| purpose.check(heading).is_ok());
        found.map(|(.., body)| Evaluator::from_body(body, purpose)).transpose()
    }

    /// The network for `problem`, if there is one and it fits the problem's goal.
    pub fn load<P: Problem>(problem: &P) -> Result<Option<(&'static Self, Evaluator)>> {
        let purpose = Purpose::of(problem);
        let Some((shipped, heading, body)) = Self::find(&purpose)? else { return Ok(None) };
        let images = if purpose.check(&heading).is_ok() {
            None
        } else {
            let trained_for = heading.goal.and_then(|goal| problem.parse_goal(&goal).ok());
            let Some(images) = trained_for.and_then(|goal| problem.facts_toward(&goal)) else { return Ok(None) };
            Some(images)
        };
        let evaluator = match (Evaluator::from_body(body, &purpose)?, images) {
            (Evaluator::Network(network), Some(images)) => network.reading(&images).into(),
            (evaluator, _) => evaluator,
        };
        Ok(Some((shipped, evaluator)))
    }
}
