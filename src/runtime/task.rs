//! One running call: its parallel loops, its cancel flag and its progress.
//!
//! Threads only choose who runs each item of a loop. A result is the same at any thread count as
//! long as the items depend on the input alone, and floats are combined in item order ([`Task::map`])
//! or in fixed point ([`super::fixed`]).

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::ThreadPool;
use rayon::slice::ParallelSliceMut;

use crate::{Error, Result};

/// How far the current stage has come. A `total` of zero means unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    pub total: u64,
    /// Of a training stage, once it has one.
    pub loss: Option<f32>,
}

/// The state that the workers share with the thread that watches them.
#[derive(Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    done: AtomicU64,
    stage: Mutex<Progress>,
}

impl Monitor {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        Progress { done: self.done.load(Relaxed), ..*self.stage.lock().unwrap() }
    }
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    monitor: &'a Monitor,
    pool: Option<&'a ThreadPool>,
    reports_progress: bool,
    pub simd: Level,
}

impl<'a> Task<'a> {
    /// Without a pool, everything runs on the calling thread.
    pub fn new(monitor: &'a Monitor, pool: Option<&'a ThreadPool>, simd: Level) -> Self {
        Self { monitor, pool, reports_progress: true, simd }
    }

    /// For work inside one item of a parallel loop: cancellable, but single-threaded and silent.
    #[must_use]
    pub fn serial(&self) -> Self {
        Self { pool: None, ..self.silent() }
    }

    /// For a step whose caller reports the progress.
    #[must_use]
    pub fn silent(&self) -> Self {
        Self { reports_progress: false, ..*self }
    }

    pub fn threads(&self) -> usize {
        self.pool.map_or(1, ThreadPool::current_num_threads)
    }

    /// Loops check between items; an item that can take over 100 ms checks inside too.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.monitor.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Starts a progress bar of `total` steps (zero if unknown).
    pub fn stage(&self, name: &'static str, total: usize) {
        if self.reports_progress {
            self.monitor.done.store(0, Relaxed);
            *self.monitor.stage.lock().unwrap() = Progress { stage: name, total: total as u64, ..Progress::default() };
        }
    }

    pub fn report_loss(&self, loss: f32) {
        if self.reports_progress && loss.is_finite() {
            self.monitor.stage.lock().unwrap().loss = Some(loss);
        }
    }

    pub fn advance(&self, steps: usize) {
        if self.reports_progress {
            self.monitor.done.fetch_add(steps as u64, Relaxed);
        }
    }

    /// Hands out `items` in order to threads that each own one scratch value, and returns the scratch
    /// values that were made. Of several failures, that of the earliest item is returned.
    pub fn for_each_with<I, S>(
        &self,
        items: I,
        make_scratch: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
    ) -> Result<Vec<S>>
    where
        I: Iterator + Send,
        S: Send,
    {
        let workers = self.threads().min(items.size_hint().1.unwrap_or(usize::MAX));
        let queue = Mutex::new((items.enumerate(), None::<(usize, Error)>));
        let finished = Mutex::new(Vec::new());
        let take = || match &mut *queue.lock().unwrap() {
            (items, None) => items.next(),
            _ => None,
        };
        let worker = || {
            let mut scratch = None;
            while let Some((index, item)) = take() {
                let outcome = self.check().and_then(|()| match &mut scratch {
                    Some(scratch) => work(scratch, item),
                    empty => work(empty.insert(make_scratch()?), item),
                });
                if let Err(error) = outcome {
                    let failure = &mut queue.lock().unwrap().1;
                    if failure.as_ref().is_none_or(|(earliest, _)| index < *earliest) {
                        *failure = Some((index, error));
                    }
                }
            }
            finished.lock().unwrap().extend(scratch);
        };
        self.run_workers(workers, &worker);
        match queue.into_inner().unwrap().1 {
            Some((_, error)) => Err(error),
            None => Ok(finished.into_inner().unwrap()),
        }
    }

    fn run_workers(&self, workers: usize, worker: &(dyn Fn() + Sync)) {
        match self.pool {
            Some(pool) if workers > 1 => pool.scope(|scope| {
                for _ in 1..workers {
                    scope.spawn(|_| worker());
                }
                worker();
            }),
            _ => worker(),
        }
    }

    pub fn for_each<I: Iterator + Send>(
        &self,
        mut items: I,
        work: impl Fn(I::Item) -> Result<()> + Sync,
    ) -> Result<()> {
        if self.threads() == 1 {
            return items.try_for_each(|item| self.check().and_then(|()| work(item)));
        }
        self.for_each_with(items, || Ok(()), |(), item| work(item)).map(drop)
    }

    /// The results in the order of `items`.
    pub fn map<I: Iterator + Send, T: Send>(
        &self,
        items: I,
        work: impl Fn(I::Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if self.threads() == 1 {
            return items.map(|item| self.check().and_then(|()| work(item))).collect();
        }
        let keep = |results: &mut Vec<_>, (index, item)| work(item).map(|result| results.push((index, result)));
        let mut results: Vec<(usize, T)> =
            self.for_each_with(items.enumerate(), || Ok(Vec::new()), keep)?.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Sets `values[i] = value(i)`, for values that are cheap to compute.
    pub fn fill<T: Send>(&self, values: &mut [T], value: impl Fn(usize) -> T + Sync) -> Result<()> {
        const CHUNK: usize = 1 << 13;
        self.for_each(values.chunks_mut(CHUNK).enumerate(), |(chunk, slots)| {
            for (slot, index) in slots.iter_mut().zip(chunk * CHUNK..) {
                *slot = value(index);
            }
            Ok(())
        })
    }

    /// Equal values must be interchangeable: their order is not defined.
    pub fn sort<T: Ord + Send>(&self, values: &mut [T]) -> Result<()> {
        match self.pool {
            Some(pool) => pool.install(|| values.par_sort_unstable()),
            None => values.sort_unstable(),
        }
        self.check()
    }
}

/// Cuts `0..len` into consecutive ranges of `step` items.
pub fn ranges(len: usize, step: usize) -> impl DoubleEndedIterator<Item = Range<usize>> + Clone + Send {
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

/// Cuts `values` into consecutive pieces that end at the ascending positions `ends`.
pub fn split_at_ends<T>(mut values: &mut [T], ends: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    let mut start = 0;
    ends.map(move |end| {
        let len = end - std::mem::replace(&mut start, end);
        values.split_off_mut(..len).expect("the ends lie within the values")
    })
}

#[cfg(test)]
mod tests {
    use crate::Error;
    use crate::testing::on_every_runtime;

    #[test]
    fn map_keeps_the_order_of_its_items() {
        on_every_runtime(|task| {
            let squares = task.map(0..5000_u64, |i| Ok(i * i)).unwrap();
            assert_eq!(squares, (0..5000).map(|i| i * i).collect::<Vec<_>>());
        });
    }

    #[test]
    fn the_earliest_failure_is_reported() {
        on_every_runtime(|task| {
            let outcome =
                task.for_each(0..5000, |i| if i >= 700 { Err(Error::Invalid(i.to_string())) } else { Ok(()) });
            assert_eq!(outcome, Err(Error::Invalid("700".into())));
        });
    }
}
