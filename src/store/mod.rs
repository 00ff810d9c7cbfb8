//! A run's folder: its description, its Parquet tables and its evaluators.

mod folder;
mod log;
mod manifest;
mod presentation;
mod table;

pub use folder::{JobSummary, Part, RunFolder};
pub use log::JobLog;
pub use manifest::{Hardware, Manifest, RUN_FORMAT, SeriesInfo, TestInfo};
pub use presentation::{Presentation, Quantity, Scatter};
pub use table::{Frame, TableName};
