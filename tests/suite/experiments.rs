//! Runs, through the command line.

use crate::common::*;

pub const SMALL: &str = r#"
problem = "tiles:3x4"
seeds = 2
budget = { developments = 30_000 }
test = { random = 20 }

[[method]]
name = "hill-climb"

[[method]]
name = "depth-fit"

[[method]]
name = "lookahead"
evaluator = "network"
"#;

#[test]
fn one_thread_and_eight_give_identical_tables_and_evaluators() {
    let desk = Desk::new();
    desk.write("e.toml", SMALL);
    for threads in [1, 8] {
        desk.json(&format!("run e.toml --threads {threads} --out {threads}"));
        desk.json(&format!("learn tiles:3x4 --developments 60000 --threads {threads} --out {threads}/alone.toml"));
    }
    for table in ["steps", "searches", "tests", "estimates"] {
        let [one, eight] = [1, 8].map(|run| without_times(desk.json(&format!("export {run} {table}"))));
        assert!(one.len() > 20 && one == eight, "{table}");
    }
    for file in ["evaluators/hill-climb.toml", "evaluators/depth-fit.toml", "evaluators/lookahead.toml", "alone.toml"] {
        assert!(desk.read(&format!("1/{file}")) == desk.read(&format!("8/{file}")), "{file}");
    }
}

#[test]
fn the_tables_agree_with_the_meter_the_closing_table_and_solve() {
    let desk = Desk::new();
    let closing = desk.write("e.toml", SMALL).json("run e.toml --set seeds=1 --out run");
    let [steps, searches, tests] =
        ["steps", "searches", "tests"].map(|table| desk.json(&format!("export run {table}")));
    assert_eq!(
        closing.iter().map(|row| row["method"].as_str().unwrap()).collect::<Vec<_>>(),
        ["untuned", "hill-climb", "depth-fit", "lookahead"]
    );
    assert!(tests.iter().all(|row| number(row, "spent") <= number(row, "mark") && number(row, "mark") <= 30_000.0));
    for result in &closing {
        let method = &result["method"];
        let last_step = steps.iter().rfind(|row| row["method"] == *method).unwrap();
        let charged =
            searches.iter().filter(|row| row["method"] == *method && number(row, "step") <= number(last_step, "step"));
        assert_eq!(charged.map(|row| number(row, "developed")).sum::<f64>(), number(result, "spent"));

        let last: Vec<_> =
            tests.iter().filter(|row| row["method"] == *method && row["is_last"] == true).cloned().collect();
        let solved = desk.json(&format!(
            "solve tiles:3x4 --random 20 --seed 0 --tree 500 -e run/evaluators/{}.toml",
            method.as_str().unwrap()
        ));
        for field in ["penetrance", "path_length", "developed"] {
            assert!(
                (mean(&last, field) - number(result, field)).abs() < 1e-9 && mean(&solved, field) == mean(&last, field)
            );
        }
    }
}

#[test]
fn a_run_never_overwrites_a_different_one() {
    let desk = Desk::new();
    let first = desk.write("e.toml", SMALL).json("run e.toml");
    assert_eq!(desk.json("run e.toml --threads 3"), first, "the same run is reused, times and all");
    desk.refuses("run e.toml --set search.tree=400", &["different run", "`search.tree` is 500 there, and 400 here"]);
    desk.refuses("run e.toml --out .", &["not a run's folder"]);
    desk.refuses("learn tiles:3x3 --out e.toml", &["not an evaluator file"]);
    assert_eq!(desk.json("report reports/e"), first);
}

#[test]
fn faults_in_an_experiment_name_their_line_before_any_work() {
    let desk = Desk::new();
    for (right, wrong, clues) in [
        ("seeds", "seds", ["line 3", "did you mean `seeds`"]),
        ("random", "randm", ["line 5", "did you mean `random`"]),
        ("30_000", "-1", ["line 4", "whole number"]),
        ("depth-fit", "deptfit", ["line 11", "did you mean `depth-fit`"]),
        ("\"depth-fit\"", "\"depth-fit\"\nlable = 'x'", ["line 12", "did you mean `label`"]),
        ("\"depth-fit\"", "\"hill-climb\"", ["line 10", "give each a `label`"]),
        ("\"lookahead\"", "\"hill-climb\"", ["line 13", "needs a formula"]),
        ("\"network\"", "'conflict'", ["line 15", "did you mean `conflicts`"]),
        ("3x4", "1x4", ["line 2", "2 to 16 rows"]),
        ("seeds = 2", "version = 9", ["line 3", "format version 9"]),
        ("seeds = 2", "seeds = ", ["e.toml", "line 3"]),
    ] {
        desk.write("e.toml", SMALL.replace(right, wrong)).refuses("run e.toml", &clues);
    }
    desk.write("e.toml", SMALL).refuses("run e.toml --set search.tre=3", &["--set search.tre", "did you mean `tree`"]);
    assert!(!desk.path("reports").exists());
}

#[test]
fn a_users_label_stays_text() {
    let desk = Desk::new();
    let labelled = SMALL
        .replace("\"hill-climb\"", "'hill-climb'\nlabel = '<b>=1+1'")
        .replace("\"depth-fit\"", "'depth-fit'\nlabel = '=../x'");
    desk.write("e.toml", labelled).json("run e.toml --out run");
    for file in ["run/index.html", "run/charts/penetrance.svg"] {
        assert!(desk.read(file).contains("&lt;b&gt;=1+1") && !desk.read(file).contains("<b>"), "{file}");
    }
    assert!(std::fs::read(desk.path("run/charts/penetrance.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(desk.read("run/tables/results.tex").contains("\\textless{}b\\textgreater{}=1+1"));
    assert!(desk.read("run/tables/results.csv").contains("\n<b>=1+1,"));
    assert!(desk.run("export run steps").out.contains("\n'=../x,"));
}

#[test]
fn test_instances_are_never_training_starts() {
    let desk = Desk::new();
    // The boards differ in Manhattan distance, so the value of a start says which it was.
    desk.write("test.txt", "1 2 3 4 5 6 0 7 8\n").write("train.txt", "1 2 3 4 5 6 0 7 8\n1 2 3 0 5 6 4 7 8\n").write(
        "e.toml",
        "problem = 'tiles:3x3'\nbudget.developments = 200\ninstances = 'train.txt'\ntest.file = 'test.txt'\nmethod = 'hill-climb'\n\
         evaluator = { formula = 'manhattan + w * reversals', parameters.w.range = [0, 1] }",
    );
    desk.json("run e.toml --out run");
    let searches = desk.json("export run searches");
    assert!(searches.len() > 50 && searches.iter().all(|row| number(row, "start_value") == 3.0));
}

#[test]
fn every_ready_experiment_runs() {
    for file in std::fs::read_dir(repository("experiments")).unwrap() {
        let path = file.unwrap().path();
        let (desk, name) = (Desk::new(), path.file_stem().unwrap().to_str().unwrap());
        assert_eq!(desk.run(&format!("new {name}")).code, 0);
        assert_eq!(desk.read(&format!("{name}.toml")), std::fs::read_to_string(&path).unwrap().replace("../data/", ""));
        let text = desk.read(&format!("{name}.toml"));
        let small = match text.contains("developments =") {
            _ if text.contains("seconds =") => {
                "--set budget.developments=2000 --set test.random=2 --set test.search.resign=100"
            }
            _ if name == "colouring" => {
                "--set budget.developments=2000 --set test.random=2 --set search.resign=500 --set test.search.resign=500"
            }
            _ if name == "routes" || name == "queens" => "--set test.random=2",
            true if text.contains("against =") || name == "go" => "--set budget.developments=2000 --set test.random=2",
            true => "--set budget.developments=2000",
            false => "",
        };
        assert!(!desk.json(&format!("run {name}.toml --set seeds=1 --set marks=[] {small}")).is_empty());
        assert!(desk.read(&format!("reports/{name}/index.html")).contains("<table"));
    }
}

#[test]
fn a_changed_input_file_is_a_different_run_and_a_damaged_part_is_made_again() {
    let desk = Desk::new();
    let experiment = "problem = 'tiles:3x3'\nbudget.developments = 500\ninstances = 'train.txt'\nmethod = 'depth-fit'";
    let first = desk.write("train.txt", "8 6 7 2 5 4 3 0 1").write("e.toml", experiment).json("run e.toml --out run");
    let again = desk.write("run/tests/depth-fit.seed-1.parquet", "damaged").json("run e.toml --out run");
    assert_eq!(without_times(first), without_times(again));
    desk.write("train.txt", "1 2 3 4 5 6 0 7 8").refuses("run e.toml --out run", &["different run", "train.txt"]);
}
