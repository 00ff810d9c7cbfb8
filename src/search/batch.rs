//! Many searches at once, on as many cores as the memory allows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

use rayon::prelude::*;

use super::SearchSettings;
use super::settings::node_bytes;
use crate::Result;
use crate::problem::Problem;

/// Searches smaller than this, in bytes, are not worth keeping count of.
const NEGLIGIBLE: usize = 16 << 20;

/// Does `work` for each number below `count`, and returns the results in order.
///
/// Each thread calls `prepare` once, for working memory. Threads wait their turn if full trees
/// under `settings`, of states like `sample`, would not all fit in the machine's memory.
pub fn search_each<P: Problem, W, T: Send>(
    problem: &P,
    settings: &SearchSettings,
    sample: &P::State,
    count: usize,
    prepare: impl Fn() -> Result<W> + Sync,
    work: impl Fn(&mut W, usize) -> T + Sync,
) -> Result<Vec<T>> {
    let bytes = node_bytes(problem, sample);
    let bytes = bytes.saturating_mul(settings.tree_cap(bytes));
    let lease_and_prepare = || {
        let lease = (bytes > NEGLIGIBLE).then(|| Lease::wait_for(bytes));
        Ok((prepare()?, lease))
    };
    // A wide beam has work for every core itself.
    let is_wide = settings.beam_width().is_some_and(|width| width >= super::beam::WIDE);
    let workers = if is_wide { 1 } else { rayon::current_num_threads() };
    each_on(workers, count, lease_and_prepare, |(memory, _), task| work(memory, task))
}

/// [`search_each`] on some number of `workers`, whatever memory they take.
pub(crate) fn each_on<W, T: Send>(
    workers: usize,
    count: usize,
    prepare: impl Fn() -> Result<W> + Sync,
    work: impl Fn(&mut W, usize) -> T + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let worker = |_| {
        let mut memory = prepare()?;
        let tasks = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&task| task < count);
        Ok(tasks.map(|task| (task, work(&mut memory, task))).collect())
    };
    let shares: Vec<Vec<(usize, T)>> = (0..workers.min(count)).into_par_iter().map(worker).collect::<Result<_>>()?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_key(|&(task, _)| task);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// The bytes that running searches may come to use, in the whole process.
static LEASED: Mutex<usize> = Mutex::new(0);
static RETURNED: Condvar = Condvar::new();
/// Three quarters of what was free when the first large search began.
static SPARE: LazyLock<usize> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    usize::try_from(system.available_memory().min(in_container) / 4 * 3).unwrap_or(usize::MAX)
});

struct Lease(usize);

impl Lease {
    /// One search is always let through, however large.
    fn wait_for(bytes: usize) -> Self {
        let bytes = bytes.min(*SPARE).max(1);
        let leased = LEASED.lock().unwrap_or_else(PoisonError::into_inner);
        let must_wait = |leased: &mut usize| *leased > 0 && *leased + bytes > *SPARE;
        *RETURNED.wait_while(leased, must_wait).unwrap_or_else(PoisonError::into_inner) += bytes;
        Self(bytes)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *LEASED.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        RETURNED.notify_all();
    }
}
