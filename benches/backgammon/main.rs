//! Backgammon's trained network and hierarchy, beside pubeval and GNU Backgammon.
//!
//! `HEURLAB_DATA=path/to/data cargo bench --bench backgammon [-- NETWORK [HIERARCHY]]`. `GNUBG` names that program.

mod outsiders;

use std::path::{Path, PathBuf};
use std::time::Instant;

use heurlab::Result;
use heurlab::evaluator::{Evaluator, EvaluatorSource, Formula, Purpose};
use heurlab::explain::{Question, explain_game};
use heurlab::problem::backgammon::{Backgammon, Position};
use heurlab::problem::game::{find_roll, legal_moves};
use heurlab::problem::{Game, Observable};
use heurlab::random::{Stream, Streams};
use heurlab::report::{Format, match_sheet};
use heurlab::search::SearchSettings;
use heurlab::search::game::{GameSearch, Player, play_match};
use outsiders::{Gnubg, Pubeval};

const GAMES: usize = 20_000;
/// Two moves are clearly apart from this many points.
const CLEAR: f64 = 0.05;

type Seat<'s> = &'s (dyn Fn() -> Result<Box<dyn Player<Backgammon> + 's>> + Sync);

/// A position and a roll, with each move's result and GNU Backgammon's equity, the best first.
struct Decision {
    state: Position,
    roll: usize,
    moves: Vec<(Position, f64)>,
}

fn stream() -> Stream {
    Streams::new(1, "").stream("bench", 0)
}

fn unforced_decisions(game: &Backgammon, path: &Path) -> Vec<Decision> {
    let read_move = |text: &str| {
        let fields: Vec<&str> = text.split('|').collect();
        (game.parse_state(fields[1]).unwrap(), fields[2].parse().unwrap())
    };
    let read = |row: &str| {
        let [.., id, dice, _, moves] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        let mut moves: Vec<(Position, f64)> = moves.contains(';').then(|| moves.split(';').map(read_move).collect())?;
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        Some(Decision { state: game.parse_state(id).unwrap(), roll: find_roll(game, Some(dice)).unwrap(), moves })
    };
    std::fs::read_to_string(path).expect("moves.tsv").lines().skip(1).filter_map(read).collect()
}

fn mean_loss(game: &Backgammon, decisions: &[Decision], seat: Seat) -> Result<f64> {
    let (mut player, mut total) = (seat()?, 0.0);
    for Decision { state, roll, moves } in decisions {
        let (_, chosen) = player.reply(game, state, *roll, &mut stream())?;
        total += moves[0].1 - moves.iter().find(|other| other.0 == chosen).expect("a listed move").1;
    }
    Ok(total / decisions.len() as f64)
}

fn show_match<'s>(game: &Backgammon, title: &str, games: usize, [ours, theirs]: [Seat<'s>; 2]) -> Result<()> {
    let began = Instant::now();
    let points = play_match(game, games / 2, 1, || Ok([ours()?, theirs()?]), |_| {})?;
    println!("\n{title}");
    match_sheet(points.as_flattened(), Backgammon::MOST_POINTS.into(), began.elapsed().as_secs_f64())
        .write(Format::Table, std::io::stdout())
        .unwrap();
    Ok(())
}

/// Positions valued a second on one thread: each from nothing, and in play with the making of the moves.
fn speeds(game: &Backgammon, network: &Evaluator, decisions: &[Decision]) -> Result<[f64; 2]> {
    let (mut valuer, mut search) = (network.valuer(), GameSearch::new(game, network, &SearchSettings::default())?);
    let states: Vec<&Position> =
        decisions.iter().flat_map(|decision| &decision.moves).map(|(state, _)| state).collect();
    let mut best = [0.0f64; 2];
    for _ in 0..10 {
        let began = Instant::now();
        std::hint::black_box(states.iter().map(|state| valuer.value(game, state, &())).sum::<f64>());
        best[0] = best[0].max(states.len() as f64 / began.elapsed().as_secs_f64());
        let (began, before) = (Instant::now(), search.tally());
        decisions
            .iter()
            .try_for_each(|decision| search.choose(&decision.state, decision.roll, &mut stream()).map(drop))?;
        best[1] = best[1].max((search.tally() - before).valued as f64 / began.elapsed().as_secs_f64());
    }
    Ok(best)
}

/// Compares GNU Backgammon's best move with each that is clearly worse, and explains the nearest of those.
fn show_explanations(game: &Backgammon, hierarchy: &Formula, decisions: &[Decision]) -> Result<()> {
    let evaluator = Evaluator::from(hierarchy.clone());
    let (mut valuer, mut agreements, mut carried) = (evaluator.valuer(), [const { Vec::new() }; 3], Vec::new());
    let (mut reasons, mut worst_remainder) = (0, 0.0f64);
    for Decision { state, roll, moves } in decisions {
        let values: Vec<f64> = moves.iter().map(|(state, _)| valuer.value(game, state, &())).collect();
        for better in 0..moves.len() {
            for (nearness, worse) in
                (better..moves.len()).filter(|&worse| moves[better].1 - moves[worse].1 >= CLEAR).enumerate()
            {
                let kinds = 1 + usize::from(better == 0) + usize::from(better == 0 && nearness == 0);
                agreements[..kinds].iter_mut().for_each(|list| list.push(values[better] > values[worse]));
                if kinds < 3 {
                    continue;
                }
                let legal = legal_moves(game, state, *roll);
                let [made, instead] = [better, worse]
                    .map(|place| game.show_move(legal.iter().find(|legal| legal.1 == moves[place].0).unwrap().0));
                let explanation = explain_game(
                    game,
                    state,
                    *roll,
                    hierarchy,
                    None,
                    Question { made: Some(&made), instead: &instead, topic: None },
                )?;
                let named: f64 = explanation.reasons.iter().map(|reason| reason.part.contribution).sum();
                let all: f64 = explanation.contributions.iter().map(|part| part.contribution).sum();
                worst_remainder = worst_remainder.max((all - explanation.difference).abs());
                carried.push((named - explanation.difference).abs() <= 0.2 * explanation.difference.abs());
                reasons += explanation.reasons.len();
            }
        }
    }
    let share = |list: &[bool]| {
        format!("{:.1}% of {}", 100.0 * list.iter().filter(|&&yes| yes).count() as f64 / list.len() as f64, list.len())
    };
    println!("\nWhere two moves are {CLEAR} apart, the hierarchy agrees on:");
    for (list, kind) in
        agreements.iter().zip(["all pairs", "the best move and another", "the best move and the nearest"])
    {
        println!("  {kind}: {}", share(list));
    }
    let reasons = reasons as f64 / carried.len() as f64;
    println!("Of those last, {reasons:.1} reasons come within 20% of the difference in {}.", share(&carried));
    println!("The contributions miss the difference by at most {worst_remainder:.0e}.");
    Ok(())
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("HEURLAB_DATA").map(|folder| PathBuf::from(folder).join("backgammon")) else {
        println!("HEURLAB_DATA must name the folder of public data.");
        return Ok(());
    };
    let (game, names) =
        (&Backgammon::default(), std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect::<Vec<_>>());
    let evaluator = |place: usize, usual| {
        EvaluatorSource::from_text(names.get(place).map_or(usual, String::as_str), Path::new(""))
            .build(&Purpose::of_game(game), &mut stream())
    };
    let (network, hierarchy) = (evaluator(0, "built-in")?, evaluator(1, "concepts")?);
    let (decisions, weights) =
        (unforced_decisions(game, &data.join("moves.tsv")), Pubeval::read(&data.join("pubeval_weights.tsv")));
    let by_network: Seat = &|| Ok(Box::new(GameSearch::new(game, &network, &SearchSettings::default())?));
    let by_hierarchy: Seat = &|| Ok(Box::new(GameSearch::new(game, &hierarchy, &SearchSettings::default())?));
    let looking_ahead: Seat = &|| Ok(Box::new(GameSearch::new(game, &network, &SearchSettings::to_depth(2))?));
    let pubeval: Seat = &|| Ok(Box::new(weights.clone()));
    let gnubg: Seat =
        &|| Ok(Box::new(Gnubg::start().map_err(|cause| heurlab::Error::Failed(format!("gnubg: {cause}")))?));

    let [afresh, in_play] = speeds(game, &network, &decisions)?;
    println!("Positions a second on one thread: {in_play:.0} in play, and {afresh:.0} each from nothing.");
    let their_speed = Gnubg::speed();
    their_speed.inspect(|speed| {
        println!(
            "GNU Backgammon's calibrate: {speed:.0}. The ratios are {:.1} and {:.1}.",
            in_play / speed,
            afresh / speed
        )
    });
    println!("\nEquity lost for each of {} unforced moves:", decisions.len());
    for (name, seat) in [("network", by_network), ("hierarchy", by_hierarchy), ("pubeval", pubeval)] {
        println!("  {name}: {:.4}", mean_loss(game, &decisions, seat)?);
    }
    hierarchy.formula().map_or(Ok(()), |hierarchy| show_explanations(game, hierarchy, &decisions))?;
    show_match(game, "The network against pubeval", GAMES, [by_network, pubeval])?;
    show_match(game, "The hierarchy against pubeval", GAMES, [by_hierarchy, pubeval])?;
    if their_speed.is_none() {
        println!("\nGNU Backgammon was not found, so its matches are left out.");
        return Ok(());
    }
    show_match(game, "The network against GNU Backgammon, neither looking ahead", GAMES / 2, [by_network, gnubg])?;
    show_match(
        game,
        "The network at depth 2 against GNU Backgammon with no lookahead",
        GAMES / 10,
        [looking_ahead, gnubg],
    )
}
