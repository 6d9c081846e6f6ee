//! The chance that a random walk is back at its start after each number of steps. O(nm) time a step.

use fearless_simd::dispatch;

use crate::Result;
use crate::graph::Adjacency;
use crate::linalg::{Row, Row8, neighbor_sum};
use crate::runtime::{Task, buffer, ranges};

/// The diagonal of `(D^-1 A)^t` for `t` in `1..=steps`, one after another. It is zero at an isolated node.
pub fn return_probabilities(task: &Task, edges: &Adjacency, steps: usize) -> Result<Vec<f64>> {
    let num_nodes = edges.num_nodes();
    task.stage("return probabilities", num_nodes);
    let inverses =
        edges.per_node(task, |node| if edges.degree(node) == 0 { 0.0 } else { edges.strength(node).recip() })?;
    let mut by_batch = buffer::zeroed::<Row8>(num_nodes.div_ceil(Row8::LANES).saturating_mul(steps))?;
    let make_scratch = || Ok([buffer::zeroed::<Row8>(num_nodes)?, buffer::zeroed(num_nodes)?]);
    task.for_each_with(
        ranges(num_nodes, Row8::LANES).zip(by_batch.chunks_mut(steps.max(1))),
        make_scratch,
        |[chances, next], (starts, results)| {
            (0..)
                .zip(&mut *chances)
                .for_each(|(node, row)| *row = Row8::from_fn(|lane| f64::from(node == starts.start + lane)));
            for result in results {
                task.check()?;
                dispatch!(task.simd, _ => for (node, (next, inverse)) in next.iter_mut().zip(&inverses).enumerate() {
                    let sum = neighbor_sum(edges, node, chances);
                    *next = Row8::from_fn(|lane| inverse * sum.lane(lane));
                });
                std::mem::swap(chances, next);
                *result = Row8::from_fn(|lane| chances.get(starts.start + lane).map_or(0.0, |row| row.lane(lane)));
            }
            task.advance(starts.len());
            Ok(())
        },
    )?;
    let entry = |index: usize| (index / num_nodes, index % num_nodes);
    buffer::collect(
        (0..num_nodes * steps)
            .map(entry)
            .map(|(step, node)| by_batch[node / Row8::LANES * steps + step].lane(node % Row8::LANES)),
    )
}
