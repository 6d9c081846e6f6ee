//! The relational classifier's fixed point: each free node's distribution is the weighted mean of its
//! neighbours' (Zhu, Ghahramani and Lafferty 2003; Macskassy and Provost 2003).
//!
//! That is a positive definite system on the free nodes alone, solved for eight classes at a time. The
//! last class needs no solve, since the shares add up to 1.

use crate::graph::Adjacency;
use crate::linalg::{Row, Row8, System};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// No node is further than this from the mean of its neighbours.
const TOLERANCE: f64 = 1e-9;

/// A row of `num_classes` for each of the `free` nodes, from each of which a path leads to a node whose
/// entry in `classes` is not negative.
pub fn harmonic_distributions(
    task: &Task,
    edges: &Adjacency,
    classes: &[i64],
    num_classes: usize,
    free: &[u32],
) -> Result<Vec<f64>> {
    task.stage("classification", 0);
    let keep = |weight: f64| weight;
    let among_free = edges.renamed(task, free, edges.weights.as_ref().map(|_| &keep as _))?;
    let strengths = among_free.per_node(task, |place| edges.strength(free[place] as usize))?;
    let max_steps = 10 * free.len() + 1000;
    let system = System { edges: &among_free, diagonal: &strengths, coupling: 1.0, max_steps };
    let mut shares = buffer::zeroed::<f64>(free.len().saturating_mul(num_classes))?;
    let mut first = 0;
    while first + 1 < num_classes && !free.is_empty() {
        let solve = if num_classes - first <= 3 { solve_classes::<f64> } else { solve_classes::<Row8> };
        first += solve(task, (edges, classes, free), &system, first, &mut shares)?;
    }
    for row in shares.chunks_mut(num_classes) {
        row[num_classes - 1] = (1.0 - row[..num_classes - 1].iter().sum::<f64>()).max(0.0);
    }
    Ok(shares)
}

/// Fills the columns from `first` on that one solve covers, and returns their number.
fn solve_classes<R: Row>(
    task: &Task,
    (edges, classes, free): (&Adjacency, &[i64], &[u32]),
    system: &System,
    first: usize,
    shares: &mut [f64],
) -> Result<usize> {
    let num_classes = shares.len() / free.len();
    let known = system.edges.per_node(task, |place| {
        let mut weights = R::zeroed();
        for arc in edges.arcs(free[place] as usize) {
            let lane = (classes[edges.neighbors[arc] as usize] as usize).wrapping_sub(first);
            weights.lanes_mut()[lane % R::LANES] += edges.weight(arc) * f64::from(lane < R::LANES);
        }
        weights
    })?;
    let solution =
        system.solve(task, known, |residual, inverse| (residual * inverse).powi(2), TOLERANCE * TOLERANCE)?;
    let solution = solution.ok_or_else(|| Error::NoConvergence("the relational classifier did not converge".into()))?;
    for (row, solved) in shares.chunks_mut(num_classes).zip(solution) {
        row[first..].iter_mut().zip(solved.lanes()).for_each(|(share, value)| *share = value.clamp(0.0, 1.0));
    }
    Ok(R::LANES)
}
