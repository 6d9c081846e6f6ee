//! The Weisfeiler-Lehman kernels (Shervashidze et al. 2011): a base kernel on the colours of each round.
//!
//! Every key starts with a word that holds the round in its upper half and a count in its lower half.

use super::Labels;
use super::colors::Coloring;
use super::features::{Entries, Extractor};
use super::shortest_paths::PathCounter;
use crate::Result;
use crate::graph::Graph;
use crate::runtime::{Task, buffer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// Key: round; colour.
    Subtree,
    /// Histogram intersection (Kriege, Giscard and Wilson 2016), as a 1 for each k up to a colour's count.
    /// Key: round and k; colour.
    OptimalAssignment,
    /// Key: round; two colours; the edge's label.
    Edge,
    /// Key: as for `Edge`; the bits of the edge's weight.
    WeightedEdge,
    /// Key: round and hops; two colours.
    ShortestPath,
}

pub struct WeisfeilerLehman {
    pub base: Base,
    /// One for each round from 0. The kernel is the weighted sum, so features carry the square roots.
    pub round_weights: Vec<f64>,
}

impl Extractor for WeisfeilerLehman {
    fn key_words(&self) -> usize {
        match self.base {
            Base::Subtree | Base::OptimalAssignment => 2,
            Base::ShortestPath => 3,
            Base::Edge => 4,
            Base::WeightedEdge => 5,
        }
    }

    fn extract(&self, task: &Task, graph: &Graph, labels: Labels, entries: &mut Entries) -> Result<()> {
        let mut coloring = Coloring::new(graph, labels)?;
        let mut paths = (self.base == Base::ShortestPath).then(|| PathCounter::new(graph)).transpose()?;
        let mut sorted = Vec::new();
        for (round, &weight) in (0_u64..).zip(&self.round_weights) {
            if round > 0 {
                coloring.advance(task)?;
            }
            if weight == 0.0 {
                continue;
            }
            let (round, scale, colors) = (round << 32, weight.sqrt(), &coloring.colors);
            if let Some(paths) = &mut paths {
                paths.count(task, colors, |ends, hops, count| {
                    entries.push(&[round | u64::from(hops), ends[0], ends[1]], scale * count)
                })?;
            } else if matches!(self.base, Base::Edge | Base::WeightedEdge) {
                self.count_edges(graph, &coloring, round, scale, entries)?;
            } else {
                sorted.clear();
                buffer::reserve(&mut sorted, colors.len())?;
                sorted.extend_from_slice(colors);
                sorted.sort_unstable();
                for same in sorted.chunk_by(|a, b| a == b) {
                    if self.base == Base::Subtree {
                        entries.push(&[round, same[0]], scale * same.len() as f64)?;
                    } else {
                        (1..=same.len() as u64)
                            .try_for_each(|at_least| entries.push(&[round | at_least, same[0]], scale))?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl WeisfeilerLehman {
    fn count_edges(
        &self,
        graph: &Graph,
        coloring: &Coloring,
        round: u64,
        scale: f64,
        entries: &mut Entries,
    ) -> Result<()> {
        let weight_bits =
            |arc: usize| if self.base == Base::WeightedEdge { graph.outgoing().weight(arc).to_bits() } else { 0 };
        let mut keys = graph.per_edge(|_, arc| [round, 0, 0, 0, weight_bits(arc)])?;
        for (key, edge) in keys.iter_mut().zip(&coloring.edges) {
            let (source, target) = (coloring.colors[edge.source as usize], coloring.colors[edge.target as usize]);
            (key[1], key[2]) =
                if graph.is_directed() { (source, target) } else { (source.min(target), source.max(target)) };
            key[3] = edge.label;
        }
        keys.sort_unstable();
        keys.chunk_by(|a, b| a == b)
            .try_for_each(|same| entries.push(&same[0][..self.key_words()], scale * same.len() as f64))
    }
}
