//! Explanations: their sums, their focus and their words.

use heurlab::evaluator::{EvaluatorSource, Formula, Purpose};
use heurlab::explain::{Explanation, Question, explain_game};
use heurlab::problem::Game;
use heurlab::problem::backgammon::Backgammon;
use heurlab::problem::checkers::Checkers;
use heurlab::problem::connect4::Connect4;
use heurlab::problem::game::{legal_moves, random_position, roll_dice};
use serde_json::Value;

use crate::common::*;

fn hierarchy<G: Game>(game: &G) -> Formula {
    let source = EvaluatorSource::from_text("concepts", "".as_ref());
    source.build(&Purpose::of_game(game), &mut stream(0)).unwrap().formula().unwrap().clone()
}

fn check_sums<G: Game>(game: &G, formula: &Formula) {
    for seed in 0..120 {
        let stream = &mut stream(seed);
        let (state, roll) = (random_position(game, 0..=130, stream), roll_dice(game, false, stream));
        let [first, .., last] = &legal_moves(game, &state, roll)[..] else { continue };
        let [made, instead] = [first, last].map(|choice| game.show_move(choice.0));
        let ask = |topic| {
            explain_game(game, &state, roll, formula, None, Question { made: Some(&made), instead: &instead, topic })
                .unwrap()
        };
        let total =
            |explanation: &Explanation| explanation.contributions.iter().map(|part| part.contribution).sum::<f64>();
        let [ours, theirs] = [first, last]
            .map(|choice| heurlab::evaluator::Evaluator::from(formula.clone()).valuer().value(game, &choice.1, &()));
        let whole = ask(None);
        assert!((total(&whole) - (ours - theirs)).abs() < 1e-9, "{whole:?}");
        let named: f64 = whole.reasons.iter().map(|reason| reason.part.contribution).sum();
        assert!((named - whole.difference).abs() <= whole.metric.max(0.2 * whole.difference.abs()), "{whole}");
        for reason in whole.reasons.iter().filter(|reason| reason.topic.is_some()).take(2) {
            let opened = ask(reason.topic);
            assert!((total(&opened) - reason.part.contribution).abs() < 1e-9, "{opened:?}");
            assert_eq!(opened.topic.unwrap().concept, reason.part.concept);
        }
    }
}

#[test]
fn contributions_add_up_to_the_difference_at_every_level() {
    let (backgammon, checkers, connect4) = (Backgammon::default(), Checkers::default(), Connect4::default());
    check_sums(&backgammon, &hierarchy(&backgammon));
    check_sums(&checkers, &hierarchy(&checkers));
    check_sums(&connect4, &hierarchy(&connect4));
    let every_operation = "if(foe_shots, own_pips / foe_shots, log(1 + own_blots)) * max(own_prime, 2)^(own_dead > 1) - abs(own_zone - 9)^2";
    check_sums(&backgammon, formula(&backgammon, every_operation).formula().unwrap());
}

/// After the first stone in column 4 or 1: `own_centre` is 1 or 0, and `foe_lines` is 62 or 66.
const SMALL: &str = r#"
    formula = "position + stones"
    significant = 1
    [concepts]
    position = { formula = "space + 0.01 * own_centre", says = "position" }
    space = { kind = "collection", formula = "keen * room + middle" }
    room = { formula = "70 - foe_lines", says = "room" }
    middle = { formula = "-3 * own_centre", says = "middle" }
    keen = { kind = "coefficient", formula = "1 + own_centre", says = "for keenness" }"#;

#[test]
fn a_worked_example_narrows_looks_inside_and_counts_the_coefficient() {
    let desk = Desk::new();
    let line = "explain connect4 --state start --move 4 --instead 1 -e h.toml";
    let answer = &desk.write("h.toml", SMALL).json(line)[0];
    // 2 × 8 against 1 × 4: the change in room at the mean keenness, and the change in keenness at the mean room.
    let reason = |reason: &Value| (reason["text"].as_str().unwrap().to_owned(), number(reason, "contribution"));
    let mut reasons: Vec<_> = answer["reasons"].as_array().unwrap().iter().map(reason).collect();
    reasons.sort_by(|a, b| a.0.cmp(&b.0));
    let expected = [
        ("much better for keenness (your centre: 1 against 0)", 6.0),
        ("much better room (their lines: 62 against 66)", 6.0),
        ("somewhat better middle (your centre: 0 against 1)", -3.0),
    ];
    assert_eq!(reasons, expected.map(|(text, size)| (text.to_owned(), size)));
    assert!(desk.run(line).out.contains("4 is very much better than 1, by 9.01. The difference lies in position."));
    desk.refuses(&format!("{line} --topic 99"), &["--topic", "from 1 to 3"]);
}

#[test]
fn it_says_when_a_move_breaks_contact_and_when_the_network_disagrees() {
    let (desk, game) = (Desk::new(), Backgammon::default());
    let (state, roll, [stays, runs]) = (0..)
        .find_map(|seed| {
            let stream = &mut stream(seed);
            let (state, roll) = (random_position(&game, 40..=120, stream), roll_dice(&game, false, stream));
            let moves = legal_moves(&game, &state, roll);
            let with = |is_race| {
                moves.iter().find(|choice| (choice.1.contact() == 0) == is_race).map(|choice| game.show_move(choice.0))
            };
            Some((heurlab::problem::Observable::show_state(&game, &state), roll, [with(false)?, with(true)?]))
        })
        .unwrap();
    let reply = desk.run(&format!(
        "explain backgammon --state {state} --dice {} --move '{stays}' --instead '{runs}'",
        game.rolls()[roll].name
    ));
    assert!(reply.out.contains(&format!("Only {runs} breaks contact")), "{}", reply.out);

    let line = "explain backgammon --state start --dice 31 --move '8/5 6/5' --instead '6/3 6/5'";
    assert_eq!(desk.json(line)[0]["network"]["agrees"], true);
    assert!(desk.run(&format!("{line} -e own_blots")).out.contains("disagrees: it prefers 8/5 6/5"));
}

#[test]
fn a_puzzle_is_explained_and_a_users_words_stay_text_on_the_page() {
    let desk = Desk::new();
    let line = "explain tiles:3x3 --state '1 2 3 4 0 6 7 5 8' --instead U";
    let answer = &desk.json(line)[0];
    assert_eq!((&answer["move"]["move"], &answer["reasons"][0]["concept"]), (&"D".into(), &"nearness".into()));
    desk.write("h.toml", "formula = 'far'\nconcepts.far = { formula = '2 * sum(home_distance)', says = '<script>x' }");
    assert!(
        desk.run(&format!("{line} -e h.toml --page p.html"))
            .out
            .contains("better <script>x (sum over home distance: 1 against 3)")
    );
    assert!(
        desk.read("p.html").contains("&lt;script&gt;x")
            && desk.read("p.html").matches("aria-label=\"Board\"").count() == 2
    );
    desk.refuses("explain tiles:3x3 --state '2 1 3 4 0 6 7 5 8' --instead U", &["cannot reach the goal"]);
    assert!(number(&desk.json("explain connect4 --state 121212 --move 1 --instead 2")[0], "difference") > 0.5);
    desk.refuses(&format!("{line} --move X"), &["--move", "legal moves are"]);
    desk.refuses(&format!("{line} --page h.toml"), &["not replaced"]);
    desk.write("h.toml", "formula = 'manhattan'\nsituation = [{ when = '1', says = '{manhatan}' }]");
    desk.refuses(&format!("{line} -e h.toml"), &["h.toml, line 2", "manhattan"]);
}
