//! Builds a sparse matrix whose rows' lengths are not known beforehand, on every thread.
//!
//! Each block of rows joins the matrix as soon as those before it have, so the entries are never held twice.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer};

/// Consecutive rows.
#[derive(Default)]
pub struct RowWriter {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl RowWriter {
    #[inline(always)]
    pub fn extend(&mut self, entries: impl Iterator<Item = (u32, f64)>) -> Result<()> {
        let most = entries.size_hint().1.expect("a bounded iterator");
        buffer::reserve(&mut self.columns, most)?;
        buffer::reserve(&mut self.values, most)?;
        for (column, value) in entries {
            self.columns.push(column);
            self.values.push(value);
        }
        Ok(())
    }

    /// Moves the rows of `later` to the end.
    fn append(&mut self, later: &mut Self) -> Result<()> {
        buffer::reserve(&mut self.ends, later.ends.len())?;
        buffer::reserve(&mut self.columns, later.columns.len())?;
        buffer::reserve(&mut self.values, later.values.len())?;
        self.ends.extend(later.ends.drain(..).map(|end| self.columns.len() + end));
        self.columns.append(&mut later.columns);
        self.values.append(&mut later.values);
        Ok(())
    }
}

struct Assembly {
    rows: RowWriter,
    next_block: usize,
    waiting: BTreeMap<usize, RowWriter>,
    spare: Vec<RowWriter>,
}

impl Assembly {
    /// Takes a finished block, and returns an empty writer.
    fn accept(&mut self, block: usize, writer: RowWriter) -> Result<RowWriter> {
        self.waiting.insert(block, writer);
        while let Some(mut writer) = self.waiting.remove(&self.next_block) {
            self.rows.append(&mut writer)?;
            self.spare.push(writer);
            self.next_block += 1;
        }
        Ok(self.spare.pop().unwrap_or_default())
    }
}

/// `write(scratch, row, writer)` writes the entries of one row. `blocks` cover the rows in order. Room for
/// `expected_entries` is set aside at the start, and costs nothing where it stays unused.
pub fn build_rows<S: Send>(
    task: &Task,
    blocks: impl Iterator<Item = Range<usize>> + Send,
    expected_entries: usize,
    make_scratch: impl Fn() -> Result<S> + Sync,
    write: impl Fn(&mut S, usize, &mut RowWriter) -> Result<()> + Sync,
) -> Result<Adjacency> {
    let (columns, values) = (buffer::with_capacity(expected_entries)?, buffer::with_capacity(expected_entries)?);
    let rows = RowWriter { ends: vec![0], columns, values };
    let assembly = Mutex::new(Assembly { rows, next_block: 0, waiting: BTreeMap::new(), spare: Vec::new() });
    let make_worker = || Ok((make_scratch()?, RowWriter::default()));
    task.for_each_with(blocks.enumerate(), make_worker, |(scratch, writer), (block, rows)| {
        for row in rows.clone() {
            task.check()?;
            write(scratch, row, writer)?;
            buffer::push(&mut writer.ends, writer.columns.len())?;
        }
        *writer = assembly.lock().unwrap().accept(block, std::mem::take(writer))?;
        task.advance(rows.len());
        Ok(())
    })?;
    let RowWriter { ends, mut columns, mut values } = assembly.into_inner().unwrap().rows;
    columns.shrink_to_fit();
    values.shrink_to_fit();
    Ok(Adjacency { offsets: ends, neighbors: columns, weights: Some(values) })
}
