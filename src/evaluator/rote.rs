//! Samuel's rote memory: the values that searches found for positions, over a formula for all others.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Formula, Valuer};
use crate::problem::Observable;
use crate::random::Digest;
use crate::saving::{Resumable, put, take};
use crate::{Error, Result};

/// A key and a value, in a file.
const ENTRY_BYTES: usize = 12;

/// A formula, and a catalogue of positions whose values are known better.
#[derive(Clone, Debug)]
pub struct Rote {
    /// It values the positions that are not in the catalogue.
    pub formula: Formula,
    catalogue: HashMap<u64, Memory>,
    lessons: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Memory {
    value: f32,
    /// The last lesson in which the position came up.
    lesson: u32,
}

/// A position is known by its facts, in any order.
fn with_fact(key: u64, fact: u32) -> u64 {
    key.wrapping_add(Digest::default().number(fact.into()).0)
}

impl Rote {
    /// One that remembers nothing yet.
    pub fn new(formula: Formula) -> Self {
        Self { formula, catalogue: HashMap::default(), lessons: 0 }
    }

    /// How many positions it remembers.
    pub fn positions(&self) -> usize {
        self.catalogue.len()
    }

    /// Remembers a value for each list of facts. Past `capacity`, it forgets what has not come up for longest.
    pub fn remember<'f>(&mut self, lesson: impl Iterator<Item = (&'f [u32], f64)>, capacity: usize) {
        self.lessons += 1;
        for (facts, value) in lesson {
            let key = facts.iter().copied().fold(0, with_fact);
            self.catalogue.insert(key, Memory { value: value as f32, lesson: self.lessons });
        }
        if self.catalogue.len() > capacity {
            let mut ages: Vec<_> = self.catalogue.iter().map(|(&key, memory)| (memory.lesson, key)).collect();
            let oldest_kept = *ages.select_nth_unstable(self.catalogue.len() - capacity).1;
            self.catalogue.retain(|&key, memory| (memory.lesson, key) >= oldest_kept);
        }
    }

    fn in_order(&self) -> Vec<(u64, Memory)> {
        let mut entries: Vec<_> = self.catalogue.iter().map(|(&key, &memory)| (key, memory)).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let bytes = |(key, memory): (u64, Memory)| key.to_le_bytes().into_iter().chain(memory.value.to_le_bytes());
        self.in_order().into_iter().flat_map(bytes).collect()
    }

    pub(super) fn from_bytes(formula: Formula, bytes: &[u8]) -> Result<Self> {
        let entry = |bytes: &[u8]| {
            let (key, value) = bytes.split_first_chunk()?;
            let value = f32::from_le_bytes(value.try_into().ok()?);
            value.is_finite().then_some((u64::from_le_bytes(*key), Memory { value, lesson: 0 }))
        };
        let catalogue = bytes.chunks(ENTRY_BYTES).map(entry).collect::<Option<_>>();
        Ok(Self { catalogue: catalogue.ok_or_else(|| Error::setting("memory", "is damaged"))?, ..Self::new(formula) })
    }

    pub(super) fn valuer(&self) -> RoteValuer<'_> {
        RoteValuer { rote: self, otherwise: self.formula.valuer() }
    }
}

impl Resumable for Rote {
    fn save_state(&self, tape: &mut Vec<u8>) {
        self.formula.save_state(tape);
        put(&(self.in_order(), self.lessons), tape);
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        self.formula.restore_state(tape)?;
        let (entries, lessons): (Vec<_>, _) = take(tape)?;
        (self.catalogue, self.lessons) = (entries.into_iter().collect(), lessons);
        Ok(())
    }
}

pub(super) struct RoteValuer<'r> {
    rote: &'r Rote,
    otherwise: super::formula::FormulaValuer<'r>,
}

impl<P: Observable> Valuer<P> for RoteValuer<'_> {
    fn value(&mut self, problem: &P, state: &P::State, goal: &P::Goal) -> f64 {
        let mut key = 0;
        problem.facts(state, goal, |fact| key = with_fact(key, fact));
        self.rote
            .catalogue
            .get(&key)
            .map_or_else(|| self.otherwise.value(problem, state, goal), |memory| memory.value.into())
    }
}
