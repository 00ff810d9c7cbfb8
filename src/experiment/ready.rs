//! The ready experiments, which are built in so that an installed heurlab has them.

macro_rules! ready {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

/// Each ready experiment's name and text.
pub const READY: &[(&str, &str)] = ready![
    "quickstart",
    "eight-puzzle",
    "table-1",
    "table-2",
    "table-3",
    "penetrance-as-guide",
    "fit-or-climb-tiles",
    "fit-or-climb-algebra",
    "proposals",
    "goal-rule",
    "learning-while-solving",
    "algebra-moments",
    "tuners",
    "fitters",
    "program"
];
