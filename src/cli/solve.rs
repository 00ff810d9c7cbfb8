//! `heurlab solve`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::interactive::Person;
use super::options::{
    DiceOption, EvaluatorOptions, FormatOption, ProblemOptions, ThreadsOption, count, parse_instance, parse_position,
};
use super::output::tell;
use super::search_options::SearchOptions;
use super::solution_table::{Columns, Printer, summarise};
use super::solve_go::{self, GoOptions};
use super::{solve_constraints, solve_game};
use crate::error::require;
use crate::evaluator::{Evaluator, Purpose};
use crate::experiment::on_threads;
use crate::learn::{Record, TestSet};
use crate::problem::constraint::Constraints;
use crate::problem::game::{random_positions, read_positions};
use crate::problem::go::Go;
use crate::problem::{Game, Instance, Observable, Problem, WithProblem, read_instances, read_optimal_costs};
use crate::search::game::GameSearch;
use crate::search::reading::{self, USUAL_LIMIT};
use crate::search::{Algorithm, Ending, Picture, SearchSettings, Searcher, optimal_costs, search_each};
use crate::{Error, Result, report};

const MOST_RANDOM: u64 = 10_000_000;
/// More queens than this are placed by min-conflicts, unless the options ask for backtracking.
const MANY_QUEENS: usize = 100;

/// Solve instances, or a game's positions, with an evaluator
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heurlab solve tiles:4x4 --random 10\n  heurlab solve cube --state \"R U F' L D D B\"\n  \
    heurlab solve tiles:3x3 --state \"8 6 7 2 5 4 3 0 1\" --path-weight 1\n  \
    heurlab solve connect4 --state 44455554221\n  \
    heurlab solve go game.sgf --to-move B --ladder C4\n  \
    heurlab solve cryptarithm --state SEND+MORE=MONEY\n  heurlab solve queens:8 --count\n  \
    heurlab solve algebra --state \"(c * (b * a))\" --goal \"((a * b) * c)\""
)]
pub(super) struct Solve {
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    instances: Instances,
    #[command(flatten)]
    evaluator: EvaluatorOptions,
    #[command(flatten)]
    dice: DiceOption,
    /// Also give the measures of each partial search
    #[arg(long)]
    partials: bool,
    /// Find each optimal cost by A*, and give the efficiencies
    #[arg(long)]
    exact: bool,
    /// Read the optimal costs from a file, one a line, and give the efficiencies
    #[arg(long, value_name = "FILE", conflicts_with = "exact")]
    optimal: Option<PathBuf>,
    /// Write a page with the first instance's tree, and its path to play back
    #[arg(long, value_name = "FILE.html")]
    picture: Option<PathBuf>,
    /// See the frontier, and choose or revalue its nodes
    #[arg(long, conflicts_with_all = ["both_ends", "picture"])]
    interactive: bool,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    go: GoOptions,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Instances {
    /// A file of instances
    file: Option<PathBuf>,
    /// One start
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: Option<String>,
    /// This many random instances
    #[arg(long, value_name = "N", value_parser = count)]
    random: Option<u64>,
}

impl Instances {
    fn read<P: Problem>(&self, problem: &P, seed: u64) -> Result<Vec<Instance<P>>> {
        if let Some(file) = &self.file {
            return read_instances(problem, file);
        }
        if let Some(state) = &self.state {
            return Ok(vec![parse_instance(problem, state)?]);
        }
        Ok(TestSet::random_instances(problem, self.random_count()?, seed))
    }

    fn read_positions<G: Game>(&self, game: &G, seed: u64) -> Result<Vec<G::State>> {
        match (&self.file, &self.state) {
            (Some(file), _) => read_positions(game, file),
            (_, Some(state)) => Ok(vec![parse_position(game, state)?]),
            _ => Ok(random_positions(game, self.random_count()?, seed)),
        }
    }

    fn random_count(&self) -> Result<usize> {
        let count = self.random.ok_or_else(|| Error::input("give a FILE of instances, --state TEXT or --random N"))?;
        require((1..=MOST_RANDOM).contains(&count), "random", &format!("must be from 1 to {MOST_RANDOM}"))?;
        Ok(count as usize)
    }
}

impl Solve {
    pub fn run(self) -> Result<()> {
        on_threads(if self.interactive { 1 } else { self.threads.count() }, || self.problem.with(&self))
    }

    fn refuse_those_of_puzzles(&self) -> Result<()> {
        let given = [
            ("partials", self.partials),
            ("exact", self.exact),
            ("optimal", self.optimal.is_some()),
            ("interactive", self.interactive),
        ];
        given.into_iter().try_for_each(|(key, is_given)| require(!is_given, key, "it is for puzzles"))
    }

    fn solve_all<P: Problem>(
        &self,
        problem: &P,
        instances: &[Instance<P>],
        evaluator: &Evaluator,
        settings: &SearchSettings,
    ) -> Result<Vec<Record>> {
        let optimal = match &self.optimal {
            Some(file) => Some(read_optimal_costs(file, instances.len())?),
            None => self.exact.then(|| optimal_costs(problem, instances)).transpose()?,
        };
        let columns = Columns {
            format: self.format.format,
            has_optimal: optimal.is_some(),
            has_partials: self.partials,
            has_route: settings.refine.is_some(),
        };
        let printer = Printer::new(columns.format, instances.len());
        let is_told = AtomicBool::new(false);
        let prepare = || {
            let (mut searcher, mut valuer) =
                (Searcher::new(problem, settings)?.keep_partials(self.partials), evaluator.valuer());
            if settings.needs_practice() {
                let (operators, developed) = searcher.practise(&mut *valuer)?;
                if !is_told.swap(true, Ordering::Relaxed) {
                    tell(format_args!("Practice took {developed} developments, which are not in D."));
                    let show = |moves: &Vec<P::Move>| {
                        moves.iter().map(|&name| problem.show_move(name)).collect::<Vec<_>>().join(" ")
                    };
                    operators.macros().iter().for_each(|moves| tell(format_args!("macro: {}", show(moves))));
                }
            }
            Ok((if self.interactive { searcher.guided_by(Person::new(problem)) } else { searcher }, valuer))
        };
        let records = search_each(
            problem,
            settings,
            &instances[0].start,
            instances.len(),
            prepare,
            |(searcher, valuer), number| {
                printer.print(number, || {
                    let outcome = searcher.solve(&instances[number], &mut **valuer)?;
                    if let Some(path) = self.picture.as_ref().filter(|_| number == 0) {
                        let picture = Picture::new(problem, &instances[0], settings, &mut **valuer, &outcome)?;
                        report::write_picture(path, &problem.profile().name, &picture, evaluator)?;
                    }
                    let record = Record {
                        optimal: optimal.as_ref().map_or(f64::NAN, |costs| costs[number]),
                        ..Record::of(&outcome)
                    };
                    record.check_optimal(number + 1)?;
                    Ok((columns.row(problem, number, &outcome, &record), outcome.seconds, record))
                })
            },
        )?;
        printer.finish(records)
    }
}

impl WithProblem for &Solve {
    type Output = ();

    fn apply_to_go(self, go: Go) -> Result<()> {
        self.refuse_those_of_puzzles().and(self.dice.refuse(&go))?;
        let settings = self.search.settings()?;
        reading::check(&settings)?;
        self.picture.as_deref().map_or(Ok(()), report::check_replaceable)?;
        let case = self.go.case(self.instances.file.as_deref(), self.instances.state.as_deref())?;
        let (evaluator, limit) = (
            self.evaluator.named_or_built_in(&Purpose::without_goal(go.profile()))?,
            settings.resign.unwrap_or(USUAL_LIMIT),
        );
        solve_go::solve(&go, case, &evaluator, limit, self.picture.as_deref(), self.format.format)
    }

    fn apply_to_constraints(self, problem: Constraints) -> Result<()> {
        self.refuse_those_of_puzzles().and(self.dice.refuse(&problem)).and(self.go.refuse())?;
        require(self.picture.is_none(), "picture", "it is for puzzles and go")?;
        let (mut settings, seed) = (self.search.settings()?, self.evaluator.seed);
        let is_repair = settings.name == Algorithm::MinConflicts;
        require(!(is_repair && self.evaluator.is_given()), "evaluator", "min-conflicts reads none; backtracking does")?;
        let only = problem.only_instance();
        let has_a_choice = settings.name == Algorithm::Usual && !self.evaluator.is_given() && !settings.count;
        if has_a_choice && only.as_ref().is_some_and(|queens| queens.variables() > MANY_QUEENS) {
            settings.name = Algorithm::MinConflicts;
        }
        let evaluator = self.evaluator.named_or_built_in(&Purpose::without_goal(problem.profile()))?;
        let given = match &self.instances {
            Instances { file: Some(file), .. } => problem.read_instances(file)?,
            Instances { state: Some(text), .. } => {
                vec![problem.parse_instance(text).map_err(|why| Error::setting("state", why))?]
            }
            Instances { random, .. } => Vec::from_iter(only.filter(|_| random.is_none())),
        };
        let count = if given.is_empty() { self.instances.random_count()? } else { given.len() };
        let model =
            |number: usize| given.get(number).cloned().unwrap_or_else(|| problem.test_instance(seed, number as u64));
        solve_constraints::solve_all(&problem, (count, model), &evaluator, &settings, seed, self.format.format)
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<()> {
        self.refuse_those_of_puzzles().and(self.go.refuse())?;
        require(self.picture.is_none(), "picture", "it is for puzzles and go")?;
        let (settings, evaluator) = (
            solve_game::usual_search::<G>(self.search.settings()?),
            self.evaluator.named_or_built_in(&Purpose::of_game(&game))?,
        );
        GameSearch::new(&game, &evaluator, &settings)?;
        let roll = self.dice.dice.is_some().then(|| self.dice.roll(&game)).transpose()?;
        let states = self.instances.read_positions(&game, self.evaluator.seed)?;
        solve_game::solve_all(&game, &states, roll, &evaluator, &settings, self.format.format)
    }

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        self.dice.refuse(&problem).and(self.go.refuse())?;
        let mut settings = self.search.settings()?;
        require(
            !self.interactive || settings.beam_width().is_none(),
            "interactive",
            "a beam has no frontier to choose from",
        )?;
        let (evaluator, shipped) = self.evaluator.build(&problem, &settings)?;
        if let Some(width) = shipped.and_then(|shipped| shipped.beam_width)
            && !self.interactive
            && settings == (SearchSettings { width: settings.width, ..SearchSettings::default() })
        {
            settings = SearchSettings::beam(settings.width.unwrap_or(width));
        }
        Searcher::new(&problem, &settings)?.check_valuer(&*evaluator.valuer())?;
        self.picture.as_deref().map_or(Ok(()), report::check_replaceable)?;
        let instances = self.instances.read(&problem, self.evaluator.seed)?;

        let mut records = self.solve_all(&problem, &instances, &evaluator, &settings)?;
        summarise(&mut records);
        if records.iter().any(|record| record.ending == Ending::Unreachable) {
            let starts: Vec<_> = instances.iter().map(|instance| &instance.start).collect();
            problem.hint_for_unreachable(&starts).into_iter().for_each(|hint| tell(format_args!("hint: {hint}")));
        }
        Ok(())
    }
}
