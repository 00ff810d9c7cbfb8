//! Constraint search, against brute force and published counts.

use std::collections::BTreeSet;

use heurlab::problem::constraint::Constraints;
use heurlab::search::constraint::satisfy;
use heurlab::search::{Algorithm, Ending, SearchSettings};
use proptest::prelude::*;
use serde_json::Value;

use crate::common::*;
use crate::public_data::data;

/// Between them they read every feature, for better and for worse.
const ORDERINGS: [&str; 7] =
    ["0", "values", "-degree", "removes", "-values - squeeze", "overlap - failures + off_centre", "spread - pressure"];

fn state(row: &Value) -> Vec<usize> {
    numbers(row["state"].as_str().unwrap())
}

fn is_peaceful(columns: &[usize]) -> bool {
    let lines = |line: &dyn Fn(usize, usize) -> usize| {
        columns.iter().enumerate().map(|(row, &column)| line(row, column)).collect::<BTreeSet<_>>().len()
    };
    let size = columns.len();
    [
        lines(&|_, column| column.min(size)),
        lines(&|row, column| row + column),
        lines(&|row, column| size + row - column),
    ] == [size; 3]
        && !columns.contains(&size)
}

fn is_proper(edges: &[(usize, usize)], colours: &[usize], most: usize) -> bool {
    edges.iter().all(|&(a, b)| colours[a] != colours[b]) && colours.iter().all(|&colour| colour < most)
}

/// Whether `text` is a true sum, with no leading zeros.
fn adds_up(text: &str) -> bool {
    let (addends, total) = text.split_once('=').unwrap();
    text.split(['+', '=']).all(|word| word.len() == 1 || !word.starts_with('0'))
        && addends.split('+').map(|word| word.parse::<u64>().unwrap()).sum::<u64>() == total.parse::<u64>().unwrap()
}

/// Checks that each search finds a solution that `is_right` if there is one, and that counting gives `expected`.
fn check_all(
    problem: &Constraints,
    model: &std::sync::Arc<heurlab::problem::constraint::Model>,
    expected: usize,
    is_right: impl Fn(&str) -> bool,
) {
    let search =
        |ordering, settings| satisfy(problem, model, &formula(problem, ordering), &settings, &mut stream(1)).unwrap();
    for ordering in ORDERINGS {
        let found = search(ordering, SearchSettings::default());
        assert_eq!(found.ending, if expected > 0 { Ending::Solved } else { Ending::Unreachable });
        assert!(expected == 0 || is_right(&model.show(&found.values)));
        assert_eq!(search(ordering, SearchSettings { count: true, ..Default::default() }).solutions, expected as u64);
    }
    let repaired =
        search("0", SearchSettings { name: Algorithm::MinConflicts, resign: Some(2000), ..Default::default() });
    assert_eq!(
        repaired.ending,
        if is_right(&model.show(&repaired.values)) { Ending::Solved } else { Ending::Resigned }
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn small_graphs_agree_with_brute_force(colours in 1..5usize, edges in prop::collection::vec((0..7usize, 1..7usize), 0..18)) {
        let edges: Vec<_> = edges.into_iter().map(|(a, step)| (a, (a + step) % 7)).collect();
        let colouring = |number: usize| Vec::from_iter((0..7).map(|vertex| number / colours.pow(vertex) % colours));
        let expected = (0..colours.pow(7)).filter(|&number| is_proper(&edges, &colouring(number), colours)).count();
        let rows: String = edges.iter().map(|(a, b)| format!("e {} {}\n", a + 1, b + 1)).collect();
        let (problem, desk) = (Constraints::colouring(colours as u32).unwrap(), Desk::new());
        let graph = problem.read_instances(&desk.write("g.col", format!("p edge 7 {}\n{rows}", edges.len())).path("g.col")).unwrap();
        check_all(&problem, &graph[0], expected, |text| is_proper(&edges, &numbers(text), colours));
    }

    #[test]
    fn small_sums_agree_with_brute_force(addends in prop::collection::vec("[A-D]{1,2}", 1..5), total in "[A-D]{1,3}") {
        let text = format!("{}={total}", addends.join("+"));
        let in_digits = |digits: &[u8]| String::from_utf8(text.bytes().map(|c| if c >= b'A' { digits[usize::from(c - b'A')] } else { c }).collect());
        let different = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<BTreeSet<_>>().len();
        let sums = (0..10_000).map(|number| in_digits(format!("{number:04}").as_bytes()).unwrap());
        let right: BTreeSet<_> = sums.filter(|sum| adds_up(sum) && different(sum) == different(&text)).collect();
        let problem = Constraints::cryptarithm();
        check_all(&problem, &problem.parse_instance(&text).unwrap(), right.len(), |sum| right.contains(sum));
    }
}

const GRAPH: &str = "c a square with one diagonal\np edge 4 5\ne 1 2\ne 2 3\ne 3 4\ne 4 1\ne 1 3\n";

proptest! {
    #![proptest_config(fuzzed())]

    #[test]
    fn mangled_graphs_and_sums_never_panic(
        graph in mangled(GRAPH, &["p", "e", "0", "-1", "99", "é", "\n", ":", "n 1 1"]),
        exams in mangled("0001 0002\n3\n2 4 1\n", &["0", "x", ",", "\r", "()"]),
        sum in mangled("TO + GO = OUT", &["+", "=", "ß", "0", " "]),
    ) {
        let (desk, colouring) = (Desk::new(), Constraints::colouring(3).unwrap());
        for (problem, name, text) in [(&colouring, "g.col", graph), (&colouring, "g.stu", exams), (&Constraints::cryptarithm(), "s", sum)] {
            match problem.read_instances(&desk.write(name, text).path(name)) {
                Err(error) => prop_assert!(error.is_bad_input()),
                Ok(models) => {
                    let brief = SearchSettings { resign: Some(50), ..Default::default() };
                    prop_assert!(satisfy(problem, &models[0], &formula(problem, "values"), &brief, &mut stream(1)).is_ok());
                }
            }
        }
    }
}

#[test]
fn counts_are_the_published_ones() {
    let desk = Desk::new();
    let row = &desk.json("solve cryptarithm --state 'send + more = money' --count")[0];
    assert_eq!((number(row, "solutions"), row["state"].as_str()), (1.0, Some("9567+1085=10652")));
    assert_eq!(desk.json("solve cryptarithm --state FORTY+TEN+TEN=SIXTY")[0]["state"], "29786+850+850=31486");
    assert_eq!(desk.json("solve cryptarithm --state ABCDEF+GHIJK=ABCDEF")[0]["outcome"], "unreachable");
    assert_eq!(desk.json("solve queens:12 --count")[0]["solutions"], 14_200);
    for (size, count) in (1..).zip([1, 0, 0, 2, 10, 4, 40, 92]) {
        let problem = Constraints::queens(size).unwrap();
        check_all(&problem, &problem.only_instance().unwrap(), count, |text| is_peaceful(&numbers(text)));
    }
}

#[test]
fn many_queens_take_few_repairs() {
    for size in [8, 1000, 200_000] {
        let row = &Desk::new().json(&format!("solve queens:{size} --search min-conflicts"))[0];
        assert!(is_peaceful(&state(row)) && state(row).len() == size);
        assert!(number(row, "developed") < 2000.0);
    }
}

#[test]
fn graphs_read_alike_however_they_are_saved() {
    let desk = Desk::new();
    let count = |name: &str, text: &str| {
        desk.write(name, text).json(&format!("solve colouring:4 {name} --count"))[0]["solutions"].clone()
    };
    for text in
        [GRAPH.into(), format!("\u{feff}My graph\n\n{}", GRAPH.to_uppercase().replace(' ', ",").replace('\n', "\r\n"))]
    {
        assert_eq!(count("g.col", &text), 48);
    }
    assert_eq!(count("g.STU", "Exams\r\n0001;0002;0003\r\n;;\r\n4\t3\t1\r\n2\r\n"), 48);
    assert_eq!(count("g.stu", "1: 1 2 3\n2: 4 3 1\n"), 48);
    desk.write("g.stu", "1 O2 3\n").refuses("solve colouring:3 g.stu", &["line 1", "`O2`"]);
    for (text, clues) in [
        ("p edge 3 1\ne 1 2 e 2 3", ["line 2", "expected an edge"]),
        (&GRAPH[..GRAPH.len() - 6], ["line 6", "4 of its 5 edges"]),
        ("p edge 2 1\ne 1 3", ["line 2", "from 1 to 2"]),
        ("p edge 2 1\ne 2 2", ["line 2", "joined to itself"]),
        ("e 1 2", ["line 1", "p edge"]),
        ("p edge 99999999999 1", ["line 1", "1000000"]),
    ] {
        desk.write("g.col", text).refuses("solve colouring:3 g.col", &[&["g.col"], &clues[..]].concat());
    }
    desk.refuses("solve cryptarithm --state A+1=B", &["`1` is not a word"]);
    desk.refuses("solve queens:8 --search min-conflicts --count", &["use backtracking"]);
    desk.refuses("solve queens:8 -e 1/removes", &["inf", "variable"]);
}

#[test]
fn a_learned_ordering_halves_the_nodes_of_fewest_values() {
    let desk = Desk::new();
    desk.json("learn colouring:3 --developments 500000 --set test.random=5 --out learned.toml");
    let nodes =
        |ordering| mean(&desk.json(&format!("solve colouring:3 --random 40 --seed 7 -e {ordering}")), "generated");
    assert!(2.0 * nodes("learned.toml") < nodes("values"));
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn public_graphs_take_their_proved_minimum_of_colours() {
    let desk = Desk::new();
    for row in std::fs::read_to_string(data("csp/chromatic.tsv")).unwrap().lines().skip(1) {
        let fields: Vec<_> = row.split('\t').collect();
        let (file, [vertices, _, least]) =
            (data(&format!("csp/{}", fields[0])), [1, 2, 3].map(|place| fields[place].parse().unwrap()));
        let text = std::fs::read_to_string(&file).unwrap();
        let groups =
            text.lines().filter(|row| !row.starts_with(['c', 'p'])).map(|row| numbers(row.trim_start_matches('e')));
        let pairs = |group: Vec<usize>| {
            Vec::from_iter(
                (0..group.len()).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| (group[a] - 1, group[b] - 1)),
            )
        };
        let (edges, colours) =
            (Vec::from_iter(groups.flat_map(pairs)), state(&desk.json(&format!("solve colouring:{least} {file}"))[0]));
        assert!(colours.len() == vertices && is_proper(&edges, &colours, least), "{file}");
        for search in ["backtracking", "min-conflicts"] {
            let row = &desk.json(&format!("solve colouring:{} {file} --search {search} --resign 200000", least - 1))[0];
            assert!(
                row["outcome"] == "resigned" || row["outcome"] == "unreachable" && search == "backtracking",
                "{file}"
            );
        }
    }
}
