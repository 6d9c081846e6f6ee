//! Breadth-first search from many sources at once, one bit a source (Then et al. 2014).
//!
//! At each level a node takes the union of what its neighbours have seen. Only nodes next to a change
//! are looked at, and a node that has seen every source is left alone. A batch costs O(m) times the
//! number of levels at which a node changes, which is small when the sources lie close together.

use std::slice::Chunks;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer};

/// A set of the sources of one batch.
pub trait SourceSet: Copy + Zeroable + Send + Sync {
    const CAPACITY: usize;
    fn insert(&mut self, source: usize);
    #[must_use]
    fn union<S: Simd>(self, simd: S, other: Self) -> Self;
    #[must_use]
    fn without<S: Simd>(self, simd: S, other: Self) -> Self;
    fn is_empty<S: Simd>(self, simd: S) -> bool;
    fn len<S: Simd>(self, simd: S) -> u32;
}

impl SourceSet for u64 {
    const CAPACITY: usize = 64;
    fn insert(&mut self, source: usize) {
        *self |= 1 << source;
    }
    #[inline(always)]
    fn union<S: Simd>(self, _: S, other: Self) -> Self {
        self | other
    }
    #[inline(always)]
    fn without<S: Simd>(self, _: S, other: Self) -> Self {
        self & !other
    }
    #[inline(always)]
    fn is_empty<S: Simd>(self, _: S) -> bool {
        self == 0
    }
    #[inline(always)]
    fn len<S: Simd>(self, _: S) -> u32 {
        self.count_ones()
    }
}

/// 512 sources: one cache line, and one AVX-512 register.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub struct WideSet([u64; 8]);

impl WideSet {
    #[inline(always)]
    fn vector<S: Simd>(self, simd: S) -> u64x8<S> {
        u64x8::load_array(simd, self.0)
    }
}

impl SourceSet for WideSet {
    const CAPACITY: usize = 512;
    fn insert(&mut self, source: usize) {
        self.0[source / 64].insert(source % 64);
    }
    #[inline(always)]
    fn union<S: Simd>(self, simd: S, other: Self) -> Self {
        Self((self.vector(simd) | other.vector(simd)).to_array())
    }
    #[inline(always)]
    fn without<S: Simd>(self, simd: S, other: Self) -> Self {
        Self((self.vector(simd) & !other.vector(simd)).to_array())
    }
    #[inline(always)]
    fn is_empty<S: Simd>(self, simd: S) -> bool {
        self.vector(simd).simd_eq(0).all_true()
    }
    #[inline(always)]
    fn len<S: Simd>(self, simd: S) -> u32 {
        self.vector(simd).count_ones().reduce_sum() as u32
    }
}

/// The sources for each search of up to `capacity`, so that every thread has one.
pub fn batch_size(task: &Task, num_sources: usize, capacity: usize) -> usize {
    num_sources.div_ceil(task.threads()).clamp(8, capacity)
}

/// Takes what a search finds.
pub trait Observer<B> {
    /// Called before the nodes at this many hops, from 1 up.
    fn begin_level(&mut self, hops: u32);
    /// `sources`, which are `count` in number, first reach `node` at this level.
    fn reach(&mut self, node: usize, sources: B, count: u32);
}

/// Searches from all `sources` on every thread, and returns each thread's observer.
pub fn search_from_all<O: Observer<u64> + Observer<WideSet> + Send>(
    task: &Task,
    arcs: (&Adjacency, &Adjacency),
    sources: &[u32],
    make_observer: impl Fn() -> Result<O> + Sync,
) -> Result<Vec<O>> {
    fn search<B: SourceSet, O: Observer<B> + Send>(
        task: &Task,
        arcs: (&Adjacency, &Adjacency),
        batches: Chunks<u32>,
        make_observer: impl Fn() -> Result<O> + Sync,
    ) -> Result<Vec<O>> {
        let make_scratch = || Ok((BitSearch::<B>::new(arcs.0.num_nodes())?, make_observer()?));
        let scratch = task.for_each_with(batches, make_scratch, |(search, observer), sources| {
            dispatch!(task.simd, simd => search.run(simd, task, arcs, sources, observer))?;
            task.advance(sources.len());
            Ok(())
        })?;
        Ok(scratch.into_iter().map(|(_, observer)| observer).collect())
    }
    match batch_size(task, sources.len(), WideSet::CAPACITY) {
        size if size <= u64::CAPACITY => search::<u64, O>(task, arcs, sources.chunks(size), make_observer),
        size => search::<WideSet, O>(task, arcs, sources.chunks(size), make_observer),
    }
}

const SATURATED: u32 = u32::MAX;

#[derive(Clone, Copy, Zeroable)]
struct Mark {
    /// The last level at which the node was a candidate, or `SATURATED`.
    level: u32,
    sources_seen: u32,
}

/// The scratch space of one thread.
pub struct BitSearch<B> {
    seen: Vec<B>,
    marks: Vec<Mark>,
    reached: Vec<u32>,
    /// The candidates of a level; then, from its front, those that changed.
    active: Vec<u32>,
    changed: Vec<u32>,
    gains: Vec<B>,
}

impl<B: SourceSet> BitSearch<B> {
    pub fn new(num_nodes: usize) -> Result<Self> {
        Ok(Self {
            seen: buffer::zeroed(num_nodes)?,
            marks: buffer::zeroed(num_nodes)?,
            reached: buffer::with_capacity(num_nodes)?,
            active: buffer::zeroed(num_nodes + 1)?,
            changed: buffer::zeroed(num_nodes + 1)?,
            gains: Vec::new(),
        })
    }

    /// Searches along `outgoing`, whose reverse is `incoming`, from at most `B::CAPACITY` sources.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        task: &Task,
        (outgoing, incoming): (&Adjacency, &Adjacency),
        sources: &[u32],
        observer: &mut impl Observer<B>,
    ) -> Result<()> {
        for node in self.reached.drain(..) {
            (self.seen[node as usize], self.marks[node as usize]) = Zeroable::zeroed();
        }
        let mut everyone = B::zeroed();
        for (lane, &source) in sources.iter().enumerate() {
            everyone.insert(lane);
            self.seen[source as usize].insert(lane);
            self.marks[source as usize].sources_seen += 1;
            if self.marks[source as usize].sources_seen == 1 {
                self.changed[self.reached.len()] = source;
                self.reached.push(source);
            }
        }
        let mut num_changed = self.reached.len();
        let mut unsaturated_work = incoming.num_arcs() + incoming.num_nodes();
        let (mut changed_work, mut num_active, mut known, mut is_band) = (0, 0, 0, true);
        for level in 1.. {
            task.check()?;
            let is_dense = 2 * changed_work > unsaturated_work.max(incoming.num_nodes());
            is_band &= !is_dense && (level < 4 || 2 * num_changed > num_active);
            num_active = if is_dense {
                self.activate_unsaturated()
            } else if is_band {
                self.advance_band(outgoing, num_active, std::mem::replace(&mut known, self.reached.len()))
            } else {
                self.activate_neighbors(outgoing, num_changed, level)
            };
            num_changed = self.pull(simd, incoming, num_active, everyone)?;
            if num_changed == 0 {
                break;
            }
            observer.begin_level(level);
            changed_work = 0;
            for (&node, &gain) in self.changed[..num_changed].iter().zip(&self.gains) {
                let (index, count) = (node as usize, gain.len(simd));
                self.seen[index] = self.seen[index].union(simd, gain);
                let mark = &mut self.marks[index];
                if mark.sources_seen == 0 {
                    self.reached.push(node);
                }
                mark.sources_seen += count;
                if mark.sources_seen as usize == sources.len() {
                    mark.level = SATURATED;
                    unsaturated_work -= incoming.degree(index) + 1;
                }
                changed_work += outgoing.degree(index) + 1;
                observer.reach(index, gain, count);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn activate_unsaturated(&mut self) -> usize {
        let (active, mut len) = (&mut self.active[..], 0);
        for (node, mark) in (0..).zip(&self.marks) {
            active[len] = node;
            len += usize::from(mark.level != SATURATED);
        }
        len
    }

    #[inline(always)]
    fn activate_neighbors(&mut self, outgoing: &Adjacency, num_changed: usize, level: u32) -> usize {
        let (active, marks, mut len) = (&mut self.active[..], &mut self.marks[..], 0);
        for (place, &node) in self.changed[..num_changed].iter().enumerate() {
            if B::CAPACITY == u64::CAPACITY {
                outgoing.prefetch_rows(&self.changed[..num_changed], place);
            }
            for &neighbor in outgoing.row(node as usize) {
                let last = &mut marks[neighbor as usize].level;
                active[len] = neighbor;
                len += usize::from(*last < level);
                *last = level.max(*last);
            }
        }
        len
    }

    /// While most of the unsaturated nodes next to reached ones change at every level, as on a mesh, they all stay
    /// active. Only the nodes reached since the first `known` can add to them.
    #[inline(always)]
    fn advance_band(&mut self, outgoing: &Adjacency, num_active: usize, known: usize) -> usize {
        let (active, marks, mut len) = (&mut self.active[..], &mut self.marks[..], 0);
        for place in 0..num_active {
            active[len] = active[place];
            len += usize::from(marks[active[place] as usize].level != SATURATED);
        }
        for &node in &self.reached[known..] {
            for &neighbor in outgoing.row(node as usize) {
                let last = &mut marks[neighbor as usize].level;
                active[len] = neighbor;
                len += usize::from(*last == 0);
                *last = 1.max(*last);
            }
        }
        len
    }

    /// Finds what each active node gains. `seen` is left alone, so that news travels one hop a level.
    #[inline(always)]
    fn pull<S: Simd>(&mut self, simd: S, incoming: &Adjacency, num_active: usize, everyone: B) -> Result<usize> {
        buffer::grow(&mut self.gains, num_active)?;
        let (seen, changed, gains, mut len) = (&self.seen[..], &mut self.changed[..], &mut self.gains[..], 0);
        for (place, &node) in self.active[..num_active].iter().enumerate() {
            // Few sources are scattered ones, whose fronts do not stay in the cache.
            if B::CAPACITY == u64::CAPACITY {
                incoming.prefetch_rows(&self.active[..num_active], place);
                self.active.get(place + 8).inspect(|&&soon| prefetch(seen, soon as usize));
            }
            let own = seen[node as usize];
            let (mut union, mut row) = (own, incoming.row(node as usize));
            while let Some((some, rest)) = row.split_first_chunk::<16>() {
                for &neighbor in some {
                    union = union.union(simd, seen[neighbor as usize]);
                }
                row = if everyone.without(simd, union).is_empty(simd) { &[] } else { rest };
            }
            for &neighbor in row {
                union = union.union(simd, seen[neighbor as usize]);
            }
            let gain = union.without(simd, own);
            (changed[len], gains[len]) = (node, gain);
            len += usize::from(!gain.is_empty(simd));
        }
        Ok(len)
    }
}
