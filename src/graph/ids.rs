//! Collects rows of integer or text ids in 8 bytes a row, and numbers the ids in sorted order.
//!
//! While rows arrive, each end is a 32-bit code: a small integer stands for itself, and any other id
//! for its number in an [`Interner`]. Threads look ids up side by side in the table as it stood; only
//! the ids that it lacked are then added by one thread.

use std::io::Write;

use super::interner::Interner;
use super::rows::{PIECE_ROWS, check_node_count, copy_weights};
use super::{EdgeRows, Piece};
use crate::runtime::simd::{prefetch, set_bits};
use crate::runtime::{Task, buffer, ranges, split_at_ends};
use crate::{Error, Result};

/// Set in the codes of interned ids.
const INTERNED: u32 = 1 << 31;
/// Starts the key of an interned integer. UTF-8 never holds this byte.
const INTEGER_TAG: u8 = 0xff;
/// Enough lookups at once for prefetching to pay, and few enough for their keys to stay in the cache.
const LOOKUP_BATCH: usize = 2048;

/// The distinct ids, ascending. If any id is text, integers are spelled out.
#[derive(Debug, PartialEq, Eq)]
pub enum Ids {
    Integers(Vec<i64>),
    /// Id `i` is `bytes[offsets[i]..offsets[i + 1]]`.
    Text {
        bytes: Vec<u8>,
        offsets: Vec<usize>,
    },
}

pub struct IdRows {
    rows: EdgeRows,
    interner: Interner,
    /// Integers below this are their own codes. Numbering them takes a bitmap up to the largest.
    direct_limit: u64,
    direct_end: u32,
    any_text: bool,
}

/// An end whose code is still to be found.
#[derive(Clone)]
struct Pending {
    hash: u64,
    key: std::ops::Range<usize>,
    end_index: usize,
}

/// Writes one piece of rows, on any thread.
#[derive(Default)]
pub struct PieceWriter {
    ends: Vec<u32>,
    pub weights: Vec<f64>,
    /// The first `missing` of these were looked up in vain.
    pending: Vec<Pending>,
    missing: usize,
    keys: Vec<u8>,
    direct_end: u32,
    any_text: bool,
}

impl PieceWriter {
    pub fn with_capacity(rows: usize, weighted: bool) -> Result<Self> {
        let weights = buffer::with_capacity(if weighted { rows } else { 0 })?;
        Ok(Self { ends: buffer::with_capacity(2 * rows)?, weights, ..Self::default() })
    }

    /// Adds the next end: a row is its source and then its target.
    #[inline(always)]
    pub fn push_integer(&mut self, rows: &IdRows, id: i64) -> Result<()> {
        if (id as u64) < rows.direct_limit {
            self.direct_end = self.direct_end.max(id as u32 + 1);
            return buffer::push(&mut self.ends, id as u32);
        }
        let mut key = [INTEGER_TAG; 9];
        key[1..].copy_from_slice(&id.to_le_bytes());
        self.push_key(rows, &key)
    }

    #[inline(always)]
    pub fn push_text(&mut self, rows: &IdRows, id: &[u8]) -> Result<()> {
        self.any_text = true;
        self.push_key(rows, id)
    }

    #[inline(always)]
    fn push_key(&mut self, rows: &IdRows, key: &[u8]) -> Result<()> {
        let start = self.keys.len();
        buffer::reserve(&mut self.keys, key.len())?;
        self.keys.extend_from_slice(key);
        let pending =
            Pending { hash: rows.interner.hash(key), key: start..self.keys.len(), end_index: self.ends.len() };
        buffer::push(&mut self.pending, pending)?;
        buffer::push(&mut self.ends, INTERNED)?;
        if self.pending.len() == self.missing + LOOKUP_BATCH {
            self.look_up(rows);
        }
        Ok(())
    }

    /// Resolves the ends whose ids are known. Call it last, on the thread that wrote the piece.
    pub fn look_up(&mut self, rows: &IdRows) {
        let batch = &self.pending[self.missing..];
        let mut unknown = Vec::new();
        let key = |index: usize| (batch[index].hash, &self.keys[batch[index].key.clone()]);
        rows.interner.find_all(batch.len(), key, |index, number| match number {
            Some(number) => self.ends[batch[index].end_index] = INTERNED | number,
            None => unknown.push(batch[index].clone()),
        });
        self.pending.truncate(self.missing);
        let mut kept = self.pending.last().map_or(0, |pending| pending.key.end);
        for Pending { hash, key, end_index } in unknown {
            self.keys.copy_within(key.clone(), kept);
            self.pending.push(Pending { hash, key: kept..kept + key.len(), end_index });
            kept += key.len();
        }
        self.keys.truncate(kept);
        self.missing = self.pending.len();
    }
}

fn integer_of(key: &[u8]) -> Option<i64> {
    Some(i64::from_le_bytes(key.strip_prefix(&[INTEGER_TAG])?.try_into().ok()?))
}

impl IdRows {
    /// `expected_rows` only tunes how integers are numbered.
    pub fn new(weighted: bool, expected_rows: usize) -> Self {
        let direct_limit = (expected_rows as u64).saturating_mul(64).clamp(1 << 12, 1 << 28);
        let rows = EdgeRows { weighted, ..EdgeRows::default() };
        Self { rows, interner: Interner::default(), direct_limit, direct_end: 0, any_text: false }
    }

    pub fn num_rows(&self) -> usize {
        self.rows.num_rows()
    }

    pub fn append(&mut self, mut piece: PieceWriter) -> Result<()> {
        let key = |index: usize| (piece.pending[index].hash, &piece.keys[piece.pending[index].key.clone()]);
        self.interner.add_all(piece.pending.len(), key, |index, number| {
            piece.ends[piece.pending[index].end_index] = INTERNED | number;
        })?;
        self.direct_end = self.direct_end.max(piece.direct_end);
        self.any_text |= piece.any_text;
        piece.ends.shrink_to_fit();
        piece.weights.shrink_to_fit();
        self.rows.pieces.push(Piece { ends: bytemuck::cast_vec(piece.ends), weights: piece.weights });
        Ok(())
    }

    /// Adds `len` rows, whose two ends `write_row` pushes.
    pub fn extend(
        &mut self,
        task: &Task,
        len: usize,
        weights: Option<&[f64]>,
        write_row: impl Fn(&Self, &mut PieceWriter, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        if weights.map(<[f64]>::len) != self.rows.weighted.then_some(len) {
            return Err(Error::Invalid("each edge needs one weight".into()));
        }
        for round in ranges(len, 4 * task.threads() * PIECE_ROWS) {
            let pieces = task.map(ranges(round.len(), PIECE_ROWS), |rows| {
                let rows = round.start + rows.start..round.start + rows.end;
                let mut piece = PieceWriter::with_capacity(rows.len(), false)?;
                piece.weights = copy_weights(weights.map_or(&[], |weights| &weights[rows.clone()]))?;
                for row in rows {
                    write_row(self, &mut piece, row)?;
                }
                piece.look_up(self);
                Ok(piece)
            })?;
            pieces.into_iter().try_for_each(|piece| self.append(piece))?;
        }
        Ok(())
    }

    /// Replaces the codes by positions among the sorted ids.
    pub fn number(mut self, task: &Task) -> Result<(Ids, EdgeRows)> {
        task.stage("numbering the nodes", 0);
        self.interner.forget_slots();
        let direct = DirectIds::collect(task, &self.rows, self.direct_end)?;
        let num_nodes = direct.len + self.interner.len();
        check_node_count(num_nodes)?;
        self.rows.num_nodes = num_nodes;
        if self.interner.len() == 0 {
            if direct.len < self.direct_end as usize {
                self.rows.map_ends(task, |code| direct.rank(code))?;
            }
            let mut ids = buffer::with_capacity(num_nodes)?;
            ids.extend(direct.ascending());
            return Ok((Ids::Integers(ids), self.rows));
        }

        // Both sorts number the direct ids first and the interned ones after them.
        let (ids, order) =
            if self.any_text { self.sort_text(task, &direct)? } else { self.sort_integers(task, &direct)? };
        let mut positions = buffer::zeroed::<u32>(num_nodes)?;
        for (position, number) in (0..).zip(order) {
            positions[number as usize] = position;
        }
        let (of_direct, of_interned) = positions.split_at(direct.len);
        self.rows.map_ends(task, |code| match code.checked_sub(INTERNED) {
            Some(number) => of_interned[number as usize],
            None => of_direct[direct.rank(code) as usize],
        })?;
        Ok((ids, self.rows))
    }

    fn sort_integers(&self, task: &Task, direct: &DirectIds) -> Result<(Ids, Vec<u32>)> {
        let mut numbered = buffer::with_capacity(self.rows.num_nodes)?;
        numbered.extend(direct.ascending().chain(self.interner.keys().filter_map(integer_of)).zip(0_u32..));
        task.sort(&mut numbered)?;
        let ids = buffer::collect(numbered.iter().map(|entry| entry.0))?;
        Ok((Ids::Integers(ids), buffer::collect(numbered.iter().map(|entry| entry.1))?))
    }

    fn sort_text(&self, task: &Task, direct: &DirectIds) -> Result<(Ids, Vec<u32>)> {
        let mut spelled = Vec::new();
        for integer in direct.ascending().chain(self.interner.keys().filter_map(integer_of)) {
            buffer::reserve(&mut spelled, 21)?;
            writeln!(spelled, "{integer}").expect("room was reserved");
        }
        let mut spellings = spelled.split(|&byte| byte == b'\n');
        let mut numbered: Vec<(u64, &[u8], u32)> = buffer::with_capacity(self.rows.num_nodes)?;
        numbered.extend(spellings.by_ref().take(direct.len).zip(0..).map(|(text, number)| (0, text, number)));
        let interned = self.interner.keys().map(|key| integer_of(key).and_then(|_| spellings.next()).unwrap_or(key));
        numbered.extend(interned.zip(direct.len as u32..).map(|(text, number)| (0, text, number)));

        // Most comparisons are settled by the eight bytes after the prefix that all ids share.
        let shared = numbered.iter().fold(numbered[0].1, |prefix, (_, text, _)| {
            &prefix[..prefix.iter().zip(*text).take_while(|(a, b)| a == b).count()]
        });
        task.for_each(numbered.chunks_mut(PIECE_ROWS), |entries| {
            for (head, text, _) in entries {
                *head = u64::from_be_bytes(std::array::from_fn(|i| text.get(shared.len() + i).copied().unwrap_or(0)));
            }
            Ok(())
        })?;
        task.sort(&mut numbered)?;

        let mut offsets = buffer::with_capacity(numbered.len() + 1)?;
        offsets.push(0);
        numbered.iter().for_each(|(_, text, _)| offsets.push(offsets[offsets.len() - 1] + text.len()));
        let mut bytes = buffer::zeroed(offsets[numbered.len()])?;
        let outputs = split_at_ends(&mut bytes, ranges(numbered.len(), PIECE_ROWS).map(|ids| offsets[ids.end]));
        task.for_each(numbered.chunks(PIECE_ROWS).zip(outputs), |(entries, mut output)| {
            for (index, (_, text, _)) in entries.iter().enumerate() {
                entries.get(index + 16).inspect(|(_, soon, _)| prefetch(soon, 0));
                output.split_off_mut(..text.len()).expect("counted").copy_from_slice(text);
            }
            Ok(())
        })?;
        Ok((Ids::Text { bytes, offsets }, buffer::collect(numbered.iter().map(|entry| entry.2))?))
    }
}

/// The integers that stand for themselves, as a bitmap with a running count at each word.
struct DirectIds {
    words: Vec<(u64, u32)>,
    len: usize,
}

impl DirectIds {
    fn collect(task: &Task, rows: &EdgeRows, end: u32) -> Result<Self> {
        let num_words = end.div_ceil(64) as usize;
        let pieces = if end == 0 { &[] } else { &rows.pieces[..] };
        let bitmaps = task.for_each_with(
            pieces.iter(),
            || buffer::zeroed::<u64>(num_words),
            |bitmap, piece| {
                let bitmap = &mut bitmap[..];
                for &code in piece.ends.as_flattened() {
                    if let Some(word) = bitmap.get_mut(code as usize / 64) {
                        *word |= 1 << (code % 64);
                    }
                }
                Ok(())
            },
        )?;
        let mut len = 0;
        let words = buffer::collect((0..num_words).map(|index| {
            let word = bitmaps.iter().fold(0, |word, bitmap| word | bitmap[index]);
            len += word.count_ones();
            (word, len - word.count_ones())
        }))?;
        Ok(Self { words, len: len as usize })
    }

    #[inline(always)]
    fn rank(&self, id: u32) -> u32 {
        let (word, before) = self.words[id as usize / 64];
        before + (word & ((1 << (id % 64)) - 1)).count_ones()
    }

    fn ascending(&self) -> impl Iterator<Item = i64> {
        (0..)
            .step_by(64)
            .zip(&self.words)
            .flat_map(|(base, &(word, _))| set_bits(word).map(move |bit| base + bit as i64))
    }
}
