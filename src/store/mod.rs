//! A run's folder: its description, its Parquet tables, its evaluators and its saves.

mod columns;
mod folder;
mod growth;
mod lock;
mod log;
mod manifest;
mod part;
mod presentation;
mod saves;
mod sealed;
mod spool;
mod status;
mod table;
mod workplace;

pub(crate) use columns::parameter_column;
pub use folder::RunFolder;
pub(crate) use log::JobLog;
pub(crate) use manifest::method_label;
pub use manifest::{Hardware, Manifest, RUN_FORMAT, SeriesInfo, TestInfo};
pub use part::{JobSummary, Part};
pub use presentation::{Presentation, Quantity, Scatter};
pub(crate) use saves::{Claim, Resumption, SavePlace, Saves};
pub use status::JobState;
pub use table::{Frame, Stored, TableName};
pub(crate) use workplace::Workplace;
