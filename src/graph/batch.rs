//! Many graphs as one: their disjoint union, and where each one's nodes start.

use std::ops::Range;

use super::adjacency::blocks;
use super::rows::check_node_count;
use super::{Adjacency, Graph};
use crate::runtime::{Task, buffer};
use crate::{Error, Result};

/// A block of this many nodes and arcs is worth handing to a thread.
const BLOCK_SIZE: usize = 1 << 12;

/// The first node of each graph in a union, and then the number of nodes.
pub struct Boundaries {
    nodes: Vec<usize>,
    /// The running total of nodes and arcs.
    sizes: Vec<usize>,
}

impl Boundaries {
    /// Checks that `nodes` ascends through `union`, and that no edge crosses a boundary.
    pub fn new(union: &Graph, nodes: Vec<usize>) -> Result<Self> {
        let arcs = union.outgoing();
        let is_closed = |bounds: &[usize]| {
            let inside = &arcs.neighbors[arcs.offsets[bounds[0]]..arcs.offsets[bounds[1]]];
            inside.iter().all(|&node| (bounds[0]..bounds[1]).contains(&(node as usize)))
        };
        if nodes.first() != Some(&0)
            || nodes.last() != Some(&union.num_nodes())
            || !nodes.is_sorted()
            || !nodes.windows(2).all(is_closed)
        {
            return Err(Error::Invalid("an edge joins two graphs of the batch, or their nodes do not add up".into()));
        }
        Ok(Self { sizes: buffer::collect(nodes.iter().map(|&node| node + arcs.offsets[node]))?, nodes })
    }
}

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub union: &'a Graph,
    pub boundaries: &'a Boundaries,
}

impl Batch<'_> {
    pub fn num_graphs(&self) -> usize {
        self.boundaries.nodes.len() - 1
    }

    /// The nodes of some consecutive graphs, in the union.
    pub fn nodes(&self, graphs: Range<usize>) -> Range<usize> {
        self.boundaries.nodes[graphs.start]..self.boundaries.nodes[graphs.end]
    }

    /// The places of one graph's edges among those of the union.
    pub fn edges(&self, graph: usize) -> Range<usize> {
        let (nodes, arcs_an_edge) = (self.nodes(graph..graph + 1), if self.union.directed { 1 } else { 2 });
        self.union.outgoing.offsets[nodes.start] / arcs_an_edge..self.union.outgoing.offsets[nodes.end] / arcs_an_edge
    }

    /// A copy of one graph, numbered from 0.
    pub fn graph(&self, index: usize) -> Result<Graph> {
        Graph::join([(self.union, self.nodes(index..index + 1))].into_iter(), self.union.directed)
    }

    /// Consecutive graphs, in blocks of about equal size.
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> + Clone + Send {
        blocks(&self.boundaries.sizes, BLOCK_SIZE)
    }

    /// The tasks for a loop over blocks and for the work inside one. A few large graphs take turns at all
    /// the threads.
    pub fn share<'t>(&self, task: &Task<'t>) -> (Task<'t>, Task<'t>) {
        if self.num_graphs() < 2 * task.threads() { (task.serial(), task.silent()) } else { (*task, task.serial()) }
    }

    /// `work(task, index, graph)` for each graph, in parallel across graphs.
    pub fn map<T: Send>(
        &self,
        task: &Task,
        stage: &'static str,
        work: impl Fn(&Task, usize, Graph) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        task.stage(stage, self.num_graphs());
        let (outer, inner) = self.share(task);
        let blocks = outer.map(self.blocks(), |graphs| {
            let results =
                graphs.clone().map(|index| work(&inner, index, self.graph(index)?)).collect::<Result<Vec<T>>>();
            task.advance(graphs.len());
            results
        })?;
        let mut results = buffer::with_capacity(self.num_graphs())?;
        results.extend(blocks.into_iter().flatten());
        Ok(results)
    }

    /// Runs `work`, which gives `num_columns` values for each node, one column after another, on each graph,
    /// and returns the columns of the union.
    pub fn stack<T: bytemuck::Zeroable + Copy + Send>(
        &self,
        task: &Task,
        stage: &'static str,
        num_columns: usize,
        work: impl Fn(&Task, usize, &Graph) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        task.stage(stage, self.num_graphs());
        let mut output = buffer::zeroed::<T>(self.union.num_nodes().saturating_mul(num_columns))?;
        let mut columns: Vec<&mut [T]> = output.chunks_mut(self.union.num_nodes().max(1)).collect();
        let blocks = self.blocks().map(move |graphs| {
            let len = self.nodes(graphs.clone()).len();
            (
                graphs,
                columns
                    .iter_mut()
                    .map(|column| column.split_off_mut(..len).expect("one for each node"))
                    .collect::<Vec<_>>(),
            )
        });
        let (outer, inner) = self.share(task);
        outer.for_each(blocks, |(graphs, mut shares)| {
            for index in graphs.clone() {
                let graph = self.graph(index)?;
                for (share, column) in
                    shares.iter_mut().zip(work(&inner, index, &graph)?.chunks(graph.num_nodes().max(1)))
                {
                    share.split_off_mut(..column.len()).expect("one for each node").copy_from_slice(column);
                }
            }
            task.advance(graphs.len());
            Ok(())
        })?;
        Ok(output)
    }
}

impl Graph {
    /// The disjoint union of `parts`: ranges of nodes that no edge leaves, in graphs that are all `directed`
    /// or all not. If any has weights, the edges of the others weigh 1.
    pub fn join<'a>(parts: impl Iterator<Item = (&'a Self, Range<usize>)> + Clone, directed: bool) -> Result<Self> {
        let arcs_of =
            |graph: &Self, nodes: &Range<usize>| graph.outgoing.offsets[nodes.start]..graph.outgoing.offsets[nodes.end];
        let (mut num_nodes, mut num_arcs, mut weighted) = (0, 0, false);
        for (graph, nodes) in parts.clone() {
            if graph.directed != directed && graph.outgoing.num_arcs() > 0 {
                return Err(Error::Invalid("a batch cannot mix directed and undirected graphs".into()));
            }
            (num_nodes, num_arcs) = (num_nodes + nodes.len(), num_arcs + arcs_of(graph, &nodes).len());
            weighted |= graph.outgoing.weights.is_some();
        }
        check_node_count(num_nodes)?;
        let (mut offsets, mut neighbors) = (buffer::with_capacity(num_nodes + 1)?, buffer::with_capacity(num_arcs)?);
        let mut weights = weighted.then(|| buffer::with_capacity(num_arcs)).transpose()?;
        for (graph, nodes) in parts {
            let (rows, arcs) = (&graph.outgoing, arcs_of(graph, &nodes));
            let (first_node, first_arc) = (offsets.len() as u32, neighbors.len());
            offsets.extend(rows.offsets[nodes.clone()].iter().map(|offset| offset - arcs.start + first_arc));
            neighbors.extend(rows.neighbors[arcs.clone()].iter().map(|node| node - nodes.start as u32 + first_node));
            if let Some(weights) = &mut weights {
                weights.extend(arcs.map(|arc| rows.weight(arc)));
            }
        }
        offsets.push(num_arcs);
        Ok(Self::new(Adjacency { offsets, neighbors, weights }, directed))
    }
}
