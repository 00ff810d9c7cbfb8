use pulp::Arch;

use super::valuer::NetworkValuer;
use super::*;
use crate::evaluator::{Evaluator, Inputs, Valuer};
use crate::problem::Problem;
use crate::problem::tiles::Tiles16;
use crate::random::Streams;

/// Every instruction set that this processor has.
fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}

/// The output from the stored weights in plain double precision, and the first layer's total activity.
fn plain_pass(weights: &[f64], width: usize, facts: &[u32]) -> (f64, f64) {
    let (first, upper) = weights.split_at(weights.len() - ((width - 32) * 32 + 65));
    let (second, rest) = upper.split_at((width - 32) * 32);
    let sum = |unit: usize| {
        facts.iter().map(|&fact| first[fact as usize * width + unit]).sum::<f64>() + first[first.len() - width + unit]
    };
    let hidden: Vec<f64> = (32..width).map(|unit| sum(unit).max(0.0)).collect();
    let through_second = (0..32).map(|upper| {
        let from_hidden: f64 = hidden.iter().enumerate().map(|(unit, x)| (x + x * x) * second[unit * 32 + upper]).sum();
        let x = rest[upper] + 0.3 * (sum(upper) + from_hidden);
        rest[32 + upper] * if upper == 0 { x } else { x.max(0.0) + 0.3 * x.max(0.0).powi(2) }
    });
    (through_second.sum(), hidden.iter().sum())
}

/// [`plain_pass`] for each view.
fn plain_passes(network: &Network, weights: &[f64], facts: &[u32]) -> Vec<(f64, f64)> {
    views_of(network, facts).iter().map(|facts| plain_pass(weights, network.shape().width, facts)).collect()
}

fn views_of(network: &Network, facts: &[u32]) -> Vec<Vec<u32>> {
    let others = network.symmetries.iter().map(|images| facts.iter().map(|&fact| images[fact as usize]).collect());
    std::iter::once(facts.to_vec()).chain(others).collect()
}

fn mean_output(passes: &[(f64, f64)]) -> f64 {
    passes.iter().map(|pass| pass.0).sum::<f64>() / passes.len() as f64
}

fn setting(width: usize, views: usize) -> (Tiles16, Network, Vec<f64>, Stream) {
    let puzzle = Tiles16::new(3, 3, "spiral").unwrap();
    let mut stream = Streams::new(width as u64, "network").stream("test", 0);
    let network = Network::random(NetworkShape { width, views }, &Purpose::of(&puzzle), &mut stream).unwrap();
    let weights = network.weights().into_iter().map(f64::from).collect();
    (puzzle, network, weights, stream)
}

#[test]
fn updated_vector_code_agrees_with_fresh_plain_code_along_a_long_walk() {
    for (width, views) in [(64, 8), (256, 1), (320, 2)] {
        for arch in instruction_sets() {
            let (puzzle, network, weights, mut stream) = setting(width, views);
            let mut valuer = NetworkValuer::new(&network, arch, views);
            let mut state = puzzle.random_instance(&mut stream).start;
            for _ in 0..200 {
                let (mut children, mut values) = (Vec::new(), Vec::new());
                puzzle.successors(&state, puzzle.goal(), |_, child, _| children.push(child));
                valuer.children(&puzzle, &state, &children, puzzle.goal(), &mut values);
                for (child, value) in children.iter().zip(values) {
                    let mut facts = Vec::new();
                    puzzle.facts(child, puzzle.goal(), |fact| facts.push(fact));
                    let plain = mean_output(&plain_passes(&network, &weights, &facts)) * f64::from(network.unit);
                    assert!((value - plain).abs() < 1e-3, "{arch:?}");
                }
                state = children[stream.random_range(0..children.len())];
            }
        }
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    const SAMPLES: usize = 70;
    let (puzzle, network, weights, mut stream) = setting(64, 3);
    let mut inputs = Inputs::default();
    for _ in 0..SAMPLES {
        let start = puzzle.random_instance(&mut stream).start;
        Evaluator::from(network.clone()).read(&puzzle, &start, puzzle.goal(), &mut inputs);
    }
    let passes = |weights: &[f64], row: usize| plain_passes(&network, weights, inputs.row(row).codes);
    let targets: Vec<f64> =
        (0..SAMPLES).map(|row| mean_output(&passes(&weights, row)) + stream.random_range(-1.0..1.0)).collect();
    let loss = |weights: &[f64]| {
        let losses = targets.iter().enumerate().flat_map(|(row, target)| {
            let passes = passes(weights, row);
            let (shared, own) = ((mean_output(&passes) - target).powi(2), f64::from(slice::OWN_SHARE));
            passes.into_iter().map(move |(output, activity)| {
                (own * (output - target).powi(2) + (1.0 - own) * shared) / 2.0 + f64::from(slice::SPARSITY) * activity
            })
        });
        losses.sum::<f64>() / (3 * SAMPLES) as f64
    };
    // Rounded weights can sum to exactly 0, where a unit has the slope from below.
    let slope = |place: usize| {
        let mut moved = weights.clone();
        moved[place] -= 1e-7;
        (loss(&weights) - loss(&moved)) / 1e-7
    };
    let seen: Vec<u32> = (0..SAMPLES).flat_map(|row| views_of(&network, inputs.row(row).codes).concat()).collect();
    let frequency =
        |fact: usize| seen.iter().filter(|&&other| other as usize == fact).count() as f64 / (3 * SAMPLES) as f64;
    // A fact's gradient leaves out the share that its unit's bias takes.
    let centred = |place: usize| slope(place) - frequency(place / 64) * slope(network.inputs() * 64 + place % 64);
    let expected: Vec<_> = (0..weights.len() - 1).rev().step_by(13).map(|place| (place, centred(place))).collect();
    let labels: Vec<f64> = targets.iter().map(|target| target * f64::from(network.unit)).collect();
    for arch in instruction_sets() {
        let gradient =
            Trainer::new(network.clone()).gradient(arch, &inputs, &labels, &Vec::from_iter(0..SAMPLES as u32));
        for &(place, expected) in &expected {
            assert!((f64::from(gradient[place]) - expected).abs() < 1e-5, "weight {place} on {arch:?}");
        }
    }
}
