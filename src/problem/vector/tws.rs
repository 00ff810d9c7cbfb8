//! twsearch's files: the definition of a puzzle, and lists of scrambles.

use std::collections::{BTreeMap, HashMap};

use super::Definition;
use super::definition::MOST_FACTS;
use super::notation::Notation;
use super::pieces::{Pieces, Rows, Set, Turn, words};
use super::rules::{Pattern, Rule, Rules, Write};
use crate::error::{excerpt, unknown};
use crate::problem::LineError;
use crate::problem::instances::{below_title, filled_lines, number};

const MOST_PLACES: usize = 4096;
const MOST_IN_A_SET: usize = 255;
const MOST_ORIENTATIONS: usize = 127;
const MOST_MOVES: usize = 2000;
const KEYWORDS: [&str; 8] =
    ["Name", "Set", "Solved", "StartState", "Move", "MoveTransformation", "MoveAlias", "MoveSequence"];

type Line<'t> = (usize, Vec<&'t str>);

fn in_words<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> impl Iterator<Item = Line<'t>> {
    lines.map(|(line, text)| (line, words(text).collect::<Vec<_>>())).filter(|(_, words)| !words.is_empty())
}

pub(super) fn parse(name: &str, text: &str) -> Result<Definition, LineError> {
    let (mut lines, mut last_line) = (in_words(below_title(filled_lines(text), &KEYWORDS)), 1);
    let (mut pieces, mut moves, mut sequences) = (Pieces::default(), Vec::new(), Vec::new());
    let mut warnings = Vec::new();
    while let Some((line, words)) = lines.next() {
        last_line = line;
        let (keyword, has_solved) = (words[0].to_lowercase(), !pieces.solved.is_empty());
        let fault = |cause: String| LineError::new(line, cause);
        if let (true, Some(&name)) = (keyword.starts_with("move"), words.get(1)) {
            if moves.iter().any(|&(other, _)| other == name) {
                return Err(fault(format!("there is a move called {} already", excerpt(name))));
            }
            if moves.len() == MOST_MOVES {
                return Err(fault(format!("the limit is {MOST_MOVES} moves")));
            }
            if keyword != "movealias" && is_rotation(name) {
                warnings.push(format!(
                    "line {line}: `{}` is the name of a rotation, so it is no move in a search",
                    excerpt(name)
                ));
            }
            moves.push((name, keyword != "movealias" && !is_rotation(name)));
        }
        match (keyword.as_str(), &words[1..]) {
            ("name", _) => {}
            ("set", [name, size, orientations]) if !has_solved => {
                add_set(&mut pieces, name, [size, orientations]).map_err(fault)?
            }
            ("solved" | "startstate", []) if !has_solved && !pieces.sets.is_empty() => {
                let rows = read_block(&pieces, &mut lines, line, usize::from(keyword == "solved"))?;
                set_solved(&mut pieces, rows).map_err(fault)?;
            }
            ("move" | "movetransformation", [name]) if has_solved => {
                let rows = read_block(&pieces, &mut lines, line, usize::from(keyword == "move"))?;
                let turn = turn_of(&pieces, &rows, keyword == "move").map_err(fault)?;
                pieces.turns.insert((*name).into(), turn);
            }
            ("movealias" | "movesequence", [_, _, ..]) if has_solved => sequences.push((line, words)),
            ("illegal", _) => {
                return Err(fault(
                    "`Illegal` is not supported; a puzzle with blocked moves can be written in PSVN".into(),
                ));
            }
            _ if KEYWORDS.iter().any(|known| known.eq_ignore_ascii_case(&keyword)) => {
                let form = "`Set NAME PIECES ORIENTATIONS` lines, then one `Solved` block, then `Move NAME` blocks";
                return Err(fault(format!(
                    "`{}` is out of place or incomplete; a file has {form}",
                    excerpt(&words.join(" "))
                )));
            }
            _ => return Err(fault(unknown("keyword", words[0], KEYWORDS))),
        }
    }
    // A sequence may use one that comes later in the file.
    while !sequences.is_empty() {
        let ready =
            sequences.iter().position(|(_, words)| words[2..].iter().all(|word| pieces.turn_named(word).is_some()));
        let (line, words) = sequences.remove(ready.unwrap_or(0));
        let turn = pieces.sequence(&words[2..]).map_err(|cause| LineError::new(line, cause))?;
        pieces.turns.insert(words[1].into(), turn);
    }
    let searched: Vec<&str> = moves.into_iter().filter_map(|(name, is_searched)| is_searched.then_some(name)).collect();
    if searched.is_empty() {
        return Err(LineError::new(last_line, "the file ends with no `Move`, other than rotations such as x, y and z"));
    }
    Ok(Definition { warnings, ..define(name, pieces, &searched).map_err(|cause| LineError::new(last_line, cause))? })
}

/// Turning the whole puzzle is no move toward a solution: `x`, `y`, `z`, or a grip such as `URFv`.
fn is_rotation(name: &str) -> bool {
    let is_grip = |grip: &str| !grip.is_empty() && grip.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    ["x", "y", "z"].contains(&name.strip_suffix(['2', '\'']).unwrap_or(name))
        || name.strip_suffix('v').is_some_and(is_grip)
}

fn add_set(pieces: &mut Pieces, name: &str, counts: [&str; 2]) -> Result<(), String> {
    let [Some(size @ 1..=MOST_IN_A_SET), Some(orientations @ 1..=MOST_ORIENTATIONS)] = counts.map(number) else {
        return Err(format!("a set has 1 to {MOST_IN_A_SET} pieces, and 1 to {MOST_ORIENTATIONS} orientations"));
    };
    if pieces.sets.iter().any(|set| set.name == name) || number(name).is_some() {
        return Err(format!("`{}` cannot be the name of a new set", excerpt(name)));
    }
    let first = pieces.sets.last().map_or(0, |set| set.positions().end);
    pieces.sets.push(Set { name: name.into(), first, size, orientations: orientations as u16, kinds: Vec::new() });
    let facts: usize = pieces.sets.iter().map(|set| set.size * set.size * usize::from(set.orientations)).sum();
    if first + size > MOST_PLACES || facts > MOST_FACTS {
        return Err(format!("the limit is {MOST_PLACES} pieces, and {MOST_FACTS} ways to place one of them"));
    }
    Ok(())
}

/// Reads each set's rows, up to `End`. The block began on `first_line`, and counts pieces from `base`.
fn read_block<'t>(
    pieces: &Pieces,
    lines: &mut impl Iterator<Item = Line<'t>>,
    first_line: usize,
    base: usize,
) -> Result<Vec<Rows>, LineError> {
    let (mut rows, mut current) = (vec![Rows::default(); pieces.sets.len()], None::<usize>);
    let mut last_line = first_line;
    for (line, words) in lines {
        last_line = line;
        let fault = |cause: String| LineError::new(line, cause);
        if words[0].starts_with(|c: char| c.is_ascii_digit() || "?-".contains(c))
            && pieces.set_named(words[0]).is_none()
        {
            let set = current.ok_or_else(|| fault("a set's name must come before its rows".into()))?;
            pieces.sets[set].read_row(&words, base, &mut rows[set]).map_err(fault)?;
            continue;
        }
        if let Some(empty) = current.filter(|&set| rows[set].pieces.is_empty()) {
            return Err(fault(format!("expected a row of {}", excerpt(&pieces.sets[empty].name))));
        }
        current = match (&words[..], pieces.set_named(words[0])) {
            ([end], _) if end.eq_ignore_ascii_case("end") => return Ok(rows),
            ([_], Some(set)) if rows[set].pieces.is_empty() => Some(set),
            ([name], Some(_)) => return Err(fault(format!("{} is in this block twice", excerpt(name)))),
            ([name], None) => return Err(fault(unknown("set", name, pieces.sets.iter().map(|set| &set.name)))),
            _ => {
                return Err(fault(format!(
                    "expected a set's name alone, or the `End` of the block from line {first_line}"
                )));
            }
        };
    }
    Err(LineError::new(last_line, format!("the file ends before the `End` of the block from line {first_line}")))
}

fn set_solved(pieces: &mut Pieces, rows: Vec<Rows>) -> Result<(), String> {
    for (set, mut rows) in pieces.sets.iter_mut().zip(rows) {
        if rows.pieces.is_empty() {
            rows.pieces.extend(1..=set.size);
        }
        let mut kinds = BTreeMap::new();
        for (place, &piece) in rows.pieces.iter().enumerate() {
            let matters = rows.orientations.get(place) != Some(&None);
            if kinds.insert(piece, matters) == Some(!matters) {
                return Err(format!("every piece {piece} of {} must have `?`, or none", excerpt(&set.name)));
            }
        }
        set.kinds = kinds.into_iter().collect();
        pieces.solved.extend(set.encode(&rows)?);
    }
    Ok(())
}

/// A `Move` lists each twist at the place that the piece leaves, and a `MoveTransformation` where it arrives.
fn turn_of(pieces: &Pieces, rows: &[Rows], twists_on_leaving: bool) -> Result<Turn, String> {
    let mut turn = pieces.no_turn();
    for (set, rows) in pieces.sets.iter().zip(rows).filter(|(_, rows)| !rows.pieces.is_empty()) {
        if (1..=set.size).any(|place| !rows.pieces.contains(&place)) {
            return Err(format!(
                "this move's row for {} does not name each of its {} places once",
                excerpt(&set.name),
                set.size
            ));
        }
        for (to, from) in rows.pieces.iter().map(|place| place - 1).enumerate() {
            let twist = rows.orientations.get(if twists_on_leaving { from } else { to }).copied().unwrap_or(Some(0));
            turn.0[set.first + to] = ((set.first + from) as u16, twist.ok_or("a move's orientations cannot be `?`")?);
        }
    }
    Ok(turn)
}

/// Makes a rule of each move, and of its inverse unless the file has that too.
fn define(name: &str, pieces: Pieces, moves: &[&str]) -> Result<Definition, String> {
    let sizes: Vec<u16> = pieces.places().map(|(_, set)| set.values()).collect();
    let mut tables: Vec<u16> = (0..sizes.iter().copied().max().unwrap_or(0)).collect();
    let (mut twists, mut rules) = (HashMap::new(), Vec::new());
    for &name in moves {
        let (turn, inverse) = (&pieces.turns[name], pieces.inverse(&pieces.turns[name]));
        let inverse_name = name.strip_suffix('\'').map_or_else(|| format!("{name}'"), str::to_owned);
        let is_new = moves.iter().all(|&other| pieces.turns[other] != inverse);
        if is_new && pieces.turns.get(&inverse_name).is_some_and(|other| *other != inverse) {
            return Err(format!("the move {} is not the inverse of {}", excerpt(&inverse_name), excerpt(name)));
        }
        for (name, turn) in [(name.to_owned(), turn)].into_iter().chain(is_new.then_some((inverse_name, &inverse))) {
            let changes = pieces.places().zip(&turn.0).filter(|&((to, _), &change)| change != (to as u16, 0));
            let writes = changes.map(|((to, set), &(from, twist))| {
                let add_table = || {
                    tables.extend((0..set.values()).map(|value| set.twisted(value, twist)));
                    (tables.len() - usize::from(set.values())) as u32
                };
                let table = if twist == 0 { 0 } else { *twists.entry((set.first, twist)).or_insert_with(add_table) };
                Write::through(to as u16, from, table)
            });
            rules.push(Rule { name, cost: 1.0, writes: writes.collect(), ..Rule::default() });
        }
    }
    Ok(Definition {
        name: name.into(),
        domains: (0..).zip(&pieces.sets).flat_map(|(number, set)| std::iter::repeat_n(number, set.size)).collect(),
        tables,
        forward: Rules::compile(rules, &sizes)?,
        backward: None,
        sizes,
        goals: vec![Pattern::of_state(&pieces.solved)],
        notation: Notation::Pieces(pieces),
        is_from_file: true,
        warnings: Vec::new(),
    })
}

/// Reads a file of `Scramble`, `ScrambleState` and `ScrambleAlg` blocks, if that is what `text` is.
pub(super) fn parse_scrambles(pieces: &Pieces, text: &str) -> Option<Result<Vec<Vec<u16>>, LineError>> {
    const BLOCKS: [&str; 4] = ["Scramble", "ScrambleAlg", "ScrambleState", "StartState"];
    let kind_of = |word: &str| BLOCKS.into_iter().find(|block| block.eq_ignore_ascii_case(word));
    let is_end = |words: &[&str]| words[0].eq_ignore_ascii_case("end");
    let is_block = in_words(filled_lines(text)).any(|(_, words)| {
        is_end(&words) || words.len() == 2 && kind_of(words[0]).is_some_and(|kind| kind != "Scramble")
    });
    let mut lines = in_words(filled_lines(text))
        .skip_while(|(_, words)| kind_of(words[0]).is_none() && pieces.is_title(&words.join(" ")));
    let mut read = || {
        let mut states = Vec::new();
        while let Some((line, words)) = lines.next() {
            let kind = kind_of(words[0]).ok_or_else(|| LineError::new(line, unknown("keyword", words[0], BLOCKS)))?;
            if kind != "ScrambleAlg" {
                let rows = read_block(pieces, &mut lines, line, usize::from(kind == "Scramble"))?;
                states.push(pieces.state_of(&rows).map_err(|cause| LineError::new(line, cause))?);
                continue;
            }
            let mut state = pieces.solved.clone();
            loop {
                let (line, words) = lines.next().ok_or_else(|| LineError::new(line, "this block has no `End`"))?;
                if is_end(&words) {
                    break states.push(state);
                }
                state = pieces.turned(&state, &pieces.sequence(&words).map_err(|cause| LineError::new(line, cause))?);
            }
        }
        Ok(states)
    };
    is_block.then(&mut read)
}
