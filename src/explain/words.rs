//! The English of an explanation.

use std::fmt;

use serde::Serialize;

use super::{Contribution, Explanation, Reason, SecondOpinion};

/// The size of a difference. Each class begins at twice the last, and the second at the goodness metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Class {
    /// Below the metric.
    NotSignificantly,
    /// From the metric.
    Slightly,
    /// From 2 times it.
    Somewhat,
    /// From 4 times.
    Much,
    /// From 8 times.
    VeryMuch,
    /// From 16 times.
    Vastly,
}

impl Class {
    /// The class of `difference`, whichever its sign.
    pub fn of(difference: f64, metric: f64) -> Self {
        let classes = [Self::Vastly, Self::VeryMuch, Self::Much, Self::Somewhat, Self::Slightly];
        let reached =
            classes.into_iter().zip([16.0, 8.0, 4.0, 2.0, 1.0]).find(|(_, times)| difference.abs() >= times * metric);
        reached.map_or(Self::NotSignificantly, |(class, _)| class)
    }

    pub(super) fn better(self) -> String {
        format!("{} better", if self == Self::NotSignificantly { "a shade" } else { self.into() })
    }
}

impl From<Class> for &str {
    fn from(class: Class) -> Self {
        ["not significantly", "slightly", "somewhat", "much", "very much", "vastly"][class as usize]
    }
}

/// A number to three figures, or as a whole number.
pub(super) fn figure(number: f64) -> String {
    let decimals = (2.0 - number.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    let text = format!("{number:.decimals$}");
    let text = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

pub(super) fn for_name(name: &str) -> String {
    let whose = |(prefix, word): (&str, &str)| Some(format!("{word} {}", name.strip_prefix(prefix)?));
    [("own_", "your"), ("foe_", "their")].into_iter().find_map(whose).unwrap_or_else(|| name.into()).replace('_', " ")
}

/// A primitive's two values, that of the move at `side` first.
pub(super) fn evidence(primitive: &Contribution, side: usize, is_named_already: bool) -> String {
    let [ours, theirs] = [side, 1 - side].map(|side| figure(primitive.values[side]));
    let name = if is_named_already { String::new() } else { format!("{}: ", primitive.says) };
    format!(" ({name}{ours} against {theirs})")
}

/// The better of the two, and then the worse.
fn by_merit(names: [&str; 2], difference: f64) -> [&str; 2] {
    if difference < 0.0 { [names[1], names[0]] } else { names }
}

pub(super) fn verdict(names: [&str; 2], topic: Option<&Contribution>, difference: f64, metric: f64) -> String {
    let difference = topic.map_or(difference, |topic| topic.contribution);
    let ([better, worse], class) = (by_merit(names, difference), <&str>::from(Class::of(difference, metric)));
    let place = topic
        .map(|topic| {
            format!(
                " {}",
                if topic.says.starts_with("for ") { topic.says.clone() } else { format!("in {}", topic.says) }
            )
        })
        .unwrap_or_default();
    match difference {
        0.0 => format!("{better} and {worse} are valued the same."),
        _ => format!("{better} is {class} better than {worse}{place}, by {}.", figure(difference.abs().max(0.001))),
    }
}

fn ordinal(rank: usize) -> String {
    let last = if rank / 10 % 10 == 1 { 0 } else { rank % 10 };
    format!("{rank}{}", ["th", "st", "nd", "rd"].get(last).unwrap_or(&"th"))
}

pub(super) fn standings(names: [&str; 2], ranks: [usize; 2], moves: usize) -> String {
    format!(
        "Among the {moves} moves, {} is ranked {} and {} is ranked {}.",
        names[0],
        ordinal(ranks[0]),
        names[1],
        ordinal(ranks[1])
    )
}

/// What one move does and the other does not.
pub(super) fn effects(names: [&str; 2], effects: &[Vec<Option<String>>; 2]) -> String {
    let sentence = |side: usize| {
        let own = effects[side]
            .iter()
            .zip(&effects[1 - side])
            .filter(|(_, other)| other.is_none())
            .filter_map(|(own, _)| own.as_deref());
        Some(own.collect::<Vec<_>>().join(" and "))
            .filter(|own| !own.is_empty())
            .map(|own| format!(" Only {} {own}.", names[side]))
    };
    (0..2).filter_map(sentence).collect()
}

pub(super) fn second_opinion(names: [&str; 2], difference: f64, hierarchys: f64) -> SecondOpinion {
    let ([better, _], by, agrees) = (
        by_merit(names, difference),
        figure(difference.abs()),
        difference * hierarchys >= 0.0 || difference.abs() < 5e-4,
    );
    let text = match agrees {
        _ if by == "0" => "The trained network finds the two moves equal.".into(),
        true if hierarchys == 0.0 => format!("The trained network prefers {better}, by {by}."),
        true => format!("The trained network also prefers {better}, by {by}."),
        false => format!("The trained network, which is stronger, disagrees: it prefers {better}, by {by}."),
    };
    SecondOpinion { difference, agrees, text }
}

impl Explanation {
    /// For the better move and then the other: a heading, and the reasons in its favour.
    pub fn advantages(&self) -> impl Iterator<Item = (String, Vec<&Reason>)> {
        let difference = self.topic.as_ref().map_or(self.difference, |topic| topic.contribution);
        let names = by_merit([&self.made.name, &self.instead.name], difference);
        names.into_iter().filter(|_| !self.reasons.is_empty()).map(|name| {
            let reasons: Vec<_> = self.reasons.iter().filter(|reason| reason.favours == name).collect();
            let heading = if reasons.is_empty() {
                format!("There is nothing significant to recommend {name}.")
            } else {
                format!("The advantages of {name} are:")
            };
            (heading, reasons)
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)?;
        self.topic.map_or(Ok(()), |topic| write!(formatter, " [{topic}]"))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.topic.is_none() {
            writeln!(formatter, "{}\n", self.situation.join(" "))?;
        }
        writeln!(formatter, "{}", self.verdict)?;
        for (heading, reasons) in self.advantages() {
            writeln!(formatter, "\n{heading}")?;
            reasons.iter().try_for_each(|reason| writeln!(formatter, "  - {reason}"))?;
        }
        self.network
            .iter()
            .filter(|_| self.topic.is_none())
            .try_for_each(|network| writeln!(formatter, "\n{}", network.text))
    }
}
