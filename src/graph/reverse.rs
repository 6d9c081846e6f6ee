//! Reversing arcs. Each thread owns a range of targets and visits the sources in order, so rows come
//! out ascending with no sort and no atomics. O(m + n x threads) time.

use std::ops::Range;

use super::Adjacency;
use crate::Result;
use crate::runtime::simd::prefetch;
use crate::runtime::{Task, buffer, split_at_ends};

/// Arcs are gathered in batches, so that the scattered writes overlap with no mispredicted branch between them.
const BATCH: usize = 1 << 8;

/// One range of targets for each thread, with about equal numbers of the `slots` to fill.
fn share_targets(task: &Task, num_nodes: usize, slots: impl Fn(usize) -> Range<usize>) -> Vec<Range<usize>> {
    let work = |target: usize| slots(target).len() + 1;
    let share = (0..num_nodes).map(work).sum::<usize>().div_ceil(task.threads());
    let (mut shares, mut start, mut gathered) = (Vec::new(), 0, 0);
    for target in 0..num_nodes {
        gathered += work(target);
        if gathered >= share || target + 1 == num_nodes {
            shares.push(start..target + 1);
            (start, gathered) = (target + 1, 0);
        }
    }
    shares
}

/// For each arc listed by `row`, stores `value(source, index in its row)` in the next of its target's
/// `slots` in `values`. The slots of later targets come later.
fn scatter<'a, T: Copy + Send>(
    task: &Task,
    num_nodes: usize,
    row: impl Fn(usize) -> &'a [u32] + Sync,
    slots: impl Fn(usize) -> Range<usize> + Sync,
    values: &mut [T],
    value: impl Fn(usize, usize) -> T + Sync,
) -> Result<()> {
    let shares = share_targets(task, num_nodes, &slots);
    let pieces = split_at_ends(values, shares.iter().map(|targets| slots(targets.end - 1).end));
    task.for_each(shares.iter().zip(pieces), |(targets, values)| {
        let base = slots(targets.end - 1).end - values.len();
        let mut next_slots = buffer::collect(targets.clone().map(|target| slots(target).start - base))?;
        let mut batch = Vec::new();
        for source in 0..num_nodes {
            let row = row(source);
            let cut = |bound: usize| row.partition_point(|&target| (target as usize) < bound);
            let first = if targets.start == 0 { 0 } else { cut(targets.start) };
            let last = if targets.end == num_nodes { row.len() } else { cut(targets.end) };
            buffer::reserve(&mut batch, last - first)?;
            batch.extend(
                row[first..last]
                    .iter()
                    .enumerate()
                    .map(|(index, &target)| (target as usize - targets.start, value(source, first + index))),
            );
            if batch.len() >= BATCH || source + 1 == num_nodes {
                task.check()?;
                // Slots first, and values second: a store whose address is still on its way holds up later loads.
                let next_slots = &mut next_slots[..];
                batch.iter().for_each(|&(target, _)| prefetch(next_slots, target));
                for (target, _) in &mut batch {
                    let slot = &mut next_slots[*target];
                    (*target, *slot) = (*slot, *slot + 1);
                    prefetch(values, *target);
                }
                batch.drain(..).for_each(|(slot, value)| values[slot] = value);
            }
        }
        Ok(())
    })
}

impl Adjacency {
    fn in_degrees(&self, task: &Task) -> Result<Vec<u32>> {
        let share = self.num_arcs() / task.threads().min(8) + 1;
        let mut counts = task.map(self.neighbors.chunks(share), |targets| {
            let mut counts = buffer::zeroed::<u32>(self.num_nodes())?;
            for &target in targets {
                counts[target as usize] += 1;
            }
            Ok(counts)
        })?;
        let mut total = counts.pop().map_or_else(|| buffer::zeroed(self.num_nodes()), Ok)?;
        for part in counts {
            total.iter_mut().zip(part).for_each(|(total, count)| *total += count);
        }
        Ok(total)
    }

    /// Writes the reversed arcs at the start of the rows of `into`.
    fn reverse_into(&self, task: &Task, in_degrees: &[u32], into: &mut Self) -> Result<()> {
        let row = |source| self.row(source);
        let slots = |target: usize| into.offsets[target]..into.offsets[target] + in_degrees[target] as usize;
        scatter(task, self.num_nodes(), row, slots, &mut into.neighbors, |source, _| source as u32)?;
        if let (Some(weights), Some(reversed)) = (&self.weights, &mut into.weights) {
            scatter(task, self.num_nodes(), row, slots, reversed, |source, index| {
                weights[self.offsets[source] + index]
            })?;
        }
        Ok(())
    }

    pub(super) fn reversed(&self, task: &Task) -> Result<Self> {
        let degrees = self.in_degrees(task)?;
        let mut reversed = Self::with_degrees(degrees.iter().map(|&degree| degree as usize), self.weights.is_some())?;
        self.reverse_into(task, &degrees, &mut reversed)?;
        Ok(reversed)
    }

    /// Lists from both ends the edges that `self` lists from their lower ends.
    pub(super) fn mirrored(&self, task: &Task) -> Result<Self> {
        let lower = self.in_degrees(task)?;
        let degrees = (0..self.num_nodes()).map(|node| lower[node] as usize + self.degree(node));
        let mut both = Self::with_degrees(degrees, self.weights.is_some())?;
        both.fill_rows(task, |node, neighbors, weights| {
            neighbors[lower[node] as usize..].copy_from_slice(self.row(node));
            if let Some(own) = &self.weights {
                weights[lower[node] as usize..].copy_from_slice(&own[self.arcs(node)]);
            }
        })?;
        self.reverse_into(task, &lower, &mut both)?;
        Ok(both)
    }
}

/// Copies a value of each undirected edge from its arc out of the higher end to the opposite arc.
/// `higher_start[v]` is the first arc of `v` that leads to a higher node.
pub fn mirror_values(task: &Task, edges: &Adjacency, higher_start: &[usize], values: &mut [u32]) -> Result<()> {
    let lower_arcs = |node: usize| edges.offsets[node]..higher_start[node];
    let mut known = Adjacency::with_degrees((0..edges.num_nodes()).map(|node| lower_arcs(node).len()), false)?;
    known.fill_rows(task, |node, row, _| row.copy_from_slice(&values[lower_arcs(node)]))?;
    let row = |node| &edges.neighbors[lower_arcs(node)];
    let value = |node: usize, index: usize| known.neighbors[known.offsets[node] + index];
    scatter(task, edges.num_nodes(), row, |node| higher_start[node]..edges.offsets[node + 1], values, value)
}
