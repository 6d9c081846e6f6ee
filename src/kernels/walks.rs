//! Features from the walks of an undirected, unweighted graph: their numbers, and their label sequences.

use rand::RngExt;

use super::features::{Entries, Extractor};
use super::{Edge, Labels, labelled_arcs};
use crate::graph::{Batch, Graph};
use crate::linalg::{neighbor_sum, top_eigenpair};
use crate::runtime::random::stream;
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// The largest adjacency eigenvalue of each graph.
pub fn spectral_radii(task: &Task, batch: Batch) -> Result<Vec<f64>> {
    batch.map(task, "spectral radii", |task, _, graph| {
        Ok(if graph.num_edges() == 0 { 0.0 } else { top_eigenpair(task, graph.outgoing())?.0 })
    })
}

/// For each graph, `decay^(j/2)` times its number of j-step walks, for j below `num_columns`. Dot products
/// of these rows are the random-walk kernel. A last value holds the squared norm, summed to the end of the
/// series if it is `endless`.
pub fn walk_features(task: &Task, batch: Batch, decay: f64, num_columns: usize, endless: bool) -> Result<Vec<f64>> {
    buffer::require::<[f64; 2]>(batch.num_graphs().saturating_mul(num_columns))
        .map_err(|error| error.or_instead("use a smaller decay or fewer steps"))?;
    let scale = decay.sqrt();
    let rows = batch.map(task, "walks", |task, _, graph| {
        let (mut walks, mut longer) = (buffer::filled(graph.num_nodes(), 1.0)?, buffer::zeroed(graph.num_nodes())?);
        let (mut row, mut squared_norm) = (buffer::with_capacity(num_columns + 1)?, 0.0_f64);
        loop {
            task.check()?;
            let total = walks.iter().fold(0.0, |sum, walks| sum + walks);
            if row.len() < num_columns {
                row.push(total);
            } else if !endless || total * total <= 1e-20 * squared_norm {
                row.push(squared_norm);
                return Ok(row);
            }
            squared_norm += total * total;
            if !squared_norm.is_finite() {
                return Err(Error::Overflow(
                    "the walks are too many for a float; use a smaller decay or fewer steps".into(),
                ));
            }
            (0..)
                .zip(&mut longer)
                .for_each(|(node, longer)| *longer = scale * neighbor_sum(graph.outgoing(), node, &walks));
            std::mem::swap(&mut walks, &mut longer);
        }
    })?;
    Ok(rows.concat())
}

/// Counts the walks of `length` nodes by their labels. Key: node, edge, node, ..., node.
pub struct WalkSequences {
    pub length: usize,
    /// The number of random walks to estimate from, and their seed.
    pub sample: Option<(usize, u64)>,
}

impl Extractor for WalkSequences {
    fn key_words(&self) -> usize {
        2 * self.length - 1
    }

    fn extract(&self, task: &Task, graph: &Graph, labels: Labels, entries: &mut Entries) -> Result<()> {
        // Sorted like this, they line up with the graph's own arcs.
        let mut arcs = labelled_arcs(graph, labels)?;
        arcs.sort_unstable_by_key(|arc| (arc.source, arc.target));
        match self.sample {
            Some((samples, seed)) if graph.num_nodes() > 0 => {
                self.estimate(task, graph, (&arcs, labels.nodes), samples, seed, entries)
            }
            _ => self.count(task, graph, (&arcs, labels.nodes), entries),
        }
    }
}

/// The walks that end at one node with one sequence, whose last step is given.
#[derive(Clone, Copy)]
struct Ending {
    labels: [u64; 2],
    node: u32,
    walks: f64,
}

impl WalkSequences {
    /// Walks the tree of sequences depth first, carrying the number of walks that end at each node, so the
    /// work grows with the distinct sequences and not with the walks.
    fn count(
        &self,
        task: &Task,
        graph: &Graph,
        (arcs, labels): (&[Edge], &[u64]),
        entries: &mut Entries,
    ) -> Result<()> {
        let sorted = |mut endings: Vec<Ending>| {
            endings.sort_unstable_by_key(|ending| (ending.labels, ending.node, ending.walks.to_bits()));
            endings.dedup_by(|next, kept| {
                let is_same = (next.labels, next.node) == (kept.labels, kept.node);
                kept.walks += if is_same { next.walks } else { 0.0 };
                is_same
            });
            endings
        };
        let starts = labels.iter().zip(0..).map(|(&label, node)| Ending { labels: [0, label], node, walks: 1.0 });
        let mut stack = vec![sorted(buffer::collect(starts)?)];
        // Its first word stands for the edge before the first node, and is no part of the key.
        let mut sequence = vec![0; 2 * self.length];
        while let (depth, Some(endings)) = (stack.len(), stack.last_mut()) {
            task.check()?;
            let Some(last) = endings.last().map(|ending| ending.labels) else {
                stack.pop();
                continue;
            };
            sequence[2 * depth - 2..2 * depth].copy_from_slice(&last);
            let group = endings.drain(endings.partition_point(|ending| ending.labels < last)..);
            if depth == self.length {
                entries.push(&sequence[1..], group.map(|ending| ending.walks).sum())?;
                continue;
            }
            let mut longer = Vec::new();
            for Ending { node, walks, .. } in group {
                let onward = &arcs[graph.outgoing().arcs(node as usize)];
                buffer::reserve(&mut longer, onward.len())?;
                longer.extend(onward.iter().map(|arc| Ending {
                    labels: [arc.label, labels[arc.target as usize]],
                    node: arc.target,
                    walks,
                }));
            }
            stack.push(sorted(longer));
        }
        Ok(())
    }

    /// Each random walk counts as one over its probability, so the estimate is unbiased.
    fn estimate(
        &self,
        task: &Task,
        graph: &Graph,
        (arcs, labels): (&[Edge], &[u64]),
        samples: usize,
        seed: u64,
        entries: &mut Entries,
    ) -> Result<()> {
        let (mut generator, words) = (stream(seed, graph.num_edges() as u64), self.key_words());
        let mut keys = buffer::zeroed::<u64>(samples.saturating_mul(words))?;
        let mut walks = buffer::with_capacity(samples)?;
        for key in keys.chunks_mut(words) {
            task.check()?;
            let mut node = generator.random_range(0..graph.num_nodes() as u32) as usize;
            if self.length > 1 && graph.outgoing().degree(node) == 0 {
                continue;
            }
            let mut weight = graph.num_nodes() as f64 / samples as f64;
            key[0] = labels[node];
            for step in key[1..].chunks_mut(2) {
                let onward = &arcs[graph.outgoing().arcs(node)];
                let arc = onward[generator.random_range(0..onward.len() as u32) as usize];
                (node, weight) = (arc.target as usize, weight * onward.len() as f64);
                step.copy_from_slice(&[arc.label, labels[node]]);
            }
            walks.push((&*key, weight.to_bits()));
        }
        walks.sort_unstable();
        walks
            .chunk_by(|a, b| a.0 == b.0)
            .try_for_each(|same| entries.push(same[0].0, same.iter().map(|walk| f64::from_bits(walk.1)).sum()))
    }
}
