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
