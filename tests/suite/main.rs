//! All the integration tests, in one binary so that polars is linked once.

mod algebra;
mod beam;
mod commands;
mod common;
mod experiments;
mod fixtures;
mod formulas;
mod grids;
mod growing;
mod learning;
mod own_problems;
mod permutations;
mod programs;
mod proposals;
mod psvn;
mod public_data;
mod public_problems;
mod resuming;
mod search;
mod shipped;
mod slurm;
mod sokoban;
mod stored;
mod tiles;
mod tuners;
mod verdicts;
