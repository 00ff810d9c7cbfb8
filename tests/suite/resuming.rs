//! A run that is stopped in any way ends as an unbroken one does.

use std::time::Duration;

use heurlab::evaluator::{Evaluator, EvaluatorSource, FormulaSource, NetworkShape};
use heurlab::learn::*;
use heurlab::problem::Observable;
use heurlab::problem::connect4::Connect4;
use heurlab::problem::tiles::Tiles16;
use heurlab::random::Streams;
use heurlab::search::SearchSettings;
use rand::Rng;

use crate::common::*;
use crate::stored::*;

/// The log as text, and each save with the length of the log at the time.
#[derive(Default)]
struct Diary {
    lines: Vec<String>,
    saves: Vec<(usize, Save)>,
}

fn numbers_of(evaluator: &Evaluator) -> Vec<f64> {
    match evaluator {
        Evaluator::Formula(formula) => [formula.values(), &[formula.units().scale, formula.units().offset]].concat(),
        Evaluator::Network(network) => vec![network.weights().into_iter().map(f64::from).sum()],
        Evaluator::Rote(rote) => vec![rote.positions() as f64],
    }
}

impl Sink for Diary {
    fn search(&mut self, step: u64, start: u64, _: &Evaluator, record: &Record) {
        self.lines.push(format!("{step} {start} {:?}", record.effort));
    }

    fn step(&mut self, entry: &StepEntry) -> heurlab::Result<()> {
        self.lines.push(format!("{} {:?} {:?}", entry.spent, entry.adjustment, numbers_of(entry.evaluator)));
        Ok(())
    }

    fn turns(&mut self, turns: Vec<Turn>) {
        self.lines.extend(turns.iter().map(|turn| format!("{} {:?}", turn.is_learning, turn.record.effort)));
    }

    fn test(&mut self, entry: &TestEntry) {
        self.lines
            .extend(entry.records.iter().map(|record| format!("{} {} {:?}", entry.mark, entry.spent, record.effort)));
    }

    fn save(&mut self, save: &Save, _: bool) -> heurlab::Result<()> {
        self.saves.push((self.lines.len(), save.clone()));
        Ok(())
    }
}

struct Nowhere;

impl Pages for Nowhere {
    fn add(&self, _: &Note) -> heurlab::Result<()> {
        Ok(())
    }

    fn clear(&self) -> heurlab::Result<()> {
        Ok(())
    }
}

fn goes_on_exactly(method: &str, source: &EvaluatorSource, developments: u64, sequence: Option<Sequence>) {
    let (puzzle, search) = (Tiles16::new(3, 4, "blank-last").unwrap(), SearchSettings::default().capped(200));
    let test = TestSet {
        instances: TestSet::random_instances(&puzzle, 3, 0),
        optimal: vec![f64::NAN; 3],
        search: search.clone(),
    };
    let arena = ProblemArena::new(&puzzle, search, vec![test]).unwrap().solving(sequence);
    goes_on_exactly_in(&arena, method, source, developments);
}

fn goes_on_exactly_in(arena: &dyn Arena, method: &str, source: &EvaluatorSource, developments: u64) {
    let job = Job {
        arena,
        method: &*(MethodKind::named(method).unwrap().read)(Default::default()).unwrap(),
        start: source.build(arena.purpose(), &mut stream(1)).unwrap(),
        budget: Budget::Developments(developments),
        marks: &Job::usual_marks(1000),
        streams: Streams::new(1, method),
    };
    let mut whole = Diary::default();
    job.resume(None, &Notebook::new(Box::new(Nowhere), Vec::new(), Duration::ZERO), &mut whole).unwrap();
    assert!(whole.saves.len() > 2, "{method}");
    for (logged, save) in whole.saves.iter().rev().step_by(whole.saves.len().div_ceil(6)) {
        let mut rest = Diary::default();
        job.resume(Some(save), &Notebook::default(), &mut rest).unwrap();
        assert!(rest.lines == whole.lines[*logged..], "{method}, from {}", save.spent);
    }
}

#[test]
fn every_method_goes_on_exactly_from_any_save() {
    let formula = EvaluatorSource::Formula(FormulaSource::untuned(Tiles16::new(3, 4, "blank-last").unwrap().profile()));
    for method in puzzle_methods().filter(|&name| name != UNTUNED) {
        goes_on_exactly(method, &formula, if method == "evolve" { 1_200_000 } else { 60_000 }, None);
    }
    let game = Connect4::default();
    let arena = GameArena::new(&game, SearchSettings::to_depth(2), Rival::Random, Vec::new());
    for method in GAME_METHODS {
        goes_on_exactly_in(&arena, method, &EvaluatorSource::Formula(FormulaSource::untuned(game.profile())), 100_000);
    }
    for method in ["hill-climb", "depth-fit"] {
        goes_on_exactly(method, &formula, 60_000, Some(Sequence { problems: 30, learn_on: 25 }));
    }
    // Long enough for training to overlap the searches.
    goes_on_exactly(
        "lookahead",
        &EvaluatorSource::Network { network: NetworkShape { width: 64, views: 1 } },
        800_000,
        None,
    );
}

fn every_method() -> String {
    let methods: Vec<_> = puzzle_methods().map(|name| format!("'{name}'")).collect();
    format!(
        "problem = 'tiles:3x4'\nbudget.developments = 200_000\ntest.random = 10\nmarks = [0, 50_000]\n\
         method = [{}, {{ name = 'lookahead', label = 'network', evaluator = 'network' }}]",
        methods.join(", ")
    )
}

#[test]
fn a_hundred_kills_and_any_split_of_the_work_end_in_the_same_tables() {
    let (desk, stream) = (Desk::new(), &mut stream(7));
    told(desk.write("e.toml", every_method()), "run e.toml --out whole --threads 1");
    let (whole, mut kills, mut resumptions) = (contents(&desk, "whole"), 0, 0);
    for run in (0..).map(|round| format!("killed-{round}")) {
        let is_over = || files_in(&desk.path(&run).join("jobs")).len() > puzzle_methods().count();
        // Kills come later and later, so that even a slow machine gets somewhere.
        for longest in (60..).step_by(3).take_while(|_| !is_over()).take(100 - kills) {
            let mut child =
                start(&desk, &format!("run e.toml --out {run} --save-every 0.005 --threads {}", [1, 2, 8][kills % 3]));
            std::thread::sleep(Duration::from_millis(stream.random_range(0..longest)));
            child.kill().unwrap();
            let (code, told) = ending(child);
            assert!(code.is_none_or(|code| code == 0) && !told.contains("damaged"), "{told}");
            kills += 1;
            resumptions += told.matches("goes on from its last save").count();
        }
        told(&desk, &format!("run e.toml --out {run}"));
        assert_same(&contents(&desk, &run), &whole);
        assert!(
            !files_in(&desk.path(&run))
                .iter()
                .any(|name| ["draft", ".save", ".notes"].iter().any(|part| name.contains(part)))
        );
        if kills == 100 {
            break;
        }
    }
    assert!(resumptions > 0);

    let shards = [1, 2, 3].map(|shard| start(&desk, &format!("run e.toml --out shards --shard {shard}/3")));
    let twins = [0; 2].map(|_| start(&desk, "run e.toml --out shared"));
    for (code, told) in shards.into_iter().chain(twins).map(ending) {
        assert_eq!(code, Some(0), "{told}");
    }
    for run in ["shards", "shared"] {
        assert_same(&contents(&desk, run), &whole);
        assert!(!desk.read(&format!("{run}/index.html")).contains("unfinished"));
    }
}

#[test]
fn a_shard_does_its_share_alone() {
    let desk = Desk::new();
    desk.write(
        "e.toml",
        "problem = 'tiles:3x3'\nseeds = 5\nbudget.developments = 500\nmethod = 'spsa'\ntest.random = 5",
    );
    let done = || desk.json("status run").iter().map(|row| number(row, "done")).sum::<f64>();
    for (shard, jobs) in [("1/3", 2.0), ("1/3", 2.0), ("0/3", 4.0), ("3/3", 4.0), ("2/3", 6.0)] {
        told(&desk, &format!("run e.toml --out run --shard {shard}"));
        assert_eq!((done(), desk.path("run/index.html").exists()), (jobs, jobs == 6.0));
    }
    desk.refuses("run e.toml --shard 4/3", &["I/N"]);
}

#[cfg(unix)]
mod signals {
    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    const ENDLESS: &str =
        "problem = 'tiles:4x4'\nbudget.developments = 1e12\ntest.random = 5\nmethod = 'spsa'\nmarks = [0, 500, 5000]";

    #[test]
    fn a_signal_saves_and_reports_and_a_run_can_be_watched() {
        let desk = Desk::new();
        desk.write("e.toml", ENDLESS);
        let mut progress = 0.0;
        for signal in [Signal::INT, Signal::TERM] {
            let child = start(&desk, "run e.toml --out run --save-every 0.05");
            let status = || desk.json("status run").remove(1);
            wait_until(|| desk.path("run/run.toml").exists() && number(&status(), "progress") > progress + 1e-8);
            assert_eq!(status()["running"], 1);
            assert!(told(&desk, "report run --out aside").contains("unfinished"));
            desk.refuses("run e.toml --out run --set seeds=2", &["another process"]);
            kill_process(Pid::from_child(&child), signal).unwrap();
            let (code, told) = ending(child);
            assert!(code == Some(1) && told.contains("goes on"), "{told}");
            let page = desk.read("run/index.html");
            assert!(page.contains("This run is unfinished") && page.contains("spsa, unfinished"));
            assert_eq!((&status()["running"], &status()["stopped"]), (&0.into(), &1.into()));
            progress = number(&status(), "progress");
        }
    }

    #[test]
    fn learn_goes_on_too() {
        let (desk, learn) =
            (Desk::new(), "learn tiles:3x4 --developments 1000000 --set test.random=5 --save-every 0.01 --out");
        told(&desk, &format!("{learn} whole.toml"));
        let mut child = start(&desk, &format!("{learn} broken.toml"));
        wait_until(|| files_in(&desk.path("broken.toml.saves")).iter().any(|name| name.ends_with(".previous")));
        child.kill().unwrap();
        ending(child);
        assert!(told(&desk, &format!("{learn} broken.toml")).contains("goes on from its last save"));
        assert!(desk.read("broken.toml") == desk.read("whole.toml") && !desk.path("broken.toml.saves").exists());
    }

    #[test]
    fn the_trials_of_an_unfinished_step_are_not_run_again() {
        let desk = Desk::new();
        // The first generation has 12 points, and the eighth trial kills heurlab.
        let script = "echo $1 $2 >> calls\n[ $(wc -l < calls) = 8 ] && kill -KILL $PPID\nsleep 0.06\necho $1";
        desk.write("objective.sh", script).write(
            "e.toml",
            "budget.trials = 12\nmarks = []\ntest.random = 1\nmethod = { name = 'cma-es', population = 12, starts = 1 }\n\
             program.command = ['sh', 'objective.sh', '{x}', '{seed}']\nparameters.x = { range = [0, 9] }",
        );
        assert_eq!(ending(start(&desk, "run e.toml --threads 1")).0, None);
        told(&desk, "run e.toml --threads 1");
        // Twelve for learning, two for the tests, and the one that was cut short.
        assert_eq!(desk.read("calls").lines().count(), 15);
    }
}
