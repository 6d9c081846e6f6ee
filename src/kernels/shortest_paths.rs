//! Counts the pairs of connected nodes by their colours and their distance (Borgwardt and Kriegel 2005).
//!
//! One search serves 64 sources, and all those of one colour that reach a node together are counted by
//! one population count. Memory is linear in the distinct (colour, colour, hops) triples.

use std::collections::HashMap;

use fearless_simd::dispatch;
use foldhash::fast::RandomState;

use crate::graph::Graph;
use crate::primitives::bit_bfs::{BitSearch, Observer};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

pub struct PathCounter<'a> {
    graph: &'a Graph,
    search: BitSearch<u64>,
    histogram: Histogram,
}

/// Colours are ranks among the graph's own.
struct Histogram {
    counts: HashMap<(u64, u32), u64, RandomState>,
    ranks: Vec<u32>,
    directed: bool,
    /// For each source of the batch, its rank, and the sources that share it.
    sources: [(u32, u64); 64],
    hops: u32,
    is_out_of_memory: bool,
}

impl Observer<u64> for Histogram {
    fn begin_level(&mut self, hops: u32) {
        self.hops = hops;
    }

    #[inline(always)]
    fn reach(&mut self, node: usize, mut sources: u64, count: u32) {
        self.is_out_of_memory |= self.counts.try_reserve(count as usize).is_err();
        let target = self.ranks[node];
        while sources != 0 && !self.is_out_of_memory {
            let (source, alike) = self.sources[sources.trailing_zeros() as usize];
            // Ranks ascend with the sources. An undirected pair is counted from its lower colour.
            if source > target && !self.directed {
                break;
            }
            *self.counts.entry((u64::from(source) << 32 | u64::from(target), self.hops)).or_default() +=
                u64::from((sources & alike).count_ones());
            sources &= !alike;
        }
    }
}

impl<'a> PathCounter<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let (ranks, directed) = (buffer::zeroed(graph.num_nodes())?, graph.is_directed());
        let histogram = Histogram {
            counts: HashMap::default(),
            ranks,
            directed,
            sources: [(0, 0); 64],
            hops: 0,
            is_out_of_memory: false,
        };
        Ok(Self { graph, search: BitSearch::new(graph.num_nodes())?, histogram })
    }

    /// Calls `emit(colours, hops, pairs)` in ascending order. Pairs are ordered only in a directed graph.
    pub fn count(
        &mut self,
        task: &Task,
        colors: &[u64],
        mut emit: impl FnMut([u64; 2], u32, f64) -> Result<()>,
    ) -> Result<()> {
        let (arcs, histogram) = ((self.graph.outgoing(), self.graph.incoming(task)?), &mut self.histogram);
        let mut order = buffer::collect(0..colors.len() as u32)?;
        order.sort_unstable_by_key(|&node| (colors[node as usize], node));
        let mut palette = buffer::with_capacity(colors.len())?;
        for alike in order.chunk_by(|&a, &b| colors[a as usize] == colors[b as usize]) {
            alike.iter().for_each(|&node| histogram.ranks[node as usize] = palette.len() as u32);
            palette.push(colors[alike[0] as usize]);
        }
        for sources in order.chunks(64) {
            let mut first = 0;
            for alike in sources.chunk_by(|&a, &b| colors[a as usize] == colors[b as usize]) {
                let group = (histogram.ranks[alike[0] as usize], u64::MAX >> (64 - alike.len()) << first);
                histogram.sources[first..first + alike.len()].fill(group);
                first += alike.len();
            }
            dispatch!(task.simd, simd => self.search.run(simd, task, arcs, sources, histogram))?;
        }
        if histogram.is_out_of_memory {
            return Err(Error::OutOfMemory(
                "a graph has too many kinds of shortest path to count; use fewer rounds".into(),
            ));
        }
        let mut counts = buffer::collect(histogram.counts.drain())?;
        counts.sort_unstable_by_key(|&(key, _)| key);
        counts.into_iter().try_for_each(|((ranks, hops), count)| {
            let ends = [ranks >> 32, ranks & 0xffff_ffff].map(|rank| palette[rank as usize]);
            emit(ends, hops, if ends[0] == ends[1] && !histogram.directed { count / 2 } else { count } as f64)
        })
    }
}
