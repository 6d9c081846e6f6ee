//! PageRank (Brin and Page 1998), for one restart distribution or for eight at a time.
//!
//! A dead end restarts like a teleport, so the ranks are proportional to the solution x of
//! `x = damping A^T D^-1 x + restart`. On an undirected graph that system is symmetric in `D^-1 x`, and
//! conjugate gradients need at most about a third of the products of power iteration. Directed or not, the
//! solver stops on the 1-norm of the residual, which does not loosen as the graph grows.

use super::directed_pagerank::DirectedWalk;
use crate::graph::{Adjacency, Graph};
use crate::linalg::{Row, Row8, System, sweep};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The ranks are within `2 TOLERANCE / (1 - damping)` of the truth, in the 1-norm.
const TOLERANCE: f64 = 1e-11;

/// `restart` sums to 1; without it, every node is equally likely.
pub fn pagerank(task: &Task, graph: &Graph, damping: f64, restart: Option<&[f64]>) -> Result<Vec<f64>> {
    let num_nodes = graph.num_nodes();
    task.stage("PageRank", 0);
    match restart {
        Some(restart) if restart.len() == num_nodes => solve(task, graph, damping, restart),
        Some(_) => Err(Error::Invalid("each node needs one restart probability".into())),
        None => solve(task, graph, damping, &buffer::filled(num_nodes, (num_nodes as f64).recip())?),
    }
}

/// The ranks for each set of nodes to restart from, one set after another.
pub fn personalized_pagerank(task: &Task, graph: &Graph, damping: f64, sets: &[&[u32]]) -> Result<Vec<f64>> {
    let num_nodes = graph.num_nodes();
    let mut ranks = buffer::zeroed::<f64>(num_nodes.saturating_mul(sets.len()))
        .map_err(|error| error.or_instead("pass fewer source sets at a time"))?;
    task.stage("PageRank", sets.len());
    graph.incoming(task)?;
    // Threads take whole batches if a graph is too small to share.
    let (outer, inner) =
        if graph.outgoing().num_arcs() < 1 << 20 { (*task, task.serial()) } else { (task.serial(), task.silent()) };
    outer.for_each(
        sets.chunks(Row8::LANES).zip(ranks.chunks_mut(Row8::LANES * num_nodes.max(1))),
        |(sets, ranks)| {
            let mut restart = buffer::zeroed::<Row8>(num_nodes)?;
            for (lane, set) in sets.iter().enumerate() {
                let mut set = buffer::copy(set)?;
                set.sort_unstable();
                set.dedup();
                for &node in &set {
                    restart[node as usize].lanes_mut()[lane] = (set.len() as f64).recip();
                }
            }
            let rows = solve(&inner, graph, damping, &restart)?;
            for (lane, column) in ranks.chunks_mut(num_nodes).enumerate() {
                column.iter_mut().zip(&rows).for_each(|(rank, row)| *rank = row.lane(lane));
            }
            task.advance(sets.len());
            Ok(())
        },
    )?;
    Ok(ranks)
}

fn solve<R: Row>(task: &Task, graph: &Graph, damping: f64, restart: &[R]) -> Result<Vec<R>> {
    let outgoing = graph.outgoing();
    let strengths = outgoing.per_node(task, |node| outgoing.strength(node))?;
    // Twice what power iteration can need.
    let max_steps = (2.0 * (TOLERANCE / 2.0).ln() / damping.ln()) as usize + 100;
    let ranks = if graph.is_directed() {
        DirectedWalk::new(task, graph.incoming(task)?, strengths, damping, restart)?.ranks(TOLERANCE, max_steps)?
    } else {
        undirected_ranks(task, outgoing, strengths, damping, restart, max_steps)?
    };
    let mut ranks =
        ranks.ok_or_else(|| Error::NoConvergence(format!("PageRank did not converge in {max_steps} steps")))?;
    let [total] = sweep(task, outgoing, [&mut ranks[..]], |_, [ranks]| {
        let mut total = R::zeroed();
        for rank in ranks {
            *rank = R::from_fn(|lane| rank.lane(lane).abs());
            total.add(|lane| rank.lane(lane));
        }
        [total]
    })?;
    ranks.iter_mut().for_each(|rank| *rank = R::from_fn(|lane| rank.lane(lane) / total.lane(lane)));
    Ok(ranks)
}

/// Solves `(D - damping A) y = restart`, and returns `D y`. Any D serves an isolated node.
fn undirected_ranks<R: Row>(
    task: &Task,
    edges: &Adjacency,
    mut diagonal: Vec<f64>,
    damping: f64,
    restart: &[R],
    max_steps: usize,
) -> Result<Option<Vec<R>>> {
    let typical = diagonal.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    diagonal.iter_mut().filter(|strength| **strength == 0.0).for_each(|strength| *strength = typical);
    let system = System { edges, diagonal: &diagonal, coupling: damping, max_steps };
    let mut ranks = system.solve(task, buffer::copy(restart)?, |residual, _| residual.abs(), TOLERANCE)?;
    for (rank, strength) in ranks.iter_mut().flatten().zip(diagonal) {
        *rank = R::from_fn(|lane| rank.lane(lane) * strength);
    }
    Ok(ranks)
}
