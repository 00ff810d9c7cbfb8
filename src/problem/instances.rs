//! Files of instances.

use std::path::Path;

use super::{Instance, Problem};
use crate::{Error, Result, files};

/// What is wrong with one line of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineError {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

impl LineError {
    pub(super) fn new(line: usize, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }

    /// The error, as one in the file at `path`.
    pub fn in_file(self, path: &Path) -> Error {
        Error::at_line(path, self.line, self.message)
    }
}

/// Reads the instances in a file, which must hold at least one.
pub fn read_instances<P: Problem>(problem: &P, path: &Path) -> Result<Vec<Instance<P>>> {
    let parsed = problem.parse_instances(&files::read_text(path)?);
    at_least_one(parsed, path, &format!("instance of {}", problem.profile().name))
}

/// What was parsed from the file at `path`, which must hold at least one `item`.
pub(super) fn at_least_one<T>(parsed: Result<Vec<T>, LineError>, path: &Path, item: &str) -> Result<Vec<T>> {
    let items = parsed.map_err(|error| error.in_file(path))?;
    if items.is_empty() {
        return Err(Error::Input(format!("{}: the file holds no {item}", path.display())));
    }
    Ok(items)
}

/// Reads the optimal cost of each of `count` instances, one a line. The lines may be numbered from 1.
/// A `.scen` file has them in its last column.
pub fn read_optimal_costs(path: &Path, count: usize) -> Result<Vec<f64>> {
    let text = files::read_text(path)?;
    let words =
        |line| str::split(line, |c: char| c.is_whitespace() || ",;:[]\"".contains(c)).filter(|word| !word.is_empty());
    let is_title = |line| words(line).any(|word| word.parse::<f64>().is_err());
    let last_column =
        |(_, row)| scenario_fields(row).last().filter(|_| words(row).count() >= 9).map(|cost| cost.replace(',', "."));
    let costs = numbered_lines(&text).map(|row| last_column(row).unwrap_or_default() + "\n");
    let column = (has_extension(path, "scen") || is_scenario(&text)).then(|| costs.collect::<String>());
    let rows = filled_lines(column.as_ref().unwrap_or(&text));
    let rows = rows.skip_while(|&(_, line)| is_title(line));
    let costs = (1..).zip(rows).map(|(row, (number, line))| {
        let numbers: Option<Vec<f64>> = words(line).map(|word| word.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[cost]) if (0.0..f64::INFINITY).contains(&cost) => Ok(cost),
            Some(&[first, cost]) if first == f64::from(row) && (0.0..f64::INFINITY).contains(&cost) => Ok(cost),
            _ => {
                Err(Error::at_line(path, number, format!("expected one length, not `{}`", crate::error::excerpt(line))))
            }
        }
    });
    let costs: Vec<f64> = costs.collect::<Result<_>>()?;
    if costs.len() != count {
        return Err(Error::Input(format!(
            "{}: there are {} lengths for {count} instances",
            path.display(),
            costs.len()
        )));
    }
    Ok(costs)
}

/// Whether `text` begins as a Moving AI scenario does.
pub(super) fn is_scenario(text: &str) -> bool {
    filled_lines(text)
        .next()
        .and_then(|(_, line)| words(line).next())
        .is_some_and(|word| word.eq_ignore_ascii_case("version"))
}

/// The fields of a scenario's row. Between tabs or semicolons, a cost may have a decimal comma.
pub(super) fn scenario_fields(row: &str) -> Vec<&str> {
    let fields: Vec<&str> =
        row.split(['\t', ';']).map(|field| field.trim().trim_matches('"')).filter(|field| !field.is_empty()).collect();
    if fields.len() == 9 { fields } else { words(row).collect() }
}

/// Whether the name of the file ends in `extension`, in any case.
pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The lines of `text`, whichever way they end, numbered from 1.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// The numbered lines of `text`, less `#` comments and rows that hold only separators.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    numbered_lines(text)
        .map(|(number, line)| (number, line.split('#').next().unwrap_or_default().trim()))
        .filter(|(_, line)| is_filled(line))
}

pub(super) fn is_filled(line: &str) -> bool {
    line.chars().any(|c| !c.is_whitespace() && !",;\"[]".contains(c))
}

/// The words of a row, whichever separators, brackets and quotes are round them.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| c.is_whitespace() || ",;:|/[](){}\"'".contains(c)).filter(|w| !w.is_empty())
}

/// A whole number, also as a spreadsheet writes it (`7.0`) or a list numbers it (`7.`).
pub(super) fn number(word: &str) -> Option<usize> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

/// Whether a line above the first row of numbers is a title or a header: mostly words, or a lone number.
pub(super) fn is_title_of_numbers(line: &str) -> bool {
    let numeric: Vec<bool> = words(line).map(|word| number(word).is_some()).collect();
    let has_run = numeric.windows(2).any(|pair| pair == [true, true]);
    let starts_with_word = numeric.first() == Some(&false);
    // Digits with no letters are a mistyped row, unless they are only a count.
    let is_worded = line.contains(char::is_alphabetic)
        || line.matches(|c: char| c.is_ascii_digit()).count() < 4 && numeric.len() <= 1;
    is_worded && (!has_run || (starts_with_word && 2 * numeric.iter().filter(|&&n| n).count() <= numeric.len()))
}

/// `lines` less a title: a first one with words and no run of numbers, that begins with none of the format's `keywords`.
pub(super) fn below_title<'t>(
    lines: impl Iterator<Item = (usize, &'t str)>,
    keywords: &[&str],
) -> impl Iterator<Item = (usize, &'t str)> {
    let mut lines = lines.peekable();
    lines.next_if(|&(_, line)| {
        let words: Vec<&str> = words(line).collect();
        line.trim_start().starts_with(char::is_alphabetic)
            && !keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(words[0]))
            && !words.windows(2).any(|pair| pair.iter().all(|word| number(word).is_some()))
    });
    lines
}

/// Reads one item from each row. Titles may stand above the rows, and the rows may be counted off.
pub(super) fn parse_rows<'t, T>(
    lines: impl Iterator<Item = (usize, &'t str)>,
    is_title: impl Fn(&str) -> bool,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, LineError> {
    let rows: Vec<_> = lines.skip_while(|(_, line)| is_title(line) && parse(line).is_err()).collect();
    let split_count = |row: &'t str| {
        let first = words(row).next()?;
        let rest = row.split_once(first)?.1.trim_start_matches(|c: char| c.is_whitespace() || ",;:)\"".contains(c));
        Some((number(first)?, rest))
    };
    let counted: Option<Vec<_>> = rows.iter().map(|&(_, row)| split_count(row)).collect();
    let counted = counted.filter(|counted| {
        counted.first().is_some_and(|&(first, _)| first <= 1 || counted.len() > 1)
            && counted.is_sorted_by(|a, b| a.0 < b.0)
            && parse(rows[0].1).is_err()
            && parse(counted[0].1).is_ok()
    });
    let text = |place: usize| counted.as_ref().map_or(rows[place].1, |counted| counted[place].1);
    (0..rows.len()).map(|place| parse(text(place)).map_err(|why| LineError::new(rows[place].0, why))).collect()
}
