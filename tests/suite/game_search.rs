//! The searches of games, against a plain minimax on random trees and on the real games.

use heurlab::evaluator::{Evaluator, Formula};
use heurlab::problem::checkers::Checkers;
use heurlab::problem::connect4::Connect4;
use heurlab::problem::game::{Choices, Roll, count_lines, legal_moves, random_position};
use heurlab::problem::{Feature, Game, Observable, Profile};
use heurlab::search::game::GameSearch;
use heurlab::search::{Algorithm, MoveOrder, SearchSettings};
use proptest::prelude::*;
use rand::Rng;

use crate::common::*;

/// A random game. A position is a ply and one of a few numbers, so that many lines meet.
struct Thicket {
    profile: Profile,
    seed: u64,
    rolls: Vec<Roll>,
}

impl Thicket {
    const LAST_PLY: u64 = 7;

    fn new(seed: u64, has_dice: bool) -> Self {
        let rolls = [0.25, 0.75].map(|chance| Roll { name: chance.to_string(), chance, can_open: true });
        let profile = Profile::new("thicket", vec![Feature::whole("guess", "")], 0);
        Self { profile, seed, rolls: if has_dice { rolls.into() } else { Vec::new() } }
    }

    fn draw(&self, (ply, number): (u64, u64), purpose: u64, below: u64) -> u64 {
        stream(self.seed ^ ply << 32 ^ number << 40 ^ purpose << 48).random_range(0..below)
    }
}

impl Observable for Thicket {
    type State = (u64, u64);
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.profile
    }
    fn measure(&self, _: usize, &state: &Self::State, _: &()) -> f64 {
        self.draw(state, 0, 9) as f64 / 4.0 - 1.0
    }
    fn facts(&self, _: &Self::State, _: &(), _: impl FnMut(u32)) {}
    fn parse_state(&self, _: &str) -> Result<Self::State, String> {
        Ok(self.start())
    }
    fn show_state(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }
}

impl Game for Thicket {
    type Move = u64;
    const MOST_POINTS: i32 = 3;
    const IS_SOLVABLE: bool = true;

    fn start(&self) -> Self::State {
        (0, 0)
    }
    fn result(&self, &state: &Self::State) -> Option<i32> {
        (state.0 == Self::LAST_PLY || state.0 > 1 && self.draw(state, 1, 12) == 0)
            .then(|| self.draw(state, 2, 7) as i32 - 3)
    }
    fn moves(&self, &state: &Self::State, roll: usize, choices: &mut Choices<Self>) {
        choices.extend(
            (0..=self.draw(state, 3, 4))
                .map(|name| (name, (state.0 + 1, self.draw(state, 10 + 2 * name + roll as u64, 20)))),
        );
    }
    fn show_move(&self, name: u64) -> String {
        name.to_string()
    }
    fn rolls(&self) -> &[Roll] {
        &self.rolls
    }
    fn is_quiet(&self, &state: &Self::State) -> bool {
        self.draw(state, 4, 5) > 0
    }
}

/// For the player to move, with a score counting `win` times over.
fn minimax<G: Game>(game: &G, evaluator: &Evaluator, state: &G::State, depth: u32, win: f64) -> f64 {
    let best = |roll| {
        let values = legal_moves(game, state, roll)
            .into_iter()
            .map(|(_, child)| -minimax(game, evaluator, &child, depth.saturating_sub(1), win));
        values.fold(f64::MIN, f64::max)
    };
    match game.result(state) {
        Some(score) => -win * f64::from(score),
        None if depth == 0 && game.is_quiet(state) => -evaluator.valuer().value(game, state, &()),
        None if game.rolls().is_empty() => best(0),
        None => game.rolls().iter().enumerate().map(|(place, roll)| roll.chance * best(place)).sum(),
    }
}

fn every_search(depth: u32) -> Vec<SearchSettings> {
    let mut all = vec![SearchSettings { name: Algorithm::Minimax, ..SearchSettings::to_depth(depth) }];
    for ordering in [MoveOrder::Evaluator, MoveOrder::Given, MoveOrder::Random, MoveOrder::Best].map(Some) {
        for (table, tree) in [(false, None), (true, None), (true, Some(3))] {
            all.push(SearchSettings {
                ordering,
                table: Some(table),
                tree,
                deepen: Some(false),
                ..SearchSettings::to_depth(depth)
            });
        }
    }
    all
}

fn check_against_minimax<G: Game>(game: &G, text: &str, state: &G::State, depth: u32) {
    let evaluator = Evaluator::from(Formula::parse(text, game.profile()).unwrap());
    let win = if game.rolls().is_empty() { 1000.0 } else { 1.0 };
    let expected = minimax(game, &evaluator, state, depth, win);
    for settings in every_search(depth) {
        let found = GameSearch::new(game, &evaluator, &settings).unwrap().analyse(state, None).unwrap();
        let value = found.worth.value * if found.worth.is_proved { win } else { 1.0 };
        assert!((value - expected).abs() < 1e-9, "{value} is not {expected} with {settings:?}");
        found
            .line
            .first()
            .inspect(|(_, child)| assert_eq!(-minimax(game, &evaluator, child, depth - 1, win), expected));
    }
    // Deepening stops at the first sure result, so only its guesses need agree.
    let deepening = SearchSettings { deepen: Some(true), table: Some(true), ..SearchSettings::to_depth(depth) };
    let worth = GameSearch::new(game, &evaluator, &deepening).unwrap().analyse(state, None).unwrap().worth;
    assert!(if worth.is_proved { worth.value * expected >= 0.0 } else { (worth.value - expected).abs() < 1e-9 });
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn alpha_beta_equals_minimax_on_random_trees(seed: u32, depth in 1..7u32, has_dice: bool) {
        let game = Thicket::new(seed.into(), has_dice);
        check_against_minimax(&game, "guess", &game.start(), if has_dice { depth.min(3) } else { depth });
    }

    #[test]
    fn an_exact_search_equals_minimax_to_the_end_and_its_line_gets_that_score(seed: u32, tree in 1..100usize) {
        let game = Thicket::new(seed.into(), false);
        let evaluator = Evaluator::from(Formula::parse("guess", game.profile()).unwrap());
        check_exact(&game, &evaluator, &game.start(), tree);
    }

    #[test]
    fn connect_fours_shortcuts_change_no_score(seed: u64, plies in 30..41u32) {
        let game = Connect4::default();
        let mut stream = stream(seed);
        let late = std::iter::repeat_with(|| random_position(&game, plies..=plies, &mut stream)).find(|state| game.show_state(state).len() >= 30);
        check_exact(&game, &formula(&game, "own_threats"), &late.unwrap(), 1 << 16);
    }
}

fn check_exact<G: Game>(game: &G, evaluator: &Evaluator, state: &G::State, tree: usize) {
    let found =
        GameSearch::new(game, evaluator, &SearchSettings::exact().capped(tree)).unwrap().analyse(state, None).unwrap();
    assert_eq!((found.worth.value, found.worth.is_proved), (minimax(game, evaluator, state, 99, 1.0), true));
    let last_movers = f64::from(game.result(&found.line.last().unwrap().1).unwrap());
    assert_eq!(if found.line.len() % 2 == 1 { last_movers } else { -last_movers }, found.worth.value);
}

#[test]
fn alpha_beta_equals_minimax_in_the_real_games() {
    let (checkers, connect4) = (Checkers::default(), Connect4::default());
    for seed in 0..12 {
        check_against_minimax(
            &checkers,
            "material + own_centre / 8",
            &random_position(&checkers, 0..=60, &mut stream(seed)),
            4,
        );
        check_against_minimax(
            &connect4,
            "own_lines - foe_lines",
            &random_position(&connect4, 0..=20, &mut stream(seed)),
            4,
        );
    }
}

#[test]
fn the_best_order_visits_knuth_and_moores_least_tree() {
    // No line of 5 plies from the start ends the game or fills a column, and no two leaves tie by accident.
    let (game, depth) = (Connect4::default(), 5);
    let evaluator = formula(&game, "own_lines - foe_lines");
    let ends = |ordering| {
        let settings =
            SearchSettings { ordering: Some(ordering), table: Some(false), ..SearchSettings::to_depth(depth) };
        let tally = GameSearch::new(&game, &evaluator, &settings).unwrap().analyse(&game.start(), None).unwrap().tally;
        tally.generated + 1 - tally.developed
    };
    assert_eq!(ends(MoveOrder::Best), 7 * 7 * 7 + 7 * 7 - 1);
    assert!((500..count_lines(&game, &game.start(), depth, true) / 3).contains(&ends(MoveOrder::Random)));
}
