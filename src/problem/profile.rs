//! What a problem says about itself, as plain data.

/// A problem's name, features, and the defaults that suit it.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The name, spelt one way only, such as `tiles:4x4`.
    pub name: String,
    /// What formulas can read. A feature's number is its place here.
    pub features: Vec<Feature>,
    /// The names of the parts of a state, such as its tiles.
    pub parts: Vec<String>,
    /// How many facts there are, true and false together.
    pub facts: usize,
    /// How many numbers a network reads beside the facts.
    pub quantities: usize,
    /// The formula that searches use when given no evaluator, unless a trained one comes with heurlab.
    pub built_in: String,
    /// A formula that never overestimates, for A*. `0` always qualifies.
    pub admissible: String,
    /// The formula that learning starts from when it is given none.
    pub untuned: UntunedFormula,
    /// A hierarchy of concepts, as the text of an evaluator file. It is the evaluator called `concepts`.
    pub concepts: Option<&'static str>,
    /// If it has tasks of its own for `evolve` to learn in turn: those, from the bottom up.
    pub layers: Vec<Layer>,
    /// The tree cap of an experiment that sets none: enough for a good evaluator, and no more.
    pub experiment_tree: usize,
    /// The longest walk from the goal that gives a training start.
    pub longest_walk: usize,
    /// Whether every move can be undone at the same cost.
    pub is_symmetric: bool,
    /// Whether each instance has a goal of its own, so that one evaluator must serve them all.
    pub goal_varies: bool,
    /// If the name does not say which evaluators fit: what does, such as a digest of what the problem's file means.
    pub fingerprint: Option<String>,
    /// What may be amiss in that file, though it is allowed.
    pub warnings: Vec<String>,
    /// If the words of a state's text are the cells of a board, with `0` for an empty one: how many make a row.
    pub board_columns: Option<usize>,
}

impl Profile {
    /// The profile of a problem with no parts, and no formula better than `0`.
    pub fn new(name: impl Into<String>, features: Vec<Feature>, facts: usize) -> Self {
        Self {
            name: name.into(),
            features,
            parts: Vec::new(),
            facts,
            quantities: 0,
            built_in: "0".into(),
            admissible: "0".into(),
            untuned: UntunedFormula { text: "0".into(), parameters: Vec::new() },
            concepts: None,
            layers: Vec::new(),
            experiment_tree: 500,
            longest_walk: 50,
            is_symmetric: false,
            goal_varies: false,
            fingerprint: None,
            warnings: Vec::new(),
            board_columns: None,
        }
    }
}

/// A named number that describes a state.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Its name in formulas.
    pub name: String,
    /// One line for `heurlab list`.
    pub about: String,
    /// For a feature with a value for each part: the values are whole numbers below this.
    pub levels: Option<u32>,
}

impl Feature {
    /// A feature of the whole state.
    pub fn whole(name: &str, about: &str) -> Self {
        Self { name: name.into(), about: about.into(), levels: None }
    }

    /// A feature with a value below `levels` for each part.
    pub fn each_part(name: &str, about: &str, levels: u32) -> Self {
        Self { levels: Some(levels), ..Self::whole(name, about) }
    }
}

/// A formula with parameters to learn.
#[derive(Clone, Debug)]
pub struct UntunedFormula {
    /// The formula.
    pub text: String,
    /// Each parameter's name, starting value and range.
    pub parameters: Vec<(&'static str, f64, [f64; 2])>,
}

/// A training task, for which `evolve` finds a formula of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The name.
    pub name: &'static str,
    /// Its height, from 0. Several tasks may share one.
    pub level: u32,
}
