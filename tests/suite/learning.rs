//! That each method learns, by figures that do not depend on the machine.

use serde_json::Value;

use crate::common::*;

fn results(settings: &str) -> Vec<Value> {
    Desk::new().write("e.toml", format!("problem = 'tiles:4x4'\nmarks = []\n{settings}")).json("run e.toml")
}

#[test]
fn hill_climbing_doubles_the_penetrance_of_manhattan_distance() {
    let rows = results("seeds = 7\nbudget.developments = 300_000\ntest.random = 500\nmethod = 'hill-climb'");
    assert!((0.25..0.30).contains(&number(&rows[0], "penetrance")) && number(&rows[0], "solved") < 0.02);
    assert!(number(&rows[1], "penetrance") > 0.53 && number(&rows[1], "solved") > 0.45, "{}", rows[1]);
}

#[test]
fn depth_fit_learns_from_one_search_and_does_not_fall_back() {
    let penetrance = |budget| {
        number(&results(&format!("seeds = 7\nbudget.developments = {budget}\nmethod = 'depth-fit'"))[1], "penetrance")
    };
    let (first, later) = (penetrance(300), penetrance(30_000));
    assert!(first > 0.38 && later > first - 0.01, "{first}, then {later}");
}

#[test]
fn fitters_improve_linear_and_other_formulas() {
    let linear = "[evaluator]\nformula = 'manhattan + c * conflicts + s * sum(home_distance^2)'\n\
        parameters = { c = { start = 0, range = [-50, 50] }, s = { start = 0, range = [-50, 50] } }";
    for evaluator in ["", linear] {
        let rows = results(&format!("budget.developments = 30_000\nmethod = ['depth-fit', 'lookahead']\n{evaluator}"));
        for row in &rows[1..] {
            assert!(number(row, "penetrance") > number(&rows[0], "penetrance") + 0.05, "{row}");
        }
    }
}

#[test]
fn a_network_learns_the_eight_puzzle_nearly_exactly() {
    let desk = Desk::new();
    desk.json("learn tiles:3x3 --developments 1e6 --out net.toml");
    let learned = desk.json("solve tiles:3x3 --random 100 --evaluator net.toml");
    let optimal = desk.json("solve tiles:3x3 --random 100 --path-weight 1");
    assert!(learned.iter().all(|row| row["outcome"] == "solved"));
    assert!(mean(&learned, "developed") < 1.25 * mean(&optimal, "path_length"));
}

#[test]
fn values_that_are_not_finite_are_logged_failed_trials() {
    let desk = Desk::new();
    let experiment = |formula: &str| {
        format!(
            "problem = 'tiles:3x3'\nbudget.developments = 20_000\nmethod = 'hill-climb'\n\
            evaluator = {{ formula = '{formula}', parameters.w = {{ start = 0.1, range = [-1, 1] }} }}"
        )
    };
    desk.write("some.toml", experiment("manhattan + sqrt(w) * sequence")).json("run some.toml --out some");
    let searches = desk.json("export some searches");
    assert!(searches.iter().any(|row| row["outcome"] == "failed"));
    assert!(
        searches
            .iter()
            .all(|row| (row["outcome"] == "failed") == (number(row, "param_w") < 0.0) || row["developed"] == 0)
    );
    assert!(desk.json("export some steps").iter().all(|row| number(row, "param_w") >= 0.0));

    let always = desk.write("all.toml", experiment("log(w - 2)")).run("run all.toml --out all");
    assert_eq!(always.code, 1);
    assert!(always.err.contains("trials failed") && !desk.path("all/evaluators/hill-climb.toml").exists());
}

#[test]
fn a_network_with_two_views_gives_the_mean_of_a_board_and_its_mirror_image() {
    let desk = Desk::new();
    desk.json("learn tiles:3x3 --goal blank-first --developments 20000 --set evaluator.network.views=2 --out two.toml");
    desk.write("one.toml", desk.read("two.toml").replace("views = 2", "views = 1"));
    let mean_value = |file, board| {
        mean(&desk.json(&format!("moves tiles:3x3 --goal blank-first --state '{board}' -e {file}")), "value")
    };
    let [board, mirrored] = ["0 4 2 1 8 5 3 6 7", "0 3 1 4 8 2 6 7 5"];
    let singles = [board, mirrored].map(|board| mean_value("one.toml", board));
    assert!(singles[0] != singles[1] && (mean_value("two.toml", board) - (singles[0] + singles[1]) / 2.0).abs() < 1e-3);
}
