//! The subgraph on some of an anchor's neighbours, as a list of edges and as bit rows.
//!
//! Members are numbered by their place in the anchor's row. Common neighbours are then an AND and a
//! population count: one instruction up to 64 members, and one for each 512 with AVX-512.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::formulas::Counts;
use crate::Result;
use crate::runtime::buffer;
use crate::runtime::simd::prefetch;

/// The words in a row, where the compiler knows it. `Width<0>` stands for any multiple of 8.
#[derive(Clone, Copy)]
pub struct Width<const WORDS: usize>(usize);

impl<const WORDS: usize> Width<WORDS> {
    pub fn new(members: usize) -> Self {
        Self(8 * members.div_ceil(512))
    }

    #[inline(always)]
    pub fn words(self) -> usize {
        if WORDS == 0 { self.0 } else { WORDS }
    }

    #[inline(always)]
    pub fn row(self, rows: &[u64], index: usize) -> &[u64] {
        &rows[index * self.words()..][..self.words()]
    }

    /// The number of bits that two rows share.
    #[inline(always)]
    pub fn shared<S: Simd>(self, simd: S, a: &[u64], b: &[u64]) -> u32 {
        let (a, b) = (&a[..self.words()], &b[..self.words()]);
        if WORDS != 0 {
            return a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum();
        }
        let mut counts = u64x8::splat(simd, 0);
        for (a, b) in a.chunks_exact(8).zip(b.chunks_exact(8)) {
            counts += (u64x8::from_slice(simd, a) & u64x8::from_slice(simd, b)).count_ones();
        }
        counts.reduce_sum() as u32
    }
}

/// Evaluates `$body` with `$width` bound to the narrowest [`Width`] for this many members.
macro_rules! with_width {
    ($members:expr, $width:ident => $body:expr) => {{
        use $crate::graphlets::neighborhood::Width;
        let members = $members;
        match members {
            0..=64 => {
                let $width = Width::<1>::new(members);
                $body
            }
            65..=128 => {
                let $width = Width::<2>::new(members);
                $body
            }
            129..=256 => {
                let $width = Width::<4>::new(members);
                $body
            }
            _ => {
                let $width = Width::<0>::new(members);
                $body
            }
        }
    }};
}
pub(super) use with_width;

#[inline(always)]
pub fn set_bit(row: &mut [u64], member: usize) {
    row[member / 64] |= 1 << (member % 64);
}

/// An edge between two members, `low < high`, and the triangles that the whole graph has on it.
#[derive(Clone, Copy, Zeroable)]
pub struct MemberEdge {
    pub low: u32,
    pub high: u32,
    pub triangles: u32,
}

/// Where a member's row is kept, if rows are too wide for every member to have one.
#[derive(Clone, Copy)]
enum Stored {
    Bits { index: usize },
    List { start: usize, len: usize },
}

pub struct Neighborhood {
    /// One more than each node's place among the members; zero between anchors.
    places: Vec<u32>,
    edges: Vec<MemberEdge>,
    num_edges: usize,
    rows: Vec<u64>,
    stored: Vec<Stored>,
    lists: Vec<u32>,
}

impl Neighborhood {
    pub fn new(num_nodes: usize) -> Result<Self> {
        let places = buffer::zeroed(num_nodes)?;
        Ok(Self { places, edges: Vec::new(), num_edges: 0, rows: Vec::new(), stored: Vec::new(), lists: Vec::new() })
    }

    /// Ordered by their lower ends.
    #[inline(always)]
    pub fn edges(&self) -> &[MemberEdge] {
        &self.edges[..self.num_edges]
    }

    /// Takes as members the targets of `arcs`, which all leave `anchor`.
    #[inline(always)]
    pub fn load<const WORDS: usize>(
        &mut self,
        width: Width<WORDS>,
        counts: Counts,
        anchor: usize,
        arcs: Range<usize>,
    ) -> Result<()> {
        let Counts { ranked, triangles } = counts;
        let (members, member_triangles) = (&ranked.edges.neighbors[arcs.clone()], &triangles[arcs]);
        for (place, &member) in (1..).zip(members) {
            self.places[member as usize] = place;
            prefetch(&ranked.edges.neighbors, ranked.higher_start[member as usize]);
        }
        let mut len = 0;
        for (low, (&member, _)) in
            (0..).zip(members.iter().zip(member_triangles)).filter(|(_, (_, on_arc))| **on_arc > 0)
        {
            let onward = ranked.higher_arcs(member as usize);
            buffer::grow(&mut self.edges, len + onward.len())?;
            let (edges, places) = (&mut self.edges[..], &self.places[..]);
            for (&node, &triangles) in ranked.edges.neighbors[onward.clone()].iter().zip(&triangles[onward]) {
                let place = places[node as usize];
                edges[len] = MemberEdge { low, high: place.wrapping_sub(1), triangles };
                len += usize::from(place != 0);
            }
        }
        self.num_edges = len;
        members.iter().for_each(|&member| self.places[member as usize] = 0);

        // Around a hub, a row of bits for each member would take d^2 / 8 bytes. A member with few edges here
        // gets a list, unless it is above the anchor: of those there are at most 2m / d.
        let (mut num_rows, mut listed) = (if WORDS == 0 { 0 } else { members.len() }, 0);
        if WORDS == 0 {
            self.stored.clear();
            buffer::reserve(&mut self.stored, members.len())?;
            for (&member, &on_arc) in members.iter().zip(member_triangles) {
                if member as usize > anchor || 4 * on_arc as usize >= width.words() {
                    self.stored.push(Stored::Bits { index: num_rows });
                    num_rows += 1;
                } else {
                    self.stored.push(Stored::List { start: listed, len: 0 });
                    listed += on_arc as usize;
                }
            }
            buffer::grow(&mut self.lists, listed)?;
        }
        buffer::grow(&mut self.rows, num_rows * width.words())?;
        let rows = &mut self.rows[..num_rows * width.words()];
        rows.fill(0);
        for edge in &self.edges[..len] {
            for (member, other) in [(edge.low as usize, edge.high), (edge.high as usize, edge.low)] {
                let mut in_order = Stored::Bits { index: member };
                match if WORDS == 0 { &mut self.stored[member] } else { &mut in_order } {
                    Stored::Bits { index } => set_bit(&mut rows[*index * width.words()..], other as usize),
                    Stored::List { start, len } => {
                        self.lists[*start + *len] = other;
                        *len += 1;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn stored<const WORDS: usize>(&self, member: usize) -> Stored {
        if WORDS == 0 { self.stored[member] } else { Stored::Bits { index: member } }
    }

    /// The row of a member above the anchor.
    #[inline(always)]
    pub fn higher_row<const WORDS: usize>(&self, width: Width<WORDS>, member: usize) -> &[u64] {
        match self.stored::<WORDS>(member) {
            Stored::Bits { index } => width.row(&self.rows, index),
            Stored::List { .. } => unreachable!("members above the anchor have rows of bits"),
        }
    }

    /// How many of the members in `set` are neighbours of `member`.
    #[inline(always)]
    pub fn neighbors_in<S: Simd, const WORDS: usize>(
        &self,
        simd: S,
        width: Width<WORDS>,
        set: &[u64],
        member: usize,
    ) -> u32 {
        match self.stored::<WORDS>(member) {
            Stored::Bits { index } => width.shared(simd, set, width.row(&self.rows, index)),
            Stored::List { start, len } => self.lists[start..start + len]
                .iter()
                .map(|&other| (set[other as usize / 64] >> (other % 64)) as u32 & 1)
                .sum(),
        }
    }

    /// How many members are neighbours of both ends of `edge`.
    #[inline(always)]
    pub fn common<S: Simd, const WORDS: usize>(&self, simd: S, width: Width<WORDS>, edge: MemberEdge) -> u32 {
        let (low, high) = (edge.low as usize, edge.high as usize);
        match (self.stored::<WORDS>(low), self.stored::<WORDS>(high), low, high) {
            (Stored::Bits { index }, _, _, other) | (_, Stored::Bits { index }, other, _) => {
                self.neighbors_in(simd, width, width.row(&self.rows, index), other)
            }
            // Lists ascend, since edges arrive by their lower ends.
            (Stored::List { start, len }, Stored::List { start: other_start, len: other_len }, ..) => {
                let others = &self.lists[other_start..other_start + other_len];
                self.lists[start..start + len].iter().filter(|member| others.binary_search(member).is_ok()).count()
                    as u32
            }
        }
    }
}
