//! An outside program as the objective.
#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use crate::common::*;

fn with_script(script: &str, settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write("objective.sh", script).write(
        "e.toml",
        format!("{settings}\n[program]\ncommand = ['sh', 'objective.sh', '{{n}}', '{{seed}}', '{{instance}}']\ntimeout = 30\n\
                 [parameters]\nn = {{ start = 1, range = [0, 9], integer = true }}"),
    );
    desk
}

/// Whether any of the processes in the file `pids` is still running, after a fair wait.
fn has_survivor(desk: &Desk) -> bool {
    let is_running = |pid: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        !state.is_empty() && !state.trim_ascii().starts_with(b"Z")
    };
    (0..100)
        .all(|_| desk.read("pids").lines().any(is_running) && (std::thread::sleep(Duration::from_millis(50)), true).1)
}

#[test]
fn a_program_is_tuned_within_its_budget_and_gets_its_instances_as_text() {
    let script = "echo \"$2 $3\" >> calls\necho thinking\necho $((0 - ($1 - 6) * ($1 - 6)))\necho";
    let desk =
        with_script(script, "budget.trials = 150\nmarks = []\ninstances = 'train.txt'\ntest.states = ['held out']");
    let rows = desk.write("train.txt", "a b; touch pwned $(id)\nheld out\n").json("run e.toml --out run");
    assert_eq!(
        (number(&rows[0], "figure"), rows[1]["method"].as_str(), number(&rows[1], "figure")),
        (-25.0, Some("auto"), 0.0)
    );
    let calls = desk.read("calls");
    assert_eq!((calls.matches(" a b; touch pwned $(id)\n").count(), calls.matches("held out").count()), (150, 2));
    assert!(!desk.path("pwned").exists() && desk.read("run/evaluators/auto.toml").contains("value = 6"));
}

#[test]
fn a_crash_a_hang_and_a_non_number_are_logged_and_leave_no_process() {
    let script = "sleep 300 & echo $! >> pids\ncase $1 in 2) echo 99; kill -SEGV $$;; 3) echo 99; wait;; 4) echo nan;; 5) echo ten;; *) echo $1;; esac";
    let desk = with_script(script, "budget.trials = 40\nmarks = []\ntest.random = 2\nmethod = 'random'");
    assert_eq!(number(&desk.json("run e.toml --out run --set program.timeout=2")[1], "figure"), 9.0);
    let trials = desk.json("export run searches");
    for (n, cause) in [(2.0, "signal"), (3.0, "past its limit"), (4.0, "`nan`"), (5.0, "`ten`")] {
        let trial = trials.iter().find(|row| number(row, "param_n") == n).unwrap();
        assert!(trial["outcome"] == "failed" && trial["failure"].as_str().unwrap().contains(cause), "{trial}");
    }
    assert!(!has_survivor(&desk));
}

#[test]
fn a_programs_budget_can_grow_and_a_fault_of_the_machine_is_no_failed_trial() {
    let desk = with_script("echo $1", "budget.trials = 20\ntest.random = 2");
    let refusal = desk.command("run e.toml").env("TMPDIR", desk.path("missing")).output().unwrap();
    assert!(
        refusal.status.code() == Some(1)
            && desk.json("status reports/e").iter().all(|row| row["done"] == 0 && row["failed"] == 0)
    );
    for budget in [20, 40] {
        assert!(
            number(&desk.json(&format!("run e.toml --set budget.trials={budget}"))[1], "spent") > f64::from(budget / 2)
        );
    }
}

#[test]
fn stopping_heurlab_stops_its_programs() {
    let desk = with_script("sleep 300 & echo $! >> pids\nkill -TERM $PPID\nwait", "budget.trials = 40");
    let status = Command::new(env!("CARGO_BIN_EXE_heurlab"))
        .args(["run", "e.toml", "--set", "program.timeout=100"])
        .current_dir(desk.path(""))
        .status();
    assert!(status.unwrap().code() == Some(1) && !has_survivor(&desk));
}

#[test]
fn the_winners_figure_comes_from_fresh_trials_and_not_from_its_luckiest() {
    // Pure noise from 0 to 99, whatever the parameter.
    let desk = with_script(
        "echo $((($2 / 7 + $1 * 37) % 100))",
        "budget.trials = 60\nmarks = []\ntest.random = 60\nmethod = 'random'",
    );
    let reported = number(&desk.json("run e.toml --out run")[1], "figure");
    let luckiest = desk.json("export run searches").iter().map(|row| number(row, "figure")).fold(0.0, f64::max);
    assert!(luckiest > 80.0 && (38.0..62.0).contains(&reported), "{luckiest} and {reported}");
}

#[test]
fn faults_are_found_before_any_trial() {
    let desk = with_script("echo 1", "budget.trials = 9");
    let good = desk.read("e.toml");
    for (right, wrong, clue) in [
        ("'sh'", "'no-such-program'", "there is no program"),
        ("{n}", "{m}", "unknown place `m`"),
        ("{n}", "n", "would change nothing"),
        ("[0, 9]", "[9, 0]", "reversed"),
        ("trials = 9", "developments = 9", "`trials`"),
        ("trials = 9", "trials = 9\nmethod = 'depth-fit'", "no search trees"),
    ] {
        desk.write("e.toml", good.replace(right, wrong)).refuses("run e.toml", &["line", clue]);
    }
}

#[test]
fn a_failed_test_trial_is_ranked_as_the_worst_figure_and_not_left_out() {
    // A high n is a little better, but then the one instance that costs much crashes.
    let script = "[ $3 = hard ] && { [ $1 -gt 2 ] && exit 1; echo -1000; } || echo $1";
    let desk = with_script(
        script,
        "seeds = 3\nbudget.trials = 30\nmarks = []\ninstances = 'train.txt'\ntest.states = ['easy', 'hard']\nmethod = 'random'",
    );
    desk.write("train.txt", "other").json("run e.toml --out run");
    let ranking = desk.read("run/tables/methods.csv");
    assert!(ranking.contains("random,3,-495.5,") && ranking.contains("untuned,1,-499.5,"), "{ranking}");
}

#[test]
fn a_budget_of_seconds_sizes_the_steps_and_a_minimised_figure_is_ranked_so() {
    let desk = with_script(
        "echo $1",
        "budget.seconds = 0.3\nseeds = 2\ntest.random = 1\nmethod = [{ name = 'cma-es', minimise = true }]",
    );
    desk.json("run e.toml --out run --set parameters.n.start=2");
    let first_generation =
        desk.json("export run searches").iter().filter(|row| row["seed"] == 1 && row["step"] == 2).count();
    let ranked: Vec<f64> = desk
        .read("run/tables/methods.csv")
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(2).unwrap().parse().unwrap())
        .collect();
    assert!(first_generation < 400 && ranked.is_sorted(), "{first_generation}, {ranked:?}");
}

#[test]
fn a_whole_number_with_few_values_is_moved() {
    let desk = with_script(
        "echo $((0 - ($1 - 3) * ($1 - 3)))",
        "budget.trials = 100\nmarks = []\ntest.random = 1\nmethod = ['auto', 'spsa']",
    );
    assert!(desk.json("run e.toml --set parameters.n.range=[1,4]")[1..].iter().all(|row| row["figure"] == 0.0));
}
