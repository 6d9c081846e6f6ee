//! What the length of an arc is.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::Task;

/// How long a path is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    Hops,
    Weight,
    InverseWeight,
}

impl Metric {
    /// The subgraph on `order`, renamed as by [`Adjacency::renamed`], with lengths for weights.
    pub fn lengths(self, task: &Task, arcs: &Adjacency, order: &[u32]) -> Result<Adjacency> {
        let renamed = match self {
            Self::Hops => arcs.renamed(task, order, None)?,
            Self::Weight => arcs.renamed(task, order, Some(&|weight| weight))?,
            Self::InverseWeight => arcs.renamed(task, order, Some(&f64::recip))?,
        };
        let total_length: f64 = renamed.weights.iter().flatten().sum();
        if !(total_length * order.len() as f64).is_finite() {
            return Err(crate::Error::Overflow("path lengths are too large for a float; rescale the weights".into()));
        }
        Ok(renamed)
    }
}
