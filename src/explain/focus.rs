//! Finds the level of a hierarchy at which two moves differ, and the concepts there that are worth naming.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{Class, Contribution, Reason, words};
use crate::evaluator::{Concept, ConceptKind, Contrast, FormulaSource, Share};
use crate::{Error, Result};

/// The reasons leave at most this share of the difference unexplained.
const UNEXPLAINED: f64 = 0.2;
/// Beside the greatest reason, one below this share of it is named only if it is needed.
const MINOR: f64 = 0.2;
const MOST_TOPICS: usize = 100_000;

/// The account of the whole difference, or of one topic.
pub(super) struct Account {
    pub topic: Option<Contribution>,
    /// The words for the narrowest concept in which the whole difference turned out to lie.
    pub narrowed_to: Option<String>,
    pub reasons: Vec<Reason>,
    pub contributions: Vec<Contribution>,
}

pub(super) struct Focus<'f> {
    contrast: &'f Contrast<'f>,
    source: &'f FormulaSource,
    metric: f64,
    sign: f64,
    names: [&'f str; 2],
    /// The topics so far, in the order of their numbers, by the topic that they are in and their own step.
    topics: IndexMap<(usize, u32), Share>,
}

impl<'f> Focus<'f> {
    pub fn new(contrast: &'f Contrast, source: &'f FormulaSource, metric: f64, sign: f64, names: [&'f str; 2]) -> Self {
        Self { contrast, source, metric, sign, names, topics: IndexMap::new() }
    }

    /// Topics are numbered as if each had been opened in turn, so that a number always means the same.
    pub fn account(&mut self, topic: Option<usize>) -> Result<Account> {
        let mut account = self.open(0, self.contrast.top());
        // No topic has the number 0, so that opens them all, to say how many there are.
        for number in 1..=topic.map_or(0, |topic| if topic == 0 { MOST_TOPICS } else { topic }) {
            let Some((_, &share)) = self.topics.get_index(number - 1).filter(|_| number <= MOST_TOPICS) else { break };
            account =
                Account { topic: Some(self.contribution(&share)), ..self.open(number, self.contrast.parts(&share)) };
        }
        match (topic, self.topics.len().min(MOST_TOPICS)) {
            (Some(_), 0) => Err(Error::setting("topic", "this explanation has no topics")),
            (Some(topic), last) if !(1..=last).contains(&topic) => {
                Err(Error::setting("topic", format!("the topics are numbered from 1 to {last}")))
            }
            _ => Ok(account),
        }
    }

    fn concept(&self, share: &Share) -> Option<&Concept> {
        self.source.concepts.get(self.contrast.name(share))
    }

    fn kind(&self, share: &Share) -> ConceptKind {
        self.concept(share).map_or(ConceptKind::Concept, |concept| concept.kind)
    }

    fn is_collection(&self, share: &Share) -> bool {
        self.kind(share) == ConceptKind::Collection && !self.contrast.is_primitive(share)
    }

    /// Whether there is more to say inside it than the numbers that were counted.
    fn has_concepts(&self, share: &Share) -> bool {
        let is_concept =
            |part: &Share| !self.contrast.is_primitive(part) && self.kind(part) != ConceptKind::Coefficient;
        self.kind(share) != ConceptKind::Coefficient && self.contrast.parts(share).iter().any(is_concept)
    }

    fn contribution(&self, share: &Share) -> Contribution {
        let concept = self.contrast.name(share).to_owned();
        let says =
            self.concept(share).and_then(|concept| concept.says.clone()).unwrap_or_else(|| words::for_name(&concept));
        Contribution { concept, says, values: share.values, contribution: self.sign * share.contribution() }
    }

    fn open(&mut self, number: usize, mut level: Vec<Share>) -> Account {
        let whole: f64 = level.iter().map(Share::contribution).sum();
        let (mut passed_over, mut narrowed_to) = (Vec::new(), None);
        loop {
            let mut significant = (0..level.len()).filter(|&place| level[place].contribution().abs() >= self.metric);
            let (Some(place), None) = (significant.next(), significant.next()) else { break };
            let only = level[place];
            if !self.has_concepts(&only) || (whole - only.contribution()).abs() > UNEXPLAINED * whole.abs() {
                break;
            }
            level.swap_remove(place);
            passed_over.append(&mut level);
            // A collection with no words of its own is only a bracket.
            let is_worded =
                !self.is_collection(&only) || self.concept(&only).is_some_and(|concept| concept.says.is_some());
            narrowed_to = is_worded.then(|| self.contribution(&only).says).or(narrowed_to);
            level = self.contrast.parts(&only);
        }
        let mut level = self.looked_inside(level);
        level.sort_by(|a, b| b.contribution().abs().total_cmp(&a.contribution().abs()));
        let named = self.worth_naming(&level, whole, number > 0);
        let mut named: Vec<&Share> =
            level.iter().zip(named).filter_map(|(share, is_named)| is_named.then_some(share)).collect();
        named.sort_by_key(|share| share.contribution() * whole < 0.0);
        let reasons = named.into_iter().map(|share| self.reason(number, share)).collect();
        let contributions = level.iter().chain(&passed_over).map(|share| self.contribution(share)).collect();
        Account { topic: None, narrowed_to, reasons, contributions }
    }

    /// Replaces each collection by its parts. A concept that is in several is given once, with all its weight.
    fn looked_inside(&self, level: Vec<Share>) -> Vec<Share> {
        let (mut waiting, mut found): (BTreeMap<_, _>, _) =
            (level.into_iter().map(|share| (share.step, share)).collect(), Vec::new());
        while let Some((_, share)) = waiting.pop_last() {
            if !self.is_collection(&share) {
                found.push(share);
                continue;
            }
            for part in self.contrast.parts(&share) {
                waiting.entry(part.step).or_insert(Share { weight: 0.0, ..part }).weight += part.weight;
            }
        }
        found
    }

    /// The significant ones of `level`, which has the greatest first, and as many more as it takes to explain `whole`.
    fn worth_naming(&self, level: &[Share], whole: f64, is_asked_for: bool) -> Vec<bool> {
        let sizes: Vec<f64> = level.iter().map(Share::contribution).collect();
        let least = self.metric.max(MINOR * sizes.first().map_or(0.0, |size| size.abs()));
        let mut named: Vec<bool> = sizes.iter().map(|size| size.abs() >= least).collect();
        let mut rest = whole - sizes.iter().filter(|size| size.abs() >= least).sum::<f64>();
        let allowed = UNEXPLAINED * if is_asked_for { whole.abs() } else { whole.abs().max(self.metric) };
        while let Some(place) =
            (0..sizes.len()).find(|&place| !named[place] && sizes[place] * rest > 0.0).filter(|_| rest.abs() > allowed)
        {
            (named[place], rest) = (true, rest - sizes[place]);
        }
        named
    }

    /// The primitive that does most to make `share` what it is.
    fn evidence(&self, share: &Share) -> Option<Contribution> {
        let helps = |part: &Share| part.contribution() * share.contribution().signum();
        let mut part = *share;
        while !self.contrast.is_primitive(&part) {
            let cited = self.concept(&part).and_then(|concept| concept.cites.as_deref());
            let rank =
                |part: &Share| (Some(self.contrast.name(part)) == cited, self.kind(part) != ConceptKind::Coefficient);
            let helping = self.contrast.parts(&part).into_iter().filter(|part| helps(part) > 0.0);
            part = helping.max_by(|a, b| rank(a).cmp(&rank(b)).then(helps(a).total_cmp(&helps(b))))?;
        }
        Some(self.contribution(&part))
    }

    fn reason(&mut self, within: usize, share: &Share) -> Reason {
        let (part, is_primitive) = (self.contribution(share), self.contrast.is_primitive(share));
        let (class, side) = (Class::of(part.contribution, self.metric), usize::from(part.contribution < 0.0));
        let subject = match self.concept(share) {
            Some(Concept { lowered: Some(lowered), .. }) if share.values[side] < share.values[1 - side] => {
                lowered.clone()
            }
            Some(Concept { says: Some(says), .. }) if !is_primitive => says.clone(),
            _ if self.kind(share) == ConceptKind::Coefficient => format!("for what it does to {}", part.says),
            _ => format!("on {}", part.says),
        };
        let evidence =
            self.evidence(share).map(|evidence| words::evidence(&evidence, side, is_primitive)).unwrap_or_default();
        let topic = (!is_primitive).then(|| 1 + self.topics.insert_full((within, share.step), *share).0);
        Reason {
            topic,
            favours: self.names[side].into(),
            class,
            text: format!("{} {subject}{evidence}", class.better()),
            part,
        }
    }
}
