//! The total weight of the walks of each length that leave a node. O(m) time a step.

use crate::graph::Adjacency;
use crate::linalg::{neighbor_sum, sweep};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The vectors `A^t 1` for `t` in `1..=steps`, one after another.
pub fn walk_counts(task: &Task, arcs: &Adjacency, steps: usize) -> Result<Vec<f64>> {
    let num_nodes = arcs.num_nodes();
    task.stage("walk counts", steps);
    let mut counts =
        buffer::zeroed::<f64>(num_nodes.saturating_mul(steps)).map_err(|error| error.or_instead("take fewer steps"))?;
    let ones = buffer::filled(num_nodes, 1.0)?;
    let mut shorter = &ones[..];
    for (step, longer) in (1..).zip(counts.chunks_mut(num_nodes.max(1))) {
        sweep(task, arcs, [longer], |nodes, [longer]| {
            nodes.zip(longer).for_each(|(node, count)| *count = neighbor_sum(arcs, node, shorter));
            []
        })?;
        if longer.contains(&f64::INFINITY) {
            return Err(Error::Overflow(format!("walks of {step} steps are too many for a float; take fewer steps")));
        }
        shorter = longer;
        task.advance(1);
    }
    Ok(counts)
}
