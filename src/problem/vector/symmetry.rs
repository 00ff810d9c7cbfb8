//! Finds the symmetries of a puzzle whose moves all apply everywhere, such as the cube's rotations.
//!
//! A symmetry renames the moves. Pairs of moves must keep their orders, which leaves few renamings to
//! try. Then the same random scrambles are played under both names. If every fact is true in just the
//! same scrambles as some fact of the twins, that pairing of the facts is the symmetry.

use foldhash::HashMap;
use rand::Rng;

use super::walk::Gait;
use super::{Cells, Puzzle};
use crate::random::Streams;

const MOST_MOVES: usize = 64;
const MOST_FACTS: usize = 20_000;
/// Orders are told apart up to this.
const GREATEST_ORDER: usize = 200;
/// The renamings that may be tried in part, and in full.
const MOST_STEPS: usize = 100_000;
const MOST_TRIALS: usize = 400;

struct Finder<'p, C: Cells> {
    puzzle: &'p Puzzle<C>,
    solved: C,
    /// By two moves: how often they are played in turn before the puzzle is solved again.
    orders: Vec<Vec<usize>>,
    /// Each with a random number that stands for it.
    scrambles: Vec<(u64, Vec<usize>)>,
}

impl<C: Cells> Puzzle<C> {
    pub(super) fn find_symmetries(&self, most: usize) -> Vec<Vec<u32>> {
        let (rules, stream) = (&self.definition.forward.list, &mut Streams::new(0, "").stream("symmetry", 0));
        let has_one_goal =
            matches!(&self.goal.patterns[..], [goal] if goal.constants.len() == self.definition.sizes.len());
        if most == 0
            || self.gait != Gait::Free
            || !has_one_goal
            || !(1..=MOST_MOVES).contains(&rules.len())
            || self.facts.count > MOST_FACTS
        {
            return Vec::new();
        }
        let mut finder = Finder {
            puzzle: self,
            solved: self.goal.random_state(&self.definition, false, stream),
            orders: Vec::new(),
            scrambles: Vec::new(),
        };
        finder.orders = (0..rules.len()).map(|a| (0..rules.len()).map(|b| finder.order(a, b)).collect()).collect();
        // Enough of them for each fact to be true some twenty times.
        let (count, longest) =
            (20 * self.facts.count / self.definition.sizes.len() + 200, 3 * self.profile.longest_walk);
        let mut scramble = |place: usize| {
            (stream.random(), (0..=longest - place % 2).map(|_| stream.random_range(0..rules.len())).collect())
        };
        finder.scrambles = (0..count).map(&mut scramble).collect();
        finder.symmetries(most)
    }
}

impl<C: Cells> Finder<'_, C> {
    fn play(&self, state: &C, rule: usize) -> C {
        let definition = &self.puzzle.definition;
        definition.forward.list[rule].apply(&definition.tables, state, |_| 0)
    }

    fn order(&self, a: usize, b: usize) -> usize {
        let states = std::iter::successors(Some(self.solved.clone()), |state| Some(self.play(&self.play(state, a), b)));
        states.skip(1).take(GREATEST_ORDER).take_while(|state| *state != self.solved).count()
    }

    /// For each fact, a sum that tells in which scrambles it is true when the moves are renamed.
    fn signatures(&self, names: &[usize], is_backward: bool) -> Vec<u64> {
        let mut sums = vec![0u64; self.puzzle.facts.count];
        for (number, moves) in &self.scrambles {
            let play = |state, &rule: &usize| self.play(&state, names[rule]);
            let end = if is_backward {
                moves.iter().rfold(self.solved.clone(), play)
            } else {
                moves.iter().fold(self.solved.clone(), play)
            };
            self.puzzle.facts.each(&end, |fact| sums[fact as usize] = sums[fact as usize].wrapping_add(*number));
        }
        sums
    }

    /// Every renaming that keeps costs and orders, as far as the limits allow.
    fn renamings(&self) -> Vec<Vec<usize>> {
        let (rules, mut found, mut waiting) = (&self.puzzle.definition.forward.list, Vec::new(), vec![Vec::new()]);
        for _ in 0..MOST_STEPS {
            let Some(names) = waiting.pop().filter(|_| found.len() < MOST_TRIALS) else { break };
            let next = names.len();
            if next == rules.len() {
                found.push(names);
                continue;
            }
            let fits = |&name: &usize| {
                let mut pairs = names.iter().chain([&name]).enumerate();
                !names.contains(&name)
                    && rules[name].cost == rules[next].cost
                    && pairs.all(|(old, &new)| self.orders[old][next] == self.orders[new][name])
            };
            waiting
                .extend((0..rules.len()).rev().filter(fits).map(|name| names.iter().copied().chain([name]).collect()));
        }
        found
    }

    fn symmetries(&self, most: usize) -> Vec<Vec<u32>> {
        let (renamings, mut found) = (self.renamings(), Vec::new());
        let Some(own) = renamings.first().map(|same| self.signatures(same, false)) else { return found };
        // A stride spreads the first few over all the kinds. A scramble played backward is as long,
        // so undoing a whole state may be a symmetry too.
        let stride = (renamings.len() * 3 / 8..)
            .find(|&stride| (2..=stride).all(|factor| stride % factor + renamings.len() % factor > 0) && stride > 0);
        for trial in 1..=renamings.len() {
            let names = &renamings[trial * stride.unwrap_or(1) % renamings.len()];
            for is_backward in [false, true].into_iter().take(2 * usize::from(found.len() < most)) {
                let twins: HashMap<u64, u32> = self.signatures(names, is_backward).into_iter().zip(0..).collect();
                let twin = |(fact, sum): (u32, &u64)| if *sum == 0 { Some(fact) } else { twins.get(sum).copied() };
                let pairing: Option<Vec<u32>> = (0..).zip(&own).map(twin).collect();
                // Facts that are always true together cannot be told apart, and would spoil the pairing.
                let is_one_to_one =
                    twins.len() + own.iter().filter(|&&sum| sum == 0).count().saturating_sub(1) == own.len();
                found.extend(
                    pairing.filter(|pairing| is_one_to_one && !pairing.is_sorted() && !found.contains(pairing)),
                );
            }
        }
        found.truncate(most);
        found
    }
}
