//! Statistics, charts and pages, made from stored data alone.

mod chart;
mod comparison;
mod convergence;
mod diagram;
mod draw;
mod evolution;
mod explanation;
mod markup;
mod matches;
mod page;
mod pictures;
mod results;
mod sheet;
pub mod statistics;
mod summary;
mod sweep;
mod tables;
mod trace;
mod verdict;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use explanation::explanation_page;
pub use matches::match_sheet;
pub use results::Results;
pub(crate) use sheet::rounded;
pub use sheet::{Format, Sheet, SheetWriter};

use crate::evaluator::Evaluator;
use crate::search::Picture;
use crate::{Error, Result, files};
use chart::{Chart, Look};

/// The most methods, or points of a sweep, that are drawn side by side or have charts of their own.
pub(crate) const MOST_SERIES: usize = 14;

/// A part of the page: some charts under a heading.
struct Section {
    heading: String,
    caption: String,
    charts: Vec<Chart>,
}

impl Results {
    /// Writes each chart as SVG and PNG, and the page that shows them all. Returns the page's path.
    pub fn write_report(&self, folder: &Path) -> Result<PathBuf> {
        let pictures: Vec<_> = self
            .drawn_series()
            .filter_map(|(series, look)| Some((self.label_of(&series.info), look, series.picture.as_ref()?)))
            .collect();
        let rankings: Vec<_> = self.rankings().collect();
        let mut sections = sweep::sections(self);
        sections.push(convergence::turns(self));
        sections.extend((0..self.tests.len()).map(|test| convergence::measures(self, test)));
        sections.extend(rankings.iter().map(|ranking| comparison::section(self, ranking)));
        sections.extend([convergence::parameters(self), convergence::estimates(self)]);
        sections.extend(rankings.first().map(|ranking| comparison::slices(self, ranking)));
        sections.extend([evolution::generations(self), pictures::trees(&pictures)]);
        sections.retain(|section| !section.charts.is_empty());
        let write_chart = |chart: &Chart| {
            let (svg, path) = (draw::svg(chart)?, folder.join("charts").join(&chart.name));
            files::write(&path.with_added_extension("svg"), &svg)?;
            files::write(&path.with_added_extension("png"), draw::png(chart)?)?;
            Ok(svg)
        };
        let drawn = sections.par_iter().map(|section| section.charts.par_iter().map(write_chart).collect());
        let drawn: Vec<Vec<String>> = drawn.collect::<Result<_>>()?;
        let tables = self.tables(&rankings);
        for table in &tables {
            table.exports().try_for_each(|(file, _, text)| files::write(&folder.join("tables").join(file), text))?;
        }
        let path = folder.join("index.html");
        let below = maud::html! {
            (pictures::players(&pictures))
            @for (series, _) in self.drawn_series() { (evolution::trees(&format!("Formulas: {}", series.info.label()), &series.pool)) }
        };
        files::write(&path, page::of_run(self, &tables, &sections, &drawn, below))?;
        Ok(path)
    }
}

/// Writes a page with one search's tree and path, or one reading's board, and the trees of an `evaluator` that evolved.
pub fn write_picture(path: &Path, title: &str, picture: &Picture, evaluator: &Evaluator) -> Result<()> {
    let pictures = [(title.to_owned(), Look::numbered(0), picture)];
    let trees = pictures::trees(&pictures);
    let drawn: Vec<String> = trees.charts.iter().map(draw::svg).collect::<Result<_>>()?;
    let evolved = evaluator.formula().filter(|formula| formula.has_evolved());
    let pool = Vec::from_iter(evolved.into_iter().flat_map(|formula| formula.source().formulas));
    let body = maud::html! {
        @if !drawn.is_empty() { (page::section(&trees, &drawn)) }
        (pictures::players(&pictures))
        (evolution::trees("Formulas", &pool))
    };
    files::write(path, page::whole(title, body))
}

/// Refuses a path that holds anything but a page that heurlab wrote.
pub fn check_replaceable(page: &Path) -> Result<()> {
    if page.exists()
        && !files::read_text(page).is_ok_and(|page| page.contains(r#"<meta name="generator" content="heurlab">"#))
    {
        return Err(Error::Input(format!(
            "{} exists and is not one of heurlab's pages, so it is not replaced",
            page.display()
        )));
    }
    Ok(())
}
