//! The ready experiments, which are built in so that an installed heurlab has them.

macro_rules! ready {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

/// Each ready experiment's name and text.
pub const READY: &[(&str, &str)] = ready!["quickstart"];
