//! Simple graphs on the nodes `0..n`: no loops, no repeated edges, positive finite weights.

mod adjacency;
mod batch;
mod build;
mod ids;
mod interner;
mod reverse;
mod rows;

use std::sync::OnceLock;

pub use adjacency::Adjacency;
pub use batch::{Batch, Boundaries};
pub use build::{BuildOptions, Cleaning, Duplicates};
pub use ids::{IdRows, Ids, PieceWriter};
pub use interner::Interner;
pub use reverse::mirror_values;
pub use rows::{EdgeRows, Piece};

use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// Positions fit an `i32`, as SciPy's indices and the results in Python need.
pub const MAX_NODES: usize = i32::MAX as usize;
/// Stands for "no node" in arrays of positions.
pub const NO_NODE: u32 = u32::MAX;

pub struct Graph {
    outgoing: Adjacency,
    directed: bool,
    incoming: OnceLock<Adjacency>,
}

impl Graph {
    /// `outgoing` has ascending rows, and lists an undirected edge from both ends.
    fn new(outgoing: Adjacency, directed: bool) -> Self {
        Self { outgoing, directed, incoming: OnceLock::new() }
    }

    pub fn num_nodes(&self) -> usize {
        self.outgoing.num_nodes()
    }

    pub fn num_edges(&self) -> usize {
        self.outgoing.num_arcs() / if self.directed { 1 } else { 2 }
    }

    pub fn is_directed(&self) -> bool {
        self.directed
    }

    pub fn outgoing(&self) -> &Adjacency {
        &self.outgoing
    }

    /// The reversed arcs, computed on first use.
    pub fn incoming(&self, task: &Task) -> Result<&Adjacency> {
        if !self.directed {
            return Ok(&self.outgoing);
        }
        if let Some(incoming) = self.incoming.get() {
            return Ok(incoming);
        }
        // Computed outside the cell's lock, which a fork would otherwise inherit in a held state.
        let reversed = self.outgoing.reversed(task)?;
        Ok(self.incoming.get_or_init(|| reversed))
    }

    /// The arcs that stand for the edges leaving `node`: an undirected edge belongs to its lower end.
    pub fn edge_arcs(&self, node: usize) -> std::ops::Range<usize> {
        let arcs = self.outgoing.arcs(node);
        let skipped = if self.directed { 0 } else { self.outgoing.count_below(node, node) };
        arcs.start + skipped..arcs.end
    }

    /// `value(source, arc)` for every edge, ordered by source and then by target.
    pub fn per_edge<T>(&self, value: impl Fn(usize, usize) -> T) -> Result<Vec<T>> {
        let mut values = buffer::with_capacity(self.num_edges())?;
        for node in 0..self.num_nodes() {
            values.extend(self.edge_arcs(node).map(|arc| value(node, arc)));
        }
        Ok(values)
    }

    /// The same arcs, with or without their weights, as a directed graph or an undirected one. They
    /// make no undirected graph unless each has an opposite arc of the same weight, to within rounding.
    pub fn copy_as(&self, task: &Task, directed: bool, keep_weights: bool) -> Result<Option<Self>> {
        let Adjacency { offsets, neighbors, weights } = &self.outgoing;
        let mut weights = weights.as_ref().filter(|_| keep_weights).map(|weights| buffer::copy(weights)).transpose()?;
        if self.directed && !directed {
            let reversed = self.incoming(task)?;
            if *offsets != reversed.offsets || *neighbors != reversed.neighbors {
                return Ok(None);
            }
            for (weight, &opposite) in weights.iter_mut().flatten().zip(reversed.weights.iter().flatten()) {
                if (*weight - opposite).abs() > 1e-14 * weight.max(opposite) {
                    return Ok(None);
                }
                *weight = weight.max(opposite);
            }
        }
        Ok(Some(Self::new(
            Adjacency { offsets: buffer::copy(offsets)?, neighbors: buffer::copy(neighbors)?, weights },
            directed,
        )))
    }

    /// The graph that the ascending `nodes` induce.
    pub fn subgraph(&self, task: &Task, nodes: &[u32]) -> Result<Self> {
        if !nodes.is_sorted_by(|earlier, later| earlier < later) {
            return Err(Error::Invalid("the nodes of a subgraph must ascend".into()));
        }
        Ok(Self::new(self.outgoing.induced(task, nodes)?, self.directed))
    }

    /// Renames each node `v` to `image[v]`. Edges that fall together add up their weights; with
    /// `count_edges`, each edge of an unweighted graph weighs 1.
    pub fn map_nodes(
        &self,
        task: &Task,
        image: &[u32],
        num_nodes: usize,
        directed: bool,
        count_edges: bool,
    ) -> Result<Self> {
        if image.len() != self.num_nodes() || image.iter().any(|&node| node as usize >= num_nodes) {
            return Err(Error::Invalid("a node map needs one new position for each node".into()));
        }
        let weighted = count_edges || self.outgoing.weights.is_some();
        let pieces = task.map(self.outgoing.blocks(rows::PIECE_ROWS), |nodes| {
            let mut piece = Piece::default();
            for source in nodes {
                for arc in self.edge_arcs(source) {
                    let target = image[self.outgoing.neighbors[arc] as usize];
                    if target != image[source] {
                        buffer::push(&mut piece.ends, [image[source], target])?;
                        if weighted {
                            buffer::push(&mut piece.weights, self.outgoing.weight(arc))?;
                        }
                    }
                }
            }
            Ok(piece)
        })?;
        let options = BuildOptions { directed, duplicates: Some(Duplicates::Sum), min_weight: 0.0 };
        Ok(EdgeRows { num_nodes, weighted, pieces }.build(task, options)?.0)
    }
}
