//! Problems in which only the final state matters: cryptarithms, queens and graph colouring.

mod cryptarithm;
mod features;
mod graph;
mod model;
mod partial;

use std::path::Path;
use std::sync::Arc;

use rand::Rng;

pub use features::Choice;
pub(crate) use features::{reads_neighbours, reads_values};
pub use model::Model;
pub(crate) use model::Rule;
pub use partial::Partial;

use super::instances::{at_least_one, filled_lines, has_extension, parse_rows};
use super::{LineError, Observable, Profile, UntunedFormula};
use crate::error::require;
use crate::random::{Stream, Streams};
use crate::{Result, files};

const MOST_QUEENS: u32 = 20_000_000;
const MOST_COLOURS: u32 = 1024;

/// A family of constraint problems. What an evaluator reads is a [`Choice`], and the lowest is taken first.
pub struct Constraints {
    family: Family,
    profile: Profile,
}

#[derive(Clone, Copy)]
enum Family {
    Cryptarithm,
    Queens(u32),
    Colouring(u32),
}

impl Constraints {
    /// Sums in which each letter is a different digit.
    pub fn cryptarithm() -> Self {
        Self::new(Family::Cryptarithm, "cryptarithm", None, "values / (1 + degree)")
    }

    /// A queen on each row of a square board, with no two in line.
    pub fn queens(count: u32) -> Result<Self> {
        let why = format!("give a number of queens from 1 to {MOST_QUEENS}, as in queens:8");
        require((1..=MOST_QUEENS).contains(&count), "problem", &why)?;
        Ok(Self::new(Family::Queens(count), "queens", Some(count), "values + off_centre"))
    }

    /// A colour for each vertex of a graph, unlike those of its neighbours.
    pub fn colouring(colours: u32) -> Result<Self> {
        let why = format!("give a number of colours from 1 to {MOST_COLOURS}, as in colouring:5");
        require((1..=MOST_COLOURS).contains(&colours), "problem", &why)?;
        // Many colours mean many rivals, and then `spread` costs more time than it saves.
        let crowding = if colours <= 24 { "spread + failures / 10" } else { "degree + failures" };
        Ok(Self::new(
            Family::Colouring(colours),
            "colouring",
            Some(colours),
            &format!("values / (1 + {crowding}) + squeeze"),
        ))
    }

    fn new(family: Family, name: &str, size: Option<u32>, built_in: &str) -> Self {
        let text = "values / (1 + d * degree + s * spread + f * failures) + r * squeeze + c * off_centre";
        let parameters = ["d", "s", "f", "r", "c"].map(|name| (name, 0.0, [0.0, 1.0])).into();
        let profile = Profile {
            built_in: built_in.into(),
            untuned: UntunedFormula { text: text.into(), parameters },
            experiment_tree: 50_000,
            // An ordering serves every size.
            fingerprint: Some(name.into()),
            ..Profile::new(size.map_or(name.into(), |size| format!("{name}:{size}")), features::list(), 0)
        };
        Self { family, profile }
    }

    /// The instance, if there is only one.
    pub fn only_instance(&self) -> Option<Arc<Model>> {
        if let Family::Queens(count) = self.family { Some(Model::queens(count, 1).into()) } else { None }
    }

    /// A sum that can be solved, a graph that can barely be coloured or barely not, or queens with ties broken anew.
    pub fn random_instance(&self, stream: &mut Stream) -> Arc<Model> {
        Arc::new(match self.family {
            Family::Cryptarithm => cryptarithm::random(stream),
            Family::Queens(count) => Model::queens(count, stream.random::<u32>() | 1),
            Family::Colouring(colours) => graph::random(colours, stream),
        })
    }

    /// Test instance number `index` for `seed`. It does not depend on any method or its seed.
    pub fn test_instance(&self, seed: u64, index: u64) -> Arc<Model> {
        self.random_instance(&mut Streams::new(seed, "").stream("test", index))
    }

    /// Reads a cryptarithm, such as `SEND+MORE=MONEY`.
    pub fn parse_instance(&self, text: &str) -> Result<Arc<Model>, String> {
        match self.family {
            Family::Cryptarithm => cryptarithm::parse(text).map(Arc::new),
            Family::Queens(_) => Err("queens start from an empty board, so give no instance".into()),
            Family::Colouring(_) => Err("a graph comes from a .col or a .stu file".into()),
        }
    }

    /// Reads a file of cryptarithms, one a line, or of one graph.
    pub fn read_instances(&self, path: &Path) -> Result<Vec<Arc<Model>>> {
        let text = files::read_text_lossily(path)?;
        let models = match self.family {
            Family::Colouring(_) if has_extension(path, "crs") => {
                Err(LineError::new(1, "a .crs file has only the enrolments; give the .stu file"))
            }
            Family::Colouring(colours) => {
                let parse = if has_extension(path, "stu") { graph::parse_exams } else { graph::parse_dimacs };
                parse(&text, colours).map(|graph| vec![graph.into()])
            }
            _ => parse_rows(filled_lines(&text), |row| !row.contains(['+', '=']), |row| self.parse_instance(row)),
        };
        at_least_one(models, path, &format!("instance of {}", self.profile.name))
    }
}

impl Observable for Constraints {
    type State = Choice;
    type Goal = Partial;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    #[inline(always)]
    fn measure(&self, feature: usize, choice: &Choice, partial: &Partial) -> f64 {
        partial.feature(feature, *choice)
    }

    fn facts(&self, _: &Choice, _: &Partial, _: impl FnMut(u32)) {}

    fn parse_state(&self, _: &str) -> Result<Choice, String> {
        Err("a choice has no text apart from its search".into())
    }

    fn show_state(&self, &Choice { variable, value }: &Choice) -> String {
        let value = value.map(|value| format!("the value {value} for ")).unwrap_or_default();
        format!("where it weighs {value}variable {}", variable + 1)
    }
}
