//! Portable Draughts Notation: positions as FEN, moves, and whole games.

use super::Checkers;
use super::board::{BACK_ROWS, Board, square_bit, square_number};
use crate::error::excerpt;
use crate::problem::bits::bits;
use crate::problem::game::{Choices, find_move};
use crate::problem::instances::{filled_lines, numbered_lines, parse_rows};
use crate::problem::{Game, LineError};

const RESULTS: [&str; 8] = ["1-0", "0-1", "1/2-1/2", "2-0", "0-2", "1-1", "0-0", "*"];
const MOST_PIECES: u32 = 12;

pub(super) fn show_fen(board: &Board) -> String {
    let piece = |bit| format!("{}{}", if board.kings >> bit & 1 == 1 { "K" } else { "" }, square_number(bit));
    let [black, white] = board.by_colour().map(|pieces| bits(pieces).map(piece).collect::<Vec<_>>().join(","));
    format!("{}:W{white}:B{black}", if board.is_blacks_turn { 'B' } else { 'W' })
}

fn read_square(text: &str) -> Result<u32, String> {
    let square = text.parse().ok().filter(|square| (1..=32).contains(square));
    square.ok_or_else(|| format!("`{}` is not a square from 1 to 32", excerpt(text)))
}

fn read_fen(text: &str) -> Result<Board, String> {
    let text = text.to_uppercase().replace(char::is_whitespace, "");
    let form = || format!("`{}` is not a FEN position, such as `B:W21-32:B1-11,K12`", excerpt(&text));
    let colour = |field: &str| ['B', 'W'].iter().position(|&letter| field.starts_with(letter)).ok_or_else(form);
    let fields: Vec<&str> = text.trim_end_matches('.').split(':').collect();
    let [turn @ ("B" | "W"), first, second] = fields[..] else { return Err(form()) };
    if colour(first)? == colour(second)? {
        return Err(form());
    }
    let (mut pieces, mut kings) = ([0u64; 2], 0);
    for field in [first, second] {
        let side = colour(field)?;
        for item in field[1..].split(',').filter(|item| !item.is_empty()) {
            let squares = item.strip_prefix('K').unwrap_or(item);
            let (from, to) = squares.split_once('-').unwrap_or((squares, squares));
            let (from, to, is_king) = (read_square(from)?, read_square(to)?, squares != item);
            for square in from.min(to)..=from.max(to) {
                let bit = square_bit(square);
                if (pieces[0] | pieces[1]) & bit != 0 {
                    return Err(format!("square {square} has two pieces"));
                }
                if !is_king && bit & BACK_ROWS[1 - side] != 0 {
                    return Err(format!("a man on square {square} would be a king; write `K{square}`"));
                }
                pieces[side] |= bit;
                kings |= if is_king { bit } else { 0 };
            }
        }
    }
    let mover = colour(turn)?;
    if pieces.iter().any(|side| side.count_ones() > MOST_PIECES) {
        return Err(format!("a side has at most {MOST_PIECES} pieces"));
    }
    if pieces[1 - mover] == 0 {
        return Err("the side that has just moved has no pieces".into());
    }
    Ok(Board { own: pieces[1 - mover], foe: pieces[mover], kings, is_blacks_turn: mover == 0, lull: 0 })
}

/// A jump may be given by its two ends, unless two jumps share them.
pub(super) fn read_move(board: &Board, text: &str, choices: &Choices<Checkers>) -> Result<usize, String> {
    let squares = text.trim_end_matches(['!', '?', '*']).split(['-', 'x', 'X']).map(str::trim).map(read_square);
    let squares: Vec<u32> = squares.collect::<Result<_, _>>()?;
    let paths: Vec<Vec<u32>> = choices.iter().map(|choice| choice.0.squares().collect()).collect();
    let by_ends = |path: &Vec<u32>| squares == [path[0], path[path.len() - 1]];
    let mut fitting = (0..paths.len()).filter(|&place| paths[place] == squares || by_ends(&paths[place]));
    let mover = if board.is_blacks_turn { "Black" } else { "White" };
    match (fitting.next(), fitting.next()) {
        (Some(place), None) => Ok(place),
        (Some(_), Some(_)) => Err("two jumps have those ends, so give every square".into()),
        _ if squares.len() < 2 => Err("a move is like 11-15 or 9x18x27".into()),
        _ if board.foe & square_bit(squares[0]) == 0 => {
            Err(format!("{mover} is to move, and has no piece on {}", squares[0]))
        }
        _ if paths.iter().any(|path| path.starts_with(&squares)) => Err("a jump must go on while it can".into()),
        _ if board.jumpers() != 0 => Err(format!("{mover} must capture")),
        _ => Err("that piece cannot go there".into()),
    }
}

/// The tags, and the words outside comments and variations, each with its place in `text`.
fn tokens(text: &str) -> Result<Vec<(usize, &str)>, (usize, String)> {
    let (mut found, mut rest, mut variations) = (Vec::new(), text, Vec::new());
    let is_gap = |c: char| c.is_whitespace() || c == '"';
    while let Some(start) = rest.find(|c| !is_gap(c)) {
        rest = &rest[start..];
        let place = text.len() - rest.len();
        let closed_by =
            |closer| rest.find(closer).map(|end| end + 1).ok_or((place, format!("a `{closer}` is missing")));
        let length = match rest.as_bytes()[0] {
            b'[' => closed_by(']')?,
            b'{' => closed_by('}')?,
            b';' | b'%' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            b'(' | b')' => 1,
            _ => rest.find(|c| is_gap(c) || "[{()".contains(c)).unwrap_or(rest.len()),
        };
        match &rest[..length] {
            "(" => variations.push(place),
            ")" => drop(variations.pop()),
            token if variations.is_empty() && !token.starts_with(['{', '$', ';', '%']) => found.push((place, token)),
            _ => {}
        }
        rest = &rest[length..];
    }
    variations.first().map_or(Ok(found), |&place| Err((place, "a `)` is missing".into())))
}

/// The last position of each game in `text`. An error has its place there.
fn last_positions(game: &Checkers, text: &str) -> Result<Vec<Board>, (usize, String)> {
    let (mut ended, mut board, mut has_moves) = (Vec::new(), None, false);
    for (place, token) in tokens(text)? {
        let at_place = |why| (place, why);
        let word = token.trim_end_matches([',', ';']);
        if let Some(tag) = token.strip_prefix('[') {
            ended.extend(board.take_if(|_| std::mem::take(&mut has_moves)));
            let mut parts = tag.split('"').map(str::trim);
            match (parts.next().map(str::to_uppercase).as_deref(), parts.next()) {
                (Some("FEN"), Some(fen)) => board = Some(read_fen(fen).map_err(at_place)?),
                (Some("GAMETYPE"), Some(kind)) if kind.split(',').next() != Some("21") => {
                    return Err((place, "only English checkers, game type 21, is played".into()));
                }
                _ => board = board.or(Some(game.start())),
            }
        } else if RESULTS.contains(&word) {
            ended.extend(board.take());
            has_moves = false;
        } else if word.contains(':') {
            board = Some(read_fen(word).map_err(at_place)?);
        } else {
            let (state, name) = (board.get_or_insert(game.start()), word.rsplit('.').next().unwrap_or(word));
            if !name.is_empty() && !name.eq_ignore_ascii_case("start") {
                // A recorded game may run on past the rule of 40 moves.
                (state.lull, has_moves) = (0, true);
                *state = find_move(game, state, 0, name).map_err(at_place)?.1;
            }
        }
    }
    ended.extend(board);
    Ok(ended)
}

/// Reads a FEN position, some moves, or both.
pub(super) fn read_game(game: &Checkers, text: &str) -> Result<Board, String> {
    if let Ok(board) = read_fen(text) {
        return Ok(board);
    }
    match last_positions(game, text).map_err(|(_, why)| why)?[..] {
        [] => Ok(game.start()),
        [board] => Ok(board),
        _ => Err("this is more than one game".into()),
    }
}

/// Reads games that have tags or results, or else one position from each line.
pub(super) fn read_games(game: &Checkers, text: &str) -> Result<Vec<Board>, LineError> {
    let is_lone_fen = |line: &str| line.to_uppercase().starts_with("[FEN");
    let is_tag =
        |line: &str| line.strip_prefix('[').is_some_and(|tag| tag.trim_start().starts_with(char::is_alphabetic));
    let has_tags =
        filled_lines(text).any(|(_, line)| is_tag(line)) && !filled_lines(text).all(|row| is_lone_fen(row.1));
    if has_tags || text.split_whitespace().next_back().is_some_and(|word| RESULTS.contains(&word)) {
        let line_of = |place: usize| numbered_lines(&format!("{}.", &text[..place])).count();
        // A title may stand above the first tag.
        let title = text
            .find('[')
            .filter(|&tag| text.trim_start().starts_with(char::is_alphabetic) && !text[..tag].contains(':'))
            .unwrap_or(0);
        return last_positions(game, &text[title..])
            .map_err(|(place, why)| LineError::new(line_of(title + place), why));
    }
    let is_title = |line: &str| !line.contains(':') && line.starts_with(char::is_alphabetic);
    parse_rows(filled_lines(text), is_title, |row| {
        // In PDN a `;` begins a comment, but a row with only moves in it is a list.
        let is_list = row.chars().all(|c| !c.is_alphabetic() && c != ':' || c.eq_ignore_ascii_case(&'x'));
        read_game(game, &if is_list { row.replace([',', ';', '[', ']'], " ") } else { row.into() })
    })
}
