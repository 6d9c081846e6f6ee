//! Eigenvector centrality: the all-ones vector projected on the top eigenspace of A, at unit length.
//!
//! Each connected component has one positive eigenvector. Components that share the largest eigenvalue
//! share the result, and the others get exact zeros. Most of those are ruled out by a bound, unsolved.

use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::linalg::{top_eigenpair, top_eigenpair_from};
use crate::primitives::components::weak_components;
use crate::primitives::labels::members;
use crate::runtime::{Task, buffer};

/// Eigenvalues this close, relatively, count as equal.
const TIE: f64 = 1e-12;

pub fn eigenvector_centrality(task: &Task, graph: &Graph) -> Result<Vec<f64>> {
    let (edges, num_nodes) = (graph.outgoing(), graph.num_nodes());
    if edges.num_arcs() == 0 {
        return buffer::filled(num_nodes, (num_nodes as f64).sqrt().recip());
    }
    task.stage("eigenvector centrality", 0);
    let components = members(&weak_components(task, graph)?)?;
    let mut centrality = if components.num_nodes() == 1 {
        top_eigenpair(task, edges)?.1
    } else {
        project_on_components(task, edges, &components)?
    };
    // Rounding can leave an entry that should be tiny just below zero.
    centrality.iter_mut().for_each(|entry| *entry = entry.abs());
    Ok(centrality)
}

/// A component that is nearly the whole graph is solved in place, unless the rest would set the scale of the weights.
fn solve_component(task: &Task, edges: &Adjacency, nodes: &[u32], places: &[u32]) -> Result<(f64, Vec<f64>)> {
    if 10 * nodes.len() < 9 * edges.num_nodes() || edges.weights.is_some() {
        return top_eigenpair(task, &edges.component(task, nodes, places)?);
    }
    let mut start = buffer::zeroed(edges.num_nodes())?;
    nodes.iter().for_each(|&node| start[node as usize] = (nodes.len() as f64).sqrt().recip());
    let (value, vector) = top_eigenpair_from(task, edges, start)?;
    Ok((value, buffer::collect(nodes.iter().map(|&node| vector[node as usize]))?))
}

fn project_on_components(task: &Task, edges: &Adjacency, components: &Adjacency) -> Result<Vec<f64>> {
    let mut places = buffer::zeroed::<u32>(edges.num_nodes())?;
    for component in 0..components.num_nodes() {
        (0..).zip(components.row(component)).for_each(|(place, &node)| places[node as usize] = place);
    }
    let (mut top_value, mut solved) = (f64::MIN_POSITIVE, Vec::new());
    for nodes in (0..components.num_nodes()).map(|component| components.row(component)) {
        // No eigenvalue exceeds the largest row sum.
        if nodes.iter().any(|&node| edges.strength(node as usize) >= top_value * (1.0 - TIE)) {
            let (value, vector) = solve_component(task, edges, nodes, &places)?;
            top_value = top_value.max(value);
            buffer::push(&mut solved, (value, nodes, vector))?;
        }
    }
    solved.retain(|(value, ..)| *value >= top_value * (1.0 - TIE));
    let overlap = |vector: &[f64]| vector.iter().sum::<f64>();
    let length = solved.iter().map(|(.., vector)| overlap(vector).powi(2)).sum::<f64>().sqrt();
    let mut centrality = buffer::zeroed(edges.num_nodes())?;
    for (_, nodes, vector) in solved {
        let share = overlap(&vector) / length;
        nodes.iter().zip(vector).for_each(|(&node, entry)| centrality[node as usize] = share * entry);
    }
    Ok(centrality)
}
