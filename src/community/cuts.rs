//! What every measure of a partition is made from.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

/// A value for each part.
pub struct PartTotals {
    /// The weight of its edges to other parts.
    pub leaving: Vec<f64>,
    pub volumes: Vec<f64>,
    pub sizes: Vec<i64>,
}

/// The weight of a node's edges to other parts, and of all its edges.
fn node_totals(edges: &Adjacency, parts: &[u32], node: usize) -> [f64; 2] {
    let own = parts[node];
    let leaves = edges.row(node).iter().map(|&neighbor| parts[neighbor as usize] != own);
    match &edges.weights {
        Some(weights) => leaves
            .zip(&weights[edges.arcs(node)])
            .fold([0.0; 2], |[leaving, all], (leaves, weight)| [leaving + f64::from(leaves) * weight, all + weight]),
        None => [f64::from(leaves.map(u32::from).sum::<u32>()), edges.degree(node) as f64],
    }
}

/// Covers the parts up to the highest in use, and at least `min_parts`.
pub fn part_totals(task: &Task, edges: &Adjacency, parts: &[u32], min_parts: usize) -> Result<PartTotals> {
    let num_parts = parts.iter().copied().max().map_or(0, |last| last as usize + 1).max(min_parts);
    let (leaving, volumes) = (buffer::zeroed(num_parts)?, buffer::zeroed(num_parts)?);
    let mut totals = PartTotals { leaving, volumes, sizes: buffer::zeroed(num_parts)? };
    for (&part, [leaving, strength]) in parts.iter().zip(edges.per_node(task, |node| node_totals(edges, parts, node))?)
    {
        totals.leaving[part as usize] += leaving;
        totals.volumes[part as usize] += strength;
        totals.sizes[part as usize] += 1;
    }
    Ok(totals)
}
