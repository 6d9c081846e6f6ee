//! What the unit tests share.

use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::runtime::{Monitor, Task, simd};

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| ThreadPoolBuilder::new().num_threads(3).build().unwrap());

/// Runs `check` on one thread and on three, with each instruction set that this CPU has.
pub fn on_every_runtime(mut check: impl FnMut(&Task)) {
    for (_, level) in simd::levels() {
        for pool in [None, Some(&*POOL)] {
            check(&Task::new(&Monitor::default(), pool, level));
        }
    }
}

pub fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
