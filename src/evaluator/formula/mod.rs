//! Formulas: text over features and parameters, compiled once, with derivatives.

mod compile;
mod concept;
mod contrast;
mod expression;
mod graph;
mod operation;
mod program;
mod syntax;

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, Row};
use super::{Parameter, Space, Valuer};
use crate::Result;
use crate::document::{Document, decode, encode};
use crate::error::require;
use crate::problem::{Observable, Profile};
use crate::saving::{Resumable, put, take};
pub use concept::{Concept, ConceptKind, Remark};
pub use contrast::{Contrast, Share};
pub(crate) use expression::{Expression, Head};
pub(crate) use operation::Operation;
use program::{Program, Registers};
pub(crate) use syntax::is_name;

/// A formula as it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FormulaSource {
    /// The text.
    pub formula: String,
    /// A factor on the result. Fitters set it, to put the value in the units of distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// Added to the result after `scale`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<f64>,
    /// Named formulas, which the text and each other may use.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub formulas: IndexMap<String, String>,
    /// Those of the named formulas that `evolve` found, each with the level of its layer.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub pool: IndexMap<String, u32>,
    /// In a hierarchy: the least difference between two values that is worth a word. It is the goodness metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub significant: Option<f64>,
    /// What may be said of the position in which a move is chosen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub situation: Vec<Remark>,
    /// What may be said of a move, where it holds after that move and not after the other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Remark>,
    /// Named formulas and features, with the words for them.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub concepts: IndexMap<String, Concept>,
    /// The parameters.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, Parameter>,
}

impl FormulaSource {
    /// A formula with no parameters.
    pub fn plain(text: &str) -> Self {
        Self { formula: text.into(), ..Self::default() }
    }

    /// Each named formula and its text, those among the concepts too.
    pub fn named(&self) -> impl Iterator<Item = (&str, &str)> {
        let concepts = self.concepts.iter().filter_map(|(name, concept)| Some((name, concept.formula.as_ref()?)));
        self.formulas.iter().chain(concepts).map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The formula that learning starts from on a problem.
    pub fn untuned(profile: &Profile) -> Self {
        let parameters = profile.untuned.parameters.iter();
        let parameters = parameters.map(|&(name, start, range)| (name.into(), Parameter::ranging(start, range)));
        Self { parameters: parameters.collect(), ..Self::plain(&profile.untuned.text) }
    }
}

/// A compiled formula with values for its parameters. Cloning it does not compile it again.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::{Observable, Problem, tiles::Tiles16};
///
/// let puzzle = Tiles16::new(3, 3, "blank-last")?;
/// let formula = Evaluator::from(Formula::parse("sum(home_distance^2)", puzzle.profile())?);
/// let board = puzzle.parse_state("3 1 2 4 5 6 7 8 0").unwrap();
/// assert_eq!(formula.valuer().value(&puzzle, &board, puzzle.goal()), 6.0);
/// # Ok::<(), heurlab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula {
    compiled: Arc<Compiled>,
    values: Vec<f64>,
    units: Units,
}

impl Resumable for Formula {
    fn save_state(&self, tape: &mut Vec<u8>) {
        // Only evolution changes a formula's text.
        let text = self.has_evolved().then(|| encode(&self.compiled.source).unwrap_or_default().to_string());
        put(&(text, &self.values, self.units), tape);
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        let (text, values, units): (Option<String>, _, _) = take(tape)?;
        if let Some(text) = text {
            *self = self.rewritten(decode(Document::parse("a save".as_ref(), text)?.table)?)?;
        }
        (self.values, self.units) = (values, units);
        Ok(())
    }
}

#[derive(Debug)]
struct Compiled {
    source: FormulaSource,
    space: Space,
    program: Program,
    profile: Arc<Profile>,
}

/// The straight line that takes a formula's result into the units of distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Units {
    /// The factor, above 0 so that it keeps the order of states.
    pub scale: f64,
    /// What is then added.
    pub offset: f64,
}

impl Units {
    /// Leaves the result as it is.
    pub const SAME: Self = Self { scale: 1.0, offset: 0.0 };
}

impl Formula {
    /// Compiles a formula for a problem. A fault is an [`Error::Setting`](crate::Error::Setting).
    pub fn new(source: FormulaSource, profile: &Profile) -> Result<Self> {
        Self::compiled(source, Arc::new(profile.clone()))
    }

    /// Another formula for the same problem.
    pub fn rewritten(&self, source: FormulaSource) -> Result<Self> {
        Self::compiled(source, Arc::clone(&self.compiled.profile))
    }

    /// Whether `evolve` wrote it.
    pub fn has_evolved(&self) -> bool {
        !self.compiled.source.pool.is_empty()
    }

    /// The named formula called `name`, by itself, if there is one.
    pub fn part(&self, name: &str) -> Result<Option<Self>> {
        if self.compiled.source.formula == name {
            return Ok(Some(self.clone()));
        }
        let is_named = self.compiled.source.named().any(|(own, _)| own == name);
        is_named.then(|| self.rewritten(FormulaSource { formula: name.into(), ..self.source() })).transpose()
    }

    /// Whether `other` is sure to give the same values.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let has_the_same_text =
            Arc::ptr_eq(&self.compiled, &other.compiled) || self.compiled.source == other.compiled.source;
        (&self.values, self.units) == (&other.values, other.units) && has_the_same_text
    }

    fn compiled(source: FormulaSource, profile: Arc<Profile>) -> Result<Self> {
        let units = Units { scale: source.scale.unwrap_or(1.0), offset: source.offset.unwrap_or(0.0) };
        require(units.scale > 0.0 && units.scale.is_finite(), "scale", "must be a number above 0")?;
        require(units.offset.is_finite(), "offset", "must be a finite number")?;
        let is_positive = source.significant.is_none_or(|least| least > 0.0 && least.is_finite());
        require(is_positive, "significant", "must be a number above 0")?;
        let space = Space::new(&source.parameters, &profile.parts)?;
        let program = compile::compile(&source, &space, &profile)?;
        let values = space.slots().iter().map(|slot| slot.start).collect();
        Ok(Self { compiled: Arc::new(Compiled { source, space, program, profile }), values, units })
    }

    /// Compiles a text that has no parameters.
    pub fn parse(text: &str, profile: &Profile) -> Result<Self> {
        Self::new(FormulaSource::plain(text), profile).map_err(crate::Error::without_key)
    }

    /// The parameters' names and ranges.
    pub fn space(&self) -> &Space {
        &self.compiled.space
    }

    /// The parameters' values, in the order of [`Space::slots`].
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The scale and offset.
    pub fn units(&self) -> Units {
        self.units
    }

    /// The same formula with its free parameters at `point` of the unit cube.
    #[must_use]
    pub fn at(&self, point: &[f64]) -> Self {
        Self { compiled: Arc::clone(&self.compiled), values: self.space().values_at(point), units: self.units }
    }

    /// The same formula in other units.
    #[must_use]
    pub fn in_units(self, units: Units) -> Self {
        Self { units, ..self }
    }

    /// Where the free parameters are in the unit cube.
    pub fn point(&self) -> Vec<f64> {
        self.space().point_of(&self.values)
    }

    /// Whether the value is linear in the free parameters.
    pub fn is_linear(&self) -> bool {
        self.compiled.program.is_linear
    }

    /// The name of a free parameter that the text never uses, if there is one.
    pub fn idle_parameter(&self) -> Option<&str> {
        self.space().names().find(|name| {
            self.space().find(name).is_some_and(|(first, _)| {
                self.space().slots()[first].is_free() && !self.compiled.program.uses_parameter(first)
            })
        })
    }

    /// The numbers of the features that the formula reads from the whole state.
    pub(crate) fn whole_features(&self) -> &[usize] {
        &self.compiled.program.whole_features
    }

    /// The formula as it would be written now, with the current values as the starts.
    pub fn source(&self) -> FormulaSource {
        let mut source = self.compiled.source.clone();
        self.space().store(&self.values, &mut source.parameters);
        let rescaled = self.units != Units::SAME;
        (source.scale, source.offset) = rescaled.then_some((self.units.scale, self.units.offset)).unzip();
        source
    }

    /// Working memory for evaluating the formula.
    pub fn machine(&self) -> Machine<'_> {
        self.machine_with(&self.values, self.units)
    }

    pub(crate) fn machine_with(&self, values: &[f64], units: Units) -> Machine<'_> {
        let program = &self.compiled.program;
        Machine { program, registers: program.prepare(values), slopes: None, units }
    }

    /// Adds what the formula reads from `state` to `inputs`.
    pub fn read<P: Observable>(&self, problem: &P, state: &P::State, goal: &P::Goal, inputs: &mut Inputs) {
        let program = &self.compiled.program;
        let (numbers, codes) =
            inputs.add_row(program.whole_features.len(), program.part_features.len() * program.parts);
        measure(program, problem, state, goal, numbers, codes);
    }

    pub(super) fn valuer(&self) -> FormulaValuer<'_> {
        let program = &self.compiled.program;
        FormulaValuer {
            formula: self,
            machine: self.machine(),
            numbers: vec![0.0; program.whole_features.len()],
            codes: vec![0; usize::from(program.reads_single_parts()) * program.part_features.len() * program.parts],
            lone_feature: program.lone_feature().filter(|_| self.units == Units::SAME),
        }
    }
}

#[inline(always)]
fn measure<P: Observable>(
    program: &Program,
    problem: &P,
    state: &P::State,
    goal: &P::Goal,
    numbers: &mut [f64],
    codes: &mut [u32],
) {
    let has_codes = !codes.is_empty();
    for (number, &feature) in numbers.iter_mut().zip(&program.whole_features) {
        *number = problem.measure(feature, state, goal);
    }
    for (place, &feature) in program.part_features.iter().enumerate().filter(|_| has_codes) {
        problem.measure_parts(feature, state, goal, &mut codes[place * program.parts..][..program.parts]);
    }
}

/// Evaluates a formula on stored inputs, and sums its derivatives.
pub struct Machine<'f> {
    program: &'f Program,
    registers: Registers,
    slopes: Option<Registers>,
    units: Units,
}

impl Machine<'_> {
    /// The formula's value on one row.
    #[inline(always)]
    pub fn value(&mut self, row: Row) -> f64 {
        self.program.run(&mut self.registers, row) * self.units.scale + self.units.offset
    }

    /// Adds `weight` times the gradient of the value on `row` to a running sum.
    pub fn add_gradient(&mut self, row: Row, weight: f64) {
        self.program.run(&mut self.registers, row);
        let slopes = self.slopes.get_or_insert_with(|| self.program.zeroed());
        self.program.back(&self.registers, row, weight * self.units.scale, slopes);
    }

    /// Moves the running sum into `gradient`, which has a place for each of [`Space::slots`].
    pub fn take_gradient(&mut self, gradient: &mut [f64]) {
        gradient.fill(0.0);
        if let Some(slopes) = &mut self.slopes {
            self.program.gradient(&self.registers, slopes, gradient);
        }
    }
}

pub(super) struct FormulaValuer<'f> {
    formula: &'f Formula,
    machine: Machine<'f>,
    numbers: Vec<f64>,
    /// Empty unless single parts are read.
    codes: Vec<u32>,
    lone_feature: Option<usize>,
}

impl<P: Observable> Valuer<P> for FormulaValuer<'_> {
    fn twin(&self) -> Option<Box<dyn Valuer<P> + Send + '_>> {
        Some(Box::new(self.formula.valuer()))
    }

    #[inline(always)]
    fn value(&mut self, problem: &P, state: &P::State, goal: &P::Goal) -> f64 {
        let Machine { program, registers, units, .. } = &mut self.machine;
        measure(program, problem, state, goal, &mut self.numbers, &mut self.codes);
        let row = Row { numbers: &self.numbers, codes: &self.codes };
        program.run_with(
            registers,
            row,
            #[inline(always)]
            |table, cells| program.sum_from(table, cells, problem, state, goal),
        ) * units.scale
            + units.offset
    }

    fn children(&mut self, problem: &P, _: &P::State, children: &[P::State], goal: &P::Goal, values: &mut Vec<f64>) {
        let Machine { program, registers, units, .. } = &self.machine;
        match self.lone_feature {
            Some(feature) => {
                for child in children {
                    values.push(problem.measure(feature, child, goal));
                }
            }
            None if program.is_lone_sum() => {
                for child in children {
                    values.push(
                        program.sum_from(0, &registers.tables[0], problem, child, goal) * units.scale + units.offset,
                    );
                }
            }
            None => {
                for child in children {
                    values.push(self.value(problem, child, goal));
                }
            }
        }
    }
}
