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

/// Reads the instances in a file, which must hold at least one.
pub fn read_instances<P: Problem>(problem: &P, path: &Path) -> Result<Vec<Instance<P>>> {
    let instances = problem
        .parse_instances(&files::read_text(path)?)
        .map_err(|error| Error::at_line(path, error.line, error.message))?;
    if instances.is_empty() {
        let name = &problem.profile().name;
        return Err(Error::Input(format!("{}: the file holds no instance of {name}", path.display())));
    }
    Ok(instances)
}

/// Reads the optimal cost of each of `count` instances, one a line. The lines may be numbered from 1.
pub fn read_optimal_costs(path: &Path, count: usize) -> Result<Vec<f64>> {
    let text = files::read_text(path)?;
    let words =
        |line| str::split(line, |c: char| c.is_whitespace() || ",;:[]\"".contains(c)).filter(|word| !word.is_empty());
    let is_title = |line| words(line).any(|word| word.parse::<f64>().is_err());
    let rows = filled_lines(&text).skip_while(|&(_, line)| is_title(line));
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

/// The numbered lines of `text`, less `#` comments and rows that hold only separators.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..)
        .zip(lines)
        .map(|(number, line)| (number, line.split('#').next().unwrap_or_default().trim()))
        .filter(|(_, line)| line.chars().any(|c| !c.is_whitespace() && !",;\"[]".contains(c)))
}

/// Reads one start from each line.
pub(super) fn parse_lines<'t, P: Problem>(
    problem: &P,
    lines: impl Iterator<Item = (usize, &'t str)>,
    parse: impl Fn(&str) -> Result<P::State, String>,
) -> Result<Vec<Instance<P>>, LineError> {
    lines
        .map(|(line, text)| match parse(text) {
            Ok(start) => Ok(problem.instance(start)),
            Err(message) => Err(LineError { line, message }),
        })
        .collect()
}
