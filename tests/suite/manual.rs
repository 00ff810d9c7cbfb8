//! The commands in the manual and in `--help`, on small budgets.
#![cfg(unix)]

use std::fs;

use crate::common::*;

/// The words that stand for something of the reader's own.
const PLACEHOLDERS: [(&str, &str); 2] = [("PROBLEM", "pancake:6"), ("NAME.map", "city.map")];

/// A folder like the checkout, with small files in place of those that the reader brings.
fn furnished_desk() -> Desk {
    let desk = Desk::new();
    for folder in ["data", "experiments", "train", "test"] {
        fs::create_dir(desk.path(folder)).unwrap();
        for entry in fs::read_dir(repository(folder)).into_iter().flatten().flatten() {
            std::os::unix::fs::symlink(entry.path(), desk.path(folder).join(entry.file_name())).unwrap();
        }
    }
    let board = |cells: usize| (1..cells - 1).chain([0, cells - 1]).map(|tile| format!("{tile} ")).collect::<String>();
    for cells in [16, 25, 36, 49] {
        let name = format!("deepcubea-{}.txt", cells - 1);
        desk.write(&name, board(cells)).write(&format!("experiments/{name}"), board(cells));
    }
    let level = |gap: usize| format!("{0}\n#@${1}.#\n{0}\n", "#".repeat(5 + gap), " ".repeat(gap));
    let moves = ";B[];W[]".repeat(50);
    desk.write("korf-felner50.txt", (0..25).map(|tile| format!("{tile} ")).collect::<String>())
        .write("first-100.txt", "R U")
        .write("train.txt", level(2))
        .write("train/000.txt", level(2))
        .write("test/000.txt", level(1))
        .write("levels.xsb", level(1))
        .write("game.sgf", format!("(;SZ[19]AB[bp][cq][dq][co][aj]AW[cp][kc][ai]{moves})"))
        .write("torus.psvn", fs::read(repository("data/torus.psvn")).unwrap())
        .write("city.map", "type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n")
        .write("city.map.scen", "version 1\n0\tcity.map\t3\t2\t0\t1\t2\t1\t4\n")
        .write("graph.col", "p edge 3 2\ne 1 2\ne 2 3\n")
        .write("exams.stu", "1 2\n2 3\n");
    desk
}

/// The same command, with little to do.
fn shrunk(command: &str) -> String {
    let mut words: Vec<&str> = command.split(' ').collect();
    for flag in ["--seconds", "--developments", "--games", "--resign"] {
        if let Some(place) = words.iter().position(|word| *word == flag) {
            words.drain(place..place + 2);
        }
    }
    let tests = if command.contains("test.file") { "--set test.search.resign=20" } else { "--set test.random=1" };
    let small = match words[1] {
        "learn" => "--developments 300 --set test.random=1".into(),
        "run" => format!("--set budget.developments=300 --set seeds=1 --set marks=[] {tests}"),
        "solve" => "--resign 200".into(),
        "play" => "--games 2".into(),
        _ => String::new(),
    };
    format!("{} {small}", words.join(" "))
}

/// Runs each line that calls heurlab, as a shell would. A cluster has tests of its own.
fn run_lines<'l>(desk: &Desk, lines: impl Iterator<Item = &'l str>) -> usize {
    let lines = lines.map(str::trim).filter(|line| line.starts_with("heurlab ") && !line.contains("--on slurm"));
    let run = |line: &str| {
        let line = PLACEHOLDERS.iter().fold(line.to_owned(), |line, (word, with)| line.replace(word, with));
        let commands = line.split(" #").next().unwrap().trim().split(" && ").map(shrunk);
        let script = format!("heurlab() {{ \"$0\" \"$@\"; }}; {}", commands.collect::<Vec<_>>().join(" && "));
        let mut shell = std::process::Command::new("sh");
        let script = script.replace("/shared/", "");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_heurlab")]).current_dir(desk.path("")).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    };
    lines.map(run).count()
}

#[test]
fn the_commands_in_the_manual_work() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([repository("README.md").into()]) {
        let (desk, text) = (furnished_desk(), fs::read_to_string(&page).unwrap().replace("\\\n", ""));
        if page.ends_with("long-runs.md") {
            run_lines(&desk, ["heurlab new mine", "heurlab run experiments/quickstart.toml"].into_iter());
        }
        count +=
            run_lines(&desk, text.split("```sh").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()));
    }
    assert!(count > 50);
}

#[test]
fn every_command_has_an_example_that_works_and_is_completed() {
    let desk = furnished_desk();
    let (help, completions) = (desk.run("--help").out, desk.run("completions fish").out);
    let commands = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = commands.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        let help = desk.run(&format!("{command} --help")).out;
        assert!(run_lines(&desk, help.split("\nExample").nth(1).unwrap().lines()) > 0, "{command}");
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
        if command == "new" {
            run_lines(&desk, ["heurlab run quickstart.toml"].into_iter());
        }
    }
}
