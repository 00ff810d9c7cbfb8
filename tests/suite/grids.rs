use heurlab::problem::Problem;
use heurlab::problem::grid::Grid;
use heurlab::search::{Ending, SearchSettings};
use proptest::prelude::*;
use serde_json::Value;

use crate::common::*;

type Place = (i32, i32);

const WAYS: [(&str, Place); 8] = [
    ("N", (0, -1)),
    ("S", (0, 1)),
    ("W", (-1, 0)),
    ("E", (1, 0)),
    ("NW", (-1, -1)),
    ("NE", (1, -1)),
    ("SW", (-1, 1)),
    ("SE", (1, 1)),
];

fn step(rows: &[&str], (x, y): Place, (dx, dy): Place) -> Option<(Place, f64)> {
    let is_open = |x: i32, y: i32| rows.get(y as usize).and_then(|row| row.as_bytes().get(x as usize)) == Some(&b'.');
    (is_open(x + dx, y) && is_open(x, y + dy) && is_open(x + dx, y + dy))
        .then(|| ((x + dx, y + dy), f64::from(dx).hypot(dy.into())))
}

/// Where the moves in a row of `solve`'s output lead, and what they cost.
pub fn replay(rows: &[&str], start: Place, solution: &Value) -> (Place, f64) {
    solution["moves"].as_array().unwrap().iter().fold((start, 0.0), |(place, cost), name| {
        let (next, more) =
            step(rows, place, WAYS.iter().find(|way| name == way.0).unwrap().1).expect("each move is legal");
        (next, cost + more)
    })
}

fn map_text(rows: &[&str]) -> String {
    format!("type octile\nheight {}\nwidth {}\nmap\n{}\n", rows.len(), rows[0].len(), rows.join("\n"))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_star_agrees_with_the_pathfinding_crate(rows in prop::collection::vec("(\\.|\\.|\\.|\\.|@|T){13}", 9), ends in [0..13i32, 0..9i32, 0..13i32, 0..9i32]) {
        let rows: Vec<&str> = rows.iter().map(String::as_str).collect();
        let grid = Grid::parse("random", &map_text(&rows)).unwrap();
        let Ok(instance) = grid.parse_instance(&format!("{ends:?}")) else { return Ok(()) };
        let successors = |&place: &Place| WAYS.into_iter().filter_map(|way| step(&rows, place, way.1)).map(|(next, cost)| (next, (cost * 1e9) as u64)).collect::<Vec<_>>();
        let expected = pathfinding::prelude::dijkstra(&(ends[0], ends[1]), successors, |&place| place == (ends[2], ends[3]));
        for feature in ["octile", "landmarks", "euclidean"] {
            let outcome = solve(&grid, &instance, &formula(&grid, feature), &SearchSettings::weighted(1.0));
            prop_assert_eq!(outcome.ending, if expected.is_some() { Ending::Solved } else { Ending::Unreachable });
            prop_assert!(expected.as_ref().is_none_or(|path| (outcome.effort.cost - path.1 as f64 / 1e9).abs() < 1e-6 && outcome.start_value <= outcome.effort.cost));
        }
    }
}

const SAMPLE: &str = "type octile\nheight 3\nwidth 5\nmap\n..@.W\n.T..W\n....G\n";

#[test]
fn scenarios_and_plain_rows_give_the_same_instances() {
    let desk = Desk::new();
    desk.write("a.map", SAMPLE.replace('\n', "\r\n"));
    desk.write("a.scen", "version 1\n0\tmy maps/a.map\t5\t3\t0\t0\t3\t0\t6.41421\n0\ta.map\t5\t3\t3\t2\t3\t2\t0\n")
        .write("a.csv", "sx,sy,gx,gy\n0,0,3,0\n\n3,2,3,2\n");
    let rows = without_times(desk.json("solve a.map a.scen --path-weight 1"));
    assert_eq!(rows, without_times(desk.json("solve a.map a.csv --path-weight 1")));
    assert_eq!(rows[0], without_times(desk.json("solve a.map --state '0 0' --goal 3,0 --path-weight 1"))[0]);
    assert_eq!((number(&rows[1], "path_length"), number(&rows[1], "penetrance")), (0.0, 1.0));
    assert!(
        (mean(&desk.json("solve a.map a.scen --path-weight 1 --optimal a.scen"), "path_efficiency") - 1.0).abs() < 1e-5
    );
    assert_eq!(desk.json("solve a.map --state '0 0 4 0'")[0]["outcome"], "unreachable");
    desk.write("c.txt", "version 1\n0\ta#1.map\t5\t3\t0\t0\t3\t0\t6,41421");
    assert_eq!(desk.json("solve a.map c.txt --optimal c.txt")[0]["optimal"], 6.41421);
    desk.refuses("solve a.map a.scen --goal '1 0'", &["line 2", "a goal of its own"]);
    desk.refuses("solve a.map --state '0 0'", &["--goal"]);
    desk.write("b.scen", "version 1\n0 b.map 9 9 0 0 1 0 1")
        .refuses("solve a.map b.scen", &["b.scen, line 2", "9 by 9"]);
    desk.write("b.scen", "version 1\n0 a.map 5 3 0 0 1 0 1\n0 a.map 5 3 0")
        .refuses("solve a.map b.scen", &["b.scen, line 3", "9 fields"]);
    desk.write("b.txt", "0 0 2 0").refuses("solve a.map b.txt", &["b.txt, line 1", "blocked"]);
}

#[test]
fn a_faulty_map_is_refused_with_its_line() {
    for (from, to, line, cause) in [
        ("....G\n", "", 6, "2 of 3 rows"),
        (".T..W", ".T..", 6, "this has 4"),
        ("G\n", "G\n.....", 8, "more than"),
        ("height 3", "height 4000000000", 2, "1 to 4096"),
        (".T", ".x", 6, "no terrain"),
        ("width 5\n", "", 3, "must come before"),
    ] {
        Desk::new()
            .write("bad.map", SAMPLE.replace(from, to))
            .refuses("solve bad.map --random 1", &[&format!("bad.map, line {line}:"), cause]);
    }
}

#[test]
fn one_learned_estimator_serves_every_goal_and_beats_octile_distance() {
    let (desk, map) = (Desk::new(), repository("data/rooms.map"));
    desk.json(&format!("learn '{map}' --developments 4000000 --out e.toml"));
    let [octile, learned] = ["--path-weight 1", "--path-weight 0.9 -e e.toml"]
        .map(|search| desk.json(&format!("solve '{map}' --random 200 {search}")));
    assert!(
        mean(&learned, "developed") < mean(&octile, "developed") / 4.0
            && mean(&learned, "cost") < 1.03 * mean(&octile, "cost")
    );
    assert_eq!(desk.json(&format!("solve '{map}' --state '1 1' --goal '80 80' -e e.toml"))[0]["state"], "80 80");
}

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn a_mangled_map_or_scenario_is_read_or_refused_at_one_of_its_lines(
        text in mangled(SAMPLE, &[" ", "\n", ".", "@", "1", "0", "é", "map\n", "99999999999"]),
        scenario in mangled("version 1\n0 a.map 5 3 0 0 3 0 6.4\n1 a.map 5 3 0 1 0 2 1\n", &[" ", "\n", ".", "-", "1", "é", "99999999999999999999"]),
    ) {
        let _ = Grid::parse("a", SAMPLE).unwrap().parse_instances(&scenario);
        match Grid::parse("a", &text) {
            Ok(grid) => exercise(&grid, &grid.random_instance(&mut stream(1))),
            Err(error) => prop_assert!((1..=text.lines().count().max(1)).contains(&error.line)),
        }
    }
}
