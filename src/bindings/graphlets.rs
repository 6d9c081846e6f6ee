//! Graphlet orbits and totals.

use pyo3::prelude::*;

use super::Array;
use super::graph::PyGraph;
use super::run::run_array;
use crate::graphlets::{self, Cell};
use crate::runtime::Task;
use crate::{Error, Result};

fn steps(graph: &PyGraph, size: usize) -> usize {
    graph.size() * if size == 5 { 200 } else { 20 }
}

#[pyfunction]
pub fn orbit_counts<'py>(py: Python<'py>, graph: &PyGraph, size: usize, as_float: bool) -> PyResult<Bound<'py, PyAny>> {
    fn count<T: Cell>(task: &Task, graph: &PyGraph, size: usize) -> Result<Vec<T>> {
        graph.per_graph(task, "orbits", graphlets::check_size(size)?, |task, graph| {
            graphlets::orbit_counts(task, graph.outgoing(), size)
        })
    }
    Ok(if as_float {
        run_array(py, steps(graph, size), |task| count::<f64>(task, graph, size))?.into_any()
    } else {
        run_array(py, steps(graph, size), |task| count::<i64>(task, graph, size))?.into_any()
    })
}

#[pyfunction]
pub fn edge_orbit_counts<'py>(py: Python<'py>, graph: &PyGraph) -> PyResult<Array<'py, i64>> {
    let undirected = super::undirected(graph)?;
    run_array(py, steps(graph, 4), |task| graphlets::edge_orbit_counts(task, undirected))
}

#[pyfunction]
pub fn graphlet_counts<'py>(
    py: Python<'py>,
    graph: &PyGraph,
    size: usize,
    connected: bool,
) -> PyResult<Bound<'py, PyAny>> {
    fn count<T: Cell>(task: &Task, graph: &PyGraph, size: usize, connected: bool) -> Result<Vec<T>> {
        let too_large =
            |count| Error::Overflow(format!("a count is {count}, too large for int64; connected=False gives floats"));
        let counts = graphlets::graphlet_counts(task, graph.graph.outgoing(), size, connected)?;
        counts.into_iter().map(|count| T::from_count(count).ok_or_else(|| too_large(count))).collect()
    }
    Ok(if connected {
        run_array(py, steps(graph, size), |task| count::<i64>(task, graph, size, connected))?.into_any()
    } else {
        run_array(py, steps(graph, size), |task| count::<f64>(task, graph, size, connected))?.into_any()
    })
}

/// The counts of each graph of a batch in turn; estimates, if there is a sample.
#[pyfunction]
pub fn graphlet_features<'py>(
    py: Python<'py>,
    graphs: &PyGraph,
    size: usize,
    connected: bool,
    sample: Option<(usize, u64)>,
) -> PyResult<Array<'py, f64>> {
    let batch = graphs.batch()?;
    run_array(py, steps(graphs, size) + sample.map_or(0, |sample| sample.0 * batch.num_graphs()), |task| {
        let rows = batch.map(task, "graphlets", |task, _, graph| {
            graphlets::estimate_graphlets(task, graph.outgoing(), size, connected, sample)
        })?;
        Ok(rows.concat())
    })
}

#[pyfunction]
pub fn graphlet_names(size: usize, connected: bool) -> Vec<String> {
    graphlets::graphlet_names(size, connected)
}
