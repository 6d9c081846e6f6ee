//! The dense product `X Y'` of two sets of sparse rows.
//!
//! A column that many rows of Y hold is stored densely, in panels of 64 rows that vector registers
//! accumulate. A rare column is an inverted list. Each entry sums its frequent columns and then its rare
//! ones, both in ascending order, so `X X'` is exactly symmetric, at any thread count.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use crate::graph::NO_NODE;
use crate::runtime::{Task, buffer, ranges};
use crate::{Error, Result};

const PANEL_ROWS: usize = 64;
/// The rows of X that share a pass over the panels.
const BLOCK_ROWS: usize = 32;
/// A dense entry costs about this many times less than a listed one.
const DENSE_ADVANTAGE: usize = 10;

#[derive(Clone, Copy)]
pub struct SparseRows<'a> {
    offsets: &'a [i64],
    columns: &'a [i32],
    values: &'a [f64],
}

impl<'a> SparseRows<'a> {
    pub fn new(offsets: &'a [i64], columns: &'a [i32], values: &'a [f64], num_columns: usize) -> Result<Self> {
        let is_valid = offsets.first() == Some(&0)
            && offsets.is_sorted()
            && offsets.last() == Some(&(columns.len() as i64))
            && values.len() == columns.len()
            && columns.iter().all(|&column| (column as usize) < num_columns);
        if is_valid {
            Ok(Self { offsets, columns, values })
        } else {
            Err(Error::Invalid("the sparse matrix is malformed".into()))
        }
    }

    fn num_rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        self.columns[entries.clone()]
            .iter()
            .zip(&self.values[entries])
            .map(|(&column, &value)| (column as usize, value))
    }
}

#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct PanelColumn([f64; PANEL_ROWS]);

/// Y by columns.
struct Transposed {
    num_rows: usize,
    /// Each frequent column's place within a panel; `NO_NODE` for a rare one.
    places: Vec<u32>,
    num_frequent: usize,
    panels: Vec<PanelColumn>,
    list_offsets: Vec<usize>,
    list_rows: Vec<u32>,
    list_values: Vec<f64>,
}

impl Transposed {
    fn new(task: &Task, y: SparseRows, num_columns: usize) -> Result<Self> {
        let num_rows = y.num_rows();
        let mut places = buffer::zeroed::<u32>(num_columns)?;
        y.columns.iter().for_each(|&column| places[column as usize] += 1);
        // Shifted by one: filling the lists moves each start up to its end, which is the next one's start.
        let (mut list_offsets, mut listed, mut num_frequent) = (buffer::zeroed(num_columns + 1)?, 0, 0);
        for (place, start) in places.iter_mut().zip(&mut list_offsets[1..]) {
            let count = std::mem::replace(place, NO_NODE) as usize;
            *start = listed;
            if count * DENSE_ADVANTAGE > num_rows.max(PANEL_ROWS) {
                (*place, num_frequent) = (num_frequent as u32, num_frequent + 1);
            } else {
                listed += count;
            }
        }
        let mut panels = buffer::zeroed::<PanelColumn>(num_rows.div_ceil(PANEL_ROWS) * num_frequent)?;
        let (mut list_rows, mut list_values) = (buffer::zeroed(listed)?, buffer::zeroed(listed)?);
        for row in 0..num_rows {
            task.check()?;
            for (column, value) in y.row(row) {
                if places[column] == NO_NODE {
                    let slot = &mut list_offsets[column + 1];
                    (list_rows[*slot], list_values[*slot]) = (row as u32, value);
                    *slot += 1;
                } else {
                    panels[row / PANEL_ROWS * num_frequent + places[column] as usize].0[row % PANEL_ROWS] += value;
                }
            }
        }
        Ok(Self { num_rows, places, num_frequent, panels, list_offsets, list_rows, list_values })
    }

    /// Writes the products of the `rows` of X into `output`.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, x: SparseRows, rows: std::ops::Range<usize>, output: &mut [f64]) {
        let frequent_of = |row| {
            x.row(row).map(|(column, value)| (self.places[column], value)).filter(|entry| entry.0 != NO_NODE).collect()
        };
        let frequent: Vec<Vec<(u32, f64)>> = rows.clone().map(frequent_of).collect();
        for (panel, columns) in self.panels.chunks(self.num_frequent.max(1)).zip(ranges(self.num_rows, PANEL_ROWS)) {
            for (entries, output) in frequent.iter().zip(output.chunks_mut(self.num_rows)) {
                let mut sums = [f64x8::splat(simd, 0.0); PANEL_ROWS / 8];
                for &(place, value) in entries {
                    for (sum, others) in sums.iter_mut().zip(panel[place as usize].0.chunks_exact(8)) {
                        *sum += f64x8::from_slice(simd, others) * value;
                    }
                }
                let mut products = [0.0; PANEL_ROWS];
                for (sum, products) in sums.iter().zip(products.chunks_exact_mut(8)) {
                    sum.store_slice(products);
                }
                output[columns.clone()].copy_from_slice(&products[..columns.len()]);
            }
        }
        for (row, output) in rows.zip(output.chunks_mut(self.num_rows)) {
            for (column, value) in x.row(row) {
                let list = self.list_offsets[column]..self.list_offsets[column + 1];
                self.list_rows[list.clone()]
                    .iter()
                    .zip(&self.list_values[list])
                    .for_each(|(&other, other_value)| output[other as usize] += value * other_value);
            }
        }
    }
}

/// The row-major matrix of dot products.
pub fn gram(task: &Task, x: SparseRows, y: SparseRows, num_columns: usize) -> Result<Vec<f64>> {
    let mut output = buffer::zeroed::<f64>(x.num_rows().saturating_mul(y.num_rows()))
        .map_err(|error| error.or_instead("use the sparse features themselves, with a linear model"))?;
    task.stage("Gram matrix", x.num_rows());
    let transposed = Transposed::new(task, y, num_columns)?;
    task.for_each(
        ranges(x.num_rows(), BLOCK_ROWS).zip(output.chunks_mut(BLOCK_ROWS * y.num_rows().max(1))),
        |(rows, output)| {
            task.advance(rows.len());
            dispatch!(task.simd, simd => transposed.multiply(simd, x, rows, output));
            Ok(())
        },
    )?;
    Ok(output)
}
