//! What evaluators read from states, kept so that fitting need not know the problem.

use serde::{Deserialize, Serialize};

/// The readings of many states.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    numbers: Vec<f64>,
    codes: Vec<u32>,
    /// Where each row ends in `numbers` and in `codes`.
    ends: Vec<[u32; 2]>,
}

/// The readings of one state.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// For a formula, the features of the whole state. For a network, the quantities.
    pub numbers: &'a [f64],
    /// For a formula, the features of each part. For a network, the true facts.
    pub codes: &'a [u32],
}

impl Inputs {
    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One row.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Row<'_> {
        let start = index.checked_sub(1).map_or([0, 0], |before| self.ends[before]);
        let end = self.ends[index];
        Row {
            numbers: &self.numbers[start[0] as usize..end[0] as usize],
            codes: &self.codes[start[1] as usize..end[1] as usize],
        }
    }

    /// Adds all the rows of `other`.
    pub fn append(&mut self, other: &Self) {
        let [numbers, codes] = self.lengths();
        self.numbers.extend_from_slice(&other.numbers);
        self.codes.extend_from_slice(&other.codes);
        self.ends.extend(other.ends.iter().map(|end| [end[0] + numbers, end[1] + codes]));
    }

    /// Removes all the rows.
    pub(super) fn clear(&mut self) {
        self.numbers.clear();
        self.codes.clear();
        self.ends.clear();
    }

    /// The codes of all the rows.
    pub(super) fn all_codes(&self) -> &[u32] {
        &self.codes
    }

    /// Adds a row of zeros, to be filled in.
    pub(super) fn add_row(&mut self, numbers: usize, codes: usize) -> (&mut [f64], &mut [u32]) {
        let (first_number, first_code) = (self.numbers.len(), self.codes.len());
        self.numbers.resize(first_number + numbers, 0.0);
        self.codes.resize(first_code + codes, 0);
        self.ends.push(self.lengths());
        (&mut self.numbers[first_number..], &mut self.codes[first_code..])
    }

    /// Adds a row of the codes that `fill` pushes, and gives its `numbers` to be filled in.
    pub(super) fn add_codes(&mut self, numbers: usize, fill: impl FnOnce(&mut Vec<u32>)) -> &mut [f64] {
        fill(&mut self.codes);
        self.add_row(numbers, 0).0
    }

    fn lengths(&self) -> [u32; 2] {
        [self.numbers.len() as u32, self.codes.len() as u32]
    }
}
