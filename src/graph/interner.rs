//! Numbers byte strings in the order in which they first arrive.
//!
//! With millions of keys, a lookup is two cache misses and little else. This table exists, in place of
//! a library's, so that [`Interner::find_all`] can prefetch both of them many keys ahead.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::rows::check_node_count;
use crate::Result;
use crate::runtime::simd::prefetch;
use crate::runtime::{buffer, ranges};

/// A slot holds the top bits of a key's hash above the offset of its record; zero is an empty slot.
const OFFSET_BITS: u32 = 40;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
/// A record is the key's number, its length and its bytes.
const HEADER: usize = 8;
const LOOKAHEAD: usize = 64;

/// A key, with its hash from [`Interner::hash`].
pub type Hashed<'a> = (u64, &'a [u8]);

/// Compares the usual short keys as two overlapping words, without a call.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a == b,
    }
}

#[derive(Default)]
pub struct Interner {
    hasher: RandomState,
    /// Linear probing; empty or a power of two long, and at most half full.
    slots: Vec<u64>,
    records: Vec<u8>,
    len: usize,
}

impl Interner {
    #[inline(always)]
    pub fn hash(&self, key: &[u8]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        hasher.finish() | 1 << 63
    }

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn record(&self, offset: usize) -> (u32, &[u8]) {
        let (header, rest) = self.records[offset..].split_at(HEADER);
        let [number, len]: [u32; 2] = bytemuck::pod_read_unaligned(header);
        (number, &rest[..len as usize])
    }

    /// Frees the table, which only lookups need.
    pub fn forget_slots(&mut self) {
        self.slots = Vec::new();
    }

    /// Every key, in the order of their numbers.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let mut offset = 0;
        (0..self.len).map(move |_| {
            let key = self.record(offset).1;
            offset += HEADER + key.len();
            key
        })
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// The first record along the probe sequence that `accept` takes, or else the first empty slot.
    #[inline(always)]
    fn probe(&self, hash: u64, accept: impl Fn(usize) -> bool) -> std::result::Result<usize, usize> {
        let mut index = self.home(hash);
        loop {
            let slot = self.slots[index];
            let offset = (slot & OFFSET_MASK) as usize;
            if (slot ^ hash) >> OFFSET_BITS == 0 && accept(offset) {
                return Ok(offset);
            }
            if slot == 0 {
                return Err(index);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn find(&self, (hash, key): Hashed) -> std::result::Result<u32, usize> {
        self.probe(hash, |offset| same_bytes(self.record(offset).1, key)).map(|offset| self.record(offset).0)
    }

    /// Calls `found(i, number)` for each `i < len` whose `key(i)` is known.
    pub fn find_all<'a>(
        &self,
        len: usize,
        key: impl Fn(usize) -> Hashed<'a>,
        mut found: impl FnMut(usize, Option<u32>),
    ) {
        if self.slots.is_empty() {
            return (0..len).for_each(|index| found(index, None));
        }
        // Each pass starts the loads that the next one needs.
        let mut likely = [None; LOOKAHEAD];
        for batch in ranges(len, LOOKAHEAD) {
            for (index, likely) in batch.clone().zip(&mut likely) {
                if index + LOOKAHEAD < len {
                    prefetch(&self.slots, self.home(key(index + LOOKAHEAD).0));
                }
                *likely = self.probe(key(index).0, |_| true).ok();
                prefetch(&self.records, likely.unwrap_or(0));
                prefetch(&self.records, likely.unwrap_or(0) + 3 * HEADER);
            }
            for (index, likely) in batch.zip(&likely) {
                let number = likely.and_then(|offset| match self.record(offset) {
                    (number, bytes) if same_bytes(bytes, key(index).1) => Some(number),
                    _ => self.find(key(index)).ok(),
                });
                found(index, number);
            }
        }
    }

    /// Calls `numbered(i, number)` for each `i < len`, adding `key(i)` if it is new.
    pub fn add_all<'a>(
        &mut self,
        len: usize,
        key: impl Fn(usize) -> Hashed<'a>,
        mut numbered: impl FnMut(usize, u32),
    ) -> Result<()> {
        self.make_room(len)?;
        for index in 0..len {
            if index + LOOKAHEAD < len {
                prefetch(&self.slots, self.home(key(index + LOOKAHEAD).0));
            }
            let (hash, bytes) = key(index);
            let number = match self.find((hash, bytes)) {
                Ok(number) => number,
                Err(empty) => {
                    check_node_count(self.len + 1)?;
                    self.slots[empty] = hash & !OFFSET_MASK | self.records.len() as u64;
                    self.reserve_record(HEADER + bytes.len())?;
                    self.records.extend_from_slice(bytemuck::bytes_of(&[self.len as u32, bytes.len() as u32]));
                    self.records.extend_from_slice(bytes);
                    self.len += 1;
                    self.len as u32 - 1
                }
            };
            numbered(index, number);
        }
        Ok(())
    }

    /// Moves to a new buffer, since one grown in place would not get huge pages.
    fn reserve_record(&mut self, bytes: usize) -> Result<()> {
        if self.records.len() + bytes > self.records.capacity() {
            let mut larger = buffer::with_capacity(2 * (self.records.len() + bytes))?;
            larger.extend_from_slice(&self.records);
            self.records = larger;
        }
        Ok(())
    }

    fn make_room(&mut self, additional: usize) -> Result<()> {
        let needed = 2 * (self.len + additional);
        if needed > self.slots.len() {
            self.slots = buffer::zeroed(needed.next_power_of_two())?;
            let (mut offset, mut moving) = (0, Vec::with_capacity(LOOKAHEAD));
            for batch in ranges(self.len, LOOKAHEAD) {
                for _ in batch {
                    let key = self.record(offset).1;
                    let hash = self.hash(key);
                    prefetch(&self.slots, self.home(hash));
                    moving.push((hash, offset));
                    offset += HEADER + key.len();
                }
                for (hash, offset) in moving.drain(..) {
                    let empty = self.probe(hash, |_| false).expect_err("nothing is accepted");
                    self.slots[empty] = hash & !OFFSET_MASK | offset as u64;
                }
            }
        }
        Ok(())
    }
}
