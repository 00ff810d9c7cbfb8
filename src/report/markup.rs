//! A table in Markdown or LaTeX, with its text kept as text.

use super::Sheet;
use super::sheet::readable;

impl Sheet {
    /// The header and each row, with every cell escaped and the cells joined.
    fn lines(&self, escape: fn(char) -> String, between: &str) -> Vec<String> {
        let rows = std::iter::once(self.columns.iter().map(|name| name.as_str().into()).collect())
            .chain(self.rows.iter().cloned());
        let cell = |cell: &serde_json::Value| {
            if cell.is_number() { readable(cell) } else { readable(cell).chars().map(escape).collect() }
        };
        rows.map(|row: Vec<_>| row.iter().map(cell).collect::<Vec<String>>().join(between)).collect()
    }

    pub(super) fn markdown(&self) -> String {
        let mut lines = self.lines(|c| if "\\`*_[]<>|&~$".contains(c) { format!("\\{c}") } else { c.into() }, " | ");
        let rules: Vec<&str> =
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { "---:" } else { "---" }).collect();
        lines.insert(1, rules.join(" | "));
        lines.iter().map(|line| format!("| {line} |")).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn latex(&self) -> String {
        let escape = |c| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            // At the start of a row, these would be read as part of the line break before it.
            '[' | '*' => format!("{{{c}}}"),
            _ => c.into(),
        };
        let mut lines: Vec<String> = self.lines(escape, " & ").iter().map(|line| format!("{line} \\\\")).collect();
        lines.insert(1, "\\hline".into());
        let alignment: String =
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        format!("\\begin{{tabular}}{{{alignment}}}\n\\hline\n{}\n\\hline\n\\end{{tabular}}", lines.join("\n"))
    }
}
