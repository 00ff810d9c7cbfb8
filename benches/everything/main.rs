//! The time and the peak memory of each command and library entry point: at a small size, a usual one, and ten times that.
//!
//! `cargo bench --bench everything [-- WORD]` runs the tasks that have the word in their names.
//! Each runs in a process of its own, so start-up and parsing are in its time. Only Linux tells the memory.

mod inputs;
mod library;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

/// Tells this program to be the one that is measured, and where to leave its peak memory.
const PEAK_FILE: &str = "HEURLAB_BENCH_PEAK";

/// A usual size, and a command in which `{}` stands for the size. [`inputs`] makes the files that are named.
const COMMANDS: &[(usize, &str)] = &[
    (0, "list queens"),
    (0, "list"),
    (0, "list cube"),
    (0, "new quickstart"),
    (0, "completions bash"),
    (0, "moves cube --state R"),
    (0, "moves backgammon --state start --dice 31"),
    (0, "explain backgammon --state start --dice 65 --instead 13/2"),
    (0, "inspect cube"),
    (0, "exact tiles:3x3"),
    (1000, "solve tiles:4x4 --random {}"),
    (10_000, "solve tiles:4x4 boards.txt -e manhattan --resign 1"),
    (10_000, "solve tiles:4x4 boards.txt -e manhattan --resign 1 --format csv"),
    (10_000, "solve tiles:4x4 boards.txt -e manhattan --resign 1 --format json"),
    (1000, "solve tiles:5x5 --random 1 --search beam --width {}"),
    (300_000, "solve tiles:5x5 --random 1 --path-weight 1 --resign {} --picture page.html"),
    (3000, "solve tiles:4x4 --random 10 -e formula.toml --resign 100"),
    (1, "solve cube --random {}"),
    (20, "solve pancake:{} --random 20 --resign 200"),
    (100, "solve algebra --random {} --resign 1000"),
    (50, "solve sokoban --random {} --resign 1000"),
    (1000, "solve rules.psvn --random 1 --resign 100"),
    (100, "solve moves.tws --random 1 --resign 100"),
    (250_000, "solve town.map --random 10 --path-weight 1 --format json"),
    (250_000, "solve town.map --random 10 --refine splice --format json"),
    (250_000, "solve town.map --random 10 --refine anneal --format json"),
    (20, "solve connect4 --random {} --depth 6"),
    (100_000, "solve checkers --state start --resign {}"),
    (5, "solve backgammon --random {} --depth 2"),
    (900, "solve go game.sgf --to-move W --ladder C4"),
    (100, "solve cryptarithm sum.txt"),
    (1000, "solve cryptarithm --random {}"),
    (500_000, "solve queens:{} --search min-conflicts"),
    (100, "solve queens:{} --search backtracking --resign 100000"),
    (50_000, "solve colouring:5 graph.col"),
    (50_000, "solve colouring:5 graph.col --search min-conflicts"),
    (10_000, "solve colouring:500 exams.stu"),
    (200, "play backgammon --against random --games {}"),
    (10, "play checkers --against material --games {}"),
    (100_000, "learn tiles:4x4 --developments {} --out e.toml"),
    (500_000, "learn tiles:4x4 --developments {} --out e.toml --method auto"),
    (500_000, "learn tiles:4x4 --developments {} --out e.toml --method surface"),
    (500_000, "learn tiles:4x4 --developments {} --out e.toml --method evolve"),
    (200_000, "learn backgammon --developments {} --out e.toml"),
    (100_000, "learn colouring:3 --developments {} --out e.toml"),
    (4, "run run.toml --out run"),
    (4, "status run"),
    (4, "report run"),
    (4, "export run searches"),
];

/// The seconds and the megabytes.
fn measure(folder: &Path, line: &str) -> (f64, f64) {
    let (peak, began) = (folder.join("peak"), Instant::now());
    let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
    command.args(line.split(' ')).current_dir(folder).env(PEAK_FILE, &peak).stdout(Stdio::null());
    let output = command.output().expect("this program can be run");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    let seconds = began.elapsed().as_secs_f64();
    let status = std::fs::read_to_string(&peak).unwrap_or_default();
    let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    let _ = std::fs::remove_file(peak);
    (seconds, kilobytes.and_then(|word| word.parse().ok()).unwrap_or(f64::NAN) / 1024.0)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some(peak) = std::env::var_os(PEAK_FILE) {
        let code = match &arguments[..] {
            [word, name, size] if word == "library" => library::call(name, size.parse().expect("a size")),
            _ => heurlab::cli::main(),
        };
        let _ = std::fs::read("/proc/self/status").and_then(|status| std::fs::write(peak, status));
        return code;
    }
    let word = arguments.iter().find(|word| !word.starts_with("--")).map_or("", String::as_str);
    let calls = library::CALLS.iter().map(|(name, usual, _)| (*usual, format!("library {name} {{}}")));
    let tasks = COMMANDS.iter().map(|&(usual, line)| (usual, line.to_owned())).chain(calls);
    println!("{:>16}{:>16}{:>16}{:>7}{:>9}  task", "small: s, MB", "usual", "ten times", "growth", "usual {}");
    for (usual, line) in tasks.filter(|task| task.1.contains(word)) {
        let sizes = if usual == 0 { vec![0] } else { vec![(usual / 100).max(usual.min(4)), usual, 10 * usual] };
        let measure_at = |size: usize| {
            let folder = tempfile::tempdir().expect("there is a temporary folder");
            for word in line.split(' ') {
                inputs::make(folder.path(), word, size);
            }
            if line.contains(" run") && !line.starts_with("run") {
                inputs::make(folder.path(), "run.toml", size);
                measure(folder.path(), "run run.toml --out run");
            }
            measure(folder.path(), &line.replace("{}", &size.to_string()))
        };
        let found: Vec<_> = sizes.into_iter().map(measure_at).collect();
        let cells: String = found.iter().map(|(seconds, megabytes)| format!("{seconds:10.3}{megabytes:6.0}")).collect();
        let growth = found.get(2).map(|last| format!("{:7.1}{usual:9}", last.0 / found[1].0)).unwrap_or_default();
        println!("{cells:48}{growth:16}  {line}");
    }
    ExitCode::SUCCESS
}
