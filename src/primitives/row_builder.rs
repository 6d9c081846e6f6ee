//! Builds a sparse matrix whose rows' lengths are not known beforehand, on every thread.

use std::ops::Range;

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer, split_at_ends};

/// Consecutive rows.
#[derive(Default)]
pub struct RowWriter {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl RowWriter {
    #[inline(always)]
    pub fn extend(&mut self, mut entries: impl Iterator<Item = (u32, f64)>) -> Result<()> {
        entries.try_for_each(|(column, value)| {
            buffer::push(&mut self.columns, column).and_then(|()| buffer::push(&mut self.values, value))
        })
    }
}

/// `write(scratch, row, writer)` writes the entries of one row. `blocks` cover the rows in order.
pub fn build_rows<S: Send>(
    task: &Task,
    blocks: impl Iterator<Item = Range<usize>>,
    make_scratch: impl Fn() -> Result<S> + Sync,
    write: impl Fn(&mut S, usize, &mut RowWriter) -> Result<()> + Sync,
) -> Result<Adjacency> {
    let mut blocks: Vec<_> = blocks.map(|rows| (rows, RowWriter::default())).collect();
    task.for_each_with(blocks.iter_mut(), make_scratch, |scratch, (rows, writer)| {
        for row in rows.clone() {
            task.check()?;
            write(scratch, row, writer)?;
            buffer::push(&mut writer.ends, writer.columns.len())?;
        }
        task.advance(rows.len());
        Ok(())
    })?;
    let mut offsets = buffer::with_capacity(blocks.last().map_or(0, |(rows, _)| rows.end) + 1)?;
    let mut block_ends = Vec::new();
    offsets.push(0);
    for (_, writer) in &blocks {
        let start = offsets[offsets.len() - 1];
        offsets.extend(writer.ends.iter().map(|end| start + end));
        block_ends.push(start + writer.columns.len());
    }
    let len = offsets[offsets.len() - 1];
    let (mut neighbors, mut weights) = (buffer::zeroed(len)?, buffer::zeroed(len)?);
    let shares = split_at_ends(&mut neighbors, block_ends.iter().copied())
        .zip(split_at_ends(&mut weights, block_ends.iter().copied()));
    task.for_each(blocks.into_iter().zip(shares), |((_, writer), (columns, values))| {
        columns.copy_from_slice(&writer.columns);
        values.copy_from_slice(&writer.values);
        Ok(())
    })?;
    Ok(Adjacency { offsets, neighbors, weights: Some(weights) })
}
