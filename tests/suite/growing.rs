//! A run grows to just what a fresh one would be, and survives faults.

use crate::common::*;
use crate::stored::*;

const SEED: &str = "problem = 'tiles:3x4'\nbudget.developments = 40_000\ntest.random = 10\n\
    [[method]]\nname = 'depth-fit'\n[[method]]\nname = 'spsa'\n[[method]]\nname = 'cma-es'\nstarts = 1\n";

const OTHER: &str = "[[method]]\nname = 'random'\n\
    evaluator = { formula = 'manhattan + z * conflicts', parameters.z = { range = [0, 9] } }\n[[method]]\nname = 'depth-fit'";

#[test]
fn seeds_methods_and_budget_can_each_be_added() {
    let desk = Desk::new();
    told(desk.write("e.toml", SEED), "run e.toml --out grown");
    let first = modified(&desk, "grown/tests/spsa.seed-1.parquet");
    desk.write("e.toml", SEED.replace("[[method]]\nname = 'depth-fit'", OTHER));
    for run in ["grown", "fresh"] {
        told(&desk, &format!("run e.toml --out {run} --set seeds=3"));
    }
    assert_same(&contents(&desk, "grown"), &contents(&desk, "fresh"));
    assert_eq!(first, modified(&desk, "grown/tests/spsa.seed-1.parquet"));

    let [news, _] = ["grown", "larger"]
        .map(|run| told(&desk, &format!("run e.toml --out {run} --set seeds=3 --set budget.developments=1e5")));
    assert_same(&contents(&desk, "grown"), &contents(&desk, "larger"));
    for said in ["depth-fit goes on", "cma-es goes on", "spsa starts again", "random starts again"] {
        assert!(news.contains(said), "{news}");
    }
}

#[test]
fn any_other_change_is_refused_by_name() {
    let desk = Desk::new();
    told(desk.write("e.toml", format!("seeds = 2\n{SEED}")), "run e.toml --out run");
    let before = desk.read("run/run.toml");
    for (change, name) in [
        ("seeds=1", "`seeds`"),
        ("seed=2", "`seed`"),
        ("budget.developments=100", "`budget.developments`"),
        ("budget.seconds=1e6", "`budget."),
        ("search.tree=99", "`search.tree`"),
        ("test.random=11", "`test.0.random`"),
        ("method.1.step=0.3", "`method.1.step`"),
        ("method=spsa", "`method` has depth-fit"),
        ("marks=[0]", "`marks`"),
    ] {
        desk.refuses(&format!("run e.toml --out run --set {change}"), &["different run", name]);
    }
    assert_eq!(before, desk.read("run/run.toml"));
}

#[test]
fn a_budget_that_gave_no_result_can_be_taken_back() {
    let desk = Desk::new();
    told(desk.write("e.toml", LONG), "run e.toml --out run --set budget.developments=5000");
    let finished = modified(&desk, "run/tests/spsa.seed-1.parquet");
    let mut child = start(&desk, "run e.toml --out run --set budget.developments=5e12 --save-every 0.01");
    wait_until(|| desk.path("run/saves/spsa.seed-1.save").exists());
    child.kill().unwrap();
    ending(child);
    told(&desk, "run e.toml --out run --set budget.developments=5000");
    assert_eq!(finished, modified(&desk, "run/tests/spsa.seed-1.parquet"));
}

#[test]
fn a_file_that_a_later_point_of_a_sweep_reads_is_part_of_the_run() {
    let desk = Desk::new();
    desk.write("a.toml", "formula = 'manhattan'").write("b.toml", "formula = 'conflicts'");
    told(
        desk.write("e.toml", "problem = 'tiles:3x3'\ntest.random = 2\nsweep.evaluator = ['a.toml', 'b.toml']"),
        "run e.toml",
    );
    desk.write("b.toml", "formula = '1'").refuses("run e.toml", &["different run", "b.toml"]);
}

#[test]
fn one_changed_bit_in_a_result_has_it_made_again() {
    let desk = Desk::new();
    told(desk.write("e.toml", SEED), "run e.toml --out run");
    let whole = contents(&desk, "run");
    ["tests/spsa.seed-1.parquet", "evaluators/seeds/depth-fit.seed-1.toml"]
        .iter()
        .for_each(|file| spoil(&desk, &format!("run/{file}")));
    told(&desk, "run e.toml --out run");
    assert_same(&contents(&desk, "run"), &whole);
}

#[test]
fn a_failed_method_fails_its_shard_and_leaves_the_others() {
    let desk = Desk::new();
    let broken = "[[method]]\nname = 'random'\nevaluator = { formula = 'log(-z)', parameters.z.range = [1, 2] }";
    desk.write("e.toml", format!("{}{broken}", SEED.replace("40_000", "300")));
    let reply = desk.run("run e.toml --out run --shard 5/5");
    assert!(reply.code == 1 && reply.err.contains("random, seed 1, failed"), "{}", reply.err);
    assert_eq!(desk.run("run e.toml --out run").code, 1);
    assert_eq!(
        Vec::from_iter(desk.json("status run").iter().map(|row| number(row, "done"))),
        [1.0, 1.0, 1.0, 1.0, 0.0]
    );
}

const LONG: &str = "problem = 'tiles:4x4'\nbudget.developments = 3e6\ntest.random = 5\nmarks = [0]\nmethod = 'spsa'";

fn spoil(desk: &Desk, file: &str) {
    let mut bytes = std::fs::read(desk.path(file)).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    desk.write(file, bytes);
}

#[test]
fn a_damaged_save_gives_way_to_the_one_before() {
    let desk = Desk::new();
    told(desk.write("e.toml", LONG), "run e.toml --out whole");
    for (run, spoilt, said) in [
        ("a", &["save"][..], "goes on from an earlier save"),
        ("b", &["save", "previous"], "starts again"),
        ("c", &["log"], "has a damaged log"),
    ] {
        let file = |kind: &str| format!("{run}/saves/spsa.seed-1.{kind}");
        // A kill may fall between the renaming of one save and the writing of the next.
        while !["save", "previous"].iter().all(|kind| desk.path(&file(kind)).exists()) {
            let mut child = start(&desk, &format!("run e.toml --out {run} --save-every 0.02"));
            wait_until(|| ["previous", "save"].iter().all(|kind| desk.path(&file(kind)).exists()));
            child.kill().unwrap();
            ending(child);
        }
        spoilt.iter().for_each(|kind| spoil(&desk, &file(kind)));
        let news = told(&desk, &format!("run e.toml --out {run}"));
        assert!(news.contains(said) && news.contains("spsa.seed-1.save"), "{news}");
        assert_same(&contents(&desk, run), &contents(&desk, "whole"));
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_an_error_and_harms_nothing() {
    let desk = Desk::new();
    told(desk.write("e.toml", LONG), "run e.toml --out whole --set seeds=2");
    told(&desk, "run e.toml --out run");
    let finished = contents(&desk, "run");
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 100; exec \"$0\" run e.toml --out run --set seeds=2",
        env!("CARGO_BIN_EXE_heurlab"),
    ]);
    let output = limited.current_dir(desk.path("")).output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && complaint.contains("spsa.seed-2.log: File too large"), "{complaint}");
    assert_same(&contents(&desk, "run"), &finished);
    told(&desk, "run e.toml --out run --set seeds=2");
    assert_same(&contents(&desk, "run"), &contents(&desk, "whole"));
}
