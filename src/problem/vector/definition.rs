//! A puzzle as its file gives it, before the storage of its states is chosen.

use std::path::Path;

use super::notation::Notation;
use super::rules::{Pattern, Rule, Rules, Write};
use super::{Bytes, Cells, Puzzle, Wide, psvn, tws};
use crate::error::require;
use crate::problem::instances::has_extension;
use crate::problem::{LineError, WithProblem};
use crate::random::Digest;
use crate::{Error, Result, files};

/// The most pairs of a position and a value.
pub(super) const MOST_FACTS: usize = 4 << 20;
const MOST_PANCAKES: usize = 1000;

/// The positions, rules and goals of a [`Puzzle`].
#[derive(Debug)]
pub struct Definition {
    pub(super) name: String,
    /// By position: its domain's number. Values are copied only within a domain.
    pub(super) domains: Vec<u16>,
    /// By position: how many values it can hold.
    pub(super) sizes: Vec<u16>,
    /// See [`Write`].
    pub(super) tables: Vec<u16>,
    pub(super) forward: Rules,
    /// Left out, the forward rules include their own inverses.
    pub(super) backward: Option<Rules>,
    pub(super) goals: Vec<Pattern>,
    pub(super) notation: Notation,
    pub(super) is_from_file: bool,
    pub(super) warnings: Vec<String>,
}

impl Definition {
    /// Reads a `.tws` file, or else one in the PSVN language.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.file_name().unwrap_or_default().to_string_lossy(), files::read_text(path)?);
        let parse = if has_extension(path, "tws") { Self::tws } else { Self::psvn };
        let mut definition = parse(&name, &text).map_err(|error| error.in_file(path))?;
        definition.warnings.iter_mut().for_each(|warning| *warning = format!("{}, {warning}", path.display()));
        Ok(definition)
    }

    /// Reads a text in the PSVN language.
    pub fn psvn(name: &str, text: &str) -> Result<Self, LineError> {
        psvn::parse(name, text)
    }

    /// Reads a permutation puzzle in twsearch's format.
    pub fn tws(name: &str, text: &str) -> Result<Self, LineError> {
        tws::parse(name, text)
    }

    /// Rubik's Cube, in quarter turns.
    pub fn cube() -> Self {
        let cube = Self::tws("cube", include_str!("cube.tws")).expect("the built-in file is valid");
        Self { is_from_file: false, ..cube }
    }

    /// A stack of `count` pancakes. A move is named by how many it flips.
    pub fn pancakes(count: usize) -> Result<Self> {
        let form = format!("give 2 to {MOST_PANCAKES} pancakes, as in `pancake:28`");
        require((2..=MOST_PANCAKES).contains(&count), "problem", &form)?;
        let flip = |top: u16| {
            let writes = (0..top).map(|to| Write::through(to, top - 1 - to, 0)).filter(|write| write.to != write.from);
            Rule { name: top.to_string(), cost: 1.0, writes: writes.collect(), ..Rule::default() }
        };
        let (sorted, sizes) = (Vec::from_iter(0..count as u16), vec![count as u16; count]);
        Ok(Self {
            name: format!("pancake:{count}"),
            domains: vec![0; count],
            forward: Rules::compile((2..=count as u16).map(flip).collect(), &sizes).map_err(Error::input)?,
            backward: None,
            sizes,
            goals: vec![Pattern::of_state(&sorted)],
            tables: sorted,
            notation: Notation::Stack(count),
            is_from_file: false,
            warnings: Vec::new(),
        })
    }

    /// Does `work` on the puzzle, in the smallest storage that holds it.
    pub(in crate::problem) fn with<W: WithProblem>(self, goal: Option<&str>, work: W) -> Result<W::Output> {
        if self.fits::<Bytes<16>>() {
            work.apply(Puzzle::<Bytes<16>>::new(self, goal)?)
        } else if self.fits::<Bytes<32>>() {
            work.apply(Puzzle::<Bytes<32>>::new(self, goal)?)
        } else if self.fits::<Bytes<64>>() {
            work.apply(Puzzle::<Bytes<64>>::new(self, goal)?)
        } else {
            work.apply(Puzzle::<Wide>::new(self, goal)?)
        }
    }

    pub(super) fn fits<C: Cells>(&self) -> bool {
        self.sizes.len() <= C::POSITIONS && self.sizes.iter().all(|&size| usize::from(size) <= C::VALUES)
    }

    /// A digest of the domains and of what the rules do. Names, comments, order and layout make no difference.
    pub(super) fn fingerprint(&self) -> String {
        let add = |digest: Digest, numbers: &[u16]| numbers.iter().fold(digest, |digest, &n| digest.number(n.into()));
        let of_rule = |rule: &Rule| {
            let tests = rule.test.constants.iter().chain(&[(u16::MAX, 0)]).chain(&rule.test.equal);
            let digest =
                tests.fold(Digest::default().number(rule.cost.to_bits()), |digest, &(a, b)| add(digest, &[a, b]));
            let digest = rule.choices.iter().fold(digest, |digest, choice| add(digest.text("any"), &choice.positions));
            rule.writes.iter().fold(digest, |digest, write| {
                let last = usize::from(self.sizes[usize::from(write.from)]) - 1;
                add(digest, &[write.to, write.from, write.result(&self.tables, 0), write.result(&self.tables, last)])
            })
        };
        let rules = self.forward.list.iter().fold(0, |sum, rule| of_rule(rule).0.wrapping_add(sum));
        add(Digest(rules), &self.sizes).to_string()
    }

    /// Whether every rule only moves values about, so that each domain keeps the ones that it has.
    pub(super) fn keeps_its_values(&self) -> bool {
        self.forward.list.iter().all(|rule| {
            // A value is known by its domain and its constant, or else by where it was.
            let was = |position: u16| match rule.test.constant_at(position) {
                Some(value) => (Some(value), self.domains[usize::from(position)]),
                None => (None, position),
            };
            let becomes = |write: &Write| match write.is_constant() {
                true => (Some(write.result(&self.tables, 0)), self.domains[usize::from(write.to)]),
                false => was(write.from),
            };
            let (mut before, mut after): (Vec<_>, Vec<_>) =
                rule.writes.iter().map(|write| (was(write.to), becomes(write))).unzip();
            before.sort_unstable();
            after.sort_unstable();
            before == after && rule.choices.is_empty() && !rule.writes.iter().any(Write::is_twist)
        })
    }
}
