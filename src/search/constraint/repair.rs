//! Min-conflicts: every variable has a value, and one that is in conflict moves to the value with the fewest.

use rand::Rng;

use super::Assignment;
use crate::problem::constraint::{Model, Rule};
use crate::random::Stream;
use crate::search::{Effort, Ending};

/// The share of repairs that take any value at all, which is the way out of a local minimum.
const NOISE: f64 = 0.02;
/// The free columns that are tried for a queen's first place. Only the last few dozen rows run out of tries.
const TRIES: usize = 256;
const UNSET: u32 = u32::MAX;

/// A way to count conflicts.
trait Conflicts {
    /// The conflicts that a variable with no value would have at each value of its range.
    fn weigh(&self, variable: u32, values: &[u32], conflicts: &mut Vec<u32>);
    /// Whether it has any where it is.
    fn has_any(&self, variable: u32, values: &[u32]) -> bool;
    /// Notes a variable's new value, and calls `suspect` with each that may have come into conflict by it.
    fn add(&mut self, variable: u32, values: &[u32], suspect: impl FnMut(u32));
    fn remove(&mut self, _variable: u32, _value: u32) {}
    /// A good first value, if there is a quicker way to one than weighing them all.
    fn first_value(&mut self, _variable: u32, _stream: &mut Stream) -> Option<u32> {
        None
    }
}

pub(super) fn repair(model: &Model, limit: u64, stream: &mut Stream) -> Assignment {
    match model.rule {
        Rule::Queens => repair_with(Lines::new(model.variables()), model, limit, stream),
        _ => repair_with(model, model, limit, stream),
    }
}

fn repair_with(mut tally: impl Conflicts, model: &Model, limit: u64, stream: &mut Stream) -> Assignment {
    let count = model.variables();
    let (mut values, mut suspects, mut is_suspect) = (vec![UNSET; count], Vec::new(), vec![false; count]);
    let (mut conflicts, mut effort) = (Vec::new(), Effort { is_pathless: true, ..Effort::default() });
    loop {
        let (variable, value) = if effort.generated < count as u64 {
            (effort.generated as u32, tally.first_value(effort.generated as u32, stream))
        } else if suspects.is_empty() {
            return Assignment { ending: Ending::Solved, values, solutions: 1, effort, order: Vec::new() };
        } else {
            let place = stream.random_range(0..suspects.len());
            let variable: u32 = suspects[place];
            if !tally.has_any(variable, &values) {
                is_suspect[suspects.swap_remove(place) as usize] = false;
                continue;
            }
            if effort.developed == limit {
                return Assignment { values, effort, ..Assignment::default() };
            }
            effort.developed += 1;
            tally.remove(variable, std::mem::replace(&mut values[variable as usize], UNSET));
            (variable, stream.random_bool(NOISE).then(|| stream.random_range(model.ranges[variable as usize].clone())))
        };
        values[variable as usize] = value.unwrap_or_else(|| {
            tally.weigh(variable, &values, &mut conflicts);
            model.ranges[variable as usize].start + any_least(&conflicts, stream)
        });
        effort.generated += 1;
        tally.add(variable, &values, |suspect| {
            suspects.extend((!std::mem::replace(&mut is_suspect[suspect as usize], true)).then_some(suspect))
        });
    }
}

/// The place of one of the least, at random.
fn any_least(conflicts: &[u32], stream: &mut Stream) -> u32 {
    let least = conflicts.iter().copied().min().unwrap_or(0);
    let chosen = stream.random_range(0..conflicts.iter().filter(|&&count| count == least).count());
    (0..).zip(conflicts).filter(|&(_, &count)| count == least).nth(chosen).map_or(0, |(place, _)| place)
}

/// What a column comes to without `variable`, and that one's weight. There is none until the rest have values.
fn rest_of(column: &[(u32, i64)], variable: u32, values: &[u32]) -> Option<(i64, i64)> {
    column.iter().try_fold((0, 0), |(rest, own), &(other, weight)| match values[other as usize] {
        _ if other == variable => Some((rest, weight)),
        UNSET => None,
        value => Some((rest + weight * i64::from(value), own)),
    })
}

/// Where a variable has few constraints, they are simply looked at.
impl Conflicts for &Model {
    fn weigh(&self, variable: u32, values: &[u32], conflicts: &mut Vec<u32>) {
        let range = &self.ranges[variable as usize];
        conflicts.clear();
        conflicts.resize(range.len(), 0);
        for &other in self.rivals(variable) {
            if let Some(count) = conflicts.get_mut(values[other as usize].wrapping_sub(range.start) as usize) {
                *count += 1;
            }
        }
        for (rest, weight) in self.columns_of(variable).filter_map(|column| rest_of(column, variable, values)) {
            for (count, value) in conflicts.iter_mut().zip(range.clone()) {
                *count += u32::from(rest + weight * i64::from(value) != 0);
            }
        }
    }

    fn has_any(&self, variable: u32, values: &[u32]) -> bool {
        self.rivals(variable).iter().any(|&other| values[other as usize] == values[variable as usize])
            || self.columns_of(variable).any(|column| rest_of(column, UNSET, values) != Some((0, 0)))
    }

    fn add(&mut self, variable: u32, values: &[u32], mut suspect: impl FnMut(u32)) {
        suspect(variable);
        let rivals = self.rivals(variable).iter().copied();
        rivals.filter(|&other| values[other as usize] == values[variable as usize]).for_each(&mut suspect);
        self.columns_of(variable).flatten().for_each(|term| suspect(term.0));
    }
}

/// The queens on each column and each diagonal.
struct Lines {
    size: usize,
    /// Bytes keep more of a large board in the cache. Queens go where there are fewest, so no line has many.
    counts: Vec<u8>,
    /// The exclusive or of their rows, which names a queen that is alone.
    rows: Vec<u32>,
    /// The columns that no queen has had as its first.
    free: Vec<u32>,
}

impl Lines {
    fn new(size: usize) -> Self {
        Self { size, counts: vec![0; 5 * size], rows: vec![0; 5 * size], free: Vec::from_iter(0..size as u32) }
    }

    fn through(&self, row: u32, column: u32) -> [usize; 3] {
        [0, self.size + row as usize, 4 * self.size - row as usize].map(|first| first + column as usize)
    }
}

impl Conflicts for Lines {
    fn weigh(&self, row: u32, _: &[u32], conflicts: &mut Vec<u32>) {
        let [columns, rising, falling] = self.through(row, 0).map(|first| &self.counts[first..first + self.size]);
        conflicts.clear();
        conflicts.extend(columns.iter().zip(rising).zip(falling).map(|((a, b), c)| u32::from(a + b + c)));
    }

    fn has_any(&self, row: u32, values: &[u32]) -> bool {
        self.through(row, values[row as usize]).iter().any(|&line| self.counts[line] > 1)
    }

    fn add(&mut self, row: u32, values: &[u32], mut suspect: impl FnMut(u32)) {
        for line in self.through(row, values[row as usize]) {
            // Where there are several already, they are suspects already.
            match self.counts[line] {
                0 => {}
                1 => [row, self.rows[line]].into_iter().for_each(&mut suspect),
                _ => suspect(row),
            }
            self.counts[line] += 1;
            self.rows[line] ^= row;
        }
    }

    fn remove(&mut self, row: u32, column: u32) {
        for line in self.through(row, column) {
            self.counts[line] -= 1;
            self.rows[line] ^= row;
        }
    }

    fn first_value(&mut self, row: u32, stream: &mut Stream) -> Option<u32> {
        let is_safe =
            |&place: &usize| self.through(row, self.free[place])[1..].iter().all(|&line| self.counts[line] == 0);
        let safe = (0..TRIES).map(|_| stream.random_range(0..self.free.len())).find(is_safe);
        Some(self.free.swap_remove(safe.unwrap_or(0)))
    }
}
