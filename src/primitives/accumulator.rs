//! Sums positive values by a dense key, and visits only the keys that were used.

use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::buffer;
use crate::runtime::simd::prefetch;

pub struct Accumulator {
    sums: Vec<f64>,
    keys: Vec<u32>,
    len: usize,
}

impl Accumulator {
    pub fn new(num_keys: usize) -> Result<Self> {
        Ok(Self { sums: buffer::zeroed(num_keys)?, keys: buffer::zeroed(num_keys + 1)?, len: 0 })
    }

    /// Each value must be above zero.
    #[inline(always)]
    pub fn extend(&mut self, entries: impl Iterator<Item = (u32, f64)>) {
        let (sums, keys, mut len) = (&mut self.sums[..], &mut self.keys[..], self.len);
        for (key, value) in entries {
            let sum = &mut sums[key as usize];
            keys[len] = key;
            len += usize::from(sum.to_bits() == 0);
            *sum += value;
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn add(&mut self, key: u32, value: f64) {
        if value > 0.0 {
            self.extend(std::iter::once((key, value)));
        }
    }

    /// Adds the weight of each arc of `node` under `key(its target)`.
    #[inline(always)]
    pub fn add_row(&mut self, arcs: &Adjacency, node: usize, key: impl Fn(usize) -> u32) {
        let keys = arcs.row(node).iter().map(|&neighbor| key(neighbor as usize));
        match &arcs.weights {
            Some(weights) => self.extend(keys.zip(weights[arcs.arcs(node)].iter().copied())),
            None => self.extend(keys.map(|key| (key, 1.0))),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u32) {
        prefetch(&self.sums, key as usize);
    }

    /// Leaves zero under `key`. Nothing may be added until the next `drain`, which skips the key.
    #[inline(always)]
    pub fn take(&mut self, key: u32) -> f64 {
        std::mem::take(&mut self.sums[key as usize])
    }

    #[inline(always)]
    pub fn has(&self, key: u32) -> bool {
        self.sums[key as usize] > 0.0
    }

    /// The sums so far, in the order of their keys' first use.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (u32, f64)> {
        self.keys[..self.len].iter().map(|&key| (key, self.sums[key as usize]))
    }

    pub fn sort(&mut self) {
        if self.len * 8 < self.sums.len() {
            // The keys come in ascending runs, which the stable sort merges.
            #[allow(clippy::stable_sort_primitive)]
            return self.keys[..self.len].sort();
        }
        // With so many keys in use, a pass over them all is quicker.
        let mut len = 0;
        for (key, sum) in (0..).zip(&self.sums) {
            self.keys[len] = key;
            len += usize::from(sum.to_bits() != 0);
        }
        self.len = len;
    }

    /// The sums, in the order of their keys' first use. Run it to its end: that empties the accumulator.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let (keys, sums) = (&self.keys[..std::mem::take(&mut self.len)], &mut self.sums[..]);
        keys.iter().map(move |&key| (key, std::mem::take(&mut sums[key as usize]))).filter(|&(_, sum)| sum > 0.0)
    }
}
