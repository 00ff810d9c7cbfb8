//! Features that follow from the rules, and a bound on the distance that follows from them.

use super::facts::{Chain, Facts};
use super::rules::{Pattern, Rule, Write};
use super::{Cells, Definition, Goal, Puzzle};
use crate::problem::Feature;

const TRAVEL: usize = 0;
const MISPLACED: usize = 1;
const GAPS: usize = 2;
/// A value's distance from home is counted up to this.
const FURTHEST: u8 = 31;
/// With more goals than this, some share a table, in which a value is home if it is so in any of them.
const MOST_TABLES: usize = 16;

/// The features, in the order of the constants above.
pub(super) fn list() -> Vec<Feature> {
    vec![
        Feature::whole("travel", "the moves that each value needs to get home if nothing is in its way, summed"),
        Feature::whole("misplaced", "positions whose value is not the goal's"),
        Feature::whole("gaps", "neighbours that are not so in the goal, where moves carry runs of values along"),
        Feature::whole("bound", "a cost that no path beats, from travel, misplaced and gaps"),
        Feature::each_part(
            "home_distance",
            "the moves that the value at a position needs to get home",
            u32::from(FURTHEST) + 1,
        ),
    ]
}

/// A number for each value at each position, which is 0 wherever a goal allows that value.
#[derive(Debug)]
struct Potential {
    by_fact: Vec<u8>,
    /// The same by position and byte, for a vector of bytes. It is summed with no checks.
    by_byte: Vec<[u8; 256]>,
    /// No move lowers the sum by more than its cost over this.
    price: f64,
}

#[derive(Debug)]
pub(super) struct Tables {
    /// For each goal: travel and misplaced.
    potentials: Vec<[Potential; 2]>,
    /// For each chain, if every goal fixes all of it.
    neighbours: Vec<Option<Neighbours>>,
    gap_price: f64,
}

#[derive(Debug)]
struct Neighbours {
    /// By pair of values: whether no goal has them side by side.
    is_gap: Vec<bool>,
    /// The values with which a chain that is not a ring may end, as a stack does on its plate.
    ends: Vec<u16>,
}

/// A way in which a value gets from one position to another, with the value that the rule asks for there.
pub(super) type Carry = (Write, Option<u16>);

pub(super) fn carries(definition: &Definition) -> Vec<Carry> {
    let of_rule = |rule: &Rule| {
        let mut sources: Vec<u16> =
            rule.writes.iter().filter(|write| !write.is_constant()).map(|write| write.from).collect();
        sources.sort_unstable();
        // A constant is what the old value became, unless the old value went elsewhere.
        let writes =
            rule.writes.iter().filter(|write| !write.is_constant() || sources.binary_search(&write.to).is_err());
        writes.map(|&write| (write, rule.test.constant_at(write.from))).collect::<Vec<_>>()
    };
    let mut carries: Vec<Carry> = definition.forward.list.iter().flat_map(of_rule).collect();
    carries.sort_unstable();
    carries.dedup();
    carries
}

/// The values that a rule may find at `position`.
fn possible(definition: &Definition, position: u16, tested: Option<u16>) -> std::ops::Range<usize> {
    tested.map_or(0..definition.sizes[usize::from(position)].into(), |value| value.into()..usize::from(value) + 1)
}

/// The highest cost for a unit of progress that no rule undercuts.
fn price(definition: &Definition, most_progress: impl Fn(&Rule) -> i64) -> f64 {
    let prices = definition
        .forward
        .list
        .iter()
        .map(|rule| (rule.cost, most_progress(rule)))
        .filter(|&(_, progress)| progress > 0);
    prices.map(|(cost, progress)| cost / progress as f64).reduce(f64::min).unwrap_or(0.0)
}

impl Potential {
    fn new<C: Cells>(definition: &Definition, facts: &Facts, by_fact: Vec<u8>) -> Self {
        let at = |position: u16, value: usize| i64::from(by_fact[facts.firsts[usize::from(position)] as usize + value]);
        // Each old value is lost if its position is written, and counts again wherever it is copied to.
        let most_progress = |rule: &Rule| {
            let mut terms: Vec<(u16, Option<&Write>)> =
                rule.writes.iter().flat_map(|write| [(write.to, None), (write.from, Some(write))]).collect();
            terms.extend(rule.chosen_positions().map(|position| (position, None)));
            terms.sort_unstable();
            let of_position = |terms: &[(u16, Option<&Write>)]| {
                let change = |value| {
                    terms
                        .iter()
                        .map(|&(position, write)| {
                            write.map_or(at(position, value), |write| {
                                -at(write.to, write.result(&definition.tables, value).into())
                            })
                        })
                        .sum::<i64>()
                };
                possible(definition, terms[0].0, rule.test.constant_at(terms[0].0)).map(change).max().unwrap_or(0)
            };
            terms.chunk_by(|a, b| a.0 == b.0).map(of_position).sum()
        };
        let mut by_byte = vec![[0; 256]; if C::VALUES <= 256 { C::POSITIONS } else { 0 }];
        for ((row, &first), &size) in by_byte.iter_mut().zip(&facts.firsts).zip(&definition.sizes) {
            row[..size.into()].copy_from_slice(&by_fact[first as usize..][..size.into()]);
        }
        Self { price: price(definition, most_progress), by_fact, by_byte }
    }

    #[inline(always)]
    fn sum<C: Cells>(&self, facts: &Facts, state: &C) -> u32 {
        if C::VALUES > 256 {
            return self.each(facts, state).sum();
        }
        let (rows, mut sum) = (&self.by_byte[..C::POSITIONS], 0);
        for (position, row) in rows.iter().enumerate() {
            sum += u32::from(row[state.get(position) % 256]);
        }
        sum
    }

    #[inline(always)]
    fn each<'a>(&'a self, facts: &'a Facts, state: &'a impl Cells) -> impl Iterator<Item = u32> {
        facts
            .firsts
            .iter()
            .enumerate()
            .map(|(position, &first)| self.by_fact[first as usize + state.get(position)].into())
    }
}

impl Tables {
    fn new<C: Cells>(definition: &Definition, facts: &Facts, carries: &[Carry], goals: &[Pattern]) -> Self {
        let blanks = blanks(definition, facts);
        let potentials = goals.chunks(goals.len().div_ceil(MOST_TABLES)).map(|goals| {
            let mut misplaced = vec![1; facts.placed];
            for (goal, (position, &first)) in
                goals.iter().flat_map(|goal| (0..).zip(&facts.firsts).map(move |place| (goal, place)))
            {
                misplaced[first as usize..][possible(definition, position, goal.constant_at(position))].fill(0);
            }
            blanks.iter().for_each(|&fact| misplaced[fact] = 0);
            [travel(definition, facts, carries, &misplaced), misplaced]
                .map(|by_fact| Potential::new::<C>(definition, facts, by_fact))
        });
        let neighbours: Vec<_> = facts.chains.iter().map(|chain| Neighbours::new(chain, goals)).collect();
        let counted = || facts.chains.iter().zip(&neighbours).filter(|(_, neighbours)| neighbours.is_some());
        let gap_price = price(definition, |rule| {
            let moves_end = |chain: &Chain| {
                let end = chain.positions.end as u16 - 1;
                !chain.is_ring
                    && (rule.write_to(end).is_some() || rule.chosen_positions().any(|position| position == end))
            };
            counted().map(|(chain, _)| (chain.new_pairs(rule) + usize::from(moves_end(chain))) as i64).sum()
        });
        Self { potentials: potentials.collect(), neighbours, gap_price }
    }
}

/// The facts about a value that every rule swaps with others, as it does a blank. It goes wherever
/// they need it, so counting it would count each move twice.
fn blanks(definition: &Definition, facts: &Facts) -> Vec<usize> {
    let tested = |rule: &Rule| {
        let is_swap = rule.writes.iter().any(|write| !write.is_constant());
        let moved = rule.test.constants.iter().filter(|&&(position, _)| is_swap && rule.write_to(position).is_some());
        moved.map(|&(position, value)| (definition.domains[usize::from(position)], value)).collect::<Vec<_>>()
    };
    let common = definition
        .forward
        .list
        .iter()
        .map(tested)
        .reduce(|common, own| own.into_iter().filter(|value| common.contains(value)).collect());
    let everywhere = |(domain, value): (u16, u16)| {
        let positions = facts.firsts.iter().zip(&definition.domains).filter(move |(_, own)| **own == domain);
        positions.map(move |(&first, _)| first as usize + usize::from(value))
    };
    common.into_iter().flatten().flat_map(everywhere).collect()
}

/// Breadth-first, backward from the values that are home. A value that never gets home counts 0.
fn travel(definition: &Definition, facts: &Facts, carries: &[Carry], misplaced: &[u8]) -> Vec<u8> {
    const UNKNOWN: u8 = u8::MAX;
    let mut distances: Vec<u8> = misplaced.iter().map(|&wrong| wrong * UNKNOWN).collect();
    let mut has_grown = true;
    for distance in 1..=FURTHEST {
        if !std::mem::take(&mut has_grown) {
            break;
        }
        for (write, tested) in carries {
            let [from, to] = [write.from, write.to].map(|position| facts.firsts[usize::from(position)] as usize);
            for value in possible(definition, write.from, *tested) {
                if distances[from + value] == UNKNOWN
                    && distances[to + usize::from(write.result(&definition.tables, value))] < distance
                {
                    (distances[from + value], has_grown) = (distance, true);
                }
            }
        }
    }
    distances
        .into_iter()
        .map(|distance| if distance < UNKNOWN { distance } else { FURTHEST * u8::from(has_grown) })
        .collect()
}

impl Neighbours {
    fn new(chain: &Chain, goals: &[Pattern]) -> Option<Self> {
        let mut neighbours = Self { is_gap: vec![true; chain.pairs()], ends: Vec::new() };
        for goal in goals {
            for [a, b] in chain.links().map(|link| link.map(|position| goal.constant_at(position as u16))) {
                neighbours.is_gap[chain.pair(a?.into(), b?.into())] = false;
            }
            neighbours.ends.extend(goal.constant_at(chain.positions.end as u16 - 1));
        }
        (!chain.has_twists).then_some(neighbours)
    }

    #[inline(always)]
    fn gaps(&self, chain: &Chain, state: &impl Cells) -> u32 {
        let ends_wrongly = !chain.is_ring && !self.ends.contains(&(state.get(chain.positions.end - 1) as u16));
        let is_gap = |[a, b]: [usize; 2]| u32::from(self.is_gap[chain.pair(state.get(a), state.get(b))]);
        chain.links().map(is_gap).sum::<u32>() + u32::from(ends_wrongly)
    }
}

impl<C: Cells> Puzzle<C> {
    #[inline(always)]
    fn tables<'g>(&self, goal: &'g Goal<C>) -> &'g Tables {
        goal.tables.get_or_init(|| {
            let carries = self.carries.get_or_init(|| carries(&self.definition));
            Tables::new::<C>(&self.definition, &self.facts, carries, &goal.patterns)
        })
    }

    #[inline(always)]
    pub(super) fn whole_feature(&self, feature: usize, state: &C, goal: &Goal<C>) -> f64 {
        let tables = self.tables(goal);
        let (mut nearest, mut gaps) = (f64::INFINITY, 0);
        for [travel, misplaced] in tables.potentials.iter().filter(|_| feature != GAPS) {
            let first = f64::from(if feature == MISPLACED { misplaced } else { travel }.sum(&self.facts, state));
            let value = match feature {
                TRAVEL | MISPLACED => first,
                // A misplaced value has some way to travel, so at no higher a price it adds nothing.
                _ if misplaced.price <= travel.price => first * travel.price,
                _ => (first * travel.price).max(f64::from(misplaced.sum(&self.facts, state)) * misplaced.price),
            };
            nearest = if value < nearest { value } else { nearest };
        }
        for (chain, known) in self.facts.chains.iter().zip(&tables.neighbours).filter(|_| feature >= GAPS) {
            gaps += known.as_ref().map_or(0, |known| known.gaps(chain, state));
        }
        match feature {
            TRAVEL | MISPLACED => nearest,
            GAPS => gaps.into(),
            // Costs are whole numbers, so this rounds up. The margin keeps a rounding error from adding one.
            _ => (nearest.max(f64::from(gaps) * tables.gap_price) * (1.0 - 1e-12) + 0.999_999) as i64 as f64,
        }
    }

    /// Each position's distance from home, in the nearest goal.
    #[inline(always)]
    pub(super) fn home_distances<'a>(&'a self, state: &'a C, goal: &'a Goal<C>) -> impl Iterator<Item = u32> {
        let potentials = &self.tables(goal).potentials;
        let travel = |&place: &usize| potentials[place][TRAVEL].sum(&self.facts, state);
        let nearest = if potentials.len() == 1 { 0 } else { (0..potentials.len()).min_by_key(travel).unwrap_or(0) };
        potentials[nearest][TRAVEL].each(&self.facts, state)
    }
}
