//! Gives the names in a formula their meanings.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::graph::{Graph, MOST_NODES, Node, NodeId};
use super::program::Program;
use super::syntax::{DEEPEST, Fault, Term, is_name, parse};
use crate::error::{require, unknown};
use crate::evaluator::Space;
use crate::problem::Profile;
use crate::{Error, Result};

pub(super) fn compile(
    text: &str,
    named: &IndexMap<String, String>,
    space: &Space,
    profile: &Profile,
) -> Result<Program> {
    let mut compiler = Compiler {
        named,
        space,
        profile,
        graph: Graph::default(),
        whole_features: IndexSet::new(),
        part_features: IndexSet::new(),
        compiled: HashMap::new(),
        open: Vec::new(),
    };
    compiler.check_names()?;
    let root = compiler.formula("formula", text, true)?;
    let wholes = compiler.whole_features.iter().copied().collect();
    let parts = compiler.part_features.iter().copied().collect();
    let program = Program::new(&compiler.graph, root, wholes, parts, profile.parts.len());
    // A formula that nothing uses yet still has its faults reported.
    for name in named.keys() {
        compiler.meaning(name)?;
    }
    Ok(program)
}

struct Compiler<'a> {
    named: &'a IndexMap<String, String>,
    space: &'a Space,
    profile: &'a Profile,
    graph: Graph,
    whole_features: IndexSet<usize>,
    part_features: IndexSet<usize>,
    compiled: HashMap<&'a str, NodeId>,
    /// The named formulas that are being compiled, the outermost first.
    open: Vec<&'a str>,
}

impl Compiler<'_> {
    fn check_names(&self) -> Result<()> {
        let parameters = self.space.names().map(|name| ("parameters", name));
        let mut taken: IndexSet<&str> = self.profile.features.iter().map(|f| f.name.as_str()).collect();
        for (table, name) in parameters.chain(self.named.keys().map(|name| ("formulas", name.as_str()))) {
            let key = format!("{table}.{name}");
            require(is_name(name), &key, "a name is a letter, then letters, digits and `_`")?;
            require(taken.insert(name), &key, "a feature or a parameter has this name already")?;
        }
        Ok(())
    }

    fn formula(&mut self, key: &str, text: &str, is_root: bool) -> Result<NodeId> {
        let refuse = |span, message| Error::setting(key, Fault { span, message }.show(text));
        // With each node, the first name in it that still needs a sum round it.
        let mut stack: Vec<(NodeId, Option<std::ops::Range<usize>>)> = Vec::new();
        for term in parse(text).map_err(|fault| refuse(fault.span, fault.message))? {
            let entry = match term {
                Term::Number(number) => (self.graph.constant(number), None),
                Term::Name(span) => match self.meaning(&text[span.clone()])? {
                    Some(id) => (id, self.graph.traits(id).reads_part.then_some(span)),
                    None => return Err(refuse(span.clone(), unknown("name", &text[span], self.names()))),
                },
                Term::Apply(operation) => {
                    let (ids, loose): (Vec<_>, Vec<_>) = stack.drain(stack.len() - operation.arity()..).unzip();
                    (self.graph.apply(operation, &ids), loose.into_iter().flatten().next())
                }
                Term::Sum(span) => {
                    let parts = self.profile.parts.len() as u32;
                    if parts == 0 {
                        return Err(refuse(span, format!("{} has no parts to sum over", self.profile.name)));
                    }
                    let space = self.space;
                    let sum = stack.pop().and_then(|term| self.graph.sum(term.0, parts, &|at| parameter(space, at)));
                    let too_large = || refuse(span, format!("a formula is limited to {MOST_NODES} operations"));
                    (sum.ok_or_else(too_large)?, None)
                }
            };
            stack.push(entry);
        }
        match stack.swap_remove(0) {
            (_, Some(span)) if is_root => {
                let name = &text[span.clone()];
                Err(refuse(span, format!("`{name}` has a value for each part, so it belongs inside `sum(...)`")))
            }
            (id, _) => Ok(id),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let features = self.profile.features.iter().map(|feature| feature.name.as_str());
        features.chain(self.space.names()).chain(self.named.keys().map(String::as_str))
    }

    fn meaning(&mut self, name: &str) -> Result<Option<NodeId>> {
        if let Some((first, each)) = self.space.find(name) {
            let node = if each { Node::EachParameter(first as u32) } else { parameter(self.space, first as u32) };
            return Ok(Some(self.graph.add(node)));
        }
        if let Some(feature) = self.profile.features.iter().position(|feature| feature.name == name) {
            let node = match self.profile.features[feature].levels {
                None => Node::Number(self.whole_features.insert_full(feature).0 as u32),
                Some(levels) => {
                    let first = self.part_features.insert_full(feature).0 * self.profile.parts.len();
                    Node::EachLevel { first: first as u32, levels }
                }
            };
            return Ok(Some(self.graph.add(node)));
        }
        let Some((name, text)) = self.named.get_key_value(name) else { return Ok(None) };
        if let Some(&id) = self.compiled.get(name.as_str()) {
            return Ok(Some(id));
        }
        let key = format!("formulas.{name}");
        if let Some(first) = self.open.iter().position(|open| open == name) {
            let circle = self.open[first..].join(" → ");
            return Err(Error::setting(key, format!("the formula uses itself: {circle} → {name}")));
        }
        require(self.open.len() < DEEPEST, &key, &format!("formulas may use each other {DEEPEST} deep"))?;
        self.open.push(name);
        let id = self.formula(&key, text, false)?;
        self.open.pop();
        self.compiled.insert(name, id);
        Ok(Some(id))
    }
}

/// A parameter that cannot change is a constant, so it is folded and leaves a formula linear.
fn parameter(space: &Space, place: u32) -> Node {
    let slot = &space.slots()[place as usize];
    if slot.is_free() { Node::Parameter(place) } else { Node::Constant(slot.start.to_bits()) }
}
