//! Backgammon with no cube. A gammon counts 2, and a backgammon 3.

mod features;
mod notation;
mod position;

use std::ops::RangeInclusive;

pub use position::{BAR, OFF, Play, Position};

use super::bits::bits;
use super::game::{Choices, Roll};
use super::instances::{filled_lines, parse_rows};
use super::{Diagram, FactChanges, Game, LineError, Observable, Profile, UntunedFormula};
use features::{SUMMARIES, summaries};
use position::CHECKERS;

/// A point has a fact for each of its first few checkers. All the others count as the last of those.
const LEVELS: u32 = 6;
const FACTS_OF_A_SIDE: u32 = BAR as u32 * LEVELS + CHECKERS as u32;

/// A few features that take a network long to work out are facts too, one for each value below this.
const SUMMARY_LEVELS: u32 = 26;

/// Backgammon with no cube. Positions are GNU Backgammon's position IDs.
pub struct Backgammon {
    profile: Profile,
    rolls: Vec<Roll>,
}

/// The dice of each roll, the higher first.
const DICE: [[u8; 2]; 21] = {
    let (mut dice, mut place) = ([[1; 2]; 21], 1);
    while place < dice.len() {
        let [high, low] = dice[place - 1];
        dice[place] = if low < high { [high, low + 1] } else { [high + 1, 1] };
        place += 1;
    }
    dice
};

impl Backgammon {
    /// The dice of a place in [`Game::rolls`], the higher first.
    pub fn dice(roll: usize) -> [u8; 2] {
        DICE[roll]
    }
}

impl Default for Backgammon {
    fn default() -> Self {
        let text = "foe_pips - own_pips + board * own_home_points + prime * own_prime + anchor * own_anchor \
                    - shots * foe_shots + hit * foe_bar - dead * own_dead + off * own_off - straggle * own_home_pips";
        let large = ["board", "prime", "anchor", "hit", "dead", "off"].map(|name| (name, 1.0, [0.0, 20.0]));
        let parameters = large.into_iter().chain(["shots", "straggle"].map(|name| (name, 0.1, [0.0, 2.0]))).collect();
        let roll = |[high, low]: [u8; 2]| Roll {
            name: format!("{high}{low}"),
            chance: if high == low { 1.0 / 36.0 } else { 2.0 / 36.0 },
            can_open: high != low,
        };
        let profile = Profile {
            built_in: "foe_pips - own_pips + 5 * own_home_points - 0.5 * foe_shots + 5 * own_off".into(),
            untuned: UntunedFormula { text: text.into(), parameters },
            concepts: Some(include_str!("../../../data/concepts/backgammon.toml")),
            ..Profile::new(
                "backgammon",
                features::list(),
                (2 * FACTS_OF_A_SIDE + SUMMARIES as u32 * SUMMARY_LEVELS) as usize,
            )
        };
        Self { profile, rolls: DICE.map(roll).into() }
    }
}

/// The fact that a side has more than `level` checkers on `point`.
#[inline(always)]
fn fact(side: u32, point: u32, level: u8) -> u32 {
    let level = u32::from(level);
    side * FACTS_OF_A_SIDE
        + if point == 0 { level } else { u32::from(CHECKERS) + (point - 1) * LEVELS + level.min(LEVELS - 1) }
}

#[inline(always)]
fn summary_facts(position: &Position) -> impl Iterator<Item = u32> {
    (0..).zip(summaries(position)).map(|(kind, value)| 2 * FACTS_OF_A_SIDE + kind * SUMMARY_LEVELS + value)
}

impl Observable for Backgammon {
    type State = Position;
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn measure(&self, feature: usize, position: &Position, _: &()) -> f64 {
        features::measure(feature, position).into()
    }

    #[inline(always)]
    fn facts(&self, position: &Position, _: &(), mut visit: impl FnMut(u32)) {
        for (number, side) in [(0, &position.own), (1, &position.foe)] {
            for point in bits(side.with_more_than(0).into()) {
                (0..side[point as usize]).for_each(|level| visit(fact(number, point, level)));
            }
        }
        summary_facts(position).for_each(visit);
    }

    #[inline(always)]
    fn fact_changes(&self, from: &Position, to: &Position, _: &(), changes: &mut FactChanges) {
        for (number, from, to) in [(0, &from.own, &to.own), (1, &from.foe, &to.foe)] {
            for point in bits(from.differences(to).into()) {
                let (before, after) = (from[point as usize], to[point as usize]);
                let list = if before > after { &mut changes.lost } else { &mut changes.gained };
                (before.min(after)..before.max(after)).for_each(|level| list.push(fact(number, point, level)));
            }
        }
        for (before, after) in summary_facts(from).zip(summary_facts(to)).filter(|(before, after)| before != after) {
            changes.lost.push(before);
            changes.gained.push(after);
        }
    }

    fn parse_state(&self, text: &str) -> Result<Position, String> {
        if text.trim().eq_ignore_ascii_case("start") { Ok(self.start()) } else { notation::read_id(text) }
    }

    fn show_state(&self, position: &Position) -> String {
        notation::show_id(position)
    }
}

impl Game for Backgammon {
    type Move = Play;

    const MOST_POINTS: i32 = 3;
    const USUAL_DEPTH: u32 = 1;
    const OPENING_PLIES: RangeInclusive<u32> = 0..=0;

    fn start(&self) -> Position {
        Position::start()
    }

    #[inline(always)]
    fn result(&self, position: &Position) -> Option<i32> {
        let Position { own, foe } = position;
        (own[OFF] == CHECKERS).then(|| if foe[OFF] > 0 { 1 } else { 2 + i32::from(foe.rear() > 18) })
    }

    fn moves(&self, position: &Position, roll: usize, choices: &mut Choices<Self>) {
        position.plays(DICE[roll], choices);
    }

    fn show_move(&self, play: Play) -> String {
        notation::show_play(play)
    }

    fn rolls(&self) -> &[Roll] {
        &self.rolls
    }

    fn read_move(&self, position: &Position, text: &str, choices: &Choices<Self>) -> Result<usize, String> {
        notation::read_play(position, text, choices)
    }

    fn parse_states(&self, text: &str) -> Result<Vec<Position>, LineError> {
        let bare = |row: &str| row.trim_matches(|c: char| c.is_whitespace() || ",;\"[]".contains(c)).to_owned();
        let is_title = |line: &str| {
            let is_worded = line.starts_with(char::is_alphabetic) && line.contains(' ');
            bare(line).len() != notation::ID_LENGTH
                && (is_worded || !line.contains(|c: char| c.is_ascii_digit() || c == '/'))
        };
        parse_rows(filled_lines(text), is_title, |row| self.parse_state(&bare(row)))
    }

    fn diagram(&self, position: &Position, is_for_last_mover: bool) -> Diagram {
        notation::diagram(&if is_for_last_mover { *position } else { position.passed() })
    }
}
