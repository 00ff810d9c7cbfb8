//! The tables on a page, and the forms in which they can be taken away.

use super::verdict::Ranking;
use super::{Format, Results, Sheet, rounded};

pub(super) struct Table {
    /// Its files' name, less the extension.
    name: String,
    pub heading: String,
    pub caption: String,
    pub sheet: Sheet,
}

impl Table {
    /// Each file's name, the name of its format, and its text.
    pub fn exports(&self) -> impl Iterator<Item = (String, &'static str, Vec<u8>)> {
        [("csv", "CSV", Format::Csv), ("md", "Markdown", Format::Markdown), ("tex", "LaTeX", Format::Latex)]
            .into_iter()
            .filter_map(|(extension, title, format)| {
                let mut text = Vec::new();
                self.sheet
                    .clone()
                    .write(format, &mut text)
                    .ok()
                    .map(|()| (format!("{}.{extension}", self.name), title, text))
            })
    }
}

impl Results {
    pub(super) fn tables(&self, rankings: &[Ranking]) -> Vec<Table> {
        let table = |name: &str, heading: &str, caption: &str, sheet| Table {
            name: name.into(),
            heading: heading.into(),
            caption: caption.into(),
            sheet,
        };
        let resigned = if !self.is_of_puzzle() {
            ""
        } else {
            " A resigned search counts as not solved, and is in every other mean as far as it went."
        };
        let mut tables = vec![table(
            "results",
            "Results",
            &format!("Medians over seeds of the last test's means.{resigned}"),
            self.summary(),
        )];
        tables.extend(
            self.published()
                .map(|sheet| table("published", "Published figures", "These were not measured here.", sheet)),
        );
        for ranking in rankings {
            let on_test = |name, heading: &str, caption: &str, sheet| {
                table(&self.chart_name(name, ranking.test), &self.with_test(heading, ranking.test), caption, sheet)
            };
            let caption = format!(
                "The mean of the middle half of the seeds, with its 95% bootstrap interval; one seed gives none. \
                 The target is {}, and what was spent to reach it is the median over seeds of the first mark at which a test did.",
                rounded(ranking.target())
            );
            tables.push(on_test(
                "methods",
                &format!("Ranking by {}", ranking.measure.name),
                &caption,
                ranking.methods(),
            ));
            let caption = "The chance that one seed of the method beats one of the other, and a paired t-test over seeds with Holm's correction. \
                           Both hold for these test instances.";
            tables.push(on_test("pairs", "Pair by pair", caption, ranking.pairs()));
        }
        let caption = "Each method's best seed, chosen on instances that are in no test.";
        tables.extend(self.best_parameters().map(|sheet| table("parameters", "Learned parameters", caption, sheet)));
        tables
    }
}
