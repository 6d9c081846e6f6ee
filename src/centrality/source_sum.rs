//! Measures that are sums over sources. One process sums them all, or several each sum a range.

use std::ops::{AddAssign, Range};

use bytemuck::Pod;

use crate::Result;
use crate::runtime::Task;

/// Where the sources may be cut so that the parts' totals, added in order, have the same bits as the whole.
#[derive(Debug, Clone, Copy)]
pub struct Cuts {
    pub num_sources: usize,
    /// A part starts at a multiple of this.
    pub batch: usize,
    /// The most sources in a part.
    pub most: usize,
}

/// A graph that has been made ready for one measure.
pub trait SourceSum: Send + Sync {
    /// What the sources add up for one node.
    type Total: Pod + AddAssign + Send;

    fn cuts(&self) -> Cuts;

    fn sum(&self, task: &Task, sources: Range<usize>) -> Result<Vec<Self::Total>>;

    /// The measure, from the totals of all the sources.
    fn scores(&self, totals: &[Self::Total]) -> Result<Vec<f64>>;

    fn compute(&self, task: &Task) -> Result<Vec<f64>> {
        self.scores(&self.sum(task, 0..self.cuts().num_sources)?)
    }
}
