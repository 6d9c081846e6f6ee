//! Link scores.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::graph::PyGraph;
use super::run::{run, run_array};
use super::{Array, Input, SparseArrays, sparse_arrays};
use crate::links::{self, LocalScore};

/// `pairs` holds the two ends of each pair in turn.
#[pyfunction]
pub fn pair_scores<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    method: &str,
    pairs: Input<u32>,
) -> PyResult<Array<'py, f64>> {
    let (method, pairs) = (LocalScore::named(method)?, graph.check_positions(pairs.as_slice()?)?.as_chunks().0);
    run_array(py, graph.size() + 20 * pairs.len(), |task| {
        links::pair_scores(task, graph.graph.outgoing(), method, pairs)
    })
}

#[pyfunction]
pub fn similarity_matrix<'py>(py: Python<'py>, graph: &PyGraph, method: &str) -> PyResult<SparseArrays<'py>> {
    let (method, steps) = (LocalScore::named(method)?, graph.size().saturating_mul(graph.graph.num_nodes()));
    Ok(sparse_arrays(py, run(py, steps, |task| links::similarity_matrix(task, graph.graph.outgoing(), method))?))
}

#[pyfunction]
pub fn best_links<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    method: &str,
    sources: Input<u32>,
    k: usize,
) -> PyResult<SparseArrays<'py>> {
    let (method, sources) = (LocalScore::named(method)?, graph.check_positions(sources.as_slice()?)?);
    let steps = graph.size().saturating_mul(sources.len());
    Ok(sparse_arrays(py, run(py, steps, |task| links::best_links(task, graph.graph.outgoing(), method, sources, k))?))
}

#[pyfunction]
pub fn best_of_rows<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    sources: Input<u32>,
    scores: Input<f64>,
    k: usize,
) -> PyResult<SparseArrays<'py>> {
    let (sources, scores) = (graph.check_positions(sources.as_slice()?)?, scores.as_slice()?);
    if scores.len() != sources.len() * graph.graph.num_nodes() {
        return Err(PyValueError::new_err("each source needs a score for each node"));
    }
    Ok(sparse_arrays(
        py,
        run(py, scores.len(), |task| links::best_of_rows(task, graph.graph.outgoing(), sources, scores, k))?,
    ))
}

#[pyfunction]
pub fn resolvent_rows<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    scales: Input<f64>,
    radius: f64,
    sources: Input<u32>,
) -> PyResult<Array<'py, f64>> {
    let (scales, sources) = (scales.as_slice()?, graph.check_positions(sources.as_slice()?)?);
    run_array(py, usize::MAX, |task| links::resolvent_rows(task, graph.graph.outgoing(), scales, radius, sources))
}
