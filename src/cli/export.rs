//! `heurlab export`.

use std::path::PathBuf;

use super::output::{stdout, unwritable};
use crate::report::{Format, SheetWriter};
use crate::store::{RunFolder, TableName};
use crate::{Error, Result};

/// Print one of a run's tables as CSV or JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab export reports/quickstart tests > tests.csv")]
pub(super) struct Export {
    /// The run's folder
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// The table
    #[arg(ignore_case = true)]
    table: TableName,
    /// How the rows are printed
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let folder = RunFolder::open(&self.run)?;
        if self.table == TableName::Sequence && !folder.manifest().has_sequence() {
            return Err(Error::Input(format!("{}: this run has no sequence", self.run.display())));
        }
        let mut writer = None;
        for series in &folder.manifest().series {
            for (part, _) in folder.ended_parts(series)? {
                let table = part.open(self.table)?;
                let writer = match &mut writer {
                    Some(writer) => writer,
                    None => writer.insert(
                        SheetWriter::new(table.names().map(str::to_owned).collect(), self.format, stdout())
                            .map_err(unwritable)?,
                    ),
                };
                for group in table.groups() {
                    group?.rows().try_for_each(|row| writer.row(row)).map_err(unwritable)?;
                }
            }
        }
        let writer = writer.ok_or_else(|| Error::Input(format!("{}: no job has ended yet", self.run.display())))?;
        writer.finish().map_err(unwritable)
    }
}
