//! The random-walk kernel on labelled graphs (Gärtner, Flach and Wrobel 2003): the sum over j of `decay^j`
//! times the j-step walks of the product graph, whose nodes and arcs are the pairs with matching labels.
//!
//! The product is never stored. Arcs are grouped by their three labels, and each product multiplies group
//! by group. An endless sum is `1' (I - decay W)^-1 1`, by conjugate gradients (Vishwanathan et al. 2006).

use std::ops::Range;

use super::{Labels, labelled_arcs};
use crate::graph::{Batch, Graph};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct WalkSeries {
    pub decay: f64,
    /// The longest walk; without it, the series must converge.
    pub steps: Option<usize>,
}

/// A graph with its nodes renumbered by label.
struct Grouped {
    node_groups: Vec<(u64, Range<usize>)>,
    arc_groups: Vec<([u64; 3], Range<usize>)>,
    arcs: Vec<[u32; 2]>,
    /// Each node's place within its group.
    places: Vec<u32>,
}

fn groups<K: PartialEq + Copy, T>(sorted: &[(K, T)]) -> Vec<(K, Range<usize>)> {
    let mut end = 0;
    let group = |same: &[(K, T)]| {
        end += same.len();
        (same[0].0, end - same.len()..end)
    };
    sorted.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

/// The ranges of the groups that have the same key on both sides.
fn matching<'a, K: Ord>(
    left: &'a [(K, Range<usize>)],
    right: &'a [(K, Range<usize>)],
) -> impl Iterator<Item = [Range<usize>; 2]> {
    left.iter().filter_map(|(key, range)| {
        Some([range.clone(), right[right.binary_search_by(|other| other.0.cmp(key)).ok()?].1.clone()])
    })
}

impl Grouped {
    fn new(graph: &Graph, labels: Labels) -> Result<Self> {
        let mut nodes = buffer::collect(labels.nodes.iter().copied().zip(0..graph.num_nodes()))?;
        nodes.sort_unstable();
        let mut renamed = buffer::zeroed::<u32>(nodes.len())?;
        (0..).zip(&nodes).for_each(|(new, &(_, old))| renamed[old] = new);
        let mut arcs = buffer::collect(labelled_arcs(graph, labels)?.into_iter().map(|arc| {
            let ends = [arc.source as usize, arc.target as usize];
            ([labels.nodes[ends[0]], labels.nodes[ends[1]], arc.label], ends.map(|end| renamed[end]))
        }))?;
        arcs.sort_unstable();
        let node_groups = groups(&nodes);
        let places = node_groups.iter().flat_map(|(_, members)| 0..members.len() as u32).collect();
        Ok(Self {
            node_groups,
            arc_groups: groups(&arcs),
            arcs: buffer::collect(arcs.iter().map(|arc| arc.1))?,
            places,
        })
    }
}

/// The product of two graphs. The pair (u, v) is node `row_starts[u] + right.places[v]`.
struct Product<'a> {
    left: &'a Grouped,
    right_arcs: Vec<[u32; 2]>,
    arc_groups: Vec<[Range<usize>; 2]>,
    row_starts: Vec<usize>,
    num_nodes: usize,
}

impl<'a> Product<'a> {
    fn new(left: &'a Grouped, right: &Grouped) -> Result<Self> {
        let (mut row_starts, mut num_nodes) = (buffer::zeroed(left.places.len())?, 0);
        for [rows, columns] in matching(&left.node_groups, &right.node_groups) {
            for start in &mut row_starts[rows] {
                (*start, num_nodes) = (num_nodes, num_nodes + columns.len());
            }
        }
        let right_arcs = buffer::collect(right.arcs.iter().map(|arc| arc.map(|end| right.places[end as usize])))?;
        Ok(Self {
            left,
            right_arcs,
            arc_groups: matching(&left.arc_groups, &right.arc_groups).collect(),
            row_starts,
            num_nodes,
        })
    }

    /// Sets `image` to `factor` times the product's adjacency matrix times `vector`.
    fn multiply(&self, task: &Task, factor: f64, vector: &[f64], image: &mut [f64]) -> Result<()> {
        image.fill(0.0);
        for [left, right] in &self.arc_groups {
            for &[source, target] in &self.left.arcs[left.clone()] {
                task.check()?;
                let (image, vector) =
                    (&mut image[self.row_starts[source as usize]..], &vector[self.row_starts[target as usize]..]);
                self.right_arcs[right.clone()]
                    .iter()
                    .for_each(|&[source, target]| image[source as usize] += vector[target as usize]);
            }
        }
        image.iter_mut().for_each(|entry| *entry *= factor);
        Ok(())
    }

    fn sum_walks(&self, task: &Task, WalkSeries { decay, steps }: WalkSeries) -> Result<f64> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b);
        let (mut direction, mut image) = (buffer::filled(self.num_nodes, 1.0)?, buffer::zeroed(self.num_nodes)?);
        let mut total = self.num_nodes as f64;
        if let Some(steps) = steps {
            for _ in 0..steps {
                self.multiply(task, decay, &direction, &mut image)?;
                total += image.iter().sum::<f64>();
                std::mem::swap(&mut direction, &mut image);
            }
            return if total.is_finite() {
                Ok(total)
            } else {
                Err(Error::Overflow("the walks are too many for a float; use a smaller decay".into()))
            };
        }
        // Each step adds its length times the squared residual to the quadratic form (Hestenes and Stiefel 1952).
        let mut residual = buffer::copy(&direction)?;
        let mut squares = std::mem::take(&mut total);
        for _ in 0..10 * self.num_nodes + 10 {
            if squares <= 1e-18 * self.num_nodes as f64 {
                return Ok(total);
            }
            self.multiply(task, -decay, &direction, &mut image)?;
            image.iter_mut().zip(&direction).for_each(|(image, direction)| *image += direction);
            let step = squares / dot(&direction, &image);
            total += step * squares;
            residual.iter_mut().zip(&image).for_each(|(residual, image)| *residual -= step * image);
            let momentum = dot(&residual, &residual) / squares;
            direction
                .iter_mut()
                .zip(&residual)
                .for_each(|(direction, residual)| *direction = residual + momentum * *direction);
            squares *= momentum;
        }
        Err(Error::NoConvergence("the sum of walks did not converge; use a smaller decay".into()))
    }
}

/// The kernel of each graph with itself, and the matrix of the first `num_rows` graphs against the rest.
/// If there is no rest, it is their matrix against themselves.
pub fn product_walk_kernel(
    task: &Task,
    batch: Batch,
    labels: Labels,
    num_rows: usize,
    series: WalkSeries,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let graphs = batch.map(task, "grouping", |_, index, graph| Grouped::new(&graph, labels.of(batch, index)))?;
    let (rows, rest) = graphs.split_at(num_rows.min(graphs.len()));
    let (is_symmetric, columns) = if rest.is_empty() { (true, rows) } else { (false, rest) };
    let mut matrix = buffer::zeroed::<f64>(rows.len() * columns.len())
        .map_err(|error| error.or_instead("pass fewer graphs at a time"))?;
    let kernel = |left, right| Product::new(left, right)?.sum_walks(task, series);
    task.stage("random-walk kernel", if is_symmetric { matrix.len().midpoint(rows.len()) } else { matrix.len() });
    task.for_each(matrix.chunks_mut(columns.len().max(1)).enumerate(), |(row, entries)| {
        let first = if is_symmetric { row } else { 0 };
        for (entry, column) in entries.iter_mut().zip(columns).skip(first) {
            *entry = kernel(&rows[row], column)?;
        }
        task.advance(columns.len() - first);
        Ok(())
    })?;
    for row in (0..rows.len()).filter(|_| is_symmetric) {
        (0..row).for_each(|column| matrix[row * rows.len() + column] = matrix[column * rows.len() + row]);
    }
    Ok((task.map(graphs.iter(), |graph| kernel(graph, graph))?, matrix))
}
