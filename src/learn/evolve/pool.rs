//! The winners of the layers so far, as named formulas.

use serde::{Deserialize, Serialize};

use crate::evaluator::{Expression, Formula, FormulaSource, Head};
use crate::problem::Layer;
use crate::{Error, Result};

/// Each comes after those that it uses.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pool(Vec<Winner>);

#[derive(Clone, Serialize, Deserialize)]
struct Winner {
    name: String,
    level: u32,
    tree: Expression,
}

impl Pool {
    /// The pool that `formula` was saved with. One that did not evolve has an empty one.
    pub fn of(formula: &Formula) -> Result<Self> {
        let FormulaSource { formulas, pool, .. } = formula.source();
        let winner = |(name, level): (String, u32)| {
            let tree = formulas.get(&name).and_then(|text| Expression::parse(text));
            let why = || Error::Input(format!("`{name}` is in the pool, but is not among `formulas`, or is too long"));
            Ok(Winner { tree: tree.ok_or_else(why)?, name, level })
        };
        pool.into_iter().map(winner).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names, from the bottom up, each with a weight that doubles at each layer. A feature's is 1.
    pub fn weighted_names(&self) -> Vec<(String, u32)> {
        let mut names: Vec<_> = self.0.iter().map(|winner| (winner.name.clone(), 2 << winner.level.min(16))).collect();
        names.sort_by_key(|name| name.1);
        names
    }

    /// The pool with `tree` as the formula of `layer`. An earlier one gets a new name, and whatever used it still does.
    pub fn with(&self, layer: Layer, tree: Expression) -> Self {
        let mut winners = self.0.clone();
        if tree.head == Head::Name(layer.name.into()) {
            return Self(winners);
        }
        let is_taken = |name: &String| self.0.iter().any(|winner| winner.name == *name);
        let new_name =
            (1..).map(|number| format!("{}_{number}", layer.name)).find(|name| !is_taken(name)).unwrap_or_default();
        winners
            .iter_mut()
            .filter(|winner| winner.name == layer.name)
            .for_each(|winner| winner.name.clone_from(&new_name));
        winners.push(Winner { name: layer.name.into(), level: layer.level, tree });
        let rename = &mut |head: &mut Head| {
            if matches!(head, Head::Name(name) if name == layer.name) {
                *head = Head::Name(new_name.clone());
            }
        };
        winners.iter_mut().for_each(|winner| winner.tree.change_heads(rename));
        Self(winners)
    }

    /// The text of an evaluator whose value is that of the newest formula of the top layer.
    pub fn source(&self) -> FormulaSource {
        let top = self.0.iter().max_by_key(|winner| winner.level).map_or("0", |winner| &winner.name);
        FormulaSource {
            formulas: self.0.iter().map(|winner| (winner.name.clone(), winner.tree.to_string())).collect(),
            pool: self.0.iter().map(|winner| (winner.name.clone(), winner.level)).collect(),
            ..FormulaSource::plain(top)
        }
    }

    /// That evaluator, for the same problem as `like`.
    pub fn formula(&self, like: &Formula) -> Result<Formula> {
        like.rewritten(self.source())
    }
}
