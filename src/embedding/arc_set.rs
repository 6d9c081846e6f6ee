//! Says whether an arc exists with one cache line and one vector compare, in about 8 bytes an arc.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer, split_at_ends};

/// Targets plus one, so that zero is empty. A full bucket may have turned some away.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Bucket([u32; 16]);

/// Buckets are half full on average, and each node has its own.
const ARCS_A_BUCKET: usize = 8;

pub struct ArcSet<'a> {
    arcs: &'a Adjacency,
    buckets: Vec<Bucket>,
}

/// A node's buckets follow from its arcs' offsets, so they need no offsets of their own.
#[inline(always)]
fn first_bucket(arcs: &Adjacency, node: usize) -> usize {
    arcs.offsets[node] / ARCS_A_BUCKET + node
}

#[inline(always)]
fn bucket_of(arcs: &Adjacency, source: usize, target: u32) -> usize {
    let (first, end) = (first_bucket(arcs, source), first_bucket(arcs, source + 1));
    first + ((u64::from(target.wrapping_mul(0x9e37_79b9)) * (end - first) as u64) >> 32) as usize
}

impl<'a> ArcSet<'a> {
    pub fn new(task: &Task, arcs: &'a Adjacency) -> Result<Self> {
        let mut buckets = buffer::zeroed::<Bucket>(first_bucket(arcs, arcs.num_nodes()))?;
        let shares = split_at_ends(&mut buckets, arcs.sweep_blocks().map(|nodes| first_bucket(arcs, nodes.end)));
        task.for_each(arcs.sweep_blocks().zip(shares), |(nodes, buckets)| {
            let base = first_bucket(arcs, nodes.start);
            for (source, &target) in
                nodes.flat_map(|source| arcs.row(source).iter().map(move |target| (source, target)))
            {
                let bucket = &mut buckets[bucket_of(arcs, source, target) - base].0;
                let used = bucket.iter().filter(|&&slot| slot != 0).count();
                bucket[used.min(15)] = target + 1;
            }
            Ok(())
        })?;
        Ok(Self { arcs, buckets })
    }

    #[inline(always)]
    pub fn prefetch(&self, source: usize, target: u32) {
        prefetch(&self.buckets, bucket_of(self.arcs, source, target));
    }

    #[inline(always)]
    pub fn contains<S: Simd>(&self, simd: S, source: usize, target: u32) -> bool {
        let bucket = &self.buckets[bucket_of(self.arcs, source, target)].0;
        if bucket[15] != 0 {
            return self.arcs.row(source).binary_search(&target).is_ok();
        }
        u32x16::load_array_ref(simd, bucket).simd_eq(target + 1).any_true()
    }
}
