//! The rules and notations of the games, and the commands that play and learn them.

use std::collections::BTreeSet;

use heurlab::problem::backgammon::Backgammon;
use heurlab::problem::checkers::Checkers;
use heurlab::problem::connect4::Connect4;
use heurlab::problem::game::{count_lines, find_move, find_roll, legal_moves, random_position, roll_dice};
use heurlab::problem::{FactChanges, Game, Observable};
use proptest::prelude::*;

use crate::common::*;
use crate::public_data::data;

/// Texts read back, facts follow their changes, and every feature is a number.
fn check_position<G: Game>(game: &G, state: &G::State, roll: usize) {
    let text = game.show_state(state);
    assert_eq!(game.show_state(&game.parse_state(&text).unwrap()), text);
    assert!((0..game.profile().features.len()).all(|feature| game.measure(feature, state, &()).is_finite()));
    let facts = |state: &G::State, more: &[u32]| {
        let mut facts = more.to_vec();
        game.facts(state, &(), |fact| facts.push(fact));
        facts.sort_unstable();
        assert!(facts.iter().all(|&fact| (fact as usize) < game.profile().facts));
        facts
    };
    for (name, child) in legal_moves(game, state, roll) {
        assert!(
            find_move(game, state, roll, &game.show_move(name)).unwrap().1 == child,
            "{} in {text}",
            game.show_move(name)
        );
        let mut changes = FactChanges::default();
        game.fact_changes(state, &child, &(), &mut changes);
        assert_eq!(facts(state, &changes.gained), facts(&child, &changes.lost));
    }
}

fn check_random_position<G: Game>(game: &G, seed: u64) {
    let stream = &mut stream(seed);
    check_position(game, &random_position(game, 0..=150, stream), roll_dice(game, false, stream));
}

fn check_mangled<G: Game>(game: &G, text: &str) {
    game.parse_states(text)
        .into_iter()
        .flatten()
        .chain(game.parse_state(text))
        .for_each(|state| check_position(game, &state, 0));
}

const PDN: &str = "[Event \"A\"]\n[FEN \"W:W18,K10,21-24:B1-3,K30\"]\n1... 18-15 {é} 2. 1-5 (2. 2-6) 10-14 *\n\n[Event \"B\"]\n1. 11-15 22-18 2. 15x22 1-0";

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn random_positions_read_back(seed: u64) {
        check_random_position(&Connect4::default(), seed);
        check_random_position(&Checkers::default(), seed);
        check_random_position(&Backgammon::default(), seed);
    }

    #[test]
    fn mangled_games_never_panic(
        pdn in mangled(PDN, &["K", "32", ":", "(", "]", "x", "-", "é", "0"]),
        id in mangled("4HPwATDgc/ABMA", &["/", "A", "w", "+", "f"]),
        play in mangled("bar/22* 13/10(2) 6/off", &["25", "0", "(", "/", "24", "é"]),
        columns in mangled("4453 -2\n77777 3", &["7", "0", " ", "é", "\n"]),
    ) {
        let backgammon = Backgammon::default();
        check_mangled(&Checkers::default(), &pdn);
        check_mangled(&Connect4::default(), &columns);
        check_mangled(&backgammon, &id);
        prop_assert!(find_move(&backgammon, &backgammon.start(), 20, &play).is_ok_and(|(_, next)| next != backgammon.start())
            || find_move(&backgammon, &backgammon.start(), 20, &play).is_err_and(|why| why.contains("The legal moves are")));
    }

    #[test]
    fn the_count_of_shots_is_that_of_the_rolls_with_a_play_that_hits(seed: u64) {
        let game = Backgammon::default();
        let state = random_position(&game, 1..=80, &mut stream(seed));
        let hits = |roll| legal_moves(&game, &state, roll).iter().any(|(play, _)| game.show_move(*play).contains('*'));
        let rolls: f64 = game.rolls().iter().enumerate().filter(|(roll, _)| hits(*roll)).map(|(_, roll)| 36.0 * roll.chance).sum();
        // The count leaves aside that both dice must be played, which now and then rules a hit out.
        let counted = formula(&game, "foe_shots").valuer().value(&game, &state, &());
        prop_assert!((0.0..=4.0).contains(&(counted - rolls.round())), "{counted} against {rolls} in {}", game.show_state(&state));
    }
}

#[test]
fn checkers_has_the_published_numbers_of_lines() {
    let game = Checkers::default();
    assert_eq!([1, 5, 8].map(|depth| count_lines(&game, &game.start(), depth, false)), [7, 7361, 845_931]);
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn checkers_has_aart_biks_counts_to_depth_11() {
    let (game, counts) = (Checkers::default(), std::fs::read_to_string(data("checkers/perft.tsv")).unwrap());
    let counts: Vec<u64> = counts.lines().skip(1).take(11).map(|row| numbers(row)[1] as u64).collect();
    assert_eq!((1..=11).map(|depth| count_lines(&game, &game.start(), depth, false)).collect::<Vec<_>>(), counts);
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn backgammon_has_gnu_backgammons_moves_and_reads_its_names_for_them() {
    let (game, rows) = (Backgammon::default(), std::fs::read_to_string(data("backgammon/moves.tsv")).unwrap());
    for row in rows.lines().skip(1) {
        let [.., id, dice, _, moves] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let (state, roll) = (game.parse_state(id).unwrap(), find_roll(&game, Some(dice)).unwrap());
        let ours = legal_moves(&game, &state, roll);
        if moves == "-" {
            assert_eq!(ours.iter().map(|choice| game.show_move(choice.0)).collect::<Vec<_>>(), ["pass"]);
            continue;
        }
        let theirs: Vec<Vec<&str>> = moves.split(';').map(|text| text.split('|').collect()).collect();
        let results: BTreeSet<String> = ours.iter().map(|choice| game.show_state(&choice.1)).collect();
        assert_eq!(
            (ours.len(), results),
            (theirs.len(), theirs.iter().map(|fields| fields[1].to_owned()).collect()),
            "{id} {dice}"
        );
        for fields in theirs {
            assert_eq!(game.show_state(&find_move(&game, &state, roll, fields[0]).unwrap().1), fields[1]);
        }
    }
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn connect_four_has_every_score_of_ponss() {
    for set in ["L3_R1", "L2_R1", "L1_R1", "L2_R2"] {
        let file = data(&format!("connect4/Test_{set}"));
        let scores: Vec<f64> = std::fs::read_to_string(&file)
            .unwrap()
            .lines()
            .map(|row| row.split(' ').nth(1).unwrap().parse().unwrap())
            .collect();
        let rows = Desk::new().json(&format!("solve connect4 '{file}'"));
        assert_eq!(rows.iter().map(|row| number(row, "value")).collect::<Vec<_>>(), scores);
    }
}

#[test]
fn backgammon_scores_gammons_and_backgammons() {
    let desk = Desk::new();
    // The mover has one checker left. The other has one off, none off, or none off and one on the bar.
    for (id, points) in [("4P8HAIAAAAAAAA", 1.0), ("4P8PAAABAAAAAA", 2.0), ("4P8HAEABAAAAAA", 3.0)] {
        let game = Backgammon::default();
        let state = game.parse_state(id).unwrap();
        let [other, mover] = state.checkers();
        assert_eq!(
            (mover[0], other[0] > 0, other[19..].iter().any(|&count| count > 0)),
            (14, points == 1.0, points == 3.0)
        );
        let row = &desk.json(&format!("solve backgammon --state {id} --dice 65"))[0];
        assert_eq!((number(row, "value"), row["outcome"].as_str()), (points, Some("solved")));
    }
}

#[test]
fn positions_are_read_as_people_write_them() {
    let desk = Desk::new();
    let same = |game: &str, clean: &str, others: &[&str]| {
        let solve =
            |text: &str| without_times(desk.write("p.txt", text).json(&format!("solve {game} p.txt --depth 1")));
        others.iter().for_each(|other| assert_eq!(solve(other), solve(clean), "{other}"));
    };
    same("connect4", "4453\n12", &["\u{feff}columns,score\r\n4453,-2\r\n\r\n12,1\r\n", "4 4 5 3\n1 2", "4,4,5,3\n1,2"]);
    same(
        "checkers",
        "W:W21,23-32:B1-10,12,22\nB:WK5:B9",
        &[
            "1. 11-15 22-18 2. 15x22\nb : b9 : wk5.",
            "My games\n[Event \"A\"]\n1. 11-15 {a} 22-18 (1... 23-19) ; b\n2. 15x22 *\n[FEN \"B:WK5:B9\"]",
        ],
    );
    same(
        "backgammon",
        "4HPwATDgc/ABMA",
        &[
            "Position ID\r\n\"4HPwATDgc/ABMA\"\r\n",
            "4HPwATDgc/ABMA:cAkAAAAAAAAA",
            "Position ID: 4HPwATDgc/ABMA",
            "start",
        ],
    );
}

#[test]
fn an_illegal_move_or_position_says_why_and_lists_the_legal_moves() {
    let desk = Desk::new();
    desk.refuses("moves connect4 --state 4444444", &["move 7", "full", "3, 5, 2, 6, 1, 7"]);
    desk.refuses("moves connect4 --state 12121213", &["move 8", "game is over"]);
    desk.refuses("moves checkers --state '11-15 22-18 9-13'", &["Black must capture", "15x22"]);
    desk.write("t.txt", "4445555422l\n44455554221").refuses("solve connect4 t.txt", &["t.txt, line 1", "move 11"]);
    desk.refuses("moves checkers --state B:W1:B5", &["square 1 would be a king"]);
    desk.write("g.pdn", "[Event \"A\"]\n1. 11-15\n23-20 *")
        .refuses("solve checkers g.pdn", &["g.pdn, line 3", "cannot go there", "23-19"]);
    desk.refuses("moves backgammon --state 4HPwATDgc/ABM --dice 31", &["14 characters"]);
    desk.refuses("moves backgammon --state ////ATDgc/ABMA --dice 31", &["more than 15"]);
    desk.refuses("moves backgammon --state start", &["--dice"]);
    desk.refuses("moves backgammon --state start --dice 71", &["--dice", "71"]);
    desk.refuses(
        "explain backgammon --state start --dice 51 --instead '24/19 6/5'",
        &["point 19 is blocked", "13/8 6/5"],
    );
    desk.refuses("solve checkers --state start --search exact", &["too large"]);
    desk.refuses("solve connect4 --state 4 --path-weight 1", &["--path-weight"]);
    desk.refuses("solve tiles:3x3 --random 1 --depth 3", &["--depth", "game"]);
    desk.refuses("play cube --against random", &["puzzle"]);
    desk.refuses("learn checkers --method depth-fit --out e.toml", &["for puzzles", "td"]);
    desk.refuses("learn tiles:3x3 --method td --out e.toml", &["for games"]);
}

#[test]
fn a_match_is_paired_and_the_same_on_any_threads() {
    let desk = Desk::new();
    let mirror = &desk.json("play backgammon --against built-in --games 40")[0];
    assert_eq!(["points", "points_low", "score_high"].map(|field| number(mirror, field)), [0.0, 0.0, 0.5]);
    let [one, three] = [1, 3].map(|threads| {
        without_times(desk.json(&format!("play checkers --against material --games 41 --depth 2 --threads {threads}")))
    });
    assert_eq!(one, three);
    assert_eq!(["wins", "draws", "losses"].map(|field| number(&one[0], field)).iter().sum::<f64>(), 41.0);
    assert!(number(&one[0], "score_low") > 0.7);
}

#[test]
fn a_person_is_told_of_a_bad_move_and_can_win() {
    let reply = Desk::new().run_typing("play connect4 --against human --state 445533 --format csv", "9\n2\n");
    assert!(reply.err.contains("from 1 to 7") && reply.err.contains("You win 1 point"), "{}", reply.err);
    assert!(reply.out.lines().nth(1).unwrap().starts_with("1,0,0,1,"));
    assert_eq!(Desk::new().run_typing("play backgammon --against human", "moves\n").code, 0);
}

#[test]
fn each_way_of_learning_a_game_beats_its_start_and_saves_what_it_learned() {
    let desk = Desk::new();
    for (game, method, budget, gain) in [
        ("backgammon", "td", "6e6", 1.5),
        ("connect4", "lookahead --set search.depth=2", "3e6", 0.3),
        ("connect4", "spsa --set search.depth=2", "3e6", 0.2),
        ("connect4", "imitate --set search.depth=1 --set evaluator={}", "1e6", 0.3),
        ("connect4", "rote --set search.depth=1 --set method.depth=3", "1e7", 0.0),
    ] {
        let rows = desk.json(&format!("learn {game} --method {method} --developments {budget} --out e.toml"));
        assert!(number(&rows[1], "points") > number(&rows[0], "points") + gain, "{method}: {rows:?}");
        let depth = if method.contains("search.depth=2") { 2 } else { 1 };
        let again = format!("problem = '{game}'\nevaluator = 'e.toml'\nsearch.depth = {depth}");
        assert_eq!(
            desk.write("again.toml", again).json(&format!("run again.toml --out r{budget}{}", &method[..2]))[0]["points"],
            rows[1]["points"]
        );
    }
}

#[test]
fn an_experiment_on_a_game_is_the_same_on_any_threads_and_has_its_own_measures() {
    let experiment = "problem = 'checkers'\nbudget.developments = 200_000\nsearch.depth = 2\n\
        test = [{ random = 6, against = 'random' }, { positions = 5, exact = true }]\n\
        method = ['auto', 'rote', 'lookahead', { name = 'td', evaluator = 'network' }]";
    let desk = Desk::new();
    let [one, three] = [1, 3].map(|threads| {
        without_times(
            desk.write("e.toml", experiment).json(&format!("run e.toml --out r{threads} --threads {threads}")),
        )
    });
    assert_eq!(one, three);
    assert!(number(&one[0], "score") > 0.8 && one[0]["depth_gain"].is_null() && one[1]["points"].is_null());
    assert!(desk.read("r1/index.html").contains("Points for each game"));
    desk.refuses("run e.toml --out r1 --set against=own_men", &["different run"]);
    desk.refuses("run e.toml --set method.0.merit=penetrance", &["merit", "points"]);
}
