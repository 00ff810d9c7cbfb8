//! Tests that need something from outside the project. `.ci/run` opts in to them all.

use std::process::Command;

use crate::common::*;

pub fn data(file: &str) -> String {
    let folder = std::env::var("HEURLAB_DATA").expect("HEURLAB_DATA names the folder of public data");
    std::path::Path::new(&folder).join(file).canonicalize().unwrap().display().to_string()
}

/// Runs a script from `tests/` with the Python that HEURLAB_PYTHON names.
pub fn python(script: &str, arguments: &[std::path::PathBuf]) {
    let python = std::env::var("HEURLAB_PYTHON").unwrap_or_else(|_| "python3".into());
    let output = Command::new(python).arg(repository(&format!("tests/{script}"))).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn korfs_boards_are_unreachable_under_the_default_goal() {
    let reply = Desk::new().run(&format!("solve tiles:4x4 '{}' --format csv", data("tiles/korf100.txt")));
    assert_eq!((reply.code, reply.out.matches(",unreachable,").count()), (0, 100));
    assert!(reply.err.contains("fit `--goal blank-first`"));
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn a_learned_network_solves_korfs_boards() {
    let desk = Desk::new();
    desk.json("learn tiles:4x4 --goal blank-first --developments 30000000 --out net.toml");
    let rows = desk.json(&format!("solve tiles:4x4 '{}' --goal blank-first -e net.toml", data("tiles/korf100.txt")));
    let [boards, optimal] =
        ["txt", "opt"].map(|kind| std::fs::read_to_string(data(&format!("tiles/korf100.{kind}"))).unwrap());
    for ((row, board), optimal) in rows.iter().zip(boards.lines()).zip(numbers(&optimal)) {
        let moves = row["moves"].as_array().unwrap();
        let end = moves.iter().fold(numbers(board), |board, way| slide(&board, 4, way.as_str().unwrap()).unwrap());
        assert!(end.is_sorted() && moves.len() >= optimal);
    }
    assert!(rows.len() == 100 && mean(&rows, "developed") <= 72.0, "{}", mean(&rows, "developed"));
}

#[test]
#[ignore = "needs Python with tests/requirements.txt"]
fn pandas_and_duckdb_open_each_table_with_one_call() {
    let desk = Desk::new();
    let closing = desk.write("e.toml", crate::experiments::SMALL).run("run e.toml --out run --format json");
    desk.write("closing.json", closing.out);
    python("open_tables.py", &[desk.path("run"), desk.path("closing.json")]);
}
