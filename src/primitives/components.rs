//! Connected components, numbered from the largest down; ties go to the one with the earliest node.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::labels::number_by_size;
use crate::Result;
use crate::graph::{Adjacency, Graph, NO_NODE};
use crate::runtime::{Task, buffer};

/// So few arcs of each node already join most of a giant component (Sutton, Ben-Nun and Barak 2018).
const FIRST_ARCS: usize = 2;

/// Components that ignore direction, by a lock-free union-find. Near O(m) time.
pub fn weak_components(task: &Task, graph: &Graph) -> Result<Vec<u32>> {
    components_within(task, graph, |_, _| true)
}

/// The same, along only the edges that `keeps`, from either end.
pub fn components_within(task: &Task, graph: &Graph, keeps: impl Fn(usize, usize) -> bool + Sync) -> Result<Vec<u32>> {
    let arcs = graph.outgoing();
    // A parent is never above its child, so any value that a thread reads is still an ancestor.
    let parents = buffer::collect((0..graph.num_nodes() as u32).map(AtomicU32::new))?;
    let root = |mut node: u32| loop {
        let parent = parents[node as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            break parent;
        }
        parents[node as usize].store(grandparent, Relaxed);
        node = grandparent;
    };
    let link = |node: usize, neighbors: &[u32]| {
        let mut own = root(node as u32);
        for &neighbor in neighbors.iter().filter(|&&other| keeps(node, other as usize)) {
            let mut other = root(neighbor);
            while own != other {
                let (low, high) = (own.min(other), own.max(other));
                let linked = parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok();
                (own, other) = if linked { (low, low) } else { (root(low), root(high)) };
            }
        }
    };
    let split_row = |node: usize| arcs.row(node).split_at(arcs.degree(node).min(FIRST_ARCS));
    let each_node = |visit: &(dyn Fn(usize) + Sync)| {
        task.for_each(arcs.sweep_blocks(), |nodes| {
            nodes.for_each(visit);
            Ok(())
        })
    };
    each_node(&|node| link(node, split_row(node).0))?;
    // Most nodes are now with the end of a typical arc. Their other edges are seen from the far end, if they matter.
    let typical = arcs.neighbors.get(arcs.num_arcs() / 2).filter(|_| !graph.is_directed()).map(|&node| root(node));
    each_node(&|node| {
        if arcs.degree(node) > FIRST_ARCS && Some(root(node as u32)) != typical {
            link(node, split_row(node).1);
        }
    })?;
    let mut labels = buffer::zeroed(graph.num_nodes())?;
    task.fill(&mut labels, |node| root(node as u32))?;
    number_by_size(labels)
}

/// Strong components, by Tarjan's (1972) depth-first search with an explicit stack. O(m) time.
pub fn strong_components(task: &Task, arcs: &Adjacency) -> Result<Vec<u32>> {
    let num_nodes = arcs.num_nodes();
    let mut labels = buffer::filled(num_nodes, NO_NODE)?;
    // For a node on `unlabelled`: the lowest 1-based place on that stack that it is known to reach.
    let mut lowest = buffer::zeroed::<u32>(num_nodes)?;
    let mut unlabelled: Vec<u32> = buffer::with_capacity(num_nodes)?;
    let mut path = Vec::new();
    for start in 0..num_nodes {
        let mut entering = (lowest[start] == 0).then_some(start);
        loop {
            if let Some(node) = entering.take() {
                task.check()?;
                unlabelled.push(node as u32);
                lowest[node] = unlabelled.len() as u32;
                buffer::push(&mut path, (node, lowest[node], arcs.row(node)))?;
            }
            let Some((node, place, remaining)) = path.last_mut() else { break };
            match remaining.first().map(|&next| next as usize) {
                Some(next) if lowest[next] == 0 => entering = Some(next),
                Some(next) => {
                    if labels[next] == NO_NODE {
                        lowest[*node] = lowest[*node].min(lowest[next]);
                    }
                    *remaining = &remaining[1..];
                }
                None => {
                    if lowest[*node] == *place {
                        unlabelled
                            .drain(*place as usize - 1..)
                            .for_each(|member| labels[member as usize] = *node as u32);
                    }
                    path.pop();
                }
            }
        }
    }
    number_by_size(labels)
}
