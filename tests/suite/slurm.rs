//! Runs on Slurm.
#![cfg(unix)]

use std::process::{Command, Stdio};

use crate::common::*;
use crate::stored::*;

const EXPERIMENT: &str = "problem = 'tiles:4x4'\nseeds = 2\nbudget.developments = 8e6\nmethod = ['spsa', 'hill-climb']\n\
    test.file = 'my boards.txt'\nslurm = { partition = 'tests', time = '10:00', memory = '1G', cores = 1 }";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("e.toml", EXPERIMENT).write("my boards.txt", "5 1 2 4 9 6 3 8 13 10 7 0 14 11 15 12");
    desk
}

#[test]
fn without_slurm_it_says_what_is_missing() {
    let desk = desk();
    let output = desk.command("run e.toml --on slurm --out run").env("PATH", desk.path("")).output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr).unwrap().contains("`sbatch`"));
    assert!(!desk.path("run").exists());
    desk.refuses("run e.toml --set slurm.cores=0", &["slurm.cores"]);
    desk.refuses("run e.toml --set slurm.queue=a", &["queue", "unknown setting"]);
}

#[test]
#[ignore = "needs the Slurm that .ci/slurm starts"]
fn a_cancelled_task_is_submitted_again_and_the_tables_are_the_local_ones() {
    let (desk, run) = (desk(), "Ann's \"run\" $HOME; 100%j `x`");
    let submit = || {
        desk.command("run e.toml --on slurm --save-every 0.1 --out")
            .arg(run)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    // A submitter that dies leaves its tasks, and the next one does not repeat them.
    let mut first = submit();
    wait_until(|| files_in(&desk.path(run)).iter().any(|name| name.ends_with("spsa.seed-1.previous")));
    first.kill().unwrap();
    let news = ending(first).1;
    assert!(news.contains("5 job(s) as 3 task(s)"), "{news}");
    let array = news.trim().trim_end_matches('.').rsplit(' ').next().unwrap();
    // The second task has spsa's first seed, and then hill-climb's second.
    assert!(Command::new("scancel").arg(format!("{array}_1")).status().unwrap().success());

    let (code, news) = ending(submit());
    assert!(
        code == Some(0) && news.contains("in Slurm's queue already") && news.contains("Submitted 2 job(s)"),
        "{news}"
    );
    let outputs = files_in(&desk.path(run)).into_iter().filter(|name| name.ends_with(".out"));
    assert!(
        outputs
            .map(|name| desk.read(&format!("{run}/{name}")))
            .any(|text| text.contains("spsa goes on from its last save"))
    );
    told(&desk, "run e.toml --out local");
    assert_same(&contents(&desk, run), &contents(&desk, "local"));
    assert!(!ending(submit()).1.contains("Submitted"));

    let refusal = desk.run("run e.toml --on slurm --set slurm.partition=nowhere");
    assert!(refusal.code == 1 && refusal.err.contains("invalid partition"), "{}", refusal.err);
}
