//! Reversing arcs. Each thread owns a range of targets and visits the sources in order, so rows come
//! out ascending with no sort and no atomics. O(m + n x threads) time.

use std::ops::Range;

use super::adjacency::{Adjacency, blocks};
use crate::Result;
use crate::runtime::{Task, buffer, ranges, split_at_ends};

/// Calls `visit(source, index in its row, target)` for the arcs into `targets`, by ascending source.
#[inline(always)]
fn for_each_arc_into<'a>(
    task: &Task,
    num_nodes: usize,
    row: &impl Fn(usize) -> &'a [u32],
    targets: Range<usize>,
    mut visit: impl FnMut(usize, usize, usize),
) -> Result<()> {
    for sources in ranges(num_nodes, 1 << 12) {
        task.check()?;
        for source in sources {
            let row = row(source);
            let cut = |bound: usize| row.partition_point(|&target| (target as usize) < bound);
            let first = if targets.start == 0 { 0 } else { cut(targets.start) };
            let last = if targets.end == num_nodes { row.len() } else { cut(targets.end) };
            for (index, &target) in (first..).zip(&row[first..last]) {
                visit(source, index, target as usize);
            }
        }
    }
    Ok(())
}

/// For each arc listed by `row`, stores `value(source, index in its row)` in the next free slot of its
/// target's row of `values`, which begins at `first_slot(target)`.
fn scatter<'a, T: Send>(
    task: &Task,
    row: impl Fn(usize) -> &'a [u32] + Sync,
    offsets: &[usize],
    first_slot: impl Fn(usize) -> usize + Sync,
    values: &mut [T],
    value: impl Fn(usize, usize) -> T + Sync,
) -> Result<()> {
    let num_nodes = offsets.len() - 1;
    let shares = blocks(offsets, (values.len() + num_nodes) / task.threads() + 1);
    let pieces = split_at_ends(values, shares.clone().map(|targets| offsets[targets.end]));
    task.for_each(shares.zip(pieces), |(targets, values)| {
        let mut slots = buffer::collect(targets.clone().map(|target| first_slot(target) - offsets[targets.start]))?;
        for_each_arc_into(task, num_nodes, &row, targets.clone(), |source, index, target| {
            let slot = &mut slots[target - targets.start];
            values[*slot] = value(source, index);
            *slot += 1;
        })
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
    fn reverse_into(&self, task: &Task, into: &mut Self) -> Result<()> {
        let (offsets, row) = (&into.offsets, |source| self.row(source));
        scatter(task, row, offsets, |target| offsets[target], &mut into.neighbors, |source, _| source as u32)?;
        if let (Some(weights), Some(reversed)) = (&self.weights, &mut into.weights) {
            let weight = |source: usize, index: usize| weights[self.offsets[source] + index];
            scatter(task, row, offsets, |target| offsets[target], reversed, weight)?;
        }
        Ok(())
    }

    pub(super) fn reversed(&self, task: &Task) -> Result<Self> {
        let degrees = self.in_degrees(task)?;
        let mut reversed = Self::with_degrees(degrees.into_iter().map(|degree| degree as usize), self.weights.is_some())?;
        self.reverse_into(task, &mut reversed)?;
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
        self.reverse_into(task, &mut both)?;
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
    scatter(task, row, &edges.offsets, |node| higher_start[node], values, value)
}
