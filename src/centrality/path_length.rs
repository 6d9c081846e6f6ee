//! The mean number of hops between connected nodes, by bit-parallel search. O(nm) time at worst.

use fearless_simd::dispatch;

use super::Sample;
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::bit_bfs::{BitSearch, Observer, SourceSet, WideSet, batch_size};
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
    if batch_size(task, sources.len(), WideSet::CAPACITY) <= u64::CAPACITY {
        mean_hops::<u64>(task, &arcs, &sources)
    } else {
        mean_hops::<WideSet>(task, &arcs, &sources)
    }
}

fn mean_hops<B: SourceSet>(task: &Task, arcs: &Adjacency, sources: &[u32]) -> Result<f64> {
    let make_scratch = || Ok((BitSearch::<B>::new(arcs.num_nodes())?, Totals::default()));
    let scratch = task.for_each_with(
        sources.chunks(batch_size(task, sources.len(), B::CAPACITY)),
        make_scratch,
        |(search, totals), sources| {
            dispatch!(task.simd, simd => search.run(simd, task, (arcs, arcs), sources, totals))?;
            task.advance(sources.len());
            Ok(())
        },
    )?;
    let pairs: u64 = scratch.iter().map(|(_, totals)| totals.pairs).sum();
    let hops: u128 = scratch.iter().map(|(_, totals)| totals.hops).sum();
    Ok(hops as f64 / pairs.max(1) as f64)
}
