//! Graphlet orbits.

use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::run_array;
use crate::graphlets;

#[pyfunction]
pub fn orbit_counts<'py>(py: Python<'py>, graph: &PyGraph, size: usize, as_float: bool) -> PyResult<Bound<'py, PyAny>> {
    let (edges, steps) = (graph.0.outgoing(), graph.size() * if size == 5 { 200 } else { 20 });
    Ok(if as_float {
        run_array(py, steps, |task| graphlets::orbit_counts::<f64>(task, edges, size))?.into_any()
    } else {
        run_array(py, steps, |task| graphlets::orbit_counts::<i64>(task, edges, size))?.into_any()
    })
}
