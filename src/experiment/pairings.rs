//! Which searches, evaluators and methods go together on a problem. Each is planned as a run would plan it.

use std::path::Path;

use super::planner::Planner;
use super::settings::Settings;
use crate::Result;
use crate::learn::{METHODS, UNTUNED};
use crate::problem::with_problem;
use crate::search::Algorithm;

/// A method that starts from a kind of evaluator, under a search.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// The search's name.
    pub search: &'static str,
    /// `formula` or `network`.
    pub evaluator: &'static str,
    /// The method's name.
    pub method: &'static str,
    /// Why it does not work, and what to use instead. There is none if it works.
    pub refusal: Option<String>,
}

/// Every pairing on the problem that has this name or path. A search that does not suit the problem at all is
/// given only once, with the method `untuned`.
pub fn pairings(problem: &str) -> Result<Vec<Pairing>> {
    let planner = Planner::new(Path::new("."), |_, plan| {
        let mut try_pairing = |search: &'static str, evaluator, method: &'static str| {
            let mut table = toml::toml! {
                budget.developments = 1
                test = [{ random = 1 }]
                search.name = search
                method = [{ name = method }]
            };
            if evaluator == "network" {
                table.extend(toml::toml! { evaluator.network = { width = 64, views = 1 } });
            }
            let refusal = Settings::from_table(&table).and_then(&mut *plan).err();
            Pairing { search, evaluator, method, refusal: refusal.map(|why| why.without_key().to_string()) }
        };
        let mut found = Vec::new();
        for search in Algorithm::NAMES {
            let plain = try_pairing(search, "formula", UNTUNED);
            if plain.refusal.is_some() {
                found.push(plain);
                continue;
            }
            for evaluator in ["formula", "network"] {
                found.extend(METHODS.iter().map(|method| try_pairing(search, evaluator, method.name)));
            }
        }
        Ok(found)
    });
    with_problem(problem, None, planner)
}
