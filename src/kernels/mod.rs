//! Graph kernels as sparse feature rows, their Gram matrix, and colour refinement.
//!
//! Labels arrive as 64-bit keys that Python derives from their values, so they compare across batches.

mod colors;
mod features;
mod gram;
mod isomorphism;
mod product_walks;
mod refinement;
mod shortest_paths;
mod walks;
mod weisfeiler_lehman;

pub use colors::{color_hash, colors_by_round, node_colors};
pub use features::{Extractor, Features, Vocabulary};
pub use gram::{SparseRows, gram};
pub use isomorphism::isomorphism;
pub use product_walks::{WalkSeries, product_walk_kernel};
pub use walks::{WalkSequences, spectral_radii, walk_features};
pub use weisfeiler_lehman::{Base, WeisfeilerLehman};

use crate::graph::{Batch, Graph};
use crate::runtime::buffer;
use crate::{Error, Result};

/// The key of each node's label and, if edges have labels, of each edge's.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    nodes: &'a [u64],
    edges: Option<&'a [u64]>,
}

impl<'a> Labels<'a> {
    pub fn new(graph: &Graph, nodes: &'a [u64], edges: Option<&'a [u64]>) -> Result<Self> {
        if nodes.len() != graph.num_nodes() || edges.is_some_and(|edges| edges.len() != graph.num_edges()) {
            return Err(Error::Invalid("each node and each edge needs one label".into()));
        }
        Ok(Self { nodes, edges })
    }

    /// The labels of one graph of the batch that these belong to.
    fn of(self, batch: Batch, graph: usize) -> Self {
        Self {
            nodes: &self.nodes[batch.nodes(graph..graph + 1)],
            edges: self.edges.map(|edges| &edges[batch.edges(graph)]),
        }
    }
}

#[derive(Clone, Copy)]
struct Edge {
    source: u32,
    target: u32,
    label: u64,
}

/// The edges of a graph in their usual order. Without labels, each has the key 0.
fn labelled_edges(graph: &Graph, labels: Labels) -> Result<Vec<Edge>> {
    let targets = &graph.outgoing().neighbors;
    let mut edges = graph.per_edge(|source, arc| Edge { source: source as u32, target: targets[arc], label: 0 })?;
    edges.iter_mut().zip(labels.edges.unwrap_or_default()).for_each(|(edge, &label)| edge.label = label);
    Ok(edges)
}

/// Both arcs of each edge of an undirected graph.
fn labelled_arcs(graph: &Graph, labels: Labels) -> Result<Vec<Edge>> {
    let mut arcs = labelled_edges(graph, labels)?;
    buffer::reserve(&mut arcs, graph.num_edges())?;
    arcs.extend_from_within(..);
    arcs[graph.num_edges()..].iter_mut().for_each(|arc| std::mem::swap(&mut arc.source, &mut arc.target));
    Ok(arcs)
}
