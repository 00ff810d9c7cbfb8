//! What evaluators read from states, kept so that fitting need not know the problem.

use crate::problem::FactChanges;

/// The readings of many states.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    numbers: Vec<f64>,
    codes: Vec<u32>,
    /// Where each row ends in `numbers` and in `codes`.
    ends: Vec<[u32; 2]>,
    /// For each row, see [`Change`]: `back`, and how many of its codes are lost.
    links: Vec<[u16; 2]>,
}

/// A row of facts, as those of an earlier row with some lost and others gained.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change<'a> {
    /// How many rows earlier that one is. If 0, there is none, and this row begins a run.
    pub back: usize,
    pub lost: &'a [u32],
    pub gained: &'a [u32],
}

/// The readings of one state.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// For a formula, the features of the whole state. For a network, the quantities.
    pub numbers: &'a [f64],
    /// For a formula, the features of each part. For a network, the true facts, or else
    /// those that differ from an earlier row of its run.
    pub codes: &'a [u32],
}

impl Inputs {
    /// The most rows in a run.
    pub(crate) const LONGEST_RUN: usize = 32;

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

    #[inline(always)]
    pub(super) fn change(&self, index: usize) -> Change<'_> {
        let [back, lost] = self.links[index].map(usize::from);
        let (lost, gained) = self.row(index).codes.split_at(lost);
        Change { back, lost, gained }
    }

    /// The runs: rows that lean on each other, and so must be trained on together and in order.
    pub fn runs(&self) -> Vec<std::ops::Range<u32>> {
        let mut end = 0;
        self.links
            .chunk_by(|_, next| next[0] > 0)
            .map(|run| { end += run.len() as u32; end - run.len() as u32..end })
            .collect()
    }

    /// Adds a row that is the one `back` rows earlier with `changes`, if they are few beside its facts.
    pub(super) fn add_change(&mut self, back: usize, changes: &FactChanges) -> bool {
        let whole = self.links.iter().rposition(|link| link[0] == 0).map_or(0, |first| self.row(first).codes.len());
        let is_short = 3 * (changes.lost.len() + changes.gained.len()) < 2 * whole.min(u16::MAX.into());
        if is_short {
            self.codes.extend(changes.lost.iter().chain(&changes.gained));
            self.ends.push(self.lengths());
            self.links.push([back as u16, changes.lost.len() as u16]);
        }
        is_short
    }

    /// Adds all the rows of `other`.
    pub fn append(&mut self, other: &Self) {
        let [numbers, codes] = self.lengths();
        self.numbers.extend_from_slice(&other.numbers);
        self.codes.extend_from_slice(&other.codes);
        self.links.extend_from_slice(&other.links);
        self.ends.extend(other.ends.iter().map(|end| [end[0] + numbers, end[1] + codes]));
    }

    /// Adds a row of zeros, to be filled in.
    pub(super) fn add_row(&mut self, numbers: usize, codes: usize) -> (&mut [f64], &mut [u32]) {
        let (first_number, first_code) = (self.numbers.len(), self.codes.len());
        self.numbers.resize(first_number + numbers, 0.0);
        self.codes.resize(first_code + codes, 0);
        self.ends.push(self.lengths());
        self.links.push([0, 0]);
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
