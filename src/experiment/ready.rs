//! The ready experiments, which are built in so that an installed heurlab has them.

macro_rules! built_in {
    ($folder:literal, $extension:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../", $folder, "/", $name, $extension)))),*]
    };
}

/// The name and text of each problem file that a ready experiment names as `../data/NAME`.
pub const SAMPLES: &[(&str, &str)] = built_in!["data", "": "torus.psvn", "wheels.tws", "rooms.map", "pillars.map"];

/// Each ready experiment's name and text.
pub const READY: &[(&str, &str)] = built_in!["experiments", ".toml":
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
    "program",
    "psvn",
    "permutation",
    "grid",
    "sokoban",
    "fifteen",
    "twenty-four",
    "thirty-five",
    "forty-eight",
    "cube",
    "boxoban",
    "backgammon",
    "checkers",
    "alpha-beta",
    "smooth-or-discrete",
    "evolve",
    "go",
    "colouring",
    "queens",
    "cryptarithm",
    "routes",
];
