//! `run.toml`, which says what a run is.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::learn::Budget;
use crate::random::Digest;

/// The version of a run's folder that this release writes.
pub const RUN_FORMAT: u32 = 1;

/// What a run is, and what its tables will hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format.
    pub version: u32,
    /// The release that began the run.
    pub heurlab: String,
    /// How it is shown.
    pub presentation: super::Presentation,
    /// The problem's name.
    pub problem: String,
    /// The machine on which it began.
    pub hardware: Hardware,
    /// The experiment, with every default filled in.
    pub settings: Table,
    /// Its test sets.
    pub tests: Vec<TestInfo>,
    /// Each method, at each point of any sweep.
    pub series: Vec<SeriesInfo>,
}

/// A machine, as far as it bears on times.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hardware {
    /// The processor's name.
    pub processor: String,
    /// The operating system and the architecture.
    pub system: String,
    /// The vector instructions that networks use.
    pub vectors: String,
    /// The threads that the run used.
    pub threads: usize,
}

impl Hardware {
    /// This machine.
    pub fn here(threads: usize) -> Self {
        let mut system = sysinfo::System::new();
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        Self {
            processor: system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim()).into(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            vectors: crate::evaluator::network::vector_instructions().into(),
            threads,
        }
    }
}

/// One test set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestInfo {
    /// Its name in tables.
    pub label: String,
    /// How many instances it has.
    pub instances: usize,
    /// A digest of them, by which two runs are known to have had the same.
    pub digest: String,
}

/// One method at one point of a sweep: a line in a chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesInfo {
    /// The method's label.
    pub method: String,
    /// Its seeds.
    pub seeds: Vec<u64>,
    /// The names of its evaluator's parameters.
    pub parameters: Vec<String>,
    /// What each seed may spend, unless the method has nothing to learn.
    pub budget: Option<Budget>,
    /// A digest of the method's settings.
    pub digest: String,
    /// The swept settings, and their values here.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sweep: IndexMap<String, Value>,
}

impl SeriesInfo {
    /// The method's label, with any swept values.
    pub fn label(&self) -> String {
        let points =
            self.sweep.iter().map(|(key, value)| format!(", {} = {}", Self::short_key(key), Self::show(value)));
        std::iter::once(self.method.clone()).chain(points).collect()
    }

    /// The word that best names a swept setting, such as `w` for `evaluator.parameters.w.start`.
    fn short_key(key: &str) -> &str {
        key.trim_end_matches(".start").rsplit('.').next().unwrap_or(key)
    }

    /// A swept value as text.
    pub fn show(value: &Value) -> String {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }

    /// A name for its files that is safe on any system, and that no other label has.
    pub fn file_stem(&self) -> String {
        let label = self.label();
        let lower = label.to_lowercase();
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").chars().take(60).collect();
        if stem == label {
            stem
        } else {
            format!("{stem}-{:08x}", Digest::default().text(&label).0 as u32).trim_start_matches('-').into()
        }
    }
}

impl Manifest {
    /// Whether its methods learn while they solve a sequence of problems.
    pub fn has_sequence(&self) -> bool {
        self.settings.contains_key("sequence")
    }
}

/// The label of one of the stored settings' methods.
pub(crate) fn method_label(method: &Value) -> &str {
    method.get("label").or(method.get("name")).and_then(Value::as_str).unwrap_or_default()
}
