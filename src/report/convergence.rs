//! The charts of learning: measures and parameters against developments, and values against distances.

use indexmap::IndexSet;

use super::chart::{Axis, Chart, Layer, Look, Spacing};
use super::results::Series;
use super::statistics::median;
use super::trace::Checkpoint;
use super::{MOST_SERIES, Results, Section};
use crate::learn::Measure;
use crate::store::SeriesInfo;

/// The most parameters that get a chart.
pub(super) const MOST_PARAMETERS: usize = 30;

impl Results {
    pub(super) fn has_learning(&self) -> bool {
        self.series.iter().any(|series| !series.is_untuned())
    }

    /// Each series with the look that it has in every chart, or none if there are too many to tell apart.
    pub(super) fn drawn_series(&self) -> impl Iterator<Item = (&Series, Look)> {
        let (mut coloured, has_learning) = (0, self.has_learning());
        self.series.iter().filter(|_| self.series.len() <= MOST_SERIES).map(move |series| {
            let is_baseline = series.is_untuned() && has_learning;
            coloured += usize::from(!is_baseline);
            (series, if is_baseline { Look::REFERENCE } else { Look::numbered(coloured - 1) })
        })
    }

    fn spent_axis(&self) -> Axis {
        Axis::log(match self.is_of_program() {
            true => "Trials spent on learning",
            false if self.is_of_game() => "Positions spent on learning",
            false => "Developments spent on learning",
        })
    }

    /// Each series' tests, against whatever `x` reads from them.
    pub(super) fn curves(&self, test: usize, measure: &Measure, x: fn(&Checkpoint) -> f64) -> Vec<Layer> {
        let layers = self.drawn_series().map(|(series, look)| {
            let layer =
                Layer::new(series.info.label() + if series.begun.is_empty() { "" } else { ", unfinished" }, look);
            if series.is_untuned() {
                return Layer { level: Some(median(series.finals(test, measure))), ..layer };
            }
            layer.spread(series.by_mark(test).map(|seeds| {
                (median(seeds.iter().map(|seed| x(seed))), seeds.iter().map(|seed| seed.mean(measure)).collect())
            }))
        });
        layers.collect()
    }

    /// The look of the method called `label`, in a chart that has one line for each method.
    pub(super) fn look_of_method(&self, label: &str) -> Option<Look> {
        let learners: IndexSet<&str> = self
            .series
            .iter()
            .filter(|series| !series.is_untuned())
            .map(|series| series.info.method.as_str())
            .collect();
        learners.get_index_of(label).map(Look::numbered).or((label == crate::learn::UNTUNED).then_some(Look::REFERENCE))
    }

    /// Where nothing is learned, a point of a sweep needs no method in its label.
    pub(super) fn label_of(&self, info: &SeriesInfo) -> String {
        let has_one_method = self.series.iter().all(|series| series.info.method == info.method);
        let label = info.label();
        if has_one_method && self.series.len() > 1 {
            label[info.method.len()..].trim_start_matches(", ").into()
        } else {
            label
        }
    }

    /// The measures worth a chart, from the one that is compared. Where every move costs 1, the cost is only the length again.
    pub(super) fn charted_measures(&self, test: usize) -> impl Iterator<Item = &'static Measure> {
        let finals = move |measure| self.series.iter().flat_map(move |series| series.finals(test, measure));
        let is_length =
            move |measure| Measure::named("path_length").is_some_and(|length| finals(length).eq(finals(measure)));
        let so_far = move |measure| {
            self.series
                .iter()
                .flat_map(|series| &series.begun)
                .filter_map(move |trace| Some(trace.tests[test].last()?.mean(measure)))
        };
        let is_known = move |measure| finals(measure).chain(so_far(measure)).any(|figure| !figure.is_nan());
        let mut measures = Vec::from_iter(Measure::ALL);
        measures.sort_by_key(|measure| {
            self.runs.iter().all(|run| run.presentation.compare.as_deref() != Some(measure.name))
        });
        measures.into_iter().filter(move |measure| is_known(measure) && (measure.name != "cost" || !is_length(measure)))
    }

    /// `text`, with the test set's label if there are several.
    pub(super) fn with_test(&self, text: &str, test: usize) -> String {
        if self.tests.len() > 1 { format!("{text}: {}", self.tests[test].label) } else { text.into() }
    }

    /// A chart's file name, with the test set's number after the first.
    pub(super) fn chart_name(&self, name: &str, test: usize) -> String {
        if test > 0 { format!("{name}-test-{}", test + 1) } else { name.into() }
    }
}

impl Series {
    /// The seeds' checkpoints, mark by mark. Under a budget of time each seed ends at its own
    /// count, so the last tests make one group, and marks that some seeds missed are left out.
    pub(super) fn by_mark(&self, test: usize) -> impl Iterator<Item = Vec<&Checkpoint>> {
        let is_ended = self.begun.is_empty();
        let traces = if is_ended { &self.traces } else { &self.begun };
        let shared = traces.iter().map(|trace| trace.tests[test].len()).min().unwrap_or(0);
        let at = move |place: usize| traces.iter().map(|trace| &trace.tests[test][place]).collect();
        (0..shared.saturating_sub(is_ended.into())).map(at).chain(is_ended.then(|| self.last_tests(test).collect()))
    }
}

fn learners(results: &Results) -> impl Iterator<Item = (&Series, Look)> {
    results.drawn_series().filter(|(series, _)| !series.is_untuned())
}

pub(super) fn measures(results: &Results, test: usize) -> Section {
    let chart = |measure: &Measure| {
        let layers = results.curves(test, measure, |test| test.mark);
        let axes = [results.spent_axis(), Axis::linear(measure.name)];
        Chart::new(results.chart_name(measure.name, test), results.with_test(measure.title, test), axes, layers)
    };
    Section {
        heading: results.with_test("Convergence", test),
        caption: format!(
            "Each figure is a mean over {} held-out {}. \
             A line is the median over seeds, and its band holds the middle half of them.",
            results.tests[test].instances,
            if results.runs.iter().any(|run| run.settings.contains_key("against")) {
                "pairs of games or positions"
            } else {
                "instances, with resigned searches counted as far as they went"
            }
        ),
        charts: results.charted_measures(test).filter(|_| learners(results).next().is_some()).map(chart).collect(),
    }
}

pub(super) fn turns(results: &Results) -> Section {
    let layers = results.drawn_series().filter_map(|(series, look)| {
        let problems = series.traces.first().map(|trace| trace.turns.len()).filter(|&problems| problems > 0)?;
        let developed = |turn: usize| series.traces.iter().filter_map(|trace| trace.turns.get(turn).copied()).collect();
        Some(Layer::new(series.info.label(), look).spread((0..problems).map(|turn| (turn as f64, developed(turn)))))
    });
    let problems =
        results.series.iter().flat_map(|series| &series.traces).map(|trace| trace.turns.len()).max().unwrap_or(0);
    let numbers = Spacing::Named((1..=problems).map(|number| number.to_string()).collect());
    let axes = [Axis { spacing: numbers, ..Axis::linear("Problem") }, Axis::log("developed")];
    let chart =
        Chart::new("sequence".into(), "Nodes developed for each problem in turn".into(), axes, layers.collect());
    Section {
        heading: "Learning while solving".into(),
        caption: "The median over seeds, and their middle half. A problem that is learned on is charged for every trial that is made while it is being solved.".into(),
        charts: (!chart.layers.is_empty()).then_some(chart).into_iter().collect(),
    }
}

pub(super) fn parameters(results: &Results) -> Section {
    let names: IndexSet<&String> = learners(results).flat_map(|(series, _)| &series.info.parameters).collect();
    let chart = |(number, name): (usize, &&String)| {
        let layers = learners(results).filter_map(|(series, look)| {
            let place = series.info.parameters.iter().position(|own| own == *name)?;
            let values_at = |spent: f64| {
                let values = series.traces.iter().filter_map(|trace| {
                    let steps_by_then = trace.spent.partition_point(|&step| step <= spent);
                    trace.parameters[place].get(steps_by_then.checked_sub(1)?).copied()
                });
                (spent, values.collect())
            };
            Some(Layer::new(series.info.label(), look).spread(sample_points(series).map(values_at)))
        });
        let axes = [results.spent_axis(), Axis::linear(name.as_str())];
        Chart::new(format!("parameter-{}", number + 1), format!("Parameter {name}"), axes, layers.collect())
    };
    let left_out =
        if names.len() > MOST_PARAMETERS { format!(" The first {MOST_PARAMETERS} are drawn.") } else { String::new() };
    Section {
        heading: "Parameters".into(),
        caption: format!("The median over seeds, and their middle half.{left_out}"),
        charts: names.iter().take(MOST_PARAMETERS).enumerate().map(chart).collect(),
    }
}

/// 0, then counts spaced evenly on a logarithmic axis from the first step to the last.
fn sample_points(series: &Series) -> impl Iterator<Item = f64> {
    const POINTS: u32 = 60;
    let counts = || series.traces.iter().flat_map(|trace| &trace.spent).copied().filter(|&spent| spent > 0.0);
    let ends = counts().reduce(f64::min).zip(counts().reduce(f64::max));
    let spaced = ends.into_iter().flat_map(|(first, last)| {
        (0..=POINTS).map(move |point| (first * (last / first).powf(f64::from(point) / f64::from(POINTS))).round())
    });
    std::iter::once(0.0).chain(spaced)
}

pub(super) fn estimates(results: &Results) -> Section {
    let charts = results.drawn_series().enumerate().filter_map(|(number, (series, look))| {
        let estimates = &series.traces.first()?.estimates;
        let furthest = estimates.iter().map(|estimate| estimate.distance).reduce(f64::max)?;
        let dots = estimates.iter().map(|estimate| (estimate.distance, estimate.value)).collect();
        let exact = Layer { line: vec![(0.0, 0.0), (furthest, furthest)], ..Layer::new("exact", Look::REFERENCE) };
        Some(Chart::new(
            format!("estimates-{}", number + 1),
            format!("Estimated against true distance: {}", series.info.label()),
            [Axis::linear("True distance"), Axis::linear("The evaluator's value")],
            vec![exact, Layer { dots, ..Layer::new(series.info.label(), look) }],
        ))
    });
    Section {
        heading: "Estimated against true distance".into(),
        caption: "The first seed's final evaluator, on states whose distances are known exactly. \
                  A tuner learns only an order, so its values need not be in the units of distance."
            .into(),
        charts: charts.collect(),
    }
}
