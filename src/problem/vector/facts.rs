//! The facts of a vector: the value at each position. Where moves carry whole runs of values along,
//! also which values are neighbours. Where positions always move together, their joint value instead.

use std::ops::Range;

use indexmap::IndexMap;

use super::rules::{Rule, Write};
use super::{Cells, Definition};
use crate::problem::FactChanges;

/// The sizes of domain whose pairs of values are facts.
const PAIRED_SIZES: std::ops::RangeInclusive<u16> = 4..=1024;

/// Successive positions of one domain, whose neighbours mostly stay together when they move.
#[derive(Debug)]
pub(super) struct Chain {
    pub positions: Range<usize>,
    /// Whether the last position is next to the first.
    pub is_ring: bool,
    /// Whether moves twist its values. Then the order of a pair matters.
    pub has_twists: bool,
    values: usize,
    first_fact: usize,
}

impl Chain {
    /// The chain on `positions`, if the rules part fewer neighbours there than they move values.
    fn find(definition: &Definition, positions: Range<usize>, first_fact: usize) -> Option<Self> {
        let (rules, size) = (&definition.forward.list, definition.sizes[positions.start]);
        if positions.len() < 4 || !PAIRED_SIZES.contains(&size) {
            return None;
        }
        let writes = || rules.iter().flat_map(|rule| &rule.writes).filter(|write| positions.contains(&write.to.into()));
        let (has_twists, moved) = (writes().any(Write::is_twist), writes().count());
        let chain = |is_ring| {
            let chain = Self { positions: positions.clone(), is_ring, has_twists, values: size.into(), first_fact };
            (rules.iter().map(|rule| chain.new_pairs(rule)).sum::<usize>(), chain)
        };
        let (open, ring) = (chain(false), chain(true));
        let (parted, chain) = if ring.0 <= open.0 + 1 { ring } else { open };
        (3 * parted < 2 * moved).then_some(chain)
    }

    /// Each pair of neighbouring positions.
    #[inline(always)]
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        let Range { start, end } = self.positions;
        (start + 1..end).map(|position| [position - 1, position]).chain(self.is_ring.then_some([end - 1, start]))
    }

    /// The most pairs that `rule` can bring together.
    pub fn new_pairs(&self, rule: &Rule) -> usize {
        let source = |position: usize| match rule.write_to(position as u16) {
            Some(write) => Some(write.from.into()).filter(|from| !write.is_constant() && self.positions.contains(from)),
            None => Some(position).filter(|_| rule.chosen_positions().all(|chosen| usize::from(chosen) != position)),
        };
        // A rule that copies a value may make one old pair into many.
        let mut kept: Vec<_> =
            self.links().filter_map(|[a, b]| source(a).zip(source(b))).map(|(a, b)| (a.min(b), a.max(b))).collect();
        kept.retain(|(a, b)| b - a == 1 || self.is_ring && b - a == self.positions.len() - 1);
        kept.sort_unstable();
        kept.dedup();
        self.links().count() - kept.len()
    }

    pub fn pairs(&self) -> usize {
        if self.has_twists { self.values * self.values } else { self.values * (self.values + 1) / 2 }
    }

    /// The number of a pair of values, below [`pairs`](Self::pairs).
    #[inline(always)]
    pub fn pair(&self, a: usize, b: usize) -> usize {
        if self.has_twists { a * self.values + b } else { a.max(b) * (a.max(b) + 1) / 2 + a.min(b) }
    }

    #[inline(always)]
    fn fact(&self, state: &impl Cells, [a, b]: [usize; 2]) -> u32 {
        (self.first_fact + self.pair(state.get(a), state.get(b))) as u32
    }
}

/// Up to three positions that every rule moves or leaves together, as it does the stickers of one piece.
#[derive(Debug)]
struct Cluster {
    /// Each position, and what its value is multiplied by. Spare places have a factor of 0.
    members: [(u16, u32); 3],
    first_fact: u32,
}

impl Cluster {
    const MOST_VALUES: usize = 512;

    /// A cluster for every position and the count of their facts, if any has several members.
    fn find(definition: &Definition) -> Option<(Vec<Self>, usize)> {
        let mut movers = vec![Vec::new(); definition.sizes.len()];
        for (number, rule) in definition.forward.list.iter().enumerate() {
            for write in &rule.writes {
                (!write.is_constant()).then(|| movers[usize::from(write.to)].push(number))?;
            }
        }
        let mut fellows = IndexMap::<_, Vec<u16>>::new();
        (0..).zip(movers).for_each(|(position, movers)| fellows.entry(movers).or_default().push(position));
        let size = |position: &u16| usize::from(definition.sizes[usize::from(*position)]);
        let (mut clusters, mut count) = (Vec::new(), 0);
        for fellows in fellows.values() {
            let is_small = fellows.len() <= 3 && fellows.iter().map(size).product::<usize>() <= Self::MOST_VALUES;
            for positions in fellows.chunks(if is_small { 3 } else { 1 }) {
                let (mut members, mut values) = ([(0, 0); 3], 1);
                for (member, position) in members.iter_mut().zip(positions) {
                    *member = (*position, values as u32);
                    values *= size(position);
                }
                clusters.push(Self { members, first_fact: count as u32 });
                count += values;
            }
        }
        (clusters.len() < definition.sizes.len()).then_some((clusters, count))
    }

    #[inline(always)]
    fn fact(&self, state: &impl Cells) -> u32 {
        self.members
            .iter()
            .fold(self.first_fact, |fact, &(position, factor)| fact + state.get(position.into()) as u32 * factor)
    }
}

/// The numbering of the facts. Stored networks depend on it, so it follows from the rules alone.
#[derive(Debug)]
pub(super) struct Facts {
    /// By position: the fact that it holds the value 0.
    pub firsts: Vec<u32>,
    /// How many facts give a position's value.
    pub placed: usize,
    pub chains: Vec<Chain>,
    /// If there are any, they take the place of all the others.
    clusters: Vec<Cluster>,
    pub count: usize,
}

impl Facts {
    pub fn of(definition: &Definition) -> Self {
        let (mut firsts, mut count) = (Vec::new(), 0);
        for &size in &definition.sizes {
            firsts.push(count as u32);
            count += usize::from(size);
        }
        let (placed, mut chains, mut start) = (count, Vec::new(), 0);
        for run in definition.domains.chunk_by(|a, b| a == b) {
            if let Some(chain) = Chain::find(definition, start..start + run.len(), count) {
                count += chain.pairs();
                chains.push(chain);
            }
            start += run.len();
        }
        let (clusters, count) = Cluster::find(definition).filter(|_| chains.is_empty()).unwrap_or((Vec::new(), count));
        Self { firsts, placed, chains, clusters, count }
    }

    #[inline(always)]
    pub fn each(&self, state: &impl Cells, mut visit: impl FnMut(u32)) {
        if !self.clusters.is_empty() {
            return self.clusters.iter().for_each(|cluster| visit(cluster.fact(state)));
        }
        self.firsts.iter().enumerate().for_each(|(position, first)| visit(first + state.get(position) as u32));
        for chain in &self.chains {
            chain.links().for_each(|link| visit(chain.fact(state, link)));
        }
    }

    #[inline(always)]
    pub fn changes<C: Cells>(&self, from: &C, to: &C, changes: &mut FactChanges) {
        let mut note = |old, new| {
            if old != new {
                changes.lost.push(old);
                changes.gained.push(new);
            }
        };
        if !self.clusters.is_empty() {
            return self.clusters.iter().for_each(|cluster| note(cluster.fact(from), cluster.fact(to)));
        }
        for chain in &self.chains {
            chain.links().for_each(|link| note(chain.fact(from, link), chain.fact(to, link)));
        }
        if !self.chains.is_empty() {
            changes.cancel(self.count);
        }
        from.each_difference(to, |position| {
            changes.lost.push(self.firsts[position] + from.get(position) as u32);
            changes.gained.push(self.firsts[position] + to.get(position) as u32);
        });
    }
}
