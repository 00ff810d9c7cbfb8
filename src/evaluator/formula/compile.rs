//! Gives the names in a formula their meanings.

use indexmap::{IndexMap, IndexSet};

use super::FormulaSource;
use super::graph::{Graph, MOST_NODES, Node, NodeId};
use super::program::Program;
use super::syntax::{DEEPEST, Fault, Term, is_name, parse};
use crate::error::{require, unknown};
use crate::evaluator::Space;
use crate::problem::Profile;
use crate::{Error, Result};

pub(super) fn compile(source: &FormulaSource, space: &Space, profile: &Profile) -> Result<Program> {
    let mut compiler = Compiler {
        source,
        named: source.named().collect(),
        space,
        profile,
        graph: Graph::default(),
        whole_features: IndexSet::new(),
        part_features: IndexSet::new(),
        compiled: IndexMap::new(),
        open: Vec::new(),
    };
    compiler.check_names()?;
    let root = compiler.formula("formula", &source.formula, true)?;
    let wholes = compiler.whole_features.iter().copied().collect();
    let parts = compiler.part_features.iter().copied().collect();
    let program = Program::new(&compiler.graph, root, wholes, parts, profile, &compiler.compiled);
    // A formula that nothing uses yet still has its faults reported.
    for (name, _) in source.named() {
        compiler.meaning(name)?;
    }
    for (list, remarks) in [("situation", &source.situation), ("effects", &source.effects)] {
        for (number, remark) in remarks.iter().enumerate() {
            compiler.formula(&format!("{list}.{number}.when"), &remark.when, true)?;
            for text in remark.pieces().skip(1).step_by(2) {
                compiler.formula(&format!("{list}.{number}.says"), text, true)?;
            }
        }
    }
    Ok(program)
}

struct Compiler<'a> {
    source: &'a FormulaSource,
    named: IndexMap<&'a str, &'a str>,
    space: &'a Space,
    profile: &'a Profile,
    graph: Graph,
    whole_features: IndexSet<usize>,
    part_features: IndexSet<usize>,
    compiled: IndexMap<&'a str, NodeId>,
    /// The named formulas that are being compiled, the outermost first.
    open: Vec<&'a str>,
}

impl Compiler<'_> {
    fn check_names(&self) -> Result<()> {
        let parameters = self.space.names().map(|name| ("parameters", name));
        let mut taken: IndexSet<&str> = self.profile.features.iter().map(|f| f.name.as_str()).collect();
        for (table, name) in parameters.chain(self.source.named().map(|(name, _)| (self.table_of(name), name))) {
            let key = format!("{table}.{name}");
            require(is_name(name), &key, "a name is a letter, then letters, digits and `_`")?;
            require(taken.insert(name), &key, "a feature or a parameter has this name already")?;
        }
        for (name, cited) in
            self.source.concepts.iter().filter_map(|(name, concept)| Some((name, concept.cites.as_deref()?)))
        {
            require(taken.contains(cited), &format!("concepts.{name}.cites"), &unknown("name", cited, self.names()))?;
        }
        let stray = self.source.concepts.keys().find(|name| !taken.contains(name.as_str()));
        stray.map_or(Ok(()), |name| {
            Err(Error::setting(
                format!("concepts.{name}"),
                format!("it has no `formula`, and is an {}", unknown("name", name, self.names())),
            ))
        })
    }

    fn table_of(&self, name: &str) -> &'static str {
        if self.source.formulas.contains_key(name) { "formulas" } else { "concepts" }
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
        features.chain(self.space.names()).chain(self.named.keys().copied())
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
        let Some((&name, &text)) = self.named.get_key_value(name) else { return Ok(None) };
        if let Some(&id) = self.compiled.get(name) {
            return Ok(Some(id));
        }
        let key = format!("{}.{name}", self.table_of(name));
        if let Some(first) = self.open.iter().position(|&open| open == name) {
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
