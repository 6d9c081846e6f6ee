//! Runs a job on worker threads while the calling thread watches it.
//!
//! Each calling thread keeps a pool of its own, tagged with the process id. No lock is involved, so a
//! `fork` at any moment leaves the child able to build a new one, and one caller's long job never
//! keeps another's from starting or from being cancelled. Rayon's global pool is never touched.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Monitor, Task};
use crate::{Error, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(50);

struct ProcessPool {
    process: u32,
    pool: Option<ThreadPool>,
}

impl Drop for ProcessPool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // The workers did not survive the fork, and may have died holding the pool's locks.
            std::mem::forget(self.pool.take());
        }
    }
}

thread_local! {
    static IDLE_POOL: Cell<Option<ProcessPool>> = const { Cell::new(None) };
}

fn take_pool(threads: usize) -> Result<ThreadPool> {
    let idle = IDLE_POOL.take().filter(|idle| idle.process == std::process::id()).and_then(|mut idle| idle.pool.take());
    match idle {
        Some(pool) if pool.current_num_threads() == threads => Ok(pool),
        _ => ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("graphmetry-{index}"))
            .build()
            .map_err(|error| Error::OutOfMemory(format!("cannot start {threads} threads ({error}); ask for fewer"))),
    }
}

/// Runs `job` on `threads` workers, and calls `watch` on this thread every 50 ms until it ends.
pub fn supervise<T: Send>(
    threads: usize,
    simd: Level,
    job: impl FnOnce(&Task) -> Result<T> + Send,
    mut watch: impl FnMut(&Monitor),
) -> Result<T> {
    let pool = take_pool(threads)?;
    let monitor = Monitor::default();
    let task = Task::new(&monitor, Some(&pool), simd);
    let mut outcome = Err(Error::Cancelled);
    let (running, ended) = mpsc::channel::<()>();
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            let _dropped_at_the_end = running;
            outcome = job(&task);
        });
        while ended.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            watch(&monitor);
        }
    });
    IDLE_POOL.set(Some(ProcessPool { process: std::process::id(), pool: Some(pool) }));
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_watcher_sees_progress_and_cancels() {
        let endless = |task: &Task| {
            task.stage("counting", 0);
            task.for_each(0_u64.., |_| {
                task.advance(1);
                Ok(())
            })
        };
        let outcome = supervise(2, Level::new(), endless, |monitor| {
            if monitor.progress().stage == "counting" && monitor.progress().done > 0 {
                monitor.cancel();
            }
        });
        assert_eq!(outcome, Err(Error::Cancelled));
    }
}
