//! The facts in which two states differ.

use super::Observable;

/// The facts in which two states differ.
#[derive(Debug, Default)]
pub struct FactChanges {
    /// True before, and false after.
    pub lost: Vec<u32>,
    /// False before, and true after.
    pub gained: Vec<u32>,
    /// The facts of the earlier state, once they have been listed.
    before: Vec<u32>,
    /// By fact. All 0 between uses.
    counts: Vec<i32>,
}

impl FactChanges {
    /// Empties both lists.
    pub fn clear(&mut self) {
        self.clear_for_sibling();
        self.before.clear();
    }

    /// Empties both lists, for another move from the same state.
    #[inline(always)]
    pub(crate) fn clear_for_sibling(&mut self) {
        self.lost.clear();
        self.gained.clear();
    }

    pub(super) fn compare<P: Observable>(&mut self, problem: &P, from: &P::State, to: &P::State, goal: &P::Goal) {
        if self.before.is_empty() {
            problem.facts(from, goal, |fact| self.before.push(fact));
        }
        self.lost.extend_from_slice(&self.before);
        problem.facts(to, goal, |fact| self.gained.push(fact));
        self.cancel(problem.profile().facts);
    }

    /// Drops what is both lost and gained. There are `facts` facts in all.
    pub(super) fn cancel(&mut self, facts: usize) {
        let Self { lost, gained, counts, .. } = self;
        counts.resize(counts.len().max(facts), 0);
        lost.iter().for_each(|&fact| counts[fact as usize] -= 1);
        gained.iter().for_each(|&fact| counts[fact as usize] += 1);
        for (list, sign) in [(lost, -1), (gained, 1)] {
            let mut kept = 0;
            for place in 0..list.len() {
                let (fact, count) = (list[place], &mut counts[list[place] as usize]);
                let stays = *count * sign > 0;
                *count -= sign * i32::from(stays);
                list[kept] = fact;
                kept += usize::from(stays);
            }
            list.truncate(kept);
        }
    }
}
