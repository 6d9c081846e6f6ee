//! Brandes' (2001) two passes over a [`PathDag`], for all its lanes at once.
//!
//! Forward, `paths(v)` is the number of shortest paths to v. Backward it is overwritten by
//! `credit(v) = pairs(v) / paths(v) + S(v)`, where S sums the credit of v's successors and `pairs(v)` is
//! the number of node pairs that the source and v stand for. Node v scores `paths(v) S(v)`.

use bytemuck::Zeroable;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::link_rules::LinkRule;
use super::path_dag::PathDag;
use crate::Result;
use crate::primitives::lanes::{LaneMask, Lanes, choose};
use crate::runtime::Task;
use crate::runtime::simd::set_bits;

/// One non-negative number for each lane.
pub trait Numbers<const LANES: usize>: Copy + Zeroable {
    fn set_one(&mut self, lane: usize);
    fn add<S: Simd>(&mut self, simd: S, other: &Self, lanes: LaneMask);
    /// Turns paths into credit in `lanes`, and returns the node's score summed over them. In other lanes,
    /// `successors` is zero.
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        successors: &Self,
        lanes: LaneMask,
        source_sizes: &Lanes<LANES>,
        size: f64,
    ) -> f64;
}

impl<const LANES: usize> Numbers<LANES> for Lanes<LANES> {
    fn set_one(&mut self, lane: usize) {
        self.0[lane] = 1.0;
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, other: &Self, lanes: LaneMask) {
        self.add_masked(simd, other, lanes);
    }

    /// The score is NaN or infinite if a count has overflowed.
    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        successors: &Self,
        lanes: LaneMask,
        source_sizes: &Lanes<LANES>,
        size: f64,
    ) -> f64 {
        let mut score = f64x8::splat(simd, 0.0);
        for part in 0..LANES / 8 {
            let (paths, after) = (self.part(simd, part), successors.part(simd, part));
            score += paths * after;
            let credit = source_sizes.part(simd, part) * size / paths + after;
            self.set_part(part, choose(simd, lanes, part, credit, paths));
        }
        score.reduce_sum()
    }
}

/// `mantissa x STEP^exponent`. Path counts pass 10^308 on grids of about 500 nodes a side.
#[derive(Clone, Copy, Zeroable)]
struct Huge {
    mantissa: f64,
    exponent: i32,
}

impl Huge {
    /// 2^256. A mantissa is zero or within `1..STEP`.
    const STEP: f64 = f64::from_bits((1023 + 256) << 52);

    #[inline(always)]
    fn new(mut mantissa: f64, mut exponent: i32) -> Self {
        if mantissa >= Self::STEP {
            (mantissa, exponent) = (mantissa / Self::STEP, exponent + 1);
        } else if mantissa < 1.0 {
            (mantissa, exponent) = (mantissa * Self::STEP, exponent - 1);
        }
        Self { mantissa, exponent }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        if self.mantissa == 0.0 || other.mantissa == 0.0 {
            return if self.mantissa == 0.0 { other } else { self };
        }
        let (large, small) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        Self::new(large.mantissa + Self::scaled(small.mantissa, small.exponent - large.exponent), large.exponent)
    }

    #[inline(always)]
    fn scaled(mantissa: f64, exponent: i32) -> f64 {
        if exponent < -3 {
            0.0
        } else {
            mantissa * f64::from_bits(((1023 + 256 * i64::from(exponent.min(3))) as u64) << 52)
        }
    }
}

#[derive(Clone, Copy, Zeroable)]
pub struct HugeLanes<const LANES: usize>([Huge; LANES]);

impl<const LANES: usize> Numbers<LANES> for HugeLanes<LANES> {
    fn set_one(&mut self, lane: usize) {
        self.0[lane] = Huge::new(1.0, 0);
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, _: S, other: &Self, lanes: LaneMask) {
        set_bits(u64::from(lanes)).for_each(|lane| self.0[lane] = self.0[lane].plus(other.0[lane]));
    }

    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        _: S,
        successors: &Self,
        lanes: LaneMask,
        source_sizes: &Lanes<LANES>,
        size: f64,
    ) -> f64 {
        let settle_lane = |lane: usize| {
            let (paths, after) = (self.0[lane], successors.0[lane]);
            self.0[lane] = Huge::new(source_sizes.0[lane] * size / paths.mantissa, -paths.exponent).plus(after);
            Huge::scaled(paths.mantissa * after.mantissa, paths.exponent + after.exponent)
        };
        set_bits(u64::from(lanes)).map(settle_lane).sum()
    }
}

/// Sets `scores` at the nodes that the batch reached, where node v stands for `sizes[v]` nodes. Returns
/// false if `N` overflowed. `numbers` is all zero before and after.
#[inline(always)]
pub fn score_batch<S: Simd, const LANES: usize, N: Numbers<LANES>>(
    simd: S,
    task: &Task,
    (dag, rule, sources): (&mut PathDag, &impl LinkRule, &[u32]),
    sizes: &[f64],
    numbers: &mut [N],
    scores: &mut [f64],
) -> Result<bool> {
    let mut source_sizes = Lanes::zeroed();
    for (lane, &source) in sources.iter().enumerate() {
        numbers[source as usize].set_one(lane);
        source_sizes.0[lane] = sizes[source as usize];
    }
    dag.forward(
        task,
        rule,
        numbers,
        #[inline(always)]
        |numbers, visit, links| {
            let paths = numbers[visit.node as usize];
            for link in links {
                numbers[link.node as usize].add(simd, &paths, link.lanes);
            }
        },
    )?;
    dag.reached.iter().for_each(|&node| scores[node as usize] = 0.0);
    dag.backward(
        task,
        rule,
        numbers,
        #[inline(always)]
        |numbers, visit, links| {
            let (node, mut successors) = (visit.node as usize, N::zeroed());
            for link in links {
                successors.add(simd, &numbers[link.node as usize], link.lanes);
            }
            scores[node] += numbers[node].settle(simd, &successors, visit.lanes, &source_sizes, sizes[node]);
        },
    )?;
    dag.reached.iter().for_each(|&node| numbers[node as usize] = N::zeroed());
    Ok(dag.reached.iter().all(|&node| scores[node as usize].is_finite()))
}
