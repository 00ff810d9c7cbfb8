//! Rules over a vector, compiled so that 64 of them are tested at once.

use std::collections::BTreeMap;

use super::{Cells, Step};
use crate::problem::bits::bits;

/// The most memory for the masks of one direction's rules, in words.
const MOST_MASKS: usize = 32 << 20;

/// What a state must hold. Both lists are in order of position.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    /// Positions, each with its value.
    pub constants: Vec<(u16, u16)>,
    /// Positions, each with the earliest one that it must equal.
    pub equal: Vec<(u16, u16)>,
}

impl Pattern {
    pub fn of_state(values: &[u16]) -> Self {
        Self { constants: (0..).zip(values.iter().copied()).collect(), equal: Vec::new() }
    }

    pub fn constant_at(&self, position: u16) -> Option<u16> {
        self.constants.binary_search_by_key(&position, |test| test.0).ok().map(|place| self.constants[place].1)
    }

    #[inline(always)]
    pub fn has_its_equals(&self, state: &impl Cells) -> bool {
        self.equal.iter().all(|&(a, b)| state.get(a.into()) == state.get(b.into()))
    }
}

/// Sets the position `to` to `tables[table + (old[from] & keep)]`. The tables begin with the
/// identity, so constants, copies and twists all take this one form, with no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Write {
    pub to: u16,
    pub from: u16,
    keep: u16,
    table: u32,
}

impl Write {
    pub fn constant(to: u16, value: u16) -> Self {
        Self { to, from: to, keep: 0, table: value.into() }
    }

    /// With a `table` of 0, a plain copy.
    pub fn through(to: u16, from: u16, table: u32) -> Self {
        Self { to, from, keep: u16::MAX, table }
    }

    pub fn is_constant(&self) -> bool {
        self.keep == 0
    }

    pub fn is_twist(&self) -> bool {
        !self.is_constant() && self.table > 0
    }

    #[inline(always)]
    pub fn result(&self, tables: &[u16], old: usize) -> u16 {
        tables[self.table as usize + (old & usize::from(self.keep))]
    }
}

/// Positions that are all set to one value, which may be any of `values`.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub positions: Vec<u16>,
    pub values: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rule {
    pub name: String,
    pub cost: f64,
    pub test: Pattern,
    /// In order of position, and only those that can change something.
    pub writes: Vec<Write>,
    pub choices: Vec<Choice>,
}

impl Rule {
    /// How many successors it gives.
    pub fn outcomes(&self) -> u32 {
        self.choices.iter().fold(1, |count, choice| count.saturating_mul(choice.values.into()))
    }

    pub fn write_to(&self, position: u16) -> Option<&Write> {
        self.writes.binary_search_by_key(&position, |write| write.to).ok().map(|place| &self.writes[place])
    }

    pub fn chosen_positions(&self) -> impl Iterator<Item = u16> {
        self.choices.iter().flat_map(|choice| &choice.positions).copied()
    }

    #[inline(always)]
    fn written<C: Cells>(&self, tables: &[u16], state: &C) -> C {
        let mut next = state.clone();
        for write in &self.writes {
            next.set(write.to.into(), write.result(tables, state.get(write.from.into())));
        }
        next
    }

    /// The successor in which `choose` gives each choice a value below its argument.
    #[inline(always)]
    pub fn apply<C: Cells>(&self, tables: &[u16], state: &C, mut choose: impl FnMut(u16) -> u16) -> C {
        let mut next = self.written(tables, state);
        for choice in &self.choices {
            let value = choose(choice.values);
            choice.positions.iter().for_each(|&position| next.set(position.into(), value));
        }
        next
    }
}

/// Rules, and for each 64 of them a mask, by position and value, of those that are still possible.
#[derive(Debug)]
pub(super) struct Rules {
    pub list: Vec<Rule>,
    groups: Vec<Group>,
    masks: Vec<u64>,
}

#[derive(Debug)]
struct Group {
    all: u64,
    /// The positions that its rules test, the most tested first, each with its first mask.
    probes: Vec<(u16, u32)>,
}

impl Rules {
    /// `sizes` has the size of each position's domain.
    pub fn compile(list: Vec<Rule>, sizes: &[u16]) -> Result<Self, String> {
        let (mut groups, mut masks) = (Vec::new(), Vec::new());
        for rules in list.chunks(64) {
            let mut tests = BTreeMap::<u16, Vec<(usize, u16)>>::new();
            for (bit, rule) in rules.iter().enumerate() {
                rule.test
                    .constants
                    .iter()
                    .for_each(|&(position, value)| tests.entry(position).or_default().push((bit, value)));
            }
            let mut tests = Vec::from_iter(tests);
            tests.sort_by_key(|(_, tests)| std::cmp::Reverse(tests.len()));
            let mut probes = Vec::new();
            for (position, tests) in tests {
                let (first, indifferent) =
                    (masks.len(), tests.iter().fold(u64::MAX, |mask, test| mask & !(1 << test.0)));
                masks.resize(first + usize::from(sizes[usize::from(position)]), indifferent);
                if masks.len() > MOST_MASKS {
                    return Err(format!("the compiled rules would pass the limit of {} MB", MOST_MASKS >> 17));
                }
                tests.iter().for_each(|&(bit, value)| masks[first + usize::from(value)] |= 1 << bit);
                probes.push((position, first as u32));
            }
            groups.push(Group { all: u64::MAX >> (64 - rules.len()), probes });
        }
        Ok(Self { list, groups, masks })
    }

    /// Calls `visit` with each rule that applies to `state`, and its number, in order.
    #[inline(always)]
    pub fn each_match<'r>(&'r self, state: &impl Cells, mut visit: impl FnMut(usize, &'r Rule)) {
        for (number, group) in self.groups.iter().enumerate() {
            let mut possible = group.all;
            let mask = |&(position, first): &(u16, u32)| self.masks[first as usize + state.get(position.into())];
            let (fours, rest) = group.probes.as_chunks::<4>();
            for four in fours {
                possible &= mask(&four[0]) & mask(&four[1]) & mask(&four[2]) & mask(&four[3]);
                if possible == 0 {
                    break;
                }
            }
            rest.iter().for_each(|probe| possible &= mask(probe));
            for place in bits(possible) {
                let number = 64 * number + place as usize;
                if self.list[number].test.has_its_equals(state) {
                    visit(number, &self.list[number]);
                }
            }
        }
    }

    /// Calls `visit` with each step from `state`, its rule and its result.
    #[inline(always)]
    pub fn each_successor<C: Cells>(&self, tables: &[u16], state: &C, mut visit: impl FnMut(Step, &Rule, C)) {
        self.each_match(
            state,
            #[inline(always)]
            |number, rule| {
                if rule.choices.is_empty() {
                    return visit(Step { rule: number as u32, outcome: 0 }, rule, rule.written(tables, state));
                }
                for outcome in 0..rule.outcomes() {
                    let mut digits = outcome;
                    let next = rule.apply(tables, state, |values| {
                        let digit = digits % u32::from(values);
                        digits /= u32::from(values);
                        digit as u16
                    });
                    visit(Step { rule: number as u32, outcome }, rule, next);
                }
            },
        );
    }
}
