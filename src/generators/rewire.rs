//! A random simple graph with the same degrees, by edge swaps (Maslov and Sneppen 2002). O(n + m) time a round.
//!
//! Each round deals the nodes into random groups, and the edges into a bucket for each pair of groups. A swap of two
//! edges in a bucket makes two that belong there too, so buckets are swept side by side, each in the cache.

use super::swaps::{Ends, Swapper};
use crate::Result;
use crate::graph::{BuildOptions, EdgeRows, Graph, Piece};
use crate::runtime::random::{SplitMix, mix};
use crate::runtime::{Task, buffer};

const BUCKET_EDGES: usize = 1 << 14;
const MAX_GROUPS: usize = 48;
/// Where few swaps succeed, as beside a hub, there are up to this many times more rounds to make up for it.
const MAX_EXTRA_EFFORT: f64 = 10.0;

/// Makes about `swaps_per_edge` swaps for each edge. Arcs keep their in-degrees and out-degrees. Weights are dropped.
pub fn rewire(task: &Task, graph: &Graph, swaps_per_edge: usize, seed: u64) -> Result<Graph> {
    // Nearly every swap fails in a dense graph, but its gaps have fixed degrees too.
    let num_nodes = graph.num_nodes();
    if 2 * graph.outgoing().num_arcs() > num_nodes * num_nodes.saturating_sub(1) {
        return complement(task, &rewire(task, &complement(task, graph)?, swaps_per_edge, seed)?);
    }
    let mut pieces = edges_by_source(task, graph, |source, ends| {
        let targets = &graph.outgoing().neighbors[graph.edge_arcs(source)];
        buffer::reserve(ends, targets.len())?;
        ends.extend(targets.iter().map(|&target| [source as u32, target]));
        Ok(())
    })?;
    let num_groups = ((graph.num_edges() / BUCKET_EDGES).isqrt() + 1).min(MAX_GROUPS);
    let round = |number: usize| Round {
        num_groups,
        directed: graph.is_directed(),
        seed: SplitMix::new(seed, number as u64).bits(),
    };

    // The count of rounds is fixed after the first: stopping at a count of swaps would favour graphs that allow many.
    let made = round(0).run(task, &mut pieces)?;
    let effort = (graph.num_edges() as f64 / made.max(1) as f64).min(MAX_EXTRA_EFFORT);
    let num_rounds = (swaps_per_edge as f64 * effort).round() as usize;
    task.stage("rewiring", num_rounds.saturating_sub(1));
    for number in 1..num_rounds {
        round(number).run(task, &mut pieces)?;
        task.advance(1);
    }
    with_edges(task, graph, pieces)
}

/// What `list` appends for each node.
fn edges_by_source(
    task: &Task,
    graph: &Graph,
    list: impl Fn(usize, &mut Vec<[u32; 2]>) -> Result<()> + Sync,
) -> Result<Vec<Piece>> {
    task.map(graph.outgoing().sweep_blocks(), |mut sources| {
        let mut piece = Piece::default();
        sources.try_for_each(|source| list(source, &mut piece.ends))?;
        Ok(piece)
    })
}

fn with_edges(task: &Task, graph: &Graph, pieces: Vec<Piece>) -> Result<Graph> {
    let options = BuildOptions { directed: graph.is_directed(), ..BuildOptions::default() };
    Ok(EdgeRows { num_nodes: graph.num_nodes(), weighted: false, pieces }.build(task, options)?.0)
}

fn complement(task: &Task, graph: &Graph) -> Result<Graph> {
    let pieces = edges_by_source(task, graph, |source, ends| {
        let mut present = graph.outgoing().neighbors[graph.edge_arcs(source)].iter().peekable();
        let first = if graph.is_directed() { 0 } else { source as u32 };
        (first..graph.num_nodes() as u32)
            .filter(|target| present.next_if_eq(&target).is_none() && *target as usize != source)
            .try_for_each(|target| buffer::push(ends, [source as u32, target]))
    })?;
    with_edges(task, graph, pieces)
}

struct Round {
    num_groups: usize,
    directed: bool,
    seed: u64,
}

/// Edges in the order of their buckets, and where each bucket starts.
struct Dealt {
    edges: Vec<[u32; 2]>,
    starts: Vec<usize>,
}

impl Round {
    /// Leaves a piece for each bucket, and returns the number of swaps made.
    fn run(&self, task: &Task, pieces: &mut Vec<Piece>) -> Result<usize> {
        let dealt = task.map(pieces.drain(..).filter(|piece| !piece.ends.is_empty()), |piece| self.deal(piece.ends))?;
        pieces.resize_with(self.num_groups.pow(2), Piece::default);
        let make_scratch = || Ok((Swapper::default(), 0));
        let buckets = pieces.iter_mut().enumerate();
        let scratch = task.for_each_with(buckets, make_scratch, |(swapper, made), (bucket, piece)| {
            let parts = || dealt.iter().map(|dealt| &dealt.edges[dealt.starts[bucket]..dealt.starts[bucket + 1]]);
            piece.ends = buffer::with_capacity(parts().map(<[_]>::len).sum())?;
            parts().for_each(|part| piece.ends.extend_from_slice(part));
            let is_within_a_group = bucket / self.num_groups == bucket % self.num_groups;
            let ends = if is_within_a_group && !self.directed { Ends::Unordered } else { Ends::Ordered };
            *made += swapper.sweep(task, &mut piece.ends, ends, SplitMix::new(self.seed, bucket as u64))?;
            Ok(())
        })?;
        Ok(scratch.iter().map(|(_, made)| made).sum())
    }

    #[inline(always)]
    fn group(&self, node: u32) -> usize {
        ((mix(self.seed ^ u64::from(node)) >> 32) as usize * self.num_groups) >> 32
    }

    /// A counting sort. An undirected edge is turned to start in the lower of its groups.
    fn deal(&self, mut edges: Vec<[u32; 2]>) -> Result<Dealt> {
        let mut starts = vec![0; self.num_groups.pow(2) + 1];
        let buckets = buffer::collect(edges.iter_mut().map(|edge| {
            let groups = edge.map(|node| self.group(node));
            let turned = usize::from(!self.directed && groups[0] > groups[1]);
            *edge = [edge[turned], edge[1 - turned]];
            let bucket = groups[turned] * self.num_groups + groups[1 - turned];
            starts[bucket] += 1;
            bucket as u16
        }))?;
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut sorted = buffer::zeroed(edges.len())?;
        for (edge, bucket) in edges.into_iter().zip(buckets) {
            starts[usize::from(bucket)] -= 1;
            sorted[starts[usize::from(bucket)]] = edge;
        }
        Ok(Dealt { edges: sorted, starts })
    }
}
