//! Parquet parts, written and read with polars.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{
    AnyValue, Column, DataFrame, DataType, KeyValueMetadata, ParallelStrategy, ParquetReader, ParquetWriter,
    PolarsError, SerReader,
};
use serde_json::Value;

use super::RUN_FORMAT;
use crate::{Error, Result, files};

/// The rows that are written together, and later read together. Memory holds no more at once.
const GROUP: usize = 1 << 14;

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

/// Writes the `columns` of each group of `rows`.
pub(super) fn write<Row>(
    path: &Path,
    mut rows: impl Iterator<Item = Row>,
    columns: impl Fn(&[Row]) -> Vec<Column>,
) -> Result<()> {
    let groups =
        std::iter::from_fn(|| Some(rows.by_ref().take(GROUP).collect::<Vec<_>>()).filter(|group| !group.is_empty()));
    write_groups(path, columns(&[]), groups.map(|group| Ok(columns(&group))))
}

fn write_groups(path: &Path, empty: Vec<Column>, groups: impl Iterator<Item = Result<Vec<Column>>>) -> Result<()> {
    files::write_with(path, |writer| {
        let version = KeyValueMetadata::from_static(vec![("heurlab_format".into(), RUN_FORMAT.to_string())]);
        let writer = ParquetWriter::new(writer).with_key_value_metadata(Some(version)).set_parallel(false);
        let mut writer =
            writer.batched(frame_of(empty).map_err(io::Error::other)?.schema()).map_err(io::Error::other)?;
        for columns in groups {
            frame_of(columns.map_err(io::Error::other)?)
                .and_then(|frame| writer.write_batch(&frame))
                .map_err(io::Error::other)?;
        }
        writer.finish().map(drop).map_err(io::Error::other)
    })
}

fn frame_of(columns: Vec<Column>) -> Result<DataFrame, PolarsError> {
    DataFrame::new(columns.first().map_or(0, Column::len), columns)
}

/// One part of a table, in its file.
pub struct Stored {
    path: PathBuf,
    file: File,
    metadata: FileMetadataRef,
    empty: DataFrame,
}

impl Stored {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).map_err(Error::io(&path))?;
        let describe = || {
            let mut reader = ParquetReader::new(file.try_clone()?).with_slice(Some((0, 0)));
            Ok((reader.get_metadata()?.clone(), reader.finish()?))
        };
        let (metadata, empty) = describe().map_err(|cause| damaged(&path, cause))?;
        Ok(Self { path, file, metadata, empty })
    }

    /// The columns' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.empty.columns().iter().map(|column| column.name().as_str())
    }

    /// How many rows it has.
    pub fn height(&self) -> usize {
        self.metadata.num_rows
    }

    fn read_rows(&self, first: usize, count: usize, names: Option<&[String]>) -> Result<Frame> {
        let read = || {
            let mut reader = ParquetReader::new(self.file.try_clone()?).with_slice(Some((first, count)));
            reader.set_metadata(self.metadata.clone());
            let known =
                names.map(|names| self.names().map(str::to_owned).filter(|name| names.contains(name)).collect());
            reader.with_columns(known).read_parallel(ParallelStrategy::Auto).finish()
        };
        Ok(Frame { frame: read().map_err(|cause| damaged(&self.path, cause))?, path: self.path.clone() })
    }

    /// All its rows at once.
    pub fn read(&self) -> Result<Frame> {
        self.read_rows(0, self.height(), None)
    }

    /// Its rows, a group at a time.
    pub fn groups(&self) -> impl Iterator<Item = Result<Frame>> {
        (0..self.height()).step_by(GROUP).map(|first| self.read_rows(first, GROUP, None))
    }

    /// For each of the columns `names`, its numbers in `rows`, which must rise.
    pub fn pick(&self, names: &[String], rows: &[usize]) -> Result<Vec<Vec<f64>>> {
        let mut picked = vec![Vec::new(); names.len()];
        for rows in rows.chunk_by(|a, b| a / GROUP == b / GROUP) {
            let group = self.read_rows(rows[0] / GROUP * GROUP, GROUP, Some(names))?;
            for (name, picked) in names.iter().zip(&mut picked) {
                let column = group.measure(name)?;
                picked.extend(rows.iter().filter_map(|row| column.get(row % GROUP)));
            }
        }
        Ok(picked)
    }

    /// Writes it again, with `names` in place of its columns that begin with `prefix`. New ones are null.
    pub(super) fn replace_columns(&self, prefix: &str, names: &[String]) -> Result<()> {
        let replace = |frame: &DataFrame| {
            let others = frame.columns().iter().filter(|column| !column.name().starts_with(prefix)).cloned();
            let column = |name: &String| {
                frame
                    .column(name)
                    .cloned()
                    .unwrap_or_else(|_| numbers(name, std::iter::repeat_n(f64::NAN, frame.height())))
            };
            others.chain(names.iter().map(column)).collect()
        };
        write_groups(&self.path, replace(&self.empty), self.groups().map(|group| Ok(replace(&group?.frame))))
    }
}

/// Some rows of a table, in memory.
pub struct Frame {
    path: PathBuf,
    frame: DataFrame,
}

impl Frame {
    pub(super) fn of(path: PathBuf, columns: Vec<Column>) -> Result<Self> {
        Ok(Self { frame: frame_of(columns).map_err(|cause| damaged(&path, cause))?, path })
    }

    /// [`numbers`](Self::numbers), for a column that a run from an earlier release may lack. It is then all NaN.
    pub fn measure(&self, name: &str) -> Result<Vec<f64>> {
        if self.frame.column(name).is_ok() { self.numbers(name) } else { Ok(vec![f64::NAN; self.frame.height()]) }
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
    Error::Input(format!(
        "{}: the table is damaged, and the same `heurlab run` makes it again: {cause}",
        path.display()
    ))
}
