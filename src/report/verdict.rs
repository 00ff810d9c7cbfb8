//! Which method is best, and how sure one can be.

use indexmap::IndexMap;
use serde_json::Value;

use super::results::Series;
use super::statistics::{bootstrap, holm, interquartile_mean, median, paired_t_test, probability_of_improvement};
use super::trace::Trace;
use super::{MOST_SERIES, Results, Sheet, rounded};
use crate::learn::Measure;

/// How often a difference may be claimed where there is none.
const LEVEL: f64 = 0.05;

/// The methods, ranked by one measure on one test set.
pub(super) struct Ranking<'r> {
    results: &'r Results,
    pub test: usize,
    pub measure: &'static Measure,
    /// 1 if more is better, and otherwise -1.
    pub sign: f64,
    /// Each series that has figures, with them, the best first.
    pub entries: Vec<(&'r Series, Vec<f64>)>,
    /// Each pair of places in `entries`, the better first, with its corrected p-value.
    pairs: Vec<([usize; 2], f64)>,
}

impl Results {
    /// The figure of merit that all the tuners share, and whether they minimise it.
    fn shared_aim(&self) -> Option<(&str, bool)> {
        let methods = self.runs.iter().filter_map(|run| run.settings.get("method")?.as_array()).flatten();
        let aims =
            methods.filter_map(|method| Some((method.get("merit")?.as_str()?, method.get("minimise")?.as_bool()?)));
        let aims: indexmap::IndexSet<_> = aims.collect();
        aims.first().copied().filter(|_| aims.len() == 1)
    }

    /// The measure that was asked for, or else the one that all the tuners pursue, or else the first known.
    fn deciding_measure(&self, test: usize) -> Option<&'static Measure> {
        let figures = |measure| self.series.iter().flat_map(move |series| series.finals(test, measure));
        // A cost is no guide where some searches gave up.
        let some_gave_up = Measure::named("solved").is_some_and(|solved| figures(solved).any(|share| share < 1.0));
        let pursued = self.shared_aim().and_then(|(merit, _)| Measure::named(merit));
        let pursued = pursued.map(|measure| {
            if measure.is_cost && !measure.is_of_estimate() && some_gave_up { "solved" } else { measure.name }
        });
        let asked = self.runs.iter().find_map(|run| run.presentation.compare.as_deref());
        let names = asked
            .into_iter()
            .chain(pursued)
            .chain(["figure", "points", "penetrance"])
            .chain([if self.is_of_game() { "generated" } else { "solved" }]);
        names.filter_map(Measure::named).find(|&measure| figures(measure).any(f64::is_finite))
    }

    /// Whether there was learning, but no method gave a result to rank.
    pub fn has_no_winner(&self) -> bool {
        self.has_learning() && self.rankings().next().is_none()
    }

    /// Each seed's figure. A program's failed trial counts as the worst in the test, so that failing
    /// on the hard instances cannot win.
    fn fair_finals(&self, series: &Series, test: usize, measure: &Measure, sign: f64) -> Vec<f64> {
        let finals = series.finals(test, measure);
        if !self.is_of_program() {
            return finals;
        }
        let trials = |trace: &'_ Trace| {
            trace.instances.get(test).and_then(|columns| columns.get(measure.place())).cloned().unwrap_or_default()
        };
        let all = self.series.iter().flat_map(|series| &series.traces).flat_map(trials);
        let worst = sign * all.map(|figure| sign * figure).fold(f64::INFINITY, f64::min);
        let fair = |(figure, trace): (f64, &Trace)| {
            let failed = super::statistics::mean(trials(trace).iter().map(|trial| f64::from(trial.is_nan())));
            if failed > 0.0 { figure + failed * (worst - figure) } else { figure }
        };
        finals.into_iter().zip(&series.traces).map(fair).collect()
    }

    /// A ranking for each test set on which there is something to compare.
    pub(super) fn rankings(&self) -> impl Iterator<Item = Ranking<'_>> {
        (0..self.tests.len()).filter(|_| self.has_learning()).filter_map(|test| Ranking::new(self, test))
    }

    /// The verdict on each test set, in plain words.
    pub fn verdicts(&self) -> Vec<String> {
        let verdicts: Vec<String> = self.rankings().map(|ranking| ranking.verdict()).collect();
        if self.unfinished > 0 {
            let warning = format!("This run is unfinished: {} job(s) have no result yet.", self.unfinished);
            std::iter::once(warning).chain(verdicts.iter().map(|verdict| format!("So far: {verdict}"))).collect()
        } else if verdicts.is_empty() && self.has_learning() {
            vec!["There is no winner: no method gave a result.".into()]
        } else {
            verdicts
        }
    }
}

impl<'r> Ranking<'r> {
    fn new(results: &'r Results, test: usize) -> Option<Self> {
        let measure = results.deciding_measure(test)?;
        let is_minimised =
            results.runs[0].settings.get("program").and_then(|program| program.get("minimise")?.as_bool());
        let is_minimised = match results.shared_aim() {
            Some((merit, minimise)) if merit == measure.name => minimise,
            _ => measure.is_cost || (measure.name == "figure" && is_minimised == Some(true)),
        };
        let sign = if is_minimised { -1.0 } else { 1.0 };
        let figures = results.series.iter().map(|series| (series, results.fair_finals(series, test, measure, sign)));
        let mut entries: Vec<_> =
            figures.filter(|(_, figures)| figures.iter().any(|figure| figure.is_finite())).collect();
        entries.sort_by(|a, b| {
            (sign * interquartile_mean(b.1.clone())).total_cmp(&(sign * interquartile_mean(a.1.clone())))
        });
        entries.iter().find(|(series, _)| !series.is_untuned())?;

        let places =
            (0..entries.len()).flat_map(|better| (better + 1..entries.len()).map(move |worse| [better, worse]));
        let places: Vec<[usize; 2]> = places.collect();
        let p_values: Vec<f64> =
            places.iter().map(|pair| paired_t_test(differences(pair.map(|place| &entries[place]), sign))).collect();
        Some(Self { results, test, measure, sign, pairs: places.into_iter().zip(holm(&p_values)).collect(), entries })
    }

    fn label(&self, place: usize) -> String {
        self.entries[place].0.info.label()
    }

    /// Whether the first of a pair is clearly the better. The test is of means, so they must agree with the ranking.
    fn is_clear(&self, &(pair, p_value): &([usize; 2], f64)) -> bool {
        p_value < LEVEL && differences(pair.map(|place| &self.entries[place]), self.sign).sum::<f64>() > 0.0
    }

    fn verdict(&self) -> String {
        let (leader, name) = (self.label(0), self.measure.name);
        let figure = format!("interquartile mean {}", rounded(interquartile_mean(self.entries[0].1.clone())));
        let leader_pairs = || self.pairs.iter().filter(|(pair, _)| pair[0] == 0);
        let rivals: Vec<String> =
            leader_pairs().filter(|pair| !self.is_clear(pair)).map(|(pair, _)| self.label(pair[1])).collect();
        let verdict = if leader_pairs().all(|(_, p_value)| p_value.is_nan()) {
            format!(
                "No verdict: {leader} leads on {name} ({figure}), but one seed cannot show how much of that is chance, so there is no interval. Run more seeds."
            )
        } else if rivals.is_empty() {
            format!(
                "{leader} is best on {name} ({figure}). It beats each of the others at the 5% level, corrected for {} comparison(s).",
                self.pairs.len()
            )
        } else {
            let more = if rivals.len() > 4 { format!(" and {} more", rivals.len() - 4) } else { String::new() };
            format!(
                "There is no clear difference in {name} between {leader}, which leads ({figure}), and {}{more}.",
                rivals[..rivals.len().min(4)].join("; ")
            )
        };
        let gives_up = |(series, _): &(&Series, _)| {
            Measure::named("solved").is_some_and(|solved| median(series.finals(self.test, solved)) < 1.0)
        };
        let is_flattered = self.measure.is_cost && !self.measure.is_of_estimate() && gives_up(&self.entries[0]);
        let caveat =
            if is_flattered { " Some of its searches resigned, which makes a cost look lower than it is." } else { "" };
        let place = if self.results.tests.len() > 1 {
            format!("{}: ", self.results.tests[self.test].label)
        } else {
            String::new()
        };
        let other_aim = self.results.shared_aim().filter(|(merit, _)| *merit != name);
        let other_aim = other_aim
            .map(|(merit, _)| format!(" The tuners pursued `{merit}`; `compare` chooses the measure to rank by."))
            .unwrap_or_default();
        format!("{place}{verdict}{caveat}{other_aim}")
    }

    /// The target that was set, or else nine tenths of the way from the worst start to the best result.
    pub fn target(&self) -> f64 {
        let firsts = |series: &Series| {
            interquartile_mean(
                series.traces.iter().filter_map(|trace| Some(trace.tests[self.test].first()?.mean(self.measure))),
            )
        };
        let start =
            self.sign * self.entries.iter().map(|(series, _)| self.sign * firsts(series)).fold(f64::INFINITY, f64::min);
        let set = self.results.runs.iter().find_map(|run| run.presentation.target);
        set.unwrap_or_else(|| start + 0.9 * (interquartile_mean(self.entries[0].1.clone()) - start))
    }

    /// Each method's interquartile mean with its interval, and what it spent to reach the target.
    pub fn methods(&self) -> Sheet {
        let target = self.target();
        let to_target = |trace: &Trace| {
            let reached =
                trace.tests[self.test].iter().find(|test| self.sign * (test.mean(self.measure) - target) >= 0.0);
            reached.map_or(f64::INFINITY, |test| test.mark)
        };
        let mut sheet = Sheet::new([
            "method",
            "seeds",
            "interquartile_mean",
            "interval_low",
            "interval_high",
            "seeds_at_target",
            "spent_to_target",
        ]);
        for (series, figures) in &self.entries {
            let [low, high] =
                bootstrap([figures], |[sample]| interquartile_mean(sample.iter().copied())).unwrap_or([f64::NAN; 2]);
            let reached = series.traces.iter().map(to_target).filter(|spent| spent.is_finite()).count();
            let mut row: Vec<Value> = vec![series.info.label().into(), figures.len().into()];
            row.extend([interquartile_mean(figures.clone()), low, high].map(Value::from));
            row.extend([reached.into(), Sheet::number(median(series.traces.iter().map(to_target)))]);
            sheet.rows.push(row);
        }
        sheet
    }

    /// Each pair of methods or, if there are very many, each pair with the leader in it.
    pub fn pairs(&self) -> Sheet {
        let mut sheet = Sheet::new([
            "method",
            "against",
            "probability_of_improvement",
            "interval_low",
            "interval_high",
            "corrected_p",
            "clear",
        ]);
        for entry @ &(pair, p_value) in
            self.pairs.iter().filter(|(pair, _)| pair[0] == 0 || self.entries.len() <= MOST_SERIES)
        {
            let [ours, theirs] =
                pair.map(|place| self.entries[place].1.iter().map(|figure| self.sign * figure).collect::<Vec<_>>());
            let [low, high] =
                bootstrap([&ours, &theirs], |[a, b]| probability_of_improvement(a, b)).unwrap_or([f64::NAN; 2]);
            let mut row: Vec<Value> = pair.map(|place| self.label(place).into()).into();
            row.extend([probability_of_improvement(&ours, &theirs), low, high, p_value].map(Value::from));
            row.push(if self.is_clear(entry) { "yes" } else { "no" }.into());
            sheet.rows.push(row);
        }
        sheet
    }
}

/// The first's lead over the second, seed by seed. An untuned formula has one figure for all seeds,
/// and runs with no seed in common are paired in order.
fn differences(pair: [&(&Series, Vec<f64>); 2], sign: f64) -> impl Iterator<Item = f64> + use<> {
    let is_constant = |(series, figures): &(&Series, Vec<f64>)| series.is_untuned() && figures.len() == 1;
    let [ours, theirs] = pair.map(|(series, figures)| {
        series.traces.iter().map(|trace| trace.seed).zip(figures.iter().copied()).collect::<IndexMap<_, _>>()
    });
    let mut figures: Vec<(f64, f64)> = ours.iter().filter_map(|(seed, &our)| Some((our, *theirs.get(seed)?))).collect();
    if figures.len() < 2 {
        let count = pair.iter().filter(|entry| !is_constant(entry)).map(|entry| entry.1.len()).min().unwrap_or(1);
        figures = ours.values().copied().cycle().zip(theirs.values().copied().cycle()).take(count).collect();
    }
    figures.into_iter().map(move |(ours, theirs)| sign * (ours - theirs))
}
