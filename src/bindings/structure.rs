//! Whole-graph measures and null models.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::centrality::to_sample;
use super::graph::PyGraph;
use super::run::run;
use crate::centrality;
use crate::generators;
use crate::graph::MAX_NODES;

#[pyfunction]
pub fn average_path_length(py: Python<'_>, graph: &PyGraph, sample: Option<(usize, u64)>) -> PyResult<f64> {
    let undirected = super::undirected(graph)?;
    let sample = to_sample(sample);
    let steps = graph.size().saturating_mul(graph.graph.num_nodes() / 64 + 5);
    run(py, steps, |task| centrality::average_path_length(task, undirected, sample))
}

#[pyfunction]
pub fn erdos_renyi(py: Python<'_>, num_nodes: usize, probability: f64, directed: bool, seed: u64) -> PyResult<PyGraph> {
    if num_nodes > MAX_NODES || !(0.0..=1.0).contains(&probability) {
        return Err(PyValueError::new_err(format!("there is no graph G({num_nodes}, {probability})")));
    }
    let steps = (num_nodes as f64 * (5.0 + 10.0 * probability * num_nodes as f64)) as usize;
    run(py, steps, |task| generators::erdos_renyi(task, num_nodes, probability, directed, seed).map(PyGraph::from))
}

#[pyfunction]
pub fn rewire(py: Python<'_>, graph: &PyGraph, swaps_per_edge: usize, seed: u64) -> PyResult<PyGraph> {
    let steps = graph.size().saturating_mul(10).saturating_mul(swaps_per_edge);
    run(py, steps, |task| generators::rewire(task, &graph.graph, swaps_per_edge, seed).map(PyGraph::from))
}
