//! PageRank (Brin and Page 1998), for one restart distribution or for eight at a time.
//!
//! A dead end restarts like a teleport, so the ranks are proportional to the solution x of
//! `x = damping A^T D^-1 x + restart`. On an undirected graph that system is symmetric in `D^-1 x`, and
//! conjugate gradients need at most about a third of the products of power iteration. Both stop on the
//! 1-norm of the residual, which does not loosen as the graph grows.

use crate::graph::{Adjacency, Graph};
use crate::linalg::{RepeatedProduct, Row, Row8, System, sweep};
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

/// The ranks for each set of distinct nodes to restart from, one set after another.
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
                set.iter().for_each(|&node| restart[node as usize].lanes_mut()[lane] = (set.len() as f64).recip());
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
    let solver = Solver { task, incoming: graph.incoming(task)?, strengths, damping, restart, max_steps };
    let ranks = if graph.is_directed() { solver.power_iteration()? } else { solver.conjugate_gradients()? };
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

struct Solver<'a, R> {
    task: &'a Task<'a>,
    incoming: &'a Adjacency,
    strengths: Vec<f64>,
    damping: f64,
    restart: &'a [R],
    max_steps: usize,
}

fn has_converged<R: Row>(residual: R) -> bool {
    (0..R::LANES).all(|lane| residual.lane(lane) <= TOLERANCE)
}

impl<R: Row> Solver<'_, R> {
    fn vector(&self) -> Result<Vec<R>> {
        buffer::zeroed(self.restart.len())
    }

    fn power_iteration(&self) -> Result<Option<Vec<R>>> {
        let Self { task, incoming, damping, restart, .. } = *self;
        // A node's share is what it sends along each unit of weight.
        let (mut ranks, mut shares, mut next_shares) = (self.vector()?, self.vector()?, self.vector()?);
        let (mut product, mut walking) = (RepeatedProduct::new(task, incoming)?, R::zeroed());
        for _ in 0..self.max_steps {
            let restarting = R::from_fn(|lane| 1.0 - damping * walking.lane(lane));
            product.prepare(task, &shares)?;
            let change;
            [change, walking] = sweep(
                task,
                incoming,
                [&mut ranks[..], &mut next_shares[..]],
                #[inline(always)]
                |nodes, [ranks, next_shares]| {
                    let [mut change, mut walking] = [R::zeroed(); 2];
                    for ((node, rank), share) in nodes.zip(ranks).zip(next_shares) {
                        let (arriving, strength) = (product.entry(node, &shares), self.strengths[node]);
                        let new = R::from_fn(|lane| {
                            damping * arriving.lane(lane) + restarting.lane(lane) * restart[node].lane(lane)
                        });
                        change.add(|lane| (new.lane(lane) - rank.lane(lane)).abs());
                        *rank = new;
                        let (walks, per_weight) = if strength > 0.0 { (1.0, strength.recip()) } else { (0.0, 0.0) };
                        walking.add(|lane| walks * new.lane(lane));
                        *share = R::from_fn(|lane| per_weight * new.lane(lane));
                    }
                    [change, walking]
                },
            )?;
            std::mem::swap(&mut shares, &mut next_shares);
            task.advance(1);
            if has_converged(change) {
                return Ok(Some(ranks));
            }
        }
        Ok(None)
    }

    /// Solves `(D - damping A) y = restart`, and returns `D y`. Any D serves an isolated node.
    fn conjugate_gradients(&self) -> Result<Option<Vec<R>>> {
        let Self { task, incoming: edges, damping, .. } = *self;
        let typical = self.strengths.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let diagonal =
            buffer::collect(self.strengths.iter().map(|&strength| if strength > 0.0 { strength } else { typical }))?;
        let system = System { edges, diagonal: &diagonal, coupling: damping, max_steps: self.max_steps };
        let mut ranks = system.solve(task, buffer::copy(self.restart)?, |residual, _| residual.abs(), TOLERANCE)?;
        for (rank, strength) in ranks.iter_mut().flatten().zip(diagonal) {
            *rank = R::from_fn(|lane| rank.lane(lane) * strength);
        }
        Ok(ranks)
    }
}
