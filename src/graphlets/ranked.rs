//! A graph renamed by ascending degree, so that "higher" and "lower" neighbours are ends of a row.
//!
//! A node has at most sqrt(2m) higher neighbours. Each pass anchors a pattern at a node from which it
//! never has to walk through a hub.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::labels::members;
use crate::runtime::{Task, buffer, split_at_ends};

pub struct Ranked {
    pub edges: Adjacency,
    /// Each node's first arc to a higher node.
    pub higher_start: Vec<usize>,
    ranks: Vec<u32>,
}

impl Ranked {
    pub fn new(task: &Task, original: &Adjacency) -> Result<Self> {
        let order = members(&original.per_node(task, |node| original.degree(node) as u32)?)?.neighbors;
        let mut edges = original.renamed(task, &order, None)?;
        edges.fill_rows(task, |_, row, _| row.sort_unstable())?;
        let higher_start = edges.per_node(task, |node| edges.offsets[node] + edges.count_below(node, node))?;
        let mut ranks = buffer::zeroed(order.len())?;
        (0..).zip(order).for_each(|(rank, node)| ranks[node as usize] = rank);
        Ok(Self { edges, higher_start, ranks })
    }

    pub fn num_nodes(&self) -> usize {
        self.ranks.len()
    }

    pub fn rank(&self, original_node: usize) -> usize {
        self.ranks[original_node] as usize
    }

    #[inline(always)]
    pub fn degree(&self, node: usize) -> i64 {
        self.edges.degree(node) as i64
    }

    #[inline(always)]
    pub fn lower_arcs(&self, node: usize) -> Range<usize> {
        self.edges.offsets[node]..self.higher_start[node]
    }

    #[inline(always)]
    pub fn higher_arcs(&self, node: usize) -> Range<usize> {
        self.higher_start[node]..self.edges.offsets[node + 1]
    }

    #[inline(always)]
    pub fn lower(&self, node: usize) -> &[u32] {
        &self.edges.neighbors[self.lower_arcs(node)]
    }

    #[inline(always)]
    pub fn higher(&self, node: usize) -> &[u32] {
        &self.edges.neighbors[self.higher_arcs(node)]
    }

    /// The arc from `source` to a neighbour.
    pub fn arc(&self, source: usize, target: usize) -> usize {
        let arcs = if target < source { self.lower_arcs(source) } else { self.higher_arcs(source) };
        arcs.start + self.edges.neighbors[arcs].partition_point(|&neighbor| (neighbor as usize) < target)
    }

    /// Lends `values`, one for each arc, to every thread.
    pub fn share_rows<'a, T>(&self, values: &'a mut [T]) -> Result<SharedRows<'a, T>> {
        let rows = split_at_ends(values, self.edges.offsets[1..].iter().copied());
        Ok(SharedRows(buffer::collect(rows.map(Mutex::new))?))
    }

    /// Small ranges of anchors, heaviest first, so that threads finish together.
    pub fn anchor_blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<_> = self.edges.blocks(1 << 10).collect();
        blocks.reverse();
        blocks
    }

    /// Starts a progress bar that [`Self::advance`] moves by arcs.
    pub fn stage(&self, task: &Task, name: &'static str) {
        task.stage(name, self.edges.num_arcs());
    }

    pub fn advance(&self, task: &Task, anchors: &Range<usize>) {
        task.advance(self.edges.offsets[anchors.end] - self.edges.offsets[anchors.start]);
    }
}

/// A value for each arc. One lock serves a whole row, where atomic sums would cost as much for each arc.
pub struct SharedRows<'a, T>(Vec<Mutex<&'a mut [T]>>);

impl<'a, T> SharedRows<'a, T> {
    #[inline(always)]
    pub fn lock(&self, node: usize) -> MutexGuard<'_, &'a mut [T]> {
        self.0[node].lock().unwrap()
    }
}
