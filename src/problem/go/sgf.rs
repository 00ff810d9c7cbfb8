//! Positions from SGF files, by the `sgf-parse` crate.

use std::path::Path;

use sgf_parse::go::{Move, Prop};
use sgf_parse::{Color, SgfProp};

use super::board::{Board, Colour};
use super::points::{LARGEST, Point, Points};
use crate::{Error, Result, files};

/// The parser's tree is as deep as the game is long, and is dropped by recursion.
const MOST_NODES: usize = 10_000;

/// The position at the end of the main line of a file's first game, or else just before the move with this number, from 1.
pub fn read_sgf(path: &Path, before_move: Option<usize>) -> Result<Board> {
    let board = parse_sgf(&files::read_text_lossily(path)?, before_move);
    board.map_err(|why| Error::Input(format!("{}: {why}", path.display())))
}

/// The format lets anything stand before and after the games, such as the headers of a letter.
fn first_game(text: &str) -> Result<&str, String> {
    let start =
        text.match_indices('(').map(|found| found.0).find(|&place| text[place + 1..].trim_start().starts_with(';'));
    let text = &text[start.ok_or("this is not SGF: it has no `(;`")?..];
    let (mut symbols, mut is_in_value, mut depth, mut nodes) = (text.char_indices(), false, 0, 0);
    while let Some((place, symbol)) = symbols.next() {
        match (symbol, is_in_value) {
            // In Shift-JIS and GBK a character may end in a backslash, which would hide the end of its value.
            ('\u{fffd}', true) if text[place..].starts_with("\u{fffd}\\]") => {
                return Err("the SGF is not UTF-8, and the end of a value is unclear; save it as UTF-8".into());
            }
            ('\\', true) => drop(symbols.next()),
            ('[' | ']', _) => is_in_value = symbol == '[',
            ('(', false) => depth += 1,
            (')', false) if depth == 1 => return Ok(&text[..=place]),
            (')', false) => depth -= 1,
            (';', false) => nodes += 1,
            _ => {}
        }
        if nodes.max(depth) > MOST_NODES {
            return Err(format!("a game in SGF is limited to {MOST_NODES} nodes"));
        }
    }
    Ok(text)
}

/// [`read_sgf`], from a file's text.
pub fn parse_sgf(text: &str, before_move: Option<usize>) -> Result<Board, String> {
    let games = sgf_parse::go::parse(first_game(text)?)
        .map_err(|cause| format!("the SGF is broken: {}", cause.to_string().to_lowercase()))?;
    let root = games.first().ok_or("the SGF holds no game")?;
    let mut board = match root.get_property("SZ") {
        None => Board::empty(LARGEST),
        Some(&Prop::SZ((columns, rows))) if columns == rows && (2..=LARGEST).contains(&rows) => Board::empty(rows),
        Some(_) => return Err(format!("`SZ` must be a square board, from 2 to {LARGEST}")),
    };
    if matches!(root.get_property("HA"), Some(&Prop::HA(2..))) {
        board = board.with_turn(Colour::White);
    }
    let (size, mut played) = (board.size(), 0);
    let point = |&sgf_parse::go::Point { x, y }: &_| (x.max(y) < size).then(|| Point::at(x, size - 1 - y));
    for node in root.main_variation() {
        let broken = |what: &str| format!("the SGF is broken after {played} move(s): {what}");
        for property in node.properties() {
            let (points, colour) = match property {
                Prop::AB(points) => (points, Some(Colour::Black)),
                Prop::AW(points) => (points, Some(Colour::White)),
                Prop::AE(points) => (points, None),
                Prop::PL(colour) => {
                    board = board.with_turn(if *colour == Color::Black { Colour::Black } else { Colour::White });
                    continue;
                }
                Prop::Invalid(name, values) if name == "PL" => {
                    let colour = values.concat().replace('1', "B").replace('2', "W").parse();
                    board = board.with_turn(colour.map_err(|_| broken("`PL` is neither B nor W"))?);
                    continue;
                }
                Prop::Invalid(name, _) if ["AB", "AW", "AE", "B", "W"].contains(&name.as_str()) => {
                    return Err(broken(&format!("`{name}` has a value that is not a point")));
                }
                _ => continue,
            };
            let points: Option<Points> = points.iter().map(point).collect();
            let points =
                points.ok_or_else(|| broken(&format!("`{}` has a point off the board", property.identifier())))?;
            board.stones = board.stones.map(|stones| stones - points);
            colour.into_iter().for_each(|colour| board.stones[colour as usize] |= points);
        }
        let (colour, place) = match node.get_move() {
            Some(Prop::B(place)) => (Colour::Black, place),
            Some(Prop::W(place)) => (Colour::White, place),
            _ => continue,
        };
        (board, played) = (board.with_turn(colour), played + 1);
        if before_move == Some(played) {
            return Ok(board);
        }
        let place = match place {
            Move::Pass | Move::Move(sgf_parse::go::Point { x: 19, y: 19 }) => None,
            Move::Move(place) => Some(point(place).ok_or_else(|| format!("move {played} is off the board"))?),
        };
        let why = |place: Point| {
            if board.stone(place).is_some() {
                format!("{place} has a stone already")
            } else {
                format!("{place} is suicide")
            }
        };
        board = board
            .after(place)
            .ok_or_else(|| format!("move {played} is illegal: {}", place.map(why).unwrap_or_default()))?;
    }
    match before_move {
        Some(wanted) if wanted != played + 1 => {
            Err(format!("there is no move {wanted}; the game has {played}, numbered from 1"))
        }
        _ => Ok(board),
    }
}
