//! The public problem files. `.ci/run` opts in to these.

use heurlab::problem::Observable;
use heurlab::problem::vector::{Definition, Puzzle, Wide};
use heurlab::problem::{Problem, read_instances};

use crate::common::*;
use crate::permutations::Stickers;
use crate::public_data::data;
use crate::sokoban::Plain;

fn puzzle(file: &str) -> Puzzle<Wide> {
    Puzzle::new(Definition::read(data(file).as_ref()).unwrap(), None).unwrap()
}

fn text(file: &str) -> String {
    std::fs::read_to_string(data(file)).unwrap()
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn psvn_files_have_their_breadth_first_counts_and_no_warnings() {
    let counts = |name: &str, depth| {
        let file = format!("psvn/{name}.psvn");
        let (puzzle, text) = (puzzle(&file), text(&file));
        assert_eq!(puzzle.profile().warnings, [""; 0]);
        let start = text.lines().find_map(|line| line.strip_prefix("GOAL")).unwrap();
        layers(&puzzle, puzzle.parse_state(start).unwrap(), depth)
    };
    for (name, states) in
        [("arrow4", 8), ("sliding_tile1x3", 3), ("hanoi3_5d", 243), ("gripper5", 704), ("pancake9", 362_880)]
    {
        assert_eq!(counts(name, usize::MAX).iter().sum::<usize>(), states, "{name}");
    }
    for (name, first) in [
        ("blocks15", &[1, 1, 1, 1, 2, 3][..]),
        ("hanoi_4p_12d", &[1, 3, 6, 12, 30, 30]),
        ("pancake15_costs_1_9999", &[1, 14, 182, 2365, 28_603]),
        ("rubik2Sticker", &[1, 18, 243, 2874]),
        ("sliding_tile4x4", &[1, 2, 4, 10, 24, 54]),
        ("topspin_12_4", &[1, 12, 102, 784, 5823]),
    ] {
        assert_eq!(counts(name, first.len()), first, "{name}");
    }
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn twsearch_files_load_and_their_cube_is_the_usual_one() {
    for name in ["2x2x2", "3x3x3", "engelscubed", "pyraminx", "topspin"] {
        let puzzle = puzzle(&format!("twsearch/{name}.tws"));
        let near = puzzle.instance_near_goal(5, &mut stream(1));
        check_views(&puzzle, &near);
        let outcome =
            solve(&puzzle, &near, &formula(&puzzle, "bound"), &heurlab::search::SearchSettings::weighted(1.0));
        assert!(puzzle.is_goal(&outcome.state, puzzle.goal()) && outcome.moves.len() <= 5);
    }
    let cube = puzzle("twsearch/3x3x3.tws");
    assert_eq!(layers(&cube, cube.parse_state("").unwrap(), 6), [1, 12, 114, 1068, 10_011, 93_840]);
    assert!(cube.is_goal(&cube.parse_state(&"R U2 D' B D' ".repeat(1260)).unwrap(), cube.goal()));
    assert_eq!(read_instances(&cube, data("cube/deepcubea-cube3.txt").as_ref()).unwrap().len(), 1000);
    let row =
        &Desk::new().json(&format!("solve '{}' --state 'R U2 F L' --path-weight 1", data("twsearch/3x3x3.tws")))[0];
    let solution = row["moves"].as_array().unwrap().iter().map(|turn| turn.as_str().unwrap());
    assert!(Stickers::after(["R", "U2", "F", "L"].into_iter().chain(solution)).is_solved());
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn hard_pancake_stacks_are_sorted() {
    for size in [16, 28] {
        let file = format!("pancake/valenzano-yang-{size}.txt");
        let rows = Desk::new().json(&format!("solve pancake:{size} '{}'", data(&file)));
        assert_eq!(rows.len(), 100);
        for (row, mut stack) in rows.iter().zip(text(&file).lines().map(numbers)) {
            row["moves"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|flip| stack[..flip.as_str().unwrap().parse().unwrap()].reverse());
            assert!(stack.is_sorted());
        }
    }
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn a_star_has_the_optimal_costs_of_the_scenarios() {
    // All the maze's rows would take minutes.
    for (name, every) in [("den520d", 1), ("Berlin_0_256", 1), ("maze512-32-0", 10)] {
        let [map, scenario] = ["map", "map.scen"].map(|kind| format!("grid/{name}.{kind}"));
        let (terrain, scenario) = (text(&map), text(&scenario));
        let cells: Vec<_> = terrain.lines().skip(4).collect();
        let rows: Vec<_> = scenario.lines().skip(1).filter(|row| !row.is_empty()).step_by(every).collect();
        let solutions = Desk::new()
            .write("rows.scen", format!("version 1\n{}", rows.join("\n")))
            .json(&format!("solve '{}' rows.scen --path-weight 1", data(&map)));
        assert_eq!(solutions.len(), rows.len());
        for (solution, row) in solutions.iter().zip(rows) {
            let row: Vec<f64> = row.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
            let (end, cost) = crate::grids::replay(&cells, (row[0] as i32, row[1] as i32), solution);
            assert!(end == (row[2] as i32, row[3] as i32) && (cost - row[4]).abs() <= 1e-5 * row[4], "{name}: {row:?}");
        }
    }
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn sokoban_levels_load_and_their_solutions_replay() {
    for (file, count, least_solved) in
        [("sokoban/microban_155.xsb", 155, 135), ("sokoban/boxoban/test/000.txt", 1000, 1000)]
    {
        let (rows, text) = (Desk::new().json(&format!("solve sokoban '{}' --tree 500000", data(file))), text(file));
        let lines: Vec<&str> = text.lines().collect();
        let levels: Vec<_> =
            lines.split(|line| !line.trim_start().starts_with('#')).filter(|level| !level.is_empty()).collect();
        assert_eq!((rows.len(), levels.len()), (count, count));
        for (row, level) in rows.iter().zip(levels) {
            let mut steps = row["moves"].as_array().unwrap().iter().map(|step| step.as_str().unwrap().parse().unwrap());
            let end = steps.try_fold(Plain::new(level), |now, step| now.play(step)).unwrap();
            assert_eq!(row["outcome"], if end.is_solved() { "solved" } else { "resigned" });
        }
        assert!(rows.iter().filter(|row| row["outcome"] == "solved").count() >= least_solved);
    }
    let (game, files) =
        (heurlab::problem::sokoban::Sokoban::new(), std::fs::read_dir(data("sokoban/boxoban/train")).unwrap());
    assert_eq!(files.map(|file| read_instances(&game, &file.unwrap().path()).unwrap().len()).sum::<usize>(), 50_000);
}
