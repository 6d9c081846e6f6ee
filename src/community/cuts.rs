//! What every measure of a partition is made from.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::Task;

/// For each node, the weight of its edges to other parts.
pub fn weight_leaving(task: &Task, edges: &Adjacency, parts: &[u32]) -> Result<Vec<f64>> {
    edges.per_node(task, |node| {
        let leaves = edges.row(node).iter().map(|&neighbor| parts[neighbor as usize] != parts[node]);
        match &edges.weights {
            Some(weights) => {
                leaves.zip(&weights[edges.arcs(node)]).map(|(leaves, weight)| f64::from(leaves) * weight).sum()
            }
            None => f64::from(leaves.map(u32::from).sum::<u32>()),
        }
    })
}
