//! Repeated products with a matrix whose vectors do not fit the cache.
//!
//! The arcs of each block of rows are sorted into segments of columns. A product takes one segment at a time, so
//! what it reads at random stays in the cache. Each row still adds its terms in order, so the bits are the same.

use super::product::{Row, neighbor_sum};
use crate::Result;
use crate::graph::Adjacency;
use crate::runtime::{Task, buffer, ranges, split_at_ends};

/// An arc is its row within the block above its column within the segment.
const COLUMN_BITS: u32 = if cfg!(test) { 4 } else { 19 };
const SEGMENT: usize = 1 << COLUMN_BITS;
const BLOCK: usize = if cfg!(test) { 8 } else { 1 << (32 - COLUMN_BITS) };
/// With fewer segments, sorting costs more than it saves.
const MIN_SEGMENTS: usize = 6;

struct Tiles {
    arcs: Vec<u32>,
    /// Empty if there are none.
    weights: Vec<f64>,
    /// For each block, where the arcs of each segment start within its own, and then their number.
    starts: Vec<Vec<usize>>,
}

impl Tiles {
    fn new(task: &Task, rows: &Adjacency) -> Result<Self> {
        let (num_nodes, stride) = (rows.num_nodes(), usize::from(rows.weights.is_some()));
        let (mut arcs, mut weights) = (buffer::zeroed(rows.num_arcs())?, buffer::zeroed(stride * rows.num_arcs())?);
        let ends = ranges(num_nodes, BLOCK).map(|nodes| rows.offsets[nodes.end]);
        let outputs =
            split_at_ends(&mut arcs, ends.clone()).zip(split_at_ends(&mut weights, ends.map(|end| stride * end)));
        let starts = task.map(ranges(num_nodes, BLOCK).zip(outputs), |(nodes, (arcs, weights))| {
            let mut starts = vec![0; num_nodes.div_ceil(SEGMENT) + 1];
            for &column in &rows.neighbors[rows.offsets[nodes.start]..rows.offsets[nodes.end]] {
                starts[column as usize / SEGMENT + 1] += 1;
            }
            (1..starts.len()).for_each(|segment| starts[segment] += starts[segment - 1]);
            let mut next = starts.clone();
            for (row, node) in nodes.enumerate() {
                for (arc, &column) in rows.arcs(node).zip(rows.row(node)) {
                    let slot = &mut next[column as usize / SEGMENT];
                    arcs[*slot] = (row * SEGMENT + column as usize % SEGMENT) as u32;
                    if let Some(weight) = weights.get_mut(*slot) {
                        *weight = rows.weight(arc);
                    }
                    *slot += 1;
                }
            }
            Ok(starts)
        })?;
        Ok(Self { arcs, weights, starts })
    }
}

/// The product of `rows` with one vector after another.
pub struct RepeatedProduct<'a, R> {
    rows: &'a Adjacency,
    tiles: Option<Tiles>,
    sums: Vec<R>,
}

impl<'a, R: Row> RepeatedProduct<'a, R> {
    pub fn new(task: &Task, rows: &'a Adjacency) -> Result<Self> {
        // Each segment costs a pass over the sums, which a very sparse matrix does not repay.
        let worthwhile = MIN_SEGMENTS..=4 * rows.num_arcs() / rows.num_nodes().max(1);
        let is_tiled = R::LANES == 1 && worthwhile.contains(&rows.num_nodes().div_ceil(SEGMENT));
        let tiles = is_tiled.then(|| Tiles::new(task, rows)).transpose()?;
        Ok(Self { rows, tiles, sums: buffer::zeroed(if is_tiled { rows.num_nodes() } else { 0 })? })
    }

    /// Must come before the [`Self::entry`] calls for these `values`.
    pub fn prepare(&mut self, task: &Task, values: &[R]) -> Result<()> {
        let Some(tiles) = &self.tiles else { return Ok(()) };
        for (segment, values) in values.chunks(SEGMENT).enumerate() {
            task.for_each(self.sums.chunks_mut(BLOCK).zip(&tiles.starts).enumerate(), |(block, (sums, starts))| {
                if segment == 0 {
                    sums.fill(R::zeroed());
                }
                let first = self.rows.offsets[block * BLOCK];
                let tile = first + starts[segment]..first + starts[segment + 1];
                let mut add = |arc: u32, weight: f64| {
                    let value = &values[arc as usize % SEGMENT];
                    sums[arc as usize / SEGMENT].add(|lane| weight * value.lane(lane));
                };
                match tiles.weights.get(tile.clone()) {
                    Some(weights) => tiles.arcs[tile].iter().zip(weights).for_each(|(&arc, &weight)| add(arc, weight)),
                    None => tiles.arcs[tile].iter().for_each(|&arc| add(arc, 1.0)),
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn entry(&self, node: usize, values: &[R]) -> R {
        if self.tiles.is_some() { self.sums[node] } else { neighbor_sum(self.rows, node, values) }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::graph::{BuildOptions, Duplicates, EdgeRows};
    use crate::runtime::random::stream;
    use crate::testing::on_every_runtime;

    #[test]
    fn tiles_give_the_bits_of_the_plain_product() {
        let mut generator = stream(3, 0);
        let ends: Vec<[u32; 2]> = (0..2000).map(|_| [0; 2].map(|_| generator.random_range(0..140))).collect();
        let numbers: Vec<f64> = ends.iter().map(|_| generator.random()).collect();
        on_every_runtime(|task| {
            for weights in [None, Some(&numbers[..])] {
                let rows = EdgeRows::from_positions(task, 150, ends.len(), |row| ends[row], weights).unwrap();
                let options = BuildOptions { directed: true, duplicates: Some(Duplicates::Sum), min_weight: 0.0 };
                let graph = rows.build(task, options).unwrap().0;
                let mut product = RepeatedProduct::new(task, graph.outgoing()).unwrap();
                assert!(product.tiles.is_some());
                for values in numbers.chunks_exact(150).take(2) {
                    product.prepare(task, values).unwrap();
                    for node in 0..150 {
                        assert_eq!(
                            product.entry(node, values).to_bits(),
                            neighbor_sum(graph.outgoing(), node, values).to_bits()
                        );
                    }
                }
            }
        });
    }
}
