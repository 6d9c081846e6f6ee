//! The frozen object that owns a graph's arrays.

use std::sync::Arc;

use bytemuck::Zeroable;
use numpy::ndarray::ArrayView1;
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::run::{run, run_array};
use super::{Array, Input};
use crate::Result;
use crate::graph::{Batch, Boundaries, Graph};
use crate::runtime::{Task, buffer};

#[pyclass(frozen, name = "Graph", module = "graphmetry._core")]
pub struct PyGraph {
    pub graph: Arc<Graph>,
    /// Present if the graph is the union of a batch.
    boundaries: Option<Boundaries>,
}

impl From<Graph> for PyGraph {
    fn from(graph: Graph) -> Self {
        Self { graph: Arc::new(graph), boundaries: None }
    }
}

impl PyGraph {
    /// The steps in one pass over the graph.
    pub fn size(&self) -> usize {
        self.graph.num_nodes() + self.graph.outgoing().num_arcs()
    }

    /// The steps to clear a mark for each node, and to read the rows of `nodes`.
    pub fn size_around(&self, nodes: &[u32]) -> usize {
        let rows = self.graph.outgoing();
        rows.num_nodes() / 16 + nodes.iter().map(|&node| 1 + rows.degree(node as usize)).sum::<usize>()
    }

    pub fn batch(&self) -> PyResult<Batch<'_>> {
        let boundaries = self.boundaries.as_ref().ok_or_else(|| PyValueError::new_err("this graph is not a batch"))?;
        Ok(Batch { union: &self.graph, boundaries })
    }

    /// The columns that `work` gives for this graph or, if it is a batch, for each of its graphs, stacked.
    pub fn per_graph<T: Zeroable + Copy + Send>(
        &self,
        task: &Task,
        stage: &'static str,
        num_columns: usize,
        work: impl Fn(&Task, &Graph) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        match &self.boundaries {
            Some(boundaries) => {
                Batch { union: &self.graph, boundaries }
                    .stack(task, stage, num_columns, |task, _, graph| work(task, graph))
            }
            None => work(task, &self.graph),
        }
    }

    pub fn check_positions<'a>(&self, positions: &'a [u32]) -> PyResult<&'a [u32]> {
        match positions.iter().find(|&&node| node as usize >= self.graph.num_nodes()) {
            Some(node) => Err(PyValueError::new_err(format!("there is no node at position {node}"))),
            None => Ok(positions),
        }
    }
}

/// A read-only view of one of the graph's arrays.
#[allow(unsafe_code)]
fn lend<'py, T: Element>(owner: &Bound<'py, PyGraph>, values: &[T]) -> Array<'py, T> {
    // SAFETY: `values` belongs to `owner`, which is frozen and which the view keeps alive. NumPy does not
    // let a view of memory that it does not own become writeable again.
    let view = unsafe { PyArray1::borrow_from_array(&ArrayView1::from(values), owner.clone().into_any()) };
    view.readwrite().make_nonwriteable();
    view
}

#[pymethods]
impl PyGraph {
    #[getter]
    fn num_nodes(&self) -> usize {
        self.graph.num_nodes()
    }

    #[getter]
    fn num_edges(&self) -> usize {
        self.graph.num_edges()
    }

    #[getter]
    fn directed(&self) -> bool {
        self.graph.is_directed()
    }

    #[getter]
    fn weighted(&self) -> bool {
        self.graph.outgoing().weights.is_some()
    }

    /// The offsets, neighbours and weights of the compressed rows.
    fn rows<'py>(this: &Bound<'py, Self>) -> (Array<'py, isize>, Array<'py, i32>, Option<Array<'py, f64>>) {
        let rows = this.get().graph.outgoing();
        let weights = rows.weights.as_ref().map(|weights| lend(this, weights));
        (lend(this, bytemuck::cast_slice(&rows.offsets)), lend(this, bytemuck::cast_slice(&rows.neighbors)), weights)
    }

    /// The source and the target of each edge in turn.
    fn edge_ends<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        let neighbors = &self.graph.outgoing().neighbors;
        run_array(py, self.size(), |_| {
            Ok(self.graph.per_edge(|source, arc| [source as u32, neighbors[arc]])?.into_flattened())
        })
    }

    fn edge_weights<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        run_array(py, self.size(), |_| self.graph.per_edge(|_, arc| self.graph.outgoing().weight(arc)))
    }

    fn copy_as(&self, py: Python<'_>, directed: bool, keep_weights: bool) -> PyResult<Option<Self>> {
        Ok(run(py, self.size(), |task| self.graph.copy_as(task, directed, keep_weights))?.map(Self::from))
    }

    fn subgraph(&self, py: Python<'_>, nodes: Input<u32>) -> PyResult<Self> {
        let nodes = self.check_positions(nodes.as_slice()?)?;
        run(py, self.size_around(nodes), |task| self.graph.subgraph(task, nodes).map(Self::from))
    }

    fn map_nodes(
        &self,
        py: Python<'_>,
        image: Input<u32>,
        num_nodes: usize,
        directed: bool,
        count_edges: bool,
    ) -> PyResult<Self> {
        let image = image.as_slice()?;
        run(py, self.size(), |task| self.graph.map_nodes(task, image, num_nodes, directed, count_edges).map(Self::from))
    }

    /// The same graph, seen as the union of graphs that start at these nodes.
    fn as_batch(&self, py: Python<'_>, offsets: Input<i64>) -> PyResult<Self> {
        let offsets = buffer::collect(offsets.as_array().iter().map(|&offset| offset as usize))?;
        let boundaries = run(py, self.size() / 10, |_| Boundaries::new(&self.graph, offsets))?;
        Ok(Self { graph: Arc::clone(&self.graph), boundaries: Some(boundaries) })
    }

    /// The disjoint union of some graphs.
    #[staticmethod]
    fn join(py: Python<'_>, graphs: Vec<PyRef<Self>>, directed: bool) -> PyResult<Self> {
        let steps = graphs.iter().map(|graph| graph.size()).sum();
        let graphs: Vec<&Graph> = graphs.iter().map(|graph| &*graph.graph).collect();
        run(py, steps, |_| {
            Graph::join(graphs.iter().map(|&graph| (graph, 0..graph.num_nodes())), directed).map(Self::from)
        })
    }

    /// The disjoint union of the chosen graphs of a batch.
    fn select(&self, py: Python<'_>, chosen: Input<i64>) -> PyResult<Self> {
        let (batch, chosen) = (self.batch()?, chosen.as_array());
        if chosen.iter().any(|&index| index as usize >= batch.num_graphs()) {
            return Err(PyValueError::new_err("the batch has no such graph"));
        }
        let parts = chosen.iter().map(|&index| (batch.union, batch.nodes(index as usize..index as usize + 1)));
        run(py, 100 * chosen.len(), |_| Graph::join(parts, batch.union.is_directed()).map(Self::from))
    }
}
