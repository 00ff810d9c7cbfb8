//! Levels as `.xsb`, `.sok` and Boxoban files have them.

use std::sync::Arc;

use super::level::Level;
use super::position::Position;
use crate::problem::LineError;
use crate::problem::instances::numbered_lines;

const LONGEST_SIDE: usize = 128;
const MOST_BOXES: usize = 1000;
const SYMBOLS: &str = "#@+$*. -_pPbB";

/// Reads every level. A level is a run of board lines, and all else is a title or a comment.
pub(super) fn parse_levels(text: &str) -> Result<Vec<Position>, LineError> {
    let lines: Vec<_> = numbered_lines(text).chain([(0, "")]).collect();
    let (mut levels, mut rows, mut comment_end) = (Vec::new(), Vec::<(usize, Vec<u8>)>::new(), 0);
    let last_line = lines.iter().rfind(|(_, text)| !text.trim().is_empty()).map_or(0, |&(line, _)| line);
    for (place, &(line, text)) in lines.iter().enumerate() {
        if has_heading(text, "comment:") {
            let next = lines[place + 1..].iter().find(|(_, text)| {
                ["comment:", "comment-end:", "comment_end:"].iter().any(|heading| has_heading(text, heading))
            });
            comment_end = next.filter(|(_, text)| !has_heading(text, "comment:")).map_or(0, |&(line, _)| line);
        }
        let text = without_label(text).split(';').next().unwrap_or_default().trim_end();
        let is_board = line > comment_end && is_board_line(text, !rows.is_empty());
        let parts: Vec<&str> = text.trim_end_matches('|').split('|').filter(|_| is_board).collect();
        // A line with three rows or more is a whole level, unless it goes on from the line above.
        let is_whole = rows.is_empty() && parts.len() >= 3 && !text.ends_with('|');
        for row in parts {
            rows.push((line, expand(row).map_err(|cause| LineError::new(line, cause))?));
            if rows.len() > LONGEST_SIDE {
                return Err(LineError::new(line, format!("a level has at most {LONGEST_SIDE} rows")));
            }
        }
        if (is_whole || !is_board) && !rows.is_empty() {
            let rows = std::mem::take(&mut rows);
            // Walls alone are a banner, unless the file ends with them and so may be cut off.
            if rows.iter().any(|(line, row)| *line == last_line || row.iter().any(|cell| !b"# -_".contains(cell))) {
                levels.push(build(&rows)?);
            }
        }
    }
    Ok(levels)
}

fn has_heading(line: &str, heading: &str) -> bool {
    line.trim_start().get(..heading.len()).is_some_and(|start| start.eq_ignore_ascii_case(heading))
}

/// A level on one line may be quoted, or have a number or a name before it.
fn without_label(line: &str) -> &str {
    let Some((before, _)) = line.split_once('#').filter(|_| line.matches("#|").count() >= 2 && !line.starts_with(';'))
    else {
        return line;
    };
    let is_numbered = before.starts_with(|c: char| c.is_ascii_digit()) && before.contains(' ');
    let label_end = before.rfind(|c| ":,\"\t".contains(c)).or(before.find(' ').filter(|_| is_numbered));
    let level = &line[label_end.map_or(0, |end| end + 1)..];
    level
        .strip_prefix(' ')
        .filter(|_| label_end.is_some() && !is_numbered)
        .unwrap_or(level)
        .trim_end_matches(['"', ',', ' '])
}

/// A line with walls at both ends is a row even if something else is amiss, so that the fault is told.
fn is_board_line(line: &str, follows_row: bool) -> bool {
    let core = line
        .trim_matches(|c: char| c.is_whitespace() || "-_|".contains(c))
        .trim_start_matches(|c: char| c.is_ascii_digit() || "-_(".contains(c));
    let is_plain = line.chars().all(|c| SYMBOLS.contains(c) || c.is_ascii_digit() || "|()".contains(c))
        && !line.ends_with(|c: char| c.is_ascii_digit());
    let is_prose = core.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_alphabetic));
    let is_walled = core.starts_with('#') && core.ends_with('#') && !is_prose;
    is_walled || is_plain && core.starts_with(['#', '*', 'B']) && (core.contains('#') || follows_row)
}

/// Writes out run lengths, such as `3#` and `2(#-)`.
fn expand(row: &str) -> Result<Vec<u8>, String> {
    let (mut cells, mut groups, mut count) = (Vec::new(), Vec::new(), None::<usize>);
    for symbol in row.chars() {
        let (first, times) = match (symbol, symbol.to_digit(10)) {
            (_, Some(digit)) => {
                count = Some((10 * count.unwrap_or(0) + digit as usize).min(LONGEST_SIDE + 1));
                continue;
            }
            ('(', _) if groups.len() < LONGEST_SIDE => {
                groups.push((cells.len(), count.take()));
                continue;
            }
            (')', _) => groups.pop().ok_or("a `)` has no `(`")?,
            _ if SYMBOLS.contains(symbol) => {
                cells.push(symbol as u8);
                (cells.len() - 1, count.take())
            }
            _ => {
                return Err(format!(
                    "{symbol:?} is not a cell; the kinds are # @ + $ * . and a space or - for the floor"
                ));
            }
        };
        let run = cells.split_off(first).repeat(times.unwrap_or(1));
        cells.extend(run);
        if cells.len() > LONGEST_SIDE {
            return Err(format!("a level has at most {LONGEST_SIDE} columns"));
        }
    }
    if groups.is_empty() && count.is_none() { Ok(cells) } else { Err("the row ends within a run length".into()) }
}

/// Makes a level of its rows, each with its line.
fn build(rows: &[(usize, Vec<u8>)]) -> Result<Position, LineError> {
    let width = rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0) + 2;
    let mut is_wall = vec![true; width * (rows.len() + 2)];
    let (mut players, mut boxes, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for (y, (_, row)) in (1..).zip(rows) {
        for x in 1..width - 1 {
            let (cell, symbol) = (y * width + x, row.get(x - 1).unwrap_or(&b' '));
            is_wall[cell] = *symbol == b'#';
            players.extend(b"@+pP".contains(symbol).then_some(cell));
            boxes.extend(b"$*bB".contains(symbol).then_some(cell as u16));
            targets.extend(b".+*PB".contains(symbol).then_some(cell as u16));
        }
    }
    let (first_line, line_of) = (rows[0].0, |cell: usize| rows[cell / width - 1].0);
    let player = match players[..] {
        [player] => player,
        [] => return Err(LineError::new(first_line, "the level that begins here has no player; is it cut off?")),
        [_, second, ..] => {
            return Err(LineError::new(
                line_of(second),
                "the level has a second player; levels need a line between them",
            ));
        }
    };
    let (box_count, target_count) = (boxes.len(), targets.len());
    if box_count > MOST_BOXES {
        return Err(LineError::new(first_line, format!("a level has at most {MOST_BOXES} boxes")));
    }
    let level = Level::new(width, is_wall, targets, player as u16);
    if let Some(&leak) = level.inside.iter().find(|&&cell| is_at_edge(cell.into(), width, rows.len())) {
        let column = usize::from(leak) % width;
        return Err(LineError::new(
            line_of(leak.into()),
            format!("the wall is open at column {column}; is the level cut off?"),
        ));
    }
    if box_count != target_count || box_count == 0 {
        return Err(LineError::new(
            first_line,
            format!("the level that begins here has {box_count} boxes and {target_count} targets"),
        ));
    }
    Ok(Position::new(Arc::new(level), player, &boxes))
}

fn is_at_edge(cell: usize, width: usize, rows: usize) -> bool {
    [1, width - 2].contains(&(cell % width)) || [1, rows].contains(&(cell / width))
}

/// The level on one line, with `|` between its rows and `-` for the floor.
pub(super) fn show(position: &Position) -> String {
    let level = &*position.level;
    let symbol = |cell: usize| {
        let pair = if level.is_wall[cell] {
            "##"
        } else if cell == position.player() {
            "@+"
        } else if position.has_box(cell) {
            "$*"
        } else {
            "-."
        };
        char::from(pair.as_bytes()[usize::from(level.is_target(cell))])
    };
    let row = |y: usize| {
        (1..level.width - 1).map(|x| symbol(y * level.width + x)).collect::<String>().trim_end_matches('-').to_owned()
    };
    (1..level.is_wall.len() / level.width - 1).map(row).collect::<Vec<_>>().join("|")
}
