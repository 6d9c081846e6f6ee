//! Rows of `(I - S)^-1` for `S = diag(s) A diag(s)`, with every entry accurate relative to itself.
//!
//! Gauss-Seidel sweeps sum a series of non-negative terms, and stop only when *every* entry's residual is
//! tiny beside the entry. That bounds its relative error by the tolerance times the mean length of the
//! walks that make it up. Over-relaxation (Young 1950) speeds the first sweeps. A thread solves 8 rows at once.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use crate::graph::Adjacency;
use crate::linalg::{Row, Row8};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

const RELATIVE_ERROR: f64 = 2e-5;

/// One sweep over `values`, which are `s` times the solution. Returns whether no entry moved by more than
/// `tolerance` of itself.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    edges: &Adjacency,
    scales: &[f64],
    sources: &[(u32, usize)],
    (relaxation, tolerance): (f64, f64),
    values: &mut [Row8],
) -> bool {
    let (zero, mut sources) = (f64x8::splat(simd, 0.0), sources.iter().peekable());
    let mut excess = zero;
    for (node, &scale) in scales.iter().enumerate() {
        let mut sum = zero;
        for arc in edges.arcs(node) {
            sum =
                f64x8::from_slice(simd, values[edges.neighbors[arc] as usize].lanes()).mul_add(edges.weight(arc), sum);
        }
        sum *= scale;
        while let Some(&(_, lane)) = sources.next_if(|source| source.0 as usize == node) {
            sum += f64x8::from_fn(simd, |index| f64::from(index == lane));
        }
        let old = f64x8::from_slice(simd, values[node].lanes());
        let change = sum * scale - old;
        excess = excess.max(change.abs() - old * tolerance);
        change.mul_add(relaxation, old).max(zero).store_slice(values[node].lanes_mut());
    }
    excess.reduce_max() <= 1e-300
}

/// The row of each source, in turn. The spectral radius of S is at most `radius`, which is below 1.
pub fn resolvent_rows(
    task: &Task,
    edges: &Adjacency,
    scales: &[f64],
    radius: f64,
    sources: &[u32],
) -> Result<Vec<f64>> {
    let num_nodes = edges.num_nodes();
    let mut rows = buffer::zeroed::<f64>(num_nodes.saturating_mul(sources.len()))?;
    task.stage("link scores", sources.len());
    let over_relaxation = 2.0 / (1.0 + (1.0 - radius * radius).sqrt());
    let (fast_sweeps, max_sweeps) =
        ((40.0 / (2.0 - over_relaxation)) as usize, (2000.0 / (1.0 - radius)) as usize + 2 * num_nodes);
    let batches = sources.chunks(Row8::LANES).zip(rows.chunks_mut(Row8::LANES * num_nodes.max(1)));
    task.for_each_with(
        batches,
        || buffer::zeroed::<Row8>(num_nodes),
        |values, (sources, rows)| {
            values.fill(Row8::zeroed());
            let mut sorted: Vec<(u32, usize)> = sources.iter().copied().zip(0..).collect();
            sorted.sort_unstable();
            for sweeps in 1.. {
                task.check()?;
                let walk_length = 10.0 * sweeps as f64 + 1.0 / (1.0 - radius);
                let step = (if sweeps < fast_sweeps { over_relaxation } else { 1.0 }, RELATIVE_ERROR / walk_length);
                if dispatch!(task.simd, simd => sweep(simd, edges, scales, &sorted, step, values)) {
                    break;
                }
                if sweeps > max_sweeps {
                    return Err(Error::NoConvergence(format!(
                        "the link scores did not converge in {max_sweeps} sweeps"
                    )));
                }
            }
            for (lane, row) in rows.chunks_mut(num_nodes).enumerate() {
                row.iter_mut()
                    .zip(values.iter().zip(scales))
                    .for_each(|(entry, (value, scale))| *entry = value.lane(lane) / scale);
            }
            task.advance(sources.len());
            Ok(())
        },
    )?;
    Ok(rows)
}
