//! A compiled formula: one list of steps to run when the parameters change, and one for each state.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::graph::{Graph, Node, NodeId, Table};
use crate::evaluator::inputs::Row;
use crate::problem::{Observable, Profile};

/// Step `n` writes register `n`.
#[derive(Debug)]
pub(super) struct Program {
    pub steps: Vec<Node>,
    /// The name of each step that is a named formula, or is read from the state.
    pub names: HashMap<u32, String>,
    /// The steps before this one do not read the state.
    first_state_step: usize,
    tables: Vec<Table>,
    pub whole_features: Vec<usize>,
    pub part_features: Vec<usize>,
    pub parts: usize,
    pub is_linear: bool,
}

/// A program's working memory: its values or, going backward, their derivatives.
#[derive(Clone, Debug)]
pub(super) struct Registers {
    pub steps: Vec<f64>,
    pub tables: Vec<Vec<f64>>,
}

impl Program {
    /// Keeps the nodes that `root` needs. It becomes the last step.
    pub fn new(
        graph: &Graph,
        root: NodeId,
        whole_features: Vec<usize>,
        part_features: Vec<usize>,
        profile: &Profile,
        named: &IndexMap<&str, NodeId>,
    ) -> Self {
        let parts = profile.parts.len();
        let mut needed = vec![false; root as usize + 1];
        needed[root as usize] = true;
        for id in (0..=root).rev() {
            let used = match &graph.node(id) {
                _ if !needed[id as usize] => continue,
                Node::Apply(_, arguments) => &arguments.to_vec(),
                Node::Lookup(table) => &graph.tables[*table as usize].cells,
                _ => continue,
            };
            used.iter().for_each(|&id| needed[id as usize] = true);
        }
        let mut order: Vec<NodeId> = (0..=root).filter(|&id| needed[id as usize]).collect();
        order.sort_by_key(|&id| graph.traits(id).reads_state);
        let mut register = vec![0; needed.len()];
        (0..).zip(&order).for_each(|(place, &id)| register[id as usize] = place);

        let mut tables = Vec::new();
        let steps = order.iter().map(|&id| match graph.node(id) {
            Node::Apply(operation, arguments) => Node::Apply(operation, arguments.map(|id| register[id as usize])),
            Node::Lookup(table) => {
                let mut table = graph.tables[table as usize].clone();
                table.cells.iter_mut().for_each(|cell| *cell = register[*cell as usize]);
                table.features = table.firsts.map(|first| part_features[first / parts]);
                tables.push(table);
                Node::Lookup(tables.len() as u32 - 1)
            }
            leaf => leaf,
        });
        let steps: Vec<Node> = steps.collect();
        let feature = |number: usize| profile.features[number].name.as_str();
        let reading = |step: &Node| match *step {
            Node::Number(place) => Some(feature(whole_features[place as usize]).to_owned()),
            Node::Level(place) => Some(format!(
                "{}[{}]",
                feature(part_features[place as usize / parts]),
                profile.parts[place as usize % parts]
            )),
            Node::Lookup(table) => Some(match tables[table as usize].features.map(feature) {
                [first, second] if first == second => format!("sum over {first}"),
                [first, second] => format!("sum over {first} and {second}"),
            }),
            _ => None,
        };
        let mut names: HashMap<_, _> =
            (0..).zip(&steps).filter_map(|(place, step)| Some((place, reading(step)?))).collect();
        // Where two names mean the same, the one that was compiled first is the more particular.
        let kept = named.iter().rev().filter(|&(_, &id)| needed.get(id as usize) == Some(&true));
        names.extend(kept.map(|(&name, &id)| (register[id as usize], name.to_owned())));
        Self {
            steps,
            names,
            first_state_step: order.partition_point(|&id| !graph.traits(id).reads_state),
            tables,
            whole_features,
            part_features,
            parts,
            is_linear: graph.traits(root).degree <= 1,
        }
    }

    pub fn uses_parameter(&self, place: usize) -> bool {
        self.steps.contains(&Node::Parameter(place as u32))
    }

    /// The feature that is the whole formula, if there is nothing else to it.
    pub fn lone_feature(&self) -> Option<usize> {
        match self.steps[..] {
            [Node::Number(place)] => Some(self.whole_features[place as usize]),
            _ => None,
        }
    }

    /// Whether the formula is one table's sum, and nothing else.
    pub fn is_lone_sum(&self) -> bool {
        matches!(self.steps[self.first_state_step..], [Node::Lookup(_)])
    }

    pub fn zeroed(&self) -> Registers {
        let tables = self.tables.iter().map(|table| vec![0.0; table.cells.len()]).collect();
        Registers { steps: vec![0.0; self.steps.len()], tables }
    }

    /// Works out all that depends on the parameters alone.
    pub fn prepare(&self, parameters: &[f64]) -> Registers {
        let mut steps = vec![0.0; self.steps.len()];
        for (place, step) in self.steps[..self.first_state_step].iter().enumerate() {
            steps[place] = match *step {
                Node::Constant(bits) => f64::from_bits(bits),
                Node::Parameter(place) => parameters[place as usize],
                Node::Apply(operation, arguments) => operation.apply(fetch(&steps, arguments)),
                _ => continue,
            };
        }
        let fill = |table: &Table| table.cells.iter().map(|&cell| steps[cell as usize]).collect();
        Registers { tables: self.tables.iter().map(fill).collect(), steps }
    }

    #[inline(always)]
    pub fn run(&self, registers: &mut Registers, row: Row) -> f64 {
        self.run_with(registers, row, |table, cells| self.cells(table, row).map(|cell| cells[cell]).sum())
    }

    /// Whether any step reads one part's feature, and not only sums over all the parts.
    pub fn reads_single_parts(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Node::Level(_)))
    }

    /// The sum of table number `table`, whose terms are `cells`, straight from a state.
    // Inlined, its work would be hoisted out of the loop over the steps, and spilled.
    #[inline(never)]
    pub fn sum_from<P: Observable>(
        &self,
        table: u32,
        cells: &[f64],
        problem: &P,
        state: &P::State,
        goal: &P::Goal,
    ) -> f64 {
        let Table { features, strides, part_stride, .. } = self.tables[table as usize];
        problem.sum_parts(
            features,
            state,
            goal,
            #[inline(always)]
            |part, [a, b]| cells[part * part_stride + (a * strides[0] + b * strides[1]) as usize],
        )
    }

    /// [`run`](Self::run), with `sum` for the sum of each table.
    #[inline(always)]
    pub fn run_with(&self, registers: &mut Registers, row: Row, sum: impl Fn(u32, &[f64]) -> f64) -> f64 {
        for (place, step) in self.steps.iter().enumerate().skip(self.first_state_step) {
            registers.steps[place] = match *step {
                Node::Number(place) => row.numbers[place as usize],
                Node::Level(place) => row.codes[place as usize].into(),
                Node::Apply(operation, arguments) => operation.apply(fetch(&registers.steps, arguments)),
                Node::Lookup(table) => sum(table, &registers.tables[table as usize]),
                _ => continue,
            };
        }
        registers.steps[self.steps.len() - 1]
    }

    #[inline(always)]
    fn cells(&self, table: u32, row: Row) -> impl Iterator<Item = usize> {
        let Table { firsts, strides, part_stride, .. } = self.tables[table as usize];
        let [outer, inner] = firsts.map(|first| &row.codes[first..first + self.parts]);
        (outer.iter().zip(inner).enumerate())
            .map(move |(part, (a, b))| part * part_stride + (a * strides[0] + b * strides[1]) as usize)
    }

    /// Adds `weight` times the derivatives of the last [`run`](Self::run) to `slopes`, as far back
    /// as the steps that read the state.
    #[inline]
    pub fn back(&self, registers: &Registers, row: Row, weight: f64, slopes: &mut Registers) {
        slopes.steps[self.steps.len() - 1] += weight;
        for place in (self.first_state_step..self.steps.len()).rev() {
            let slope = std::mem::take(&mut slopes.steps[place]);
            if let Node::Lookup(table) = self.steps[place] {
                let cells = &mut slopes.tables[table as usize][..];
                self.cells(table, row).for_each(|cell| cells[cell] += slope);
            } else {
                self.pass_back(place, slope, registers, slopes);
            }
        }
    }

    /// Takes the summed `slopes` on back to the parameters, and leaves them zeroed.
    pub fn gradient(&self, registers: &Registers, slopes: &mut Registers, gradient: &mut [f64]) {
        for (table, cells) in self.tables.iter().zip(&mut slopes.tables) {
            for (&step, slope) in table.cells.iter().zip(cells) {
                slopes.steps[step as usize] += std::mem::take(slope);
            }
        }
        for place in (0..self.first_state_step).rev() {
            let slope = std::mem::take(&mut slopes.steps[place]);
            match self.steps[place] {
                Node::Parameter(parameter) => gradient[parameter as usize] += slope,
                _ => self.pass_back(place, slope, registers, slopes),
            }
        }
    }

    #[inline(always)]
    fn pass_back(&self, place: usize, slope: f64, registers: &Registers, slopes: &mut Registers) {
        // An unused branch or cell may hold an infinity, which times 0 would be NaN.
        if let Node::Apply(operation, arguments) = self.steps[place]
            && slope != 0.0
        {
            let inner = operation.slopes(fetch(&registers.steps, arguments), registers.steps[place]);
            for (argument, inner) in arguments.into_iter().zip(inner) {
                slopes.steps[argument as usize] += slope * inner;
            }
        }
    }
}

#[inline(always)]
fn fetch(registers: &[f64], [a, b, c]: [NodeId; 3]) -> [f64; 3] {
    [registers[a as usize], registers[b as usize], registers[c as usize]]
}
