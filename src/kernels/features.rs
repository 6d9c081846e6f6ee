//! Turns each graph's (key, value) entries into sparse rows, with a column for each distinct key.
//!
//! Columns are numbered by first appearance, so the result does not depend on the threads. Graphs go
//! through a few blocks at a time, and only the vocabulary and the rows themselves grow with the batch.

use std::ops::Range;

use super::Labels;
use crate::graph::{Batch, Graph, Interner};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

const UNSEEN: u32 = u32::MAX;

/// The features of some graphs. Within a graph no key may repeat, and all keys have the same length.
#[derive(Default)]
pub struct Entries {
    keys: Vec<u64>,
    values: Vec<f64>,
}

impl Entries {
    #[inline(always)]
    pub fn push(&mut self, key: &[u64], value: f64) -> Result<()> {
        buffer::reserve(&mut self.keys, key.len())?;
        self.keys.extend_from_slice(key);
        buffer::push(&mut self.values, value)
    }
}

/// Writes the entries of one graph.
pub trait Extractor: Sync {
    /// The 64-bit words in a key.
    fn key_words(&self) -> usize;
    fn extract(&self, task: &Task, graph: &Graph, labels: Labels, entries: &mut Entries) -> Result<()>;
}

/// Compressed sparse rows with ascending columns.
pub struct Features {
    pub offsets: Vec<i64>,
    pub columns: Vec<i32>,
    pub values: Vec<f64>,
    /// Of each whole row, before the keys that the vocabulary lacks were dropped.
    pub squared_norms: Vec<f64>,
}

/// The rows of consecutive graphs.
struct Block {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

/// The entries of a block that the vocabulary lacked: their places and hashes, and all the block's keys.
struct Unseen {
    entries: Vec<(usize, u64)>,
    keys: Vec<u64>,
}

pub struct Vocabulary {
    interner: Interner,
    key_words: usize,
}

fn key_at(keys: &[u64], key_words: usize, index: usize) -> &[u8] {
    bytemuck::cast_slice(&keys[index * key_words..][..key_words])
}

impl Vocabulary {
    /// `keys` are those of the columns, one after another.
    pub fn from_keys(keys: &[u64], key_words: usize) -> Result<Self> {
        let (mut interner, len) = (Interner::default(), keys.len() / key_words.max(1));
        let hashes = buffer::collect((0..len).map(|index| interner.hash(key_at(keys, key_words, index))))?;
        interner.add_all(len, |index| (hashes[index], key_at(keys, key_words, index)), |_, _| ())?;
        Ok(Self { interner, key_words })
    }

    pub fn num_columns(&self) -> usize {
        self.interner.len()
    }

    pub fn key_words(&self) -> usize {
        self.key_words
    }

    pub fn keys(&self) -> Result<Vec<u64>> {
        let mut words = buffer::with_capacity(self.num_columns() * self.key_words)?;
        words.extend(self.interner.keys().flat_map(|key| key.chunks_exact(8).map(bytemuck::pod_read_unaligned::<u64>)));
        Ok(words)
    }

    /// The vocabulary of a batch, and its rows.
    pub fn learn(task: &Task, batch: Batch, labels: Labels, extractor: &dyn Extractor) -> Result<(Self, Features)> {
        task.stage("features", batch.num_graphs());
        let mut vocabulary = Self::from_keys(&[], extractor.key_words())?;
        let (mut blocks, mut pending) = (Vec::new(), batch.blocks());
        loop {
            let round: Vec<_> = pending.by_ref().take(8 * task.threads()).collect();
            if round.is_empty() {
                return Ok((vocabulary, assemble(task, blocks)?));
            }
            for (mut block, unseen) in
                task.map(round.into_iter(), |graphs| vocabulary.look_up(task, batch, graphs, labels, extractor))?
            {
                let key = |index: usize| {
                    (unseen.entries[index].1, key_at(&unseen.keys, vocabulary.key_words, unseen.entries[index].0))
                };
                vocabulary.interner.add_all(unseen.entries.len(), key, |index, column| {
                    block.columns[unseen.entries[index].0] = column;
                })?;
                buffer::push(&mut blocks, block)?;
            }
        }
    }

    /// The rows of a batch in the columns learned earlier.
    pub fn apply(&self, task: &Task, batch: Batch, labels: Labels, extractor: &dyn Extractor) -> Result<Features> {
        if extractor.key_words() != self.key_words {
            return Err(Error::Invalid("the options have changed since fit; fit again".into()));
        }
        task.stage("features", batch.num_graphs());
        assemble(task, task.map(batch.blocks(), |graphs| Ok(self.look_up(task, batch, graphs, labels, extractor)?.0))?)
    }

    fn look_up(
        &self,
        task: &Task,
        batch: Batch,
        graphs: Range<usize>,
        labels: Labels,
        extractor: &dyn Extractor,
    ) -> Result<(Block, Unseen)> {
        let (mut entries, mut ends) = (Entries::default(), Vec::new());
        for index in graphs {
            extractor.extract(&task.serial(), &batch.graph(index)?, labels.of(batch, index), &mut entries)?;
            ends.push(entries.values.len());
            task.advance(1);
        }
        let Entries { keys, mut values } = entries;
        values.shrink_to_fit();
        let key = |index: usize| key_at(&keys, self.key_words, index);
        let hashes = buffer::collect((0..values.len()).map(|index| self.interner.hash(key(index))))?;
        let mut columns = buffer::zeroed(values.len())?;
        self.interner.find_all(
            values.len(),
            |index| (hashes[index], key(index)),
            |index, column| columns[index] = column.unwrap_or(UNSEEN),
        );
        let entries = buffer::collect(hashes.into_iter().enumerate().filter(|&(index, _)| columns[index] == UNSEEN))?;
        Ok((Block { ends, columns, values }, Unseen { entries, keys }))
    }
}

fn assemble(task: &Task, mut blocks: Vec<Block>) -> Result<Features> {
    let norms = task.map(blocks.iter_mut(), Block::tidy)?;
    let mut offsets = buffer::with_capacity(blocks.iter().map(|block| block.ends.len()).sum::<usize>() + 1)?;
    let len = blocks.iter().map(|block| block.columns.len()).sum();
    let (mut columns, mut values) = (buffer::with_capacity(len)?, buffer::with_capacity(len)?);
    offsets.push(0);
    for block in blocks {
        offsets.extend(block.ends.iter().map(|end| (columns.len() + end) as i64));
        columns.extend(block.columns.iter().map(|&column| column as i32));
        values.extend(block.values);
    }
    Ok(Features { offsets, columns, values, squared_norms: norms.concat() })
}

impl Block {
    /// Sorts each row by column and drops what is unseen. Returns the squared norms from before that.
    fn tidy(&mut self) -> Result<Vec<f64>> {
        let (mut norms, mut row) = (Vec::new(), Vec::new());
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.ends {
            let entries = std::mem::replace(&mut start, *end)..*end;
            norms.push(self.values[entries.clone()].iter().fold(0.0, |sum, value| sum + value * value));
            buffer::reserve(&mut row, entries.len())?;
            row.extend(
                entries.map(|entry| (self.columns[entry], self.values[entry])).filter(|&(column, _)| column != UNSEEN),
            );
            row.sort_unstable_by_key(|&(column, _)| column);
            for (column, value) in row.drain(..) {
                (self.columns[kept], self.values[kept]) = (column, value);
                kept += 1;
            }
            *end = kept;
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
        Ok(norms)
    }
}
