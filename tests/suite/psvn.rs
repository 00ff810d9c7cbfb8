use std::collections::HashMap;

use heurlab::problem::Observable;
use heurlab::problem::vector::{Bytes, Cells, Definition, Puzzle, Wide};
use heurlab::problem::{Instance, Problem};
use heurlab::search::{Ending, SearchSettings, enumerate};
use proptest::prelude::*;

use crate::common::*;

fn puzzle<C: Cells>(text: &str) -> Puzzle<C> {
    Puzzle::new(Definition::psvn("test.psvn", text).unwrap(), None).unwrap()
}

fn children<P: Problem>(problem: &P, state: &str) -> Vec<(String, String, f64)> {
    let mut children = Vec::new();
    problem.successors(&problem.parse_state(state).unwrap(), problem.goal(), |name, child, cost| {
        children.push((problem.show_move(name), problem.show_state(&child), cost.into()))
    });
    children
}

/// The domain of each position in a random program, and its values.
const DOMAINS: [&str; 4] = ["3", "3", "3N", "3"];

fn values(position: usize) -> [&'static str; 3] {
    if DOMAINS[position] == "3" { ["0", "1", "2"] } else { ["1", "2", "3"] }
}

type Bindings<'t> = HashMap<(&'static str, &'t str), &'t str>;

/// The language as its description reads, on text.
fn bind<'t>(left: &[&'t str], state: &[&'t str]) -> Option<Bindings<'t>> {
    let mut bound = HashMap::new();
    for (position, (&token, &value)) in left.iter().zip(state).enumerate() {
        let holds = match token {
            _ if token == "-" || token.starts_with('*') => true,
            _ if values(position).contains(&token) => token == value,
            _ => *bound.entry((DOMAINS[position], token)).or_insert(value) == value,
        };
        holds.then_some(())?;
    }
    Some(bound)
}

fn rewrite<'t>(right: &[&'t str], state: &[&'t str], bound: &Bindings<'t>) -> Vec<String> {
    let mut result = Vec::new();
    for (position, token) in right.iter().map(|token| token.trim_start_matches('*')).enumerate() {
        result.push(match bound.get(&(DOMAINS[position], token)) {
            _ if token == "-" => state[position],
            _ if values(position).contains(&token) => token,
            Some(value) => value,
            None => {
                let with = |value| bound.clone().into_iter().chain([((DOMAINS[position], token), value)]).collect();
                return values(position).into_iter().flat_map(|value| rewrite(right, state, &with(value))).collect();
            }
        });
    }
    vec![result.join(" ")]
}

fn side(tokens: &'static [&'static str]) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(prop::sample::select(tokens), 4)
}

const TOKENS: &[&str] = &["-", "-", "-", "1", "2", "0", "X", "X", "Y", "Z", "*1", "*X"];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn random_programs_agree_with_a_plain_reading_of_the_language(
        rules in prop::collection::vec((side(TOKENS), side(TOKENS), 0..4u32), 1..6),
        copies in prop::sample::select(vec![1, 30]),
        goals in prop::collection::vec(side(&["-", "1", "2", "2", "X"]), 1..4),
    ) {
        let rules: Vec<_> = rules.iter().cycle().take(rules.len() * copies).collect();
        let mut text = format!("4 {}\n", DOMAINS.join(" "));
        rules.iter().for_each(|(left, right, cost)| text += &format!("{} => {} cost {cost} ; note\n", left.join(" "), right.join(" ")));
        goals.iter().for_each(|goal| text += &format!("goal {}\n", goal.join(" ").to_lowercase()));
        let (small, wide) = (puzzle::<Bytes<16>>(&text), puzzle::<Wide>(&text));
        for number in 0..81usize {
            let state: Vec<&str> = (0..4).map(|position| values(position)[number / 3usize.pow(position as u32) % 3]).collect();
            let mut expected = Vec::new();
            for (place, (left, right, cost)) in rules.iter().enumerate() {
                let results = bind(left, &state).into_iter().flat_map(|bound| rewrite(right, &state, &bound));
                expected.extend(results.map(|result| (format!("rule_{}", place + 1), result, f64::from(*cost))));
            }
            let text = state.join(" ");
            let sorted = |mut moves: Vec<(String, String, f64)>| {
                moves.retain(|(_, result, _)| *result != text);
                moves.sort_by(|a, b| a.partial_cmp(b).unwrap());
                moves
            };
            prop_assert_eq!(sorted(children(&small, &text)), sorted(expected));
            prop_assert_eq!(children(&small, &text), children(&wide, &text));
            let parsed = small.parse_state(&text).unwrap();
            prop_assert_eq!(small.is_goal(&parsed, small.goal()), goals.iter().any(|goal| bind(goal, &state).is_some()));
        }
        prop_assert_eq!(small.show_goal(&small.parse_goal(&small.show_goal(small.goal())).unwrap()), small.show_goal(small.goal()));
        for steps in [0, 1, 7] {
            check_walk_and_bound(&small, &small.instance_near_goal(steps, &mut stream(steps as u64)), 3.0 * steps as f64);
        }
    }
}

/// Checks that the goal is within `reach`, and that no state beyond is overestimated or wrongly cut off.
pub fn check_walk_and_bound<P: Problem>(problem: &P, instance: &Instance<P>, reach: f64) {
    check_views(problem, instance);
    let (states, bound) = (enumerate(problem, instance).unwrap(), formula(problem, "bound"));
    assert!(states[0].1 <= reach);
    for (state, distance) in states.iter().filter(|state| state.1.is_finite()) {
        assert!(bound.valuer().value(problem, state, &instance.goal) <= *distance, "{}", problem.show_state(state));
        assert!(!problem.is_cut_off(state, &instance.goal));
    }
}

/// Sliding tiles, `columns` wide.
pub fn tiles_text(cells: usize, columns: usize) -> String {
    let names: Vec<String> = (0..cells).map(|tile| tile.to_string()).collect();
    let mut text = format!("DOMAIN tile {cells} {}\n{cells}\n{}\n", names.join(" "), "tile ".repeat(cells));
    for blank in 0..cells {
        let board: Vec<usize> = (0..cells).map(|cell| usize::from(cell != blank)).collect();
        for way in ["U", "D", "L", "R"] {
            let Some(other) = slide(&board, columns, way).and_then(|board| board.iter().position(|&tile| tile == 0))
            else {
                continue;
            };
            let side = |zero, tile| {
                (0..cells)
                    .map(|cell| {
                        if cell == zero {
                            "0 "
                        } else if cell == tile {
                            "X "
                        } else {
                            "- "
                        }
                    })
                    .collect::<String>()
            };
            text += &format!("{} => {} LABEL {way}\n", side(blank, other), side(other, blank));
        }
    }
    text + "GOAL " + &names.join(" ")
}

#[test]
fn tiles_in_psvn_get_manhattan_distance_and_the_built_in_puzzles_searches() {
    let (own, built_in) =
        (puzzle::<Bytes<16>>(&tiles_text(9, 3)), heurlab::problem::tiles::Tiles16::new(3, 3, "blank-first").unwrap());
    for seed in 0..20 {
        let instance = own.random_instance(&mut stream(seed));
        let twin = built_in.instance(built_in.parse_state(&own.show_state(&instance.start)).unwrap());
        for (feature, settings) in [("travel", SearchSettings::default()), ("bound", SearchSettings::weighted(1.0))] {
            let (ours, theirs) = (
                solve(&own, &instance, &formula(&own, feature), &settings),
                solve(&built_in, &twin, &formula(&built_in, "manhattan"), &settings),
            );
            assert_eq!((ours.effort, ours.ending), (theirs.effort, Ending::Solved));
        }
    }
}

#[test]
fn the_open_positions_of_a_goal_get_the_values_that_are_left() {
    let text = tiles_text(6, 3);
    let pattern = Puzzle::<Bytes<16>>::new(Definition::psvn("tiles", &text).unwrap(), Some("- 1 2 - - -")).unwrap();
    for seed in 0..20 {
        let mut tiles = pattern.values(&pattern.random_instance(&mut stream(seed)).start);
        tiles.sort_unstable();
        assert_eq!(tiles, [0, 1, 2, 3, 4, 5]);
    }
    assert!(pattern.is_cut_off(&pattern.parse_state("0 1 1 3 4 5").unwrap(), pattern.goal()));
}

#[test]
fn a_walk_keeps_to_real_states_when_a_rule_overwrites_what_it_does_not_test() {
    // The second position always copies the first.
    let rules: String = (0..29).map(|at| format!("{at} - => {0} {0}\n{0} - => {at} {at}\n", at + 1)).collect();
    let line = puzzle::<Bytes<16>>(&format!("2 30 30\n{rules}GOAL 0 0"));
    let ends: Vec<_> = (0..20).map(|seed| line.values(&line.random_instance(&mut stream(seed)).start)).collect();
    assert!(ends.iter().all(|end| end[0] == end[1]) && ends.iter().any(|end| end[0] > 15), "{ends:?}");
}

#[test]
fn values_may_look_like_anything_and_a_large_domain_is_kept_whole() {
    let text =
        "domain odd 3 a#1 b;2 7 # comment\n2 odd 1000n\nx 1000 =>\n b;2 300 label far cost 0\n- - => - -\nGOAL B;2 300";
    let wide = puzzle::<Wide>(text);
    assert_eq!(children(&wide, "a#1 1000"), [("FAR".into(), "B;2 300".into(), 0.0)]);
    assert_eq!(wide.parse_instances("# list\r\na#1 1 # first\r\n\r\n[7, 1000]").unwrap().len(), 2);
    assert!(wide.profile().warnings.is_empty());
}

#[test]
fn a_likely_typo_is_a_warning_with_its_line() {
    let desk = Desk::new();
    let text = "DOMAIN colour 3 RED GREEN P1\n3\ncolour 4 4\nGREN X Y => RED Y X\n- 4 - => - 1 -\nP2 A B => P2 B A\nC RED - => C 0 -\n- X1 X2 => - X2 X1\n- 0 X => - X O\nGOAL RED 0 1\nGOAL PINK 0 0";
    let reply = desk.write("Typos.psvn", text).run("solve Typos.psvn --state 'green 1 0'");
    let warnings: Vec<&str> = reply.err.lines().collect();
    assert_eq!((reply.code, warnings.len()), (0, 6), "{}", reply.err);
    for (warning, clue) in warnings.iter().zip([
        "line 4: `GREN`",
        "line 5: `4`",
        "line 6: `P2`",
        "line 7: `RED`",
        "line 9: `O`",
        "line 11: `PINK`",
    ]) {
        assert!(warning.contains(&format!("Typos.psvn, {clue}")), "{warning}");
    }
    desk.write("t.txt", "gren 1 0\ngreen 1 0").refuses("solve Typos.psvn t.txt", &["t.txt, line 1"]);
    desk.refuses("solve Typos.psvn --random 1 --goal 'pink 0 0'", &["`PINK` is not a value"]);
    assert!(desk.write("e.toml", "problem = 'Typos.psvn'").run("run e.toml").err.contains("`GREN`"));
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    let desk = Desk::new();
    let huge = format!("20\n{}\n{} => {}", "9 ".repeat(20), "- ".repeat(20), "A B C D E F G H I J K L M N O P Q R S T");
    for (text, line, cause) in [
        ("", 1, "the file ends"),
        ("2\n3 3\n0 1 => 1 0\n0 1 =>", 4, "the file ends"),
        ("2\n3 3\n0 1 => 1 0\n0 => 1 0\nGOAL 0 0", 4, "1 of its 2 values"),
        ("2\n3 3\n0 1 2 => 1 0\nGOAL 0 0", 3, "expected `=>`"),
        ("2\n3 3\n0 1=>1 0\nGOAL 0 0", 3, "spaces round it"),
        ("2\n3 3\n0 1 => 1\nGOAL 0 0", 3, "right side"),
        ("2\n3 3\n0 1 => 1 0 COST -1", 3, "a cost"),
        ("2\n3 3\n0 1 => 1 0 COST 1 LABEL A", 3, "before its COST"),
        ("2\n3 3\n0 1 => 1 0", 3, "no GOAL"),
        ("2\n3 3\n0 1 => 1 0 LABEL\nGOAL 0 0", 3, "no name"),
        ("DOMAIN a 2 x -", 1, "any value"),
        ("DOMAIN a 2 x x", 1, "twice"),
        ("DOMAIN tile 2 x y\n1\ntiel", 3, "did you mean `TILE`"),
        ("\n99999999999\n", 2, "from 1 to 4096"),
        ("1\n70000", 2, "1 to 65535"),
        (&huge, 3, "over 65536 successors"),
    ] {
        desk.write("bad.psvn", text).refuses("solve bad.psvn --random 1", &[&format!("bad.psvn, line {line}:"), cause]);
    }
}

const SAMPLE: &str = "DOMAIN c 3 r g b\n4\nc c 3N 2 # note\nA B - 0 => B A - *0 LABEL swap COST 2\nr - X - => g Y X 1\n- - 1 - => - - 3 -\nGOAL r X - 0\nGOAL X X 2 -\n";

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn a_mangled_file_is_read_or_refused_at_one_of_its_lines(
        text in mangled(SAMPLE, &[" ", "\n", " => ", " GOAL ", " DOMAIN ", " COST ", "*", " - ", " 0 ", " 300 ", "N", "é", "#", " 99999999999 "]),
    ) {
        match Definition::psvn("f", &text) {
            Ok(definition) => {
                if let Ok(puzzle) = Puzzle::<Wide>::new(definition, None) {
                    exercise(&puzzle, &puzzle.instance_near_goal(5, &mut stream(1)));
                    let _ = (puzzle.parse_instances(&text), puzzle.parse_goal(&text));
                }
            }
            Err(error) => prop_assert!((1..=text.lines().count().max(1)).contains(&error.line)),
        }
    }
}
