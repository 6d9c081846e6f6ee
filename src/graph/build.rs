//! Turns edge rows into a simple graph in O(m log d) time and 16 bytes a row (32 with weights).
//!
//! Rows are dealt into buckets of consecutive sources, each small enough to sort in the cache. An
//! undirected edge is sorted once, from its lower end, and mirrored afterwards.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{Adjacency, EdgeRows, Graph, NO_NODE, Piece};
use crate::runtime::{Task, buffer, ranges, split_at_ends};
use crate::{Error, Result};

const BUCKET_ROWS: usize = 1 << 15;
const MAX_BUCKETS: usize = 2048;
/// From this many rows on, the memory of their pieces is worth a call to the system.
const RELEASED_ROWS: usize = 1 << 23;

/// How the weights of a repeated pair combine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duplicates {
    Sum,
    Max,
    Min,
    Mean,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct BuildOptions {
    pub directed: bool,
    /// Without a rule, weighted pairs may repeat only if every edge is listed once each way.
    pub duplicates: Option<Duplicates>,
    pub min_weight: f64,
}

/// What building left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cleaning {
    pub loops: usize,
    pub repeats: usize,
    /// Edges of weight zero or below `min_weight`.
    pub weak: usize,
}

/// What a row carries besides its ends: nothing, or its weight, negated if its ends were swapped.
trait Payload: Copy + Zeroable + Send + Sync {
    fn of(piece: &Piece, row: usize, swapped: bool) -> Self;
    fn signed_weight(self) -> Option<f64>;
    fn from_weight(weight: f64) -> Self;
    fn sort_key(self) -> impl Ord;
}

impl Payload for () {
    fn of(_: &Piece, _: usize, _: bool) {}
    fn signed_weight(self) -> Option<f64> {
        None
    }
    fn from_weight(_: f64) {}
    fn sort_key(self) -> impl Ord {}
}

impl Payload for f64 {
    fn of(piece: &Piece, row: usize, swapped: bool) -> Self {
        piece.weights[row].copysign(if swapped { -1.0 } else { 1.0 })
    }
    fn signed_weight(self) -> Option<f64> {
        Some(self)
    }
    fn from_weight(weight: f64) -> Self {
        weight
    }
    /// Sorting by size makes a sum independent of the order of the rows.
    fn sort_key(self) -> impl Ord {
        self.abs().to_bits()
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Arc<P> {
    source: u32,
    target: u32,
    payload: P,
}

/// What merging found in one bucket.
#[derive(Default)]
struct Merged {
    edges: usize,
    weak: usize,
    total_weight: f64,
    any_listed_once: bool,
    first_mirrored: Option<(u32, u32)>,
}

impl EdgeRows {
    pub fn build(self, task: &Task, options: BuildOptions) -> Result<(Graph, Cleaning)> {
        task.stage("building the graph", 0);
        let (arcs, cleaning) =
            if self.weighted { sort_rows::<f64>(task, self, options)? } else { sort_rows::<()>(task, self, options)? };
        let outgoing = if options.directed { arcs } else { arcs.mirrored(task)? };
        Ok((Graph::new(outgoing, options.directed), cleaning))
    }
}

fn sort_rows<P: Payload>(task: &Task, rows: EdgeRows, options: BuildOptions) -> Result<(Adjacency, Cleaning)> {
    let (num_nodes, num_rows, weighted) = (rows.num_nodes, rows.num_rows(), rows.weighted);
    let bucket_nodes = (num_nodes / (num_rows / BUCKET_ROWS).clamp(1, MAX_BUCKETS) + 1).next_power_of_two();
    let (mut arcs, bucket_ends) = deal::<P>(task, rows, bucket_nodes, options.directed)?;
    if num_rows > RELEASED_ROWS {
        buffer::release_freed();
    }

    let mut degrees = buffer::zeroed::<usize>(num_nodes)?;
    let buckets = ranges(num_nodes, bucket_nodes)
        .zip(degrees.chunks_mut(bucket_nodes))
        .zip(split_at_ends(&mut arcs, bucket_ends.iter().copied()));
    let merged = task.map(buckets, |((nodes, degrees), arcs)| merge_bucket(nodes, degrees, arcs, options))?;
    if let Some((u, v)) = merged.iter().find_map(|bucket| bucket.first_mirrored)
        && merged.iter().any(|bucket| bucket.any_listed_once)
    {
        return Err(Error::RepeatedPair(u, v));
    }
    if !(2.0 * merged.iter().map(|bucket| bucket.total_weight).sum::<f64>()).is_finite() {
        return Err(Error::Invalid("the weights add up to more than a float holds; scale them down".into()));
    }

    let mut sorted = Adjacency::with_degrees(degrees.into_iter(), weighted)?;
    let kept = || {
        std::iter::once(&0).chain(&bucket_ends).zip(&merged).map(|(&start, bucket)| &arcs[start..start + bucket.edges])
    };
    let ends = || ranges(num_nodes, bucket_nodes).map(|nodes| sorted.offsets[nodes.end]);
    task.for_each(kept().zip(split_at_ends(&mut sorted.neighbors, ends())), |(arcs, targets)| {
        targets.iter_mut().zip(arcs).for_each(|(slot, arc)| *slot = arc.target);
        Ok(())
    })?;
    if let Some(weights) = &mut sorted.weights {
        task.for_each(kept().zip(split_at_ends(weights, ends())), |(arcs, weights)| {
            weights.iter_mut().zip(arcs).for_each(|(slot, arc)| *slot = arc.payload.signed_weight().unwrap_or(1.0));
            Ok(())
        })?;
    }
    let weak = merged.iter().map(|bucket| bucket.weak).sum();
    let cleaning = Cleaning { loops: num_rows - arcs.len(), repeats: arcs.len() - sorted.num_arcs() - weak, weak };
    Ok((sorted, cleaning))
}

/// Groups the rows that are not loops by bucket, and returns them with the end of each bucket.
fn deal<P: Payload>(
    task: &Task,
    mut rows: EdgeRows,
    bucket_nodes: usize,
    directed: bool,
) -> Result<(Vec<Arc<P>>, Vec<usize>)> {
    let num_buckets = rows.num_nodes.div_ceil(bucket_nodes);
    let shift = bucket_nodes.ilog2();
    let oriented = |[u, v]: [u32; 2]| if directed { (u, v) } else { (u.min(v), u.max(v)) };
    let group_pieces = rows.pieces.len() / (4 * task.threads()) + 1;
    let counts = task.map(rows.pieces.chunks(group_pieces), |pieces| {
        let mut counts = vec![0; num_buckets];
        for &ends in pieces.iter().flat_map(|piece| &piece.ends) {
            let (source, target) = oriented(ends);
            counts[source as usize >> shift] += usize::from(source != target);
        }
        Ok(counts)
    })?;

    let mut arcs = buffer::zeroed::<Arc<P>>(counts.iter().flatten().sum())?;
    let mut slots: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(num_buckets)).collect();
    let (mut bucket_ends, mut dealt, mut rest) = (Vec::with_capacity(num_buckets), 0, &mut arcs[..]);
    for bucket in 0..num_buckets {
        for (slots, counts) in slots.iter_mut().zip(&counts) {
            slots.push(rest.split_off_mut(..counts[bucket]).expect("counted").iter_mut());
            dealt += counts[bucket];
        }
        bucket_ends.push(dealt);
    }
    task.for_each(rows.pieces.chunks_mut(group_pieces).zip(slots), |(pieces, mut slots)| {
        for piece in pieces.iter_mut().map(std::mem::take) {
            task.check()?;
            for (row, &ends) in piece.ends.iter().enumerate().filter(|(_, [u, v])| u != v) {
                let (source, target) = oriented(ends);
                let payload = P::of(&piece, row, source != ends[0]);
                *slots[source as usize >> shift].next().expect("counted") = Arc { source, target, payload };
            }
        }
        Ok(())
    })?;
    Ok((arcs, bucket_ends))
}

/// Sorts one bucket, leaves its distinct edges at the front of `arcs`, and counts them in `degrees`.
fn merge_bucket<P: Payload>(
    nodes: Range<usize>,
    degrees: &mut [usize],
    arcs: &mut [Arc<P>],
    options: BuildOptions,
) -> Result<Merged> {
    // `degrees` serves first as the cursors of a counting sort.
    for arc in &*arcs {
        degrees[arc.source as usize - nodes.start] += 1;
    }
    let mut start = 0;
    for cursor in &mut *degrees {
        start += std::mem::replace(cursor, start);
    }
    let mut cells = buffer::zeroed::<(u32, P)>(arcs.len())?;
    for arc in &*arcs {
        let cursor = &mut degrees[arc.source as usize - nodes.start];
        cells[*cursor] = (arc.target, arc.payload);
        *cursor += 1;
    }

    let mut merged = Merged::default();
    let mut row_start = 0;
    for (source, degree) in (nodes.start as u32..).zip(degrees) {
        let row = &mut cells[std::mem::replace(&mut row_start, *degree)..*degree];
        row.sort_unstable_by_key(|&(target, payload)| (target, payload.sort_key()));
        let edges_before = merged.edges;
        if P::zeroed().signed_weight().is_none() {
            let mut last = NO_NODE;
            for &(target, payload) in &*row {
                arcs[merged.edges] = Arc { source, target, payload };
                merged.edges += usize::from(std::mem::replace(&mut last, target) != target);
            }
            *degree = merged.edges - edges_before;
            continue;
        }
        for repeats in row.chunk_by(|a, b| a.0 == b.0) {
            let target = repeats[0].0;
            let weight = merged.combine((source, target), repeats, options.duplicates)?;
            if weight > 0.0 && weight >= options.min_weight {
                arcs[merged.edges] = Arc { source, target, payload: P::from_weight(weight) };
                merged.edges += 1;
            } else {
                merged.weak += 1;
            }
        }
        *degree = merged.edges - edges_before;
    }
    Ok(merged)
}

impl Merged {
    /// The one weight of a pair, from its rows in ascending order of weight.
    #[inline(always)]
    fn combine<P: Payload>(&mut self, pair: (u32, u32), repeats: &[(u32, P)], rule: Option<Duplicates>) -> Result<f64> {
        let [first, last] = [0, repeats.len() - 1].map(|row| repeats[row].1.signed_weight().expect("weighted rows"));
        let sum = || repeats.iter().filter_map(|row| row.1.signed_weight()).map(f64::abs).sum::<f64>();
        let weight = match rule {
            Some(Duplicates::Sum) => sum(),
            Some(Duplicates::Mean) => sum() / repeats.len() as f64,
            Some(Duplicates::Min) => first.abs(),
            Some(Duplicates::Max) => last.abs(),
            None if repeats.len() == 1 => {
                self.any_listed_once = true;
                first.abs()
            }
            None if repeats.len() == 2 && first.to_bits() == (-last).to_bits() => {
                self.first_mirrored.get_or_insert(pair);
                first.abs()
            }
            None => return Err(Error::RepeatedPair(pair.0, pair.1)),
        };
        self.total_weight += weight;
        Ok(weight)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::RngExt;

    use super::*;
    use crate::runtime::random::stream;
    use crate::testing::on_every_runtime;

    #[test]
    fn rows_merge_as_in_a_sorted_map() {
        let mut generator = stream(1, 0);
        let ends: Vec<[u32; 2]> = (0..150_000).map(|_| [0; 2].map(|_| generator.random_range(0..900))).collect();
        let weights: Vec<f64> = ends.iter().map(|_| f64::from(generator.random_range(0..4_u8))).collect();
        for directed in [false, true] {
            let mut expected = BTreeMap::new();
            for (&[u, v], weight) in ends.iter().zip(&weights).filter(|&(&[u, v], &weight)| u != v && weight > 0.0) {
                for pair in [(u, v), (v, u)].into_iter().take(if directed { 1 } else { 2 }) {
                    *expected.entry(pair).or_insert(0.0) += weight;
                }
            }
            let arcs_of = |rows: &Adjacency| -> Vec<_> {
                let of_node =
                    |u: usize| rows.arcs(u).map(move |arc| ((u as u32, rows.neighbors[arc]), rows.weight(arc)));
                (0..rows.num_nodes()).flat_map(of_node).collect()
            };
            let reversed: BTreeMap<_, _> = expected.iter().map(|(&(u, v), &weight)| ((v, u), weight)).collect();
            on_every_runtime(|task| {
                let rows = EdgeRows::from_positions(task, 1000, ends.len(), |row| ends[row], Some(&weights)).unwrap();
                let options = BuildOptions { directed, duplicates: Some(Duplicates::Sum), min_weight: 0.0 };
                let (graph, _) = rows.build(task, options).unwrap();
                assert_eq!(arcs_of(graph.outgoing()), Vec::from_iter(expected.clone()));
                assert_eq!(arcs_of(graph.incoming(task).unwrap()), Vec::from_iter(reversed.clone()));
            });
        }
    }
}
