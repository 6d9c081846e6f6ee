//! Seeded streams. Seed one for each item of work, never one for each thread.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::buffer;
use crate::Result;

/// The SplitMix64 finaliser (Steele, Lea and Flood 2014): a bijection that spreads every input bit.
#[inline(always)]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The generator for one `item` of the run with this `seed`.
pub fn stream(seed: u64, item: u64) -> Pcg64Mcg {
    let high = mix(seed ^ 0x9e37_79b9_7f4a_7c15);
    Pcg64Mcg::new(u128::from(high) << 64 | u128::from(mix(high.wrapping_add(item))))
}

/// Marks `count` of `population` items, every such set being equally likely (Floyd's method).
pub fn choose(population: usize, count: usize, seed: u64) -> Result<Vec<bool>> {
    let mut chosen = buffer::zeroed::<bool>(population)?;
    let mut generator = stream(seed, 0);
    for last in population.saturating_sub(count)..population {
        let drawn = generator.random_range(0..=last as u64) as usize;
        let fresh = if chosen[drawn] { last } else { drawn };
        chosen[fresh] = true;
    }
    Ok(chosen)
}

/// SplitMix64: a generator of one word, for when thousands of streams each make a few draws.
#[derive(Clone, Copy)]
pub struct SplitMix(u64);

impl SplitMix {
    pub fn new(seed: u64, item: u64) -> Self {
        Self(mix(mix(seed).wrapping_add(item)))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// Uniform below `bound`, to within `bound / 2^64`.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Uniform in `[0, 1)`.
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as i64 as f64 * (f64::EPSILON / 2.0)
    }

    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        (1..values.len()).rev().for_each(|last| values.swap(last, self.below(last + 1)));
    }
}
