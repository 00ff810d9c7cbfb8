//! `solve`, `moves` and `list`.

use serde_json::json;

use crate::common::*;

#[test]
fn solutions_replay_on_boards_of_every_size() {
    let desk = Desk::new();
    for (rows, columns) in [(2, 2), (2, 8), (4, 4), (5, 5), (7, 6), (10, 10)] {
        let goal: Vec<usize> = (0..rows * columns).collect();
        let ways = ["R", "D", "R", "D", "L", "U", "R", "D", "D", "L", "L", "U", "R", "U"].iter().cycle().take(45);
        let start = ways.fold(goal.clone(), |board, way| slide(&board, columns, way).unwrap_or(board));
        let row = &desk.json(&format!("solve tiles:{rows}x{columns} --goal blank-first --state '{start:?}'"))[0];
        let moves = row["moves"].as_array().unwrap();
        assert_eq!(moves.iter().fold(start, |board, way| slide(&board, columns, way.as_str().unwrap()).unwrap()), goal);
        assert_eq!((&row["outcome"], numbers(row["state"].as_str().unwrap())), (&json!("solved"), goal));
        assert_eq!(row["path_length"], moves.len());
    }
}

#[test]
fn bad_boards_name_their_line() {
    let desk = Desk::new();
    for (row, clue) in
        [("1 1 2 0", "tile 1 is repeated"), ("1 2 0", "has 3"), ("1 2 x 0", "`x`"), ("1 2 7 0", "no tile 7")]
    {
        desk.write("boards.txt", format!("\u{feff}1 2 3 0\n\n{row}\n"))
            .refuses("solve tiles:2x2 boards.txt", &["boards.txt, line 3", clue]);
    }
    for first in ["1-2-3-0", "1230", "1 2 3 0 1"] {
        desk.write("boards.txt", first).refuses("solve tiles:2x2 boards.txt", &["boards.txt, line 1"]);
    }
    desk.write("lengths.txt", "99").refuses("solve tiles:2x2 --random 1 --optimal lengths.txt", &["not 99"]);
    desk.refuses("solve tiles:2x2 missing.txt", &["missing.txt"]);
    desk.refuses("solve tile:2x2 --random 1", &["did you mean `tiles`"]);
    desk.refuses("solve tiles:3x3 --random 1 --path-weight nan", &["--path-weight"]);
    desk.refuses("solve tiles:3x3 --state '1 2 3 4 5 6 0 7 8' -e 1/(manhattan-3)", &["inf", "1 2 3 0 5 6 4 7 8"]);
}

#[test]
fn an_evaluator_for_another_problem_or_goal_is_refused() {
    let desk = Desk::new();
    desk.json("learn tiles:3x3 --goal spiral --developments 500 --out net.toml");
    desk.refuses("solve tiles:2x3 --random 1 -e net.toml", &["tiles:3x3", "tiles:2x3"]);
    desk.refuses("solve tiles:3x3 --random 1 -e net.toml", &["1 2 3 8 0 4 7 6 5", "1 2 3 4 5 6 7 8 0"]);
    assert_eq!(desk.json("solve tiles:3x3 --goal 1,2,3,8,0,4,7,6,5 --random 1 -e net.toml")[0]["outcome"], "solved");
}

#[test]
fn moves_are_listed_best_first() {
    let moves = Desk::new().json("moves tiles:3x3 --state '1 2 3 4 0 6 7 5 8' --evaluator manhattan");
    assert_eq!(moves[0], json!({"move": "D", "state": "1 2 3 4 5 6 7 0 8", "value": 1.0}));
    assert_eq!(moves.iter().map(|row| number(row, "value")).collect::<Vec<_>>(), [1.0, 3.0, 3.0, 3.0]);
}

#[test]
fn list_names_methods_and_features() {
    let desk = Desk::new();
    assert!(desk.json("list").iter().any(|row| row["kind"] == "method" && row["name"] == "depth-fit"));
    assert!(desk.json("list tiles:5x5").iter().any(|row| row["name"] == "blank_distance"));
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let desk = Desk::new();
    desk.write("e.toml", "problem = 'tiles:3x3'").json("run e.toml --out run");
    let lines = [
        "solve tiles:3x3 --random 5000 --format json",
        "solve queens:100000",
        "solve connect4 --state 44455554221 --format csv",
        "moves checkers --state start",
        "explain tiles:3x3 --state '1 2 3 4 0 6 7 5 8' --instead U",
        "export run tests",
        "status run",
        "list",
        "completions zsh",
        "--help",
    ];
    for line in lines {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(line).stdout(writer).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !said.contains("error") && !said.contains("panic"), "{line}: {said}");
    }
}
