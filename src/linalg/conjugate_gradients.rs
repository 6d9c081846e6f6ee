//! Solves `(D - coupling A) x = b` by conjugate gradients preconditioned with D, for one b or for several.

use super::RepeatedProduct;
use super::product::{Row, sweep};
use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

/// A positive definite system on an undirected graph.
pub struct System<'a> {
    pub edges: &'a Adjacency,
    pub diagonal: &'a [f64],
    pub coupling: f64,
    pub max_steps: usize,
}

impl System<'_> {
    /// Stops when in every lane `error(residual, 1 / diagonal)`, summed over the nodes, is within `tolerance`.
    /// Gives nothing if that takes more than `max_steps`.
    pub fn solve<R: Row>(
        &self,
        task: &Task,
        b: Vec<R>,
        error: impl Fn(f64, f64) -> f64 + Sync,
        tolerance: f64,
    ) -> Result<Option<Vec<R>>> {
        let Self { edges, diagonal, coupling, .. } = *self;
        let inverses = buffer::collect(diagonal.iter().map(|entry| entry.recip()))?;
        let (mut solution, mut direction, mut image) =
            (buffer::zeroed::<R>(b.len())?, buffer::zeroed::<R>(b.len())?, buffer::zeroed::<R>(b.len())?);
        let (mut residual, mut step, mut last_energy) = (b, R::zeroed(), R::zeroed());
        let ratio = |a: R, b: R| R::from_fn(|lane| if b.lane(lane) > 0.0 { a.lane(lane) / b.lane(lane) } else { 0.0 });
        let mut product = RepeatedProduct::new(task, edges)?;
        for _ in 0..self.max_steps {
            let [energy, errors] = sweep(
                task,
                edges,
                [&mut solution[..], &mut residual[..]],
                #[inline(always)]
                |nodes, [solution, residuals]| {
                    let [mut energy, mut errors] = [R::zeroed(); 2];
                    for ((node, entry), residual) in nodes.zip(solution).zip(residuals) {
                        let (direction, image, inverse) = (&direction[node], &image[node], inverses[node]);
                        entry.add(|lane| step.lane(lane) * direction.lane(lane));
                        residual.add(|lane| -step.lane(lane) * image.lane(lane));
                        energy.add(|lane| residual.lane(lane) * inverse * residual.lane(lane));
                        errors.add(|lane| error(residual.lane(lane), inverse));
                    }
                    [energy, errors]
                },
            )?;
            if errors.lanes().iter().all(|&error| error <= tolerance) {
                return Ok(Some(solution));
            }
            let momentum = ratio(energy, last_energy);
            sweep(
                task,
                edges,
                [&mut direction[..]],
                #[inline(always)]
                |nodes, [directions]| {
                    for ((direction, residual), inverse) in
                        directions.iter_mut().zip(&residual[nodes.clone()]).zip(&inverses[nodes])
                    {
                        *direction = R::from_fn(|lane| {
                            residual.lane(lane) * inverse + momentum.lane(lane) * direction.lane(lane)
                        });
                    }
                    []
                },
            )?;
            product.prepare(task, &direction)?;
            let [curvature] = sweep(
                task,
                edges,
                [&mut image[..]],
                #[inline(always)]
                |nodes, [images]| {
                    let mut curvature = R::zeroed();
                    for (node, image) in nodes.zip(images) {
                        let (own, around) = (direction[node], product.entry(node, &direction));
                        *image = R::from_fn(|lane| diagonal[node] * own.lane(lane) - coupling * around.lane(lane));
                        curvature.add(|lane| own.lane(lane) * image.lane(lane));
                    }
                    [curvature]
                },
            )?;
            (step, last_energy) = (ratio(energy, curvature), energy);
            task.advance(1);
        }
        Ok(None)
    }
}
