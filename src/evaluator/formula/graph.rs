//! A formula as a graph in which equal parts are one node, and arguments come before their uses.

use indexmap::IndexMap;

use super::operation::Operation;

/// The most nodes in a graph, once its sums are written out.
pub(super) const MOST_NODES: usize = 2_000_000;
/// The most cells in the table of one sum.
const MOST_CELLS: usize = 1 << 16;

pub(super) type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A number's bits.
    Constant(u64),
    /// A place among the parameters' values.
    Parameter(u32),
    /// A place among the numbers read from a state.
    Number(u32),
    /// A place among the levels read from a state's parts.
    Level(u32),
    /// Inside a sum: `Parameter` for the part at hand, given by the first part's place.
    EachParameter(u32),
    /// Inside a sum: `Level` for the part at hand, given by the first part's place.
    EachLevel { first: u32, levels: u32 },
    /// Arguments past the operation's arity repeat the first.
    Apply(Operation, [NodeId; 3]),
    /// A sum over the parts that is looked up in a table.
    Lookup(u32),
}

/// What a node's value depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub reads_state: bool,
    pub reads_part: bool,
    /// See [`Operation::degree`].
    pub degree: u8,
}

/// A sum's term for each part and each pair of levels, so that its powers are taken once for each
/// setting of the parameters rather than once for each state.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// Where the two features' levels start. A term with one feature has it twice.
    pub firsts: [usize; 2],
    /// Their numbers in the profile, which the program fills in.
    pub features: [usize; 2],
    pub strides: [u32; 2],
    /// 0 if all parts share their cells.
    pub part_stride: usize,
    pub cells: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: IndexMap<Node, Traits, foldhash::fast::FixedState>,
    pub tables: Vec<Table>,
}

impl Graph {
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes.keys()[id as usize]
    }

    pub fn traits(&self, id: NodeId) -> Traits {
        self.nodes[id as usize]
    }

    pub fn constant(&mut self, number: f64) -> NodeId {
        self.add(Node::Constant(number.to_bits()))
    }

    pub fn apply(&mut self, operation: Operation, arguments: &[NodeId]) -> NodeId {
        let arguments = std::array::from_fn(|place| *arguments.get(place).unwrap_or(&arguments[0]));
        let known = arguments.map(|id| match self.node(id) {
            Node::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        });
        match (operation, known) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(operation.apply([a, b, c])),
            (Operation::Power, [_, Some(2.0), _]) => self.apply(Operation::Multiply, &arguments[..1]),
            _ => self.add(Node::Apply(operation, arguments)),
        }
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        let none = Traits::default();
        let traits = match node {
            Node::Constant(_) => none,
            Node::Parameter(_) => Traits { degree: 1, ..none },
            Node::Number(_) | Node::Level(_) => Traits { reads_state: true, ..none },
            Node::EachParameter(_) => Traits { reads_part: true, degree: 1, ..none },
            Node::EachLevel { .. } => Traits { reads_part: true, ..none },
            Node::Apply(operation, arguments) => {
                let all = arguments.map(|id| self.traits(id));
                Traits {
                    reads_state: all.iter().any(|traits| traits.reads_state),
                    reads_part: all.iter().any(|traits| traits.reads_part),
                    degree: operation.degree(all.map(|traits| traits.degree)),
                }
            }
            Node::Lookup(table) => {
                let degrees = self.tables[table as usize].cells.iter().map(|&id| self.traits(id).degree);
                Traits { reads_state: true, degree: degrees.max().unwrap_or(0), ..none }
            }
        };
        self.nodes.insert_full(node, traits).0 as NodeId
    }

    /// The sum of `term` over the parts, or `None` if that would pass [`MOST_NODES`].
    /// `parameter` makes the node for a place among the parameters' values.
    pub fn sum(&mut self, term: NodeId, parts: u32, parameter: &dyn Fn(u32) -> Node) -> Option<NodeId> {
        let pattern = self.pattern(term);
        let features: Vec<(u32, u32)> = (pattern.iter())
            .filter_map(|&id| match self.node(id) {
                Node::EachLevel { first, levels } => Some((first, levels)),
                _ => None,
            })
            .collect();
        let parts_differ = pattern.iter().any(|&id| matches!(self.node(id), Node::EachParameter(_)));
        let copies = if parts_differ { parts } else { 1 };
        let cells = features.iter().fold(copies as usize, |n, feature| n.saturating_mul(feature.1 as usize));
        let room = MOST_NODES.saturating_sub(self.nodes.len()) / (pattern.len() + 1);

        if self.traits(term).reads_state || !(1..=2).contains(&features.len()) || cells > MOST_CELLS.min(room) {
            if parts as usize > room {
                return None;
            }
            let terms: Vec<NodeId> = (0..parts)
                .map(|part| {
                    self.copy(term, &pattern, |first| Node::Level(first + part), |first| parameter(first + part))
                })
                .collect();
            return terms.into_iter().reduce(|total, term| self.apply(Operation::Add, &[total, term]));
        }

        let (outer, inner) = (features[0], features[features.len() - 1]);
        let (inner_levels, inner_stride) = if features.len() == 2 { (inner.1, 1) } else { (1, 0) };
        let per_part = outer.1 * inner_levels;
        let cells = (0..cells as u32).map(|cell| {
            let level = |first| match first == outer.0 {
                true => Node::Constant(f64::from(cell % per_part / inner_levels).to_bits()),
                false => Node::Constant(f64::from(cell % inner_levels).to_bits()),
            };
            self.copy(term, &pattern, level, |first| parameter(first + cell / per_part))
        });
        let table = Table {
            cells: cells.collect(),
            firsts: [outer.0 as usize, inner.0 as usize],
            features: [0; 2],
            strides: [inner_levels, inner_stride],
            part_stride: if parts_differ { per_part as usize } else { 0 },
        };
        self.tables.push(table);
        Some(self.add(Node::Lookup(self.tables.len() as u32 - 1)))
    }

    /// The nodes under `term` that depend on the part, in order.
    fn pattern(&self, term: NodeId) -> Vec<NodeId> {
        let mut found = std::collections::BTreeSet::new();
        let mut waiting = vec![term];
        while let Some(id) = waiting.pop() {
            if self.traits(id).reads_part
                && found.insert(id)
                && let Node::Apply(_, arguments) = self.node(id)
            {
                waiting.extend(arguments);
            }
        }
        found.into_iter().collect()
    }

    /// `term` for one part.
    fn copy(
        &mut self,
        term: NodeId,
        pattern: &[NodeId],
        level: impl Fn(u32) -> Node,
        parameter: impl Fn(u32) -> Node,
    ) -> NodeId {
        let mut copies: Vec<NodeId> = Vec::with_capacity(pattern.len());
        for &id in pattern {
            copies.push(match self.node(id) {
                Node::EachLevel { first, .. } => self.add(level(first)),
                Node::EachParameter(first) => self.add(parameter(first)),
                Node::Apply(operation, arguments) => {
                    let copied = arguments.map(|id| pattern.binary_search(&id).map_or(id, |place| copies[place]));
                    self.apply(operation, &copied)
                }
                _ => id,
            });
        }
        copies.pop().unwrap_or(term)
    }
}
