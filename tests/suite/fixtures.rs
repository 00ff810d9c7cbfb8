//! Files of every format version, which must always open.

use std::path::Path;

use serde_json::Value;

use crate::common::*;
use crate::stored::*;

/// A copy of each version's folder.
fn versions() -> impl Iterator<Item = Desk> {
    std::fs::read_dir(repository("tests/fixtures")).unwrap().map(|version| {
        let (desk, version) = (Desk::new(), version.unwrap().path());
        for name in files_in(&version) {
            std::fs::create_dir_all(desk.path(&name).parent().unwrap_or(Path::new(""))).unwrap();
            std::fs::copy(version.join(&name), desk.path(&name)).unwrap();
        }
        desk
    })
}

/// `expected.json` has, for some commands, what they printed in the release that wrote the files.
#[test]
fn each_version_opens_and_means_what_it_did() {
    for desk in versions() {
        let expected: serde_json::Map<String, Value> = serde_json::from_str(&desk.read("expected.json")).unwrap();
        for (command, rows) in expected {
            let found = desk.json(&command);
            assert_eq!(found.len(), rows.as_array().unwrap().len(), "{command}");
            for (found, row) in found.iter().zip(rows.as_array().unwrap()) {
                for (field, value) in row.as_object().unwrap() {
                    // Processors round a network's sums differently.
                    let is_near = value.as_f64().is_some_and(|value| (value - number(found, field)).abs() < 1e-3);
                    assert!(is_near || found[field] == *value, "{command}: {field} in {found}");
                }
            }
        }
        assert!(told(&desk, "status run").contains("is finished"));
        assert_eq!(desk.json("run experiment.toml --out again").len(), desk.json("status run").len());
    }
}

#[test]
fn a_later_version_is_refused_with_both_named() {
    let desk = versions().next().unwrap();
    for (file, command) in [
        ("experiment.toml", "run experiment.toml"),
        ("run/evaluators/spsa.toml", "solve tiles:3x3 --random 1 -e run/evaluators/spsa.toml"),
        ("run/run.toml", "report run"),
        ("run/run.toml", "status run"),
    ] {
        let text = desk.read(file);
        desk.write(file, format!("version = 99\n{}", text.split_once('\n').unwrap().1));
        desk.refuses(command, &[file, "format version 99", "reads up to version 1"]);
    }
}
