//! Shortest paths by length from a batch of sources at once, one vector lane a source.
//!
//! A node's scan relaxes its arcs in every lane, so scans serve many sources, at the price of being
//! repeated when a lane improves later. Nodes are scanned in bands of their least improved distance, and
//! first come, first served within a band, as in delta-stepping (Meyer and Sanders 2003). The result is
//! the same fixed point that Dijkstra's method reaches, bit for bit.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::lanes::Lanes;
use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

const NOT_QUEUED: u64 = u64::MAX;
/// The width of a band, in median arcs. From 2 to 8 performs about the same on social graphs and meshes.
const BAND_ARCS: f64 = 6.0;

/// The scratch space of one thread.
pub struct LaneDistances<'a, const LANES: usize> {
    /// Has lengths for weights.
    pub arcs: &'a Adjacency,
    /// After a run, the distance to each node from each source; infinite if there is no path.
    pub distances: Vec<Lanes<LANES>>,
    /// After a run, the nodes that some source reaches.
    pub reached: Vec<u32>,
    is_reached: Vec<bool>,
    band_width: f64,
    /// The band in which each node waits. An entry of `later` that disagrees is out of date.
    band_of: Vec<u64>,
    current: VecDeque<u32>,
    later: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<'a, const LANES: usize> LaneDistances<'a, LANES> {
    const UNREACHED: Lanes<LANES> = Lanes([f64::INFINITY; LANES]);

    pub fn new(arcs: &'a Adjacency) -> Result<Self> {
        let num_nodes = arcs.num_nodes();
        let mut sample: Vec<f64> =
            (0..arcs.num_arcs()).step_by(arcs.num_arcs() / 256 + 1).map(|arc| arcs.weight(arc)).collect();
        sample.sort_unstable_by(f64::total_cmp);
        Ok(Self {
            arcs,
            distances: buffer::filled(num_nodes, Self::UNREACHED)?,
            reached: buffer::with_capacity(num_nodes)?,
            is_reached: buffer::zeroed(num_nodes)?,
            band_width: BAND_ARCS * sample.get(sample.len() / 2).unwrap_or(&1.0),
            band_of: buffer::filled(num_nodes, NOT_QUEUED)?,
            current: buffer::with_capacity(num_nodes)?.into(),
            later: BinaryHeap::new(),
        })
    }

    /// Finds the distances from at most `LANES` sources.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, task: &Task, sources: &[u32]) -> Result<()> {
        for node in self.reached.drain(..) {
            (self.distances[node as usize], self.is_reached[node as usize]) = (Self::UNREACHED, false);
        }
        for (lane, &source) in sources.iter().enumerate() {
            self.distances[source as usize].0[lane] = 0.0;
            self.enqueue(source, 0, 0)?;
        }
        let mut band = 0;
        loop {
            while let Some(node) = self.current.pop_front() {
                task.check()?;
                self.scan(simd, node, band)?;
            }
            let Some(&Reverse((next_band, _))) = self.later.peek() else { return Ok(()) };
            band = next_band;
            while let Some(&Reverse((_, node))) = self.later.peek().filter(|entry| entry.0.0 == band) {
                self.later.pop();
                if self.band_of[node as usize] == band {
                    self.current.push_back(node);
                }
            }
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, node: u32, band: u64, current_band: u64) -> Result<()> {
        if band < self.band_of[node as usize] {
            self.band_of[node as usize] = band;
            if band == current_band {
                self.current.push_back(node);
            } else {
                self.later.try_reserve(1).map_err(|error| crate::Error::OutOfMemory(error.to_string()))?;
                self.later.push(Reverse((band, node)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, node: u32, band: u64) -> Result<()> {
        let index = node as usize;
        self.band_of[index] = NOT_QUEUED;
        if !std::mem::replace(&mut self.is_reached[index], true) {
            self.reached.push(node);
        }
        let (own, arcs) = (self.distances[index], self.arcs);
        let lengths = &arcs.weights.as_ref().expect("arcs have lengths")[arcs.arcs(index)];
        for (&neighbor, &length) in arcs.row(index).iter().zip(lengths) {
            let known = &mut self.distances[neighbor as usize];
            let mut least = f64x8::splat(simd, f64::INFINITY);
            for part in 0..LANES / 8 {
                let (offered, old) = (extend(own.part(simd, part), length), known.part(simd, part));
                least = offered.simd_lt(old).select(least.min(offered), least);
                known.set_part(part, offered.min(old));
            }
            if self.band_of[neighbor as usize] > band && least.simd_lt(f64::INFINITY).any_true() {
                let new_band = ((least.reduce_min() / self.band_width) as u64).clamp(band, NOT_QUEUED - 1);
                self.enqueue(neighbor, new_band, band)?;
            }
        }
        Ok(())
    }
}

/// The distances one arc further. They always grow, even where rounding would swallow the arc, so that
/// shortest paths never form a cycle.
#[inline(always)]
pub fn extend<S: Simd>(distances: f64x8<S>, length: f64) -> f64x8<S> {
    (distances + length).max(distances * (1.0 + f64::EPSILON))
}
