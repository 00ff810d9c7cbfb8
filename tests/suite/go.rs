//! Go: the rules, SGF, and reading, against the theory of races and against GNU Go.

use std::collections::BTreeSet;

use heurlab::evaluator::{Evaluator, EvaluatorSource, Purpose};
use heurlab::problem::Observable;
use heurlab::problem::go::{Aim, Board, Colour, Go, parse_sgf, read_sgf};
use heurlab::search::reading::{Fate, Reader, Reading, USUAL_LIMIT};
use proptest::prelude::*;

use crate::common::*;
use crate::public_data::data;

fn built_in(go: &Go) -> Evaluator {
    EvaluatorSource::from_text("built-in", "".as_ref())
        .build(&Purpose::without_goal(go.profile()), &mut stream(0))
        .unwrap()
}

/// Reads, and checks that the line is legal and that a capture at its end is real.
fn read(go: &Go, evaluator: &Evaluator, board: &Board, aim: Aim) -> Reading {
    let reading =
        Reader::new(go, &Reader::guide(evaluator, aim.name()).unwrap(), USUAL_LIMIT).read(board, aim).unwrap();
    assert_eq!(reading.line.iter().try_fold(*board, |board, &point| board.after(point)), Some(reading.end));
    reading
}

/// The rules again, on rows of characters.
fn play_plainly(rows: &[Vec<char>], [column, row]: [usize; 2], stone: char) -> Option<Vec<Vec<char>>> {
    let size = rows.len();
    let beside = move |[x, y]: [usize; 2]| {
        [[x + 1, y], [x.wrapping_sub(1), y], [x, y + 1], [x, y.wrapping_sub(1)]]
            .into_iter()
            .filter(move |&[x, y]| x < size && y < size)
    };
    let smothered = |rows: &[Vec<char>], start: [usize; 2]| {
        let (mut string, mut waiting) = (BTreeSet::from([start]), vec![start]);
        while let Some(point) = waiting.pop() {
            waiting.extend(
                beside(point).filter(|&[x, y]| rows[y][x] == rows[start[1]][start[0]] && string.insert([x, y])),
            );
        }
        if string.iter().flat_map(|&point| beside(point)).any(|[x, y]| rows[y][x] == '.') {
            BTreeSet::new()
        } else {
            string
        }
    };
    let mut rows = (rows[row][column] == '.').then(|| rows.to_vec())?;
    rows[row][column] = stone;
    for [x, y] in beside([column, row]) {
        if ![stone, '.'].contains(&rows[y][x]) {
            smothered(&rows, [x, y]).into_iter().for_each(|[x, y]| rows[y][x] = '.');
        }
    }
    smothered(&rows, [column, row]).is_empty().then_some(rows)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn captures_suicide_and_ko_agree_with_a_plain_board(size in prop::sample::select(vec![3, 5, 19]), moves in prop::collection::vec((0..19usize, 0..19usize), 600)) {
        let text = |rows: &[Vec<char>]| rows.iter().rev().map(String::from_iter).collect::<Vec<_>>().join("/");
        let mut rows = vec![vec!['.'; size]; size];
        let mut board = Board::parse(&text(&rows)).unwrap();
        let vertex = |board: &Board, [x, y]: [usize; 2]| board.vertex(&format!("{}{}", &"ABCDEFGHJKLMNOPQRST"[x..=x], y + 1)).unwrap();
        for (x, y) in moves {
            let (point, [ours, theirs]) = ([x % size, y % size], if board.turn() == Colour::Black { ['X', 'O'] } else { ['O', 'X'] });
            let (plain, next) = (play_plainly(&rows, point, ours), board.after(Some(vertex(&board, point))));
            prop_assert_eq!(plain.as_deref().map(text), next.map(|next| next.to_string()));
            let (Some(plain), Some(next)) = (plain, next) else { continue };
            let around = [[x % size + 1, y % size], [(x % size).wrapping_sub(1), y % size], [x % size, y % size + 1], [x % size, (y % size).wrapping_sub(1)]];
            let repeats = around.into_iter().filter(|&[x, y]| x < size && y < size).find(|&back| play_plainly(&plain, back, theirs).as_ref() == Some(&rows));
            prop_assert_eq!(next.ko(), repeats.map(|back| vertex(&board, back)));
            (rows, board) = (plain, next);
        }
    }
}

const SGF: &str = "(;FF[4]GM[1]SZ[9]AB[bd][ce][dc:dd]AW[cd]C[a \\] b];B[gg](;W[];B[tt])(;W[aa]))";

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn mangled_sgf_never_panics(text in mangled(SGF, &["(", ")", ";", "[", "]", "SZ[1]", "SZ[19:9]", "B[zz]", "é", "GM[2]", "AE[cd]"])) {
        prop_assert!(parse_sgf(&text, None).is_ok_and(|board| Board::parse(&board.to_string()).is_ok()) || parse_sgf(&text, None).is_err_and(|why| !why.is_empty()));
    }
}

/// Black's string runs up column J and White's up L, with these plain liberties and perhaps an eye of one point each.
fn closed_race(outside: [usize; 2], shared: usize, eyes: [bool; 2]) -> Board {
    let mut rows = vec![vec!['.'; 19]; 19];
    for (side, [ours, theirs]) in [['X', 'O'], ['O', 'X']].into_iter().enumerate() {
        let column = |away: usize| if side == 0 { 8 - away } else { 10 + away };
        for (row, cells) in rows.iter_mut().enumerate().take(17) {
            for away in 0..7 {
                cells[column(away)] = match (row, away) {
                    (0, 1) if eyes[side] => '.',
                    (0..=1, 0..=2) if eyes[side] => ours,
                    (0..14, 0) => ours,
                    (4.., 1) if row % 2 == 0 && row < 4 + 2 * outside[side] => '.',
                    _ => theirs,
                };
            }
            cells[9] = if row % 2 == 1 && row < 2 * shared {
                '.'
            } else if row < 14 {
                'X'
            } else {
                'O'
            };
        }
    }
    Board::parse(&rows.iter().rev().map(String::from_iter).collect::<Vec<_>>().join("/")).unwrap()
}

/// The counting rules for races with plain liberties, as in Müller's "Race to Capture".
#[test]
fn closed_races_come_out_as_the_theory_says() {
    let go = Go::default();
    for evaluator in [built_in(&go), formula(&go, "0")] {
        for case in 0..4 * 4 * 4 * 4usize {
            let (outside, shared, eyes) =
                ([case % 4, case / 4 % 4], case / 16 % 4, [case / 64 % 2 == 1, case / 128 == 1]);
            let own = |side: usize| {
                (outside[side] + usize::from(eyes[side]) + if eyes[side] && !eyes[1 - side] { shared } else { 0 })
                    as i32
            };
            let margin = match eyes {
                [false, false] => shared.saturating_sub(1),
                [true, true] => shared,
                _ => 0,
            } as i32;
            let expected = if own(0) - own(1) >= margin {
                Fate::Win
            } else if own(1) - own(0) > margin {
                Fate::Loss
            } else {
                Fate::Seki
            };
            let board = closed_race(outside, shared, eyes);
            let stones = ["J8", "L8"].map(|text| board.vertex(text).unwrap());
            if stones.iter().all(|&stone| board.liberties(stone) > 1) {
                assert_eq!(
                    read(&go, &evaluator, &board, Aim::Race(stones)).fate,
                    expected,
                    "{outside:?} {shared} {eyes:?}"
                );
            }
        }
    }
}

#[test]
fn a_ladder_works_until_a_stone_breaks_it_and_a_net_still_catches() {
    let desk = Desk::new();
    let read = |stones: &str, question: &str| {
        let row = desk
            .write("g.sgf", format!("(;SZ[19]AB[bp][cq][dq][co]AW[cp]{stones})"))
            .json(&format!("solve go g.sgf {question}"))
            .remove(0);
        (row["value"].as_str().unwrap().to_owned(), row["moves"].as_array().unwrap().len())
    };
    assert_eq!(read("", "--to-move W --ladder C4").0, "loss");
    assert!(read("", "--to-move W --ladder c4").1 > 50);
    assert_eq!(read("[pd]", "--to-move W --ladder C4").0, "win");
    assert_eq!(read("[pd]", "--to-move B --ladder C4"), ("win".into(), 1));
    assert_eq!(read(";W[pd];B[aa];W[ss]", "--before-move 1 --ladder C4").0, "loss");
    // The stone on E5 has two liberties, and both ladders run into the one on H8.
    let net =
        "--state ........./.......O./........./...X...../...XO..../....XX.../........./........./......... --to-move B";
    assert_eq!(
        ["ladder", "capture"].map(|aim| desk.json(&format!("solve go {net} --{aim} E5"))[0]["value"].clone()),
        ["loss", "win"]
    );
}

#[test]
fn a_race_that_hangs_on_a_ko_says_so() {
    // Black is in atari. Taking the ko at D1 puts White in atari instead.
    let board = "......./......./......./......./OOOXXXX/XXXOOOO/.XO.OO.";
    let row = &Desk::new().json(&format!("solve go --state {board} --race B2,E2"))[0];
    assert_eq!((row["value"].as_str(), row["moves"][0].as_str()), (Some("ko"), Some("D1")));
}

#[test]
fn bad_questions_and_files_say_what_is_wrong() {
    let desk = Desk::new();
    desk.write("g.sgf", SGF)
        .write("cut.sgf", &SGF[..30])
        .write("twice.sgf", "(;SZ[9];B[aa];W[aa])")
        .write("big.sgf", "(;SZ[21])");
    desk.refuses("solve go g.sgf --ladder A1", &["--ladder", "A1 is empty"]);
    desk.refuses("solve go g.sgf --capture K10", &["A1 to J9"]);
    desk.refuses("solve go g.sgf --race B6,C5", &["same colour"]);
    desk.refuses("solve go g.sgf --race C6,B6 --to-move B", &["mover's string first"]);
    desk.refuses("solve go g.sgf --ladder C6 --before-move 9", &["g.sgf", "no move 9"]);
    desk.refuses("solve go g.sgf", &["--ladder"]);
    desk.refuses("solve go cut.sgf --ladder C6", &["cut.sgf", "broken"]);
    desk.refuses("solve go twice.sgf --ladder A9", &["twice.sgf", "move 2", "A9 has a stone"]);
    desk.refuses("solve go big.sgf --ladder A9", &["big.sgf", "2 to 19"]);
    desk.write("long.sgf", format!("({})", ";B[]".repeat(100_000)))
        .refuses("solve go long.sgf --ladder A9", &["limited to"]);
    desk.write("japanese.sgf", b"(;SZ[9]AW[dd]PB[\x94\x5c]AB[cc])")
        .refuses("solve go japanese.sgf --ladder D6", &["UTF-8"]);
    for turn in ["PL[w]", "PL[2]", "HA[3]"] {
        assert_eq!(parse_sgf(&format!("(;{turn}AB[cc][dc][cd]) Thanks :)"), None).unwrap().turn(), Colour::White);
    }
    desk.write("old.sgf", [b"\xef\xbb\xbf", SGF.replace("C[a", "C[\u{1}").as_bytes(), b"\r\n\xe9"].concat());
    assert_eq!(
        without_times(desk.json("solve go old.sgf --ladder C6")),
        without_times(desk.json("solve go g.sgf --ladder C6"))
    );
}

/// The rows of one of the public tables, each with its position.
fn public_cases(table: &str) -> Vec<(std::collections::HashMap<String, String>, Board)> {
    let text = std::fs::read_to_string(data(&format!("go/{table}.tsv"))).unwrap();
    let mut rows = text.lines().map(|row| row.split('\t').map(str::to_owned));
    let names = rows.next().unwrap();
    let case = |row: std::collections::HashMap<String, String>| {
        let start = read_sgf(data(&format!("go/{}", row["sgf"])).as_ref(), row["before_move"].parse().ok()).unwrap();
        let extra = row["extra_moves"].split([',', ' ', ';']).filter_map(|played| played.split_once(':'));
        let board = extra.fold(start, |board, (colour, vertex)| {
            board.with_turn(colour.parse().unwrap()).after(board.vertex(vertex).ok()).unwrap()
        });
        (row, board)
    };
    rows.map(|row| case(names.clone().zip(row).collect())).collect()
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn every_public_game_gives_gnu_gos_board() {
    public_cases("positions")
        .into_iter()
        .for_each(|(row, board)| assert_eq!(board.to_string(), row["board"], "{}", row["sgf"]));
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn ladders_agree_with_fuego_and_gnu_go() {
    let (go, mut agreed) = (Go::default(), 0);
    let evaluator = built_in(&go);
    let wins = |row: &std::collections::HashMap<String, String>, board: &Board| {
        read(
            &go,
            &evaluator,
            &board.with_turn(row["to_move"].parse().unwrap()),
            Aim::Ladder(board.vertex(&row["target"]).unwrap()),
        )
        .fate
            == Fate::Win
    };
    for (row, board) in
        public_cases("ladders").iter().filter(|(row, _)| row["id"].starts_with("fuego") && !row["sgf"].contains("ko"))
    {
        assert_eq!(wins(row, board), row["result"] == "1", "{}", row["id"]);
    }
    let mined = public_cases("ladders_mined");
    mined.iter().for_each(|(row, board)| agreed += usize::from(wins(row, board) == (row["ladder_works"] == "1")));
    assert!(100 * agreed >= 98 * mined.len(), "{agreed}");
}
