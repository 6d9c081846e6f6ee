//! Keeps the best k targets of one source. Scores equal to within rounding tie, and go by node order.

use std::cmp::Reverse;

use crate::Result;
use crate::graph::Adjacency;
use crate::primitives::row_builder::{RowWriter, build_rows};
use crate::runtime::{Task, buffer, ranges};

/// Scores are compared without this many of their last bits: to about 12 digits.
const IGNORED_BITS: u32 = 12;

pub(super) struct Best {
    k: usize,
    /// The rounded score, the target, and the bits of the score itself.
    kept: Vec<(Reverse<u64>, u32, u64)>,
    /// Nothing below this can be among the best.
    pub floor: f64,
}

impl Best {
    pub fn new(k: usize) -> Result<Self> {
        Ok(Self { k, kept: buffer::with_capacity(2 * k + 8)?, floor: 0.0 })
    }

    /// `score` is not negative.
    #[inline(always)]
    pub fn offer(&mut self, target: u32, score: f64) {
        if score >= self.floor {
            self.kept.push((
                Reverse((score.to_bits() + (1 << (IGNORED_BITS - 1))) >> IGNORED_BITS),
                target,
                score.to_bits(),
            ));
            if self.kept.len() == 2 * self.k + 8 {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        let &mut (Reverse(rounded), ..) = self.kept.select_nth_unstable(self.k.max(1) - 1).1;
        self.floor = f64::from_bits(rounded.saturating_sub(1) << IGNORED_BITS);
        self.kept.truncate(self.k);
    }

    /// Forgets the targets, whose scores were only lower bounds, and keeps the floor that they prove.
    pub fn keep_only_floor(&mut self) {
        if self.kept.len() >= self.k.max(1) {
            self.prune();
        }
        self.kept.clear();
    }

    /// How many more targets would be kept, whatever their scores.
    pub fn room(&self) -> usize {
        self.k.saturating_sub(self.kept.len())
    }

    pub fn targets(&self) -> impl Iterator<Item = u32> {
        self.kept.iter().map(|entry| entry.1)
    }

    /// Writes the best, best first, and starts afresh.
    pub fn write(&mut self, writer: &mut RowWriter) -> Result<()> {
        self.kept.sort_unstable();
        self.floor = 0.0;
        writer.extend(self.kept.drain(..).take(self.k).map(|(_, target, bits)| (target, f64::from_bits(bits))))
    }
}

/// For each of `sources`, its best `k` non-neighbours by its dense row of `scores`.
pub fn best_of_rows(task: &Task, edges: &Adjacency, sources: &[u32], scores: &[f64], k: usize) -> Result<Adjacency> {
    let num_nodes = edges.num_nodes();
    build_rows(
        task,
        ranges(sources.len(), 8),
        sources.len() * k.min(num_nodes),
        || Best::new(k.min(num_nodes)),
        |best, row, writer| {
            let (source, scores) = (sources[row], &scores[row * num_nodes..][..num_nodes]);
            for (target, &score) in (0..).zip(scores) {
                if score >= best.floor && target != source && edges.row(source as usize).binary_search(&target).is_err()
                {
                    best.offer(target, score);
                }
            }
            best.write(writer)
        },
    )
}
