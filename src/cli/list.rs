//! `heurlab list`.

use toml::Table;

use super::options::FormatOption;
use super::output::print;
use crate::Result;
use crate::experiment::READY;
use crate::learn::{METHODS, Measure};
use crate::problem::{PROBLEMS, Problem, WithProblem, with_problem};
use crate::report::Sheet;

/// List the problems, methods, measures and ready experiments, or one problem's features
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab list tiles:4x4")]
pub(super) struct List {
    /// A problem whose features and formulas to list
    problem: Option<String>,
    #[command(flatten)]
    format: FormatOption,
}

struct Listing(Sheet);

impl Listing {
    fn add(&mut self, kind: &str, name: &str, about: &str) {
        self.0.rows.push(vec![kind.into(), name.into(), about.into()]);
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

impl List {
    pub fn run(self) -> Result<()> {
        let mut listing = Listing(Sheet::new(["kind", "name", "about"]));
        if let Some(problem) = &self.problem {
            // A family's features are the same at every size.
            with_problem(if problem == "tiles" { "tiles:4x4" } else { problem }, None, &mut listing)?;
            listing.add_methods()?;
            return print(listing.0, self.format.format);
        }
        PROBLEMS.iter().for_each(|(name, about)| listing.add("problem", name, about));
        listing.add_methods()?;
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
        self.add("goal", &profile.name, &problem.show_goal(problem.goal()));
        for feature in &profile.features {
            self.add(
                if feature.levels.is_some() { "feature of each part" } else { "feature" },
                &feature.name,
                &feature.about,
            );
        }
        self.add("formula", "built-in", &profile.built_in);
        self.add("formula", "admissible", &profile.admissible);
        self.add("formula", "untuned", &profile.untuned.text);
        for (name, start, [low, high]) in &profile.untuned.parameters {
            self.add("parameter", name, &format!("starts at {start}, from {low} to {high}"));
        }
        Ok(())
    }
}
