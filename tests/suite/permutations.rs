use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::vector::{Bytes, Definition, Puzzle, Wide};
use heurlab::search::{Ending, SearchSettings};
use proptest::prelude::*;

use crate::common::*;
use crate::psvn::check_walk_and_bound;

type Small = Puzzle<Bytes<32>>;

fn tws(text: &str) -> Small {
    Puzzle::new(Definition::tws("test.tws", text).unwrap(), None).unwrap()
}

/// A cube as 54 stickers in space, each a place and the way that it faces.
#[derive(Clone, PartialEq)]
pub struct Stickers(Vec<[[i32; 3]; 2]>);

impl Stickers {
    const FACES: [(char, [i32; 3]); 6] =
        [('R', [1, 0, 0]), ('L', [-1, 0, 0]), ('U', [0, 1, 0]), ('D', [0, -1, 0]), ('F', [0, 0, 1]), ('B', [0, 0, -1])];

    pub fn after<'t>(turns: impl Iterator<Item = &'t str>) -> Self {
        let dot = |a: [i32; 3], b: [i32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let places = (0..27).map(|place| [place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1]);
        let mut stickers: Vec<_> = places
            .flat_map(|place| Self::FACES.map(|(_, way)| [place, way]))
            .filter(|&[place, way]| dot(place, way) == 1)
            .collect();
        for turn in turns {
            let axis = Self::FACES.iter().find(|face| turn.starts_with(face.0)).unwrap().1;
            // A quarter turn, clockwise as seen from the end of the axis.
            let rotate = |v: [i32; 3]| {
                [0, 1, 2].map(|i| {
                    v[(i + 1) % 3] * axis[(i + 2) % 3] - v[(i + 2) % 3] * axis[(i + 1) % 3] + axis[i] * dot(axis, v)
                })
            };
            for _ in 0..if turn.ends_with('\'') { 3 } else { turn[1..].parse().unwrap_or(1) } {
                stickers
                    .iter_mut()
                    .filter(|sticker| dot(sticker[0], axis) == 1)
                    .for_each(|sticker| *sticker = sticker.map(rotate));
            }
        }
        Self(stickers)
    }

    pub fn is_solved(&self) -> bool {
        *self == Self::after([].into_iter())
    }
}

#[test]
fn the_cube_has_its_published_counts_and_orders() {
    let cube = Small::new(Definition::cube(), None).unwrap();
    assert_eq!(layers(&cube, cube.parse_state("").unwrap(), 6), [1, 12, 114, 1068, 10_011, 93_840]);
    for (turns, order) in [("R U ", 105), ("R U' ", 63), ("R U2 D' B D' ", 1260), ("F L ", 105)] {
        let is_solved = |times| cube.is_goal(&cube.parse_state(&turns.repeat(times)).unwrap(), cube.goal());
        assert!(is_solved(order) && Stickers::after(turns.repeat(order).split_whitespace()).is_solved());
        assert!([2, 3, 5, 7].iter().all(|prime| order % prime > 0 || !is_solved(order / prime)));
    }
    let twisted = cube.parse_state("CORNER 1 2 3 4 5 6 7 8 1 0 0 0 0 0 0 0").unwrap();
    assert!(cube.is_cut_off(&twisted, cube.goal()));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_cubes_solution_works_on_stickers_in_space(scramble in "([UDLRFB]['2]? ){0,4}") {
        let cube = Small::new(Definition::cube(), None).unwrap();
        let instance = cube.parse_instance(&scramble).unwrap();
        check_views(&cube, &instance);
        let outcome = solve(&cube, &instance, &formula(&cube, "bound"), &SearchSettings::weighted(1.0));
        let solution: Vec<String> = outcome.moves.iter().map(|&turn| cube.show_move(turn)).collect();
        prop_assert!(Stickers::after(scramble.split_whitespace().chain(solution.iter().map(String::as_str))).is_solved());
    }
}

/// Checks that each symmetry takes every state to one that is as far from the goal, and counts them.
pub fn count_symmetries<P: Problem>(problem: &P) -> usize {
    let facts = |state: &P::State, image: &dyn Fn(u32) -> u32| {
        let mut facts = std::collections::BTreeSet::new();
        problem.facts(state, problem.goal(), |fact| facts.extend([image(fact)]));
        facts
    };
    let states = heurlab::search::enumerate(problem, &problem.instance_near_goal(0, &mut stream(1))).unwrap();
    let distances: std::collections::HashMap<_, _> =
        states.iter().map(|(state, distance)| (facts(state, &|fact| fact), distance)).collect();
    let symmetries = problem.symmetries(95);
    for (symmetry, (state, distance)) in
        symmetries.iter().flat_map(|symmetry| states.iter().step_by(7).map(move |state| (symmetry, state)))
    {
        assert_eq!(distances[&facts(state, &|fact| symmetry[fact as usize])], distance);
    }
    symmetries.len()
}

#[test]
fn symmetries_are_found_from_the_moves_and_keep_every_distance() {
    assert_eq!(Small::new(Definition::cube(), None).unwrap().symmetries(95).len(), 95);
    let two_rings = "Set A 7 1\nSolved\nEnd\nMove L\nA\n7 2 1 4 3 6 5\nEnd\nMove R\nA\n1 7 3 2 5 4 6\nEnd";
    // The rings can be swapped, and each can be turned over.
    assert_eq!(count_symmetries(&tws(two_rings)), 7);
    count_symmetries(&tws(SAMPLE));
    count_symmetries(&Small::new(Definition::pancakes(6).unwrap(), None).unwrap());
    let tiles = |rows, goal| count_symmetries(&heurlab::problem::tiles::Tiles16::new(rows, 3, goal).unwrap());
    assert_eq!(
        [tiles(3, "blank-last"), tiles(3, "spiral"), tiles(2, "blank-last"), tiles(2, "1 0 2 3 4 5")],
        [1, 7, 0, 1]
    );
}

#[test]
fn pancakes_have_their_published_counts_and_the_gap_bound() {
    let stack = Small::new(Definition::pancakes(7).unwrap(), None).unwrap();
    assert_eq!(
        layers(&stack, stack.parse_state("1,2,3,4,5,6,7").unwrap(), 99),
        [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]
    );
    check_walk_and_bound(&stack, &stack.random_instance(&mut stream(1)), 8.0);
    let state = stack.parse_state("2 1 0 6 5 3 4").unwrap();
    assert_eq!(formula(&stack, "bound").valuer().value(&stack, &state, stack.goal()), 3.0);
    let rows = Desk::new().json("solve pancake:300 --random 2");
    assert!(rows.iter().all(|row| row["outcome"] == "solved" && numbers(row["state"].as_str().unwrap()).is_sorted()));
}

const SAMPLE: &str = "Name Sample\nSet A 3 3\nSet B 4 2 # beads\nSolved\nB\n1 1 5 2\n0 0 ? 1\nEnd\n\
    Move M\nA\n2 3 1\n1 0 0\nEnd\nMoveTransformation T\nB\n1 2 3 0\n1 0 0 0\nEnd\nMove x\nA\n2 1 3\nEnd\nMoveAlias W MT\nMoveSequence MT M T2\n";

#[test]
fn twists_aliases_and_repeated_pieces_mean_what_they_do_in_twsearch() {
    let puzzle = tws(SAMPLE);
    let after = |scramble| puzzle.show_state(&puzzle.parse_state(scramble).unwrap());
    // `Move` twists the piece that leaves the first place, and `MoveTransformation` the one that arrives there.
    assert_eq!(after("M"), "A 2 3 1 0 0 1 B 1 1 5 2 0 0 ? 1");
    assert_eq!(after("T"), "A 1 2 3 0 0 0 B 1 5 2 1 1 ? 1 0");
    assert_eq!(after("T2"), "A 1 2 3 0 0 0 B 5 2 1 1 ? 1 0 1");
    assert_eq!([after("W"), after("M10 T6'"), after("x x M T T")], [(); 3].map(|()| after("M T2")));
    assert!(puzzle.profile().warnings[0].starts_with("line 19: `x`"));
    let mut names = Vec::new();
    puzzle.successors(&puzzle.parse_state("").unwrap(), puzzle.goal(), |name, _, _| names.push(puzzle.show_move(name)));
    assert_eq!(names, ["M", "M'", "T", "T'", "MT", "MT'"]);
    check_walk_and_bound(&puzzle, &puzzle.instance_near_goal(4, &mut stream(1)), 4.0);
}

#[test]
fn scrambles_and_states_read_alike_in_rows_and_in_blocks() {
    let puzzle = tws(SAMPLE);
    let starts = |text| puzzle.parse_instances(text).unwrap().iter().map(|instance| instance.start).collect::<Vec<_>>();
    let expected = starts("M\nT M'\n");
    for text in [
        "My scrambles\r\n1. M\r\n\r\n2. T, M’\r\n",
        "Scramble\nM\nT M'",
        "(M) // one\n(T M')",
        "Two scrambles\nScrambleAlg a\nM\nEnd\nScrambleAlg b\nT M'\nEnd",
        "A 2 3 1 0 0 1\nT M8",
        "Scramble one\nA\n2 3 1\n0 0 1\nEnd\nScrambleAlg two\nT\nM'\nEnd",
        "ScrambleState one\nA\n1 2 0\n0 0 1\nEnd\nScrambleAlg two\nT M' \nEnd",
    ] {
        assert_eq!(starts(text), expected, "{text}");
    }
    for (text, line) in [
        ("M\nM Q", 2),
        ("Mw T\nM", 1),
        ("MTM'\nM", 1),
        ("M\n[M, T]", 2),
        ("(M T)2", 1),
        ("M\nA 1 1 2", 2),
        ("ScrambleAlg a\nM", 1),
        ("Scramble a\nA\n1 2\nEnd", 3),
    ] {
        assert_eq!(puzzle.parse_instances(text).err().unwrap().line, line, "{text}");
    }
    let unturned = puzzle.parse_instance("x").unwrap();
    assert_eq!(
        solve(&puzzle, &unturned, &formula(&puzzle, "travel"), &SearchSettings::default()).ending,
        Ending::Unreachable
    );
}

#[test]
fn a_faulty_definition_is_refused_with_its_line() {
    let desk = Desk::new();
    for (from, to, line, cause) in [
        ("2 3 1\n", "2 3\n", 11, "3 numbers, but this has 2"),
        ("2 3 1\n", "2 3 3\n", 9, "each of its 3 places once"),
        ("1 0 0\nEnd", "1 0 3\nEnd", 12, "0 to 2"),
        ("1 0 0\nEnd", "1 0 0", 13, "`End` of the block from line 9"),
        ("Set A 3 3", "Set A 3000000 3", 2, "1 to 255"),
        ("Move x", "Move M", 19, "already"),
        ("M T2", "M Q", 23, "unknown move"),
        (&SAMPLE[SAMPLE.find("1 0 0\n").unwrap()..], "", 11, "the file ends"),
    ] {
        desk.write("bad.tws", SAMPLE.replacen(from, to, 1))
            .refuses("list bad.tws", &[&format!("bad.tws, line {line}:"), cause]);
    }
}

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn a_mangled_definition_is_read_or_refused_at_one_of_its_lines(
        text in mangled(SAMPLE, &[" ", "\n", "\nEnd\n", "\nA\n", "Move ", "?", "0", "1", "255", "127", "'", "é", "#", "\nScramble s\n", "99999999999"]),
    ) {
        let _ = tws(SAMPLE).parse_instances(&text);
        match Definition::tws("f", &text) {
            Ok(definition) => {
                let puzzle = Puzzle::<Wide>::new(definition, None).unwrap();
                exercise(&puzzle, &puzzle.instance_near_goal(5, &mut stream(1)));
            }
            Err(error) => prop_assert!((1..=text.lines().count().max(1)).contains(&error.line)),
        }
    }
}
