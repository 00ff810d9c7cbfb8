//! Draws a chart with plotters, as SVG or PNG.

use std::ops::Range;
use std::sync::Once;

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::chart::{Chart, Layer, Look, Point, Ruler};
use crate::error::printable;
use crate::{Error, Result};

const SIZE: (u32, u32) = (640, 380);
/// A PNG has this many pixels to each of the SVG's, each way.
const PNG_ZOOM: u32 = 2;
const FONT: &str = "sans-serif";
const LEGEND_LINE: u32 = 18;
const LONGEST_LABEL: usize = 70;

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

pub(super) fn svg(chart: &Chart) -> Result<String> {
    let mut text = String::new();
    let legend = Legend::of(chart);
    let area = SVGBackend::with_string(&mut text, legend.whole_size(1)).into_drawing_area();
    draw(chart, &legend, area, 1).map_err(failure)?;
    Ok(text)
}

pub(super) fn png(chart: &Chart) -> Result<Vec<u8>> {
    let legend = Legend::of(chart);
    let (width, height) = legend.whole_size(PNG_ZOOM);
    let mut pixels = vec![0; (3 * width * height) as usize];
    let area = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
    draw(chart, &legend, area, PNG_ZOOM).map_err(failure)?;
    let mut bytes = Vec::new();
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
        .write_image(&pixels, width, height, image::ColorType::Rgb8)
        .map_err(failure)?;
    Ok(bytes)
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("a chart cannot be drawn: {cause}"))
}

fn font(size: u32, zoom: u32) -> TextStyle<'static> {
    static REGISTERED: Once = Once::new();
    // A font that fails to load shows as an error from the first text that is drawn.
    REGISTERED.call_once(|| drop(plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())));
    (FONT, size * zoom).into_font().color(&RGBColor(40, 40, 40))
}

fn tidy(text: &str) -> String {
    let ending = text.chars().nth(LONGEST_LABEL).map(|_| '…');
    text.chars().take(LONGEST_LABEL).map(printable).chain(ending).collect()
}

fn colour(look: Look) -> RGBColor {
    RGBColor(look.colour[0], look.colour[1], look.colour[2])
}

/// From dark blue to yellow, a scale that rises evenly in lightness for every reader.
fn heat_colour(heat: f64) -> RGBColor {
    const STOPS: [[f64; 3]; 3] = [[0.0, 34.0, 78.0], [124.0, 123.0, 120.0], [254.0, 232.0, 56.0]];
    let (from, share) = if heat < 0.5 { (0, 2.0 * heat) } else { (1, 2.0 * heat - 1.0) };
    let [red, green, blue] =
        [0, 1, 2].map(|part| (STOPS[from][part] * (1.0 - share) + STOPS[from + 1][part] * share) as u8);
    RGBColor(red, green, blue)
}

/// The labels under a chart, flowed into lines.
struct Legend<'c>(Vec<((u32, u32), String, &'c Layer)>);

impl<'c> Legend<'c> {
    fn of(chart: &'c Chart) -> Self {
        let (mut x, mut line) = (20, 0);
        let entries = chart.layers.iter().filter(|layer| !layer.label.is_empty()).map(|layer| {
            let label = tidy(&layer.label);
            let width = 50 + label.chars().count() as u32 * 7;
            if x > 20 && x + width > SIZE.0 {
                (x, line) = (20, line + 1);
            }
            x += width;
            ((x - width, line * LEGEND_LINE + 8), label, layer)
        });
        Self(entries.collect())
    }

    fn whole_size(&self, zoom: u32) -> (u32, u32) {
        (SIZE.0 * zoom, (SIZE.1 + self.0.last().map_or(0, |((_, y), ..)| y + LEGEND_LINE)) * zoom)
    }

    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, zoom: u32) -> Drawn<B> {
        for ((x, y), label, layer) in &self.0 {
            let at = |dx: u32, dy: u32| (((x + dx) * zoom) as i32, ((y - dy) * zoom) as i32);
            let ink = colour(layer.look).stroke_width(2 * zoom);
            match layer.look.dash * zoom {
                _ if layer.line.is_empty() && layer.level.is_none() => {
                    area.draw(&Circle::new(at(12, 0), 3 * zoom, ink.filled()))?
                }
                0 => area.draw(&PathElement::new([at(0, 0), at(24, 0)], ink))?,
                dash => area.draw(&DashedPathElement::new([at(0, 0), at(24, 0)], dash, 4 * zoom, ink))?,
            }
            area.draw_text(label, &font(14, zoom), at(30, 6))?;
        }
        Ok(())
    }
}

fn draw<B: DrawingBackend>(chart: &Chart, legend: &Legend, area: DrawingArea<B, Shift>, zoom: u32) -> Drawn<B> {
    area.fill(&WHITE)?;
    let (above, below) = area.split_vertically(SIZE.1 * zoom);
    let points = || chart.layers.iter().flat_map(Layer::points);
    let (x, y) = (chart.x.ruler(points().map(|point| point.0)), chart.y.ruler(points().map(|point| point.1)));
    let mut plot = ChartBuilder::on(&above)
        .caption(tidy(&chart.title), font(18, zoom))
        .margin(10 * zoom)
        .margin_right(20 * zoom)
        .x_label_area_size(40 * zoom)
        .y_label_area_size(
            (32 + 7 * y.ticks.iter().map(|tick| tick.1.chars().count().min(20) as u32).max().unwrap_or(0).max(4))
                * zoom,
        )
        .build_cartesian_2d(x.clone(), y.clone())?;
    plot.configure_mesh()
        .x_desc(tidy(&chart.x.title))
        .y_desc(tidy(&chart.y.title))
        .label_style(font(14, zoom))
        .axis_desc_style(font(15, zoom))
        .bold_line_style(RGBColor(230, 230, 230).stroke_width(zoom))
        .axis_style(RGBColor(150, 150, 150).stroke_width(zoom))
        .draw()?;

    let place = |points: &mut dyn Iterator<Item = Point>| -> Vec<Point> {
        points
            .filter(|point| (point.0 + point.1).abs() < 1e300)
            .map(|point| (x.place(point.0), y.place(point.1)))
            .collect()
    };
    for layer in chart.layers.iter().filter(|layer| layer.band.iter().any(|(_, edges)| edges[0] < edges[1])) {
        let edge = |side: usize| layer.band.iter().map(move |&(x, edges)| (x, edges[side]));
        plot.draw_series([Polygon::new(
            place(&mut edge(0).chain(edge(1).rev())),
            colour(layer.look).mix(if chart.layers.len() > 5 { 0.07 } else { 0.18 }),
        )])?;
    }
    let figures = || chart.cells.iter().map(|cell| cell.1).filter(|figure| figure.is_finite());
    let (least, greatest) = (figures().fold(f64::INFINITY, f64::min), figures().fold(f64::NEG_INFINITY, f64::max));
    for &([column, row], figure) in chart.cells.iter().filter(|cell| cell.1.is_finite()) {
        let (x, y, heat) =
            (column as f64, row as f64, if greatest > least { (figure - least) / (greatest - least) } else { 0.5 });
        plot.draw_series([Rectangle::new([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)], heat_colour(heat).filled())])?;
        let is_roomy = chart.cells.len() <= 200 && chart.cells.iter().all(|cell| cell.0[0] < 14);
        if is_roomy || figure == least || figure == greatest {
            let ink = font(13, zoom)
                .color(if heat < 0.6 { &WHITE } else { &BLACK })
                .pos(Pos::new(HPos::Center, VPos::Center));
            plot.draw_series([Text::new(super::rounded(figure), (x, y), ink)])?;
        }
    }
    for layer in &chart.layers {
        let bar = |&(x, y): &Point| Rectangle::new([(0.0, y - 0.35), (x, y + 0.35)], colour(layer.look).filled());
        plot.draw_series(layer.bars.iter().map(bar))?;
        let strokes = layer.strokes.iter().map(|stroke| place(&mut stroke.iter().copied()));
        plot.draw_series(strokes.map(|stroke| PathElement::new(stroke, colour(layer.look).stroke_width(1))))?;
        let ink = colour(layer.look).stroke_width(2 * zoom);
        let line = match layer.level.filter(|level| level.is_finite()) {
            Some(level) => x.ends.map(|end| (end, y.place(level))).to_vec(),
            None => place(&mut layer.line.iter().copied()),
        };
        match (&line[..], layer.look.dash * zoom) {
            ([], _) => {}
            (&[lone], _) => drop(plot.draw_series([Circle::new(lone, 3 * zoom, ink.filled())])?),
            (_, 0) => drop(plot.draw_series(LineSeries::new(line, ink))?),
            (_, dash) => drop(plot.draw_series(DashedLineSeries::new(line, dash, 4 * zoom, ink))?),
        }
        let dots = place(&mut layer.dots.iter().copied());
        let (radius, opacity) = if dots.len() > 60 { (2, 0.45) } else { (3, 0.9) };
        plot.draw_series(
            dots.into_iter().map(|dot| Circle::new(dot, radius * zoom, colour(layer.look).mix(opacity).filled())),
        )?;
    }
    legend.draw(&below, zoom)?;
    area.present()
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (first, last): (i32, i32)) -> i32 {
        first + (f64::from(last - first) * (place - self.ends[0]) / (self.ends[1] - self.ends[0])).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_fine_grid = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_fine_grid).map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends[0]..self.ends[1]
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, place: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *place).map(|tick| tidy(&tick.1)).unwrap_or_default()
    }
}
