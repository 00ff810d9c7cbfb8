//! What a chart shows, as plain data.

use super::sheet::rounded;

pub(super) type Point = (f64, f64);

/// The Okabe-Ito colours, which stay apart for colour-blind readers.
const COLOURS: [[u8; 3]; 7] =
    [[0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233], [0, 0, 0]];

/// How a method looks, in every chart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub colour: [u8; 3],
    /// The length of its dashes, or 0 for a solid line.
    pub dash: u32,
}

impl Look {
    pub const REFERENCE: Self = Self { colour: [120; 3], dash: 6 };

    /// Past the last colour they come round again, with dashes.
    pub fn numbered(number: usize) -> Self {
        Self { colour: COLOURS[number % COLOURS.len()], dash: [0, 10, 3][number / COLOURS.len() % 3] }
    }
}

pub(super) struct Chart {
    /// Its file's name, less the extension.
    pub name: String,
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// For a heat map: the value at each pair of places along two named axes.
    pub cells: Vec<([usize; 2], f64)>,
}

impl Chart {
    pub fn new(name: String, title: String, [x, y]: [Axis; 2], layers: Vec<Layer>) -> Self {
        Self { name, title, x, y, layers, cells: Vec::new() }
    }
}

pub(super) struct Layer {
    /// Its line in the legend, unless that is empty.
    pub label: String,
    pub look: Look,
    pub line: Vec<Point>,
    /// At each x, the lower and upper edge.
    pub band: Vec<(f64, [f64; 2])>,
    pub dots: Vec<Point>,
    /// Where each bar ends. It begins at an x of 0.
    pub bars: Vec<Point>,
    /// Fine lines.
    pub strokes: Vec<Vec<Point>>,
    /// A value that holds right across the chart.
    pub level: Option<f64>,
}

impl Layer {
    pub fn new(label: impl Into<String>, look: Look) -> Self {
        Self {
            label: label.into(),
            look,
            line: Vec::new(),
            band: Vec::new(),
            dots: Vec::new(),
            bars: Vec::new(),
            strokes: Vec::new(),
            level: None,
        }
    }

    /// A line through the medians of the figures at each x, in a band of their middle half.
    pub fn spread(mut self, figures: impl Iterator<Item = (f64, Vec<f64>)>) -> Self {
        for (x, figures) in figures {
            let [low, median, high] = super::statistics::quantiles(figures, [0.25, 0.5, 0.75]);
            if median.is_finite() {
                self.line.push((x, median));
                self.band.push((x, [low, high]));
            }
        }
        self
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        let edges = self.band.iter().flat_map(|&(x, edges)| edges.map(|y| (x, y)));
        self.line
            .iter()
            .chain(&self.dots)
            .chain(&self.bars)
            .chain(self.strokes.iter().flatten())
            .copied()
            .chain(edges)
            .chain(self.level.map(|y| (f64::NAN, y)))
    }
}

pub(super) struct Axis {
    pub title: String,
    pub spacing: Spacing,
    /// Values that it must hold, so that several charts share a scale.
    pub reach: Vec<f64>,
}

pub(super) enum Spacing {
    Linear,
    /// Logarithmic, with a place for 0 to the left of everything else.
    Log,
    /// Linear, with no ticks.
    Hidden,
    /// A name at each whole number from 0.
    Named(Vec<String>),
}

impl Axis {
    pub fn linear(title: impl Into<String>) -> Self {
        Self { title: title.into(), spacing: Spacing::Linear, reach: Vec::new() }
    }

    pub fn log(title: impl Into<String>) -> Self {
        Self { spacing: Spacing::Log, ..Self::linear(title) }
    }

    /// Lays the axis out to hold `values`.
    pub fn ruler(&self, values: impl Iterator<Item = f64>) -> Ruler {
        let values: Vec<f64> = values.chain(self.reach.iter().copied()).filter(|value| value.abs() < 1e300).collect();
        let ends = |values: &mut dyn Iterator<Item = f64>| {
            values.map(|v| [v, v]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        match &self.spacing {
            Spacing::Hidden => Ruler { ticks: Vec::new(), ..Self::linear("").ruler(values.into_iter()) },
            Spacing::Named(names) => {
                let ticks = (0..).map(f64::from).zip(names.iter().cloned()).step_by(1 + names.len() / 16);
                Ruler { ends: [-0.5, names.len() as f64 - 0.5], ticks: ticks.collect(), zero: None }
            }
            Spacing::Linear => Ruler::linear(ends(&mut values.into_iter()).unwrap_or([0.0, 1.0])),
            Spacing::Log => {
                let positive = ends(&mut values.iter().filter(|&&value| value > 0.0).map(|value| value.log10()));
                Ruler::log(positive.unwrap_or([0.0, 1.0]), values.iter().any(|&value| value <= 0.0))
            }
        }
    }
}

/// An axis that has been laid out. Places are along it, after any logarithm.
#[derive(Clone)]
pub(super) struct Ruler {
    pub ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    /// On a logarithmic axis, the place of 0.
    zero: Option<f64>,
}

impl Ruler {
    fn linear([low, high]: [f64; 2]) -> Self {
        let margin = if high - low > high.abs() * 1e-6 { (high - low) * 0.04 } else { (high.abs() * 0.1).max(0.1) };
        let ends = [low - margin, high + margin];
        let rough = (ends[1] - ends[0]) / 7.0;
        let power = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
        let ticks = ((ends[0] / step).ceil() as i64..=(ends[1] / step).floor() as i64).map(|count| count as f64 * step);
        Self { ends, ticks: ticks.map(|tick| (tick, tick_label(tick))).collect(), zero: None }
    }

    fn log([low, high]: [f64; 2], has_zero: bool) -> Self {
        let span = (high - low).max(0.5);
        let zero = low - span * 0.1;
        let digits: &[f64] = if span < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (low.floor() as i32..=high.ceil() as i32).step_by(1 + span as usize / 9);
        let round = powers.flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        let ticks = round
            .map(|tick| (tick.log10(), tick_label(tick)))
            .filter(|tick| (low - span * 0.02..high + span * 0.02).contains(&tick.0));
        let ends = [if has_zero { zero } else { low } - span * 0.02, high + span * 0.03];
        Self { ends, ticks: has_zero.then(|| (zero, "0".into())).into_iter().chain(ticks).collect(), zero: Some(zero) }
    }

    pub fn place(&self, value: f64) -> f64 {
        match self.zero {
            Some(zero) if value <= 0.0 => zero,
            Some(_) => value.log10(),
            None => value,
        }
    }
}

fn tick_label(tick: f64) -> String {
    let (size, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|unit| tick.abs() >= unit.0).unwrap_or((1.0, ""));
    if tick != 0.0 && !(1e-6..1e12).contains(&tick.abs()) {
        return rounded(tick);
    }
    format!("{}{suffix}", format!("{:.7}", tick / size).trim_end_matches('0').trim_end_matches('.'))
}
