//! The `heurlab` command.

fn main() -> std::process::ExitCode {
    heurlab::cli::main()
}
