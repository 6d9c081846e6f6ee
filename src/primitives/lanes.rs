//! One float for each source of a batch, and masked arithmetic on them.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u64x4, u64x8};

use crate::graph::Adjacency;

/// The sources in a batch: as many as pays where they share their steps, and else one cache line of them.
pub const WIDE: usize = 32;
pub const NARROW: usize = 8;

/// The lanes for searches from this many scattered sources. On a mesh they share no steps, and on a large
/// graph wide lanes would be most of the memory.
pub fn lanes_for(arcs: &Adjacency, num_sources: usize) -> usize {
    let num_nodes = arcs.num_nodes();
    let is_like_a_mesh = || (0..num_nodes).all(|node| arcs.degree(node) <= 32);
    let is_sparse = NARROW * num_sources <= num_nodes;
    if num_sources <= 2 * NARROW || (is_sparse && (num_nodes > 1 << 19 || is_like_a_mesh())) { NARROW } else { WIDE }
}

/// Evaluates `$body` with the constant `$name` equal to `$lanes`, which is [`WIDE`] or [`NARROW`].
macro_rules! with_lanes {
    ($lanes:expr, $name:ident => $body:expr) => {
        if $lanes == $crate::primitives::lanes::NARROW {
            const $name: usize = $crate::primitives::lanes::NARROW;
            $body
        } else {
            const $name: usize = $crate::primitives::lanes::WIDE;
            $body
        }
    };
}
pub(crate) use with_lanes;

/// One bit for each lane.
pub type LaneMask = u32;

#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub struct Lanes<const LANES: usize>(pub [f64; LANES]);

impl<const LANES: usize> Lanes<LANES> {
    #[inline(always)]
    pub fn part<S: Simd>(&self, simd: S, part: usize) -> f64x8<S> {
        f64x8::from_slice(simd, &self.0[8 * part..8 * part + 8])
    }

    #[inline(always)]
    pub fn set_part<S: Simd>(&mut self, part: usize, values: f64x8<S>) {
        values.store_slice(&mut self.0[8 * part..8 * part + 8]);
    }

    /// Adds `other` in the lanes of `mask`.
    #[inline(always)]
    pub fn add_masked<S: Simd>(&mut self, simd: S, other: &Self, mask: LaneMask) {
        for part in 0..LANES / 8 {
            let (own, other) = (self.part(simd, part), other.part(simd, part));
            let sum = if has_mask_registers::<S>() {
                choose(simd, mask, part, own + other, own)
            } else {
                own + choose(simd, mask, part, other, f64x8::splat(simd, 0.0))
            };
            self.set_part(part, sum);
        }
    }
}

#[inline(always)]
fn has_mask_registers<S: Simd>() -> bool {
    S::f64s::LEN == 8
}

/// Each mask of four lanes, with its bits widened to whole words.
static WORD_MASKS: [[u64; 4]; 16] = {
    let (mut masks, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        masks[index / 4][index % 4] = u64::MAX * ((index as u64 / 4) >> (index % 4) & 1);
        index += 1;
    }
    masks
};

/// For the given part: `chosen` in the lanes of `mask`, and `other` in the rest.
#[inline(always)]
pub fn choose<S: Simd>(simd: S, mask: LaneMask, part: usize, chosen: f64x8<S>, other: f64x8<S>) -> f64x8<S> {
    let bits = mask as usize >> (8 * part);
    if has_mask_registers::<S>() {
        return mask64x8::from_bitmask(simd, bits as u64).select(chosen, other);
    }
    // On AVX2, a `select` that is stored becomes a masked store, which is very slow on AMD's processors.
    let words =
        u64x4::load_array(simd, WORD_MASKS[bits & 15]).combine(u64x4::load_array(simd, WORD_MASKS[bits >> 4 & 15]));
    (chosen.bitcast::<u64x8<S>>() & words | other.bitcast::<u64x8<S>>() & !words).bitcast()
}

/// The bits that `mask` contributes as the given part.
#[inline(always)]
pub fn part_bits<S: Simd>(mask: mask64x8<S>, part: usize) -> LaneMask {
    (mask.to_bitmask() as LaneMask) << (8 * part)
}
