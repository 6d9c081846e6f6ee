//! Louvain, Leiden, and the cuts of a partition.

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input};
use crate::community::{self, Method, PartTotals};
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
pub fn part_totals<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    parts: Input<u32>,
    min_parts: usize,
) -> PyResult<(Array<'py, f64>, Array<'py, f64>, Array<'py, i64>)> {
    let parts = parts.as_slice()?;
    if parts.len() != graph.graph.num_nodes() {
        return Err(PyValueError::new_err("each node needs one part"));
    }
    let PartTotals { leaving, volumes, sizes } =
        run(py, graph.size(), |task| community::part_totals(task, graph.graph.outgoing(), parts, min_parts))?;
    Ok((leaving.into_pyarray(py), volumes.into_pyarray(py), sizes.into_pyarray(py)))
}
