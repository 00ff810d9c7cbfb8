//! Spreads a run's jobs over a Slurm cluster, as one job array on a shared folder.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use toml::Value;

use super::RunOptions;
use super::job::StoredJob;
use super::ticket::Ticket;
use crate::error::require;
use crate::interrupt::is_interrupted;
use crate::random::Digest;
use crate::{Error, Result, files};

/// It runs its arguments, which thus pass through no shell's quoting.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";
/// A busy controller may fail to answer now and then.
const MOST_SILENCES: u32 = 10;

/// The experiment's `slurm` table. What is left out is the cluster's default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Resources {
    partition: Option<String>,
    /// As `sbatch --time` reads it.
    time: Option<Value>,
    /// As `sbatch --mem` reads it.
    memory: Option<Value>,
    cores: Option<u16>,
    /// Any others of `sbatch`.
    options: Vec<String>,
}

impl Resources {
    pub fn cores(&self) -> usize {
        self.cores.unwrap_or(1).into()
    }

    /// The options of `sbatch` that ask for them.
    pub fn arguments(&self) -> Result<Vec<String>> {
        require((1..=1024).contains(&self.cores()), "cores", "must be from 1 to 1,024")?;
        require(
            self.options.iter().all(|option| option.starts_with("--")),
            "options",
            "each must be one long option, as in \"--account=lab\"",
        )?;
        let mut arguments = vec![format!("--cpus-per-task={}", self.cores())];
        arguments.extend(self.partition.iter().map(|name| format!("--partition={name}")));
        for (key, option, value, example) in
            [("time", "time", &self.time, "\"2:00:00\""), ("memory", "mem", &self.memory, "\"4G\"")]
        {
            arguments.extend(match value {
                None => None,
                Some(Value::String(text)) => Some(format!("--{option}={text}")),
                Some(amount @ (Value::Integer(0..) | Value::Datetime(_))) => Some(format!("--{option}={amount}")),
                Some(_) => {
                    return Err(Error::setting(key, format!("expected a whole number, or a text such as {example}")));
                }
            });
        }
        Ok(arguments.into_iter().chain(self.options.iter().cloned()).collect())
    }
}

/// What a command of Slurm's prints.
fn ask(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(Error::Failed(format!(
            "{name} failed ({}): {}",
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(Error::Failed(format!(
            "`--on slurm` needs Slurm's `{name}`, which is not on the PATH. Run it on a cluster's login node, or use `--shard` with another scheduler"
        ))),
        Err(cause) => Err(Error::Failed(format!("{name} cannot be run: {cause}"))),
    }
}

/// A cluster that answers.
pub(super) struct Cluster {
    /// The most tasks in one array.
    largest_array: usize,
}

impl Cluster {
    pub fn find() -> Result<Self> {
        ask(Command::new("sbatch").arg("--version"))?;
        let settings = ask(Command::new("scontrol").args(["show", "config"]))?;
        let limit = |name| {
            settings.split_once(name)?.1.trim_start_matches([' ', '=']).split([',', '\n']).next()?.trim().parse().ok()
        };
        match ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(limit).min() {
            Some(largest_array @ 1..) => Ok(Self { largest_array }),
            _ => Err(Error::Failed("this cluster's MaxArraySize allows no job arrays; use `--shard`".into())),
        }
    }

    /// Submits those of `jobs` that have work left and are not in the queue, and waits for the queue to empty.
    /// Each task runs `program task TICKET`.
    pub fn see_through(
        &self,
        jobs: &[StoredJob],
        mut ticket: Ticket,
        resources: &Resources,
        program: &Path,
        options: &RunOptions,
    ) -> Result<()> {
        let folder = ticket.out.join("slurm");
        let name = format!("heurlab-{}", Digest::default().bytes(folder.as_os_str().as_encoded_bytes()));
        let queued = queued_jobs(&name, &folder, &ticket)?;
        let missing: Vec<usize> =
            (0..jobs.len()).filter(|number| !queued.contains(number) && jobs[*number].has_work_left()).collect();
        let tasks = missing.len().min(self.largest_array);
        if !queued.is_empty() {
            options.tell(&format!("{} job(s) are in Slurm's queue already.", queued.len()));
        }
        if tasks > 0 {
            ticket.tasks = (0..tasks).map(|task| missing[task..].iter().copied().step_by(tasks).collect()).collect();
            let (ticket_name, script) = (ticket.write(&folder)?, folder.join("task.sh"));
            files::write(&script, SCRIPT)?;
            let mut sbatch = Command::new("sbatch");
            sbatch.current_dir(&folder).args(resources.arguments()?);
            sbatch.args(["--parsable", "--ntasks=1", "--open-mode=append", &output_in(&folder)]);
            sbatch.args([
                format!("--array=0-{}", tasks - 1),
                format!("--job-name={name}"),
                format!("--comment={ticket_name}"),
            ]);
            let id = ask(sbatch.arg(script).arg(program).arg("task").arg(folder.join(ticket_name)))?;
            options.tell(&format!(
                "Submitted {} job(s) as {tasks} task(s) of Slurm's array {}.",
                missing.len(),
                id.trim()
            ));
        }
        wait(&name, jobs, options)
    }
}

/// The option that puts each task's output in `folder`. Slurm reads the whole path as a pattern, in
/// which `%` begins a symbol unless there is a backslash anywhere.
fn output_in(folder: &Path) -> String {
    match folder.display().to_string() {
        path if path.contains('\\') => format!("--output={}/tasks.out", path.replace('\\', "\\\\")),
        path => format!("--output={}/%A_%a.out", path.replace('%', "%%")),
    }
}

/// The state, the place in its array, the ticket and any reason to wait, of each task called `name`.
fn queue(name: &str) -> Result<String> {
    ask(Command::new("squeue").args([
        "--noheader",
        "--all",
        "--array",
        "--format=%T %K %k %r",
        &format!("--name={name}"),
    ]))
}

/// The jobs that tasks for this same experiment are yet to run.
fn queued_jobs(name: &str, folder: &Path, ours: &Ticket) -> Result<HashSet<usize>> {
    let (mut tickets, mut jobs) = (HashMap::new(), HashSet::new());
    for line in queue(name)?.lines() {
        // A task that is completing may have been cancelled.
        if let [state, place, ticket, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && state != "COMPLETING"
        {
            let ticket = tickets
                .entry(ticket.to_owned())
                .or_insert_with(|| Ticket::read(&folder.join(ticket)).ok().filter(|theirs| theirs.run == ours.run));
            jobs.extend(
                ticket.as_ref().and_then(|ticket| ticket.tasks.get(place.parse::<usize>().ok()?)).into_iter().flatten(),
            );
        }
    }
    Ok(jobs)
}

fn wait(name: &str, jobs: &[StoredJob], options: &RunOptions) -> Result<()> {
    let (began, mut silences, mut reasons) = (Instant::now(), 0, HashSet::new());
    loop {
        match queue(name) {
            Ok(tasks) if tasks.trim().is_empty() => return Ok(()),
            Ok(tasks) => {
                silences = 0;
                let is_stalled =
                    began.elapsed().as_secs() >= 10 && tasks.lines().all(|task| task.starts_with("PENDING"));
                let reason = tasks.lines().find_map(|task| task.splitn(4, ' ').nth(3)).unwrap_or_default();
                if is_stalled && reasons.insert(reason.to_owned()) {
                    options.tell(&format!("No task is running. Slurm's reason is {reason}."));
                }
            }
            Err(error) if silences == MOST_SILENCES => return Err(error),
            Err(_) => silences += 1,
        }
        if let Some(show) = options.progress {
            show(jobs.iter().filter(|job| job.has_ended()).count() as f64 / jobs.len() as f64, "on Slurm");
        }
        // A controller serves many people, so a long wait asks it seldom.
        let next = Instant::now() + (began.elapsed() / 20).clamp(Duration::from_secs(1), Duration::from_secs(60));
        while Instant::now() < next {
            if is_interrupted() {
                options.tell(&format!(
                    "The tasks go on, and the last writes the report. `scancel --name {name}` stops them."
                ));
                return Err(Error::Interrupted);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}
