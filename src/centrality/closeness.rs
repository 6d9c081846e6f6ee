//! Closeness and harmonic centrality, from the distances *to* each node. One traversal serves both.
//!
//! Closeness is scaled by the share of nodes that reach the node (Wasserman and Faust 1994). With a
//! sample, that share and the mean distance are estimated from the sampled sources (Eppstein and Wang 2004).

use std::ops::{AddAssign, Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::{Cuts, Sample, SourceSum, source_places};
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::bit_bfs::{Observer, SourceSet, WideSet, search_from_all};
use crate::primitives::lane_distances::LaneDistances;
use crate::primitives::lanes::{Lanes, WIDE, lanes_for, with_lanes};
use crate::primitives::locality::batch_order;
use crate::primitives::metric::Metric;
use crate::runtime::fixed::Fixed;
use crate::runtime::{Task, buffer};

/// Sums over the other sources that reach one node.
#[derive(Clone, Copy, Zeroable, Pod)]
#[repr(C)]
pub struct Reach {
    sources: f64,
    distance: f64,
    inverse_distance: f64,
}

impl AddAssign for Reach {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.sources += other.sources;
        self.distance += other.distance;
        self.inverse_distance += other.inverse_distance;
    }
}

/// [`Reach`] in integers, which may be added in any order.
#[derive(Clone, Copy, Zeroable, Pod)]
#[repr(C)]
pub struct HopReach {
    sources: u64,
    hops: u64,
    inverse_hops: Fixed,
}

impl AddAssign for HopReach {
    fn add_assign(&mut self, other: Self) {
        self.sources += other.sources;
        self.hops += other.hops;
        self.inverse_hops += other.inverse_hops;
    }
}

/// The closeness of every node, and then its harmonic centrality. O(nm) time at worst.
pub fn closeness_and_harmonic(task: &Task, graph: &Graph, metric: Metric, sample: Option<Sample>) -> Result<Vec<f64>> {
    match metric {
        Metric::Hops => HopCloseness::new(task, graph, sample)?.compute(task),
        _ => LengthCloseness::new(task, graph, metric, sample)?.compute(task),
    }
}

struct Sources {
    order: Vec<u32>,
    /// In `order`.
    places: Vec<u32>,
}

impl Sources {
    fn new(task: &Task, graph: &Graph, batch: usize, sample: Option<Sample>) -> Result<Self> {
        let order = batch_order(task, graph, batch, buffer::zeroed(graph.num_nodes())?)?;
        Ok(Self { places: source_places(&order, sample.filter(|sample| sample.size < order.len()))?, order })
    }

    fn is_sample(&self) -> bool {
        self.places.len() < self.order.len()
    }

    fn scores(&self, reach: impl Iterator<Item = Reach>) -> Result<Vec<f64>> {
        let (num_nodes, num_sources) = (self.order.len(), self.places.len());
        let mut scores = buffer::zeroed(2 * num_nodes)?;
        for ((place, &node), reach) in (0..).zip(&self.order).zip(reach).filter(|(_, reach)| reach.sources > 0.0) {
            let is_source = !self.is_sample() || self.places.binary_search(&place).is_ok();
            let share = reach.sources / (num_sources - usize::from(is_source)) as f64;
            scores[node as usize] = share * (reach.sources / reach.distance);
            scores[num_nodes + node as usize] = reach.inverse_distance * (num_nodes as f64 / num_sources as f64);
        }
        Ok(scores)
    }
}

pub struct HopCloseness {
    sources: Sources,
    outgoing: Adjacency,
    /// Absent if the graph is undirected.
    incoming: Option<Adjacency>,
}

impl HopCloseness {
    pub fn new(task: &Task, graph: &Graph, sample: Option<Sample>) -> Result<Self> {
        let sources = Sources::new(task, graph, WideSet::CAPACITY, sample)?;
        let renamed = |arcs| Metric::Hops.lengths(task, arcs, &sources.order);
        let outgoing = renamed(graph.outgoing())?;
        let incoming = graph.is_directed().then(|| renamed(graph.incoming(task)?)).transpose()?;
        Ok(Self { sources, outgoing, incoming })
    }
}

impl SourceSum for HopCloseness {
    type Total = HopReach;

    fn cuts(&self) -> Cuts {
        Cuts { num_sources: self.sources.places.len(), batch: WideSet::CAPACITY, most: usize::MAX }
    }

    fn sum(&self, task: &Task, sources: Range<usize>) -> Result<Vec<HopReach>> {
        let sources = &self.sources.places[sources];
        let arcs = (&self.outgoing, self.incoming.as_ref().unwrap_or(&self.outgoing));
        task.stage("closeness", sources.len());
        let num_nodes = self.outgoing.num_nodes();
        let make_totals =
            || Ok(HopTotals { nodes: buffer::zeroed(num_nodes)?, hops: 0, inverse_hops: Fixed::default() });
        let parts = search_from_all(task, arcs, sources, make_totals)?;
        let mut reach = buffer::zeroed(num_nodes)?;
        task.fill(&mut reach, |node| {
            let mut sum = HopReach::zeroed();
            parts.iter().for_each(|totals| sum += totals.nodes[node]);
            sum
        })?;
        Ok(reach)
    }

    fn scores(&self, totals: &[HopReach]) -> Result<Vec<f64>> {
        self.sources.scores(totals.iter().map(|total| Reach {
            sources: total.sources as f64,
            distance: total.hops as f64,
            inverse_distance: total.inverse_hops.to_f64(),
        }))
    }
}

pub struct LengthCloseness {
    sources: Sources,
    /// Outgoing for a sample, and else incoming.
    arcs: Adjacency,
    lanes: usize,
}

impl LengthCloseness {
    pub fn new(task: &Task, graph: &Graph, metric: Metric, sample: Option<Sample>) -> Result<Self> {
        let sources = Sources::new(task, graph, WIDE, sample)?;
        let arcs = if sources.is_sample() { graph.outgoing() } else { graph.incoming(task)? };
        let lanes = if sources.is_sample() { lanes_for(arcs, sources.places.len()) } else { WIDE };
        Ok(Self { arcs: metric.lengths(task, arcs, &sources.order)?, sources, lanes })
    }
}

impl SourceSum for LengthCloseness {
    type Total = Reach;

    /// Lengths have any scale, so they are added as floats. A sample's batches all add to the same nodes, and
    /// only a part for each keeps the order of those additions.
    fn cuts(&self) -> Cuts {
        let most = if self.sources.is_sample() { self.lanes } else { usize::MAX };
        Cuts { num_sources: self.sources.places.len(), batch: self.lanes, most }
    }

    fn sum(&self, task: &Task, sources: Range<usize>) -> Result<Vec<Reach>> {
        let (places, mut reach) = (&self.sources.places[sources.clone()], buffer::zeroed(self.arcs.num_nodes())?);
        task.stage("closeness", places.len());
        if self.sources.is_sample() {
            with_lanes!(self.lanes, LANES => by_length_from_sources::<LANES>(task, &self.arcs, places, &mut reach))?;
        } else {
            by_length_backwards(task, &self.arcs, places, &mut reach[sources])?;
        }
        Ok(reach)
    }

    fn scores(&self, totals: &[Reach]) -> Result<Vec<f64>> {
        self.sources.scores(totals.iter().copied())
    }
}

struct HopTotals {
    nodes: Vec<HopReach>,
    hops: u64,
    inverse_hops: Fixed,
}

impl<B> Observer<B> for HopTotals {
    fn begin_level(&mut self, hops: u32) {
        (self.hops, self.inverse_hops) = (u64::from(hops), Fixed::reciprocal(hops));
    }

    #[inline(always)]
    fn reach(&mut self, node: usize, _: B, count: u32) {
        let totals = &mut self.nodes[node];
        totals.sources += u64::from(count);
        totals.hops += u64::from(count) * self.hops;
        totals.inverse_hops += self.inverse_hops.times(count);
    }
}

/// The terms of [`Reach`] for eight distances. Zero is the source itself, and infinity is no path.
#[inline(always)]
fn reach_terms<S: Simd>(simd: S, distances: f64x8<S>) -> [f64x8<S>; 3] {
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let counts = distances.simd_gt(0.0) & distances.simd_lt(f64::INFINITY);
    [counts.select(one, zero), counts.select(distances, zero), counts.select(one / distances, zero)]
}

/// Searches against the arcs from every node, so that each lane sums for its own node.
fn by_length_backwards(task: &Task, incoming: &Adjacency, nodes: &[u32], reach: &mut [Reach]) -> Result<()> {
    #[inline(always)]
    fn sum_lanes<S: Simd>(simd: S, search: &LaneDistances<WIDE>) -> [Lanes<WIDE>; 3] {
        let mut sums = [Lanes::zeroed(); 3];
        for &node in &search.reached {
            for part in 0..WIDE / 8 {
                for (sum, term) in
                    sums.iter_mut().zip(reach_terms(simd, search.distances[node as usize].part(simd, part)))
                {
                    sum.set_part(part, sum.part(simd, part) + term);
                }
            }
        }
        sums
    }
    let batches = nodes.chunks(WIDE).zip(reach.chunks_mut(WIDE));
    task.for_each_with(
        batches,
        || LaneDistances::new(incoming),
        |search, (nodes, reach)| {
            dispatch!(task.simd, simd => search.run(simd, task, nodes))?;
            let [sources, distance, inverse] = dispatch!(task.simd, simd => sum_lanes(simd, search));
            for (lane, reach) in reach.iter_mut().enumerate() {
                *reach =
                    Reach { sources: sources.0[lane], distance: distance.0[lane], inverse_distance: inverse.0[lane] };
            }
            task.advance(nodes.len());
            Ok(())
        },
    )?;
    Ok(())
}

/// Searches from the sampled sources, a batch for each thread at a time, and adds the batches in order.
fn by_length_from_sources<const LANES: usize>(
    task: &Task,
    outgoing: &Adjacency,
    sources: &[u32],
    reach: &mut [Reach],
) -> Result<()> {
    #[inline(always)]
    fn add_batch<S: Simd, const LANES: usize>(simd: S, search: &LaneDistances<LANES>, reach: &mut [Reach]) {
        for &node in &search.reached {
            let mut batch = Reach::zeroed();
            for part in 0..LANES / 8 {
                let [sources, distance, inverse] = reach_terms(simd, search.distances[node as usize].part(simd, part));
                batch.sources += sources.reduce_sum();
                batch.distance += distance.reduce_sum();
                batch.inverse_distance += inverse.reduce_sum();
            }
            reach[node as usize] += batch;
        }
    }
    let mut searches =
        task.map(0..task.threads().min(sources.len().div_ceil(LANES)), |_| LaneDistances::<LANES>::new(outgoing))?;
    for round in sources.chunks(LANES * task.threads()) {
        let batches = round.chunks(LANES).zip(&mut searches);
        task.for_each(batches, |(sources, search)| dispatch!(task.simd, simd => search.run(simd, task, sources)))?;
        for search in &searches[..round.len().div_ceil(LANES)] {
            dispatch!(task.simd, simd => add_batch(simd, search, reach));
        }
        task.advance(round.len());
    }
    Ok(())
}
