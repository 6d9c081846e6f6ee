//! The mean number of hops between connected nodes, by bit-parallel search. O(nm) time at worst.

use super::Sample;
use crate::Result;
use crate::graph::Graph;
use crate::primitives::bit_bfs::{Observer, SourceSet, WideSet, search_from_all};
use crate::primitives::locality::batch_order;
use crate::runtime::{Task, buffer, random};

/// Over the ordered pairs found so far. The hops of a path of four million nodes add up to more than 2^64.
#[derive(Default)]
struct Totals {
    pairs: u64,
    hops: u128,
    level: u32,
}

impl<B> Observer<B> for Totals {
    fn begin_level(&mut self, hops: u32) {
        self.level = hops;
    }

    #[inline(always)]
    fn reach(&mut self, _: usize, _: B, count: u32) {
        self.pairs += u64::from(count);
        self.hops += u128::from(u64::from(count) * u64::from(self.level));
    }
}

/// For an undirected graph; zero if it has no edges. A sample is drawn from the nodes that have neighbours.
pub fn average_path_length(task: &Task, graph: &Graph, sample: Option<Sample>) -> Result<f64> {
    let is_isolated = graph.outgoing().per_node(task, |node| graph.outgoing().degree(node) == 0)?;
    let order = batch_order(task, graph, WideSet::CAPACITY, is_isolated)?;
    let chosen = sample.map(|sample| random::choose(order.len(), sample.size, sample.seed)).transpose()?;
    let is_source = |&place: &u32| chosen.as_ref().is_none_or(|chosen| chosen[place as usize]);
    let sources = buffer::collect((0..order.len() as u32).filter(is_source))?;
    task.stage("path lengths", sources.len());
    let arcs = graph.outgoing().renamed(task, &order, None)?;
    let parts = search_from_all(task, (&arcs, &arcs), &sources, || Ok(Totals::default()))?;
    let pairs: u64 = parts.iter().map(|totals| totals.pairs).sum();
    let hops: u128 = parts.iter().map(|totals| totals.hops).sum();
    Ok(hops as f64 / pairs.max(1) as f64)
}
