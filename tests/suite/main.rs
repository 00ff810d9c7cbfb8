//! All the integration tests, in one binary so that polars is linked once.

mod algebra;
mod beam;
mod commands;
mod common;
mod experiments;
mod formulas;
mod grids;
mod learning;
mod own_problems;
mod permutations;
mod programs;
mod proposals;
mod psvn;
mod public_data;
mod public_problems;
mod search;
mod shipped;
mod sokoban;
mod tiles;
mod tuners;
mod verdicts;
