//! Triangles at each node, in O(m x degeneracy) time.
//!
//! Edges point from the end of lower degree to the higher (Chiba and Nishizeki 1985), so no list is
//! long, and each triangle is met once, at its lowest node.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

/// Keeps the arcs of an undirected graph that lead to a higher (degree, position).
pub fn orient_by_degree(task: &Task, edges: &Adjacency) -> Result<Adjacency> {
    let degrees = edges.per_node(task, |node| edges.degree(node) as u32)?;
    let rank = |node: u32| u64::from(degrees[node as usize]) << 32 | u64::from(node);
    let kept = task.map(edges.sweep_blocks(), |nodes| {
        let mut neighbors = buffer::zeroed::<u32>(edges.offsets[nodes.end] - edges.offsets[nodes.start] + 1)?;
        let mut len = 0;
        let ends = buffer::collect(nodes.map(|node| {
            let own = rank(node as u32);
            for &neighbor in edges.row(node) {
                neighbors[len] = neighbor;
                len += usize::from(rank(neighbor) > own);
            }
            len
        }))?;
        neighbors.truncate(len);
        neighbors.shrink_to_fit();
        Ok((ends, neighbors))
    })?;
    let mut offsets = buffer::with_capacity(edges.offsets.len())?;
    let mut neighbors = buffer::with_capacity(edges.num_arcs() / 2)?;
    offsets.push(0);
    for (ends, block) in kept {
        offsets.extend(ends.iter().map(|end| neighbors.len() + end));
        neighbors.extend(block);
    }
    Ok(Adjacency { offsets, neighbors, weights: None })
}

pub fn triangles(task: &Task, edges: &Adjacency) -> Result<Vec<i64>> {
    let num_nodes = edges.num_nodes();
    task.stage("triangles", num_nodes);
    let higher = orient_by_degree(task, edges)?;
    let make_scratch = || Ok((buffer::zeroed::<i64>(num_nodes)?, buffer::zeroed::<u32>(num_nodes)?));
    let scratch = task.for_each_with(higher.blocks(1 << 12), make_scratch, |(counts, hits), nodes| {
        task.advance(nodes.len());
        let hits = &mut hits[..];
        for lowest in nodes {
            // `hits` is zero outside the row, and within it one more than the triangles topped by that node.
            let row = higher.row(lowest);
            row.iter().for_each(|&node| hits[node as usize] = 1);
            for (arc, &middle) in higher.arcs(lowest).zip(row) {
                higher.prefetch_rows(&higher.neighbors, arc);
                let mut closed = 0;
                for &top in higher.row(middle as usize) {
                    let hit = u32::from(hits[top as usize] > 0);
                    hits[top as usize] += hit;
                    closed += hit;
                }
                if closed > 0 {
                    counts[lowest] += i64::from(closed);
                    counts[middle as usize] += i64::from(closed);
                }
            }
            for &top in row {
                let topped = std::mem::take(&mut hits[top as usize]) - 1;
                if topped > 0 {
                    counts[top as usize] += i64::from(topped);
                }
            }
        }
        Ok(())
    })?;
    let mut total = buffer::zeroed(num_nodes)?;
    task.fill(&mut total, |node| scratch.iter().map(|(counts, _)| counts[node]).sum())?;
    Ok(total)
}
