//! Statistics, the verdict and the page.

use heurlab::report::statistics::*;
use rand::Rng;
use serde_json::json;

use crate::common::*;
use crate::public_data::python;

const TWINS: &str = "problem = 'tiles:3x3'\nseeds = 5\nbudget.developments = 1500\ntest.random = 20\nmarks = []\n\
    method = [{ name = 'spsa', label = '<b>=1+1' }, { name = 'spsa', label = 'twin_2' }]";

#[test]
fn a_method_beats_itself_no_more_often_than_the_stated_level() {
    // One run of 500 seeds is cut into 100 reruns of 5.
    let desk = Desk::new();
    desk.write("e.toml", TWINS)
        .json("run e.toml --set seeds=500 --set budget.developments=600 --set test.random=5 --out run");
    let tests = desk.json("export run tests");
    let [ours, theirs] = ["<b>=1+1", "twin_2"].map(|label| {
        let own: Vec<_> = tests.iter().filter(|row| row["method"] == label).cloned().collect();
        own.chunks(5).map(|seed| crate::common::mean(seed, "penetrance")).collect::<Vec<_>>()
    });
    let differences: Vec<f64> = ours.iter().zip(&theirs).map(|(a, b)| a - b).collect();
    let claims = differences.chunks(5).filter(|rerun| paired_t_test(rerun.iter().copied()) < 0.05).count();
    // A true rate of 5% passes 10 of 100 about once in a hundred times.
    assert!(
        differences.len() == 500 && differences.iter().any(|&difference| difference != 0.0) && claims <= 10,
        "{claims}"
    );
}

#[test]
fn the_page_opens_with_a_verdict_that_fits_the_evidence() {
    let desk = Desk::new();
    let twins = desk.write("e.toml", TWINS).run("run e.toml --out twins");
    assert!(twins.err.contains("no clear difference"), "{}", twins.err);
    assert!(desk.read("twins/index.html").contains("</h1><p class=\"verdict\">There is no clear difference"));
    assert!(
        desk.read("twins/tables/results.tex").contains("\\textless{}b\\textgreater{}=1+1")
            && desk.read("twins/tables/results.md").contains("twin\\_2")
    );
    assert!(desk.run("run e.toml --out one --set seeds=1").err.contains("one seed cannot show"));
    assert!(desk.read("one/tables/methods.csv").lines().skip(1).all(|row| row.contains(",,,")));
    assert!(desk.run("run e.toml --out fit --set method=depth-fit").err.contains("depth-fit is best on penetrance"));

    assert_eq!(desk.json("report twins fit --out both").len(), 4);
    desk.json("run e.toml --out other --set test.seed=1");
    desk.refuses("report twins other", &["different instances"]);
}

#[test]
#[ignore = "needs Python with tests/requirements.txt"]
fn the_statistics_agree_with_scipy_and_rliable() {
    let stream = &mut stream(1);
    let cases = [3, 5, 10, 23].map(|seeds| {
        let [a, b] = [0.1, 0.0]
            .map(|shift| (0..seeds).map(|_| shift + f64::from(stream.random_range(0..40)) / 64.0).collect::<Vec<_>>());
        json!({
            "a": a, "b": b,
            "iqm": interquartile_mean(a.clone()),
            "interval": bootstrap([&a], |[sample]| interquartile_mean(sample.clone())),
            "improvement": probability_of_improvement(&a, &b),
            "p": paired_t_test(a.iter().zip(&b).map(|(a, b)| a - b)),
            "holm": holm(&b.iter().map(|b| b * b).collect::<Vec<_>>()),
            "ranks": heurlab::learn::ranks(&a),
        })
    });
    let desk = Desk::new();
    python("check_statistics.py", &[desk.write("cases.json", json!(cases).to_string()).path("cases.json")]);
}

#[test]
#[ignore = "needs Python with tests/requirements.txt, Chromium and its driver"]
fn the_page_works_alone_in_a_browser() {
    let desk = Desk::new();
    desk.write("e.toml", TWINS).json("run e.toml --out run --set marks=[0,500]");
    python("browse_page.py", &[desk.write("alone.html", desk.read("run/index.html")).path("alone.html")]);
}
