//! Products of an adjacency matrix with one vector, or with several stored side by side.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::Task;

/// One node's entries in a block of vectors. The lane loops compile to vector instructions.
pub trait Row: Pod + Send + Sync {
    const LANES: usize;

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.lanes()[lane]
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> f64) -> Self {
        let mut row = Self::zeroed();
        for (lane, slot) in row.lanes_mut().iter_mut().enumerate() {
            *slot = value(lane);
        }
        row
    }

    /// Adds `value(lane)` to each lane.
    #[inline(always)]
    fn add(&mut self, value: impl Fn(usize) -> f64) {
        *self = Self::from_fn(|lane| self.lane(lane) + value(lane));
    }
}

impl Row for f64 {
    const LANES: usize = 1;
}

/// Half a cache line, for when there are too few vectors to fill a [`Row8`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row4([f64; 4]);

impl Row for Row4 {
    const LANES: usize = 4;
}

/// One cache line, so that one fetch of a neighbour serves eight vectors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row8([f64; 8]);

impl Row for Row8 {
    const LANES: usize = 8;
}

/// Entry `node` of the product of the weighted adjacency matrix with `values`.
#[inline(always)]
pub fn neighbor_sum<R: Row>(arcs: &Adjacency, node: usize, values: &[R]) -> R {
    let mut sum = R::zeroed();
    if let Some(weights) = &arcs.weights {
        for (&neighbor, weight) in arcs.row(node).iter().zip(&weights[arcs.arcs(node)]) {
            let row = &values[neighbor as usize];
            sum.add(|lane| weight * row.lane(lane));
        }
    } else {
        for &neighbor in arcs.row(node) {
            let row = &values[neighbor as usize];
            sum.add(|lane| row.lane(lane));
        }
    }
    sum
}

/// Runs `work` on each of the sweep blocks of `arcs` with its share of the `outputs`, and adds up what
/// it returns in block order. Mark `work` `#[inline(always)]` to give it the task's instruction set.
pub fn sweep<R: Row, const OUTPUTS: usize, const SUMS: usize>(
    task: &Task,
    arcs: &Adjacency,
    mut outputs: [&mut [R]; OUTPUTS],
    work: impl Fn(Range<usize>, [&mut [R]; OUTPUTS]) -> [R; SUMS] + Sync,
) -> Result<[R; SUMS]> {
    let blocks = arcs.sweep_blocks().map(move |nodes| {
        let shares =
            outputs.each_mut().map(|output| output.split_off_mut(..nodes.len()).expect("a value for each node"));
        (nodes, shares)
    });
    let partial = task.map(blocks, |(nodes, shares)| Ok(dispatch!(task.simd, _ => work(nodes, shares))))?;
    let mut sums = [R::zeroed(); SUMS];
    for block in partial {
        sums.iter_mut().zip(block).for_each(|(sum, part)| sum.add(|lane| part.lane(lane)));
    }
    Ok(sums)
}
