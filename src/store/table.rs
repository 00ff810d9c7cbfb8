//! Parquet parts, written and read with polars.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use polars::prelude::{
    AnyValue, Column, DataFrame, DataType, KeyValueMetadata, ParquetReader, ParquetWriter, PolarsError, SerReader,
};
use serde_json::Value;

use super::RUN_FORMAT;
use crate::{Error, Result, files};

/// The tables of a run. Each is a folder with one Parquet part for each method and seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TableName {
    /// Each adjustment of an evaluator.
    Steps,
    /// Each search that was made for learning.
    Searches,
    /// Each held-out instance at each test.
    Tests,
    /// Each final evaluator's values of states whose true distances are known.
    Estimates,
    /// Each problem of a sequence, if the experiment has one.
    Sequence,
}

impl TableName {
    /// The folder's name.
    pub fn name(self) -> &'static str {
        ["steps", "searches", "tests", "estimates", "sequence"][self as usize]
    }
}

/// A column of numbers in which NaN, meaning unknown, is stored as null.
pub(super) fn numbers(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Column::new(name.into(), values.map(|value| (!value.is_nan()).then_some(value)).collect::<Vec<_>>())
}

/// [`numbers`], for whole ones.
pub(super) fn counts(name: &str, values: impl Iterator<Item = f64>) -> Column {
    Column::new(name.into(), values.map(|value| (!value.is_nan()).then_some(value as i64)).collect::<Vec<_>>())
}

/// Writes `columns` after `keys`, which hold one value each for the whole part.
pub(super) fn write(path: &Path, keys: &[Column], columns: Vec<Column>) -> Result<()> {
    let rows = columns.first().map_or(0, Column::len);
    let keys = keys.iter().map(|key| key.new_from_index(0, rows));
    files::write_with(path, |writer| {
        let mut frame = DataFrame::new(rows, keys.chain(columns).collect()).map_err(io::Error::other)?;
        let version = KeyValueMetadata::from_static(vec![("heurlab_format".into(), RUN_FORMAT.to_string())]);
        let writer = ParquetWriter::new(writer).with_key_value_metadata(Some(version));
        writer.set_parallel(false).finish(&mut frame).map(drop).map_err(io::Error::other)
    })
}

/// One part of a table, in memory.
pub struct Frame {
    path: PathBuf,
    frame: DataFrame,
}

impl Frame {
    pub(super) fn read(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).map_err(Error::io(&path))?;
        let frame = ParquetReader::new(file).finish().map_err(|cause| damaged(&path, cause))?;
        Ok(Self { path, frame })
    }

    /// The columns' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.frame.columns().iter().map(|column| column.name().as_str())
    }

    /// A column of numbers or truth values, with NaN for null.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        let read = || {
            Ok(self
                .frame
                .column(name)?
                .cast(&DataType::Float64)?
                .f64()?
                .iter()
                .map(|v| v.unwrap_or(f64::NAN))
                .collect())
        };
        read().map_err(|cause| damaged(&self.path, cause))
    }

    /// A column of text.
    pub fn texts(&self, name: &str) -> Result<Vec<&str>> {
        let read = || Ok(self.frame.column(name)?.str()?.iter().map(Option::unwrap_or_default).collect());
        read().map_err(|cause| damaged(&self.path, cause))
    }

    /// Every row.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Value>> {
        let cell = |column: &Column, row| match column.get(row) {
            Ok(AnyValue::Boolean(truth)) => truth.into(),
            Ok(AnyValue::Int64(count)) => count.into(),
            Ok(AnyValue::Float64(number)) => number.into(),
            Ok(other) => other.get_str().into(),
            Err(_) => Value::Null,
        };
        (0..self.frame.height()).map(move |row| self.frame.columns().iter().map(|column| cell(column, row)).collect())
    }
}

fn damaged(path: &Path, cause: PolarsError) -> Error {
    Error::Input(format!("{}: the table is damaged: {cause}", path.display()))
}
