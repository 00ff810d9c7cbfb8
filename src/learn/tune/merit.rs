//! The figure of merit: a measure, or a formula of measures.

use serde::{Deserialize, Serialize};
use toml::Table;

use crate::Result;
use crate::document::{decode, encode, split};
use crate::evaluator::{Formula, Row};
use crate::learn::{Measure, Record};
use crate::problem::{Feature, Profile};

/// The settings that all tuners share.
#[derive(Serialize, Deserialize)]
struct Aim {
    merit: Option<String>,
    #[serde(alias = "minimize")]
    minimise: Option<bool>,
}

/// A tuner's figure of merit, and the rest of its settings.
pub(in crate::learn) fn split_merit(settings: Table) -> Result<(Merit, Table)> {
    let (aim, own) = split(settings, &["merit", "minimise", "minimize"]);
    let aim: Aim = decode(aim)?;
    Ok((
        Merit::new(aim.merit.as_deref().unwrap_or("penetrance"), aim.minimise)
            .map_err(|error| error.within("merit"))?,
        own,
    ))
}

/// A figure of merit for one search.
#[derive(Clone, Debug)]
pub struct Merit {
    text: String,
    minimise: bool,
    formula: Formula,
}

impl Merit {
    /// Compiles `text`. Unless `minimise` says, a lone measure goes its own better way, and any
    /// other formula is maximised.
    pub fn new(text: &str, minimise: Option<bool>) -> Result<Self> {
        let features = Measure::ALL.iter().map(|measure| Feature::whole(measure.name, measure.title));
        let formula = Formula::parse(text, &Profile::new("a figure of merit", features.collect(), 0))?;
        let minimise = minimise.unwrap_or_else(|| Measure::named(text.trim()).is_some_and(|measure| measure.is_cost));
        Ok(Self { text: text.into(), minimise, formula })
    }

    pub(in crate::learn) fn settings(&self) -> Result<Table> {
        encode(&Aim { merit: Some(self.text.clone()), minimise: Some(self.minimise) })
    }

    /// The measures that it reads.
    pub fn measures(&self) -> impl Iterator<Item = &'static Measure> + '_ {
        self.formula.whole_features().iter().map(|&place| &Measure::ALL[place])
    }

    /// Whether it needs each start's optimal cost.
    pub fn needs_optimal(&self) -> bool {
        self.measures().any(Measure::needs_optimal)
    }

    /// 1 if more is better, and otherwise -1.
    pub fn sign(&self) -> f64 {
        if self.minimise { -1.0 } else { 1.0 }
    }

    /// The merit of each record, signed so that more is better. It is NaN for a failed one.
    ///
    /// Giving up must not look cheap, so each cost of a search that did not reach the goal counts
    /// as if it had gone on to make twice `longest_search` developments.
    pub fn score(&self, records: &[Record], longest_search: u64) -> Vec<f64> {
        let mut machine = self.formula.machine();
        let mut numbers = Vec::new();
        let score = |record: &Record| {
            numbers.clear();
            numbers.extend(self.measures().map(|measure| {
                let value = measure.of(record);
                if !measure.is_cost || measure.is_of_estimate() || measure.name == "wrong" || record.is_solved() {
                    return value;
                }
                let each_development = value / record.effort.developed.max(1) as f64;
                2.0 * longest_search as f64
                    * if measure.name == "seconds" { each_development } else { each_development.max(1.0) }
            }));
            let merit = self.sign() * machine.value(Row { numbers: &numbers, codes: &[] });
            if record.failure.is_none() && merit.is_finite() { merit } else { f64::NAN }
        };
        records.iter().map(score).collect()
    }

    /// The mean of the records' [scores](Self::score).
    pub fn mean(&self, records: &[Record], longest_search: u64) -> f64 {
        self.score(records, longest_search).iter().sum::<f64>() / records.len() as f64
    }
}
