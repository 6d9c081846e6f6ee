//! The Laplacian, the steps of the eigensolver, and return probabilities. Blocks arrive and leave flat.

use numpy::{IntoPyArray, PyReadwriteArray1};
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input, SparseArrays, sparse_arrays};
use crate::runtime::buffer;
use crate::spectral::{self, Filter, Pencil};

#[pyclass(frozen, name = "Pencil", module = "graphmetry._core")]
pub struct PyPencil(Pencil);

#[pymethods]
impl PyPencil {
    #[new]
    fn new(py: Python<'_>, graph: &PyGraph, normalized: bool) -> PyResult<Self> {
        run(py, 5 * graph.size(), |task| Pencil::new(task, &graph.graph, normalized)).map(Self)
    }

    fn order<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        Ok(buffer::copy(&self.0.order)?.into_pyarray(py))
    }

    fn residuals<'py>(&self, py: Python<'py>, block: Input<f64>, values: Input<f64>) -> PyResult<Array<'py, f64>> {
        let (block, values) = (block.as_slice()?, values.as_slice()?);
        run_array(py, block.len(), |task| self.0.residuals(task, block, values))
    }

    fn inner<'py>(&self, py: Python<'py>, a: Input<f64>, b: Input<f64>) -> PyResult<Array<'py, f64>> {
        let (a, b) = (a.as_slice()?, b.as_slice()?);
        run_array(py, a.len(), |task| self.0.inner(task, a, b))
    }

    fn combine<'py>(&self, py: Python<'py>, block: Input<f64>, coefficients: Input<f64>) -> PyResult<Array<'py, f64>> {
        let (block, coefficients) = (block.as_slice()?, coefficients.as_slice()?);
        run_array(py, block.len(), |task| self.0.combine(task, block, coefficients))
    }

    fn deflate(&self, py: Python<'_>, mut block: PyReadwriteArray1<f64>) -> PyResult<()> {
        let block = block.as_slice_mut()?;
        run(py, block.len(), |task| self.0.deflate(task, block))
    }

    /// `polynomial` holds the ends of the damped interval, and the degree.
    fn filter(
        &self,
        py: Python<'_>,
        polynomial: (f64, f64, usize),
        mut block: PyReadwriteArray1<f64>,
        residuals: Input<f64>,
        values: Input<f64>,
    ) -> PyResult<()> {
        let filter = Filter { lower: polynomial.0, upper: polynomial.1, degree: polynomial.2 };
        let (block, residuals, values) = (block.as_slice_mut()?, residuals.as_slice()?, values.as_slice()?);
        run(py, usize::MAX, |task| self.0.filter(task, filter, block, residuals, values))
    }
}

#[pyfunction]
pub fn return_probabilities<'py>(py: Python<'py>, graph: &PyGraph, steps: usize) -> PyResult<Array<'py, f64>> {
    let work = (graph.size() * graph.graph.num_nodes()).saturating_mul(steps);
    run_array(py, work, |task| {
        graph.per_graph(task, "return probabilities", steps, |task, graph| {
            spectral::return_probabilities(task, graph.outgoing(), steps)
        })
    })
}

#[pyfunction]
pub fn laplacian<'py>(py: Python<'py>, graph: &PyGraph) -> PyResult<SparseArrays<'py>> {
    Ok(sparse_arrays(py, run(py, graph.size(), |task| spectral::laplacian(task, graph.graph.outgoing()))?))
}
