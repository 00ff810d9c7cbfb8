//! The charts behind a verdict: against seconds, profiles, instance by instance, and slices.

use indexmap::IndexSet;

use super::chart::{Axis, Chart, Layer, Look};
use super::convergence::MOST_PARAMETERS;
use super::results::Series;
use super::statistics::{mean, median, quantiles};
use super::verdict::Ranking;
use super::{Results, Section};

pub(super) fn section(results: &Results, ranking: &Ranking) -> Section {
    let (test, measure) = (ranking.test, ranking.measure);
    let charts = [against_seconds(results, ranking), profile(results, ranking)]
        .into_iter()
        .filter(|chart| !chart.layers.is_empty());
    let mut charts: Vec<Chart> = charts.chain(instance_by_instance(ranking)).collect();
    for chart in &mut charts {
        (chart.name, chart.title) = (results.chart_name(&chart.name, test), results.with_test(&chart.title, test));
    }
    Section {
        heading: results.with_test("Comparison", test),
        caption: format!(
            "A profile shows the share of all seeds' test instances on which {} is at least as good as each value. \
             In the scatter each dot is one instance, at its median over seeds.",
            measure.name
        ),
        charts,
    }
}

fn against_seconds(results: &Results, ranking: &Ranking) -> Chart {
    let layers = results.curves(ranking.test, ranking.measure, |test| test.seconds);
    Chart::new(
        "against-seconds".into(),
        format!("{}, against time", ranking.measure.title),
        [Axis::log("Seconds spent on learning"), Axis::linear(ranking.measure.name)],
        layers,
    )
}

impl Series {
    /// By seed: the last test's figure for each instance.
    fn by_instance<'s>(&'s self, ranking: &'s Ranking) -> impl Iterator<Item = &'s Vec<f64>> {
        self.traces.iter().filter_map(|trace| trace.instances.get(ranking.test)?.get(ranking.measure.place()))
    }
}

fn profile(results: &Results, ranking: &Ranking) -> Chart {
    let layers = results.drawn_series().map(|(series, look)| {
        let shares: [f64; 101] = std::array::from_fn(|percent| percent as f64 / 100.0);
        let values = quantiles(series.by_instance(ranking).flatten().copied(), shares);
        let line = values
            .into_iter()
            .zip(shares)
            .map(|(value, share)| (value, if ranking.sign > 0.0 { 1.0 - share } else { share }));
        Layer { line: line.collect(), ..Layer::new(series.info.label(), look) }
    });
    Chart::new(
        "profile".into(),
        "Performance profile".into(),
        [Axis::linear(ranking.measure.name), Axis::linear("Share at least as good")],
        layers.collect(),
    )
}

fn instance_by_instance(ranking: &Ranking) -> Option<Chart> {
    const MOST_DOTS: usize = 1000;
    let [(first, _), (second, _)] = ranking.entries.first_chunk()?;
    let at = |series: &Series, instance: usize| {
        median(series.by_instance(ranking).filter_map(|figures| figures.get(instance).copied()))
    };
    let instances = first.by_instance(ranking).next()?.len().min(MOST_DOTS);
    let dots: Vec<_> = (0..instances).map(|instance| (at(second, instance), at(first, instance))).collect();
    let ends = quantiles(dots.iter().flat_map(|dot| [dot.0, dot.1]), [0.0, 1.0]);
    let layers = vec![
        Layer { line: ends.map(|end| (end, end)).into(), ..Layer::new("equal", Look::REFERENCE) },
        Layer { dots, ..Layer::new("", Look::numbered(6)) },
    ];
    let title = format!("The two leaders' {}, instance by instance", ranking.measure.name);
    Some(Chart::new("instances".into(), title, [second, first].map(|series| Axis::linear(series.info.label())), layers))
}

/// For each parameter, how the tuners' trials fared along it.
pub(super) fn slices(results: &Results, ranking: &Ranking) -> Section {
    const BINS: usize = 12;
    let tuners = || results.drawn_series().filter(|(series, _)| !series.trials.is_empty());
    let names: IndexSet<&String> = tuners().flat_map(|(series, _)| &series.info.parameters).collect();
    let chart = |(number, name): (usize, &&String)| {
        let layers = tuners().filter_map(|(series, look)| {
            let values = &series.trials
                [crate::learn::Measure::ALL.len() + series.info.parameters.iter().position(|own| own == *name)?];
            let trials = values.iter().copied().zip(series.trials[ranking.measure.place()].iter().copied());
            let mut trials: Vec<(f64, f64)> = trials.filter(|trial| !trial.1.is_nan()).collect();
            trials.sort_by(|a, b| a.0.total_cmp(&b.0));
            let bins = trials.chunks(trials.len().div_ceil(BINS).max(1));
            let line: Vec<_> = bins
                .map(|bin| (mean(bin.iter().map(|trial| trial.0)), mean(bin.iter().map(|trial| trial.1))))
                .collect();
            Some(Layer { dots: line.clone(), line, ..Layer::new(series.info.label(), look) })
        });
        let axes = [Axis::linear(name.as_str()), Axis::linear(ranking.measure.name)];
        Chart::new(format!("slice-{}", number + 1), format!("Trials along {name}"), axes, layers.collect())
    };
    Section {
        heading: "Parameter slices".into(),
        caption: format!(
            "Each tuner's trials for its first seed, as means of {BINS} equal groups. The other parameters vary too, as the tuner chose them."
        ),
        charts: names.iter().take(MOST_PARAMETERS).enumerate().map(chart).collect(),
    }
}
