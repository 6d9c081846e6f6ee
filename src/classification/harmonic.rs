//! The relational classifier's fixed point: each free node's distribution is the weighted mean of its
//! neighbours' (Zhu, Ghahramani and Lafferty 2003; Macskassy and Provost 2003).
//!
//! That is a positive definite system on the free nodes alone, solved for up to eight classes at a time. The
//! last class needs no solve, since the shares add up to 1.
//!
//! A node's error is at most the largest distance from any node to its neighbours' mean, times the expected
//! steps of a walk from it to a label. A rough solve bounds those steps first, and sets the tolerance.

use crate::graph::Adjacency;
use crate::linalg::{Row, Row4, Row8, System};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The error allowed in a share, rounding apart.
const TOLERANCE: f64 = 1e-7;
/// Rounding too is multiplied by the steps of a walk, and could then pass 1e-4.
const MAX_WALK_STEPS: f64 = 1e11;

fn failure() -> Error {
    Error::NoConvergence(
        "the relational classifier did not converge: some nodes are tied far more weakly to the labels than to \
         each other; narrow the range of the weights, or drop them"
            .into(),
    )
}

/// At least the expected steps from any free node to a label: twice a solution that is off by under a half.
fn longest_walk(task: &Task, system: &System) -> Result<f64> {
    let steps = system.solve(
        task,
        buffer::copy(system.diagonal)?,
        |residual, inverse| (2.0 * residual * inverse).powi(16),
        1.0,
    )?;
    let longest = 2.0 * steps.ok_or_else(failure)?.into_iter().fold(1.0, f64::max);
    if longest <= MAX_WALK_STEPS { Ok(longest) } else { Err(failure()) }
}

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
    let among_free = edges.induced(task, free)?;
    let strengths = among_free.per_node(task, |place| edges.strength(free[place] as usize))?;
    // Rounding costs extra steps, which a small system can afford.
    let max_steps = 10 * free.len() + 1000 + 200_000_000 / (free.len() + among_free.num_arcs() + 100);
    let system = System { edges: &among_free, diagonal: &strengths, coupling: 1.0, max_steps };
    let mut shares = buffer::zeroed::<f64>(free.len().saturating_mul(num_classes))?;
    let (tolerance, mut first) = (TOLERANCE / longest_walk(task, &system)?, 0);
    while first + 1 < num_classes && !free.is_empty() {
        let solve = match num_classes - 1 - first {
            1 => solve_classes::<f64>,
            2..=4 => solve_classes::<Row4>,
            _ => solve_classes::<Row8>,
        };
        first += solve(task, (edges, classes, free), (&system, tolerance), first, &mut shares)?;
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
    (system, tolerance): (&System, f64),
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
    let solution = system
        .solve(task, known, |residual, inverse| (residual * inverse).powi(2), tolerance.powi(2))?
        .ok_or_else(failure)?;
    for (row, solved) in shares.chunks_mut(num_classes).zip(solution) {
        row[first..].iter_mut().zip(solved.lanes()).for_each(|(share, value)| *share = value.clamp(0.0, 1.0));
    }
    Ok(R::LANES)
}
