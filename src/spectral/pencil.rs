//! The problem `L y = lambda M y` of a connected graph, where M is the identity or the degrees.
//!
//! A block of vectors is stored by rows, with a multiple of 16 columns, in an order of the nodes
//! that keeps neighbours close. Sums run over fixed blocks of nodes, in order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use crate::graph::{Adjacency, Graph};
use crate::primitives::locality::batch_order;
use crate::runtime::{Task, buffer, ranges};
use crate::{Error, Result};

const PANEL: usize = 16;
/// Few enough rows of two blocks to stay in the first-level cache.
const TILE_ROWS: usize = 64;

pub struct Pencil {
    pub(super) arcs: Adjacency,
    /// The node of the graph in each row.
    pub order: Vec<u32>,
    pub degrees: Vec<f64>,
    pub masses: Vec<f64>,
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64], start: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[start..start + 8])
}

impl Pencil {
    pub fn new(task: &Task, graph: &Graph, normalized: bool) -> Result<Self> {
        let order = batch_order(task, graph, 512, buffer::zeroed(graph.num_nodes())?)?;
        let arcs = graph.outgoing().induced(task, &order)?;
        let degrees = arcs.per_node(task, |node| arcs.strength(node))?;
        let masses = if normalized { buffer::copy(&degrees)? } else { buffer::filled(degrees.len(), 1.0)? };
        Ok(Self { arcs, order, degrees, masses })
    }

    /// The number of columns of a block.
    pub(super) fn width(&self, block: &[f64]) -> Result<usize> {
        let width = block.len() / self.order.len().max(1);
        if width > 0 && width.is_multiple_of(PANEL) && width * self.order.len() == block.len() {
            return Ok(width);
        }
        Err(Error::Invalid(format!("a block needs a row for each node, and a multiple of {PANEL} columns")))
    }

    /// `M^-1 L Y - Y diag(values)`.
    pub fn residuals(&self, task: &Task, block: &[f64], values: &[f64]) -> Result<Vec<f64>> {
        #[inline(always)]
        fn write_row<S: Simd, const VECTORS: usize>(
            simd: S,
            pencil: &Pencil,
            node: usize,
            block: &[f64],
            values: &[f64],
            output: &mut [f64],
        ) {
            for start in (0..values.len()).step_by(8 * VECTORS) {
                let part = |node: usize| &block[node * values.len() + start..][..8 * VECTORS];
                let (own, mut sums) = (part(node), [f64x8::splat(simd, 0.0); VECTORS]);
                for arc in pencil.arcs.arcs(node) {
                    let (other, weight) = (part(pencil.arcs.neighbors[arc] as usize), pencil.arcs.weight(arc));
                    for (index, sum) in sums.iter_mut().enumerate() {
                        // Differences keep their accuracy where a vector is nearly constant.
                        *sum = (load(simd, own, 8 * index) - load(simd, other, 8 * index)).mul_add(weight, *sum);
                    }
                }
                for (index, &sum) in sums.iter().enumerate() {
                    let column = start + 8 * index;
                    (sum * pencil.masses[node].recip() - load(simd, own, 8 * index) * load(simd, values, column))
                        .store_slice(&mut output[column..column + 8]);
                }
            }
        }
        let width = self.width(block)?;
        let (values, mut output) = (&values[..width], buffer::zeroed(block.len())?);
        task.for_each(output.chunks_mut(512 * width).enumerate(), |(chunk, rows)| {
            dispatch!(task.simd, simd => for (node, row) in (512 * chunk..).zip(rows.chunks_exact_mut(width)) {
                if width.is_multiple_of(32) {
                    write_row::<_, 4>(simd, self, node, block, values, row);
                } else {
                    write_row::<_, 2>(simd, self, node, block, values, row);
                }
            });
            Ok(())
        })?;
        Ok(output)
    }

    /// The small matrix `A' M B`.
    pub fn inner(&self, task: &Task, a: &[f64], b: &[f64]) -> Result<Vec<f64>> {
        #[inline(always)]
        fn add_tile<S: Simd>(simd: S, width: usize, masses: &[f64], (a, b): (&[f64], &[f64]), sums: &mut [f64]) {
            for row in (0..width).step_by(8) {
                for column in (0..width).step_by(8) {
                    let mut tile = [f64x8::splat(simd, 0.0); 8];
                    for ((a, b), &mass) in a.chunks_exact(width).zip(b.chunks_exact(width)).zip(masses) {
                        let right = load(simd, b, column) * mass;
                        for (sum, &left) in tile.iter_mut().zip(&a[row..row + 8]) {
                            *sum = right.mul_add(left, *sum);
                        }
                    }
                    for (index, &sum) in tile.iter().enumerate() {
                        let start = (row + index) * width + column;
                        (load(simd, sums, start) + sum).store_slice(&mut sums[start..start + 8]);
                    }
                }
            }
        }
        let (width, num_nodes) = (self.width(a)?, self.order.len());
        let partial = task.map(ranges(num_nodes, (num_nodes / 64).max(2048)), |nodes| {
            let mut sums = buffer::zeroed(width * width)?;
            for first in nodes.clone().step_by(TILE_ROWS) {
                task.check()?;
                let masses = &self.masses[first..nodes.end.min(first + TILE_ROWS)];
                dispatch!(task.simd, simd => add_tile(simd, width, masses, (&a[first * width..], &b[first * width..]), &mut sums));
            }
            Ok(sums)
        })?;
        buffer::collect((0..width * width).map(|entry| partial.iter().map(|sums| sums[entry]).sum()))
    }

    /// The block times a small square matrix.
    pub fn combine(&self, task: &Task, block: &[f64], coefficients: &[f64]) -> Result<Vec<f64>> {
        #[inline(always)]
        fn combine_row<S: Simd>(simd: S, row: &[f64], coefficients: &[f64], output: &mut [f64]) {
            for start in (0..row.len()).step_by(PANEL) {
                let mut sums = [f64x8::splat(simd, 0.0); 4];
                for (pair, factors) in row.chunks_exact(2).zip(coefficients.chunks_exact(2 * row.len())) {
                    for (index, sum) in sums.iter_mut().enumerate() {
                        *sum = load(simd, factors, index / 2 * row.len() + start + index % 2 * 8)
                            .mul_add(pair[index / 2], *sum);
                    }
                }
                (sums[0] + sums[2]).store_slice(&mut output[start..start + 8]);
                (sums[1] + sums[3]).store_slice(&mut output[start + 8..start + 16]);
            }
        }
        let width = self.width(block)?;
        let mut output = buffer::zeroed(block.len())?;
        task.for_each(block.chunks(512 * width).zip(output.chunks_mut(512 * width)), |(rows, output)| {
            dispatch!(task.simd, simd => for (row, output) in rows.chunks_exact(width).zip(output.chunks_exact_mut(width)) {
                combine_row(simd, row, coefficients, output);
            });
            Ok(())
        })?;
        Ok(output)
    }

    /// Takes from each column its mean by mass: its part along the eigenvector of zero.
    pub fn deflate(&self, task: &Task, block: &mut [f64]) -> Result<()> {
        let (width, total_mass) = (self.width(block)?, self.masses.iter().sum::<f64>());
        let partial = task.map(block.chunks(4096 * width).zip(self.masses.chunks(4096)), |(rows, masses)| {
            let mut sums = vec![0.0; width];
            for (row, mass) in rows.chunks_exact(width).zip(masses) {
                sums.iter_mut().zip(row).for_each(|(sum, entry)| *sum += mass / total_mass * entry);
            }
            Ok(sums)
        })?;
        let means: Vec<f64> = (0..width).map(|column| partial.iter().map(|sums| sums[column]).sum()).collect();
        task.for_each(block.chunks_mut(4096 * width), |rows| {
            rows.chunks_exact_mut(width)
                .for_each(|row| row.iter_mut().zip(&means).for_each(|(entry, mean)| *entry -= mean));
            Ok(())
        })
    }
}
