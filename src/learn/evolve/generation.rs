//! One generation of one layer: breeding, and a race on shared starts.

use rand::Rng;

use super::Settings;
use super::breed::Breeder;
use super::pool::Pool;
use crate::Result;
use crate::evaluator::{Evaluator, Expression, Formula, FormulaSource, Head, Parameter, Scale};
use crate::learn::tune::{Learning, Merit};
use crate::learn::{Learner, Meter, Record};
use crate::optimise::{Spsa, Tuning};
use crate::problem::Layer;
use crate::random::Stream;

/// The starts of each round of the race. A third of the formulas go on to the next.
const ROUNDS: [usize; 3] = [5, 15, 45];
/// What each node costs a formula's merit. It is enough to make the shorter of two equals win.
const NODE_COST: f64 = 2e-4;
const TOURNAMENT: usize = 3;
/// How often the champion's constants are tuned, in generations, and by how many steps of SPSA.
const TUNING: (u64, usize) = (4, 150);

pub(super) struct Contest<'c, 'm> {
    pub meter: &'c mut Meter<'m>,
    pub merit: &'c Merit,
    pub pool: &'c Pool,
    pub layer: Layer,
    /// Any formula for the same problem.
    pub like: &'c Formula,
}

impl Contest<'_, '_> {
    fn source(&self, tree: &Expression) -> FormulaSource {
        FormulaSource { formula: self.layer.name.into(), ..self.pool.with(self.layer, tree.clone()).source() }
    }

    /// Each tree's records on `count` fresh starts, and its total merit. One that fails anywhere has the least.
    fn try_all<'t>(
        &mut self,
        trees: impl Iterator<Item = &'t Expression>,
        count: usize,
    ) -> Result<(Vec<Record>, Vec<f64>, usize)> {
        let evaluators: Vec<Evaluator> =
            trees.map(|tree| self.like.rewritten(self.source(tree)).map(Evaluator::from)).collect::<Result<_>>()?;
        let starts = self.meter.fresh(count);
        let (count, records) =
            (starts.clone().count(), self.meter.trials(&evaluators, starts, self.merit.needs_optimal())?);
        let merits = self.merit.score(&records, self.meter.longest_search());
        let totals = merits.chunks(count).map(|merits| merits.iter().sum::<f64>().max(f64::NEG_INFINITY)).collect();
        Ok((records, totals, count))
    }

    /// Tries the pool from the bottom up, until one solves `enough`. Gives that one or else the best, its merit, and the share that it solved.
    pub fn try_pool(&mut self, enough: f64, starts: usize) -> Result<(Expression, f64, f64)> {
        let mut best = (Expression::number(0.0), f64::NEG_INFINITY, 0.0);
        for (name, _) in self.pool.weighted_names() {
            let tree = Expression::leaf(Head::Name(name));
            let (records, totals, count) = self.try_all([&tree].into_iter(), starts)?;
            let found = (
                tree,
                totals[0] / count as f64,
                records.iter().filter(|record| record.is_won()).count() as f64 / count as f64,
            );
            if found.2 >= enough {
                return Ok(found);
            }
            best = if found.1 > best.1 { found } else { best };
        }
        Ok(best)
    }

    /// Replaces `population`, which is in order of merit, by its children in order of theirs. Gives the champion and its merit.
    pub fn run_generation(
        &mut self,
        population: &mut Vec<Expression>,
        breeder: &Breeder,
        settings: &Settings,
        generation: u64,
        [began, ends]: [f64; 2],
        stream: &mut Stream,
    ) -> Result<(Expression, f64)> {
        let mut entrants: Vec<Expression> = population.iter().take(1 + settings.population / 20).cloned().collect();
        if generation % TUNING.0 == TUNING.0 - 1 {
            entrants.extend(self.tuned(&population[0], stream)?);
        }
        let (breeder, mut tries) = (breeder.drawing_on(self.pool.weighted_names()), 0);
        while entrants.len() < settings.population && tries < 20 * settings.population {
            let pick = |stream: &mut Stream| {
                &population[(0..TOURNAMENT).map(|_| stream.random_range(0..population.len())).min().unwrap_or(0)]
            };
            let is_new_blood =
                population.is_empty() || stream.random_bool(if population.len() == 1 { 0.5 } else { 0.03 });
            let child = if is_new_blood {
                breeder.grow(4, false, stream)
            } else {
                breeder.child(pick(stream), pick(stream), stream)
            }
            .simplified();
            if child.size() <= settings.size && child.depth() <= settings.depth && !entrants.contains(&child) {
                entrants.push(child);
            }
            tries += 1;
        }

        // Late in a layer the differences are small, and take more starts to see.
        let lateness =
            if ends > began { ((self.meter.progress() - began) / (ends - began)).clamp(0.0, 1.0) } else { 0.0 };
        let mut standings: Vec<(usize, f64)> = (0..entrants.len()).map(|place| (place, 0.0)).collect();
        let (mut left, mut starts) = (standings.len(), 0.0);
        for (round, count) in ROUNDS.into_iter().enumerate() {
            let count = (count as f64 * (1.0 + 2.0 * round as f64 * lateness)) as usize;
            let (_, totals, count) =
                self.try_all(standings[..left].iter().map(|&(place, _)| &entrants[place]), count)?;
            standings.iter_mut().zip(totals).for_each(|(standing, total)| standing.1 += total);
            starts += count as f64;
            // The champion stays in to the end, and loses its place only there.
            let is_spared = |place| place == 0 && round + 1 < ROUNDS.len();
            let fitness = |&(place, total): &(usize, f64)| {
                if is_spared(place) {
                    f64::INFINITY
                } else {
                    total / starts - NODE_COST * entrants[place].size() as f64
                }
            };
            standings[..left].sort_by(|a, b| fitness(b).total_cmp(&fitness(a)));
            left = left.div_ceil(3).max(2).min(left);
        }
        *population = standings.iter().map(|&(place, _)| entrants[place].clone()).collect();
        Ok((population[0].clone(), standings[0].1 / starts))
    }

    /// `tree` with its constants tuned, if it has any.
    fn tuned(&mut self, tree: &Expression, stream: &mut Stream) -> Result<Option<Expression>> {
        let (mut pattern, mut parameters) = (tree.clone(), Vec::new());
        pattern.change_heads(&mut |head| {
            if let Head::Number(number) = *head
                && number != 0.0
            {
                let name = format!("_{}", parameters.len());
                let (range, scale) = if number > 0.0 {
                    ([number / 4.0, number * 4.0], Scale::Log)
                } else {
                    ([number * 2.0, 0.0], Scale::Linear)
                };
                *head = Head::Name(name.clone());
                parameters.push((name, Parameter { scale, ..Parameter::ranging(number, range) }));
            }
        });
        let source = FormulaSource { parameters: parameters.iter().cloned().collect(), ..self.source(&pattern) };
        let Some(formula) = self.like.rewritten(source).ok().filter(|_| !parameters.is_empty()) else {
            return Ok(None);
        };
        let mut tuner =
            Learning::new(Spsa { step: 0.1, ..Spsa::default() }.begin(formula.point())?, formula, self.merit.clone());
        (0..TUNING.1).try_for_each(|_| tuner.step(self.meter, stream).map(drop))?;
        let (tuned, mut tree) = (tuner.evaluator(), tree.clone());
        let mut values = tuned.formula().into_iter().flat_map(Formula::values);
        tree.change_heads(&mut |head| {
            if matches!(*head, Head::Number(number) if number != 0.0)
                && let Some(&value) = values.next()
            {
                *head = Expression::number(value).head;
            }
        });
        Ok(Some(tree))
    }
}
