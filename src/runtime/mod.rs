//! What every algorithm runs on. Nothing here knows about graphs.

pub mod buffer;
pub mod fixed;
mod pool;
pub mod random;
pub mod simd;
mod task;

pub use pool::supervise;
pub use task::{Monitor, Progress, Task, ranges, split_at_ends};
