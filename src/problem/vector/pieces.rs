//! Sets of pieces that have orientations, and the named turns that move them.

use indexmap::IndexMap;

use crate::error::{excerpt, unknown};
use crate::problem::instances::number;

/// Interchangeable places. The value at each is its piece's number times `orientations`, plus its orientation.
#[derive(Debug)]
pub(super) struct Set {
    pub name: String,
    /// Its first position in the vector.
    pub first: usize,
    pub size: usize,
    pub orientations: u16,
    /// Each kind of piece: its number in the file, from 1, and whether its orientation matters.
    pub kinds: Vec<(usize, bool)>,
}

/// A set's rows as they are written: the pieces counted from 1, and orientations, with `None` for `?`.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    pub pieces: Vec<usize>,
    pub orientations: Vec<Option<u16>>,
}

impl Set {
    pub fn positions(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.size
    }

    pub fn values(&self) -> u16 {
        self.kinds.len() as u16 * self.orientations
    }

    pub fn twisted(&self, value: u16, twist: u16) -> u16 {
        let (kind, orientation) = (value / self.orientations, value % self.orientations);
        if self.kinds[usize::from(kind)].1 {
            value - orientation + (orientation + twist) % self.orientations
        } else {
            value
        }
    }

    /// Reads the next row into `rows`. In the file, pieces are counted from `base`.
    pub fn read_row(&self, words: &[&str], base: usize, rows: &mut Rows) -> Result<(), String> {
        let (name, size, last) = (excerpt(&self.name), self.size, self.orientations - 1);
        if words.len() != size {
            return Err(format!("a row of {name} has {size} numbers, but this has {}", words.len()));
        }
        if rows.pieces.is_empty() {
            let piece = |word: &&str| {
                let piece =
                    number(word).filter(|piece| (base..base + 65_535).contains(piece)).map(|piece| piece + 1 - base);
                piece.ok_or_else(|| {
                    format!("`{}` is not a piece of {name}; they are counted from {base}", excerpt(word))
                })
            };
            rows.pieces = words.iter().map(piece).collect::<Result<_, _>>()?;
        } else if rows.orientations.is_empty() {
            let orientation = |word: &&str| match number(word) {
                Some(orientation) if orientation <= last.into() => Ok(Some(orientation as u16)),
                _ if *word == "?" => Ok(None),
                _ => Err(format!("`{}` is not an orientation of {name}; they are 0 to {last}", excerpt(word))),
            };
            rows.orientations = words.iter().map(orientation).collect::<Result<_, _>>()?;
        } else {
            return Err(format!("{name} has both its rows already"));
        }
        Ok(())
    }

    /// The values that `rows` stand for.
    pub fn encode(&self, rows: &Rows) -> Result<Vec<u16>, String> {
        let value = |(place, piece): (usize, &usize)| {
            let kind = self.kinds.binary_search_by_key(piece, |kind| kind.0);
            let kind = kind.map_err(|_| format!("{} has no piece {piece} when solved", excerpt(&self.name)))?;
            match (rows.orientations.get(place).copied().unwrap_or(Some(0)), self.kinds[kind].1) {
                (None, true) => Err(format!(
                    "the orientation of piece {piece} of {} matters, so it cannot be `?`",
                    excerpt(&self.name)
                )),
                (orientation, matters) => {
                    Ok(kind as u16 * self.orientations + orientation.filter(|_| matters).unwrap_or(0))
                }
            }
        };
        rows.pieces.iter().enumerate().map(value).collect()
    }
}

/// By position: where its piece comes from, and by how much it is twisted on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Turn(pub Vec<(u16, u16)>);

#[derive(Debug, Default)]
pub(super) struct Pieces {
    pub sets: Vec<Set>,
    pub solved: Vec<u16>,
    /// All that a scramble may name.
    pub turns: IndexMap<String, Turn>,
}

impl Pieces {
    /// Each position, with its set.
    pub fn places(&self) -> impl Iterator<Item = (usize, &Set)> {
        self.sets.iter().flat_map(|set| set.positions().map(move |position| (position, set)))
    }

    pub fn set_named(&self, name: &str) -> Option<usize> {
        let exact = self.sets.iter().position(|set| set.name == name);
        exact.or_else(|| self.sets.iter().position(|set| set.name.eq_ignore_ascii_case(name)))
    }

    pub fn no_turn(&self) -> Turn {
        Turn(self.places().map(|(position, _)| (position as u16, 0)).collect())
    }

    fn in_order(&self, first: &Turn, second: &Turn) -> Turn {
        let combine = |(position, set): (usize, &Set)| {
            let (between, later) = second.0[position];
            let (from, earlier) = first.0[usize::from(between)];
            (from, (earlier + later) % set.orientations)
        };
        Turn(self.places().map(combine).collect())
    }

    pub fn inverse(&self, turn: &Turn) -> Turn {
        let mut inverse = turn.clone();
        for ((position, set), &(from, twist)) in self.places().zip(&turn.0) {
            inverse.0[usize::from(from)] = (position as u16, (set.orientations - twist) % set.orientations);
        }
        inverse
    }

    /// A turn's name, which may be followed by a count and by `'` for the inverse.
    pub fn turn_named(&self, word: &str) -> Option<Turn> {
        if let Some(turn) = self.turns.get(word) {
            return Some(turn.clone());
        }
        let plain = word.strip_suffix(['\'', '’', '′']).unwrap_or(word);
        // A name may end in digits of its own, so the longest one that is known is taken.
        let digits = plain.bytes().rev().take(6).take_while(u8::is_ascii_digit).count();
        let (base, count) = (0..=digits).find_map(|digits| {
            let (name, count) = plain.split_at(plain.len() - digits);
            Some((self.turns.get(name)?, count.parse::<u32>().unwrap_or(1)))
        })?;
        let power = (0..u32::BITS - count.leading_zeros()).rev().fold(self.no_turn(), |power, bit| {
            let squared = self.in_order(&power, &power);
            if count >> bit & 1 == 1 { self.in_order(&squared, base) } else { squared }
        });
        Some(if plain == word { power } else { self.inverse(&power) })
    }

    /// What the turns do, one after another.
    pub fn sequence(&self, words: &[&str]) -> Result<Turn, String> {
        words.iter().try_fold(self.no_turn(), |so_far, word| match self.turn_named(word) {
            Some(turn) => Ok(self.in_order(&so_far, &turn)),
            None => Err(unknown("move", word, self.turns.keys())),
        })
    }

    pub fn turned(&self, values: &[u16], turn: &Turn) -> Vec<u16> {
        self.places()
            .zip(&turn.0)
            .map(|((_, set), &(from, twist))| set.twisted(values[usize::from(from)], twist))
            .collect()
    }

    /// The state with the rows that are given for each set. A set with none is solved.
    pub fn state_of(&self, rows: &[Rows]) -> Result<Vec<u16>, String> {
        let mut state = self.solved.clone();
        for (set, rows) in self.sets.iter().zip(rows).filter(|(_, rows)| !rows.pieces.is_empty()) {
            state[set.positions()].copy_from_slice(&set.encode(rows)?);
            let mut surplus = vec![0; set.kinds.len()];
            for position in set.positions() {
                surplus[usize::from(state[position] / set.orientations)] += 1;
                surplus[usize::from(self.solved[position] / set.orientations)] -= 1;
            }
            if let Some(kind) = surplus.iter().position(|&surplus| surplus < 0) {
                return Err(format!("{} lacks a piece {}", excerpt(&set.name), set.kinds[kind].0));
            }
        }
        Ok(state)
    }

    /// Reads a scramble, or else sets' names, each followed by its pieces and perhaps their orientations.
    pub fn parse_state(&self, text: &str) -> Result<Vec<u16>, String> {
        if text.contains('[') && !text.contains('"') && text.matches([',', ':']).count() == text.matches('[').count() {
            return Err("this may be a list or a commutator; write its moves out, with no brackets".into());
        }
        let words: Vec<&str> = words(text).collect();
        let is_number = |word: &&str| number(word).is_some() || *word == "?";
        let is_explicit = words.iter().any(|word| is_number(word) && !self.turns.contains_key(*word));
        if !is_explicit || !(self.set_named(words[0]).is_some() || words.iter().all(is_number)) {
            return Ok(self.turned(&self.solved, &self.sequence(&words)?));
        }
        let mut rows = vec![Rows::default(); self.sets.len()];
        for run in words.chunk_by(|_, next| is_number(next)) {
            let (set, numbers) = match self.set_named(run[0]) {
                Some(set) => (set, &run[1..]),
                None if self.sets.len() == 1 && is_number(&run[0]) => (0, run),
                None => return Err(unknown("set", run[0], self.sets.iter().map(|set| &set.name))),
            };
            let size = self.sets[set].size;
            if !rows[set].pieces.is_empty() || numbers.is_empty() {
                return Err(format!("give the pieces of {} once", excerpt(&self.sets[set].name)));
            }
            numbers.chunks(size).try_for_each(|row| self.sets[set].read_row(row, 1, &mut rows[set]))?;
        }
        self.state_of(&rows)
    }

    pub fn show_state(&self, values: &[u16]) -> String {
        let mut words = Vec::new();
        for set in &self.sets {
            let values = || {
                values[set.positions()]
                    .iter()
                    .map(|value| (set.kinds[usize::from(value / set.orientations)], value % set.orientations))
            };
            words.push(set.name.clone());
            words.extend(values().map(|((piece, _), _)| piece.to_string()));
            let orientations =
                values().map(|((_, matters), twist)| if matters { twist.to_string() } else { "?".into() });
            words.extend(orientations.filter(|_| set.orientations > 1));
        }
        words.join(" ")
    }

    /// Whether a line above the first scramble is a title: few of its words are turns, and some cannot be mistyped ones.
    pub fn is_title(&self, line: &str) -> bool {
        let is_foreign = |c: char| {
            c.is_alphabetic() && !self.turns.keys().any(|name| name.to_lowercase().contains(c.to_ascii_lowercase()))
        };
        let is_prose = |word: &str| word.matches(is_foreign).count() > 1 && self.set_named(word).is_none();
        words(line).any(is_prose)
            && 2 * words(line).filter(|word| self.turn_named(word).is_some()).count() < words(line).count()
    }

    /// Whether some set's orientations add up to a total that no turn can make the goal's.
    pub fn is_twisted_from(&self, state: &[u16], goal: &[u16]) -> bool {
        self.sets.iter().filter(|set| set.kinds.iter().all(|kind| kind.1)).any(|set| {
            let total = |twist: &dyn Fn(usize) -> u16| {
                set.positions().map(|place| u32::from(twist(place))).sum::<u32>() % u32::from(set.orientations)
            };
            self.turns.values().all(|turn| total(&|place| turn.0[place].1) == 0)
                && total(&|place| state[place]) != total(&|place| goal[place])
        })
    }
}

/// The words of a scramble. A turn's name may hold `'`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split("//").next().unwrap_or_default().split(|c: char| c.is_whitespace() || ",;\"[]".contains(c));
    // A bracket with a count or an inverse after it stays, and is refused.
    words.map(|word| word.trim_start_matches('(').trim_end_matches(')')).filter(|word| !word.is_empty())
}
