//! `heurlab completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::{Shell, generate};

use super::Cli;
use super::output::unwritable;
use crate::Result;

/// Print a script that completes heurlab's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab completions bash > heurlab.bash")]
pub(super) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if it cannot write, as to a closed pipe.
        let mut script = Vec::new();
        generate(self.shell, &mut Cli::command(), "heurlab", &mut script);
        std::io::stdout().write_all(&script).map_err(unwritable)
    }
}
