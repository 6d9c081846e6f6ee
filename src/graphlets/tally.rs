//! Per-node totals that every thread adds to, exact beyond 64 bits.
//!
//! Most credit goes to the highest-ranked nodes, so each thread keeps those rows to itself until it
//! ends. Other rows are shared, each behind a lock that is seldom contended.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Result;
use crate::runtime::buffer;

const PRIVATE_BYTES: usize = 2 << 20;

pub struct Tally<const COLUMNS: usize> {
    rows: Vec<Mutex<[u64; COLUMNS]>>,
    /// What did not fit, by node and column. It takes hubs of millions of neighbours to put anything here.
    excess: Mutex<HashMap<(usize, usize), i128>>,
    any_excess: AtomicBool,
}

impl<const COLUMNS: usize> Tally<COLUMNS> {
    pub fn new(num_nodes: usize) -> Result<Self> {
        let rows = buffer::collect((0..num_nodes).map(|_| Mutex::new([0; COLUMNS])))?;
        Ok(Self { rows, excess: Mutex::default(), any_excess: AtomicBool::new(false) })
    }

    pub fn writer(&self) -> Result<TallyWriter<'_, COLUMNS>> {
        let private = buffer::zeroed(self.rows.len().min(PRIVATE_BYTES / size_of::<[u64; COLUMNS]>()))?;
        Ok(TallyWriter { tally: self, first_private: self.rows.len() - private.len(), private })
    }

    /// The totals of a node, once every writer has been dropped.
    #[inline(always)]
    pub fn totals(&self, node: usize) -> [i128; COLUMNS] {
        let mut totals = self.rows[node].lock().unwrap().map(i128::from);
        if self.any_excess.load(Relaxed) {
            let excess = self.excess.lock().unwrap();
            (0..).zip(&mut totals).for_each(|(column, total)| *total += excess.get(&(node, column)).unwrap_or(&0));
        }
        totals
    }

    #[inline(always)]
    fn add_to<const N: usize>(&self, row: &mut [u64; COLUMNS], node: usize, credits: [(usize, i128); N]) {
        for (column, credit) in credits {
            match u64::try_from(credit).ok().and_then(|credit| credit.checked_add(row[column])) {
                Some(sum) => row[column] = sum,
                None => self.add_excess(node, column, credit),
            }
        }
    }

    #[cold]
    fn add_excess(&self, node: usize, column: usize, credit: i128) {
        *self.excess.lock().unwrap().entry((node, column)).or_default() += credit;
        self.any_excess.store(true, Relaxed);
    }
}

pub struct TallyWriter<'a, const COLUMNS: usize> {
    tally: &'a Tally<COLUMNS>,
    first_private: usize,
    private: Vec<[u64; COLUMNS]>,
}

impl<const COLUMNS: usize> TallyWriter<'_, COLUMNS> {
    /// Adds each (column, credit) to `node`.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, node: usize, credits: [(usize, i128); N]) {
        match node.checked_sub(self.first_private) {
            Some(index) => self.tally.add_to(&mut self.private[index], node, credits),
            None => self.tally.add_to(&mut self.tally.rows[node].lock().unwrap(), node, credits),
        }
    }
}

impl<const COLUMNS: usize> Drop for TallyWriter<'_, COLUMNS> {
    fn drop(&mut self) {
        for (node, row) in (self.first_private..).zip(&self.private) {
            let credits: [_; COLUMNS] = std::array::from_fn(|column| (column, i128::from(row[column])));
            self.tally.add_to(&mut self.tally.rows[node].lock().unwrap(), node, credits);
        }
    }
}

/// The 5-node orbits whose formulas hold a sum that a pass collects.
const LISTED_ORBITS: [usize; 28] =
    [34, 36, 51, 49, 62, 64, 69, 50, 63, 68, 37, 53, 40, 60, 46, 59, 65, 52, 70, 72, 25, 48, 54, 57, 61, 66, 67, 71];

pub type FiveNodeTally = Tally<{ LISTED_ORBITS.len() }>;
pub type FiveNodeWriter<'a> = TallyWriter<'a, { LISTED_ORBITS.len() }>;

/// The column of a [`FiveNodeTally`] that serves an orbit.
#[inline(always)]
pub fn orbit<const ORBIT: usize>() -> usize {
    const {
        let mut column = 0;
        while LISTED_ORBITS[column] != ORBIT {
            column += 1;
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_stay_exact_past_64_bits() {
        let nodes = PRIVATE_BYTES / 16 + 1;
        let tally = Tally::<2>::new(nodes).unwrap();
        for _ in 0..3 {
            let mut writer = tally.writer().unwrap();
            for node in [0, nodes - 1] {
                writer.add(node, [(0, i128::from(u64::MAX)), (1, 1 << 100)]);
            }
        }
        for node in [0, nodes - 1] {
            assert_eq!(tally.totals(node), [3 * i128::from(u64::MAX), 3 << 100]);
        }
    }
}
