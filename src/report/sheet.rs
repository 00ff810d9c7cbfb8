//! Small tables of results, and the formats in which they are printed.

use std::io::{self, Write};

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::error::printable;

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, to read.
    #[default]
    Table,
    /// Comma-separated values, with a header.
    Csv,
    /// One JSON object a line.
    Json,
    /// A Markdown table.
    Markdown,
    /// A LaTeX tabular.
    Latex,
}

/// A table with named columns.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The columns' names.
    pub columns: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<Value>>,
}

impl Sheet {
    /// A table with no rows.
    pub fn new(columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// A cell for `number`: whole if it is, and null if it is NaN.
    pub fn number(number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() < 9e15 { (number as i64).into() } else { number.into() }
    }

    /// Prints the whole table.
    pub fn write(self, format: Format, out: impl Write) -> io::Result<()> {
        let mut writer = SheetWriter::new(self.columns, format, out)?;
        self.rows.into_iter().try_for_each(|row| writer.row(row))?;
        writer.finish()
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].is_number() || row[column].is_null())
    }

    pub(crate) fn aligned(&self) -> String {
        // One enormous cell, such as a million queens, must not widen every row.
        const WIDEST: usize = 1000;
        let measure = |(place, name): (usize, &String)| {
            let widths = self.rows.iter().map(|row| readable(&row[place]).width()).filter(|&width| width <= WIDEST);
            (widths.fold(name.width(), usize::max), self.is_numeric(place))
        };
        let layout: Vec<_> = self.columns.iter().enumerate().map(measure).collect();
        let (header, mut table) = (Vec::from_iter(self.columns.iter().map(|name| name.as_str().into())), String::new());
        for row in std::iter::once(&header).chain(&self.rows) {
            let mut line = String::new();
            for (cell, &(width, is_numeric)) in row.iter().map(readable).zip(&layout) {
                let gap = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if is_numeric { [&gap, &cell, "  "] } else { [&cell, &gap, "  "] });
            }
            table.extend([line.trim_end(), "\n"]);
        }
        table.pop();
        table
    }
}

/// Prints rows as they come, where the format allows it.
pub struct SheetWriter<W: Write> {
    held: Sheet,
    out: Out<W>,
}

enum Out<W: Write> {
    /// A format that is written all at once, at the end.
    Whole(W, fn(&Sheet) -> String),
    Csv(Box<csv::Writer<W>>),
    Json(W),
}

impl<W: Write> SheetWriter<W> {
    /// Begins a table.
    pub fn new(columns: Vec<String>, format: Format, out: W) -> io::Result<Self> {
        let out = match format {
            Format::Table => Out::Whole(out, Sheet::aligned),
            Format::Markdown => Out::Whole(out, Sheet::markdown),
            Format::Latex => Out::Whole(out, Sheet::latex),
            Format::Json => Out::Json(out),
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(out);
                writer.write_record(columns.iter().map(|name| inert(name))).map_err(io_error)?;
                Out::Csv(Box::new(writer))
            }
        };
        Ok(Self { held: Sheet::new(columns), out })
    }

    /// Adds a row.
    pub fn row(&mut self, row: Vec<Value>) -> io::Result<()> {
        match &mut self.out {
            Out::Whole(..) => {
                // A list takes far less memory as the text that it will be.
                let compact = |cell: Value| if cell.is_array() { readable(&cell).into() } else { cell };
                self.held.rows.push(row.into_iter().map(compact).collect());
            }
            Out::Csv(writer) => writer.write_record(row.iter().map(csv_field)).map_err(io_error)?,
            Out::Json(out) => {
                let object: serde_json::Map<_, _> = self.held.columns.iter().cloned().zip(row).collect();
                writeln!(out, "{}", Value::Object(object))?;
            }
        }
        Ok(())
    }

    /// Passes on the rows so far, where the format allows it.
    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.out {
            Out::Whole(out, _) | Out::Json(out) => out.flush(),
            Out::Csv(writer) => writer.flush(),
        }
    }

    /// Ends the table.
    pub fn finish(mut self) -> io::Result<()> {
        if let Out::Whole(out, render) = &mut self.out {
            writeln!(out, "{}", render(&self.held))?;
        }
        self.flush()
    }
}

/// Keeps the kind of the error, so that a closed pipe is still known for one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn csv_field(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::Number(_) | Value::Bool(_) => cell.to_string(),
        Value::String(text) => inert(text),
        _ => inert(&readable(cell)),
    }
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
}

/// A cell as a person reads it.
pub(super) fn readable(cell: &Value) -> String {
    match cell {
        Value::Null => "-".into(),
        Value::String(text) => text.chars().map(printable).collect(),
        Value::Array(items) => items.iter().map(readable).collect::<Vec<_>>().join(" "),
        Value::Number(number) if number.is_f64() => rounded(number.as_f64().unwrap_or(f64::NAN)),
        other => other.to_string(),
    }
}

/// A number to three or four figures.
pub(crate) fn rounded(number: f64) -> String {
    match number.abs() {
        size if size.is_nan() => "-".into(),
        size if size != 0.0 && !(1e-3..1e12).contains(&size) => format!("{number:.1e}"),
        1000.0.. => format!("{number:.0}"),
        10.0.. => format!("{number:.1}"),
        _ => format!("{number:.3}"),
    }
}
