use pulp::Arch;

use super::valuer::NetworkValuer;
use super::*;
use crate::evaluator::{Evaluator, Inputs, Valuer};
use crate::problem::tiles::Tiles16;
use crate::random::Streams;

/// Every instruction set that this processor has.
fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}

/// The network's value from its stored weights, in plain double precision.
fn plain_value(weights: &[f64], width: usize, facts: &[u32]) -> f64 {
    plain_pass(weights, width, facts).0
}

/// The value, and the first layer's total activity.
fn plain_pass(weights: &[f64], width: usize, facts: &[u32]) -> (f64, f64) {
    let (first, upper) = weights.split_at(weights.len() - (width * 32 + 96));
    let (second, rest) = upper.split_at(width * 32);
    let hidden: Vec<f64> = (0..width)
        .map(|unit| {
            let sum: f64 = facts.iter().map(|&fact| first[fact as usize * width + unit]).sum();
            (sum + first[first.len() - width + unit]).max(0.0)
        })
        .collect();
    let through_second = (0..32).map(|upper| {
        let sum: f64 = (0..width).map(|unit| hidden[unit] * second[unit * 32 + upper]).sum();
        (sum + rest[upper]).max(if upper == 0 { f64::MIN } else { 0.0 }) * rest[32 + upper]
    });
    ((through_second.sum::<f64>() + rest[64]) * rest[65], hidden.iter().sum())
}

fn setting(width: usize) -> (Tiles16, Network, Vec<f64>, Stream) {
    let puzzle = Tiles16::new(3, 3, "spiral").unwrap();
    let mut stream = Streams::new(width as u64, "network").stream("test", 0);
    let network = Network::random(NetworkShape { width, views: 1 }, &Purpose::of(&puzzle), &mut stream).unwrap();
    let weights = network.weights().into_iter().map(f64::from).collect();
    (puzzle, network, weights, stream)
}

#[test]
fn updated_vector_code_agrees_with_fresh_plain_code_along_a_long_walk() {
    for width in [64, 256, 320] {
        for arch in instruction_sets() {
            let (puzzle, network, weights, mut stream) = setting(width);
            let mut valuer = NetworkValuer::new(&network, arch);
            let mut state = puzzle.random_instance(&mut stream).start;
            for _ in 0..200 {
                let (mut children, mut values) = (Vec::new(), Vec::new());
                puzzle.successors(&state, puzzle.goal(), |_, child, _| children.push(child));
                valuer.children(&puzzle, &state, &children, puzzle.goal(), &mut values);
                for (child, value) in children.iter().zip(values) {
                    let mut facts = Vec::new();
                    puzzle.facts(child, puzzle.goal(), |fact| facts.push(fact));
                    assert!((value - plain_value(&weights, width, &facts)).abs() < 1e-3, "{arch:?}");
                }
                state = children[stream.random_range(0..children.len())];
            }
        }
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    let (puzzle, network, weights, mut stream) = setting(64);
    let unit = weights[weights.len() - 31];
    let mut inputs = Inputs::default();
    for _ in 0..150 {
        let start = puzzle.random_instance(&mut stream).start;
        Evaluator::from(network.clone()).read(&puzzle, &start, puzzle.goal(), &mut inputs);
    }
    let value = |weights: &[f64], row: usize| plain_value(weights, 64, inputs.row(row).codes);
    let labels: Vec<f64> = (0..150).map(|row| value(&weights, row) + stream.random_range(-unit..unit)).collect();
    let loss = |weights: &[f64]| {
        let losses = labels.iter().enumerate().map(|(row, label)| {
            let (value, activity) = plain_pass(weights, 64, inputs.row(row).codes);
            ((value - label) / unit).powi(2) / 2.0 + f64::from(train::SPARSITY) * activity
        });
        losses.sum::<f64>() / 150.0
    };
    let rows: Vec<u32> = (0..150).collect();
    for arch in instruction_sets() {
        let gradient = Trainer::new(network.clone()).gradient(arch, &inputs, &labels, &rows);
        let last_weight = weights.len() - 32;
        for place in (0..=last_weight).rev().step_by(13) {
            let mut moved = weights.clone();
            // Rounded weights can sum to exactly 0, where a unit has the slope from below.
            moved[place] -= 1e-7;
            let expected = (loss(&weights) - loss(&moved)) / 1e-7;
            assert!((f64::from(gradient[place]) - expected).abs() < 1e-5, "weight {place} on {arch:?}");
        }
    }
}
