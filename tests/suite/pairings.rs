//! Every problem with every search, evaluator and method: each works, or is refused before any work starts.

use heurlab::experiment::{Experiment, Pairing, RunOptions, pairings};

use crate::common::*;

const LADDER: &str = "--state ...../.X.../.OX../..X../..... --ladder B3";

fn try_all(problem: &str) {
    let (desk, all) = (Desk::new(), pairings(problem).unwrap());
    let listed = desk.json(&format!("list {problem}"));
    for same_search in all.chunk_by(|a, b| a.search == b.search) {
        let search = same_search[0].search;
        let shallow = if ["alpha-beta", "minimax"].contains(&search) { ", depth = 1" } else { "" };
        let experiment = |pairings: &[&Pairing]| {
            let methods = pairings.iter().map(|Pairing { method, evaluator, .. }| {
                let start = if *evaluator == "network" { "evaluator.network = { width = 64, views = 1 }" } else { "" };
                format!("[[method]]\nname = '{method}'\nlabel = '{method} {evaluator}'\n{start}\n")
            });
            format!(
                "problem = '{problem}'\nbudget.developments = 150\nmarks = []\ntest.random = 1\n\
                 search = {{ name = '{search}', resign = 10{shallow} }}\n{}",
                methods.collect::<String>()
            )
        };
        for pairing @ Pairing { evaluator, method, refusal, .. } in same_search {
            let learned =
                Experiment::parse(&experiment(&[pairing])).unwrap().learn(&RunOptions::to(desk.path("e.toml")));
            let is_listed = |kind: &str, why: &str| {
                listed.iter().any(|row| {
                    row["kind"] == kind
                        && [search, why].iter().all(|word| row["about"].as_str().unwrap().contains(word))
                })
            };
            match refusal {
                None => assert!(
                    learned.is_ok_and(|results| results.failures == 0) && is_listed("works", method),
                    "{pairing:?}"
                ),
                Some(why) => {
                    assert!(
                        learned.is_err_and(|error| error.to_string().contains(why)) && is_listed("refused", why),
                        "{pairing:?}"
                    );
                    assert!(why.contains([';', '`']) || why.contains(" is "), "no other way is given: {why}");
                    desk.write("refused.toml", experiment(&[pairing]))
                        .refuses("run refused.toml --out refused", &[why]);
                }
            }
            if *method == "untuned" {
                let instance = if problem == "go" { LADDER } else { "--random 1" };
                let start = if *evaluator == "network" { "-e network" } else { "" };
                let reply = desk.run(&format!("solve {problem} {instance} {start} --search {search} --resign 10"));
                assert_eq!(reply.code, if refusal.is_some() { 2 } else { 0 }, "{pairing:?}: {}", reply.err);
            }
        }
        let working: Vec<_> = same_search.iter().filter(|pairing| pairing.refusal.is_none()).collect();
        if !working.is_empty() {
            let rows = desk.write("all.toml", experiment(&working)).json(&format!("run all.toml --out {search}"));
            assert_eq!(rows.len(), working.len() + 1);
        }
        let learner = working.iter().rfind(|pairing| pairing.method != "untuned").unwrap_or(&&same_search[0]).method;
        let reply = desk.run(&format!(
            "learn {problem} --method {learner} --developments 150 --set search.name={search} --set search.resign=10 \
             --set test.random=1 --out learned.toml"
        ));
        assert_eq!(reply.code, if working.len() > 1 { 0 } else { 2 }, "{learner} in {search}: {}", reply.err);
    }
    assert!(!desk.path("refused").exists());
}

macro_rules! problems {
    ($($test:ident: $problem:expr,)*) => {$(
        #[test]
        fn $test() {
            try_all(&$problem.to_owned());
        }
    )*};
}

problems! {
    tiles: "tiles:3x3",
    algebra: "algebra:5",
    cube: "cube",
    pancake: "pancake:6",
    sokoban: "sokoban",
    psvn: repository("data/torus.psvn"),
    tws: repository("data/wheels.tws"),
    map: repository("data/pillars.map"),
    connect4: "connect4",
    checkers: "checkers",
    backgammon: "backgammon",
    go: "go",
    cryptarithm: "cryptarithm",
    queens: "queens:6",
    colouring: "colouring:3",
}
