//! Edge swaps within one list: a-x and b-y become a-y and b-x, unless that makes a loop or a repeat.
//!
//! Each edge is hashed to one bit, and a swap needs the bits of its new edges to be clear. That turns down a few
//! valid swaps. Edges that share a bit sit out, so the reverse of every swap made is as likely as the swap itself,
//! and the chain favours no graph. The next call hashes differently.

use crate::Result;
use crate::runtime::random::{SplitMix, mix};
use crate::runtime::{Task, buffer, ranges};

const BITS_AN_EDGE: usize = 32;

/// What the order of an edge's two ends means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    /// First ends stay first: the edges are arcs, or all run from one set of nodes to another.
    Ordered,
    Unordered,
}

#[derive(Default)]
struct Bits(Vec<u64>);

impl Bits {
    fn reset(&mut self, len: usize) -> Result<()> {
        self.0.clear();
        buffer::grow(&mut self.0, len.div_ceil(64))
    }

    #[inline(always)]
    fn get(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 != 0
    }

    #[inline(always)]
    fn set_if(&mut self, condition: bool, bit: usize) {
        self.0[bit / 64] |= u64::from(condition) << (bit % 64);
    }

    #[inline(always)]
    fn flip(&mut self, bit: usize) {
        self.0[bit / 64] ^= 1 << (bit % 64);
    }
}

/// The scratch space of one thread.
#[derive(Default)]
pub struct Swapper {
    taken: Bits,
    shared: Bits,
}

impl Swapper {
    /// Tries about one swap for each edge, and returns how many were made.
    pub fn sweep(&mut self, task: &Task, edges: &mut [[u32; 2]], ends: Ends, mut generator: SplitMix) -> Result<usize> {
        let num_bits = (BITS_AN_EDGE * edges.len()).next_power_of_two();
        let salt = generator.bits();
        let bit_of = |[u, v]: [u32; 2]| {
            let (u, v) = if ends == Ends::Ordered { (u, v) } else { (u.min(v), u.max(v)) };
            mix((u64::from(u) << 32 | u64::from(v)) ^ salt) as usize & (num_bits - 1)
        };
        self.taken.reset(num_bits)?;
        self.shared.reset(num_bits)?;
        for bit in edges.iter().copied().map(bit_of) {
            self.shared.set_if(self.taken.get(bit), bit);
            self.taken.set_if(true, bit);
        }
        let mut num_free = 0;
        for place in 0..edges.len() {
            if !self.shared.get(bit_of(edges[place])) {
                edges.swap(num_free, place);
                num_free += 1;
            }
        }

        let mut made = 0;
        for tries in ranges(num_free, 1 << 16) {
            task.check()?;
            for _ in tries {
                let (first, second) = (generator.below(num_free), generator.below(2 * num_free));
                let (second, turned) = (second / 2, second % 2 * usize::from(ends == Ends::Unordered));
                let ([a, x], b, y) = (edges[first], edges[second][turned], edges[second][1 - turned]);
                let new_bits = [[a, y], [b, x]].map(bit_of);
                if a != y && b != x && new_bits[0] != new_bits[1] && !new_bits.iter().any(|&bit| self.taken.get(bit)) {
                    for bit in [bit_of([a, x]), bit_of([b, y]), new_bits[0], new_bits[1]] {
                        self.taken.flip(bit);
                    }
                    (edges[first], edges[second]) = ([a, y], [b, x]);
                    made += 1;
                }
            }
        }
        Ok(made)
    }
}
