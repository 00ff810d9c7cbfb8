//! Statistics, charts and pages, made from stored data alone.

mod chart;
mod convergence;
mod draw;
mod page;
mod results;
mod sheet;
pub mod statistics;
mod summary;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use results::Results;
pub(crate) use sheet::rounded;
pub use sheet::{Format, Sheet, SheetWriter};

use crate::{Result, files};
use chart::Chart;

/// A part of the page: some charts under a heading.
struct Section {
    heading: String,
    caption: String,
    charts: Vec<Chart>,
}

impl Results {
    /// Whether `folder` has no page, or only one that heurlab wrote.
    pub fn may_replace_report_in(folder: &Path) -> bool {
        let page = folder.join("index.html");
        !page.exists()
            || files::read_text(&page).is_ok_and(|page| page.contains(r#"<meta name="generator" content="heurlab">"#))
    }

    /// Writes each chart as SVG and PNG, and the page that shows them all. Returns the page's path.
    pub fn write_report(&self, folder: &Path) -> Result<PathBuf> {
        let mut sections = convergence::sections(self);
        sections.retain(|section| !section.charts.is_empty());
        let write_chart = |chart: &Chart| {
            let (svg, path) = (draw::svg(chart)?, folder.join("charts").join(&chart.name));
            files::write(&path.with_added_extension("svg"), &svg)?;
            files::write(&path.with_added_extension("png"), draw::png(chart)?)?;
            Ok(svg)
        };
        let drawn = sections.par_iter().map(|section| section.charts.par_iter().map(write_chart).collect());
        let drawn: Vec<Vec<String>> = drawn.collect::<Result<_>>()?;
        let path = folder.join("index.html");
        files::write(&path, page::page(self, &sections, &drawn))?;
        Ok(path)
    }
}
