//! The shortest paths from a batch of sources, as one list of steps that all lanes share.
//!
//! A *visit* is a node with the lanes in which all its shortest paths are known. Its *links* lead to its
//! successors in those lanes. In each lane a node's visit comes after those of its predecessors, so one
//! pass forward counts paths and one pass backward sums dependencies.
//!
//! Only so many links are stored. Each pass finds the others again, so that memory does not grow with the arcs.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::lane_distances::{LaneDistances, extend};
use crate::primitives::lanes::{LaneMask, part_bits};
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// Path lengths this close, relatively, are ties: 0.1 + 0.2 is as long as 0.15 + 0.15.
const TIE: f64 = 1e-12;
const STORED_LINKS: usize = if cfg!(test) { 200 } else { 1 << 22 };
/// Past those, links are followed and dropped this many at a time.
const PASSING_LINKS: usize = STORED_LINKS >> 10;
const CHUNK_VISITS: usize = 32;
const CACHE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Zeroable)]
pub struct Link {
    pub node: u32,
    pub lanes: LaneMask,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub node: u32,
    pub lanes: LaneMask,
    /// If its links are stored, they end here, and start where those of the visit before it end.
    links_end: u32,
}

/// What makes an arc part of a shortest path.
pub trait Metric {
    #[allow(unused_variables)]
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, task: &Task, sources: &[u32]) -> Result<()> {
        Ok(())
    }
    fn max_links(&self, node: usize) -> usize;
    /// Writes the links of a visit to the front of `links`, and returns their number. `visited` holds the
    /// lanes in which each node has been visited, up to this round.
    fn write_links(&self, visit: Visit, visited: &[LaneMask], links: &mut [Link]) -> usize;
    /// Follows a link, and returns the lanes in which that was the node's last predecessor.
    fn arrive<S: Simd>(&mut self, simd: S, link: Link) -> LaneMask;
}

pub struct ByHops<'a>(pub &'a Adjacency);

impl Metric for ByHops<'_> {
    #[inline(always)]
    fn max_links(&self, node: usize) -> usize {
        self.0.degree(node)
    }

    #[inline(always)]
    fn write_links(&self, visit: Visit, visited: &[LaneMask], links: &mut [Link]) -> usize {
        let mut len = 0;
        for &node in self.0.row(visit.node as usize) {
            let lanes = visit.lanes & !visited[node as usize];
            links[len] = Link { node, lanes };
            len += usize::from(lanes != 0);
        }
        len
    }

    /// All the predecessors of a node are visited in the same round.
    #[inline(always)]
    fn arrive<S: Simd>(&mut self, _: S, link: Link) -> LaneMask {
        link.lanes
    }
}

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Waiting<const LANES: usize>([u32; LANES]);

impl<const LANES: usize> Waiting<LANES> {
    /// Adds `change` in the given lanes, and returns those of them that are now zero.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, lanes: LaneMask, change: i32) -> LaneMask {
        let mut zeros = 0;
        for (part, counts) in self.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let old = u32x8::load_array(simd, *counts);
            let new = mask32x8::from_bitmask(simd, u64::from(lanes) >> (8 * part)).select(old + change as u32, old);
            *counts = new.to_array();
            zeros |= (new.simd_eq(0).to_bitmask() as LaneMask) << (8 * part);
        }
        zeros & lanes
    }
}

/// Finds all distances first, then visits the arcs that are tight in topological order (Kahn 1962).
pub struct ByLength<'a, const LANES: usize> {
    search: LaneDistances<'a, LANES>,
    tight: Vec<Link>,
    tight_range: Vec<[usize; 2]>,
    /// The predecessors that a node still waits for. All zero between batches.
    waiting: Vec<Waiting<LANES>>,
}

impl<'a, const LANES: usize> ByLength<'a, LANES> {
    pub fn new(arcs: &'a Adjacency) -> Result<Self> {
        let (tight_range, waiting) = (buffer::zeroed(arcs.num_nodes())?, buffer::zeroed(arcs.num_nodes())?);
        Ok(Self { search: LaneDistances::new(arcs)?, tight: Vec::new(), tight_range, waiting })
    }
}

impl<const LANES: usize> Metric for ByLength<'_, LANES> {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, task: &Task, sources: &[u32]) -> Result<()> {
        self.search.run(simd, task, sources)?;
        let LaneDistances { arcs, distances, reached, .. } = &self.search;
        let mut len = 0;
        for &node in reached {
            task.check()?;
            let (index, start) = (node as usize, len);
            buffer::grow(&mut self.tight, len + arcs.degree(index))?;
            for arc in arcs.arcs(index) {
                let (next, mut lanes) = (arcs.neighbors[arc], 0);
                for part in 0..LANES / 8 {
                    let (near, far) = (distances[index].part(simd, part), distances[next as usize].part(simd, part));
                    lanes |=
                        part_bits(near.simd_lt(far) & extend(near, arcs.weight(arc)).simd_le(far * (1.0 + TIE)), part);
                }
                self.tight[len] = Link { node: next, lanes };
                len += usize::from(lanes != 0);
            }
            self.tight_range[index] = [start, len];
        }
        for link in &self.tight[..len] {
            self.waiting[link.node as usize].add(simd, link.lanes, 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn max_links(&self, node: usize) -> usize {
        self.tight_range[node][1] - self.tight_range[node][0]
    }

    #[inline(always)]
    fn write_links(&self, visit: Visit, _: &[LaneMask], links: &mut [Link]) -> usize {
        let ([start, end], mut len) = (self.tight_range[visit.node as usize], 0);
        for link in &self.tight[start..end] {
            links[len] = Link { node: link.node, lanes: link.lanes & visit.lanes };
            len += usize::from(links[len].lanes != 0);
        }
        len
    }

    #[inline(always)]
    fn arrive<S: Simd>(&mut self, simd: S, link: Link) -> LaneMask {
        self.waiting[link.node as usize].add(simd, link.lanes, -1)
    }
}

pub struct PathDag {
    visits: Vec<Visit>,
    /// Where the visits of each round start, and then their number. The first round is the sources.
    rounds: Vec<usize>,
    /// Each visited node, once.
    pub reached: Vec<u32>,
    links: Vec<Link>,
    /// The visits whose links are stored, and the number of those links, unless all are.
    stored: Option<(usize, usize)>,
    visited: Vec<LaneMask>,
    ready: Vec<LaneMask>,
    ready_nodes: Vec<u32>,
    num_ready: usize,
}

impl PathDag {
    pub fn new(num_nodes: usize) -> Result<Self> {
        Ok(Self {
            visits: Vec::new(),
            rounds: Vec::new(),
            reached: buffer::with_capacity(num_nodes)?,
            links: Vec::new(),
            stored: None,
            visited: buffer::zeroed(num_nodes)?,
            ready: buffer::zeroed(num_nodes)?,
            ready_nodes: buffer::zeroed(num_nodes + 1)?,
            num_ready: 0,
        })
    }

    /// Records the shortest paths from distinct sources, one for each lane.
    #[inline(always)]
    pub fn build<S: Simd>(&mut self, simd: S, task: &Task, metric: &mut impl Metric, sources: &[u32]) -> Result<()> {
        metric.start(simd, task, sources)?;
        self.reached.drain(..).for_each(|node| self.visited[node as usize] = 0);
        self.visits.clear();
        self.rounds.splice(.., [0]);
        for (lane, &source) in sources.iter().enumerate() {
            (self.ready_nodes[lane], self.ready[source as usize]) = (source, 1 << lane);
        }
        (self.num_ready, self.stored) = (sources.len(), None);
        let (mut num_links, mut limit) = (0, STORED_LINKS);
        while self.num_ready > 0 {
            let (round, mut followed) = (self.begin_round()?, num_links);
            for index in round.clone() {
                task.check()?;
                let visit = self.visits[index];
                buffer::grow(&mut self.links, num_links + metric.max_links(visit.node as usize))?;
                num_links += metric.write_links(visit, &self.visited, &mut self.links[num_links..]);
                self.visits[index].links_end = num_links as u32;
                if num_links > limit {
                    self.follow(simd, metric, followed..num_links);
                    let (_, kept) = *self.stored.get_or_insert((index + 1, num_links));
                    (followed, num_links, limit) = (kept, kept, kept + PASSING_LINKS);
                }
            }
            self.follow(simd, metric, followed..num_links);
        }
        Ok(())
    }

    /// Turns the ready nodes into visits.
    #[inline(always)]
    fn begin_round(&mut self) -> Result<Range<usize>> {
        let first = self.visits.len();
        buffer::reserve(&mut self.visits, self.num_ready)?;
        if self.ready.len() > 1 << 16 && 32 * self.num_ready > self.ready.len() {
            // In order, a large round reads its rows as a stream.
            let mut len = 0;
            for (node, &lanes) in (0..).zip(&self.ready) {
                self.ready_nodes[len] = node;
                len += usize::from(lanes != 0);
            }
        }
        for &node in &self.ready_nodes[..std::mem::take(&mut self.num_ready)] {
            let (lanes, visited) = (std::mem::take(&mut self.ready[node as usize]), &mut self.visited[node as usize]);
            if *visited == 0 {
                self.reached.push(node);
            }
            *visited |= lanes;
            self.visits.push(Visit { node, lanes, links_end: 0 });
        }
        buffer::push(&mut self.rounds, self.visits.len())?;
        Ok(first..self.visits.len())
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, metric: &mut impl Metric, links: Range<usize>) {
        let (ready, ready_nodes, mut len) = (&mut self.ready[..], &mut self.ready_nodes[..], self.num_ready);
        for &link in &self.links[links] {
            let (lanes, ready) = (metric.arrive(simd, link), &mut ready[link.node as usize]);
            ready_nodes[len] = link.node;
            len += usize::from(*ready == 0) & usize::from(lanes != 0);
            *ready |= lanes;
        }
        self.num_ready = len;
    }

    /// Makes the links of some visits present, and returns where they start. For those that are not stored,
    /// `visited` must be as it was in their round.
    #[inline(always)]
    fn load(&mut self, metric: &impl Metric, visits: Range<usize>) -> Result<usize> {
        let end_before = |index: usize| index.checked_sub(1).map_or(0, |last| self.visits[last].links_end as usize);
        let Some((stored_visits, mut len)) = self.stored else { return Ok(end_before(visits.start)) };
        let start = end_before(visits.start.min(stored_visits));
        for visit in self.visits.get_mut(visits.start.max(stored_visits)..visits.end).unwrap_or_default() {
            buffer::grow(&mut self.links, len + metric.max_links(visit.node as usize))?;
            len += metric.write_links(*visit, &self.visited, &mut self.links[len..]);
            visit.links_end = len as u32;
        }
        Ok(start)
    }

    /// In a graph too large for the cache, starts loading the `values` that some visits will touch.
    #[inline(always)]
    fn warm<T>(&self, values: &[T], visits: Range<usize>, first_link: usize) {
        if size_of::<T>() <= 64 && size_of_val(values) > CACHE_BYTES {
            let links = &self.links[first_link..self.visits[visits.end - 1].links_end as usize];
            self.visits[visits].iter().for_each(|visit| prefetch(values, visit.node as usize));
            links.iter().for_each(|link| prefetch(values, link.node as usize));
        }
    }

    /// Adds the lanes of a round's visits to `visited`, or takes them out again.
    #[inline(always)]
    fn toggle(&mut self, round: Range<usize>) {
        if self.stored.is_some() {
            self.visits[round].iter().for_each(|visit| self.visited[visit.node as usize] ^= visit.lanes);
        }
    }

    /// Calls `step` on every visit with its links, in order. `values` has one for each node.
    #[inline(always)]
    pub fn forward<T>(
        &mut self,
        task: &Task,
        metric: &impl Metric,
        values: &mut [T],
        mut step: impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        if self.stored.is_some() {
            self.visited.fill(0);
        }
        for round in 1..self.rounds.len() {
            let round = self.rounds[round - 1]..self.rounds[round];
            self.toggle(round.clone());
            self.run_round(task, metric, round, values, &mut step)?;
        }
        Ok(())
    }

    /// After [`Self::forward`], the rounds in reverse, but for the sources: none is between itself and anything.
    #[inline(always)]
    pub fn backward<T>(
        &mut self,
        task: &Task,
        metric: &impl Metric,
        values: &mut [T],
        mut step: impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        for round in (2..self.rounds.len()).rev() {
            let round = self.rounds[round - 1]..self.rounds[round];
            self.run_round(task, metric, round.clone(), values, &mut step)?;
            self.toggle(round);
        }
        Ok(())
    }

    /// No visit of a round depends on another.
    #[inline(always)]
    fn run_round<T>(
        &mut self,
        task: &Task,
        metric: &impl Metric,
        round: Range<usize>,
        values: &mut [T],
        step: &mut impl FnMut(&mut [T], Visit, &[Link]),
    ) -> Result<()> {
        for first in round.clone().step_by(CHUNK_VISITS) {
            task.check()?;
            let chunk = first..round.end.min(first + CHUNK_VISITS);
            let mut start = self.load(metric, chunk.clone())?;
            self.warm(values, chunk.clone(), start);
            for &visit in &self.visits[chunk] {
                let end = visit.links_end as usize;
                step(values, visit, &self.links[std::mem::replace(&mut start, end)..end]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use crate::centrality::{Betweenness, Sample, SourceSum, distances};
    use crate::graph::{BuildOptions, Duplicates, EdgeRows};
    use crate::primitives::locality::Metric;
    use crate::runtime::random::{choose, stream};
    use crate::testing::on_every_runtime;

    /// Tests store so few links that most are found again. Path counts come from the distances alone.
    #[test]
    fn links_that_are_not_stored_give_the_scores_of_the_definition() {
        const NODES: usize = 70;
        let mut generator = stream(2, 0);
        let ends: Vec<[u32; 2]> = (0..260).map(|_| [0; 2].map(|_| generator.random_range(0..NODES as u32))).collect();
        let weights: Vec<f64> = ends.iter().map(|_| f64::from(generator.random_range(1..4_u8))).collect();
        on_every_runtime(|task| {
            for (directed, metric, size) in [
                (false, Metric::Hops, NODES),
                (true, Metric::Hops, 12),
                (true, Metric::Weight, NODES),
                (false, Metric::Weight, 12),
            ] {
                let rows = EdgeRows::from_positions(
                    task,
                    NODES,
                    ends.len(),
                    |row| ends[row],
                    (metric == Metric::Weight).then_some(&weights),
                )
                .unwrap();
                let graph = rows
                    .build(task, BuildOptions { directed, duplicates: Some(Duplicates::Min), min_weight: 0.0 })
                    .unwrap()
                    .0;
                let (arcs, flat) =
                    (graph.outgoing(), distances(task, &graph, &Vec::from_iter(0..NODES as u32), metric).unwrap());
                let is_between = |s: usize, v: usize, t: usize| {
                    (flat[s * NODES + v] + flat[v * NODES + t] - flat[s * NODES + t]).abs() < 0.5
                };
                let mut paths = vec![[0.0; NODES]; NODES];
                for (paths, (source, lengths)) in paths.iter_mut().zip(flat.chunks(NODES).enumerate()) {
                    let mut order = Vec::from_iter(0..NODES);
                    order.sort_by(|&u, &v| lengths[u].total_cmp(&lengths[v]));
                    paths[source] = 1.0;
                    for (u, arc) in order.into_iter().flat_map(|u| arcs.arcs(u).map(move |arc| (u, arc))) {
                        let v = arcs.neighbors[arc] as usize;
                        paths[v] += paths[u] * f64::from((lengths[u] + arcs.weight(arc) - lengths[v]).abs() < 0.5);
                    }
                }
                let chosen = choose(NODES, size, 5).unwrap();
                let scores = Betweenness::new(task, &graph, metric, Some(Sample { size, seed: 5 }), false)
                    .unwrap()
                    .compute(task)
                    .unwrap();
                for (v, score) in scores.into_iter().enumerate() {
                    let pairs = (0..NODES).filter(|&s| chosen[s]).flat_map(|s| (0..NODES).map(move |t| (s, t)));
                    let shares = pairs
                        .filter(|&(s, t)| s != v && t != v && is_between(s, v, t))
                        .map(|(s, t)| paths[s][v] * paths[v][t] / paths[s][t]);
                    let expected = shares.sum::<f64>() * NODES as f64 / size as f64 / if directed { 1.0 } else { 2.0 };
                    assert!((score - expected).abs() < 1e-9, "node {v}: {score} against {expected}");
                }
            }
        });
    }
}
