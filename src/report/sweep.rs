//! The charts of a sweep: lines, heat maps, and one measure against another over its points.

use indexmap::{IndexMap, IndexSet};

use super::chart::{Axis, Chart, Layer, Look, Spacing};
use super::results::Series;
use super::statistics::median;
use super::{Results, Section};
use crate::learn::Measure;
use crate::optimise::regression::Moments;
use crate::store::{Quantity, SeriesInfo};

/// A sweep with more lines than this is better read as a heat map.
const MOST_LINES: usize = 12;

pub(super) fn sections(results: &Results) -> Vec<Section> {
    let keys: IndexSet<&String> = results.series.iter().flat_map(|series| series.info.sweep.keys()).collect();
    let mut sections = vec![scatters(results)];
    for test in (0..results.tests.len()).filter(|_| !keys.is_empty()) {
        let mut charts = Vec::new();
        for measure in results.charted_measures(test) {
            let lines = lines(results, keys[0], test, measure);
            if keys.len() == 2 {
                charts.extend(heat_maps(results, [keys[0], keys[1]], test, measure));
            }
            charts.extend((keys.len() != 2 || lines.layers.len() <= MOST_LINES).then_some(lines));
        }
        sections.push(Section {
            heading: results.with_test("Sweep", test),
            caption: format!(
                "The last test's mean over {} instances, as the median over seeds.",
                results.tests[test].instances
            ),
            charts,
        });
    }
    sections
}

/// The values of a swept setting, as text, in their order.
fn levels(results: &Results, key: &str) -> IndexSet<String> {
    results.series.iter().filter_map(|series| series.info.sweep.get(key)).map(SeriesInfo::show).collect()
}

fn named_axis(key: &str, levels: &IndexSet<String>) -> Axis {
    Axis { spacing: Spacing::Named(levels.iter().cloned().collect()), ..Axis::linear(key) }
}

fn level_of(series: &Series, key: &str, levels: &IndexSet<String>) -> Option<usize> {
    levels.get_index_of(&SeriesInfo::show(series.info.sweep.get(key)?))
}

fn lines(results: &Results, key: &str, test: usize, measure: &Measure) -> Chart {
    let levels = levels(results, key);
    let numbers: Option<Vec<f64>> = levels.iter().map(|level| level.parse().ok()).collect();
    let mut lines: IndexMap<String, Vec<(f64, Vec<f64>)>> = IndexMap::new();
    for series in &results.series {
        let Some(level) = level_of(series, key, &levels) else { continue };
        let mut rest = series.info.clone();
        rest.sweep.shift_remove(key);
        let x = numbers.as_ref().map_or(level as f64, |numbers| numbers[level]);
        lines.entry(results.label_of(&rest)).or_default().push((x, series.finals(test, measure)));
    }
    let layers = lines.into_iter().enumerate().map(|(number, (label, mut figures))| {
        figures.sort_by(|a, b| a.0.total_cmp(&b.0));
        let look = results.look_of_method(&label).unwrap_or(Look::numbered(number));
        let layer = Layer::new(label, look).spread(figures.into_iter());
        Layer { dots: layer.line.clone(), ..layer }
    });
    let x = match &numbers {
        None => named_axis(key, &levels),
        Some(numbers) if numbers.iter().all(|&x| x > 0.0) && numbers[numbers.len() - 1] > 50.0 * numbers[0] => {
            Axis::log(key)
        }
        Some(_) => Axis::linear(key),
    };
    let name = results.chart_name(&format!("sweep-{}", measure.name), test);
    Chart::new(name, results.with_test(measure.title, test), [x, Axis::linear(measure.name)], layers.collect())
}

fn heat_maps(results: &Results, keys: [&String; 2], test: usize, measure: &Measure) -> Vec<Chart> {
    let levels = keys.map(|key| levels(results, key));
    let methods: IndexSet<&String> = results.series.iter().map(|series| &series.info.method).collect();
    let map = |(number, method): (usize, &&String)| {
        let cells = results.series.iter().filter(|series| series.info.method == **method).filter_map(|series| {
            let place = [level_of(series, keys[0], &levels[0])?, level_of(series, keys[1], &levels[1])?];
            Some((place, median(series.finals(test, measure))))
        });
        let title = if methods.len() > 1 { format!("{}, {method}", measure.title) } else { measure.title.into() };
        let name = results.chart_name(&format!("heat-{}-{}", measure.name, number + 1), test);
        let axes = [0, 1].map(|axis| named_axis(keys[axis], &levels[axis]));
        Chart { cells: cells.collect(), ..Chart::new(name, results.with_test(&title, test), axes, Vec::new()) }
    };
    methods.iter().enumerate().map(map).collect()
}

impl Results {
    /// Each series' figure for a quantity.
    fn figures(&self, quantity: &Quantity) -> Option<Vec<f64>> {
        let test =
            quantity.test.as_ref().map_or(Some(0), |label| self.tests.iter().position(|test| test.label == *label))?;
        let measure = Measure::named(&quantity.measure)?;
        Some(self.series.iter().map(|series| median(series.finals(test, measure))).collect())
    }

    /// For each scatter that was asked for: its axes, its points and their correlation.
    pub(super) fn scatters(&self) -> impl Iterator<Item = ([String; 2], Vec<(f64, f64)>, f64)> {
        self.runs.iter().flat_map(|run| &run.presentation.scatter).filter_map(|scatter| {
            let points = self.figures(&scatter.x)?.into_iter().zip(self.figures(&scatter.y)?);
            let points: Vec<_> = points.filter(|point| (point.0 + point.1).is_finite()).collect();
            points.get(1)?;
            let (x, y): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
            Some(([&scatter.x, &scatter.y].map(Quantity::to_string), points, Moments::of(&x, &y).correlation()))
        })
    }

    /// A sentence for each scatter that was asked for.
    pub fn correlations(&self) -> Vec<String> {
        let sentence = |([x, y], points, correlation): ([String; 2], Vec<_>, f64)| {
            format!("Over {} settings, {x} correlates {} with {y}.", points.len(), super::rounded(correlation))
        };
        self.scatters().map(sentence).collect()
    }
}

fn scatters(results: &Results) -> Section {
    let charts = results.scatters().enumerate().map(|(number, (titles, dots, correlation))| {
        let layer = Layer { dots, ..Layer::new("", Look::numbered(0)) };
        Chart::new(
            format!("scatter-{}", number + 1),
            format!("Correlation {}", super::rounded(correlation)),
            titles.map(Axis::linear),
            vec![layer],
        )
    });
    Section {
        heading: "One measure against another".into(),
        caption: format!("Each dot is one setting. {}", results.correlations().join(" ")),
        charts: charts.collect(),
    }
}
