use std::collections::BTreeSet;

use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::sokoban::Sokoban;
use heurlab::search::{Ending, SearchSettings};
use proptest::prelude::*;

use crate::common::*;

type Place = (usize, usize);

/// The rules on plain text, with nothing pruned.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Plain<'t> {
    rows: &'t [&'t str],
    player: Place,
    boxes: BTreeSet<Place>,
}

impl<'t> Plain<'t> {
    pub fn new(rows: &'t [&'t str]) -> Self {
        Self { rows, player: Self::places(rows, "@+").into_iter().next().unwrap(), boxes: Self::places(rows, "$*") }
    }

    fn places(rows: &[&str], symbols: &str) -> BTreeSet<Place> {
        rows.iter()
            .enumerate()
            .flat_map(|(y, row)| row.match_indices(|c| symbols.contains(c)).map(move |(x, _)| (x, y)))
            .collect()
    }

    /// A capital must push, and a small letter must not.
    pub fn play(&self, letter: char) -> Option<Self> {
        let onward = |(x, y): Place| {
            [(x - 1, y), (x, y - 1), (x + 1, y), (x, y + 1)]["lurd".find(letter.to_ascii_lowercase()).unwrap()]
        };
        let is_floor = |(x, y): Place| self.rows[y].as_bytes()[x] != b'#';
        let mut next = Self { player: onward(self.player), ..self.clone() };
        let pushes = next.boxes.remove(&next.player);
        let is_legal = is_floor(next.player)
            && (!pushes || is_floor(onward(next.player)) && next.boxes.insert(onward(next.player)));
        (is_legal && pushes == letter.is_uppercase()).then_some(next)
    }

    pub fn is_solved(&self) -> bool {
        self.boxes == Self::places(self.rows, ".*+")
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_star_agrees_with_breadth_first_search_that_prunes_nothing(cells in Just("@$$..#--------------".chars().collect::<Vec<_>>()).prop_shuffle()) {
        let inner = cells.chunks(5).map(|row| format!("#{}#", String::from_iter(row)));
        let rows: Vec<String> = ["#".repeat(7)].into_iter().chain(inner).chain(["#".repeat(7)]).collect();
        let rows: Vec<&str> = rows.iter().map(String::as_str).collect();
        let (game, plain) = (Sokoban::new(), Plain::new(&rows));
        let shortest = pathfinding::prelude::bfs(&plain, |now| "lurdLURD".chars().filter_map(|letter| now.play(letter)).collect::<Vec<_>>(), Plain::is_solved);
        let outcome = solve(&game, &game.parse_instance(&rows.join("\n")).unwrap(), &formula(&game, &game.profile().admissible), &SearchSettings::weighted(1.0));
        prop_assert_eq!(outcome.ending, if shortest.is_some() { Ending::Solved } else { Ending::Unreachable });
        let end = outcome.moves.iter().try_fold(plain, |now, &step| now.play(game.show_move(step).parse().unwrap())).unwrap();
        prop_assert!(shortest.is_none_or(|path| path.len() == outcome.moves.len() + 1 && end.is_solved()));
    }

    #[test]
    fn pushes_is_the_cheapest_assignment(cells in Just("@$$$$$.....-------------------".chars().collect::<Vec<_>>()).prop_shuffle()) {
        // Away from the walls, a lone box takes its Manhattan distance in pushes.
        let inner = cells.chunks(6).map(|row| format!("#-{}-#", String::from_iter(row)));
        let edge = ["#".repeat(10), format!("#{}#", "-".repeat(8))];
        let rows: Vec<String> = edge.iter().cloned().chain(inner).chain(edge.iter().rev().cloned()).collect();
        let rows: Vec<&str> = rows.iter().map(String::as_str).collect();
        let targets = Plain::places(&rows, ".");
        let distances = Plain::places(&rows, "$").into_iter().map(|a| targets.iter().map(move |b| (a.0.abs_diff(b.0) + a.1.abs_diff(b.1)) as i32));
        let expected = pathfinding::prelude::kuhn_munkres_min(&pathfinding::matrix::Matrix::from_rows(distances).unwrap()).0;
        let game = Sokoban::new();
        let level = game.parse_instance(&rows.join("|")).unwrap();
        prop_assert_eq!(formula(&game, "pushes").valuer().value(&game, &level.start, &level.goal), f64::from(expected));
    }
}

#[test]
fn generated_levels_and_walks_can_be_solved() {
    let game = Sokoban::new();
    for seed in 0..40 {
        let (level, near) =
            (game.random_instance(&mut stream(seed)), game.instance_near_goal(seed as usize / 2, &mut stream(seed)));
        check_views(&game, &level);
        assert_eq!(
            solve(&game, &level, &formula(&game, &game.profile().built_in), &SearchSettings::default()).ending,
            Ending::Solved
        );
        let shortest = solve(&game, &near, &formula(&game, "pushes"), &SearchSettings::weighted(1.0));
        assert!(shortest.ending == Ending::Solved && shortest.effort.path_length <= seed / 2);
    }
}

#[test]
fn facts_are_the_same_in_a_level_that_is_moved_and_mirrored() {
    let game = Sokoban::new();
    let facts = |text| {
        let (level, mut facts) = (game.parse_instance(text).unwrap(), Vec::new());
        game.facts(&level.start, &level.goal, |fact| facts.push(fact));
        facts.sort_unstable();
        facts
    };
    assert_eq!(
        facts("#######|#@$-.-#|#-#*--#|#-----#|#######"),
        facts("--#######|--#-.-$@#|--#--*#-#|--#-----#|--#######")
    );
    assert_ne!(facts("#######|#@$-.-#|#-#*--#|#-----#|#######"), facts("#######|#-$-.-#|#-#*--#|#@----#|#######"));
}

const SAMPLE: &str =
    "; Two levels\n\n; 1\n'First'\n\n #####\n##@$.#\n######\nTitle: #1\n\n####\n#+*#\n#$ ###\n#    #\n######\n";

#[test]
fn levels_read_alike_in_every_spelling() {
    let game = Sokoban::new();
    let shown = |text: &str| {
        game.parse_instances(text).unwrap().iter().map(|level| game.show_state(&level.start)).collect::<Vec<_>>()
    };
    let expected = ["-#####|##@$.#|######", "####|#+*#|#$-###|#----#|######"];
    assert_eq!(shown(SAMPLE), expected);
    assert_eq!(shown(&SAMPLE.replace('\n', "  \r\n")), expected);
    assert_eq!(shown("#1\n-5#|2#pb.#|3(##)\nComment:\n#@#\nComment-End:\n:: note\n4#|#PB#|\n#b_3#|#4-#|6#"), expected);
    assert_eq!(shown(&expected.join("\n")), expected);
    assert_eq!(
        shown(&format!("##########\n# Banner #\n##########\n\nComment: see\n#@#\nComment_End:\n{SAMPLE}")),
        expected
    );
    assert_eq!(shown(&format!("1 {}\nLevel 2: \"{}\",", expected[0], expected[1])), expected);
}

#[test]
fn a_faulty_level_is_refused_with_its_line() {
    let wide = "#".repeat(200);
    for (from, to, line, cause) in [
        ("#    #\n######\n", "#    #\n", 14, "cut off"),
        ("#$ ###", "#$ ", 13, "the wall is open"),
        ("#$ ###", "#$x###", 13, "not a cell"),
        ("#$ ###", "#$$###", 11, "3 boxes and 2 targets"),
        ("#$ ###", "#$@###", 13, "second player"),
        ("##@$.#", "## $.#", 6, "no player"),
        (" #####", &wide, 6, "128 columns"),
        (" #####", "99999999999(99999999#)", 6, "128 columns"),
    ] {
        Desk::new()
            .write("bad.xsb", SAMPLE.replacen(from, to, 1))
            .refuses("solve sokoban bad.xsb", &[&format!("bad.xsb, line {line}:"), cause]);
    }
}

#[test]
fn what_is_learned_on_some_levels_carries_over_to_others() {
    let (desk, game) = (Desk::new(), Sokoban::new());
    let levels: Vec<String> =
        (0..500).map(|seed| game.show_state(&game.random_instance(&mut stream(seed)).start)).collect();
    desk.write("train.sok", levels.join("\n"))
        .json("learn sokoban --instances train.sok --developments 600000 --out e.toml");
    let [built_in, learned] = ["", "-e e.toml"]
        .map(|evaluator| mean(&desk.json(&format!("solve sokoban --random 200 {evaluator}")), "penetrance"));
    assert!(learned > built_in + 0.1, "{learned} against {built_in}");
}

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn a_mangled_level_is_read_or_refused_at_one_of_its_lines(text in mangled(SAMPLE, &[" ", "\n", "#", "*", "$.", "@", "|", "3", "(", ")", "é", ";"])) {
        let game = Sokoban::new();
        match game.parse_instances(&text) {
            Ok(levels) => levels.iter().for_each(|level| {
                exercise(&game, level);
                if !game.is_cut_off(&level.start, &level.goal) {
                    exercise(&game, &game.instance(game.walk_back(&level.goal, 5, &mut stream(1))));
                }
            }),
            Err(error) => prop_assert!((1..=text.lines().count()).contains(&error.line)),
        }
    }
}
