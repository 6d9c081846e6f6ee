//! PageRank on arcs, where no symmetric system stands for it.
//!
//! One step of the walk takes x to `x + restart - M x`, so the ranks solve `M x = restart`. Any group of nodes that no
//! arc leaves slows such steps to the rate `damping`. Bi-CGSTAB (van der Vorst 1992) then needs about half the
//! products, but it can stall. So plain steps follow it: they always converge, and they check its answer.

use std::ops::Range;

use crate::Result;
use crate::graph::Adjacency;
use crate::linalg::{RepeatedProduct, Row, sweep};
use crate::runtime::{Task, buffer};

/// With a damping near 1, plain steps may end long before their bound, so a stall must not last that long.
const MAX_ROUNDS: usize = 1000;

/// Fixed and without a pattern. The usual choice, the first residual, breaks down when few nodes restart.
#[inline(always)]
fn shadow(node: usize) -> f64 {
    let scattered = (node as u32).wrapping_add(1).wrapping_mul(0x9E37_79B1);
    f64::from(scattered.wrapping_mul(scattered ^ (scattered >> 15)) as i32)
}

/// Zero in a lane that has broken down.
fn ratio<R: Row>(numerator: R, denominator: R) -> R {
    R::from_fn(|lane| {
        Some(numerator.lane(lane) / denominator.lane(lane)).filter(|ratio| ratio.is_finite()).unwrap_or(0.0)
    })
}

#[inline(always)]
fn add_multiple<R: Row>(values: &mut [R], factor: R, others: &[R]) {
    for (value, other) in values.iter_mut().zip(others) {
        value.add(|lane| factor.lane(lane) * other.lane(lane));
    }
}

pub struct DirectedWalk<'a, R> {
    task: &'a Task<'a>,
    incoming: &'a Adjacency,
    product: RepeatedProduct<'a, R>,
    damping: f64,
    restart: &'a [R],
    /// One over each node's outgoing weight, and zero at a dead end.
    per_weight: Vec<f64>,
    /// What each node sends along a unit of weight, in the vector that M multiplies next.
    shares: Vec<R>,
}

impl<'a, R: Row> DirectedWalk<'a, R> {
    pub fn new(
        task: &'a Task<'a>,
        incoming: &'a Adjacency,
        mut strengths: Vec<f64>,
        damping: f64,
        restart: &'a [R],
    ) -> Result<Self> {
        strengths.iter_mut().filter(|strength| **strength > 0.0).for_each(|strength| *strength = strength.recip());
        let (product, shares) = (RepeatedProduct::new(task, incoming)?, buffer::zeroed(restart.len())?);
        Ok(Self { task, incoming, product, damping, restart, per_weight: strengths, shares })
    }

    /// Sets the `shares` of some `nodes` from their `values`, and returns the part of those that walks on.
    #[inline(always)]
    fn share_out(per_weight: &[f64], nodes: Range<usize>, values: &[R], shares: &mut [R]) -> R {
        let mut walking = R::zeroed();
        for ((share, value), &per_weight) in shares.iter_mut().zip(values).zip(&per_weight[nodes]) {
            *share = R::from_fn(|lane| per_weight * value.lane(lane));
            walking.add(|lane| f64::from(per_weight > 0.0) * value.lane(lane));
        }
        walking
    }

    /// Sets `image` to M times `values`, which are shared out, and sums `terms(node, value, image)` over the nodes.
    fn multiply<const SUMS: usize>(
        &mut self,
        (values, walking): (&[R], R),
        image: &mut [R],
        terms: impl Fn(usize, f64, f64) -> [f64; SUMS] + Sync,
    ) -> Result<[R; SUMS]> {
        self.product.prepare(self.task, &self.shares)?;
        self.task.advance(1);
        sweep(
            self.task,
            self.incoming,
            [image],
            #[inline(always)]
            |nodes, [images]| {
                let mut sums = [R::zeroed(); SUMS];
                let inputs = values[nodes.clone()].iter().zip(&self.restart[nodes.clone()]);
                for ((node, image), (&value, restart)) in nodes.zip(images).zip(inputs) {
                    let arriving = self.product.entry(node, &self.shares);
                    *image = R::from_fn(|lane| {
                        value.lane(lane)
                            + self.damping * (walking.lane(lane) * restart.lane(lane) - arriving.lane(lane))
                    });
                    for (index, sum) in sums.iter_mut().enumerate() {
                        sum.add(|lane| terms(node, value.lane(lane), image.lane(lane))[index]);
                    }
                }
                sums
            },
        )
    }

    /// The ranks, once one more step would move them by at most `tolerance` in all. Nothing, if that takes more
    /// than `max_steps` plain steps.
    pub fn ranks(mut self, tolerance: f64, max_steps: usize) -> Result<Option<Vec<R>>> {
        let mut ranks = self.estimate(tolerance / 2.0, MAX_ROUNDS.min(max_steps / 4))?;
        let (mut image, restart) = (buffer::zeroed::<R>(ranks.len())?, self.restart);
        for _ in 0..max_steps {
            let [walking] =
                sweep(self.task, self.incoming, [&mut ranks[..], &mut self.shares[..]], |nodes, [ranks, shares]| {
                    // This only moves a rank toward the truth. Unlike `clamp`, it also replaces a NaN.
                    #[allow(clippy::manual_clamp)]
                    ranks.iter_mut().for_each(|rank| *rank = R::from_fn(|lane| rank.lane(lane).max(0.0).min(1.0)));
                    [Self::share_out(&self.per_weight, nodes, ranks, shares)]
                })?;
            self.multiply((&ranks, walking), &mut image, |_, _, _| [])?;
            let [change] = sweep(self.task, self.incoming, [&mut ranks[..]], |nodes, [ranks]| {
                let mut change = R::zeroed();
                for (node, rank) in nodes.zip(ranks) {
                    let residual = R::from_fn(|lane| restart[node].lane(lane) - image[node].lane(lane));
                    rank.add(|lane| residual.lane(lane));
                    change.add(|lane| residual.lane(lane).abs());
                }
                [change]
            })?;
            if change.lanes().iter().all(|&change| change <= tolerance) {
                return Ok(Some(ranks));
            }
        }
        Ok(None)
    }

    /// Bi-CGSTAB from zero. Each round steps along a direction, and then along the residual.
    fn estimate(&mut self, tolerance: f64, max_rounds: usize) -> Result<Vec<R>> {
        let (task, incoming, vector) = (self.task, self.incoming, || buffer::zeroed::<R>(self.restart.len()));
        let (mut ranks, mut direction, mut direction_image, mut residual_image) =
            (vector()?, vector()?, vector()?, vector()?);
        let mut residual = buffer::copy(self.restart)?;
        let [mut momentum, mut smoothing] = [R::zeroed(); 2];
        for _ in 0..max_rounds {
            let [walking, error, alignment] = sweep(
                task,
                incoming,
                [&mut ranks[..], &mut residual[..], &mut direction[..], &mut self.shares[..]],
                #[inline(always)]
                |nodes, [ranks, residuals, directions, shares]| {
                    let back = R::from_fn(|lane| -smoothing.lane(lane));
                    add_multiple(ranks, smoothing, residuals);
                    add_multiple(residuals, back, &residual_image[nodes.clone()]);
                    add_multiple(directions, back, &direction_image[nodes.clone()]);
                    let [mut error, mut alignment] = [R::zeroed(); 2];
                    for ((node, residual), direction) in nodes.clone().zip(&*residuals).zip(&mut *directions) {
                        *direction =
                            R::from_fn(|lane| residual.lane(lane) + momentum.lane(lane) * direction.lane(lane));
                        error.add(|lane| residual.lane(lane).abs());
                        alignment.add(|lane| shadow(node) * residual.lane(lane));
                    }
                    [Self::share_out(&self.per_weight, nodes, directions, shares), error, alignment]
                },
            )?;
            // A lane that is done stays as it is, since further steps would divide noise by noise.
            let unless_done =
                |step: R| R::from_fn(|lane| if error.lane(lane) > tolerance { step.lane(lane) } else { 0.0 });
            if !error.lanes().iter().any(|&error| error > tolerance) {
                break;
            }
            let [slope] =
                self.multiply((&direction, walking), &mut direction_image, |node, _, image| [shadow(node) * image])?;
            let step = unless_done(ratio(alignment, slope));
            let [walking] = sweep(
                task,
                incoming,
                [&mut ranks[..], &mut residual[..], &mut self.shares[..]],
                #[inline(always)]
                |nodes, [ranks, residuals, shares]| {
                    add_multiple(ranks, step, &direction[nodes.clone()]);
                    add_multiple(residuals, R::from_fn(|lane| -step.lane(lane)), &direction_image[nodes.clone()]);
                    [Self::share_out(&self.per_weight, nodes, residuals, shares)]
                },
            )?;
            let [overlap, squares, turn] =
                self.multiply((&residual, walking), &mut residual_image, |node, value, image| {
                    [value * image, image * image, -shadow(node) * image]
                })?;
            (smoothing, momentum) = (unless_done(ratio(overlap, squares)), unless_done(ratio(turn, slope)));
        }
        Ok(ranks)
    }
}
