//! `heurlab list`.

use indexmap::IndexMap;
use toml::Table;

use super::options::{FormatOption, Warned, named_evaluator};
use super::output::print;
use crate::Result;
use crate::evaluator::{Evaluator, Formula, NetworkShape, Purpose, Shipped};
use crate::experiment::{Pairing, READY, pairings};
use crate::learn::{METHODS, Measure, UNTUNED};
use crate::problem::constraint::Constraints;
use crate::problem::go::Go;
use crate::problem::{Game, Observable, PROBLEMS, Problem, Survey, WithProblem, with_problem};
use crate::report::{Sheet, rounded};

/// List the problems, methods, measures and ready experiments, or one problem's features and what works on it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab list tiles:4x4")]
pub(super) struct List {
    /// A problem whose features, formulas and pairings to list
    problem: Option<String>,
    #[command(flatten)]
    format: FormatOption,
}

struct Listing(Sheet);

impl Listing {
    fn add(&mut self, kind: &str, name: &str, about: &str) {
        self.0.rows.push(vec![kind.into(), name.into(), about.into()]);
    }

    fn add_evaluators(&mut self, purpose: &Purpose, shipped: Option<Evaluator>) -> Result<()> {
        let profile = purpose.profile;
        for feature in &profile.features {
            self.add(
                if feature.levels.is_some() { "feature of each part" } else { "feature" },
                &feature.name,
                &feature.about,
            );
        }
        for (name, text) in
            shipped.as_ref().and_then(Evaluator::formula).map(Formula::source).unwrap_or_default().named()
        {
            self.add("evolved", name, text);
        }
        if let Some(Evaluator::Network(network)) = &shipped {
            let NetworkShape { width, views } = network.shape();
            self.add("network", "built-in", &format!("trained, of width {width} with {views} views"));
        }
        let evolved = shipped.as_ref().and_then(Evaluator::formula).map(|pool| pool.source().formula);
        self.add("formula", "built-in", evolved.as_ref().unwrap_or(&profile.built_in));
        if purpose.is_puzzle() {
            self.add("formula", "admissible", &profile.admissible);
        }
        self.add("formula", "untuned", &profile.untuned.text);
        for (name, start, [low, high]) in &profile.untuned.parameters {
            self.add("parameter", name, &format!("starts at {start}, from {low} to {high}"));
        }
        if profile.concepts.is_some() {
            let hierarchy = named_evaluator("evaluator", "concepts", purpose, 0)?;
            for (name, text) in hierarchy.formula().map(Formula::source).unwrap_or_default().named() {
                self.add("concept", name, &text.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        }
        Ok(())
    }

    /// For each kind of evaluator and each set of searches: the methods that work, and those that are refused for one reason.
    fn add_pairings(&mut self, problem: &str) -> Result<()> {
        let mut searches = IndexMap::<_, Vec<_>>::new();
        for Pairing { search, evaluator, method, refusal } in pairings(problem)? {
            searches.entry((refusal, evaluator, method)).or_default().push(search);
        }
        let mut methods = IndexMap::<_, Vec<_>>::new();
        for ((refusal, evaluator, method), searches) in searches {
            methods.entry((refusal, evaluator, searches.join(", "))).or_default().push(method);
        }
        methods.sort_by_key(|(refusal, ..), _| refusal.is_some());
        for ((refusal, evaluator, searches), methods) in methods {
            let (is_of_search, methods) = (evaluator == "formula" && methods == [UNTUNED], methods.join(", "));
            match refusal {
                None => self.add("works", &format!("a {evaluator}"), &format!("in {searches}, with {methods}")),
                Some(why) if is_of_search => self.add("refused", "a search", &format!("{searches}: {why}")),
                Some(why) => {
                    self.add("refused", &format!("a {evaluator}"), &format!("in {searches}, with {methods}: {why}"))
                }
            }
        }
        Ok(())
    }

    fn add_methods(&mut self) -> Result<()> {
        for kind in METHODS {
            self.add("method", kind.name, kind.about);
            let settings = (kind.read)(Table::new())?.settings()?;
            let settings: Vec<String> = settings.iter().map(|(key, value)| format!("{key} = {value}")).collect();
            if !settings.is_empty() {
                self.add("settings", kind.name, &settings.join(", "));
            }
        }
        Ok(())
    }
}

/// A family's features and pairings are the same at every size.
fn with_size(problem: &str) -> &str {
    match problem {
        "tiles" => "tiles:4x4",
        "pancake" => "pancake:16",
        "queens" => "queens:8",
        "colouring" => "colouring:3",
        other => other,
    }
}

impl List {
    pub fn run(self) -> Result<()> {
        let mut listing = Listing(Sheet::new(["kind", "name", "about"]));
        if let Some(problem) = &self.problem {
            let name = with_size(problem);
            with_problem(name, None, Warned(&mut listing))?;
            listing.add_pairings(name)?;
            return print(listing.0, self.format.format);
        }
        PROBLEMS.iter().for_each(|(name, about)| listing.add("problem", name, about));
        listing.add_methods()?;
        for (family, _) in PROBLEMS.iter().filter(|(name, _)| !name.starts_with("FILE")) {
            let family = family.split(':').next().unwrap_or_default();
            let mut own = Listing(Sheet::default());
            own.add_pairings(with_size(family))?;
            for row in own.0.rows.iter().filter(|row| row[0] == "works") {
                let [evaluator, how] = [&row[1], &row[2]].map(|cell| cell.as_str().unwrap_or_default());
                listing.add("works", family, &format!("{evaluator} {how}"));
            }
        }
        Measure::ALL.iter().for_each(|measure| listing.add("measure", measure.name, measure.title));
        for (name, text) in READY {
            let settings: Table = text.parse().unwrap_or_default();
            listing.add("experiment", name, settings.get("title").and_then(toml::Value::as_str).unwrap_or_default());
        }
        print(listing.0, self.format.format)
    }
}

impl WithProblem for &mut Listing {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        let profile = problem.profile();
        let purpose = Purpose::of(&problem);
        self.add("goal", &profile.name, &purpose.goal);
        let Survey { branching, step_cost, depth, has_one_way_moves, .. } = *purpose.survey();
        let one_way = if has_one_way_moves { ", some moves one-way" } else { "" };
        let [branching, step_cost] = [branching, step_cost].map(rounded);
        self.add(
            "survey",
            &profile.name,
            &format!("branching {branching}, mean cost {step_cost}, depth about {depth}{one_way}"),
        );
        self.add_evaluators(&purpose, Shipped::load(&problem)?.map(|(_, network)| network))
    }

    fn apply_to_go(self, go: Go) -> Result<()> {
        let purpose = Purpose::without_goal(go.profile());
        self.add_evaluators(&purpose, Shipped::trained_for(&purpose)?)
    }

    fn apply_to_constraints(self, problem: Constraints) -> Result<()> {
        self.add_evaluators(&Purpose::without_goal(problem.profile()), None)
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<()> {
        let purpose = Purpose::of_game(&game);
        self.add("start", &game.profile().name, &game.show_state(&game.start()));
        self.add_evaluators(&purpose, Shipped::trained_for(&purpose)?)
    }
}
