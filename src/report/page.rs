//! The page: one HTML file that needs nothing else.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::sheet::readable;
use super::tables::Table;
use super::{Results, Section, Sheet};

pub(super) fn whole(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="generator" content="heurlab";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (body)
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

/// `drawn` has the SVG of each chart in each section.
pub(super) fn of_run(
    results: &Results,
    tables: &[Table],
    sections: &[Section],
    drawn: &[Vec<String>],
    players: Markup,
) -> String {
    let titles: indexmap::IndexSet<&str> =
        results.runs.iter().filter_map(|run| run.presentation.title.as_deref()).collect();
    let body = html! {
        @for verdict in results.verdicts() { p.verdict { (verdict) } }
        @for note in &results.notes { p.note { (note) } }
        @for about in results.runs.iter().filter_map(|run| run.presentation.about.as_ref()) { p.about { (about) } }
        @for shown in tables {
            h2 { (shown.heading) }
            p.caption { (shown.caption) }
            (table(&shown.sheet))
            p.exports {
                @for (file, format, text) in shown.exports() {
                    a download=(file) href={ "data:text/plain;charset=utf-8;base64," (BASE64.encode(text)) } { (format) }
                }
            }
        }
        @for (part, drawn) in sections.iter().zip(drawn) { (section(part, drawn)) }
        (players)
        h2 { "Settings" }
        @for run in &results.runs {
            details {
                @let machine = &run.hardware;
                summary { (run.problem) ", by heurlab " (run.heurlab) " on " (machine.processor) " (" (machine.system) ", " (machine.vectors) ", " (machine.threads) " threads)" }
                pre { (run.settings) }
            }
        }
    };
    whole(&Vec::from_iter(titles).join(" and "), body)
}

pub(super) fn section(section: &Section, drawn: &[String]) -> Markup {
    html! {
        h2 { (section.heading) }
        p.caption { (section.caption) }
        div.charts {
            @for (chart, svg) in section.charts.iter().zip(drawn) {
                figure role="img" aria-label=(chart.title) id=(chart.name) { (PreEscaped(svg)) }
            }
        }
    }
}

fn table(sheet: &Sheet) -> Markup {
    let numeric: Vec<bool> = (0..sheet.columns.len()).map(|column| sheet.is_numeric(column)).collect();
    html! {
        div.scroll {
            table {
                thead { tr { @for (name, &numeric) in sheet.columns.iter().zip(&numeric) { th.number[numeric] { (name) } } } }
                tbody {
                    @for row in &sheet.rows {
                        tr { @for (cell, &numeric) in row.iter().zip(&numeric) { td.number[numeric] { (readable(cell)) } } }
                    }
                }
            }
        }
    }
}
