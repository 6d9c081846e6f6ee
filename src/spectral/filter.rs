//! A Chebyshev polynomial that damps the unwanted eigenvalues (Zhou et al. 2006), applied to Ritz vectors.
//!
//! The recurrence runs on the *change* to each vector, driven by its residual. Rounding is then relative
//! to that change, so single precision reaches any tolerance, and one cache line serves 16 vectors.

use std::ops::{Add, Mul};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, f64x8};

use super::Pencil;
use crate::runtime::{Task, buffer, split_at_ends};
use crate::{Error, Result};

/// Stays within 1 in size on `lower..upper`, and grows as fast as its degree allows below that.
#[derive(Debug, Clone, Copy)]
pub struct Filter {
    pub lower: f64,
    pub upper: f64,
    pub degree: usize,
}

/// One cache line of a row of a block.
trait Line: Copy + Zeroable + Send + Sync {
    const LANES: usize;
    type Vector<S: Simd>: Copy + Add<Output = Self::Vector<S>> + Mul<Output = Self::Vector<S>>;
    fn from_fn(value: impl Fn(usize) -> f64) -> Self;
    fn lane(&self, lane: usize) -> f64;
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Vector<S>;
    fn load<S: Simd>(&self, simd: S) -> Self::Vector<S>;
    fn store<S: Simd>(&mut self, vector: Self::Vector<S>);
}

macro_rules! line {
    ($name:ident, $float:ty, $lanes:literal, $vector:ident) => {
        #[derive(Clone, Copy, Zeroable)]
        #[repr(align(64))]
        struct $name([$float; $lanes]);

        impl Line for $name {
            const LANES: usize = $lanes;
            type Vector<S: Simd> = $vector<S>;
            #[inline(always)]
            fn from_fn(value: impl Fn(usize) -> f64) -> Self {
                Self(std::array::from_fn(|lane| value(lane) as $float))
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> f64 {
                self.0[lane].into()
            }
            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: f64) -> $vector<S> {
                $vector::splat(simd, value as $float)
            }
            #[inline(always)]
            fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }
            #[inline(always)]
            fn store<S: Simd>(&mut self, vector: $vector<S>) {
                self.0 = vector.to_array();
            }
        }
    };
}
line!(Single, f32, 16, f32x16);
line!(Double, f64, 8, f64x8);

/// Below this ratio of the filter's ends, single precision cannot tell the wanted eigenvalues from the rest.
const SINGLE_RESOLUTION: f64 = 1e-5;

impl Pencil {
    /// Replaces each column y of `block`, whose Ritz value is v, by `p(M^-1 L) y / p(v)`.
    pub fn filter(
        &self,
        task: &Task,
        filter: Filter,
        block: &mut [f64],
        residuals: &[f64],
        values: &[f64],
    ) -> Result<()> {
        if values.len() != self.width(block)? || residuals.len() != block.len() {
            return Err(Error::Invalid("each column needs a value and a residual".into()));
        }
        if filter.lower >= SINGLE_RESOLUTION * filter.upper {
            self.filter_in::<Single>(task, filter, block, residuals, values)
        } else {
            self.filter_in::<Double>(task, filter, block, residuals, values)
        }
    }

    fn filter_in<L: Line>(
        &self,
        task: &Task,
        filter: Filter,
        block: &mut [f64],
        residuals: &[f64],
        values: &[f64],
    ) -> Result<()> {
        let (width, num_nodes) = (values.len(), self.order.len());
        task.stage("eigenvectors", filter.degree * width / L::LANES);
        // The polynomial's argument is x = (center - lambda) / radius, which is at least 1 where it is wanted.
        let (center, radius) = (filter.upper.midpoint(filter.lower), (filter.upper - filter.lower) / 2.0);
        let factors = self.arcs.per_node(task, |node| {
            [(center - self.degrees[node] / self.masses[node]) / radius, (self.masses[node] * radius).recip()]
        })?;
        let [mut current, mut older, mut drive] =
            [buffer::zeroed::<L>(num_nodes)?, buffer::zeroed(num_nodes)?, buffer::zeroed(num_nodes)?];
        // Vectors have unit length by mass; this brings their entries near 1, whatever the unit of the weights.
        let scale = self.masses.iter().sum::<f64>().sqrt();
        for first in (0..width).step_by(L::LANES) {
            task.fill(&mut drive, |node| L::from_fn(|lane| -residuals[node * width + first + lane] * scale / radius))?;
            task.fill(&mut current, |_| L::zeroed())?;
            let arguments: Vec<f64> =
                values[first..][..L::LANES].iter().map(|value| ((center - value) / radius).max(1.0)).collect();
            // For each column, T(k - 1) / T(k) at its own value.
            let mut ratios = vec![0.0; L::LANES];
            for step in 0..filter.degree {
                let twice = if step == 0 { 1.0 } else { 2.0 };
                let next: Vec<f64> =
                    arguments.iter().zip(&ratios).map(|(x, ratio)| (twice * x - ratio).recip()).collect();
                let gains = [L::from_fn(|lane| twice * next[lane]), L::from_fn(|lane| -ratios[lane] * next[lane])];
                let blocks = self.arcs.blocks(1 << 14);
                task.for_each(blocks.clone().zip(split_at_ends(&mut older, blocks.map(|nodes| nodes.end))), |(nodes, older)| {
                    dispatch!(task.simd, simd => self.step(simd, nodes, &factors, gains, (&current, &drive), older));
                    Ok(())
                })?;
                std::mem::swap(&mut current, &mut older);
                ratios = next;
                task.advance(1);
            }
            task.for_each(block.chunks_mut(4096 * width).zip(current.chunks(4096)), |(rows, changes)| {
                for (row, change) in rows.chunks_exact_mut(width).zip(changes) {
                    (0..)
                        .zip(&mut row[first..][..L::LANES])
                        .for_each(|(lane, entry)| *entry += change.lane(lane) * scale.recip());
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Overwrites the change of two steps ago with the next one.
    #[inline(always)]
    fn step<S: Simd, L: Line>(
        &self,
        simd: S,
        nodes: std::ops::Range<usize>,
        factors: &[[f64; 2]],
        gains: [L; 2],
        (current, drive): (&[L], &[L]),
        older: &mut [L],
    ) {
        let (forward, backward) = (gains[0].load(simd), gains[1].load(simd));
        for (node, older) in nodes.zip(older) {
            let ([own, around], row) = (factors[node], self.arcs.row(node));
            let mut sum = L::splat(simd, 0.0);
            if let Some(weights) = &self.arcs.weights {
                for (&neighbor, &weight) in row.iter().zip(&weights[self.arcs.arcs(node)]) {
                    sum = sum + current[neighbor as usize].load(simd) * L::splat(simd, weight * around);
                }
            } else {
                for &neighbor in row {
                    sum = sum + current[neighbor as usize].load(simd);
                }
                sum = sum * L::splat(simd, around);
            }
            let image = sum + current[node].load(simd) * L::splat(simd, own) + drive[node].load(simd);
            older.store::<S>(image * forward + older.load(simd) * backward);
        }
    }
}
