//! Refined routes, against plain geometry and the shortest paths through a visibility graph.

use pathfinding::prelude::astar;
use serde_json::Value;

use crate::common::*;
use crate::public_data::data;

type Vertex = [f64; 2];

const REFINERS: [&str; 4] = ["gradient", "hill-climb", "anneal", "splice"];

struct Floor(Vec<Vec<u8>>);

fn distance(a: Vertex, b: Vertex) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Floor {
    fn read(file: &str) -> Self {
        Self(std::fs::read_to_string(file).unwrap().lines().skip(4).map(Vec::from).collect())
    }

    fn is_blocked(&self, x: i32, y: i32) -> bool {
        self.0.get(y as usize).and_then(|row| row.get(x as usize)) != Some(&b'.')
    }

    /// A line touches a square if their bounds overlap, and the square's corners are not all on one side of it.
    fn is_touched(&self, a: Vertex, b: Vertex) -> bool {
        let span = |axis: usize| a[axis].min(b[axis]).ceil() as i32 - 1..=a[axis].max(b[axis]).floor() as i32;
        let side = |x: i32, y: i32| (b[0] - a[0]) * (f64::from(y) - a[1]) - (b[1] - a[1]) * (f64::from(x) - a[0]);
        span(1).flat_map(|y| span(0).map(move |x| (x, y))).filter(|&(x, y)| self.is_blocked(x, y)).any(|(x, y)| {
            let sides = [side(x, y), side(x + 1, y), side(x, y + 1), side(x + 1, y + 1)];
            sides.iter().any(|&side| side >= 0.0) && sides.iter().any(|&side| side <= 0.0)
        })
    }

    /// A shortest path turns only at the outer corners of obstacles. These are a hair's breadth off them.
    fn corners(&self) -> Vec<Vertex> {
        let points = (0..self.0.len() as i32).flat_map(|y| (0..self.0[0].len() as i32).map(move |x| (x, y)));
        let corner = |(x, y): (i32, i32)| {
            let mut blocked =
                [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|[dx, dy]| self.is_blocked(x - dx, y - dy));
            let [dx, dy] = blocked.next().filter(|_| blocked.next().is_none())?;
            Some([(x, dx), (y, dy)].map(|(place, away)| f64::from(place) + 1e-6 * f64::from(2 * away - 1)))
        };
        points.filter_map(corner).collect()
    }

    /// The shortest length between the two ends of each route.
    fn shortest(&self, routes: &[Vec<Vertex>]) -> Vec<f64> {
        const UNIT: f64 = 1e9;
        let corners = self.corners();
        let seen_from = |from| Vec::from_iter((0..corners.len()).filter(|&to| !self.is_touched(from, corners[to])));
        let sights: Vec<_> = corners.iter().map(|_| std::cell::OnceCell::new()).collect();
        let shortest = |route: &Vec<Vertex>| {
            let (start, goal) = (corners.len(), corners.len() + 1);
            let points = [&corners[..], &[route[0], route[route.len() - 1]]].concat();
            let cost = |from: usize, to: usize| (UNIT * distance(points[from], points[to])) as u64;
            let next = |&from: &usize| {
                let seen = sights.get(from).map_or_else(
                    || seen_from(points[from]),
                    |sight| sight.get_or_init(|| seen_from(points[from])).clone(),
                );
                let last = (!self.is_touched(points[from], points[goal])).then_some(goal);
                Vec::from_iter(seen.into_iter().chain(last).map(|to| (to, cost(from, to))))
            };
            astar(&start, next, |&from| cost(from, goal), |&at| at == goal).unwrap().1 as f64 / UNIT
        };
        routes.iter().map(shortest).collect()
    }

    /// Checks each route. Gives the mean share by which they are longer than the shortest.
    fn excess(&self, rows: &[Value], shortest: &mut Vec<f64>) -> f64 {
        let routes: Vec<Vec<Vertex>> =
            rows.iter().map(|row| serde_json::from_value(row["route"].clone()).unwrap()).collect();
        if shortest.is_empty() {
            *shortest = self.shortest(&routes);
        }
        let excess = |((row, route), &shortest): ((&Value, &Vec<Vertex>), &f64)| {
            let length: f64 = route.windows(2).map(|leg| distance(leg[0], leg[1])).sum();
            assert!(route.windows(2).all(|leg| !self.is_touched(leg[0], leg[1])), "{row}");
            assert!((length - number(row, "route_length")).abs() < 1e-9);
            assert!((shortest - 1e-3..number(row, "cost") + 1e-6).contains(&length), "{shortest}: {row}");
            assert_eq!(row["state"], route.last().map(|[x, y]| format!("{} {}", x - 0.5, y - 0.5)).unwrap());
            (length / shortest).max(1.0) - 1.0
        };
        rows.iter().zip(&routes).zip(&*shortest).map(excess).sum::<f64>() / rows.len() as f64
    }
}

#[test]
fn routes_touch_nothing_and_come_near_the_shortest() {
    let desk = Desk::new();
    for map in ["data/pillars.map", "data/rooms.map"].map(repository) {
        let (floor, shortest) = (Floor::read(&map), &mut Vec::new());
        let mut excess = |options| floor.excess(&desk.json(&format!("solve {map} --random 30 {options}")), shortest);
        for refiner in REFINERS {
            assert!(excess(format!("--path-weight 1 --refine {refiner}")) < 0.02, "{refiner} on {map}");
        }
        assert!(excess("--refine splice".into()) < 0.01);
    }
}

#[test]
fn annealing_leaves_an_optimum_that_holds_hill_climbing() {
    let rows = Desk::new().json(&format!("run {} --set test.random=8", repository("experiments/routes.toml")));
    let length = |refiner: &str, steps: u64| {
        let row = rows.iter().find(|row| row["search.refine"] == refiner && row["search.refine_steps"] == steps);
        number(row.unwrap(), "route_length")
    };
    assert!(length("anneal", 10_000) < 0.995 * length("hill-climb", 10_000));
}

#[test]
fn short_routes_and_other_problems() {
    let desk = Desk::new();
    desk.write("m.map", "type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n");
    for refiner in REFINERS {
        let length =
            |ends| desk.json(&format!("solve m.map --state '{ends}' --refine {refiner}"))[0]["route_length"].as_f64();
        assert_eq!(["0 0 0 0", "0 0 1 0", "0 0 3 0"].map(length), [Some(0.0), Some(1.0), None]);
    }
    desk.refuses("solve tiles:3x3 --random 1 --refine gradient", &["--refine", ".map"]);
}

#[test]
#[ignore = "needs HEURLAB_DATA"]
fn public_routes_average_within_a_hundredth_of_the_shortest() {
    let desk = Desk::new();
    for map in ["grid/den520d.map", "grid/Berlin_0_256.map"].map(data) {
        let (floor, shortest) = (Floor::read(&map), &mut Vec::new());
        for options in REFINERS
            .map(|refiner| format!("--path-weight 1 --refine {refiner}"))
            .iter()
            .chain([&"--refine splice".into()])
        {
            let rows = desk.json(&format!("solve {map} {map}.scen {options}"));
            let excess = floor.excess(&rows, shortest);
            println!("{map} {options}: {:.3}% longer, in {:.2} ms", 100.0 * excess, 1e3 * mean(&rows, "seconds"));
            assert!(excess < 0.01);
        }
    }
}
