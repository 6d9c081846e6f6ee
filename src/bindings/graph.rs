//! The frozen object that owns a graph's arrays.

use numpy::ndarray::ArrayView1;
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::run::{run, run_array};
use super::{Array, Input};
use crate::graph::Graph;

#[pyclass(frozen, name = "Graph", module = "graphmetry._core")]
pub struct PyGraph(pub Graph);

impl PyGraph {
    /// The steps in one pass over the graph.
    pub fn size(&self) -> usize {
        self.0.num_nodes() + self.0.outgoing().num_arcs()
    }

    pub fn check_positions<'a>(&self, positions: &'a [u32]) -> PyResult<&'a [u32]> {
        match positions.iter().find(|&&node| node as usize >= self.0.num_nodes()) {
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
        self.0.num_nodes()
    }

    #[getter]
    fn num_edges(&self) -> usize {
        self.0.num_edges()
    }

    #[getter]
    fn directed(&self) -> bool {
        self.0.is_directed()
    }

    #[getter]
    fn weighted(&self) -> bool {
        self.0.outgoing().weights.is_some()
    }

    /// The offsets, neighbours and weights of the compressed rows.
    fn rows<'py>(this: &Bound<'py, Self>) -> (Array<'py, isize>, Array<'py, i32>, Option<Array<'py, f64>>) {
        let rows = this.get().0.outgoing();
        let weights = rows.weights.as_ref().map(|weights| lend(this, weights));
        (lend(this, bytemuck::cast_slice(&rows.offsets)), lend(this, bytemuck::cast_slice(&rows.neighbors)), weights)
    }

    /// The source and the target of each edge in turn.
    fn edge_ends<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        let neighbors = &self.0.outgoing().neighbors;
        run_array(py, self.size(), |_| {
            Ok(self.0.per_edge(|source, arc| [source as u32, neighbors[arc]])?.into_flattened())
        })
    }

    fn edge_weights<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f64>> {
        run_array(py, self.size(), |_| self.0.per_edge(|_, arc| self.0.outgoing().weight(arc)))
    }

    fn copy_as(&self, py: Python<'_>, directed: bool, keep_weights: bool) -> PyResult<Option<Self>> {
        Ok(run(py, self.size(), |task| self.0.copy_as(task, directed, keep_weights))?.map(Self))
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
        run(py, self.size(), |task| self.0.map_nodes(task, image, num_nodes, directed, count_edges).map(Self))
    }
}
