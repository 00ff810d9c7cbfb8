//! All the integration tests, in one binary so that polars is linked once.

mod algebra;
mod commands;
mod common;
mod experiments;
mod formulas;
mod learning;
mod programs;
mod proposals;
mod public_data;
mod search;
mod tiles;
mod tuners;
mod verdicts;
