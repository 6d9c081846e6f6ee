//! Louvain, Leiden, and the cuts of a partition.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::run_array;
use super::{Array, Input};
use crate::community::{self, Method};
use crate::graph::Graph;
use crate::runtime::{Task, buffer};

#[pyfunction]
pub fn communities<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    leiden: bool,
    resolution: f64,
    seed: u64,
) -> PyResult<Array<'py, i64>> {
    let label = |task: &Task, graph: &Graph| {
        buffer::collect(
            community::communities(task, graph, Method { leiden, resolution, seed })?.into_iter().map(i64::from),
        )
    };
    run_array(py, 50 * graph.size(), |task| graph.per_graph(task, "communities", 1, label))
}

#[pyfunction]
pub fn weight_leaving<'py>(py: Python<'py>, graph: &PyGraph, parts: Input<u32>) -> PyResult<Array<'py, f64>> {
    let parts = parts.as_slice()?;
    if parts.len() != graph.graph.num_nodes() {
        return Err(PyValueError::new_err("each node needs one part"));
    }
    run_array(py, graph.size(), |task| community::weight_leaving(task, graph.graph.outgoing(), parts))
}
