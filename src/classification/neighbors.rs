//! What iterative classification asks of the graph in each round.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

const CHUNK_NODES: usize = 1024;

/// For each of `nodes`, the share of its edges' weight that leads to each class.
pub fn class_shares(
    task: &Task,
    edges: &Adjacency,
    classes: &[u32],
    num_classes: usize,
    nodes: &[u32],
) -> Result<Vec<f64>> {
    let mut shares = buffer::zeroed::<f64>(nodes.len() * num_classes)?;
    task.for_each(nodes.chunks(CHUNK_NODES).zip(shares.chunks_mut(CHUNK_NODES * num_classes)), |(nodes, rows)| {
        for (&node, row) in nodes.iter().zip(rows.chunks_exact_mut(num_classes)) {
            for arc in edges.arcs(node as usize) {
                row[classes[edges.neighbors[arc] as usize] as usize] += edges.weight(arc);
            }
            let total = row.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            row.iter_mut().for_each(|share| *share /= total);
        }
        Ok(())
    })?;
    Ok(shares)
}

/// Whether each node of the graph is a neighbour of one of `nodes`.
pub fn is_adjacent(task: &Task, edges: &Adjacency, nodes: &[u32]) -> Result<Vec<bool>> {
    let mut is_adjacent = buffer::filled(edges.num_nodes(), false)?;
    for chunk in nodes.chunks(CHUNK_NODES) {
        task.check()?;
        for &node in chunk {
            edges.row(node as usize).iter().for_each(|&neighbor| is_adjacent[neighbor as usize] = true);
        }
    }
    Ok(is_adjacent)
}
