//! Random files of any size.

use std::path::Path;

use heurlab::random::Streams;
use rand::Rng;
use rand::seq::SliceRandom;

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

/// Writes the file called `name`, if that is one of these.
pub fn make(folder: &Path, name: &str, size: usize) {
    let stream = &mut Streams::new(2027, "benchmark").stream(name, 0);
    let mut shuffled = |range: std::ops::Range<usize>| {
        let mut numbers = Vec::from_iter(range.map(|number| number.to_string()));
        numbers.shuffle(stream);
        numbers.join(" ")
    };
    let text = match name {
        "boards.txt" => lines(size, |_| shuffled(0..16)),
        "rules.psvn" => {
            let letter = |c: char| if c == ' ' { c } else { char::from(c as u8 - b'0' + b'A') };
            let rule = |_| format!("A B C D E F G H => {}", String::from_iter(shuffled(0..8).chars().map(letter)));
            format!("8\n8 8 8 8 8 8 8 8\n{}\nGOAL 0 1 2 3 4 5 6 7", lines(size, rule))
        }
        "moves.tws" => {
            let swap = |number: usize| {
                let mut pieces = Vec::from_iter((1..=60).map(|piece| piece.to_string()));
                pieces.swap(number % 60, (number + 1 + number / 60) % 60);
                format!("Move M{number}x\nP\n{}\nEnd", pieces.join(" "))
            };
            format!("Name Swaps\nSet P 60 1\nSolved\nP\n{}\nEnd\n{}", shuffled(1..61), lines(size, swap))
        }
        "formula.toml" => {
            let terms = (0..size).map(|term| format!("max(manhattan, {term}.5)"));
            format!("formula = \"{}\"", terms.collect::<Vec<_>>().join(" + "))
        }
        "town.map" => {
            let side = size.isqrt();
            let is_built = Vec::from_iter((0..size).map(|_| stream.random_bool(0.2)));
            let row = |y: usize| (0..side).map(|x| if is_built[y / 8 * side + x / 8] { '@' } else { '.' }).collect();
            format!("type octile\nheight {side}\nwidth {side}\nmap\n{}", lines(side, row))
        }
        "game.sgf" => format!("(;SZ[19]AB[bp][cq][dq][co]AW[cp]{})", ";B[]C[a pass]".repeat(size)),
        "sum.txt" => format!("{}=ABCDEF", vec!["GHI"; size].join("+")),
        "graph.col" => {
            let edge = |_| {
                let (from, step) = (stream.random_range(0..size), stream.random_range(1..size));
                format!("e {} {}", from + 1, (from + step) % size + 1)
            };
            format!("p edge {size} {}\n{}", 3 * size, lines(3 * size, edge))
        }
        "exams.stu" => lines(size, |_| lines(5, |_| stream.random_range(1..=size / 10).to_string()).replace('\n', " ")),
        "run.toml" => format!(
            "problem = 'tiles:4x4'\nseeds = {size}\nbudget.developments = 100_000\nmethod = ['spsa', 'depth-fit']"
        ),
        _ => return,
    };
    std::fs::write(folder.join(name), text).expect("the file can be written");
}
