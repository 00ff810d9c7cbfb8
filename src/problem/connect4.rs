//! Connect Four, on 7 columns of 6. A position is written as the columns played, from 1.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use super::bits::bits;
use super::game::{Choices, features_of_both, find_move, plane_changes, plane_facts};
use super::instances::{filled_lines, parse_rows, words};
use super::{Cell, Diagram, FactChanges, Feature, Game, LineError, Observable, Profile, UntunedFormula};

const CELLS: i32 = 42;
/// A column takes 7 bits, from the bottom. The spare one keeps lines from running into the next column.
const BITS: u32 = 49;
const BOTTOM: u64 = ((1 << BITS) - 1) / 127;
const BOARD: u64 = BOTTOM * 0b11_1111;
const ODD_ROWS: u64 = BOTTOM * 0b01_0101;
/// The distances between neighbours along a row and the two diagonals, and up a column.
const STRIDES: [u32; 4] = [7, 6, 8, 1];
const CENTRE_FIRST: [u8; 7] = [3, 2, 4, 1, 5, 0, 6];
const PLANES: usize = 6;

/// Connect Four. A win scores 22 less the winner's stones, so that a quick one is better.
pub struct Connect4(Profile);

/// A position.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Stones {
    /// Those of the player who has just moved.
    own: u64,
    all: u64,
    /// The columns played, in 3 bits each, the last one lowest. Two ways to one position are equal.
    history: [u64; 2],
}

impl PartialEq for Stones {
    fn eq(&self, other: &Self) -> bool {
        (self.own, self.all) == (other.own, other.all)
    }
}

impl Hash for Stones {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.own + self.all);
    }
}

const fn column(number: u8) -> u64 {
    0b11_1111 << (7 * number)
}

/// The first cell of each line of four that lies within `cells`.
#[inline(always)]
fn fours(cells: u64) -> [u64; 4] {
    STRIDES.map(|stride| {
        let pairs = cells & cells >> stride;
        pairs & pairs >> (2 * stride)
    })
}

impl Stones {
    fn foe(&self) -> u64 {
        self.own ^ self.all
    }

    fn count(&self) -> i32 {
        self.all.count_ones() as i32
    }

    fn playable(&self) -> u64 {
        (self.all + BOTTOM) & BOARD
    }

    /// The empty cells in which one more of `stones` would make four.
    #[inline(always)]
    fn threats(&self, stones: u64) -> u64 {
        let mut cells = stones << 1 & stones << 2 & stones << 3;
        for stride in [7, 6, 8] {
            let (before, after) = (stones << stride, stones >> stride);
            cells |= before & before << stride & (before << (2 * stride) | after);
            cells |= after & after >> stride & (after >> (2 * stride) | before);
        }
        cells & BOARD & !self.all
    }

    /// The cells that the player to move can fill without losing at the next turn.
    #[inline(always)]
    fn safe_cells(&self) -> u64 {
        let threats = self.threats(self.own);
        let forced = self.playable() & threats;
        let cells = if forced == 0 { self.playable() } else { forced };
        if forced & forced.wrapping_sub(1) != 0 { 0 } else { cells & !(threats >> 1) }
    }

    /// With the first player to move: the cells that the second is sure of, by always playing on top
    /// of a stone in an odd row. They are those in even rows that cannot be played yet.
    #[inline(always)]
    fn claimed(&self) -> u64 {
        BOARD & !(self.all | ODD_ROWS | self.playable())
    }

    /// The cells above one of `claimed` in which the last mover would win.
    #[inline(always)]
    fn out_of_reach(&self, claimed: u64) -> u64 {
        (0..4).fold(0, |above, _| (above | self.threats(self.own) & claimed) << 1 & BOARD)
    }

    /// The position once the player to move has filled `cell`, but for its history.
    #[inline(always)]
    fn with(&self, cell: u64) -> Self {
        Self { own: self.foe() | cell, all: self.all | cell, ..*self }
    }

    #[inline(always)]
    fn add_moves(&self, cells: u64, choices: &mut Choices<Connect4>) {
        for number in CENTRE_FIRST {
            let (cell, [older, newer]) = (cells & column(number), self.history);
            if cell != 0 {
                let history = [older << 3 | newer >> 61, newer << 3 | u64::from(number)];
                choices.push((number, Self { history, ..self.with(cell) }));
            }
        }
    }

    #[inline(always)]
    fn planes(&self) -> [u64; PLANES] {
        let (own, foe, count) = (self.own, self.foe(), self.count());
        [own, foe, self.threats(own), self.threats(foe), self.playable(), 1 << count | 1 << (CELLS + 1 + count % 2)]
    }
}

/// A feature of one player, from the position and that player's stones.
type Measure = fn(&Stones, u64) -> u32;

const FEATURES: [(&str, &str, Measure); 6] = [
    ("fours", "1 if it has four in a line", |_, stones| (fours(stones) != [0; 4]).into()),
    ("threats", "empty cells that would make four", |state, stones| state.threats(stones).count_ones()),
    ("wins", "threats that can be played at once", |state, stones| {
        (state.threats(stones) & state.playable()).count_ones()
    }),
    (
        "timely_threats",
        "threats in rows that fall to that player: odd for the first, even for the second",
        |state, stones| {
            let is_first = (stones == state.own) == (state.count() % 2 == 1);
            (state.threats(stones) & if is_first { ODD_ROWS } else { !ODD_ROWS }).count_ones()
        },
    ),
    ("centre", "stones in the middle column", |_, stones| (stones & column(3)).count_ones()),
    ("lines", "lines of four that are not blocked", |state, stones| {
        fours(BOARD & (stones | !state.all)).iter().map(|starts| starts.count_ones()).sum()
    }),
];

impl Default for Connect4 {
    fn default() -> Self {
        let mut features = features_of_both(FEATURES.iter().map(|feature| (feature.0, feature.1)));
        features.push(Feature::whole("stones", "the stones on the board"));
        let text = "own_threats - foe_threats + timely * (own_timely_threats - foe_timely_threats) \
                    + centre * (own_centre - foe_centre) + lines * (own_lines - foe_lines) - danger * min(foe_wins, 1)";
        let parameters = ["timely", "centre", "lines", "danger"].map(|name| (name, 0.0, [0.0, 8.0])).into();
        Self(Profile {
            built_in: "own_threats - foe_threats".into(),
            untuned: UntunedFormula { text: text.into(), parameters },
            concepts: Some(include_str!("../../data/concepts/connect4.toml")),
            ..Profile::new("connect4", features, PLANES * BITS as usize)
        })
    }
}

impl Observable for Connect4 {
    type State = Stones;
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.0
    }

    fn measure(&self, feature: usize, state: &Stones, _: &()) -> f64 {
        let stones = [state.own, state.foe()][feature % 2];
        FEATURES.get(feature / 2).map_or(state.all.count_ones(), |feature| feature.2(state, stones)).into()
    }

    #[inline(always)]
    fn facts(&self, state: &Stones, _: &(), visit: impl FnMut(u32)) {
        plane_facts(state.planes(), BITS, visit);
    }

    #[inline(always)]
    fn fact_changes(&self, from: &Stones, to: &Stones, _: &(), changes: &mut FactChanges) {
        plane_changes(from.planes(), to.planes(), BITS, changes);
    }

    fn symmetries(&self, most: usize) -> Vec<Vec<u32>> {
        let cells = (PLANES as u32 - 1) * BITS;
        let mirror =
            |fact: u32| if fact < cells { fact - fact % BITS + (6 - fact % BITS / 7) * 7 + fact % 7 } else { fact };
        std::iter::once((0..cells + BITS).map(mirror).collect()).take(most).collect()
    }

    fn parse_state(&self, text: &str) -> Result<Stones, String> {
        let columns = words(text).filter(|word| !word.eq_ignore_ascii_case("start")).flat_map(str::chars);
        (1..).zip(columns).try_fold(self.start(), |state, (number, column)| {
            let played = find_move(self, &state, 0, column.encode_utf8(&mut [0; 4]));
            played.map(|(_, state)| state).map_err(|why| format!("at move {number}, {why}"))
        })
    }

    fn show_state(&self, state: &Stones) -> String {
        let history = u128::from(state.history[0]) << 64 | u128::from(state.history[1]);
        (0..state.count()).rev().map(|age| char::from(b'1' + (history >> (3 * age) & 7) as u8)).collect()
    }
}

impl Game for Connect4 {
    type Move = u8;

    const RANDOM_PLIES: RangeInclusive<u32> = 14..=28;
    const IS_SOLVABLE: bool = true;

    fn start(&self) -> Stones {
        Stones::default()
    }

    #[inline(always)]
    fn result(&self, state: &Stones) -> Option<i32> {
        if fours(state.own) != [0; 4] {
            return Some((CELLS + 2 - state.count()) / 2);
        }
        (state.all == BOARD).then_some(0)
    }

    #[inline(always)]
    fn moves(&self, state: &Stones, _: usize, choices: &mut Choices<Self>) {
        state.add_moves(state.playable(), choices);
    }

    fn show_move(&self, column: u8) -> String {
        (column + 1).to_string()
    }

    fn points(&self, score: i32) -> f64 {
        score.signum().into()
    }

    #[inline(always)]
    fn bounds(&self, state: &Stones) -> [i32; 2] {
        let empty = CELLS - state.count();
        if state.threats(state.foe()) & state.playable() != 0 {
            return [(empty + 1) / 2; 2];
        }
        if state.safe_cells() == 0 {
            return [-(empty / 2); 2];
        }
        if empty > 2 && bits(state.safe_cells()).any(|cell| state.with(1 << cell).safe_cells() == 0) {
            return [(empty - 1) / 2; 2];
        }
        let can_make_four = |blockers: u64| fours(BOARD & !blockers) != [0; 4];
        let least = if can_make_four(state.foe()) { -((empty - 2).max(0) / 2) } else { 0 };
        let claimed = if empty % 2 == 0 { state.claimed() } else { 0 };
        let most = match can_make_four(state.own | claimed | state.out_of_reach(claimed)) {
            true => (empty - 3).max(0) / 2,
            false => -i32::from(fours(state.own | claimed) != [0; 4]),
        };
        [least, most.max(least)]
    }

    #[inline(always)]
    fn sound_moves(&self, state: &Stones, choices: &mut Choices<Self>) {
        let wins = state.threats(state.foe()) & state.playable();
        let cells = [wins, state.safe_cells()].into_iter().find(|&cells| cells != 0);
        state.add_moves(cells.unwrap_or(state.playable()), choices);
    }

    fn key(&self, state: &Stones) -> u64 {
        state.own + state.all
    }

    fn read_move(&self, _: &Stones, text: &str, choices: &Choices<Self>) -> Result<usize, String> {
        let number = text.parse::<u8>().ok().filter(|number| (1..=7).contains(number));
        let number = number.ok_or("a move is a column, from 1 to 7")?;
        choices.iter().position(|choice| choice.0 == number - 1).ok_or_else(|| "that column is full".into())
    }

    /// A score may follow each position, as in Pascal Pons's test sets.
    fn parse_states(&self, text: &str) -> Result<Vec<Stones>, LineError> {
        let is_title =
            |line: &str| line.matches(char::is_alphabetic).count() > line.matches(|c: char| c.is_ascii_digit()).count();
        let is_score = |word: &str| word.parse::<f64>().is_ok_and(|score| score.abs() <= 21.0);
        let rows = || filled_lines(text).filter(|row| !is_title(row.1)).map(|row| words(row.1).collect::<Vec<_>>());
        let has_scores = rows().all(|row| matches!(row[..], [_, score] | [_, _, score] if is_score(score)))
            && rows().any(|row| row[row.len() - 2].len() > 1);
        let is_counted = (1..).zip(rows()).all(|(number, row)| {
            matches!(&row[..], [first, rest @ ..] if first.parse() == Ok(number) && !rest.is_empty() && rest.iter().all(|word| word.len() == 1))
        });
        let count = if is_counted { rows().count() } else { 0 };
        parse_rows(filled_lines(text), is_title, |row| match words(row).collect::<Vec<_>>()[..] {
            [_, ref columns @ ..] if count > 7 && !is_title(row) => self.parse_state(&columns.concat()),
            _ if count > 1 => {
                Err("the first numbers may count the rows or be moves; write the moves together, as in 4455".into())
            }
            [columns, _] if has_scores => self.parse_state(columns),
            ref several @ [_, _, ..] if several.iter().any(|word| word.len() > 1) => {
                Err("a row is the columns played, and perhaps a score".into())
            }
            _ => self.parse_state(row),
        })
    }

    fn diagram(&self, state: &Stones, _: bool) -> Diagram {
        let first = if state.count() % 2 == 1 { state.own } else { state.foe() };
        let cell = |bit: u64| Cell::square((state.all & bit != 0).then_some(u8::from(first & bit == 0)));
        let rows = (0..6).rev().map(|row| (0..7).map(|column| cell(1 << (7 * column + row))).collect());
        Diagram {
            rows: rows.chain([(1..=7).map(Cell::label).collect()]).collect(),
            caption: format!(
                "{} is to move.",
                ["X, the first player,", "O, the second player,"][state.count() as usize % 2]
            ),
        }
    }
}
