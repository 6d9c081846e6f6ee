//! The shortest paths from a batch of sources, as one list of steps that all lanes share.
//!
//! A *visit* is a node with the lanes in which all its shortest paths are known. Its *links* lead to its
//! successors in those lanes. In each lane a node's visit comes after those of its predecessors, so one
//! pass forward counts paths and one pass backward sums dependencies.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::lane_distances::{LaneDistances, extend};
use crate::primitives::lanes::{LANES, LaneMask, PARTS, part_bits};
use crate::runtime::{Task, buffer};

/// Path lengths this close, relatively, are ties: 0.1 + 0.2 is as long as 0.15 + 0.15.
const TIE: f64 = 1e-12;

#[derive(Clone, Copy, Zeroable)]
pub struct Link {
    pub node: u32,
    pub lanes: LaneMask,
}

#[derive(Clone, Copy)]
pub struct Visit {
    pub node: u32,
    pub lanes: LaneMask,
    /// Its links end here, and start where those of the visit before it end.
    links_end: usize,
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
#[repr(align(64))]
struct Waiting([[u32; 16]; LANES / 16]);

impl Waiting {
    /// Adds `change` in the given lanes, and returns those of them that are now zero.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, lanes: LaneMask, change: i32) -> LaneMask {
        let mut zeros = 0;
        for (part, counts) in self.0.iter_mut().enumerate() {
            let old = u32x16::load_array(simd, *counts);
            let new = mask32x16::from_bitmask(simd, u64::from(lanes) >> (16 * part)).select(old + change as u32, old);
            *counts = new.to_array();
            zeros |= (new.simd_eq(0).to_bitmask() as LaneMask) << (16 * part);
        }
        zeros & lanes
    }
}

/// Finds all distances first, then visits the arcs that are tight in topological order (Kahn 1962).
pub struct ByLength<'a> {
    search: LaneDistances<'a>,
    tight: Vec<Link>,
    tight_range: Vec<[usize; 2]>,
    /// The predecessors that a node still waits for. All zero between batches.
    waiting: Vec<Waiting>,
}

impl<'a> ByLength<'a> {
    pub fn new(arcs: &'a Adjacency) -> Result<Self> {
        let (tight_range, waiting) = (buffer::zeroed(arcs.num_nodes())?, buffer::zeroed(arcs.num_nodes())?);
        Ok(Self { search: LaneDistances::new(arcs)?, tight: Vec::new(), tight_range, waiting })
    }
}

impl Metric for ByLength<'_> {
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
                for part in 0..PARTS {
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
    /// The first visits are those of the sources, lane by lane.
    pub visits: Vec<Visit>,
    /// Each visited node, once.
    pub reached: Vec<u32>,
    links: Vec<Link>,
    visited: Vec<LaneMask>,
    ready: Vec<LaneMask>,
    ready_nodes: Vec<u32>,
}

impl PathDag {
    pub fn new(num_nodes: usize) -> Result<Self> {
        Ok(Self {
            visits: Vec::new(),
            reached: buffer::with_capacity(num_nodes)?,
            links: Vec::new(),
            visited: buffer::zeroed(num_nodes)?,
            ready: buffer::zeroed(num_nodes)?,
            ready_nodes: buffer::zeroed(num_nodes + 1)?,
        })
    }

    /// The visit at `index`, with its links.
    #[inline(always)]
    pub fn step(&self, index: usize) -> (Visit, &[Link]) {
        let start = if index == 0 { 0 } else { self.visits[index - 1].links_end };
        (self.visits[index], &self.links[start..self.visits[index].links_end])
    }

    /// Records the shortest paths from at most [`LANES`] distinct sources.
    #[inline(always)]
    pub fn build<S: Simd>(&mut self, simd: S, task: &Task, metric: &mut impl Metric, sources: &[u32]) -> Result<()> {
        metric.start(simd, task, sources)?;
        self.reached.drain(..).for_each(|node| self.visited[node as usize] = 0);
        self.visits.clear();
        for (lane, &source) in sources.iter().enumerate() {
            (self.ready_nodes[lane], self.ready[source as usize]) = (source, 1 << lane);
        }
        let (mut num_ready, mut num_links) = (sources.len(), 0);
        while num_ready > 0 {
            let (first_visit, first_link) = (self.visits.len(), num_links);
            buffer::reserve(&mut self.visits, num_ready)?;
            for &node in &self.ready_nodes[..num_ready] {
                let (lanes, visited) =
                    (std::mem::take(&mut self.ready[node as usize]), &mut self.visited[node as usize]);
                if *visited == 0 {
                    self.reached.push(node);
                }
                *visited |= lanes;
                self.visits.push(Visit { node, lanes, links_end: 0 });
            }
            for visit in &mut self.visits[first_visit..] {
                task.check()?;
                buffer::grow(&mut self.links, num_links + metric.max_links(visit.node as usize))?;
                num_links += metric.write_links(*visit, &self.visited, &mut self.links[num_links..]);
                visit.links_end = num_links;
            }
            num_ready = 0;
            let (ready, ready_nodes) = (&mut self.ready[..], &mut self.ready_nodes[..]);
            for &link in &self.links[first_link..num_links] {
                let (lanes, ready) = (metric.arrive(simd, link), &mut ready[link.node as usize]);
                ready_nodes[num_ready] = link.node;
                num_ready += usize::from(*ready == 0) & usize::from(lanes != 0);
                *ready |= lanes;
            }
        }
        Ok(())
    }
}
