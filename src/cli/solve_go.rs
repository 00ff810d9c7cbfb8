//! `heurlab solve go`.

use std::path::Path;
use std::time::Instant;

use serde_json::json;

use super::output::print;
use super::solution_table::effort_fields;
use crate::error::require;
use crate::evaluator::Evaluator;
use crate::problem::go::{Aim, Board, Colour, Go, read_sgf, show_move};
use crate::report::{self, Format, Sheet};
use crate::search::reading::{Fate, Reader, Reading};
use crate::search::{Effort, Picture};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Go")]
pub(super) struct GoOptions {
    /// The player to move: B or W [default: whose turn it is; in a race, the first string's]
    #[arg(long, value_name = "B|W")]
    to_move: Option<Colour>,
    /// Take the position just before this move of the game, counting from 1
    #[arg(long, value_name = "N")]
    before_move: Option<usize>,
    /// Read whether the string on this point dies in a ladder
    #[arg(long, value_name = "POINT", group = "aim")]
    ladder: Option<String>,
    /// Read whether it can be captured by any means
    #[arg(long, value_name = "POINT", group = "aim")]
    capture: Option<String>,
    /// Read the capturing race between two strings, the mover's first
    #[arg(long, value_name = "POINT,POINT", group = "aim")]
    race: Option<String>,
}

impl GoOptions {
    pub fn refuse(&self) -> Result<()> {
        let is_given = self.to_move.is_some()
            || self.before_move.is_some()
            || [&self.ladder, &self.capture, &self.race].iter().any(|aim| aim.is_some());
        require(!is_given, "", "--to-move, --before-move, --ladder, --capture and --race are for go")
    }

    /// The position from a file or a board's text, and the question about it.
    pub fn case(&self, file: Option<&Path>, text: Option<&str>) -> Result<(Board, Aim)> {
        require(file.is_some() || self.before_move.is_none(), "before_move", "it needs an SGF file")?;
        let board = match (file, text) {
            (Some(file), _) => read_sgf(file, self.before_move)?,
            (_, Some(text)) => Board::parse(text).map_err(|why| Error::setting("state", why))?,
            _ => return Err(Error::input("give an SGF file, or a board as --state")),
        };
        let vertex = |key: &str, text: &str| board.vertex(text).map_err(|why| Error::setting(key, why));
        let aim = match (&self.ladder, &self.capture, self.race.as_ref().map(|text| text.split_once([',', ' ', ';']))) {
            (Some(text), ..) => Aim::Ladder(vertex("ladder", text)?),
            (_, Some(text), _) => Aim::Capture(vertex("capture", text)?),
            (.., Some(Some((own, other)))) => Aim::Race([vertex("race", own)?, vertex("race", other)?]),
            (.., Some(None)) => return Err(Error::setting("race", "give a point of each string, as in A11,A10")),
            _ => return Err(Error::input("say what to read, with --ladder C4, --capture C4 or --race A11,A10")),
        };
        let usual_turn = if let Aim::Race([own, _]) = aim { board.stone(own) } else { None };
        Ok((board.with_turn(self.to_move.or(usual_turn).unwrap_or(board.turn())), aim))
    }
}

pub(super) fn solve(
    go: &Go,
    (board, aim): (Board, Aim),
    evaluator: &Evaluator,
    limit: u64,
    page: Option<&Path>,
    format: Format,
) -> Result<()> {
    let (began, guide) = (Instant::now(), Reader::guide(evaluator, aim.name())?);
    let (reading, seconds) = (Reader::new(go, &guide, limit).read(&board, aim)?, began.elapsed().as_secs_f64());
    page.map_or(Ok(()), |page| {
        report::write_picture(page, "go", &Picture::of_reading(&board, aim, &reading), evaluator)
    })?;
    let Reading { fate, line, end, developed, generated } = reading;
    let outcome = if fate == Fate::Unknown { "resigned" } else { "solved" };
    let mut fields = vec![("instance", json!(1)), ("outcome", json!(outcome)), ("value", json!(fate.name()))];
    fields.extend(effort_fields(&Effort::of_line(line.len(), developed, generated), seconds));
    fields.push(("moves", line.into_iter().map(show_move).collect()));
    // A whole board would push the rest of a table off the screen.
    fields.extend((format != Format::Table).then(|| ("state", json!(end.to_string()))));
    let (columns, row): (Vec<_>, _) = fields.into_iter().unzip();
    print(Sheet { rows: vec![row], ..Sheet::new(columns) }, format)
}
