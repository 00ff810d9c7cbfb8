//! A whole experiment on a problem of your own: `cargo run --release --example own_problem`.

use heurlab::experiment::{Experiment, RunOptions};
use heurlab::problem::{Feature, Instance, Observable, Problem, Profile};
use heurlab::random::Stream;
use std::sync::Arc;

/// Lights Out on a 4 by 5 board, with a bit for each light. A press toggles a light and its neighbours.
struct Lights(Profile, Arc<u32>);

impl Observable for Lights {
    type State = u32;
    type Goal = u32;

    fn profile(&self) -> &Profile {
        &self.0
    }
    fn measure(&self, _: usize, lights: &u32, goal: &u32) -> f64 {
        (lights ^ goal).count_ones().into()
    }
    fn facts(&self, lights: &u32, _: &u32, mut visit: impl FnMut(u32)) {
        (0..20).for_each(|cell| visit(2 * cell + (lights >> cell & 1)));
    }
    fn parse_state(&self, text: &str) -> Result<u32, String> {
        u32::from_str_radix(text, 2).ok().filter(|&lights| lights < 1 << 20).ok_or("expected 20 bits".into())
    }
    fn show_state(&self, lights: &u32) -> String {
        format!("{lights:020b}")
    }
}

impl Problem for Lights {
    type Move = u32;
    type Cost = u32;

    fn goal(&self) -> &Arc<u32> {
        &self.1
    }
    fn goal_at(&self, lights: &u32, _: &u32) -> u32 {
        *lights
    }
    fn is_goal(&self, lights: &u32, goal: &u32) -> bool {
        lights == goal
    }
    fn goal_state(&self, goal: &u32, _: &mut Stream) -> u32 {
        *goal
    }
    fn successors(&self, lights: &u32, _: &u32, mut visit: impl FnMut(u32, u32, u32)) {
        for cell in 0..20 {
            let (in_row, in_column) =
                (7 << cell >> 1 & 31 << (cell / 5 * 5), (1 << cell << 5 | 1 << cell >> 5) & 0xfffff);
            visit(cell, lights ^ (in_row | in_column), 1);
        }
    }
    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        self.instance_near_goal(5, stream)
    }
    fn show_goal(&self, goal: &u32) -> String {
        self.show_state(goal)
    }
    fn show_move(&self, cell: u32) -> String {
        cell.to_string()
    }
}

const EXPERIMENT: &str = r#"
    seeds = 3
    budget = { developments = 500_000 }
    evaluator = "lit"
    method = { name = "lookahead", evaluator = "network" }"#;

fn main() -> heurlab::Result<()> {
    let profile = Profile::new("lights", vec![Feature::whole("lit", "lights that are wrong")], 40);
    let lights = Lights(Profile { longest_walk: 5, is_symmetric: true, ..profile }, Arc::new(0));
    let run = Experiment::parse(EXPERIMENT)?.run_on(&lights, &RunOptions::to("reports/lights"))?;
    println!("{}\nCharts: {}", run.results.verdicts().join("\n"), run.page.display());
    Ok(())
}
