//! The Laplacian as sparse rows.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::Task;

/// `D - A`, with ascending rows. That of an isolated node is empty.
pub fn laplacian(task: &Task, edges: &Adjacency) -> Result<Adjacency> {
    let lengths = (0..edges.num_nodes()).map(|node| edges.degree(node) + usize::from(edges.degree(node) > 0));
    let mut matrix = Adjacency::with_degrees(lengths, true)?;
    matrix.fill_rows(task, |node, columns, values| {
        let mut diagonal = 0;
        for (place, arc) in edges.arcs(node).enumerate() {
            let is_above = edges.neighbors[arc] as usize > node;
            let slot = place + usize::from(is_above);
            (columns[slot], values[slot]) = (edges.neighbors[arc], -edges.weight(arc));
            diagonal += usize::from(!is_above);
        }
        if !columns.is_empty() {
            (columns[diagonal], values[diagonal]) = (node as u32, edges.strength(node));
        }
    })?;
    Ok(matrix)
}
