//! Compressed sparse rows: the neighbours of node `v` are `neighbors[offsets[v]..offsets[v + 1]]`.

use std::ops::Range;

use super::NO_NODE;
use crate::Result;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer, split_at_ends};

/// A block of this many arcs and nodes takes tens of microseconds in a plain sweep.
const SWEEP_BLOCK: usize = 1 << 15;

pub struct Adjacency {
    pub offsets: Vec<usize>,
    pub neighbors: Vec<u32>,
    /// One for each arc.
    pub weights: Option<Vec<f64>>,
}

impl Adjacency {
    /// Zeroed rows of the given lengths, to be filled in.
    pub fn with_degrees(degrees: impl ExactSizeIterator<Item = usize>, weighted: bool) -> Result<Self> {
        let mut offsets = buffer::with_capacity(degrees.len() + 1)?;
        let mut arcs = 0;
        offsets.push(0);
        offsets.extend(degrees.map(|degree| {
            arcs += degree;
            arcs
        }));
        Ok(Self {
            offsets,
            neighbors: buffer::zeroed(arcs)?,
            weights: weighted.then(|| buffer::zeroed(arcs)).transpose()?,
        })
    }

    #[inline(always)]
    pub fn num_nodes(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub fn num_arcs(&self) -> usize {
        self.neighbors.len()
    }

    #[inline(always)]
    pub fn arcs(&self, node: usize) -> Range<usize> {
        self.offsets[node]..self.offsets[node + 1]
    }

    #[inline(always)]
    pub fn row(&self, node: usize) -> &[u32] {
        &self.neighbors[self.arcs(node)]
    }

    #[inline(always)]
    pub fn degree(&self, node: usize) -> usize {
        self.offsets[node + 1] - self.offsets[node]
    }

    #[inline(always)]
    pub fn weight(&self, arc: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[arc])
    }

    /// The total weight of a row.
    #[inline(always)]
    pub fn strength(&self, node: usize) -> f64 {
        match &self.weights {
            Some(weights) => weights[self.arcs(node)].iter().fold(0.0, |sum, weight| sum + weight),
            None => self.degree(node) as f64,
        }
    }

    /// For a loop over `nodes` that is at `place`: starts loading the rows that come soon.
    #[inline(always)]
    pub fn prefetch_rows(&self, nodes: &[u32], place: usize) {
        if let Some(&[near, .., far]) = nodes.get(place + 6..place + 14) {
            prefetch(&self.offsets, far as usize);
            prefetch(&self.neighbors, self.offsets[near as usize]);
            prefetch(&self.neighbors, self.offsets[near as usize] + 15);
        }
    }

    /// How many neighbours in an ascending row come before `bound`.
    #[inline(always)]
    pub fn count_below(&self, node: usize, bound: usize) -> usize {
        self.row(node).partition_point(|&neighbor| (neighbor as usize) < bound)
    }

    /// Consecutive node ranges of about `size` arcs and nodes together.
    pub fn blocks(&self, size: usize) -> impl Iterator<Item = Range<usize>> + Clone + Send {
        blocks(&self.offsets, size)
    }

    /// The blocks for a pass that spends a few instructions on each arc.
    pub fn sweep_blocks(&self) -> impl Iterator<Item = Range<usize>> + Clone + Send {
        self.blocks(SWEEP_BLOCK)
    }

    /// Cuts one value for each node along [`Self::sweep_blocks`].
    pub fn split_nodes<'a, T: Send>(&self, values: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> + Send {
        split_at_ends(values, self.sweep_blocks().map(|nodes| nodes.end))
    }

    /// `value(node)` for every node, in parallel, where it costs about as much as reading the row.
    pub fn per_node<T: bytemuck::Zeroable + Send>(
        &self,
        task: &Task,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = buffer::zeroed(self.num_nodes())?;
        task.for_each(self.sweep_blocks().zip(self.split_nodes(&mut values)), |(nodes, values)| {
            for (node, slot) in nodes.zip(values) {
                *slot = value(node);
            }
            Ok(())
        })?;
        Ok(values)
    }

    /// Calls `fill(node, neighbors, weights)` on every row, in parallel. Without weights, that slice is empty.
    pub fn fill_rows(&mut self, task: &Task, fill: impl Fn(usize, &mut [u32], &mut [f64]) + Sync) -> Result<()> {
        let offsets = &self.offsets;
        let blocks = blocks(offsets, SWEEP_BLOCK);
        let ends = blocks.clone().map(|nodes| offsets[nodes.end]);
        let weight_stride = usize::from(self.weights.is_some());
        let neighbors = split_at_ends(&mut self.neighbors, ends.clone());
        let weights =
            split_at_ends(self.weights.as_deref_mut().unwrap_or_default(), ends.map(|end| end * weight_stride));
        task.for_each(blocks.zip(neighbors).zip(weights), |((nodes, neighbors), weights)| {
            let base = offsets[nodes.start];
            for node in nodes {
                let (start, end) = (offsets[node] - base, offsets[node + 1] - base);
                fill(node, &mut neighbors[start..end], &mut weights[start * weight_stride..end * weight_stride]);
            }
            Ok(())
        })
    }

    /// The subgraph on `order`, with node `order[i]` renamed `i`. Rows keep their old order, so they no
    /// longer ascend. `weight` converts the weights; without it they are dropped.
    pub fn renamed(&self, task: &Task, order: &[u32], weight: Option<&(dyn Fn(f64) -> f64 + Sync)>) -> Result<Self> {
        let mut position = buffer::filled(self.num_nodes(), NO_NODE)?;
        for (new, &old) in order.iter().enumerate() {
            position[old as usize] = new as u32;
        }
        let mut degrees = buffer::zeroed(order.len())?;
        task.fill(&mut degrees, |node| {
            let old = order[node];
            if order.len() == self.num_nodes() {
                self.degree(old as usize)
            } else {
                self.row(old as usize).iter().filter(|&&neighbor| position[neighbor as usize] != NO_NODE).count()
            }
        })?;
        let mut renamed = Self::with_degrees(degrees.into_iter(), weight.is_some())?;
        renamed.fill_rows(task, |node, neighbors, weights| {
            self.prefetch_rows(order, node);
            let arcs = self.arcs(order[node] as usize);
            let kept = arcs.map(|arc| (arc, position[self.neighbors[arc] as usize])).filter(|&(_, new)| new != NO_NODE);
            for (slot, (arc, new)) in kept.enumerate() {
                neighbors[slot] = new;
                if let Some(convert) = weight {
                    weights[slot] = convert(self.weight(arc));
                }
            }
        })?;
        Ok(renamed)
    }

    /// [`Self::renamed`], with the weights as they are.
    pub fn induced(&self, task: &Task, order: &[u32]) -> Result<Self> {
        self.renamed(task, order, self.weights.as_ref().map(|_| &std::convert::identity as _))
    }

    /// The rows of `nodes`, which no arc leaves, with each node `v` renamed `places[v]`.
    pub fn component(&self, task: &Task, nodes: &[u32], places: &[u32]) -> Result<Self> {
        let mut component =
            Self::with_degrees(nodes.iter().map(|&node| self.degree(node as usize)), self.weights.is_some())?;
        component.fill_rows(task, |place, neighbors, weights| {
            let arcs = self.arcs(nodes[place] as usize);
            neighbors
                .iter_mut()
                .zip(&self.neighbors[arcs.clone()])
                .for_each(|(slot, &old)| *slot = places[old as usize]);
            if let Some(own) = &self.weights {
                weights.copy_from_slice(&own[arcs]);
            }
        })?;
        Ok(component)
    }
}

pub(super) fn blocks(offsets: &[usize], size: usize) -> impl Iterator<Item = Range<usize>> + Clone + Send {
    let num_nodes = offsets.len() - 1;
    let mut start = 0;
    let next_block = move || {
        let target = offsets[start] + start + size;
        let (mut low, mut high) = (start + 1, num_nodes);
        while low < high {
            let middle = low.midpoint(high);
            if offsets[middle] + middle < target { low = middle + 1 } else { high = middle }
        }
        (start < num_nodes).then(|| std::mem::replace(&mut start, low)..low)
    };
    // The bound lets a loop over one block run without waking a thread.
    std::iter::from_fn(next_block).take((offsets[num_nodes] + num_nodes) / size + 1)
}
