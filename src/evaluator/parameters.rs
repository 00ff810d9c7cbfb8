//! Parameters, and the unit cube in which optimisers see them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::{require, unknown};
use crate::{Error, Result};

/// A parameter as it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// The value before learning. Left out, it is the middle of the range.
    #[serde(alias = "value", skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// The least and greatest value. Left out, the parameter is fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// How steps through the range are spaced.
    #[serde(default, skip_serializing_if = "crate::document::is_default")]
    pub scale: Scale,
    /// Whether only whole numbers are allowed.
    #[serde(default, skip_serializing_if = "crate::document::is_default")]
    pub integer: bool,
    /// Gives each part its own value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<Each>,
}

/// A parameter's value, or its value for each part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a list or table with one for each part")]
pub enum Start {
    /// The same for every part.
    One(f64),
    /// In the order of the parts.
    List(Vec<f64>),
    /// By the parts' names.
    Named(IndexMap<String, f64>),
}

/// How steps through a range are spaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// By equal differences.
    #[default]
    Linear,
    /// By equal ratios.
    Log,
}

/// What a parameter has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Each {
    /// Each part of a state, such as each tile.
    Part,
}

impl Parameter {
    /// A real number on a linear scale.
    pub fn ranging(start: f64, range: [f64; 2]) -> Self {
        Self { start: Some(Start::One(start)), range: Some(range), ..Self::default() }
    }

    fn slots(&self, name: &str, parts: &[String]) -> Result<Vec<Slot>> {
        let each = self.each.is_some();
        require(!each || !parts.is_empty(), "each", "this problem has no parts")?;
        require(self.start.is_some() || self.range.is_some(), "", "give a `start`, a `range` or both")?;
        let count = if each { parts.len() } else { 1 };
        let starts: Vec<Option<f64>> = match &self.start {
            None => vec![None; count],
            Some(Start::One(start)) => vec![Some(*start); count],
            Some(_) if !each => return Err(Error::setting("start", "several values need `each = \"part\"`")),
            Some(Start::List(starts)) => starts.iter().copied().map(Some).collect(),
            Some(Start::Named(starts)) => {
                if let Some(stray) = starts.keys().find(|name| !parts.contains(name)) {
                    return Err(Error::setting("start", unknown("part", stray, parts)));
                }
                parts.iter().filter_map(|part| starts.get(part).copied()).map(Some).collect()
            }
        };
        require(starts.len() == count, "start", &format!("needs {count} values, one for each part"))?;
        let name_of = |part: usize| if each { format!("{name}[{}]", parts[part]) } else { name.into() };
        starts.into_iter().enumerate().map(|(part, start)| self.slot(name_of(part), start)).collect()
    }

    fn slot(&self, name: String, start: Option<f64>) -> Result<Slot> {
        require(start.is_none_or(f64::is_finite), "start", "must be a finite number")?;
        let [mut low, mut high] = self.range.unwrap_or([start.unwrap_or_default(); 2]);
        require((high - low).is_finite(), "range", "both bounds must be finite numbers")?;
        require(low <= high, "range", "the bounds are reversed; the lower one comes first")?;
        require(self.scale == Scale::Linear || low > 0.0, "range", "a log scale needs bounds above 0")?;
        if self.integer {
            (low, high) = (low.ceil(), high.floor());
            require(low <= high, "range", "there is no whole number in it")?;
            require(start.is_none_or(|start| start.fract() == 0.0), "start", "must be a whole number")?;
        }
        let mut slot = Slot {
            name,
            start: low,
            low,
            high,
            scale: self.scale,
            integer: self.integer,
            is_of_part: self.each.is_some(),
        };
        slot.start = start.unwrap_or(slot.value_at(0.5));
        require((low..=high).contains(&slot.start), "start", &format!("is outside the range {low} to {high}"))?;
        Ok(slot)
    }
}

/// One number to learn: a parameter, or its value for one part.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Such as `a` or `weight[7]`.
    pub name: String,
    /// The value before learning.
    pub start: f64,
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// How steps are spaced.
    pub scale: Scale,
    /// Whether only whole numbers are allowed.
    pub integer: bool,
    /// Whether it is one part's value of a parameter.
    pub is_of_part: bool,
}

impl Slot {
    /// Whether learning can change it.
    pub fn is_free(&self) -> bool {
        self.low < self.high
    }

    /// The ends of the unit interval. Each whole number gets an equal share of it.
    fn ends(&self) -> [f64; 2] {
        let margin = if self.integer { 0.5 } else { 0.0 };
        [self.low - margin, self.high + margin].map(|end| self.spaced(end))
    }

    fn spaced(&self, value: f64) -> f64 {
        if self.scale == Scale::Log { value.ln() } else { value }
    }

    /// The value at `unit` before any rounding, and its derivative.
    pub(crate) fn smooth_value_at(&self, unit: f64) -> (f64, f64) {
        let [from, to] = self.ends();
        let spaced = from + unit * (to - from);
        if self.scale == Scale::Log { (spaced.exp(), spaced.exp() * (to - from)) } else { (spaced, to - from) }
    }

    /// The value at `unit`, which is always within the bounds.
    fn value_at(&self, unit: f64) -> f64 {
        // The start comes back exactly, not as its neighbour after rounding.
        if unit.is_nan() || unit == self.unit_of(self.start) {
            return self.start;
        }
        let value = self.smooth_value_at(unit).0;
        (if self.integer { value.round() + 0.0 } else { value }).clamp(self.low, self.high)
    }

    /// The width of the share of the unit interval that gives the same value as `unit`.
    pub(crate) fn grain_at(&self, unit: f64) -> f64 {
        let value = self.value_at(unit);
        if self.integer { self.unit_of(value + 0.5) - self.unit_of(value - 0.5) } else { 0.0 }
    }

    /// Where `value` is between the bounds, from 0 to 1.
    pub fn unit_of(&self, value: f64) -> f64 {
        let [from, to] = self.ends();
        ((self.spaced(value) - from) / (to - from)).clamp(0.0, 1.0)
    }
}

/// All the parameters of a formula. The free ones are the axes of a unit cube.
#[derive(Clone, Debug, Default)]
pub struct Space {
    slots: Vec<Slot>,
    /// By name: the first slot, and whether there is one for each part.
    places: IndexMap<String, (usize, bool)>,
    parts: Vec<String>,
}

impl Space {
    /// Checks the parameters, and gives those that ask for it a slot for each of `parts`.
    pub fn new(parameters: &IndexMap<String, Parameter>, parts: &[String]) -> Result<Self> {
        let mut space = Self { parts: parts.to_vec(), ..Self::default() };
        for (name, parameter) in parameters {
            space.places.insert(name.clone(), (space.slots.len(), parameter.each.is_some()));
            let slots = parameter.slots(name, parts).map_err(|e| e.within(format!("parameters.{name}")))?;
            space.slots.extend(slots);
        }
        Ok(space)
    }

    /// Every number, fixed ones too.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The axes of the cube, each with its place among the slots.
    pub fn free(&self) -> impl Iterator<Item = (usize, &Slot)> {
        self.slots.iter().enumerate().filter(|(_, slot)| slot.is_free())
    }

    /// The value of every slot at a point of the cube.
    pub fn values_at(&self, point: &[f64]) -> Vec<f64> {
        let mut values: Vec<f64> = self.slots.iter().map(|slot| slot.start).collect();
        self.free().zip(point).for_each(|((place, slot), &unit)| values[place] = slot.value_at(unit));
        values
    }

    /// The point of the cube nearest to `values`.
    pub fn point_of(&self, values: &[f64]) -> Vec<f64> {
        self.free().map(|(place, slot)| slot.unit_of(values[place])).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(String::as_str)
    }

    pub(crate) fn find(&self, name: &str) -> Option<(usize, bool)> {
        self.places.get(name).copied()
    }

    /// Writes `values` as the starts of the parameters from which this space was made.
    pub(super) fn store(&self, values: &[f64], parameters: &mut IndexMap<String, Parameter>) {
        for (parameter, &(first, each)) in parameters.values_mut().zip(self.places.values()) {
            parameter.start = Some(match each {
                true => Start::Named(self.parts.iter().cloned().zip(values[first..].iter().copied()).collect()),
                false => Start::One(values[first]),
            });
        }
    }
}
