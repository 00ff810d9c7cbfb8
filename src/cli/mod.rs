//! The command line: one file for each command.

mod completions;
mod exact;
mod explain;
mod export;
mod inspect;
mod interactive;
mod learn;
mod list;
mod moves;
mod new;
mod options;
mod output;
mod play;
mod report;
mod run;
mod search_options;
mod solution_table;
mod solve;
mod solve_constraints;
mod solve_game;
mod solve_go;
mod status;
mod task;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::Error;

/// Learns evaluation functions for search, and shows which way of learning them works best.
#[derive(Parser)]
#[command(name = "heurlab", version, after_help = "To begin:\n  heurlab new quickstart && heurlab run quickstart.toml")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::New),
    Run(run::Run),
    Status(status::Status),
    Report(report::Report),
    Export(export::Export),
    Learn(learn::Learn),
    Solve(Box<solve::Solve>),
    Moves(moves::Moves),
    Explain(explain::Explain),
    Play(play::Play),
    Exact(exact::Exact),
    Inspect(inspect::Inspect),
    List(list::List),
    Completions(completions::Completions),
    #[command(hide = true)]
    Task(task::Task),
}

/// Runs the command in the process's arguments. The code is 2 for bad input, and 1 for any other failure.
pub fn main() -> ExitCode {
    // A file that passes the process's size limit is then an error like a full disk, and no crash.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let outcome = match Cli::parse().command {
        Command::New(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Task(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Learn(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Moves(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Play(command) => command.run(),
        Command::Exact(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let code = if error.is_bad_input() { 2 } else { 1 };
            output::tell(format_args!("error: {}", as_flag(error)));
            ExitCode::from(code)
        }
    }
}

/// A setting that no file has claimed was given on the command line.
fn as_flag(error: Error) -> Error {
    match error {
        Error::Setting { key, message } if key == "problem" || key.is_empty() => Error::Input(message),
        Error::Setting { key, message } if key == "name" => Error::Input(format!("--search: {message}")),
        Error::Setting { key, message } => Error::Input(format!("--{}: {message}", key.replace('_', "-"))),
        other => other,
    }
}
