//! Closeness and harmonic centrality, from the distances *to* each node. One traversal serves both.
//!
//! Closeness is scaled by the share of nodes that reach the node (Wasserman and Faust 1994). With a
//! sample, that share and the mean distance are estimated from the sampled sources (Eppstein and Wang 2004).

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::{Sample, source_places};
use crate::Result;
use crate::graph::{Adjacency, Graph};
use crate::primitives::bit_bfs::{BitSearch, Observer, SourceSet, WideSet};
use crate::primitives::lane_distances::LaneDistances;
use crate::primitives::lanes::{LANES, Lanes, PARTS};
use crate::primitives::locality::{Metric, batch_order};
use crate::runtime::fixed::Fixed;
use crate::runtime::{Task, buffer};

/// Sums over the other sources that reach one node.
#[derive(Clone, Copy, Zeroable)]
struct Reach {
    sources: f64,
    distance: f64,
    inverse_distance: f64,
}

/// The closeness of every node, and then its harmonic centrality. O(nm) time at worst.
pub fn closeness_and_harmonic(task: &Task, graph: &Graph, metric: Metric, sample: Option<Sample>) -> Result<Vec<f64>> {
    let num_nodes = graph.num_nodes();
    let sample = sample.filter(|sample| sample.size < num_nodes);
    let batch = if metric == Metric::Hops { WideSet::CAPACITY } else { LANES };
    let order = batch_order(task, graph, batch, buffer::zeroed(num_nodes)?)?;
    let sources = source_places(&order, sample)?;
    task.stage("closeness", sources.len());
    let renamed = |arcs| metric.lengths(task, arcs, &order);
    let reach = match metric {
        Metric::Hops => {
            let outgoing = renamed(graph.outgoing())?;
            let incoming = graph.is_directed().then(|| renamed(graph.incoming(task)?)).transpose()?;
            let arcs = (&outgoing, incoming.as_ref().unwrap_or(&outgoing));
            if sources.len() <= u64::CAPACITY {
                by_hops::<u64>(task, arcs, &sources)?
            } else {
                by_hops::<WideSet>(task, arcs, &sources)?
            }
        }
        _ if sample.is_some() => by_length_from_sources(task, &renamed(graph.outgoing())?, &sources)?,
        _ => by_length_backwards(task, &renamed(graph.incoming(task)?)?, &sources)?,
    };

    let mut scores = buffer::zeroed(2 * num_nodes)?;
    for (place, (&node, reach)) in (0..).zip(order.iter().zip(reach)).filter(|(_, (_, reach))| reach.sources > 0.0) {
        let is_source = sample.is_none() || sources.binary_search(&place).is_ok();
        let share = reach.sources / (sources.len() - usize::from(is_source)) as f64;
        scores[node as usize] = share * (reach.sources / reach.distance);
        scores[num_nodes + node as usize] = reach.inverse_distance * (num_nodes as f64 / sources.len() as f64);
    }
    Ok(scores)
}

/// [`Reach`] in integers, which threads may add in any order.
#[derive(Clone, Copy, Zeroable)]
struct HopReach {
    sources: u64,
    hops: u64,
    inverse_hops: Fixed,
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

fn by_hops<B: SourceSet>(task: &Task, arcs: (&Adjacency, &Adjacency), sources: &[u32]) -> Result<Vec<Reach>> {
    let num_nodes = arcs.0.num_nodes();
    let make_scratch = || {
        let totals = HopTotals { nodes: buffer::zeroed(num_nodes)?, hops: 0, inverse_hops: Fixed::default() };
        Ok((BitSearch::<B>::new(num_nodes)?, totals))
    };
    let scratch = task.for_each_with(sources.chunks(B::CAPACITY), make_scratch, |(search, totals), sources| {
        dispatch!(task.simd, simd => search.run(simd, task, arcs, sources, totals))?;
        task.advance(sources.len());
        Ok(())
    })?;
    let mut reach = buffer::zeroed(num_nodes)?;
    task.fill(&mut reach, |node| {
        let mut sum = HopReach::zeroed();
        for part in scratch.iter().map(|(_, totals)| &totals.nodes[node]) {
            sum.sources += part.sources;
            sum.hops += part.hops;
            sum.inverse_hops += part.inverse_hops;
        }
        Reach { sources: sum.sources as f64, distance: sum.hops as f64, inverse_distance: sum.inverse_hops.to_f64() }
    })?;
    Ok(reach)
}

/// The terms of [`Reach`] for eight distances. Zero is the source itself, and infinity is no path.
#[inline(always)]
fn reach_terms<S: Simd>(simd: S, distances: f64x8<S>) -> [f64x8<S>; 3] {
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let counts = distances.simd_gt(0.0) & distances.simd_lt(f64::INFINITY);
    [counts.select(one, zero), counts.select(distances, zero), counts.select(one / distances, zero)]
}

/// Searches against the arcs from every node, so that each lane sums for its own node.
fn by_length_backwards(task: &Task, incoming: &Adjacency, nodes: &[u32]) -> Result<Vec<Reach>> {
    #[inline(always)]
    fn sum_lanes<S: Simd>(simd: S, search: &LaneDistances) -> [Lanes; 3] {
        let mut sums = [Lanes::zeroed(); 3];
        for &node in &search.reached {
            for part in 0..PARTS {
                for (sum, term) in
                    sums.iter_mut().zip(reach_terms(simd, search.distances[node as usize].part(simd, part)))
                {
                    sum.set_part(part, sum.part(simd, part) + term);
                }
            }
        }
        sums
    }
    let mut reach = buffer::zeroed::<Reach>(nodes.len())?;
    let batches = nodes.chunks(LANES).zip(reach.chunks_mut(LANES));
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
    Ok(reach)
}

/// Searches from the sampled sources, a batch for each thread at a time, and adds the batches in order.
fn by_length_from_sources(task: &Task, outgoing: &Adjacency, sources: &[u32]) -> Result<Vec<Reach>> {
    #[inline(always)]
    fn add_batch<S: Simd>(simd: S, search: &LaneDistances, reach: &mut [Reach]) {
        for &node in &search.reached {
            let reach = &mut reach[node as usize];
            for part in 0..PARTS {
                let [sources, distance, inverse] = reach_terms(simd, search.distances[node as usize].part(simd, part));
                reach.sources += sources.reduce_sum();
                reach.distance += distance.reduce_sum();
                reach.inverse_distance += inverse.reduce_sum();
            }
        }
    }
    let mut reach = buffer::zeroed::<Reach>(outgoing.num_nodes())?;
    let mut searches =
        task.map(0..task.threads().min(sources.len().div_ceil(LANES)), |_| LaneDistances::new(outgoing))?;
    for round in sources.chunks(LANES * task.threads()) {
        let batches = round.chunks(LANES).zip(&mut searches);
        task.for_each(batches, |(sources, search)| dispatch!(task.simd, simd => search.run(simd, task, sources)))?;
        for search in &searches[..round.len().div_ceil(LANES)] {
            dispatch!(task.simd, simd => add_batch(simd, search, &mut reach));
        }
        task.advance(round.len());
    }
    Ok(reach)
}
