//! What tests of stopped, grown and shared runs have in common.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::common::*;

/// The names of the files in `folder` and below it.
pub fn files_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path()));
    named
        .flat_map(|(name, path)| {
            if path.is_dir() {
                files_in(&path).iter().map(|inner| format!("{name}/{inner}")).collect()
            } else {
                vec![name]
            }
        })
        .collect()
}

/// Every table without its times, and every evaluator and picture.
pub fn contents(desk: &Desk, run: &str) -> BTreeMap<String, String> {
    let folder = desk.path(run);
    let files =
        files_in(&folder).into_iter().filter(|name| name.starts_with("evaluators/") || name.starts_with("pictures/"));
    let mut contents: BTreeMap<_, _> =
        files.map(|name| (name.clone(), std::fs::read_to_string(folder.join(name)).unwrap())).collect();
    for table in
        ["steps", "searches", "tests", "estimates", "sequence"].into_iter().filter(|table| folder.join(table).exists())
    {
        let text = String::from_utf8(desk.command("export --format json").arg(run).arg(table).output().unwrap().stdout)
            .unwrap();
        let rows = without_times(text.lines().map(|line| serde_json::from_str(line).unwrap()).collect());
        assert!(!rows.is_empty() || table == "estimates");
        contents.insert(table.into(), serde_json::to_string(&rows).unwrap());
    }
    contents
}

#[track_caller]
pub fn assert_same(ours: &BTreeMap<String, String>, theirs: &BTreeMap<String, String>) {
    assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
    ours.iter().for_each(|(name, text)| assert!(*text == theirs[name], "{name} differs"));
}

/// Starts heurlab, keeping what it tells.
pub fn start(desk: &Desk, line: &str) -> Child {
    desk.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Its exit code, and what it told.
pub fn ending(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// What a command that must succeed tells.
#[track_caller]
pub fn told(desk: &Desk, line: &str) -> String {
    let reply = desk.run(line);
    assert_eq!(reply.code, 0, "{line}: {}", reply.err);
    reply.err
}

pub fn modified(desk: &Desk, file: &str) -> std::time::SystemTime {
    desk.path(file).metadata().unwrap().modified().unwrap()
}
