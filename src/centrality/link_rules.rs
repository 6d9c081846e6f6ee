//! Which arcs lie on shortest paths, by hops or by lengths.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::path_dag::{Link, Visit};
use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::lane_distances::{LaneDistances, extend};
use crate::primitives::lanes::{LaneMask, part_bits};
use crate::runtime::{Task, buffer};

/// Path lengths this close, relatively, are ties: 0.1 + 0.2 is as long as 0.15 + 0.15.
const TIE: f64 = 1e-12;

/// What makes an arc part of a shortest path.
pub trait LinkRule {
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

impl LinkRule for ByHops<'_> {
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

impl<const LANES: usize> LinkRule for ByLength<'_, LANES> {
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
