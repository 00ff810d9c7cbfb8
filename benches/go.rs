//! Reading in Go on the public cases, beside GNU Go's recorded nodes.
//!
//! `HEURLAB_DATA=path/to/data cargo bench --bench go [-- EVALUATOR...]`

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use heurlab::Result;
use heurlab::evaluator::{Evaluator, EvaluatorSource, Purpose};
use heurlab::problem::Observable;
use heurlab::problem::go::{Aim, Board, Go, show_move};
use heurlab::random::Streams;
use heurlab::report::statistics::{median, quantiles};
use heurlab::search::reading::{Fate, Reader, USUAL_LIMIT};
use rayon::prelude::*;

type Row = HashMap<String, String>;

fn table(folder: &Path, name: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(folder.join(name)).expect(name);
    let mut rows = text.lines().map(|row| row.split('\t').map(str::to_owned));
    let names = rows.next().expect("a header");
    rows.map(|row| names.clone().zip(row).collect()).collect()
}

struct Answer<'r> {
    row: &'r Row,
    /// `None` if it gave up.
    is_right: Option<bool>,
    nodes: f64,
    seconds: f64,
}

fn answer<'r>(go: &Go, evaluator: &Evaluator, row: &'r Row, positions: &[Row]) -> Result<Answer<'r>> {
    let text = &positions.iter().find(|position| position["pos"] == row["pos"]).expect("its position")["board"];
    let board = Board::parse(text).unwrap().with_turn(row["to_move"].parse().unwrap());
    let vertex = |column: &str| board.vertex(&row[column]).unwrap();
    let aim = if row.contains_key("own") {
        Aim::Race([vertex("own"), vertex("opp")])
    } else {
        Aim::Capture(vertex("target"))
    };
    let (guide, began) = (Reader::guide(evaluator, aim.name())?, Instant::now());
    let reading = Reader::new(go, &guide, USUAL_LIMIT).read(&board, aim)?;
    let expected = match row["result"].as_str() {
        "win" | "1" => Fate::Win,
        "loss" | "0" => Fate::Loss,
        "seki_or_both_live" => Fate::Seki,
        _ => Fate::Ko,
    };
    let (first, accepted) = (show_move(reading.line.first().copied().flatten()), &row["accepted_moves"]);
    let is_accepted =
        ["any", "-"].contains(&accepted.as_str()) || accepted.split(',').any(|good| good.eq_ignore_ascii_case(&first));
    let is_right = (reading.fate != Fate::Unknown).then_some(reading.fate == expected && is_accepted);
    Ok(Answer { row, is_right, nodes: reading.generated as f64, seconds: began.elapsed().as_secs_f64() })
}

fn show<'a>(title: &str, answers: impl Iterator<Item = &'a Answer<'a>> + Clone) {
    let count = |kind| answers.clone().filter(|answer| answer.is_right == kind).count();
    let theirs = |answer: &Answer| {
        answer.row.get("reading_nodes2").unwrap_or(&answer.row["reading_nodes"]).parse().unwrap_or(f64::NAN)
    };
    println!(
        "  {title}: {} right, {} wrong, {} unknown; median nodes {}, and GNU Go's {}; slowest {:.2} s",
        count(Some(true)),
        count(Some(false)),
        count(None),
        median(answers.clone().map(|answer| answer.nodes)),
        median(answers.clone().map(theirs)),
        quantiles(answers.clone().map(|answer| answer.seconds), [1.0])[0],
    );
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("HEURLAB_DATA").map(|folder| PathBuf::from(folder).join("go")) else {
        println!("HEURLAB_DATA must name the folder of public data.");
        return Ok(());
    };
    let [positions, races, mut captures] =
        ["positions.tsv", "semeai.tsv", "ladders.tsv"].map(|name| table(&data, name));
    captures.retain(|row| row["id"].starts_with("reading"));
    let (go, given) =
        (Go::default(), std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect::<Vec<_>>());
    for name in if given.is_empty() { vec!["built-in".into(), "0".into()] } else { given } {
        let source = EvaluatorSource::from_text(&name, Path::new(""));
        let evaluator = source.build(&Purpose::without_goal(go.profile()), &mut Streams::new(1, "").stream("", 0))?;
        let answers: Vec<Answer> = races
            .par_iter()
            .chain(&captures)
            .map(|row| answer(&go, &evaluator, row, &positions))
            .collect::<Result<_>>()?;
        let (races, captures) = answers.split_at(races.len());
        let small = races.iter().filter(|answer| answer.row["small"] == "1");
        println!("{name}");
        show("small races", small.clone());
        show("small races that are seki", small.filter(|answer| answer.row["result"].starts_with("seki")));
        show("all races", races.iter());
        show("captures", captures.iter());
    }
    Ok(())
}
