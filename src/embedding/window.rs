//! One step of skip-gram with negative sampling (Mikolov et al. 2013): a window's contexts against its
//! centre and negatives that they all share, as three small matrix products (Ji et al. 2016).

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

/// A vector's entries fill whole lines; the spare ones stay zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; LINE]);
pub const LINE: usize = 16;

/// The targets whose rows and gradients stay in registers: a centre and five negatives.
pub const TARGETS: usize = 6;

/// A row that contexts are scored against. One with no `rate` only fills a place.
#[derive(Clone, Copy)]
pub struct Target {
    pub slot: usize,
    pub label: f32,
    pub rate: f32,
}

#[derive(Default)]
pub struct WindowScratch {
    /// For each (context, target) pair, the lanes of its dot product, not yet added up.
    partial: Vec<Line>,
    /// For each pair, the predicted probability, and then the step.
    steps: Vec<f32>,
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line, part: usize) -> S::f32s {
    S::f32s::from_slice(simd, &line.0[part * S::f32s::LEN..][..S::f32s::LEN])
}

#[inline(always)]
fn store<S: Simd>(line: &mut Line, part: usize, vector: S::f32s) {
    vector.store_slice(&mut line.0[part * S::f32s::LEN..][..S::f32s::LEN]);
}

/// Adds `factor * other` to `row`.
#[inline(always)]
pub fn add_multiple<S: Simd>(simd: S, row: &mut [Line], factor: f32, other: &[Line]) {
    for (line, other) in row.iter_mut().zip(other) {
        for part in 0..LINE / S::f32s::LEN {
            store::<S>(line, part, load(simd, other, part).mul_add(factor, load(simd, line, part)));
        }
    }
}

/// `1 / (1 + e^-x)`, with `e^-x` as a short series for `e^(-x/64)`, squared six times.
#[inline(always)]
fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let small = x.max(-12.0).min(12.0) * (-1.0 / 64.0);
    let mut power = small.mul_add(small.mul_add(small.mul_add(1.0 / 6.0, 0.5), 1.0), 1.0);
    for _ in 0..6 {
        power *= power;
    }
    S::f32s::splat(simd, 1.0) / (power + 1.0)
}

/// Adds neighbouring lanes, so that `COUNT` vectors become half as many. A constant count keeps them in registers.
#[inline(always)]
fn halve<S: Simd, const COUNT: usize>(sums: &mut [S::f32s; LINE]) {
    if COUNT <= S::f32s::LEN {
        for index in 0..COUNT / 2 {
            let (even, odd) = sums[2 * index].deinterleave(sums[2 * index + 1]);
            sums[index] = even + odd;
        }
    }
}

impl WindowScratch {
    /// Updates the rows of `contexts` and `targets`, which are slots of `width` lines in `rows`. If `wants_loss`,
    /// returns the summed loss from before the update.
    #[inline(always)]
    pub fn train<S: Simd>(
        &mut self,
        simd: S,
        rows: &mut [Line],
        width: usize,
        contexts: &[u32],
        targets: &[Target; TARGETS],
        wants_loss: bool,
    ) -> f32 {
        let padded = (contexts.len() * TARGETS).next_multiple_of(LINE);
        if self.steps.len() < padded {
            self.partial.resize(padded, Line::zeroed());
            self.steps.resize(padded, 0.0);
        }
        self.multiply(simd, rows, width, contexts, targets);
        self.predict(simd, contexts.len() * TARGETS);
        let (steps, mut loss) = (&mut self.steps.as_chunks_mut::<TARGETS>().0[..contexts.len()], 0.0);
        if wants_loss {
            let pairs = steps
                .iter()
                .flat_map(|predictions| predictions.iter().zip(targets))
                .filter(|(_, target)| target.rate > 0.0);
            loss = pairs.map(|(predicted, target)| -(1.0 - (target.label - predicted).abs()).ln()).sum();
        }
        for steps in &mut *steps {
            for (step, target) in steps.iter_mut().zip(targets) {
                *step = (target.label - *step) * target.rate;
            }
        }
        for line in 0..width {
            for part in 0..LINE / S::f32s::LEN {
                let mut outputs = [S::f32s::splat(simd, 0.0); TARGETS];
                let mut changes = outputs;
                for (output, target) in outputs.iter_mut().zip(targets) {
                    *output = load(simd, &rows[target.slot * width + line], part);
                }
                for (&context, steps) in contexts.iter().zip(&*steps) {
                    let row = &mut rows[context as usize * width + line];
                    let input = load(simd, row, part);
                    let mut updated = input;
                    for target in 0..TARGETS {
                        updated = outputs[target].mul_add(steps[target], updated);
                        changes[target] = input.mul_add(steps[target], changes[target]);
                    }
                    store::<S>(row, part, updated);
                }
                for (&change, target) in changes.iter().zip(targets) {
                    let row = &mut rows[target.slot * width + line];
                    store::<S>(row, part, load(simd, row, part) + change);
                }
            }
        }
        loss
    }

    /// Two contexts at a time share each load of the targets.
    #[inline(always)]
    fn multiply<S: Simd>(
        &mut self,
        simd: S,
        rows: &[Line],
        width: usize,
        contexts: &[u32],
        targets: &[Target; TARGETS],
    ) {
        let mut outputs = [&rows[..width]; TARGETS];
        for (output, target) in outputs.iter_mut().zip(targets) {
            *output = &rows[target.slot * width..][..width];
        }
        for (pair, partial) in contexts.chunks(2).zip(self.partial.chunks_mut(2 * TARGETS)) {
            let (first, second) =
                (&rows[pair[0] as usize * width..][..width], &rows[pair[pair.len() - 1] as usize * width..][..width]);
            let mut sums = [S::f32s::splat(simd, 0.0); 2 * TARGETS];
            for line in 0..width {
                for part in 0..LINE / S::f32s::LEN {
                    let (a, b) = (load(simd, &first[line], part), load(simd, &second[line], part));
                    for target in 0..TARGETS {
                        let output = load(simd, &outputs[target][line], part);
                        sums[target] = a.mul_add(output, sums[target]);
                        sums[TARGETS + target] = b.mul_add(output, sums[TARGETS + target]);
                    }
                }
            }
            for (index, &sum) in sums.iter().enumerate() {
                if let Some(line) = partial.get_mut(index) {
                    store::<S>(line, 0, sum);
                }
            }
        }
    }

    /// Adds up the lanes of a vector's worth of dot products at once, halving their number at each turn.
    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, num_pairs: usize) {
        let lanes = S::f32s::LEN;
        for (partial, predictions) in
            self.partial.chunks_exact(lanes).zip(self.steps.chunks_exact_mut(lanes)).take(num_pairs.div_ceil(lanes))
        {
            let mut sums = [S::f32s::splat(simd, 0.0); LINE];
            for index in 0..lanes {
                sums[index] = load(simd, &partial[index], 0);
            }
            halve::<S, 16>(&mut sums);
            halve::<S, 8>(&mut sums);
            halve::<S, 4>(&mut sums);
            halve::<S, 2>(&mut sums);
            sums[0].store_slice(predictions);
        }
        // In a loop of their own, the long chains of several sigmoids overlap.
        for predictions in self.steps.chunks_exact_mut(lanes).take(num_pairs.div_ceil(lanes)) {
            sigmoid(simd, S::f32s::from_slice(simd, predictions)).store_slice(predictions);
        }
    }
}
